"""`adcli.grad` warns where the result moves through a comparison, and nowhere else."""

import math
import re
import warnings

import numpy as np
import pytest
from scipy.optimize import brentq, fsolve
from scipy.spatial.distance import cdist
from scipy.stats import norm, ttest_1samp

import adcli


def kepler(mean, tolerance=1e-12):
    low, high = 0.0, np.pi
    while high - low > tolerance:
        middle = (low + high) / 2
        low, high = (low, middle) if middle - 0.3 * np.sin(middle) > mean else (middle, high)
    return middle


def roots_by_signs(a):
    low, high = np.zeros(3), np.full(3, 4.0)
    for _ in range(40):
        middle = (low + high) / 2
        is_left = (low**2 - a) * (middle**2 - a) <= 0
        low, high = np.where(is_left, low, middle), np.where(is_left, middle, high)
    return np.sum(middle * a)


def newton(a, size=abs):
    x = 2.0
    while size(x * x - a) > 1e-12:
        x = (x + a / x) / 2
    return x


def fixed_point(a):
    x = 0.0
    while abs(x - a * np.cos(x)) > 1e-13:
        x = a * np.cos(x)
    return x


def stepping(a):
    k = 2.0
    while k * k > a:
        k -= 1e-3
    return k


def rocket(mass):
    speed = 0.0
    while mass > 60:
        speed, mass = speed + 300 / mass, mass - 0.13
    return speed


def one_pass_at_zero(a):
    r = 0 * a
    while True:
        r += (step := (3 * a - 2 * r - np.sin(r)) / 4)
        if abs(step) < 1e-4:
            return r


def exprel(x):
    return 1.0 if x == 0 else np.expm1(x) / x


def log_mean(a, b=10.0, log=np.log):
    return a if abs(a - b) < 1e-12 else (a - b) / log(a / b)


def agm(a, g=1.0):
    while abs((a := (a + g) / 2) - (g := np.sqrt((2 * a - g) * g))) > 1e-10:
        pass
    return a


def sparsemax(z):
    ranked, counts = np.sort(z)[::-1], np.arange(1, len(z) + 1)
    support = counts[1 + counts * ranked > np.cumsum(ranked)][-1]
    return np.maximum(z - (np.cumsum(ranked)[support - 1] - 1) / support, 0)


def interpolated(x, table=(0.0, 1.0, 4.0)):
    low, high = int(np.floor(x)), int(np.ceil(x))
    return table[low] + (x - low) * (table[high] - table[low])


CUT = {
    "outside the slopes of both sides": (lambda x: x if x > 0 else x / 2 if x else 0.0, 0.0),
    "two ties that are settled apart": (lambda z: sparsemax(z)[1], np.array([2.0, 1.0, 0.0])),
    "max and min of equal items": (lambda x: x.max() * x.min(), np.full(2, 2.0)),
    "a jump on the other side": (lambda x: -1.0 if x < 0 else 2 * x if x else 0.0, 0.0),
    "a special case on a pole": (lambda g: np.log(2) if g == 1 else 2 ** (1 - g) / (1 - g), 1.0),
    "a logarithmic pole": (lambda x: -20 * np.log10(abs(x - 0.5)) if x - 0.5 else 100, 0.5),
    "a guard on a square": (lambda x: 1.0 if x * x < 1e-20 else np.expm1(x) / x, 0.0),
    "a pole in a mean square": (
        lambda x: -10 * np.log10(error) if (error := np.mean((x - 0.5) ** 2)) else 100,
        np.full(2, 0.5),
    ),
    "0/0 made a number": (lambda x: np.sum(np.nan_to_num(x * x / x)), np.array([1.0, 0.0])),
    "deep inside a guard": (lambda x: 1.0 if abs(x) < 1e-6 else np.expm1(x) / x, 1e-9),
    "a guard at the domain's edge": (lambda x: 0 if x == 0 else 2 * math.exp(math.log(x)), 0.0),
    "the same, with None outside": (lambda x: 2 * x if x > 0 else None if x else 0.0, 0.0),
    "the same, with NaN outside": (lambda x: 0 if x == 0 else 2 * np.exp(np.log(x)), 0.0),
    "a special case that is off the limit": (lambda x: 0.0 if x == 0 else np.sin(x) / x, 0.0),
    "isclose": (lambda q: np.e if np.isclose(q, 1) else (2 - q) ** (1 / (1 - q)), 1.0),
    "allclose": (lambda x: 1.0 if np.allclose(x, 0) else np.expm1(x) / x, 0.0),
    "corners that cancel": (lambda x: np.maximum(x, 0) + np.log1p(np.exp(-abs(x))), 0.0),
    "on arrays": (lambda x: np.sum(np.maximum(x, 0) - abs(x) / 2), np.array([0.0, 1.0])),
    "bisection": (kepler, 1.0),
    "coarse bisection": (lambda m: kepler(m, 1e-5), 1.0),
    "bisection to three places": (lambda m: kepler(m, 1e-3), 1.0),
    "rounding to cents": (lambda x: round(x * x, 2), 1.2345678),
    "rounding by hand at 0": (lambda x: round(x * 1e6) / 1e6 + 3 * x, 0.0),
    "the same on arrays": (lambda x: np.sum(np.round(x * 1e3) / 1e3), np.zeros(2)),
    "NumPy's rounding": (lambda x: np.round(x * x * 1e6) / 1e6, 1.2345678),
    "a search in even steps": (stepping, 2.0),
    "a whole number of time steps": (rocket, 100.0),
    "a loop that ends at once at 0": (one_pass_at_zero, 0.0),
    "bisection beside a true slope": (lambda m: 3 * m + kepler(m), 1.0),
    "bisection on arrays": (roots_by_signs, np.array([2.0, 3.0, 5.0])),
    "newton that stops at once": (newton, 4.0),
    "the same by a norm": (lambda a: newton(a, lambda r: np.linalg.norm(np.stack([r, r]))), 4.0),
    "special case": (exprel, 0.0),
    "rounding": (lambda x: round(x * x, 6), 1.2345678),
    "a dict of inputs": (lambda p: p["a"] * kepler(p["m"]), {"a": 2.0, "m": 1.0}),
}
KINKS = {
    "one corner": (lambda x: np.maximum(x, 0), 0.0, 1),
    "a table's knot": (lambda x: np.interp(x, [0, 1, 2], [0, 3, 4]), 1.0, 1),
    "a tie in argmax": (lambda x: [x, 2 * x][np.argmax(np.stack([x, 2 * x]))], 0.0, 1),
    "a corner that rounding misses": (lambda x: abs(3 * x - 0.3), 0.1, 3),
    "eigenvalues that cross": (lambda x: np.linalg.eigvalsh(np.eye(2) * [1, 0] * x)[0], 0.0, 1),
    "the spread of equal numbers": (lambda x: np.std(0.1 + x * np.array([1, 0, -1])), 0.0, 0),
    "a kink behind a tiny jump": (lambda x: x if x <= 1 else 1 + 1e-8 + (x - 1) / 10, 1.0, 1),
    "a slight kink": (lambda x: 2 * x if x <= 0 else 2.0001 * x, 0.0, 2),
    "a slight jump": (lambda x: np.exp(x) if x <= 0 else 1.000001 * np.exp(x), 0.0, 1),
    "a corner at a rounded pi": (lambda x: abs(2 * np.sin(x)), np.pi, -2),
    "a tie in a sort": (lambda x: np.sort(np.stack([x, 2 * x]))[0], 0.0, 1),
    "the cut of arctan2": (lambda y: np.arctan2(y, -1.0), 0.0, -1),
    "the tip of a hypot": (lambda x: np.hypot(3 * x - 0.3, 0), 0.1, 3),
    "a singular value of 0": (lambda x: np.linalg.norm(np.diag(np.stack([1, x])), "nuc"), 0.0, 1),
    "a kink beside a large value": (lambda x: 6e6 + abs(x) / 1000, 0.0, 0),
    "a remainder that rounding keeps off 0": (lambda t: t % 0.1, 0.3, 1),
    "one abs": (lambda x: abs(x) + 2 * x, 0.0, 2),
    "between a floor and a ceiling at 0": (interpolated, 0.0, 0),
    "corners that add up": (lambda x: np.maximum(x, 0) + abs(x), 0.0, 1),
    "kink": (lambda x: x if x > 0 else 0.0, 0.0, 0),
    "between the slopes of both sides": (lambda x: x if x > 0 else -x if x else 0.0, 0.0, 0),
    "a kink that bends": (lambda x: x - 30 * x * x if x > 0 else 0.0, 0.0, 0),
    "a term that is skipped at 0": (lambda x: 5 + 2 * x if x > 0 else 5.0, 0.0, 0),
    "a factor that is guarded": (lambda x: (64 / x if x > 0 else 0) * x * x, 0.0, 0),
    "a limit at 0": (lambda x: 1 / 360 if x <= 0 else x / (1 - (1 + x) ** -360), 0.0, 0),
    "a limit at 1": (lambda x: np.log(x) / (x - 1) if x < 1 else 1.0, 1.0, 0),
}
WHOLE = {
    "a corner that is squared away": (lambda x: x + np.maximum(x, 0) ** 2, 0.0, 1),
    "a kink that is missed by a hair": (lambda x: x if x > 0 else x / 2, 1e-7, 1),
    "steep on both sides": (
        lambda x: 1 / (1 + np.exp(-1e3 * x)) if x <= 0 else 1 - 1 / (1 + np.exp(1e3 * x)),
        0.0,
        250,
    ),
    "lost digits nearby": (lambda x: (np.cos(x) - 1 + x * x / 2) / x**4 if x else 1 / 24, 0.0, 0),
    "a remainder that is used periodically": (lambda x: np.sin(x % (2 * np.pi)), 0.0, 1),
    "a whole number": (round, 2.2, 0),
    "a rounding beside the result": (lambda x: x + round(x, 1), 2.02, 1),
    "a slope that settles slowly": (lambda x: x**1.01 if x > 0 else 0.0, 0.0, 0),
    "a constant NaN": (lambda x: math.nan, 1.0, 0),
    "a jump nearby": (lambda x: x + (x >= 1), 1.000001, 1),
    "flat on both sides": (lambda x: x**3 if x > 0 else 2 * x**3, 0.0, 0),
    "special case with its slope": (lambda x: 1 + x / 2 if x == 0 else np.expm1(x) / x, 0.0, 0.5),
    "even special case": (lambda x: 1.0 if x == 0 else np.sin(x) / x, 0.0, 0),
    "lost beside a large term": (lambda x: 1e20 + max(x, 2 * x), 0.0, 1),
    "no value nearby": (lambda x: x if x >= 0 else [][0], 0.0, 1),
    "methods of Value": (lambda x: x.sin() if x >= 0 else x, 0.0, 1),
    "a floor with no jump": (lambda x: np.floor(x) + (x - np.floor(x)), 2.0, 1),
    "a choice among the inputs": (lambda x: [x, 2 * x][np.argmax(np.stack([x, 2 * x]))], 1.0, 2),
    "whole part": (lambda x: x * int(x), 2.5, 2),
}


@pytest.mark.parametrize(("function", "point"), CUT.values(), ids=CUT)
def test_a_slope_that_a_comparison_cuts_gets_a_warning_at_the_call(function, point):
    with (
        np.errstate(all="ignore"),
        pytest.warns(RuntimeWarning, match="differences of the function") as caught,
    ):
        adcli.grad(function)(point)
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize(
    "call",
    [
        lambda: adcli.hessian(kepler)(1.0),
        lambda: adcli.hessian(lambda x: 1 + x / 2 if x == 0 else np.expm1(x) / x)(0.0),
        lambda: adcli.hessian(exprel)(0.0),
        lambda: adcli.hessian(log_mean)(10.0),
        lambda: adcli.hessian(agm)(1.0),
        lambda: adcli.hessian(lambda x: x * x + abs(x))(0.0),
        lambda: adcli.hessian(lambda x: abs(x) ** 2)(0.0),
        lambda: adcli.grad(lambda x, t: np.sign(x) * max(abs(x) - t, 0), (0, 1))(0.0, 0.0),
        lambda: adcli.hessian(lambda s, b: s**b, (0, 1))(0.0, 1.0),
        lambda: adcli.jvp(kepler, (1.0,), (1.0,)),
        lambda: adcli.jacobian(lambda m: (m, kepler(m)))(1.0),
        lambda: adcli.grad(lambda m: (kepler(m), "aux"), has_aux=True)(1.0),
    ],
)
def test_every_transform_warns(call):
    with pytest.warns(RuntimeWarning, match="differences of the function"):
        call()


@pytest.mark.parametrize(
    "function",
    [
        lambda p: -np.sum(p[p > 0] * np.log(p[p > 0])),
        lambda p: sum(x * np.log2(3 * x) for x in p if x),
        lambda p: np.sum(p) + (p[2] ** 0.9 if p[2] > 0 else 0),
    ],
)
def test_a_term_that_is_dropped_where_its_slope_is_infinite_gets_a_warning(function):
    with np.errstate(all="ignore"), pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.grad(function)(np.array([0.5, 0.5, 0.0]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("function", "point", "slope"), WHOLE.values(), ids=WHOLE)
def test_a_tie_that_cuts_nothing_gets_none(function, point, slope):
    assert adcli.grad(function)(point) == slope


@pytest.mark.parametrize(("function", "point", "slope"), KINKS.values(), ids=KINKS)
def test_a_kink_at_a_test_keeps_its_branchs_slope_with_a_warning(function, point, slope):
    with pytest.warns(RuntimeWarning, match="its slope jumps"):
        assert adcli.grad(function)(point) == slope


@pytest.mark.filterwarnings("error")
def test_a_corner_that_leaves_the_hessian_right_gets_none():
    assert adcli.hessian(lambda x: x**2 + abs(x) ** 3)(0.0) == 2


@pytest.mark.filterwarnings("error")
def test_solvers_that_carry_their_slope_get_none():
    for a in np.linspace(0.1, 0.9, 40):
        assert adcli.grad(newton)(a) == pytest.approx(0.5 / np.sqrt(a))
        x, slope = adcli.value_and_grad(fixed_point)(a)
        assert slope == pytest.approx(np.cos(x) / (1 + a * np.sin(x)))


@pytest.mark.parametrize("rounding", [round, np.round])
def test_a_result_that_is_rounded_to_decimals_gets_a_warning(rounding):
    with pytest.warns(RuntimeWarning, match="only through round"):
        adcli.grad(lambda force: rounding(force / 6e6, 4))(1000.0)


@pytest.mark.parametrize(
    ("search", "name"),
    [
        (lambda a, grid: np.argmax(grid * np.exp(-a * grid)), "argmax"),
        (lambda a, grid: (abs(grid**2 - a)).argmin(), "argmin"),
        (lambda a, grid: np.searchsorted(grid**2, a), "searchsorted"),
    ],
)
def test_a_search_over_a_grid_gets_a_warning(search, name):
    grid = np.linspace(0, 5, 501)
    with pytest.warns(RuntimeWarning, match=f"only through {name}"):
        adcli.grad(lambda a: grid[search(a, grid)])(2.0)


def test_code_that_merely_branches_runs_once():
    runs = []

    def rectified(x):
        runs.append(x)
        return sum(y for y in np.sin(7 * x) if y > 0) + np.sum(np.where(x > 0.1, x, 0))

    for point in np.random.default_rng(0).normal(size=(20, 30)):
        adcli.grad(rectified)(point)
    assert len(runs) == 20


@pytest.mark.parametrize("passes", [30, 45, 100])
def test_the_height_of_a_peak_that_a_search_finds_has_a_count_of_digits(passes):
    def height(p):
        low, high = 0.0, 10.0
        for _ in range(passes):
            a, b = (2 * low + high) / 3, (low + 2 * high) / 3
            low, high = (a, high) if a * np.exp(-p * a) < b * np.exp(-p * b) else (low, b)
        return low * np.exp(-p * low)

    with pytest.warns(RuntimeWarning, match="bear out about") as caught:
        error = abs(adcli.grad(height)(0.7) * -math.e * 0.7**2 - 1)
    digits = int(re.search(r"about (\d+)", str(caught[0].message))[1])
    assert digits == pytest.approx(-math.log10(error), abs=1)


def test_a_hessian_warns_of_a_special_case_amid_code_that_cannot_be_traced():
    with pytest.warns(RuntimeWarning, match="cannot be traced"):
        adcli.hessian(log_mean)(10.0, log=math.log)


def test_a_hessian_warns_at_a_boundary_with_one_side_that_cannot_be_traced():
    with pytest.warns(RuntimeWarning, match="cannot be traced"):
        adcli.hessian(lambda x: x * x if x <= 0 else x * math.sqrt(x))(0.0)


def test_a_hessian_warns_of_such_a_case_at_the_edge_of_the_domain():
    def edged(a):
        return log_mean(a, log=math.log) if a <= 10 else math.sqrt(-1)

    with pytest.warns(RuntimeWarning, match="cannot be traced"):
        adcli.hessian(edged)(10.0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: adcli.grad(lambda x: x + (x >= 1))(1.0),
        lambda: adcli.grad(lambda a: (a + np.pi) % (2 * np.pi) - np.pi)(np.pi),
        lambda: adcli.grad(lambda a: np.sum(a % 2))(np.array([0.5, 2.0])),
        lambda: adcli.grad(lambda x: x - np.floor(x))(2.0),
        lambda: adcli.grad(lambda x: 100 * x[0] + int(x[1]) / 3)(np.array([1.0, 10.0])),
        lambda: adcli.grad(lambda x: np.sum(x * np.ceil(x)))(np.array([0.5, 2.0])),
        lambda: adcli.grad(lambda x: x * np.trunc(x))(-2.0),
        lambda: adcli.grad(lambda t: t * (3.8 if t < 30 else 2.2))(30.0),
        lambda: adcli.hessian(lambda x: x * x + (x if x > 0 else 0))(0.0),
    ],
)
def test_a_jump_at_the_point_gets_a_warning(call):
    with pytest.warns(RuntimeWarning, match="jumps at this point"):
        call()


@pytest.mark.parametrize("transform", [adcli.grad, adcli.hessian])
@pytest.mark.parametrize(("fallback", "factor"), [(1e10, 1), (math.nan, 1), (math.nan, None)])
def test_an_error_of_numpys_that_the_code_catches_gets_a_warning(transform, fallback, factor):
    def likelihood(x):
        try:
            density = norm.cdf(x)
        except TypeError:
            density = fallback
        return density * (factor or x)

    with pytest.warns(RuntimeWarning, match="on plain numbers the function gives another value"):
        transform(likelihood)(0.5)


@pytest.mark.parametrize("solve", [lambda f: brentq(f, 0, 5), lambda f: fsolve(f, [1.0])[0]])
def test_a_solver_in_c_raises_the_refusal_itself(solve):
    with pytest.raises(TypeError, match=r"SciPy.*--function"):
        adcli.grad(lambda a: solve(lambda r: r * r - a))(2.0)


def test_scipys_refusal_of_traced_numbers_names_the_way_out():
    with pytest.raises(TypeError, match="--function"):
        adcli.grad(lambda a: cdist(np.array([[a, 1.0]]), np.eye(2)).sum())(2.0)


def test_a_hessian_through_eigenvalues_that_only_rounding_parts_gets_a_warning():
    def entropy(rho):
        values = np.linalg.eigvalsh(rho)
        return -np.sum(values * np.log(values))

    with pytest.warns(RuntimeWarning, match="eigenvalues or singular values are equal"):
        adcli.hessian(entropy)(np.full((3, 3), 0.1) + np.eye(3) * 0.23)


@pytest.mark.parametrize(
    "function",
    [
        lambda w: np.tanh(sum(w[i] for i in np.nonzero(w)[0])),
        lambda w: np.sum(np.exp(w)) if np.all(w) else np.exp(w[0]) + 1,
        lambda w: 2.0 if np.array_equal(w, [0.1, 0]) else 2 + np.sum(w) - 0.1,
    ],
)
def test_numpys_own_tests_are_comparisons_too(function):
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.grad(function)(np.array([0.1, 0]))


def geometric_sum(q):
    try:
        return (1 - q**10) / (1 - q)
    except ZeroDivisionError:
        return 10.0


@pytest.mark.parametrize(
    ("derivative", "at"),
    [
        (adcli.grad(geometric_sum), 1.0),
        (adcli.grad(lambda x: 1.0 if np.isnan(y := x / np.expm1(x)) else y), 0.0),
        (adcli.grad(lambda x: y if (y := x / np.expm1(x)) == y else 1.0), 0.0),
        (adcli.grad(lambda p: np.nan_to_num(p * np.log(p))), 0.0),
        (adcli.hessian(lambda x: np.nan_to_num(np.sin(x) / x, nan=1.0)), 0.0),
    ],
)
def test_a_limit_that_replaces_a_failure_has_lost_its_derivative(derivative, at):
    with np.errstate(all="ignore"), pytest.warns(RuntimeWarning, match="may be wrong"):
        derivative(at)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        derivative(at + 0.5)


def test_a_pseudoinverse_has_a_pole_where_its_rank_rises():
    ones = np.ones((2, 2))
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.grad(lambda a: np.linalg.pinv(ones + a * np.eye(2))[0, 0])(0.0)
    with warnings.catch_warnings(action="error"):  # here it stays 1, and the entry is 1/(4a)
        assert adcli.grad(lambda a: np.linalg.pinv(a * ones)[0, 0])(2.0) == pytest.approx(-1 / 16)


def test_a_flight_of_whole_steps_has_a_warning():
    def distance(angle):
        x, y, vx, vy = 0.0, 0.0, 20 * np.cos(angle), 20 * np.sin(angle)
        while y >= 0:
            vy = vy - 0.01 * 9.81
            x, y = x + 0.01 * vx, y + 0.01 * vy
        return x

    with pytest.warns(RuntimeWarning, match="may be wrong"):
        assert adcli.grad(distance)(0.72) < 0  # the range itself still rises


@pytest.mark.parametrize(
    ("function", "at"),
    [
        (lambda x: x * x if type(x) in (int, float) else np.sum(x), 2.0),
        (lambda x: sum(set(x)), [1.0, 1.0, 4.0]),
        (lambda x: float(f"{x:.12g}") * x, 1.5),
    ],
)
def test_what_tells_a_traced_number_from_a_plain_one_has_a_warning(function, at):
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.grad(function)(at)


def test_a_type_or_a_text_that_changes_nothing_has_none():
    def square(x):
        return x * x + 0 * len(f"{x:.3f} {type(x)}")

    with warnings.catch_warnings(action="error"):
        assert adcli.grad(square)(3.0) == 6


def test_a_hessian_warns_where_all_candidates_tie_to_first_order():
    t = np.linspace(0, 1, 11)
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        assert adcli.hessian(lambda x: np.max(x * x * t * (1 - t)))(0.0) != 0.5


@pytest.mark.filterwarnings("error")
def test_a_straight_piece_of_a_table_has_no_curvature_and_no_warning():
    assert adcli.hessian(lambda x: np.interp(x, [0, 1, 2], [0, 3, 4]))(0.3) == 0


DRAWS = np.random.default_rng(0).standard_normal(5000)


@pytest.mark.parametrize("kept", [lambda z: z[z > 0], lambda z: np.where(z > 0, z + 9, 0)])
def test_a_monte_carlo_count_has_a_warning(kept):
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.grad(lambda mean, sd: np.mean(kept(mean + sd * DRAWS)), (0, 1))(0.5, 1.0)


def test_a_continuous_loss_over_many_rows_is_run_once():
    runs = []

    def pinball(a):
        runs.append(a)
        return np.mean(np.where(a < DRAWS, DRAWS - a, 0))

    assert adcli.grad(pinball)(0.3) == pytest.approx(-np.mean(DRAWS > 0.3))
    assert len(runs) == 1


@pytest.mark.parametrize(("transform", "true"), [(adcli.grad, 3), (adcli.hessian, 6)])
def test_a_value_that_is_cached_from_an_earlier_call_has_a_warning(transform, true):
    squares = []

    def cube(x):
        if not squares:
            squares.append(x * x)
        return squares[0] * x

    with warnings.catch_warnings(action="error"):
        assert transform(cube)(1.0) == true
    with pytest.warns(RuntimeWarning, match="kept from an earlier"):
        transform(cube)(1.0)


@pytest.mark.filterwarnings("error")
def test_a_loop_that_leaves_by_an_equality_has_not_run_out_of_passes():
    def heron(a):
        x = a
        while not ((y := (x + a / x) / 2) == x or abs(y - x) < 1e-15):
            x = y
        return y

    assert adcli.grad(heron)(2.0) == pytest.approx(8**-0.5)


def test_a_statistical_test_of_traced_numbers_names_the_way_out():
    with pytest.raises(TypeError, match="--function"):
        adcli.grad(lambda x: ttest_1samp(x, 0).statistic)(np.array([1.0, 2.0, 4.0]))


@pytest.mark.filterwarnings("error")
def test_a_mask_of_infinities_is_no_tie():
    runs, mask = [], np.array([0, -np.inf, -np.inf, 0])

    def best(x):
        runs.append(masked := x + mask)
        return x[np.argmax(masked)] + np.sum(np.exp(np.maximum(masked, mask)))

    assert adcli.grad(best)(np.array([-1.0, 5, 6, -2])).tolist() == [1, 0, 0, 0]
    assert len(runs) == 1
