"""What each of NumPy's functions does to traced values, for both ways of tracing an array.

`adcli.grad` records an operation on whole arrays as one node: see `dispatch`. `--function` needs a
node for each element, so it keeps them in arrays of objects: see `elements`. NumPy's own code runs
on those for most functions, and both use that for any function that is not in this table.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, NamedTuple

import numpy as np

from adcli.arithmetic.array import UFUNCS
from adcli.functions import PRIMITIVES, Primitive
from adcli.functions import array_composites as define
from adcli.functions.array_composites import Definition
from adcli.functions.arrays import broadcast, reshape
from adcli.functions.boxes import Box, from_numpy, lacking, primal, shape_of
from adcli.functions.composites import COMPOSITES
from adcli.functions.primitives import WHERE
from adcli.functions.special import SPECIAL_COMPOSITES
from adcli.tracing import linear_algebra as linalg
from adcli.tracing.comparisons import log_comparison, log_cut, log_rounding, log_tie
from adcli.tracing.exceptions import raising_as_python
from adcli.tracing.moves import uneven_move
from adcli.tracing.operands import TRACED, apply, as_operand
from adcli.tracing.refusals import name_of
from adcli.tracing.tolerances import decimals_for, tested
from adcli.tracing.tracer import Tracer

_MOST_EXACT_ROWS = 30
"""Of a constant matrix whose elimination is recorded, which takes rows³ nodes."""
_NUDGE = 1e-13
"""A search whose result changes with this share of its input is at a tie."""


class Entry(NamedTuple):
    on_arrays: Definition
    """It may return NotImplemented, to have that call run element by element."""
    on_elements: Definition | None = None
    """None where NumPy's own code works on an array of objects."""


def _shared(definition: Definition) -> Entry:
    return Entry(definition, definition)


def _piecewise_constant(function: Definition, on_elements: Definition | None = None) -> Entry:
    """For a function with slope 0 between its jumps, whose result need not be traced."""

    def plain(x: Any) -> Any:
        return primal(as_operand(x)) if isinstance(x, Box) else x

    return Entry(lambda *args, **kwargs: function(*map(plain, args), **kwargs), on_elements)


def _testing(function: Definition, operands: int = 1) -> Entry:
    """For a function that compares its operands, or its one operand with 0."""
    plainly = _piecewise_constant(function).on_arrays

    def on_arrays(*args: Any, **kwargs: Any) -> Any:
        a, b = (*map(as_operand, args[:operands]), 0.0, 0.0)[:2]
        if shape_of(b) in ((), shape_of(a)):
            log_comparison(a, b)
        return plainly(*args, **kwargs)

    return Entry(on_arrays)


def _extreme(find: Definition) -> Entry:
    """At a tie `max` and `min` both take the first candidate, and their corners may cancel."""
    reduce = define.extreme(find)

    def on_arrays(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        best = reduce(a, axis, keepdims=True)
        if (tied := np.count_nonzero(primal(a) == primal(best))) > best.size:
            log_comparison(a, best)
            if tied == a.size:  # they may part only at second order, which no slope shows
                log_tie(np.sum(best))
        return best if keepdims else reshape(best, np.squeeze(primal(best), axis).shape)

    return Entry(on_arrays)


def _searching(function: Definition) -> Entry:
    """For a function that finds a position, as in a search over a grid."""
    plainly = _piecewise_constant(function).on_arrays

    def on_arrays(*args: Any, **kwargs: Any) -> Any:
        found = plainly(*args, **kwargs)
        for k, x in ((k, as_operand(x)) for k, x in enumerate(args) if isinstance(x, Box)):
            log_cut(function.__name__, x)
            nudge = _NUDGE * uneven_move(np.nan_to_num(primal(x), posinf=0, neginf=0), k)
            nudged = ((*args[:k], primal(x) + h, *args[k + 1 :]) for h in (nudge, -nudge))
            if any(np.any(plainly(*others, **kwargs) != found) for others in nudged):
                log_tie(x)
        return found

    return Entry(on_arrays)


def _each(function: Callable[[Any], Any], dtype: type) -> Definition:
    return lambda x: np.vectorize(function, otypes=[dtype])(np.asarray(x))[()]


def _classifying(test: np.ufunc) -> Entry:
    def classified(x: Any) -> Any:
        return x.classified(test) if isinstance(x, Tracer) else test(x)

    return Entry(classified, _each(classified, bool))


def _division(operate: Definition) -> Entry:
    """`//` or `%`, which the tracers have as operators."""

    def on_pair(a: Any, b: Any) -> Any:
        traced: Any = a if isinstance(a, Box) else b
        if not hasattr(traced, "_divided"):
            return operate(np.float64(a), b)
        with raising_as_python(False):
            return from_numpy(traced._divided(a, b, operate is operator.mod), ())

    def on_elements(a: Any, b: Any) -> Any:
        return np.frompyfunc(on_pair, 2, 1)(np.asarray(a), np.asarray(b))

    return Entry(lambda a, b: on_pair(as_operand(a), as_operand(b)), on_elements)


def _binary(definition: Definition) -> Entry:
    """One of the two arrays is traced, but the other may be a list or hold ints."""

    @wraps(definition)
    def converting(a: Any, b: Any, *args: Any, **kwargs: Any) -> Any:
        return definition(as_operand(a), as_operand(b), *args, **kwargs)

    return Entry(converting)


def _joining(function: Definition) -> Entry:
    def join(arrays: Any, *args: Any, **kwargs: Any) -> Any:
        if "dtype" in kwargs:
            raise lacking(name_of(function), ["dtype"])
        return define.join(function, [*map(as_operand, arrays)], *args, **kwargs)

    return Entry(join)


def _logaddexp(a: Any, b: Any) -> Any:
    """Unlike the composite, this keeps its digits in float64 when `a` is far below `b`."""
    # At a tie both pick their first argument, so the swap gives one `a` and one `b`.
    larger, smaller = np.maximum(a, b), np.minimum(b, a)
    return larger + np.log1p(np.exp(smaller - larger))


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for limit, bound in zip((np.maximum, np.minimum) * 2, (a_min, a_max, min, max), strict=True):
        if bound is not None:
            a = limit(a, bound)
    return a


def _where(condition: Any, *choices: Any) -> Any:
    return apply(WHERE, condition, *choices) if choices else np.nonzero(condition)


def _solve_elements(a: Any, b: Any) -> Any:
    """Elimination in floats would lose digits to the matrix's condition before the graph begins."""
    traced = next((x for x in np.asarray(b).flat if isinstance(x, Tracer)), None)
    if traced is not None and np.shape(a)[-1] <= _MOST_EXACT_ROWS:
        a = np.frompyfunc(traced._constant, 1, 1)(np.asarray(a))
    return define.solve(np.asanyarray(a), np.asanyarray(b))


def _sort(a: Any, axis: Any = -1) -> Any:
    ordered = define.sort(a, axis)
    plain = np.moveaxis(primal(ordered), axis or 0, 0)
    if np.any(plain[1:] == plain[:-1]):
        log_tie(ordered)
    return ordered


def _round(a: Any, decimals: int = 0) -> Any:
    return _each(lambda x: round(x, decimals), float)(a)


def _round_array(a: Any, decimals: int = 0) -> Any:
    decimals = decimals_for(a := as_operand(a), decimals)
    nearest, half = np.round(primal(a), decimals), 0.5 / 10**decimals
    log_rounding(a, nearest - half, nearest + half, decimals > 0)
    return nearest


def _trunc_array(a: Any) -> Any:
    whole = np.trunc(primal(a := as_operand(a)))
    log_rounding(a, whole - (primal(a) < 0), whole + (primal(a) >= 0), False)
    return whole


def _isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    gap, tolerance = _gap_and_tolerance(a, b, rtol, atol)
    return gap <= tolerance


def _are_close(a: Any, b: Any, *args: Any, **kwargs: Any) -> Any:
    """`isclose` on whole arrays."""
    log_comparison(a := as_operand(a), b := as_operand(b))
    with np.errstate(invalid="ignore"):  # of infinities
        log_comparison(*(sides := _gap_and_tolerance(a, b, *args[:2], **kwargs)))
        return tested(*sides, np.isclose(primal(a), primal(b), *args, **kwargs))


def _gap_and_tolerance(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, **_: Any
) -> tuple[Any, Any]:
    return np.abs(np.subtract(a, b)), atol + rtol * np.abs(b)


def _special(name: str) -> Entry:
    return _shared(partial(SPECIAL_COMPOSITES[name].definition, TRACED))


def _bessel(name: str) -> Entry:
    def function(order: Any, x: Any) -> Any:
        if isinstance(order, Box) or np.any(np.mod(order, 1)):
            raise lacking(f"scipy.special.{name} of an order that is not a whole constant")
        return apply(PRIMITIVES[f"bessel{name[0]}"], order, x)

    return _shared(function)


def _lambertw(x: Any, branch: Any, tolerance: Any) -> Any:
    if np.any(branch):
        raise lacking("scipy.special.lambertw off its principal branch")
    return apply(PRIMITIVES["lambertw"], x)


def _times_log(logarithm: Definition) -> Definition:
    """x·ln(y) is 0 where x is 0 and the logarithm has no value."""

    def product(x: Any, y: Any) -> Any:
        with np.errstate(all="ignore"):
            is_number = np.isfinite(factor := logarithm(y))
            return (
                x * factor if np.all(is_number) else np.where(is_number | (x != 0), x * factor, 0)
            )

    return product


_xlogy, _softplus = _times_log(np.log), partial(apply, PRIMITIVES["softplus"])

# fmt: off
_FORMULAS: dict[Any, Definition] = {
    "fmax":       lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.where(np.isnan(a), b, a),
                                        np.maximum(a, b)),
    "fmin":       lambda a, b: -np.fmax(-a, -b),
    "fmod":       lambda a, b: a - b * np.trunc(a / b),
    "copysign":   lambda a, b: np.where(np.signbit(b), -abs(a), abs(a)),
    "logaddexp2": lambda a, b: np.log2(np.exp2(a - b) + 1) + b,
    np.sinc:      lambda x: np.where(x == 0, 1 - (x * np.pi) ** 2 / 6,
                                     np.sin(x * np.pi) / (x * np.pi)),
    "exp10":      lambda x: 10.0**x,
    "xlogy":      _xlogy,
    "xlog1py":    _times_log(np.log1p),
    "entr":       lambda x: -_xlogy(x, x),
    "rel_entr":   lambda x, y: _xlogy(x, x / y),
    "log_expit":  lambda x: -_softplus(-x),
}
TABLE: dict[Any, Primitive | Entry] = {
    # A ufunc goes by its name, so that SciPy's are known without importing it.
    **{ufunc.__name__: PRIMITIVES[name] for name, ufunc in UFUNCS.items()},
    **{op.scipy: op for op in PRIMITIVES.values() if op.scipy},
    "fabs": PRIMITIVES["abs"], "float_power": PRIMITIVES["pow"],
    **{name: _special(name) for name in (
        "ndtr", "ndtri", "logit", "betaln", "heaviside", "j0", "j1", "y0", "y1", "i0", "i1", "k0",
        "k1")},
    **{name: _bessel(name) for name in ("jv", "yv", "yn", "iv", "kv", "kn")},
    np.i0: _special("i0"), "_lambertw": _shared(_lambertw),
    **{name: _shared(partial(COMPOSITES[name].definition, TRACED)) for name in (
        "reciprocal", "exp2", "radians", "deg2rad", "degrees", "rad2deg")},
    **dict.fromkeys(("positive", "conjugate"), _shared(lambda x: x.copy())),
    "square":       _shared(lambda x: x * x),  # quicker than the composite's power
    "floor_divide": _division(operator.floordiv),
    "remainder":    _division(operator.mod),
    "logaddexp":    Entry(_logaddexp, partial(COMPOSITES["logaddexp"].definition, TRACED)),
    "matmul":       _binary(define.matmul),
    **{name: _shared(definition) for name, definition in _FORMULAS.items()},
    np.nan_to_num:  _shared(define.nan_to_num),
    np.interp:      _shared(define.interp),
    # From NumPy 2.5, `.real` and `.imag` of an array of objects are ufuncs.
    **dict.fromkeys(("real", np.real), _shared(lambda val: val)),
    **dict.fromkeys(("imag", np.imag), _shared(lambda val: np.zeros(np.shape(val)))),
    np.where:       _shared(_where),
    np.clip:        _shared(_clip),
    np.copy:        Entry(lambda a: a.copy()),

    # Plain results. On elements, each rounding or comparison is recorded as a branch.
    **{test.__name__: _classifying(test) for test in (np.isnan, np.isinf, np.isfinite)},
    "signbit":   _piecewise_constant(np.signbit, lambda x: x < 0),
    "rint":      Entry(_round_array, _each(round, float)),
    "trunc":     Entry(_trunc_array, _each(math.trunc, float)),
    np.isclose:  Entry(_are_close, _isclose),
    np.allclose: Entry(
        lambda *xs, **kw: bool(_are_close(*xs, **kw).all()),
        lambda *xs, **kw: np.all(_isclose(*xs, **kw)),
    ),
    **{f: Entry(_round_array, _round) for f in (np.round, np.around)},
    **{f: _piecewise_constant(f) for f in (
        np.shape, np.ndim, np.size, np.zeros_like, np.ones_like, np.empty_like)},
    **{f: _testing(f) for f in (np.any, np.all, np.nonzero, np.count_nonzero)},
    np.array_equal: _testing(np.array_equal, 2),
    **{f: _searching(f) for f in (np.argmax, np.argmin, np.argsort, np.searchsorted)},

    # Rearrangements
    **{f: Entry(define.reshaping(f)) for f in (np.squeeze, np.expand_dims)},
    **{f: Entry(define.permuting(f)) for f in (np.transpose, np.swapaxes, np.moveaxis)},
    **{f: Entry(define.picking(f)) for f in (
        np.flip, np.fliplr, np.flipud, np.roll, np.tile, np.repeat, np.take, np.take_along_axis,
        np.delete, np.diag, np.diagonal, np.tril, np.triu)},
    **{f: _joining(f) for f in (
        np.concatenate, np.stack, np.hstack, np.vstack, np.dstack, np.column_stack)},
    np.reshape:      Entry(define.reshape_in_order),
    np.ravel:        Entry(lambda a, order="C": define.reshape_in_order(a, -1, order)),
    np.atleast_1d:   Entry(lambda a: reshape(a, a.shape or (1,))),
    np.atleast_2d:   Entry(lambda a: reshape(a, (1,) * (2 - a.ndim) + a.shape)),
    np.broadcast_to: Entry(lambda array, shape: broadcast(array, np.broadcast_shapes(shape))),
    np.append:       Entry(lambda arr, values, axis=None: np.concatenate([arr, values], axis)),
    np.sort:         Entry(_sort),
    np.pad:          Entry(define.pad),
    **{f: Entry(define.unchanged(f)) for f in (
        np.split, np.array_split, np.hsplit, np.vsplit, np.dsplit)},

    # Along axes
    **dict.fromkeys((np.max, np.amax), _extreme(np.argmax)),
    **dict.fromkeys((np.min, np.amin), _extreme(np.argmin)),
    np.sum:         Entry(define.total),
    np.prod:        Entry(define.prod),
    np.cumsum:      Entry(define.cumsum),
    np.cumprod:     Entry(define.cumprod),
    np.diff:        Entry(define.diff),
    np.trace:       Entry(lambda a, offset=0: np.sum(np.diagonal(a, offset), -1)),
    np.mean:        _shared(define.mean),
    np.var:         _shared(define.var),
    np.std:         _shared(define.std),
    np.linalg.norm: _shared(linalg.with_spectral_norms(define.norm)),

    # Products
    np.dot:          _binary(define.dot),
    np.inner:        _binary(define.inner),
    np.outer:        _binary(define.outer),
    np.tensordot:    _binary(define.tensordot),
    np.kron:         _binary(linalg.kron),
    np.cross:        _binary(linalg.cross),
    np.convolve:     _binary(linalg.convolve),
    np.einsum:       Entry(linalg.einsum),
    np.polyval:      Entry(lambda p, x: define.polyval(p, as_operand(x))),
    np.linspace:     Entry(define.linspace),
    np.linalg.solve: Entry(lambda a, b: define.solve(as_operand(a), as_operand(b)),
                           _solve_elements),
    np.linalg.inv:   _shared(lambda a: np.linalg.solve(a, np.eye(a.shape[-1]))),
    **{getattr(np.linalg, name): _shared(getattr(linalg, name)) for name in (
        "det", "slogdet", "cholesky", "eigh", "eigvalsh", "svd", "pinv")},
}
# fmt: on
