"""`np.linalg` and some products, for traced arrays. Parameters keep NumPy's names."""

import math
from collections import Counter
from collections.abc import Callable
from functools import wraps
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from adcli.functions import arrays, factoring, matrices, spectra
from adcli.functions.array_composites import Definition
from adcli.functions.boxes import Box, lacking, primal, shape_of
from adcli.tracing.comparisons import log_tie
from adcli.tracing.elementwise import has_repeats
from adcli.tracing.operands import TRACED, as_operand

_WORST_CONDITION = 1e8
"""Past this, a determinant's gradient cannot be taken from the inverse."""


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


def _for_each_matrix(function: Definition) -> Definition:
    @wraps(function)
    def stacked(a: Any, *args: Any, **kwargs: Any) -> Any:
        if np.ndim(a) < 2:
            raise np.linalg.LinAlgError(f"{function.__name__} needs a matrix")
        if np.ndim(a) == 2:
            return function(a, *args, **kwargs)
        found = [stacked(each, *args, **kwargs) for each in a]
        if isinstance(found[0], tuple):
            return type(found[0])(*map(np.stack, zip(*found, strict=True)))
        return np.stack(found)

    return stacked


def _whole(a: Any, name: str) -> Any:
    """For an operation that has no scalar form."""
    try:
        return as_operand(a)
    except TypeError:
        raise lacking(f"numpy.linalg.{name} element by element") from None


@_for_each_matrix
def det(a: Any) -> Any:
    is_regular = isinstance(a, Box) and np.isfinite(primal(a)).all()
    if is_regular and np.linalg.cond(primal(a)) < _WORST_CONDITION:
        return matrices.det(a)
    np.linalg.det(arrays.plain_floats(a))  # refuses a matrix that is not square
    return factoring.det(np.array(a, object))


@_for_each_matrix
def slogdet(a: Any) -> Any:
    if not isinstance(a, Box):
        return SlogdetResult(np.sign(whole := det(a)), np.log(abs(whole)))
    sign = np.linalg.slogdet(primal(a))[0]
    return SlogdetResult(sign, matrices.logdet(a * np.r_[sign or 1, np.ones(shape_of(a)[0] - 1)]))


@_for_each_matrix
def cholesky(a: Any, *, upper: bool = False) -> Any:
    if upper:
        return cholesky(a.T).T
    if isinstance(a, Box):
        return matrices.cholesky(a)
    np.linalg.cholesky(arrays.plain_floats(a))  # code may catch its error, and add to the diagonal
    m = SimpleNamespace(constant=lambda zeros: zeros.astype(object), sqrt=TRACED.sqrt)
    return factoring.cholesky(m, np.asarray(a))


def _symmetric(a: Any, triangle: str) -> Any:
    a = _whole(a if triangle.upper() == "L" else a.T, "eigh")
    return matrices.tril(a) + matrices.tril(a).T - matrices.diag(matrices.diag(a))


def _in_order(values: Any, *least: float) -> Any:
    """Eigenvalues and singular values are sorted, so two that meet have a corner.

    So has one that meets the least that it can be.
    """
    if has_repeats(np.append(primal(values), least)):
        log_tie(values)
    return values


@_for_each_matrix
def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    return _in_order(spectra.eigenvalues(_symmetric(a, UPLO)))


@_for_each_matrix
def eigh(a: Any, UPLO: Any = "L") -> Any:
    vectors = spectra.eigenvectors(whole := _symmetric(a, UPLO))
    theirs = np.linalg.eigh(arrays.plain_floats(a), UPLO)[1]  # whose signs depend on the triangle
    signs = np.where(np.sum(primal(vectors) * theirs, 0) < 0, -1, 1)
    return EighResult(_in_order(spectra.eigenvalues(whole)), vectors * signs)


@_for_each_matrix
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    a = _whole(a, "svd")
    if not compute_uv:
        return _in_order(spectra.singular_values(a), 0)
    if full_matrices and a.shape[0] != a.shape[1]:
        raise TypeError(
            "adcli cannot differentiate the full numpy.linalg.svd of a matrix that is not square. "
            "Its extra vectors are arbitrary, so pass full_matrices=False."
        )
    left, right = spectra.singular_vectors(a, True), spectra.singular_vectors(a, False)
    return SVDResult(left, _in_order(spectra.singular_values(a), 0), right.T)


@_for_each_matrix
def pinv(a: Any) -> Any:
    a = _whole(a, "pinv")
    if np.any(np.linalg.matrix_rank(primal(a)) < min(shape_of(a)[-2:])):
        log_tie(a)  # where the rank rises, there is a pole
    return spectra.pinv(a)


def with_spectral_norms(norm: Definition) -> Definition:
    def extended(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
        select: Any = {2: np.max, -2: np.min, "nuc": np.sum}.get(ord)
        axes = range(x.ndim) if axis is None else np.atleast_1d(axis).tolist()
        if select is None or len(axes) != 2:
            return norm(x, ord, axis, keepdims)
        found = select(svd(np.moveaxis(x, axes, (-2, -1)), compute_uv=False), -1)
        return np.expand_dims(found, tuple(axes)) if keepdims else found

    return extended


# Products


def kron(a: Any, b: Any) -> Any:
    count = max(np.ndim(a), np.ndim(b))
    of_a, of_b = ((1,) * (count - np.ndim(x)) + shape_of(x) for x in (a, b))
    left = arrays.reshape(a, tuple(n for size in of_a for n in (size, 1)))
    right = arrays.reshape(b, tuple(n for size in of_b for n in (1, size)))
    return arrays.reshape(left * right, tuple(m * n for m, n in zip(of_a, of_b, strict=True)))


def cross(a: Any, b: Any) -> Any:
    if shape_of(a)[-1:] != (3,) or shape_of(b)[-1:] != (3,):
        return NotImplemented
    return matrices.cross_by_elements(a, b)


def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    """Each window of the longer, padded, times the shorter, reversed."""
    v, a = sorted((np.atleast_1d(a), np.atleast_1d(v)), key=len)
    count = len(np.convolve(primal(a), primal(v), mode))
    starts = np.arange(count) + (len(a) + len(v) - 1 - count) // 2
    return np.pad(a, len(v) - 1)[starts[:, None] + np.arange(len(v))] @ v[::-1]


def einsum(subscripts: Any, *operands: Any, optimize: Any = False) -> Any:
    """From left to right, each pair as one stack of matrix products."""
    if not isinstance(subscripts, str):
        return NotImplemented
    factors = list(map(as_operand, operands))
    np.einsum(subscripts, *(np.zeros([min(n, 2) for n in shape_of(x)]) for x in factors))  # checks
    given, has_output, output = subscripts.replace(" ", "").partition("->")
    terms, spare = given.split(","), "".join(map(chr, range(0x100, 0x140)))
    counts = [np.ndim(x) - len(t) + 3 for t, x in zip(terms, factors, strict=True) if "..." in t]
    dots = spare[: max(counts, default=0)]
    if not has_output:
        output = "..." + "".join(
            sorted(k for k, n in Counter(given).items() if n == 1 and k != ",")
        )
    terms = [
        t.replace("...", dots[len(dots) - (np.ndim(x) - len(t) + 3) :])
        for t, x in zip(terms, factors, strict=True)
    ]
    output, sizes = output.replace("...", dots), dict[str, int]()
    for term, x in zip(terms, factors, strict=True):
        sizes |= {k: n for k, n in zip(term, shape_of(x), strict=True) if sizes.get(k, 1) == 1}

    def arranged(x: Any, term: str, *groups: str) -> Any:
        """With an axis for each group of indices. Those in no group are summed."""
        x = arrays.broadcast(x, tuple(map(sizes.__getitem__, term)))
        order = "".join(groups)
        order += "".join(k for k in dict.fromkeys(term) if k not in order)
        if len(order) < len(term):  # a repeated index takes a diagonal
            grid = np.indices([sizes[k] for k in order], sparse=True)
            x = arrays.take(x, tuple(grid[order.index(k)] for k in term))
        else:
            x = arrays.transpose(x, tuple(map(term.index, order)))
        if summed := tuple(range(len("".join(groups)), len(order))):
            x = np.sum(x, summed)
        return arrays.reshape(x, tuple(math.prod(map(sizes.__getitem__, g)) for g in groups))

    def among(term: str, test: Callable[[str], bool]) -> str:
        return "".join(filter(test, dict.fromkeys(term)))

    x, left = factors[0], terms[0]
    for done, (y, right) in enumerate(zip(factors[1:], terms[1:], strict=True), 2):
        later, both = set(output).union(*terms[done:]), set(left) & set(right)
        stack, inner = (
            among(left, (both & later).__contains__),
            among(left, (both - later).__contains__),
        )
        rows, columns = (among(term, (later - both).__contains__) for term in (left, right))
        x = arranged(x, left, stack, rows, inner) @ arranged(y, right, stack, inner, columns)
        left = stack + rows + columns
        x = arrays.reshape(x, tuple(map(sizes.__getitem__, left)))
    return arranged(x, left, *output)
