"""A loop that stops at a tolerance. Its derivatives converge later than its value does.

To see how far they have come, the code is traced again with the stopping test overruled. Further
passes would add a geometric series of such changes, as in Aitken's extrapolation.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import groupby
from typing import NamedTuple

from adcli.analysis.accuracy import distance, reference_for, relative_error
from adcli.analysis.changes import (
    Numbers,
    Place,
    are_rivals,
    largest_change,
    numbers_up_to,
    overruling,
    tolerance_for,
)
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import (
    Note,
    Number,
    Span,
    counted,
    digits_left,
    entry_name,
    is_finite,
    spell,
)
from adcli.engines import Problem, Settings
from adcli.functions.primitives import ABS, ADD, DIV, GE, GT, LE, LT, MAX, MIN, MUL, SUB
from adcli.graph import Graph
from adcli.residuals import LOOSEST_TOLERANCE, MOST_SCALINGS, falls_to_zero, limit_beside

_SAME_TOLERANCE = 1e-3
"""A relative tolerance moves a little from pass to pass."""
_MOST_LOOPS = 3
_LINEAR, _SLOWEST = 1e-3, 0.9999
_IDLE = 1e-14
_HELP = "tighten the tolerance, or end the solver with a few Newton steps"


@dataclass(frozen=True)
class Unconverged(Note):
    """It counts the digits of the trace's numbers, which the witness may replace."""

    derivatives: frozenset[Place] = frozenset()
    """Those that going on would change."""


class Stop(NamedTuple):
    span: Span | None
    before: Numbers
    limit: Numbers
    """As one more pass predicts it. Both are empty if the code cannot make that pass."""


class _Test(NamedTuple):
    """A comparison of two numbers, the larger of which may be a tolerance."""

    position: int
    """Among the graph's branches."""
    node: int
    span: Span | None
    smaller: float
    larger: float
    is_tolerance: bool
    """Whether the larger is small, or is a small share of something."""


def _has_small_factor(graph: Graph, node: int) -> bool:
    """As `rtol * abs(x)` has, and `atol + rtol * abs(x)`."""
    terms = graph.arguments[node] if graph.ops[node] is ADD else (node,)
    factors = (x for term in terms if graph.ops[term] is MUL for x in graph.arguments[term])
    return any(0 < graph.constants.get(x, 0) <= LOOSEST_TOLERANCE for x in factors)


def _is_small_change(graph: Graph, values: list[float], node: int) -> bool:
    """`abs(new - old)`, perhaps scaled. Its bound may be large, in kelvins or in percent."""
    around: list[object] = []
    while graph.ops[node] in (ABS, MUL, DIV) and len(around) < MOST_SCALINGS:
        around.append(graph.ops[node])
        node = min(graph.arguments[node], key=graph.constants.__contains__)
    if not (ABS in around and graph.ops[node] is SUB):
        return False
    return abs(values[node]) <= LOOSEST_TOLERANCE * abs(values[graph.arguments[node][0]])


def _tests(graph: Graph, problem: Problem) -> list[_Test]:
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
                if bound in graph.constants:
                    is_tolerance |= _is_small_change(graph, values, residual)
                is_tolerance &= not are_rivals(graph, *sides)
                tests.append(_Test(position, node, graph.span(branch), low, high, is_tolerance))
            elif op and op.is_condition:  # as in isclose
                pending += graph.arguments[node]
    return tests


def _was_unmet(earlier: _Test, last: _Test) -> bool:
    is_same = math.isclose(earlier.smaller, last.larger, rel_tol=_SAME_TOLERANCE)
    return is_same and earlier.span == last.span and earlier.position < last.position


def _is_repeated(last: _Test, later: _Test) -> bool:
    """With the same tolerance, met or not; or with a tighter one, as when an interval is split."""
    is_same = math.isclose(later.smaller, last.larger, rel_tol=_SAME_TOLERANCE)
    is_same |= later.larger <= last.larger * (1 + _SAME_TOLERANCE)
    return is_same and later.span == last.span and later.position > last.position


def _rate(last: _Test, tests: list[_Test]) -> float:
    """The share of the residual that the next pass leaves; 0 if it does not shrink steadily."""
    following = next((x.smaller for x in tests if _is_repeated(last, x)), 0)
    rate = following / last.smaller if last.smaller else 0
    return rate if rate <= _SLOWEST else 0


def _extrapolated(before: Number, after: Number, factor: float) -> Number:
    return type(after)(Decimal(before) + (Decimal(after) - Decimal(before)) * Decimal(factor))


def _times_met(last: _Test, tests: list[_Test]) -> int:
    """Each interval of an adaptive rule stops by itself, and adds its own error."""
    is_same = partial(math.isclose, last.larger, rel_tol=_SAME_TOLERANCE)
    return len(_residuals([x for x in tests if x.span == last.span and is_same(x.larger)]))


def _own_tests(problem: Problem) -> list[_Test]:
    return _tests(problem.graph, problem) if problem.retrace else []


def _stops(problem: Problem, settings: Settings, order: int, tests: list[_Test]) -> Iterator[Stop]:
    def numbers(graph: Graph) -> Numbers:
        return numbers_up_to(order, graph, problem, partial(reference_for, settings=settings))

    met = {x.span: x for x in tests if x.is_tolerance and x.smaller < x.larger}
    for last in list(met.values())[-_MOST_LOOPS:]:
        if stop := _stop(problem, numbers, tests, last):
            yield stop


def _is_visible(numbers: Numbers, place: Place, problem: Problem) -> bool:
    """Whether a derivative moves its output by more than rounding does."""
    scale = math.prod(abs(problem.floats[name]) or 1 for name in place[1:])
    return math.ulp(numbers[place[:1]]) < abs(float(numbers[place])) * scale < math.inf


def _stop(
    problem: Problem, numbers: Callable[[Graph], Numbers], tests: list[_Test], last: _Test
) -> Stop | None:
    """None if the test guards a special case, and ends no loop."""
    unmet = [x for x in tests if _was_unmet(x, last)]
    unknown = Stop(last.span, {}, {}) if unmet else None
    if not (further := overruling(problem, last.position)):
        return unknown
    later, is_repeated = _tests(further, problem), partial(_is_repeated, last)
    goes_on = sum(map(is_repeated, later)) > sum(map(is_repeated, tests))
    # A residual of `max(0, 0.0)` is a plain 0, so its test leaves no trace.
    goes_on |= bool(unmet) and len(further.branches) > len(problem.graph.branches)
    if not (goes_on or falls_to_zero([*_residuals(unmet), last.smaller])):
        return None
    found = numbers(problem.graph).items()
    before = {at: x for at, x in found if is_finite(x) and (x or at[1:])}
    after = numbers(further) if goes_on else before
    if not all(is_finite(after[place]) for place, x in before.items() if x):
        return unknown
    before = {at: x for at, x in before.items() if x or _is_visible(after, at, problem)}
    rate = last.smaller / unmet[-1].larger if unmet else 0
    to_come = _rate(last, later) if goes_on else min(rate, _SLOWEST)
    factor = _times_met(last, tests) / (1 - to_come)
    # In a cycle, an item may rest for a pass; or no pass is left. Then the pass before must serve.
    is_idle = rate > _LINEAR and largest_change(before, after)[0] < _IDLE
    if is_idle and (fewer := overruling(problem, unmet[-1].position)):
        after, factor = numbers(fewer), -rate * factor
    limit = {at: _extrapolated(x, after[at], factor) for at, x in before.items()}
    return Stop(last.span, before, after | limit)


def _residuals(tests: list[_Test]) -> list[float]:
    """The largest of each pass. The tests of an array's items are consecutive nodes."""
    runs = groupby(enumerate(tests), lambda pair: pair[1].node - pair[0])
    return [max(test.larger for _, test in run) for _, run in runs]


def _unmet(graph: Graph, tests: list[_Test]) -> _Test | None:
    """The last test of a loop whose residual fell, but which ran out of passes first."""
    last = next((x for x in reversed(tests) if 0 < x.smaller <= LOOSEST_TOLERANCE), None)
    if last is None or are_rivals(graph, *graph.arguments[last.node]):
        return None
    is_same = partial(math.isclose, last.smaller, rel_tol=_SAME_TOLERANCE)
    passes = _residuals([x for x in tests if x.span == last.span and is_same(x.smaller)])
    outcomes = [(graph.span(x), truth) for x, truth in graph.branches.items()]
    before, after = set(outcomes[: last.position]), outcomes[last.position :]
    has_other_exit = any((at, not x) in before and (at, x) not in before for at, x in after)
    return last if falls_to_zero(passes) and not has_other_exit else None


def _on_a_hidden_corner(problem: Problem, tests: list[_Test]) -> list[Note]:
    """One after a loop, whose sides are apart by less than the loop's last residual."""
    graph, met = problem.graph, [x for x in tests if x.is_tolerance and x.smaller < x.larger]
    if not (met and any(_was_unmet(x, met[-1]) for x in tests)):
        return []
    values, last = evaluate(graph, REAL, problem.floats), met[-1]
    for node in graph.ancestors(graph.outputs):
        if node > last.node and graph.ops[node] in (MAX, MIN, ABS):
            a, b, *_ = *(values[x] for x in graph.arguments[node]), 0
            if 0 < abs(a - b) < last.smaller:
                message = (
                    f"{graph.quote(node)} misses its corner by less than a loop's last residual; "
                    "at that loop's limit there may be a kink, and these slopes are one side's"
                )
                return [Note("reading", message, graph.span(node), help="try each side")]
    return []


def distances_to_limit(
    problem: Problem, settings: Settings, order: int, places: Iterable[Place]
) -> list[float]:
    """From the last pass's numbers. Infinite if a loop runs out of passes; empty if none stops."""
    tests = _own_tests(problem)
    for _, before, limit in _stops(problem, settings, order, tests):
        if limit:
            ends = ((before.get(x, 0.0), limit[x]) for x in places)
            return [float(distance(a, b)) + math.ulp(b) for a, b in ends]
    return [math.inf for _ in places] if _unmet(problem.graph, tests) else []


def convergence_notes(problem: Problem, settings: Settings, order: int) -> list[Note]:
    tests = _own_tests(problem)
    return _on_a_hidden_corner(problem, tests) + _on_the_limit(problem, settings, order, tests)


def _on_the_limit(
    problem: Problem, settings: Settings, order: int, tests: list[_Test]
) -> list[Note]:
    """At most one: on the number that is furthest from its limit."""
    tolerance = tolerance_for(settings)
    for span, before, limit in _stops(problem, settings, order, tests):
        start = "this loop stops at a tolerance"
        if not limit:
            message = f"{start}; these digits are the last pass's, and its limit's may differ"
            return [Note("reading", message, span, help=_HELP)]
        error, worst = largest_change(before, limit)
        if error > tolerance:
            kept = digits_left(error)
            message = f"{start}, and going on would leave {kept} of {entry_name(*worst)}"
            moved = [at for at, x in before.items() if relative_error(x, limit[at]) > tolerance]
            if others := len(moved) - 1:
                message += f", and change {counted(others, 'other number')} less"
            slopes = frozenset(at for at in moved if at[1:])
            return [Unconverged("reading", message, span, worst[0], help=_HELP, derivatives=slopes)]
    if test := _unmet(problem.graph, tests):
        message = (
            f"this loop ends with {spell(test.larger, 2)} still above its tolerance, "
            f"{spell(test.smaller)}; these digits are the last pass's, and its limit's may differ"
        )
        return [Note("reading", message, test.span, help="allow it more passes")]
    return []
