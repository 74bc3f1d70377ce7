"""The report of `check`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from adcli.analysis.accuracy import relative_error
from adcli.commands.check.entries import WORST_FIRST, Outcome, Trial
from adcli.commands.check.points import as_floats, point_text
from adcli.diagnostics import correct_digits, counted, spell
from adcli.graph import Point
from adcli.parser.names import shortened
from adcli.report.data_formats import Sheet
from adcli.report.display import Display, opening
from adcli.report.document import Block, Line, Table
from adcli.report.emit import Report
from adcli.report.records import Record, finite_or_none, note_record

_MOST_ROWS = 24


def check_report(outcome: Outcome, display: Display) -> Report:
    return Report(
        outcome.task.graph,
        outcome.notes,
        lambda: _record(outcome),
        lambda: _blocks(outcome, display),
        lambda: Sheet(_entry_rows(outcome), _verdict_matrix(outcome)),
        is_complete=not outcome.counts["unchecked"],
    )


def _blocks(outcome: Outcome, display: Display) -> Iterator[Block]:
    yield from opening(outcome.task.graph, outcome.task.point, display.style)

    findings = outcome.findings
    shown: Sequence[int] = range(len(findings))
    if len(shown) > _MOST_ROWS:
        shown = sorted(shown, key=lambda index: WORST_FIRST.index(findings[index].verdict))
        shown = shown[: min(_MOST_ROWS, len(shown) - outcome.counts["right"])]
    if shown:
        header = ["entry", "claim", "agrees at" if outcome.is_sampled else "true", "verdict"]
        yield Table(header, [_row(outcome, index, display) for index in shown], wrapping=[1, 3])
    named: list[Point] = []
    for index in shown:
        if findings[index].verdict != "right":
            yield from _explanation(outcome, index, display, named)
    yield Line([_summary(outcome, len(shown))], is_title=True)


def _row(outcome: Outcome, index: int, display: Display) -> list[str]:
    finding = outcome.findings[index]
    if outcome.is_sampled:
        evidence = f"{finding.agreements} of {counted(len(finding.trials), 'point')}"
    else:
        evidence = _with_enough_digits(finding.trials[0], display).number(finding.trials[0].true)
    verdict = " ".join([finding.verdict, *(finding.remarks if finding.verdict == "right" else ())])
    name = display.derivative(*outcome.entries.place(index))
    return [name, shortened(outcome.claims[index], 60), evidence, verdict]


def _with_enough_digits(trial: Trial, display: Display) -> Display:
    """Enough to show where a wrong claim differs from the derivative."""
    if trial.verdict != "wrong" or not trial.claimed.is_finite():
        return display
    shared = correct_digits(relative_error(trial.claimed, trial.true))
    return replace(display, digits=max(display.digits, shared + 3 if shared < 16 else 28))


def _explanation(
    outcome: Outcome, index: int, display: Display, named: list[Point]
) -> Iterator[Line]:
    """`named` gathers the points that have been written out, so that none is twice in a row."""
    finding, name = outcome.findings[index], display.derivative(*outcome.entries.place(index))
    if outcome.is_sampled and finding.verdict == "wrong" and (witness := finding.witness):
        number = _with_enough_digits(witness, display).number
        claimed = "undefined" if witness.claimed.is_nan() else number(witness.claimed)
        if _is_given(outcome, witness):
            place = "the given point"
        elif named[-1:] == [witness.point]:
            place = "the same point"
        else:
            place = point_text(witness.point, outcome.task.graph.written.input_shapes)
        named.append(witness.point)
        truth = [f"At {place}, ", name, " is ", number(witness.true)]
        yield Line([*truth, ", but the claim is ", claimed, "."])
    for remark in finding.remarks:
        yield Line(["Hint for " if finding.verdict == "wrong" else "For ", name, f": {remark}."])


def _is_given(outcome: Outcome, trial: Trial) -> bool:
    point = outcome.task.point
    return point is not None and all(trial.point[name] is x for name, x in point.items())


def _summary(outcome: Outcome, shown: int) -> str:
    total, counts = len(outcome.findings), outcome.counts
    if outcome.verdict == "right":
        every = "The claim" if total == 1 else f"Each of the {total:,} entries"
        if not outcome.is_sampled:
            return f"{every} is right at this point."
        points = counted(min(finding.agreements for finding in outcome.findings), "point")
        is_partial = any(note.kind == "unreached" for note in outcome.notes)
        caveat = ", but some cases may be missed" if is_partial else ": evidence, but not a proof"
        return f"{every} agrees at {points}{caveat}."
    if total == 1:
        return "The claim is wrong." if counts["wrong"] else "The claim could not be fully checked."
    tally = ", ".join(f"{counts[word]:,} {word}" for word in WORST_FIRST if counts[word])
    rest = " --format csv lists them all." if shown < total - counts["right"] else ""
    return f"Of {total:,} entries: {tally}.{rest}"


def _record(outcome: Outcome) -> Record:
    entries, task = outcome.entries, outcome.task
    return {
        "inputs": list(entries.wrt),
        "outputs": list(entries.outputs),
        "point": task.point and _point_record(task.point),
        "verdict": outcome.verdict,
        "entries": [_entry_record(outcome, index) for index in range(len(entries))],
        "notes": [note_record(note, task.graph) for note in outcome.notes],
    }


def _point_record(point: Point) -> Record:
    return {name: finite_or_none(x) for name, x in as_floats(point).items()}


def _entry_record(outcome: Outcome, index: int) -> Record:
    output, *inputs = outcome.entries.place(index)
    finding = outcome.findings[index]
    trial = finding.witness or next(iter(finding.trials), None)
    record: Record = {"output": output}
    record |= {"inputs": inputs} if inputs[1:] else {"input": inputs[0]}
    record |= {
        "claim": outcome.claims[index],
        "verdict": finding.verdict,
        "claimed": trial and finite_or_none(float(trial.claimed)),
        "derivative": trial and finite_or_none(trial.true),
    }
    if outcome.is_sampled:
        record |= {"points": len(finding.trials), "agreements": finding.agreements}
        if finding.verdict == "wrong" and trial is not None:
            record["counterexample"] = _point_record(trial.point)
        elif outcome.task.point is None:
            record["claimed"] = record["derivative"] = None
    return record | {"remarks": finding.remarks}


def _verdict_matrix(outcome: Outcome) -> list[Sequence[str]]:
    verdicts, width = [finding.verdict for finding in outcome.findings], len(outcome.entries.wrt)
    return [verdicts[start : start + width] for start in range(0, len(verdicts), width)]


def _entry_rows(outcome: Outcome) -> Iterator[list[Any]]:
    inputs = ["input", "second_input"][: outcome.entries.order]
    yield ["output", *inputs, "verdict", "claimed", "derivative", "counterexample", "remarks"]
    for index, finding in enumerate(outcome.findings):
        record = _entry_record(outcome, index)
        values = record.get("counterexample", {}).items()
        point = ",".join(f"{name}={spell(x, None)}" for name, x in values if x is not None)
        cells = [finding.verdict, record["claimed"], record["derivative"], point]
        yield [*outcome.entries.place(index), *cells, "; ".join(finding.remarks)]
