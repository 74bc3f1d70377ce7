"""Primitives on any mixture of numbers, arrays and traced values.

`TRACED` is the arithmetic in which derivative rules run. Under nested differentiation its operands
are traced, so the rules are recorded like any other code. Higher derivatives come from that.
"""

import functools
import math
import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from typing import Any

from adcli.arithmetic import Arithmetic
from adcli.arithmetic.real import REAL
from adcli.functions import Primitive
from adcli.functions.boxes import Box, shape_of
from adcli.tracing.comparisons import log_unwrapped

MOST_UNPACKED = 1000
"""The most elements of an array that may be taken apart into a node each."""

MOST_WRITABLE = 10_000
"""The most elements of an array that `--function` would rather trace one by one than whole."""
_WIDEST = ContextVar("widest", default=math.inf)

NUMBER = (float, int, numbers.Real)
"""For `isinstance`. The abstract class is slow to test, so it comes last."""


class TooLarge(BaseException):
    """Not an Exception, so that a `try` in an endless loop cannot swallow it."""


class TooWide(TooLarge):
    """An array has more elements than `limited_width` allows."""


@contextmanager
def limited_width(elements: int) -> Iterator[None]:
    token = _WIDEST.set(elements)
    try:
        yield
    finally:
        _WIDEST.reset(token)


def check_width(size: int) -> None:
    if size > _WIDEST.get():
        raise TooWide


def apply(op: Primitive, *operands: Any) -> Any:
    """A primitive, element by element. If an operand is traced, that operand records it."""
    for x in operands:
        if hasattr(x, "_apply"):
            return x._apply(op, *operands)
    if not any(map(shape_of, operands)):
        result = getattr(REAL, op.name)(*map(float, operands))
    else:
        import adcli.arithmetic.array as array

        # Truth values stay NumPy's own, which can index an array.
        function = array.UFUNCS[op.name] if op.is_condition else getattr(array.ARRAYS, op.name)
        result = function(*operands)
    return result if shape_of(result) else bool(result) if op.is_condition else float(result)


class Traced(Arithmetic[Any]):
    def constant(self, number: Decimal) -> float:
        return int(number) if number == int(number) else float(number)

    def native(self, op: Primitive) -> Callable[..., Any]:
        return functools.partial(apply, op)

    def is_nonzero(self, x: Any) -> bool:
        return bool((x != 0).all() if shape_of(x) else x != 0)


TRACED = Traced()


def as_operand(x: Any) -> Any:
    """A Value, a float, or a float64 array with at least one axis."""
    if type(x) is float:
        return x
    if isinstance(x, Box):
        return x._as_operand()
    return float(x) if isinstance(x, NUMBER) else _from_array_like(x)


def is_foreign(x: Any) -> bool:
    """Whether it is another library's array, such as pandas' Series."""
    return hasattr(x, "__array__") and not type(x).__module__.startswith(("numpy", "adcli."))


def _from_array_like(x: Any) -> Any:
    """An operand from an array or from nested sequences, which may have Values among them."""
    import numpy as np

    if isinstance(x, list | tuple) and any(isinstance(item, Box) and shape_of(item) for item in x):
        return np.stack(x)
    if is_foreign(x):
        log_unwrapped(x)
    array = np.asarray(x)
    if array.dtype == object and all(type(v) is float for v in array.flat):
        return as_operand(array.astype(float))
    if array.dtype == object and all(np.isscalar(v) or isinstance(v, Box) for v in array.flat):
        from adcli.functions.arrays import scatter

        keys, parts = list(np.ndindex(array.shape)), [as_operand(item) for item in array.flat]
        return scatter(array.shape, keys, parts) if array.ndim else parts[0]
    # A subclass such as a masked array or a matrix means something else by the same operators.
    is_special = isinstance(x, np.ndarray) and type(x) not in (np.ndarray, np.memmap)
    if array.dtype.kind not in "biuf" or is_special:
        kind = f"an array of {array.dtype}" if type(x) is np.ndarray else type(x).__name__
        raise TypeError(f"adcli differentiates real numbers and plain arrays of them, not {kind}.")
    return array.astype(np.float64, copy=False) if array.ndim else float(array)
