"""A log of what the user's code compares. The graph keeps no sign of an `if` or a `while`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from adcli.functions.boxes import primal

Comparison = tuple[Any, ...]


class Cut(NamedTuple):
    """A call with a plain result, whose author may not mean to lose the slope: `round(y, 4)`."""

    function: str
    operand: Any


class Failure(NamedTuple):
    """A result that raised, or was found not finite. The code may put a limit in its place."""

    result: Any


class InnerResult(NamedTuple):
    """An inner differentiation's. An input that reaches it is not cut off by a rounding."""

    result: Any


class Residual(NamedTuple):
    """A test against a tolerance, which may end a loop."""

    site: object
    share: float
    """Of the tolerance."""
    tested: Any = None
    """The side that is held against the tolerance."""
    rounded: Any = 0.0
    """Where the test is a rounding, its operand."""


class Unwrapped(NamedTuple):
    """A container that became a plain array, though pandas' `std`, say, is not NumPy's."""

    kind: type


class Unseen(NamedTuple):
    """A builtin that the function names, and that tells a traced number from a plain one."""

    builtin: str


_UNSEEN = frozenset(["type", "set", "frozenset"])
_LOG = ContextVar[list[Comparison] | None]("comparisons", default=None)


def log_comparison(*operands: Any) -> None:
    if (log := _LOG.get()) is not None:
        log.append(operands)


def log_tie(x: Any) -> None:
    """The least change of `x` may change the code's path, so the function is run nearby."""
    log_comparison(x, primal(x))


def log_rounding(x: Any, low: Any, high: Any, to_decimals: bool) -> None:
    """A rounding's result holds between two bounds."""
    log_comparison(x, low)
    log_comparison(x, high)
    if to_decimals:
        log_cut("round", x)


def _log(*entries: Comparison) -> None:
    if (log := _LOG.get()) is not None:
        log += entries


def log_cut(function: str, operand: Any) -> None:
    _log(Cut(function, operand))


def log_failure(result: Any) -> None:
    _log(Failure(result))


def log_inner_result(result: Any) -> None:
    _log(InnerResult(result))


def log_residual(residual: Residual) -> None:
    _log(residual)


def last_residual() -> Residual | None:
    return next((x for x in reversed(_LOG.get() or ()) if type(x) is Residual), None)


def log_unwrapped(container: Any) -> None:
    _log(Unwrapped(type(container)))


def log_unseen(function: Any) -> None:
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    _log(*map(Unseen, _UNSEEN.intersection(names)))


@contextmanager
def logging_comparisons(log: list[Comparison] | None) -> Iterator[None]:
    """Into `log`, and into any log around it. With None, they are not the user's."""
    token = _LOG.set(log)
    try:
        yield
    finally:
        _LOG.reset(token)
    if log and (outer := _LOG.get()) is not None:
        outer += log
