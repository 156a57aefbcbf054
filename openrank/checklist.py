"""A conference's stages as a checklist, and the tools that a user's roles offer."""

from dataclasses import dataclass

from django.urls import reverse

from surveys.conferences.batches import AFTER_REBUTTAL, BEFORE_REBUTTAL
from surveys.conferences.models import Role, Stage
from surveys.conferences.policy import CLOSED, Access, Action
from surveys.mail.mailings import invitations_sent
from surveys.rounds.lifecycle import get_round
from surveys.rounds.models import Round
from surveys.rounds.participants import deadline_text


@dataclass(frozen=True)
class Step:
    title: str
    hint: str
    is_done: bool
    url: str | None  # None where the step is another role's, or its time has not come.
    is_optional: bool = False


@dataclass(frozen=True)
class Tool:
    title: str
    hint: str
    url: str | None
    why_not: str | None


TOOLS = [
    (
        "Oversight",
        "Papers whose isotonic score disagrees with the area chair's recommendation.",
        "oversight",
        Action.SEE_SCORES,
    ),
    (
        "Assigned papers",
        "Which of them need more reviewers, or another look.",
        "bands",
        Action.SEE_BANDS,
    ),
    (
        "Emergency reviewers",
        "Send extra reviews to where scores and rankings disagree most.",
        "emergency_plan",
        Action.DIRECT_REVIEW,
    ),
    (
        "Award check",
        "How the authors of shortlisted papers placed them.",
        "awards",
        Action.CHECK_AWARDS,
    ),
    (
        "Report and exports",
        "Did the rankings carry information? With anonymized data to check it.",
        "exports",
        Action.ANALYSE,
    ),
]


def tools(access: Access) -> list[Tool]:
    slug = access.conference.slug
    return [
        Tool(title, hint, reverse(name, args=[slug]), access.refusal(action))
        for title, hint, name, action in TOOLS
        if access.could_ever(action)
    ]


def checklist(access: Access) -> list[Step]:
    conference = access.conference
    first, second = (get_round(conference, number) for number in (Round.FIRST, Round.SECOND))
    loaded, is_decided = conference.batches.keys(), conference.stage == Stage.DECIDED
    is_closed = conference.stage in CLOSED

    def link(name: str, action: Action = Action.ORGANIZE, *, when: bool = True) -> str | None:
        return reverse(name, args=[conference.slug]) if when and access.offers(action) else None

    grant = link("grant_role", Action.MANAGE_ROLES)
    return [
        Step(
            "Import submissions and authors",
            "Upload what your review platform exports, or fetch it from OpenReview.",
            {"submissions", "authorships"} <= loaded,
            link("imports"),
        ),
        Step(
            "Add a second program chair",
            "Row-level data must be released by a program chair other than whoever asks for it. "
            "Once the round opens, nobody can give themselves a role.",
            conference.grants.filter(role=Role.PROGRAM_CHAIR).count() > 1,
            grant and f"{grant}?role={Role.PROGRAM_CHAIR}",
            is_optional=True,
        ),
        Step(
            "Open the ranking round",
            "Check the questions, preview the survey and set a deadline.",
            conference.has_opened,
            link("rounds"),
        ),
        Step(
            "Send the invitations",
            "Each author gets a personal link. You can schedule reminders too.",
            invitations_sent(conference),
            link("mail", when=first.is_open),
            is_optional=is_closed,
        ),
        Step(
            "Follow the responses",
            f"The round closes by itself on {deadline_text(first)}."
            if first.deadline
            else "The round closes by itself at its deadline.",
            is_closed,
            link("responses", when=conference.has_opened),
        ),
        Step(
            "Import the reviews",
            f"Do it before authors see them on {conference.review_release:%-d %B %Y}, since "
            "platforms overwrite revised scores.",
            BEFORE_REBUTTAL in loaded,
            link("imports", when=is_closed),
            is_optional=AFTER_REBUTTAL in loaded,
        ),
        Step(
            "Import reviews after rebuttal, and recommendations",
            "Oversight compares the latest scores with the area chairs' recommendations."
            if conference.advises_committee
            else "The report compares both phases. It needs no recommendations.",
            AFTER_REBUTTAL in loaded,
            link("imports", when=is_closed),
            is_optional=True,
        ),
        Step(
            "Import the decisions",
            "They count only once a program chair confirms them.",
            "decisions" in loaded,
            link("imports", when=is_closed),
        ),
        Step(
            "Confirm the decisions as final",
            "A program chair does this when authors have been notified.",
            is_decided,
            link("confirm_decisions", Action.CONFIRM_DECISIONS),
        ),
        Step(
            "Run the second round",
            f"Invite the authors on the mail page. It closes by itself on {deadline_text(second)}."
            if second.is_open
            else "Ask authors again, now that they know the outcomes.",
            second.closed_at is not None,
            link("mail" if second.is_open else "rounds", when=is_decided),
            is_optional=True,
        ),
        Step(
            "Read the evidence report",
            "An analyst builds it. It says whether the rankings carried information.",
            conference.exports.filter(archive__isnull=False).exists(),
            link("exports", Action.ANALYSE),
        ),
    ]


def next_step(steps: list[Step]) -> Step | None:
    return next((step for step in steps if not (step.is_done or step.is_optional)), None)
