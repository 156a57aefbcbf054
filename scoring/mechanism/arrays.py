"""Checks that turn callers' lists into arrays, and helpers for runs of equal values."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surveys.errors import OpenRankError

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

# Far beyond any review scale, and small enough that sums of weighted squares cannot overflow.
LARGEST = 1e50


class ScoringError(OpenRankError, ValueError):
    """Scores, weights or rankings that cannot be used as given."""


class ConvergenceError(OpenRankError):
    """An iterative fit did not settle or is too large to try. Other results do not suffer."""


def finite(values: ArrayLike, what: str) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ScoringError(f"{what} must be a list of numbers.") from error
    usable = np.abs(array) <= LARGEST
    if not usable.all():
        raise ScoringError(
            f"{what} must be finite numbers of size at most {LARGEST:g}, "
            f"but one is {array[~usable][0]}."
        )
    return array


def positive_weights(weights: ArrayLike | None, shape: tuple[int, ...]) -> Floats | None:
    """Return the weights in the scores' shape. One row of weights may serve many of scores."""
    if weights is None:
        return None
    array = finite(weights, "Weights")
    if array.shape not in (shape, shape[-1:]):
        raise ScoringError(f"Need one weight per score, but got shapes {array.shape} and {shape}.")
    if (array <= 0).any():
        raise ScoringError(f"Weights must be above zero, but one is {array.min()}.")
    return np.broadcast_to(array, shape)


def indices(values: ArrayLike, what: str, below: int | None = None) -> Ints:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ScoringError(f"{what} must be a flat list of whole numbers.")
    if array.size and array.min() < 0:
        raise ScoringError(f"{what} count from 0, but one is {array.min()}.")
    if array.size and below is not None and array.max() >= below:
        raise ScoringError(f"{what} must be below {below}, but one is {array.max()}.")
    return array.astype(np.intp, copy=False)


def starts_of(lengths: Ints) -> Ints:
    """Return where each segment begins when segments of these lengths lie end to end."""
    return np.cumsum(lengths) - lengths


def run_lengths(*keys: NDArray[np.generic]) -> Ints:
    """Return the lengths of the runs over which none of the keys changes."""
    edge = np.zeros(len(keys[0]) + 1, dtype=bool)
    edge[[0, -1]] = True
    for key in keys:
        edge[1:-1] |= key[1:] != key[:-1]
    return np.diff(np.flatnonzero(edge))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return `range(start, start + length)` for each pair, joined."""
    return np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())
