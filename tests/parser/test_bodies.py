"""A function that is pasted whole means what it does in its own language, or is refused."""

import pytest

from adcli.diagnostics import InputError
from adcli.parser import read
from tests.support.running import answer

ROSENBROCK = [
    "fr <- function(x) { # Banana\n a <- x[1]\n b <- x[2]\n (1 - a)^2 + 100 * (b - a * a)^2\n}",
    "function(x, k = 2) { a <- x[1]; return(100 * (x[2] - a^2)^2 + (1 - a)^2) }",
    "static double f(const double a, double b)\n{\n double t = b - a*a; // gap\n"
    " return 100*t*t + pow(1 - a, 2);\n}",
    "function f(a, b) {\n const t = b - a*a;\n return 100*t*t + (1 - a)**2;\n}",
    "function y = f(x)\n% Banana\ny = 100*(x(2) - x(1)^2)^2 + (1 - x(1))^2;\nz = 3 % spare\nend",
    "function f(x::Vector)\n t = x[2] - x[1]^2\n 100t^2 + (1 - x[1])^2\nend",
    'import math\ndef f(a: float, b: float = 5.0) -> float:\n """It\'s "curved".\n\n a: x\n """\n'
    " return 100*(b - a**2)**2 + (1 - a)**2",
    "def f(a, b):\n '''Banana.'''\n return 100*(b - a**2)**2 + (1 - a)**2",
]


@pytest.mark.parametrize("text", ROSENBROCK)
def test_the_body_is_the_formula(text):
    at = "x=[-1.2,1]" if "(x" in text else "a=-1.2,b=1"
    found = answer("grad", text, "--at", at + ",k=2" * ("k =" in text), "--wrt", at[0])
    assert found["value"] == [24.2]
    assert found["jacobian"][0] == [-215.6, -88][: len(found["inputs"])]


def test_matlabs_results_are_the_outputs_in_their_order():
    found = answer("grad", "function [g, f] = two(x, y)\nf = x*y;\ng = x^2;", "--at", "2,3")
    assert (found["outputs"], found["jacobian"]) == (["g", "f"], [[4, 0], [3, 2]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f <- function(x) {\n z <- x^2\n exp(-z)\n}\nf(2)", "<- is inside a calculation"),
        ("f <- function(x) {\n x\n -x^2\n}", "several statements"),
        ("f <- function(x) {\n x; x^2 }", "several statements"),
        ("a <- b <- x^2", "<- is inside a calculation"),
        ("f <- function(x) {\n if (x > 0) return(1)\n exp(-x)\n}", "only set names and return"),
        ("function y = f(x)\ny = 0;\nfor k = 1:3\ny = y + x;\nend\nend", "only set names"),
        ("function y = f(x)\ny = x^2;\nreturn\nend", "only set names"),
        ("double f(double x) { double a; a = x*x; return a; }", "only set names"),
        ("double f(double x, int n) { return n/2*x; }", "parameters cannot be read"),
        ("double f(double x) { return 1/2*x; }", "as in C"),
    ],
)
def test_what_is_no_list_of_assignments_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "function F = g(x)\nF = zeros(2,1);\nF(2) = x(1)*x(2);\nF(1) = F(2) + x(2);\nend",
        "function F = g(x)\nF(1) = x(1)*x(2) + x(2);\nF(2) = x(1)*x(2);\nend",
        "def g(x):\n F = np.zeros(2)\n F[1] = x[0]*x[1]\n F[0] = F[1] + x[1]\n return F",
    ],
)
def test_a_body_may_fill_an_array(text):
    assert answer("grad", text, "--at", "x=[3,5]")["jacobian"] == [[5, 4], [5, 3]]


@pytest.mark.parametrize(
    "text",
    [
        "F = np.zeros(3)\nF[0] = x\nF[1] = x*x\nnp.mean(F)",
        "F = np.zeros(2)\nF[0] = x\nF[1] = F[1] + x\nF",
        "function F = g(x)\nF = zeros(2);\nF(1) = x;\nF(2) = x;\nend",
    ],
)
def test_zeros_that_are_used_are_not_dropped(text):
    with pytest.raises(InputError, match=r"cannot be changed|square matrix"):
        read(text, ["x=3"])


@pytest.mark.parametrize("item", ["F(2)", "F(end)"])
def test_another_subscript_of_a_filled_array_is_no_factor(item):
    with pytest.raises(InputError, match="item by item"):
        read(f"function y = g(x)\nF(1) = x;\ny = {item};\nend", ["x=3"])


def test_matlabs_parameter_with_no_shape_is_subscripted_and_not_multiplied():
    assert list(read("@(x) norm([x(1), x(2)])").graph.inputs) == ["x[0]", "x[1]"]


def test_matlabs_eye_is_no_array_of_inputs():
    assert answer("grad", "@(x) x*eye(2)")["inputs"] == ["x"]
