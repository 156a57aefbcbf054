"""What is wrong with an input, and where."""

from collections.abc import Iterable
from dataclasses import dataclass

from surveys.errors import OpenRankError


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault and its fix. Rows are numbered as a spreadsheet numbers them."""

    file: str
    problem: str
    fix: str
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        place = [self.file]
        if self.row is not None:
            place.append(f"row {self.row}")
        if self.column is not None:
            place.append(f"column {quoted(self.column)}")
        return f"{', '.join(place)}: {self.problem} {self.fix}"


class InputError(OpenRankError):
    """Input that cannot be used. The message has one line for each of `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(file: str, problem: str, fix: str, row: int | None = None) -> InputError:
    return InputError([Problem(file, problem, fix, row)])


def raise_any(problems: Iterable[Problem]) -> None:
    """Raise the problems, if there are any, once each and in reading order."""
    if ordered := sorted(dict.fromkeys(problems), key=lambda p: (p.file, p.row or 0)):
        raise InputError(ordered)


def quoted(value: object) -> str:
    """Quote a user's value for a message: short, on one line, without terminal controls."""
    text = " ".join(str(value)[:200].split())
    text = "".join(character if character.isprintable() else "?" for character in text)
    return f'"{text}"' if len(text) <= 70 else f'"{text[:67]}..."'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
