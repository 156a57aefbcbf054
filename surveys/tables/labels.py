"""What a decision or recommendation label obviously means. Whole labels only, never substrings."""

import re

from surveys.tables.cells import folded
from surveys.tables.table import Table, Tables

_FORM = r"(?:oral|poster|spotlight|talk|(?:notable )?top [0-9]+ ?%)"
_KIND = rf"(?:{_FORM}|as|an?|for|paper|presentation|full|long|short|regular|main|[0-9]+)"
_STRENGTH = r"(?:(?:strong|weak|clear|borderline)(?:ly)? )?"
_ACCEPTED = re.compile(rf"{_STRENGTH}accept(?:ed)?(?: {_KIND})*|{_FORM}|yes")
_REJECTED = re.compile(rf"{_STRENGTH}(?:reject(?:ed)?|declined?)|not accepted|no")
_WITHDRAWN = re.compile(r"withdraw(?:n|al)?(?: submission)?")
_DESK_REJECTED = re.compile(r"desk ?reject(?:ed|ion)?(?: submission)?")
_UNDECIDED = {
    "",
    "awaiting decision",
    "no decision",
    "pending",
    "submitted",
    "undecided",
    "under review",
    "unspecified",
}


def label_words(label: str) -> str:
    return folded(re.sub(r"[().:,\[\]]", " ", label))


def means_accepted(label: str) -> bool | None:
    """Tell whether a label obviously means accepted (True) or not (False). None: ask.

    >>> [means_accepted(label) for label in ("Accept (Oral)", "Desk Reject", "accept?")]
    [True, False, None]
    """
    if _ACCEPTED.fullmatch(label_words(label)):
        return True
    if _REJECTED.fullmatch(label_words(label)) or status_of(label) != "submitted":
        return False
    return None


def with_accepted(tables: Tables) -> Tables:
    """Fill in `accepted` where a label is obvious, for tables that no import has asked about."""
    filled = dict(tables)
    for name in tables.keys() & {"decisions", "recommendations"}:
        table, column = tables[name], name.removesuffix("s")
        obvious = {label: means_accepted(label) for label in set(table[column])}
        rows = table.rows(column, "accepted")
        accepted = [obvious[label] if stated is None else stated for label, stated in rows]
        filled[name] = Table(name, table.columns | {"accepted": accepted})
    return filled


def status_of(label: str) -> str:
    """Return the submission status that a platform's status or decision label implies."""
    if _WITHDRAWN.fullmatch(label_words(label)):
        return "withdrawn"
    return "desk_rejected" if _DESK_REJECTED.fullmatch(label_words(label)) else "submitted"


def is_draft(label: str) -> bool:
    return label_words(label) in {"draft", "no submission", "not submitted", "not ready"}


def is_decision(label: str) -> bool:
    """Tell a decision from the other things that platforms keep in the same column."""
    return label_words(label) not in _UNDECIDED and status_of(label) != "withdrawn"
