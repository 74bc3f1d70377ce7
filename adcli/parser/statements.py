"""Text to syntax tree. This is the formula as a whole: its headers, assignments and outputs."""

import re
from collections.abc import Collection
from itertools import takewhile

from adcli.diagnostics import InputError, Span
from adcli.functions.primitives import BOTH, EQ
from adcli.graph.names import NamedArray, array_name, item_name
from adcli.parser.bodies import ONLY_ASSIGNMENTS, unwrap_function
from adcli.parser.dialects import ARITHMETIC
from adcli.parser.doubtful_terms import note_doubtful_terms
from adcli.parser.doubts import note_doubts
from adcli.parser.expressions import expressions
from adcli.parser.functions import Builtin, function_named
from adcli.parser.groups import STATEMENT_ENDS
from adcli.parser.idioms import rewrite_idioms
from adcli.parser.lexer import END, Token
from adcli.parser.meanings import language_passes
from adcli.parser.names import canonical_name, is_name, shortened
from adcli.parser.operands import restyled
from adcli.parser.spellings import FALSE_FRIENDS, TYPE_WORDS
from adcli.parser.state import BRACKETS, Operand, Parser, starts_operand
from adcli.parser.syntax import Statement, Syntax
from adcli.parser.wrapping import (
    doubt_bare_line,
    doubt_prose,
    math_delimiters,
    refuse_fraction_bar,
    refuse_leading_sign,
)

_UPDATES = {f"{sign}=": op for sign, (_, op) in ARITHMETIC.items()}
_ASSUMPTIONS = "real", "positive"
_LEFT_DIVISION = r"(?<=[\w)\]'] )\\(?= ++[\w(\[])"
"""To TeX this backslash is a space. The full language reads it as MATLAB does."""
_DERIVATIVE = (
    r"\\frac *\{ *(?:d|\\mathrm\{d\}) *\} *\{ *(?:d|\\mathrm\{d\}) *(?:[^\W_\d]|\\)|\A\s*d ?/ ?d\w"
)


def parse(
    text: str,
    declared: Collection[str] = (),
    functions: Collection[Builtin] = (),
    may_guess: bool = False,
    arrays: Collection[str] | None = None,
) -> Syntax:
    """The names in `declared` are variables, whatever else they could be.

    Without `may_guess`, only those can make a name such as `xy` a product. Given the names of the
    `arrays`, even none, it reads the full language.
    """
    p = Parser(text, declared, may_guess)
    for function in functions:
        p.scope.define(function)
    if "d" in text and "d" not in p.scope and (found := re.search(_DERIVATIVE, text)):
        raise p.error("this asks for a derivative", found.span(), FALSE_FRIENDS["diff"])
    if (
        arrays is None
        and (found := p.dialect.search(_LEFT_DIVISION, "\\"))
        and not p.dialect.is_latex
    ):
        raise p.error("this solves a linear system", found.span(), "to multiply, write *")
    delimiters = math_delimiters(p)
    is_body = bool(_declare(p, unwrap_function(p), 0))
    rewrite_idioms(p, is_full=arrays is not None)
    passes = language_passes(p)
    if arrays is not None:
        from adcli.parser.full.grammar import FullGrammar

        p.full = FullGrammar(p, arrays)
        passes.append(p.full.review)
    if p.dialect.is_excel and p.peek() == "=":
        p.ahead.pop()
    statements: list[Statement] = []
    try:
        previous: Token | None = None
        while (word := p.peek()) != END:
            if word in STATEMENT_ENDS:
                previous = None if p.typed(p.ahead.pop()) == ";" else previous
                continue
            if previous and word[0] in "-_":
                refuse_fraction_bar(p)
            if previous and word in ("+", "-"):
                refuse_leading_sign(p, previous)
            if is_body and statements and statements[-1].is_output:
                raise p.error(ONLY_ASSIGNMENTS, statements[-1].terms[-1][2], "leave this line out")
            first, statement = p.ahead[-1], _statement(p)
            doubt_prose(p, delimiters, statement, first)
            if previous and statement.is_output:
                doubt_bare_line(p, statements[-1], statement, first)
            statements.append(statement)
            previous = first
            if first[1] < len(p.dialect.sample):
                note_doubtful_terms(p)
            for each_pass in passes:
                each_pass(p)
            p.terms = []
    except InputError as error:
        if error.span is None:  # too large to be worth building
            raise
        statements.append(Statement(p.terms, [p.add(error, (), error.span)], [""], True))
    note_doubts(p)
    notes = [*p.notes.values()]
    return Syntax(text, statements, p.scope.parameters, notes, p.scope.headers, p.dialect)


def _statement(p: Parser) -> Statement:
    if p.full and (helper := p.full.binders.definition()):
        return helper
    if p.peek(1) != "=":
        while _is_keyword(p, TYPE_WORDS) and (p.peek(1) in TYPE_WORDS or p.peek(2) == "="):
            p.ahead.pop()
        if p.peek(2) == "=" and p.scope.inputs and _is_keyword(p, ["where"]):
            p.ahead.pop()
        if _is_keyword(p, ["int", "long", "size_t"]) and p.peek(2) == "=":
            help = "leave the type out, and write floor(…) wherever C would drop a fraction"
            raise p.error("integer types are not supported", p.ahead[-1][1:], help)
        name = p.ahead[-2] if p.peek() == "def" else None
        if name and _is_keyword(p, ["def"]) and _header(p, 2, ":"):
            if re.search(rf"\b{re.escape(name[0])}\(", p.dialect.sample[name[2] :]):
                raise p.error(f"{name[0]} is called, so it must be one `return`", name[1:])
            return Statement([], [], [])
        if _is_keyword(p, ["syms"]) and (names := _symbols(p)):
            _declare(p, [x for x in names if x[0] not in _ASSUMPTIONS], 1 + len(names))
            return Statement([], [], [])
        is_end = p.peek() == "end" and p.peek(1) in STATEMENT_ENDS
        if is_end and p.scope.values and "end" not in p.scope:
            raise p.error("this `end` has nothing to close", p.ahead[-1][1:], "leave it out")
        if _is_keyword(p, ["return"]):
            p.ahead.pop()
            return _outputs(p)
    return _assignment(p) or _definition(p) or _outputs(p)


def _outputs(p: Parser) -> Statement:
    _lambda(p)
    items = _values(p)
    if p.typed(p.ahead[-1]) == ",":
        help = "name values before they are used, and give the point with --at"
        raise p.error("an assignment cannot be an item of a list", p.ahead[-3][1:], help)
    for term, *_ in items:
        head, parts, _ = p.terms[term]
        if head is EQ or (head is BOTH and p.terms[parts[-1]][0] is EQ):
            p.note("this is read as a test, 1 or 0, not as an equation", p.terms[term][2])
    names = [_own_name(p, *item) for item in items]
    return Statement(p.terms, [item[0] for item in items], names, is_output=True)


def _is_keyword(p: Parser, words: Collection[str]) -> bool:
    word = p.peek()
    is_free = word in words and word not in p.scope
    return is_free and (starts_operand(p.peek(1)) or (word, p.peek(1)) == ("return", "-"))


def _lambda(p: Parser) -> list[str]:
    """Takes `lambda x, y:`, `@(x, y)` or `function(x, y)`, and gives the parameters."""
    if p.peek() == "lambda" and (names := _names(p, 1)) and p.peek(2 * len(names)) == ":":
        return _declare(p, names, 2 * len(names) + 1)
    is_header = p.peek() == "@" or (p.peek() == "function" and "function" not in p.scope)
    return _header(p, 1, None) if is_header else []


def _values(p: Parser) -> list[Operand]:
    items = expressions(p)
    last, span = items[-1][0], items[-1][1:]
    if items[1:] and p.is_condition(last) and not p.is_condition(items[0][0]):
        p.note("this is read as one more value, 1 or 0, not as a restriction", span)
    elif p.dialect.is_latex and p.is_condition(last) and p.terms[last][0] is not EQ:
        p.note("this is read as comparing the whole formula, not as a restriction", span)
    return items


def _names(p: Parser, skip: int) -> list[Token]:
    """The names ahead, for as long as commas join them."""
    names = []
    while is_name(p.peek(skip)):
        names.append(p.ahead[-1 - skip])
        if p.peek(skip + 1) != ",":
            return names
        skip += 2
    return []


def _symbols(p: Parser) -> list[Token]:
    """Those of MATLAB's `syms x y`, if the line has nothing else."""
    names = list(takewhile(lambda token: is_name(token[0]), reversed(p.ahead)))[1:]
    return names if p.peek(1 + len(names)) in STATEMENT_ENDS else []


def _header(p: Parser, skip: int, last: str | None) -> list[str]:
    """Takes `(x, y)`, the `skip` tokens before it and the `last` after it, if they are ahead."""
    opener = p.peek(skip)
    names = _names(p, skip + 1) if opener in BRACKETS else []
    length = skip + 2 * len(names) + 1
    if not names or p.peek(length - 1) != BRACKETS[opener] or (last and p.peek(length) != last):
        return []
    if opener == "[":
        names = [(word.rstrip("_") or word, start, end) for word, start, end in names]
    return _declare(p, names, length + bool(last))


def _declare(p: Parser, tokens: list[Token], length: int) -> list[str]:
    names: dict[str, Span] = {}
    for token in tokens:
        name = restyled(p, token)
        if name in names or name in p.scope.values:
            cause = "is a parameter twice" if name in names else "already names a value"
            raise p.error(f"{shortened(name)} {cause}", token[1:])
        names[name] = token[1:]
    for name, span in names.items():
        p.scope.declare(name, span)
    del p.ahead[len(p.ahead) - length :]
    return list(names)


def _definition(p: Parser) -> Statement | None:
    """Reads `f(x, y) = …`, if that is what lies ahead."""
    target = p.ahead[-1]
    name = target[0]
    if not is_name(name) or not (parameters := _header(p, 1, "=")):
        return None
    if not p.full and name in p.scope.inputs:
        raise p.error(f"{name} is used before it is defined", target[1:])
    if function_named(name) or re.fullmatch(r"log_(?:\d+|\w)", name):
        p.note(f"this is read as a definition of {name}, not as an equation", target[1:])
    values = [item[0] for item in _values(p)]
    statement = _assigned(p, [name], p.full.matched([name], values) if p.full else values)
    p.scope.headers[name] = parameters
    return statement


def _assignment(p: Parser) -> Statement | None:
    """Reads `a = …`, `a, b = …` or `a += …`, if that is what lies ahead."""
    targets = _names(p, 0)
    if len(targets) == 1 and p.peek(1) == "<":
        _arrow_to_equals(p)
    sign = p.peek(2 * len(targets) - 1) if targets else END
    if sign != "=" and (sign not in _UPDATES or targets[1:]):
        return None
    del p.ahead[-2 * len(targets) :]
    # `x_1 = 2*x1` makes a new name, but after `x₁ = …` the name `x1` means the same.
    names = [t[0] if p.typed(t) == t[0] else restyled(p, t) for t in targets]
    parameters, items = _lambda(p), _values(p)
    values, span = [item[0] for item in items], (targets[0][1], items[-1][2])
    values = p.full.matched(names, values) if p.full else values
    if len(values) != len(names) and (sign != "=" or names[1:]):
        raise p.error(f"the names number {len(names)}, but the values {len(values)}", span)
    if sign in _UPDATES:
        values = [p.add(_UPDATES[sign], (p.add_name(names[0], targets[0][1:])[0], *values), span)]
    statement = _assigned(p, names, values)
    if parameters:
        p.scope.headers[names[0]] = parameters
    return statement


def _arrow_to_equals(p: Parser) -> None:
    """R's `y <- x` assigns. Written with no space after it, it may be the test `y < -x`."""
    if p.peek(2) != "-" or not p.touches(1):
        return
    name, span = p.peek(), (p.ahead[-2][1], p.ahead[-3][2])
    if p.touches(2) and not p.dialect.shows("surely R"):
        if name in p.scope.bound or "?" in p.dialect.sample:
            p.note("<- is read as `< -`, not as R's assignment", span)
            return
        p.note("<- is read as R's assignment, not as `< -`", span)
    p.ahead[-3:-1] = [("=", *span)]


def _assigned(p: Parser, names: list[str], values: list[int]) -> Statement:
    """One name for several values makes an array."""
    heads, array = list(map(p.head, values)), None
    if len(names) < len(values):
        array = NamedArray(names[0], [item_name(names[0], index) for index in range(len(values))])
        p.scope.assign_array(array)
        names = array.items
    for name, head in zip(names, heads, strict=True):
        p.scope.assign(name, head)
        if not array:
            p.scope.assign_item(name)
    return Statement(p.terms, values, names, False, array)


def _own_name(p: Parser, term: int, start: int, end: int) -> str:
    """An output's name, if what was typed is just a named value or the array that holds it."""
    name = p.terms[term][0]
    if not isinstance(name, str) or name not in p.scope.values:
        return ""
    spellings = name, name.rpartition("[")[0], array_name(name)
    return name if canonical_name(p.text[start:end]) in spellings else ""
