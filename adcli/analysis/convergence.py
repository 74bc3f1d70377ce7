"""A loop that stops at a tolerance. Its derivatives converge later than its value does.

To see how far they have come, the code is traced again with the stopping test overruled. Further
passes would add a geometric series of such changes, as in Aitken's extrapolation.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from adcli.analysis.accuracy import distance, reference_for, relative_error
from adcli.analysis.changes import (
    Numbers,
    Place,
    largest_change,
    numbers_up_to,
    overruling,
    tolerance_for,
)
from adcli.analysis.stopping import (
    Test,
    is_repeat,
    residuals,
    still_unmet,
    tests_in,
    times_met,
    was_unmet,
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
from adcli.functions.primitives import ABS, MAX, MIN
from adcli.graph import Graph
from adcli.residuals import falls_to_zero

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


def _rate(last: Test, tests: list[Test]) -> float:
    """The share of the residual that the next pass leaves; 0 if it does not shrink steadily."""
    following = next((x.smaller for x in tests if is_repeat(last, x)), 0)
    rate = following / last.smaller if last.smaller else 0
    return rate if rate <= _SLOWEST else 0


def _extrapolated(before: Number, after: Number, factor: float) -> Number:
    return type(after)(Decimal(before) + (Decimal(after) - Decimal(before)) * Decimal(factor))


def _own_tests(problem: Problem) -> list[Test]:
    return tests_in(problem.graph, problem) if problem.retrace else []


def _stops(problem: Problem, settings: Settings, order: int, tests: list[Test]) -> Iterator[Stop]:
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
    problem: Problem, numbers: Callable[[Graph], Numbers], tests: list[Test], last: Test
) -> Stop | None:
    """None if the test guards a special case, and ends no loop."""
    unmet = [x for x in tests if was_unmet(x, last)]
    unknown = Stop(last.span, {}, {}) if unmet else None
    if not (further := overruling(problem, last.position)):
        return unknown
    later, is_repeated = tests_in(further, problem), partial(is_repeat, last)
    goes_on = sum(map(is_repeated, later)) > sum(map(is_repeated, tests))
    # A residual of `max(0, 0.0)` is a plain 0, so its test leaves no trace.
    goes_on |= bool(unmet) and len(further.branches) > len(problem.graph.branches)
    if not (goes_on or falls_to_zero([*residuals(unmet), last.smaller])):
        return None
    found = numbers(problem.graph).items()
    before = {at: x for at, x in found if is_finite(x) and (x or at[1:])}
    after = numbers(further) if goes_on else before
    if not all(is_finite(after[place]) for place, x in before.items() if x):
        return unknown
    before = {at: x for at, x in before.items() if x or _is_visible(after, at, problem)}
    rate = last.smaller / unmet[-1].larger if unmet else 0
    to_come = _rate(last, later) if goes_on else min(rate, _SLOWEST)
    factor = times_met(last, tests) / (1 - to_come)
    # In a cycle, an item may rest for a pass; or no pass is left. Then the pass before must serve.
    is_idle = rate > _LINEAR and largest_change(before, after)[0] < _IDLE
    if is_idle and (fewer := overruling(problem, unmet[-1].position)):
        after, factor = numbers(fewer), -rate * factor
    limit = {at: _extrapolated(x, after[at], factor) for at, x in before.items()}
    return Stop(last.span, before, after | limit)


def _on_a_hidden_corner(problem: Problem, tests: list[Test]) -> list[Note]:
    """One after a loop, whose sides are apart by less than the loop's last residual."""
    graph, met = problem.graph, [x for x in tests if x.is_tolerance and x.smaller < x.larger]
    if not (met and any(was_unmet(x, met[-1]) for x in tests)):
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


def _distance_to(limit: Number, last: Number) -> float:
    """A pass that changes the first digit shows nothing of how many more would."""
    far = float(distance(last, limit)) + math.ulp(limit)
    return math.inf if far > abs(float(last)) / 2 > 0 else far


def distances_to_limit(
    problem: Problem, settings: Settings, order: int, places: Iterable[Place]
) -> list[float]:
    """From the last pass's numbers. Infinite if a loop runs out of passes; empty if none stops."""
    tests = _own_tests(problem)
    for _, before, limit in _stops(problem, settings, order, tests):
        if limit:
            ends = ((before.get(x, 0.0), limit[x]) for x in places)
            return [_distance_to(b, a) for a, b in ends]
    return [math.inf for _ in places] if still_unmet(problem.graph, tests) else []


def convergence_notes(problem: Problem, settings: Settings, order: int) -> list[Note]:
    tests = _own_tests(problem)
    return _on_a_hidden_corner(problem, tests) + _on_the_limit(problem, settings, order, tests)


def _on_the_limit(
    problem: Problem, settings: Settings, order: int, tests: list[Test]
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
    if test := still_unmet(problem.graph, tests):
        message = (
            f"this loop ends with {spell(test.larger, 2)} still above its tolerance, "
            f"{spell(test.smaller)}; these digits are the last pass's, and its limit's may differ"
        )
        return [Note("reading", message, test.span, help="allow it more passes")]
    return []
