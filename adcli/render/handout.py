"""Lays a report out as Markdown or as LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence

from adcli.render.document import Blank, Block, Line, Math, Table
from adcli.render.styles import latex_text

_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|$#&~])")
_BLANK = r"\rule{0pt}{4ex}\hspace{6em}"
_MOST_COLUMNS = 6
_WRAPS_FROM = 120
"""Characters of LaTeX from which a cell is likely to be wider than its share of the page."""


def _markdown_cell(text: str) -> str:
    if type(text) is Blank:
        return "&emsp;" * 6
    if isinstance(text, Math):
        # A bar would end the cell, and an angle bracket might start a tag.
        for sign, command in (("|", r"\vert "), ("<", r"\lt "), (">", r"\gt ")):
            text = text.replace(sign, command)
        return f"${text.strip()}$"
    return _MARKDOWN_SPECIAL.sub(r"\\\1", text)


def markdown(blocks: Sequence[Block]) -> str:
    paragraphs = []
    for block in blocks:
        if isinstance(block, Line):
            text = "".join(map(_markdown_cell, block.parts))
            paragraphs.append(f"**{text}**" if block.is_title else text)
            continue
        rows = [list(map(_markdown_cell, row)) for row in (block.header, *block.rows)]
        rows.insert(1, ["---"] * len(block.header))
        paragraphs.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(paragraphs) + "\n"


def _latex_cell(text: str) -> str:
    if type(text) is Blank:
        return _BLANK
    return f"${text}$" if isinstance(text, Math) else latex_text(text)


def latex(blocks: Sequence[Block]) -> str:
    """A fragment to paste or `\\input`."""
    paragraphs = [r"% Needs \usepackage{amsmath}"]
    for block in blocks:
        if isinstance(block, Line):
            text = "".join(map(_latex_cell, block.parts))
            body = (
                rf"\medskip\noindent\textbf{{{text}}}" if block.is_title else rf"\noindent {text}"
            )
            paragraphs.append(body)
        else:
            paragraphs += _tabulars(block, _latex_cell)
    return "\n\n".join(paragraphs) + "\n"


def _tabulars(table: Table, cell: Callable[[str], str]) -> Iterator[str]:
    keys, count = table.keys, len(table.header)
    step = max(1, _MOST_COLUMNS - keys) if count > _MOST_COLUMNS + 2 else count
    for start in range(keys, max(count, keys + 1), step):
        columns = [*range(keys), *range(start, min(count, start + step))]
        wide = [
            c in table.wrapping and any(len(row[c]) > _WRAPS_FROM for row in table.rows)
            for c in columns
        ]
        share = 0.42 / max(1, sum(wide))
        layout = "".join(rf"p{{{share:.2f}\linewidth}}" if is_wide else "l" for is_wide in wide)
        header, *rows = (
            " & ".join(cell(row[c]) for c in columns) + r" \tabularnewline"
            for row in (table.header, *table.rows)
        )
        lines = [r"\begin{center}", r"\renewcommand{\arraystretch}{1.6}"]
        lines += [rf"\begin{{tabular}}{{{layout}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
        yield "\n".join([*lines, r"\end{tabular}", r"\end{center}"])
