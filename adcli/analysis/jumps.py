"""Notes on traced code whose derivatives are right, but hold only up to a jump that is near."""

import math
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from adcli.analysis.constants import is_typed
from adcli.analysis.departure import (
    FEW_INPUTS,
    GUARD,
    LONGEST_STEP,
    REACH,
    Lines,
    Restriction,
    oblique,
)
from adcli.arithmetic.deadline import OutOfTime
from adcli.diagnostics import Note, Number, Span, entry_name, is_finite
from adcli.engines.extrapolation import Estimate
from adcli.engines.trends import trend_notes
from adcli.graph import Graph

Suspects = Mapping[str, Sequence[int]]
"""Inputs that the code tests, each with the rows in which it has no slope."""

_AT_ONCE = 1e-12
"""A relative step within a tight solver's tolerance."""
_NUDGE = 1e-8
_LEVEL = 0.8
"""Past a kink, the gap from the graph grows at least as the first power of the step."""
_LEAST_SHARE = 0.1
_STEADY = 1.5
"""Twice the step makes the gap this much wider over many jumps, and not over one."""
_ROUNDING_REACH = 20 * REACH


def on_trends(
    lines: Lines, row: int, entries: Mapping[str, Number], order: int, but: Container[str] = ()
) -> Iterator[Note]:
    """`entries` are the derivatives along each input that nothing has refuted."""
    if len(lines.scales) > FEW_INPUTS or not lines.oblique.parts_on_both_sides(row):
        return
    output = lines.graph.output_names[row]
    for name, entry in entries.items():
        line, scale = lines.along(name), lines.scales[name]
        if name not in but and is_finite(entry) and line.parts_on_both_sides(row):
            curve, found = line.curve(row, scale), Estimate(float(entry), 0.0)
            yield from trend_notes(curve, scale, found, output, *[name] * order)


def _flipped(line: Restriction, rows: Sequence[int], tests: Container[int]) -> int | None:
    """One of these tests that the least change flips, on a side where the code then differs."""
    for sign in (1, -1):
        node = next((x for x in line.changed_tests(sign * _AT_ONCE) if x in tests), None)
        if node is not None and any(line.gap(row, sign * REACH) for row in rows):
            return node
    return None


def on_near_branches(lines: Lines, suspects: Suspects) -> Iterator[Note]:
    """As in a bisection whose root is its bracket's end, or a guard for the identity matrix."""
    tried = [(x, lines.along(x), rows) for x, rows in suspects.items()]
    every_row = list(range(len(lines.graph.outputs)))
    # One input may leave the guard, and another matter then.
    if every_row in suspects.values() and len(lines.scales) > 1:
        tried.append(("several inputs", lines.oblique, every_row))
    for name, line, rows in tried:
        if (node := _flipped(line, rows, lines.piece.outcomes)) is not None:
            yield _flip_note(lines.graph, node, name)
        elif (node := _guard_of_a_jump(line, rows)) is not None:
            message = (
                f"the numbers hold only inside the narrow guard {lines.graph.quote(node)}: "
                f"along {name} the function jumps there, or has a pole"
            )
            yield Note("reading", message, lines.graph.span(node))


def on_rounded_thresholds(lines: Lines, rows: Sequence[int]) -> Iterator[Note]:
    """Python may have rounded a threshold off the point, as 1000 / (200 / 3) is off 15."""
    graph = lines.graph
    rounded = {node for node, x in graph.constants.items() if not is_typed(x)}
    tests = {node for node in graph.branches if not rounded.isdisjoint(graph.arguments[node])}
    if tests and (node := _flipped(lines.oblique, rows, tests)) is not None:
        yield _flip_note(graph, node, "the point")


def _flip_note(graph: Graph, test: int, moved: str) -> Note:
    message = (
        f"the least change in {moved} changes {graph.quote(test)}; "
        "the numbers are those of the branch taken, and the other differs"
    )
    return Note("branch", message, graph.span(test))


def _guard_of_a_jump(line: Restriction, rows: Sequence[int]) -> int | None:
    """A test that holds only on a narrow stretch, across which differences find no slope."""
    node = next(line.changed_tests(GUARD), None)
    for row in rows if node is not None else ():
        size = abs(line.code(0)[row]) + abs(line.code(REACH)[row])
        size += line.noise(REACH)[row] / _AT_ONCE  # a root at 0 is all rounding error
        if (doubts := line.doubts(row)) and line.derivative(row, 1, doubts).bound > size:
            return node
    return None


def on_stairs(
    lines: Lines, tested: Collection[str], suspects: Suspects, but: Container[str | None]
) -> Iterator[Note]:
    """Steps too coarse for differences to see a trend, as in a grid search or a count of paths."""
    graph, outputs = lines.graph, lines.graph.output_names
    parted = [k for k in range(len(outputs)) if tested and lines.oblique.gap(k, LONGEST_STEP / 2)]
    for line, name in ((lines.along(name), name) for name in tested if name not in but):
        flat = suspects.get(name, ())
        for row in sorted({*flat, *parted}):
            if not (_is_all_stairs if row in flat else _has_stairs)(line, row):
                continue
            node = next(line.changed_tests(LONGEST_STEP), None)
            if node is not None and node not in graph.roundings:
                how, cost = "partly", "which its slope leaves out"
                if row in flat:
                    how, cost = "only", "so its slope is 0 between them"
                through = f"through {graph.quote(node)}, {cost}"
                message = f"{outputs[row]} moves with {name} {how} in steps, {through}"
                yield Note("reading", message, graph.span(node), outputs[row], name)


def _is_all_stairs(line: Restriction, row: int) -> bool:
    below, here, above = (line.code(k * LONGEST_STEP)[row] for k in (-1, 0, 1))
    has_steps = abs(below - here) > 0 < abs(above - here)
    return has_steps and line.code(LONGEST_STEP * (1 + _NUDGE))[row] == above


def _has_stairs(line: Restriction, row: int) -> bool:
    """Whether what the graph lacks grows steadily, though it is nearly level close up."""

    def lost(step: float) -> float:
        return line.code(step)[row] - line.traced(step)[row]

    half = LONGEST_STEP / 2
    if not (line.gap(row, half) and line.gap(row, -half) and lost(half) * lost(-half) < 0):
        return False
    # The jumps may be a small error of the method, or may only wrap a number into a range.
    below, here, above = (line.code(step)[row] for step in (-half, 0, half))
    share = abs((above - below) / (lost(half) - lost(-half)))
    is_stationary = abs(above - here) + abs(below - here) < _LEAST_SHARE * abs(here)
    if not ((is_stationary or share > _LEAST_SHARE) and share < _LEAST_SHARE**-2):
        return False
    growth = max(abs(lost(h * (1 + _NUDGE)) / lost(h) - 1) / _NUDGE for h in (half, -half))
    return growth < _LEVEL and any(lost(2 * h) / lost(h) > _STEADY for h in (half, -half))


def unless_off_branch(lines: Lines, note: Note) -> Note:
    """A corner or an edge of the branch taken is not the code's, if one side takes another."""
    graph, node = lines.graph, None
    inputs = [x for x in note.inputs or [note.input] if x]
    is_about_sides = note.slopes if note.kind == "kink" else note.kind in ("one_sided", "estimated")
    if not (is_about_sides and graph.branches and note.output and inputs):
        return note
    with suppress(OutOfTime):
        row = graph.output_names.index(note.output)
        node = _flipped(lines.along(inputs[-1]), [row], graph.branches)
    if node is None:
        return note
    if note.kind != "kink":
        scope = f"; that is for the branch taken, and {graph.quote(node)} changes on one side"
        return replace(note, message=note.message + scope)
    message = (
        f"{entry_name(note.output, *inputs)} is not settled: the branch taken has a "
        f"corner here, but {graph.quote(node)} changes on one side"
    )
    advice = "try a point on each side"
    return replace(note, kind="undecided", message=message, slopes=None, help=advice)


def unless_rounded_apart(lines: Lines, note: Note) -> Note:
    """Two pieces that should meet miss each other by a constant that is rounded, or a nudge."""
    is_steep = note.kind == "kink" and any(x and math.isinf(x) for x in note.slopes or ())
    if not (is_steep and note.output and note.input):
        return note
    with suppress(OutOfTime):
        row, line = lines.graph.output_names.index(note.output), lines.along(note.input)
        near = [line.code(k * _AT_ONCE)[row] for k in (-1, 0, 1)]
        if math.isclose(min(near), max(near)):
            doubt = "; the two sides meet to 9 digits, so a rounded or tiny constant may be why"
            return replace(note, message=note.message + doubt)
    return note


def on_roundings(lines: Lines) -> list[Note]:
    """`int` and `round` lose nothing if the result is continuous, as in a table's lookup."""
    notes, harmless = cut_notes(lines.graph, lines.problem.wrt), set[int]()
    reaches, rows = (_ROUNDING_REACH, -_ROUNDING_REACH), range(len(lines.graph.outputs))
    # An input below 1 may need a longer line to leave its cell.
    longer = oblique({name: max(scale, 2.0) for name, scale in lines.scales.items()})
    with suppress(OutOfTime):  # then the roundings that are left get their notes
        for line in lines.oblique, Restriction(lines.piece, longer, lines.deadline):
            found = (line.departure(row, reach) for row in rows for reach in reaches)
            if not (notes and all(x is None or x.is_kink or math.isinf(x.gap) for x in found)):
                break
            harmless.update(node for reach in reaches for node in line.changed_tests(reach))
            notes = cut_notes(lines.graph, lines.problem.wrt, map(lines.graph.span, harmless))
    return notes


def cut_notes(graph: Graph, wrt: Sequence[str], but: Iterable[Span | None] = ()) -> list[Note]:
    """A note on each place where `int` or `round` is applied to something that varies."""
    varies, left_out = graph.varying(wrt) if graph.roundings else [], set(but)
    places = {graph.span(node): graph.quote(node) for node in graph.roundings if varies[node]}
    return [
        Note("reading", f"{text} is constant between its jumps, so it cuts the derivative", span)
        for span, text in places.items()
        if span not in left_out
    ]
