"""SciPy's solvers inside a black box, against the closed forms of what they solve."""

import math
import re

import pytest

from tests.support.programs import kinds, written
from tests.support.running import answer, invoke

DECAY = """
from scipy.integrate import solve_ivp
def f(k):
    return solve_ivp(lambda t, y: -k * y, (0, 2), [1.0]{}).y[0, -1]
"""
LSODA = """
from scipy import integrate
def f(k):
    return integrate.odeint(lambda y, t: -k * y, [1.0], [0, 2])[-1, 0]
"""
ROOT = """
from scipy.optimize import brentq
def f(k):
    return brentq(lambda x: x**3 - k, -1e3, 1e3, xtol=1e-4)
"""
TINY_ROOT = """
from scipy.optimize import brentq
def f(k):
    return 1e9 * brentq(lambda x: (1e9 * x) ** 3 - k, 0, 1e-6)
"""
CONJUGATE_GRADIENTS = """
import numpy as np
from scipy.sparse.linalg import cg
def f(k):
    return cg(np.diag(np.linspace(k, k + 5, 99)), np.ones(99))[0][0]
"""
SLOPES = [
    (DECAY.format(""), "-2*exp(-2*k)", -2 / math.e),
    (DECAY.format(", rtol=1e-4, atol=[1e-7]"), "-2*exp(-2*k)", -2 / math.e),
    (TINY_ROOT, "1/(3*cbrt(k)^2)", 0.5 ** (-2 / 3) / 3),
    (CONJUGATE_GRADIENTS, "-1/k^2", -4),
    (LSODA, "-2*exp(-2*k)", -2 / math.e),
    (ROOT, "1/(3*cbrt(k)^2)", 0.5 ** (-2 / 3) / 3),
]


@pytest.mark.parametrize(("source", "slope"), [(source, x) for source, _, x in SLOPES])
def test_a_note_counts_the_digits_that_a_tolerance_leaves(tmp_path, source, slope):
    found = answer("grad", *written(tmp_path, source), "--at", 0.5)
    (note,) = (x["message"] for x in found["notes"] if x["kind"] == "reading")
    digits, tighter = re.search(r"about (\d+) digits .* it is (\S+)", note).groups()
    assert int(digits) == math.floor(-math.log10(abs(found["jacobian"][0][0] / slope - 1)))
    assert float(tighter) == pytest.approx(slope, rel=1e-6)


def test_a_tight_solver_has_no_such_note(tmp_path):
    question = written(tmp_path, DECAY.format(", rtol=1e-12, atol=1e-14"))
    assert kinds(answer("grad", *question, "--at", 0.5)) == ["estimated"]


@pytest.mark.parametrize(("source", "claim"), [(source, x) for source, x, _ in SLOPES])
def test_an_exact_sensitivity_is_not_wrong_but_a_slip_is(tmp_path, source, claim):
    question = "check", *written(tmp_path, source), "--at", 0.5, "--claim"
    assert invoke(*question, claim).exit_code in (0, 3)
    assert invoke(*question, f"1.05*{claim}").exit_code == 1


@pytest.mark.parametrize(("claim", "statuses"), [("1 + 0*c", (0, 3)), ("1.05 + 0*c", (1,))])
def test_a_minimizers_bias_refutes_no_claim(tmp_path, claim, statuses):
    source = """
from math import exp
from scipy.optimize import minimize_scalar
def f(c):
    return minimize_scalar(lambda p: (c - p) * exp(-p / 3), bounds=(0, 20)).x
"""  # the best price is c + 3
    question = *written(tmp_path, source), "--at", 3.07, "--assume", "0<c<10", "--claim", claim
    assert invoke("check", *question).exit_code in statuses


def test_a_linear_programs_kink_is_no_slope_of_0(tmp_path):
    source = """
    from scipy.optimize import linprog
    def f(b):
        return -linprog([-3, -2], A_ub=[[1, 1], [1, 3]], b_ub=[b, 6]).fun
    """
    options = *written(tmp_path, source), "--at"
    assert invoke("grad", *options, 6).exit_code == 3
    assert [answer("grad", *options, b)["jacobian"] for b in (5, 7)] == [[[3]], [[0]]]


def test_rounding_on_a_level_function_is_no_kink(tmp_path):
    source = """
    def f(a, b):
        return np.abs(np.fft.rfft(a * np.sin(np.pi * np.arange(8) / 4) + b))[1] ** 2
    """
    assert answer("grad", *written(tmp_path, source), "--at", "0.4,2")["jacobian"] == [[12.8, 0]]


def test_digits_that_a_tighter_minimizer_cannot_confirm_have_a_note(tmp_path):
    source = """
    from scipy.optimize import minimize_scalar
    def f(a):
        return minimize_scalar(lambda p: -p * np.exp(-p / a), bounds=(0, 20), method="bounded").x
    """
    found = answer("grad", *written(tmp_path, source), "--at", 1)
    assert found["jacobian"] == [[1]] or kinds(found) == ["estimated", "reading"]


def test_a_claim_may_use_an_argument_that_is_held_fixed(tmp_path):
    source = "from scipy.special import gammainc\ndef f(a, x): return gammainc(a, x)"
    question = *written(tmp_path, source), "--at", "a=2.5,x=3", "--wrt", "x", "--assume", "1<x<5"
    claims = "x^(a-1)*exp(-x)/gamma(a)", "x^a*exp(-x)/gamma(a)"
    assert [invoke("check", *question, "--claim", x).exit_code for x in claims] == [0, 1]


def test_the_class_ode_is_tightened_too(tmp_path):
    source = """
    from scipy.integrate import ode
    def f(k):
        solver = ode(lambda t, y: -k * y * y).set_integrator("vode")
        return solver.set_initial_value([1.0], 0).integrate(3.0)[0]
    """
    *_, note = answer("grad", *written(tmp_path, source), "--at", 1)["notes"]
    tighter = re.search(r"finer one it is (\S+)", note["message"])[1]
    assert float(tighter) == pytest.approx(-3 / 16, rel=1e-7)


def test_a_small_jump_in_a_black_box_has_a_note(tmp_path):
    source = """
    from scipy.ndimage import gaussian_filter1d
    def f(width):
        return gaussian_filter1d(np.sin(np.arange(40.0) / 3), width)[20]
    """  # its radius is int(4 * width + 0.5)
    question = "grad", *written(tmp_path, source), "--at"
    assert "jumps by" in answer(*question, 1.125)["notes"][-1]["message"]
    assert kinds(answer(*question, 1.2)) == ["estimated"]
