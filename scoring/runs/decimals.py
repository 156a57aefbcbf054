"""Scores reach people to one decimal, so they are compared and sorted as whole tenths."""


def tenths(score: float) -> int:
    # The first rounding keeps 5.25 and 5.250000000000001 on the same side.
    return round(10 * round(round(score, 9), 1))
