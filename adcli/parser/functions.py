"""The functions and constants that a formula can name: the primitives, and others made of them."""

import re
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from adcli.functions import PRIMITIVES, Primitive
from adcli.functions.composites import COMPOSITES, Composite
from adcli.functions.entry import never
from adcli.functions.primitives import RESERVED
from adcli.functions.special import SPECIAL_COMPOSITES
from adcli.parser.names import SPELLED_OUT
from adcli.parser.spellings import FUNCTION_SYNONYMS, REDUCTIONS

_LONGEST_CHAIN = 8


class Builtin(NamedTuple):
    name: str
    counts: tuple[int, ...] | None
    """The numbers of arguments that it takes. Empty for "two or more"; None for an array's."""
    definition: Callable[..., Any]
    """Given an arithmetic `m` and the arguments, the result."""
    needs_brackets: bool = False
    """Without a bracket after it, the name is a variable's."""
    is_condition: bool = False
    whole_argument: int | None = None
    """The position of a Bessel function's order."""


def _direct(name: str, op: Primitive, needs_brackets: bool = False) -> Builtin:
    counts = (op.arity,)
    return Builtin(name, counts, lambda m, *xs: m.native(op)(*xs), needs_brackets, op.is_condition)


def _folded(name: str, op: Primitive, needs_brackets: bool = False) -> Builtin:
    """A binary operation, extended to any number of arguments."""

    def fold(m: Any, *arguments: int) -> int:
        combine, xs = m.native(op), list(arguments)
        # In a chain, a tie of n arguments takes n² work to settle. A tournament is shallow.
        while op.switch and len(xs) > _LONGEST_CHAIN:
            xs = [reduce(combine, xs[k : k + 2]) for k in range(0, len(xs), 2)]
        return reduce(combine, xs)

    return _direct(name, op, needs_brackets)._replace(counts=(), definition=fold)


def _composed(name: str, f: Composite) -> Builtin:
    return Builtin(name, tuple(range(f.arity - f.optional, f.arity + 1)), f.definition, True)


CALLABLE = [op for op in RESERVED if op.arity and (not op.symbol or op.name == "pow")]

_OWN = (
    # `gamma` is far more often a variable than a function without brackets.
    {op.name: _direct(op.name, op, needs_brackets=op.name == "gamma") for op in CALLABLE}
    | {name: _folded(name, PRIMITIVES[name]) for name in ("max", "min", "hypot")}
    | {"log": Builtin("log", (1, 2), lambda m, *xs: m.log(*xs) if xs[1:] else m.ln(*xs))}
)

BORROWED = (
    {name: _direct(name, PRIMITIVES[op], True) for name, op in FUNCTION_SYNONYMS.items()}
    | {name: _composed(name, f) for name, f in COMPOSITES.items()}
    | {"abs2": _composed("abs2", COMPOSITES["square"])}
    | {name: _folded(name, PRIMITIVES[op], True) for name, op in REDUCTIONS.items()}
)
"""Other languages' functions. Their names are often variables' too, so they need brackets."""

FUNCTIONS = BORROWED | {
    spelling.lower(): _OWN[op.name]
    for op in CALLABLE
    for spelling in (op.name, *op.aliases, (op.latex or op.name).lstrip("\\"))
}
"""By name in lower case."""

SPECIAL = {
    spelling: _direct(op.name, op, needs_brackets=True)._replace(
        whole_argument=0 if op.smooth[0] is never else None
    )
    for op in PRIMITIVES.values()
    if op not in RESERVED
    for spelling in (op.name, *op.aliases)
} | {name: _composed(name, f) for name, f in SPECIAL_COMPOSITES.items()}
"""By name in lower case. These give way to a variable: see `special_calls`."""

MATHEMATICA_ORDER = {
    "Log": Builtin("Log", (1, 2), lambda m, *xs: _OWN["log"].definition(m, *xs[::-1])),
    "ArcTan": Builtin("ArcTan", (1, 2), lambda m, *xs: (m.atan2 if xs[1:] else m.atan)(*xs[::-1])),
}
"""What these names mean before a square bracket."""

LIST_MAKERS = frozenset(["array", "asarray", "stack", "tensor", "Matrix"])

CONSTANTS = {op.name: op for op in PRIMITIVES.values() if not op.arity}
CONSTANTS |= dict.fromkeys(["Pi", "PI", "M_PI"], CONSTANTS["pi"]) | {"M_E": CONSTANTS["e"]}


def function_named(word: str) -> Builtin | None:
    return FUNCTIONS.get("gamma" if word == "Γ" else word.lstrip("\\").lower())


def is_wolfram_function(word: str) -> bool:
    """Whether it is a special function, spelled as only Mathematica does: `UnitStep`, `BesselJ`."""
    return word.lower() in SPECIAL and bool(re.match(r"[A-Z][a-z]{2,}[A-Z]", word))


def may_be_function(word: str) -> bool:
    return bool(function_named(word)) or word.translate(SPELLED_OUT).lower() in SPECIAL
