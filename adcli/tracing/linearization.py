"""From the graph that a traced run built to a tape, and the two sweeps over it."""

import math
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from adcli.arithmetic import Arithmetic
from adcli.arithmetic.real import REAL
from adcli.autodiff.masked import LinearMap, Masked, unmasked
from adcli.autodiff.sweeps import forward_sweep, local_partials, reverse_sweep
from adcli.functions import Primitive
from adcli.functions.boxes import Box, primal, shape_of
from adcli.graph import Graph
from adcli.graph.order import post_order
from adcli.tracing.comparisons import logging_comparisons
from adcli.tracing.exceptions import quietly, raising_as_python
from adcli.tracing.operands import Traced

Node = Any
"""A Value or a Constant: it has `data`, an `op` and `operands`."""
Seeds = Iterable[tuple[Node, Any]]

_IDENTITY = LinearMap(lambda tangent: tangent, lambda adjoint: adjoint)
"""In place of the factor 1, which would copy an array."""


class Constant:
    """An operand that does not vary at the level of the operation that uses it."""

    __slots__ = ("data",)
    op = None
    operands = ()
    is_numpy = False

    def __init__(self, data: Any) -> None:
        self.data = data


class _ArrayPartials(Traced):
    """Local derivatives where values may be arrays: each is a factor or a linear map."""

    def __init__(self, makes_masks: bool) -> None:
        self.makes_masks = makes_masks

    def partial(self, op: Any, position: int, operands: Sequence[Any], result: Any) -> Any:
        if not isinstance(op, Primitive):
            import adcli.tracing.linear_maps as maps  # scalar code needs no NumPy

            return maps.linear_map(op, position, operands, result, self.makes_masks)
        if type(result) is float:
            return REAL.partial(op, position, operands, result)
        try:
            partial = super().partial(op, position, operands, result)
        except ZeroDivisionError:
            from numpy import float64  # which divides by zero as IEEE 754 says

            operands = [float64(x) if type(x) is float else x for x in operands]
            partial = super().partial(op, position, operands, result)
        if type(partial) is int and partial == 1:
            partial = _IDENTITY

        before, after = shape_of(operands[position]), shape_of(result)
        if partial is None or before == after:
            return partial
        import adcli.tracing.linear_maps as maps

        return maps.after_broadcasting(partial, before, after)

    def only_if(self, condition: Any) -> Any:
        if shape_of(condition):
            return Masked(self, condition, _IDENTITY)
        return super().only_if(condition)


_WITH_MASKS, _WITH_ZEROS = _ArrayPartials(True), _ArrayPartials(False)


def in_order(roots: Iterable[Node]) -> list[Node]:
    return post_order(roots, attrgetter("operands"))


class Linearization:
    """Nodes in topological order, with the local derivative on every edge that `inputs` feed."""

    def __init__(self, nodes: Sequence[Node], inputs: Iterable[Node]) -> None:
        self.index = {node: index for index, node in enumerate(nodes)}
        index_of = self.index.__getitem__
        self.graph = Graph(
            ops=[node.op for node in nodes],
            arguments=[tuple(map(index_of, node.operands)) for node in nodes],
            inputs={},
            constants={},
            outputs=(),
            output_names=(),
        )
        self.values, self.inputs = [node.data for node in nodes], list(map(index_of, inputs))
        kinds = set(map(type, self.values))
        self.is_nested = any(issubclass(kind, Box) for kind in kinds)
        self._linearize(
            REAL if kinds == {float} else _WITH_MASKS if self.is_nested else _WITH_ZEROS
        )

    def _linearize(self, m: Arithmetic[Any]) -> None:
        with quietly(), raising_as_python(False), logging_comparisons(None):
            self.m, self.partials = m, local_partials(self.graph, m, self.values, self.inputs)

    def jvp(self, tangents: Seeds, wanted: Sequence[Node]) -> list[Any]:
        return self._sweep(forward_sweep, tangents, wanted)

    def vjp(self, adjoints: Seeds, wanted: Sequence[Node]) -> list[Any]:
        return self._sweep(reverse_sweep, adjoints, wanted)

    def _sweep(self, sweep: Any, seeds: Seeds, wanted: Sequence[Node]) -> list[Any]:
        totals: dict[int, Any] = {}
        for node, seed in seeds:  # one node may be several outputs
            index = self.index[node]
            totals[index] = totals[index] + seed if index in totals else seed
        found = self._swept(sweep, totals, wanted)
        # An element that is never read has the adjoint 0. A mask does better only against 0·∞.
        if self.m is _WITH_ZEROS and any(map(_has_nan, found)):
            self._linearize(_WITH_MASKS)
            return self._swept(sweep, totals, wanted)
        return found

    def _swept(self, sweep: Any, seeds: dict[int, Any], wanted: Sequence[Node]) -> list[Any]:
        with quietly(), logging_comparisons(None):
            found = sweep(self.graph, self.partials, seeds)
            handed_out: set[int] = set()
            return [_for_caller(found[self.index[node]], node, handed_out) for node in wanted]


def _has_nan(derivative: Any) -> bool:
    plain = primal(derivative)
    return math.isnan(plain.sum() if shape_of(plain) else plain)


def _for_caller(derivative: Any, node: Node, handed_out: set[int]) -> Any:
    """The derivative as a float or an unshared array, with zeros where there is no dependence."""
    derivative = unmasked(derivative)
    if type(derivative) is float or isinstance(derivative, Box):
        return derivative
    shape = shape_of(node.data)
    if not shape:
        return 0.0 if derivative is None else float(derivative)
    import numpy as np

    if derivative is None:
        return np.zeros(shape)
    if derivative.base is not None or id(derivative) in handed_out:
        return derivative.copy()
    handed_out.add(id(derivative))
    return derivative
