"""A Value that holds an array. It is one node, however many elements it has."""

import operator
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from adcli.tracing import linear
from adcli.tracing.refusals import made_plain, written_in_place
from adcli.tracing.tracer import Method, numpy_method, primal
from adcli.tracing.value import OVERWRITTEN, Value, as_operand

MOST_UNPACKED = 1000
"""The most elements that `np.asarray` may take apart into a node each."""


def _frozen(index: Any) -> Any:
    """One part of a key, safe from later changes, and an array if it is a sequence."""
    if not isinstance(index, list | tuple | range | np.ndarray):
        return index
    array = np.array(index)
    return array if array.size or array.dtype == bool else array.astype(int)


def _in_place(operate: Method) -> Method:
    """`a += b` gives `a` a new node. NumPy would change the old one too, and what it views."""

    def method(self: "Tensor", other: Any) -> Any:
        result = operate(self, other)
        shared: Any = self
        while isinstance(shared, Tensor) and np.may_share_memory(primal(shared), primal(self)):
            shared.level = OVERWRITTEN
            shared = shared.operands[0] if shared.operands else None
        return result

    return method


class Tensor(Value):
    __slots__ = ()
    dtype = np.dtype(np.float64)

    def _accepts(self, other: Any) -> bool:
        return super()._accepts(other) or isinstance(other, list | tuple | range)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (linear.take(self, (index,)) for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return linear.take(self, tuple(map(_frozen, key if isinstance(key, tuple) else (key,))))

    def __setitem__(self, key: Any, value: Any) -> None:
        raise written_in_place("Assignment to an element or a slice")

    __iadd__, __isub__ = _in_place(operator.add), _in_place(operator.sub)
    __imul__, __itruediv__ = _in_place(operator.mul), _in_place(operator.truediv)
    __ipow__ = _in_place(operator.pow)
    __matmul__ = numpy_method("matmul")

    def __rmatmul__(self, other: Any) -> Any:
        return np.matmul(other, self)

    def copy(self) -> Any:
        return self * 1  # a node of its own, which `+=` may then use up

    def tolist(self) -> list[Any]:
        return [row.tolist() if row.shape else row for row in self]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        """`np.array` must return NumPy's own type, and only an array of objects stays traced."""
        if dtype is not None and np.dtype(dtype) != object:
            raise made_plain("array", sys._getframe(1))
        if self.size > MOST_UNPACKED:
            raise TypeError(
                f"np.array and np.asarray take a traced array apart, which is too slow beyond "
                f"{MOST_UNPACKED} elements. Use the array as it is, or join several with np.stack."
            )
        return np.array(self.tolist(), dtype=object).reshape(self.shape)


def from_array_like(x: Any) -> Any:
    """An operand from an array or from nested sequences, which may have Values among them."""
    if isinstance(x, list | tuple) and any(isinstance(item, Tensor) for item in x):
        return np.stack(x)
    array = np.asarray(x)
    if array.dtype == object and all(np.isscalar(v) or type(v) is Value for v in array.flat):
        keys, parts = list(np.ndindex(array.shape)), [as_operand(item) for item in array.flat]
        return linear.scatter(array.shape, keys, parts) if array.ndim else parts[0]
    # A subclass such as a masked array or a matrix means something else by the same operators.
    is_special = isinstance(x, np.ndarray) and type(x) not in (np.ndarray, np.memmap)
    if array.dtype.kind not in "biuf" or is_special:
        kind = f"an array of {array.dtype}" if type(x) is np.ndarray else type(x).__name__
        raise TypeError(f"adcli differentiates real numbers and plain arrays of them, not {kind}.")
    return array.astype(np.float64, copy=False) if array.ndim else float(array)
