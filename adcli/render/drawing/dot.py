"""The picture in Graphviz's language: circles for data, boxes for operations.

Labels are HTML-like, so that a value can sit above its circle and the adjoints below it.
"""

import html
import textwrap
from collections.abc import Iterable, Sequence

from adcli.render.drawing.picture import Picture
from adcli.render.messages import MOST_NOTES, located
from adcli.render.report import MISSING

INK, LINE, VALUE, ADJOINT, PARTIAL = "#1c2430", "#7b8696", "#14599f", "#c2341d", "#7240b5"
FILLS = {"input": "#dcecfc", "output": "#d9f2df", "inner": "#ffffff", "operation": "#fdf0d0"}
DIAMETER = 38
"""Of a circle, in points, if its name is short."""

_MOST_ADJOINTS = 4
_MOST_HEADING_LINES = 12
_LINE_LENGTH = 110
_LINE_HEIGHT = 16
_FONT = 'fontname="Helvetica"'


def role(picture: Picture, node: int) -> str:
    if node in picture.outputs:
        return "output"
    return "input" if node in picture.graph.input_names else "inner"


def diameter(picture: Picture) -> int:
    """One size for all the circles, which holds the longest of the tables' names."""
    longest = max(map(len, picture.numbering.names.values()), default=0)
    return max(DIAMETER, 9 * longest + 8)


def adjoint_lines(picture: Picture, node: int) -> list[str]:
    outputs = picture.graph.output_names
    shown = range(min(len(picture.adjoints), _MOST_ADJOINTS))
    texts = [(outputs[row], picture.adjoint_text(row, node)) for row in shown]
    return [f"{name}: {text}" if len(outputs) > 1 else text for name, text in texts if text]


def remarks(picture: Picture) -> list[str]:
    """What a picture must say for itself, since it is shown far from the terminal."""
    notes = picture.answer.notes if picture.answer else picture.task.notes
    lines = [f"Note: {located(note, picture.graph)}." for note in notes[:MOST_NOTES]]
    if len(notes) > MOST_NOTES:
        lines.append(f"There are {len(notes) - MOST_NOTES:,} more notes.")
    if len(picture.adjoints) > _MOST_ADJOINTS:
        lines.append(f"Adjoints are shown for the first {_MOST_ADJOINTS} outputs.")
    return lines


def dot_text(picture: Picture) -> str:
    below = {node: adjoint_lines(picture, node) for node in picture.names}
    above = {node: picture.caption(node) for node in picture.names}
    return annotated(picture, above, below, _title(picture))


def annotated(
    picture: Picture, above: dict[int, str], below: dict[int, list[str]], title: str = ""
) -> str:
    """A node's circle is `n<node>` and its box is `op<node>`. An edge's id is its index."""
    size = diameter(picture)
    lines = [
        f"graph [rankdir=LR, nodesep=0.22, ranksep=0.26, pad=0.25, {_FONT}, labelloc=t{title}]",
        f'node [{_FONT}, fontsize=14, fontcolor="{INK}", color="{LINE}", penwidth=1.3]',
        f'edge [{_FONT}, fontsize=11, fontcolor="{PARTIAL}", color="{LINE}", arrowsize=0.7]',
    ]
    for node, name in picture.names.items():
        label = _around(name, above[node], below[node], size)
        lines.append(
            f"n{node} [shape=circle, fixedsize=shape, width={size / 72:.2f}, style=filled, "
            f'fillcolor="{FILLS[role(picture, node)]}", {_tooltip(picture, node)}, label=<{label}>]'
        )
        if (operation := picture.operation(node)) is not None:
            lines.append(
                f'op{node} [shape=box, style=filled, fillcolor="{FILLS["operation"]}", width=0.4, '
                f'height=0.4, margin="0.08,0.04", {_tooltip(picture, node)}, '
                f"label=<{_escaped(operation)}>]"
            )
            lines.append(f"op{node} -> n{node} [weight=20]")
    for index, edge in enumerate(picture.edges):
        attributes = [f"id={index}"]
        if text := picture.partial_text(edge):
            attributes.append(f"label=<{_escaped(text)}>")
        elif picture.answer is not None:
            attributes.append("style=dashed")
        lines.append(f"n{edge.source} -> op{edge.target} [{', '.join(attributes)}]")
    return "digraph adcli {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _escaped(text: str) -> str:
    """Graphviz reads entities, and then backslash sequences such as `\\N`."""
    return html.escape("".join(c if c.isprintable() else " " for c in text)).replace("\\", "\\\\")


def _tooltip(picture: Picture, node: int) -> str:
    return f'tooltip="{_escaped(picture.equation(node))}"'


def _font(text: str, colour: str, size: int) -> str:
    return f'<FONT COLOR="{colour}" POINT-SIZE="{size}">{_escaped(text) or " "}</FONT>'


def _table(cells: Iterable[tuple[str, int]]) -> str:
    rows = "".join(f'<TR><TD HEIGHT="{height}">{cell}</TD></TR>' for cell, height in cells)
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{rows}</TABLE>'


def _around(name: str, above: str, below: Sequence[str], size: int) -> str:
    """As many rows above as below, so that the name stays in the middle of the circle."""
    depth = max(len(below), bool(above))
    upper = [*[""] * (depth - 1), above][:depth]
    lower = [*below, *[""] * (depth - len(below))]
    return _table(
        [
            *((_font(text, VALUE, 12), _LINE_HEIGHT) for text in upper),
            (_escaped(name), size + 2),
            *((_font(text, ADJOINT, 12), _LINE_HEIGHT) for text in lower),
        ]
    )


def _title(picture: Picture) -> str:
    heading = _wrapped(picture.heading)
    if len(heading) > _MOST_HEADING_LINES:
        heading[_MOST_HEADING_LINES - 2 : -1] = ["…"]
    rows = [(_font(line, INK, 16), 22) for line in heading]
    if picture.answer is not None:
        outputs, letter = picture.graph.output_names, picture.numbering.letter
        adjoint = picture.look.derivative(outputs[0] if len(outputs) == 1 else "output", letter)
        keys = [("value", VALUE), (f"adjoint {adjoint}", ADJOINT), ("local derivative", PARTIAL)]
        if not picture.answer.is_complete:
            keys.append((f"{MISSING} no number here", INK))
        rows.append((_font("  ·  ", LINE, 12).join(_font(*key, 12) for key in keys), 26))
    rows += [(_font(line, INK, 11), _LINE_HEIGHT) for line in _wrapped(remarks(picture))]
    return f", label=<{_table([*rows, (' ', 12)])}>"


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, _LINE_LENGTH)]
