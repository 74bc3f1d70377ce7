"""Arrays, sums, helper functions and cases, in each notation. The numbers are from algebra."""

import pytest

from adcli import Formula, InputError
from adcli.analysis.task import formula_task
from tests.support.running import answer, invoke

A, X = "A=[[1,2],[3,4]]", "x=[1,2]"
AX = f"{A},{X}"


def grad(text, at, *more):
    return answer("grad", text, "--at", at, *more)


@pytest.mark.parametrize(
    "text",
    [
        "x^T A x",
        "xᵀ A x",
        r"x^\top A x",
        r"\mathbf{x}^{T} \mathbf{A} \mathbf{x}",
        "x'*A*x",
        "x.'*A*x",
        "x @ A @ x",
        "x.T @ A @ x",
        "transpose(x) %*% A %*% x",
        "x.dot(A.dot(x))",
        "np.dot(x, np.matmul(A, x))",
        "x · (A x)",
        "sum(x .* (A*x))",
        "np.sum(A * np.outer(x, x))",
        "trace(A x x^T)",
        "(A * x[:, None] * x).sum() + 0*np.pi",
        "sum(A[i][j]*x[i]*x[j] for i in range(2) for j in range(2))",
        r"\sum_{i,j} A_{ij} x_i x_j",
        r"\sum_{i=0}^{1} \sum_{j=0}^{1} A_{i,j} x_i x_j",
        "A(1,1)*x(1)^2 + (A(1,2) + A(2,1))*x(1)*x(end) + sum(A(2,2:end))*x(2)^2",
        "q(M, v) = v^T M v; q(A, x)",
        "t(x) %*% A %*% x",
        "f <- crossprod(x, A %*% x)",
        "x^TA x",
        "a, b = x; [a, b] @ A @ [a, b]",
    ],
)
def test_a_quadratic_form(text):
    found = grad(text, AX, "--wrt", "x")
    assert (found["value"], found["jacobian"], found["notes"]) == ([27], [[12, 21]], [])


@pytest.mark.parametrize(
    ("text", "at", "values"),
    [
        (r"\|x\|_1 + \|x\|_\infty + ||x||^2 + \lVert A \rVert_F^2", AX, [3 + 2 + 5 + 30]),
        ("norm(A, 1) + np.linalg.norm(A, ord=np.inf) + norm(x, 3)**3", AX, [6 + 7 + 9]),
        ("np.sum(A, 0)", A, [4, 6]),
        ("A.sum(axis=1)", A, [3, 7]),
        ("sum(A, 2)'", A, [3, 7]),
        ("torch.sum(A, dim=0)", A, [4, 6]),
        ("sum(A, dims=1)", A, [4, 6]),
        ("A - A.mean(axis=1, keepdims=True)", A, [-0.5, 0.5, -0.5, 0.5]),
        ("A - A.mean(1, True)", A, [-0.5, 0.5, -0.5, 0.5]),
        ("A - torch.sum(A, 1, True)", A, [-2, -1, -4, -3]),
        ("A - np.sum(A, axis=1, keepdims=1)", A, [-2, -1, -4, -3]),
        ("A - np.linalg.norm(A, 1, 1, True)", A, [-2, -1, -4, -3]),
        ("A - torch.norm(A, p=1, dim=1, keepdim=True)", A, [-2, -1, -4, -3]),
        ("softmax(0*x, keepdims=True)", X, [0.5, 0.5]),
        ("max(x, 1.5)", X, [1.5, 2]),
        ("np.max(A, 0)", A, [3, 4]),
        ("np.var(x) + var(x, ddof=1)", X, [0.75]),
        ("x x^T", X, [1, 2, 2, 4]),
        (r"A\x", AX, [0, 0.5]),
        (r"(A'*A)\(A'*x)", AX, [0, 0.5]),
        ("A^{-1} x", AX, [0, 0.5]),
        ("A^2*x + 0*x''", AX, [27, 59]),
        ("1./A", A, [1, 0.5, 1 / 3, 0.25]),
        ("[t -t; 1 2]*x + 0.*x.^2", "t=3,x=[1,2]", [-3, 5]),
        (r"2\begin{vmatrix} 1 & t \\ t & 2 \end{vmatrix}^2", "t=3", [98]),
        (r"\begin{bmatrix} 1 & t \\ 0 & 1 \end{bmatrix} x", "t=3,x=[1,2]", [7, 2]),
        ("sum([x; 5])", X, [8]),
        ("x[::-1] - x[-1]", X, [0, -1]),
        ("u × v", "u=[1,0,0],v=[0,2,0]", [0, 0, 2]),
        ("chol(S)", "S=[[4,2],[2,5]]", [2, 1, 0, 2]),
        ("R = [[1, t], [2, 3]]; R[0][1]*R[1][0]", "t=5", [10]),
        ("f[0] = t; f[1] = 2*t; f @ f", "t=1", [5]),
        ("A^{-T}", A, [-2, 1.5, 1, -0.5]),
        ("A^-1'", A, [-2, 1.5, 1, -0.5]),
        ("-A.^2'", A, [-1, -9, -4, -16]),
        ("x'/A", AX, [1, 0]),
        ("A(:)", A, [1, 3, 2, 4]),
        ("A(2,:)*x + [1 2]*x + sum(A, dims=1)*x", AX, [11 + 5 + 16]),
        ("A(1,:)'*A(2,:)", A, [3, 4, 6, 8]),
        (r"[x, 2*x + 1]\x", X, [1, 0]),
        ("sum(x ./ maximum(x))", X, [1.5]),
        ("exp.(x .- x) .+ A*x", AX, [6, 12]),
        ("torch.norm(A, p=1) + A.norm(1) + np.linalg.norm(A, 1)", A, [10 + 10 + 6]),
        ("scipy.linalg.cholesky(S)", "S=[[4,2],[2,5]]", [2, 1, 0, 2]),
        ("scipy.linalg.cholesky(S, lower=True)", "S=[[4,2],[2,5]]", [2, 0, 1, 2]),
        ("scipy.linalg.cholesky(S, lower=1)", "S=[[4,2],[2,5]]", [2, 0, 1, 2]),
        ("y <- max(x, 0) + sum(x, A) + sum(pmax(x, 1.5)) + sd(c^2)", X + f",{A},c=[1,5,7]", [42.5]),
        ("y <- A^2 + x", AX, [2, 5, 11, 18]),
        ("y <- A^-1", "A=[[1,2],[4,8]]", [1, 0.5, 0.25, 0.125]),
        ("Tr[A^2]", A, [17]),
        ("Mat[0] @ Mat^-1", "Mat=[[1,2],[3,4]]", [1, 0]),
        ("A.size(0)*t", "A=[[1,2,3],[4,5,6]],t=1", [2]),
        ("sum(e^2)", "e=[1,2]", [5]),
        (r"\prod_{k=1}^{3} (t + k)", "t=1", [24]),
        (r"\sum_{k=1}^{3} t^k + 1", "t=2", [15]),
        ("sum(t^k, k, 1, 3) + Sum[t^k, {k, 1, 2}] + symsum(k*t, k, 1, 2)", "t=2", [14 + 6 + 6]),
        ("sum(k*a for k, a in enumerate(x))", X, [2]),
        ("sum(x[j] for i in range(2) for j in range(i + 1))", X, [4]),
        ("[x[i]**2 for i in range(len(x))]", X, [1, 4]),
        ("def s(z): return z**2\ns(s(t))", "t=2", [16]),
        ("s = lambda z: z + a; a = 1; s(t)*s(1)", "t=2", [6]),
        ("z = 3*t; s = @(z) z^2; s(z) + s(t)", "t=1", [10]),
        ("piecewise(t < 0, -t, t^2)", "t=3", [9]),
        ("Piecewise[{{t^2, t < 0}}]", "t=3", [0]),
        ("if t < 0 then 1 elif t < 5 then t else 0", "t=3", [3]),
        (r"\begin{cases} t^2, & \text{if } t \ge 0 \\ -t, & t < 0. \end{cases}", "t=-2", [2]),
    ],
)
def test_values(text, at, values):
    assert grad(text, at)["value"] == values


@pytest.mark.parametrize(
    ("text", "at", "value", "words"),
    [
        ("x_1*x_2", "x=[3,5]", 15, "count from 1"),
        ("p[1]*p[2]", "p=[3,5]", 15, "count from 1"),
        ("x_1*x_2", "x=[3,5,7]", 35, "counting from 0"),
        (r"\frac{1}{n}\sum_{i=1}^n x_i", "x=[3,5]", 4, "n is read as the length of x"),
        (r"\sum_{k=1}^n t^k", "t=2,n=2", 6, "n is read as a fixed count"),
        ("x y", "x=[1,2],y=[3,4]", 11, "dot product"),
        ("x @ x.T", X, 5, "leaves a vector as it is"),
        ("norm(A)^2", A, 30, "Frobenius"),
        ("sum(A.^2)", A, 30, "not down each column"),
        ("np.abs(sum(A))", A, 10, "Python's own sum"),
        (r"\|A\|_1", A, 6, "operator norm"),
        (r"x_1/\sum_j x_j", "x=[1,3]", 0.75, "counting from 0"),
        ("x_k", "x=[3,5,7],k=2", 7, "counting from 0"),
        ("y <- sum(x)*x[1]", "x=[3,5,7]", 45, "counting from 1"),
        ("x[end] - x[1]", "x=[3,5,7]", 4, "counting from 1"),
        ("Sum[x[[i]], {i, 1, 2}]", "x=[3,5,7]", 8, "counting from 1"),
        ("sum(x[1:3].^2)", "x=[1,2,3]", 13, "unlike in Julia"),
        ("max(A.*x)", AX, 8, "the vector is a row"),
        ("np.sum((x > 0) + (x > 1.5))", X, 3, "truth values"),
        ("sum(H*x)", "H=[1 0],x=[5;6]", 5, "a row is a matrix"),
        ("det(A - 2*I/2) + trace(-I A)", A, -6 - 5, "identity"),
        ("det(I + x x^T)", X, 6, "identity"),
        ("x[1]*(x'*x)", X, 10, "unlike in Julia"),
        ("Mean[A]", A, 2.5, "Mathematica"),
        ("y <- norm(A)^2", A, 30, "Frobenius"),
        (r"\operatorname{tr}(\sqrt{A})", A, 3, "each entry"),
        ("size(A).*t", f"{A},t=1", 4, "number of entries"),
        ("sum(ones(2).*t)", "t=1", 2, "square matrix"),
        ("sum(x[1:3]^2)", "x=[1,2,4]", 20, "unlike in Julia and R"),
        ("det(A - c)", f"{A},c=1", -2, "every entry"),
        ("sum(A A + x)", AX, 54 + 2 * 3, "along each row"),
        ("x^T x/T", f"{X},T=5", 1, "as a transpose"),
        ("sum(x)*b^T", f"{X},b=2", 6, "transpose of a scalar"),
        ("sum(A')", A, 10, "not down each column"),
    ],
)
def test_a_guess_has_a_note(text, at, value, words):
    found = grad(text, at)
    assert found["value"] == [value] and any(words in note["message"] for note in found["notes"])


@pytest.mark.parametrize("power", ["b^T", "b.^T", "b**T", "b^{T}"])
def test_a_scalar_to_a_vector_named_t_is_a_power(tmp_path, power):
    (table := tmp_path / "bond.csv").write_text("T\n1\n3\n")
    from_table = answer("grad", f"sum({power})", "--at", "b=2", "--data", table)
    from_point = answer("grad", f"sum({power})", "--at", "b=2,T=[1,3]", "--wrt", "b")
    for found in (from_table, from_point):
        assert (found["value"], found["jacobian"], found["notes"]) == ([10], [[13]], [])


@pytest.mark.parametrize("text", ["a·b×c", "a×b×c", "a×m b", r"a\times M b", r"a\cdot b\times c"])
def test_a_cross_product_in_a_chain_needs_brackets(text):
    at = "a=[1,2,3],b=[4,5,7],c=[1,0,0],m=2,M=[[1,0,0],[0,2,0],[0,0,3]]"
    assert "ambiguous" in invoke("grad", text, "--at", at).stderr
    assert grad("a×b·c + a·(b×c) + ((m×a)×(b×c))·c", at)["value"] == [-1 - 1 + 2 * -31]


def test_the_variance_of_a_matrix_in_r_is_refused():
    assert "covariance matrix" in invoke("grad", "y <- var(A)", "--at", A).stderr


def test_a_vector_squared_in_latex_has_a_note_unless_it_is_summed():
    (note,) = grad(r"\frac12 \mathbf{x}^2", X)["notes"]
    assert "squares each entry" in note["message"]
    assert not grad(r"x \sum_i x_i^2", X)["notes"] and not grad("x^2", X)["notes"]


@pytest.mark.parametrize(
    ("text", "at", "words", "place"),
    [
        ("1 + W @ x", "W=[[1,2,3],[4,5,6]],x=[1,2]", "2×3 and a vector of 2", "W @ x"),
        ("sum(x + y)", "x=[1,2],y=[1,2,3]", "a vector of 2 and a vector of 3", "x + y"),
        ("det(x)", X, "square", "det(x)"),
        ("sum(A*x)", AX, "ambiguous", "A*x"),
        ("A^2", A, "ambiguous", "A^2"),
        ("x/A", AX, "ambiguous", "x/A"),
        ("|x|", X, "norm", "|x|"),
        ("softmax(A)", A, "axis", "softmax(A)"),
        ("var(x)", X, "ddof", "var(x)"),
        ("sum(A, 1)", A, "MATLAB", "sum(A, 1)"),
        ("norm(A, 2)", A, "does not have this norm", "norm(A, 2)"),
        ("sum(x, color=1)", X, "does not take", "sum(x, color=1)"),
        ("sum(x, p=1)", X, "does not take", "sum(x, p=1)"),
        ("mean(A, 0, 0, 0, 0)", A, "does not take", "mean(A, 0, 0, 0, 0)"),
        ("A.sum(0, axis=1)", A, "does not take", "A.sum(0, axis=1)"),
        ("hypot(x)", X, "2 or more", "hypot(x)"),
        ("trace(I)*det(A)", A, "its size", "trace(I)"),
        ("y <- x[1:n-1]", "x=[1,2],n=2", "ambiguous", "1:n-1"),
        ("y <- sum(A)*A[2]", A, "number of subscripts", "A[2]"),
        ("Length[A]", A, "ambiguous", "Length[A]"),
        ("Tr[A A]", A, "ambiguous", "A A"),
        ("np.matrix(A)*A", A, "ambiguous", "np.matrix(A)*A"),
        ("x[5] + sum(x)", X, "outside", "x[5]"),
        ("x(0) + x(3)", X, "outside", "x(0)"),
        ("x[t]", "x=[1,2],t=0.5", "whole number", "x[t]"),
        ("[[1, t], [2]] @ x", "x=[1,2],t=1", "one length", "[[1, t], [2]] @ x"),
        ("y' + y", "y=1", "transpose of a scalar", "y'"),
        ("f(t) = f(t - 1); f(2*t)", "t=1", "recursion", "f"),
        ("f(a, b) = a*b; f(2*t)", "t=1", "takes a, b", "f(2*t)"),
        (r"\sum_{k=1}^{\infty} t^k", "t=0.5", "infinite", r"^{\infty}"),
        (r"\sum_{k=1}^{1000000000} t^k", "t=0.5", "would pass", r"\sum_{k=1}^{1000000000} t^k"),
        ("ones(10^9)*t", "t=1", "too large", "ones(10^9)"),
    ],
)
def test_a_refusal_names_the_cause_and_points_at_it(text, at, words, place):
    with pytest.raises(InputError, match=words) as caught:
        formula_task(text, [at])
    assert text[slice(*caught.value.span)] == place


def test_a_new_functions_name_is_still_a_variable():
    found = Formula("norm*det + mean(x + 1)").grad("norm=2,det=3,mean=4,x=1")
    assert (found["value"], found["jacobian"]) == ([14], [[3, 2, 2, 4]])


def test_an_indexed_sum_over_arrays_is_built_once():
    graph = formula_task(
        r"\sum_i (y_i - a x_i)^2", [f"a=2,x={list(range(500))},y={[1] * 500}"]
    ).graph
    assert len(graph.written) < 12


@pytest.mark.parametrize(
    ("text", "shapes", "true"),
    [
        ("a*sum(X)/m", "X=(m,n)", 21 / 2),
        ("trace(X.T @ X + a*eye(n))", "X=(m,n)", 3),
        ("trace(X X^T + a I)", "X=(m,n)", 2),
        ("a*trace(eye(n))", "x=n", 4),
    ],
)
def test_a_letter_of_a_shape_is_that_size(text, shapes, true):
    ((formula,),) = answer("grad", text, "--shape", shapes, "--wrt", "a")["jacobian"]
    assert grad(formula, "X=[[1,2,3],[4,5,6]],x=[1,2,3,4],a=1")["value"] == [true]
