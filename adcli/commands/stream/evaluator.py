"""Values and Jacobians for columns of points, each with ten right digits or a remark.

The kernel answers the rows that it can vouch for. The few others are redone from their decimal
text. Python code has a kernel for each path through its branches.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, product, starmap

import numpy as np

from adcli.analysis.convergence import convergence_notes
from adcli.analysis.jumps import cut_notes
from adcli.analysis.peaks import peak_notes
from adcli.analysis.task import check_entries
from adcli.analysis.witness import Witness
from adcli.arithmetic.array import Array
from adcli.arithmetic.bounded import Bounded
from adcli.arithmetic.error_bounds import BOUNDED
from adcli.autodiff.evaluation import evaluate
from adcli.commands.stream.answers import Answers, Remark
from adcli.commands.stream.kernel import Kernel, result_count, rows_of
from adcli.commands.stream.model import BoundModel
from adcli.commands.stream.rows import Row, RowSolver
from adcli.diagnostics import InputError, Note, is_finite
from adcli.engines import Problem, Result, Settings, registry
from adcli.engines.protocol import nearest_double
from adcli.graph import Graph
from adcli.parser.numerals import exact_value
from adcli.tables.doubles import Column

LEAST_DIGITS = 10
_MOST_KERNELS = 32
_MOST_SINGLE_USE = 8
"""In a batch, the paths that may turn out to serve one row before no more are derived."""
_WITNESSED_ROWS = 3
"""For each path in a batch. If one has a mismatch, every row on that path is redone."""
_MOST_REMEMBERED = 50_000
"""Numbers of redone rows. Data that meets a kink tends to meet it again and again."""


class Evaluator:
    def __init__(
        self,
        model: BoundModel,
        graph: Graph,
        supplied: Sequence[str],
        engine: str = registry.DEFAULT,
        settings: Settings = Settings(),  # noqa: B008 (frozen)
        order: int = 1,
    ) -> None:
        """`graph` is the model's at any point, and `supplied` names the columns to come."""
        self.graph = graph
        self.fixed = model.fixed
        self.notes: Sequence[Note]
        self.wrt, self.notes = model.wrt(graph, supplied)
        self.notes = [*self.notes, *graph.notes, *cut_notes(graph, self.wrt)]
        self._function = model.function
        self._order = order
        check_entries(
            "Hessian" if order > 1 else "Jacobian", len(graph.outputs) * len(self.wrt) ** order
        )
        self._solver = RowSolver(engine, settings, order)
        self._kernels = [] if graph.is_opaque else [Kernel(graph, self.wrt, order)]
        self.width = result_count(graph, self.wrt, order)
        self._remembered: dict[tuple[str, ...], Row] = {}

        # The margin covers the rounding of the bound itself, and of the digits shown.
        self._tolerance = 10.0 ** -max(settings.digits or 0, LEAST_DIGITS) / 4
        if not self._solver.is_auto:
            self._tolerance = self._solver.expected_error / 2
        self._fixed_doubles = {name: nearest_double(name, x) for name, x in self.fixed.items()}
        with np.errstate(all="ignore"):
            self._fixed_bounded = {name: _constant(value) for name, value in self.fixed.items()}

    def names(self, outputs: Sequence[str]) -> list[str]:
        """The heading of each result, given the outputs' own."""
        orders = (product(outputs, *[self.wrt] * k) for k in range(1, self._order + 1))
        return [*outputs, *("d" + "/d".join(place) for place in chain(*orders))]

    def answer(
        self, columns: Mapping[str, Column], count: int, bad_rows: Mapping[int, str]
    ) -> Answers:
        """`bad_rows` gives the reason for each row that has no point."""
        remarks = {row: Remark(fault) for row, fault in bad_rows.items()}
        answers = Answers(np.full((self.width, count), np.nan), remarks)
        wanted = np.ones(count, bool)
        wanted[list(bad_rows)] = False
        is_sure = np.zeros(count, bool)
        with np.errstate(all="ignore"):
            inputs = {name: Bounded.rounded(x.values, x.is_exact) for name, x in columns.items()}
            pending = np.flatnonzero(wanted)
            for kernel in self._kernels_for(columns, lambda: pending):  # noqa: B023
                rows = slice(None) if len(pending) == count else pending
                given = {name: rows_of(x, rows) for name, x in inputs.items()}
                found = kernel.estimate(self._fixed_bounded | given, len(pending), self._tolerance)
                answers.numbers[:, rows] = found.numbers
                is_sure[rows] = found.is_sure & found.is_on_branch
                if self._function and len(sure := pending[is_sure[pending]]):
                    is_sure[sure] = self._confirmed(kernel.graph, columns, sure, answers)
                pending = pending[~found.is_on_branch]

        redone = wanted & ~is_sure if self._solver.is_auto else wanted
        for row in np.flatnonzero(redone).tolist():
            nearly = answers.numbers[:, row].tolist() if is_sure[row] else None
            _enter(answers, row, self._redo(columns, row, nearly))
        return answers

    def _kernels_for(
        self, columns: Mapping[str, Column], pending: Callable[[], Array]
    ) -> Iterator[Kernel]:
        """The known kernels, and then one for the path of a row that is still pending."""
        for kernel in self._kernels:
            if not len(pending()):
                return
            yield kernel
        single_use, has_paths = 0, self._function and self._kernels
        while has_paths and single_use < min(len(pending()), _MOST_SINGLE_USE):
            before = len(pending())
            point = {name: float(x.values[pending()[single_use]]) for name, x in columns.items()}
            try:
                graph = self._graph_at(point)
            except InputError:
                graph = None
            if graph is None or graph.is_opaque:
                single_use += 1
                continue
            kernel = Kernel(graph, self.wrt, self._order)
            yield kernel
            single_use += before - len(pending()) < 2
            if len(pending()) < before:
                self._kernels = [kernel, *self._kernels[: _MOST_KERNELS - 1]]

    def _confirmed(
        self, graph: Graph, columns: Mapping[str, Column], rows: Array, answers: Answers
    ) -> Array:
        """Where Python code bears a kernel out: each row's values, and a few rows' slopes."""
        assert self._function is not None
        size, settings = len(graph.outputs), self._solver.settings
        for row in set(rows[np.linspace(0, len(rows) - 1, _WITNESSED_ROWS, dtype=int)]):
            problem = self._problem(graph, {n: Decimal(x.values[row]) for n, x in columns.items()})
            ends = [size, size * (1 + len(self.wrt))]
            values, slopes, second = np.split(answers.numbers[:, row], ends)
            result = Result(values.tolist(), slopes.reshape(size, -1).tolist())
            witness = Witness(problem, settings)
            matrices = second.reshape(-1, len(self.wrt), len(self.wrt)).tolist()
            notes = chain(*starmap(witness.second_order, enumerate(matrices)))
            limits = convergence_notes, peak_notes
            notes = chain(notes, *(find(problem, settings, self._order) for find in limits))
            if witness.first_order(result, estimates=False).notes or any(notes):
                return np.zeros(len(rows), bool)
        table = {name: [x] * len(rows) for name, x in self._fixed_doubles.items()}
        table |= {name: column.values[rows].tolist() for name, column in columns.items()}
        found = [x if len(x) == size else [math.nan] * size for x in self._function.run_all(table)]
        return np.isclose(found, answers.numbers[:size, rows].T, 4 * self._tolerance, 0).all(1)

    def _problem(self, graph: Graph, point: Mapping[str, Decimal]) -> Problem:
        code = (self._function.trace, self._function.run) if self._function else (None, None)
        return Problem(graph, {**self.fixed, **point}, self.wrt, *code)

    def _graph_at(self, point: Mapping[str, float]) -> Graph:
        if self._function is None:
            return self.graph
        graph = self._function.trace({**self._fixed_doubles, **point})
        if list(graph.output_names) != list(self.graph.output_names):
            raise InputError("the function returns other outputs here than for the first row")
        return graph

    def _redo(self, columns: Mapping[str, Column], row: int, nearly: Sequence[float] | None) -> Row:
        texts = tuple(column.text(row) for column in columns.values())
        if texts not in self._remembered:
            if len(self._remembered) * (self.width + len(texts)) > _MOST_REMEMBERED:
                self._remembered.clear()
            try:
                point = {n: exact_value(t, "", (0, 0)) for n, t in zip(columns, texts, strict=True)}
                graph = self._graph_at({name: float(x) for name, x in point.items()})
                problem = self._problem(graph, point)
                self._remembered[texts] = self._solver.solve(problem, nearly)
            except InputError as error:
                return [math.nan] * self.width, Remark(f"bad row: {error.message}")
        return self._remembered[texts]


def _constant(value: Decimal | Graph) -> Bounded:
    if isinstance(value, Decimal):
        return BOUNDED.constant(value)
    return evaluate(value, BOUNDED, {})[value.outputs[0]]


def _enter(answers: Answers, row: int, solved: Row) -> None:
    numbers, remark = solved
    answers.numbers[:, row] = [float(x) + 0.0 if is_finite(x) else math.nan for x in numbers]
    for result, number in enumerate(numbers):
        if isinstance(number, Decimal) and 0 < abs(float(number)) < math.inf:
            answers.decimals[result, row] = number
    if remark is not None:
        answers.remarks[row] = remark
