"""Verdicts on the entries that a rough edge feeds.

At `abs(0)` the chain rule cannot tell `abs(x)` from `x*abs(x)`. But with the rough edges cut, the
rest of the graph is smooth, and the sweeps hold there. So only the rough nodes are probed for
their one-sided slopes, and those are carried to the output by their adjoints. That keeps a sum
of many kinks linear in cost. When a rough node's slope is not finite, as in `sqrt(x)^2`, the
whole output is probed instead.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from flint import arb

from adcli.arithmetic.ball import ONE, ZERO, Ball
from adcli.arithmetic.enclosure import Referee
from adcli.arithmetic.rounding import Rounder
from adcli.autodiff import Partials, reverse_sweep
from adcli.diagnostics import Note, Number, entry_name, is_given, spell
from adcli.engines.auto.faults import arguments_used
from adcli.engines.auto.probe import Probe, Slope, is_infinite
from adcli.engines.auto.rough import find_rough_edges
from adcli.engines.protocol import Problem, Settings
from adcli.engines.sweeping import Reverse

_PROBE_NOISE: Ball = arb((1, -800))
"""A sum of probed slopes that lies this near 0, and may be 0, is 0."""


class Kinks:
    def __init__(
        self,
        problem: Problem,
        values: Sequence[Ball],
        partials: Partials,
        referee: Referee,
        probe: Probe,
    ) -> None:
        self.problem = problem
        self.graph = problem.graph
        self.values = values
        self.probe = probe
        self.rough = find_rough_edges(values, partials, referee)
        self.smooth_partials = list(partials)
        for node, positions in self.rough.items():
            edges = enumerate(partials[node])
            self.smooth_partials[node] = [None if k in positions else edge for k, edge in edges]

    def branch_notes(self) -> Iterator[Note]:
        for node in self.graph.branches:
            if node in self.rough:
                message = (
                    f"the point is on the boundary of {self.graph.quote(node)}; "
                    "the slopes are those of the branch taken, and the other side may differ"
                )
                yield Note("branch", message, self.graph.span(node))

    def verdicts(
        self, row: int, smooth_entries: Sequence[Any], rounded: Rounder
    ) -> Iterator[tuple[int, Number, Note | None]]:
        """The column, entry and note for each entry of a row that needs a verdict.

        NaN without a note asks for more precision.
        """
        output = self.graph.outputs[row]
        live = self._live_rough_nodes(output)
        if not live:
            return
        adjoints = reverse_sweep(self.graph, self.smooth_partials, {output: ONE})
        for column, name in enumerate(self.problem.wrt):
            source = self.graph.inputs.get(name)
            if source is None or source not in self._users:
                continue
            if self.probe.is_out_of_time:
                yield column, math.nan, None
                continue
            fed = sorted(self._fed_by(source) & live)
            if not fed:
                continue
            carried = [self._carried(fed, source, side, adjoints) for side in (-1, 1)]
            needs_whole = any(found is None for found in carried)
            if not needs_whole and all(adjoints[node] is None for node in fed):
                continue  # the kinks lie behind something flat, as in floor(abs(x) + 0.5)
            if needs_whole:
                smooth_part, slopes = ZERO, [self.probe.slope(output, source, s) for s in (-1, 1)]
            else:
                entry = smooth_entries[column]
                smooth_part = ZERO if entry is None else entry
                slopes = [found[0] for found in carried if found is not None]
            culprit = self._culprit(fed, source, adjoints)
            yield column, *self._verdict(row, column, culprit, smooth_part, slopes, rounded)

    def _live_rough_nodes(self, output: int) -> set[int]:
        """The rough nodes that reach the output without crossing another rough edge."""
        seen, pending = {output}, [output] if self.rough else []
        while pending:
            node = pending.pop()
            used = list(arguments_used(self.graph, self.values.__getitem__, node))
            for position in self.rough.get(node, ()):
                used.remove(self.graph.arguments[node][position])
            pending += [argument for argument in used if argument not in seen]
            seen.update(used)
        return seen & self.rough.keys()

    @cached_property
    def _users(self) -> dict[int, list[int]]:
        """Who uses each node, among those that rough nodes are computed from."""
        users: dict[int, list[int]] = {}
        for node in self.graph.ancestors(self.rough):
            for argument in self.graph.arguments[node]:
                users.setdefault(argument, []).append(node)
        return users

    def _fed_by(self, source: int) -> set[int]:
        """The rough nodes with a rough edge that an input moves."""
        moved, pending = {source}, [source]
        while pending:
            fresh = [user for user in self._users.get(pending.pop(), ()) if user not in moved]
            moved.update(fresh)
            pending += fresh
        return {
            node
            for node in moved
            if any(self.graph.arguments[node][k] in moved for k in self.rough.get(node, ()))
        }

    def _carried(
        self, fed: list[int], source: int, side: int, adjoints: Sequence[Any]
    ) -> tuple[Slope] | None:
        """What the rough edges add to the output's slope, or None if the chain rule cannot say."""
        total = ZERO
        for node in fed:
            slope, adjoint = self.probe.slope(node, source, side), adjoints[node]
            if slope is None or not slope.is_finite():
                if len(fed) > 1 or adjoint is None or adjoint.contains(0):
                    return None
                if slope is None or slope.is_nan():
                    return (slope,)
                is_vertical = self.probe.is_continuous(node, source, side)
                return (slope * adjoint.sgn(),) if is_vertical else None
            for argument, partial in zip(
                self.graph.arguments[node], self.smooth_partials[node], strict=True
            ):
                if partial is not None:  # the sweep has counted this edge already
                    counted = self.probe.slope(argument, source, side)
                    if counted is None or not counted.is_finite():
                        return None
                    slope = slope - partial * counted
            if adjoint is not None:
                total += adjoint * slope
        return (total,)

    def _culprit(self, fed: list[int], source: int, adjoints: Sequence[Any]) -> int:
        """The rough node to point at: the first whose own slopes differ and reach the output."""

        def is_harmless(node: int) -> bool:
            left, right = (self.probe.slope(node, source, side) for side in (-1, 1))
            if left is None or right is None or not (right - left).is_finite():
                return False
            return bool(adjoints[node] is None or ((right - left) * adjoints[node]).contains(0))

        return next((node for node in fed if not is_harmless(node)), fed[0])

    def _verdict(
        self,
        row: int,
        column: int,
        node: int,
        smooth_part: Ball,
        slopes: Sequence[Slope],
        rounded: Rounder,
    ) -> tuple[Number, Note | None]:
        output, name = self.graph.output_names[row], self.problem.wrt[column]
        entry, place, span = entry_name(output, name), self.graph.quote(node), self.graph.span(node)
        if any(slope is not None and slope.is_nan() for slope in slopes):
            option = "--timeout" if self.probe.is_out_of_time else "--max-bits"
            message = f"{place} is not smooth here, and the slopes for {entry} did not settle"
            hint = f"there may be no limit; if there is one, a higher {option} may find it"
            return math.nan, Note("undecided", message, span, output, name, help=hint)

        left, right = (_total(smooth_part, slope, rounded) for slope in slopes)
        if left != left or right != right:
            return math.nan, None
        finite = [slope for slope in slopes if slope is not None and slope.is_finite()]
        gap = _denoised(finite[1] - finite[0]) if len(finite) == 2 else None
        if gap is not None and not gap.is_zero() and gap.contains(0):
            return math.nan, None

        if gap is not None and gap.is_zero() and right is not None:
            if not is_given(right):
                return right, None
            message = (
                f"the chain rule breaks down at {place}, but both slopes agree, "
                f"so {entry} is {spell(right)}{self._float_remark(row, column, right)}"
            )
            return right, Note("estimated", message, span, output, name)

        sides = f"{_side(left, 'left')} and {_side(right, 'right')}"
        inside = right if left is None else left
        if len(finite) == 1 and (left is None or right is None) and inside is not None:
            message = f"{place} is at the edge of its domain, so {entry} is one-sided: {sides}"
            return inside, Note("one_sided", message, span, output, name, (left, right))
        message = f"{place} {self._shape(node, name, left, right)}, so there is no {entry}: {sides}"
        return math.nan, Note("kink", message, span, output, name, (left, right))

    def _shape(self, node: int, name: str, left: Number | None, right: Number | None) -> str:
        if left is None and right is None:
            return f"is undefined as soon as {name} moves"
        steep = [side for side, slope in ((-1, left), (1, right)) if slope in (math.inf, -math.inf)]
        if not steep:
            return "has a corner here"
        source = self.graph.inputs[name]
        if all(self.probe.is_continuous(node, source, side) for side in steep):
            return "has a vertical tangent here"
        return "jumps here"

    @cached_property
    def _in_floats(self) -> Sequence[Sequence[Number]]:
        return Reverse().differentiate(self.problem, Settings(timeout=math.inf)).jacobian

    def _float_remark(self, row: int, column: int, truth: Number) -> str:
        naive = float(self._in_floats[row][column])
        if not math.isfinite(naive):
            return f"; float64 autodiff meets an infinite or 0/0 partial there and gives {naive}"
        if math.isclose(naive, truth, rel_tol=1e-9):
            return ""
        return f"; float64 autodiff follows one side's rule there and gives {spell(naive)}"


def _denoised(ball: Ball) -> Ball:
    return ZERO if ball.contains(0) and abs(ball) < _PROBE_NOISE else ball


def _total(smooth_part: Ball, slope: Slope, rounded: Rounder) -> Number | None:
    if slope is None:
        return None
    return float(slope) if is_infinite(slope) else rounded(_denoised(smooth_part + slope))


def _side(slope: Number | None, side: str) -> str:
    if slope is None:
        return f"it is undefined on the {side}"
    return f"the {side} slope is {spell(slope).replace('inf', '∞')}"
