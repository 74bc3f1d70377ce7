"""What tells a solver's loop from a model's, in the command and in the library alike."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from adcli.functions.primitives import ABS, DIV, MUL, SUB

Node = TypeVar("Node")

LOOSEST_TOLERANCE = 0.01
"""A larger bound in a test is taken for part of the model."""
MANY_PASSES = 20
"""A test of `abs(new - old)` that fails so often, and to the end, was meant to stop a loop."""
_MOST_SCALINGS = 4
"""How many operations may stand around a test's change, as in `100 * abs(new - old) / old`."""
_NEARLY_ONE = 0.002
_FEWEST_PASSES = 5
_LEAST_TO_COME = 0.01
"""The share of a residual that its further falls must add up to, by Aitken's extrapolation."""


def change_in(
    x: Node, op_of: Callable[[Node], object], varying_operand: Callable[[Node], Node]
) -> Node | None:
    """The difference in `abs(new - old)`, perhaps scaled, in either kind of graph."""
    around: list[object] = []
    while op_of(x) in (ABS, MUL, DIV) and len(around) < _MOST_SCALINGS:
        around.append(op_of(x))
        x = varying_operand(x)
    return x if ABS in around and op_of(x) is SUB else None


def is_small(change: float, new: float) -> bool:
    """Then its bound is a tolerance, though it may be large: in kelvins, say, or in percent."""
    return abs(change) <= LOOSEST_TOLERANCE * abs(new)


def falls_to_zero(passes: Sequence[float]) -> bool:
    """As a residual does, and not to a limit of its own, as a voltage with a floor may."""
    if len(last := passes[-_FEWEST_PASSES:]) < _FEWEST_PASSES:
        return False
    *_, a, b, c = last
    is_falling = all(x > y for x, y in pairwise(last))
    return is_falling and (b - c) * (b - c) >= _LEAST_TO_COME * c * ((a - b) - (b - c))


def limit_beside(bound: float) -> int:
    """What a residual is measured from: `total < 0.9999` is `1 - total > 1e-4`."""
    return int(0 < abs(bound - 1) < _NEARLY_ONE)
