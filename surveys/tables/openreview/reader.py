"""From what was saved of a venue to the canonical tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from urllib.parse import quote

from surveys.tables.labels import is_decision
from surveys.tables.openreview.notes import Paper, Review
from surveys.tables.openreview.saved import FETCH_AGAIN, Saved, load, understanding
from surveys.tables.problems import quoted, refusal
from surveys.tables.questions import Interview, Question, samples
from surveys.tables.sources import Reading, SourceFile
from surveys.tables.table import Table
from surveys.tables.validation import validate

FORUM_URL = "https://openreview.net/forum?id="
COLUMNS = {
    "submissions": "paper_id title number url track status",
    "authorships": "paper_id author_id position name email",
    "reviews": "paper_id review_id score confidence phase reviewer_id words replies",
    "recommendations": "paper_id recommendation accepted",
    "decisions": "paper_id decision accepted",
    "assignments": "paper_id person_id role name email",
    "conflicts": "paper_id person_id",
}

Row = tuple[object, ...]


def read_saved(files: Sequence[SourceFile], answers: Mapping[str, str]) -> Reading:
    interview = Interview(answers)
    saved = load(files, interview)
    if not saved.papers:
        raise refusal(saved.file, "The venue has no submissions in it.", FETCH_AGAIN)
    with understanding(saved.file):
        saved.people.settle()
        saved.papers.sort(key=lambda paper: paper.number)
        rows = {
            "submissions": _submissions(saved),
            "authorships": _authorships(saved),
            "reviews": _reviews(saved, interview),
            "recommendations": _recommendations(saved, interview),
            "decisions": _decisions(saved, interview),
            "assignments": _assignments(saved),
            "conflicts": _conflicts(saved),
        }
        # A table without rows is left out, so that importing it removes nothing.
        drafts = filter(None, (_draft(name, each, saved.file) for name, each in rows.items()))
        tables = {draft.name: validate([draft]) for draft in drafts}
    if "reviews" not in tables and not interview.questions:
        saved.notes.append("No submission has a scored review that this account can see.")
    return Reading("OpenReview", tables, interview.questions, saved.notes)


def _draft(name: str, rows: Iterable[Row], file: str) -> Table:
    columns: dict[str, list[str]] = {column: [] for column in COLUMNS[name].split()}
    cells = list(columns.values())
    for row in rows:
        for column, value in zip(cells, row, strict=True):
            column.append("" if value is None else str(value))
    filled = {column: texts for column, texts in columns.items() if any(texts) or column == "title"}
    return Table(name, filled, [f"{file} ({name})"] * len(cells[0]))


def _submissions(saved: Saved) -> Iterator[Row]:
    for paper in saved.papers:
        url = FORUM_URL + quote(paper.id)
        yield paper.id, paper.title, paper.number, url, paper.track, paper.status


def _authorships(saved: Saved) -> Iterator[Row]:
    people = saved.people
    names: dict[str, str] = {}
    unreachable = set()
    for paper in saved.papers:
        on_paper = set()
        for position, (listed, name) in enumerate(paper.authors, start=1):
            person, address = people.identify(listed)
            person = person or f"unknown-{paper.id}-{position}"
            if not address:
                unreachable.add(person)
            if (address or person) not in on_paper:
                on_paper.add(address or person)
                name = names.setdefault(person, people.names.get(person) or name)
                yield paper.id, person, len(on_paper), name, address
    if unreachable:
        saved.notes.append(
            f"OpenReview gave no address for {len(unreachable):,} of {len(names):,} authors. It "
            "collects addresses once a night, so fetch again tomorrow."
        )


def _review_versions(saved: Saved) -> Iterator[tuple[Paper, Review, str | None]]:
    """Yield each review with its phase, where the files tell the phases apart."""
    for paper in saved.earlier_papers:
        yield from ((paper, review, "pre_rebuttal") for review in paper.reviews)
    for paper in saved.papers if saved.cutoff else ():
        for review in paper.reviews:
            if review.created <= saved.cutoff:
                changed = review.modified > saved.cutoff
                fields = saved.fields_then[review.id] if changed else review.fields
                yield paper, review._replace(fields=fields), "pre_rebuttal"
    phase = "post_rebuttal" if saved.cutoff or saved.earlier_papers else None
    for paper in saved.papers:
        yield from ((paper, review, phase) for review in paper.reviews)


def _reviews(saved: Saved, interview: Interview) -> Iterator[Row]:
    reviews = [review for paper in saved.papers for review in paper.reviews]
    if not reviews:
        return
    score_field = _field("score", saved.venue.score_fields, reviews, saved, interview)
    confidence_field = _field(
        "confidence", saved.venue.confidence_fields, reviews, saved, interview
    )
    number = cache(lambda text, what: interview.number(text, what) if text else None)
    discussed = any(review.words or review.replies for review in reviews)
    if any(review.words for review in reviews) and not (saved.cutoff or saved.earlier_papers):
        saved.notes.append("Authors have answered reviews, so these scores may be revised ones.")
    # A field that a revision form added, such as final_rating, has no value from before rebuttal.
    first_field = saved.venue.score_fields[0]
    unscored = 0
    for paper, review, phase in _review_versions(saved) if score_field else ():
        is_early = phase == "pre_rebuttal"
        given = review.fields.get(score_field)
        if is_early and not given and interview.answers.get("score"):
            given = review.fields.get(first_field)
        unscored += not given and not is_early
        if (score := number(given, "score")) is not None:
            confidence = number(review.fields.get(confidence_field), "confidence")
            rebuttal = (
                (review.words, review.replies) if discussed and not is_early else (None, None)
            )
            yield paper.id, review.id, score, confidence, phase, review.reviewer, *rebuttal
    if unscored:
        saved.notes.append(f"Reviews without {quoted(score_field)}, left out: {unscored:,}.")


def _field(
    what: str, named: list[str], reviews: list[Review], saved: Saved, interview: Interview
) -> str:
    """Return the review field that holds the score or the confidence, or "" if none is known."""
    present = list(Counter(name for review in reviews for name in review.fields))
    usable = [name for name in named if name in present]
    wanted = interview.answers.get(what, "").strip().casefold().replace(" ", "_")
    if wanted == "none" and what == "confidence":
        return ""
    exact = [name for name in present if name.casefold() == wanted]
    matches = (
        (exact or [name for name in present if wanted in name.casefold()]) if wanted else usable
    )
    if len(matches) == 1:
        return matches[0]
    if what == "confidence" and not wanted and not usable:
        return ""
    if not present:
        problem = f"No review has the venue's score field, {quoted(named[0])}, or any number."
        raise refusal(saved.file, problem, "Set the rating field in the venue's review stage.")
    options = [
        (name, f"{name}: {', '.join(samples(review.fields.get(name, '') for review in reviews))}")
        for name in present
    ]
    options += [("none", "None of them")] if what == "confidence" else []
    prompt = f"Which field of the review form holds the {what}?"
    return interview.ask(Question(what, prompt, options, next(iter(usable), None))) or ""


def _recommendations(saved: Saved, interview: Interview) -> Iterator[Row]:
    for paper in saved.papers:
        if label := paper.recommendation:
            yield paper.id, label, interview.accepted(label, "recommendation")


def _decisions(saved: Saved, interview: Interview) -> Iterator[Row]:
    accepting = saved.venue.names("accept_decision_options")
    for paper in saved.papers:
        if is_decision(label := paper.decision) and paper.status != "withdrawn":
            yield paper.id, label, label in accepting if accepting else interview.accepted(label)


def _by_head(saved: Saved, kind: str) -> dict[str, list[str]]:
    merged = defaultdict(list)
    for edges in saved.edges[kind]:
        for head, tails in edges.items():
            merged[saved.people.identify(head)[0] or head] += tails
    return merged


def _assignments(saved: Saved) -> Iterator[Row]:
    people = saved.people
    chairs, seniors = _by_head(saved, "ac"), _by_head(saved, "sac")
    for paper in saved.papers:
        # Senior chairs are assigned to area chairs or, at some venues, to papers.
        heads = [paper.id, *(people.identify(chair)[0] or "" for chair in chairs[paper.id])]
        above = [senior for head in heads for senior in seniors[head]]
        for role, listed in (("ac", chairs[paper.id]), ("sac", above)):
            for person, address in dict.fromkeys(map(people.identify, listed)):
                if person:
                    yield paper.id, person, role, people.names.get(person), address


def _conflicts(saved: Saved) -> Iterator[Row]:
    conflicted = _by_head(saved, "conflicts")
    identify = cache(saved.people.identify)
    for paper in saved.papers:
        for person, address in dict.fromkeys(map(identify, conflicted[paper.id])):
            if person:
                yield paper.id, address or person  # Staff sign in by address.
