"""The tiny constant in `sin(x) / (x + 1e-12)`. It keeps a value finite, and may set the slope."""

import math
from functools import partial

from adcli.analysis.accuracy import reference_for
from adcli.analysis.changes import largest_change, numbers_up_to, scaled
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import Note, entry_name, spell
from adcli.engines import Problem, Settings
from adcli.functions.primitives import ADD
from adcli.graph import Graph

_LARGEST = 1e-5
_DECISIVE = 1e-3
"""A number that changes by this share when the epsilons double is theirs, not the function's."""


def epsilons(graph: Graph) -> dict[int, int]:
    """Each such constant's node, with that of a sum that it is in."""
    tiny = {node for node, x in graph.constants.items() if 0 < x <= _LARGEST}
    sums = (node for node, op in enumerate(graph.ops if tiny else ()) if op is ADD)
    return {x: node for node in sums for x in graph.arguments[node] if x in tiny}


def epsilon_notes(problem: Problem, settings: Settings, order: int) -> list[Note]:
    """At most one, at a point where the function has a value only by its epsilons."""
    graph = problem.graph
    if not (sums := epsilons(graph)):
        return []
    bare = evaluate(scaled(graph, sums, 0), REAL, problem.floats)
    decisive = next((x for x, node in sums.items() if not bare[node]), None)
    if decisive is None or all(math.isfinite(bare[y]) for y in graph.outputs):
        return []
    find = partial(reference_for, settings=settings)
    one, other = (numbers_up_to(order, x, problem, find) for x in (graph, scaled(graph, sums, 2)))
    error, worst = largest_change({at: x for at, x in one.items() if at[1:]}, other)
    if error < _DECISIVE:
        return []
    message = (
        f"{entry_name(*worst)} is set by the {spell(graph.constants[decisive])} in "
        f"{graph.quote(sums[decisive])}, without which the function has no value here"
    )
    advice = "if that constant is only a guard, leave it out and try a point nearby"
    return [Note("reading", message, graph.span(sums[decisive]), worst[0], help=advice)]
