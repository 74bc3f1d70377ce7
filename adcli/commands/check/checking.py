"""The whole check: read the claim, find the truth, and compare."""

from dataclasses import replace
from decimal import localcontext
from typing import TYPE_CHECKING

from adcli.analysis.hessian import refuse_too_many
from adcli.analysis.task import Task
from adcli.commands.check.claims import Claim, number_in, read_claim
from adcli.commands.check.entries import WIDE, Entries, Outcome, Tolerance
from adcli.commands.check.formulas import AGREEING_DIGITS, FormulaChecker
from adcli.commands.check.hints import (
    add_hints,
    held_inputs_note,
    other_branch_note,
    positive_inputs_note,
)
from adcli.commands.check.numbers import DOUBLE, SINGLE, NumberChecker
from adcli.commands.check.region import Region
from adcli.commands.check.sampling import NO_FORMULAS, free_variables, tolerances
from adcli.diagnostics import InputError, Note
from adcli.engines import Settings

if TYPE_CHECKING:
    from adcli.tracing.program.function import TracedFunction

_SPARE_DIGITS = 5


def check_claim(
    task: Task,
    claimed: "str | TracedFunction",
    order: int,
    settings: Settings,
    tolerance: Tolerance,
    assume: str = "",
    brief: bool = False,
) -> Outcome:
    """A claim with no variable in it, given a point, is about that point alone.

    A `brief` check tries a few random points, and searches for no branch.
    """
    graph = task.graph
    if not task.wrt:
        raise InputError("the formula has no variables, so it has no derivative to check")
    if order == 2:
        refuse_too_many(graph, task.wrt)
    entries = Entries(graph.output_names, task.wrt, order)
    problem = None if task.point is None else task.problem()
    region = Region(assume, free_variables(task))
    if problem and (broken := region.broken_by(problem.point, surely=True)):
        raise InputError(f"the point given does not meet the assumption {broken}")
    region.pinned |= tolerances(task)
    if isinstance(claimed, str):
        claim = read_claim(claimed, task, entries)
        numbers = list(map(number_in, claim.texts)) if problem else []
    else:
        claim, numbers = Claim([claimed.name] * len(entries)), []
    written = max((len(x.as_tuple().digits) for x in numbers if x is not None), default=0)
    digits = max(settings.digits or 0, AGREEING_DIGITS, written) + _SPARE_DIGITS
    settings = replace(settings, digits=digits)
    given = None if problem is None else (problem, entries.truth(problem, settings))
    is_sampled = claim.formulas is not None and (problem is None or bool(claim.formulas.inputs))

    notes = [*task.notes, *(given[1].notes if given else ())]
    with localcontext(WIDE, prec=digits + _SPARE_DIGITS):
        findings, has_solver_error = [], bool(given and any(given[1].errors))
        checker: FormulaChecker | None = None
        if not isinstance(claimed, str):
            from adcli.commands.check.code import Code
            from adcli.commands.check.floats import CodeChecker

            code, is_sampled = Code(claimed, task, entries), True
            checker = CodeChecker(task, entries, NO_FORMULAS, settings, tolerance, region, code)
            findings = checker.findings(given, is_sampled, brief)
            claim = replace(claim, readings=list(code.readings))
        elif claim.formulas is not None:
            checker = FormulaChecker(task, entries, claim.formulas, settings, tolerance, region)
            findings = checker.findings(given, is_sampled, brief)
        if checker:
            notes += checker.notes
            notes += held_inputs_note(findings, checker) if is_sampled and not brief else ()
            has_solver_error |= checker.has_solver_error
        if given and not is_sampled:
            float_format = SINGLE if claim.is_single_precision else DOUBLE
            plain = NumberChecker(*given, entries, settings, tolerance, float_format)
            findings = [
                findings[index] if number is None else plain.finding(index, number, text)
                for index, (number, text) in enumerate(zip(numbers, claim.texts, strict=True))
            ]
        add_hints(findings, entries, task, claim.is_single_precision)
    if is_sampled:
        notes += other_branch_note(findings, task) + positive_inputs_note(findings, task, assume)
    if has_solver_error and any(finding.verdict != "right" for finding in findings):
        message = "the claim is held against the code as it runs, with any solver's or grid's error"
        notes.append(Note("reading", message, help="tighten its tolerance, or allow it by --rtol"))
    notes.sort(key=lambda note: note.kind == "unreached")  # a long list is cut short
    readings = [Note("reading", f"in the claim, {reading}") for reading in claim.readings]
    outcome = Outcome(task, entries, claim.texts, findings, is_sampled, readings + notes)
    if brief or outcome.verdict != "right" or not (task.given and graph.written.letters):
        return outcome
    from adcli.commands.check.sizes import at_other_sizes

    rest = claimed, order, replace(settings, timeout=settings.timeout / 4), tolerance, assume
    return at_other_sizes(outcome, task.given, lambda other: check_claim(other, *rest, True))
