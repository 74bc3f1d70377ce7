"""Each language's own table of operators, held against what Python or a C compiler computes."""

import shutil
import subprocess

import pytest

from adcli.diagnostics import InputError
from adcli.parser import read
from tests.parser.checks import check_graph, floats, in_python, values

AT = {"x": 1.7, "y": 0.6, "v": [3, 5]}
POINT = ["x=1.7, y=0.6, v=[3, 5]"]

# What is typed, what it means in its language, and whether a note says how it was read.
MEANINGS = [
    # MATLAB
    ("@(x) x^2^3", "(x**2)**3", True),
    ("@(x) -x^2 + 2^-x", "-(x**2) + 2**(-x)", False),
    ("@(v) v(1)^2 + 3*v(2)", "9 + 15", True),
    ("v(2)/v(1)", "5/3", True),
    ("@(x) ~x < 2", "(not x) < 2", False),
    ("@(x) x > 2 & y > 2 | y < 1", "1", False),
    ("@(x, y) atan2(y, x) + log(x) + 1/3", "atan2(y, x) + log(x) + 1/3", False),
    ("g = @(x) x^2; g(x) + 1", "x*x + 1", False),
    ("%pi is not used\nx", "x", False),
    ("syms x y real\nf = x^2^3*y", "(x**2)**3*y", True),
    # R
    ("z <- y*x^2", "y*x*x", False),
    ("z<-y*x^2", "y*x*x", True),
    ("x<-1", "x < -1", True),
    ("z <- -x^2^3 + 1/3", "-(x**8) + 1/3", False),
    ("z <- !x == 2", "not x == 2", False),
    ("z <- log(x, 10) + atan2(y, x)", "log10(x) + atan2(y, x)", False),
    ("g <- function(v) v[1]^2 + v[2]", "9 + 5", True),
    ("z <- 2L*x", "2*x", True),
    ("z <- log(2*(x + 1), base = y)", "log(2*(x + 1), y)", False),
    # Julia
    ("sum(abs2.(v)) + abs2(x)", "34 + x*x", False),
    ("1f-3*x + 2.5f0", "x/1000 + 2.5", True),
    ("log(2, x)", "log(2, x)", True),
    # Fortran
    ("1.0d-3*x", "x/1000", True),
    ("x/2.0D0**2", "x/4", True),
    ("z = -x**2**3.d0 ! a comment", "-(x**8)", True),
    ("z = 0.5_dp*v(2) + 6/3", "4.5", True),
    ("z = x &\n + y", "x + y", True),
    # C
    ("double z = 0.5f*x;", "x/2", True),
    ("double z = x^2;", "x*x", True),
    # Python
    ("np.sin(x)^2", "sin(x)**2", True),
    ("x and y", "1", True),
    # Excel
    ("=IF(ABS(x)>1;0,5*x;MAX(1,2;y))", "x/2", False),
    ("=x*(1 + 5%)^y", "x*1.05**y", False),
    ("$A$1 = x; 2*A$1", "2*x", False),
    ("=1 - x^2 + 2^-y + 1/3", "1 - x*x + 2**-y + 1/3", False),
    # Mathematica
    ("If[!x == 2, Sin[x], 0]", "sin(x)", False),
    ("-Sin[x]^2^3 + Log[2, y]", "-(sin(x)**8) + log2(y)", False),
    ("If[0 < x < 1, 1, Exp[y]]", "exp(y)", False),
    # Maxima, Scilab and Maple
    ("%pi*x^2", "pi*x*x", True),
    ("z = 2\n%e^x*z", "2*exp(x)", True),
    ("sin(%pi*x) /* half */ + 1/2", "sin(pi*x) + 0.5", False),
    ("log[10](x)", "log10(x)", True),
]

REFUSALS = [
    ("double z = pow(x, 1/3);", "0 (as in C) or 1.0/3"),
    ("z = pow(x, -(3+4)/2);", "-3 (as in C) or -7.0/2"),
    ("z = 2.d0*x**(3/2)", "1 (as in Fortran) or 3.0/2"),
    ("double z = 0 < x < 1;", "(0 < x) < 1 (as in C) or 0 < x and x < 1"),
    ("@(x) 0 < x <= 1", "(0 < x) <= 1 (as in MATLAB)"),
    ("=IF(0<x<1, x, 0)", "(0 < x) < 1 (as in Excel)"),
    ("@(x) 2^-x^2", "(2^-x)^2 or 2^(-x^2)"),
    ("x.^2 + y^2^3", "(y^2)^3 or y^(2^3)"),
    ("@(x) sum(x, 2)", "dimension"),
    ("np.sin(\n  x\n  % 2\n)", "`%`"),
    ("np.exp(2j*x)", "imaginary"),
    ("%i*x", "`%`"),
    ("0x10*y", "not a decimal"),
    ("z = x\nend", "nothing to close"),
]

DOUBTS = ["x^1/2", "exp(i*x)", "x mod y", "y == x^2", "z = x^2, x > 0", "x^2  (3)", "w^T*x", "2d-3"]
DOUBTS += [r"\Delta x", "max(x, -inf)", "u = x^2; u(x + 1)", "3x2 + 2x", "(\nx\n// 2\n)", "sin2x"]
DOUBTS += ["x & 1", "a*(1 - e^2)", r"x - e\sin x", r"\frac{dy}{dx} + y"]
DOUBTS += ["return 010*x;", "exp.(x) ÷ 2", "=a1+A1"]
DOUBTS += [r"G^0 + R T \ln Q", "x_A P_A^{0}", "V(1 - e^-t/τ)", "e^-x^2/2", "2^t/T", "2e-x"]
DOUBTS += ["pH = -log[H]", r"20 \log |H|", "E - 0.0592/n*log(Q)", "v*cos(45)", r"x + 2\,\mathrm{m}"]
DOUBTS += ["(S-K)^+ - c", r"\ln\left(1+\frac{r}{n}\right)^{n}", "3e−2x", "6.67 × 10−11 M"]
DOUBTS += [
    r"\sin(n+\frac12)x",
    "cos(a-b)t",
    "6.022 × 1023 n",
    "w^{[2]} x",
    r"-\frac{e^2}{4\pi\epsilon_0 r}",
]
DOUBTS += ["cos(90 - x)", "sin(360/365*n)", "sin(2*45)*x", "√x²+y²"]
DOUBTS += ["3x^2/3 - 2x", "Q = mcΔT", r"q\mathbf{r}/|\mathbf{r}|^3"]
DOUBTS += ["sum(exp(x.*theta),1)"]
DOUBTS += ["ln(x^2+1)^(1/2)", "T + 0.5555*(e - 10)", "exp(b*(x-e))", "=2*A2+3*A2B2"]
DOUBTS += ["x**1/3", "return 1/2*x;", "u = 2*v; v = [t, t^2]", r"u = \theta^2; θ = 2t"]


@pytest.mark.parametrize(("typed", "python", "is_noted"), MEANINGS)
def test_a_notation_keeps_its_meaning(typed, python, is_noted):
    graph, point, notes = read(typed, POINT)
    check_graph(graph)
    assert values(graph, **floats(point)) == pytest.approx(in_python(python, **AT), rel=1e-13)
    assert bool(notes) == is_noted


@pytest.mark.parametrize(("typed", "cause"), REFUSALS)
def test_what_a_language_would_read_otherwise_is_refused(typed, cause):
    with pytest.raises(InputError) as caught:
        read(typed)
    assert cause in caught.value.message


@pytest.mark.parametrize(("typed", "advice"), [("sind(x)", "radians"), ("np.sinc(x)", "sin(pi*x)")])
def test_a_near_name_is_not_offered_for_another_function(typed, advice):
    with pytest.raises(InputError) as caught:
        read(typed)
    assert advice in caught.value.help and "mean" not in caught.value.message


@pytest.mark.parametrize("typed", DOUBTS)
def test_a_doubtful_reading_has_a_note(typed):
    assert {note.kind for note in read(typed).notes} == {"reading"}


PLAIN = ["x^2^3 + 1/3 # double z = np.pi", "0 < x < 1", "2d-3", "x(x+1)", "x^0 + X^0.5", "e^x/2"]
PLAIN += ["pH = -log10(x)", "pH = -log(x, 10)", r"20\log_{10} x", "cos(45*x)", "1.010 + 1e-010"]
PLAIN += ["3e-2*x", "2 × 100 x", "2 × 10^-3 x", "ln(x)^2", r"\ln(x^2) + (x)^2", "x^+2"]


@pytest.mark.parametrize("typed", PLAIN)
def test_text_in_no_particular_language_has_no_note(typed):
    assert not read(typed, ["x=1, d=2"]).notes


@pytest.mark.parametrize(
    "body",
    ["x > 0 and x**2 or 0", "x and 2", "x or 2", "not x == 2", "-1 < x < 1", "-2**-x**2", "1/3"],
)
@pytest.mark.parametrize("x", [-1.5, 0.0, 0.5])
def test_python_means_what_python_computes(body, x):
    assert values(read(f"lambda x: {body}").graph, x=x) == pytest.approx(in_python(body, x=x))


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_c_means_what_a_compiler_computes(tmp_path):
    bodies = ["6/3*x", "x*1/2", "1./3*x", "!x == 2", "x && 2", "0 || x > 2 && 1", "atan2(x, 2)"]
    bodies += ["x > 2 ? 1 : x > 1 ? 2 : 3", "-pow(x, 2)*log(x)", "0.25f*x"]
    lines = "".join(f'printf("%.17g\\n", (double)({body}));' for body in bodies)
    source = f"#include <math.h>\n#include <stdio.h>\nint main(void) {{ double x = 1.7; {lines} }}"
    program = tmp_path / "table"
    subprocess.run(["cc", "-xc", "-", "-lm", "-o", program], input=source, text=True, check=True)
    printed = subprocess.run([program], capture_output=True, check=True).stdout.split()
    found = [values(read(f"double z = {body};").graph, x=1.7)[0] for body in bodies]
    assert found == pytest.approx(list(map(float, printed)))


def test_a_name_that_is_split_is_not_also_called_one_variable():
    (note,) = read("ΔH − TΔS", ["ΔH=4,T=300,ΔS=0.2"]).notes
    assert "T*ΔS" in note.message


def test_a_negative_subscript_under_a_sum_may_be_rs():
    (note,) = read("sum(x[-1]^2)", ["x=[1,2,6]"]).notes
    assert "in R it is all the others" in note.message
    assert not read("sum(x) + x[-1]", ["x=[1,2,6]"]).notes
