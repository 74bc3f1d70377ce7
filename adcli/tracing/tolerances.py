"""A loop that stops at a tolerance. Its derivative converges later than its value does.

To see how far it has come, the function is traced again with a stricter test in that place.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import permutations
from operator import attrgetter
from traceback import walk_stack
from typing import Any, TypeVar

from adcli.functions.boxes import Box, primal, shape_of
from adcli.functions.primitives import ADD, MUL
from adcli.graph.order import post_order
from adcli.residuals import (
    LOOSEST_TOLERANCE,
    MANY_PASSES,
    change_in,
    falls_to_zero,
    is_small,
    limit_beside,
)
from adcli.tracing.comparisons import (
    Comparison,
    Residual,
    last_residual,
    log_residual,
    logging_comparisons,
)
from adcli.tracing.elementwise import holds_anywhere
from adcli.tracing.exceptions import quietly, raising_as_python
from adcli.tracing.refusals import package_of

T = TypeVar("T")

_STRICTER = 16
"""The further passes then remove most of the error, however slowly the loop converges."""
_MOST_LOOPS = 3


@dataclass
class Tightening:
    site: object
    share: float
    """Of the tolerance, which a residual must now be within."""
    shares_before: Sequence[float]
    spare_tests: int
    """How many more may be overruled. Rounding may keep a residual from falling further."""


_TIGHTENING = ContextVar[Tightening | None]("tightening", default=None)


def tested(a: Any, b: Any, truth: Any) -> Any:
    """The outcome of an inequality, for the user's code. Logs it if one side is a tolerance."""
    if any(isinstance(x, float) and not isinstance(x, Box) and limit_beside(x) for x in (a, b)):
        a, b = a - 1, b - 1
    residual, bound = (a, b) if _is_residual(a, b) else (b, a)
    if bound is a and not _is_residual(b, a):
        return truth
    with quietly():
        share = abs(primal(residual)) / (abs(primal(bound)) + sys.float_info.min)
    log_residual(Residual(site := _site(), _largest(share), residual))
    tightening = _TIGHTENING.get()
    if tightening and tightening.site == site and tightening.spare_tests:
        is_overruled = (tightening.share <= share) & (share < 1)
        tightening.spare_tests -= holds_anywhere(is_overruled)
        return truth ^ is_overruled
    return truth


def decimals_for(x: Any, decimals: int) -> int:
    """`round(new, 6) == round(old, 6)` is a test too. More decimals make it stricter."""
    if 10.0**-decimals > LOOSEST_TOLERANCE:
        return decimals
    site, plain, last = _site(), primal(x), last_residual()
    is_pair = last and last.site == site and shape_of(last.rounded) == shape_of(plain)
    gap = _largest(abs(plain - last.rounded)) if last and is_pair else math.inf
    log_residual(Residual(site, gap * 10**decimals, rounded=plain))
    tightening = _TIGHTENING.get()
    return decimals + 2 if tightening and tightening.site == site else decimals


def tightenings(residuals: Sequence[Residual]) -> Iterator[Tightening]:
    """For the last few tests that were met in the end. One that always was may be a guard."""
    ended = [(site, xs) for site, xs in _by_site(residuals).items() if xs[-1] < 1]
    ended.sort(key=lambda pair: max(pair[1]) >= 1)
    for site, shares in ended[: -_MOST_LOOPS - 1 : -1]:
        share = max(x for x in shares if x < 1) / _STRICTER
        yield Tightening(site, share, shares, len(shares))


def ran_out(residuals: Sequence[Residual]) -> bool:
    """Whether the last test is still unmet, after a residual that fell or many updates."""
    shares = [x.share for x in residuals if x.site == residuals[-1].site]
    if min(shares, default=0) < 1:
        return False
    is_long = len(shares) >= MANY_PASSES
    return falls_to_zero(shares) or (is_long and _is_update(_change_in(residuals[-1].tested)))


def going_on(tightening: Tightening, run: Callable[[], list[T]]) -> tuple[list[T], bool]:
    """What `run` gives with the stricter test, if anything, and whether that test ends a loop."""
    further: list[Comparison] = []
    token = _TIGHTENING.set(tightening)
    try:
        with raising_as_python(), logging_comparisons(further):
            result = run()
    except Exception:  # at its limit, a solver may divide by 0
        return [], False
    finally:
        _TIGHTENING.reset(token)
    passes = sum(type(x) is Residual and x.site == tightening.site for x in further)
    before = tightening.shares_before
    return result, passes > len(before) or (falls_to_zero(before) and before[-2] >= 1)


def _by_site(residuals: Sequence[Residual]) -> dict[object, list[float]]:
    shares: dict[object, list[float]] = {}
    for site, share, *_ in residuals:
        shares.setdefault(site, []).append(share)
    return shares


def _site() -> object:
    """A line, since Python compiles the test of a `while` twice."""
    frame = next(x for x, _ in walk_stack(sys._getframe()) if package_of(x) != "adcli")
    return frame.f_code, frame.f_lineno


def _is_residual(x: Any, bound: Any) -> bool:
    if not isinstance(x, Box):
        return False
    return _is_tolerance(bound) or (not isinstance(bound, Box) and _is_small_change(x))


def _is_tolerance(x: Any) -> bool:
    """A small constant, `rtol * abs(x)` or `atol + rtol * abs(x)`."""
    if not isinstance(x, Box):
        return 0 < _largest(abs(x)) <= LOOSEST_TOLERANCE
    if (op := getattr(x, "op", None)) not in (ADD, MUL):
        return False
    a, b = sorted(x.operands, key=lambda y: isinstance(y, Box))  # type: ignore[attr-defined]
    if isinstance(a, Box):
        return False
    is_tiny = _is_tolerance(a.data)
    return is_tiny if op is MUL else b.op is MUL and (is_tiny or _is_tolerance(b))


def _change_in(x: Any) -> Any:
    def varying_operand(y: Any) -> Any:
        return next(z for z in y.operands if isinstance(z, Box))

    return change_in(x, lambda y: getattr(y, "op", None), varying_operand)


def _is_small_change(x: Any) -> bool:
    if (change := _change_in(x)) is None or shape_of(change):
        return False
    return is_small(primal(change), primal(change.operands[0].data))


def _is_update(change: Any) -> bool:
    """Whether one term is computed from the other, unlike the two of a guard."""
    pairs = permutations(change.operands) if change is not None else ()
    return any(old in set(post_order([new], attrgetter("operands"))) for old, new in pairs)


def _largest(x: Any) -> float:
    return float(x.max(initial=-math.inf) if shape_of(x) else x)
