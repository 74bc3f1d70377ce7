"""The heads that the full language adds to a syntax tree, and the values that they build."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from adcli.functions import Primitive
from adcli.parser.syntax import Construct, Statement


@dataclass(eq=False)
class Listed(Construct):
    rows: list[int]
    """How many operands each row has. Only a semicolon or a line's end starts a new one."""


@dataclass(eq=False)
class Index(Construct):
    """The array, then the subscripts."""

    parts: list[int]
    """For each axis, 1 operand for an index, or 2 or 3 for a slice."""
    bracket: str
    """`[`, `(`, or `_` for a subscript."""
    is_from_one: bool = False
    """Then a slice includes its end, and has its step in the middle, as in MATLAB."""


@dataclass(eq=False)
class Transpose(Construct):
    typed: str


@dataclass(eq=False)
class Infix(Construct):
    """A product, a quotient or a power, whose meaning for arrays depends on the sign typed."""

    op: Primitive
    sign: str
    follows: str | None = None
    """The sign of the product just before it, with no bracket between them."""


@dataclass(eq=False)
class Loop(Construct):
    """A body, then what its names run over. With no second operand, that is a whole axis."""

    names: list[str]
    is_nested: bool = False
    """The body is a loop too, whose items join this one's."""


@dataclass(eq=False)
class Apply(Construct):
    """A helper function, then its arguments."""


@dataclass(eq=False)
class Keyword(Construct):
    """`axis=0` as a term, and with its `value` as an argument."""

    name: str
    value: Any = None


@dataclass(frozen=True)
class Word(Construct):
    """`None`, `True`, `end` or `'fro'`: a term that is its own value."""

    text: str


NONE, TRUE, END_OF_AXIS = Word("None"), Word("True"), Word("end")


@dataclass(frozen=True)
class Row:
    """A transposed vector. The graph has no such thing: it only decides which product is meant."""

    node: int
    is_numpy: bool = False
    """It was typed with `.T`, which in NumPy leaves a vector as it is."""


@dataclass(frozen=True)
class Identity:
    """A multiple of I, which takes its size from the array that it meets."""

    scale: int


@dataclass(frozen=True)
class Items:
    """A list, which becomes an array only when it is computed with."""

    values: list[Any]
    rows: list[int] | None = None
    """As in `Listed`. None for a loop's items."""

    @property
    def is_one_row(self) -> bool:
        return len(self.rows or ()) < 2


@dataclass(frozen=True)
class Helper:
    definition: Statement
    captured: Mapping[str, Any]
    """The named values that it uses, as they were when it was defined."""


@dataclass(frozen=True)
class IndexRange:
    """The values that a loop's index takes."""

    values: range
    is_any_length: bool = False
    """They were counted from the placeholder for a size such as n."""


@dataclass(frozen=True)
class Vectorized:
    """A scalar for each value of an index, all at once, so that a sum's body is built only once."""

    node: int
    loop: Loop
    is_any_length: bool


@dataclass(frozen=True)
class Frame:
    """A statement's terms, being built with some names bound."""

    statement: Statement
    names: Mapping[str, Any] = field(default_factory=dict)


Value = Any
"""A node's index, or a Row, Identity, Items, Vectorized, IndexRange, Word, Keyword or Helper."""
