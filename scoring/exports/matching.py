"""How much of an export could be matched to public records, measured by trying it.

The records are taken to hold every paper's authors, reviews and decision, as on OpenReview. A
paper or author counts as matched when exactly one in the records fits. Someone content with a
likely guess, or who knows who responded, could match more.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from scoring.exports.coarsening import REVIEWS_PER_PAPER, coarse_scores
from surveys.tables import Table, Tables

MAX_ROUNDS = 10


@dataclass(frozen=True)
class Matches:
    papers: float  # The share of the export's papers.
    authors: float  # The share of the authors whose ranking is in it.


def match_full(export: Tables) -> Matches:
    """Tell papers apart by their reviews, authors by their papers, papers by their authors, ...

    The full rows are the public records under other names, so they are compared with themselves.
    """
    facts = export["reviews"].rows("paper_id", "phase", "score", "confidence", "words", "replies")
    reviews = _grouped((paper, repr(review)) for paper, *review in facts)
    decisions = _column(export, "decisions", "decision")
    links = list(export["authorships"].rows("paper_id", "author_id", "position"))
    authors_of = _grouped((paper, (author, position)) for paper, author, position in links)
    papers_of = _grouped((author, (paper, position)) for paper, author, position in links)

    papers = _classes(
        {p: (decisions.get(p), *sorted(reviews.get(p, ()))) for p in reviews.keys() | authors_of}
    )
    authors = dict.fromkeys(papers_of, 0)
    for _ in range(MAX_ROUNDS):
        told_apart = len(set(papers.values())) + len(set(authors.values()))
        authors = _refine(authors, papers_of, papers)
        papers = _refine(papers, authors_of, authors)
        if len(set(papers.values())) + len(set(authors.values())) == told_apart:
            break
    rankers = set(export["rankings"]["author_id"])
    return Matches(_share(_alone(papers), papers), _share(_alone(authors), rankers))


def match_coarsened(export: Tables, public: Tables) -> Matches:
    """For each ranking, look for the authors who have papers that its rows could be drawn from."""
    accepted = _column(export, "decisions", "accepted")
    sampled = _grouped(export["reviews"].rows("paper_id", "score"))
    shown = {paper: (accepted.get(paper), *sorted(scores)) for paper, scores in sampled.items()}

    accepted = _column(public, "decisions", "accepted")
    fits = defaultdict(set)  # For each thing that the export could show, the papers that fit it.
    for paper, scores in coarse_scores(public["reviews"]).items():
        for sample in combinations(sorted(scores), min(len(scores), REVIEWS_PER_PAPER)):
            fits[accepted.get(paper), *sample].add(paper)
    papers_of = _grouped(public["authorships"].rows("author_id", "paper_id"))
    prolific = _grouped((p, a) for a, papers in papers_of.items() if papers[1:] for p in papers)
    owners = {
        look: {author for paper in papers for author in prolific.get(paper, ())}
        for look, papers in fits.items()
    }

    papers = {paper for paper, look in shown.items() if len(fits[look]) == 1}
    authors = set()
    rankings = _grouped(dict.fromkeys(export["rankings"].rows("author_id", "paper_id")))
    known: dict[Hashable, str | None] = {}
    for ranker, ranked in rankings.items():
        looks = [shown[paper] for paper in ranked]
        key = tuple(sorted(looks, key=repr))
        if key not in known:
            suspects = set.intersection(*sorted((owners[look] for look in looks), key=len))
            known[key] = _only_fit(suspects, [fits[look] for look in looks], papers_of)
        if author := known[key]:
            authors.add(ranker)
            own = papers_of[author]
            papers |= {p for p in ranked if len(fits[shown[p]].intersection(own)) == 1}
    return Matches(_share(papers, shown), _share(authors, rankings))


def _only_fit(
    suspects: set[str], fitting: list[set[str]], papers_of: Mapping[str, list[str]]
) -> str | None:
    """Return the one suspect who has a different paper for each row, if there is just one."""
    found = None
    for author in suspects:
        choices = product(*(papers.intersection(papers_of[author]) for papers in fitting))
        if any(len(set(choice)) == len(fitting) for choice in choices):
            if found:
                return None
            found = author
    return found


def _refine(
    own: dict[str, int], links: Mapping[str, list[tuple[str, int]]], others: dict[str, int]
) -> dict[str, int]:
    return _classes(
        {
            each: (was, *sorted((others[other], place) for other, place in links.get(each, ())))
            for each, was in own.items()
        }
    )


def _classes(looks: Mapping[str, Hashable]) -> dict[str, int]:
    numbers: dict[Hashable, int] = {}
    return {each: numbers.setdefault(look, len(numbers)) for each, look in looks.items()}


def _alone(classes: dict[str, int]) -> set[str]:
    sizes = Counter(classes.values())
    return {each for each, number in classes.items() if sizes[number] == 1}


def _share(matched: set[str], among: Iterable[str]) -> float:
    hits = [each in matched for each in among]
    return sum(hits) / len(hits) if hits else 0.0


def _grouped(pairs: Iterable[tuple[Any, ...]]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def _column(tables: Tables, name: str, column: str) -> dict[str, Any]:
    return dict(tables.get(name, Table(name, {})).rows("paper_id", column))
