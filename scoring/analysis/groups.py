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
    groups = []
    for low, high in zip(cuts, [*cuts[1:], np.inf], strict=True):
        inside = (numbers >= low) & (numbers < high)
        one_value = whole and enough(inside) and np.ptp(numbers[inside]) == 0
        groups.append(
            (f"{numbers[inside][0]:g}" if one_value else _label(low, high, whole), inside)
        )
    return groups


def quantile_edges(values: Floats, count: int) -> list[float]:
    """Return round numbers that cut the values into about `count` bands of like size."""
    known = values[~np.isnan(values)]
    if not len(known):
        return []
    quantiles = np.quantile(known, np.arange(1, count) / count)
    return sorted({float(f"{quantile:.2g}") for quantile in quantiles})


def even_edges(reach: float, count: int) -> list[float]:
    """Return edges for `count` bands of one round width, which together span about `reach`."""
    if reach <= 0:
        return []
    widths = 10 ** np.floor(np.log10(reach / count)) * np.array([1, 2, 5, 10])
    width = widths[np.abs(np.log(widths * count / reach)).argmin()]
    return [float(f"{width * step:.3g}") for step in range(1, count)]


def common(labels: ArrayLike, enough: Enough) -> Groups:
    """Group by label, commonest first, leaving out None and the labels that are not enough."""
    given = np.asarray(labels, dtype=object)
    counts = Counter(label for label in given.flat if label is not None)
    named = [(label, given == label) for label, _ in counts.most_common(MOST_CATEGORIES)]
    return [(label, group) for label, group in named if enough(group)]


def categories(labels: ArrayLike, enough: Enough) -> Groups:
    """Return the common labels' groups, and one unnamed group for all the rest."""
    given, groups = np.asarray(labels, dtype=object), common(labels, enough)
    rest = np.not_equal(given, np.array(None))
    for _, group in groups:
        rest &= ~group
    if rest.any() and groups and not enough(rest):
        rest |= groups.pop()[1]
    return [*groups, ("All others" if groups else "All", rest)] if rest.any() else groups


def _label(low: float, high: float, whole: bool) -> str:
    if low == -np.inf:
        if high == np.inf:
            return "All"
        return f"Up to {high - 1:g}" if whole else f"Under {high:g}"
    if high == np.inf:
        return f"{low:g} or more"
    last = high - 1 if whole else high
    return f"{low:g}" if last == low else f"{low:g} to {last:g}"
