"""Text that is read by our rules, with a note, since its author may have meant something else.

A doubt is a pattern, its clues and a note. The note points at the group `place` or `input`, or
else at the whole match. There is none if an unnamed group is a variable, or `input` is not one.
"""

import re

from adcli.parser.names import NAME, canonical_name, shortened
from adcli.parser.spellings import VECTOR_FONTS
from adcli.parser.state import Parser

E_AS_A_VARIABLE = "this e is read as 2.718…; if it is a variable, give it a value"
PI_AS_A_VARIABLE = "this pi is read as 3.141…; if it is a variable, give it a value"
_NOT_TIMES = "this x is read as a variable, not as a times sign"
_NOT_DEGREES = "this angle is read in radians, not in degrees"
_NOT_OF_VECTORS = "this is read as a product of numbers; for a %s, give the vectors or a --shape"
_NOT_A_DOT_PRODUCT = _NOT_OF_VECTORS % "dot product"
_NOT_A_CROSS_PRODUCT = _NOT_OF_VECTORS % "cross product"
_NOT_A_FRACTIONAL_POWER = (
    "this is read as a power and then a division; brackets make a fractional power"
)
_NOT_OF_THE_ARGUMENT = "this is read as a power of the function, not of its argument"
_NOT_A_TRANSPOSE = "this is read as a power; the transpose is ^T"
_NOT_A_DERIVATIVE = "this is read as a quotient, not as a derivative"
_NOT_A_DETERMINANT = "these bars are read as an absolute value; a determinant is det(…)"
_NOT_A_UNIT = "this is read as a variable, not as a unit"
_NOT_A_PRODUCT = "this is read as one variable, not as a product"
_NOT_TIMES_A = "this is read as an inverse function, not as a times a function"
_CONVERSION = r"(?:pi\b|π|rad|3\.14|6\.28|0174|57\.[23]|°|circ|d(?:to|2)r)"
_DIFFERENTIAL = r"(?:\\mathrm[{ ]d\b\}?|(d[A-Za-z]?)\b)"
_LOG = r"l(?:n|og(?:_?\d\d?|_\{\d+\}|[₀-₉]+)?)"
_UNIT = "[kMGcmμµnp]?(?:[mgsAFHJKNVWΩ]|Pa|Hz|[Oo]hms?|mol|eV)|rad|deg|min|ft|lb|psi|atm|bar|rpm"
_CROSSED = r"([^\W\d]) ?(?:×|\\times) ?([^\W\d])"
_COLUMN, _ROW = r"\[[\w.-]++(?:; ?[\w.-]++)++\]", r"\[[\w.-]++(?:[, ]++[\w.-]++)++\]"
_BY_ITEMS = r" ?(?:[-+]|\.[*/^]) ?"
_MARKED = rf"\\(?:{VECTOR_FONTS}|mathcal)\b|[𝐀-𝐳𝑨-𝒛𝒜-𝒵ℒ]"
"""The fonts that set a letter apart from the same one in italics."""
_UNIT_VECTOR = (
    rf"(?:(?<=[\w)²³}},])(?: |(?<![^\W\d]{{2}})(?<!_))|\\(?:{VECTOR_FONTS}|hat)[{{ ])%s\b\}}?"
)
"""The last factor of a term, with no `*` before it."""

_SIGNS_OF_BASE_TEN = (
    r"(?<![A-Za-z])ln\b|(?<![\w.])10\^[({]? ?-? ?[^\W\d]",
    r"\A(?:p[A-Z]\w{0,4} ?=|(?:OD|A|Abs\w*+) ?= ?(?:2 ?)?[-−])",
    r"\bp(?:O?H|K_?[abw]?)\b|dB|(?<![A-Za-z])db\b|SNR|\bRe\b|\bLog ?\(",
    r"(?<![\w.])(?:(?:(?:\d\d++(?: ?n)?|5)[ \\,·⋅×]{0,3}|(?:20|2\.5|(?<=-)10)[ *\\,]{0,4})[Ll]og"
    r"|2\.303|0\.059)",
    r"\A(?!(?s:.*)(?:exp|np\.|math\.|;))(?:M_?[wLs] ?=|.*?[-+] ?\d\d\.\d++ ?\* ?log\()",
    r"\A\\?\w++ ?= ?(?:a|\\?log \w) ?[-+−] ?\w ?\\?log \w[\s.]*+\Z",  # a straight line on log paper
    r"\A[^*]*?\d\.(?![05]\b)\d[^*]*+\Z",  # typeset, with a measured constant: an empirical law
    # A quantity that has a symbol and no e in its law: on a scale such as magnitudes or decibels,
    r"\A(?![fgyz]\b)\w++ ?=(?!.*(?:[;\n=]|exp|e\^|sum|np\.|math\.))"
    r".*?(?<![\w.])(?!0?\.5|[12]\b)[\d.]++\)? ?(?:\* ?|\()\\?log[ (](?![xy]\b)",
    # or with the log of a ratio, or with no bracket.
    r"\A[\s$]*+(?!(?:[DL]_\w+|N?L+|K?L|D|Loss)\b)[A-Z]\w{0,4} ?="
    r"(?!.*(?:[;\n=]|exp|e\^|sum|np\.|math\.))"
    r".*?(?:log ?(?:\\left)?(?:\(?\\frac|\((?:[^()/]|\([^()]{0,60}\)){1,60}/)|(?<!\\)log \w)",
)

# fmt: off
_GROUPING = [
    # Nobody divides by 1 or raises to it, except in a series.
    (r"(?P<same>[/^])1 ?[-+−](?!.{0,99}(?P=same)[02])", "/1 ^1",
     "this is read as ending at the 1; brackets make a divisor or an exponent longer"),
    (r"(?<![A-Za-z])(?P<same>[a-z]) ?\*? ?[a-z]\^(?P=same)[-−][12]\b", "-1 -2 −1 −2",
     "this is read as a power and then a difference; brackets make the exponent longer"),
    (r"/ ?(?:[\d.]++ ?(?:×|\\times)|\d\.\d++ ?\*) ?10(?:\^|\*\*|[⁻¹²³⁴-⁹])", "10",
     "this power of ten is read as a factor; brackets put it in the divisor"),
    (r"\A\s*+\((?:\d{1,2}|[a-h]|[iv]{2,3}|i)\)(?= ++[\w\\])", "(",
     "this is read as a factor, not as a label"),
    (r", *(?P<place>\(\d{1,2}(?:\.\d{1,3})?\))[\s$]*\Z", ",",
     "this is read as an output, not as a label"),
    (r"(?<![\w.])A(?:sin|cos|tan)\b", "Asin Acos Atan",
     "this is read as an inverse function; for a product with A, write the *"),
    (r"(?:sin|cos|tan|sec|csc|cot)h?(?P<place>\^[1-9][2-9])[^\W\d]", "n^ s^ c^ t^ h^",
     "both digits are read as the power; brackets give one of them to the angle"),
    (r"\\[A-Za-z]++_(?!\w*?(?:sin|cos|tan))[a-z]{3,}+(?!\w)", "_",
     "only one letter is read as the subscript, as in TeX; braces make it longer"),
    (r"√[^\W\d]\w{0,9}/", "√",
     "this root is read as ending before the division; brackets make it longer"),
    (r"[³⁴⁵ⁿ]√", "√",
     "this is read as a power of what comes before, not as the degree of the root"),
    (r"(?:\^|\*\*)(?:-?1\)?/[2-9]\b|1/[(a-z])", "1/ 1)/",
     "this is read as a power and then a division, not as a root"),
    (r"\A[^*/]*?(?P<place>\^-?(?:[245]/3|[35]/2|3/4))\b(?!\.\d)(?!.{0,99}(?:\*|\^2/))", "/2 /3 /4",
     _NOT_A_FRACTIONAL_POWER),
    (r"\d/(?P<same>[2-9])\)? ?\*? ?[a-z](?P<place>\^-?\d/(?P=same))\b", "/",
     _NOT_A_FRACTIONAL_POWER),
    (r"(?<![\w.])[A-Z](?P<place>\^-?[35]/2) ?\*", "/2", _NOT_A_FRACTIONAL_POWER),
    (r"\b(?:ln|log) \([^()]{1,60}\)(?P<place>\([^()]{1,60}\))", ")(",
     "this factor is read as outside the logarithm"),
    (r"\^(?:-[^\W\d]\w{0,9}(?:\^\d)?|t)/|\^-?\(\w++ ?[-−][-+−\w ]{1,30}\)/(?=\w++(?!\())",
     "^- ^t ^(",
     "this is read as a power and then a division; brackets put the divisor in the exponent"),
    (rf"\\{_LOG} ?(?:\\left)?\((?:[^()]|\([^()]{{0,99}}\)){{1,199}}\)\^", ")^",
     "this is read as a power of the logarithm, not as the logarithm of a power"),
    (rf"\A[^*]*?(?P<place>\b{_LOG} ?\([^()*]{{1,99}}[-+−/][^()*]{{1,99}}\)[\^²³⁴-⁹])"
     r"(?!.{0,99}\*)",
     "ln log", "this is read as a power of the logarithm, not as the logarithm of a power"),
    (r"\\(?:(?:arc)?(?:sin|cos|tan|sec|csc|cot)h?|ln|log) ?\{(?:[^{}]|\{[^{}]{0,99}\}){1,199}\}\^",
     "}^", _NOT_OF_THE_ARGUMENT),
    (r"\\(?:sin|cos|tan|sec|csc|cot)h? ?(?:\\left)?\([^()]{1,60}[-+][^()]{1,60}\)\^", ")^",
     _NOT_OF_THE_ARGUMENT),
    (r"(?:sin|cos)(?:\\left)?\([^()]{1,60}[-+][^()]{1,60}\)(?:[xtθφπ]|\\(?:theta|phi|pi))(?![\w^])",
     r")x )t )θ )φ )π )\theta )\phi )\pi", "the last factor is read as outside the angle"),
]
_NOT_POWERS = [
    (r"\^\{(?:\(\w\)|\[\w\]|0\d)\}|\^\[\w\]", "^{( ^{[ ^[ ^{0",
     "this is read as a power, not as an index"),
    (r"(?:(?<![\w\\])[A-Z]|\\mu|[μc]|\w_\{?\w{1,9}\}?)\^(?:0(?![\d.])|\{0\})", "^0 ^{0",
     "this is read as a power, which is 1, not as a standard or an initial state"),
    (r"(?:(?<![A-Za-z])(?!e)[A-Za-z]|\})(?P<place>\^t) ?(?:[A-Z]|\\mathbf|\\bold)", "^t",
     _NOT_A_TRANSPOSE),
    (r"\)(?P<place>\^t) ?(?:\\?Sigma|Σ|\\mathbf|\\bold|[A-Z]\^\{?-1)", ")^t",
     _NOT_A_TRANSPOSE),
    (r"\^\{?\\(?:text\w*+|mathrm) ?\{ ?(?!Re\})([A-Za-z]{2,})\}", r"^{\ ^\ ",
     "this is read as a power, not as a label"),
    (r"\A(?!.*\*).*?(?<=[^\W\d])(?<!\be)(?P<place>\^([^\W\d]_(?:\w\b|\{\w+\})))", "_",
     "this subscript is read as the exponent's; for the base's, write it before the ^"),
    (r"(?<![A-Za-z])Q\^\{?[dsDS]\b", "Q^", "this is read as a power, not as a label"),
    (r"(?:_(?:\w|\{\w{1,9}\})|\b[A-Zp]|\\pi|π)\^\{?(e)\b(?!\^)", "^e ^{e",
     "this is read as the power 2.718…, not as a label"),
    (r"\^\+(?!\d)", "^+",
     "this + is read as the sign of an exponent; the positive part of x is max(x, 0)"),
]
_LOST_IN_COPYING = [
    (r"√\w(?:²|\^2) ?[-+−]", "√",
     "this root is read as ending before the sign; brackets make it longer"),
    (r"(?<![\w.])(?:\d++(e)[-−]|(e)[-−][\d.(]*+)[^\W\d]", "e- e−",
     "this is read as a difference; a power of e needs ^"),
    (r"(?<![^\W\d])(?<![.\\])(e)\((?!\))", "e(",
     "this is read as a product; a power of e needs ^"),
    (r"(?<=\d)(e)[-−]?\d[^\W\d_ef]\b", "0e 1e 2e 3e 4e 5e 6e 7e 8e 9e",
     "this is read as a number in scientific notation and a factor; a power of e needs ^"),
    (r"(?s)\A(?=[^*^]*+\Z)(?!.*[·⋅]n\)).*?(?P<place>\)nt?)\b", ")n",
     "this is read as a product; a power needs ^"),
    (r"\A(?=[^*^]*+\Z)(?=.*? × ).*?(?P<place>\)[-−–]\d\.\d)", "×",
     "this is read as a difference; a power needs ^"),
    (r"\A(?=[^*]*+\Z)(?=.*? [-+−] ).*?(?P<place>_[a-z][-+−][12])(?![\w.^/])", "_",
     "this subscript is read as ending before the sign; a shifted term needs a name of its own"),
    (r"(?<=\d) ?× ?10(?:[-−]\d|[1-9]\d?\b)|(?<=\d)\.\d++ ?[*·⋅x] ?10[-−]\d", "× 10- 10−",
     "this is not read as a power of 10, which needs ^"),
    (r"[A-Za-z]_\d10\^", "10^",
     "this is read as a power of one variable, with no factor 10^…"),
    (r"(?<=\d )x 10\^", "10^", _NOT_TIMES),
    (r"\A[^x]*?(?:pi|π) (?P<place>(x)) [rd]\b[^x]*+\Z", "pi π", _NOT_TIMES),
    (r"\A(?!.*(?:(?<! )\bx\b|\bx\b(?! (?:[\d(\[A-Z]|\w\w))))"
     r".*?(?:[\d.]\d|[)\]A-Z]|\b(?!(?:a|arc)?(?:sin|cos|tan|sec|csc|cot)|log|exp|sqrt|return)"
     r"(?<!\\)[A-Za-z]{3,}+) (?P<place>(x)) ",
     "x", _NOT_TIMES),
    (r"[\w)] (?P<place>(x)) \w{1,9} x [\w(]", "x", _NOT_TIMES),
    (r"\A[^x]*?\b[a-w] (?P<place>(x)) (?![et])[a-w]\b[^x]*+\Z", "x", _NOT_TIMES),
    (r"\A[^·*]*?(?<![\w.^])(?P<place>\d++·\d++)(?![\d.]|[^\W\d]?[\^²³⁻])[^·*]*+\Z", "·",
     "this dot is read as a times sign, not as a decimal point"),
    (r"(?<=[^\W\d])(?<![tT])½", "½", "this is read as a factor; a power needs ^"),
    (r"(?<=\d) ?([xX]10)(?:\^|\*\*|[⁻¹²³⁴-⁹])", "x10 X10",
     "this is read as a power of a variable; for a power of ten, write *10^"),
]
_CONVENTIONS_OF_A_FIELD = [
    (rf"(?=\\(?:bar|d?dot)\b)((?>{NAME}))(?! *&?=)", r"\bar \dot \ddot",
     "this is read as a variable of its own, not worked out as a mean or a rate"),
    (r"(?<![\w\\])(?P<input>[A-Za-z]{1,3}(Δ\w+)|(lambda|omega|alpha|beta|gamma)t\b)",
     "Δ dat gat hat tat mat", _NOT_A_PRODUCT),
    (r"\\(?:mathrm|text)\{(?P<input>p)\} ?(?:K|O?H)", "{p}",
     "this is read as a product with p; as one name, it is pK_a or pH"),
    (r"(?P<input>Δ[^\W\d](?:Δ[^\W\d]\b|[a-z](?=[\^²³⁴])))", "Δ", _NOT_A_PRODUCT),
    (r"(?:\\dot[{ ]|\bd)(?P<same>[A-Za-z])\b.{0,9}=.{0,200}?[-+−] ?(?P<input>d(?P=same))\b(?!/)",
     r"\dot /d {d", _NOT_A_PRODUCT),
    (r"(?<![\w\\])(?P<input>(?:alpha|beta|gamma|delta|mu)[A-Z]{2})\b",
     "alpha beta gamma delta mu", _NOT_A_PRODUCT),
    (rf"frac\{{{_DIFFERENTIAL}(?:(?!\}}\{{).){{0,40}}\}}\{{{_DIFFERENTIAL}(?! ?[-+])"
     r"(?![^=+(]{0,20}\} *&?=)", "frac{", _NOT_A_DERIVATIVE),
    (r"/(?P<same>d[A-Za-z]) *=.{0,200}?(?P<place>\b(d[A-Za-z])/(?P=same))\b(?! *=)", "/d",
     _NOT_A_DERIVATIVE),
    (r"(?<![\w\\])(?P<same>\\?[A-Za-z]++)_\{?0\}? ?\+ ?"
     r"(?P<place>\\sum_(?:[ijk]|\{[ijk]\})) ?(?P=same)_", r"\sum_",
     "this sum is read as starting at 0, so it has the term before it again"),
    (r"\\mathcal[{ ][FLZ]\}?(?:\^\{-1\})?(?:\\left)?(?:\\\{|\[)", "mathcal",
     "this is read as a product, not as a transform"),
    (r"(?:e\^[({]|[eE]xp[(\[])[-\d *]{0,9}([ijI])\b", "i j I",
     "this exponent is read as real, not imaginary"),
    (r"(?<![A-Za-z_\\])(j) ?\*? ?(?:ω|\\?omega|w ?\*? ?[LCR]\b)", "ω omega w",
     "this j is read as real, not imaginary"),
    (r"abs\(.{0,99}?[-+] ?([ij])\*(?:w|omega)\b", "*w *omega",
     "this is read as real, not imaginary"),
    (r"\\begin\{pmatrix\} *+[nN] *+\\\\ *+[krxij] *+\\end", "pmatrix",
     "this is read as a vector, not as a binomial coefficient"),
    (r"(?<![^-+−=(] )(?<![\w\])}])\[x\]", "[x]",
     "these are read as plain brackets; the greatest integer is floor(x)"),
    (r"\b(?P<place>[^\W\d]\w*+) ?[-+−] ?\d++(?:°|\^\{?\\circ)", "° circ",
     "this is read in radians, though the angle beside it is in degrees"),
    (r"\b(?:[Tt]r(?:ace)?|det)\}?(?:\\left)?[( ]\\?exp\b", "exp",
     "this exp is taken item by item, not as the exponential of a matrix"),
    (r"\| ?(?:\\?Sigma|Σ|\\(?:mathbf|boldsymbol)\{\\?[A-Z]\w*\})(?:_\w)? ?(?:\\right)?\|", "|",
     _NOT_A_DETERMINANT),
    (r"\| ?([A-Z]) ?[-+−][^|]{1,20}[ ²2λ]I ?(?:\\right)?\|", "|", _NOT_A_DETERMINANT),
    (r"\|([A-Z])\|(?:\}\{| ?/ ?)\|[A-Z] ?[-+|]", "|", _NOT_A_DETERMINANT),
    (r"\((e) ?- ?\d\d|[({](?:[a-z] ?-|1 ?[-+]) ?(e)[)}]", "(e e) e}", E_AS_A_VARIABLE),
    (r"(?s)\A(?=.*?(?:\bk(?:_?\{?B\}?| ?\*? ?T)|hbar|[ħℏ]|\bh ?(?:\\nu|ν)))"
     r".*?(?:/|\}\{)(?P<place>(e))\b(?!\^|\*\*)",
     "/e {e", E_AS_A_VARIABLE),
    (r"[({]1 ?[-+] ?\\?(pi|π) ?(?:\\right)?[)}]"
     r"|(pi|π) ?[-−] ?\\?(?:pi|π)(?:star|_|\^\{?\*)", "pi π", PI_AS_A_VARIABLE),
    (r"(?s)\A(?=.*?(?<![\w.])gamma\b(?! ?(?:\\left)?[(\[{])).*?(?<![\w.\\])(?P<place>gamma) ?\(",
     "gamma", "this gamma is read as the function, though elsewhere it is a variable"),
    (r"(?:\A|[-+−=\d]|\b\w(?:_\w)? |\b[a-du-w])\s*+"
     r"(?P<place>\(([^\W\d]) ?(?:[·⋅]|\\cdot) ?([^\W\d])\))(?! ?[/^²³])",
     "· ⋅ cdot", _NOT_A_DOT_PRODUCT),
    (r"(?:/ ?\(|\}\{) ?(?P<place>(?P<same>([^\W\d])) ?(?:[·⋅]|\\cdot) ?(?P=same)) ?[)}]",
     "· ⋅ cdot", _NOT_A_DOT_PRODUCT),
    (r"(?P<place>\b(?P<same>([^\W\d])) ?(?:[·⋅]|\\cdot) ?([^\W\d]))\b.{0,20}\| ?(?P=same) ?\|",
     "· ⋅ cdot", _NOT_A_DOT_PRODUCT),
    (rf"(?:(?<![|\\])\||\b[^\W\d] ?(?:[·⋅×]|\\cdot|\\times) ?\()(?P<place>{_CROSSED})[|)]",
     "× times", _NOT_A_CROSS_PRODUCT),
    (rf"(?<![\w.])[^\W\d] ?(?:[·⋅]|\\cdot) ?(?P<place>{_CROSSED})(?!\w)", "× times",
     _NOT_A_CROSS_PRODUCT),
    # One who sets factors side by side has another use for the sign.
    (rf"\((?:\w ?[-+] ?)?(?P<place>{_CROSSED})\) ?\\?[^\W\d]", "× times", _NOT_A_CROSS_PRODUCT),
    (rf"\b[^\W\d] ?\((?:\w ?[-+] ?)?(?P<place>{_CROSSED})\)", "× times", _NOT_A_CROSS_PRODUCT),
    (r"(?P<same>\\[a-z]++|[^\W\d]) ?(?:×|\\times) ?\(([A-Z]) ?(?P=same)\)", "× times",
     _NOT_A_CROSS_PRODUCT),
    (r"\((\w) ?[-−] ?(?P<same>[^\W\d])\) ?(?:×|\\times) ?\(\w ?[-−] ?(?P=same)\)", "× times",
     _NOT_A_CROSS_PRODUCT),
    (r"['′]\^\{?(?:T|\\top)\b|['′]ᵀ", "' ′",
     "this is read as transposed twice; a primed variable needs a name of its own"),
    (r"(?s)\A(?!.*?(?:[<>≤≥≠]|[=!]=|\\(?:[lgn]eq?|[lg]t)\b)).*?(?P<place>[∧∨]|\\wedge|\\vee)",
     "∧ ∨ wedge vee", "this is read as logic; for numbers, write cross(a, b), min or max"),
    (r"(?<![\w\\])(?P<place>([rvJEω]|\\omega) ?(?:×|\\times) ?([pFBHrv]))(?!\w)", "× times",
     _NOT_A_CROSS_PRODUCT),
    (r"(?<![A-Za-z])[JYIK]_\{[^{}]{1,20}[-+][^{}]{1,20}\}(?=(?:\\left)?\()", "J_{ Y_{ I_{ K_{",
     "this is read as a factor; a Bessel function is besselk(n, x) or its kin"),
    (r"(?<![\w\\])(w) ?(?:[·⋅]|\\cdot) ?(x) ?[-+−] ?b\b", "· ⋅ cdot", _NOT_A_DOT_PRODUCT),
    (r"(?<![\w\\])(?<!hat )([nN]) ?(?:[·⋅]|\\cdot) ?([hlmvHL])\)", "· ⋅ cdot", _NOT_A_DOT_PRODUCT),
    (rf"{_UNIT_VECTOR % 'i'} ?[-+−].{{0,200}}?{_UNIT_VECTOR % 'j'}(?: ?[-+−]|[\s$.]*+\Z)", "j ĵ",
     "i and j are read as numbers; for a vector, write its components with commas between"),
    (rf"(?s)\A(?=.*?(?:{'|'.join(_SIGNS_OF_BASE_TEN)}))"
     r".*?(?<![A-Za-z.])(?P<place>\\?log|Log(?!\[))(?!\w)(?!\([^()]{0,60},)", "log Log",
     "log is read as ln; the common logarithm is log10"),
    (r"\A\w*bits ?=(?!.*?\(2\)).*?(?<![A-Za-z])(?P<place>log)(?!\w|\([^()]{0,60},)", "bits",
     "log is read as ln; bits need log2"),
    (r"\b(?:sin|cos|tan)(?:²|\^\{?2\}?)?(?:\\left)?[ ({]{0,2}"
     r"(?:(?:2 ?\*? ?)?(?:[2-8]\d|15|90|1[28]0)(?:[)}]|$)|(?:45|90|180) ?[-+−–]|360/"
     r"|(?<= )[1-9]\d(?:$| [-+−] )|15 ?\*? ?\(\w+ ?[-−] ?12\)\))",
     "sin cos tan", _NOT_DEGREES),
    (rf"(?si)\A(?!.*?{_CONVERSION})(?=.*?(?<![a-z])(?:sin|cos|tan)\b)"
     r".*?(?P<place>(?<![\w./])(?:360|0?\.98[56]\d*)\b)",  # degrees in a turn, and in a day
     "360 .98", _NOT_DEGREES),
    (r"(?:\d|\)(?=.{9,16}\Z))(?:\\[,; ]|~) ?\\(?:mathrm|text)\{(?!(?:d|R?e)\})[A-Za-z]{1,3}\}",
     "mathrm{ text{", _NOT_A_UNIT),
    (r"(?:\\(?:q?quad|[ ;]) *\\(?:mathrm|text)\{|\\text\{ ) *[A-Za-z]{1,9}\}(?=[\s$.]*+\Z)",
     "mathrm{ text{", _NOT_A_UNIT),
    (r"(?s)\A\w++ (?P<place>\((?P<same>\w++)\)) ?=(?!.*(?P=same))", "(", _NOT_A_UNIT),
    (r"(?<=[\d)²³] )\((m|s|N|J|W|V|kg|Pa|Hz)\)(?=[\s$.]*+\Z)", ")", _NOT_A_UNIT),
    (r"(?s)\A(?:E|P|Var|SD)[(\[](?P<place>\w++)[)\]] ?=(?!.*(?P=place))", "E( E[ P( r( r[ D(",
     "this is read as a parameter, which the formula never uses, and not as part of a label"),
    (r"(?<=[\w)²³] ) *+\[(?:k?[mgWJΩ]|[sNV]|k?Pa|Hz|rad|m/s)\](?=[\s$.]*+\Z)", "]", _NOT_A_UNIT),
    (r"(?<=[\w)] )k?(m)/([sh])(?:\^2|²)?(?=[\s$.]*+\Z)", "m/s m/h", _NOT_A_UNIT),
    (rf"(?<![\w.])\w++ ?= ?-?[\d.]++(?:e-?\d++)?(?: |(?=\w\w))(?P<place>({_UNIT})) *+[;\r\n]\s*+\S",
     "=", _NOT_A_UNIT),
    (rf"(?m)^ *+(?P<same>{_UNIT}) ?= ?-?[\d.]++ (?P<place>(?P=same)) *+(?:;|\r?$)",
     "=", _NOT_A_UNIT),
    (r"\A(?=.*?\bR).*?(?<![\w.])(?:\d\.\d|\d\d++)(?P<place>([kM]))\b", "R", _NOT_A_UNIT),
    (r"\d\.\d++ ?(?P<place>(m)/(s))(?![^\W²])", "m/s", _NOT_A_UNIT),
    (r"\A\w++\([tx]\) ?=(?=.*?\d[a-zπ])(?!.*?\d [a-z]\b.*? )"
     r".*[\d)²³] (?P<place>([mVANJWK]))[\s.]*+\Z",
     "(t) (x)", _NOT_A_UNIT),
    # An angle is no inverse function's argument.
    (r"(?<![\w.\\])(?P<place>a(?:sin|cos)) ?\(?(?:[ωθφ]|[nw]t\b)", "asin acos", _NOT_TIMES_A),
    (r"(?<![\w.\\])(?P<place>a(?:sin|cos))[ (]++t\b"
     r"(?=(?s:.{0,99})\b(?:b[ *]?|y ?= ?a)(?:sin|cos))", "asin acos", _NOT_TIMES_A),
    (r"(?<![\w.\\])(?P<place>a(?:sin|cos|tan))(?:\^\d|[²³⁴])", "asin acos atan", _NOT_TIMES_A),
    (r"\A[^*]*?(?<![\w.\\])(?P<place>acosh) ?\(x ?/ ?a\)[^*]*+\Z", "acosh", _NOT_TIMES_A),
    (r"\[(?:[A-Z][a-z]?){1,3}[₂-₉](?:[A-Z][a-z]?[₂-₉]?){1,9}\]", "₂ ₃ ₄ ₅ ₆",
     "this is read as a product, not as one concentration"),
    (r"(?<![\w.])\d{1,3},0\d", ",0",
     "this comma is read as separating two numbers"),
]
_OTHER_LANGUAGES = [
    (r"(?:\A|[(*/=,]|return) *+(?P<place>(?:--|\+\+)(?P<name>[A-Za-z]\w*+))"
     r"(?=.{0,199}?(?:;|\b(?P=name)\b))",
     "-- ++", "this is read as two signs, not as changing the variable by 1 as in C"),
    (r"(?<=[;\n]) *+(?P<place>--) [A-Za-z]", "--", "this is read as two signs, not as a comment"),
    (r"\breturn [^;\n]{0,99}?(?<![\w.*/])\d++/\d++(?!\.)(?=.{0,99};)", "return",
     "/ is exact, unlike in C"),
    (r"(?<![\w.])(?<!\d,)(?<![eE][-+])0++[1-7][0-7]++(?![\w.])", "01 02 03 04 05 06 07",
     "this is read as a decimal number, not as an octal one as in C"),
    (r"(?<=\d\.0)(h)\b", ".0h",
     "this is read as a variable, not as a shader's suffix for half precision"),
    (r"(?s)\A(?!.*\\begin).*?(?<!&)(?P<place>& *+\d++)(?! *+[-+*/^<>=.\w])", "&",
     "& is read as a logical and, not as a bitwise one"),
    (r"\A=.{0,999}?(?P<place>(?<![A-Z])[A-Z]\d++[A-Z]\d++)", "=",
     "a * may be missing between these two cells"),
    (r"(?:clip|clamp|ifelse)\(.{0,199}?\b(?P<input>None|NA)[,)]", "None NA",
     "this is read as a variable, not as a missing value; a clip with one bound is max or min"),
    (r"\b(?:norm|sum|prod|mean|det|maximum|minimum)\.\(", ".(",
     "this is taken of the whole array; with the dot, Julia takes it of each item"),
    (r"(?<![\w.])div\.?\(", "div", "div is read as exact division; Julia's drops the remainder"),
    (r"\A(?=@|(?s:.*)\.[*/^])(?s:.*?)\b(?P<place>(eps))\b", "eps",
     "this is read as a variable; MATLAB's eps is 2^-52"),
    (rf"{_COLUMN}{_BY_ITEMS}{_ROW}|{_ROW}{_BY_ITEMS}{_COLUMN}", ";",
     "these are read as two vectors, item by item; in MATLAB a row and a column make a matrix"),
    (r"(?<![\w.])(?:sum|mean|prod|var|sd)\([^);\n]{0,60}?(?P<place>\w\[-\d++\])", "[-",
     "this is read as one item, counted from the end; in R it is all the others"),
    (r"(?<=[A-Z]{2}\()-[A-Z]{1,2}\d++\^", "(-",
     "-a^b is read as -(a^b), not as Excel's (-a)^b"),
]
# fmt: on
_DOUBTS = _GROUPING + _NOT_POWERS + _LOST_IN_COPYING + _CONVENTIONS_OF_A_FIELD + _OTHER_LANGUAGES


def note_doubts(p: Parser) -> None:
    for pattern, clues, message in _DOUBTS:
        found = p.dialect.search(pattern, clues)
        while found and p.text.endswith(tuple(p.labels), 0, found.end()):  # a name, so no power
            found = found.re.search(p.dialect.sample, found.end())
        if found and not _is_settled(p, found):
            groups = found.re.groupindex
            p.note(message, found.span(groups.get("place") or groups.get("input", 0)))
    if "÷" in p.dialect.sample and p.dialect.shows("Julia"):
        at = p.dialect.sample.index("÷")
        p.note("÷ is read as exact division, though in Julia it drops the remainder", (at, at + 1))
    if p.dialect.is_excel:
        _note_cases_alike(p, r"\b[A-Za-z]{1,3}\d++\b(?!\()", "cell")
    elif p.dialect.shows("Fortran"):
        _note_cases_alike(p, r"(?<![\w.])[A-Za-z]\w*+", "name, as in Fortran")
    if not p.dialect.sample.isascii() or p.dialect.is_latex:
        _note_fonts_alike(p)


def _is_settled(p: Parser, found: re.Match[str]) -> bool:
    if "input" in found.re.groupindex and canonical_name(found["input"]) not in p.scope.inputs:
        return True
    named = found.re.groupindex.values()
    words = (word for index, word in enumerate(found.groups(), 1) if word and index not in named)
    return any(canonical_name(word) in p.scope for word in words)


def _note_fonts_alike(p: Parser) -> None:
    """In physics a bold r is a vector, and a plain r is its length."""
    if not re.search(_MARKED, p.dialect.sample):
        return None
    first: dict[str, str] = {}
    for found in re.finditer(NAME, p.dialect.sample):
        other = first.setdefault(name := canonical_name(found[0]), found[0])
        if bool(re.match(_MARKED, other)) != bool(re.match(_MARKED, found[0])):
            both = f"{shortened(other)} and {shortened(found[0])}"
            message = f"{both} are read as one variable; a vector's length is norm({name})"
            return p.note(message, found.span())


def _note_cases_alike(p: Parser, pattern: str, one: str) -> None:
    """For a language that takes no account of capitals."""
    spellings: dict[str, str] = {}
    for word in re.finditer(pattern, p.dialect.sample):
        is_variable = word[0] in p.scope.inputs or p.is_variable(word[0])
        if is_variable and (first := spellings.setdefault(word[0].upper(), word[0])) != word[0]:
            message = f"{first} and {word[0]} are read as two variables, not as one {one}"
            return p.note(message, word.span())
