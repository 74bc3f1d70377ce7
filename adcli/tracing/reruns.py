"""Runs a function at points that its caller never asked for, where its loops may not end."""

from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType
from typing import Any

from adcli.tracing.refusals import LIBRARIES, package_of
from adcli.tracing.time_limit import TooSlow, time_limit

_LEAST_PATIENCE, _SLOWDOWN = 0.5, 20
"""A rerun may take this many seconds, plus this many times as long as the traced run did."""

IS_RERUN = ContextVar("is_rerun", default=False)


def rerun(function: Callable[[Any], Any], argument: Any, traced_seconds: float) -> Any:
    """Raises TimeoutError if it takes far longer than its trace."""
    if IS_RERUN.get():  # the outer one's limit holds
        return function(argument)
    token = IS_RERUN.set(True)
    try:
        with time_limit(_LEAST_PATIENCE + _SLOWDOWN * traced_seconds, _is_users):
            return function(argument)
    except TooSlow:
        raise TimeoutError from None
    finally:
        IS_RERUN.reset(token)


def _is_users(frame: FrameType) -> bool:
    return package_of(frame) not in LIBRARIES
