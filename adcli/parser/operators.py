"""What a token means after a value, beyond plain arithmetic.

Each function here gives the value so far, or None when another operand must follow.
"""

import re
from decimal import Decimal

from adcli.functions import Primitive
from adcli.functions.primitives import BOTH, DIV, GT, LT, MUL, POW, WHERE
from adcli.parser import groups
from adcli.parser.calls import OpenCall
from adcli.parser.dialects import Level
from adcli.parser.functions import function_named
from adcli.parser.lexer import END, Token, is_number
from adcli.parser.names import is_letter, is_name, shortened
from adcli.parser.products import factors
from adcli.parser.spellings import SUPERSCRIPTS
from adcli.parser.state import BRACKETS, CLOSERS, NO_LEFT, ROOTS, Operand, Parser, starts_operand
from adcli.parser.syntax import Ambiguity

_WITHOUT_CHAINS = "C", "JavaScript", "MATLAB"
_INEQUALITIES = ("<", "<=", ">", ">=", "!=")
_LONGEST_BASE = 400
_LONGEST_FUNCTION = len("arcsinh")
_NUMERIC_FRACTION = r"(?:\{ )?([0-9]+) (?:\} )?(?:\{ (?=[0-9]+ \}))?([0-9]+) "
_X_AS_TIMES = r"[\w)] x [\w(]"
_INDEX = re.compile(r"\[ *+[-−]?\d++ *+[,\]]")
_RUN_BEFORE_A_SPACE = re.compile(r"\w{1,20}+(?:\^\w)?(?= (?!(?:if|else|and|or)\b)[\w(√])")


def operator(p: Parser, left: Operand, token: Token) -> Operand | None:
    word = token[0]
    if word in CLOSERS or (word == "|" and p.groups[-1].closer == "|"):
        return groups.close(p, left, token)
    if word in groups.SEPARATORS:
        return groups.separator(p, left, token)
    if word == "|" and _is_or(p, left, token):
        word = "or"
        if not _follows_test(p, left):
            message = "this is read as a logical or; resistors in parallel are a*b/(a + b)"
            p.note(message, token[1:])
        if p.text.startswith("||", token[1]):
            p.ahead.pop()
    if p.text.startswith("<-", token[1]) and p.dialect.shows("surely R"):
        help = "give each assignment a line of its own; for a test, write `< -`"
        raise p.error("this <- is inside a calculation", (token[1], token[2] + 1), help)
    if word in p.dialect.logic and (word != "=" or p.groups[-1].closer != END):
        _logic(p, left, *p.dialect.logic[word])
    elif word == r"\over":  # TeX divides all of a group's first part by all of the rest
        term, start, _ = p.reduce(Level.CHOICE, *left)
        p.prefix(Level.CHOICE, start, DIV, term)
    elif word in ("if", "?"):
        _choice(p, left, token)
    elif starts_operand(word) and word != "not":
        _juxtapose(p, left, token)
    else:
        raise p.unexpected(token, "an operator")
    return None


def foreign_power(p: Parser, left: Operand, token: Token) -> bool:
    """A power after a sign or another power, in a dialect that groups these unlike us.

    Gives whether it has dealt with the operator.
    """
    term, _, end = left
    if p.dialect.is_excel and p.pending[-1][0] == Level.SIGN:
        _refuse(p, p.pending[-1][3], [term], "(-{0})^{last} (as in Excel)", "-({0}^{last})")
        return True
    _, action, base, start = p.pending[_below_signs(p)]
    if action is not POW:
        return False
    if p.dialect.shows("MATLAB") and p.pending[-1][1] is POW:
        term, start, _ = p.reduce(Level.POWER, *left)
        p.note("powers group from the left, as in MATLAB", (start, token[2]))
        p.pending.append((Level.POWER, POW, term, start))
        return True
    is_elementwise = ".^" in p.dialect.sample  # MATLAB groups from the left, Julia from the right
    is_matlab = p.dialect.shows("MATLAB") or p.dialect.has_matlabs_comment
    is_foreign = is_elementwise or p.dialect.is_excel or is_matlab
    if not is_foreign and p.text[end - 1] not in SUPERSCRIPTS:
        return False
    power = _power(p)
    _refuse(p, start, [base, term], f"({{0}}^{power})^{{last}}", f"{{0}}^({power}^{{last}})")
    return True


def _refuse(p: Parser, start: int, operands: list[int], *readings: str) -> None:
    """Leaves an ambiguity waiting for the next factor, which is `{last}` in the readings."""
    has_cross = "x" not in p.scope and re.compile(_X_AS_TIMES).search(p.text, start, start + 80)
    help = "if x is a times sign, write * for it; or else the one that you mean"
    p.prefix(Level.PRODUCT, start, Ambiguity(readings, help if has_cross else None), *operands)


def _logic(p: Parser, left: Operand, precedence: int, op: Primitive) -> None:
    is_comparison = precedence == Level.COMPARISON
    term, start, end = p.reduce(Level.SUM if is_comparison else precedence, *left)
    if p.pending[-1][0] == Level.COMPARISON:
        language = "Excel" if p.dialect.is_excel else p.dialect.shows(*_WITHOUT_CHAINS)
        if language := language or ("MATLAB" if p.dialect.has_matlabs_comment else None):
            _, before, outer, first = p.pending.pop()
            one, two = f"{{0}} {before.symbol} {{1}}", f"{op.symbol} {{last}}"
            readings = f"({one}) {two} (as in {language})", f"{one} and {{1}} {two}"
            p.prefix(Level.SUM, first, Ambiguity(readings), outer, term)
            return
        if (p.pending[-1][1], op) == (LT, GT):
            p.note("<…> is read as two comparisons, not as angle brackets", (start, end))
        so_far, first, _ = p.reduce(Level.CHAIN, term, start, end)
        p.pending.append((Level.CHAIN, BOTH, so_far, first))
    p.pending.append((precedence, op, term, start))


def _choice(p: Parser, left: Operand, token: Token) -> None:
    """Python's `a if c else b` and C's `c ? a : b`. The middle part is read as if in brackets."""
    first, start, _ = p.reduce(Level.OR, *left)

    def then(middle: int, _: int) -> None:
        known = (middle, first) if token[0] == "if" else (first, middle)
        p.prefix(Level.CHOICE, start, WHERE, *known)

    p.open_single(token, "else" if token[0] == "if" else ":", then)


def _is_or(p: Parser, left: Operand, bar: Token) -> bool:
    """Whether a bar joins conditions, rather than opening an absolute value as in `y > 2|x|`."""
    is_double = p.text.startswith("||", bar[1])
    is_spaced = p.text[bar[1] - 1].isspace() and p.text[bar[2] : bar[2] + 1].isspace()
    stands_apart = is_double and p.text[bar[2] + 1 : bar[2] + 2].isspace()
    is_plain = is_double or is_spaced
    return p.is_condition(left[0]) or stands_apart or (is_plain and _follows_test(p, left))


def _follows_test(p: Parser, left: Operand) -> bool:
    waiting = next(entry[0] for entry in reversed(p.pending) if entry[0] <= Level.COMPARISON)
    return p.is_condition(left[0]) or waiting in (Level.OR, Level.AND, Level.NOT, Level.COMPARISON)


def _below_signs(p: Parser, skip: int = 0) -> int:
    """The index of the latest waiting operator that is not a sign."""
    index = len(p.pending) - 1 - skip
    while p.pending[index][0] == Level.SIGN and not isinstance(p.pending[index][1], OpenCall):
        index -= 1
    return index


def _power(p: Parser) -> str:
    """The template of an exponent, with any minus sign that waits for it."""
    return "-{1}" if p.pending[-1][0] == Level.SIGN else "{1}"


def _end_bare_calls(p: Parser, left: Operand) -> Operand:
    """Applies `sin` in `sin 2x cos y`, and nothing that was waiting before it."""
    index = outermost = len(p.pending)
    while p.pending[index - 1][0] >= Level.BARE_CALL:
        index -= 1
        if p.pending[index][0] == Level.BARE_CALL:
            outermost = index
    if outermost < len(p.pending) and p.peek().lstrip("\\") == "exp":
        _, call, _, start = p.pending[outermost]
        if call.function.name in ("ln", "log"):  # as in the logarithm of a density
            message = "this logarithm is read as ending before exp; brackets make it longer"
            p.note(message, (start, left[2]))
    p.pending.insert(outermost, (Level.BRACKET, None, NO_LEFT, left[1]))
    left = p.reduce(Level.BARE_CALL, *left)
    p.pending.pop()
    return left


def _names_function(p: Parser, word: str) -> bool:
    """Whether a word is a function that can take its argument without brackets."""
    function = None if word in p.scope else function_named(word)
    return word == "log_" or (function is not None and not function.needs_brackets)


def _function_is_next(p: Parser) -> bool:
    """Whether such a function comes next. One that is joined to its argument is first cut free."""
    word = p.peek()
    starts = (word[:length] for length in range(2, min(len(word), _LONGEST_FUNCTION + 1)))
    is_joined = word.isalnum() and any(_names_function(p, start) for start in starts)
    if is_joined and not (word in p.scope or function_named(word) or p.scope.alike(word)):
        token = p.ahead.pop()
        p.ahead += reversed(factors(p, token) or [token])
    return _names_function(p, p.peek())


def product_after_bare_call(p: Parser, left: Operand, op: Primitive) -> None:
    """`*` or `/` after an argument without brackets. Only `sin x * cos y` is beyond doubt."""
    if op is MUL and _function_is_next(p):
        term, start, _ = p.reduce(Level.BARE_CALL, *left)
        p.pending.append((Level.PRODUCT, MUL, term, start))
    else:
        _refuse_reach(p, left[0], op.symbol or "")


def _refuse_reach(p: Parser, argument: int, sign: str) -> None:
    """It is unclear where the argument of a call without brackets ends."""
    _, call, _, start = p.pending[-1]
    readings = call.written("{plain[0]}") + sign + "{last}", call.written("{0}" + sign + "{last}")
    _refuse(p, start, [argument, *call.extra, *call.power], *readings)


def _juxtapose(p: Parser, left: Operand, token: Token) -> None:
    """Two values side by side are a product, unless it is unclear how far some operator reaches."""
    word = token[0]
    _refuse_numeral(p, left, token)
    p.ahead.append(token)
    groups.mark_gap(p, (left[2], token[1]))
    _note_doubtful_product(p, left, token)
    is_function = _function_is_next(p)

    index = _below_signs(p)
    precedence, action, base, start = p.pending[index]
    touches = token[1] <= left[2] != p.closed_at
    if touches and action is POW and not p.dialect.is_latex:
        if not _is_textbook_power(p, left, word):
            inside = _to_a_space_or_the_end(p, token, f"{{0}}^({_power(p)}*{{last}})")
            return _refuse(p, start, [base, left[0]], *inside, f"({{0}}^{_power(p)})*{{last}}")
        power = shortened(p.text[start : left[2]])
        p.note(f"{power} is read as a whole power, times what follows", (start, token[2]))
    if touches and precedence == Level.SIGN and word not in ROOTS and not is_function:
        del p.pending[index + 1 :]
        return _refuse_reach(p, left[0], "*")

    if is_function:
        left = _end_bare_calls(p, left)
    term, start, end = p.reduce(Level.SIGN, *left)
    # An ambiguous divisor waits for the whole run of factors, so that its readings show them.
    if p.pending[-1][1] is MUL and p.pending[-2][0] != Level.PRODUCT:
        term, start, end = p.reduce(Level.PRODUCT, term, start, end)
    precedence, action, above, first = p.pending[-1]
    if action is DIV:
        quotients = *_to_a_space_or_the_end(p, token, "{0}/({1}*{last})"), "({0}/{1})*{last}"
        return _refuse(p, first, [above, term], *_as_root(p, first, end), *quotients)
    if precedence == Level.BARE_CALL:
        if not is_name(word) or word == "e" or end == p.closed_at:
            return _refuse_reach(p, term, "*")
        name = action.function.name
        p.note(f"{name} applies to the whole product after it", (first, token[2]))
    p.pending.append((Level.PRODUCT, MUL, term, start))
    return None


def _to_a_space_or_the_end(p: Parser, token: Token, reading: str) -> list[str]:
    """An exponent or a divisor may also end at a space, as in `e^-2t cos 4t`."""
    run = not p.text[token[1] - 1].isspace() and _RUN_BEFORE_A_SPACE.match(p.text, token[1])
    if not run or _names_function(p, run[0]):
        return [reading]
    return [reading.replace("{last}", run[0]) + "*…", reading]


def _as_root(p: Parser, start: int, end: int) -> list[str]:
    """One more reading, if the quotient ends in what may be an exponent, as `Re^1/2` does."""
    found = re.fullmatch(r"([^{}\n]{1,60}\^)(-?\d+/\d+)", p.text[start : min(end, start + 80)])
    return [f"{found[1]}({found[2]})*{{last}}"] if found else []


def _is_textbook_power(p: Parser, exponent: Operand, following: str) -> bool:
    """Whether the exponent surely ends at its digits, as in `x^2y`. That of `e^2x` may not."""
    _, action, base, start = p.pending[-1]
    digits = p.text[exponent[1] : exponent[2]]
    if action is not POW or not digits.isdecimal():
        return False
    if p.pending[_below_signs(p, skip=1)][0] >= Level.SIGN:  # inside another exponent, or a root
        return False
    head = p.terms[base][0]
    if not isinstance(head, str):  # `(1 + r)^12t` is compound interest
        has_variable = re.search(r"(?![eE]\b)[^\W\d]", p.text[start : exponent[1]][:_LONGEST_BASE])
        return bool(has_variable) and len(digits) == 1
    may_be_function = head in "fgh" or not (is_letter(head) or head in p.scope)
    return head != "e" and not (following == "(" and may_be_function)


def _note_doubtful_product(p: Parser, left: Operand, token: Token) -> None:
    """A product that could be a call, an equation's number, or words such as `mod` and `real`."""
    term, start, end = left
    head, word = p.terms[term][0], token[0]
    name = head if isinstance(head, str) else ""
    holds_one = word in ("(", "[") and p.peek(2) == BRACKETS[word]
    _, action, base, first = p.pending[-1]
    if word == "(" and p.peek(2) in _INEQUALITIES:
        p.note("this is read as a factor, 1 or 0, not as a restriction", (token[1], p.ahead[-3][2]))
    elif holds_one and action is POW and isinstance(p.terms[base][0], str) and end == token[1]:
        power = shortened(p.text[first:end])
        p.note(f"{power}(…) is read as the product {power}*(…)", (first, end))
    if word == "(" and name and end == token[1] != p.closed_at:
        is_defined = name in p.scope.values or name in p.defined_functions
        is_argument = p.peek(3 if p.peek(1) == "-" else 2) in (")", ",")
        if (is_argument or is_defined) and not function_named(name):
            p.note(f"{name}(…) is read as the product {name}*(…)", (start, end))
    elif word == "[" and end == token[1] and (name in p.scope.values or _INDEX.match(p.text, end)):
        p.note("this bracket is read as a factor, not as an index", token[1:])
    elif holds_one and end < token[1] and _may_be_label(p):
        label = shortened(p.text[token[1] : (last := p.ahead[-3][2])])
        p.note(f"{label} is read as a factor, not as a label", (token[1], last))
    if name.isalpha() and not is_letter(name) and name not in p.scope:
        p.note(f"{shortened(name)} is read as a variable, times what follows", (start, end))
    elif end < token[1] and (name or action is POW or end == p.closed_at) and _may_be_unit(p, word):
        p.note(f"{shortened(word)} is read as a factor, not as a unit", token[1:])


def _may_be_unit(p: Parser, word: str) -> bool:
    """Whether a word with no value ends the formula, or is divided there, as in `ft/s`."""
    is_last = p.peek(3 if p.peek(1) in ("/", "^") else 1) in groups.SEPARATORS
    is_known = is_letter(word) or function_named(word[:-1]) or p.is_variable(word)
    return is_last and word.isalpha() and len(word) > 3 and not is_known


def _may_be_label(p: Parser) -> bool:
    """Whether the bracket ahead ends the formula, and holds an equation's number or a unit."""
    return p.peek(3) in groups.SEPARATORS and (is_number(p.peek(1)) or not is_letter(p.peek(1)))


def _refuse_numeral(p: Parser, left: Operand, token: Token) -> None:
    """A number after a value is more often a lost operator or superscript than a factor."""
    word, start, end = token
    after_number = isinstance(p.head(left[0]), Decimal) and p.text[left[2] - 1] in "0123456789."
    if is_number(word) and (after_number or p.peek() != "^"):
        help = "write * to multiply or ^ for a power; a number has no spaces in it"
        raise p.error(f"an operator is missing before {p.typed(token)}", (start, end), help)
    if word == r"\frac" and after_number and p.pending[-1][1] is not POW:
        words = "".join(p.peek(skip)[:9] + " " for skip in range(6))
        if parts := re.match(_NUMERIC_FRACTION, words):
            ratio = f"{parts[1]}/{parts[2]}"
            p.add(Ambiguity((f"{{0}} + {ratio}", f"{{0}}*({ratio})")), (left[0],), (left[1], end))
