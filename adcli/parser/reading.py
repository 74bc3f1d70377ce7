"""A formula and its point together: the point's names decide how the formula is read."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from adcli.diagnostics import InputError, NeedsShapes, Note
from adcli.graph import Graph, Point
from adcli.graph.names import array_name, is_item, item_name, item_names
from adcli.graph.taps import tapped
from adcli.parser.angles import in_degrees
from adcli.parser.building import build
from adcli.parser.named_values import left_out, overwritten, passed_over, renamed, set_names, to_tap
from adcli.parser.names import (
    SPELLED_OUT,
    is_letter,
    listed,
    nearest,
    shortened,
    skeleton,
    stem,
)
from adcli.parser.ordering import in_order_of_use
from adcli.parser.points import PointText, Values, read_values
from adcli.parser.statements import parse
from adcli.parser.syntax import Syntax
from adcli.parser.unshaped import arrays_as_scalars

if TYPE_CHECKING:
    from adcli.parser.full.shapes import Given

_MOST_CANDIDATES = 1000
_LEAST_DATA = 10_000
_MOST_NAMES_TRIED_AS_SCALARS = 2000


class Reading(NamedTuple):
    graph: Graph
    point: Point | None
    notes: list[Note]
    """How anything loosely typed was read."""


class Reader(Protocol):
    notes: list[Note]

    @property
    def arrays(self) -> Collection[str]: ...

    def parse(self, text: str, bound: Collection[str], may_guess: bool = False) -> Syntax: ...

    def build(
        self, syntax: Syntax, bound: Collection[str] = (), taps: Collection[str] = ()
    ) -> Graph: ...


class _ScalarReader:
    arrays = ()

    def __init__(self) -> None:
        self.notes: list[Note] = []

    def parse(self, text: str, bound: Collection[str], may_guess: bool = False) -> Syntax:
        return parse(text, bound, (), may_guess)

    build = staticmethod(build)


def parse_formula(text: str, bound: Collection[str] = (), wrt: Collection[str] = ()) -> Reading:
    """A scalar formula. The names in `bound` are variables, whatever else they could be.

    A named value in `wrt` is tapped.
    """
    syntax = in_order_of_use(parse(text, bound, may_guess=not bound), bound)
    graph = build(syntax, bound)
    if taps := to_tap(syntax, graph, wrt):
        graph = build(syntax, bound, taps)
    return Reading(graph, None, syntax.notes)


def read(text: str, at: Sequence[PointText] = (), also_bound: Iterable[str] = ()) -> Reading:
    """Reads a formula and the texts of its point. `also_bound` names further variables."""
    return read_question(text, at, also_bound)[0]


def read_question(
    text: str,
    at: Sequence[PointText],
    also_bound: Iterable[str],
    wrt: Collection[str] = (),
    shapes: str | None = None,
    data: Mapping[str, Sequence[Decimal]] | None = None,
) -> "tuple[Reading, Given | None]":
    """The reading; and what the full language was told, if the formula is in that.

    A named value in `wrt` is tapped. `shapes` is the text of `--shape`, and `data` has constant
    vectors.
    """
    large = _large_constants(at, wrt) if wrt else {}
    values, columns, data = read_values(at, large), set(also_bound), {**(data or {}), **large}
    items = [name for name in (*values.typed, *columns) if name[-1] == "]"]
    read_full = partial(_read_full, text, values, columns, items, wrt, shapes, data)
    count = len(items) + len(values.named) - len(values.typed)
    if shapes or data or count > _MOST_NAMES_TRIED_AS_SCALARS + len(text):
        return read_full()
    given = columns.union(values.named)
    try:
        scalar = _read(_ScalarReader(), text, values, columns, given, wrt, not given)
    except InputError as error:
        if error.span is None:  # it is empty, or past a limit
            raise
        return read_full()
    lacking = scalar.graph.inputs.keys() - given.union(tapped(scalar.graph))
    if not _may_name_arrays(scalar.graph, lacking, {*map(array_name, items), *values.file_shapes}):
        return scalar, None
    try:
        full, known = read_full()
    except InputError as error:
        if lacking and all(map(is_item, lacking)) and not isinstance(error, NeedsShapes):
            return scalar, None
        raise
    is_no_better = lacking and lacking <= full.graph.inputs.keys()
    return (scalar, None) if is_no_better else (full, known)


def _large_constants(at: Sequence[PointText], wrt: Collection[str]) -> dict[str, Any]:
    """Such an array is read as data. In the point, naming its items would double the time."""
    large = [x for x in at if not isinstance(x, str) and len(x.numbers) >= _LEAST_DATA]
    varying = {skeleton(array_name(name)) for name in wrt} if large else ()
    fixed = [x for x in large if skeleton(x.name) not in varying]
    if len(fixed) in (0, len(at)):
        return {}
    import numpy as np

    return {x.name: np.fromiter(x.numbers, object, len(x.numbers)).reshape(x.shape) for x in fixed}


def _may_name_arrays(graph: Graph, lacking: Collection[str], known: Collection[str]) -> bool:
    """Whether a name that has no value, or the constant e, may stand for an array or its item."""
    if any(name in known and f"{name}[" not in graph.source for name in ("e", "pi")):
        return True
    if known or "[" not in graph.source:
        return bool(known and lacking)
    named = dict(re.findall(r"(?<!\w)(\w++) *+(?:[-+*/]?=|<-) *+([\[(]?)", graph.source))
    # As in `z = x - 1; z[0]` and `v = [x, y]; v_1`.
    return any(array_name(x) in named or named.get(stem(x)) for x in lacking if x not in named)


def _read_full(
    text: str,
    values: Values,
    columns: set[str],
    items: Sequence[str],
    wrt: Collection[str],
    declared: str | None,
    data: dict[str, Sequence[Decimal]],
) -> "tuple[Reading, Given]":
    from adcli.parser.full.reader import FullReader
    from adcli.parser.full.shapes import Given, declared_shapes, given_shapes

    shapes = {name: shape for name, shape in values.file_shapes.items() if name not in data}
    shapes, letters = shapes | given_shapes(items), dict[int, str]()
    for name in data.keys() & set(map(array_name, wrt)):  # a column that varies joins the point
        shapes[name] = (len(column := data.pop(name)),)
        values = values._replace(
            named=values.named | dict(zip(item_names(name, shapes[name]), column, strict=True))
        )
    if declared:
        lengths = {name: (len(column),) for name, column in data.items()}
        more, letters = declared_shapes(declared, {**lengths, **values.file_shapes, **shapes})
        shapes |= {name: shape for name, shape in more.items() if name not in data}
    scalars = {name for name in (*values.typed, *columns) if array_name(name) not in shapes}
    given = Given(shapes, letters, data, values.named, scalars)
    reader = FullReader(given, not (declared or values.named), len(values.bare) or None)
    may_guess = not (scalars or items or values.file_shapes)
    reading = _read(reader, text, values, columns, scalars, wrt, may_guess)
    reading.notes.extend(_rows_as_columns(text, values.source))
    if (point := reading.point) and reader.choices.counts:
        point = {name: x for name, x in point.items() if name not in reader.choices.counts}
    return reading._replace(point=point), reader.given


def _rows_as_columns(text: str, point: str) -> Iterator[Note]:
    """MATLAB's `H=[1 0]` is a row. Here it is a vector, which is a column in a product."""
    for name in re.findall(r"(\w++) *+= *+\[ *+[^][,;\s]++ [^][,;\n]++\]", point):
        if found := re.search(rf"(?<![\w.]){name}(?: ?\*(?!\*)|')|(?<![.*])\* ?{name}\b", text):
            message = f"{name} is read as a plain vector; a row is a matrix such as [[1, 2]]"
            yield Note("reading", message, found.span())


def _read(
    reader: Reader,
    text: str,
    values: Values,
    columns: Collection[str],
    given: set[str],
    wrt: Collection[str],
    may_guess: bool,
) -> Reading:
    """It `may_guess` at a name's factors if no name has a value. A shape is no value."""
    bound = given.union(wrt)

    def takers(graph: Graph) -> list[str]:
        """Bare values may leave out the variables that a table's columns supply."""
        remaining = [name for name in graph.inputs if name not in columns and name not in wrt]
        return remaining if len(remaining) == len(values.bare) else list(graph.inputs)

    graph = None
    if values.bare:  # if they fit the formula as it stands, nothing needs guessing
        with suppress(InputError):
            syntax = reader.parse(text, bound)
            graph = reader.build(syntax, bound)
    if graph is not None and len(takers(graph)) == len(values.bare):
        syntax = in_order_of_use(syntax, graph.inputs)
        if may_guess and not (syntax.dialect.writes_operators or syntax.dialect.is_code):
            syntax.notes.extend(_may_be_products(graph.written, reader.arrays))
    else:
        syntax = in_order_of_use(reader.parse(text, bound, may_guess), given)
        graph = reader.build(syntax, bound)
    point = values.matched(takers(graph)) if values.bare else values.named
    notes = [*syntax.notes, *reader.notes]
    notes += _clashes(set_names(syntax, graph.written), graph.written, values.named)
    notes += passed_over(syntax, graph.written) + renamed(syntax, graph.written)
    notes += overwritten(syntax)
    notes += [*left_out(syntax, graph.written), *in_degrees(syntax, graph.written, point)]
    notes += () if text.isascii() else _letters_spelled_out(graph.written)
    has_point = bool(values.named or values.bare)
    if not (given or has_point):
        notes += arrays_as_scalars(graph.written)
    if taps := to_tap(syntax, graph.written, wrt):
        has_point |= not graph.inputs
        graph = reader.build(syntax, bound, taps)
    return Reading(graph, point if has_point else None, notes)


def _may_be_products(graph: Graph, arrays: Collection[str]) -> Iterator[Note]:
    """Bare values cannot tell `kx + x` from `k*x + x`, since each has two variables."""
    known = {*graph.inputs, *arrays}
    for name in (name for name in graph.inputs if len(name) == 2 and name.isalpha()):
        if name[0] not in "dΔδ" and not is_letter(name) and len(known.intersection(name)) == 1:
            message = f"{name} is read as one variable, not as {'*'.join(name)}"
            yield Note("reading", message, graph.span(graph.inputs[name]))


def _letters_spelled_out(graph: Graph) -> Iterator[Note]:
    for name in graph.inputs:
        if (
            not name.isascii()
            and (word := name.translate(SPELLED_OUT)) != name
            and word in graph.inputs
        ):
            message = f"{name} and {word} are read as two variables"
            yield Note("reading", message, graph.span(graph.inputs[word]))
            return


def _clashes(defined: Collection[str], graph: Graph, given: Collection[str]) -> Iterator[Note]:
    """Notes on the names that the formula sets, where the point or an input has them too."""
    if overridden := [name for name in defined if name in given]:
        yield Note("reading", f"the formula sets {listed(overridden)}, whatever the point says")
    if not defined:
        return
    # `x1` and `x_1` are two names to someone who types both, but `θ` and `theta` are one.
    alike = {array_name(name).translate(SPELLED_OUT): name for name in defined}
    for name, node in graph.inputs.items():
        whole = array_name(name) if array_name(name) in defined and name not in given else name
        if other := alike.pop(whole.translate(SPELLED_OUT), None):
            message = f"{name} is read as an input, apart from the {other} that is set later"
            yield Note("reading", message, graph.span(node))


def require_values(
    graph: Graph, point: Point | None, also_bound: Iterable[str] = (), notes: Iterable[Note] = ()
) -> None:
    """Refuses a point that leaves an input without a value. The `notes` may say why it does."""
    given = {*(point or ()), *also_bound}
    missing = [name for name in graph.inputs if name not in given]
    if not missing:
        return
    name, span = shortened(missing[0]), graph.span(graph.inputs[missing[0]])
    spare = sorted(given.difference(graph.inputs))[:_MOST_CANDIDATES]
    alike = {skeleton(other): other for other in spare}
    help = f"give it one, as in --at {name}=1"
    if item_name(name, 0) in given:
        help = f"{name} is an array: write its items, {name}[0] and so on"
    elif re.fullmatch("[A-Za-z][2-9]", name) and name[0] in given:
        help = f"for a power, write {'^'.join(name)}; for a variable, {help}"
    elif guess := alike.get(skeleton(name)) or nearest(name, spare):
        help = f"the formula never uses {shortened(guess)}: is that the same variable?"
    elif doubts := [x for x in notes if span and x.span and x.span[0] <= span[0] < x.span[1]]:
        help = f"{doubts[0].message}. If that reading is meant, {help}"
    message = f"{listed(missing)} {'have' if missing[1:] else 'has'} no value"
    raise InputError(message, graph.source, span, help)
