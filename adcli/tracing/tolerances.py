"""A loop that stops at a tolerance. Its derivative converges later than its value does.

The residual's own slope is how much the last pass changed the derivative. Beside the largest such
change, that shows how many digits have settled, with no need to run the function again.
"""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise, product, takewhile
from typing import Any

from adcli.functions.boxes import shape_of
from adcli.functions.primitives import ABS, POW, SUB
from adcli.graph.order import post_order
from adcli.tracing.linearization import Constant, Linearization, Node, in_order
from adcli.tracing.neighbours import holds_anywhere

SETTLED_DIGITS = 9
_LOOSEST = 0.01
_SLOWEST = 0.9


def stops_too_soon(
    tests: Sequence[Sequence[Node]], lines: Sequence[Mapping[Node, Any]], outputs: Sequence[Node]
) -> bool:
    """Whether some loop leaves fewer than `SETTLED_DIGITS` of the slope along some line."""
    for residuals, line in product(_loops(tests) if lines else (), lines):
        linear = Linearization(in_order([*line, *residuals]), line)
        changes = list(map(_size, linear.jvp(line.items(), residuals)))
        sizes = [_size(x.data) for x in residuals]
        *earlier, latest = (b / a for a, b in pairwise(sizes))
        # A loop that only scales a number down, as in range reduction, solves nothing.
        is_in_step = math.isclose(changes[-1] * sizes[0], changes[0] * sizes[-1])
        if not is_in_step or _is_difference(residuals[-1]) or _is_square(residuals[-1]):
            rate = min(latest, *(latest**2 / x for x in earlier[-1:]), _SLOWEST)  # Newton's falls
            to_come = rate if _is_applied(residuals, set(in_order(outputs))) else 1
            digits = SETTLED_DIGITS * (2 if _is_square(residuals[-1]) else 1)
            if changes[-1] * to_come / (1 - rate) > 0.1**digits * max(changes):
                return True
    return False


def _loops(tests: Sequence[Sequence[Node]]) -> Iterator[list[Node]]:
    """The residuals of each run of like tests, of which only the last is met."""
    alike: dict[object, list[Sequence[Node]]] = {}
    for test in tests:
        x, bound = test[::-1] if isinstance(test[0], Constant) else test
        if not isinstance(bound, Constant):
            alike.setdefault(tuple(getattr(y.op, "name", None) for y in test), []).append(test)
        elif not shape_of(bound.data) and 0 < bound.data <= _LOOSEST:
            alike.setdefault(float(bound.data), []).append((x, bound))
    for *earlier, (last, bound) in (run for run in alike.values() if not _is_unmet(run[-1])):
        if residuals := [x for x, _ in takewhile(_is_unmet, reversed(earlier))][::-1]:
            is_small = _size(bound.data) <= _LOOSEST * _size(residuals[0].data)
            if (is_small or isinstance(bound, Constant)) and _is_deeper(last, residuals[-1]):
                yield [*residuals, last]


def _is_difference(x: Node) -> bool:
    return x.op is ABS and x.operands[0].op is SUB


def _is_square(x: Node) -> bool:
    """As `g * g`, `g @ g` and `sum(g**2)` are, which fall twice as fast as the error."""
    name = getattr(x.op, "name", None)
    if name == "sum":
        return _is_square(x.operands[0])
    is_power = x.op is POW and isinstance(x.operands[1].data, float) and x.operands[1].data == 2
    return is_power or (name in ("mul", "matmul") and x.operands[0] is x.operands[1])


def _is_unmet(test: Sequence[Node]) -> bool:
    return holds_anywhere(abs(test[0].data) > abs(test[1].data))


def _is_deeper(later: Node, earlier: Node) -> bool:
    """As a further pass is. One guard, applied to one item after another, is not."""
    return len(in_order([later])) > len(in_order([earlier]))


def _is_applied(residuals: Sequence[Node], used: Container[Node]) -> bool:
    """Whether the last measures a step that the result has taken, as `abs(new - old)` may.

    One that is worked out afresh from the parameters measures the step still to come.
    """
    own = post_order([residuals[-1]], lambda x: () if x in used else x.operands)
    return set(in_order(residuals[:1])).isdisjoint(own)


def _size(x: Any) -> float:
    return float(abs(x).max(initial=0) if shape_of(x) else abs(x))
