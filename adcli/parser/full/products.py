"""What `*`, `/`, `^` and a transpose mean for arrays, which depends on the notation shown."""

from dataclasses import replace
from typing import Any

from adcli.functions import Primitive, arrays, matrices
from adcli.functions.arrays import Shape, ShapeError
from adcli.functions.primitives import ADD, DIV, EXP, LN, MUL, NEG, POW, SQRT, SUB
from adcli.parser.full.context import Context
from adcli.parser.full.terms import Identity, Infix, Items, Row, Value, Vectorized

_MOST_FACTORS = 64


def elementwise(c: Context, op: Primitive, values: list[Value]) -> Value:
    """With NumPy's broadcasting. Rows stay rows, and a row against a column makes a matrix."""
    if (found := _with_identity(c, op, values)) is not None:
        return found
    if first := next((x for x in values if isinstance(x, Vectorized)), None):
        nodes = [
            c.node(x.node) if isinstance(x, Vectorized) and x.loop is first.loop else c.array(x)
            for x in values
        ]
        pairs = zip(nodes, values, strict=True)
        if any(c.shape(node) for node, x in pairs if not isinstance(x, Vectorized)):
            raise c.unroll(first.loop)
        return replace(first, node=c.apply(op, *nodes).index)
    nodes = [c.array(value) for value in values]
    vectors = [k for k, x in enumerate(nodes) if c.rank(x) == 1]
    rows = [k for k in vectors if isinstance(values[k], Row)]
    shapes = [shape for x in nodes if len(shape := c.shape(x)) == 2]
    has_row = any(not values[k].is_numpy for k in rows)
    for k in set(vectors) - set(rows):
        (length,) = c.shape(nodes[k])
        if has_row and nodes[k].index in c.builder.inputs.values():
            c.note(f"in {c.typed}, a row and a column spread to a matrix")
        if has_row or (shapes and length == shapes[0][0] and _is_column(c, shapes[0])):
            nodes[k] = arrays.take(nodes[k], (slice(None), None))
    result = c.apply(op, *nodes).index
    is_of_square = op in (EXP, LN, SQRT) and shapes and len(set(shapes[0])) == 1
    if is_of_square and _may_be_of_the_whole(c, op, nodes[0].index):
        c.note(f"{c.typed} is taken of each entry, not of the matrix as a whole")
    if op is ADD and c.shape(result) and c.dialect.shows("Python"):
        ops = (c.builder.ops[x.index] for x in nodes)
        if all(isinstance(each, Primitive) and each.is_condition for each in ops):
            c.note("+ counts these truth values, where NumPy's joins them as `or`")
    is_row = rows == vectors and rows and c.rank(result) == 1
    return Row(result, values[rows[0]].is_numpy) if is_row else result


def _may_be_of_the_whole(c: Context, op: Primitive, matrix: int) -> bool:
    """In print and in Julia a function of a matrix is, and `exp(A*t)` is in all but code."""
    if c.dialect.is_latex or c.dialect.is_code:
        return c.dialect.is_latex or bool(c.dialect.shows("Julia") and ".(" not in c.typed)
    return op is EXP and (c.builder.ops[matrix] is MUL or not c.dialect.writes_operators)


def _is_column(c: Context, matrix: Shape) -> bool:
    """Whether a vector as long as the matrix is high spreads across it as a column."""
    dialect = c.dialect
    if dialect.shows("R", "Julia", "Wolfram"):
        return True
    if dialect.array_style != "MATLAB" or matrix[0] != matrix[1]:
        return dialect.array_style == "MATLAB"
    if dialect.shows_primes:
        raise c.ambiguous("the vector as a column, v[:, None]", "as a row, v'")
    c.note(f"in {c.typed} the vector is a row, as in NumPy; v[:, None] is a column")
    return False


def _with_identity(c: Context, op: Primitive, values: list[Value]) -> Value | None:
    """The result, if I is an operand and this can be done without knowing its size."""
    if not any(isinstance(x, Identity) for x in values):
        return None
    others = [c.array(x) for x in values if not isinstance(x, Identity)]
    if op in (ADD, SUB) and others and c.rank(others[0]) == 2:
        eye = matrices.eye_like(others[0])
        terms = [_times(c, x.scale, eye).index if isinstance(x, Identity) else x for x in values]
        return elementwise(c, op, terms)
    if op is MUL and others and c.shape(others[0]):
        (identity,) = (x for x in values if isinstance(x, Identity))
        return _times(c, identity.scale, others[0]).index
    scales = [x.scale if isinstance(x, Identity) else x for x in values]
    if op is MUL and c.builder.constants.get(scales[-1]) == 1:
        return Identity(c.array(scales[0]).index)
    if op in (MUL, NEG) or (op is DIV and not isinstance(values[1], Identity)):
        return Identity(elementwise(c, op, scales))
    return None


def _times(c: Context, scale: int, x: Any) -> Any:
    return x if c.builder.constants.get(scale) == 1 else c.node(scale) * x


def transposed(c: Context, value: Value, typed: str) -> Value:
    x = c.array(value)
    if c.rank(x) > 2:
        raise ShapeError("a vector or a matrix")
    if c.rank(x) != 1:
        return matrices.transposed(x).index
    # `[a, b]^T` is how a column is set in a line of text.
    is_typed = typed not in (".T", "")  # the second marks MATLAB's `[a b]`
    is_listed_row = isinstance(value, Items) and value.is_one_row and is_typed
    return x.index if isinstance(value, Row) or is_listed_row else Row(x.index, typed == ".T")


def infix(c: Context, head: Infix, left: Value, right: Value) -> Value:
    if head.sign != ".*" and (found := _with_identity(c, head.op, [left, right])) is not None:
        return found
    a, b = (x if isinstance(x, Row | Vectorized) else c.array(x).index for x in (left, right))
    ranks = [c.rank(x) for x in (a, b)]
    sign, style = head.sign, c.dialect.array_style
    if sign == "\\" and not ranks[0]:
        c.note("a \\ b is read as b/a, as in MATLAB, and not as a product with TeX's space")
        return elementwise(c, DIV, [b, a])
    if sign == "\\":
        return matrices.solve(c.array(a), c.array(b)).index
    if sign == "@" and not all(ranks):
        raise ShapeError("arrays on both sides (for a scalar, write *)")
    if head.op is POW and ranks[0] == 2 and sign != ".^":
        return _power_of_matrix(c, a, b, sign)
    if head.op is POW and ranks[1] == 2 and sign != ".^" and style != "NumPy":
        help = "write .^ for the first; for the second, give --function code that calls expm"
        raise c.ambiguous("the elementwise power", "a matrix exponential", help=help)
    if head.op is DIV and ranks[1] == 2 and sign != "./" and style != "NumPy":
        if c.dialect.shows_primes and (ranks[0] == 2 or isinstance(a, Row)):
            return matrix_product(c, a, matrices.inv(c.array(b)).index)
        raise c.ambiguous("the elementwise quotient, ./", "a product with inv(…)")
    if sign == "/" and ranks == [1, 1] and style == "MATLAB":
        c.note("this / is read as elementwise, where MATLAB's solves for a least-squares factor")
    is_after_division = (head.follows, sign) == ("/", "@") and not c.dialect.is_code
    if is_after_division and isinstance(a, int) and any(map(c.shape, c.builder.arguments[a][1:])):
        c.note("this divides before it multiplies, as Python does; brackets make a longer divisor")
    if "×" in (sign, head.follows):
        _refuse_chained_cross(c, head, a, ranks)
    if (sign, style) == ("*", "NumPy") and _may_have_lost_an_at(c, a, b):
        c.note("beside @, this * is read as elementwise; the matrix product is @ here too")
    if head.op is not MUL or not all(ranks) or sign == ".*" or (sign, style) == ("*", "NumPy"):
        return elementwise(c, head.op, [a, b])

    are_columns = ranks == [1, 1] and not isinstance(a, Row) and not isinstance(b, Row)
    if sign == "×" and are_columns:
        return matrices.cross(c.array(a), c.array(b)).index
    if sign == "*" and are_columns and style is None:
        if c.dialect.has_matlabs_semicolon:
            c.note("this * is read as elementwise; MATLAB's row times a column is written with @")
        elif c.dialect.is_latex:
            c.note(r"this * is read as elementwise; a dot product is written with \cdot")
        return elementwise(c, MUL, [a, b])
    is_unclear = sign == "*" and (are_columns or (style is None and not isinstance(a, Row)))
    is_unclear |= not sign and not isinstance(a, Row) and bool(c.dialect.shows("Wolfram"))
    if is_unclear or (are_columns and sign != "@" and c.has_data):
        help = "write the one that you mean, for each * between arrays"
        raise c.ambiguous(
            "the matrix product, with @", "the elementwise product, with .*", help=help
        )
    if sign == "·" and ranks == [2, 2] and (c.dialect.shows("Julia") or "⋅" in c.typed):
        c.note("this is read as the matrix product; Julia's is sum(A .* B)")
    if are_columns and not sign:
        c.note("two vectors side by side are read as their dot product; .* is elementwise")
    return matrix_product(c, a, b)


def _may_have_lost_an_at(c: Context, a: Value, b: Value) -> bool:
    """An `@` alone is a weak sign of NumPy: it may be all that was mended in MATLAB's text."""
    is_product = c.rank(a) == 2 and c.shape(a)[1:] == c.shape(b)[:1]
    return is_product and not (c.dialect.is_code or c.dialect.shows("Wolfram") or ".T" in c.text)


def _refuse_chained_cross(c: Context, head: Infix, left: Value, ranks: list[int]) -> None:
    """In print, `a·b×c`, `r×m v` and `ω×ω×r` do not group from the left."""
    if head.follows == "×" and head.sign in ("", "×") and ranks == [1, 1]:
        last = f"{head.sign} c".strip()
        raise c.ambiguous(f"(a × b) {last}", f"a × (b {last})")
    if head.sign == "×" and head.follows is not None and ranks == [0, 1]:
        op = c.builder.ops[c.array(left).index]
        if op and op.name == "matmul":
            raise c.ambiguous("a · (b × c)", "(a · b) * c")


def matrix_product(c: Context, a: Value, b: Value) -> Value:
    x, y = c.array(a), c.array(b)
    if isinstance(b, Row) and b.is_numpy and c.rank(a) == 1:
        c.note("as in NumPy, .T leaves a vector as it is; outer(u, v) is the outer product")
    elif isinstance(b, Row) and c.rank(a) == 2 and c.dialect.shows_primes:
        c.note("the vector is taken as a row, so that its transpose is a column")
    elif isinstance(b, Row) and not b.is_numpy:
        if isinstance(a, Row) or c.rank(a) != 1:
            raise ShapeError("a column before a row")
        if c.dialect.shows_primes:
            c.note("a vector is taken as a column, so this is an outer product")
        return matrices.outer(x, y).index
    result = matrices.matmul(x, y).index
    return Row(result, a.is_numpy) if isinstance(a, Row) and c.rank(result) == 1 else result


def _power_of_matrix(c: Context, base: Value, exponent: Value, sign: str) -> Value:
    (rows, columns), style = c.shape(base), c.dialect.array_style
    power = c.literal_value(c.array(exponent).index)
    has_inverse = sign != "**" and not c.dialect.shows("R", "Wolfram")
    if rows != columns and has_inverse and power == -1:
        help = "the pseudoinverse is pinv(…), and the elementwise power is .^"
        raise c.error(f"{c.typed} needs a square matrix, but it is given {c.described(base)}", help)
    if rows != columns or (style == "NumPy" and not (has_inverse and power == -1)):
        return elementwise(c, POW, [base, exponent])
    if power is None or power != int(power) or (power != -1 and style != "MATLAB"):
        raise c.ambiguous("the elementwise power, with .^", "matrix_power(…)")
    if sign == "**" and "Matrix(" not in c.dialect.sample:
        c.note(f"{c.typed} is read as a power of the matrix, where NumPy's is elementwise")
    return matrix_power(c, c.array(base), int(power)).index


def matrix_power(c: Context, a: Any, power: int) -> Any:
    if abs(power) > _MOST_FACTORS:
        raise c.error(f"the power of a matrix may be at most {_MOST_FACTORS}")
    if power == 0:
        return matrices.eye_like(a)
    factor = result = matrices.inv(a) if power < 0 else a
    for _ in range(abs(power) - 1):
        result = matrices.matmul(result, factor)
    return result
