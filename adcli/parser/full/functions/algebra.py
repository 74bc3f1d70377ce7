"""Products, inverses and the parts of a matrix."""

from typing import Any

from adcli.functions import arrays, matrices
from adcli.functions.arrays import ShapeError
from adcli.parser.dialects import ARRAY_MODULES
from adcli.parser.full import products
from adcli.parser.full.context import Context
from adcli.parser.full.functions.table import Definition, as_array, declare, is_true, true_array
from adcli.parser.full.integers import whole_number
from adcli.parser.full.terms import NONE, Value


def _direct(names: str, operation: Definition) -> None:
    declare(names)(lambda c, x: operation(as_array(c, x)))


def _filled(name: str, operation: Definition, number: int) -> None:
    @declare(name)
    def filled(c: Context, x: Value) -> Any:
        return operation(array) if c.shape(array := as_array(c, x)) else c.constant(number)


_direct("det determinant mdeterm", matrices.det)
_direct("logdet", matrices.logdet)
_direct("inv inverse minverse", matrices.inv)
_direct("trace tr", matrices.trace)
_direct("tril", matrices.tril)
_direct("triu", lambda a: matrices.transposed(matrices.tril(matrices.transposed(a))))
_filled("ones_like", arrays.ones_like, 1)
_filled("zeros_like", arrays.zeros_like, 0)
_direct("eye_like", matrices.eye_like)
declare("outer")(lambda c, a, b: matrices.outer(true_array(c, a), true_array(c, b)))
declare("cross")(lambda c, a, b: matrices.cross(as_array(c, a), as_array(c, b)))
declare("transpose")(lambda c, x: products.transposed(c, x, "transpose"))
declare("matmul mmult")(products.matrix_product)
declare("matrix_power matrixpower")(
    lambda c, a, n: products.matrix_power(c, as_array(c, a), whole_number(c, n))
)


@declare("diag diagonal diagonalmatrix")
def _diagonal(c: Context, a: Value) -> Any:
    if c.rank(array := as_array(c, a)) == 2 and c.typed.startswith(("Diagonal(", "tf.")):
        raise c.ambiguous("the vector diag(A)", "a diagonal matrix, diag(diag(A))")
    return matrices.diag(array)


@declare("crossprod")
def _crossprod(c: Context, a: Value, b: Value = NONE) -> Any:
    return matrices.matmul(matrices.transposed(as_array(c, a)), as_array(c, a if b == NONE else b))


@declare("inner vdot sumproduct")
def _inner(c: Context, a: Value, b: Value) -> Any:
    x, y = as_array(c, a), as_array(c, b)
    if c.shape(x) != c.shape(y) or c.rank(x) != 1:
        raise ShapeError("two vectors of one length")
    return matrices.matmul(x, y)


@declare("dot")
def _dot(c: Context, a: Value, b: Value) -> Any:
    x, y = as_array(c, a), as_array(c, b)
    if c.rank(y) > 1 and (c.dialect.array_style == "MATLAB" or c.dialect.may_be_matlab):
        raise c.ambiguous("the matrix product, with @", "sum(a .* b)")
    if c.rank(x) == c.rank(y) == 2 and not (c.dialect.array_style or c.dialect.is_code):
        c.note(f"{c.typed} is read as the matrix product, as in NumPy, not as sum(a .* b)")
    if bool(c.shape(x)) != bool(c.shape(y)):
        c.note(f"{c.typed} is read as scaling an array, since one operand has no shape")
    return matrices.matmul(x, y) if c.shape(x) and c.shape(y) else x * y


@declare("solve linsolve linearsolve")
def _solve(c: Context, a: Value, b: Value = NONE) -> Any:
    """With no right side it is the inverse, as in R."""
    if c.typed.startswith("torch.solve"):
        raise c.error("torch.solve took the right side first", "write torch.linalg.solve(A, b)")
    matrix = as_array(c, a)
    return matrices.inv(matrix) if b == NONE else matrices.solve(matrix, as_array(c, b))


@declare("cholesky")
def _cholesky(c: Context, a: Value, *, lower: Value = NONE) -> Any:
    if c.dialect.shows("Julia") or c.text[c.span[1] : c.span[1] + 9].lstrip().startswith("\\ "):
        help = "to solve, or for a determinant, use the matrix itself; the upper factor is chol(A)"
        raise c.error(f"in Julia, {c.typed} stands for the whole matrix", help)
    is_scipy = c.typed.startswith(("scipy.", "sp.", "jax.scipy."))
    if c.dialect.search(r"\bscipy(?:\.linalg)? (?:import .*\b(?:cholesky|linalg)|as )", "scipy"):
        is_scipy = not c.typed.startswith((*ARRAY_MODULES, "tf.")) or is_scipy
    if not is_true(c, lower) and (is_scipy or lower != NONE):
        return _upper_cholesky(c, a)
    return matrices.cholesky(_read_by_half(c, a, "lower"))


@declare("chol")
def _upper_cholesky(c: Context, a: Value) -> Any:
    upper = _read_by_half(c, a, "upper")
    return matrices.transposed(matrices.cholesky(matrices.transposed(upper)))


def _read_by_half(c: Context, a: Value, half: str) -> Any:
    """An input gets a note, because JAX and PyTorch would spread its gradient over both halves."""
    matrix = as_array(c, a)
    if matrix.index in c.builder.inputs.values():
        c.note(f"{c.typed} reads only the {half} triangle, so the other entries have slope 0")
    return matrix
