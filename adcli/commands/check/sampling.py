"""The points at which formulas are tried first: random but seeded, and of many sizes."""

import math
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from adcli.analysis.task import Task
from adcli.arithmetic.deadline import Deadline
from adcli.commands.check import newton, points
from adcli.commands.check.boundaries import Place, Position, positions
from adcli.commands.check.newton import Floats
from adcli.commands.check.points import as_floats
from adcli.commands.check.region import Region
from adcli.diagnostics import InputError
from adcli.engines import Problem, Settings
from adcli.graph import Builder, Graph, Point
from adcli.graph.grafting import graft
from adcli.graph.taps import tap_nodes, tapped, without_taps
from adcli.residuals import LOOSEST_TOLERANCE

_SEED = 20
_POWERS = (0,) * 12 + (1, -1, 1, -1, 2, -2, 2, -2, 3, -4, 5, -7)
"""The powers of ten of the first points. Moderate ones make readable counterexamples."""
_MIXED_POINTS = 8
_DRAWS = 12
"""For each point, if an assumption may turn it down."""
_DIGITS = (3, 5, 8, 12, 17)
_MOST_WRITTEN_OUT = 20_000

NO_FORMULAS = Builder().finish([], [])
"""In place of a claim that is code."""

Side = tuple[Place, bool | None]


@dataclass(frozen=True)
class Sample:
    problem: Problem
    positions: dict[Place, Position]
    held: tuple[Graph, ...] = ()
    """The margins that were solved to get here. A further search tries not to change them."""

    @property
    def sides(self) -> frozenset[Side]:
        return frozenset((place, position.side) for place, position in self.positions.items())


def is_large(graph: Graph) -> bool:
    """Whether its arrays are better not written out element by element."""
    shaped = graph.written
    if graph.is_opaque:
        return True
    work = sum(getattr(op, "work", 0) for op in shaped.ops) if shaped.shapes else 0
    return work + sum(map(math.prod, shaped.shapes.values())) > _MOST_WRITTEN_OUT


def variables(task: Task) -> list[str]:
    return list(dict.fromkeys([*(task.point or ()), *task.graph.inputs, *task.wrt]))


def free_variables(task: Task) -> list[str]:
    """Without the named values in `--wrt`, which follow from the others."""
    taps = set(tapped(task.graph))
    return [name for name in variables(task) if name not in taps]


def tolerances(task: Task) -> Point:
    """The small inputs that code only compares with. At a negative one, a loop would never end."""
    graph, point = task.graph, task.point or {}
    if not graph.branches:
        return {}
    tested = set(graph.ancestors(graph.branches)).difference(graph.ancestors(graph.outputs))
    names = {name for name, node in graph.inputs.items() if node in tested}.difference(task.wrt)
    small = (name for name, x in as_floats(point).items() if 0 < x <= LOOSEST_TOLERANCE)
    return {name: point[name] for name in small if name in names}


def _in_free_variables(claim: Graph, function: Graph) -> Graph:
    """With each named value written out, so that a search can move it by moving the inputs."""
    if is_large(function) or not (taps := tap_nodes(function)).keys() & claim.inputs.keys():
        return claim
    builder = Builder()
    nodes = graft(builder, replace(function, spans=()), list(taps.values()))
    outputs = graft(builder, claim, claim.outputs, dict(zip(taps, nodes, strict=True)))
    return without_taps(builder.finish(outputs, claim.output_names, source=claim.source))


class Sampler:
    """None stands for a try that found no point, so that the caller may watch the clock."""

    def __init__(self, task: Task, claim: Graph, region: Region, deadline: Deadline) -> None:
        self.task = task
        self.claim = _in_free_variables(claim, task.graph)
        self.deadline = deadline
        self.region = region
        self.names = variables(task)
        self.generator = random.Random(_SEED)
        self._drawn: set[tuple[object, ...]] = set()

    def random_samples(self) -> Iterator[Sample | None]:
        count, is_met = len(_POWERS) + _MIXED_POINTS, False
        for index in range(count):
            for draw in range(_DRAWS if self.region.text else 1):
                start = self._draw(index + draw * (count + 1))
                is_met = is_met or any(self._tidied(start))
                yield (found := self._in_domain(start, index))
                if found:
                    break
        if not is_met:
            message = f"no point was found at which {self.region.text}"
            raise InputError(message, help="look for a contradiction; == can only fix a number")

    def _in_domain(self, start: Floats, index: int) -> Sample | None:
        """A sample from the start, moved into the function's domain if need be."""
        graph = self.task.graph
        # Traced code may take another branch here, with a domain of its own.
        exact = next(self._tidied(start), None) if self.task.function else None
        found = self.sample(exact) if exact else None
        for outputs in (graph.outputs, [graph.outputs[index % len(graph.outputs)]]):
            point = None if found else newton.into_domain(graph, start, outputs, self.generator)
            for exact in self._tidied(point) if point else ():
                if not found and newton.is_in_domain(graph, as_floats(exact), outputs):
                    found = self.sample(exact)
        if found:
            self._drawn.add(tuple(found.problem.point.values()))
        return found

    def _tidied(self, point: Floats) -> Iterator[Point]:
        """Its roundings, shortest first, that are new and meet the assumption."""
        for digits in _DIGITS:
            exact = points.tidy(point, digits) | self.region.pinned
            if tuple(exact.values()) not in self._drawn and not self.region.broken_by(exact):
                yield exact

    def whole_samples(self) -> Iterator[Sample | None]:
        """For large arrays. No tape can move them into the domain, so half are near `--at`."""
        given = as_floats(self.task.point or {})
        for index in range(len(_POWERS)):
            drawn = self._draw(index)
            near = {name: (x or 1) * abs(drawn[name]) ** 0.1 for name, x in given.items()}
            for start in filter(None, (drawn, near)):
                for point in islice(self._tidied(start), 1):
                    graph = self._defined_at(point)
                    yield None if graph is None else Sample(self.task.posed(graph, point), {})

    def _defined_at(self, point: Point) -> Graph | None:
        from adcli.engines.auto.whole import WholeAttempt

        task = self.task
        if task.function:
            return task.graph_at(as_floats(point))
        attempt = WholeAttempt(Problem(task.graph, point, ()), Settings(), 128)
        return task.graph if attempt.is_settled else None

    def _draw(self, index: int) -> Floats:
        """All positive, then all negative, and then signs at random, in turn."""
        generator, point = self.generator, {}
        for name in self.names:
            sign = (1, -1)[index % 4] if index % 4 < 2 else generator.choice((1, -1))
            power = _POWERS[index] if index < len(_POWERS) else generator.randint(-2, 2)
            point[name] = sign * 10 ** (power + generator.uniform(-0.6, 0.6))
        return self.region.moved_inside(point, generator) if self.region.text else point

    def sample(self, point: Point, held: tuple[Graph, ...] = ()) -> Sample | None:
        """None if the function has no value there, or the assumption fails."""
        task, point = self.task, {**point, **self.region.pinned}
        if self.deadline.has_passed or self.region.broken_by(point):
            return None
        if task.function and any(
            0 < abs(x) < sys.float_info.min for x in as_floats(point).values()
        ):
            return None  # the code underflows where its trace does not
        graph = task.graph_at(as_floats(point)) if task.function else task.graph
        if graph is None or graph.is_opaque:
            return None
        found = positions(graph, point, is_claim=False, deadline=self.deadline)
        if found is None:
            return None
        found |= positions(self.claim, point, is_claim=True, deadline=self.deadline) or {}
        return Sample(self.task.posed(graph, point), found, held)
