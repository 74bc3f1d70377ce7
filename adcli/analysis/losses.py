"""Where floating point lost its digits.

The graph is run in floats and in balls side by side. A suspect is a step whose result has fewer
correct digits than what went into it. The culprit is the one whose true value mends the most.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from adcli.analysis.accuracy import relative_error
from adcli.analysis.safer_forms import Rewrite, rewrites, rewritten
from adcli.arithmetic.ball import ONE, Balls, precision
from adcli.arithmetic.enclosure import input_balls
from adcli.arithmetic.narrow import Format, floats_of
from adcli.arithmetic.rounding import Rounder
from adcli.autodiff.evaluation import evaluate
from adcli.autodiff.jacobian import input_nodes, shown_nodes
from adcli.autodiff.sweeps import local_partials, reverse_sweep
from adcli.diagnostics import Number, Span, correct_digits, counted, is_finite
from adcli.engines import Problem, Result
from adcli.functions.primitives import ADD, SUB, WHERE
from adcli.graph import Graph

_NOTICEABLE = 3
"""Digits, in float64."""
_MOST_SUSPECTS = 8
_MOST_NODES_REWRITTEN = 5000


@dataclass(frozen=True)
class Loss:
    message: str
    span: Span | None
    help: str | None = None


class Score(NamedTuple):
    """Correct digits, or -1 for a NaN."""

    worst_derivative: int
    value: int


class Losses:
    def __init__(self, problem: Problem, truth: Result, format: Format) -> None:
        self.problem, self.truth, self.format = problem, truth, format
        self.graph, self.m = problem.graph, floats_of(format)
        self.bits = bits = max(2 * (truth.cost.bits or 0), 512)
        self.noticeable = max(1, format.share_of(_NOTICEABLE))
        self.inputs = {name: self.m.constant(x) for name, x in problem.floats.items()}
        self.floats = evaluate(self.graph, self.m, self.inputs)
        with precision(bits):
            inputs = input_balls(self.graph, problem.point, bits, bits)
            self.balls = evaluate(self.graph, Balls(), inputs)
        self.behind = cache(self._behind)

    def _behind(self, row: int) -> Loss | None:
        """The main loss behind an output and its derivatives, if one step is to blame."""
        output = self.graph.outputs[row]
        found, is_sure = self._in_values(row)
        found = found if is_sure else self._in_adjoints(output) or found
        if found is None:
            return None
        return Loss(f"in {self.format.name}, {found.message}", found.span, self._advice(row))

    def own_digits(self, row: int, column: int | None) -> int:
        """Those of adcli's reverse mode, in a value or in the worst of its derivatives."""
        score = self._score(row, self.graph, self.floats)
        return score.value if column is None else score.worst_derivative

    def flipped(self, row: int) -> int | None:
        """The first test or kink at which the floats take another side than the true numbers."""
        graph = self.graph
        for node in graph.ancestors([graph.outputs[row]]):
            op, arguments = graph.ops[node], graph.arguments[node]
            if op and op.is_step:
                got, true = self.floats[node], self._true(self.balls[node])
            elif op and op.switch:
                terms = list(zip(op.switch, arguments, strict=False))
                in_floats = sum(weight * self.floats[x] for weight, x in terms)
                with precision(self.bits):
                    in_balls = sum(weight * self.balls[x] for weight, x in terms)
                got, true = ((x > 0) - (x < 0) for x in (in_floats, self._true(in_balls)))
            else:
                continue
            if got != true and not (math.isnan(got) or math.isnan(true)):
                return node
        return None

    def on_branch_not_taken(self, row: int) -> Loss | None:
        """A library passes 0 into such a branch, where adcli passes nothing. 0·NaN is NaN."""
        graph, output = self.graph, self.graph.outputs[row]
        moving = shown_nodes(graph, self.problem.wrt, "reverse")
        partials = local_partials(graph, self.m, self.floats, moving)
        adjoints = reverse_sweep(graph, partials, {output: 1.0})
        for node in graph.ancestors([output]):
            if adjoints[node] is None and not all(math.isfinite(x or 0) for x in partials[node]):
                message = (
                    f"{graph.quote(node)} has no finite slope on the branch that is not taken, "
                    "and the library multiplies that by 0"
                )
                return Loss(message, graph.span(node), self._guard(node))
        return None

    def _guard(self, node: int) -> str:
        graph, advice = self.graph, "keep its argument harmless where it is not used"
        choices = (k for k, op in enumerate(graph.ops) if op is WHERE and k > node)
        where = next((k for k in choices if node in graph.ancestors(graph.arguments[k][1:])), None)
        if where is None or graph.span(where) == graph.span(node):  # it is inside a function
            return advice
        test, taken = graph.arguments[where][0], self.floats[graph.arguments[where][0]]
        varies = graph.varying(self.problem.wrt)
        argument = graph.quote([x for x in graph.arguments[node] if varies[x]][-1])
        sides = f"0.5, {argument}" if taken else f"{argument}, 0.5"
        return f"{advice}, with a second where: write where({graph.quote(test)}, {sides}) inside it"

    def _true(self, ball: Any) -> Number:
        with precision(self.bits):
            return Rounder()(ball)

    def _digits(self, got: float | None, ball: Any) -> int:
        truth = self._true(ball)
        error = 0.0 if math.isnan(truth) else relative_error(got or 0.0, truth)
        return min(correct_digits(error), self.format.digits)

    def _score(self, row: int, graph: Graph, values: Sequence[float]) -> Score:
        output, wrt = graph.outputs[row], self.problem.wrt
        partials = local_partials(graph, self.m, values, input_nodes(graph, wrt))
        adjoints = reverse_sweep(graph, partials, {output: 1.0})
        slopes = (adjoints[graph.inputs[x]] or 0.0 if x in graph.inputs else 0.0 for x in wrt)
        truths = self.truth.values[row], *self.truth.jacobian[row]
        value, *others = (
            self._digits_of(got, true)
            for got, true in zip((values[output], *slopes), truths, strict=True)
        )
        return Score(min(others, default=self.format.digits), value)

    def _digits_of(self, got: float, true: Number) -> int:
        if not is_finite(true):
            return self.format.digits
        digits = correct_digits(relative_error(got, true)) if is_finite(got) else -1
        return min(digits, self.format.digits)

    def _with_true(self, suspect: int) -> list[float]:
        graph, values = self.graph, list(self.floats)
        values[suspect] = self.m.constant(float(self._true(self.balls[suspect])))
        for node in range(suspect + 1, len(graph)):
            if op := graph.ops[node]:
                values[node] = self.m.lookup(op)(*(values[x] for x in graph.arguments[node]))
        return values

    @cached_property
    def _value_digits(self) -> list[int]:
        return [self._digits(*pair) for pair in zip(self.floats, self.balls, strict=True)]

    def _in_values(self, row: int) -> tuple[Loss | None, bool]:
        """The likeliest suspect, and whether it is shown to matter."""
        graph, digits = self.graph, self._value_digits

        def lost(node: int) -> int:
            before = min((digits[a] for a in graph.arguments[node]), default=self.format.digits)
            return before - digits[node]

        nodes = graph.ancestors([graph.outputs[row]])
        suspects = sorted((x for x in nodes if lost(x) >= self.noticeable), key=lost, reverse=True)
        if not suspects:
            return None, False
        broken = [x for x in nodes if not is_finite(self.floats[x]) and self.balls[x].is_finite()]
        causes = set(graph.ancestors(broken[:1]))
        suspects = sorted(suspects, key=lambda x: x not in causes)[:_MOST_SUSPECTS]
        scores = {x: self._score(row, graph, self._with_true(x)) for x in suspects}
        node = max(scores, key=scores.__getitem__)
        is_gone = not 0 < abs(self.floats[node]) < math.inf
        is_sure = is_gone or scores[node] > self._score(row, graph, self.floats)
        if math.isinf(self.floats[node]):
            what = "overflows"
        elif graph.ops[node] in (ADD, SUB):
            what = f"loses {counted(lost(node), 'digit')} to cancellation"
        elif abs(self.floats[node]) < self.format.smallest and self.balls[node] != 0:
            is_tiny = abs(self.balls[node]) < self.format.smallest
            what = "underflows" if is_tiny else "is rounded to 0"
        else:
            what = f"magnifies a rounding error and loses {counted(lost(node), 'digit')}"
        return Loss(f"{graph.quote(node)} {what}", graph.span(node)), is_sure

    def _in_adjoints(self, output: int) -> Loss | None:
        graph, inputs = self.graph, input_nodes(self.graph, self.problem.wrt)
        partials = local_partials(graph, self.m, self.floats, inputs)
        floats = reverse_sweep(graph, partials, {output: 1.0})
        with precision(self.bits):
            partials = local_partials(graph, Balls(), self.balls, inputs)
            balls = reverse_sweep(graph, partials, {output: ONE})

        nodes = graph.ancestors([output])
        digits = {node: self._digits(floats[node], balls[node]) for node in nodes}
        users = {n: sorted(digits.keys() & graph.users[n]) for n in nodes[:-1]}
        lost = {node: min(digits[user] for user in users[node]) - digits[node] for node in users}
        node = max(lost, key=lost.__getitem__, default=output)
        if lost.get(node, 0) < self.noticeable:
            return None
        user = users[node][-1]
        if len(users[node]) > 1 and math.isfinite(floats[node] or 0.0):
            user = self._where_they_meet(users[node], nodes)
            what = f"the chain rule's terms for {graph.quote(node)} cancel in {graph.quote(user)}"
        else:
            what = f"the derivative of {graph.quote(user)} loses {counted(lost[node], 'digit')}"
        return Loss(what, graph.span(user))

    def _where_they_meet(self, starts: Sequence[int], nodes: Sequence[int]) -> int:
        """The first node that is computed from them all."""
        reached = {start: 1 << k for k, start in enumerate(starts)}
        for node in nodes:
            for argument in self.graph.arguments[node]:
                reached[node] = reached.get(node, 0) | reached.get(argument, 0)
        return next(node for node in nodes if reached.get(node, 0).bit_count() == len(starts))

    def _advice(self, row: int) -> str | None:
        """The fewest rewrites that do as well as all of them, if they win any digits back."""
        graph = self.graph

        def score(chosen: Sequence[Rewrite]) -> Score:
            safer = rewritten(graph, chosen)
            return self._score(row, safer, evaluate(safer, self.m, self.inputs))

        if len(graph) > _MOST_NODES_REWRITTEN:
            return None
        kept = rewrites(graph, graph.outputs[row])[:_MOST_SUSPECTS]
        before, after = score([]), score(kept)
        for rewrite in list(kept):
            if (without := score(fewer := [x for x in kept if x is not rewrite])) >= after:
                kept, after = fewer, without
        slope, value = (max(b, 0) - max(a, 0) for a, b in zip(before, after, strict=True))
        if min(after) < 0 or min(slope, value) < 0 or max(slope, value) < self.noticeable:
            return None
        advice = " and ".join(dict.fromkeys(rewrite.advice(graph) for rewrite in kept))
        won = f"{counted(slope or value, 'digit')} of the {'derivative' if slope else 'value'}"
        if slope and value:
            won += f" and {value} of the value"
        return f"write {advice}, which here wins back {won}"
