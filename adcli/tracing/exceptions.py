"""Python's floats raise where NumPy's give a NaN, and code may rely on that with `try`.

So a function is first traced with those exceptions. If one escapes, nothing relied on it, and the
function is traced again without them, to give the infinity or the NaN.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from adcli.functions.boxes import primal

_IS_RAISING = ContextVar("is_raising", default=False)


@contextmanager
def raising_as_python(is_raising: bool = True) -> Iterator[None]:
    token = _IS_RAISING.set(is_raising)
    try:
        yield
    finally:
        _IS_RAISING.reset(token)


def raise_as_python(function: Callable[..., Any], result: Any, *operands: Any) -> None:
    """For a traced result that is not finite: raise what `function` does on plain floats."""
    if _IS_RAISING.get():
        try:
            function(*map(primal, operands))
        except (ArithmeticError, ValueError):
            result._failed(*operands)
            raise


def quietly() -> AbstractContextManager[Any]:
    """Without NumPy's warnings, which would be about branches that `where` did not take."""
    numpy = sys.modules.get("numpy")
    return numpy.errstate(all="ignore") if numpy else nullcontext()
