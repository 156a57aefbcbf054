"""What a survey asks besides the ranking, and which answers it takes."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import models

from surveys.errors import OpenRankError

LONGEST_ANSWER = 2_000
Answer = str | int


class Kind(models.TextChoices):
    CHOICE = "choice", "Choice: one of your options"
    SCALE = "scale", "Scale: 1 to 5"
    PROBABILITY = "probability", "Probability: 0 to 100%"
    TEXT = "text", "Text: free words, which only their author can read back"
    PAPER = "paper", "Paper: one of the author's own"


class Audience(models.TextChoices):
    EVERYONE = "everyone", "Every author"
    SEVERAL = "several", "Authors with several papers"
    ONE = "one", "Authors with one paper"


RANGES = {Kind.SCALE: range(1, 6), Kind.PROBABILITY: range(101)}


@dataclass(frozen=True)
class Question:
    key: str
    kind: str
    text: str
    audience: str = Audience.EVERYONE
    required: bool = False
    options: list[list[str]] = field(default_factory=list)  # A choice's [value, label] pairs.
    low: str = ""  # What a scale's ends mean.
    high: str = ""

    @property
    def column(self) -> str:
        """Its name in forms and in the `responses` table."""
        return f"q_{self.key}"

    def is_asked(self, paper_count: int) -> bool:
        return self.audience != (Audience.ONE if paper_count > 1 else Audience.SEVERAL)

    def read(self, given: object, papers: Collection[str]) -> Answer | None:
        """Return the answer as it is stored, or None for none."""
        text = "" if given is None else str(given).replace("\r\n", "\n").strip()
        if not text:
            if self.required:
                raise OpenRankError("Answer this question.")
            return None
        if self.kind == Kind.TEXT:
            if len(text) > LONGEST_ANSWER:
                raise OpenRankError(f"Use at most {LONGEST_ANSWER:,} characters.")
            if not is_storable(text):
                raise OpenRankError("Remove the control characters from this answer.")
            return text
        if self.kind in RANGES:
            allowed = RANGES[Kind(self.kind)]
            digits = text.removesuffix("%").strip()
            if not (digits.isdecimal() and len(digits) < 9 and int(digits) in allowed):
                raise OpenRankError(f"Give a whole number from {allowed[0]} to {allowed[-1]}.")
            return int(digits)
        if text not in (papers if self.kind == Kind.PAPER else dict(self.options)):
            raise OpenRankError("Choose one of the options shown.")
        return text


def is_storable(text: str) -> bool:
    """PostgreSQL's JSON holds neither a null character nor half of a surrogate pair."""
    return "\0" not in text and text.encode(errors="ignore").decode() == text


_CONFIDENCE = Question(
    "confidence",
    Kind.SCALE,
    "How confident are you in your ranking?",
    Audience.SEVERAL,
    low="not at all",
    high="very confident",
)
# Those for authors with several papers follow Su et al., arXiv:2408.13430.
DEFAULT_QUESTIONS = {
    1: (
        _CONFIDENCE,
        Question(
            "same_if_used",
            Kind.CHOICE,
            "Would you give the same ranking if it were used to decide on your papers?",
            Audience.SEVERAL,
            options=[["yes", "Yes"], ["no", "No"], ["unsure", "Not sure"]],
        ),
        Question(
            "probability",
            Kind.PROBABILITY,
            "How likely is it that reviewers score your lowest-ranked paper at least as high as "
            "your highest-ranked one?",
            Audience.SEVERAL,
        ),
        Question(
            "acceptance",
            Kind.PROBABILITY,
            "How likely is it that your paper will be accepted?",
            Audience.ONE,
        ),
    ),
    2: (
        _CONFIDENCE,
        Question(
            "unexpected",
            Kind.PAPER,
            "Which paper's outcome did you expect least?",
            Audience.SEVERAL,
        ),
        Question(
            "surprise",
            Kind.SCALE,
            "How much did your paper's outcome surprise you?",
            Audience.ONE,
            low="not at all",
            high="very much",
        ),
    ),
}
