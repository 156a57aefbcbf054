"""A venue's reviews as rows: which field holds the score, and of which phase it is."""

from collections.abc import Iterator
from functools import cache

from surveys.tables.cells import folded
from surveys.tables.fields import NO_FIELD
from surveys.tables.openreview.notes import Paper, Review
from surveys.tables.openreview.saved import Saved
from surveys.tables.problems import quoted, refusal
from surveys.tables.questions import Interview, Question, samples

Version = tuple[Paper, Review]


def review_rows(saved: Saved, interview: Interview) -> Iterator[tuple[object, ...]]:
    now = [(paper, review) for paper in saved.papers for review in paper.reviews]
    reviews = [review for _, review in now]
    if not reviews:
        return
    venue = saved.venue
    if not any(review.fields for review in reviews):
        problem = f"No review has the venue's score field, {quoted(venue.score_fields[0])}."
        raise refusal(saved.file, problem, "Set the rating field in the venue's review stage.")
    score_field = _field("score", venue.score_fields, reviews, interview)
    confidence_field = _field("confidence", venue.confidence_fields, reviews, interview)
    if score_field is None:
        return
    number = cache(lambda text, what: interview.number(text, what) if text else None)

    def rows(
        versions: list[Version], field: str, phase: str | None, *, is_discussed: bool
    ) -> Iterator[tuple[object, ...]]:
        for paper, review in versions:
            if (score := number(review.fields.get(field), "score")) is not None:
                confidence = number(review.fields.get(confidence_field or ""), "confidence")
                rebuttal = (review.words, review.replies) if is_discussed else (None, None)
                # An alias holds for one paper. On another, the same one is someone else.
                reviewer = f"{paper.id}/{review.reviewer}"
                yield paper.id, review.id, score, confidence, phase, reviewer, *rebuttal

    if earlier := list(_before_rebuttal(saved)):
        # A field that a revision form added, such as final_rating, did not exist then.
        existed = any(score_field in review.fields for _, review in earlier)
        field = score_field if existed else venue.score_fields[0]
        yield from rows(earlier, field, "pre_rebuttal", is_discussed=False)
    is_discussed = any(review.words or review.replies for review in reviews)
    phase = "post_rebuttal" if earlier or saved.cutoff else None
    yield from rows(now, score_field, phase, is_discussed=is_discussed)

    if saved.cutoff and not earlier:
        saved.notes.append("No review is older than the start of rebuttal. Check that date.")
    if phase is None and any(review.words for review in reviews):
        saved.notes.append("Authors have answered reviews, so these scores may be revised ones.")
    if unscored := sum(score_field not in review.fields for review in reviews):
        saved.notes.append(f"Reviews without {quoted(score_field)}, left out: {unscored:,}.")


def _before_rebuttal(saved: Saved) -> Iterator[Version]:
    for paper in saved.earlier_papers:
        yield from ((paper, review) for review in paper.reviews)
    if cutoff := saved.cutoff:
        for paper in saved.papers:
            for review in paper.reviews:
                if review.was_changed_after(cutoff):
                    yield paper, review._replace(fields=saved.fields_then[review.id])
                elif review.created <= cutoff:
                    yield paper, review


def _field(what: str, named: list[str], reviews: list[Review], interview: Interview) -> str | None:
    """Return the review field that holds the `score` or the `confidence`, asking if need be."""
    present = list(dict.fromkeys(name for review in reviews for name in review.fields))
    key = f"{what}:openreview"
    if wanted := folded(interview.answers.get(key) or interview.answers.get(what, "")):
        exact = [name for name in present if folded(name) == wanted]
        matches = exact or [name for name in present if wanted in folded(name)]
    else:
        # Next to rating, final_rating may be the one that counts.
        matches = [name for name in present if any(name.endswith(each) for each in named)]
    if what == "confidence" and (wanted == NO_FIELD or not (wanted or matches)):
        return None
    if len(matches) == 1 and (wanted or matches[0] in named):
        return matches[0]
    options = [
        (name, f"{name}: {', '.join(samples(review.fields.get(name, '') for review in reviews))}")
        for name in present
    ]
    options += [(NO_FIELD, "None of them")] if what == "confidence" else []
    prompt = f"Which field of the review form holds the {what}?"
    suggested = next((name for name in named if name in present), None)
    return interview.ask(Question(key, prompt, options, suggested))
