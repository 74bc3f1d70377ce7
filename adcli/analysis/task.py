"""What the user asked for, read and checked: a function, perhaps a point, and the columns."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import redirect_stderr
from decimal import Decimal
from io import StringIO
from itertools import chain, filterfalse
from typing import TYPE_CHECKING, NamedTuple

from adcli import parser
from adcli.diagnostics import InputError, Note, is_finite
from adcli.engines import Problem
from adcli.engines.protocol import nearest_double
from adcli.graph import Graph, Point
from adcli.graph.names import arrays, item_name, shape_option
from adcli.graph.taps import tapped
from adcli.parser.names import skeleton
from adcli.parser.points import PointText
from adcli.parser.reading import read_question

if TYPE_CHECKING:
    from adcli.parser.full.shapes import Given
    from adcli.tracing.program.function import TracedFunction

Vectors = Mapping[str, Sequence[Decimal]]

MOST_ENTRIES = 10_000_000
_MOST_UNUSED_NAMED = 100


class Task(NamedTuple):
    graph: Graph
    point: Point | None
    wrt: Sequence[str]
    notes: Sequence[Note]
    function: "TracedFunction | None" = None
    given: "Given | None" = None
    """What is known of the formula's arrays, if it is in the full language."""

    @property
    def has_point(self) -> bool:
        """A constant needs none."""
        return self.point is not None or not self.graph.inputs

    def graph_at(self, point: Mapping[str, float]) -> Graph | None:
        """Python code is traced again. None if it raises there, or returns other outputs."""
        try:
            with redirect_stderr(StringIO()):  # its prints and warnings are not the point's
                graph = self.function.trace(point) if self.function else self.graph
        except InputError:
            return None
        return graph if graph.output_names == self.graph.output_names else None

    def with_sizes(self, what: str) -> "Task":
        """For what is written out element by element, and so cannot hold for any size."""
        graph = self.graph.written
        shapes = {name: shape for name, shape in graph.input_shapes.items() if shape}
        if letters := [graph.letters[n] for x in shapes.values() for n in x if n in graph.letters]:
            example = shape_option(shapes)
            hint = f'give sizes as numbers, as in --shape "{example}"; mend any wrong guess'
            raise InputError(f"{what} cannot be written for any size {letters[0]}", help=hint)
        return self

    def posed(self, graph: Graph, point: Point) -> Problem:
        """At any point, with the graph that holds there."""
        if (f := self.function) is None:
            return Problem(graph, point, self.wrt)
        return Problem(graph, point, self.wrt, f.trace, f.run, f.on_tensors, f.run_tightened)

    def problem(self) -> Problem:
        """For the commands that need a point."""
        if not self.has_point:
            taps = set(tapped(self.graph))
            example = ",".join([f"{x}=1" for x in self.graph.inputs if x not in taps][:3])
            raise InputError("a point is needed", help=f"give one, as in --at {example}")
        parser.require_values(self.graph, self.point or {}, tapped(self.graph), self.notes)
        problem = self.posed(self.graph, self.point or {})
        for name, formula in (self.point or {}).items():
            if isinstance(formula, Graph):
                nearest_double(name, formula)  # refuses a value such as ln(-1)
        for name, value in problem.tapped_doubles.items():
            if not is_finite(value):
                raise InputError(f"--wrt names {name}, which has no value here that float64 holds")
        return problem


def formula_task(
    text: str,
    at: Sequence[PointText] = (),
    wrt: str | None = None,
    also_bound: Collection[str] = (),
    data: Vectors | None = None,
    shapes: str | None = None,
) -> Task:
    """`also_bound` names variables whose values will come from elsewhere.

    The vectors in `data` are constants, unless `wrt` names them.
    """
    asked = None if wrt is None else parser.parse_names(wrt)
    (graph, point, notes), given = read_question(text, at, also_bound, asked or (), shapes, data)
    if data and not graph.inputs:
        raise _nothing_varies()
    return task_for(graph, point, asked, notes, {})._replace(given=given)


def items_of(data: Vectors) -> dict[str, Decimal]:
    return {item_name(name, k): x for name, vector in data.items() for k, x in enumerate(vector)}


def task_for(
    graph: Graph,
    point: Point | None,
    asked: Sequence[str] | None,
    notes: Sequence[Note],
    constants: Point,
) -> Task:
    known = list(filterfalse(constants.__contains__, graph.inputs if point is None else point))
    wrt = known if asked is None else columns_for(asked, graph, [*known, *constants])
    if constants and point is not None:
        point = {**point, **constants}
        if not wrt:
            raise _nothing_varies()
    check_entries("Jacobian", len(graph.output_names) * len(wrt))
    return Task(graph, point, wrt, [*notes, *unused_notes(graph, wrt), *_range_notes(point)])


def _nothing_varies() -> InputError:
    hint = "name columns with --wrt, or give parameters with --at"
    return InputError("the data is constant, and nothing else varies", help=hint)


def check_entries(matrix: str, count: int) -> None:
    if count > MOST_ENTRIES:
        message = f"the {matrix} would have {count:,} entries, and the limit is {MOST_ENTRIES:,}"
        raise InputError(message, help="choose fewer inputs with --wrt")


def _range_notes(point: Point | None) -> list[Note]:
    return [
        Note("overflow", f"the point's {name} is too large for float64", input=name)
        for name, value in (point or {}).items()
        if isinstance(value, Decimal) and value.adjusted() > 307 and not is_finite(value)
    ]


def columns_for(asked: Sequence[str], graph: Graph, known: Sequence[str]) -> list[str]:
    """The names of `--wrt`, as the point spells them. An array's stands for all its elements."""
    given = arrays(known := [*known, *tapped(graph)])
    same = given.keys() if given.keys() >= set(asked) else {*known, *given}
    restyled = {} if same >= set(asked) else {skeleton(name): name for name in same}
    asked = [name if name in same else restyled.get(skeleton(name), name) for name in asked]
    computed = {*graph.written.labels.values(), *graph.output_names}
    for name in asked:
        if name in computed and name not in graph.inputs and name not in same:
            message = f"--wrt names {name}, which the formula computes"
            raise InputError(message, help="differentiate with respect to an input")
    columns = (given[name].items if name in given else [name] for name in asked)
    return list(dict.fromkeys(chain.from_iterable(columns)))


def unused_notes(graph: Graph, wrt: Sequence[str]) -> list[Note]:
    """One for each name; or for a large array, one for all of it."""
    notes = []
    for name, items in arrays(name for name in wrt if name not in graph.inputs).values():
        if len(items) > _MOST_UNUSED_NAMED:
            message = (
                f"the formula never uses {len(items):,} items of {name}, so their columns are zero"
            )
            notes.append(Note("reading", message))
            continue
        for item in items:
            message = f"the formula never uses {item}, so its column is zero"
            hint = "indices count from 0" if item == item_name(name, 0) else None
            notes.append(Note("reading", message, input=item, help=hint))
    return notes
