"""Stops the user's code between two of its own lines, and never inside a library."""

import opcode
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType
from typing import Any

_JUMP_TO_ITSELF = bytes([opcode.opmap["JUMP_BACKWARD"], 1])
"""`while True: pass` in Python 3.11, which starts no new line and so must be watched by opcode."""


class TooSlow(BaseException):
    """Not an Exception, so that a `try` in an endless loop cannot swallow it."""


@contextmanager
def time_limit(
    seconds: float, is_users: Callable[[FrameType], bool], extra: Callable[[], float] = lambda: 0
) -> Iterator[None]:
    """Watching every line is slow, so where an alarm can be set, it starts only when time is up."""
    deadline, before = time.monotonic() + seconds, sys.gettrace()
    callers = (x for x, _ in walk_stack(sys._getframe()) if is_users(x))
    caller = next(callers, None)

    def on_line(frame: FrameType, *_: Any) -> Any:
        if (late := time.monotonic() - deadline) > 0 and late > extra():
            raise TooSlow
        return on_line

    def on_call(frame: FrameType, *_: Any) -> Any:
        if not is_users(frame):
            return None
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        return on_line

    def on_alarm(number: int, innermost: FrameType | None) -> None:
        sys.settrace(on_call)
        for frame, _ in walk_stack(innermost):
            if frame is caller:  # the user's own call of adcli, which must outlive the limit
                break
            frame.f_trace = on_call(frame)

    if has_alarm := _is_alarm_free():
        signal.signal(signal.SIGALRM, on_alarm)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    else:
        sys.settrace(on_call)
    try:
        yield
    finally:
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
        sys.settrace(before)


def _is_alarm_free() -> bool:
    """Windows has none, only the main thread gets signals, and a test runner may be using it."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        return False
    is_set = signal.getitimer(signal.ITIMER_REAL)[0]
    return not is_set and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
