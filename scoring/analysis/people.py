"""The authors of a conference, what they wrote and what they answered."""

from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.analysis.inputs import Inputs
from scoring.analysis.samples import Sample, incidence
from scoring.mechanism.arrays import Bools, Floats
from surveys.tables import Table, Tables

Answers = NDArray[np.object_]


class People:
    """Everyone whom a table names. Authors of rankings come first, numbered as in `Inputs`."""

    def __init__(self, tables: Tables, inputs: Inputs) -> None:
        self._tables, self._n_scored = tables, len(inputs.paper_ids)
        named = (self._column(name, "author_id") for name in ("authorships", "arms", "responses"))
        ids = dict.fromkeys(chain(inputs.author_ids, self._column("rankings", "author_id"), *named))
        self.numbers = {author_id: number for number, author_id in enumerate(ids)}
        self._n_rankers = len(inputs.author_ids)

        self.paper_numbers = dict(inputs.paper_numbers)
        authors, papers = (
            [*self._column("authorships", column), *self._column("rankings", column)]
            for column in ("author_id", "paper_id")
        )
        rows = [self.numbers[id_] for id_ in authors]
        columns = [self.paper_numbers.setdefault(id_, len(self.paper_numbers)) for id_ in papers]
        self.wrote = incidence(np.array(rows, np.intp), np.array(columns, np.intp), len(ids))
        self.wrote.resize(len(ids), len(self.paper_numbers))

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.wrote)

    @cached_property
    def scored_papers(self) -> sparse.csr_array:
        """People by the papers that have a score."""
        return self.wrote[:, : self._n_scored]

    @cached_property
    def submissions(self) -> Floats:
        """Per person: how many papers they wrote or ranked."""
        return np.diff(self.wrote.indptr).astype(float)

    @cached_property
    def responded(self) -> Bools:
        """Per person: whether they sent a ranking or answers in the first round."""
        ranked = np.arange(len(self)) < self._n_rankers
        return ranked | given(self.answers("author_id"))

    def answers(self, column: str, round: int = 1) -> Answers:
        """Per person: their entry in a column of one round's responses, or None."""
        answers = np.full(len(self), None, dtype=object)
        if "responses" in self._tables:
            for id_, when, answer in self._tables["responses"].rows("author_id", "round", column):
                if (when or 1) == round:
                    answers[self.numbers[id_]] = answer
        return answers

    def _column(self, name: str, column: str) -> list[str]:
        table: Table | None = self._tables.get(name)
        return [] if table is None else table[column]


def given(answers: Answers) -> Bools:
    return np.array([answer is not None for answer in answers], dtype=bool)


def as_numbers(answers: Answers) -> Floats:
    """Read answers as numbers: NaN where there is none, or where it is other text."""

    def number(answer: str | float | None) -> float:
        try:
            value = float(answer)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return np.nan
        return value if abs(value) < 1e15 else np.nan

    return np.array([number(answer) for answer in answers], dtype=float)
