"""What counts as a name, and when two spellings are the same name."""

import re
from collections.abc import Callable, Iterable
from itertools import takewhile
from unicodedata import normalize

from adcli.graph.names import array_name
from adcli.parser.spellings import (
    FONTS,
    FRACTIONS,
    LETTER_NAMES,
    LETTERS,
    LONG_NAMES,
    SUBSCRIPTS,
    SUPERSCRIPTS,
)

_LONGEST_PRODUCT = 48

_PI = "π𝜋𝛑𝝅"
_OTHER_SIGNS = "".join(filter(str.isalnum, SUPERSCRIPTS)) + SUBSCRIPTS + FRACTIONS + _PI + "ˆᵀᐟ"
_LONG_NAME = "|".join(map(re.escape, LONG_NAMES))
_WORD = rf"(?!\d)(?:[^\W_{_OTHER_SIGNS}]|_(?![{{\\])|[\u0300-\u036f]|\\_|{_LONG_NAME})++"
_COMMAND = r"\\[A-Za-z]++"
_LETTER_COMMAND = rf"\\(?:var)?(?:{'|'.join(sorted(LETTER_NAMES))})(?![A-Za-z])"
_STYLED = (
    rf"\\(?:{FONTS})(?: *+\{{ *+(?:[\w\[\]]|\\_|{_COMMAND} ?+)++ *+\}}| [A-Za-z](?![^\W_])"
    rf"| ?{_LETTER_COMMAND})"
)
_SUBSCRIPT = (
    rf"[{SUBSCRIPTS}]++| ?_ ?\{{(?:[\w, ]|\\_|{_STYLED}|{_COMMAND})++\}}"
    rf"|_(?:{_STYLED}|{_COMMAND}|[0-9]++|[^\W_])"
)
_INDEX = r"\[ *+[0-9]++(?: *+, *+[0-9]++)*+ *+\]"
_ACCENTS = "hat|tilde|bar|d?dot"
_ACCENTED = (
    rf"\\(?:{_ACCENTS})(?: ?{_LETTER_COMMAND}| [^\W\d_](?![^\W_])"
    rf"|\{{(?:{_LETTER_COMMAND}|{_STYLED}|[^\W\d_])(?:_[^\W_])?\}})"
)
NAME = (
    rf"(?:{_ACCENTED}|{_STYLED}|{_LETTER_COMMAND}|[{_PI}](?:_{_WORD})?|{_WORD}|\{{\\?[^\W\d_]++\}}(?=_))"
    rf"(?:{_SUBSCRIPT})?+(?:{_INDEX})*+"
)
"""A pattern: a word or a letter's command, then perhaps a subscript, then any indices."""

PLAIN_NAME = r"[A-Za-z][A-Za-z0-9_]*+(?:\[(?:0|[1-9][0-9]*+)\])*+"
"""A pattern for the usual names, which are canonical as they stand."""

_is_plain = re.compile(PLAIN_NAME).fullmatch
_NO_NAMES = frozenset(SUBSCRIPTS + "ᵀ℮")
"""Signs that Python takes for identifiers."""
_OPERATORS = frozenset("+-*/^(")
"""No name has one. Checking first spares most runs the compiling of NAME."""
SPELLED_OUT = str.maketrans(LETTERS)
_STYLING = re.compile(r"(?<=[^\W\d_])_(?=[^\W_])|^var(?=phi|theta|epsilon|rho|sigma|kappa)")


def canonical_name(text: str) -> str:
    r"""The one spelling of a name: `x₁` and `x_{1}` are `x_1`, and `\theta` is `theta`.

    Text that is no name, such as the heading `time (s)`, only loses its outer spaces.
    """
    text = text.strip()
    if _is_plain(text) or not _OPERATORS.isdisjoint(text) or not re.fullmatch(NAME, text):
        return text
    name = re.sub(_LONG_NAME, lambda found: LONG_NAMES[found[0]], text)
    name = re.sub(f"[{SUBSCRIPTS}]+", r"_\g<0>", name)
    name = re.sub(rf"\\(?:{FONTS}|rm|it|bf)\b", "", name)
    name = re.sub(rf"\\({_ACCENTS})[{{ \\]++([^\W_]+)", r"\2_\1", name)
    name = re.sub(r"[\\{} ]", "", name)
    stem, bracket, indices = normalize("NFKC", name).replace("π", "pi").partition("[")
    indices = re.sub(r"\b0+(?=[0-9])", "", indices).replace(",", "][")
    return stem.replace(",", "_") + bracket + indices


def is_name(word: str) -> bool:
    """Whether a canonical word is a name, rather than a number or a sign."""
    return word not in _NO_NAMES and (word.isidentifier() or array_name(word).isidentifier())


def skeleton(name: str) -> str:
    """What is left of a name without its styling: `θ_1` and `theta1` are alike.

    `theta[1]` is not like them: it is the second item, where they are usually the first.
    """
    return _STYLING.sub("", name.translate(SPELLED_OUT))


def stem(name: str) -> str:
    """The array that it may be an item of: `v`, for `v[1]`, `v_i` and `v1`."""
    return array_name(name).partition("_")[0].rstrip("0123456789")


def is_letter(name: str) -> bool:
    """Whether a name is one letter, perhaps with a subscript, as in a textbook."""
    letter = stem(name)
    return len(letter) == 1 or letter.removeprefix("var") in LETTER_NAMES


def is_capitalized_word(name: str) -> bool:
    """Whether it is spelled as Mathematica's functions are."""
    return bool(re.fullmatch(r"[A-Z][a-z]{2}[A-Za-z]*", name))


def splits(word: str, is_part: Callable[[int, int], bool]) -> list[list[str]]:
    """Up to two ways to cut a word into parts, given a test on a part's offsets."""
    if len(word) > _LONGEST_PRODUCT:
        return []
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for start in range(len(word)):
        if start in ways:
            for end in range(start + 1, len(word) + 1):
                if is_part(start, end):
                    longer = [[*way, word[start:end]] for way in ways[start]]
                    ways[end] = (ways.get(end, []) + longer)[:2]
    return ways.get(len(word), [])


def is_slip(word: str, meant: str) -> bool:
    """Whether one character is added, dropped or changed, or two neighbours are swapped."""
    same = len(list(takewhile(bool, map(str.__eq__, word, meant))))
    a, b = word[same:], meant[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that a mistyped word was most likely meant to be."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(word[:_LONGEST_PRODUCT].lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[matches[0]] if matches else None


def shortened(text: str, length: int = 40) -> str:
    """The user's text, cut to fit in a message."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def listed(names: Iterable[str], most: int = 6) -> str:
    """The first few names, for a message."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shortened, names[:most])) + rest
