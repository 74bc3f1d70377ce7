"""What a function's values on both sides of a point say of the derivative traced there."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from adcli.tracing.elementwise import Truths, greatest, holds_anywhere, is_nan

MULTIPLES = 1, -1, 1 / 4, -1 / 4
"""Of a step. Both sides, so that a kink or a jump passes, and two lengths, to show curvature."""
_SIDES = -1, 1
_SLACK = 1e-3
_ROUNDING, _FEW_ULPS = 1e-13, 1e-14
_UNSHRUNK = 0.7
_SLIGHT = 1e-10
_MARGIN = 50
"""Over the gap between two extrapolations, which is all that shows their error."""


def differ(plain: Any, traced: Any, slack: float = _SLACK) -> bool:
    is_lost = is_nan(traced) & (abs(plain) < math.inf)
    return holds_anywhere(is_lost | (abs(plain - traced) > slack * abs(plain)))


def relative_change(slope: Any, later: Any, value: Any) -> float:
    """The largest over an output's elements, beyond what rounding explains."""
    rounding = _FEW_ULPS * (abs(value) + greatest(abs(later)))
    return greatest((abs(slope - later) - rounding) / (abs(later) + rounding + sys.float_info.min))


@dataclass(frozen=True)
class Neighbours:
    """One output along one line, with the value and the slope that were traced."""

    value: Any
    slope: Any
    rises: Mapping[float, Any]
    """How far the output moves, at each multiple of a step at which it has a value."""
    short: float
    long: float

    def contradict(self) -> bool:
        left, right = map(self._jumps, _SIDES)
        found = left & right  # as beside a special case on a pole
        for step in self.short, self.long:
            found = found | (self._excess(step, -step) != 0) | self._miss_the_point(step)
            below, above = self._excess(-step), self._excess(step)
            # At a kink, any slope between those of the two sides is fair.
            found = found | (below * above > 0) | (right & (below != 0)) | (left & (above != 0))
        return holds_anywhere(found)

    def contradict_on_a_side(self) -> bool:
        """Enough where the point is not on a kink, but a tolerance away from one."""
        steps = (side * step for step in (self.short, self.long) for side in _SIDES)
        return any(holds_anywhere(self._excess(h) != 0) for h in steps) or self.diverge()

    def diverge(self) -> bool:
        """Whether one side's quotients draw away for good: at a jump, or as for p log p at 0."""

        def drift(h: float) -> Any:
            far, near = (abs(self.rises.get(x, math.nan) / x - self.slope) for x in (h, h / 4))
            return near - far - _SLACK * (near + abs(self.slope)) - self._noise / abs(h)

        drifts = ((drift(side * self.long), drift(side * self.short)) for side in _SIDES)
        return any(holds_anywhere((a > 0) & (b > _UNSHRUNK * a)) for a, b in drifts)

    def kink(self) -> bool:
        """Whether one side's quotients settle on another slope. Those of noise or x^1.01 do not."""
        for side in _SIDES:
            short, long = self._quotients(side * self.short), self._quotients(side * self.long)
            if len(short) == len(long) == 2:
                noise = self._noise / self.short
                has_settled = _spread(short) <= _spread(long) / 2 + noise
                # Beside a large value, only the long steps rise above its rounding.
                is_drowned = abs(_mean(short) - _mean(long)) < noise
                near, far = (self._excess(side * step) != 0 for step in (self.short, self.long))
                if holds_anywhere(has_settled & (near | (far & is_drowned))):
                    return True
        return False

    def break_off(self) -> bool:
        """Whether one side, extrapolated to the point, has another value or slope there.

        This finds the slight breaks that rounded constants leave in a piecewise formula.
        """
        for side in _SIDES:
            steps = sorted(self._reached(side * self.short, side * self.long), key=abs)
            if len(steps) == 4:
                (jump, slope), (far_jump, far_slope) = map(self._parabola, (steps[:3], steps[1:]))
                jump_error = _MARGIN * abs(jump - far_jump) + _SLIGHT * (abs(self.value) + 1)
                error = _MARGIN * abs(slope - far_slope) + self._noise / self.short
                if holds_anywhere((abs(jump) > jump_error) | (abs(slope - self.slope) > error)):
                    return True
        return False

    def proven_error(self) -> float:
        """The slope's relative error, if two Richardson extrapolations agree on one; else 0."""

        def limit(step: float, sign: int, power: int) -> Any:
            far, near = (
                (self.rises[h] + sign * self.rises[-h]) / (2 * h) for h in (step, step / 4)
            )
            return near + (near - far) / (4**power - 1)

        if len(self.rises) < 2 * len(MULTIPLES):
            return 0.0
        short, long = limit(self.short, -1, 2), limit(self.long, -1, 2)
        kink = abs(limit(self.short, 1, 1))  # which central differences average away
        error = 3 * abs(short - long) + 10 * kink + _FEW_ULPS * abs(self.value) / self.short
        miss = abs(short - self.slope)
        return greatest(miss * (miss > error) / (abs(short) + error + sys.float_info.min))

    @property
    def _noise(self) -> Any:
        return _ROUNDING * (abs(self.value) + 1)  # a 0 may be what is left of larger terms

    def _parabola(self, steps: Sequence[float]) -> tuple[Any, Any]:
        """The rise and the slope at 0 of the one through three neighbours, by Newton's form."""
        (a, b, c), (y_a, y_b, y_c) = steps, map(self.rises.__getitem__, steps)
        first = (y_b - y_a) / (b - a)
        second = ((y_c - y_b) / (c - b) - first) / (c - a)
        return y_a - a * first + a * b * second, first - (a + b) * second

    def _reached(self, *steps: float) -> list[float]:
        return [h for step in steps for h in (step, step / 4) if h in self.rises]

    def _quotients(self, *steps: float) -> list[Any]:
        return [self.rises[h] / h for h in self._reached(*steps)]

    def _excess(self, *steps: float) -> Any:
        """1 or -1 where the slope is above or below the quotients by far more than their spread."""
        if len(quotients := self._quotients(*steps)) < 2:
            return 0
        longest, mean = max(map(abs, self._reached(*steps))), _mean(quotients)
        error = _spread(quotients) + _ROUNDING * abs(self.value) / longest + _SLACK * abs(mean)
        miss = abs(mean - self.slope)
        return ((error < miss) & (miss < math.inf)) * (2 * (self.slope > mean) - 1)

    def _miss_the_point(self, step: float) -> Truths:
        """Whether the line through the neighbours passes it by: a removable discontinuity.

        A special case's wrong slope shows so when the function at hand is a gradient.
        """
        if len(reached := self._reached(step, -step)) < len(MULTIPLES):
            return False
        slope = (self.rises[step] - self.rises[-step]) / (2 * step)
        misses = [self.rises[h] - h * slope for h in reached]
        return _spread(misses) + _SLACK * (abs(self.value) + abs(slope) * step) < abs(_mean(misses))

    def _jumps(self, side: int) -> Truths:
        """Whether the rise on one side stays as each step shrinks. A steep curve's would not."""

        def rise(h: float) -> Any:
            return abs(self.rises.get(side * h, math.nan))

        short, long = (rise(h / 4) > _UNSHRUNK * rise(h) for h in (self.short, self.long))
        return short & long & (rise(self.long) > _SLACK * abs(self.value))


def _mean(samples: Sequence[Any]) -> Any:
    return sum(samples) / len(samples)


def _spread(samples: Sequence[Any]) -> Any:
    mean = _mean(samples)
    return 2 * sum(abs(x - mean) for x in samples)
