"""Checks numbers at a point, each to the digits that it was written with."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from flint import arb

from adcli.analysis.accuracy import largest
from adcli.arithmetic.ball import ONE, precision
from adcli.arithmetic.enclosure import BALLS, input_balls, moved_by
from adcli.autodiff.derive import derive
from adcli.autodiff.evaluation import evaluate
from adcli.autodiff.jacobian import assemble, cheaper_mode, input_nodes, passes
from adcli.autodiff.sweeps import local_partials
from adcli.commands.check.entries import (
    Entries,
    Finding,
    Tolerance,
    Trial,
    Truth,
    Verdict,
)
from adcli.diagnostics import Number, counted
from adcli.engines import Problem, Settings

_WHOLE_DIGITS = 6
"""A number such as `1`, `2e-9` or `12.` has had its zeros dropped, as by C's %g."""
_ROUND_TRIP_DIGITS = 17
_MOST_EXCUSED = Decimal("1e-6")
"""Past this, an error is not put down to rounding, however badly the problem is conditioned."""
_SMALLEST_DOUBLE = Decimal("5e-324")
_NEIGHBOUR_DISTANCE = Decimal("0.5")
_ZERO = Decimal(0)


@dataclass(frozen=True)
class FloatType:
    """The type that a claim was computed in, and the errors that it is allowed."""

    name: str
    bits: int
    ordinary_error: Decimal
    """Relative. It leaves room for rounding in a long and unremarkable calculation."""
    code_error: float
    """The same for a claim that is code, which is also run at points of many sizes."""
    largest: float
    """Past this size, or below its reciprocal, a step may have overflowed or underflowed."""

    @property
    def few_ulps(self) -> Decimal:
        return Decimal(2) ** (3 - self.bits)

    def usual_error(self, true: Decimal) -> Decimal:
        return self.ordinary_error * abs(true) + _SMALLEST_DOUBLE


DOUBLE = FloatType("float64", 53, Decimal("1e-12"), 1e-9, 1e300)
SINGLE = FloatType("float32", 24, Decimal("1e-5"), 1e-5, 1e37)


def half_unit(number: Decimal) -> Decimal:
    """Half a unit in the last place that was written."""
    return Decimal((0, (5,), int(number.as_tuple().exponent) - 1))


def _written_error(number: Decimal, text: str) -> Decimal:
    if not number:
        return _ZERO
    is_lone_digit = len(number.as_tuple().digits) == 1 and "." not in text
    if is_lone_digit or ".e" in f"{text.lower()}e":
        return min(half_unit(number), Decimal((0, (5,), number.adjusted() - _WHOLE_DIGITS)))
    return half_unit(number)


def _may_be_a_double(number: Decimal) -> bool:
    """More digits than a double has may be just its exact value, as C's %.25g prints it."""
    is_short = len(number.as_tuple().digits) <= _ROUND_TRIP_DIGITS
    return is_short or abs(Decimal(float(number)) - number) <= half_unit(number)


def residues(problem: Problem, truth: Truth, entries: Entries, format: FloatType) -> list[Decimal]:
    """What rounding could leave of each entry's terms when they cancel."""
    graph, wrt = problem.graph, problem.wrt
    if graph.is_opaque:
        return [_ZERO] * len(entries)
    if entries.order == 2:
        graph = derive(graph, 1, wrt).only(1)
    mode, bits = cheaper_mode(len(wrt), len(graph.outputs)), format.bits
    with precision(bits):
        inputs = input_balls(graph, problem.point, bits, truth.bits)
        values = evaluate(graph, BALLS, inputs)
        partials = local_partials(graph, BALLS, values, input_nodes(graph, wrt))
        rows = assemble(graph, passes(graph, partials, wrt, mode, ONE), wrt, mode)
    return [
        4 * Decimal(float(x.rad())) if isinstance(x, arb) and x.is_finite() else _ZERO
        for row in rows
        for x in row
    ]


@dataclass
class NumberChecker:
    problem: Problem
    truth: Truth
    entries: Entries
    settings: Settings
    tolerance: Tolerance
    format: FloatType

    def finding(self, index: int, claimed: Decimal, text: str) -> Finding:
        true, slack = Decimal(self.truth.numbers[index]), _ZERO

        def found(verdict: Verdict, *remarks: str) -> Finding:
            if verdict == "wrong" and (excuse := self.truth.excuse(index, claimed)):
                verdict, remarks = "unchecked", (excuse,)
            trial = Trial(self.problem.point, claimed, true, verdict, slack)
            return Finding(verdict, [trial], list(remarks))

        if true.is_nan():
            return found("unchecked", "no derivative to compare with")
        if true.is_infinite() or (not claimed.is_finite() and math.isinf(true)):
            return found("unchecked", "too large for float64")
        if not claimed.is_finite():
            return found("wrong", "the derivative exists")
        if claimed == true:
            return found("right")

        error, written = abs(claimed - true), _written_error(claimed, text)
        is_float = _may_be_a_double(claimed)
        slack = written + (self.format.usual_error(true) if is_float else _ZERO)
        slack += self.truth.doubt(index)
        allowed = self.tolerance.allowed(true)
        if error <= (slack if allowed is None else allowed):
            if allowed is not None or error <= DOUBLE.usual_error(true):
                return found("right")
            if error > written + DOUBLE.usual_error(true):
                source = "the estimate" if self.truth.errors else self.format.name
                return found("right", f"to {source}'s accuracy")
            return found("right", f"to its {counted(len(claimed.as_tuple().digits), 'digit')}")

        may_excuse = is_float and (allowed is None or (not true and self.tolerance.atol is None))
        if may_excuse and self._is_rounding(index, error - written, true):
            return found("right", f"within {self.format.name}'s rounding error")
        is_padded_zero = not claimed and int(claimed.as_tuple().exponent) < -1
        if allowed is None and is_padded_zero and "e" not in text and error <= half_unit(claimed):
            return found("unchecked", "no significant digit: print it with an exponent")
        return found("wrong")

    def _is_rounding(self, index: int, error: Decimal, true: Decimal) -> bool:
        """Whether the best floating-point code could be this far out."""
        most = max(_MOST_EXCUSED, 100 * self.format.ordinary_error)
        if error > most * max(Decimal(1), abs(true)):
            return False
        if not true and (error <= self._residues[index] or error <= self._least_residue(index)):
            return True
        # Take the lesser change of the two directions, so that a nearby jump excuses nothing.
        changes = ((abs(Decimal(side[index]) - true) for side in pair) for pair in self._perturbed)
        least = (min(x if x.is_finite() else _ZERO for x in pair) for pair in changes)
        return any(error <= change for change in least)

    def _least_residue(self, index: int) -> Decimal:
        """A few ulps of the size that the entry has nearby; or, if none, that the others have."""
        size = largest(side[index] for side in self._neighbours) or largest(self.truth.numbers)
        return 4 * self.format.few_ulps * min(Decimal(1), size)

    @cached_property
    def _neighbours(self) -> list[Sequence[Number]]:
        return self._either_side(dict.fromkeys(self.problem.point, _NEIGHBOUR_DISTANCE))

    @cached_property
    def _residues(self) -> list[Decimal]:
        return residues(self.problem, self.truth, self.entries, self.format)

    @cached_property
    def _perturbed(self) -> list[list[Sequence[Number]]]:
        """The derivatives a few ulps away: rounding the point could move them this far."""
        floats, point, ulps = self.problem.floats, self.problem.point, self.format.few_ulps
        sizes = {name: Decimal(x) * ulps for name, x in floats.items() if name in point}
        alternating = {name: x * (-1) ** k for k, (name, x) in enumerate(sizes.items())}
        return [self._either_side(sizes), self._either_side(alternating)]

    def _either_side(self, sizes: Mapping[str, Decimal]) -> list[Sequence[Number]]:
        """The derivatives a step either way. Steps are uneven, so that they do not cancel."""
        problem, generator = self.problem, random.Random(0)
        steps = {n: x * generator.randint(60, 140) / 100 for n, x in sizes.items() if x.is_finite()}
        points = (
            {name: moved_by(x, side * steps.get(name, _ZERO)) for name, x in problem.point.items()}
            for side in (-1, 1)
        )
        return [
            self.entries.truth(replace(problem, point=p), self.settings).numbers for p in points
        ]
