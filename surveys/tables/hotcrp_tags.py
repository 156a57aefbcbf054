"""Emergency-reviewer requests, as a file that HotCRP's bulk assignment takes."""

from collections.abc import Iterable

from surveys.tables.table import Table
from surveys.tables.writing import csv_text

EMERGENCY_TAG = "~~emergency-reviewers"  # Two tildes: only chairs see it.


def emergency_tags_csv(counts: Iterable[tuple[int, int]]) -> str:
    """Return a bulk assignment that tags each paper number with the reviewers it should gain.

    It clears no tag: another chair may have set some on papers that are hidden from this one.
    """
    wanted = {paper: count for paper, count in counts if count > 0}
    columns: dict[str, list[object]] = {
        "paper": list(wanted),
        "action": ["tag"] * len(wanted),
        "tag": [EMERGENCY_TAG] * len(wanted),
        "tag_value": list(wanted.values()),
    }
    return csv_text(Table("tags", columns))
