"""The peak between a curve's samples: the vertex of a parabola through the best three."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

FEWEST_SAMPLES = 10
FLANK = 3
"""How many samples on each side must fall away, for them to be a curve's."""


def is_smooth_peak(values: Sequence[float], position: int) -> bool:
    """Or trough."""
    if not FLANK <= position < len(values) - FLANK:
        return False
    rises = [b - a for a, b in pairwise(values[position - FLANK : position + FLANK + 1])]
    rises = rises if rises[0] > 0 else [-x for x in rises]
    is_concave = all(a > b for a, b in pairwise(rises[1:-1]))
    return is_concave and min(rises[:FLANK]) > 0 > max(rises[FLANK:])


def vertex(a: Any, b: Any, c: Any) -> Any:
    return b + (c - a) * (c - a) / (8 * (2 * b - a - c))
