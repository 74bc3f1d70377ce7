"""Names that were run together: `6xy` is `6*x*y`, but `rate` is one variable."""

import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from unicodedata import normalize

from adcli.parser import limits
from adcli.parser.ambiguity import ambiguous
from adcli.parser.functions import FUNCTIONS, is_wolfram_function
from adcli.parser.lexer import Token
from adcli.parser.names import is_letter, is_name, splits
from adcli.parser.state import Parser, starts_operand

_MOST_LETTERS = 3
_LETTER = r"pi|[^\W\d_](?:_?\d+|_[^\W_](?=._|\Z))?"
_DIFFERENTIAL = r"[dΔδ∂].+"
_SHORT_WORD = r"(?=.{0,2}[aeiou])[A-Za-z][a-z]{2}\d*"
"""Such as `len`, `eps` and `Vin`."""
_RUN_BEFORE_BRACES = rf"(?!{_DIFFERENTIAL}|{_SHORT_WORD}_)[^\W\d_]{{2,3}}_[{{\\]"
_USUAL_ARGUMENT = "[xyzαβγθλφψ]"
_BARE_CALLS = rf"[xyz]?(?:(?:sin|cos|tan|ln|log|sqrt)(?:\d++[^\W\d]?|{_USUAL_ARGUMENT})|sint)+"
_CONSTANT_POWER = re.compile(r"\^(?:-?[\d.]++(?!\w)|[({][-\d./]++[)}])|[²³]|(?<=Re)\^\{?[mnB]\b")
"""The e of `Re^0.8` or `Re^n` is no exponential's."""
_SUBSCRIPT_RUNS = r"^k_B|^m_e|[a-z][A-Z]|^[kλμ]_[a-z]t\Z|^C_[DL][AS]\Z"
_COEFFICIENT_BY_VARIABLE = "[a-zα-ω]t|[abckABC]x"
_MATRIX_ON_VECTOR = "[A-Z][u-zβθ]"
_ARRAY_SIGNS = r"\)(?:ᵀ|\^T\b)|‖|\|\|", "ᵀ ^T ‖ ||"
"""A transpose or a norm, with its clues. Beside one, `Ax` is a product."""
_COORDINATES = frozenset(["xy", "xz", "yz", "xyz"])

_SYMBOL = r"[^\W\d_](?:_?\d+|_[^\W_])?"
_FUNCTION = r"(?:arc)?(?:sin|cos|tan|sec|csc|cot)h?|ln|log|exp|sqrt"
_ARGUMENT = rf"(?:(?![a-or-s]){_SYMBOL}){{1,2}}"
"""The other letters would make words, such as `sink`, `logit` and `expr`."""
_JOINED_CALLS = (
    rf"(?!.*(?:cost|tant|sect)\Z)(?:(?!\B[aeiou]){_SYMBOL}){{0,4}}?(?:(?:{_FUNCTION})+{_ARGUMENT})+"
)
_OF_TIME = "[abrRA](?:cos|tan|sec)t"
"""A longer name that ends so is a word, as `unitcost` is."""
_WORDS = r"(?=.*[aeiou]|[AEIOU])(?:[A-Z]?[a-z]{2,}+\d*+)++"
"""Such as `rate`, `Vmax` and `RiskFree`."""
_SET_PHRASE = (
    r"(?:mv|mc|[ag]t)(?=[\^²]|\*\*)|[uv]t(?= ?\+.{1,20}t[\^²])|k_BT|n?RT|mc_[pv]|m?gh|mg|mc(?= ?\*)"
    r"|\w(?:_?\d)?e(?=\^[({]?[-−]?[\d.*]*[^\W\d])"
    r"|(?:(?<=(?:sin|cos|exp|log)\()|(?<=(?:ln|e\^)\()|(?<=e\^\(-)|(?<=exp\(-))"
    r"(?:(?!d)\w(?:_\w)?t|[abck]x)(?= ?[-+)])"
)
"""Products that keep their textbook spelling among `*` signs: `mv^2`, `cos(wt)`, `e^(-kt)`."""
_LONGEST_GUESS = 24


def factors(p: Parser, token: Token) -> list[Token]:
    """The parts of `xy` or `xsin`, if it is a product."""
    word, start, end = token
    if len(word) == 1 or word in p.scope.inputs or _is_indexed_array(p, word):
        return []
    parts = _known_parts(p, token, p.is_variable) if p.scope.bound else []
    parts = parts or _guessed_parts(p, token)
    if not parts and word not in p.assigned and re.fullmatch(_BARE_CALLS, word):
        p.note(f"{word} is read as one variable; a function needs brackets", (start, end))
    if not parts or word in p.assigned:
        return []
    p.split_characters += len(word)
    limits.check(p.split_characters, limits.MAX_SPLITS, "characters of names read as products")
    p.note(f"{p.typed(token)} is read as {_written(p, parts)}", (start, end))
    cuts = [min(cut, end) for cut in accumulate(map(len, parts[:-1]), initial=start)]
    return list(zip(parts, cuts, [*cuts[1:], end], strict=True))


def _is_indexed_array(p: Parser, word: str) -> bool:
    array, _, indices = word.partition("_")
    return bool(p.full and array in p.full.arrays and re.fullmatch("[i-l]+", indices))


def _known_parts(p: Parser, token: Token, is_known: Callable[[str], bool]) -> list[str]:
    """The one way to make up a word from known names, constants and functions."""
    word = token[0]

    def is_part(first: int, last: int) -> bool:
        part, is_last = word[first:last], last == len(word)
        if part == "pi" or (part != word and (is_known(part) or p.scope.is_element(part))):
            return True
        if part == "e":
            return is_last and p.peek() == "^"
        if part in FUNCTIONS and not FUNCTIONS[part].needs_brackets:
            # `sinn(x)` is a slip, whatever n is, and `log2x` may be log(2x).
            return starts_operand(p.peek()) if is_last else part.isalpha() and p.peek() != "("
        return part != word and len(p.scope.alike(part)) == 1

    ways = splits(word, is_part)
    if ways[1:]:
        raise ambiguous(p.text, token[1:], *(_written(p, way) for way in ways))
    return ways[0] if ways and ways[0][1:] else []


def _guessed_parts(p: Parser, token: Token) -> list[str]:
    """With no point to go by, the evidence is the rest of the formula, and how it is written."""
    word, start, end = token
    if not p.may_guess or p.dialect.is_code:
        return []
    if normalize("NFKC", p.text[start:end]) not in (word, word.replace("_", "")):
        is_run = re.match(_RUN_BEFORE_BRACES, p.text[start:end]) and word not in p.assigned
        return _keep_whole(p, token, [word[0], word[1:]]) if is_run else []
    has_coefficient = p.text[start - 1 : start].isdecimal()
    if word in p.assigned or len(word) > _LONGEST_GUESS or is_wolfram_function(word):
        return []
    is_handwritten = has_coefficient or not p.dialect.writes_operators or word in _COORDINATES
    if re.fullmatch(_BARE_CALLS, word) or (is_handwritten and word[:-1] in FUNCTIONS):
        if parts := _known_parts(p, token, partial(_may_be_argument, p)):
            return parts
        if re.fullmatch(_BARE_CALLS, word):
            return []
    if re.search(_FUNCTION, word) and (parts := _joined_calls(p, token)):
        return parts if is_handwritten else _keep_whole(p, token, parts)
    if not is_handwritten and word[-1] in "vctTxepgh" and _is_set_phrase(p, token):
        symbols = re.findall(_SYMBOL, word)
        is_sure = any(x in p.scope for x in symbols) or all(_is_known(p, x) for x in symbols)
        is_sure |= word[-1] == "e" and word != "Re"
        return symbols if is_sure else _keep_whole(p, token, symbols)
    if is_letter(word) and not re.match(r"._\w*[^\W\d]_|._\d+[^\W\d]", word):
        if _may_be_power(p, word, has_coefficient):
            p.note(f"{word} is read as a variable, not as {'^'.join(word)}", (start, end))
        return _after_subscript(p, token) if is_handwritten else []
    letters: list[str] = re.findall(_LETTER, word)
    if "".join(letters) == word and len(letters) <= _MOST_LETTERS and p.peek() != "(":
        return _as_letters(p, token, letters, has_coefficient, is_handwritten)
    parts = []
    if has_coefficient or (is_handwritten and word[1:] in FUNCTIONS):
        parts = _known_parts(p, token, partial(_is_known, p))
    if is_handwritten and not parts and p.peek() != "(":
        return _after_subscript(p, token) if re.search(r"_.+\D", word) else _long_run(p, token)
    return parts


def _keep_whole(p: Parser, token: Token, parts: list[str]) -> list[str]:
    p.note(f"{token[0]} is read as one variable, not as {_written(p, parts)}", token[1:])
    return []


def _is_set_phrase(p: Parser, token: Token) -> bool:
    found = re.compile(_SET_PHRASE).match(p.text, token[1])
    return bool(found and found.end() == token[2])


def _joined_calls(p: Parser, token: Token) -> list[str]:
    """Such as `mgsinθ`, `RTlnK` and the `L1cos` of `L1cos(θ)`."""
    word = token[0]
    if found := re.fullmatch(rf"([^\W\d_]_?\d+)({_FUNCTION})", word):
        return list(found.groups())
    awaits = p.peek() == "^" or starts_operand(p.peek())
    spellings = word, word + "x" * (awaits and not re.fullmatch(_WORDS, word))
    if re.fullmatch(_OF_TIME, word) and p.peek() != "(":
        parts = [word[0], word[1:-1], "t"]
        has_kin = any(x == "t" or x.endswith("sint") for x in p.words)
        return parts if has_kin else _keep_whole(p, token, parts)
    if p.peek() == "(" or not any(re.fullmatch(_JOINED_CALLS, x) for x in spellings):
        return []
    return re.findall(f"{_FUNCTION}|pi|{_SYMBOL}", word)


def _after_subscript(p: Parser, token: Token) -> list[str]:
    """To TeX, `k_BT` is `k_B T`. Elsewhere a subscript may be long, as in `V_GS` and `T_amb`."""
    stem, _, subscript = (word := token[0]).partition("_")
    parts: list[str] = re.findall(_SYMBOL, word)
    is_name = re.fullmatch(f"[i-n]+|(?=...){_WORDS}", subscript) or p.scope.is_element(word)
    if not subscript or is_name or not parts[1:] or "".join(parts) != word:
        return []
    if stem[1:]:  # as in `Nk_BT`
        is_run = p.dialect.is_latex or re.search("k_B|_[a-z][A-ZΔ]", word)
        is_word = re.fullmatch(f"(?=...){_WORDS}|{_DIFFERENTIAL}", stem) or subscript.isdecimal()
        return _keep_whole(p, token, parts) if is_run and not is_word else []
    is_known = any(_is_known(p, part) for part in parts)
    if p.dialect.is_latex and (is_known or word.startswith("k_B")):
        return parts
    has_sign = is_known or _is_known(p, subscript[0]) or re.search(_SUBSCRIPT_RUNS, word)
    return _keep_whole(p, token, parts) if has_sign or p.dialect.is_latex else []


def _long_run(p: Parser, token: Token) -> list[str]:
    """More letters than are ever split, which still spell no word: `ρghA`, `nRTV`."""
    word = token[0]
    letters: list[str] = re.findall(_LETTER, word)
    is_word = re.fullmatch(rf"(?:{_WORDS}|[A-Z]+\d*)(?:_.+)?|{_DIFFERENTIAL}|.*Δ.*", word)
    if p.dialect.is_latex and re.fullmatch(
        "[A-Z][^aeiouy_A-Z]+|[A-Z]+", word
    ):  # as `Iqpt` or `AXBX`
        is_word = None
    is_mostly_known = 2 * sum(_is_known(p, letter) for letter in letters) >= len(letters)
    is_doubtful = "".join(letters) == word and (is_mostly_known or not is_word)
    return _keep_whole(p, token, letters) if is_doubtful else []


def _may_be_power(p: Parser, word: str, has_coefficient: bool) -> bool:
    """Copying turns x² into `x2`. A true x2 comes with an x1, or in a text that has its powers."""
    if not re.fullmatch("[A-Za-z][2-9]", word):
        return False
    has_kin = p.dialect.search(r"\*\*|[\^²³]|[A-Za-z][01]\b", "** ^ ² ³ 0 1")
    is_code = p.dialect.is_code or p.dialect.has_matlabs_semicolon
    is_law = "*" not in p.dialect.sample or ("=" in p.dialect.sample and not is_code)
    is_alone = word.islower() and is_law and not (has_kin or p.is_variable(word))
    return is_alone or (has_coefficient and word[0] in p.words)


def _is_known(p: Parser, part: str) -> bool:
    """Whether a part of a word is declared, or is a letter that also stands by itself."""
    return part in p.scope or (part != "e" and is_letter(part) and part in p.words)


def _may_be_argument(p: Parser, part: str) -> bool:
    return bool(re.fullmatch(_USUAL_ARGUMENT, part)) or _is_known(p, part)


def _has_other_words(p: Parser, word: str) -> bool:
    names = (x for x in p.words if is_name(x) and x != word and x.lower() not in FUNCTIONS)
    return not all(map(is_letter, names))


def _may_have_factor_d(p: Parser, token: Token, letters: list[str]) -> bool:
    """Whether d is a diameter, as in `πdL`, or a coefficient, as in `bx + dx`: no differential."""
    word, start, _ = token
    if letters[0] != "d" or re.fullmatch(_SHORT_WORD, word):
        return False
    coefficients = {x[0] for x in p.words if re.fullmatch("[abc][xyz]{1,2}", x)}
    has_kin = len(coefficients) > 1 or any(f"{other}{word[1:]}" in p.words for other in "abcs")
    return (
        has_kin
        or bool(letters[2:])
        or bool(re.search(r"(?:π|pi) ?\Z", p.text[max(0, start - 3) : start]))
    )


def _as_letters(
    p: Parser, token: Token, letters: list[str], has_coefficient: bool, is_handwritten: bool
) -> list[str]:
    """A short word's letters if they are likely a product. If they only may be, a note says so."""
    word = token[0]
    known = [letter == "pi" or _is_known(p, letter) for letter in letters]
    if "SS" in word and word.isupper() and not all(known):  # a sum of squares, as SSE
        return []
    # A δ that stands alone too is a coefficient, as is the rate at which capital wears out.
    is_coefficient = word[0] == "δ" and (known[0] or word[1:] in "Kk")
    is_differential = not is_coefficient and re.fullmatch(_DIFFERENTIAL, word)
    is_word = is_differential or (letters[0] != "pi" and re.fullmatch(_SHORT_WORD, word))
    if is_handwritten and not all(known) and _may_have_factor_d(p, token, letters):
        return _keep_whole(p, token, letters)
    is_indexed = all(letter[1:] for letter in letters)
    if all(known) and (is_handwritten or not is_word):
        return letters
    is_marked = has_coefficient or is_coefficient or p.dialect.is_latex
    has_long_names = bool(p.multiplied_words - p.words_times_brackets)
    is_lone = any(known) and p.multiplied_words == {word} and (word.isupper() or not has_long_names)
    is_lone |= bool(re.fullmatch(_COEFFICIENT_BY_VARIABLE, word)) and not _has_other_words(p, word)
    is_typeset = not word.isascii() or p.text.startswith((*"²³⁴⁵",), token[2])
    has_inner_capital = letters[-1].isupper() and not (is_differential or has_long_names)
    if is_handwritten and not is_word:
        is_raised = p.peek() == "^" and not _CONSTANT_POWER.match(p.text, token[2])
        is_exponential = letters[-1] == "e" and is_raised
        is_applied = re.fullmatch(_MATRIX_ON_VECTOR, word) and p.dialect.search(*_ARRAY_SIGNS)
        is_marked = (is_marked and word != "Re") or p.text.endswith("^T", 0, token[1])
        if any(known) or is_marked or is_indexed or is_exponential or is_applied:
            return letters
    elif any(known) and not is_word and not p.multiplied_words:
        if any(letter in p.scope for letter in letters):
            return letters
    elif not is_word and (p.dialect.stars_only_fractions or is_lone or is_typeset):
        return _keep_whole(p, token, letters)
    elif not (is_indexed or has_inner_capital) and (not is_marked or is_differential):
        return []
    return _keep_whole(p, token, letters)


def _written(p: Parser, parts: list[str]) -> str:
    joints = [" " if part in FUNCTIONS and part not in p.scope else "*" for part in parts]
    return "".join(part + joint for part, joint in zip(parts, joints, strict=True))[:-1]
