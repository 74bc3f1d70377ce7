"""The report of `grad`."""

from collections.abc import Iterator

from adcli.analysis.answer import Answer
from adcli.diagnostics import counted
from adcli.render.document import Block, Line, Table
from adcli.render.report import Look, opening
from adcli.render.working import method_line, working_blocks

_MOST_COLUMNS = 4


def grad_blocks(answer: Answer, look: Look) -> Iterator[Block]:
    yield from opening(answer.problem.graph, answer.problem.point, look.style)
    if answer.problem.graph.inputs:
        yield method_line(answer)
        yield from working_blocks(answer, look)
    yield jacobian_table(answer, look)
    if answer.correct_digits is not None:
        yield Line([digits_remark(answer.correct_digits)], is_answer=True)


def digits_remark(digits: int) -> str:
    return f"In float64, the worst derivative has {counted(digits, 'correct digit')}."


def jacobian_table(answer: Answer, look: Look) -> Table:
    """A row for each output; or a column, when there are many inputs."""
    graph, wrt, result, exact = answer.problem.graph, answer.problem.wrt, answer.result, look.exact
    rows: list[list[str]] = [["", "value", *(look.derivative("", name) for name in wrt)]]
    for row, (name, node) in enumerate(zip(graph.output_names, graph.outputs, strict=True)):
        numbers = [result.values[row], *result.jacobian[row]]
        cells = [exact.values[node], *exact.jacobian[row]] if exact else [None] * len(numbers)
        rows.append([look.name(name), *map(look.with_exact, numbers, cells)])
    if len(wrt) > max(_MOST_COLUMNS, len(graph.outputs)):
        rows = [list(column) for column in zip(*rows, strict=True)]
    return Table(rows[0], rows[1:])
