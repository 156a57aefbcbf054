"""The survey as a plain form: what it starts with, what it shows, and what a browser sends back."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.safestring import SafeString

from surveys.rounds.consent import consent_for
from surveys.rounds.models import Arm, Response, Round, new_version
from surveys.rounds.own_data import Standing
from surveys.rounds.participants import Paper, Participant
from surveys.rounds.questions import LONGEST_ANSWER, RANGES, Kind, Question
from surveys.rounds.responses import known_tiers

RANK_PREFIX = "rank_"
LONGEST_MENU = 100  # Past this many papers ranks are typed, since menus grow as the square.


@dataclass
class Sheet:
    """Everything that is filled in, whether by the author or from what is stored."""

    tiers: list[list[str]] = field(default_factory=list)
    answers: Mapping[str, object] = field(default_factory=dict)
    consent: bool = False
    consent_version: str | None = None
    version: str | None = ""
    draft_version: str | None = ""
    tab: str = field(default_factory=new_version)
    seconds: int = 0


def read_sheet(participant: Participant, posted: Mapping[str, Any]) -> Sheet:
    """Ranks need not be consecutive, and anything that is not one leaves its paper unranked."""
    by_rank = defaultdict(list)
    for name, value in posted.items():
        if name.startswith(RANK_PREFIX) and (rank := _number(value)):
            by_rank[rank].append(name.removeprefix(RANK_PREFIX))
    started = _number(posted.get("started", ""))
    return Sheet(
        tiers=[by_rank[rank] for rank in sorted(by_rank)],
        answers={each.key: posted.get(each.column, "") for each in participant.questions},
        consent=bool(posted.get("consent")),
        consent_version=posted.get("consent_version"),
        version=posted.get("version"),
        draft_version=posted.get("draft_version"),
        tab=posted.get("tab", ""),
        seconds=int(time.time()) - started if started else 0,
    )


def stored_sheet(standing: Standing) -> Sheet:
    """Start from the draft, else the response, else (in the second round) the first ranking."""
    participant, response, draft = standing.participant, standing.response, standing.draft
    sheet = Sheet()
    if response:
        sheet.tiers, sheet.answers = response.tiers, response.answers
        sheet.version, sheet.consent_version = response.version, response.consent_version
        sheet.consent = not response.left_research
    elif participant.round.number == Round.SECOND:
        own = Response.objects.filter(
            round__conference=participant.conference, address=participant.address
        )
        earlier = own.filter(round__number=Round.FIRST).first()
        sheet.tiers = earlier.tiers if earlier else []
    if draft:
        sheet.tiers = draft.content.get("tiers", [])
        sheet.answers = draft.content.get("answers", {})
        sheet.draft_version, sheet.seconds = draft.version, draft.content.get("seconds", 0)
    return sheet


def sheet_context(
    participant: Participant, sheet: Sheet, arm: str, problems: Mapping[str, str]
) -> dict[str, Any]:
    conference = participant.conference
    consent = consent_for(participant.round, arm)
    tiers = known_tiers(participant, sheet.tiers)
    ranks = {paper: rank for rank, tier in enumerate(tiers, start=1) for paper in tier}
    count = len(participant.papers)
    shuffled = participant.shuffled_papers
    return {
        "conference": conference,
        "round": participant.round,
        "participant": participant,
        "sheet": sheet,
        "problems": problems,
        "started": int(time.time()) - max(sheet.seconds, 0),
        "is_advisory": arm == Arm.ADVISORY,
        "consent": consent,
        "has_agreed": sheet.consent and sheet.consent_version == consent.version,
        "rows": [
            {
                "paper": paper,
                "rank": ranks.get(paper.paper_id, ""),
                "menu": _menu(count, ranks.get(paper.paper_id)),
            }
            for paper in shuffled
        ],
        "longest_answer": LONGEST_ANSWER,
        "questions": [
            {
                "question": question,
                "answer": str(sheet.answers.get(question.key, "")),
                "options": _options(question, shuffled),
                "problem": problems.get(question.column),
            }
            for question in participant.questions
        ],
    }


def _number(text: str) -> int | None:
    digits = text.strip()
    return int(digits) if digits.isdecimal() and len(digits) <= 12 else None


def _menu(count: int, chosen: int | None) -> str:
    """Built here because a template loop over 60 menus of 60 ranks is most of a page's time."""
    if count > LONGEST_MENU:
        return ""
    return SafeString(
        "".join(
            f'<option value="{rank}"{" selected" * (rank == chosen)}>{rank}</option>'
            for rank in range(1, count + 1)
        )
    )


def _options(question: Question, papers: list[Paper]) -> list[list[str]]:
    if question.kind == Kind.PAPER:
        return [[paper.paper_id, f"{paper.label}: {paper.title}"] for paper in papers]
    if question.kind == Kind.SCALE:
        points = RANGES[Kind.SCALE]
        ends = {points[0]: question.low, points[-1]: question.high}
        return [[str(n), f"{n}: {ends[n]}" if ends.get(n) else str(n)] for n in points]
    return question.options
