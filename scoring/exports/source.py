"""What one analyst's export is made from."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass

from surveys.conferences.batches import review_slot, stored_table
from surveys.conferences.models import Authorship, Phase
from surveys.conferences.policy import Access
from surveys.rounds.models import Response
from surveys.rounds.tables import research_tables
from surveys.tables import Table, Tables
from surveys.tables.table import stack


@dataclass(frozen=True)
class Exclusions:
    """The analyst's hidden papers and circle, and the authors who left the research data."""

    papers: frozenset[str]
    people: frozenset[str]

    @classmethod
    def of(cls, access: Access) -> "Exclusions":
        left = Response.objects.filter(round__conference=access.conference, left_research=True)
        people = access.circle.union(*left.values_list("address", "person_at_close"))
        return cls(access.hidden_papers, people)

    def digest(self) -> str:
        listed = json.dumps([sorted(self.papers), sorted(self.people)])
        return hashlib.sha256(listed.encode()).hexdigest()


def source_tables(access: Access, exclusions: Exclusions) -> Tables:
    """Return the canonical tables, with real ids, that this analyst's export may draw on."""
    conference = access.conference
    tables = research_tables(conference)
    authorships = Authorship.objects.current(conference).order_by("pk")
    # Merged people are one author, who may then be on one paper twice.
    positions = {
        (paper, person): position
        for paper, person, position in authorships.values_list("paper_id", "person", "position")
    }
    tables["authorships"] = Table(
        "authorships",
        {
            "paper_id": [paper for paper, _ in positions],
            "author_id": [person for _, person in positions],
            "position": list(positions.values()),
        },
    )
    for name in ("decisions", "reviewer_rankings"):
        if table := stored_table(conference.batches, name):
            tables[name] = table
    phases = [stored_table(conference.batches, review_slot(phase)) for phase in Phase.values]
    if reviews := [table for table in phases if table]:
        tables["reviews"] = stack(reviews)
    return {name: _without(table, exclusions) for name, table in tables.items()}


def _without(table: Table, exclusions: Exclusions) -> Table:
    kept = table.where(
        paper not in exclusions.papers and author not in exclusions.people
        for paper, author in table.rows("paper_id", "author_id")
    )
    return close_rank_gaps(kept) if kept.name == "rankings" else kept


def close_rank_gaps(rankings: Table) -> Table:
    """Renumber each ranking from 1. A gap would show where a paper that was left out stood."""
    used = defaultdict(set)
    for author, number, rank in rankings.rows("author_id", "round", "rank"):
        used[author, number].add(rank)
    places = {key: sorted(ranks) for key, ranks in used.items()}
    ranks = [
        places[author, number].index(rank) + 1
        for author, number, rank in rankings.rows("author_id", "round", "rank")
    ]
    return Table("rankings", rankings.columns | {"rank": ranks})
