"""What a reader must ask the organizer, where the files do not say."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import cast

from surveys.errors import OpenRankError
from surveys.tables import cells
from surveys.tables.cells import folded, is_score
from surveys.tables.labels import means_accepted
from surveys.tables.problems import quoted

UNKNOWN = "unknown"  # As an answer about a label, leaves `accepted` empty.
YES_OR_NO = [("yes", "Accepted"), ("no", "Not accepted")]


@dataclass(frozen=True)
class Question:
    """An open question. Its key is the same for a later export of the same conference.

    `options` are (value, label) pairs; without any, the answer is a number.
    """

    key: str
    prompt: str
    options: list[tuple[str, str]]
    suggested: str | None = None
    samples: list[str] = field(default_factory=list)


class Interview:
    """The answers given so far, and the questions that they leave open."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        # Not a copy: the caller may watch which answers are used. Readers add to the first map.
        self.answers = ChainMap({}, cast(dict[str, str], answers))
        self._open: dict[str, Question] = {}

    @property
    def questions(self) -> list[Question]:
        return list(self._open.values())

    def ask(self, question: Question) -> str | None:
        """Return a usable answer to the question, or note it as open and return None."""
        answer = self.answers.get(question.key, "").strip()
        if question.options:
            for value, _ in question.options:
                if folded(value) == folded(answer):
                    return value
        elif is_score(answer):
            return answer
        self._open.setdefault(question.key, question)
        return None

    def accepted(self, label: str, kind: str = "decision") -> bool | None:
        """Tell whether a `decision` or `recommendation` label means accepted, asking if need be."""
        key = f"{kind}:{folded(label)}"
        if self.answers.get(key) == UNKNOWN:
            return None
        if key not in self.answers and (obvious := means_accepted(label)) is not None:
            return obvious
        prompt = f"Does the {kind} {quoted(label)} mean that the paper is accepted?"
        answer = self.ask(Question(key, prompt, YES_OR_NO, samples=[label]))
        return None if answer is None else answer == "yes"

    def number(self, text: str, what: str) -> float | None:
        """Read a `score` or `confidence` such as `6` or `6: accept`; ask about a bare word."""
        if is_score(text):
            return cells.score(text)
        prompt = f"Which number does the {what} {quoted(text)} stand for? Higher is better."
        key = f"{what}-word:{' '.join(text.casefold().split())}"  # Not folded: A- is not A.
        answer = self.ask(Question(key, prompt, [], None, [text]))
        return None if answer is None else cells.score(answer)


class OpenQuestionsError(OpenRankError):
    """Questions are open where nobody can be asked, as on the command line."""

    def __init__(self, questions: Sequence[Question]) -> None:
        lines = ["The files leave questions open. Answer each with --answer 'KEY=VALUE'."]
        for question in questions:
            lines += ["", question.prompt]
            choices = question.options or [(question.suggested or "NUMBER", "")]
            for value, label in choices:
                argument = f"{question.key}={value}".replace("'", "'\\''")
                lines.append(f"  --answer '{argument}'  {label}".rstrip())
        super().__init__("\n".join(lines))


def samples(values: Iterable[str]) -> list[str]:
    """Return the first few distinct values, short enough to show."""
    distinct = dict.fromkeys(islice(filter(None, values), 2000))
    return [quoted(value)[1:-1] for value in islice(distinct, 6)]
