"""The points at which formulas are tried: seeded, of many sizes, and on both sides of each kink."""

import random
from collections.abc import Iterator, Sequence
from decimal import Decimal

from adcli.analysis.check.steering import Floats, Side, has_arrived, sides_taken, steer
from adcli.analysis.task import Task
from adcli.diagnostics import InputError, Span
from adcli.engines import Problem
from adcli.graph import Graph

_SEED = 20
_POWERS = (0,) * 12 + (1, -1, 1, -1, 2, -2, 2, -2, 3, -4, 5, -7)
"""The powers of ten of the first points. Moderate ones make the friendliest counterexamples."""
_MIXED_POINTS = 8
_MOST_CROSSINGS = 48
_TRIES_AT_A_SIDE = 3
_DIGITS = (3, 5, 8, 12, 17)

Sample = dict[str, Decimal]
_Place = tuple[bool, Span | int, bool]
"""A side of a switch, told apart across traces: whether in the claim, where, and which side."""


class Sampler:
    def __init__(self, task: Task, claim: Graph) -> None:
        self.task = task
        self.claim = claim
        self.names = list(dict.fromkeys([*(task.point or ()), *task.graph.inputs, *task.wrt]))
        self.generator = random.Random(_SEED)
        self._visited: set[_Place] = set()
        self._crossings: dict[_Place, list[tuple[Graph, Side, Floats]]] = {}

    def problems(self) -> Iterator[Problem | None]:
        """None stands for a try that found no point, so that the caller may watch the clock."""
        outputs = self.task.graph.outputs
        for index in range(len(_POWERS) + _MIXED_POINTS):
            start = self._draw(index)
            # Traced code may take another branch here, with a domain of its own.
            found = self._problem(_tidy(start, _DIGITS[0])) if self.task.retrace else None
            for aim in dict.fromkeys([tuple(outputs), (outputs[index % len(outputs)],)]):
                found = found or self._steered(self.task.graph, start, aim, None)
            yield found

        for _ in range(_MOST_CROSSINGS):
            places = (
                p for p, starts in self._crossings.items() if starts and p not in self._visited
            )
            if (place := next(places, None)) is None:
                return
            graph, side, start = self._crossings[place].pop()
            yield self._steered(graph, start, () if graph is self.claim else graph.outputs, side)

    def _draw(self, index: int) -> Floats:
        """All positive, then all negative, and then signs at random, in turn."""
        generator, point = self.generator, {}
        for name in self.names:
            sign = (1, -1)[index % 4] if index % 4 < 2 else generator.choice((1, -1))
            power = _POWERS[index] if index < len(_POWERS) else generator.randint(-2, 2)
            point[name] = sign * 10 ** (power + generator.uniform(-0.6, 0.6))
        return point

    def _steered(
        self, graph: Graph, start: Floats, outputs: Sequence[int], side: Side | None
    ) -> Problem | None:
        point = steer(graph, start, outputs, side, self.generator)
        for digits in _DIGITS if point is not None else ():
            sample = _tidy(point or {}, digits)
            if has_arrived(graph, _floats(sample), outputs, side):
                return self._problem(sample)
        return None

    def _problem(self, sample: Sample) -> Problem | None:
        task, floats = self.task, _floats(sample)
        try:
            graph = task.retrace(floats) if task.retrace else task.graph
        except InputError:  # the user's code raised
            return None
        if len(graph.outputs) != len(task.graph.outputs):
            return None
        self.visit(graph, floats)
        return Problem(graph, sample, task.wrt)

    def visit(self, graph: Graph, point: Floats) -> None:
        """Remembers which side of each switch a point is on, and that the other is still due."""
        for is_claim, walked in ((False, graph), (True, self.claim)):
            for side in sides_taken(walked, point):
                where = walked.span(side.node) or side.node
                self._visited.add((is_claim, where, side.is_above))
                starts = self._crossings.setdefault((is_claim, where, not side.is_above), [])
                if len(starts) < _TRIES_AT_A_SIDE:
                    starts.append((walked, Side(side.node, not side.is_above), point))


def _floats(sample: Sample) -> Floats:
    return {name: float(value) for name, value in sample.items()}


def _tidy(point: Floats, digits: int) -> Sample:
    """Short numbers to print in a counterexample, but never round ones, where kinks gather."""
    sample = {}
    for name, value in point.items():
        exponent = min(Decimal(value).adjusted() - digits + 1, -2)
        units = round(Decimal(value).scaleb(-exponent))
        sample[name] = Decimal(f"{units + 2 * (units % 5 == 0)}e{exponent}")
    return sample
