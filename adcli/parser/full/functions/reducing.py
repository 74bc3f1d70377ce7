"""Sums, extremes, norms and softmax, over a whole array or along an axis."""

import re
from functools import reduce
from typing import Any

from adcli.functions import reductions
from adcli.parser.dialects import ARRAY_MODULES
from adcli.parser.full.context import Context
from adcli.parser.full.functions.table import (
    ARRAY_FUNCTIONS,
    Definition,
    as_array,
    axis_of,
    declare,
    is_true,
    true_array,
)
from adcli.parser.full.terms import NONE, TRUE, Items, Row, Value, Word
from adcli.parser.functions import FUNCTIONS


def _axis_and_keepdims(c: Context, where: tuple[Value, ...], options: dict[str, Value]) -> Any:
    """Each by keyword, or by position as in PyTorch's `x.sum(1, True)`."""
    axes = {name: x for name, x in options.items() if name in ("axis", "dim", "dims")}
    flags = [x for name, x in options.items() if name in ("keepdims", "keepdim")]
    is_known = len(axes) + len(flags) == len(options) and all(type(x) is Word for x in where[1:])
    if not is_known or len(where[:1]) + len(axes) > 1:
        help = "give one axis, and perhaps keepdims=True"
        raise c.error(f"{c.typed} does not take these arguments", help)
    return axis_of(c, *where[:1], **axes), TRUE in where[1:] or any(is_true(c, x) for x in flags)


def _is_numpy_call(c: Context) -> bool:
    return c.typed.startswith(ARRAY_MODULES) or c.is_method


def _is_python_sum(c: Context) -> bool:
    return c.typed.startswith("sum(") and bool(c.dialect.shows("Python"))


def _along(c: Context, x: Any, where: tuple[Value, ...], options: dict[str, Value]) -> Any:
    """The axis and `keepdims`. Given by position, an axis counts as its language does."""
    axis, keeps = _axis_and_keepdims(c, where, options)
    is_matrix = c.rank(x) > 1
    is_numpy = c.dialect.array_style == "NumPy" or _is_numpy_call(c)
    if where and axis and _is_python_sum(c):
        c.note(f"{c.typed} is read as a sum along an axis, where Python's own starts at {axis}")
    if "dim" in options and axis and not _is_numpy_call(c):
        if c.dialect.shows("Fortran"):
            return axis - 1, keeps
        c.note("dim is read as counting from 0, as in PyTorch, and not from 1 as in Fortran")
    if where and not is_numpy and axis in (1, 2):
        if axis == 1 and c.dialect.array_style != "MATLAB":
            raise c.ambiguous("axis=1, as in NumPy", "axis=0, as MATLAB's first dimension")
        return axis - 1, axis == 2 and is_matrix
    if axis is None and is_matrix and (other := _reducing_columns(c, is_numpy)):
        c.note(f"{c.typed} runs over the whole matrix, not down each column as in {other}")
    return axis, keeps or ("dims" in options and bool(axis))


def _is_axis(c: Context, x: Value, rest: tuple[Value, ...], is_extreme: bool) -> bool:
    """Whether what follows the first argument of `sum` or `max` is an axis, and not an operand."""
    if len(rest) != 1:
        return bool(rest and c.shape(x)) and _is_numpy_call(c)
    # Only NumPy's max(x, 0) has an axis. Its sum(x, 0) is MATLAB's and R's too.
    is_dimension = not is_extreme and bool(c.shape(x) or c.dialect.shows("MATLAB"))
    return not c.shape(rest[0]) and (_is_numpy_call(c) or is_dimension)


def _reducing_columns(c: Context, is_numpy: bool) -> str | None:
    """The language, if the formula shows one, in which this reduction runs down the columns."""
    if c.typed.startswith("Mean["):
        return "Mathematica"
    if _is_python_sum(c):
        return "Python's own sum"
    is_matlab = c.dialect.may_be_matlab or c.dialect.has_matlabs_semicolon
    return "MATLAB" if is_matlab and not is_numpy else None


def _refuse_values_and_indices(c: Context, name: str) -> None:
    """Along a dimension, PyTorch's `max` gives a pair, of which code then takes the first."""
    start, end = c.span
    before = c.text[max(0, start - 80) : start]
    is_taken_apart = c.text.startswith("[", end) or re.search(r", *\w+ *= *\Z", before)
    is_torchs = re.search(rf"(?<!np)(?<!numpy)\.{name}\(", c.typed)
    if is_torchs and is_taken_apart:
        help = f"for the values, write a{name}, with no [0]; for NumPy's meaning, write axis="
        raise c.error(f"in PyTorch, {c.typed} is a pair of values and indices", help)


def _reduction(names: str, operation: Definition, of_several: str | None = None) -> None:
    """Given several arguments, or a list of scalars, it is the scalar function `of_several`."""

    is_extreme = of_several in ("max", "min")

    @declare(names)
    def reduction(c: Context, x: Value, *rest: Value, **options: Value) -> Any:
        if of_several and rest and not options and c.dialect.pools_arguments:
            pooled = (operation(y) if c.shape(y) else y for y in map(c.array, (x, *rest)))
            return FUNCTIONS[of_several].definition(c.scalar_functions, *(y.index for y in pooled))
        if rest and c.dialect.is_excel:
            x, rest = Items([x, *rest]), ()
        if of_several and not options:
            is_list = isinstance(x, Items) and not rest
            several = x.values if is_list else [x, *rest]
            has_operands = rest and not _is_axis(c, x, rest, is_extreme)
            is_flat = not any(isinstance(y, Items) or c.shape(y) for y in several)
            if has_operands and not (is_flat or is_extreme):
                raise c.ambiguous(f"the {of_several} of all the items", "one for each place")
            if (
                has_operands
                and not is_extreme
                and c.literal_value(c.array(rest[0]).index) in (0, 1, 2)
            ):
                c.note(f"{c.typed} is read as of numbers; for an axis, give the array a --shape")
            if has_operands or (is_list and (is_flat or x.rows is None)):
                if not several and not is_extreme:
                    return c.constant(int(of_several == "product"))
                if several:
                    return FUNCTIONS[of_several].definition(c.scalar_functions, *several)
        array = c.array(x) if rest else as_array(c, x)
        if not c.shape(array) and (is_extreme or rest):
            help = f"for two numbers, write {of_several}imum(a, b)" if is_extreme else None
            message = f"{c.typed} reduces an array, along a dimension, but has a scalar"
            raise c.needs_shapes(message, help)
        axis, keeps = _along(c, array, rest, options)
        if not c.shape(array):
            return array
        if is_extreme and axis is not None and "axis" not in options:
            _refuse_values_and_indices(c, str(of_several))
        result = operation(array, axis, keeps)
        is_matlab = c.dialect.array_style == "MATLAB" and ("dims" in options or rest)
        return Row(result.index) if is_matlab and axis == 0 and c.shape(result) else result


_reduction("sum", reductions.total, "sum")
_reduction("prod product", reductions.prod, "product")
_reduction("max amax", reductions.greatest, "max")
_reduction("min amin", reductions.least, "min")
_reduction("mean average", reductions.mean)
_reduction("logsumexp lse", reductions.logsumexp)
ARRAY_FUNCTIONS["symsum"] = ARRAY_FUNCTIONS["sum"]


@declare("var")
def _variance(c: Context, x: Value, *where: Value, ddof: Value = NONE, **options: Value) -> Any:
    if any(isinstance(y, Word) for y in where) or {"unbiased", "correction"} & options.keys():
        help = "write ddof=0 to divide by n, or ddof=1 to divide by n - 1"
        raise c.error(f"{c.typed} has PyTorch's argument for the divisor", help)
    if where and c.dialect.is_excel:
        x, where = Items([x, *where]), ()
    array, (along, keeps) = true_array(c, x), _axis_and_keepdims(c, where, options)
    keeps |= "dims" in options and bool(along)
    if c.typed.startswith("var(") and c.dialect.shows("R") and c.rank(array) > 1:
        raise c.error(f"in R, {c.typed} is a covariance matrix", "write it with crossprod")
    is_of_sample = c.typed.startswith(("torch.", "sd(", "stdev(")) or c.dialect.is_excel
    if ddof == NONE and (is_of_sample or c.dialect.counts_from_one):
        ddof = c.constant(1).index
    if ddof == NONE and not c.typed.startswith(("np.", "numpy.", "jnp.")):
        raise c.ambiguous("ddof=0, dividing by n as NumPy does", "ddof=1, dividing by n - 1")
    squares = c.pow(array - reductions.mean(array, along, bool(along)), 2)
    axes = range(c.rank(array)) if along is None else [along]
    count = reduce(c.mul, [c.size(array, k) for k in axes], c.constant(1))
    total = reductions.total(squares, along, keeps)
    return total / (count if ddof == NONE else count - c.array(ddof))


declare("std sd stdev")(lambda c, x, *where, **options: c.sqrt(_variance(c, x, *where, **options)))


def _softmax_axis(c: Context, x: Any, where: tuple[Value, ...], options: dict[str, Value]) -> Any:
    axis, _ = _axis_and_keepdims(c, where, options)
    if axis is None and c.rank(x) > 1:
        raise c.ambiguous("each row, with axis=1", "each column, with axis=0")
    return axis


@declare("softmax")
def _softmax(c: Context, x: Value, *where: Value, **options: Value) -> Any:
    array = true_array(c, x)
    result = reductions.softmax(array, _softmax_axis(c, array, where, options))
    return Row(result.index) if isinstance(x, Row) else result


@declare("log_softmax logsoftmax")
def _log_softmax(c: Context, x: Value, *where: Value, **options: Value) -> Any:
    array = true_array(c, x)
    axis = _softmax_axis(c, array, where, options)
    return array - reductions.logsumexp(array, axis, bool(axis))


@declare("norm")
def _norm(c: Context, x: Value, ord: Value = NONE, *where: Value, **options: Value) -> Any:
    array, order = as_array(c, x), options.pop("p", ord)
    (axis, keeps), rank = _axis_and_keepdims(c, where, options), c.rank(array)
    number = None if isinstance(order, Word) else c.literal_value(c.array(order).index)
    if not isinstance(order, Word) and c.rank(c.array(order)):
        help = "a weighted norm is sqrt(x @ Q @ x), and a distance is norm(x - y)"
        raise c.error(f"the order of {c.typed} is an array", help)
    is_entrywise = c.is_method and not re.match(r"[\w.]*(?:linalg|LA)\.", c.typed)  # as in torch
    is_matrix = rank > 1 and axis is None and not (is_entrywise or c.dialect.shows("Julia"))
    if is_matrix and order == NONE:
        if c.dialect.shows_primes:
            raise c.ambiguous(
                "norm(A, 'fro')", "MATLAB's largest singular value, which adcli lacks"
            )
        is_numpy = c.dialect.array_style == "NumPy" and "^" not in c.dialect.sample
        if not is_numpy or c.dialect.shows("R", "Wolfram"):
            c.note("the norm of a matrix is read as its Frobenius norm")
    if not rank:
        return c.abs(array)
    if order in (NONE, Word("fro")) or (number == 2 and not is_matrix):
        return reductions.norm(array, axis, keeps)
    is_greatest = order in (Word("inf"), Word("Inf"))
    if is_matrix and (is_greatest or number == 1):
        if not c.dialect.shows("Python") and not c.dialect.shows_primes:
            c.note(f"{c.typed} is read as the operator norm, not as that of all the entries")
        return reductions.greatest(reductions.total(c.abs(array), int(is_greatest)))
    if is_matrix or number == 0 or (isinstance(order, Word) and not is_greatest):
        help = "a matrix has the orders 1, inf and 'fro'; a vector has any order but 0"
        raise c.error(f"adcli does not have this norm: {c.typed}", help)
    if is_greatest or number == 1:
        return (reductions.greatest if is_greatest else reductions.total)(c.abs(array), axis, keeps)
    power = c.array(order)
    return c.pow(reductions.total(c.pow(c.abs(array), power), axis, keeps), 1 / power)


declare("pmax")(lambda c, a, b: c.scalar_functions.max(a, b))
declare("pmin")(lambda c, a, b: c.scalar_functions.min(a, b))
