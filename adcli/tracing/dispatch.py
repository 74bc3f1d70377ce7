"""NumPy hands over any call that has a Value among its arguments. This finds our version of it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from adcli.tracing.composites import COMPOSITE_UFUNCS, PRIMITIVE_UFUNCS
from adcli.tracing.functions import FUNCTIONS, matmul
from adcli.tracing.refusals import lacking, name_of, written_in_place
from adcli.tracing.tracer import primal, shape_of
from adcli.tracing.value import apply, as_operand

_FLAT_UFUNCS = (np.isnan, np.isinf, np.isfinite, np.signbit, np.rint, np.trunc)

_METHODS: dict[tuple[np.ufunc, str], Callable[..., Any]] = {
    (np.add, "reduce"): np.sum,
    (np.multiply, "reduce"): np.prod,
    (np.maximum, "reduce"): np.max,
    (np.minimum, "reduce"): np.min,
    (np.add, "accumulate"): np.cumsum,
    (np.multiply, "accumulate"): np.cumprod,
}


def _without_float64(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """`dtype=float` asks for nothing new."""
    if "dtype" not in options or np.dtype(options["dtype"]) != np.float64:
        return options
    return {name: option for name, option in options.items() if name != "dtype"}


def call_ufunc(ufunc: Any, method: str, inputs: Sequence[Any], options: Mapping[str, Any]) -> Any:
    name, options = ufunc.__name__, _without_float64(options)
    if method == "__call__" and not options:
        if name in PRIMITIVE_UFUNCS:
            return apply(PRIMITIVE_UFUNCS[name], *inputs)
        if name in COMPOSITE_UFUNCS:
            return COMPOSITE_UFUNCS[name](*inputs)
        if ufunc is np.matmul:
            return matmul(*inputs)
        if ufunc in _FLAT_UFUNCS:
            return ufunc(*map(primal, inputs))

    operation = name_of(ufunc) if method == "__call__" else f"{name_of(ufunc)}.{method}"
    if "out" in options or method == "at":
        raise written_in_place(f"{operation}, as used here,")
    if method == "outer":
        a, b = map(as_operand, inputs)
        return ufunc(np.reshape(a, shape_of(a) + (1,) * len(shape_of(b))), b, **options)
    if (ufunc, method) in _METHODS:
        return _METHODS[ufunc, method](*inputs, **{"axis": 0, **options})
    raise lacking(operation, options)


def call_function(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if function not in FUNCTIONS:
        raise lacking(name_of(function))
    if kwargs.get("out") is not None:
        raise written_in_place(f"{name_of(function)} with out=")
    ours, kwargs = FUNCTIONS[function], _without_float64(kwargs)
    try:
        return ours(*args, **kwargs)
    except TypeError:
        try:
            inspect.signature(ours).bind(*args, **kwargs)
        except TypeError as mismatch:
            raise lacking(f"this call of {name_of(function)} ({mismatch})") from None
        raise
