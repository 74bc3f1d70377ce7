"""`adcli compare`"""

from typing import Any

import click

from adcli.cli import options, output
from adcli.cli.inputs import read_task
from adcli.cli.status import Status
from adcli.engines import Settings
from adcli.render import records

_MEASURES = ("abs_error", "rel_error", "digits", "seconds")


@click.command(cls=options.FormulaCommand)
@options.source
@options.output_format()
@options.digits
@options.delta
@options.blank
@options.limits
def compare(
    form: str | None,
    digits: int | None,
    delta: float | None,
    blank: bool,
    timeout: float,
    max_bits: int,
    **source: Any,
) -> Status:
    """Every engine side by side, with its error and its cost.

    \b
    Example:
      adcli compare "(exp(x)-1)/x" --at 1e-12
    """
    from adcli.analysis import compare as analysis

    form = form or "table"
    output.refuse_blank(form, blank)
    task = read_task(**source)
    problem = task.problem()
    settings = Settings(digits, delta=delta, timeout=timeout, max_bits=max_bits)
    comparison = analysis.compare(problem, settings, task.notes)

    if form == "json":
        output.print_json(records.comparison_record(comparison), digits)
    elif form in output.MACHINE_FORMATS:
        output.print_rows(_rows(records.comparison_record(comparison), form), form, digits)
    else:
        from adcli.render.comparison import comparison_blocks

        blocks = comparison_blocks(comparison, output.look_for(form, digits))
        output.print_report(blocks, form, comparison.notes, problem.graph, blank)
    return output.finish(comparison.notes, problem.graph, form, comparison.is_complete)


def _rows(record: records.Record, form: str) -> list[list[Any]]:
    entries = [f"d{y}/d{x}" for y in record["outputs"] for x in record["inputs"]]
    rows: list[list[Any]] = [["engine", *entries, *_MEASURES, "failure"]]
    for method in record["methods"]:
        numbers = [entry for row in method["jacobian"] or [[None] * len(entries)] for entry in row]
        measures = [method[key] for key in _MEASURES]
        rows.append([method["engine"], *numbers, *measures, method["failure"]])
    return rows if form == "csv" else [row[:-1] for row in rows[1:]]
