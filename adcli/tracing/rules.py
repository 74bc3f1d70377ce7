"""The arithmetic in which the rules run on traced data.

The data may be floats, arrays, or Values of an outer differentiation. In that last case the rules
and the sweeps are traced like any other code, which is where higher derivatives come from.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from adcli.arithmetic import Arithmetic
from adcli.arithmetic.real import REAL
from adcli.autodiff.gated import Gated, LinearMap
from adcli.graph import Primitive
from adcli.tracing.tracer import shape_of
from adcli.tracing.value import apply


@dataclass(frozen=True, eq=False)
class ArrayOperation(Primitive):
    """An operation that moves or mixes elements, so that its partial is a map, not a factor."""

    linearize: Callable[[int, Sequence[Any], Any], LinearMap] = field(kw_only=True)
    """Takes an operand's position, the operands and the result."""


class Traced(Arithmetic[Any]):
    def constant(self, number: Decimal) -> float:
        return float(number)

    def native(self, op: Primitive) -> Callable[..., Any]:
        return functools.partial(apply, op)

    def partial(self, op: Primitive, position: int, operands: Sequence[Any], result: Any) -> Any:
        if isinstance(op, ArrayOperation):
            return op.linearize(position, operands, result)
        if type(result) is float:
            return REAL.partial(op, position, operands, result)
        try:
            return super().partial(op, position, operands, result)
        except ZeroDivisionError:
            from numpy import float64  # which divides by zero as IEEE 754 says

            operands = [float64(x) if type(x) is float else x for x in operands]
            return super().partial(op, position, operands, result)

    def only_if(self, condition: Any) -> Any:
        return Gated(self, condition, 1) if shape_of(condition) else super().only_if(condition)

    def is_nonzero(self, x: Any) -> bool:
        return bool((x != 0).all() if shape_of(x) else x != 0)


TRACED = Traced()
