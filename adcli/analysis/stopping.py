"""The tests against a tolerance that traced code made, and which of them belong to one loop."""

import math
from functools import partial
from itertools import groupby
from typing import NamedTuple

from adcli.analysis.changes import are_rivals
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import Span
from adcli.engines import Problem
from adcli.functions.primitives import ADD, GE, GT, LE, LT, MUL
from adcli.graph import Graph
from adcli.residuals import (
    LOOSEST_TOLERANCE,
    MANY_PASSES,
    change_in,
    falls_to_zero,
    is_small,
    limit_beside,
)

_SAME_TOLERANCE = 1e-3
"""A relative tolerance moves a little from pass to pass."""


class Test(NamedTuple):
    """A comparison of two numbers, the larger of which may be a tolerance."""

    position: int
    """Among the graph's branches."""
    node: int
    span: Span | None
    smaller: float
    larger: float
    is_tolerance: bool
    """Whether the larger is small, or is a small share of something."""
    unmet_change: int | None
    """The `new - old` in the larger, if the smaller is a tolerance for it."""


def _has_small_factor(graph: Graph, node: int) -> bool:
    """As `rtol * abs(x)` has, and `atol + rtol * abs(x)`."""
    terms = graph.arguments[node] if graph.ops[node] is ADD else (node,)
    factors = (x for term in terms if graph.ops[term] is MUL for x in graph.arguments[term])
    return any(0 < graph.constants.get(x, 0) <= LOOSEST_TOLERANCE for x in factors)


def _change(graph: Graph, values: list[float], node: int, bound: int) -> int | None:
    """The `new - old` in this side of a test, if the other side is a tolerance for it."""

    def varying_operand(x: int) -> int:
        return min(graph.arguments[x], key=graph.constants.__contains__)

    change = change_in(node, graph.ops.__getitem__, varying_operand)
    if change is None or bound not in graph.constants:
        return None
    is_tight = 0 < values[bound] <= LOOSEST_TOLERANCE
    new = graph.arguments[change][0]
    return change if is_tight or is_small(values[change], values[new]) else None


def _is_update(graph: Graph, change: int | None) -> bool:
    """Whether one term is computed from the other, unlike the two of a guard."""
    old, new = sorted(graph.arguments[change]) if change else (0, 0)
    return old < new and old not in graph.constants and old in graph.ancestors([new])


def tests_in(graph: Graph, problem: Problem) -> list[Test]:
    values = evaluate(graph, REAL, problem.floats) if graph.branches else []
    tests, seen = [], set()
    for position, branch in enumerate(graph.branches):
        pending = [branch]
        while pending:
            if (node := pending.pop()) in seen:
                continue
            seen.add(node)
            if (op := graph.ops[node]) in (LT, LE, GT, GE):
                sides = graph.arguments[node]
                limit = max(limit_beside(values[x]) if x in graph.constants else 0 for x in sides)
                (low, residual), (high, bound) = sorted((abs(values[x] - limit), x) for x in sides)
                is_tolerance = high <= LOOSEST_TOLERANCE or _has_small_factor(graph, bound)
                is_tolerance |= _change(graph, values, residual, bound) is not None
                is_tolerance &= not are_rivals(graph, *sides)
                span, change = graph.span(branch), _change(graph, values, bound, residual)
                tests.append(Test(position, node, span, low, high, is_tolerance, change))
            elif op and op.is_condition:  # as in isclose
                pending += graph.arguments[node]
    return tests


def was_unmet(earlier: Test, last: Test) -> bool:
    is_same = math.isclose(earlier.smaller, last.larger, rel_tol=_SAME_TOLERANCE)
    return is_same and earlier.span == last.span and earlier.position < last.position


def is_repeat(last: Test, later: Test) -> bool:
    """With the same tolerance, met or not; or with a tighter one, as when an interval is split."""
    is_same = math.isclose(later.smaller, last.larger, rel_tol=_SAME_TOLERANCE)
    is_same |= later.larger <= last.larger * (1 + _SAME_TOLERANCE)
    return is_same and later.span == last.span and later.position > last.position


def times_met(last: Test, tests: list[Test]) -> int:
    """Each interval of an adaptive rule stops by itself, and adds its own error."""
    is_same = partial(math.isclose, last.larger, rel_tol=_SAME_TOLERANCE)
    return len(residuals([x for x in tests if x.span == last.span and is_same(x.larger)]))


def residuals(tests: list[Test]) -> list[float]:
    """The largest of each pass. The tests of an array's items are consecutive nodes."""
    runs = groupby(enumerate(tests), lambda pair: pair[1].node - pair[0])
    return [max(test.larger for _, test in run) for _, run in runs]


def still_unmet(graph: Graph, tests: list[Test]) -> Test | None:
    """The last test of a loop that ran out of passes, with its residual falling or not."""
    bounded = (x for x in reversed(tests) if 0 < x.smaller <= LOOSEST_TOLERANCE or x.unmet_change)
    last = next(bounded, None)
    if last is None or are_rivals(graph, *graph.arguments[last.node]):
        return None
    is_same = partial(math.isclose, last.smaller, rel_tol=_SAME_TOLERANCE)
    passes = residuals([x for x in tests if x.span == last.span and is_same(x.smaller)])
    outcomes = [(graph.span(x), truth) for x, truth in graph.branches.items()]
    before, after = set(outcomes[: last.position]), outcomes[last.position :]
    has_other_exit = any((at, not x) in before and (at, x) not in before for at, x in after)
    is_stuck = len(passes) >= MANY_PASSES and _is_update(graph, last.unmet_change)
    return last if (falls_to_zero(passes) or is_stuck) and not has_other_exit else None
