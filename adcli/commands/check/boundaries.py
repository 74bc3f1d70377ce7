"""The boundaries between a graph's cases, and the side of each that a point is on.

A boundary is where some quantity, its margin, reaches a level: `a - b` reaches 0 in `max(a, b)`.
Sides are found in balls, so a point is never put on the wrong one by rounding.
"""

import functools
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from adcli.arithmetic.ball import Ball, precision
from adcli.arithmetic.deadline import Deadline
from adcli.arithmetic.enclosure import BALLS, Enclosure, TieBreaker, input_balls
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import Span
from adcli.functions import Primitive
from adcli.functions.entry import EDGES
from adcli.functions.primitives import MAX, MIN, MUL, POW, SUB
from adcli.graph import Builder, Graph, Point
from adcli.graph.grafting import graft

_BITS, _TIE_BITS = 256, 4096
_MODERATE = (0.01, 0.7, 3)
"""The least, a typical and the greatest size of argument at which functions curve most."""

Kind = Literal["switch", "equality", "step", "edge", "bump"]
"""A kink or an inequality; `==`; a jump of `floor`; the end of a domain, which is a corner if the
argument only touches it, as in `sqrt(x^2)`; or the moderate arguments of a smooth function, outside
which it may be too flat to test, as `exp(-1e4*(x - 50)^2)` is."""
BRANCHING: tuple[Kind, ...] = ("switch", "equality", "step")


class Boundary(NamedTuple):
    kind: Kind
    arguments: tuple[int, ...]
    """The position of the margin among the operation's arguments; or of two, to subtract."""
    level: float = 0.0


class Place(NamedTuple):
    """One boundary of one operation. It is the same in every trace of Python code."""

    is_in_claim: bool
    span: Span | None
    repeat: int
    """A loop meets one span many times."""
    boundary: Boundary


@dataclass(frozen=True)
class Position:
    """Where a point lies relative to a boundary that affects the result there."""

    graph: Graph
    node: int
    boundary: Boundary
    margin: float
    side: bool | None
    """A condition's outcome, a step's parity, or whether a bump's argument is moderate. Otherwise
    whether the margin is above the level, or None if it is at the level."""

    def margin_graph(self) -> Graph:
        builder, arguments = Builder(), self.graph.arguments[self.node]
        nodes = graft(builder, self.graph, [arguments[k] for k in self.boundary.arguments])
        return builder.finish([builder.apply(SUB, tuple(nodes))] if nodes[1:] else nodes, [""])

    def level(self, is_upward: bool) -> float:
        """The margin to aim for. A step has a boundary each way."""
        if self.boundary.kind == "step":
            return float(REAL.floor(self.margin)) + is_upward
        if self.boundary.kind == "bump":
            return math.copysign(_MODERATE[1], self.margin)
        return self.boundary.level

    def where(self, is_true: bool) -> str:
        """A side in words."""
        op, text = self.graph.ops[self.node], self.graph.quote(self.node)
        if op and op.compare and not re.search(r"\A(?:max|min)\(|%|//", text):  # a test inside it
            return f"where {text} is {'true' if is_true else 'false'}"
        return f"where {text} takes another branch"


@functools.cache
def _boundaries_of(op: Primitive) -> list[Boundary]:
    """Read off the operation's entry, so that a new function needs no rule here."""
    if op.switch or op.compare:
        kind: Kind = "switch" if op.switch else "equality"
        return [Boundary(kind, (0, 1) if op.compare or op.switch[1:] else (0,))]
    if op.needed_if or (op.symbol and op is not POW):
        return []
    if op.is_step:
        return [Boundary("step", (0,))]
    found = [Boundary("bump", (k,)) for k in range(op.arity)]
    for k, smooth in enumerate(op.smooth):
        for level in EDGES if op.arity == 1 else (0.0,):
            operands = [level] * op.arity
            is_rough = op is POW or (smooth and not smooth(REAL, *operands))
            if is_rough or (op.domain and op.domain.excludes(REAL, *operands)):
                found.append(Boundary("edge", (k,), level))
    return found[:-1] if op is POW else found  # only a power's base has an edge


def positions(
    graph: Graph, point: Point, is_claim: bool, deadline: Deadline
) -> dict[Place, Position] | None:
    """None if no output has a value at the point."""
    with precision(_BITS):
        values = _values(graph, point, deadline)
        defined = [output for output in graph.outputs if values[output].is_finite()]
        if not (defined or is_claim):
            return None
        live = _live(graph, values, [*(graph.outputs if is_claim else defined), *graph.branches])
        varies, repeats = graph.varying(graph.inputs), Counter[Span | None]()
        found = {}
        for node, op in enumerate(graph.ops):
            if op is None or not (boundaries := _boundaries_of(op)):
                continue
            span = graph.span(node)
            repeats[span] += 1
            if node in live and varies[node]:
                for position in _positions_at(graph, values, node, boundaries):
                    found[Place(is_claim, span, repeats[span], position.boundary)] = position
        return found


def _values(graph: Graph, point: Point, deadline: Deadline) -> list[Ball]:
    values = evaluate(graph, BALLS, input_balls(graph, point, _BITS, _TIE_BITS))
    if all(value.is_finite() for value in values):
        return values
    enclosure = Enclosure(TieBreaker(graph, point, _TIE_BITS, deadline), _BITS)
    enclosure.known.update((node, x) for node, x in enumerate(values) if x.is_finite())
    return [enclosure[node] for node in range(len(graph))]


def _live(graph: Graph, values: Sequence[Ball], roots: Sequence[int]) -> set[int]:
    """The nodes that affect the roots: not an untaken branch, nor what is multiplied by 0."""
    live = set(roots)
    for node in reversed(range(len(graph))):
        op, arguments = graph.ops[node], graph.arguments[node]
        if op is None or node not in live:
            continue
        operands = [values[argument] for argument in arguments]
        if op.needed_if:
            live.update(op.live(arguments, operands[0] == 1))
        elif op is MUL:
            live.update([a for a in arguments if values[a].is_zero()][:1] or arguments)
        elif op in (MAX, MIN):
            loser = 0 if values[node] != operands[0] else 1 if values[node] != operands[1] else None
            live.update(argument for k, argument in enumerate(arguments) if k != loser)
        else:
            live.update(arguments)
    return live


def _positions_at(
    graph: Graph, values: Sequence[Ball], node: int, boundaries: Sequence[Boundary]
) -> Iterator[Position]:
    op, operands = graph.ops[node], [values[argument] for argument in graph.arguments[node]]
    for boundary in boundaries:
        first, *second = (operands[k] for k in boundary.arguments)
        margin = first - sum(second)
        is_constant = not second and graph.arguments[node][boundary.arguments[0]] in graph.constants
        is_whole_power = op is POW and boundary.kind == "edge" and operands[1].is_integer()
        if is_constant or is_whole_power or not margin.is_finite():
            continue
        if op and op.compare and abs(float(margin)) == sys.float_info.max:
            continue  # a traced `isnan` tests the range of doubles, which is no place to sample
        side = True if margin > boundary.level else False if margin < boundary.level else None
        if op and op.compare:
            side = bool(values[node] == 1) if values[node].is_finite() else None
        elif boundary.kind == "step":
            side = bool((values[node] / 2).is_integer()) if values[node].is_finite() else None
        elif boundary.kind == "bump":
            side = _MODERATE[0] < abs(float(margin)) < _MODERATE[2]
        yield Position(graph, node, boundary, float(margin), side)
