"""The best of a curve's samples, as in `np.max(gain)`. The sample stays put while the peak moves.

So its slope is only first-order accurate, and its curvature may be far off. The vertex of a
parabola through three samples does move, and shows by how much.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from adcli.analysis.accuracy import distance, reference_for
from adcli.analysis.changes import Numbers, Place, largest_change, numbers_up_to
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import Note, Span, correct_digits, entry_name, is_finite, spell
from adcli.engines import Problem, Settings
from adcli.functions.primitives import GE, GT, LE, LT, MAX, MIN
from adcli.graph import Builder, Graph
from adcli.graph.grafting import graft
from adcli.tracing.program.vertices import FEWEST_SAMPLES, is_smooth_peak, vertex

_CHOICES = frozenset([MAX, MIN, LT, LE, GT, GE])
_SHOWN = 1e-6
_VERTEX = "#vertex"
_HELP = "if the peak is meant, take the vertex of a parabola through the best three samples"


class Peak(NamedTuple):
    choice: int
    """The last `max` or comparison."""
    best_three: Sequence[int]
    samples: int


def _peaks(graph: Graph, values: Sequence[float]) -> Iterator[Peak]:
    by_place: dict[Span | None, list[int]] = {}
    for node, op in enumerate(graph.ops):
        if op in (MAX, MIN) or (op in _CHOICES and node in graph.branches):
            by_place.setdefault(graph.span(node), []).append(node)
    # With an input for each sample, they are data, and lie on no curve.
    fewest = max(FEWEST_SAMPLES, 2 * len(graph.inputs))
    for *others, last in (nodes for nodes in by_place.values() if len(nodes) >= fewest - 1):
        samples = sorted({x for node in (*others, last) for x in graph.arguments[node]} - {*others})
        finalists = {values[x] for x in graph.arguments[last]}
        heights = [values[x] for x in samples]
        for k, height in enumerate(heights):
            if height in finalists and is_smooth_peak(heights, k):
                # Where the curve is used again, its maximum may only be a shift, as in a softmax.
                is_reused = max(graph.users[samples[k - 1]]) > last
                if graph.ops[last] in (MAX, MIN) or not is_reused:
                    yield Peak(last, samples[k - 1 : k + 2], len(samples))


def _at_the_vertex(graph: Graph, peak: Peak) -> Graph:
    """With the vertex in place of the best sample, from the last choice on."""
    from adcli.shaped.recording import Recorder

    choice, (_, best, _), _ = peak
    ops, arguments = list(graph.ops), list(graph.arguments)
    ops[choice], arguments[choice] = None, ()
    for node in () if graph.ops[choice] in (MAX, MIN) else range(choice + 1, len(graph)):
        arguments[node] = tuple(choice if x == best else x for x in arguments[node])
    cut = replace(graph, ops=ops, arguments=arguments, inputs={**graph.inputs, _VERTEX: choice})
    m = Recorder(Builder())
    top = vertex(*map(m.node, graft(m.builder, graph, peak.best_three)))
    ends = [choice if y == best else y for y in graph.outputs]
    outputs = graft(m.builder, cut, ends, {_VERTEX: top.index})
    return m.builder.finish(outputs, graph.output_names, graph.inputs)


def _moving_peak(
    problem: Problem, settings: Settings, order: int
) -> tuple[Peak, Numbers, Numbers] | None:
    """With the numbers at the best sample, and at the vertex."""
    graph, find = problem.graph, partial(reference_for, settings=settings)
    if _CHOICES.isdisjoint(graph.ops):
        return None
    peaks = list(_peaks(graph, evaluate(graph, REAL, problem.floats)))
    for peak in peaks:
        if sum(x.best_three == peak.best_three for x in peaks) > 1:
            continue  # found twice, it may cancel itself, as in a log-sum-exp
        graphs = graph, _at_the_vertex(graph, peak)
        sampled, between = (numbers_up_to(order, x, problem, find) for x in graphs)
        sampled = {at: x for at, x in sampled.items() if is_finite(x) and is_finite(between[at])}
        # A curve that is only scaled has derivatives as accurate as its value.
        in_value = largest_change({at: x for at, x in sampled.items() if not at[1:]}, between)[0]
        if largest_change(sampled, between)[0] > max(_SHOWN, 2 * in_value):
            return peak, sampled, between
    return None


def distances_to_peak(
    problem: Problem, settings: Settings, order: int, places: Iterable[Place]
) -> list[float]:
    if not (problem.needs_witness and (found := _moving_peak(problem, settings, order))):
        return []
    _, sampled, between = found
    return [float(distance(sampled[x], between[x])) if x in sampled else 0.0 for x in places]


def peak_notes(problem: Problem, settings: Settings, order: int) -> list[Note]:
    """At most one: on the number that changes most."""
    if not (found := _moving_peak(problem, settings, order)):
        return []
    peak, sampled, between = found
    error, worst = largest_change(sampled, between)
    message = (
        f"{problem.graph.quote(peak.choice)} takes the best of {peak.samples:,} samples; at the "
        f"peak between them, {entry_name(*worst)} is about "
        f"{spell(between[worst], correct_digits(error) + 2)}"
    )
    return [Note("reading", message, problem.graph.span(peak.choice), worst[0], help=_HELP)]
