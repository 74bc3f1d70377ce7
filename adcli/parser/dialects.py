"""The infix operators, and where the languages that we read disagree about a formula's meaning."""

import re
from functools import cached_property

from adcli.functions import Primitive
from adcli.functions.primitives import ADD, BOTH, DIV, EITHER, EQ, GE, GT, LE, LT, MUL, NE, POW, SUB


class Level:
    """Precedence, loosest first. CHAIN joins the comparisons of `0 < x < 1`."""

    BRACKET, CHOICE, OR, AND, NOT, CHAIN, COMPARISON = range(7)
    SUM, BARE_CALL, PRODUCT, R_OPERATOR, SIGN, POWER = range(7, 13)


ARITHMETIC = {
    "+": (Level.SUM, ADD),
    "-": (Level.SUM, SUB),
    "*": (Level.PRODUCT, MUL),
    "/": (Level.PRODUCT, DIV),
    "%*%": (Level.R_OPERATOR, MUL),
    "^": (Level.POWER, POW),
}
_LOGIC = {"and": (Level.AND, BOTH), "or": (Level.OR, EITHER)} | {
    str(op.symbol): (Level.COMPARISON, op) for op in (LT, LE, GT, GE, EQ, NE)
}

EXCEL_DIFFERS = {
    ("log", 1): ("log10({plain[0]})", "ln({plain[0]})"),
    ("atan2", 2): ("atan2({plain[1]}, {plain[0]})", "atan2({plain[0]}, {plain[1]})"),
    ("acot", 1): ("pi/2 - atan({plain[0]})", "acot({plain[0]})"),
}
"""By function and number of arguments: Excel's meaning, then ours."""

ARRAY_MODULES = ("np.", "numpy.", "jnp.", "jax.", "torch.")
AXIS_SECOND = {
    "max": "maximum(a, b)",
    "min": "minimum(a, b)",
    "sum": "a + b",
    "log": "log(x, base)",
}
"""In those modules these take no second operand. With each, what was probably meant."""


_MATH_CLASS = r"\bMath[fF]?\.\w"
_SURELY_R = r"(?:^|;) *+\w++ *+<- |\bfunction *\(|%\*%"
# fmt: off
_MARKS = {
    "Python": (r"\b(?:np|numpy|math|jnp|torch)\.[a-z]|\bdef \w+\(|\blambda [\w, ]{1,99}:|\bimport ",
               "np. numpy. math. torch. def lambda import"),
    "C": (r"\b(?:double|float) +\w+ *[=(]|\bM_(?:PI|E)\b|std::|\.\d*f\b(?<!\.f)"
          r"|\b(?:pow|sqrt|exp|log|sin|cos|fabs)f\(|\bMathf\."
          r"|(?<![.\w])(?:pow|fabs)\(.{0,200};[ \t\r]*+$", "f double M_ std:: pow"),
    "JavaScript": (_MATH_CLASS + r"|\b(?:let|var|const) +\w+ *=|\bfunction \w++ *\([^()]*+\)\s*+\{",
                   "Math let var const function"),
    "Java": (_MATH_CLASS, "Math"),
    "MATLAB": (r"(?:^|[;=(,]) *+@ *\(|~=|^ *+function [\w, \[\]]++=|^ *+syms \w",
               "@ ~= function syms"),
    "R": (_SURELY_R + r"|(?:^|;) *+\w++ *+<-[a-z]\w*+[(\[](?!.{0,200}\?)"
          r"|\A(?!(?s:.*)\[0)(?s:.*?)\bpm(?:ax|in)\(", "<- function %*% pmax pmin"),
    "surely R": (_SURELY_R, "<- function %*%"),  # since `x<-abs(y)` may be a test
    "Julia": (r"[a-z]\d{0,2}\.\(|[\w)\]] \.[-+] |\bdims *=|[\[:,] *end *[-\],]"
              r"|^ *+function \w++\([^()]*+\)(?!\s*+\{)", ".( .- .+ dims end function"),
    "Fortran": (r"\d\.\d*(?:[dD][-+]?\d|_(?i:[dw]p)\b)|\b\d++[dD]0\b"
                r"|\bD(?:EXP|SQRT|LOG|SIN|COS|ABS)\(", "d D _"),
    "Mathematica": (r"\b[A-Z][a-z][A-Za-z]+\[", "["),
    # Mathematica beyond doubt, since with arrays `Vec[0]` is a subscript.
    "Wolfram": (r"\b(?:Sin|Cos|Tanh?|Exp|Log|Sqrt|Abs|Max|Min|Sum|Mean|Norm|Tr|Det|Inverse)\[",
                "["),
}
"""What gives a language away, with clues for `Dialect.search`. A shared sign, as `**`, does not."""
# fmt: on

_NUMPY_SIGNS = r"[\w)\]] *+@|\.T\b|\b(?:j?np|numpy|torch)\."
_MATLAB_SIGNS = r"(?:(?<!\d)|(?<=[A-Za-z_]\d))\.[*/]|\.\^|[\w)\]] ?\\ ?[A-Za-z](?!\w)"
_MATLAB_SEMICOLON = r";\s*+\Z|;[^][;]*+\]"
_SIGNS_OF_ROWS = rf"\[-?[\d.]++ ++-?[\d.]|\]\.?'|{_MATLAB_SEMICOLON}"
_TYPED_OPERATORS = "*", "./", ".^"
_RAISED = r" *+(?:\^|\*\*) *+(?!\{\d\})\D"

_SAMPLE_LENGTH = 100_000
"""How many characters at the start of a text are searched for signs of its language."""
DOCSTRING = r"(?:\"{3}(?s:.*?)\"{3}|'{3}(?<!\S'{3})(?s:.*?)'{3})"
_COMMENT = rf"(?m)#.*|(?:^|(?<=;))[ \t]*+(?:%(?!pi|e)|//).*|/\*(?s:.*?)(?:\*/|\Z)|{DOCSTRING}"


class Dialect:
    """What a text shows of its language. Notations can be mixed, so several may hold."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._shown: dict[str, bool] = {}
        self.sample = text[:_SAMPLE_LENGTH]
        """The start of the text, with its comments blanked out."""
        if self.search(_COMMENT, "# % // /* \"\"\" '''"):
            self.sample = re.sub(_COMMENT, lambda found: " " * len(found[0]), self.sample)
        has_cell = "$" in self.sample and re.search(r"(?<![\w\\])[A-Z]{1,3}\$[0-9]", self.sample)
        self.is_excel = bool(has_cell or re.match(r"[\s\ufeff]*+=", text))
        self._shown["Excel"] = self.is_excel

    def search(self, pattern: str, clues: str) -> re.Match[str] | None:
        """Any match holds one of the `clues`. Without one, compiling the pattern is time wasted."""
        is_possible = any(clue in self.sample for clue in clues.split())
        return re.search(pattern, self.sample) if is_possible else None

    def shows(self, *languages: str) -> str | None:
        """The first of these languages that the text gives a sign of."""
        for language in languages:
            if language not in self._shown:
                pattern, clues = _MARKS[language]
                self._shown[language] = bool(self.search(f"(?m){pattern}", clues))
            if self._shown[language]:
                return language
        return None

    @cached_property
    def is_code(self) -> bool:
        """Whether it is in a language that runs from the top and has no implicit products."""
        languages = "Python", "C", "JavaScript", "MATLAB", "R", "Julia", "Fortran"
        return self.is_excel or bool(self.shows(*languages))

    @cached_property
    def shows_primes(self) -> bool:
        """Whether it transposes as MATLAB does, or shows MATLAB otherwise."""
        return bool(
            self.shows("MATLAB")
            or re.search(r"[\w)\]]\.?['′]", re.sub("'(?:fro|inf)'", "", self.sample))
        )

    @cached_property
    def array_style(self) -> str | None:
        """Whose meaning `*` and `^` have beside a matrix: NumPy's, as in R, or MATLAB's."""
        if re.search(r"\bMatrix\(|\.(?:as)?mat(?:rix)?\(", self.sample):  # SymPy's, and np.matrix
            return None
        if self.shows("R", "Wolfram") or re.search(_NUMPY_SIGNS, self.sample):
            return "NumPy"
        is_matlab = (
            self.shows_primes or self.shows("Julia") or re.search(_MATLAB_SIGNS, self.sample)
        )
        return "MATLAB" if is_matlab else None

    @cached_property
    def joins_blocks(self) -> bool:
        """Whether `[u, v]` sets two columns side by side, as where `[a; b]` is a column."""
        signs = r";[^][;]*+\]|\\begin\{[bp]?matrix|\w\(:,|, ?:\)"
        has_columns = self.search(signs, r"; \begin :")
        return self.array_style == "MATLAB" or bool(has_columns and self.array_style is None)

    @property
    def may_be_matlab(self) -> bool:
        """The dot in `1./X` is a weaker sign, since it may be the number's."""
        has_dot = self.array_style is None and self.search(r"\.[*/]", ".* ./")
        return bool(has_dot or self.array_style == "MATLAB") and not self.shows("Julia", "Python")

    @cached_property
    def has_matlabs_semicolon(self) -> bool:
        """The weakest sign: one that ends the last line, or parts a column's items."""
        return bool(self.search(_MATLAB_SEMICOLON, ";")) and not self.is_code

    @cached_property
    def has_matlabs_comment(self) -> bool:
        """A `%` comment, beside a `;` that keeps a line quiet."""
        has_comment = "%" in self._text and re.search(
            r"(?m)(?:^|;) *+% ?\w", self._text[:_SAMPLE_LENGTH]
        )
        return bool(has_comment and self.search(r"(?m); *+$", ";")) and not self.is_latex

    @cached_property
    def counts_from_one(self) -> bool:
        """Whether `x[1]` is the first item."""
        return bool(self.shows("R", "Julia"))

    @cached_property
    def has_python_subscripts(self) -> bool:
        """Such as `x[0]`, `x[:n]` and `x[1:-1]`."""
        return bool(re.search(r"\[[0:]|:-", self.sample))

    @cached_property
    def pools_arguments(self) -> bool:
        """Whether `max(x, 0)` and `sum(x, z)` run over all their arguments' items together."""
        return self.is_excel or bool(self.shows("R", "Wolfram"))

    @cached_property
    def writes_operators(self) -> bool:
        """As one who types does, where one who writes by hand sets factors side by side."""
        return any(sign in self.sample for sign in _TYPED_OPERATORS)

    @cached_property
    def stars_only_fractions(self) -> bool:
        """As in `(1/12)*bh^3` and `x/(2*Dt)`, where a `*` may only settle what is divided."""
        rest = re.sub(r"/(?:\([\w.]++|[\w.]++\)) ?\*", "", self.sample)
        return not any(sign in rest for sign in _TYPED_OPERATORS)

    @cached_property
    def may_have_rows(self) -> bool:
        """Whether `[x y]` is more likely MATLAB's row than a product."""
        return self.writes_operators or bool(self.search(_SIGNS_OF_ROWS, "["))

    @cached_property
    def has_centred_dot(self) -> bool:
        return any(dot in self.sample for dot in (*"·⋅∙•", r"\cdot"))

    @cached_property
    def is_latex(self) -> bool:
        return bool(re.search(r"\\\S|\$|[\^_]\{", self._text))

    @cached_property
    def logic(self) -> dict[str, tuple[int, Primitive]]:
        """The comparisons and connectives."""
        return _LOGIC | {"=": _LOGIC["=="]} if self.is_excel or self.is_latex else _LOGIC

    @cached_property
    def capital_e_is_constant(self) -> bool:
        """It is in Mathematica's syntax, and where it only ever is a base, as in `E^x`."""
        is_variable = re.search(rf"(?<![\w.])E\b(?!{_RAISED})", self._text)
        is_base = re.search(f"E{_RAISED}", self._text)
        return bool(self.shows("Mathematica") or (is_base and not is_variable))
