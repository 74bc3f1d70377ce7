"""The idioms of programming languages: their numerals, comments, subscripts and functions."""

import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate

from adcli.graph.names import item_name
from adcli.parser.functions import CONSTANTS, function_named
from adcli.parser.idioms.rewriting import (
    ARRAY,
    NUMBER,
    Match,
    idiom,
    refusal,
    say,
    say_counted_from_one,
    text_before,
)
from adcli.parser.names import canonical_name, shortened
from adcli.parser.state import Parser

_INDICES = r"(\d{1,9}(?:, ?\d{1,9}){0,31})"
_LONGEST_RANGE, _LONGEST_CELL = 100, 8192
_HOLDERS = "self|this|cfg|config|args|params|hparams|opts"
_TYPED = "sqrt|exp|log|log10|pow|f?abs|fmax|fmin|a?sin|a?cos|a?tan|atan2|sinh|cosh|tanh|erfc?"


@idiom(r"!(?!=)[^\r\n]*", "!", "Fortran")
@idiom(r"(?<= )%(?!pi\b|e\b|\*%) ?[^\W\d]{2}[^\r\n]*", "%", "MATLAB")
def _trailing_comment(p: Parser, found: Match) -> list[str]:
    return []


@idiom(r"&[ \t]*+\r?\n(?:[ \t]*+&|(?=[ \t]*+([-+*/]))|)", "&")
def _fortran_continuation(p: Parser, found: Match) -> list[str] | None:
    if p.dialect.is_latex or not (found[1] or found[0][-1] == "&" or p.dialect.shows("Fortran")):
        return None
    p.note("& is read as continuing the line, as in Fortran", found.span())
    return []


@idiom(rf"{NUMBER}(?:([dD])[-+]\d++|([dD]\d++)|(f)-\d++|(f0))(?![\w.])", "d D f")
def _exponent_letter(p: Parser, found: Match) -> list[str] | None:
    """Fortran's `1.0d-3` and Julia's `1f0`, which could be `1.0*d - 3` and `1*f0`."""
    letter = found[found.lastindex or 0]
    is_likely = found[1] == "1" or letter == "f0" or (letter != "f" and p.dialect.shows("Fortran"))
    is_bound = p.is_variable(letter)
    if is_likely and (not is_bound or "*" in p.dialect.sample):
        p.note(f"the {letter[0]} in a number is read as its exponent, like e", found.span())
        return [re.sub("[dDf]", "e", found[0])]
    if is_likely or not is_bound:
        say(p, found, f"a formula in {letter}, not as a number with an exponent")
    return None


@idiom(rf"{NUMBER}((?:[eE][-+]?\d++)?+)([fFL]|d(?![-+]\d)|_(?i:[dw]p)|_8)\b", "f F d L _")
def _type_suffix(p: Parser, found: Match) -> list[str] | None:
    """C's `0.5f`, Java's `0.5d`, R's `2L` and Fortran's `1.0_dp`."""
    if p.is_variable(found[3]):
        return None
    if not p.dialect.shows("C", "Java", *(() if found[3] == "d" else ("R", "Fortran"))):
        if found[3] in "fd" and p.dialect.search(r"(?m);[ \t]*+(?://|$)", ";"):
            p.note(f"the {found[3]} after a number is read as a factor, not a type", found.span())
        return None
    p.note(f"the {found[3]} after a number is read as its type, not as a factor", found.span())
    return [found[1] + found[2]]


@idiom(r"(?<![\w.])0(?:[xX][0-9a-fA-F]++|[bB][01]++)", "0x 0X 0b 0B")
def _other_base(p: Parser, found: Match) -> None:
    if not p.is_variable(found[0][1:]):
        raise refusal(p, found, "is not a decimal number", "write it in base 10")


@idiom(rf"{NUMBER}(?:[eE][-+]?\d++)?+([ij]|im)\b", "i j")
def _imaginary(p: Parser, found: Match) -> None:
    if not p.is_variable(found[2]) and (found[1] == "1" or p.dialect.is_code):
        help = f"if {found[2]} is a variable, write a * before it"
        raise refusal(p, found, "is imaginary, and all arithmetic here is real", help)


@idiom(r"%(pi|e)\b", "%")
def _percent_constant(p: Parser, found: Match) -> list[str] | None:
    """Scilab's and Maxima's `%pi`. After a value, the sign is a remainder or starts a comment."""
    before = text_before(p, found).rstrip(" \t")[-1:]
    if before not in "-+*/^([,=;\r\n":
        return None
    if before in ";\r\n":
        say(p, found, f"the constant {found[1]}, not as a comment")
    return ["\\" + found[1]]


@idiom(
    rf"(?<![\w.])({_HOLDERS})\.([A-Za-z_]\w*+)((?:\[\d++\])*+)(?!\()", _HOLDERS.replace("|", " ")
)
def _field(p: Parser, found: Match) -> list[str] | None:
    """`self.gamma` is a variable, though `x.exp` is a method."""
    holder, name, subscripts = found.groups()
    if p.is_variable(holder):
        return None
    is_function = (function := function_named(name)) and not function.needs_brackets
    if is_function or name in CONSTANTS or name in _shared_names(p.text):
        name = f"{holder}_{name}"
    p.note(
        f"{holder}.{shortened(found[2])} is read as the variable {shortened(name)}", found.span()
    )
    return [name + subscripts]


@idiom(r"(?<=\w\()self *+,", "(self")
def _method_header(p: Parser, found: Match) -> list[str] | None:
    return [] if re.search(r"\bdef \w++\(\Z", text_before(p, found)) else None


@lru_cache(1)
def _shared_names(text: str) -> set[str]:
    """Those that two holders have, or that also stand alone."""
    counts = Counter(name for _, name in set(re.findall(rf"\b(?:({_HOLDERS})\.)?(\w++)", text)))
    return {name for name, count in counts.items() if count > 1}


@idiom(r"(?<![\w.])([A-Za-z]\w*+)\.\w++(?![.(])", ".", "R")
def _dotted_name(p: Parser, found: Match) -> None:
    if not p.is_variable(found[1]):
        raise refusal(p, found, "is one name in R", "write _ for the dot")


@idiom(r"\$?([A-Z]{1,3})\$?(\d{1,7}):\$?([A-Z]{1,3})\$?(\d{1,7})", ":", "Excel")
def _cell_range(p: Parser, found: Match) -> list[str] | None:
    """Part of one column of a spreadsheet, or of one row up to Z."""
    if len(p.text) > _LONGEST_CELL:
        return None
    left, top, right, bottom = found.groups()
    cells = []
    if left == right:
        cells = [f"{left}{row}" for row in range(int(top), int(bottom) + 1)[: _LONGEST_RANGE + 1]]
    elif top == bottom and len(left + right) == 2:
        cells = [chr(column) + top for column in range(ord(left), ord(right) + 1)]
    return ["[", *" , ".join(cells).split(), "]"] if 1 < len(cells) <= _LONGEST_RANGE else None


@idiom(
    r"(?m)^[\w, ]++= *+(?:(?:sp|sym|sympy)\.)?(?:symbols|Symbol)\([^()\n]*+\)(?= *+\r?$)", "ymbol"
)
def _symbols(p: Parser, found: Match) -> list[str]:
    """SymPy's declaration is MATLAB's, but for its spelling."""
    return ["syms", *map(canonical_name, re.findall(r"\w++", found[0].partition("=")[0]))]


@idiom(r"(?<![\w.$])(\d++),(\d++)|;", ";", "Excel")
def _continental_cell(p: Parser, found: Match) -> list[str] | None:
    """Where `;` parts a spreadsheet's arguments, a comma is a decimal point."""
    if not _has_inner_semicolon(p.text):
        return None
    return [f"{found[1]}.{found[2]}" if found[1] else ","]


@lru_cache(1)
def _has_inner_semicolon(text: str) -> bool:
    depths = accumulate((c == "(") - (c == ")") for c in text[:_LONGEST_CELL])
    return any(depth > 0 and c == ";" for depth, c in zip(depths, text, strict=False))


@idiom(rf"{NUMBER}%", "%", "Excel")
def _percentage(p: Parser, found: Match) -> list[str]:
    return [f"{found[1]}e-2"]


@idiom(r"base *+=(?!=)", "base")
def _named_base(p: Parser, found: Match) -> list[str] | None:
    """R's `log(x, base = 10)`."""
    is_second = re.search(r"\blog\((?:[^(),]|\([^()]*+\))++, *+\Z", text_before(p, found, 400))
    return [] if is_second else None


@idiom(r"(?<![\w.])(sum|mean|prod|maximum|minimum)\((\w++)(?=,)", "sum( mean( prod( imum(")
def _mapped_reduction(p: Parser, found: Match) -> None:
    function = function_named(found[2])
    is_surely = function and (not function.needs_brackets or function.name == "abs2")
    if is_surely and not p.is_variable(found[2]):
        help = f"write {found[1]}({found[2]}(…)); if {found[2]} is a variable, give it a value"
        raise p.error(f"{found[2]} is a function, to apply to each item", found.span(2), help)


@idiom(r"(?<!\w)σ\.(?=\()", "σ.(")
def _broadcast_sigmoid(p: Parser, found: Match) -> list[str] | None:
    """Julia's dot marks a call, whatever else has that name."""
    if "σ" in p.defined_functions:
        return None
    say(p, found, "the sigmoid")
    return [r"\sigmoid"]


@idiom(r"\blog\[(\w++)\](?=\()", "log[")
def _maple_logarithm(p: Parser, found: Match) -> list[str]:
    say(p, found, f"the logarithm to base {shortened(found[1])}, as in Maple")
    return ["log_", found[1]]


@idiom(rf"{ARRAY}\({_INDICES}\)", " ".join(f"({digit}" for digit in range(10)), scalar_only=True)
@idiom(rf"{ARRAY}\[{_INDICES}\]", "[", "R", "Julia", scalar_only=True)
def _item_from_one(p: Parser, found: Match) -> list[str] | None:
    """MATLAB's and Fortran's `x(1)` and R's `x[1]` are our `x[0]`."""
    array, indices = found[1], [int(index) for index in found[2].split(",")]
    is_made = array in ("zeros", "ones", "eye") and item_name(array, 0) not in p.scope
    if is_made or function_named(array) or array in p.assigned or 0 in indices:
        return None

    def item(offset: int) -> str:
        return array + "".join(item_name("", index - offset) for index in indices)

    has_zero = array + "[0]" * len(indices) in p.scope
    if found[0][-1] == ")" and not has_zero and not p.dialect.shows("MATLAB", "Fortran"):
        return None
    if item(0) in p.scope and not has_zero:  # the point counts from 1 as well
        return [item(0)]
    say_counted_from_one(p, found)
    return [item(1)]


@idiom(rf"{ARRAY}(?<!_)\{{[\w, ]{{1,31}}\}}", "{")
def _cell(p: Parser, found: Match) -> None:
    is_matlab = p.dialect.shows("MATLAB") or p.dialect.may_be_matlab or not p.dialect.is_latex
    if is_matlab and not function_named(found[1]) and re.search(r"\{(?:\d++|[ijk])[,}]", found[0]):
        help = "give each item a name of its own; to multiply, write the *"
        raise refusal(p, found, "looks like an item of MATLAB's cell array", help)


@idiom(rf"\b(?:[dD]((?i:{_TYPED}))|({_TYPED})f)(?=\()", "f( d D")
def _typed_function(p: Parser, found: Match) -> list[str] | None:
    """C's `powf` and Fortran's `DSQRT`. Elsewhere `dexp` is R's density, or a product."""
    is_fortran = found[0].isupper() or p.dialect.shows("Fortran")
    is_own = p.is_variable(found[0]) or found[0] in p.defined_functions
    if is_own or p.is_variable("f" if found[2] else found[0][0]):
        return None
    return ["\\" + (found[1] or found[2]).lower()] if found[2] or is_fortran else None
