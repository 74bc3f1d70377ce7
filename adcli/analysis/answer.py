"""One engine's answer, with every note that it deserves."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from adcli.diagnostics import EngineError, NoTape, Note, is_finite
from adcli.engines import Problem, Result, Settings, registry


class Answer(NamedTuple):
    problem: Problem
    engine: str
    result: Result
    notes: Sequence[Note]
    correct_digits: int | None = None
    """Of a named engine's worst entry."""
    precision: str = "float64"

    @property
    def is_complete(self) -> bool:
        """Whether every derivative exists and was given."""
        return is_complete(self.result, self.notes)


def is_complete(result: Result, notes: Sequence[Note]) -> bool:
    if any(note.kind in ("kink", "undefined", "undecided") for note in notes):
        return False
    return all(all(map(is_finite, row)) for row in result.jacobian)


def witnessed(
    problem: Problem, result: Result, settings: Settings, estimates: bool = False
) -> Result:
    """A result for the graph, held against the Python function that the graph came from.

    What the function refutes becomes NaN, or with `estimates`, what its differences give.
    """
    if not problem.needs_witness:
        return result
    from adcli.analysis.jumps import on_roundings
    from adcli.analysis.witness import Witness

    witness = Witness(problem, settings)
    result = witness.first_order(result, estimates)
    blamed = {note.span for note in result.notes if note.kind == "mismatch"}
    has_zero = not all(map(all, result.jacobian))  # which a blamed rounding may have cut too
    cuts = [note for note in on_roundings(witness) if has_zero or note.span not in blamed]
    return replace(result, notes=[*result.notes, *cuts])


def on_last_digits(problem: Problem, settings: Settings, order: int = 1) -> list[Note]:
    """Notes on digits that come from the code's own rounding, epsilons, grids or tolerances."""
    if not problem.needs_witness:
        return []
    from adcli.analysis.constants import constant_notes
    from adcli.analysis.convergence import convergence_notes
    from adcli.analysis.epsilons import epsilon_notes
    from adcli.analysis.peaks import peak_notes

    finders = constant_notes, epsilon_notes, peak_notes, convergence_notes
    return [note for find in finders for note in find(problem, settings, order)]


def has_mismatch(notes: Sequence[Note]) -> bool:
    return any(note.kind == "mismatch" for note in notes)


def _unless_superseded(notes: list[Note], said: Sequence[Note]) -> list[Note]:
    """A loop's note gives way if the witness has the true slope for each that it doubts."""
    from adcli.analysis.convergence import Unconverged

    def is_superseded(note: Note) -> bool:
        kin = {(x.output, x.input) for x in said if x.kind == "mismatch" or x.span == note.span}
        return isinstance(note, Unconverged) and bool(note.derivatives) and note.derivatives <= kin

    return [note for note in notes if not is_superseded(note)]


def solve(
    problem: Problem, engine_name: str, settings: Settings, notes: Sequence[Note] = ()
) -> Answer:
    """Run an engine. A named one is then held against the truth. `notes` are put first."""
    engine, notes = registry.find(engine_name), [*notes, *on_last_digits(problem, settings)]
    try:
        result = engine.differentiate(problem, settings)
    except EngineError as failure:
        values = problem.outputs_at(problem.floats)
        result = Result(values, [[math.nan] * len(problem.wrt) for _ in values])
        hint = f"--engine {registry.DEFAULT} is linear in the formula"
        if str(failure).endswith(" s"):
            hint += "; --timeout allows more time"
        note = Note("undecided", f"{engine_name} gave up: {failure}", help=hint)
        if isinstance(failure, NoTape):
            note = replace(note, span=failure.span, help="auto, numeric and central need no graph")
        return Answer(problem, engine_name, result, [*notes, note])
    if engine_name == registry.DEFAULT:
        result = witnessed(problem, result, settings, estimates=True)
        notes = _unless_superseded(notes, result.notes) if problem.needs_witness else notes
        notes += result.notes
        if problem.graph.is_opaque:
            from adcli.analysis.solvers import solver_notes

            notes += solver_notes(problem, result, settings)
        return Answer(problem, engine_name, result, notes)

    from adcli.analysis.audit import Audit

    audit = Audit(problem, settings)
    found = audit.notes_on(engine_name, engine, result)
    result = audit.without_refuted(engine, result)
    accuracy = audit.measure(result)
    digits = None if accuracy is None else accuracy.digits
    return Answer(
        problem, engine_name, result, [*notes, *result.notes, *found], digits, settings.precision
    )
