"""The ways in which other languages and typesetting spell our signs and letters."""

from unicodedata import normalize


def _synonyms(**table: str) -> dict[str, str]:
    return {spelling: word for word, spellings in table.items() for spelling in spellings.split()}


_SIGN_SPELLINGS = {
    "-": "− – — ‐ ‑ ‒ ― ˗",
    "*": r".* × · ⋅ ∙ • ∗ ✕ ⨯ \cdot \times \ast",
    "/": r"./ ÷ ∕ ⁄ \div",
    "^": "** .^ ˆ",
    "<": r"\lt",
    ">": r"\gt",
    "<=": r"≤ ⩽ ≦ \le \leq \leqslant",
    ">=": r"≥ ⩾ ≧ \ge \geq \geqslant",
    "!=": r"≠ ~= <> \ne \neq",
    "=": r":= &= ≔ \coloneqq ≜ \triangleq ≡ \equiv ≈ \approx ← \leftarrow \gets",
    "^=": "**=",
    "and": r"&& & ∧ \land \wedge",
    "or": r"∨ \lor \vee",
    "not": r"¬ \lnot \neg",
    "!": "~",
    "'": "′",
    "{": r"\{ \lbrace",
    "}": r"\} \rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "|": r"∣ │ \vert",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    r"\lvert": r"\left| \left\vert \bigl| \Bigl| \biggl| \Biggl|",
    r"\rvert": r"\right| \right\vert \bigr| \Bigr| \biggr| \Biggr|",
    r"\frac": r"\dfrac \tfrac \cfrac",
    "√": r"\sqrt",
    "log_": r"\log_",
    "->": "→",
    ";": r"\\",
    "$": r"$$ \[ \] \( \)",
    "e": "ℯ ⅇ",
}
SIGNS = _synonyms(**_SIGN_SPELLINGS) | dict.fromkeys("\x85\u2028\u2029", "\n")

INVISIBLE = frozenset(
    r"""\, \; \: \! \> \quad \qquad \thinspace \enspace \displaystyle \textstyle \nonumber \notag
    \left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl \Biggr
    \mleft \mright \space \small \normalsize \large \Large \LARGE \huge \Huge""".split()  # noqa: SIM905
    + list("\ufeff\u200b\u200c\u200d\u2060\u2061\u2062\xad")
)
VECTOR_FONTS = "mathbf|boldsymbol|bold|bm|vec"
FONTS = f"{VECTOR_FONTS}|mathcal|mathit|mathrm|mathsf|mathtt|mathnormal|textit|textrm|text"

SUPERSCRIPTS = {
    raised: normalize("NFKC", raised).replace("−", "-")
    for raised in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴵᴶᴷᴸᴹᴺᴼᴾᴿᵁⱽᵂᵅᵝᵞᵟᶿᵠᵡ"
} | {"ᵅ": "α", "ᐟ": "/"}
"""Not ᵀ and ᴴ, which transpose. Unicode's raised alpha is a Latin letter."""
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_LOWER_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
LETTERS = (
    _LOWER_GREEK
    | {letter.upper(): name.title() for letter, name in _LOWER_GREEK.items()}
    | {"ħ": "hbar"}
)
"""The letters that LaTeX writes as commands, with those commands' names."""
LETTER_NAMES = frozenset([*LETTERS.values(), "ell"])
LONG_NAMES = {
    rf"\[{prefix}{name.title()}]": in_case(letter)
    for letter, name in _LOWER_GREEK.items()
    for prefix, in_case in [("", str.lower), ("Capital", str.upper)]
}
"""Greek letters as they are copied from Mathematica."""

FUNCTION_SYNONYMS = _synonyms(
    add="add", sub="subtract sub", mul="multiply mul", div="divide true_divide div rational",
    neg="negative neg", pow="float_power", where="if ifelse", negate="not logical_not",
    gamma="tgamma", cbrt="cuberoot", sigmoid="logisticsigmoid", relu="ramp",
)  # fmt: skip
REDUCTIONS = _synonyms(add="sum", mul="product", both="and logical_and", either="or logical_or")
TYPE_WORDS = frozenset(["const", "double", "float", "auto", "let", "val", "var"])

ADVICE = {
    "%": "for 5%, write 0.05; for a remainder, a - b*floor(a/b), "
    "though C's and JavaScript's has the sign of a; a comment starts with #",
    "//": "for a whole quotient, write floor(a/b); for Julia's fraction, a/b; "
    "a comment starts with #",
    "!": "for a factorial, write gamma(n + 1); a comment starts with #",
    "~": "for a model such as R's y ~ f(x), write y = f(x)",
    "°": "write an angle as radians(30), and a name such as G° as G0",
    "=": "only a name can stand before =, so leave out a label; "
    "to compare, write ==; for an equation, use grad --solve",
    "∆": "in a name, write the Greek letter Δ, which looks the same",
    "_": "a subscript holds letters and digits, and comes straight after its name",
    "'": "give the function itself; a name holds only letters, digits and _",
    ":": "leave out a label; a slice needs its array's value or --shape; "
    "a range is up to 100 cells in one line",
    ";": "arguments are separated by commas",
    "if": "write a choice as where(test, a, b); for Python code, use --function",
    "&": r"it belongs inside \begin{cases} or \begin{bmatrix}",
    ".": "multiply with *; a decimal point needs a digit beside it",
} | dict.fromkeys([r"\langle", *"⟨〈"], "write an inner product as dot(x, y), a vector as [x, y]")
"""What to tell someone who types a sign that we do not have, or not in that place."""

ADVICE_ON_A_LINE = {
    r"\A\s*+(?:for|while) ": "write a loop as sum(term for k in range(n)), or use --function",
    r"\b(?:where|with|and) \w++ *+\Z": "leave out the word, and part definitions with ;",
    r"\^\{?\+\Z": "write the positive part of x as max(x, 0)",
    r"\Afunction \w++\Z": "leave the ! out of the name, and return the outputs",
}
"""It goes before `ADVICE`, by what the line has up to the sign."""

FALSE_FRIENDS = {f"{f}d": f"write {f}(radians(x))" for f in ("sin", "cos", "tan")}
FALSE_FRIENDS |= {f"{f}d": f"write degrees({f}(x))" for f in ("asin", "acos", "atan")}
FALSE_FRIENDS["sinc"] = "write sin(x)/x, or sin(pi*x)/(pi*x) as in NumPy and MATLAB"
FALSE_FRIENDS["lg"] = "write log10(x) or log2(x), whichever you mean"
FALSE_FRIENDS["sqr"] = "write x^2 as in Pascal, or sqrt(x) as in Basic, whichever you mean"
FALSE_FRIENDS["mix"] = "write a + (b - a)*t for mix(a, b, t)"
FALSE_FRIENDS["dexp"] = "write exp(x) as in Fortran, or rate*exp(-rate*x) as in R"
FALSE_FRIENDS["dot_product"] = "write dot(a, b)"
FALSE_FRIENDS["normalize"] = "write x/norm(x)"
FALSE_FRIENDS["binom"] = "write gamma(n + 1)/(gamma(k + 1)*gamma(n - k + 1))"
FALSE_FRIENDS["Total"] = "write sum(x)"
FALSE_FRIENDS |= {"AMAX1": "write max(a, b)", "AMIN1": "write min(a, b)"}
FALSE_FRIENDS["INT"] = "write floor(x)"
FALSE_FRIENDS["plogis"] = "write sigmoid(x)"
FALSE_FRIENDS |= dict.fromkeys(
    ["diff", "Derivative", "derivative", "deriv", "series", "Series", "taylor"],
    "give only the function itself; adcli taylor --order N has its derivatives up to order N",
)
FALSE_FRIENDS["diff"] += "; for an array's differences, write x[1:] - x[:-1]"
"""Functions that we lack, whose nearest name is another function."""

OTHER_FUNCTIONS = (
    r"[dpqr](?:gamma|beta|exp|logis|l?norm|binom|pois|unif|t)"  # R's distributions
    r"|(?:exp|log|sqrt|sin|cos|tan|sign)h?m"  # of a matrix
    r"|(?:sec|csc|cot|asec|acsc|acot|atan2)d|[ijky]ve|[ik][01]e|bessel[a-z]|(?:sin|cos|tan)h?c"
    r"|erfi|erfcx|expi|expn|exp1|logb|igamma|zeta|pinv|cov|mod|mode|dim|cost"
)
"""A pattern for more of those, which are one letter away from a function of ours."""
