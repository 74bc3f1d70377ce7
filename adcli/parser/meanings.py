"""Operations that parse as ours do, but have another value in the language that the text shows."""

import operator
from collections.abc import Callable
from decimal import Decimal

from adcli.functions.primitives import ADD, BOTH, DIV, EITHER, MUL, NEG, POW, SUB
from adcli.parser.functions import Builtin
from adcli.parser.state import Parser
from adcli.parser.syntax import Ambiguity, Call, Head

_ON_INTEGERS: dict[Head, Callable[..., int]] = {
    ADD: operator.add,
    SUB: operator.sub,
    MUL: operator.mul,
    NEG: operator.neg,
    DIV: operator.floordiv,
    POW: pow,
}
_LARGEST_INTEGER = 2**63
_PYTHON_LOGIC: dict[Head, Builtin] = {
    BOTH: Builtin("and", (2,), lambda m, a, b: m.where(a, b, a)),
    EITHER: Builtin("or", (2,), lambda m, a, b: m.where(a, a, b)),
}


def language_passes(p: Parser) -> list[Callable[[Parser], None]]:
    """The passes that each of this text's statements needs, once it is parsed. Most need none."""
    sample = p.dialect.sample
    if "^" in sample and (language := p.dialect.shows("Python", "C", "JavaScript")):
        at = next((token[1:] for token in reversed(p.ahead) if p.typed(token) == "^"), None)
        if at:
            p.note(f"^ is read as a power, though in {language} it is exclusive or", at)
    passes: list[Callable[[Parser], None]] = []
    if "/" in sample and p.dialect.shows("C", "Fortran"):
        passes.append(_refuse_integer_division)
    has_operand_logic = p.dialect.search(r"&&|\|\|", "&& ||") and p.dialect.shows("JavaScript")
    if has_operand_logic or p.dialect.search(r"\b(?:and|or)\b(?!\()", "and or"):
        passes.append(_logic_of_numbers)
    return passes


def _refuse_integer_division(p: Parser) -> None:
    """C's `1/3` is 0, which is what the code computes but seldom what its author meant."""
    integers: dict[int, int] = {}
    for term, (head, operands, span) in enumerate(p.terms):
        if isinstance(head, Decimal) and p.text[span[0] : span[1]].isdecimal():
            integers[term] = int(head)
        elif head in _ON_INTEGERS and all(operand in integers for operand in operands):
            a, b = integers[operands[0]], integers[operands[-1]]
            if head is DIV and b and a % b:
                whole = abs(a) // abs(b) * (1 if a * b > 0 else -1)
                readings = f"{whole} (as in {p.dialect.shows('C', 'Fortran')})", f"{a}.0/{b}"
                p.terms[term] = Ambiguity(readings), operands, span
            elif (head is not DIV or b) and (head is not POW or 0 <= b < 64):
                value = _ON_INTEGERS[head](*map(integers.__getitem__, operands))
                if abs(value) < _LARGEST_INTEGER:
                    integers[term] = value


def _logic_of_numbers(p: Parser) -> None:
    """Python's and JavaScript's `and` and `or` give one of their operands. Ours give 1 or 0."""
    language = p.dialect.shows("Python", "JavaScript") or ("**" in p.dialect.sample and "Python")
    for term, (head, operands, span) in enumerate(p.terms):
        if head not in _PYTHON_LOGIC or all(map(p.is_condition, operands)):
            continue
        function = _PYTHON_LOGIC[head]
        if language:
            p.terms[term] = Call(function, (function.name, *span), False), operands, span
            p.note(f"`{function.name}` gives one of its operands, as in {language}", span)
        else:
            p.note(f"`{function.name}` gives 1 or 0, not one of its operands as in Python", span)
