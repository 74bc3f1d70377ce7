r"""A function and its arguments: `sin(x)`, `sin x`, `sin^2(x)`, `\log_2 x`, `\frac{a}{b}`, `√x`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from adcli.diagnostics import Span
from adcli.functions.primitives import DIV, E
from adcli.parser.dialects import ARRAY_MODULES, EXCEL_DIFFERS, Level
from adcli.parser.functions import FUNCTIONS, MATHEMATICA_ORDER, Builtin
from adcli.parser.lexer import Token, is_number
from adcli.parser.names import is_name
from adcli.parser.state import BRACKETS, ROOTS, Operand, Parser, ThenOne, starts_operand
from adcli.parser.syntax import Ambiguity, Call

_LONGEST_TERM = 400
_TAKE_OUT = ("hypot", "max", "min")
"""Ours take any number of operands. NumPy's take two, and then an array to write into."""


@dataclass(eq=False, repr=False)
class OpenCall:
    """A call that awaits its arguments. As a `Finish`, it takes one without brackets."""

    p: Parser
    function: Builtin
    token: Token
    power: tuple[int, ...] = ()
    extra: tuple[int, ...] = ()
    """A last argument that was written first: the base of a logarithm or the degree of a root."""

    def __call__(self, term: int, end: int) -> int:
        return self.finish([term], end)[0]

    def written(self, argument: str) -> str:
        """The call as a reading's template. Its operands are the argument, `extra` and `power`."""
        if self.function is _ROOT:
            return f"({argument})^(1/{{plain[1]}})"
        extra = ", {plain[1]}" if self.extra else ""
        power = f"^{{plain[{1 + len(self.extra)}]}}" if self.power else ""
        return f"{self.function.name}({argument}{extra}){power}"

    def finish(self, arguments: list[int], end: int) -> Operand:
        p, function, span = self.p, self.function, (self.token[1], end)
        arguments += self.extra
        count = len(arguments)
        fewest = 1 if p.full and count else 2  # one array may stand for several arguments
        if (
            function.counts is not None
            and count not in function.counts
            and (function.counts or count < fewest)
        ):
            wanted = " or ".join(map(str, function.counts)) or "2 or more"
            noun = "argument" if wanted == "1" else "arguments"
            help = "write atan2(y, x)" if (function.name, count) == ("atan", 2) else None
            raise p.error(f"{p.typed(self.token)} takes {wanted} {noun}, not {count}", span, help)
        if meanings := EXCEL_DIFFERS.get((function.name, count)):
            theirs, ours = meanings
            if p.dialect.is_excel:
                help = "write the one that you mean, without the ="
                unclear = Ambiguity((f"{theirs} (as in Excel)", ours), help)
                return p.add(unclear, tuple(arguments), span), *span
            if self.token[0].isupper():
                ours = ours.format(plain="ab")
                p.note(f"{self.token[0]} is read as {ours}, which is not Excel's meaning", span)
        is_numpys = function.counts == () and p.typed(self.token).startswith(ARRAY_MODULES)
        if count > 2 and is_numpys and function.name in _TAKE_OUT:
            help = "nest the calls, two arguments at a time"
            raise p.error(f"the third argument of {p.typed(self.token)} is no operand", span, help)
        if function.name == "log" and count == 2 and not (self.extra or p.dialect.is_excel):
            function = self._logarithm(arguments, span)
        if function.name in ("sum", "product") and not p.full:
            self._check_reduction(arguments, span)
        if function.whole_argument is not None:
            self._note_varying_order(arguments[function.whole_argument])
        call = Call(function, self.token, bool(self.power))
        return p.add(call, (*arguments, *self.power), span), *span

    def _logarithm(self, arguments: list[int], span: Span) -> Builtin:
        """Python has the base second, and Julia has it first."""
        p, (first, second) = self.p, map(self.p.head, arguments)
        if p.dialect.shows("Julia"):
            p.note("log takes its base first here, as in Julia", span)
            return MATHEMATICA_ORDER["Log"]
        if (first is E or isinstance(first, Decimal)) and not isinstance(second, Decimal):
            p.note("log takes its base second, not first as in Julia", span)
        return self.function

    def _note_varying_order(self, order: int) -> None:
        """With no point, nothing else would show that `besselj(x, 0)` has its arguments swapped."""
        head, _, span = self.p.terms[order]
        if isinstance(head, str) and not isinstance(self.p.head(order), Decimal):
            message = f"{head} is read as the order, a whole number with no derivative"
            self.p.note(message, span)

    def _check_reduction(self, arguments: list[int], span: Span) -> None:
        """Maxima's `sum(t^k, k, 1, 3)` and MATLAB's `sum(x, 2)` do not add up their arguments."""
        p, name = self.p, self.function.name
        second = p.terms[arguments[1]][0]
        if len(arguments) == 2 and isinstance(second, Decimal) and p.dialect.shows("MATLAB"):
            raise p.error(f"the second argument of MATLAB's {name} is a dimension", span)
        if len(arguments) == 2 and second in (0, 1, 2) and not p.dialect.is_excel:
            message = f"this is read as the {name} of two numbers, not as one along an axis"
            p.note(f"{message}; for that, give the arrays a value or a --shape", span)
        if len(arguments) != 4 or not isinstance(second, str) or p.dialect.is_excel:
            return
        typed = p.text[span[0] : min(span[1], span[0] + _LONGEST_TERM)]
        if re.findall(r"[^\W\d]\w*", typed).count(second) > 1:
            if second not in p.scope:
                raise p.error(f"this is a {name} over the index {second}", span)
            p.note(f"this is read as the {name} of four terms, not as one over {second}", span)


_ROOT = Builtin("root", (2,), lambda m, x, n: m.pow(x, m.div(m.constant(1), n)))
_NAMED_ROOTS: dict[object, Builtin] = {2: FUNCTIONS["sqrt"], 3: FUNCTIONS["cbrt"]}


def call(p: Parser, function: Builtin, token: Token, extra: tuple[int, ...] = ()) -> None:
    if p.peek() == "[":
        function = MATHEMATICA_ORDER.get(token[0], function)
    _arguments(OpenCall(p, function, token, extra=extra))


def opening_bracket(peek: Callable[[int], str]) -> int | None:
    """How far ahead a call's bracket is, after a name: in `f(x)`, `f^2(x)` or `f^{-1}(x)`."""
    skip = 0
    if peek(0) == "^":
        skip = 2 if peek(1) not in BRACKETS else 5 if peek(2) == "-" else 4
    return skip if peek(skip) in ("(", "[") else None


def logarithm(p: Parser, token: Token) -> None:
    """Reads the base after `log_`, and then the argument."""
    script(p, lambda base, _: _arguments(OpenCall(p, FUNCTIONS["log"], token, extra=(base,))))


def fraction(p: Parser, token: Token, above: int | None = None, _: int = 0) -> None:
    """Reads the numerator; then, called again with that, the denominator."""
    typed = p.typed(p.ahead[-1])
    if typed.isalnum() and typed[1:] and p.peek() != "{":
        raise p.error(f"LaTeX takes only one character of {typed}", p.ahead[-1][1:], "add {…}")
    if above is None:
        script(p, partial(fraction, p, token))
    else:
        script(p, lambda below, end: (p.add(DIV, (above, below), (token[1], end)), token[1], end))


def root(p: Parser, token: Token) -> None:
    def radicand(degree: int, _: int = 0) -> None:
        named = _NAMED_ROOTS.get(p.head(degree))
        _arguments(OpenCall(p, named or _ROOT, token, extra=() if named else (degree,)), Level.SIGN)

    if p.peek() == "[" and p.typed(token) == r"\sqrt":
        script(p, radicand)
    elif named := _NAMED_ROOTS.get(ROOTS[token[0]]):
        _arguments(OpenCall(p, named, token), Level.SIGN)
    else:
        radicand(p.add(Decimal(ROOTS[token[0]]), (), token[1:]))


def _arguments(named: OpenCall, precedence: int = Level.BARE_CALL) -> None:
    p = named.p
    word = p.peek()
    if word in BRACKETS:
        opener = p.ahead.pop()
        if p.peek() == BRACKETS[word]:
            named.finish([], p.ahead[-1][2])
        takes_list = word == "{" or not named.function.counts
        p.open(opener, BRACKETS[word], named.finish, takes_list)
    elif word == "^" and not named.power:
        p.ahead.pop()
        script(p, lambda power, _: _arguments(replace(named, power=(power,)), precedence))
    elif starts_operand(word) or (word == "-" and not is_name(p.typed(named.token))):
        p.defer(precedence, named.token[1], named)
    else:
        name = p.typed(named.token)
        hint = f"; if {name} is a variable, give it a value by name" if is_name(name) else ""
        help = f"write {named.function.name}(…){hint}"
        raise p.error(f"{name} needs an argument", named.token[1:], help)


def script(p: Parser, then: ThenOne) -> None:
    """Reads a part that is in brackets, or is one number or name, perhaps with a minus sign."""
    p.skip_line_ends()
    opener = p.ahead[-1]
    if opener[0] in BRACKETS:
        p.open_single(p.ahead.pop(), BRACKETS[opener[0]], then)
        return
    length = 2 if opener[0] == "-" else 1
    word = p.peek(length - 1)
    if not is_number(word) and not is_name(word):
        raise p.unexpected(p.ahead[-length], "a number, a name or a bracket")
    end = p.ahead[-length][2]
    p.ahead.insert(len(p.ahead) - length, (")", end, end))
    p.open_single(("(", opener[1], opener[1]), ")", then)
