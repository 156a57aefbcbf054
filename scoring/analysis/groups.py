"""Rows for a breakdown, merged until none is small.

Merging leaves no blank cell, so there is nothing to work out by subtracting from a total.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from scoring.mechanism.arrays import Bools, Floats

Enough = Callable[[Bools], bool]
Groups = list[tuple[str, Bools]]
MOST_CATEGORIES = 12


def bands(
    values: ArrayLike, edges: Sequence[float], enough: Enough, *, whole: bool = False
) -> Groups:
    """Cut values at the edges, and join each band that is not enough to its neighbour.

    NaN is in no band. `whole` labels the bands for whole numbers, as in "3 to 4".
    """
    numbers = np.asarray(values, dtype=float)
    cuts = [-np.inf]
    for edge in edges:
        if enough((numbers >= cuts[-1]) & (numbers < edge)) and enough(numbers >= edge):
            cuts.append(edge)
    return [
        (_label(low, high, whole), (numbers >= low) & (numbers < high))
        for low, high in zip(cuts, [*cuts[1:], np.inf], strict=True)
    ]


def quantile_edges(values: Floats, count: int) -> list[float]:
    """Return round numbers that cut the values into about `count` bands of like size."""
    known = values[~np.isnan(values)]
    if not len(known):
        return []
    quantiles = np.quantile(known, np.arange(1, count) / count)
    return sorted({float(f"{quantile:.2g}") for quantile in quantiles})


def categories(labels: ArrayLike, enough: Enough) -> Groups:
    """Group by label, commonest first. Rare ones join "Other" unnamed. None is in no group."""
    given = np.asarray(labels, dtype=object)
    counts = Counter(label for label in given.flat if label is not None)
    named = [(label, given == label) for label, _ in counts.most_common(MOST_CATEGORIES)]
    groups = [(label, group) for label, group in named if enough(group)]
    rest = np.not_equal(given, np.array(None))
    for _, group in groups:
        rest &= ~group
    if rest.any() and groups and not enough(rest):
        rest |= groups.pop()[1]
    return [*groups, ("Other" if groups else "All", rest)] if rest.any() else groups


def _label(low: float, high: float, whole: bool) -> str:
    if low == -np.inf:
        if high == np.inf:
            return "All"
        return f"Up to {high - 1:g}" if whole else f"Under {high:g}"
    if high == np.inf:
        return f"{low:g} or more"
    last = high - 1 if whole else high
    return f"{low:g}" if last == low else f"{low:g} to {last:g}"
