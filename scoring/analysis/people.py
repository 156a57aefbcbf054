"""The authors of a conference, what they wrote and what they answered."""

from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.analysis.inputs import Inputs
from scoring.analysis.samples import Sample, incidence
from scoring.mechanism.arrays import Bools, Floats, Ints
from surveys.tables import Tables, cells
from surveys.tables.cells import CellError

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
        person, rounds = self._responses
        column_values = np.array(self._column("responses", column), dtype=object)
        answers[person[rounds == round]] = column_values[rounds == round]
        return answers

    @cached_property
    def _responses(self) -> tuple[Ints, Ints]:
        """Per response: its author and its round."""
        person = [self.numbers[id_] for id_ in self._column("responses", "author_id")]
        rounds = [when or 1 for when in self._column("responses", "round")]
        return np.array(person, np.intp), np.array(rounds, np.intp)

    def _column(self, name: str, column: str) -> list[Any]:
        table = self._tables.get(name)
        return [] if table is None else table[column]


def given(answers: Answers) -> Bools:
    return np.not_equal(answers, np.array(None))


def as_numbers(answers: Answers) -> Floats:
    """Read answers as numbers: NaN where there is none, or where it is other text."""
    numbers = dict.fromkeys(answers, np.nan)
    for answer in numbers:
        with suppress(CellError):
            numbers[answer] = cells.number(str(answer))
    return np.array([numbers[answer] for answer in answers], dtype=float)
