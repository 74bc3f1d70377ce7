"""Constants such as `1/3`, which Python has rounded. A result may hang on their last digits."""

import math
import random
from collections.abc import Callable, Collection, Container
from dataclasses import replace
from decimal import Decimal
from functools import partial

from adcli.analysis.accuracy import reference_for
from adcli.analysis.changes import (
    Numbers,
    largest_change,
    numbers_up_to,
    others_changed,
    scaled,
    tolerance_for,
)
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.autodiff.jacobian import cheaper_mode
from adcli.diagnostics import Note, Span, correct_digits, counted, entry_name, is_finite
from adcli.engines import Problem, Result, Settings, registry
from adcli.graph import Graph
from adcli.parser.names import listed

_ROUNDED_DIGITS = 15  # a constant with fewer was typed, and is taken as exact
_MOST_AT_A_PLACE = 8  # an expression that meets more is reading data
_COARSE = 2**20  # a first look in floats moves them this much further, to stand out from noise
_SIDES = 1.3, -0.7  # uneven, or the square of what should be 0 would be the same on both
_CONES = frozenset(["sqrt", "hypot"])
_CORNERS = _CONES | {"abs", "max", "min"}
_UNSETTLED = 0.1
_HELP = "a formula keeps 1/3 and 2*pi exact, as do x / 3, math.cbrt(x) and x * 2 * math.pi"


def constant_notes(problem: Problem, settings: Settings, order: int) -> list[Note]:
    """At most one: on the number that changes most when the constants move by a rounding error."""
    residues = _residues(problem.graph)
    if not (sizes := _rounded(problem.graph, residues)):
        return []
    if tips := on_hidden_corners(problem, _CONES):  # at which a slope may be wrong, yet not move
        return tips
    tolerance, moved = tolerance_for(settings), _mover(problem.graph, sizes, residues)
    engine = registry.find(cheaper_mode(len(problem.wrt), len(problem.graph.outputs)))

    def in_floats(changed: Problem) -> Result:
        return engine.differentiate(changed, Settings(timeout=math.inf))

    def numbers(scale: float) -> Numbers:
        run = partial(reference_for, settings=settings) if scale in _SIDES else in_floats
        return numbers_up_to(order, moved(scale), problem, run)

    one, other = (numbers(_COARSE * side) for side in _SIDES)
    may_have_cancelled = not all(one[(output,)] for output in problem.graph.output_names)
    is_close = partial(math.isclose, rel_tol=_COARSE * tolerance)
    if not may_have_cancelled and all(map(is_close, one.values(), other.values())):
        return []
    one, other = map(numbers, _SIDES)
    error, worst = largest_change(one, other)
    if error <= 2 * tolerance:
        return []
    left = f"only about {counted(n, 'digit')}" if (n := correct_digits(error)) else "no digit"
    suspects = listed(map(str, sorted(sizes, key=residues.__contains__, reverse=True)), 3)
    message = f"Python rounded {suspects} before the trace began; unless just "
    message += f"those digits are meant, {left} of {entry_name(*worst)} can be trusted"
    finite = {place: x for place, x in one.items() if is_finite(x)}
    if count := others_changed(finite, other, worst, 2 * tolerance):
        message += f"; digits of {counted(count, 'other number')} hang on them too"
    span, *others = set(sizes.values())
    return [Note("reading", message, None if others else span, worst[0], help=_HELP)]


def on_hidden_corners(problem: Problem, names: Container[str] = _CORNERS) -> list[Note]:
    """At most one: on a corner that the point misses only by a constant's rounding."""
    graph, residues = problem.graph, _residues(problem.graph)
    corners = {node: op.name for node, op in enumerate(graph.ops) if op and op.name in names}
    if not (corners and (sizes := _rounded(graph, residues))):
        return []
    moved, varies = _mover(graph, sizes, residues), graph.varying(problem.wrt)
    sides = [evaluate(moved(_COARSE * side), REAL, problem.floats) for side in _SIDES]
    for node in filter(varies.__getitem__, corners):
        terms = (node,) if corners[node] in _CONES else graph.arguments[node]
        one, other = (values[terms[0]] - sum(values[x] for x in terms[1:]) for values in sides)
        if abs(one - other) > _UNSETTLED * abs(one):
            message = (
                f"{graph.quote(node)} misses its corner only by a constant that Python rounded; "
                "unless just its digits are meant, there may be no derivative here"
            )
            return [Note("branch", message, graph.span(node), help=_HELP)]
    return []


def _mover(
    graph: Graph, sizes: Collection[Decimal], residues: set[Decimal]
) -> Callable[[float], Graph]:
    """Gives the graph with these constants moved by a multiple of their rounding errors."""
    generator = random.Random(0)
    # The moves are uneven, so that no two cancel.
    moves = {x: generator.uniform(1, 1.5) * generator.choice((1, -1)) * 2**-52 for x in sizes}
    moves |= dict.fromkeys(residues.intersection(sizes), 0.5)

    def moved(scale: float) -> Graph:
        olds = graph.constants.items()
        news = {n: x + x * Decimal(scale * moves[abs(x)]) for n, x in olds if abs(x) in moves}
        return replace(graph, constants=dict(olds) | news)

    return moved


def _rounded(graph: Graph, residues: set[Decimal]) -> dict[Decimal, Span | None]:
    """The size of each, and a place where it is used. An int's exponent is 0, and it is exact."""
    floats = ((node, abs(x)) for node, x in graph.constants.items() if x.as_tuple().exponent)
    long = {n: x for n, x in floats if not is_typed(x)}
    met: dict[Span | None, set[Decimal]] = {}
    for node in graph.ancestors(graph.outputs) if long else ():
        for argument in long.keys() & graph.arguments[node]:
            met.setdefault(graph.span(node), set()).add(long[argument])
    found = ((x, span, len(xs)) for span, xs in met.items() for x in xs)
    return {x: span for x, span, count in found if count <= _MOST_AT_A_PLACE or x in residues}


def _residues(graph: Graph) -> set[Decimal]:
    """Their sizes. With no angle in the file, Planck's 2hc² is none, though it is 1.2e-16."""
    has_angles = any(name in graph.source for name in ("sin", "cos", "tan"))
    return {abs(x) for x in graph.constants.values() if _is_residue(x, has_angles)}


def _is_residue(x: Decimal, has_angles: bool) -> bool:
    """As of `cos(pi/2)`, or with few bits, of `0.3 - 0.1 - 0.2`. Epsilon is alike, but is meant."""
    size = float(abs(x))
    if not 1e-20 < size < 1e-14 or size == math.ulp(1) or is_typed(x):
        return False
    return (has_angles and 1e-18 < size < 1e-15) or size.as_integer_ratio()[0] < 256


def is_typed(x: Decimal) -> bool:
    return len(x.normalize().as_tuple().digits) < _ROUNDED_DIGITS


def without_residues(graph: Graph) -> Graph | None:
    """With 0 for each constant that is what rounding left of one. None if there is no such."""
    residues = _residues(graph)
    nodes = [node for node, x in graph.constants.items() if abs(x) in residues]
    return scaled(graph, nodes, 0) if nodes else None
