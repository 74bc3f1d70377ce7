"""How far numbers are from the true ones."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from adcli.diagnostics import DOUBLE_DIGITS, Number, correct_digits
from adcli.engines import Problem, Result, Settings
from adcli.engines.auto import Auto

_WIDE = Context(prec=30, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_INFINITE = Decimal("inf")


def reference_for(problem: Problem, settings: Settings) -> Result:
    """The truth, with digits to spare for measuring a double's own rounding error."""
    digits = max(settings.digits or 0, DOUBLE_DIGITS + 6)
    return Auto().differentiate(problem, replace(settings, digits=digits, steps=False))


def distance(got: Number, truth: Number) -> Decimal:
    gap = _WIDE.subtract(Decimal(got), Decimal(truth)).copy_abs()
    return _INFINITE if gap.is_nan() else gap


def relative_error(got: Number, truth: Number, scale: Number = 0.0) -> float:
    """Relative to the truth; where that is 0, to `scale`; and with no scale, it is 1."""
    gap = distance(got, truth)
    if not gap or gap.is_infinite():
        return float(gap)
    return float(_WIDE.divide(gap, Decimal(truth or scale or got).copy_abs()))


@dataclass(frozen=True)
class Accuracy:
    """The worst over a Jacobian's entries. An entry that is wrongly missing is infinitely off."""

    abs_error: float
    rel_error: float
    worst: tuple[int, int]

    @property
    def digits(self) -> int:
        return correct_digits(self.rel_error)


def largest(numbers: Iterable[Number]) -> Decimal:
    return max((Decimal(x).copy_abs() for x in numbers if not math.isnan(x)), default=Decimal(0))


def measure(
    jacobian: Sequence[Sequence[Number]], truth: Sequence[Sequence[Number]]
) -> Accuracy | None:
    """None if no entry exists. A true zero is judged on the scale of the largest entry."""
    places = ((i, j) for i, row in enumerate(truth) for j, x in enumerate(row) if not math.isnan(x))
    first = next(places, None)
    if first is None:
        return None
    # In a large Jacobian nearly every entry is a 0 on both sides, and decimals are slow.
    pairs = {
        (row, column): (got, true)
        for row, both in enumerate(zip(jacobian, truth, strict=True))
        for column, (got, true) in enumerate(zip(*both, strict=True))
        if got != true and not math.isnan(true)
    }
    scale = largest(true for row in truth for true in filter(None, row))
    errors = {place: relative_error(got, true, scale) for place, (got, true) in pairs.items()}
    worst = max(errors, key=errors.__getitem__, default=first)
    abs_error = max((distance(got, true) for got, true in pairs.values()), default=0)
    return Accuracy(float(abs_error), errors.get(worst, 0.0), worst)


def at_rounded_point(problem: Problem, settings: Settings) -> Result | None:
    """The truth at the point that the float engines are given, unless that is the same one."""
    point = {name: Decimal(settings.format.rounded(problem.floats[name])) for name in problem.point}
    if point == problem.point or not all(x.is_finite() for x in point.values()):
        return None
    return reference_for(replace(problem, point=point), settings)
