"""The two sweeps.

Give each edge of the graph its local derivative: how fast a node changes with one argument.
By the chain rule, ∂y/∂x is the sum, over all paths from x to y, of the product along the path.
There may be exponentially many paths, but either sweep adds them all in one visit to each edge.
They differ only in the end from which they start multiplying.

None means "no dependence" throughout. It is skipped, never multiplied, so an infinity or a NaN
in a part of the graph that does not matter stays there.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from adcli.arithmetic import Arithmetic
from adcli.graph import Graph

T = TypeVar("T")

Partials = list[Sequence[Any]]
"""For each node, its derivative with respect to each argument. Empty if it does not vary."""


def local_partials(
    graph: Graph, m: Arithmetic[T], values: Sequence[T], inputs: Iterable[int]
) -> Partials:
    """The derivative on every edge that carries a change in one of the `inputs`.

    Other edges are left alone: `x^2` at -3 must not take the logarithm of -3.
    """
    partials: Partials = [()] * len(graph)
    varies = [False] * len(graph)
    for node in inputs:
        varies[node] = True

    value_of, partial_of = values.__getitem__, m.partial
    for node, (op, arguments) in enumerate(zip(graph.ops, graph.arguments, strict=True)):
        if op is None:
            continue
        operands = tuple(map(value_of, arguments))
        edges = []
        for position, argument in enumerate(arguments):
            partial = partial_of(op, position, operands, values[node]) if varies[argument] else None
            edges.append(partial)
            if partial is not None:
                varies[node] = True
                partials[node] = edges
    return partials


def forward_sweep(graph: Graph, partials: Partials, seeds: Mapping[int, Any]) -> list[Any]:
    """Every node's tangent, ∂v/∂x. Seeding one input with 1 gives a column of the Jacobian."""
    tangents: list[Any] = [None] * len(graph)
    for node, seed in seeds.items():
        tangents[node] = seed

    for node in range(min(seeds, default=len(graph)), len(graph)):
        for argument, partial in zip(graph.arguments[node], partials[node], strict=False):
            tangent = tangents[argument]
            if partial is not None and tangent is not None:
                share = partial * tangent
                so_far = tangents[node]
                tangents[node] = share if so_far is None else so_far + share
    return tangents


def reverse_sweep(graph: Graph, partials: Partials, seeds: Mapping[int, Any]) -> list[Any]:
    """Every node's adjoint, ∂y/∂v. Seeding one output with 1 gives a row of the Jacobian."""
    adjoints: list[Any] = [None] * len(graph)
    for node, seed in seeds.items():
        adjoints[node] = seed

    # Going down the tape, all the users of a node have paid in before its own turn comes.
    for node in range(max(seeds, default=-1), -1, -1):
        adjoint = adjoints[node]
        if adjoint is None:
            continue
        for argument, partial in zip(graph.arguments[node], partials[node], strict=False):
            if partial is not None:
                share = adjoint * partial
                so_far = adjoints[argument]
                adjoints[argument] = share if so_far is None else so_far + share
    return adjoints
