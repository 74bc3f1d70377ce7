"""The names in force while a formula is read, and the nodes that they stand for."""

from collections.abc import Collection
from functools import cached_property

from adcli.diagnostics import Span
from adcli.graph import Builder
from adcli.parser.functions import function_named
from adcli.parser.names import skeleton


class Scope:
    def __init__(self, builder: Builder, bound: Collection[str]) -> None:
        self.builder = builder
        self.bound = set(bound)
        """The names that the point, the options or a header declare to be variables."""
        self.parameters: dict[str, Span] = {}
        self.headers: dict[str, list[str]] = {}
        """The parameters of each function that the formula defines."""
        self.values: dict[str, int] = {}
        self.lists: dict[str, list[str]] = {}
        """The names of the items of each named list."""
        self.unused: dict[str, None] = {}
        """The named values that nothing has read yet, in order."""
        self.constants: dict[str, int] = {}
        self.ready: dict[str, int] = {}
        """Words that stand for the same node wherever they occur: the parser's fast path."""

    def __contains__(self, name: str) -> bool:
        return (name in self.bound and name not in self.lists) or name in self.values

    def declare(self, name: str, span: Span) -> None:
        self.parameters.setdefault(name, span)
        self._make_known(name)
        self.bound.add(name)

    def assign(self, name: str, node: int) -> None:
        self._make_known(name)
        self.values[name] = node
        self.lists.pop(name, None)
        self.headers.pop(name, None)
        self.unused.pop(name, None)
        self.unused[name] = None
        if self.builder.arguments[node]:
            self.builder.labels.setdefault(node, name)

    def assign_list(self, name: str, nodes: list[int]) -> None:
        for table in (self.values, self.unused, self.ready):
            table.pop(name, None)
        self.headers.pop(name, None)
        self.lists[name] = [f"{name}[{index}]" for index in range(len(nodes))]
        for item, node in zip(self.lists[name], nodes, strict=True):
            self.assign(item, node)

    def node(self, name: str, span: Span) -> int:
        """The named value, or else the input of that name."""
        if name in self.values:
            self.unused.pop(name, None)
            node = self.values[name]
        else:
            node = self.builder.input(name, span)
        # A bracket after a function's name needs a second look each time.
        if name not in self.headers and not function_named(name):
            self.ready[name] = node
        return node

    def alike(self, name: str) -> list[str]:
        """The known names that differ from this one only in styling."""
        return self._by_skeleton.get(skeleton(name), []) if self.bound or self.values else []

    @cached_property
    def _by_skeleton(self) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {}
        for name in sorted({*self.bound, *self.values}):
            table.setdefault(skeleton(name), []).append(name)
        return table

    def _make_known(self, name: str) -> None:
        self.ready.pop(name, None)
        if name not in self and "_by_skeleton" in vars(self):
            self._by_skeleton.setdefault(skeleton(name), []).append(name)
