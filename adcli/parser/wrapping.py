"""A new line starts a new statement, but may be the rest of a long formula that was wrapped."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from adcli.parser.ambiguity import ambiguous
from adcli.parser.lexer import Token
from adcli.parser.names import shortened
from adcli.parser.state import Parser
from adcli.parser.syntax import Statement

_READINGS = "more of the line before", "a new output"
_LOOK_BACK = 200
_FRACTION_BAR = re.compile(r"[-−–—_]{2,}+[ \t]*+(?=[\r\n])")
_BREAK = re.compile(r"[;\r\n]")


def refuse_fraction_bar(p: Parser) -> None:
    if bar := _FRACTION_BAR.match(p.text, p.ahead[-1][1]):
        help = "write a fraction as (above)/(below), and leave out any other rule"
        raise p.error("a line of dashes has no meaning here", bar.span(), help)


def refuse_leading_sign(p: Parser, previous: Token) -> None:
    """`previous` is the first token of the line before."""
    word, start, end = p.ahead[-1]

    def indent(offset: int) -> int:
        width = 0
        while width < offset and p.text[offset - width - 1] in " \t":
            width += 1
        return width

    if word == "+" or p.text[end : end + 1].isspace() or indent(start) > indent(previous[1]):
        help = "to continue, end the line before with this sign; to start anew, end it with ;"
        raise ambiguous(p.text, (start, end), *_READINGS, help=help)


def doubt_bare_line(p: Parser, before: Statement, line: Statement, first: Token) -> None:
    """An output that uses no named value may be a factor. To TeX, a line break is a space."""
    if p.dialect.is_code or not p.dialect.is_latex or _uses_a_value(p, line):
        return
    if p.text[max(0, first[1] - _LOOK_BACK) : first[1]].rstrip().endswith(("$", "\\\\", "[", "(")):
        return
    if before.is_output:
        p.note("this line is read as a new output; inside $…$ it would go on", first[1:])
    else:
        help = "to continue, put the formula in $…$; to start anew, end the line before with ;"
        raise ambiguous(p.text, first[1:], *_READINGS, help=help)


def is_set_apart(text: str, start: int) -> bool:
    """Whether a `;` comes before this statement. Unlike a line break, that is typed on purpose."""
    return text[max(0, start - _LOOK_BACK) : start].rstrip("([ \t\r\n").endswith(";")


def _uses_a_value(p: Parser, line: Statement) -> bool:
    return any(term[0] in p.scope.values for term in line.terms if not term[1])


def math_delimiters(p: Parser) -> list[int]:
    """The offsets of `$` and its kin, which the lexer has made line breaks."""
    breaks = (x[1] for x in reversed(p.ahead) if x[0] == "\n") if p.dialect.is_latex else ()
    return [start for start in breaks if p.text[start] in "$\\"]


def doubt_prose(p: Parser, delimiters: Sequence[int], line: Statement, first: Token) -> None:
    """Words or a label beside `$…$`, as in `Let $f = x^2$`, would be read as the output."""
    if not (delimiters and line.is_output):
        return
    start, end = first[1], p.ahead[-1][1]
    index = bisect_left(delimiters, start)
    if index % 2 or index < bisect_left(delimiters, end):  # some of it is in math mode
        return
    words = p.text[start:end].rstrip()
    follows = index and not _BREAK.search(p.text, delimiters[index - 1], start)
    if follows or end in delimiters[index : index + 1]:
        message = f"`{shortened(words)}` is beside the $…$, and not inside it"
        help = "leave out the words and labels around a formula"
        raise p.error(message, (start, start + len(words)), help)
    if not (is_set_apart(p.text, start) or _uses_a_value(p, line)):
        p.note("this is read as an output, though it is outside the $…$", first[1:])
