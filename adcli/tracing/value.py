"""The tracer behind `adcli.grad`: a number or an array that remembers how it was computed.

Running ordinary code on Values builds a graph, because each result points at its operands. Loops
and branches do not appear in it: Python has already taken them.

Each differentiation has its own `level`, higher than those of the ones around it. An operation is
recorded at the highest level among its operands, where the other operands are constants. Its `data`
is the same operation one level down, so an outer differentiation records it too. Levels prevent
perturbation confusion, in which an inner derivative picks up a change meant for an outer one.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

from adcli.arithmetic.real import REAL
from adcli.functions import PRIMITIVES, Primitive
from adcli.functions.boxes import is_numpy, primal, refusal, shape_of
from adcli.functions.primitives import ADD, DIV, GE, GT, LE, LT, MUL, POW, SUB, WHERE
from adcli.tracing.comparisons import log_comparison, log_failure, log_rounding, log_tie
from adcli.tracing.elementwise import TIE_ROUNDING, holds_anywhere, is_nan
from adcli.tracing.exceptions import raise_as_python
from adcli.tracing.linearization import Constant, Linearization, in_order
from adcli.tracing.memory import Memory, is_view
from adcli.tracing.operands import MOST_UNPACKED, apply, as_operand
from adcli.tracing.refusals import is_read_back, made_plain, written_in_place
from adcli.tracing.tolerances import decimals_for, tested
from adcli.tracing.tracer import MAY_RAISE, Method, Tracer, binary, numpy_method

FLOOR = PRIMITIVES["floor"]
_INEQUALITIES = frozenset([LT, LE, GT, GE])

_allocate = object.__new__


def _fast_operator(op: Primitive, swap: bool = False) -> Method:
    """An operator that skips `_apply` when both sides hold floats, as in any scalar loop."""
    compute, general, may_raise = REAL.function(op), binary(op, swap), op in MAY_RAISE

    def method(self: "Value", other: Any) -> Any:
        if type(other) is float or type(other) is int:
            other = Constant(float(other))
        elif type(other) is not Value or other.level != self.level:
            return general(self, other)
        a, b = operands = (other, self) if swap else (self, other)
        if type(a.data) is not float or type(b.data) is not float:
            return general(self, other.data if type(other) is Constant else other)
        result = _allocate(Value)
        result.data = compute(a.data, b.data)
        result.op, result.operands, result.level, result.grad = op, operands, self.level, 0.0
        result.is_numpy = a.is_numpy or b.is_numpy
        if may_raise and not (result.is_numpy or math.isfinite(result.data)):
            raise_as_python(MAY_RAISE[op], result, a.data, b.data)
        return result

    return method


class Value(Tracer):
    """A number or an array whose `backward()` fills in the `grad` of all that it came from.

    >>> x = Value(3.0)
    >>> (x * x + x).backward()
    >>> x.grad
    7.0
    """

    __slots__ = ("grad", "level", "op", "operands")
    grad: Any
    level: int
    op: Primitive | None
    operands: tuple["Value | Constant", ...]

    def __new__(cls, data: Any) -> "Value":
        if isinstance(operand := as_operand(data), Value):
            raise TypeError("This is traced already. Use it as it is, or wrap its .data.")
        return node(snapshot(operand), 0, is_numpy(data))

    def backward(self) -> None:
        """Set `v.grad` to ∂self/∂v for every Value `v` that this one was computed from."""
        if self.size != 1:
            raise TypeError(f"backward() needs one number, not an array of shape {self.shape}.")
        nodes = in_order([self])
        values = [node for node in nodes if isinstance(node, Value)]
        linearization = Linearization(nodes, [value for value in values if value.op is None])
        # Each gradient is replaced, never added to, so a second call gives the same answer.
        seeds = [(self, primal(self) ** 0)]
        for value, adjoint in zip(values, linearization.vjp(seeds, values), strict=True):
            value.grad = adjoint

    def _apply(self, op: Any, *given: Any) -> Any:
        if not isinstance(op, Primitive):
            return _record(op, given)
        if op.is_condition:
            operands = list(map(as_operand, given))
            if op.arity == 2:
                log_comparison(*operands)
                if operands[0] is operands[1]:  # `y != y` tests for NaN
                    log_failure(self)
            truth = apply(op, *map(primal, operands))
            if op in _INEQUALITIES:
                truth = tested(operands[0], operands[1], truth)
            is_plain = type(truth) is bool and any(map(is_numpy, given))
            return self._numpy().np.bool_(truth) if is_plain else truth
        if len(given) == 1 and type(self.data) is float:  # a fast path, as for operators
            return node(getattr(REAL, op.name)(self.data), self.level, self.is_numpy, op, given)
        if op is WHERE:
            given = (primal(as_operand(given[0])), *given[1:])
        return _record(op, given)

    def _rounded(self, result: Any, low: float, high: float) -> Any:
        log_rounding(self, float(low), float(high), 0 < high - low < 1 / 2)
        if self.op is not None and primal(self) == 0:  # perhaps from a `floor`, which jumps there
            log_tie(self)
        return result

    def __round__(self, digits: int | None = None) -> Any:
        return super().__round__(digits and decimals_for(self, digits))

    def __format__(self, spec: str) -> str:
        if is_read_back(sys._getframe(1)):
            log_tie(self)
        return super().__format__(spec)

    def _failed(self, *operands: Any) -> None:
        log_failure(self)

    def classified(self, test: Callable[[float], Any]) -> Any:
        plain = primal(self._as_operand())
        if holds_anywhere(is_nan(plain) | (abs(plain) == math.inf)):
            log_failure(self)
        return test(plain)

    def _as_operand(self) -> "Value":
        return self

    def _constant(self, numbers: Any) -> Any:
        x = as_operand(numbers)
        return x if isinstance(x, Value) else node(snapshot(x), self.level, True)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` and `np.isscalar` see. A Value that the user made has no disguise."""
        return type(primal(self)) if self.level else type(self)

    def _divided(self, a: Any, b: Any, wants_remainder: bool) -> Any:
        ratio = a / b
        plain_a, plain_b = primal(as_operand(a)), primal(as_operand(b))
        if ratio.shape or not plain_b:
            whole, rest = self._numpy().np.divmod(plain_a, plain_b)
        else:
            whole, rest = divmod(plain_a, plain_b)
        rounding = TIE_ROUNDING * abs(plain_a)  # 0.3 % 0.1 is 0.09999999999999998
        if holds_anywhere((abs(rest) <= rounding) | (abs(plain_b - rest) <= rounding)):
            log_tie(ratio)
        # Python's own result, plus zeros that have the right slopes.
        if not wants_remainder:
            return ratio._apply(FLOOR, ratio) * 0 + whole
        change = as_operand(a) - plain_a
        return (change - whole * (b - plain_b) if isinstance(b, Value) else change) + rest

    __add__, __radd__ = _fast_operator(ADD), _fast_operator(ADD, swap=True)
    __sub__, __rsub__ = _fast_operator(SUB), _fast_operator(SUB, swap=True)
    __mul__, __rmul__ = _fast_operator(MUL), _fast_operator(MUL, swap=True)
    __truediv__, __rtruediv__ = _fast_operator(DIV), _fast_operator(DIV, swap=True)
    __pow__, __rpow__ = _fast_operator(POW), _fast_operator(POW, swap=True)

    def _numpy(self) -> Any:
        import adcli.tracing.dispatch as dispatch

        return dispatch

    def _is_parameter(self) -> bool:
        """Made by `Value(...)`, so that a copy is a new parameter and nothing is cut off."""
        return self.level == 0 and self.op is None

    def __deepcopy__(self, memo: Any = None) -> "Value":
        return Value(self.data) if self._is_parameter() else self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return (Value, (self.data,)) if self._is_parameter() else super().__reduce__()


def _in_place(operate: Method) -> Method:
    def method(self: "Tensor", other: Any) -> Any:
        if not primal(self).flags.writeable:
            raise written_in_place("`+=` or its kin, on a read-only array,")
        result = operate(self, other)
        if result.shape != self.shape:
            raise ValueError(f"cannot write the shape {result.shape} into the shape {self.shape}")
        self.memory.write(self._region())
        return result

    return method


class Tensor(Value):
    """A Value that holds an array. NumPy would take any Value with a length for a sequence."""

    __slots__ = ("memory", "viewed")
    memory: Memory
    viewed: Any
    """Where this is a copy and NumPy would give a view: an array that covers that view."""
    dtype = property(lambda self: primal(self).dtype)

    def _region(self) -> Any:
        return primal(self) if self.viewed is None else self.viewed

    def _stand_in_for_view_of(self, other: "Tensor") -> None:
        self.memory, self.viewed = other.memory, other._region()

    def _as_operand(self) -> "Value":
        memory = self.memory
        if (memory.written or memory.unpacked) and memory.is_overwritten(self._region()):
            raise refusal(
                "This array was changed in place through another name or a view, and tracing "
                "cannot follow that. Write `a = a + b` for `a += b`, or update a Value's `.data`."
            )
        return self

    def _accepts(self, other: Any) -> bool:
        return super()._accepts(other) or isinstance(other, list | tuple | range)

    def __len__(self) -> int:
        return len(primal(self))

    def __iter__(self) -> Iterator[Any]:
        return (self._numpy().take(self, (index,)) for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return self._numpy().getitem(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        raise written_in_place("Assignment to an element or a slice")

    __iadd__, __isub__ = _in_place(operator.add), _in_place(operator.sub)
    __imul__, __itruediv__ = _in_place(operator.mul), _in_place(operator.truediv)
    __ipow__, __imatmul__ = _in_place(operator.pow), _in_place(operator.matmul)
    __imod__, __ifloordiv__ = _in_place(operator.mod), _in_place(operator.floordiv)
    __matmul__ = numpy_method("matmul")

    def __rmatmul__(self, other: Any) -> Any:
        return numpy_method("matmul")(other, self)

    def copy(self) -> Any:
        return self * 1  # a node of its own, which `+=` may then overwrite

    def tolist(self) -> list[Any]:
        return [row.tolist() if row.shape else row for row in self]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        """`np.array` must return NumPy's own type, and only an array of objects stays traced."""
        import numpy as np

        if dtype is not None and np.dtype(dtype) != object:
            raise made_plain("array", sys._getframe(1))
        if self.size > MOST_UNPACKED:
            raise refusal(
                f"np.array and np.asarray take a traced array apart, which is too slow beyond "
                f"{MOST_UNPACKED} elements. Use the array as it is, or join several with np.stack."
            )
        objects = np.array(self.tolist(), dtype=object).reshape(self.shape)
        if not copy:  # NumPy would give this very array
            self.memory.unpacked = (*self.memory.unpacked[-1:], (objects, objects.copy()))
        return objects


def _record(op: Any, given: tuple[Any, ...]) -> Any:
    """Compute `op` one level down, and give it a node at the highest level among the operands."""
    operands, level = list(map(as_operand, given)), -1
    for x in operands:
        if isinstance(x, Value) and x.level > level:
            level = x.level
    nodes, data = [], []
    for x in operands:
        nodes.append(x if isinstance(x, Value) and x.level == level else Constant(snapshot(x)))
        data.append(nodes[-1].data)
    result = apply(op, *data) if isinstance(op, Primitive) else op(*data)
    return result if level < 0 else node(result, level, any(map(is_numpy, given)), op, tuple(nodes))


def node(
    data: Any, level: int, is_numpy: bool, op: Any = None, operands: tuple[Any, ...] = ()
) -> Value:
    is_scalar = type(data) is float or not shape_of(data)
    result = _allocate(Value if is_scalar else Tensor)
    result.data, result.level, result.op, result.operands = data, level, op, operands
    result.grad, result.is_numpy = 0.0, is_numpy or not is_scalar
    if type(result) is Tensor:
        source, array = operands[0] if operands else None, primal(data)
        if type(source) is Tensor and is_view(array, primal(source)):
            result.memory, result.viewed = source.memory, source.viewed
        else:
            result.memory, result.viewed = Memory(), None
    return result


def snapshot(x: Any) -> Any:
    """`x` as it is now. Its owner may overwrite an array before the sweep comes to read it."""
    return x if isinstance(x, float | Value) else x.copy()
