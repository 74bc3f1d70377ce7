"""Derivatives of a black box, with an estimate of their error: Richardson extrapolation.

A difference quotient is the derivative plus a power series in the step. Two quotients can be
combined to cancel the first term of that series, three to cancel two terms, and so on. As in
Ridders' method, the entry of that tableau which differs least from its neighbours is the answer.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

Curve = Callable[[float], float]
"""The function at a signed step from the point. NaN where it has no value."""

_RATIO = 1.7
"""Between steps. A ratio of 2 would alias with the staircase that a bisection leaves."""
_MOST_STEPS = 34
_MOST_TERMS = 6
_SIDE_HANDICAP = 1e4
"""How much less accurate one-sided differences may be, where the function is smooth."""
_MARGIN = 10
"""The error is only estimated, so a conclusion needs this many times as much."""
_CLEAR = 1000
"""A change this many times its rounding error has digits to compare."""
_UNSHRUNK = 0.95


class Estimate(NamedTuple):
    value: float = math.nan
    error: float = math.inf

    def excludes(self, number: float, slack: float = 0.0) -> bool:
        return abs(self.value - number) > _MARGIN * (self.error + slack)

    @property
    def bound(self) -> float:
        return _MARGIN * self.error

    @property
    def digits(self) -> int:
        """The significant digits that the error bound leaves."""
        if not self.excludes(0.0):
            return 0
        error = max(self.error, math.ulp(self.value))
        return math.floor(math.log10(abs(self.value) / (_MARGIN * error)))


def steps_between(longest: float, shortest: float = 0.0) -> list[float]:
    steps = (longest / _RATIO**rung for rung in range(_MOST_STEPS))
    return [step for step in steps if step > shortest]


def slope(f: Curve, steps: Sequence[float], noise: float) -> Estimate:
    """The slope at 0, where each value may be off by `noise`. A kink or a jump has none."""
    left = _limit([((f(0) - f(-h)) / h, 2 * noise / h) for h in steps], power=1)
    right = _limit([((f(h) - f(0)) / h, 2 * noise / h) for h in steps], power=1)
    if left.excludes(right.value, right.error):
        return Estimate()
    central = slope_across(f, steps, noise)
    side = min(left, right, key=lambda estimate: estimate.error)
    if side.error > max(abs(central.value), _SIDE_HANDICAP * central.error):
        return Estimate()  # central differences skip the point, which is off the curve
    return side if side.error < central.error else central


def slope_across(f: Curve, steps: Sequence[float], noise: float) -> Estimate:
    """From central differences alone, which never ask for the value at 0."""
    return _limit([((f(h) - f(-h)) / (2 * h), noise / h) for h in steps], power=2)


def from_the_right(f: Curve, steps: Sequence[float], noise: float, order: int) -> Estimate:
    """The limit of the slope or the curvature, from differences that start a step past 0."""
    return _limit(_past_zero(f, steps, noise, order), power=1)


def diverges(f: Curve, steps: Sequence[float], noise: float, order: int) -> bool:
    """Whether those differences move on as the step shrinks, and no slower: as for p log p."""
    quotients = _past_zero(f, steps, noise, order)
    moves = [(b - a) for (a, _), (b, error) in pairwise(quotients) if abs(b - a) > _CLEAR * error]
    last = moves[-_MOST_TERMS:]
    return len(last) == _MOST_TERMS and all(b / a > _UNSHRUNK for a, b in pairwise(last))


def _past_zero(
    f: Curve, steps: Sequence[float], noise: float, order: int
) -> list[tuple[float, float]]:
    def difference(h: float) -> float:
        return f(2 * h) - f(h) if order == 1 else f(3 * h) - 2 * f(2 * h) + f(h)

    return [(difference(h) / h**order, noise * (2 / h) ** order) for h in steps]


def curvature(f: Curve, steps: Sequence[float], noise: float) -> Estimate:
    """The second derivative at 0."""
    return _limit([((f(h) - 2 * f(0) + f(-h)) / h**2, 4 * noise / h**2) for h in steps], power=2)


def _limit(quotients: Sequence[tuple[float, float]], power: int) -> Estimate:
    """Each quotient comes with its rounding error. Their series is in powers of step^`power`."""
    best, above = Estimate(), list[float]()
    for quotient, rounding in quotients:
        row = [quotient]
        for term, coarser in enumerate(above[:_MOST_TERMS], 1):
            row.append(row[-1] + (row[-1] - coarser) / (_RATIO ** (power * term) - 1))
        for term, value in enumerate(row[: max(len(above) - 1, 0)]):
            # It is compared with two others, since one may agree by chance.
            error = abs(value - above[term]) + abs(value - above[term + 1]) + rounding
            if error < best.error:
                best = Estimate(value, error)
        above = row
    return best
