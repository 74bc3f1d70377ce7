"""What a function's values on both sides of a point say of the derivative traced there."""

import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from adcli.functions.boxes import shape_of

Rises = Mapping[float, Any]
"""How far an output moves, for each step at which it has a value."""
Truths = Any
"""One for each element of an output."""

MULTIPLES = 1, -1, 1 / 4, -1 / 4
"""Of a step. Both sides, so that a kink or a jump passes, and two lengths, to show curvature."""
_SLACK = 1e-3
_ROUNDING, _FEW_ULPS = 1e-13, 1e-14
_UNSHRUNK = 0.7


def differ(plain: Any, traced: Any, slack: float = _SLACK) -> bool:
    is_lost = is_nan(traced) & (abs(plain) < math.inf)
    return holds_anywhere(is_lost | (abs(plain - traced) > slack * abs(plain)))


def relative_change(slope: Any, later: Any, value: Any) -> float:
    """The largest over an output's elements, beyond what rounding explains."""
    rounding = _FEW_ULPS * (abs(value) - least(-abs(later)))
    return -least((rounding - abs(slope - later)) / (abs(later) + rounding + sys.float_info.min))


def diverge(rises: Rises, steps: Sequence[float], value: Any, slope: Any) -> bool:
    """Whether one side's quotients draw away for good: at a jump, or as those of p log p at 0."""

    def drift(h: float) -> Any:
        far, near = (abs(rises.get(x, math.nan) / x - slope) for x in (h, h / 4))
        rounding = _ROUNDING * (abs(value) + 1) / abs(h)  # a 0 may be what is left of larger terms
        return near - far - _SLACK * (near + abs(slope)) - rounding

    drifts = ((drift(side * max(steps)), drift(side * min(steps))) for side in (-1, 1))
    return any(holds_anywhere((long > 0) & (short > _UNSHRUNK * long)) for long, short in drifts)


def contradict(rises: Rises, steps: Sequence[float], value: Any, slope: Any) -> bool:
    left, right = (_jumps(rises, steps, side, value) for side in (-1, 1))
    found = left & right  # as beside a special case on a pole
    for step in steps:
        near = {h: rises[h] for h in (k * step for k in MULTIPLES) if h in rises}
        found = found | (_excess(near, value, slope) != 0) | _miss_the_point(near, value)
        below, above = (_excess(_one_side(rises, side * step), value, slope) for side in (-1, 1))
        # At a kink, any slope between those of the two sides is fair.
        found = found | (below * above > 0) | (right & (below != 0)) | (left & (above != 0))
    return holds_anywhere(found)


def contradict_on_a_side(rises: Rises, steps: Sequence[float], value: Any, slope: Any) -> bool:
    """Enough where the point is not on a kink, but a tolerance away from one."""
    sides = (_one_side(rises, side * step) for step in steps for side in (-1, 1))
    is_off = any(holds_anywhere(_excess(side, value, slope) != 0) for side in sides)
    return is_off or diverge(rises, steps, value, slope)


def is_kink(rises: Rises, steps: Sequence[float], value: Any, slope: Any) -> bool:
    """Whether one side's quotients settle on another slope. Those of noise or x^1.01 do not."""

    def spread(side: Rises) -> Any:
        return _mean_and_spread([rise / h for h, rise in side.items()])[1]

    for sign in (-1, 1):
        short, long = (_one_side(rises, sign * step) for step in sorted(steps))
        if len(short) == len(long) == 2:
            rounding = _ROUNDING * (abs(value) + 1) / min(steps)
            has_settled = spread(short) <= spread(long) / 2 + rounding
            if holds_anywhere(has_settled & (_excess(short, value, slope) != 0)):
                return True
    return False


def _one_side(rises: Rises, step: float) -> Rises:
    return {h: rises[h] for h in (k * step for k in MULTIPLES if k > 0) if h in rises}


def _excess(rises: Rises, value: Any, slope: Any) -> Any:
    """1 or -1 where the slope is above or below the quotients by far more than their spread."""
    if len(rises) < 2:
        return 0
    mean, spread = _mean_and_spread([rise / h for h, rise in rises.items()])
    error = spread + _ROUNDING * abs(value) / max(map(abs, rises))
    miss = abs(mean - slope)
    return ((error + _SLACK * abs(mean) < miss) & (miss < math.inf)) * (2 * (slope > mean) - 1)


def _miss_the_point(rises: Rises, value: Any) -> Truths:
    """Whether the line through the neighbours passes it by: a removable discontinuity.

    A special case's wrong slope shows so when the function at hand is a gradient.
    """
    if len(rises) < len(MULTIPLES):
        return False
    step = max(rises)
    slope = (rises[step] - rises[-step]) / (2 * step)
    miss, spread = _mean_and_spread([rise - h * slope for h, rise in rises.items()])
    return spread + _SLACK * (abs(value) + abs(slope) * step) < abs(miss)


def _jumps(rises: Rises, steps: Sequence[float], side: int, value: Any) -> Truths:
    """Whether the rise on one side stays as each step shrinks. A steep curve's would not."""
    stays = abs(rises.get(side * max(steps), math.nan)) > _SLACK * abs(value)
    for step in steps:
        far, near = (abs(rises.get(side * h, math.nan)) for h in (step, step / 4))
        stays = stays & (near > _UNSHRUNK * far)
    return stays


def _mean_and_spread(samples: Sequence[Any]) -> tuple[Any, Any]:
    mean = sum(samples) / len(samples)
    return mean, 2 * sum(abs(x - mean) for x in samples)


def is_nan(x: Any) -> Truths:
    return x != x  # noqa: PLR0124  (for arrays too, with no need of NumPy)


def holds_anywhere(truths: Any) -> bool:
    return truths if type(truths) is bool else bool(truths.any())


def least(x: Any) -> float:
    """The least finite element."""
    if shape_of(x):
        return float(x.min(initial=math.inf, where=abs(x) < math.inf))
    return float(x) if math.isfinite(x) else math.inf
