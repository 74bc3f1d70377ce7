"""Topological sort by post-order depth-first search.

A node is appended only after everything it is computed from, so the result is an order in
which to evaluate, and its reverse is an order in which to propagate adjoints.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Literal, TypeVar

Node = TypeVar("Node", bound=Hashable)
Event = Literal["visit", "skip", "append"]


def search(
    roots: Iterable[Node], children: Callable[[Node], Iterable[Node]]
) -> Iterator[tuple[Event, Node, int]]:
    """Each step of the search, with its depth. A list stands in for the call stack."""
    seen: set[Node] = set()
    path: list[Node] = []
    unexplored = [iter(roots)]
    while unexplored:
        for node in unexplored[-1]:
            if node in seen:
                yield "skip", node, len(path)
                continue
            yield "visit", node, len(path)
            seen.add(node)
            path.append(node)
            unexplored.append(iter(children(node)))
            break
        else:
            unexplored.pop()
            if path:
                finished = path.pop()
                yield "append", finished, len(path)


def post_order(roots: Iterable[Node], children: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The roots and all below them, each node after its children."""
    return [node for event, node, _ in search(roots, children) if event == "append"]
