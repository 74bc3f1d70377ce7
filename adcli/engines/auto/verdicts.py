"""From two one-sided slopes to an entry and its note, for a derivative of any order."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from adcli.arithmetic.ball import NAN, Ball
from adcli.arithmetic.rounding import Rounder
from adcli.diagnostics import Note, NoteKind, Number, Span, entry_name, is_finite, spell
from adcli.engines.auto.diagnosis import too_large
from adcli.engines.auto.kinks import Sides
from adcli.engines.auto.limits import (
    SIDES,
    Absent,
    Slope,
    is_finite_slope,
    is_infinite,
    is_unsettled,
)
from adcli.engines.auto.probe import Probe
from adcli.engines.protocol import Problem, Settings
from adcli.engines.sweeping import Reverse


class Verdict(NamedTuple):
    kind: NoteKind
    number: Number
    slopes: tuple[Number | None, Number | None] | None = None

    def sides(self, absent: str, article: str) -> str:
        """Both slopes in words. `absent` is said of a side that has none."""
        return " and ".join(
            f"it {absent} on the {side}"
            if slope is None
            else f"{article} {side} slope is {spell(slope).replace('inf', '∞')}"
            for side, slope in zip(("left", "right"), self.slopes or (), strict=False)
        )


def decide(slopes: Sequence[Slope], rounded: Callable[[Ball], Number]) -> Verdict:
    """The derivative exists if both slopes are finite and agree, or if the domain has one side."""
    left, right = (
        None if isinstance(s, Absent) else float(s) if is_infinite(s) else rounded(s)
        for s in slopes
    )
    numbers = [number for number in (left, right) if number is not None]
    if any(map(math.isnan, numbers)):
        return Verdict("undecided", math.nan)
    inside: list[Ball] = [slope for slope in slopes if slope is not Absent.VALUE]
    if inside and all(map(is_finite_slope, inside)):
        if len(inside) == 1:
            return Verdict("one_sided", numbers[0], (left, right))
        if inside[0].overlaps(inside[1]):
            return Verdict("estimated", numbers[1])
    return Verdict("kink", math.nan, (left, right))


class FirstOrderVerdicts:
    """A first derivative's note also names the operation at fault, and says how it fails."""

    def __init__(self, problem: Problem, probe: Probe, rounded: Rounder) -> None:
        self.problem = problem
        self.probe = probe
        self.rounded = rounded

    def entry(self, row: int, column: int, sides: Sides) -> tuple[Number, Note | None]:
        """NaN without a note asks for more precision."""
        graph, slopes = self.problem.graph, sides.slopes
        output, name = graph.output_names[row], self.problem.wrt[column]
        entry, place = entry_name(output, name), graph.quote(sides.culprit)
        about = (graph.span(sides.culprit), output, name)
        if any(map(is_unsettled, slopes)):
            option = "--timeout" if self.probe.is_out_of_time else "--max-bits"
            message = f"{place} is not smooth here, and the slopes for {entry} did not settle"
            hint = f"there may be no limit; if there is one, a higher {option} may find it"
            return math.nan, Note("undecided", message, *about, help=hint)

        verdict = decide(slopes, lambda slope: self.rounded(sides.smooth_part + slope))
        kind, number, numbers = verdict
        left, right = slopes
        gap = abs(right - left) if is_finite_slope(left) and is_finite_slope(right) else NAN
        if kind == "undecided":
            return math.nan, None
        if kind == "estimated":
            if not self.probe.are_equal(sides.terms, left, right):
                return math.nan, None
            message = f"the chain rule breaks down at {place}, but both slopes agree, "
            message += f"so {entry} is {spell(number)}{self._in_float64(row, column, number)}"
            return number, Note(kind, message, *about) if is_finite(number) else None
        both = verdict.sides("is undefined", "the")
        if kind == "one_sided":
            message = f"{place} is at the edge of its domain, so {entry} is one-sided: {both}"
        else:
            message = f"{place} {self._behaviour(sides, row, name)}, so there is no {entry}: "
            message += "neither side has a slope" if numbers == (None, None) else both
            if gap.is_finite() and len({spell(n) for n in numbers or () if n is not None}) == 1:
                message += f", which differ by {spell(self.rounded(gap))}"
        return number, Note(kind, message, *about, slopes=numbers)

    def _behaviour(self, sides: Sides, row: int, name: str) -> str:
        if all(slope is Absent.VALUE for slope in sides.slopes):
            return f"is undefined as soon as {name} moves"
        steep = [side for side, s in zip(SIDES, sides.slopes, strict=True) if is_infinite(s)]
        if not steep:
            return "has a corner here"
        source, output = self.problem.graph.inputs[name], self.problem.graph.outputs[row]

        def is_continuous(node: int) -> bool:
            return all(self.probe.is_continuous(node, source, side) for side in steep)

        if is_continuous(sides.culprit):  # another term may jump at the same point
            return "has a vertical tangent here" if is_continuous(output) else "is not smooth here"
        if is_continuous(output):  # as sign(x)*sqrt(abs(x)) is
            return f"leaves {self.problem.graph.output_names[row]} with a vertical tangent here"
        return "is not smooth here" if self.probe.is_out_of_time else "jumps here"

    @cached_property
    def _float_jacobian(self) -> Sequence[Sequence[Number]]:
        return Reverse().differentiate(self.problem, Settings(timeout=math.inf)).jacobian

    def _in_float64(self, row: int, column: int, truth: Number) -> str:
        naive = float(self._float_jacobian[row][column])
        if not math.isfinite(naive):
            return f"; float64 autodiff meets an infinite or 0/0 partial there and gives {naive}"
        if math.isclose(naive, truth, rel_tol=1e-9):
            return ""
        return f"; float64 autodiff follows one side's rule there and gives {spell(naive)}"


def higher_order_note(
    verdict: Verdict, output: str, inputs: tuple[str, ...], span: Span | None = None
) -> Note:
    kind, number, slopes = verdict
    entry, lower, hint = entry_name(output, *inputs), entry_name(output, *inputs[:-1]), None
    if kind == "undecided":
        message = f"{entry} could not be settled"
        hint = "if it exists, a higher --max-bits or --timeout may find it"
    elif kind == "kink":
        both = verdict.sides("does not exist", "its")
        message = f"there is no {entry}, because {lower} is not smooth along {inputs[-1]}: "
        message += "it exists on neither side" if slopes == (None, None) else both
    elif kind == "one_sided":
        side = "left" if slopes and slopes[0] is None else "right"
        message = f"{entry} is one-sided, as {output} is undefined on the {side}"
    elif is_finite(number):
        message = f"the chain rule breaks down here, but both slopes of {lower} "
        message += f"along {inputs[-1]} agree, so {entry} is {spell(number)}"
    else:
        kind, message = "overflow", too_large(entry, number)
    return Note(kind, message, span, output, slopes=slopes, help=hint, inputs=inputs)
