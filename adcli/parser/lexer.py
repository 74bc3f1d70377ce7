r"""Cuts text into tokens, and gives each its one spelling: `×`, `.*` and `\cdot` all become `*`.

A word that starts with a backslash is the library's own (`np.pi`, `\sin`): no variable hides it.
The work per token is done inside `re` and `zip`; Python code sees each distinct word once.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from unicodedata import normalize

from adcli.diagnostics import InputError
from adcli.parser import limits, numerals
from adcli.parser.dialects import DOCSTRING, Dialect
from adcli.parser.names import NAME, PLAIN_NAME, canonical_name, is_name
from adcli.parser.spellings import FRACTIONS, INVISIBLE, SIGNS, SUPERSCRIPTS

Token = tuple[str, int, int]
"""A word, and the offsets of what was typed for it."""

END = "the end"
"""The last token's word. No text gives it, since it has a space."""

_RAISED = "".join(SUPERSCRIPTS)
_REST_OF_LINE = r"[^\r\n\x85\u2028\u2029]*+"
_MODULES = (
    "np|numpy|c?math|Math[fF]?|jnp|jax|torch|scipy|special|sp|sympy|mp|mpmath|tf|F|nn|linalg|LA"
)
_MODULE = (
    rf"(?:{_MODULES})\.(?!T\b)(?:(?:numpy|scipy|special|math|nn|functional|linalg)\.){{0,3}}|std::"
)
_NORMAL = (
    r"(?:(?:jax\.)?(?:scipy|sp)\.)?(?:stats\.|st\.)?"
    r"(?i:norm\.(?:cdf|pdf|ppf|sf|(?:s\.)?(?:dist|inv)))\b"
)
"""SciPy's and Excel's dotted names. Without the dots, they are names in the table of functions."""
_SHORT_FRACTION = r"\\[dtc]?frac(?: *+[0-9]| ++[A-Za-z])(?: *+[0-9A-Za-z])?"
_IMPORT = r"(?:from [\w.]++ )?import (?:\*|[\w., ]++)(?![^\r\n;#])"
_PERCENT_CONSTANT = r"%(?:pi|e|i|phi|gamma|eps|inf) *+(?![^-+*/^),;\r\n])"
_FOREIGN_COMMENT = rf"[ \t]*+(?!{_PERCENT_CONSTANT})(?:(?:%|//){_REST_OF_LINE}|{_IMPORT})"
"""Passed over at the start of a statement only: elsewhere `%` and `//` are operators."""
_ALTERNATIVES = (
    # The commonest tokens come first, for speed.
    r"[(),]|[-+*^](?![=*>])",
    rf"\A{_FOREIGN_COMMENT}",
    rf"{PLAIN_NAME}(?![^-+*/^(),=\s])(?<!log_)",
    numerals.IN_FORMULA,
    rf"(?:\r\n?|[\n;]){_FOREIGN_COMMENT}|\r\n|\#{_REST_OF_LINE}|/\*(?s:.*?)(?:\*/|\Z)",
    r"(?:\\|\.\.\.)[ \t]*+(?:\r\n?|\n)",
    DOCSTRING,
    _NORMAL,
    rf"(?:{_MODULE})[A-Za-z][A-Za-z0-9_]*+|\\operatorname\*? *+\{{ *+\w++ *+\}}",
    r"\\log ?_|log_(?=[{(\\])",
    NAME,
    _SHORT_FRACTION,
    r"\\(?:begin|end)\{(?:equation|align|aligned|split|gather|gathered|displaymath|math)\*?\}",
    r"\\(?:left|right|[bB]igg?[lr]) *+(?:\||\\vert\b)|\\[A-Za-z]++|\\.",
    rf"[{_RAISED}]++",
    r""""(?:[^"\\\n]|\\.){0,999}+"|(?<![\w)\]}.'])'[^'\n]{0,999}+'""",
    r"\*\*=?|\.[*/^]|[-+*/^<>=!~:&]=|<>|&&|->|//|\$\$|[\s\S]",
)
_TOKEN = rf"(?![ \t])({'|'.join(_ALTERNATIVES)})"
_CELL = r"\$?[A-Z]{1,3}\$[0-9]++|\$[A-Z]{1,3}[0-9]++"
_EXCEL_TOKEN = rf"(?![ \t])({_CELL}|{'|'.join(_ALTERNATIVES)})"
_ORDINARY_TOKEN = (
    rf"([(),;\n]|[-+*^](?![=*>])|{PLAIN_NAME}(?![^-+*/^(),=\s])(?<!log_)"
    rf"|{numerals.IN_FORMULA}|\*\*(?!=)|/(?![=/*])|=(?!=))"
)
"""The tokens of plain formulas. It spares most runs the time that compiling _TOKEN takes."""
_is_canonical = re.compile(rf"{PLAIN_NAME}|[0-9.]+|[-+*/^(),=;\n]").fullmatch


def tokenize(text: str, dialect: Dialect | None = None) -> list[Token]:
    """The tokens in order, closed by END."""
    limits.check(len(text), limits.MAX_CHARACTERS, "characters")
    dialect = dialect or Dialect(text)
    pieces = _ordinary_pieces(text) or _pieces(_EXCEL_TOKEN if dialect.is_excel else _TOKEN, text)
    words = pieces[1::2]
    limits.check(len(words), limits.MAX_TOKENS, "tokens")
    if len(words) > min(limits.MAX_NODES, limits.MAX_STATEMENTS):
        # Each of these signs will be a node, so counting them refuses a huge formula sooner.
        limits.check(sum(map(words.count, "+-*/^")), limits.MAX_NODES, "nodes")
        limits.check(sum(map(words.count, ";\n")), limits.MAX_STATEMENTS, "statements")
    offsets = accumulate(map(len, pieces))
    tokens: Iterable[Token] = zip(words, offsets, offsets, strict=False)

    respelled = {word: _respell(word) for word in set(words) if not _is_canonical(word)}
    if ("~" in respelled or "&" in respelled) and (dialect.is_excel or dialect.is_latex):
        # There these are a space and a tab stop (or a join of texts), not logic.
        respelled |= {"~": [], "&": [("&", 0, 1)]}
    if r"\(" in respelled and r"\)" not in respelled and text.lstrip()[0] != "\\":
        respelled[r"\("] = [("\\", 0, 1), ("(", 1, 2)]  # MATLAB's A\(b + c)
    if respelled:
        tokens = _replaced(tokens, respelled)
    if any(word == "$" for parts in respelled.values() for word, _, _ in parts):
        tokens = _outside_math_mode(tokens, text)
    found = list(islice(tokens, limits.MAX_TOKENS + 1))
    limits.check(len(found), limits.MAX_TOKENS, "tokens")
    last = found[-1][2] if found else 0
    found.append((END, last, last))
    return found


def _pieces(pattern: str, text: str) -> list[str]:
    """Gaps and tokens by turns."""
    return re.split(pattern, text, maxsplit=limits.MAX_TOKENS + 1)


def _ordinary_pieces(text: str) -> list[str] | None:
    if not text.isascii() or "import" in text:
        return None
    pieces = _pieces(_ORDINARY_TOKEN, text)
    is_too_long = len(pieces) > 2 * limits.MAX_TOKENS + 1
    return None if not is_too_long and "".join(pieces[::2]).strip(" \t") else pieces


def is_number(word: str) -> bool:
    return "0" <= word[0] <= "9" or (word[0] == "." and "0" <= word[1:2] <= "9")


def _replaced(tokens: Iterable[Token], respelled: dict[str, list[Token]]) -> Iterator[Token]:
    for token in tokens:
        if token[0] in respelled:
            for word, start, end in respelled[token[0]]:
                yield word, token[1] + start, token[1] + end
        else:
            yield token


def _respell(typed: str) -> list[Token]:
    """The tokens that a piece of text stands for, with offsets inside it."""
    size = len(typed)
    if typed[0] in SUPERSCRIPTS:
        limits.check(size, limits.MAX_DIGITS, "characters in a superscript")
        lowered = "".join(map(SUPERSCRIPTS.__getitem__, typed))
        inner = [(part[0], *part.span()) for part in re.finditer(r"[0-9]+|.", lowered)]
        return [("^", 0, 0), ("(", 0, 0), *inner, (")", size, size)]
    if typed in FRACTIONS:
        above, below = normalize("NFKC", typed).split("⁄")
        return [(word, 0, 1) for word in (r"\frac", "{", above, "}", "{", below, "}")]
    if typed[0] == "\\" and re.fullmatch(_SHORT_FRACTION, typed):
        after = typed.index("frac") + len("frac")
        halves = [(typed[i], i, i + 1) for i in range(after, size) if typed[i] != " "]
        return [(r"\frac", 0, after), *halves]
    if typed[0] in "\r\n;":
        return [(";" if typed[0] == ";" else "\n", 0, 1)]
    return [] if _is_blank(typed) else [(_spelling(typed), 0, size)]


def _is_blank(typed: str) -> bool:
    if typed in SIGNS:
        return False
    if typed.startswith("/*"):
        return typed.endswith("*/", 2)
    if typed not in ("%", "//") and re.match(_FOREIGN_COMMENT, typed):
        return True
    is_comment = typed.startswith(("#", '"""', "'''"))
    return typed in INVISIBLE or is_comment or typed.lstrip("\\.").isspace()


def _spelling(typed: str) -> str:
    if is_number(typed):
        return str(numerals.plain_spelling(typed))
    if typed[0] in "\"'":
        return typed
    if typed.startswith("/*"):
        return "/*"
    if sign := SIGNS.get(typed.replace(" ", "")):
        return sign
    if typed.startswith((r"\begin{", r"\end{")):
        return "$"
    if typed.startswith(r"\operatorname") and typed.endswith("}"):
        return "\\" + typed[typed.index("{") + 1 : -1].strip()
    if "." in typed and re.fullmatch(_NORMAL, typed):
        return "\\" + typed[typed.lower().index("norm.") :].replace(".", "")
    if module := re.match(_MODULE, typed):
        return "\\" + typed[module.end() :]
    if "$" in typed and len(typed) > 1:
        return typed.replace("$", "")
    if is_name(name := canonical_name(typed)):
        return name
    # Full-width signs. Other look-alikes stay as typed, and the grammar refuses them.
    narrow = normalize("NFKC", typed)
    return narrow if len(narrow) == 1 and narrow in "+-*/^()[],;=<>|" else typed


def _outside_math_mode(tokens: Iterable[Token], text: str) -> Iterator[Token]:
    """Makes each `$…$` one line. Line breaks inside it and a final full stop are layout."""
    opened: Token | None = None
    stop: Token | None = None
    for token in tokens:
        word, start, end = token
        if word == "$":
            opened, stop = None if opened else token, None
            yield "\n", start, end
        elif not (opened and word == "\n"):
            if stop:
                yield stop
            stop = token if opened and word == "." else None
            if not stop:
                yield token
    if opened:
        raise InputError(f"this {text[opened[1] : opened[2]]} has no partner", text, opened[1:])
