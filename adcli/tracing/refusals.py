"""The errors raised wherever going on would lose a derivative in silence."""

import inspect
import linecache
import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from traceback import walk_tb
from types import FrameType
from typing import Any

from adcli.functions.boxes import REFUSALS, refusal

LIBRARIES = {"adcli", "jax", "numpy", "pandas", "scipy", "torch", *sys.stdlib_module_names}
"""Their code is not the user's: it is never rewritten, nor interrupted."""
_BUILD_IT = "build the array with np.stack, np.concatenate or np.where"
_AS_IT_IS = "`adcli grad --function` takes such code as it is."
_NOT_REAL = f"adcli.grad traces real numbers, not complex ones. {_AS_IT_IS}"
_NOT_INDEXED = (
    "This indexes a single traced number. Pass an array, or if this is `x[..., None]`, "
    "write `np.expand_dims(x, -1)`."
)
_ON_OBJECTS = (
    r"ufunc '(\w+?)(?:_lo|_up)?' (?:not supported for the input types|input.* from dtype\('O'\))"
    r"|loop of ufunc does not support .* callable (\w+) method|from dtype\('O'\)"
    r"|object arrays are not supported|Unsupported dtype object|dtype\('O'\) not supported"
    r"|convert from object to|No numeric types to aggregate|ObjectDType"
)
_LIBRARY_NAMES = {"scipy": "SciPy", "pandas": "pandas", "statistics": "`statistics`"}


def _expression(frame: FrameType) -> str:
    first, last, start, end = inspect.getframeinfo(frame, context=0).positions or (None,) * 4
    line = linecache.getline(frame.f_code.co_filename, first or 0, frame.f_globals)
    text = line.encode()[start : end if first == last else None].decode(errors="replace").strip()
    return f"`{text}`" if text else "this"


def is_read_back(frame: FrameType) -> bool:
    """Whether the line that formats a number turns the text into a float again."""
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno, frame.f_globals)
    return bool(re.search(r"\bfloat\((?:f?['\"]|format\()", line))


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _last_frame(error: BaseException) -> FrameType:
    *_, (frame, _) = walk_tb(error.__traceback__)
    return frame


def is_scipys_doing(error: BaseException) -> bool:
    """Whether SciPy called the function that raised it."""
    caller = _last_frame(error).f_back
    return caller is not None and package_of(caller) == "scipy"


def made_plain(kind: str, caller: FrameType) -> TypeError:
    if _expression(caller).startswith(("`complex(", "`cmath.")):
        return refusal(_NOT_REAL)
    if package_of(caller) == "scipy":
        return refusal(
            f"SciPy turns a traced value into a plain {kind}, which would lose its derivative. "
            f"{_AS_IT_IS}"
        )
    return refusal(
        f"{_expression(caller)} turns a traced value into a plain {kind}, which would lose its "
        "derivative. Leave out float() and dtype=float, use np.sin and its kin in place of "
        f"math.sin, and instead of assigning into a plain array, {_BUILD_IT}. {_AS_IT_IS}"
    )


def written_in_place(operation: str) -> TypeError:
    return refusal(
        f"{operation} writes into an existing array, which would lose the derivative. "
        f"Write `a = a + b` in place of `a += b`, or {_BUILD_IT}. {_AS_IT_IS}"
    )


@contextmanager
def warning_of_caught_refusals() -> Iterator[None]:
    """After `except Exception`, the code is on a path that plain numbers would not take."""
    token = REFUSALS.set(raised := list[TypeError]())
    try:
        yield
    except Exception as failure:
        # A solver in C goes on after a refusal, and then fails in its own words.
        is_in_c = isinstance(failure, SystemError) or package_of(_last_frame(failure)) == "scipy"
        if raised and failure not in raised and is_in_c:
            raise raised[-1] from None
        raise
    finally:
        REFUSALS.reset(token)
    for error in raised:
        caught = error.__traceback__  # it begins at the frame that caught it
        if caught and package_of(caught.tb_frame) not in ("adcli", "numpy"):
            message = f"The result may be wrong, because this code caught adcli's error: {error}"
            file = caught.tb_frame.f_code.co_filename
            warnings.warn_explicit(message, RuntimeWarning, file, caught.tb_lineno)
            return


@contextmanager
def naming_causes() -> Iterator[None]:
    """Python's own errors, and NumPy's for an array of objects, say nothing of tracing."""
    try:
        yield
    except Exception as error:
        if re.search("'complex' and 'Value'|'Value' and 'complex'", str(error)):
            raise TypeError(_NOT_REAL) from error
        if str(error) == "'Value' object is not subscriptable":
            if package_of(frame := _last_frame(error)) == "scipy":
                raise made_plain("number", frame) from error
            raise TypeError(_NOT_INDEXED) from error
        found = re.search(_ON_OBJECTS, str(error))
        if not found and package_of(_last_frame(error)) == "numpy":  # as in np.cov
            found = re.match("'float' object has no attribute", str(error))
        packages = (package_of(frame) for frame, _ in walk_tb(error.__traceback__))
        library = next(filter(None, map(_LIBRARY_NAMES.get, packages)), None)
        if found is None:
            if library and _AS_IT_IS not in str(error):
                error.add_note(f"{library} may need plain numbers here. {_AS_IT_IS}")
            raise
        if library:
            raise TypeError(f"{library} cannot work on traced numbers here. {_AS_IT_IS}") from error
        raise TypeError(
            f"adcli cannot differentiate {next(filter(None, found.groups()), 'this call')} of an "
            "array that np.array or np.asarray made from traced numbers. Build it with np.stack."
        ) from error


def name_of(function: Any, method: str = "__call__") -> str:
    parts = getattr(function, "__module__", None), function.__name__, method
    return ".".join(filter(None, parts)).removesuffix(".__call__")


def without_defaults(options: Mapping[str, Any]) -> dict[str, Any]:
    """Drops `dtype=float` and `out=None`, which ask for nothing new."""
    import numpy as np

    given = {k: x for k, x in options.items() if k != "out" or x is not None}
    return {k: x for k, x in given.items() if k != "dtype" or np.dtype(x) != np.float64}
