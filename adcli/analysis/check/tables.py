"""Claims that say which entry is which: JSON records, tables with a header, and labelled cells."""

import csv
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from adcli.analysis.check.entries import Entries
from adcli.analysis.check.layout import Cell, Row, split_rows
from adcli.diagnostics import InputError
from adcli.parser.names import listed

_JACOBIAN_KEYS = ("jacobian", "gradient", "grad", "jac")
_NUMERATOR = re.compile(r"^[d∂]\^?([2²]?)\w*/")
_RECORD_KEY = re.compile(r'"(?:jacobian|hessian)" *:')
_HEADINGS = re.compile(r"[\w∂²/.\[\] ]+")
_MOST_TITLE_LINES = 10
_MOST_LABELLED = 100_000


def _plain(label: str) -> str:
    """`∂y/∂x`, `dy_dx` and `dydx` are one label."""
    return re.sub(r"[\s_/.^'\"]", "", label.replace("∂", "d").replace("²", "2"))


def _spellings(place: Sequence[str], is_only_output: bool) -> set[str]:
    """The labels that people give to the entry with this output and these inputs."""
    output, *inputs = place
    tops = [output, *(["", "f", "y", "L", "loss"] if is_only_output else [])]
    joined, each = "".join(inputs), "".join(f"d{name}" for name in inputs)
    bottoms = [each, *([f"d{inputs[0]}2"] if inputs[1:] == inputs[:1] else [])]
    forms = [f"d{'2' * (len(inputs) - 1)}{top}{bottom}" for top, bottom in product(tops, bottoms)]
    forms += [top + joined for top in tops]
    if is_only_output:
        forms += [each, f"{joined}grad", *(stem + joined for stem in ("g", "grad", "h", "H"))]
    return set(map(_plain, forms))


def _positions(places: Sequence[Sequence[str]], is_only_output: bool) -> dict[str, int | None]:
    """The place that each label means; None if it could mean two."""
    found: dict[str, int | None] = {}
    for index, place in enumerate(places):
        for label in _spellings(place, is_only_output):
            found[label] = None if label in found else index
    return found


def in_labelled_order(cells: Sequence[Cell], entries: Entries) -> list[Cell] | None:
    """The cells in the entries' order, if their labels say what that is."""
    if not all(cell.label for cell in cells) or len(entries) > _MOST_LABELLED:
        return None
    places = list(map(entries.place, range(len(entries))))
    is_only_output = len(entries.outputs) == 1
    known = _positions(places, is_only_output)
    labels = [str(cell.label) for cell in cells]
    if is_only_output:  # it makes no difference what the claim calls it
        labels = [_NUMERATOR.sub(r"d\1/", label) for label in labels]
    placed = {known.get(_plain(label)): cell for label, cell in zip(labels, cells, strict=True)}
    if len(cells) == len(entries) == len(placed) and None not in placed:
        return [placed[index] for index in range(len(entries))]
    missing = [entries.name(index) for index in range(len(entries)) if index not in placed]
    if missing and (len(missing) < len(entries) or any("/" in label for label in labels)):
        raise InputError(f"the claim names its entries, but has none for {listed(missing)}")
    return None


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    needs_point: bool = False
    """It says that its numbers hold at a point."""


def from_json(text: str, entries: Entries) -> Table | None:
    """A JSON object such as adcli prints. Its numbers stay text, and so keep their digits."""
    try:
        record = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        if _RECORD_KEY.search(text):
            raise InputError(f"the claim is not valid JSON: {error}") from None
        return None
    if not isinstance(record, dict):
        return None
    keys = ("hessian",) if entries.is_hessian else _JACOBIAN_KEYS
    key = next((key for key in keys if key in record), None)
    if key is None:
        if "inputs" in record:
            raise InputError(f'the claim has no "{keys[0]}"')
        return None

    rows = split_rows(json.dumps(record[key], ensure_ascii=False))
    names = [record.get("outputs", entries.outputs), record.get("inputs", entries.wrt)]
    outputs, inputs = (list(map(str, n)) if isinstance(n, Sequence) else [] for n in names)
    if sorted(inputs) != sorted(entries.wrt):
        message = f"the claim's inputs are {listed(inputs)}, and not {listed(entries.wrt)}"
        raise InputError(message, help="choose the inputs with --wrt")
    if sorted(outputs) != sorted(entries.outputs):
        outputs = list(entries.outputs)
    theirs = Entries(outputs, inputs, entries.is_hessian)
    if [len(row) for row in rows] == [len(inputs)] * len(theirs.rows):
        by_key, columns = dict(zip(theirs.rows, rows, strict=True)), _indices(inputs)
        rows = [[by_key[key][columns[name]] for name in entries.wrt] for key in entries.rows]
    definitions: Any = record.get("definitions")
    named = definitions.items() if isinstance(definitions, dict) else ()
    rows = [*([Cell(str(formula), name, True)] for name, formula in named), *rows]
    return Table(rows, needs_point=bool(record.get("point")))


def _indices(names: Sequence[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def from_csv(text: str, entries: Entries) -> Table | None:
    """A table whose header names the columns. Other columns, and lines above it, are left out."""
    lines = [line for line in text.splitlines() if line.strip(' \t,;"')]
    one_line = list(map(entries.place, range(len(entries)))) if len(entries) <= 1000 else []
    layouts = [_positions(one_line, len(entries.outputs) == 1)]
    layouts.append(_positions([(entries.outputs[0], name) for name in entries.wrt], True))
    for start, delimiter in product(range(min(len(lines) - 1, _MOST_TITLE_LINES)), ",\t; "):
        if delimiter == " " and not _HEADINGS.fullmatch(lines[start]):
            continue
        header = _fields(lines[start : start + 1], delimiter)[0]
        for known, width in zip(layouts, (len(entries), len(entries.wrt)), strict=True):
            # With both `x` and `dy/dx`, the first is the point and the second is the claim.
            by_length = sorted(range(len(header)), key=lambda column: len(header[column]))
            labels = [_plain(heading) for heading in header]
            columns = {known.get(labels[c], known.get(labels[c].lower())): c for c in by_length}
            picked = [columns[index] for index in range(width) if index in columns]
            body = _fields(lines[start + 1 :], delimiter) if len(picked) == width else []
            is_formulas = all(header[column] in entries.wrt for column in picked) and (
                len(body) * width < len(entries)
            )
            if body and not is_formulas:
                return Table(_body_rows(body, picked, entries))
    return None


def _fields(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    try:
        rows = csv.reader(
            (line.strip(" ") for line in lines), delimiter=delimiter, skipinitialspace=True
        )
        return [[field.strip().removeprefix("'") for field in row] for row in rows]
    except csv.Error:  # a field past the module's limit: a long formula, and no header
        return [[]]


def _body_rows(body: Sequence[Sequence[str]], picked: Sequence[int], entries: Entries) -> list[Row]:
    definitions: list[Row] = []
    keyed: list[tuple[tuple[str, ...], Row]] = []
    names, used = {*entries.outputs, *entries.wrt}, set(picked)
    for fields in body:
        if "=" in fields[0] and not any(fields[1:]) and 0 not in used:
            definitions += split_rows(fields[0])
        elif not fields[0].startswith("#"):
            if len(fields) <= max(picked):
                raise InputError("a row of the claim is shorter than its header", ",".join(fields))
            key = tuple(f for column, f in enumerate(fields) if column not in used and f in names)
            keyed.append((key, [Cell(fields[c].replace("−", "-") or "nan") for c in picked]))
    order = {key: index for index, key in enumerate(entries.rows)}
    if sorted(key for key, _ in keyed) == sorted(order):
        keyed.sort(key=lambda item: order[item[0]])
    return [*definitions, *(row for _, row in keyed)]
