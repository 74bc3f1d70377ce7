"""What a slight change to a traced graph does to its values and derivatives."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product

from adcli.analysis.accuracy import relative_error
from adcli.autodiff.derive import derive
from adcli.diagnostics import InputError, Number, is_finite
from adcli.engines import Problem, Result, Settings
from adcli.functions.primitives import DIV
from adcli.graph import Graph

_ENOUGH_DIGITS, _ROUND_TRIP_DIGITS = 12, 17

Place = tuple[str, ...]
"""An output, and the inputs that it is differentiated by."""
Numbers = dict[Place, Number]


def tolerance_for(settings: Settings) -> float:
    """A relative change below this deserves no note."""
    asked = settings.digits or 0
    return 0.1 ** (asked if asked > _ROUND_TRIP_DIGITS else _ENOUGH_DIGITS)


def overruling(problem: Problem, position: int) -> Graph | None:
    """The code's trace if the test at this position among its branches goes the other way."""
    with suppress(InputError):
        graph = problem.retrace and problem.retrace(problem.floats, position)
        if graph and list(graph.output_names) == list(problem.graph.output_names):
            return graph
    return None


def scaled(graph: Graph, constants: Iterable[int], factor: int) -> Graph:
    changed = {x: graph.constants[x] * factor for x in constants}
    return replace(graph, constants={**graph.constants, **changed})


def are_rivals(graph: Graph, a: int, b: int) -> bool:
    """Two results of one expression, as when a search keeps the better."""
    return bool(graph.ops[a]) and (graph.ops[a], graph.span(a)) == (graph.ops[b], graph.span(b))


def divisors(graph: Graph) -> Iterator[int]:
    return (xs[1] for op, xs in zip(graph.ops, graph.arguments, strict=True) if op is DIV)


def numbers_up_to(
    order: int, graph: Graph, problem: Problem, run: Callable[[Problem], Result]
) -> Numbers:
    """Of this graph in place of the problem's own."""
    outputs, wrt = graph.output_names, problem.wrt
    derived = derive(replace(graph, branches={}), order - 1, wrt).only(*range(order))
    found = run(replace(problem, graph=derived))
    places: Iterable[Place] = chain(*(product(outputs, *[wrt] * k) for k in range(order + 1)))
    return dict(zip(places, chain(found.values[: len(outputs)], *found.jacobian), strict=True))


def others_changed(one: Numbers, other: Numbers, worst: Place, tolerance: float) -> int:
    return sum(relative_error(x, other[at]) > tolerance for at, x in one.items() if at != worst)


def largest_change(one: Numbers, other: Numbers) -> tuple[float, Place]:
    rows = ((place, x, other[place]) for place, x in one.items())
    errors = ((relative_error(a, b), place) for place, a, b in rows if is_finite(a) or is_finite(b))
    return max(errors, default=(0.0, ()))
