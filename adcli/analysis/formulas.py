"""The Jacobian as formulas, for when there is no point."""

from collections.abc import Sequence

from adcli.analysis.shortening import shortened
from adcli.analysis.task import Task
from adcli.autodiff.derive import derive
from adcli.autodiff.jacobian import Mode
from adcli.autodiff.textbook import Textbook
from adcli.diagnostics import InputError
from adcli.engines.symbolic import derivative_formulas, written_out_size
from adcli.graph import Graph
from adcli.graph.names import array_name, grouped

_MODES: dict[str, Mode] = {"forward": "forward", "reverse": "reverse"}
_MOST_SYMBOLS = 2000
"""Of a function, written out, whose derivatives SymPy is asked to shorten."""


def jacobian_formulas(
    graph: Graph, wrt: Sequence[str], engine: str, timeout: float, order: int = 1
) -> Graph:
    """A graph whose outputs are the entries, row by row, and then those of each higher order.

    A named engine gives what its method writes, swell and all.
    """
    if engine == "symbolic":
        return derivative_formulas(graph, wrt, timeout)[0]
    if engine in _MODES:
        return derive(graph, 1, wrt, modes=lambda _: [_MODES[engine]]).only(1)
    if engine != "auto":
        raise InputError(f"the {engine} engine needs a point", help="give one with --at")
    found = derive(graph, order, wrt, symbols=Textbook)
    if written_out_size(graph) > _MOST_SYMBOLS:
        return found.only(*range(1, order + 1))
    source = graph.pruned(), list(wrt), order
    return shortened(found.only(*range(order + 1)), len(graph.outputs), timeout, source)


def in_symbols(graph: Graph) -> Graph:
    """The tape to derive formulas from. They are for reading, so softmax is a plain quotient."""
    if not graph.written.shapes:
        return graph
    from adcli.shaped.lowering import lowered

    return lowered(graph.written, may_overflow=False)


def task_formulas(task: Task, engine: str, timeout: float) -> tuple[Task, Graph]:
    """The Jacobian's formulas, and the task whose outputs and columns they follow.

    For a scalar output, an array is one column, and its formula has the array's shape.
    """
    graph = task.graph.written
    if not graph.shapes:
        return task, jacobian_formulas(graph, task.wrt, engine, timeout)

    from adcli.shaped.calculus import TextbookMatrices, gradients, in_shapes

    tape = in_symbols(task.graph)
    if any(output in graph.shapes for output in graph.outputs):
        task = task.with_sizes("the Jacobian of an array has no short formula, and its entries")
        return task, jacobian_formulas(tape, task.wrt, engine, timeout)

    columns = grouped(task.wrt, graph.input_shapes)
    by_arrays = task._replace(graph=graph, wrt=[name for name, _, _ in columns])
    is_whole = all(array_name(name) == name or name in graph.inputs for name in by_arrays.wrt)
    has_arrays = any(graph.input_shapes.values()) or bool(task.given and task.given.data)
    if is_whole and has_arrays and engine in ("auto", "reverse"):
        formulas = gradients(graph, by_arrays.wrt, TextbookMatrices)
        if not any(op and op.name == "scatter" for op in formulas.ops):
            return by_arrays, shortened(formulas, 0, timeout) if engine == "auto" else formulas
    task = task.with_sizes("matrix notation has no formula for this gradient, and its entries")
    entries = jacobian_formulas(tape, task.wrt, engine, timeout)
    parts = [
        (shape, [row * len(task.wrt) + column for column in items])
        for row in range(len(graph.outputs))
        for _, shape, items in columns
    ]
    return by_arrays, in_shapes(entries, parts)
