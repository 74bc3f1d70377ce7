"""Array code whose own language means something other than NumPy would."""

import math

import pytest

from adcli import Formula
from adcli.diagnostics import InputError
from adcli.parser import read
from tests.support.running import answer

A, X = "A=[[1,2],[4,3]]", "x=[1,2,3,4,5]"


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("x.where(x > 0, 0.1*x)", "x=[2,-10]", [2, -1]),
        ("x.polygamma(1)", "x=1", [math.pi**2 / 6]),
        ("A.amax(dim=1)", A, [2, 4]),
        ("np.max(A, 1)[0] + A.max(axis=1)[0]", A, [4]),
        ("u = max(1, 2); m = A.max(1); m*u", A, [4, 8]),
        ("torch.std(A, dim=0)", A, [math.sqrt(4.5), math.sqrt(0.5)]),
        ("A - np.var(A, axis=1, keepdims=True)", A, [0.75, 1.75, 3.75, 2.75]),
        ("A ./ var(A, dims=2)", "A=[[1,2],[5,3]]", [2, 4, 2.5, 1.5]),
        (r"u = K \ f", "K=2,f=6", [3]),
        ("stack([x .+ 0, 2x])", "x=[1,3]", [1, 2, 3, 6]),
        ("from scipy.linalg import cholesky\ncholesky(A @ A.T)", "A=[[2,0],[1,2]]", [2, 1, 0, 2]),
        ("log.(b, x)", "b=2,x=8", [3]),
        ("sum(x(1:5:2)**2)", X, [35]),
        ("sum(x(1:2:5).^2)", X, [35]),
        ("1.0d0*sum(A, dim=1)", A, [5, 5]),
    ],
)
def test_it_keeps_its_own_meaning(text, at, expected):
    assert answer("grad", text, "--at", at)["value"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["torch.max(A, 1)[0]", "A.min(dim=1)[0].mean()", "m, _ = torch.max(A, dim=1)\n2*m"]
)
def test_pytorchs_pair_is_not_taken_for_an_array(text):
    with pytest.raises(InputError, match="values and indices"):
        read(text, [A])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("torch.var(A, False)", "divisor"),
        ("torch.std(A, 1, True)", "divisor"),
        ("torch.var(A, unbiased=False)", "divisor"),
        ("sum(A .- Diagonal(A))", "diagonal matrix"),
        ("tf.linalg.diag(A)", "diagonal matrix"),
        ("torch.solve(A, A)", "right side first"),
        ("logdet(cholesky(A .+ 0))", "whole matrix"),
        (r"cholesky(A) \ A", "whole matrix"),
    ],
)
def test_a_call_with_another_meaning_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, [A])


def test_a_spaced_backslash_is_no_product_with_no_point():
    assert read(r"x = A \ b").graph.written.input_shapes == {"A": (3, 3), "b": (3,)}


def test_an_identity_that_is_read_as_a_scalar_has_a_note():
    assert "I is read as a scalar" in [note.message for note in read("x = (I − A)⁻¹d").notes]


def test_julias_linear_index_is_not_taken_for_a_row():
    with pytest.raises(InputError):
        Formula("A[2] .^ 2").grad(A)


@pytest.mark.parametrize(
    ("text", "plain", "at", "said"),
    [
        ("[a, b]*[b; a]", "[a, b]*[b, a]", "a=1,b=2", "row times a column"),
        ("u = -x*x;", "u = -x*x", X, "row times a column"),
        ("A ⋅ A", "A @ A", A, "Julia"),
        ("x'/x'", "x'./x'", X, "least-squares"),
        ("sum(A, dim=1)", "A.sum(dim=1)", A, "Fortran"),
        ("sum(x(1:2:5))", "sum(x(1:2:5).^2)", X, "first:step:last"),
    ],
)
def test_a_weak_sign_of_another_meaning_gives_a_note(text, plain, at, said):
    assert said in " ".join(note.message for note in read(text, [at]).notes)
    assert not read(plain, [at]).notes
