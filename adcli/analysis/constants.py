"""Constants such as `1/3`, which Python has rounded. A result may hang on their last digits."""

import math
import random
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
from adcli.autodiff.jacobian import cheaper_mode
from adcli.diagnostics import Note, Span, correct_digits, counted, entry_name, is_finite
from adcli.engines import Problem, Result, Settings, registry
from adcli.graph import Graph
from adcli.parser.names import listed

_ROUNDED_DIGITS = 15  # a constant with fewer was typed, and is taken as exact
_MOST_AT_A_PLACE = 8  # an expression that meets more is reading data
_COARSE = 2**20  # a first look in floats moves them this much further, to stand out from noise
_SIDES = 1.3, -0.7  # uneven, or the square of what should be 0 would be the same on both
_HELP = "a formula keeps 1/3 and 2*pi exact, as do x / 3, math.cbrt(x) and x * 2 * math.pi"


def constant_notes(problem: Problem, settings: Settings, order: int) -> list[Note]:
    """At most one: on the number that changes most when the constants move by a rounding error."""
    residues = _residues(problem.graph)
    if not (sizes := _rounded(problem.graph, residues)):
        return []
    tolerance, generator = tolerance_for(settings), random.Random(0)
    # The moves are uneven, so that no two cancel.
    moves = {x: generator.uniform(1, 1.5) * generator.choice((1, -1)) * 2**-52 for x in sizes}
    moves |= dict.fromkeys(residues & sizes.keys(), 0.5)
    engine = registry.find(cheaper_mode(len(problem.wrt), len(problem.graph.outputs)))

    def in_floats(moved: Problem) -> Result:
        return engine.differentiate(moved, Settings(timeout=math.inf))

    def numbers(scale: float) -> Numbers:
        olds = problem.graph.constants.items()
        news = {n: x + x * Decimal(scale * moves[abs(x)]) for n, x in olds if abs(x) in moves}
        graph = replace(problem.graph, constants=dict(olds) | news)
        run = partial(reference_for, settings=settings) if scale in _SIDES else in_floats
        return numbers_up_to(order, graph, problem, run)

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
