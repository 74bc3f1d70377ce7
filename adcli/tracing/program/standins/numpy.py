"""NumPy's arrays of floats cannot hold a traced number, so a new one is made of objects instead."""

from functools import partial
from typing import Any

import numpy as np

from adcli.functions import PRIMITIVES
from adcli.functions.arrays import plain_floats
from adcli.functions.boxes import Box, from_numpy, lacking, shape_of
from adcli.functions.composites import COMPOSITES
from adcli.tracing.elements import Elements, Mask, is_constant
from adcli.tracing.elements import writable as writable
from adcli.tracing.operands import TRACED, apply
from adcli.tracing.program import standins
from adcli.tracing.program.standins import Function
from adcli.tracing.tracer import Tracer
from adcli.tracing.trees import leaves, mapped

_FLOATS = (float, np.float64, np.dtype(float), "float", "float64", "f8", "d", "double")


def stand_in(f: Function) -> Function:
    if isinstance(f, np.vectorize):
        return partial(_vectorized, f)
    if f is np.fromiter:
        return lambda iter, dtype, count=-1: call(np.array, f(iter, object, count).tolist(), dtype)
    return partial(call, f)


def is_traced(*trees: Any) -> bool:
    return not all(map(is_constant, leaves(trees)))


def call(f: Function, /, *args: Any, **kwargs: Any) -> Any:
    if not (is_traced(args, kwargs) or isinstance(getattr(f, "__self__", None), Elements | Box)):
        return on_constants(f, args, kwargs)
    if _is_float(kwargs.get("dtype")):
        del kwargs["dtype"]
    return _as_elements(_for_traced(f)(*map(_as_array, args), **kwargs))


def on_constants(f: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Any library's function, on floats, as if the arrays had never been made of objects."""
    if kwargs.get("dtype") is np.dtype(object):  # as in `np.zeros(3, dtype=x.dtype)`
        kwargs["dtype"] = float
    arrays = [x for x in leaves([args, kwargs, getattr(f, "__self__", 0)]) if _is_array(x)]
    floats = {id(x): np.array(x, float) for x in arrays if isinstance(x, Elements)}
    given = mapped(lambda x: floats.get(id(x), x), (args, kwargs)) if floats else (args, kwargs)
    result = f(*given[0], **given[1])
    for x in arrays:
        if (copy := floats.get(id(x))) is not None:
            np.copyto(x.view(np.ndarray), copy)  # the function may have written to it
        if _is_array(result) and np.may_share_memory(result, x if copy is None else copy):
            if copy is None:
                return result
            kwargs.pop("dtype", None)
            return _for_traced(f)(*args, **kwargs)  # a view must be of x, and not of its copy
    return writable(result)


def exactly(*values: Any) -> list[Any]:
    """With the constants among them traced too, so that no operation on those is rounded."""
    values = tuple(call(np.asarray, x) if isinstance(x, list | tuple) else x for x in values)
    items = (x for value in values for x in (value.flat if _is_array(value) else [value]))
    traced = next((x for x in items if isinstance(x, Tracer)), None)
    return [x if traced is None or not is_constant(x) else traced._constant(x) for x in values]


def traced_like(number: float, x: Any) -> Any:
    """The number as a constant of x's trace, so that its root or logarithm is not rounded."""
    return exactly(number, x)[0]


def ndtr(z: Any) -> Any:
    """The composite in NumPy's table would round √2 to a double."""
    return apply(PRIMITIVES["erfc"], -z / np.sqrt(traced_like(2, z))) / 2


def ndtri(p: Any) -> Any:
    return -np.sqrt(traced_like(2, p)) * apply(PRIMITIVES["erfcinv"], 2 * p)


def logaddexp(a: Any, b: Any) -> Any:
    """With no kink where a = b, unlike the form that suits floats. A mask of -∞ adds nothing."""
    smooth = COMPOSITES["logaddexp"].definition(TRACED, a, b)
    for masked, other in ((a, b), (b, a)):
        if np.any(is_masked := plain_floats(masked) == -np.inf):
            smooth = np.where(is_masked, other, smooth)
    return smooth


def _is_array(x: Any) -> bool:
    return issubclass(type(x), np.ndarray)


def _is_float(dtype: Any) -> bool:
    return any(dtype is each or (isinstance(dtype, str) and dtype == each) for each in _FLOATS)


def _as_elements(x: Any) -> Any:
    return x.view(Elements) if type(x) is np.ndarray and x.dtype == object else x


def _as_array(x: Any) -> Any:
    """Nested lists of numbers, some traced, as an array. A list of arrays stays a list."""
    if type(x) not in (list, tuple) or not is_traced(x):
        return _as_elements(x)
    if not any(_is_array(leaf) or shape_of(leaf) or isinstance(leaf, Mask) for leaf in leaves(x)):
        array = np.array(x, object)
        if not any(isinstance(item, list | tuple) for item in array.flat):
            is_truth = all(isinstance(item, bool | np.bool_) for item in array.flat)
            return Mask(array) if is_truth else array.view(Elements)
    return type(x)(map(_as_array, x))


def _array(object: Any, dtype: Any = None, *, copy: Any = True, ndmin: int = 0, **_: Any) -> Any:
    if not (dtype is None or _is_float(dtype) or np.dtype(dtype) == "O"):
        return np.array(object, dtype)
    if isinstance(object, list | tuple):
        object = np.stack([_array(item) if is_traced(item) else item for item in object])
    elif isinstance(object, Mask) and dtype is not None:
        object = object + 0.0
    elif copy:
        object = object.copy()
    missing = (1,) * (ndmin - np.ndim(object))
    return np.reshape(object, missing + np.shape(object)) if missing else from_numpy(object, ())


def _vectorized(f: Any, /, *args: Any) -> Any:
    if not is_traced(args):
        return on_constants(f, args, {})
    if f.signature or f.excluded:
        return f(*args)
    each = np.frompyfunc(standins.stand_in(f.pyfunc), len(args), 1)
    return _as_elements(each(*(np.array(x, object) for x in args)))


def _full(shape: Any, fill_value: Any) -> Any:
    result = np.empty(shape, object)
    result[...] = fill_value
    return result


def _lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
    """By the normal equations, which lose nothing in balls. It gives no singular values."""
    floats = plain_floats(a)
    if (rank := np.linalg.matrix_rank(floats)) < floats.shape[1] or rcond not in (None, -1):
        raise lacking("numpy.linalg.lstsq with dependent columns, or with rcond")
    a, b = exactly(a, b)
    x = np.linalg.solve(a.T @ a, a.T @ b)
    residuals = np.atleast_1d(np.sum((a @ x - b) ** 2, 0))
    return x, residuals if len(a) > rank else residuals[:0], rank, None


def _interp(x: Any, xp: Any, fp: Any, *ends: Any, **options: Any) -> Any:
    """The differences of a table's entries would lose digits as doubles."""
    return np.interp(*exactly(x, xp, fp), *ends, **options)


def _float64(x: Any) -> Any:
    return standins.as_float(x) if isinstance(x, Box) and not shape_of(x) else _array(x)


_ON_TRACED: dict[Any, Function] = {
    np.array: _array,
    **dict.fromkeys((np.asarray, np.asanyarray, np.asarray_chkfinite), partial(_array, copy=None)),
    np.ascontiguousarray: partial(_array, copy=None, ndmin=1),
    np.float64: _float64,
    np.full: _full,
    np.interp: _interp,
    np.linalg.lstsq: _lstsq,
    "logaddexp": logaddexp,
    "ndtr": ndtr,
    "ndtri": ndtri,
}
"""A ufunc goes by its name, so that SciPy's are known without importing it."""


def _for_traced(f: Function) -> Function:
    return _ON_TRACED.get(f.__name__ if isinstance(f, np.ufunc) else f, f)
