"""The doubts that a statement's tree shows, and no pattern in its text could."""

import re
from decimal import Decimal

from adcli.diagnostics import Span
from adcli.functions.primitives import ADD, DIV, PI, POW, SUB, E
from adcli.parser.doubts import E_AS_A_VARIABLE, PI_AS_A_VARIABLE
from adcli.parser.names import shortened, stem
from adcli.parser.spellings import FRACTIONS
from adcli.parser.state import Parser
from adcli.parser.syntax import Call, Head

_MOST_TERMS = 10_000
"""How many of a statement's terms are searched. Longer ones are written by programs."""
_LOGARITHMS = ("ln", "log", "log2", "log10", "Log")
_RATES = frozenset("iruy")
_GEOMETRY = r"(?i)sin|cos|tan|\bx"
_CENTRED_DOT = re.compile(r"\s*(?:[·⋅∙•]|\\cdot\b)")
_FRACTION = re.compile(rf"\\.?frac|[{FRACTIONS}]")


def note_doubtful_terms(p: Parser) -> None:
    if "e" in p.dialect.sample and "e" not in p.scope.bound:
        _note_e_as_a_factor(p)
    if p.dialect.search(r"(?<![\w.])(?:pi\b|π)", "pi π") and not p.dialect.is_code:
        _note_pi_as_a_term(p)
    if p.dialect.has_centred_dot:
        _note_dot_after_slash(p)
    if p.dialect.search("[Gg]amma|Γ", "amma Γ") and not p.dialect.is_code:
        _note_gamma_as_a_factor(p)


def _note_e_as_a_factor(p: Parser) -> None:
    """A charge or an eccentricity is a factor, or is squared. Euler's number seldom is."""
    varies: list[bool] = []
    doubtful: list[Span] = []
    # It may be the fifth of a, b, c, d, e, an orbit's eccentricity, or a regression's error.
    has_kin = ("d" in p.dialect.sample and {*"bcde"} <= p.plain_words) or "E" in p.scope.inputs
    has_kin |= len(p.scope.inputs) > 2 and p.dialect.sample.rstrip().endswith(("+ e", "+e"))
    for head, operands, (start, _) in p.terms[:_MOST_TERMS]:
        varies.append(isinstance(head, str) or any(map(varies.__getitem__, operands)))
        for position, operand in enumerate(operands):
            leaf, _, span = p.terms[operand]
            is_plain_e = leaf is E and p.text[span[0] : span[1]] == "e"
            is_eulers = _is_eulers_place(head, position, varies[operands[-1]])
            if is_plain_e and (not is_eulers or (has_kin and head is not POW)):
                doubtful.append(span)
        if isinstance(head, Call) and head.function.name in _LOGARITHMS and not varies[-1]:
            doubtful = [span for span in doubtful if span[0] < start]  # as in ln(e^3)
    if doubtful and any(varies):
        p.note(E_AS_A_VARIABLE, min(doubtful))


def _is_eulers_place(head: Head, position: int, last_varies: bool) -> bool:
    """As in `e^x`, `x^e`, `x/e`, `x + e` and `ln(e)`."""
    if isinstance(head, Call):
        is_power = head.function.name == "pow"
        return head.function.name in _LOGARITHMS or (is_power and (position > 0 or last_varies))
    return (
        head in (ADD, SUB) or (head in (POW, DIV) and position > 0) or (head is POW and last_varies)
    )


def _note_pi_as_a_term(p: Parser) -> None:
    """Beside an interest rate, an output gap or unemployment, π is inflation."""
    if _RATES.isdisjoint(map(stem, p.scope.inputs)) or re.search(_GEOMETRY, p.dialect.sample):
        return None
    sums = (operands for head, operands, _ in p.terms[:_MOST_TERMS] if head in (ADD, SUB))
    for leaf, _, span in (p.terms[x] for operands in sums for x in operands):
        if leaf is PI:
            return p.note(PI_AS_A_VARIABLE, span)


def _note_dot_after_slash(p: Parser) -> None:
    """In print, `Ea/R·T` has all of `R·T` below the line. In code, `a/b*c` never does."""
    for head, operands, (start, end) in p.terms[:_MOST_TERMS]:
        is_typed = head is DIV and p.text[end - 1] not in "°º"  # 30° stands for 30*pi/180
        if is_typed and (dot := _CENTRED_DOT.match(p.text, end)):
            _, parts, (first, _) = p.terms[operands[0]]
            if not _FRACTION.match(p.text, start) or (parts and first == start):
                quotient = shortened(p.text[start:end])
                message = f"this is read as ({quotient})*…; brackets put more in the divisor"
                return p.note(message, (start, dot.end()))


def _note_gamma_as_a_factor(p: Parser) -> None:
    """The function seldom stands alone on a difference, as the coefficient in `Γ(T - T0)` does."""
    calls = [
        (operands[0], span)
        for head, operands, span in p.terms[:_MOST_TERMS]
        if isinstance(head, Call) and head.function.name == "gamma" and operands
    ]
    for argument, span in calls if len(calls) == 1 else ():
        head, sides, _ = p.terms[argument]
        if head is SUB and not isinstance(p.head(sides[1]), Decimal) and p.text[span[1] - 1] == ")":
            p.note("this gamma is read as the function; for a coefficient, write the *", span)
