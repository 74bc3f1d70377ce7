"""What the parser holds while it reads: the tokens ahead, and the operators and brackets behind.

An operator waits on the `pending` stack until one that binds less tightly arrives, and is then
applied (the shunting-yard algorithm). Open brackets wait there too, so nothing recurses.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from adcli.diagnostics import InputError, Note, Span
from adcli.functions import Primitive
from adcli.parser import limits
from adcli.parser.dialects import Dialect, Level
from adcli.parser.lexer import END, Token, is_number, tokenize
from adcli.parser.names import canonical_name, is_letter, is_name, shortened
from adcli.parser.scope import Scope
from adcli.parser.spellings import ADVICE, ADVICE_ON_A_LINE
from adcli.parser.syntax import Call, Head, Term

if TYPE_CHECKING:
    from adcli.parser.full.grammar import FullGrammar

BRACKETS = {"(": ")", "[": "]", "{": "}"}
ENCLOSING_FUNCTIONS = {
    "|": ("|", "abs"),
    r"\lvert": (r"\rvert", "abs"),
    "⌊": ("⌋", "floor"),
    "⌈": ("⌉", "ceil"),
}
CLOSERS = frozenset([*BRACKETS.values(), r"\rvert", "⌋", "⌉", "else", ":"])
ROOTS = {"√": 2, "∛": 3, "∜": 4}
_OPENERS = frozenset([*BRACKETS, *ENCLOSING_FUNCTIONS, *ROOTS, "‖"])
NO_LEFT = -1
_LONGEST_LINE = 200
_MOST_NOTES = 20

Operand = tuple[int, int, int]
"""A term, and the offsets of its text, with any brackets around it."""

Pending = tuple[int, Any, int, int]
"""A precedence, an action, a left operand's term, and where the subexpression starts.

The action is a binary primitive. With NO_LEFT, it is a Group or a `Finish`.
"""

Finish = Callable[[int, int], int]
"""Given the term and the end of the right operand, adds the operation's term."""

Then = Callable[[list[int], int], Operand | None]
"""Takes a group's terms and its end. It gives None if another operand must follow."""
ThenOne = Callable[[int, int], Operand | None]


@dataclass(eq=False, repr=False)
class Group:
    """An open bracket, or the whole statement."""

    opener: Token
    closer: str
    first_item: int
    """Where its items start in the parser's `items`."""
    then: Then | None = None
    takes_list: bool = True
    has_comma: bool = False
    gap: Span | None = None
    """A space that MATLAB would take to separate items."""
    row_ends: list[int] | None = None


class Parser:
    def __init__(self, text: str, bound: Collection[str], may_guess: bool) -> None:
        self.text = text
        self.may_guess = may_guess
        self.full: FullGrammar | None = None
        self.dialect = Dialect(text)
        self.ahead = tokenize(text, self.dialect)
        """The tokens to come, the next one last."""
        self.ahead.reverse()
        self.scope = Scope(bound)
        self.terms: list[Term] = []
        """Those of the current statement."""
        self.pending: list[Pending] = []
        self.groups: list[Group] = []
        self.items: list[Operand] = []
        """The finished items of all open groups."""
        self.copied_items = 0
        self.split_characters = 0
        self.closed_at = -1
        """Where the latest bracket ended."""
        self.uncalled: set[str] | None = None
        """A cache of the names that stand somewhere with no bracket after them."""
        self.labels: dict[str, str] = {}
        """The name for each left side that is not spelled as one, such as `x'`."""
        self.notes: dict[str, Note] = {}

    @cached_property
    def plain_words(self) -> set[str]:
        return {word[0] for word in re.finditer(r"(?<![\\\w])\w+", self.text)}

    @cached_property
    def words_in_order(self) -> list[str]:
        """Few formulas need these, so the text is cut again rather than its tokens kept."""
        return [token[0] for token in tokenize(self.text, self.dialect)]

    @cached_property
    def words(self) -> set[str]:
        return set(self.words_in_order)

    @cached_property
    def defined_functions(self) -> set[str]:
        """The names that head a definition, as in `f(x) =` and `def f(x):`."""
        return set(re.findall(r"(?<!\w)(\w++)\([\w, ]*+\) *+[:=]", self.dialect.sample))

    def is_variable(self, name: str) -> bool:
        """Whether it is declared, or is set anywhere in the formula."""
        return name in self.scope or name in self.assigned

    @cached_property
    def assigned(self) -> set[str]:
        """The names that stand before an `=` anywhere in the text."""
        return {canonical_name(name) for name in re.findall(r"(?<!\w)(\w++) *+=(?!=)", self.text)}

    @cached_property
    def multiplied_words(self) -> set[str]:
        """Whoever writes `vx*t` has long names. Whoever writes `t*e^(-kt)` may not."""
        beside_sign = r"(?<!\*)\* *+([A-Za-z]{2}\w*+)(?!\()|(?<!\w)([A-Za-z]{2}\w*+) *+\*(?!\*)"
        found = {canonical_name(a or b) for a, b in re.findall(beside_sign, self.dialect.sample)}
        return {word for word in found if not is_letter(word)}

    @cached_property
    def words_times_brackets(self) -> set[str]:
        """The `*` of `rN*(1 - N/K)` may only keep the bracket from being a call. `PV` is a name."""
        found = re.findall(r"(?<!\w)(?![A-Z]{2})(\w++) *+\* *+[(\[]", self.dialect.sample)
        return set(map(canonical_name, found))

    def peek(self, skip: int = 0) -> str:
        return self.ahead[-1 - skip][0] if skip < len(self.ahead) else END

    def touches(self, skip: int = 0) -> bool:
        """Whether a token ahead and the one after it have no space between them."""
        return self.ahead[-1 - skip][2] == self.ahead[-2 - skip][1]

    def skip_line_ends(self) -> None:
        while self.peek() == "\n":
            self.ahead.pop()

    def add(self, head: Head, operands: tuple[int, ...], span: Span) -> int:
        self.terms.append((head, operands, span))
        return len(self.terms) - 1

    def add_name(self, name: str, span: Span) -> Operand:
        self.scope.use(name)
        return self.add(name, (), span), *span

    def is_condition(self, term: int) -> bool:
        head = self.head(term)
        if isinstance(head, Call):
            return head.function.is_condition and not head.has_power
        return isinstance(head, Primitive) and head.is_condition

    def head(self, term: int) -> Head:
        """A term's head, or for a named value that of its definition."""
        head = self.terms[term][0]
        return self.scope.values.get(head, head) if isinstance(head, str) else head

    def defer(self, precedence: int, start: int, action: Finish | Group) -> None:
        self.pending.append((precedence, action, NO_LEFT, start))
        limits.check(len(self.pending), limits.MAX_DEPTH, "levels of nesting")

    def prefix(self, precedence: int, start: int, head: Head, *left: int) -> None:
        """Leaves a term waiting for its last operand."""
        self.defer(precedence, start, lambda x, end: self.add(head, (*left, x), (start, end)))

    def reduce(self, precedence: int, term: int, start: int, end: int) -> Operand:
        """Applies each waiting operator that binds at least this tightly."""
        pending, terms = self.pending, self.terms
        while pending[-1][0] >= precedence:
            _, action, left, start = pending.pop()
            if left == NO_LEFT:
                term = action(term, end)
            else:
                terms.append((action, (left, term), (start, end)))
                term = len(terms) - 1
        return term, start, end

    def open(
        self, opener: Token, closer: str, then: Then | None = None, takes_list: bool = False
    ) -> None:
        self.groups.append(Group(opener, closer, len(self.items), then, takes_list or not then))
        self.defer(Level.BRACKET, opener[1], self.groups[-1])

    def open_single(self, opener: Token, closer: str, then: ThenOne) -> None:
        """Opens a group that must hold one value."""

        def single(terms: list[int], end: int) -> Operand | None:
            if len(terms) > 1:
                raise self.error("expected one value here, but found a list", (opener[1], end))
            return then(terms[0], end)

        self.open(opener, closer, single)

    def note(self, message: str, span: Span) -> None:
        if len(self.notes) >= _MOST_NOTES and message not in self.notes:
            message = "more is loosely typed from here on: check the formula as it was read"
        if message not in self.notes:
            self.notes[message] = Note("reading", message, span)

    def typed(self, token: Token) -> str:
        return shortened(self.text[token[1] : token[2]].strip() or token[0])

    def error(self, message: str, span: Span, help: str | None = None) -> InputError:
        return InputError(message, self.text, span, help)

    def unexpected(self, token: Token, expected: str) -> InputError:
        word, typed = token[0], self.typed(token)
        line = self.text[max(0, token[1] - _LONGEST_LINE) : token[1]].rpartition("\n")[2]
        advices = (x for pattern, x in ADVICE_ON_A_LINE.items() if re.search(pattern, line))
        advice = next(advices, None) or ADVICE.get(typed) or ADVICE.get(word)
        if not typed.isprintable():
            typed = "the end of the line" if word == "\n" else ascii(typed)
        elif word != END:
            typed = f"`{typed}`" if token[1] < token[2] else "the end of a superscript"
        return self.error(f"expected {expected}, but found {typed}", token[1:], advice)


def starts_operand(word: str) -> bool:
    """Whether a word can begin a factor. A sign cannot, since it may be a sum's."""
    if word in CLOSERS or word in ("if", "and", "or") or word[0] == "_":
        return False
    return word in _OPENERS or is_number(word) or is_name(word.removeprefix("\\"))
