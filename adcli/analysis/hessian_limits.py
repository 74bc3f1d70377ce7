"""Second derivatives from the definition, for the inputs that move a kink, a jump or an edge.

`auto` gives the true first derivatives at the point and at points a tiny step away, and the entry
is the limit of their difference quotients. Nothing is assumed about symmetry: at such a point the
two mixed partials may differ, or only one may exist.
"""

import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from functools import cached_property
from typing import Literal

from flint import arb

from adcli.analysis import hessian_notes as notes
from adcli.analysis.answer import Answer
from adcli.analysis.grafting import graft
from adcli.arithmetic.ball import NAN, ZERO, Ball, precision
from adcli.arithmetic.enclosure import BALLS, Enclosure, Referee
from adcli.arithmetic.rounding import Rounder, bits_for
from adcli.autodiff import local_partials
from adcli.autodiff.derived import Derivation
from adcli.autodiff.jacobian import input_nodes
from adcli.diagnostics import Number, Span, is_given
from adcli.engines import Problem, Result, Settings
from adcli.engines.auto import Auto
from adcli.engines.auto.faults import arguments_used
from adcli.engines.auto.probe import _slow_limit, is_infinite
from adcli.graph import Builder, Graph, Point
from adcli.graph.primitives import ADD, MUL, NEG, SUB

Slope = Ball | Literal["undefined", "kink"]
"""A ball, ±∞, or NaN if unsettled; or why the first derivative is missing on that side."""

_LEAST_BITS = 1024
_FIRST_STEP_DIGITS = 20
_SPARE_DIGITS = 50
_FINEST_PROBED_DIGITS = 300
"""`auto` takes a slope that it probes for 0 below 1e-346, so a finer step would lose it."""
_MANTISSA = Decimal("0.6180339887")  # a power of ten would land on the zeros of sin(pi/x)
_SIGNS = {ADD: (1, 1), SUB: (1, -1), NEG: (-1,)}
_EXACTLY = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)


def enclose(number: Number, digits: int) -> Ball:
    """A ball around the truth, given a number from `auto` with that many digits."""
    if isinstance(number, float) and not math.isfinite(number):
        return NAN
    return BALLS.constant(Decimal(number)) * (1 + arb(0, arb(10) ** (1 - digits)))


def _balls(graph: Graph, point: Point, bits: int, limit: int) -> list[Ball]:
    enclosure = Enclosure(graph, point, bits, Referee(graph, point, limit))
    return [enclosure[node] for node in range(len(graph))]


def rough_inputs(problem: Problem, bits: int, limit: int) -> dict[str, Span | None]:
    """Each input that moves an operation which may not be smooth here, with that operation."""
    graph = problem.graph
    bits = min(limit, max(bits, _LEAST_BITS))
    with precision(bits):
        values = _balls(graph, problem.point, bits, limit)
        partials = local_partials(graph, BALLS, values, input_nodes(graph, problem.wrt))

    live = {output for output in graph.outputs if values[output].is_finite()}
    blamed: dict[int, int] = {}
    for node in reversed(range(len(graph))):
        for position, argument in enumerate(graph.arguments[node]):
            partial = partials[node][position] if partials[node] else None
            if node in live and isinstance(partial, arb) and not partial.is_finite():
                blamed[argument] = node
            elif node in blamed:
                blamed.setdefault(argument, blamed[node])
        if node in live:
            live.update(arguments_used(graph, values.__getitem__, node))
    nodes = {name: graph.inputs.get(name) for name in problem.wrt}
    return {name: graph.span(blamed[node]) for name, node in nodes.items() if node in blamed}


class Limits:
    """The entries of one output's Hessian that involve a rough input."""

    def __init__(self, first: Answer, output: int, settings: Settings, deadline: float) -> None:
        self.problem = first.problem
        self.graph = first.problem.graph
        self.output = output
        self.name = self.graph.output_names[output]
        self.settings = settings
        self.deadline = deadline
        slopes = first.result.jacobian[output]
        self.rows = {x: i for i, x in enumerate(self.problem.wrt) if slopes[i] == slopes[i]}
        """The inputs whose first derivative exists."""
        stuck = (n for n in first.result.notes if n.slopes == (None, None))
        self.pinned = {note.input for note in stuck if note.output == self.name}
        """The inputs that cannot move at all without leaving the domain."""

    def entries(
        self, rough: Mapping[str, Span | None]
    ) -> Iterator[tuple[int, int, Number, notes.SecondNote]]:
        """The row, column, number and note of each that is not plainly 0."""
        for column, second in enumerate(self.problem.wrt if self.rows else ()):
            if second in self.pinned:
                for name, row in self.rows.items():
                    verdict = self._verdict((name, second), ["undefined"] * 2, rough.get(second))
                    yield row, column, *verdict
                continue
            part = self._part_with(second)
            names = [x for x in part.inputs if x in self.rows and (x in rough or second in rough)]
            if not names:
                continue
            point = {name: self.problem.point[name] for name in part.inputs}
            line = _Line(Problem(part, point, names), second, self.settings, self.deadline)
            for index, name in enumerate(names):
                slopes = [line.slope(index, side) for side in (-1, 1)]
                span = rough.get(second) or rough.get(name)
                yield self.rows[name], column, *self._verdict((name, second), slopes, span)

    @cached_property
    def _terms(self) -> dict[str, list[tuple[int, int]]]:
        """The output as a sum: for each input, the terms that have it, with their multiples."""
        graph = self.graph
        output = graph.outputs[self.output]
        multiples = Counter({output: 1})
        terms: dict[str, list[tuple[int, int]]] = {}
        for node in reversed(graph.ancestors([output])):
            if node not in multiples:
                continue
            op = graph.ops[node]
            if op in _SIGNS:
                for sign, argument in zip(_SIGNS[op], graph.arguments[node], strict=True):
                    multiples[argument] += sign * multiples[node]
                continue
            for leaf in graph.ancestors([node]):
                if leaf in graph.input_names:
                    terms.setdefault(graph.input_names[leaf], []).append((node, multiples[node]))
        return terms

    def _part_with(self, name: str) -> Graph:
        """The sum of the terms that an input moves. The others add nothing to its column."""
        builder, terms = Builder(), self._terms.get(name, [])
        total = builder.constant(0)
        copies = graft(builder, self.graph, [node for node, _ in terms])
        for copy, (_, multiple) in zip(copies, terms, strict=True):
            term = builder.apply(MUL, (builder.constant(multiple), copy))
            total = builder.apply(ADD, (total, term))
        return builder.finish([total], [self.name], source=self.graph.source)

    def _verdict(
        self, pair: notes.Pair, slopes: Sequence[Slope], span: Span | None
    ) -> tuple[Number, notes.SecondNote]:
        rounded = Rounder(self.settings.digits)
        left, right = (
            None if isinstance(s, str) else float(s) if is_infinite(s) else rounded(s)
            for s in slopes
        )
        if left != left or right != right:
            return math.nan, notes.about_entry(self.name, pair, math.nan, span)

        finite = [slope for slope in slopes if not isinstance(slope, str) and slope.is_finite()]
        is_edge = any(isinstance(slope, str) and slope == "undefined" for slope in slopes)
        if len(finite) == 1 and is_edge:
            return rounded(finite[0]), notes.about_edge(self.name, pair, (left, right), span)
        if len(finite) < 2 or not finite[0].overlaps(finite[1]):
            return math.nan, notes.about_slopes(self.name, pair, (left, right), span)
        number = rounded(finite[1])
        describe = notes.about_estimate if is_given(number) else notes.about_entry
        return number, describe(self.name, pair, number, span)


class _Line:
    """The first derivatives of a problem's one output, as one input moves."""

    def __init__(self, problem: Problem, name: str, settings: Settings, deadline: float) -> None:
        self.problem = problem
        self.name = name
        self.settings = settings
        self.deadline = deadline
        self._results: dict[Decimal, Result | None] = {}

    def slope(self, index: int, side: int) -> Slope:
        if time.monotonic() > self.deadline:
            return NAN
        if self._digits > self.settings.max_bits // 4:
            return NAN
        with precision(bits_for(self._digits)):
            *coarse, before, last = self._step_digits
            quotients: list[Ball] = [self._quotient(index, side, d) for d in (before, last)]
            if any(isinstance(quotient, str) for quotient in quotients):
                return quotients[1] if quotients[0] is quotients[1] else NAN
            if quotients[1].is_finite() and quotients[1].contains(0):
                return ZERO
            bits = bits_for(self.settings.digits)
            gap = abs(quotients[1] - quotients[0])
            if gap < abs(quotients[1]) * arb((1, -bits - 8)):
                return quotients[1] + arb(0, gap.abs_upper())
            quotients[:0] = [self._quotient(index, side, digits) for digits in coarse]
            if any(isinstance(quotient, str) for quotient in quotients):
                return NAN
            return _slow_limit(quotients, bits)

    @cached_property
    def _scale(self) -> int:
        """In digits, how far from 1 a product of two of the quantities involved can be."""
        derivation = Derivation(self.problem.graph, self.problem.wrt)
        outputs = [*derivation.values, *derivation.jacobian[0]]
        graph = derivation.graph(outputs, [""] * len(outputs))
        limit = self.settings.max_bits
        balls = _balls(graph, self.problem.point, min(limit, _LEAST_BITS), limit)
        sizes = (abs(abs(ball).log()) for ball in balls if ball.is_finite() and ball != 0)
        largest = max((float(size) for size in sizes if size.is_finite()), default=0.0)
        return 2 * math.ceil(min(largest, limit) / math.log(10))

    @cached_property
    def _step_digits(self) -> list[int]:
        """Four steps, too short to pass over any feature, each the square of the last in scale."""
        first = max(_FIRST_STEP_DIGITS, (self.settings.digits or 0) // 3)
        return [self._scale + first * 2**k for k in range(4)]

    @cached_property
    def _digits(self) -> int:
        return self._step_digits[-1] + self._scale + _SPARE_DIGITS + (self.settings.digits or 0)

    def _quotient(self, index: int, side: int, step_digits: int) -> Slope:
        step = _EXACTLY.scaleb(side * _MANTISSA, -step_digits)
        base, moved = self._at(Decimal(0)), self._at(step)
        if base is None or moved is None:
            return NAN
        name = self.problem.wrt[index]
        kinds = {note.kind for note in moved.notes if note.input in (None, name)}
        if "undefined" in kinds:
            return "undefined"
        if "kink" in kinds:
            return "kink"
        if kinds & {"estimated", "one_sided"} and step_digits > _FINEST_PROBED_DIGITS:
            return NAN
        here, there = (enclose(r.jacobian[0][index], self._digits) for r in (base, moved))
        return (there - here) / BALLS.constant(step)

    def _at(self, step: Decimal) -> Result | None:
        """None once time is up."""
        if step not in self._results:
            left = self.deadline - time.monotonic()
            point = {**self.problem.point, self.name: moved_by(self.problem.point[self.name], step)}
            settings = replace(self.settings, digits=self._digits, timeout=left)
            problem = replace(self.problem, point=point)
            self._results[step] = Auto().differentiate(problem, settings) if left > 0 else None
        return self._results[step]


def moved_by(value: Decimal | Graph, step: Decimal) -> Decimal | Graph:
    """One value of a point, plus a step, exactly."""
    if not step:
        return value
    if isinstance(value, Decimal):
        return _EXACTLY.add(value, step)
    builder = Builder()
    total = builder.apply(ADD, (*graft(builder, value, value.outputs), builder.constant(step)))
    return builder.finish([total], value.output_names, source=value.source)
