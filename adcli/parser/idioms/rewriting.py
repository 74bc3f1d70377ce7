"""Runs of tokens that mean something of their own in another language, such as `1.0d-3`.

Each idiom is a pattern in the text, and a function that gives the words to read in its place, or
None to leave it as typed. A match that is not made of whole tokens, as in a comment, is ignored.
"""

import re
from bisect import bisect_left
from collections.abc import Callable

from adcli.diagnostics import InputError
from adcli.parser.names import shortened
from adcli.parser.state import Parser

Match = re.Match[str]
Idiom = Callable[[Parser, Match], list[str] | None]
NUMBER = r"(?<![\w.])(\d++\.?\d*+|\.\d++)"
ARRAY = r"(?<![\w.\\])([A-Za-z]\w*+)"
_IDIOMS: list[tuple[str, str, tuple[str, ...], bool, Idiom]] = []


def rewrite_idioms(p: Parser, is_full: bool) -> None:
    """Rewrites the tokens ahead. The full language parses transposes and subscripts itself."""
    for pattern, clues, languages, is_scalar_only, words_for in _IDIOMS:
        applies = not languages or p.dialect.shows(*languages)
        if not applies or (is_full and is_scalar_only) or not p.dialect.search(pattern, clues):
            continue
        tokens, done = p.ahead[::-1], 0
        starts, p.ahead = [token[1] for token in tokens[:-1]], []
        for found in re.finditer(pattern, p.text):
            start, end = found.span()
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            first += tokens[first] == (")", start, start)  # it closes a superscript, as in x²
            last += tokens[last] == (")", end, end)
            is_whole = first < last and starts[first] == start and tokens[last - 1][2] <= end
            if is_whole and (words := words_for(p, found)) is not None:
                p.ahead += [*tokens[done:first], *((word, start, end) for word in words)]
                done = last
        p.ahead += tokens[done:]
        p.ahead.reverse()


def idiom(
    pattern: str, clues: str, *languages: str, scalar_only: bool = False
) -> Callable[[Idiom], Idiom]:
    """Given languages, it applies only to a text that shows one of them."""

    def declare(words_for: Idiom) -> Idiom:
        _IDIOMS.append((pattern, clues, languages, scalar_only, words_for))
        return words_for

    return declare


def say(p: Parser, found: Match, reading: str) -> None:
    p.note(f"{shortened(found[0])} is read as {reading}", found.span())


def say_counted_from_one(p: Parser, found: Match) -> None:
    """The match's first group is an `ARRAY`."""
    p.note(f"the items of {shortened(found[1])} are counted from 1: the first is [0]", found.span())


def refusal(p: Parser, found: Match, cause: str, help: str) -> InputError:
    return p.error(f"{shortened(found[0])} {cause}", found.span(), help)


def text_before(p: Parser, found: Match, length: int = 80) -> str:
    return p.text[max(0, found.start() - length) : found.start()]
