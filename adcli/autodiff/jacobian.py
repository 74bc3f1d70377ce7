"""A whole Jacobian: one forward sweep for each column, or one reverse sweep for each row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from adcli.autodiff.sweeps import Partials, forward_sweep, reverse_sweep
from adcli.graph import Graph

Mode = Literal["forward", "reverse"]


def cheaper_mode(inputs: int, outputs: int) -> Mode:
    return "forward" if outputs > inputs else "reverse"


def input_nodes(graph: Graph, wrt: Iterable[str]) -> list[int]:
    return [graph.inputs[name] for name in wrt if name in graph.inputs]


def passes(
    graph: Graph, partials: Partials, wrt: Sequence[str], mode: Mode, one: Any
) -> Iterator[list[Any]]:
    """Every node's tangent for each name in `wrt`, or every node's adjoint for each output."""
    if mode == "forward":
        for name in wrt:
            yield forward_sweep(graph, partials, dict.fromkeys(input_nodes(graph, [name]), one))
    else:
        for output in graph.outputs:
            yield reverse_sweep(graph, partials, {output: one})


def assemble(
    graph: Graph, sweeps: Iterable[Sequence[Any]], wrt: Sequence[str], mode: Mode
) -> list[list[Any]]:
    """The Jacobian's rows, picked from `passes`. None stands for a structural zero."""
    if mode == "forward":
        columns = [[tangents[output] for output in graph.outputs] for tangents in sweeps]
        return [[column[row] for column in columns] for row in range(len(graph.outputs))]
    nodes = [graph.inputs.get(name) for name in wrt]
    return [[None if node is None else adjoints[node] for node in nodes] for adjoints in sweeps]
