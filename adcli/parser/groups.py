"""Where items and brackets end.

In the scalar grammar a list only holds outputs, and one inside another adds its items to that.
"""

import re

from adcli.diagnostics import InputError, Span
from adcli.functions.primitives import DIV, POW
from adcli.graph.names import NamedArray
from adcli.parser import limits
from adcli.parser.ambiguity import ambiguous
from adcli.parser.dialects import Level
from adcli.parser.lexer import END, Token
from adcli.parser.names import shortened
from adcli.parser.spellings import ADVICE
from adcli.parser.state import CLOSERS, Group, Operand, Parser, starts_operand

STATEMENT_ENDS = frozenset(["\n", ";", END])
SEPARATORS = STATEMENT_ENDS | {","}
_ITEM_ENDS = SEPARATORS | CLOSERS
_COMMENT_SIGN = re.compile(r"\n?[ \t]*+(%|//)")
_SPACED_SIGN = re.compile(" [-+−–] ")
_LONGEST_LOOK_BACK = 40


def separator(p: Parser, left: Operand, token: Token) -> Operand | None:
    """A comma, a semicolon, a line's end or the text's end, after a value.

    The comma in `u = x*y, v = x + y` ends a statement.
    """
    word, group = token[0], p.groups[-1]
    if group.closer == END:
        if word != "," or p.peek(1) == "=":
            p.ahead.append((";" if word == "," else word, *token[1:]))
            p.items.append(p.reduce(Level.CHOICE, *left))
            del p.pending[-1], p.groups[-1]
            return None
        refuse_decimal_comma(p, token)
    elif word == ",":
        p.skip_line_ends()
    elif word == "\n" and not _ends_row(p, group):
        _check_comment(p, token)
        _refuse_statements(p, group)
        return left
    elif word == END or (word == ";" and group.closer != "]"):
        _refuse_statements(p, group)
        message = f"this `{p.typed(group.opener)}` has no `{group.closer}` to match it"
        raise p.error(message, group.opener[1:], ADVICE.get(word) if group.then else None)
    elif group.then:
        raise p.unexpected(token, f"`,` or `{group.closer}`")
    else:
        _refuse_gap(p, group)
    if p.peek() in (STATEMENT_ENDS if group.closer == END else [group.closer]):
        return left  # a trailing separator
    p.items.append(p.reduce(Level.CHOICE, *left))
    group.gap, group.has_comma = None, word == ","
    if not group.has_comma:
        group.row_ends = group.row_ends or []
        group.row_ends.append(len(p.items))
    return None


def close(p: Parser, left: Operand, token: Token) -> Operand | None:
    group, end = p.groups[-1], token[2]
    if group.closer != token[0]:
        raise _mismatched(p, group, token)
    last = left if p.pending[-1][1] is group else p.reduce(Level.CHOICE, *left)
    del p.pending[-1], p.groups[-1]
    p.closed_at = end
    if group.then:
        terms = [item[0] for item in p.items[group.first_item :]]
        del p.items[group.first_item :]
        return group.then([*terms, last[0]], end)
    if p.full and (listed := p.full.listed(group, last, end)):
        return listed
    if len(p.items) > group.first_item:
        _refuse_list_as_operand(p, (group.opener[1], end), group.first_item)
        return last
    if group.gap:
        _doubt_row(p, group, end)
    return last[0], group.opener[1], end


def _doubt_row(p: Parser, group: Group, end: int) -> None:
    """`[x y]` may be a row, or a product in the brackets that a textbook groups with."""
    is_alone = p.pending[-1][0] == Level.BRACKET and p.peek() in _ITEM_ENDS
    is_sum = _SPACED_SIGN.search(p.text, group.opener[1], end)
    if is_alone or p.dialect.is_code or (not is_sum and p.dialect.may_have_rows):
        _refuse_gap(p, group)
    elif not (is_sum or p.pending[-1][1] in (DIV, POW) or p.peek() == "^"):
        p.note("this bracket is read as one value; a row needs commas", (group.opener[1], end))


def known_array(p: Parser, token: Token) -> NamedArray | None:
    """The array that the formula has set, whole or item by item."""
    name = token[0]
    if (array := p.scope.array(name)) and name in p.scope.input_items:
        p.note(f"{shortened(name)} is read as only the items that the formula names", token[1:])
    return array


def named_array(p: Parser, array: NamedArray, span: Span) -> Operand:
    _refuse_list_as_operand(p, span, len(p.items))
    p.copied_items += len(array.items)
    limits.check(p.copied_items, limits.MAX_NODES, "nodes")
    *others, last = [p.add_name(item, span) for item in array.items]
    p.items += others
    return last


def mark_gap(p: Parser, span: Span) -> None:
    """Remembers a space that may separate the items of `[x y]` or `[x -y]`."""
    group = p.groups[-1]
    is_row = group.closer == "]" and not group.then and not p.dialect.is_latex
    if is_row and p.text[span[0] : span[1]].isspace():
        group.gap = span


def _refuse_gap(p: Parser, group: Group) -> None:
    if group.gap and not group.has_comma:
        help = "put a comma between items; within an item, write * and use no spaces"
        message = "this space is ambiguous: it could separate two items, as in MATLAB, or not"
        raise p.error(message, group.gap, help)


def _refuse_list_as_operand(p: Parser, span: Span, first_item: int) -> None:
    outer = p.groups[-1]
    skip = 0
    while outer.closer not in (END, "]") and p.peek(skip) == "\n":
        skip += 1
    following = p.peek(skip)
    is_alone = first_item == outer.first_item and following == outer.closer
    is_item = following in SEPARATORS or following == outer.closer
    fits = outer.takes_list and (is_alone if outer.then else is_item)
    if p.pending[-1][0] != Level.BRACKET or not fits:
        raise p.error("a list cannot be part of a calculation here", span)


def _ends_row(p: Parser, group: Group) -> bool:
    """Whether a line's end separates items, as it does in MATLAB's square brackets."""
    if group.closer != "]" or group.then:
        return False
    word, start, end = p.ahead[-1]
    if word in ("+", "-") and not p.text[end : end + 1].isspace():
        help = "end the line before with a comma, or with this sign"
        span = start, p.ahead[-2][2]
        raise ambiguous(p.text, span, "a new item", "more of the last", help=help)
    return starts_operand(word)


def _refuse_statements(p: Parser, group: Group) -> None:
    """In code, braces hold a block, whose lines are not factors or terms of one formula."""
    if group.closer == "}" and p.dialect.is_code and p.peek() not in ("}", "\n", END):
        help = "give one whole function, or its lines without the braces"
        raise p.error("these braces hold several statements", group.opener[1:], help)


def _check_comment(p: Parser, line_end: Token) -> None:
    """In brackets, a line that starts with `%` or `//` may be the rest of a wrapped formula."""
    if found := _COMMENT_SIGN.match(p.text, line_end[2]):
        if p.dialect.shows("Python"):
            raise p.unexpected((found[1], *found.span(1)), "an operator")
        if not p.dialect.is_code:
            p.note(f"this {found[1]} is read as the start of a comment", found.span(1))


def refuse_decimal_comma(p: Parser, comma: Token) -> None:
    _, start, end = comma
    before = p.text[max(0, start - _LONGEST_LOOK_BACK) : start]
    whole = re.search(r"(?<![\w.^])(?<!\*\*)[0-9]+\Z", before)
    part = re.match(r"[0-9]++(?!\.)", p.text[end : end + _LONGEST_LOOK_BACK])
    if part and re.search(r"(?:\^|\*\*)-?[0-9]\Z", before):  # `x^2,3*x` is a usual list
        p.note("this comma is read as separating two values, not as a decimal point", (start, end))
    if whole and part:
        span = start - len(whole[0]), end + len(part[0])
        help = "a decimal number has a point; between outputs, put a space after the comma"
        numbers = [f"{whole[0]}.{part[0]}", *[whole[0] + part[0]] * (len(part[0]) == 3)]
        raise ambiguous(p.text, span, *numbers, "two outputs", help=help)


def _mismatched(p: Parser, group: Group, token: Token) -> InputError:
    if token[0] in (":", "else"):
        return p.unexpected(token, "an operator")
    if group.closer == END:
        return p.error(f"this `{p.typed(token)}` has nothing to close", token[1:])
    return p.unexpected(token, f"`{group.closer}` to match `{p.typed(group.opener)}`")
