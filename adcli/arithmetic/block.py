"""float64 arrays that carry a bound on their own error.

Each operation passes on its arguments' errors, scaled by its slopes, and adds its own rounding.
That is a first-order bound, so where an error is wide enough for the slope to change across it,
or for a comparison to go either way, the bound becomes infinite or NaN. Both mean "unknown", and
so does every number that is undefined or has overflowed.

Errors are counted in units of 2^-53. One rounding of `y` then costs simply `|y|`, and a bound can
be finer than the smallest double, which tells a true underflow from a cancellation.

Work inside `np.errstate(all="ignore")`.
"""

import functools
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from adcli.arithmetic.array import ARRAYS, Array
from adcli.arithmetic.base import Arithmetic
from adcli.graph import Primitive

UNIT = 2.0**-53
_SUBNORMAL = 2.0**-1022
"""The most that rounding to a subnormal number, or to zero, can cost."""
_LEAST = 2.0**-1074
_SMALL = 2.0**-960
"""Above this, `|y|` outweighs whatever underflow takes from a result or from its bound."""
_LIBRARY = 8
"""NumPy tests its vectorised functions to 4 units in the last place, each of up to 2 of ours."""
_SPECIAL = 64
_NARROW = 2.0**-10
_SLOPE_MARGIN = 1.01
"""How much a slope can grow within `_NARROW` times its reach."""
_LONGEST_PRODUCT = 16


class Block:
    """Values, each within `error * UNIT` of the truth. A comparison is true only if certain."""

    __slots__ = ("_has_exact", "_size", "error", "value")

    def __init__(self, value: Array, error: Array) -> None:
        self.value = value
        self.error = error
        self._size: Array = None
        self._has_exact: bool | None = None

    @classmethod
    def rounded(cls, value: Array, is_exact: Array = False) -> "Block":
        """The doubles nearest to some true numbers."""
        size = np.abs(value)
        return cls(value, _zeroed(size if size.min() > _SMALL else size + _SUBNORMAL, is_exact))

    def is_within(self, tolerance: float) -> Array:
        """Where the relative error is this small, or the truth is too small for any double."""
        is_near = self.error < self.size * (tolerance / UNIT)
        return is_near | (self.error == 0) | ((self.value == 0) & (self.error < _SUBNORMAL))

    @property
    def size(self) -> Array:
        if self._size is None:
            self._size = np.abs(self.value)
        return self._size

    @property
    def has_exact(self) -> bool:
        """Most blocks have no exact value, and are spared the search for exact results."""
        if self._has_exact is None:
            self._has_exact = bool(np.count_nonzero(self.error == 0))
        return self._has_exact

    @property
    def is_zero(self) -> Array:
        return self.has_exact and (self.error == 0) & (self.value == 0)

    @property
    def is_short(self) -> Array:
        """Exact, in so few bits that the product of two such numbers is exact too."""
        return self.has_exact and (self.error == 0) & _fits_float32(self.value)

    def __add__(self, other: "Block | int") -> "Block":
        return _sum(self, _block(other))

    def __sub__(self, other: "Block | int") -> "Block":
        return _sum(self, -_block(other))

    def __rsub__(self, other: int) -> "Block":
        return -self + other

    def __mul__(self, other: "Block | int") -> "Block":
        return _product(self, _block(other))

    def __truediv__(self, other: "Block | int") -> "Block":
        return _quotient(self, _block(other))

    def __rtruediv__(self, other: int) -> "Block":
        return _quotient(_block(other), self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Block":
        return Block(-self.value, self.error)

    def __abs__(self) -> "Block":
        return Block(self.size, self.error)

    def __lt__(self, other: "Block | int") -> Array:
        return (self != other) & (self.value < _block(other).value)

    def __gt__(self, other: "Block | int") -> Array:
        return _block(other) < self

    def __eq__(self, other: Any) -> Array:
        other = _block(other)
        return (self.value == other.value) & (self.error + other.error == 0)

    def __ne__(self, other: Any) -> Array:
        other = _block(other)
        return np.abs(self.value - other.value) > (self.error + other.error) * (2 * UNIT)


def _block(x: Block | int) -> Block:
    return x if isinstance(x, Block) else Block(np.float64(x), np.float64(0))


def _fits_float32(value: Array) -> Array:
    return value == value.astype(np.float32)


def _zeroed(error: Array, is_exact: Array) -> Array:
    return error if is_exact is False else np.where(is_exact, 0.0, error)


def _known(value: Array, is_certain: Array) -> Block:
    return Block(value, np.where(is_certain, 0.0, np.inf))


def _result(
    value: Array, inherited: Array, roundings: int, underflow: Callable[[], Array] | None = None
) -> Block:
    """Adds the operation's own error. `underflow` bounds a result too small for a double."""
    block = Block(value, None)
    block.error = inherited + (block.size if roundings == 1 else roundings * block.size)
    if not block.size.min() > _SMALL:
        lost = roundings * _SUBNORMAL
        if underflow is not None:
            lost = np.minimum(lost, 2 * underflow() + 4 * _LEAST)
        block.error = block.error + lost
    return block


def _exact_where(block: Block, is_exact: Array) -> Block:
    """Waives the rounding. An unknown stays unknown: 0 times ln(-1) is not 0."""
    if is_exact is not False:
        block.error = _zeroed(block.error, is_exact & np.isfinite(block.error))
    return block


def _sum(a: Block, b: Block) -> Block:
    total = a.value + b.value
    block = Block(total, None)
    block.error = a.error + b.error + block.size
    if not (a.has_exact and b.has_exact):
        return block
    loses_nothing = (total - a.value == b.value) & (total - b.value == a.value)
    return _exact_where(block, loses_nothing & (a.error + b.error == 0))


def _product(a: Block, b: Block) -> Block:
    inherited = a.error * b.size + b.error * (a.size + a.error * UNIT)
    block = _result(a.value * b.value, inherited, 1, lambda: _scaled_product(a.size, b.size))
    both_short = a.has_exact and b.has_exact and a.is_short & b.is_short
    return _exact_where(block, a.is_zero | b.is_zero | both_short)


def _scaled_product(a: Array, b: Array) -> Array:
    return np.minimum(a, b) / UNIT * np.maximum(a, b)


def _quotient(a: Block, b: Block) -> Block:
    value = a.value / b.value
    least_divisor = np.maximum(b.size - b.error * (2 * UNIT), 0)
    # Dividing first keeps a tiny numerator's error from underflowing.
    inherited = a.error / least_divisor + np.abs(value) * (b.error / least_divisor)
    block = _result(value, inherited, 1, lambda: a.size / UNIT / least_divisor)
    divides = False
    if a.has_exact and b.has_exact:
        divides = (a.error == 0) & b.is_short & _fits_float32(value) & (value * b.value == a.value)
    return _exact_where(block, a.is_zero | divides)


def _power(a: Block, b: Block) -> Block:
    if np.ndim(b.value) == 0 and b.error == 0 and b.value in range(1, _LONGEST_PRODUCT):
        return functools.reduce(_product, [a] * int(b.value))
    value = ARRAYS.pow(a.value, b.value)
    drift = a.error / a.size
    relative = drift * (b.size + b.error * UNIT) + np.abs(np.log(a.size)) * b.error
    holds = ((drift + relative) * UNIT < _NARROW) & ((a.value > 0) | (b.error == 0))
    inherited = np.where(holds, np.abs(value) * relative * _SLOPE_MARGIN, np.inf)
    block = _result(value, inherited, _LIBRARY)
    is_plain = (a.is_zero & (b > 0)) | (b.is_zero & np.isfinite(a.error))
    return Block(value, _zeroed(block.error, is_plain))


def _hypot(a: Block, b: Block) -> Block:
    block = _result(ARRAYS.hypot(a.value, b.value), a.error + b.error, _LIBRARY)
    return _exact_where(block, a.is_zero & b.is_zero)


def _angle(a: Block, b: Block) -> Block:
    radius = np.hypot(a.value, b.value)
    rise, run = a.error / radius, b.error / radius
    swing = rise * (b.size / radius + run * UNIT) + run * (a.size / radius + rise * UNIT)
    off_the_cut = (a != 0) | (b > 0) | a.is_zero
    holds = off_the_cut & ((rise + run) * UNIT < _NARROW) & np.isfinite(radius)
    value = ARRAYS.atan2(a.value + 0.0, b.value)  # the real numbers have no -0
    block = _result(value, np.where(holds, swing * _SLOPE_MARGIN, np.inf), _LIBRARY)
    return _exact_where(block, a.is_zero & (b > 0))


def _near_gamma(x: Array) -> Array:
    return np.clip(x, 0, 1) * np.minimum(np.abs(ARRAYS.digamma(x)), 1) / 8


# fmt: off
_REACH: dict[str, Callable[[Array], Array]] = {
    **dict.fromkeys(("exp", "expm1", "sinh", "tanh"), lambda x: 1.0),
    **dict.fromkeys(("atan", "asinh"),                lambda x: 1 + np.abs(x)),
    **dict.fromkeys(("sqrt", "cbrt", "ln", "log2", "log10"), np.abs),
    **dict.fromkeys(("asin", "acos", "atanh"),        lambda x: 1 - np.abs(x)),
    **dict.fromkeys(("sin", "tan"),                   lambda x: np.abs(np.cos(x))),
    **dict.fromkeys(("erf", "erfc"),                  lambda x: 1 / (1 + np.abs(x))),
    **dict.fromkeys(("gamma", "lgamma"),              _near_gamma),
    "cos":   lambda x: np.abs(np.sin(x)),
    "cosh":  lambda x: np.abs(np.tanh(x)),
    "log1p": lambda x: 1 + x,
    "acosh": lambda x: x - 1,
}
"""For each library function, roughly how far `x` must move to change the slope by its own size."""
# fmt: on


def _carried(x: Block, slope: Array, reach: Array) -> Array:
    """What an argument's error does to the result."""
    is_narrow = x.error * (UNIT / _NARROW) < reach
    carried = np.where(is_narrow, np.abs(slope) * x.error * _SLOPE_MARGIN, np.inf)
    return _zeroed(carried, x.has_exact and x.error == 0)


def _library(op: Primitive, x: Block) -> Block:
    value = getattr(ARRAYS, op.name)(x.value)
    inherited = _carried(x, ARRAYS.partial(op, 0, [x.value], value), _REACH[op.name](x.value))
    roundings = _SPECIAL if op.name in ("erf", "erfc", "gamma", "lgamma") else _LIBRARY
    if op.name == "lgamma":  # it is a difference of logarithms, so near its zeros it cancels
        inherited = inherited + 40 * _SPECIAL
    underflow = (lambda: np.exp(x.value - np.log(UNIT))) if op.name == "exp" else None
    block = _result(value, inherited, roundings, underflow)
    if not x.has_exact:
        return block
    if op.name == "sqrt":
        is_exact = _fits_float32(value) & (value * value == x.value)
    else:  # exp(0), ln(1) and their like
        is_exact = ((x.value == 0) | (x.value == 1)) & ((value == 0) | (value == 1))
    return _exact_where(block, is_exact & (x.error == 0))


def _polygamma(order: Block, x: Block) -> Block:
    slope = ARRAYS.polygamma(order.value + 1, x.value)
    inherited = _carried(x, slope, x.value / (order.value + 2))
    value = ARRAYS.polygamma(order.value, x.value)
    return _result(value, np.where(order.error == 0, inherited, np.inf), _LIBRARY)


def _step(function: Callable[[Array], Array], x: Block) -> Block:
    nearest = Block(np.rint(x.value), np.float64(0))
    return _known(function(x.value), (x != nearest) | (x.error == 0))


def _comparison(function: Callable[..., Array], a: Block, b: Block) -> Block:
    return _known(function(a.value, b.value), (a != b) | (a.error + b.error == 0))


def _larger(a: Block, b: Block) -> Block:
    either = np.maximum(a.error, b.error)
    error = np.where(a != b, np.where(a.value > b.value, a.error, b.error), either)
    return Block(np.maximum(a.value, b.value), error)


def _selection(condition: Block, a: Block, b: Block) -> Block:
    error = np.where(condition.value, a.error, b.error) + condition.error
    return Block(np.where(condition.value, a.value, b.value), error)


_OWN: dict[str, Callable[..., Block]] = {
    "e": lambda: Block.rounded(np.float64(np.e)),
    "pi": lambda: Block.rounded(np.float64(np.pi)),
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "pow": _power,
    "hypot": _hypot,
    "atan2": _angle,
    "polygamma": _polygamma,
    "sign": lambda x: _known(np.sign(x.value), (x != 0) | (x.error == 0)),
    "floor": functools.partial(_step, np.floor),
    "ceil": functools.partial(_step, np.ceil),
    "max": _larger,
    "min": lambda a, b: -_larger(-a, -b),
    "where": _selection,
}


class Blocks(Arithmetic[Block]):
    def constant(self, number: Decimal) -> Block:
        value = float(number)
        return Block.rounded(np.float64(value), Decimal(value) == number)

    def native(self, op: Primitive) -> Callable[..., Block] | None:
        function: Callable[..., Block]
        if op.name in _OWN:
            function = _OWN[op.name]
        elif op.name in _REACH:
            function = functools.partial(_library, op)
        elif op.is_condition and op.definition is None:
            function = functools.partial(_comparison, getattr(ARRAYS, op.name))
        else:
            return None
        return lambda *operands: function(*map(_block, operands))


BLOCKS = Blocks()
