"""Second derivatives: the Jacobian of the graph of first derivatives.

Entry [i][j] is the slope, along input j, of the derivative with respect to input i.

That graph is the true gradient only where the function is smooth: it has forgotten `floor`, the
conditions and the domains. So the function is asked first. The inputs that move none of its kinks
go through the derived graph, and the others through `hessian_limits`.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from adcli.analysis.answer import Answer, is_complete
from adcli.analysis.exact import ExactValues, exact_values
from adcli.analysis.formulas import jacobian_formulas
from adcli.analysis.grafting import graft
from adcli.analysis.hessian_limits import Limits, rough_inputs
from adcli.analysis.hessian_notes import SecondNote, about_entry, about_row
from adcli.autodiff.derived import Derivation
from adcli.diagnostics import InputError, Note, Number, is_given
from adcli.engines import Problem, Settings, registry
from adcli.engines.auto import Auto
from adcli.graph import Builder, Graph

MOST_ENTRIES = 10_000_000

Matrix = list[list[Number]]


@dataclass(frozen=True)
class Hessian:
    first: Answer
    """The values and the Jacobian."""
    matrices: Sequence[Matrix]
    """One for each output. An entry that does not exist, or was not settled, is NaN."""
    notes: Sequence[Note]
    is_smooth: bool
    """Whether the point is clear of every kink, jump, branch and domain's edge."""

    @property
    def rows(self) -> Matrix:
        return [row for matrix in self.matrices for row in matrix]

    @property
    def is_complete(self) -> bool:
        return is_complete(replace(self.first.result, jacobian=self.rows), self.notes)


def refuse_too_many(graph: Graph, wrt: Sequence[str]) -> None:
    count = len(graph.outputs) * len(wrt) ** 2
    if count > MOST_ENTRIES:
        message = f"the Hessian would have {count:,} entries, and the limit is {MOST_ENTRIES:,}"
        raise InputError(message, help="choose fewer inputs with --wrt")


def gradient_graph(graph: Graph, wrt: Sequence[str], with_values: bool = False) -> Graph:
    """Its outputs are the first derivatives, row by row, after the function's own if wanted."""
    derivation = Derivation(graph, wrt)
    outputs = [entry for row in derivation.jacobian for entry in row]
    names = [f"d{output}/d{name}" for output in graph.output_names for name in wrt]
    if with_values:
        outputs, names = [*derivation.values, *outputs], [*graph.output_names, *names]
    return replace(derivation.graph(outputs, names), branches={})


def hessian_formulas(graph: Graph, wrt: Sequence[str], timeout: float) -> Graph:
    """Its outputs are the Jacobian's entries and then the Hessian's, row by row."""
    refuse_too_many(graph, wrt)
    first = jacobian_formulas(graph, wrt, registry.DEFAULT, timeout)
    second = jacobian_formulas(first, wrt, registry.DEFAULT, timeout)
    builder = Builder()
    outputs = [*graft(builder, first, first.outputs), *graft(builder, second, second.outputs)]
    return builder.finish(outputs, [""] * len(outputs))


def exact_hessian(problem: Problem, timeout: float) -> ExactValues | None:
    """Its `jacobian` has the Jacobian's rows and then the Hessian's."""
    graph = problem.graph
    extended = gradient_graph(graph, problem.wrt, with_values=True)
    exact = exact_values(replace(problem, graph=extended), "forward", timeout)
    if exact is None:
        return None
    moved = dict(zip(graph.outputs, extended.outputs, strict=False))
    values = [exact.values[moved[node]] if node in moved else None for node in range(len(graph))]
    return replace(exact, values=values, passes=())


def find_hessian(problem: Problem, settings: Settings, notes: Sequence[Note] = ()) -> Hessian:
    """Every entry true to its last digit, or else NaN with a note. `notes` are put first."""
    graph, wrt = problem.graph, problem.wrt
    refuse_too_many(graph, wrt)
    deadline = time.monotonic() + settings.timeout
    result = Auto().differentiate(problem, settings)
    first = Answer(problem, registry.DEFAULT, result, [*notes, *result.notes])

    rough = rough_inputs(problem, result.cost.bits or 0, settings.max_bits)
    matrices: list[Matrix] = [
        [[0.0 if slope == slope else math.nan] * len(wrt) for slope in row]
        for row in result.jacobian
    ]
    found = list(_missing_rows(first))
    smooth = [index for index, name in enumerate(wrt) if name not in rough]
    if smooth:
        found += _fill_smooth(first, settings, smooth, matrices)
    for output, matrix in enumerate(matrices if rough else ()):
        for row, column, number, note in Limits(first, output, settings, deadline).entries(rough):
            matrix[row][column] = number
            found.append(note)
    is_smooth = not rough and all(note.kind != "branch" for note in result.notes)
    return Hessian(first, matrices, [*first.notes, *found], is_smooth)


def _missing_rows(first: Answer) -> Iterator[SecondNote]:
    for note in first.result.notes:
        if note.kind in ("kink", "undecided") and note.input is not None:
            yield about_row(note, first.problem.wrt)


def _fill_smooth(
    first: Answer, settings: Settings, indices: Sequence[int], matrices: Sequence[Matrix]
) -> list[SecondNote]:
    """Writes the entries among the inputs at `indices`, and gives the notes on them."""
    problem = first.problem
    names = [problem.wrt[index] for index in indices]
    derived = gradient_graph(problem.graph, names)
    result = Auto().differentiate(Problem(derived, problem.point, names), settings)

    notes = []
    rows = iter(result.jacobian)
    for output, matrix in enumerate(matrices):
        for row in indices:
            entries = next(rows)
            slope = first.result.jacobian[output][row]
            if slope != slope:
                continue
            for column, entry in zip(indices, entries, strict=True):
                matrix[row][column] = entry
            if not all(map(is_given, entries)):
                name = problem.graph.output_names[output]
                notes += [
                    about_entry(name, (problem.wrt[row], second), entry)
                    for second, entry in zip(names, entries, strict=True)
                    if not is_given(entry)
                ]
    return notes
