"""A claim about a formula in the full language, where a gradient has its input's shape."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain

from adcli.analysis.task import Task
from adcli.commands.check import labels
from adcli.commands.check.entries import Entries
from adcli.commands.check.layout import Cell, Row, names_in
from adcli.diagnostics import InputError
from adcli.graph import Graph
from adcli.graph.names import Index, array_name, grouped, item_names, shape_text
from adcli.parser.full.reader import FullReader
from adcli.parser.full.shapes import Given
from adcli.parser.names import listed
from adcli.parser.ordering import in_order_of_use
from adcli.shaped.lowering import lowered


def _columns(task: Task) -> list[tuple[str, Index, list[int]]]:
    return grouped(task.wrt, task.graph.written.input_shapes)


def in_column_order(rows: Sequence[Row], task: Task, entries: Entries) -> list[Row]:
    """For one output: `dW = …; db = …` in the order of the inputs, and a matrix as one row."""
    columns = _columns(task)
    if len(entries.rows) > 1:
        return list(rows)
    known = labels.entry_labels(Entries(entries.outputs, [name for name, _, _ in columns], 1))
    # With one output, whatever stands above the bar is that output.
    names = [labels.plain((row[0].label or "").rpartition("/")[2]) for row in rows]
    places = [known.get(name) if name else -1 for name in names]
    for name in task.graph.written.inputs.keys() - map(array_name, task.wrt):
        if labels.plain(f"d{name}") in names:
            raise InputError(f"the claim has a derivative by {name}, which --wrt leaves out")
    has_others = any(cell.label for row in rows for cell in row[1:])
    if has_others and all(cell.label for row in rows for cell in row):
        return in_column_order([[cell] for row in rows for cell in row], task, entries)
    named = sorted(k for k in places if k is not None and k >= 0)
    if named == list(range(len(columns))) and None not in places and places[0] != -1:
        parts: dict[int, list[Row]] = {}
        part: list[Row] = []
        for place, row in zip(places, rows, strict=True):
            part = part if place is None or place < 0 else parts.setdefault(place, [])
            part.append([replace(cell, label=None) for cell in row])
        rows = [row for place in sorted(parts) for row in parts[place]]
    if any(cell.label for cell in [cell for row in rows for cell in row][1:]):  # one is a title
        return list(rows)
    lengths = [n for _, shape, _ in columns for n in [(1, *shape)[-1]] * math.prod(shape[:-1])]
    by_arrays = [len(items) for _, _, items in columns]
    fits = list(map(len, rows)) in (lengths, by_arrays)
    return [[cell for row in rows for cell in row]] if fits else list(rows)


def read_formulas(
    definitions: Sequence[str], cells: Sequence[Cell], task: Task, entries: Entries
) -> tuple[list[str], Graph, list[str]]:
    """Each entry's text, the claim's graph, and how anything in doubt was read.

    It is read as further outputs of the formula, so it has the formula's names and notation.
    """
    given = task.given or Given({}, {}, {}, task.point or {}, set(task.graph.inputs))
    source, text = f"{task.graph.source}\n;", ";".join([*definitions, *(c.text for c in cells)])
    reader, inputs = FullReader(given), task.graph.written.inputs
    names = names_in(text)
    if names == {"I"} and "I" not in source:  # only the derivative can show its size
        source += f"I = eye({math.isqrt(len(entries))});"
    bound = {*inputs, *given.scalars}
    sizes = {Decimal(n): n for n in chain(*given.shapes.values(), map(len, given.data.values()))}
    for name in names - {*inputs, *task.wrt}:
        if isinstance(value := given.point.get(name), Decimal) and value in sizes:
            reader.choices.counts[name] = sizes[value]  # the function has no other use for it
    try:
        syntax = in_order_of_use(reader.parse(source + text, bound), bound)
        own = [s for s in syntax.statements if not s.is_output or s.terms[-1][2][0] >= len(source)]
        cut = [x for s in own for x in s.assigned if x in inputs and x not in given.scalars]
        if task.given:  # the reader learns the formula's counts, such as a sum's n
            reader.build(syntax, bound, cut)
        claim = reader.build(syntax._replace(statements=own), bound, cut).written
    except InputError as error:
        span = error.span and (max(0, error.span[0] - len(source)), error.span[1] - len(source))
        raise InputError(f"in the claim, {error.message}", text, span, error.help) from None

    needed = set(claim.ancestors(claim.outputs))
    shaped = replace(claim, inputs={x: k for x, k in claim.inputs.items() if k in needed}).pruned()
    graph = lowered(shaped) if shaped.shapes else shaped
    if unknown := graph.inputs.keys() - {*task.graph.inputs, *(task.point or ())}:
        message = f"the claim uses {listed(sorted(unknown))}, which the function does not have"
        raise InputError(message, help="--shape can name a size" if given.shapes else None)
    shapes = [shaped.shapes.get(node, ()) for node in shaped.outputs]
    _refuse_other_shapes(shapes, task, entries)
    texts = [
        item
        for cell, shape in zip(cells, shapes, strict=True)
        for item in item_names(f"({cell.text})" if shape else cell.text, shape)
    ]
    known = {note.message for note in task.notes}
    readings = [n.message for n in (*syntax.notes, *reader.notes) if n.message not in known]
    if _are_vectors_for_a_matrix(shapes, task, entries):
        readings.append("its vectors are the matrix's rows, not its columns")
    return texts, graph, readings


def _are_vectors_for_a_matrix(shapes: Sequence[Index], task: Task, entries: Entries) -> bool:
    ranks = [len(shape) for _, shape, _ in _columns(task)]
    return len(entries.rows) == 1 and ranks == [2] and bool(shapes[1:]) and all(shapes)


def _refuse_other_shapes(shapes: Sequence[Index], task: Task, entries: Entries) -> None:
    matrix = len(entries.rows), len(entries.wrt)
    wanted = [shape for _, shape, _ in _columns(task)] if matrix[0] == 1 else [matrix]
    is_flat = max(map(len, shapes)) < 2 and sum(map(math.prod, shapes)) == len(entries)
    if _are_vectors_for_a_matrix(shapes, task, entries):
        is_flat &= set(shapes) == {wanted[0][1:]}
    if not is_flat and list(shapes) not in (wanted, [matrix]):
        letters = task.graph.written.letters
        found, needed = (
            listed(shape_text(shape, letters) or "a scalar" for shape in each)
            for each in (shapes, wanted)
        )
        is_transposed = [shape[::-1] for shape in shapes] == wanted
        hint = "it looks transposed" if is_transposed else "a gradient has the shape of its input"
        raise InputError(
            f"the claim's shape is {found}, but the derivative's is {needed}", help=hint
        )
