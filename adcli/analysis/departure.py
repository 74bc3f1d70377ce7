"""Follows Python code and its traced graph along a line, to see where they part.

While the two give the same values, the graph's slope is the code's, however ill-conditioned both
are. They may rightly part at a kink where the code takes another branch. If they part at once,
or by a jump, the graph may have lost a dependence: a bisection is flat between tiny jumps.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from adcli.arithmetic.deadline import Deadline
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.autodiff.sweeps import local_partials
from adcli.diagnostics import InputError, NeverReturns
from adcli.engines import Problem, Settings
from adcli.engines.extrapolation import Curve, Estimate, curvature, slope, steps_between
from adcli.functions import Primitive
from adcli.functions.primitives import MAX, MIN
from adcli.graph import Graph

REACH = 0.0583
"""How far to look, as a share of each input. Not a round number, which could fall on a grid."""
GUARD = 1e-4
"""A relative step out of a guard such as `abs(x - 1) < 1e-8`."""
FEW_INPUTS = 32
"""Beyond this, they are first moved all at once."""
LONGEST_STEP = 8 * REACH
_NEAREST = 2.0**-50
_HALVINGS = 17
"""Of the logarithm of the step. They place a departure to 1 part in 3,000."""
_KINK_GROWTH = 30
"""Past a kink the gap grows from nothing, so it is far wider at twice the step. A jump's is not."""
_NEAR = 1e-5
_PAST_CANCELLATION = (1e-12, 1e-10, 1e-8, 1e-6, 1e-5, 1e-4)
_CANCELLATION_FALL = 1000
"""A gap that is this much smaller at one of those steps was the code's own rounding error."""
_CLEARANCE = 4
"""Differences take steps this many times longer than the stretch on which the graph holds."""
_ENDLESS_SHARE = 1e-6
"""After a step at which a loop never ends, that side is tried only this much nearer."""
_LUCKIEST = 1000
_UNEVEN = -0.73
_EPSILON = 2.0**-52
_NOISE_TRIALS = 3
_NOISE_MARGIN = 16


class Departure(NamedTuple):
    """Where the code leaves the graph on one side. The gap is infinite at a domain's edge."""

    step: float
    gap: float
    is_kink: bool = False


class Piece:
    """The smooth piece that a point is on: the graph, with every test fixed as it came out there.

    This is what autodiff differentiates, whether the code chose with `if` or with `np.where`.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, graph = problem, problem.graph
        tests = [i for i, op in enumerate(graph.ops) if op and op.is_step and _is_test(op)]
        guards = dict(_guarding_clamps(graph))
        values = evaluate(graph, REAL, problem.floats) if tests or guards else []
        self.outcomes = {node: values[node] for node in tests}
        self.clamped = {node: x for node, x in guards.items() if values[node] == x}
        """The guards such as `np.maximum(p, 1e-12)` that give their bound here."""
        self.centred = {
            node
            for node, bound in self.clamped.items()
            if any(abs(values[x] - round(bound)) < _NEAREST for x in graph.arguments[node])
        }
        self.graph = replace(
            graph,
            ops=[None if i in self.outcomes else op for i, op in enumerate(graph.ops)],
            arguments=[() if i in self.outcomes else x for i, x in enumerate(graph.arguments)],
            constants={**graph.constants, **{i: Decimal(x) for i, x in self.outcomes.items()}},
        )


def _is_test(op: Primitive) -> bool:
    """A condition or `sign`. Not `floor`, whose flat steps are what the user asked for."""
    return op.is_condition or bool(op.switch)


def _guarding_clamps(graph: Graph) -> Iterator[tuple[int, float]]:
    """Each with its bound, which is just off 0 or 1."""
    clamps = (i for i, op in enumerate(graph.ops) if op is MAX or op is MIN)
    for node, operand in ((i, x) for i in clamps for x in graph.arguments[i]):
        bound = float(graph.constants.get(operand, 0))
        if 0 < min(abs(bound), abs(bound - 1)) <= GUARD:
            yield node, bound


def oblique(scales: Mapping[str, float]) -> dict[str, float]:
    """A direction that moves every input, unevenly, so that their effects do not cancel."""
    generator = random.Random(0)
    return {
        name: generator.uniform(0.5, 1) * generator.choice((1, -1)) * scale
        for name, scale in scales.items()
    }


class Restriction:
    """The code and the graph, restricted to a line: functions of the step from the point."""

    def __init__(self, piece: Piece, direction: Mapping[str, float], deadline: Deadline) -> None:
        self.piece, self.direction, self.deadline = piece, direction, deadline
        self.problem, self.graph = piece.problem, piece.graph
        self.code, self.traced = cache(self._code), cache(self._traced)
        self._endless: list[float] = []
        self._changed = cache(self._changed_tests)
        self.noise = cache(lambda step: rounding_noise(self.graph, self.nodes(step)))

    def point(self, step: float) -> dict[str, float]:
        if step:
            self.deadline.check()
        start = self.problem.floats
        return start | {name: start[name] + step * move for name, move in self.direction.items()}

    def nodes(self, step: float) -> list[float]:
        return evaluate(self.graph, REAL, self.point(step))

    def _traced(self, step: float) -> list[float]:
        nodes = self.nodes(step)
        return [nodes[output] for output in self.graph.outputs]

    def _code(self, step: float) -> Sequence[float]:
        found = [math.nan] * len(self.graph.outputs)
        try:
            if all(step / endless < _ENDLESS_SHARE for endless in self._endless):
                found = self.problem.outputs_at(self.point(step))
        except InputError as error:  # the code refuses this point
            if step and isinstance(error, NeverReturns):
                self._endless.append(step)
        if step or all(map(math.isfinite, found)) or all(map(math.isfinite, self.nodes(0))):
            return found
        # Python's floats raise at an infinity that the trace sees past, or that `where` drops.
        return [x if math.isfinite(x) else y for x, y in zip(found, self.traced(0), strict=True)]

    def curve(self, row: int, scale: float) -> Curve:
        """One output of the code, in steps of which `scale` make one of the line's."""
        return lambda step: self.code(step / scale)[row]

    def gap(self, row: int, step: float) -> float:
        """How far the code is from the graph, or 0 if rounding explains it."""
        code, traced = self.code(step)[row], self.traced(step)[row]
        gap = abs(code - traced)
        if not math.isfinite(gap):
            return math.inf
        if not gap:
            return 0.0
        # The noise is costly to find, so between the point and the reach it is interpolated.
        far = self.noise(math.copysign(REACH, step))[row] * abs(step) / REACH if step else 0.0
        # The two may do the same operations in another order, and long sums can be biased.
        margin = _NOISE_MARGIN * math.sqrt(len(self.graph))
        return 0.0 if gap <= margin * (self.noise(0)[row] + far) else gap

    def departure(self, row: int, reach: float) -> Departure | None:
        """None if they are still together at `reach`, whose sign gives the side."""
        if not self.gap(row, reach):
            return None
        near, far = _NEAREST, 1.0
        for _ in range(_HALVINGS):
            middle = math.sqrt(near * far)
            near, far = (near, middle) if self.gap(row, middle * reach) else (middle, far)
        step = far * reach
        gap = self.gap(row, step)
        if self._grows_from_nothing(row, step):
            return Departure(step, gap, is_kink=True)
        # Just beside a special case such as `r == 0`, the general formula cancels, or divides by 0.
        further = (math.copysign(h, reach) for h in _PAST_CANCELLATION if h > abs(step))
        found = [Departure(h, self.gap(row, h)) for h in further]
        clearer = (x for x in found if 0 < _CANCELLATION_FALL * x.gap < gap)
        return min(clearer, key=lambda x: x.gap, default=Departure(step, gap))

    def _grows_from_nothing(self, row: int, step: float) -> bool:
        if not _KINK_GROWTH * self.gap(row, step) < (wide := self.gap(row, 2 * step)) < math.inf:
            return False
        # So near, a solver's or a guard's first jump may be small by chance. A kink is straight.
        gaps = ((k, self.gap(row, (1 + k) * step)) for k in (1 / 3, 2 / 3))
        return abs(step) > _NEAR or all(math.isclose(x, k * wide, rel_tol=0.02) for k, x in gaps)

    def parts_on_both_sides(self, row: int) -> bool:
        return bool(self.gap(row, REACH) and self.gap(row, -REACH))

    def doubts(self, row: int) -> list[Departure]:
        """The departures that put the graph's slope in doubt. One side with none clears it."""
        if not self.parts_on_both_sides(row):
            return []
        found = []
        for reach in (REACH, -REACH):
            departure = self.departure(row, reach)
            if departure is None or departure.is_kink:
                return []
            if math.isfinite(departure.gap):
                found.append(departure)
        return found

    def derivative(self, row: int, order: int, doubts: Sequence[Departure] = ()) -> Estimate:
        """Of the code itself, from steps long enough to pass over these jumps."""
        steps = steps_between(
            LONGEST_STEP, _CLEARANCE * max((abs(d.step) for d in doubts), default=0)
        )
        noises = [_EPSILON * abs(self.code(0)[row]), *(doubt.gap for doubt in doubts)]
        noise = max(*noises, self.noise(0)[row])
        derive = partial(slope if order == 1 else curvature, lambda h: self.code(h)[row], steps)
        found = derive(noise)
        # The first jumps may be far smaller than the rest, and then noise looks like a kink.
        return derive(_LUCKIEST * noise) if doubts and math.isnan(found.value) else found

    def changed_tests(self, step: float) -> Iterator[int]:
        return iter(self._changed(step))

    def _changed_tests(self, step: float) -> list[int]:
        nodes = evaluate(self.problem.graph, REAL, self.point(step))
        held = chain(self.piece.outcomes.items(), self.piece.clamped.items())
        return [node for node, outcome in held if nodes[node] != outcome]


class Lines:
    """The lines through a point: one along each input, and an oblique one."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings, self.graph = problem, settings, problem.graph
        self.deadline = Deadline(settings.timeout)
        self.scales = {x: abs(problem.floats[x]) or 1.0 for x in problem.wrt}
        self.piece = Piece(problem)
        self.along = cache(self._along)
        self.oblique = Restriction(self.piece, oblique(self.scales), self.deadline)
        """Moves every input at once, so that two runs clear most functions."""

    def far_enough(self, name: str, row: int) -> Restriction:
        """Along an input that may be smaller than a solver's tolerance, or than a guard."""
        is_short = self.scales[name] < 1 and not self.along(name).doubts(row)
        return self.along(name, scale=1.0) if is_short else self.along(name)

    def _along(self, *names: str, scale: float | None = None) -> Restriction:
        """Two inputs move unevenly, or they would never leave a special case such as `a == b`."""
        direction = {x: (scale or self.scales[x]) * _UNEVEN**k for k, x in enumerate(names)}
        return Restriction(self.piece, direction, self.deadline)


def rounding_noise(graph: Graph, values: Sequence[float]) -> list[float]:
    """The likely rounding error of each output: a forward sweep, with noise added at each node.

    A worst-case bound would grow exponentially along a loop whose real errors do not.
    """
    partials = local_partials(graph, REAL, values, range(len(graph)))
    generator = random.Random(0)
    noise = [0.0] * len(graph.outputs)
    for _ in range(_NOISE_TRIALS):
        errors: list[float] = []
        for value, arguments, edges in zip(values, graph.arguments, partials, strict=True):
            error = generator.gauss() * math.ulp(value)
            for argument, edge in zip(arguments, edges, strict=False):
                if edge and math.isfinite(share := edge * errors[argument]):
                    error += share
            errors.append(error)
        noise = [max(x, abs(errors[y])) for x, y in zip(noise, graph.outputs, strict=True)]
    return [x * graph.epsilon / _EPSILON for x in noise]
