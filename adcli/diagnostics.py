"""What adcli has to say besides numbers. These are data: only `report` and `cli` print them."""

import math
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from typing import Literal

Span = tuple[int, int]
"""Character offsets into the text as it was typed."""

Number = float | Decimal
"""A Decimal holds what a double cannot: more digits, or an exponent beyond its range."""

DOUBLE_DIGITS = 16


def is_finite(number: Number) -> bool:
    """Whether a double can hold it. A number that does not exist is NaN."""
    return math.isfinite(number)


def spell(number: Number, digits: int | None = 6) -> str:
    """To so many significant digits; or, given None, the shortest text for the same double."""
    if math.isnan(number):
        return "nan"
    if digits is None:
        return repr(float(number) + 0.0)
    if number == 0 or number in (math.inf, -math.inf):
        return f"{float(number) + 0.0:g}"
    mantissa, exponent = f"{number:.{digits - 1}e}".split("e")
    power = int(exponent)
    if -5 < power < digits:
        mantissa, power = format(Decimal(f"{mantissa}e{power}"), "f"), 0
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{power}" if power else mantissa


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def correct_digits(error: float) -> int:
    """For a relative error, up to the 16 that a double can have."""
    if not error < 1:
        return 0
    return min(DOUBLE_DIGITS, math.floor(-math.log10(error))) if error else DOUBLE_DIGITS


def digits_left(error: float) -> str:
    """In words, for a relative error."""
    return f"about {counted(n, 'digit')}" if (n := correct_digits(error)) else "no digit"


def line_number(source: str, span: Span) -> int:
    return source.count("\n", 0, span[0]) + 1


def entry_name(output: str, *inputs: str | None) -> str:
    """`∂y/∂x`, `∂²y/∂x∂z` or `∂³y/∂x³`; with no input, `y`."""
    counts = Counter(name for name in inputs if name is not None)
    below = "".join(f"∂{name}{_raised(count)}" for name, count in counts.items())
    return f"∂{_raised(counts.total())}{output}/{below}" if counts else output


def _raised(power: int) -> str:
    return "" if power == 1 else str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


NoteKind = Literal[
    "kink",
    "one_sided",
    "estimated",
    "undefined",
    "overflow",
    "undecided",
    "inexact",
    "reading",
    "branch",
    "mismatch",
    "unreached",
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
    inputs: tuple[str | None, ...] = ()
    """A higher derivative has these in place of `input`. None stands for every input."""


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


class NeedsShapes(InputError):
    """A formula on arrays, which may be readable once a point gives their shapes."""


class NeverReturns(InputError):
    """Python code that was stopped at its time limit."""


class EngineError(Exception):
    """An engine gave up. The message says why."""


class NoTape(InputError, EngineError):
    """Python code could not be traced, so only finite differences apply to it."""


class Status(IntEnum):
    """The exit codes."""

    OK = 0
    WRONG_CLAIM = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERNAL_ERROR = 70  # EX_SOFTWARE in sysexits.h
    INTERRUPTED = 130  # these two are what a shell reports for SIGINT and SIGPIPE
    PIPE_CLOSED = 141
