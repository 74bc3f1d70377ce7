"""The Python function itself, run on plain floats, as a witness against its traced graph.

True digits of the wrong graph are wrong digits. So the values must agree, and where `departure`
finds cause for doubt, differences of the real function must not contradict the derivatives.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, combinations_with_replacement, islice

from adcli.analysis.departure import FEW_INPUTS, Departure, Lines, Restriction
from adcli.analysis.guards import on_guards, on_narrow_paths, on_one_sided_guards
from adcli.analysis.jumps import (
    Suspects,
    on_near_branches,
    on_rounded_thresholds,
    on_stairs,
    on_trends,
    unless_off_branch,
    unless_rounded_apart,
)
from adcli.arithmetic.deadline import OutOfTime
from adcli.diagnostics import Note, Number, Span, entry_name, is_finite, spell
from adcli.engines import Result
from adcli.engines.extrapolation import Estimate

_SLACK = 1e-8
"""An iteration that stops at a tolerance has a slope about this far from its limit's."""
_VALUE_SLACK = 1e-9
"""For rounding that the graph does not show, as in a library's own order of operations."""
_COARSE_SLACK = 1e-3
_FINE = 1e-4
"""A jump or a step that is relatively smaller than this is taken for a solver's tolerance."""
_MOST_SUSPECTS = 8
_FEWEST_DIGITS, _MOST_DIGITS = 2, 10
BRANCH_HELP = (
    "if this is a solver, end it with a few Newton steps; "
    "if it is a special case, return more terms of its series"
)


class Witness(Lines):
    @cached_property
    def _tested(self) -> dict[str, int]:
        """The inputs that reach a test, with their columns."""
        tested, inputs = set(self.graph.ancestors(self.piece.outcomes)), self.graph.inputs
        return {x: i for i, x in enumerate(self.problem.wrt) if inputs.get(x) in tested}

    def _only_tested(self, jacobian: Sequence[Sequence[Number]]) -> Suspects:
        columns = self._tested.items()
        flat = {x: [k for k, row in enumerate(jacobian) if not row[i]] for x, i in columns}
        flattest = sorted(flat, key=lambda x: -len(flat[x]))[:_MOST_SUSPECTS]
        return {x: flat[x] for x in sorted(flattest) if flat[x]}

    def first_order(self, result: Result, estimates: bool = True) -> Result:
        """The result with each refuted entry replaced: by NaN, or by an estimate."""
        values, jacobian = list(result.values), [list(row) for row in result.jacobian]
        notes, suspects = [], self._only_tested(jacobian)
        for row, output in enumerate(self.graph.output_names):
            if not is_finite(values[row]):
                continue
            found: dict[int, Estimate] = {}
            try:
                if note := self._on_value(row):
                    notes.append(note)
                    values[row] = self._shown(self.oblique.code(0)[row], None)
                    found = dict.fromkeys(range(len(self.scales)), Estimate())
                    for column, name in enumerate(self.problem.wrt if estimates else ()):
                        found[column] = _slope(self.along(name), row)
                else:
                    notes += self._on_row(row, jacobian[row], suspects, found)
            except OutOfTime:
                notes.append(self._out_of_time(output))
                found = dict.fromkeys(range(len(self.scales)), Estimate()) | found
            for column, estimate in found.items():
                digits = _digits(estimate)
                slope = estimate.value if estimates and digits >= _FEWEST_DIGITS else math.nan
                jacobian[row][column] = self._shown(slope, digits)
        if not any(note.kind == "branch" for note in result.notes):  # which says it all
            with suppress(OutOfTime):
                notes += on_narrow_paths(self, jacobian, [*notes, *result.notes])
                notes += self._on_the_rest([*notes, *result.notes], suspects)
                notes += on_one_sided_guards(self, jacobian, 1, [*notes, *result.notes])
        # The graph's own limit is no more the function's than the entry that it states.
        void = {("estimated", x.output, x.input) for x in notes if x.kind == "mismatch"}
        standing = (x for x in result.notes if (x.kind, x.output, x.input) not in void)
        notes += (unless_rounded_apart(self, unless_off_branch(self, note)) for note in standing)
        return replace(result, values=values, jacobian=jacobian, notes=notes)

    def _on_row(
        self, row: int, entries: Sequence[Number], suspects: Suspects, found: dict[int, Estimate]
    ) -> Iterator[Note]:
        """Each refuted entry's estimate goes into `found` at once, since time may run out."""
        standing = dict(zip(self.problem.wrt, entries, strict=True))
        flat = [x for x, entry in standing.items() if not entry and x in suspects]
        for column, estimate, note in self._on_slopes(row, entries, flat):
            found[column] = estimate
            del standing[self.problem.wrt[column]]
            yield note
        yield from on_guards(self, row, [x for x in flat if x in standing])
        unused = {x for x, rows in suspects.items() if len(rows) == len(self.graph.outputs)}
        yield from on_trends(self, row, standing, 1, unused)

    def _on_the_rest(self, said: Sequence[Note], suspects: Suspects) -> Iterator[Note]:
        """At most one note, on a jump near the point that no other note speaks of."""
        spoken = {x.output for x in said if x.kind in ("mismatch", "kink", "estimated")}
        rest = {k for k, y in enumerate(self.graph.output_names) if spoken.isdisjoint((y, None))}
        tested = dict.fromkeys([*suspects, *islice(self._tested, _MOST_SUSPECTS)])
        found = chain(
            on_near_branches(self, {x: sorted(rest & {*rows}) for x, rows in suspects.items()}),
            on_rounded_thresholds(self, sorted(rest)),
            on_stairs(self, tested, suspects, but={x.input for x in said}),
        )
        return islice(found, 1)

    def _shown(self, number: float, digits: int | None) -> Number:
        return (Decimal if self.settings.digits else float)(spell(number, digits))

    def _on_value(self, row: int) -> Note | None:
        line, output = self.oblique, self.graph.output_names[row]
        code, traced = line.code(0)[row], line.traced(0)[row]
        is_close = math.isclose(code, traced, rel_tol=_VALUE_SLACK)
        if not math.isfinite(traced) or is_close or not line.gap(row, 0):
            return None
        if not math.isfinite(code):
            cause = "it may fail in a step that the result does not use"
        elif self.problem.outputs_at(self.problem.floats)[row] != code:
            cause = "it changes from call to call, so it may be random or keep some state"
        else:
            cause = (
                "it may test a number's type, use one as a key, an index or text, "
                "or use float32 or pandas"
            )
        gives = "has no value" if math.isnan(code) else f"gives {spell(code, None)}"
        message = (
            f"on plain floats the function {gives} for {output}, but its trace gives "
            f"{spell(traced, None)}: {cause}; any slope given is from finite differences"
        )
        return Note("mismatch", message, None, output)

    def _obliquely(self, entries: Iterable[Number]) -> float:
        """The directional derivative along the oblique line."""
        pairs = zip(entries, self.oblique.direction.values(), strict=True)
        return sum(float(entry) * move for entry, move in pairs if entry and is_finite(entry))

    def _is_in_doubt(self, row: int, order: int, expected: Callable[[], float]) -> bool:
        """Whether to try each input. Many are tried only if the oblique derivative is wrong."""
        line = self.oblique
        if len(self.scales) <= FEW_INPUTS:  # one input's kink may hide another's jump
            return line.parts_on_both_sides(row)
        if not (doubts := line.doubts(row)):
            return False
        return _refutes(line.derivative(row, order, doubts), expected(), doubts, line, row)

    def _on_slopes(
        self, row: int, entries: Sequence[Number], suspects: Collection[str]
    ) -> Iterator[tuple[int, Estimate, Note]]:
        is_in_doubt = self._is_in_doubt(row, 1, lambda: self._obliquely(entries))
        for column, (name, entry) in enumerate(zip(self.problem.wrt, entries, strict=True)):
            if not (is_in_doubt or name in suspects) or not is_finite(entry):
                continue
            line = self.far_enough(name, row) if name in suspects else self.along(name)
            if not (doubts := line.doubts(row)):
                continue
            estimate = _slope(line, row, doubts)
            if _refutes(estimate, float(entry), doubts, line, row):
                output, digits = self.graph.output_names[row], _digits(estimate)
                cause, span, advice = self._cause(line, doubts)
                about = spell(estimate.value, max(digits, 2)) if estimate.excludes(0.0) else "0"
                message = (
                    f"the trace gives {spell(entry)} for {entry_name(output, name)}, but "
                    f"differences of the function itself give about {about}: {cause}"
                )
                yield column, estimate, Note("mismatch", message, span, output, name, help=advice)

    def _cause(
        self, line: Restriction, doubts: Sequence[Departure]
    ) -> tuple[str, Span | None, str | None]:
        graph = self.graph
        node = next(line.changed_tests(2 * doubts[0].step), None)
        if node is None:
            return "a number may leave the trace, as a key, as text or through .data", None, None
        if node in graph.roundings:
            return f"{graph.quote(node)} cuts the derivative", graph.span(node), None
        cause = (
            f"the result moves through the test {graph.quote(node)}, which has no slope, "
            "as in a bisection, a special case, or a loop that stops early"
        )
        return cause, graph.span(node), BRANCH_HELP

    def _out_of_time(self, output: str) -> Note:
        message = f"{output} could not be held against the function itself in the time allowed"
        return Note("undecided", message, None, output, help="raise --timeout, or use --wrt")

    def second_order(self, row: int, matrix: Sequence[Sequence[Number]]) -> Iterator[Note]:
        """A note on each pair of inputs along which the curvature is not the Hessian's."""
        wrt, output = self.problem.wrt, self.graph.output_names[row]
        refuted: set[int] = set()
        pairs = combinations_with_replacement(range(len(wrt)), 2)
        try:
            if not self._is_in_doubt(row, 2, lambda: self._obliquely(map(self._obliquely, matrix))):
                return
            for i, j in sorted(pairs, key=lambda pair: pair[0] != pair[1]):  # the diagonal first
                line = self.along(*dict.fromkeys([wrt[i], wrt[j]]))
                moved = {k: line.direction[wrt[k]] for k in (i, j)}
                terms = [float(matrix[a][b]) * moved[a] * moved[b] for a in moved for b in moved]
                shown = [x for x in (matrix[i][j], matrix[j][i]) if is_finite(x)]
                if not shown or not (doubts := line.doubts(row)):
                    continue
                # A mixed entry is known only beside the two on the diagonal.
                slack = _SLACK * sum(map(abs, terms))
                is_unknown = refuted & {i, j} or math.isnan(slack)
                if is_unknown or line.derivative(row, 2, doubts).excludes(sum(terms), slack):
                    if i == j:
                        refuted.add(i)
                    cause, span, advice = self._cause(line, doubts)
                    verdict = "cannot confirm" if is_unknown else "do not bear out"
                    message = (
                        f"the trace gives {spell(shown[0])} for "
                        f"{entry_name(output, wrt[i], wrt[j])}, which differences of the "
                        f"function itself {verdict}: {cause}"
                    )
                    inputs = wrt[i], wrt[j]
                    yield Note("mismatch", message, span, output, help=advice, inputs=inputs)
        except OutOfTime:
            yield self._out_of_time(output)


def _slope(line: Restriction, row: int, doubts: Sequence[Departure] = ()) -> Estimate:
    """With respect to the one input that the line moves."""
    (scale,) = line.direction.values()
    value, error = line.derivative(row, 1, doubts)
    return Estimate(value / scale, error / scale)


def _digits(estimate: Estimate) -> int:
    return min(estimate.digits, _MOST_DIGITS)


def _refutes(
    estimate: Estimate, entry: float, doubts: Sequence[Departure], line: Restriction, row: int
) -> bool:
    """Between jumps that are far apart the traced slope is the true one, so more must be shown."""
    # A wrapped angle is level from afar, but its jumps are far above any solver's tolerance, and
    # do not come back to the point's own value as they do at the edges of a special case.
    value, gap = line.code(0)[row], max(x.gap for x in doubts)
    drift = max(abs(line.code(x.step)[row] - value) for x in doubts)
    if not estimate.excludes(0.0):
        if gap > _FINE * abs(value) and drift > _COARSE_SLACK * gap:
            return False
        if gap < _COARSE_SLACK * drift:  # too small to undo the slope: the steps were too long
            return False
    # A step count that grows with the input bends the trend a little.
    is_coarse = max(abs(x.step) for x in doubts) > _FINE
    return estimate.excludes(entry, (_COARSE_SLACK if is_coarse else _SLACK) * abs(entry))
