"""The idioms of print: a sentence's punctuation, labels, degrees and transposes."""

import re
from itertools import accumulate

from adcli.parser.functions import function_named
from adcli.parser.idioms.rewriting import NUMBER, Match, idiom, refusal, say, text_before
from adcli.parser.names import canonical_name
from adcli.parser.spellings import FONTS, LETTER_NAMES
from adcli.parser.state import Parser

_SYMBOL = r"(\\?[^\W\d_]++(?:_?\d|_[^\W_]++|_\{\w++(?:, ?\w++)*+\})?)"
_D = r"(?:d|\\partial|\\mathrm\{d\}) ?"
_T = rf"(?:T\b|\\(?:{FONTS})(?: T\b| ?\{{T\}}))"
_GREEK = "|".join(sorted({*LETTER_NAMES} - {"pi"}))
_LINE_START = r"(?:\A|[\n;$]|\\\\|\\\[|\\displaystyle|,(?: *+\\q?quad)?) *+"
_NO_FACTOR = r" *+(?:[-−–+*/)},;·×$\n]|\\right|\\cdot|\Z)"
_LAST_SQUARE = 500
"""Each such label costs a pass over the text."""
_EQUALS = re.compile(r" *+&?=(?!=)")


def _starts_line(p: Parser, found: Match) -> bool:
    return bool(re.search(rf"{_LINE_START}\Z", text_before(p, found)))


@idiom(r"\{(?=\\displaystyle)|\\boxed\{|\}(?=[\s$]*\Z)", r"\displaystyle \boxed")
def _outer_braces(p: Parser, found: Match) -> list[str] | None:
    """They enclose the whole of a formula that is boxed, or copied from Wikipedia."""
    if found[0] != "}" and text_before(p, found).strip("$ \t\r\n"):
        return None
    whole = re.fullmatch(r"[\s$]*(?:\{\\displaystyle|\\boxed\{)([^$]*)\}[\s$]*", p.text)
    depths = accumulate((c == "{") - (c == "}") for c in whole[1]) if whole else [-1]
    return [] if min(depths, default=0) >= 0 else None


@idiom(
    r"\\(?:text|textrm|mathrm|mbox) *\{ *(otherwise|else|elsewhere) *[.,;]? *\}", "otherwise else"
)
def _last_case(p: Parser, found: Match) -> list[str]:
    """The sentence's punctuation is often typed inside the braces."""
    return [found[1]]


@idiom(r"\\(?:tag|label)\{[^{}]{0,99}\}", r"\tag \label")
def _equation_number(p: Parser, found: Match) -> list[str]:
    return []


@idiom(r"(?<!\.)\.(?=(?:[\s}$]|\\[,\]]|\\end\{\w++\*?\})*+\Z)", ".")
def _full_stop(p: Parser, found: Match) -> list[str]:
    return []


@idiom(r"(?<=[\w)])\.(?= ?([A-Za-z]\w*+)(?:[\^²³]| ?\((?!\)|\w++=)| ++\w))", ".")
def _full_stop_as_times(p: Parser, found: Match) -> list[str] | None:
    """`x.log(x)` in some textbooks. A method of one argument would have empty brackets."""
    function = function_named(found[1])
    is_code = p.dialect.is_code or re.search(r"\b[a-z]{4,}\Z", text_before(p, found))
    if not function or 1 not in (function.counts or ()) or is_code:
        return None
    p.note("this . is read as a times sign", found.span())
    return ["*"]


@idiom(r"[;|](?=[^()=;|\n]{1,99}\) *+=(?!=))", "; |")
def _parameters_in_header(p: Parser, found: Match) -> list[str] | None:
    """As in `f(x; mu) = …` and `p(x | theta) = …`."""
    is_header = re.search(rf"{_LINE_START}[\w\\]++\([^()=;|\n]++\Z", text_before(p, found))
    return [","] if is_header else None


@idiom(rf"[d∂]{_SYMBOL} ?/ ?[d∂]{_SYMBOL}(?= *+&?=(?!=))", "/d ∂")
@idiom(rf"\\d?frac\{{{_D}{_SYMBOL}\}}\{{{_D}{_SYMBOL}\}}(?= *+&?=(?!=))", "frac{")
def _rate_as_label(p: Parser, found: Match) -> list[str] | None:
    """The left side of a differential equation."""
    if not _starts_line(p, found):
        return None
    name = "d{}_d{}".format(*map(canonical_name, found.groups()))
    say(p, found, f"a name, {name}, for what follows it")
    return [name]


@idiom(r"(\\?\b[^\W\d_]{1,20}?)(?:_[{(][a-z] ?\+ ?1[})]|[ₙₖₜᵢ]₊₁)", "1} 1) ₊")
def _next_in_sequence(p: Parser, found: Match) -> list[str] | None:
    return _label(p, found, f"{canonical_name(found[1])}_next")


@idiom(rf"(?<![\w\\]){_SYMBOL}['′](?!['′(])", "' ′")
def _primed(p: Parser, found: Match) -> list[str] | None:
    return _label(p, found, f"{canonical_name(found[1])}_prime")


@idiom(rf"(?<![\w\\]){_SYMBOL}\^(?:\*|\{{\*\}}|\{{\((\w)\)\}})", "^* ^{* ^{(")
def _superscript_as_label(p: Parser, found: Match) -> list[str] | None:
    """An optimum, `Q^*`, or a layer's `z^{(1)}`."""
    return _label(p, found, f"{canonical_name(found[1])}_{found[2] or 'star'}")


@idiom(r"(\\[A-Za-z]++|[^\W\d_xyz²])(?:²|\^2|\^\{2\})(?![\d.^])", "² ^2 ^{2")
def _square_as_label(p: Parser, found: Match) -> list[str] | None:
    """As in `χ² = …`. With x, y or z, or with χ unsquared as well, it is an equation."""
    letter = canonical_name(found[1])
    if found[0] not in p.labels:
        is_left_side = _EQUALS.match(p.text, found.end()) and found.start() < _LAST_SQUARE
        if not is_left_side or p.scope.alike(letter):
            return None
        squares = re.findall(rf"{re.escape(found[0])}(?![\d.^⁰-⁹¹²³])", p.text)
        if p.words_in_order.count(letter) != len(squares):
            return None
    return _label(p, found, f"{letter}_squared")


def _label(p: Parser, found: Match, name: str) -> list[str] | None:
    """What stands alone before `=` is a name, there and in the lines after it."""
    is_left_side = _EQUALS.match(p.text, found.end()) and _starts_line(p, found)
    if is_left_side and name not in p.words and name not in p.scope:
        p.labels[found[0]] = name
        say(p, found, f"a name, {name}, for what follows it")
    return [name] if found[0] in p.labels else None


@idiom(rf"{NUMBER} ?(?:[°º]|\^ ?\\circ|\^\{{\\circ\}})(?={_NO_FACTOR})", "° º circ")
def _degrees(p: Parser, found: Match) -> list[str]:
    """Before a letter it may be a temperature's sign."""
    say(p, found, f"the angle {found[1]}*pi/180")
    return ["(", found[1], "*", r"\pi", "/", "180", ")"]


@idiom(r"(?<!\w)([tT])(?:½|_\{1/2\}|₁/₂)", "½ 1/2} ₁/₂")
def _half_life(p: Parser, found: Match) -> list[str]:
    say(p, found, f"the variable {found[1]}_half")
    return [f"{found[1]}_half"]


@idiom(r"(?<![\w\\.])(\\[A-Za-z]++|[^\W\d_])_(?:\{\*\}|\*(?!\*)(?=([-+]?[\w(])?))", "_* _{*")
def _star_as_subscript(p: Parser, found: Match) -> list[str] | None:
    """A star's mass is `M_*`. In code a name may end in `_`, and then this is a product."""
    letter = canonical_name(found[1])
    if p.is_variable(f"{letter}_") or p.dialect.is_code:
        return None
    if found[2]:
        say(p, found, f"{letter}_ times what follows; a starred {letter} is {letter}_star")
        return None
    say(p, found, f"the variable {letter}_star")
    return [f"{letter}_star"]


@idiom(rf"(?<![\w\\])([A-Z]\w*+)\\({_GREEK})\b", "\\")
def _greek_after_backslash(p: Parser, found: Match) -> None:
    r"""`M\tau` is a product in LaTeX, and solves a system in MATLAB."""
    dialect, (left, right) = p.dialect, found.groups()
    if re.search(r"[{$]|(?<![\w)])\\", dialect.sample):  # only LaTeX has these
        return
    help = f"for MATLAB's left division, write {left} \\ {right}"
    if dialect.is_code or re.search(rf"(?<![\w\\])(?:{_GREEK})\b", dialect.sample):
        raise refusal(p, found, "could be a product or a left division", f"{help}; or write *")
    if dialect.writes_operators or dialect.has_matlabs_semicolon:
        say(p, found, f"a product; {help}")


@idiom(rf"(\\[dD]elta ?|[δΔ] ){_SYMBOL}(?=( *+&?=(?!=))?)", "elta δ Δ")
def _increment(p: Parser, found: Match) -> list[str] | None:
    r"""`\Delta x` is one name if the point has it, or if it labels the formula."""
    is_capital = "D" in found[1] or "Δ" in found[1]
    name = ("Δ" if is_capital else "δ") + canonical_name(found[2])
    if len(known := p.scope.alike(name)) == 1:
        return known
    if found[3] and _starts_line(p, found):
        p.assigned.add(name)
    if name in p.assigned:
        return [name]
    is_relative = p.text.startswith(("}{" + found[2], "/" + found[2]), found.end())
    is_interval = found[2] == "t" and not text_before(p, found).endswith((*"-−{(",))
    if is_capital or is_relative or is_interval:
        say(p, found, f"a product with the variable {found[1].strip()}, not as one name")
    return None


def _has_exponent_t(p: Parser, found: Match) -> bool:
    """The T of `T = q^T M q` is the result, not an exponent."""
    is_result = re.search(r"(?:\A|[\n;$])\s*+T *+=[^\n;]*+\Z", text_before(p, found, 1000))
    return "T" in p.scope if is_result else p.is_variable("T")


def _is_exponential(p: Parser, found: Match) -> bool:
    """`e^T` is, unless e is a variable, as an error often is."""
    return bool(re.search(r"(?<!\w)e\Z", text_before(p, found))) and not p.is_variable("e")


@idiom(r"\^T[A-Za-z]{1,3}(?:_\w)?\b", "^T", scalar_only=True)
def _transpose_and_factors(p: Parser, found: Match) -> None:
    is_of_vector = re.search(r"(?:(?<!\w)[^\W\d]|\))\Z", text_before(p, found))
    is_power = _has_exponent_t(p, found) or _is_exponential(p, found) or p.is_variable(found[0][1:])
    if is_of_vector and not is_power and p.may_guess and "*" not in p.dialect.sample:
        raise refusal(p, found, "looks like a transpose", "for a power, give T a value")


@idiom(rf"\^ *+(?:{_T}|\{{{_T}\}})(?= *+([\w(\\@*]?))", "T", scalar_only=True)
def _transpose(p: Parser, found: Match) -> None:
    """Only a power of a name or of a bracket can be a transpose. The full language reads that."""
    base = re.search(r"(?:(?<!\w)[^\W\d]\w*|([)}]))\Z", text_before(p, found))
    if not base or _has_exponent_t(p, found) or _is_exponential(p, found):
        return
    bracket = re.search(r"\([^()]*+\)\Z", text_before(p, found))
    is_square = bracket and bracket[0] in p.text[found.end() : found.end() + 200]
    if found[1] and (is_square or not (base[1] and found[1] == "*")):
        raise refusal(p, found, "looks like a transpose", "for a power, give T a value")
    if not base[1] or (bracket and not re.search(r"\b1\b", bracket[0])):  # unlike (1 + r)^T
        say(p, found, "a power, not as a transpose")
