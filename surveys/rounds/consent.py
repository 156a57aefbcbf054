"""What an author agrees to. It follows the conference's settings, and is kept with a response."""

import hashlib
from dataclasses import dataclass

from surveys.conferences.models import Strategy
from surveys.rounds.models import Arm, Round

STRATEGIES: dict[str, str] = {
    Strategy.GREEDY: "the greedy strategy: a paper is adjusted by one of its authors' rankings",
    Strategy.MULTI_OWNER: "the multi-owner strategy: papers are grouped, and each group is "
    "adjusted by the authors who ranked all of it",
    Strategy.SIMPLE_AVERAGING: "simple averaging of the scores that each author's ranking gives",
}


@dataclass(frozen=True)
class Consent:
    paragraphs: list[str]
    privacy_url: str
    text: str  # Both of the above, as they are kept with a response.
    version: str


def consent_for(round_: Round, arm: str) -> Consent:
    conference = round_.conference
    advisory = arm == Arm.ADVISORY
    use = _advisory_use(round_) if advisory else _research_use(round_)
    if round_.is_randomized:
        use = f"Authors were drawn at random into two arms, and you are in the {arm} arm. {use}"
    deletion = conference.deletion_date
    ethics = conference.ethics_reference
    paragraphs = [
        use,
        "Organizers can see that you responded, unless they are your co-authors, but not what you "
        "answered. Reviewers and your co-authors are shown neither. Once decisions are final, "
        "analysts get a report and, if a program chair agrees, rankings and answers without "
        "names, titles, ids, free text or times.",
        "Where reviews are public, those rankings could be matched to names; the chair is shown "
        "that risk before agreeing. Whoever holds the server, its database or the mail system "
        "could read your ranking."
        + (
            " A chair who sees adjusted scores can infer parts of it, and an area chair can often "
            "guess which way a score moved."
            if advisory
            else ""
        ),
        "Taking part is voluntary. You can download your data, and change or delete your response "
        "until the round closes. After that you can still leave the research data"
        + (", but what the committee sees will not change." if advisory else ".")
        + f" Everything is deleted on {deletion.day} {deletion:%B %Y}.",
        f"Contact: {conference.contact_email}." + (f" Ethics approval: {ethics}" if ethics else ""),
    ]
    link = [f"Privacy notice: {conference.privacy_url}"] if conference.privacy_url else []
    text = "\n\n".join([*paragraphs, *link])
    version = hashlib.sha256(text.encode()).hexdigest()[:12]
    return Consent(paragraphs, conference.privacy_url, text, version)


def _research_use(round_: Round) -> str:
    effect = (
        "It has no effect on reviews or decisions"
        if round_.number == Round.FIRST
        else "It is kept apart from the first round, and changes no decision"
    )
    return (
        f"Your response serves research only. {effect}: no chair sees it, or any score adjusted "
        "by it, in reviewing."
    )


def _advisory_use(round_: Round) -> str:
    conference = round_.conference
    weights = ", with reviews weighted by confidence" if conference.weigh_by_confidence else ""
    return (
        "Your ranking can influence decisions. Once the round closes, senior area chairs and "
        "program chairs see review scores adjusted to fit authors' rankings, but not who ranked. "
        "Area chairs see only roughly how far a score moved, and may be asked to add reviewers. "
        "After decisions, program chairs outside the award committee may check how authors placed "
        "a paper nominated for an award. Co-authors' rankings are combined by "
        f"{STRATEGIES[conference.strategy]}{weights}."
    )
