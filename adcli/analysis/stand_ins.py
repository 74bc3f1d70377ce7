"""A branch such as `if x < 0.01: return 1`, which stands in for a formula near its 0/0."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial

from adcli.analysis.accuracy import reference_for
from adcli.analysis.changes import divisors, numbers_up_to, overruling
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


def general_derivative(
    lines: Lines, row: int, name: str, entry: float, order: int
) -> tuple[int, float] | None:
    """The guard's test, and the derivative in the branch not taken, if that is not `entry`."""
    problem, graph, output = lines.problem, lines.graph, lines.graph.output_names[row]
    place, find = (output, *[name] * order), partial(reference_for, settings=lines.settings)
    for position, test in enumerate(graph.branches if len(graph.branches) <= _FEW_BRANCHES else ()):
        lines.deadline.check()
        is_tested = graph.inputs.get(name) in graph.ancestors([test])
        general = overruling(problem, position) if is_tested else None
        if not (general and _nearly_divides_by_0(general, problem.floats, name)):
            continue
        if entry and sum(general.span(x) == graph.span(test) for x in general.branches) > 1:
            continue  # it ends a loop
        beside = (replace(problem, point=x, wrt=[name]) for x in _beside(problem, name))
        sides = (numbers_up_to(order, general, x, find) for x in beside)
        if not (found := next((x for x in sides if is_finite(x[output,])), None)):
            continue
        value, other = float(found[output,]), float(found[place])
        is_same = math.isclose(value, lines.oblique.code(0)[row], rel_tol=_SAME_VALUE)
        if is_same and _NEGLIGIBLE * abs(value) + _OFF * abs(entry) < abs(other - entry) < math.inf:
            return test, other
    return None


def _beside(problem: Problem, name: str) -> Iterator[Point]:
    """Just above the point and just below it, where the general formula may have a value."""
    x = Decimal(repr(problem.floats[name]))
    return ({**problem.point, name: x + side * _JUST_OFF * (abs(x) or 1)} for side in (1, -1))


def _nearly_divides_by_0(graph: Graph, point: Mapping[str, float], name: str) -> bool:
    values, varies = evaluate(graph, REAL, point), graph.varying([name])
    return any(varies[x] and abs(values[x]) < REACH for x in divisors(graph))
