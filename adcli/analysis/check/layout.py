"""Cuts a claim into rows of cells, however a person or a program laid it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from adcli.diagnostics import InputError

NUMBER = (
    r"[-+]?(?:(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eEdD][-+]?[0-9]++)?+"
    r"|(?i:nan|inf(?:inity)?)|null|None|NA)"
)
_NUMBERS = re.compile(rf"{NUMBER}(?:\s++{NUMBER})*+")
_LABEL = re.compile(
    r"([^\W\d][\w∂²^/.\[\] ]{0,99}?|∂[\w∂²^/\[\] ]{1,99}?)(?:\([\w, ]*\))? *(:|=(?!=))"
)
_MARK = re.compile(r"[\[\](){}\t\n]|(?<!\\)[,;]")
_CONTINUED = re.compile(r"(?<=[-+*/^=])[ \t]*+\n\s*+|\n[ \t]*+(?=[*/^]|[-+] |\+[^\d.])")
_WRAPPING = re.compile(
    r"""\#.*+ | ["']
    | <tf\.Tensor:\ shape=\([\d,\ ]*\),\ dtype=\w+,\ numpy= | (?<=\))>$
    | ,?\s*+\b(?:dtype|device|requires_grad|weak_type)=[\w.:']++
    | ,?\s*+\b(?:grad_fn=<\w+>|shape=\([\d,\ ]*\))
    | \b(?:(?:np|jnp|numpy|torch|tf|sympy|sp)\.)?
      (?:(?:Device|as)?[aA]rray|[tT]ensor|[mM]atrix|float(?:32|64))(?=\()
    | ^\ *lambda\ [\w,\ ]+:
    | ^\ *\[[0-9]+\](?=\ +[-+.\dNI])""",
    re.VERBOSE | re.MULTILINE,
)
"""Comments, quotes, and what NumPy, JAX, PyTorch, TensorFlow, SymPy and R print around numbers."""
_RUN_ON = re.compile(rf"([=:] *{NUMBER}) +(?=[^\W\d][\w/.\[\]]*+ *(?::|=(?!=)))")
"""The space in `dx=3 dy=2`."""
_DEEPEST = 8


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    label: str | None = None
    is_assigned: bool = False
    """The label came with `=`, so the cell may define a name for later cells to use."""


Row = list[Cell]


def split_rows(text: str) -> list[Row]:
    """A row is a line, a part between semicolons, or an innermost bracketed list."""
    if re.search(r"\.\.\.|…", text):
        hint = "print it whole, as with print(array.tolist())"
        raise InputError("the claim was printed with some entries left out", help=hint)
    text = _WRAPPING.sub("", text.replace("\r", "").replace("−", "-"))
    text = _RUN_ON.sub(r"\1,", _CONTINUED.sub(" ", text))
    return [row for row in _rows(text, 0) if row]


def _rows(text: str, depth: int) -> Iterator[Row]:
    """Within brackets a line's end only separates cells, since NumPy wraps long rows."""
    row: Row = []
    for piece, separator in _pieces(text):
        match = _LABEL.match(piece)
        body = piece[match.end() :].strip() if match else piece
        label, is_assigned = (match[1], match[2] == "=") if match else (None, False)
        inner = _inner_rows(body, depth)
        if sum(map(len, inner)) == 1:
            only = next(cell for cells in inner for cell in cells)
            row.append(only if label is None else Cell(only.text, label, is_assigned))
        elif inner and (body[0] in "[({"):
            yield row
            row = []
            yield from inner
        else:
            row += (cell for cells in inner for cell in cells)
        if separator == ";" or (separator == "\n" and not depth):
            yield row
            row = []
    yield row


def _inner_rows(body: str, depth: int) -> list[Row]:
    if _NUMBERS.fullmatch(body):
        return [list(map(Cell, body.split()))]
    groups = _groups(body) if depth < _DEEPEST else []
    if groups:
        return [row for group in groups for row in _rows(group, depth + 1) if row]
    return [[Cell(" ".join(body.split()))]] if body else []


def _marks(text: str) -> Iterator[tuple[int, str]]:
    """The separators that stand outside all brackets, and the outermost brackets."""
    depth = 0
    for mark in _MARK.finditer(text):
        depth -= mark[0] in "])}"
        if depth <= 0:
            yield mark.start(), mark[0]
        depth += mark[0] in "[({"


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    start = 0
    for offset, mark in _marks(text):
        if mark in ",;\t\n":
            yield text[start:offset].strip(), mark
            start = offset + 1
    yield text[start:].strip(), ""


def _groups(body: str) -> list[str]:
    """The insides of `(…)` or of `[…] […]`, if that is all there is. `(a)(b)` is a product."""
    marks = [(offset, mark) for offset, mark in _marks(body) if mark in "[](){}"]
    shape = "".join(mark for _, mark in marks)
    if shape not in ("()", "{}") and shape.replace("[]", ""):
        return []
    edges = [-1, *(offset for offset, _ in marks), len(body)]
    parts = [body[start + 1 : end] for start, end in pairwise(edges)]
    return [] if any(gap.strip() for gap in parts[::2]) else parts[1::2]
