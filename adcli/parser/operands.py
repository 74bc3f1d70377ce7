"""What a token means where a value must begin.

Each function here gives the operand, or None when it has left something waiting for one.
"""

import re

from adcli.diagnostics import InputError
from adcli.functions import Primitive
from adcli.functions.primitives import NEG, NEGATE, POW, E
from adcli.graph.names import array_name
from adcli.parser import calls, groups, numerals
from adcli.parser.ambiguity import ambiguous
from adcli.parser.dialects import Level
from adcli.parser.functions import (
    BORROWED,
    CONSTANTS,
    FUNCTIONS,
    LIST_MAKERS,
    SPECIAL,
    function_named,
    is_wolfram_function,
)
from adcli.parser.lexer import Token, is_number, tokenize
from adcli.parser.names import is_capitalized_word, is_letter, is_name, is_slip, shortened
from adcli.parser.products import factors
from adcli.parser.special_calls import special_call
from adcli.parser.spellings import ADVICE, FALSE_FRIENDS, OTHER_FUNCTIONS
from adcli.parser.state import BRACKETS, ENCLOSING_FUNCTIONS, ROOTS, Operand, Parser, starts_operand

_KEYWORDS = frozenset(["if", "else", "and", "or", "_"])
_CONSTANTS_ELSEWHERE = frozenset(
    ["inf", "Inf", "Infinity", "nan", "NaN", "Degree", "EulerGamma", "GoldenRatio"]
    + ["realmin", "realmax"]
    + [spelling(word) for word in ("true", "false") for spelling in (str, str.title, str.upper)]
)
_C_CONSTANT = re.compile(r"M_(?:PI|SQRT|LN|LOG|[12]_)|FLT_|DBL_|[A-Z_]+_PI\Z")
_USUALLY_FUNCTIONS = frozenset("fgh")


def operand(p: Parser, token: Token) -> Operand | None:
    word, start, end = token
    if word in p.scope and is_name(word):
        return _variable(p, word, token)
    if word in BRACKETS:
        p.open(token, BRACKETS[word])
    elif is_number(word):
        number = p.scope.leaves[word] = numerals.exact_value(word, p.text, (start, end))
        return p.add(number, (), (start, end)), start, end
    elif word == "-":
        p.prefix(Level.SIGN, start, NEG)
    elif word in ("+", "\n"):
        pass
    elif word in ("not", "!"):
        is_loose = word == "not" or p.dialect.shows("R", "Mathematica")
        p.prefix(Level.NOT if is_loose else Level.SIGN, start, NEGATE)
    elif word in ENCLOSING_FUNCTIONS:
        closer, name = ENCLOSING_FUNCTIONS[word]
        p.open(token, closer, calls.OpenCall(p, FUNCTIONS[name], token).finish)
    elif word in ROOTS:
        calls.root(p, token)
    elif word == r"\frac":
        calls.fraction(p, token)
    elif word == "log_":
        calls.logarithm(p, token)
    elif word[0] == "\\" and starts_operand(word):
        return _library_word(p, token)
    elif is_name(word) and (word not in _KEYWORDS or p.peek() == "("):
        return _unbound_name(p, token)
    else:
        raise p.unexpected(token, "a value")
    return None


def _variable(p: Parser, name: str, token: Token) -> Operand | None:
    _, start, end = token
    if name in p.scope.functions and calls.opening_bracket(p.peek) is not None:
        calls.call(p, p.scope.functions[name], token)
        return None
    if p.peek() in ("(", "["):
        if name in p.scope.headers:
            end = _own_call(p, name, token)
        elif name == token[0] and special_call(p, token):
            return None
        elif _is_function(p, token) and is_letter(name):
            p.note(f"{name} is a variable here, so {name}(…) is a product", (start, end))
        elif _is_function(p, token):
            help = f"{name} is a variable here: write the *, or math.{name}(…) for the function"
            readings = f"{name}*(…)", f"the function {name}(…)"
            raise ambiguous(p.text, (start, p.ahead[-1][2]), *readings, help=help)
    return p.add_name(name, (start, end))


def _own_call(p: Parser, name: str, token: Token) -> int:
    """Passes over the arguments in `f(x, y)` when they just repeat f's header."""
    parameters = p.scope.headers[name]
    expected = [word for parameter in parameters for word in (parameter, ",")]
    expected[-1] = BRACKETS[p.peek()]
    if any(p.peek(i) != word for i, word in enumerate(expected, 1)):
        raise _not_callable(p, name, token)
    del p.ahead[-len(expected) :]
    return p.ahead.pop()[2]


def _not_callable(p: Parser, name: str, token: Token) -> InputError:
    message = f"{name} is a named value, and cannot be called with other arguments"
    return p.error(message, token[1:], f"write it out again, or write {name}*(…) to multiply")


def _is_function(p: Parser, token: Token) -> bool:
    r"""Whether a name is a function's. The letter `\gamma` is not."""
    return bool(function_named(token[0])) and not p.text.startswith(r"\gamma", token[1])


def _constant(p: Parser, op: Primitive, token: Token) -> Operand:
    _, start, end = token
    if p.peek() == "(" and p.peek(1) == ")":
        p.ahead.pop()
        end = p.ahead.pop()[2]
    return p.add(op, (), (start, end)), start, end


def _library_word(p: Parser, token: Token) -> Operand | None:
    name = token[0][1:]
    if op := CONSTANTS.get(name.lower()):
        return _constant(p, op, token)
    function = function_named(name)
    # LaTeX's `\sum` is not NumPy's.
    if function and not (name in BORROWED and p.typed(token) == token[0]):
        calls.call(p, function, token)
    elif not special_call(p, token) and (name not in LIST_MAKERS or p.peek() != "("):
        raise _unknown_function(p, token)
    return None


def _unbound_name(p: Parser, token: Token) -> Operand | None:
    word, start, end = token
    if array := groups.known_array(p, token):
        return groups.named_array(p, array, (start, end))
    function, is_called = function_named(word), p.peek() in BRACKETS
    if function and _is_function(p, token) and (is_called or not function.needs_brackets):
        calls.call(p, function, token)
        return None
    if array_name(word) in p.scope.headers and array_name(word) != word:
        raise _not_callable(p, array_name(word), token)
    if (name := restyled(p, token)) != word:
        return _variable(p, name, token)
    if word in CONSTANTS and p.typed(token) != r"\Pi":
        return _constant(p, CONSTANTS[word], token)
    if word == "E" and p.dialect.capital_e_is_constant:
        p.note("E is read as the constant e", (start, end))
        return _constant(p, E, token)
    if parts := _call_in_name(p, token) or factors(p, token):
        p.ahead += reversed(parts)
        return None
    if special_call(p, token):
        return None
    if word not in p.scope.inputs:
        _check_bracket_after(p, token)
        is_constant = word in _CONSTANTS_ELSEWHERE or _C_CONSTANT.match(word)
        if is_constant or (word == "I" and p.dialect.shows("Mathematica")):
            p.note(f"{word} is read as a variable, not as a constant", (start, end))
        elif word[0] in "ΣΠ" and starts_operand(p.peek()):
            p.note(f"{word} is read as a variable; a sum is ∑, and a product ∏", (start, end))
        elif word[-1] == "]" and _may_be_wolfram_call(p, array_name(word)):
            p.note(f"{shortened(array_name(word))}[…] is read as a variable, not a call", token[1:])
    return p.add_name(word, (start, end))


def _may_be_wolfram_call(p: Parser, stem: str) -> bool:
    """As `DiracDelta[0]` and `Beta[1, 2]` may be, where `Vec[0]` is an item."""
    if not is_capitalized_word(stem) or p.is_variable(stem):
        return False
    return not stem.istitle() or stem.lower() in SPECIAL or bool(p.dialect.shows("Wolfram"))


def restyled(p: Parser, token: Token) -> str:
    r"""The known name that a word stands for, as `\theta` does for `θ`; or else the word."""
    word = token[0]
    if word in p.scope.bound or word in p.scope.values or word in p.scope.inputs:
        return word
    alike = p.scope.alike(word)
    is_plain = p.text[token[1] : token[2]] == word
    if alike and is_plain:
        # Someone who types both `x1` and `x_1` means two variables.
        alike = [name for name in alike if name not in p.plain_words]
    if alike[1:]:
        raise ambiguous(p.text, token[1:], *alike[:2])
    if alike and (is_plain or word.startswith("var")):
        p.note(f"{shortened(word)} is read as {shortened(alike[0])}", token[1:])
    return alike[0] if alike else word


def _call_in_name(p: Parser, token: Token) -> list[Token]:
    """The parts of `Sqrt[2]` or `log_2`, which the lexer took for single names."""
    word, start, end = token
    stem = array_name(word)
    is_wolfram = is_wolfram_function(stem)
    is_call = (function_named(stem) or is_wolfram) and stem not in p.scope and stem != "gamma"
    if is_call and stem != word and p.text.startswith(stem + "[", start):
        inside = start + len(stem)
        rest = [(w, inside + a, inside + b) for w, a, b in tokenize(p.text[inside:end])[:-1]]
        return [(stem, start, inside), *rest]
    base = word.removeprefix("log_")
    is_base = base.isdecimal() or base in p.scope or (len(base) == 1 and base.isalpha())
    if base != word and is_base and (starts_operand(p.peek()) or p.peek() == "^"):
        return [("log_", start, end), (base, start, end)]
    return []


def _check_bracket_after(p: Parser, token: Token) -> None:
    """An unknown name before a bracket is a factor only if it looks like one, as in `x(x + 1)`."""
    word, start, end = token
    following = p.peek()
    if following not in ("(", "["):
        return
    if not is_letter(word) or word in _USUALLY_FUNCTIONS:
        raise _unknown_function(p, token)
    name = shortened(word)
    if following == "[" and p.ahead[-1][1] == end:
        help = f"to multiply, write {name}*(…)"
        raise p.error("an index must be a whole number, from 0", p.ahead[-1][1:], help)
    if p.peek(1).isdecimal() and p.peek(2) == ")":
        readings = f"{name}*{shortened(p.peek(1))}", f"an item, such as {name}[0] for the first"
        raise ambiguous(p.text, (start, p.ahead[-3][2]), *readings)
    if p.pending[-1][1] is not POW or p.ahead[-1][1] == end:  # `c^x (1 + t)` is plain
        hint = "; the normal CDF is normcdf" if word == "N" else ""
        p.note(f"{name}(…) is read as the product {name}*(…){hint}", (start, end))


def _misspelled(p: Parser, name: str) -> list[str]:
    """The functions that a name may be a slip for. Another library's function is no slip."""
    if len(name) < 3 or re.fullmatch(OTHER_FUNCTIONS, name):
        return []
    known = dict.fromkeys([*FUNCTIONS, *SPECIAL, *sorted(p.full.functions if p.full else ())])
    return sorted((x for x in known if is_slip(name, x)), key=lambda x: not name.startswith(x))[:4]


def _unknown_function(p: Parser, token: Token) -> InputError:
    typed = p.typed(token)
    name = token[0].lstrip("\\")
    if typed[0] == "\\" and "{" not in typed:
        help = ADVICE.get(typed) or FALSE_FRIENDS.get(name)
        return p.error(f"the LaTeX command {typed} is not supported", token[1:], help)
    if help := FALSE_FRIENDS.get(name) or FALSE_FRIENDS.get(name.lower()):
        return p.error(f"unknown function {typed}", token[1:], help)
    is_run = len(name) <= 2 or bool(re.fullmatch("[^aeiou]{3}|.(?![a-z]{2})..", name))  # mgl, GMa
    guess, *others = _misspelled(p, name.lower()) or [""]
    message = f"unknown function {typed}" + (f": did you mean {guess}?" if guess else "")
    advice = [f"also near: {', '.join(others)}"] if others else []
    is_spaced = p.text[token[2] : token[2] + 1].isspace()
    has_arguments = re.match(r"\([^()]*,", p.text[token[2] :])
    if is_name(typed) and not has_arguments and (is_letter(name) or is_run or is_spaced):
        apart = f" or {'*'.join(typed)}*(…)" if is_run and typed[1:].isalpha() else ""
        advice.append(f"to multiply, write {typed}*(…){apart}")
    is_bare = name[1:] in FUNCTIONS and not FUNCTIONS[name[1:]].needs_brackets
    if (is_bare or name[1:] == "Φ") and is_letter(name[0]):
        advice = [f"to multiply, write {name[0]}*{name[1:]}(…)"]
    elif base := re.fullmatch(r"log(\d+)", name):
        advice.append(f"for the base {base[1]}, write log(…, {base[1]})")
    advice.append("for a function written in Python, use --function")
    return p.error(message, token[1:], "; ".join(advice))
