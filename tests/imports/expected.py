"""Comparing what a conference holds with the samples' expected values."""

import json

from surveys.conferences.models import Assignment, Author, Authorship, Decision, Review, Submission
from tests.paths import SAMPLES


def assert_holds_the_sample(conference, platform):
    expected = json.loads((SAMPLES / "expected.json").read_text())[platform]
    conference.refresh_from_db()
    people = dict(Author.objects.current(conference).values_list("person", "name"))
    assert people == expected["people"], people
    submissions = Submission.objects.current(conference).order_by("number")
    for submission, wanted in zip(submissions, expected["papers"], strict=True):
        stored = stored_paper(conference, submission)
        assert by_reviewer({key: stored[key] for key in wanted}) == by_reviewer(wanted), stored


def stored_paper(conference, submission):
    def rows(model):
        return model.objects.current(conference).filter(paper_id=submission.paper_id)

    def reviews(phase):
        found = rows(Review).filter(batch=conference.batches.get(f"reviews.{phase}", 0))
        return {review.reviewer_id: review for review in found}

    decision, earlier = rows(Decision).first(), reviews("pre_rebuttal")
    return {
        "number": submission.number,
        "title": submission.title,
        "track": submission.track,
        "withdrawn": submission.status == "withdrawn",
        "authors": [row.person for row in rows(Authorship).order_by("position")],
        "decision": decision and decision.decision,
        "accepted": decision and decision.accepted,
        "area_chairs": [row.person for row in rows(Assignment).filter(role="ac")],
        "senior_area_chairs": [row.person for row in rows(Assignment).filter(role="sac")],
        "reviews": [
            {"reviewer": who, "score": review.score, "confidence": review.confidence}
            | ({"pre_rebuttal_score": earlier[who].score} if earlier else {})
            for who, review in reviews("post_rebuttal").items()
        ],
    }


def by_reviewer(paper):
    return paper | {"reviews": sorted(paper["reviews"], key=lambda review: review["reviewer"])}
