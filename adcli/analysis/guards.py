"""Notes on derivatives that hold only inside a narrow guard, such as `abs(x) < 1e-8`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, pairwise

from adcli.analysis.changes import overruling
from adcli.analysis.departure import FEW_INPUTS, GUARD, LONGEST_STEP, REACH, Lines, Restriction
from adcli.analysis.searches import rounds
from adcli.analysis.stand_ins import GeneralForm, general_forms
from adcli.diagnostics import Note, Number, Span, entry_name, spell
from adcli.engines.extrapolation import Curve, diverges, from_the_right, slope_across, steps_between

_TOLERANCE = 2e-6
"""Away from 0, a test further off on one side is a kink that the point is meant to miss."""
_OUTSIDE = 1.1, 1.7
"""Steps past a guard's edge, as multiples of the distance to it."""
_SLOW_REACH = 0.02
_SEARCHES_REACH = 0.003
_BEND = 0.2
"""The slopes beside a guard and across it may differ by this share."""
_SLACK, _COARSE = 1e-12, 1e-3
_ONE_SIDED_HELP = "if the guard stands in for a limit, return more terms of its series"


class OneSidedGuard(Note):
    """Any point just beside a branch's edge gets one, so `check` drops them at its own samples."""


def on_guards(lines: Lines, row: int, flat: Iterable[str]) -> Iterator[Note]:
    """A guard that is level where the function around it is not, as for a turn rate near 0."""
    output = lines.graph.output_names[row]
    for name in flat:
        line = lines.far_enough(name, row)
        if len(edges := [x.step for x in line.doubts(row)]) < 2:
            continue
        points = [(h, line.code(h)[row]) for h in sorted(k * x for k in _OUTSIDE for x in edges)]
        left, across, right = ((b - a) / (t - s) for (s, a), (t, b) in pairwise(points))
        is_straight = math.isclose((left + right) / 2, across, rel_tol=_BEND)  # curvature cancels
        below, above = points[1][1], points[2][1]
        node = next(line.changed_tests(_OUTSIDE[0] * edges[0]), None)
        if is_straight and min(below, above) < line.code(0)[row] < max(below, above) and node:
            message = (
                f"{entry_name(output, name)} is 0 only inside the guard {lines.graph.quote(node)}; "
                f"across it, the slope is about {spell(across / line.direction[name], 2)}"
            )
            yield Note("reading", message, lines.graph.span(node), output, name)


def on_narrow_paths(
    lines: Lines, jacobian: Sequence[Sequence[Number]], said: Iterable[Note]
) -> Iterator[Note]:
    """A slope other than 0 that holds only inside a guard, or within a search's last step.

    So it is when a guard nudges a parameter off a 0/0, and at a minimum that a search has found.
    """
    graph, noted = lines.graph, {(x.output, x.input) for x in said}
    reach = _SEARCHES_REACH if rounds(graph) else GUARD
    if len(lines.scales) > FEW_INPUTS or len(_near(lines.oblique, reach)) < 2:
        return
    for column, (name, scale) in enumerate(lines.scales.items()):
        if len(near := _near(line := lines.along(name), reach)) < 2:
            continue
        node, steps = near[1], [h * scale for h in steps_between(LONGEST_STEP, reach)]
        for row, output in enumerate(graph.output_names):
            if not (entry := float(jacobian[row][column])) or (output, name) in noted:
                continue
            found = slope_across(line.curve(row, scale), steps, line.noise(0)[row])
            if found.digits > 1 and found.excludes(entry, _SLACK * abs(entry)):
                message = (
                    f"{entry_name(output, name)} holds only until {graph.quote(node)} changes, "
                    f"less than {100 * reach:g}% away on each side; across that, the slope is "
                    f"about {spell(found.value, found.digits)}"
                )
                yield Note("reading", message, graph.span(node), output, name)


def on_one_sided_guards(
    lines: Lines, derivatives: Sequence[Sequence[Number]], order: int, said: Sequence[Note]
) -> Iterator[Note]:
    """As `if x < 1e-8` at 0, which stands in for a limit but need not share its derivatives.

    `derivatives` has a row for each output, with the derivative along each input.
    """
    if len(lines.scales) > FEW_INPUTS or any(x.kind == "branch" for x in said):
        return
    spoken = {x.span for x in said if x.kind == "reading" and not x.output}  # as of a pole
    noted = {(x.output, y) for x in said if x.kind != "estimated" for y in x.inputs or [x.input]}
    is_near, overruled = bool(_near(lines.oblique)), cache(partial(overruling, lines.problem))
    for (name, scale), *column in zip(lines.scales.items(), *derivatives, strict=True):
        is_dwarfed = scale < GUARD and not any(column)  # a guard may be wider than the input
        line = lines.along(name, scale=1.0) if is_dwarfed else lines.along(name)
        is_at_zero = abs(lines.problem.floats[name]) < GUARD
        near = _near(line, GUARD if is_at_zero else _TOLERANCE) if is_near or is_dwarfed else {}
        if is_at_zero and not (near or all(column)):  # a level guard may be wider
            near = _near(line, _SLOW_REACH)
        near = near or _leaving_a_clamp(line)
        # Tests that change on both sides may be a solver's, so both must agree. A clamp never is.
        if clamps := [x for x in near.items() if x[1] in lines.piece.clamped]:
            near = dict(clamps[-1:])
        elif any(lines.graph.span(test) in spoken for test in near.values()):
            continue
        forms = list(general_forms(lines, overruled, name, order))
        for row, (output, entry) in enumerate(zip(lines.graph.output_names, column, strict=True)):
            if (output, name) in noted:
                continue
            beyond = _beyond_a_guard(line, near, row, float(entry), order)
            inside = _inside_a_stand_in(lines, forms, row, name, float(entry), order)
            yield from islice(chain(beyond, inside), 1)


def _inside_a_stand_in(
    lines: Lines, forms: Iterable[GeneralForm], row: int, name: str, entry: float, order: int
) -> Iterator[Note]:
    graph, output = lines.graph, lines.graph.output_names[row]
    place, value = (output, *[name] * order), lines.oblique.code(0)[row]
    for form in forms:
        if (other := form.other_than(place, entry, value)) is not None:
            message = (
                f"{entry_name(*place)} is {spell(entry)} only by the guard "
                f"{graph.quote(form.test)}; the general formula gives {spell(other)}"
            )
            yield _guard_note(message, graph.span(form.test), output, name, order)


def _guard_note(message: str, span: Span | None, output: str, name: str, order: int) -> Note:
    note = OneSidedGuard("reading", message, span, output, help=_ONE_SIDED_HELP)
    return replace(note, input=name) if order == 1 else replace(note, inputs=(name, name))


def _beyond_a_guard(
    line: Restriction, near: Mapping[int, int], row: int, entry: float, order: int
) -> Iterator[Note]:
    graph, ((name, scale),) = line.problem.graph, line.direction.items()
    output, others = graph.output_names[row], set()
    for side, test in near.items():
        longest = REACH if test in line.changed_tests(side * GUARD) else LONGEST_STEP
        steps = [h * scale for h in steps_between(longest) if test in line.changed_tests(side * h)]
        curve, noise = line.curve(row, side * scale), line.noise(side * REACH)[row]
        others.add(_other_derivative(curve, steps, noise, order, entry, side**order))
    if len(others) == 1 and (other := others.pop()):
        where = "beside" if len(near) > 1 else "above" if side > 0 else "below"
        message = (
            f"{entry_name(output, *[name] * order)} holds only until {graph.quote(test)} "
            f"changes, just {where} this {name}; beyond that, it is {other}"
        )
        yield _guard_note(message, graph.span(test), output, name, order)


def _other_derivative(
    curve: Curve, steps: Sequence[float], noise: float, order: int, entry: float, sign: int
) -> str | None:
    """In words, if it is not `entry`. `sign` turns a derivative of the curve into the input's."""
    found = from_the_right(curve, steps, noise, order)
    if found.digits > 1 or found.bound < _COARSE * abs(entry):
        about = spell(sign * found.value, min(found.digits, 4)) if found.digits else "0"
        return f"about {about}" if found.excludes(sign * entry, _COARSE * abs(entry)) else None
    return "unbounded" if diverges(curve, steps, noise, order) else None


def _leaving_a_clamp(line: Restriction) -> dict[int, int]:
    """Of those whose operand is at the 0 or 1 that they guard: cos(x) leaves 1 slowly."""
    centred = line.piece.centred
    near = _near(line, _SLOW_REACH) if centred else {}
    return {side: test for side, test in near.items() if test in centred}


def _near(line: Restriction, reach: float = GUARD) -> dict[int, int]:
    """For each side, 1 or -1, on which a test changes near the point: the first such test."""
    sides = (1, -1) if line.piece.outcomes or line.piece.clamped else ()
    return {side: x for side in sides for x in islice(line.changed_tests(side * reach), 1)}
