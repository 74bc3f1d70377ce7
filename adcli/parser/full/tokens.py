"""Respells whole constructs, such as LaTeX's `cases`, as the calls and lists that they are."""

import re
from collections.abc import Iterator

from adcli.parser.lexer import END, Token, is_number
from adcli.parser.names import is_name
from adcli.parser.state import BRACKETS, CLOSERS, Parser, starts_operand

TRANSPOSE, NORM = "ᵀ", "‖"
_TRANSPOSES = ("T", r"\top", r"\intercal", "⊤")
_PRODUCTS = ("@", "⊙", "∘", r"\odot", r"\circ", "\\")
_LATEX_SIGNS = r"[\^_]\{|\\,|\\frac"
_NORMS = dict.fromkeys([r"\|", r"\Vert", r"\lVert", r"\rVert", "∥"], NORM)
_SUMS = {"∑": r"\sum", "∏": r"\prod", "Σ": r"\sum"}
_DOTTED = ("(", "+", "-", "<", ">", "<=", ">=")
_ENVIRONMENTS = dict.fromkeys(["matrix", "bmatrix", "pmatrix"], ("[", "]"))
_ENVIRONMENTS |= {"vmatrix": (r"\det ( [", "] )"), "cases": (r"\cases (", ")")}
"""The words that open and close each."""
_CASE_WORDS = ("if", "for", "when", ",", ".")
_OTHERWISE = ("otherwise", "else", "elsewhere")


def rewrite(p: Parser) -> None:
    tokens = p.ahead[::-1]
    for step in (_signs, _environments, _if_then_else, _spaced_rows):
        tokens = list(step(p, tokens))
    p.ahead = tokens[::-1]


def skip_to(p: Parser, offset: int) -> None:
    """Drops the tokens of text that was read by a pattern."""
    while p.ahead[-1][1] < offset and p.ahead[-1][2] <= offset and p.peek() != END:
        p.ahead.pop()


def solving_backslashes(p: Parser) -> set[int]:
    r"""The offsets of those in `A\b` and `A \ b`. Beside any LaTeX, the second is a space."""
    products = (token for token in p.ahead if token[0] == "*")
    signs = {start for _, start, end in products if p.text[start:end] == "\\"}
    if any(x.start() not in signs for x in re.finditer(r"\\\S|\$|[\^_]\{", p.dialect.sample)):
        return signs
    spaced = re.finditer(r"#.*|(\\)[ \t]++(?=\S)", p.text)
    return signs.union(x.start() for x in spaced if x[1])


def _ends_operand(word: str) -> bool:
    if word in ("if", "else", "and", "or", "not", "in", "for", "return", ":"):
        return False
    return word in CLOSERS or word == TRANSPOSE or is_number(word) or is_name(word)


def _signs(p: Parser, tokens: list[Token]) -> Iterator[Token]:
    """Every transpose becomes one sign. Every product becomes `*`, but R's, which binds tighter."""
    index, last = 0, ";"
    while index < len(tokens):
        word, start, _ = tokens[index]
        ahead, length = [token[0] for token in tokens[index : index + 4]], 1
        if word == "^" and ahead[1] in _TRANSPOSES and p.text[start] != ".":
            word, length = TRANSPOSE, 2
        elif ahead[:2] == ["^", "{"] and ahead[2] in _TRANSPOSES and ahead[3] == "}":
            word, length = TRANSPOSE, 4
        elif word == "^" and (glued := _after_transpose(p, tokens[index + 1])):
            yield TRANSPOSE, start, glued[1]
            (word, start, _), length = glued, 2
        elif ahead[:3] in (["^", "{", "-"], ["^", "(", "-"]) and ahead[3] in _TRANSPOSES:
            if tokens[index + 4][0] == BRACKETS[ahead[1]] and ahead[3] not in p.scope:
                yield from (*tokens[index : index + 3], ("1", *tokens[index + 3][1:]))
                yield tokens[index + 4]
                word, start, length = TRANSPOSE, tokens[index + 4][2], 5
        elif word == "." and ahead[1] in _DOTTED and p.dialect.shows("Julia"):
            word, length = ahead[1], 2
        elif ahead[:2] == ["t", "("] and p.dialect.shows("R") and "t" not in p.scope:
            word = r"\transpose"
        elif word == "'" or ahead[:2] in ([".", "'"], [".", "T"]):
            word, length = TRANSPOSE, 1 if word == "'" else 2
        elif ahead[:3] == ["%", "*", "%"]:
            word, length = "%*%", 3
        elif word in _PRODUCTS and _ends_operand(last):
            word = "*"
        elif word[0] == "\\" and p.is_variable(word[1:]) and word == p.typed(tokens[index]):
            if not p.dialect.search(_LATEX_SIGNS, "{ \\,"):  # else a symbol, such as \Pr
                yield "*", start, start + 1  # MATLAB's A\b
            word, start = word[1:], start + 1
        elif word == "Σ" and (last == TRANSPOSE or ahead[1] == "^"):
            pass  # a covariance
        elif word not in p.scope:
            if word == "Σ" and p.may_guess and not ahead[1].startswith("_"):
                p.note("Σ is read as a sum; for a matrix, give it a --shape", tokens[index][1:])
            word = _NORMS.get(word) or _SUMS.get(word, word)
        index += length
        if word != r"\limits":
            yield (last := word), start, tokens[index - 1][2]


def _after_transpose(p: Parser, token: Token) -> Token | None:
    """The `Ax` of `x^TAx`."""
    word, start, end = token
    is_glued = re.fullmatch(r"T[A-Za-z]\w*", word) and p.text.startswith(word, start)
    is_power = "T" in p.scope or p.is_variable(word)
    return (word[1:], start + 1, end) if is_glued and not is_power else None


def _environments(p: Parser, tokens: list[Token]) -> Iterator[Token]:
    r"""`\begin{bmatrix}` opens a list, and `\begin{cases}` a call of pairs."""
    opened: list[str] = []
    index, in_condition, last = 0, False, ""
    while index < len(tokens):
        word, start, end = tokens[index]
        ahead = [token[0] for token in tokens[index : index + 4]]
        words, is_cases = [word], opened[-1:] == ["cases"]
        has_ended = index > 3 and tokens[index - 4][0] == r"\end"
        index += 1
        if word in (r"\begin", r"\end") and ahead[1::2] == ["{", "}"]:
            name, index, end = ahead[2].removeprefix("d"), index + 3, tokens[index + 2][2]
            if name not in _ENVIRONMENTS or (word == r"\end" and opened[-1:] != [name]):
                raise p.error(f"the LaTeX environment {ahead[2]} is not read here", (start, end))
            if word == r"\begin":
                opened.append(name)
                words = _ENVIRONMENTS[name][0].split()
            else:
                words = _ENVIRONMENTS[opened.pop()][1].split()
        elif has_ended and word in (".", ",") and ahead[1] in (END, "\n"):
            words = []  # the sentence's punctuation
        elif opened and word == "\n":
            words = []
        elif opened and word == "&":
            words, in_condition = [","], True
        elif is_cases and word == ";":
            words, in_condition = [","], False
        elif is_cases and word in _OTHERWISE:
            words = [r"\True"]
        elif is_cases and word in _CASE_WORDS:
            is_trailing = ahead[1] in ("&", ";", r"\end", "\n")
            words = [] if is_trailing or (in_condition and last == ",") else words
        for last in words:
            yield last, start, end


def _if_then_else(p: Parser, tokens: list[Token]) -> Iterator[Token]:
    """`if c then a else b` becomes `(c) ? a : b`."""
    if "then" in p.scope or not any(token[0] == "then" for token in tokens):
        yield from tokens
        return
    spelled = {"if": "(", "then": ")?", "else": ":", "elif": ":(", "elseif": ":(", "fi": ""}
    last = ";"
    for word, start, end in tokens:
        if word == "if" and last not in (";", "\n", "=", "(", ",", "then", "else"):
            raise p.error("this `if` is part of a calculation", (start, end), "put it in brackets")
        for part in spelled.get(word, [word]):
            yield part, start, end
        last = word


def _spaced_rows(p: Parser, tokens: list[Token]) -> Iterator[Token]:
    """As in MATLAB, spaces separate the items of a matrix with no commas, or of plain numbers."""
    opened: list[tuple[str, list[int], set[str]]] = []
    gaps: set[int] = set()
    rows: set[int] = set()  # the ends of those that are one row, and are multiplied
    for index, (word, start, end) in enumerate(tokens if not p.dialect.is_latex else ()):
        if opened and word != END:
            before, _, gap = tokens[index - 1]
            is_sign = word in ("+", "-") and tokens[index + 1][1] == end
            if gap < start and _ends_operand(before) and (is_sign or starts_operand(word)):
                opened[-1][1].append(index)
            opened[-1][2].add("0" if is_number(word) else word)
        if word in BRACKETS:
            opened.append((word, [], set()))
        elif word in BRACKETS.values() and opened:
            bracket, spaces, words = opened.pop()
            is_plain = words <= {"0", "-", "+", "]"}
            if bracket == "[" and "," not in words and (";" in words or is_plain):
                gaps.update(spaces)
                if spaces and ";" not in words and p.typed(tokens[index + 1]) == "*":
                    rows.add(index)
    for index, token in enumerate(tokens):
        if index in gaps:
            yield ",", token[1], token[1]
        yield token
        if index in rows:
            yield TRANSPOSE, token[2], token[2]
