"""What adcli has to say besides numbers. These are data: only `render` and `cli` print them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Span = tuple[int, int]
"""Character offsets into the text as it was typed."""

Number = float | Decimal
"""A Decimal holds what a double cannot: more digits, or an exponent beyond its range."""

NoteKind = Literal[
    "kink", "one_sided", "estimated", "undefined", "overflow", "undecided", "inexact", "reading"
]


@dataclass(frozen=True)
class Note:
    """A remark on a result, about one entry if it names both an output and an input."""

    kind: NoteKind
    message: str
    span: Span | None = None
    output: str | None = None
    input: str | None = None
    slopes: tuple[Number | None, Number | None] | None = None
    """The left and right slopes: infinite for a jump, None where the function is undefined."""
    help: str | None = None


class InputError(ValueError):
    """A formula, point, file or option that cannot be used. `span` points into `source`."""

    def __init__(
        self, message: str, source: str = "", span: Span | None = None, help: str | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.source = source
        self.span = span
        self.help = help


class EngineError(Exception):
    """An engine gave up. The message says why."""
