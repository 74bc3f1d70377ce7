"""The operations that choose between branches without a comparison, where the choice is close."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from adcli.functions import Primitive
from adcli.functions.boxes import primal, shape_of
from adcli.functions.primitives import ADD, DIV, MAX, MIN, MUL, POW, PRIMITIVES, SQRT, SUB, WHERE
from adcli.tracing.elementwise import TIE_ROUNDING, holds_anywhere
from adcli.tracing.linearization import Constant, Node, in_order

Test = Sequence[Node]
"""The two sides of a comparison."""

ZERO = Constant(0.0)
_WIDEST_GUARD, _WIDEST_LEVEL_GUARD = 1e-4, 0.02
_MOST_FACTORS = 2
_MEETING = 0.01


def _ops(names: str) -> frozenset[Primitive]:
    return frozenset(map(PRIMITIVES.__getitem__, names.split()))


_HYPOT, _ATAN2 = PRIMITIVES["hypot"], PRIMITIVES["atan2"]
_CANCELLING = _ops("add sub sin cos")
_CORNERS = _ops("abs max min relu")
_BREAKS_AT_ZERO = _ops("sign div ln sqrt")
"""In their last operand. `np.nan_to_num` may patch the value there, but not the slope."""
_STEPS = _ops("floor ceil")
_MAY_TIE = _CORNERS | _BREAKS_AT_ZERO | _STEPS | {POW, _HYPOT, _ATAN2}


def ties(nodes: Sequence[Node]) -> list[Test]:
    """The sides of the operations that are at a corner, at a break or in a guard."""
    sides = ((x, _sides(x)) for x in nodes if x.op in _MAY_TIE)
    return [test for x, test in sides if test and _is_tied(x, test)]


def _sides(x: Node) -> Test:
    """What is equal at the operation's corner or break."""
    if x.op in _CORNERS:
        return (*x.operands, ZERO)[:2]
    if x.op is _HYPOT:
        return x, ZERO
    if x.op is _ATAN2:  # its cut is the negative real axis
        return (x.operands[0], ZERO) if holds_anywhere(primal(x.operands[1].data) < 0) else ()
    if x.op is POW:  # the slope of 0^b jumps as b passes 1
        base, power = x.operands
        is_smooth = isinstance(power, Constant) and not holds_anywhere(primal(power.data) < 0)
        return () if is_smooth else (base, ZERO)
    return x.operands[-1], x if x.op in _STEPS else ZERO


def gap_of(test: Test) -> Any:
    """Between its sides. It is 0 where rounding may be all that parts them."""
    a, b = test
    gap = abs(primal(a.data) - primal(b.data))
    return gap * (gap > TIE_ROUNDING * _size_before_cancelling(a))


def _size_before_cancelling(x: Node, depth: int = _MOST_FACTORS) -> Any:
    """What its rounding error is a share of. For `2 * sin(pi)` that is 2π, not 2e-16."""
    if x.op in (MUL, _HYPOT) and depth:
        a, b = (_size_before_cancelling(y, depth - 1) for y in x.operands)
        return a * b if x.op is MUL else a + b
    return abs(primal((x.operands[0] if x.op in _CANCELLING else x).data))


def _is_tied(x: Node, test: Test) -> bool:
    if x.op is DIV and _is_nearly_0_over_0(*x.operands):
        return True
    if x.op is SQRT:  # a sum of squares of rounding errors, as for the spread of equal numbers
        return holds_anywhere(primal(test[0].data) <= TIE_ROUNDING**2)
    return holds_anywhere(gap_of(test) == 0) or (x.op in (MAX, MIN) and is_guard(test))


def _is_nearly_0_over_0(a: Node, b: Node) -> bool:
    """As when an epsilon is added to keep off it. Then that, or cancellation, sets the slope."""
    is_sum = b.op is ADD or b.op is SUB  # a product may be small by its units alone
    return is_sum and holds_anywhere(abs(primal(a.data)) + abs(primal(b.data)) <= _WIDEST_GUARD)


def is_guard(test: Test, is_level: bool = False) -> bool:
    """Whether a number is well within a bound such as 1e-8, or 1 - 1e-8.

    A guard that leaves the result level may be wider, with the number as near to its centre.
    """
    widest = _WIDEST_LEVEL_GUARD if is_level else _WIDEST_GUARD
    for (x, bound), centre in product((test, test[::-1]), (0, 1)):
        width = abs(primal(bound.data) - centre) if isinstance(bound, Constant) else 0
        is_narrow = (width > 0) & (width <= widest)
        if holds_anywhere(is_narrow):
            span = 2 * abs(primal(x.data) - centre)
            if holds_anywhere(is_narrow & (span < width) & (span < _WIDEST_GUARD)):
                return True
    return False


def branches_meet(outputs: Sequence[Node]) -> bool:
    """Whether there is a `where` over arrays, and each is continuous, as in Huber's loss."""
    choices = (x.operands for x in in_order(outputs) if x.op is WHERE)
    gaps = [gap for _, a, b in choices if shape_of(gap := abs(a.data - b.data))]
    return bool(gaps) and all(gap.min() <= _MEETING * gap.mean() for gap in gaps)
