"""Making, joining and measuring arrays."""

import math
import re
from functools import reduce
from typing import Any

import numpy as np

from adcli.functions import arrays, matrices
from adcli.functions.arrays import ShapeError
from adcli.parser.dialects import Dialect
from adcli.parser.full.context import Context
from adcli.parser.full.functions.table import (
    Definition,
    as_array,
    axis_of,
    declare,
    items_of,
)
from adcli.parser.full.integers import whole_number
from adcli.parser.full.terms import NONE, Items, Row, Value

declare("array asarray copy tensor matrix")(lambda c, x: c.array(x))


@declare("stack")
def _stack(c: Context, parts: Value, axis: Value = NONE) -> Any:
    rows, along = c.array(Items(items_of(c, parts))), axis_of(c, axis) or 0
    if axis == NONE and c.dialect.shows("Julia") and c.rank(rows) > 1:
        along = -1  # there each part is a column
    if along and (c.rank(rows) != 2 or along not in (1, -1)):
        raise ShapeError("vectors, to stack along axis 1")
    return matrices.transposed(rows) if along else rows


@declare("concatenate cat concat")
def _concatenate(c: Context, parts: Value, axis: Value = NONE, *, dim: Value = NONE) -> Any:
    found = list(map(c.array, items_of(c, parts)))
    along = (axis_of(c, axis, dim) or 0) % max(1, c.rank(found[0]))
    return arrays.concatenate(found, along)


def _sizes(c: Context, given: tuple[Value, ...]) -> tuple[int, ...]:
    sizes = given[0].values if len(given) == 1 and isinstance(given[0], Items) else given
    return tuple(whole_number(c, size) for size in sizes)


def _filled(c: Context, sizes: tuple[int, ...], make: Definition) -> Any:
    if not sizes or min(sizes) < 1:
        raise c.error(f"{c.typed} needs sizes of 1 or more")
    c.count(sizes)
    return c.literal(make(sizes))


def _constant_array(c: Context, given: tuple[Value, ...], number: int) -> Any:
    sizes = _sizes(c, given)
    if len(sizes) == 1 and c.dialect.shows_primes:
        raise c.ambiguous("a vector, with sizes (n, 1)", "MATLAB's square matrix, with (n, n)")
    if len(sizes) == 1 and c.dialect.may_be_matlab:
        c.note(f"{c.typed} is read as a vector, not as MATLAB's square matrix")
    is_column = len(sizes) == 2 and sizes[1] == 1 and c.dialect.array_style != "NumPy"
    return _filled(c, sizes[:1] if is_column else sizes, lambda shape: np.full(shape, number))


declare("ones")(lambda c, *sizes: _constant_array(c, sizes, 1))
declare("zeros")(lambda c, *sizes: _constant_array(c, sizes, 0))


@declare("eye identity identitymatrix")
def _eye(c: Context, n: Value) -> Any:
    op = c.builder.ops[size := c.array(n).index]
    if isinstance(op, arrays.ArrayOperation) and op.name == "size":
        x = c.node(c.builder.arguments[size][0])
        if c.rank(x) == 1:
            return matrices.diag(arrays.ones_like(x))
        if len(set(c.shape(x))) > 1:
            x = matrices.transposed(x) if op.option else x
            x = matrices.matmul(x, matrices.transposed(x))
        return matrices.eye_like(x)
    return _filled(c, (whole_number(c, n),) * 2, lambda shape: np.eye(shape[0], dtype=int))


@declare("reshape")
def _reshape(c: Context, x: Value, *sizes: Value, shape: Value = NONE) -> Any:
    array, wanted = as_array(c, x), _sizes(c, sizes or (shape,))
    before = c.shape(array)
    # NumPy's function takes its sizes as one tuple. Only its method takes them one by one.
    is_matlabs = c.dialect.array_style == "MATLAB" or re.search(r"(?:, *\w+, *\w+|\])\)$", c.typed)
    is_bare = c.typed.lower().startswith("reshape(") and not c.is_method
    if is_matlabs and is_bare and len(wanted) > 1:
        readings = "filling by rows, as np.reshape does", "by columns, as in MATLAB"
        help = "by rows, A.reshape(m, n); by columns, transpose(transpose(A).reshape(n, m))"
        raise c.ambiguous(*readings, help=help)
    if any(size in c.builder.letters for size in before):
        raise c.needs_sizes()
    try:
        return arrays.reshape(array, np.empty(before, bool).reshape(wanted).shape)
    except ValueError:
        raise ShapeError(f"{math.prod(map(abs, wanted)):,} elements") from None


declare("flatten ravel")(lambda c, x: _reshape(c, x, c.constant(-1).index))


@declare("len")
def length_of(c: Context, x: Value) -> int:
    return (c.constant(len(x.values)) if isinstance(x, Items) else c.size(as_array(c, x))).index


@declare("size numel length")
def _size(c: Context, x: Value, dimension: Value = NONE, *, axis: Value = NONE) -> Any:
    array = as_array(c, x)
    along = axis_of(c, axis, dimension) if c.is_method else axis_of(c, axis, dims=dimension)
    if along is None and c.shape(array)[1:]:
        if c.typed.lower().startswith("length"):
            raise c.ambiguous("numel(…)", "size(…, 1)", "the longer side, as in MATLAB")
        if c.typed.startswith("size(") and c.dialect.array_style == "MATLAB":
            c.note(f"{c.typed} is read as the number of entries, not as the two lengths")
    if re.match(r"length\(|.*\.length\(\)$", c.typed) and not _counts_items(c.dialect):
        c.note(f"{c.typed} is read as the number of items; a shader's length is norm(…)")
    if isinstance(x, Row) and not x.is_numpy and along in (0, 1):
        return c.size(array) if along else c.constant(1)
    axes = range(c.rank(array)) if along is None else [along]
    return reduce(c.mul, [c.size(array, k) for k in axes] or [c.constant(1)])


def _counts_items(dialect: Dialect) -> bool:
    """Whether `length` surely does, as in these languages and in a mean."""
    is_mean = re.search(r"\bsum\(", dialect.sample)
    return bool(is_mean or dialect.array_style == "MATLAB" or dialect.shows("R", "Julia"))


@declare("shape")
def _shape(c: Context, x: Value) -> Items:
    array = as_array(c, x)
    return Items([c.size(array, axis).index for axis in range(c.rank(array))])
