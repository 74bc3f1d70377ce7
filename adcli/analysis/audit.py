"""Holds a named engine's numbers against the truth, and says what went wrong with them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from adcli.analysis.accuracy import (
    Accuracy,
    at_rounded_point,
    measure,
    reference_for,
    relative_error,
)
from adcli.analysis.answer import witnessed
from adcli.analysis.losses import Loss, Losses
from adcli.diagnostics import Note, Number, correct_digits, counted, entry_name, is_finite, spell
from adcli.engines import Engine, Problem, Result, Settings, registry
from adcli.engines.differences import OneSided
from adcli.engines.sweeping import Reverse


class Audit:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings
        self.reference = witnessed(problem, reference_for(problem, settings), settings)

    def measure(self, result: Result) -> Accuracy | None:
        return measure(result.jacobian, self.reference.jacobian)

    def notes_on(self, name: str, engine: Engine, result: Result) -> list[Note]:
        """The reference's own notes, then one for each number that has lost digits."""
        notes = [self._with_convention(note, name, result) for note in self.reference.notes]
        return notes + list(self.inexact_notes(name, engine, result))

    def without_refuted(self, engine: Engine, result: Result) -> Result:
        """NaN for what the Python function refutes, unless the engine ran that function itself."""
        notes = [note for note in self.reference.notes if note.kind == "mismatch"]
        if not notes or isinstance(engine, OneSided):
            return result
        values, jacobian = list(result.values), [list(row) for row in result.jacobian]
        for note in notes:
            row = self._rows[str(note.output)]
            if note.input is None:
                values[row] = self.reference.values[row]
                jacobian[row] = [math.nan] * len(self._columns)
            else:
                jacobian[row][self._columns[note.input]] = math.nan
        return replace(result, values=values, jacobian=jacobian)

    def inexact_notes(self, name: str, engine: Engine, result: Result) -> Iterator[Note]:
        graph, truth = self.problem.graph, self.reference
        for row, output in enumerate(() if truth.errors else graph.output_names):
            for column in (None, *range(len(self.problem.wrt))):
                got, true = _pick(result, row, column), _pick(truth, row, column)
                usual = self.usual_digits(Reverse if column is None else engine)
                if got == true or not is_finite(true) or self._has_digits(got, true, usual):
                    continue
                input_name = None if column is None else self.problem.wrt[column]
                shown = spell(true, max(17, self.settings.digits or 0))
                digits = correct_digits(relative_error(got, true))
                count = f", with {counted(digits, 'correct digit')}"
                message = (
                    f"{name} gives {spell(got, None)} for {entry_name(output, input_name)}"
                    f"{count if is_finite(got) and true else ''}; the true number is {shown}"
                )
                has_lost = digits < max(usual, 1)
                loss = self._cause(name, row, column, got, usual) if has_lost else None
                if loss is None:
                    yield Note("inexact", message, None, output, input_name)
                else:
                    message = f"{message}: {loss.message}"
                    yield Note("inexact", message, loss.span, output, input_name, help=loss.help)

    def usual_digits(self, engine: "Engine | type[Reverse]") -> int:
        return self.settings.format.share_of(engine.expected_digits)

    def blames_the_point(self, result: Result, digits: int) -> bool:
        """Whether the result would be good, had the point been the floats nearest to it."""
        rounded = self._at_rounded_point
        accuracy = measure(result.jacobian, rounded.jacobian) if rounded else None
        return accuracy is not None and accuracy.digits >= digits

    def _has_digits(self, got: Number, true: Number, usual: int) -> bool:
        return relative_error(got, true) <= 10.0 ** -(self.settings.digits or usual) / 2

    def _cause(
        self, name: str, row: int, column: int | None, got: Number, usual: int
    ) -> Loss | None:
        if self.problem.graph.is_opaque:
            return None
        losses, rounded, graph = self._losses, self._at_rounded_point, self.problem.graph
        may_leak = name in registry.LIBRARIES and column is not None and math.isnan(got)
        if may_leak and (found := losses.on_branch_not_taken(row)):
            return found
        format, flipped = self.settings.precision, losses.flipped(row)
        error = relative_error(got, _pick(rounded, row, column)) if rounded else math.inf
        is_the_point = correct_digits(error) >= max(usual, 1)
        if flipped is not None:
            is_the_point |= not any(graph.ops[x] for x in graph.arguments[flipped])
            subject = f"rounding the point to {format}" if is_the_point else f"rounding in {format}"
            message = f"{subject} flips the branch at {graph.quote(flipped)}"
            return Loss(message, graph.span(flipped))
        if is_the_point:
            message = (
                f"rounding the point to {format} explains this, so no method there can do better"
            )
            return Loss(message, (losses.behind(row) or Loss("", None)).span)
        if name in registry.LIBRARIES and losses.own_digits(row, column) >= max(usual, 1):
            message = f"adcli's reverse mode keeps those digits, so {name}'s rules lose them"
            return Loss(message, None)
        return losses.behind(row)

    def _with_convention(self, note: Note, name: str, result: Result) -> Note:
        """A kink's note, with the number that the engine gives there."""
        if note.kind != "kink" or note.output is None or note.input is None:
            return note
        got = result.jacobian[self._rows[note.output]][self._columns[note.input]]
        return replace(note, message=f"{note.message}; {name} gives {spell(got)} regardless")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.problem.graph.output_names)}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.problem.wrt)}

    @cached_property
    def _at_rounded_point(self) -> Result | None:
        return at_rounded_point(self.problem, self.settings)

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self.problem, self.reference, self.settings.format)


def _pick(result: Result, row: int, column: int | None) -> Number:
    return result.values[row] if column is None else result.jacobian[row][column]
