"""How near a comparison is to flipping."""

import math
from collections.abc import Sequence
from typing import Any

from adcli.functions.boxes import shape_of
from adcli.tracing.elementwise import holds_anywhere, least
from adcli.tracing.ties import Test

_FEWEST_PASSES = 20
_TINY = 1e-300


def counts_down(tests: Sequence[Test]) -> bool:
    """Whether something moves steadily up to a bound and past it, as a simulation's fuel does."""
    runs: dict[float, list[float]] = {}
    for a, b in tests:
        if type(a.data) is type(b.data) is float:
            runs.setdefault(b.data, []).append(a.data - b.data)
    long = [x for x in runs.values() if len(x) >= _FEWEST_PASSES]
    long += [x[-_FEWEST_PASSES:] for x in long]  # a projectile rises before it falls
    crossing = (x for x in long if x[0] * x[-1] <= 0 != x[0])
    return any(x in (sorted(x), sorted(x, reverse=True)) for x in crossing)


def is_near(side: Any, gap: Any, reach: float, small: float) -> bool:
    """By the sizes alone. A side that is 0 has none, so only its slope can tell."""
    return least(gap - reach * abs(side)) <= small or not holds_anywhere(side != 0)


def distance_to_flip(gap: Any, slope: Any) -> float:
    """How far along the line a gap closes, to first order. With no slope, the gap must serve."""
    if not shape_of(gap) and slope == 0:  # a sum of squares at 0; in an array, often a dead unit
        return math.sqrt(gap)
    has_slope = abs(slope) < math.inf  # a norm has none at 0
    return min(least((gap + _TINY) / (abs(slope) + _TINY)), least(gap + has_slope))
