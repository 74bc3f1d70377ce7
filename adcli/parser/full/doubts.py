"""Notes where a textbook would mean something else by an array operation. They need the graph."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from adcli.diagnostics import Note
from adcli.functions.primitives import ADD, POW, SUB
from adcli.graph import Graph
from adcli.parser.dialects import Dialect


def doubts(graph: Graph, dialect: Dialect, arrays: Container[str]) -> Iterator[Note]:
    yield from _free_indices(graph, arrays)
    if graph.shapes and dialect.is_latex:
        yield from islice(_squared_vectors(graph), 1)
    if graph.shapes and not (dialect.is_code or dialect.array_style):
        yield from islice(_shifted_matrices(graph), 1)
        yield from islice(_biases(graph), 1)


def _squared_vectors(graph: Graph) -> Iterator[Note]:
    """A vector's square is its dot product with itself, unless a sum is taken of it."""
    unreduced = set(graph.outputs)
    for node in sorted(graph.shapes, reverse=True):
        if node in unreduced:
            unreduced.update(operands := graph.arguments[node])
            is_square = graph.ops[node] is POW and graph.constants.get(operands[1]) == 2
            if is_square and len(graph.shapes[node]) == 1:
                message = "this squares each entry; the square of a vector's length is norm(v)^2"
                yield Note("reading", message, graph.span(node))


def _shifted_matrices(graph: Graph) -> Iterator[Note]:
    """In `det(A - λ)`, `(1 - A)^-1` and `F^T F - 1`, the scalar is a multiple of the identity."""
    inverted = {
        operands[0]
        for op, operands in zip(graph.ops, graph.arguments, strict=True)
        if op and op.name in ("det", "logdet", "inv", "solve")
    }
    for node, shape in graph.shapes.items():
        terms = graph.arguments[node] if graph.ops[node] in (ADD, SUB) else ()
        if shape == shape[:1] * 2 and not all(x in graph.shapes for x in terms):
            is_product = any((op := graph.ops[x]) and op.name == "matmul" for x in terms)
            if node in inverted or (is_product and any(graph.constants.get(x) == 1 for x in terms)):
                message = "the scalar goes to every entry; times I, it goes to the diagonal alone"
                yield Note("reading", message, graph.span(node))


def _biases(graph: Graph) -> Iterator[Note]:
    """In `W X + b`, b is a column. Only where the matrix is square can it pass for a row."""
    for node, (op, operands) in enumerate(zip(graph.ops, graph.arguments, strict=True)):
        shapes = sorted(graph.shapes.get(x, ()) for x in operands) if op in (ADD, SUB) else [()]
        if len(shapes[0]) == 1 and shapes[1] == shapes[0] * 2:
            message = "the vector goes along each row; for a column, write it as b[:, None]"
            yield Note("reading", message, graph.span(node))


def _free_indices(graph: Graph, arrays: Container[str]) -> Iterator[Note]:
    for name, node in graph.inputs.items():
        array, _, index = name.partition("_")
        if (
            re.fullmatch("[i-l](?:_?[i-l])*", index)
            and array in arrays
            and node not in graph.shapes
        ):
            message = f"{name} is read as a variable of its own, not as an item of {array}"
            hint = "an index needs a sum over it, which ends at the next + or -"
            yield Note("reading", message, graph.span(node), help=hint)
