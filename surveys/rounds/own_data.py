"""What an author can see of their own response, and how they take it back."""

from dataclasses import dataclass
from typing import Any

from surveys.conferences.models import Submission
from surveys.errors import OpenRankError
from surveys.rounds.models import Draft, Response
from surveys.rounds.moves import copies_of, originals_of
from surveys.rounds.participants import Paper, Participant
from surveys.rounds.questions import Kind
from surveys.rounds.reports import own_reports
from surveys.rounds.storage import Closed, authors_turn, delete_draft


@dataclass(frozen=True)
class Standing:
    """Where one author is with one round."""

    participant: Participant
    response: Response | None
    draft: Draft | None

    @property
    def can_respond(self) -> bool:
        return self.participant.round.is_open and self.participant.is_eligible

    @property
    def new_papers(self) -> list[Paper]:
        """Those that the author was given after submitting, and is asked to place."""
        if not (self.response and self.can_respond and self.participant.ranks_papers):
            return []
        had = {*self.response.papers, *(paper for tier in self.response.tiers for paper in tier)}
        return [paper for paper in self.participant.papers.values() if paper.paper_id not in had]

    @property
    def has_lost_papers(self) -> bool:
        ranked = {paper for tier in self.response.tiers for paper in tier} if self.response else ()
        return any(paper not in self.participant.papers for paper in ranked)


def standing_of(participant: Participant) -> Standing:
    round_, address = participant.round, participant.address
    draft = Draft.objects.filter(round=round_, address=address).first()
    response = Response.with_moved.filter(round=round_, address=address).first()
    return Standing(participant, response, draft)


def in_words(
    participant: Participant, response: Response
) -> tuple[list[list[Paper]], list[tuple[str, str]]]:
    """Return a response's tiers as papers, and each question's text with its answer."""
    ids = {*response.papers, *(paper for tier in response.tiers for paper in tier)}
    papers = {paper: Paper(paper, paper, "No longer listed", "") for paper in ids}
    for row in Submission.objects.current(participant.conference).filter(paper_id__in=ids):
        papers[row.paper_id] = Paper(row.paper_id, row.label, row.title, row.url)
    answers = []
    for question in participant.round.questions:
        if (answer := response.answers.get(question.key)) is None:
            continue
        if question.kind == Kind.PAPER and answer in papers:
            answer = f"{papers[answer].label}: {papers[answer].title}"
        elif question.kind == Kind.CHOICE:
            answer = dict(question.options).get(answer, answer)
        unit = {Kind.SCALE: " of 5", Kind.PROBABILITY: "%"}.get(Kind(question.kind), "")
        answers.append((question.text, f"{answer}{unit}"))
    return [[papers[paper] for paper in tier] for tier in response.tiers], answers


def personal_data(participant: Participant) -> dict[str, Any]:
    """Return what this round holds about one author, ready for JSON."""
    standing = standing_of(participant)
    submitted = None
    if response := standing.response:
        tiers, answers = in_words(participant, response)
        kept = ("reference", "created_at", "submitted_at", "seconds_spent", "arm", "left_research")
        submitted = {name: getattr(response, name) for name in kept} | {
            "ranking": [
                {"rank": rank, "paper_id": paper.paper_id, "title": paper.title}
                for rank, tier in enumerate(tiers, start=1)
                for paper in tier
            ],
            "answers": [{"question": text, "answer": answer} for text, answer in answers],
            "consent": {"version": response.consent_version, "text": response.consent_text},
        }
    reports = own_reports(participant).values("problem", "paper_id", "note", "created_at")
    return {
        "conference": participant.conference.name,
        "round": participant.round.number,
        "address": participant.address,
        "name": participant.name,
        "papers": [paper._asdict() for paper in participant.papers.values()],
        "response": submitted,
        "draft": standing.draft.content if standing.draft else None,
        "paper_reports": list(reports),
    }


def delete_response(participant: Participant) -> None:
    """Delete an author's response, draft and reports, while the round is open."""
    round_, address = participant.round, participant.address
    with authors_turn(round_, address) as (response, _, _):
        if not round_.is_open:
            raise Closed(
                "The round has closed, so your response can no longer be deleted. You can still "
                "leave the research data."
            )
        own = [response.pk, *copies_of(response)] if response else []
        Response.with_moved.filter(pk__in=[*own, *originals_of(round_, address)]).delete()
        delete_draft(round_, address)
        own_reports(participant).delete()


def leave_research(participant: Participant) -> None:
    """Keep all of an author's responses so far out of this conference's reports and exports."""
    conference, address = participant.conference, participant.address
    with authors_turn(participant.round, address):
        given = Response.with_moved.filter(address=address, round__conference=conference)
        own = [pk for response in given for pk in (response.pk, *copies_of(response))]
        if not Response.with_moved.filter(pk__in=own).update(left_research=True):
            raise OpenRankError("You have submitted nothing, so the research data has none of it.")
        Draft.objects.filter(round__conference=conference, address=address).delete()
