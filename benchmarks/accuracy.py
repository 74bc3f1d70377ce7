"""Correct digits of a derivative, for adcli and its peers, on formulas chosen to be hard.

Each peer gets the formula as a user would write it, with its own `exp`, `log` and so on. To be fair
to those that take doubles, every point and constant is one that a double holds exactly. The truth
is mpmath's numerical derivative at 1,500 digits, which shares nothing with any of them.
"""

import math

import casadi
import jax
import mpmath
import numpy
import sympy

import adcli

jax.config.update("jax_enable_x64", True)


def logistic_map(m, x):
    for _ in range(100):
        x = 3.875 * x * (1 - x)
    return x


# The text that adcli reads, the same function for the peers, and the point.
CASES = [
    ("x*sin(x) + log(x)", lambda m, x: x * m.sin(x) + m.log(x), "2.5"),
    ("tanh(x)", lambda m, x: m.tanh(x), "20"),
    ("(exp(x) - 1)/x", lambda m, x: (m.exp(x) - 1) / x, "2^-30"),
    ("(1 - cos(x))/x^2", lambda m, x: (1 - m.cos(x)) / x**2, "2^-12"),
    ("sin(x)/x", lambda m, x: m.sin(x) / x, "2^-20"),
    ("sqrt(x + 1) - sqrt(x)", lambda m, x: m.sqrt(x + 1) - m.sqrt(x), "2^40"),
    ("log(1 + exp(x))", lambda m, x: m.log(1 + m.exp(x)), "800"),
    ("x/sqrt(1 + x^2)", lambda m, x: x / m.sqrt(1 + x**2), "2^24"),
    ("x^3 - 3*x^2 + 3*x", lambda m, x: x**3 - 3 * x**2 + 3 * x, "1 + 2^-30"),
    ("z = x\n" + "z = 3.875*z*(1 - z)\n" * 100 + "z", logistic_map, "0.25"),
]
PEERS = ("adcli", "JAX", "CasADi", "SymPy, lambdified", "SymPy, exact")


def by_casadi(function, x):
    symbol = casadi.SX.sym("x")
    slope = casadi.gradient(function(casadi, symbol), symbol)
    return float(casadi.Function("slope", [symbol], [slope])(x))


def by_sympy(function, x):
    """Lambdified, and exact. Written out, the logistic map has 2^100 terms, so it gets neither."""
    if function is logistic_map:
        return None, None
    symbol = sympy.Symbol("x", real=True)
    slope = function(sympy, symbol).diff(symbol)
    with numpy.errstate(all="ignore"):
        lambdified = float(sympy.lambdify(symbol, slope, "numpy")(numpy.float64(x)))
    return lambdified, float(slope.subs(symbol, sympy.Rational(x)).evalf(17))


def correct_digits(got, truth):
    if got is None:
        return "not run"
    if not math.isfinite(got):
        return "NaN"
    error = abs((got - truth) / truth)
    return str(16 if got == float(truth) else max(0, min(15, math.floor(-mpmath.log10(error)))))


def rows():
    for text, function, at in CASES:
        found = adcli.Formula(text).grad(at)
        x = found["point"]["x"]
        with mpmath.workdps(1500):
            truth = mpmath.diff(lambda x, f=function: f(mpmath, x), mpmath.mpf(x))
        by_jax = float(jax.grad(lambda x, f=function: f(jax.numpy, x))(x))
        slopes = [found["jacobian"][0][0], by_jax, by_casadi(function, x), *by_sympy(function, x)]
        name = "100 steps of the logistic map" if function is logistic_map else f"`{text}`"
        yield [name, at, *(correct_digits(slope, truth) for slope in slopes)]
