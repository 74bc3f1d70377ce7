"""What tells a solver's loop from a model's, in the command and in the library alike."""

from collections.abc import Sequence
from itertools import pairwise

LOOSEST_TOLERANCE = 0.01
"""A larger bound in a test is taken for part of the model."""
MOST_SCALINGS = 4
"""How many operations may stand around a test's change, as in `100 * abs(new - old) / old`."""
_NEARLY_ONE = 0.002
_FEWEST_PASSES = 5
_LEAST_TO_COME = 0.01
"""The share of a residual that its further falls must add up to, by Aitken's extrapolation."""


def falls_to_zero(passes: Sequence[float]) -> bool:
    """As a residual does, and not to a limit of its own, as a voltage with a floor may."""
    if len(last := passes[-_FEWEST_PASSES:]) < _FEWEST_PASSES:
        return False
    *_, a, b, c = last
    is_falling = all(x > y for x, y in pairwise(last))
    return is_falling and (b - c) * (b - c) >= _LEAST_TO_COME * c * ((a - b) - (b - c))


def limit_beside(bound: float) -> int:
    """What a residual is measured from: `total < 0.9999` is `1 - total > 1e-4`."""
    return int(0 < abs(bound - 1) < _NEARLY_ONE)
