"""A branch such as `if x < 0.01: return 1`, which stands in for a formula near its 0/0."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from adcli.analysis.accuracy import reference_for
from adcli.analysis.changes import Numbers, Place, divisors, numbers_up_to
from adcli.analysis.departure import REACH, Lines
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import is_finite
from adcli.engines import Problem
from adcli.graph import Graph, Point

_FEW_BRANCHES = 4
_JUST_OFF = Decimal("1e-20")
_OFF = 0.05
"""A series in place of the general formula may be off by this share."""
_NEGLIGIBLE, _SAME_VALUE = 1e-12, 1e-3


class GeneralForm(NamedTuple):
    """The branch not taken at a guard, along one input."""

    test: int
    numbers: Numbers
    ends_a_loop: bool

    def other_than(self, place: Place, entry: float, value: float) -> float | None:
        """Its derivative, if it has the guard's value but not the guard's derivative."""
        own, other = float(self.numbers[place[:1]]), float(self.numbers[place])
        if (entry and self.ends_a_loop) or not math.isclose(own, value, rel_tol=_SAME_VALUE):
            return None
        least = _NEGLIGIBLE * abs(own) + _OFF * abs(entry)
        return other if least < abs(other - entry) < math.inf else None


def general_forms(
    lines: Lines, overruled: Callable[[int], Graph | None], name: str, order: int
) -> Iterator[GeneralForm]:
    """`overruled` gives the trace with one test overruled, which is the same for every input."""
    problem, graph = lines.problem, lines.graph
    find = partial(reference_for, settings=lines.settings)
    for position, test in enumerate(graph.branches if len(graph.branches) <= _FEW_BRANCHES else ()):
        lines.deadline.check()
        is_tested = graph.inputs.get(name) in graph.ancestors([test])
        general = overruled(position) if is_tested else None
        if not (general and _nearly_divides_by_0(general, problem.floats, name)):
            continue
        beside = (replace(problem, point=x, wrt=[name]) for x in _beside(problem, name))
        sides = (numbers_up_to(order, general, x, find) for x in beside)
        numbers = max(sides, key=lambda side: sum(map(is_finite, side.values())))
        times_made = sum(general.span(x) == graph.span(test) for x in general.branches)
        yield GeneralForm(test, numbers, times_made > 1)


def _beside(problem: Problem, name: str) -> Iterator[Point]:
    """Just above the point and just below it, where the general formula may have a value."""
    x = Decimal(repr(problem.floats[name]))
    return ({**problem.point, name: x + side * _JUST_OFF * (abs(x) or 1)} for side in (1, -1))


def _nearly_divides_by_0(graph: Graph, point: Mapping[str, float], name: str) -> bool:
    values, varies = evaluate(graph, REAL, point), graph.varying([name])
    return any(varies[x] and abs(values[x]) < REACH for x in divisors(graph))
