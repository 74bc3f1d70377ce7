"""Loops that stop at a tolerance, against the derivatives of their limits."""

import math
import re
import runpy
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import adcli
from tests.support.programs import kinds, written
from tests.support.running import answer, invoke

SECANT = """
from scipy.optimize import newton
def f(x):
    return newton(lambda r: r * r - x, 1.0, tol=1e-5)
"""
HERON = """
def f(x):
    r = 1.0
    while abs(r * r - x) > {}:
        r = (r + x / r) / 2
    return r
"""
GUARD = """
import math
def f(x):
    return sum(1.0 if abs(k * x) < 1e-3 else math.sin(k * x) / (k * x) for k in (1e3, 1e-9)) + x
"""
STEPS = """
def f(x):
    t, y = 0.0, 1.0
    while t < 0.00095:
        t, y = t + x, y * (1 + x)
    return y
"""
ENDLESS = """
def f(x):
    r, step = x, x
    while not abs(step) < 1e-3 or abs(step) < 2e-4:
        step = step / 10
        r += step
    return r
"""


@pytest.mark.parametrize("text", [SECANT, HERON.format(1e-4)])
def test_the_note_counts_the_digits_that_the_limit_shares(tmp_path, text):
    found = answer("grad", *written(tmp_path, text), "--at", 2)
    digits = math.floor(-math.log10(abs(found["jacobian"][0][0] * 8**0.5 - 1)))
    assert kinds(found) == ["reading"]
    assert f"about {digits} digits of ∂y/∂x" in found["notes"][0]["message"]


SLOW = """
def f(x):
    r = 0.0
    while abs((step := 0.01 * (x * x - r))) > 1e-6:
        r += step
    return r
"""


def test_a_slow_iteration_is_further_off_than_its_last_step(tmp_path):
    found = answer("grad", *written(tmp_path, SLOW), "--at", 2)
    assert math.floor(-math.log10(1 - found["jacobian"][0][0] / 4)) == 4
    assert "about 4 digits" in found["notes"][0]["message"]


@pytest.mark.parametrize(("text", "x"), [(HERON.format(1e-14), 2), (GUARD, 1), (STEPS, 1e-4)])
def test_a_tight_loop_a_guard_and_a_short_time_have_no_such_note(tmp_path, text, x):
    assert "tolerance" not in str(answer("grad", *written(tmp_path, text), "--at", x)["notes"])


def test_a_loop_that_cannot_go_on_is_still_said_to_stop(tmp_path):
    found = answer("grad", *written(tmp_path, ENDLESS), "--at", 0.5)
    assert "its limit's may differ" in found["notes"][0]["message"]


@pytest.mark.parametrize("options", [("grad", "--tangent", 1), ("hessian",), ("taylor",)])
def test_other_questions_have_the_note(tmp_path, options):
    found = answer(*options, *written(tmp_path, HERON.format(1e-4)), "--at", 2)
    assert "stops at a tolerance" in str(found["notes"])


def test_a_streams_rows_have_the_note(tmp_path):
    question = *written(tmp_path, HERON.format(1e-4)), "--points", "-"
    done = invoke("grad", *question, stdin="x\n2\n2.01\n2.02\n")
    assert done.stdout.count("stops at a tolerance") == 3


@pytest.mark.parametrize(("claim", "status"), [("1/(2*sqrt(x))", 0), ("1.001/(2*sqrt(x))", 1)])
def test_a_claim_may_be_the_limits_but_no_further_off(tmp_path, claim, status):
    question = *written(tmp_path, HERON.format(1e-8)), "--at", 2, "--assume", "1.5<x<9"
    assert invoke("check", *question, "--claim", claim).exit_code == status


@pytest.mark.parametrize(
    ("claim", "status"),
    [("1/(2*sqrt(x))", 3), ("0.35355339", 3), ("1/(3*sqrt(x))", 1), ("0.5", 1)],
)
def test_a_loose_solver_neither_refutes_nor_confirms_its_limits_slope(tmp_path, claim, status):
    question = *written(tmp_path, HERON.format(1e-2)), "--at", 2, "--assume", "1.5<x<9"
    done = invoke("check", *question, "--claim", claim, "--format", "json")
    assert done.exit_code == status
    assert "solver's or grid's error" in done.stdout


KEPLER = """
from math import cos, sin
def f(e, m):
    x = m
    while abs(x - e * sin(x) - m) > 1e-7:
        x -= (x - e * sin(x) - m) / (1 - e * cos(x))
    return x
def implicit(e, m):
    x = f(e, m)
    return sin(x) / (1 - e * cos(x)), 1 / (1 - e * cos(x))
def slip(e, m):
    x = f(e, m)
    return sin(m) / (1 - e * cos(x)), 1 / (1 - e * cos(x))
"""


@pytest.mark.parametrize(("claim", "status"), [("implicit", 0), ("slip", 1)])
def test_a_point_where_the_solver_stops_at_once_refutes_no_claim(tmp_path, claim, status):
    flag, function = written(tmp_path, KEPLER)
    code = function.removesuffix("f") + claim
    options = "--at", "e=0.2,m=1.1", "--assume", "0<e<0.9", "--format", "json"
    done = invoke("check", flag, function, "--claim", code, *options)
    assert done.exit_code == status
    assert status or "a solver's error may explain" in done.stdout


def test_a_claim_that_overflows_around_a_series_is_not_wrong(tmp_path):
    source = """
import numpy as np
def series(x):
    term = total = 1.0
    for k in range(1, 99):
        term = term / (k * (2 + x * x / (1 + x * x)))
        total = total + term
        if abs(term) < 1e-6:
            return total
def f(x):
    return x * series(x)
def g(x):
    u = 2 + x * x / (1 + x * x)
    return np.exp(x) * np.exp(1 / u - x) * (1 - 2 * x * x / (u * (1 + x * x)) ** 2)
"""
    flag, function = written(tmp_path, source)
    done = invoke("check", flag, function, "--claim", function[:-1] + "g", "--at", 1)
    assert done.exit_code == 0
    assert "seems to overflow" in done.stdout + done.stderr


def test_a_long_chain_of_conditions_is_searched(tmp_path):
    body = "ok = x > 0\n    for k in range(2000): ok &= x > -k\n    return x * x if ok else x"
    found = answer("grad", *written(tmp_path, f"def f(x):\n    {body}"), "--at", 2)
    assert found["jacobian"] == [[4]]


HALVING = """
def area(a, b, tol):
    coarse, fine = (b - a) / (1 + a), (b - a) / (1 + (a + b) / 2)
    if abs(fine - coarse) < tol:
        return fine
    return area(a, (a + b) / 2, tol / 2) + area((a + b) / 2, b, tol / 2)
def f(x):
    return area(0, x, 0.009)
"""


@pytest.mark.parametrize(("text", "x"), [(HALVING, 0.5), (HERON.format("1e-4 * x"), 2e6)])
def test_a_tolerance_may_be_split_or_relative(tmp_path, text, x):
    assert "stops at a tolerance" in str(answer("grad", *written(tmp_path, text), "--at", x))


def test_the_note_counts_the_other_numbers_that_are_off(tmp_path):
    found = answer("hessian", *written(tmp_path, HERON.format(1e-4)), "--at", 2)
    assert "change 2 other numbers" in found["notes"][0]["message"]


BISECTION = """
import math
def f(x):
    low, high = 1e-9, 1.0
    for _ in range(60):
        mid = (low + high) / 2
        low, high = (mid, high) if mid < 1 - math.exp(-x * mid) else (low, mid)
    return mid
def slope(x):
    return f(x) * (1 - f(x)) / (1 - x * (1 - f(x)))
"""


def test_no_claim_is_wrong_against_a_bisections_zero(tmp_path):
    option, function = written(tmp_path, BISECTION)
    claim = "--claim", function.removesuffix("f") + "slope"
    done = invoke("check", option, function, *claim, "--at", 2.5, "--assume", "1<x<20")
    assert "could not be fully checked" in done.stdout


def test_a_claim_may_overflow_where_the_slope_underflows(tmp_path):
    text = "import numpy as np\ndef f(x, r):\n return x * np.exp(r) * np.exp(-r * r)\n"
    text += "def slope(x, r):\n return np.exp(r) * np.exp(-r * r)"
    option, function = written(tmp_path, text)
    claim = "--claim", function.removesuffix("f") + "slope"
    assert invoke("check", option, function, *claim, "--at", "1,1", "--wrt", "x").exit_code == 0


CAPPED = """
def f(x):
    r = 0.0
    for _ in range({}):
        step = 0.1 * (x - r)
        if abs(step) < 1e-15:
            break
        r += step
    return r
"""
BRAKING = """
def f(x):
    distance = 0.0
    while x > 1e-4:
        x = 0.98 * x - 0.03
        if x < 0:
            x = 0.0
        distance += x / 50
    return distance
"""
FLOORED = """
def f(x):
    volts = 90.0
    for _ in range(8):
        volts = 90 - 30 * x / max(1e-3, volts)
    return volts
"""
ROCKET = """
def f(x):
    speed, mass = 0.0, x
    while mass > 60:
        speed, mass = speed + 300 / mass, mass - 0.13
    return speed
"""


@pytest.mark.parametrize(
    ("text", "is_short"),
    [(CAPPED.format(50), True), (CAPPED.format(500), False), (BRAKING, False), (FLOORED, False)],
)
def test_a_loop_that_runs_out_of_passes_has_a_note(tmp_path, text, is_short):
    found = answer("grad", *written(tmp_path, text), "--at", 10)
    assert ("still above its tolerance" in str(found["notes"])) == is_short


MARKOV = """
import numpy as np
def f(x):
    p, step = np.array([0.5, 0.5]), np.array([[1 - x, x], [0.998, 0.002]])
    for _ in range(200):
        p, old = p @ step, p
        if np.allclose(p, old, rtol=0, atol=1e-12):
            break
    return p[0]
"""


def test_an_arrays_loop_may_run_out_of_passes_and_then_refutes_no_claim(tmp_path):
    question = *written(tmp_path, MARKOV), "--at", 0.99
    assert "still above its tolerance" in str(answer("grad", *question)["notes"])
    steady = -0.998 / (0.99 + 0.998) ** 2
    assert invoke("check", *question, "--claim", repr(steady)).exit_code == 3


def test_a_simulations_slope_between_its_steps_is_not_given_as_its_trend(tmp_path):
    done = invoke("grad", *written(tmp_path, ROCKET), "--at", 100, "--format", "json")
    assert re.search(r"about 2(e1|0|3)\b", done.stdout)  # 300 / 0.13 / 100 = 23


PROJECTILE = """
import math
def f(angle):
    x, y, vx, vy = 0.0, 0.0, 20 * math.cos(angle), 20 * math.sin(angle)
    while y >= 0:
        vy -= 0.01 * 9.81
        x, y = x + 0.01 * vx, y + 0.01 * vy
    return x
"""


@pytest.mark.parametrize("angle", [0.769, 0.785, "pi/4"])
def test_a_trend_of_0_is_found_at_the_maximum(tmp_path, angle):
    found = answer("grad", *written(tmp_path, PROJECTILE), "--at", angle)
    assert found["jacobian"][0][0] < -30
    assert abs(float(re.search(r"is about (\S+):", str(found["notes"]))[1])) < 4


def test_a_trend_is_found_near_its_own_maximum(tmp_path):
    found = answer("grad", *written(tmp_path, PROJECTILE), "--at", 0.72)
    trend = float(re.search(r"is about (\S+):", str(found["notes"]))[1])
    assert found["jacobian"][0][0] < 0
    assert trend == pytest.approx(800 * math.cos(2 * 0.72) / 9.81, rel=0.3)


@pytest.mark.parametrize(
    ("size", "said"), [(501, "is about 0:"), (51, "in steps"), (71, "in steps")]
)
def test_a_staircase_is_noted_where_it_cancels_the_smooth_term(tmp_path, size, said):
    source = f"""
import numpy as np
def f(a):
    x = np.linspace(0, 5, {size})
    return a + x[np.argmax(x * np.exp(-a * x))]
"""  # it stands for a + 1/a, whose slope is 0 at 1
    assert said in str(answer("grad", *written(tmp_path, source), "--at", 1)["notes"])


def test_each_interval_of_an_adaptive_rule_adds_its_error(tmp_path):
    source = """
import math
def f(a, low=0.0, high=1.0):
    def rule(p, q):
        return (q - p) * (math.exp(a * p) + math.exp(a * q)) / 2
    middle = (low + high) / 2
    halves = rule(low, middle) + rule(middle, high)
    if abs(halves - rule(low, high)) < 1e-7:
        return halves
    return f(a, low, middle) + f(a, middle, high)
"""
    found = answer("grad", *written(tmp_path, source), "--at", 1)
    digits = int(re.search(r"about (\d+) digits", str(found["notes"]))[1])
    assert digits <= -math.log10(abs(found["jacobian"][0][0] - 1))  # the integral of x e^x is 1


def test_many_small_kinks_have_a_curvature(tmp_path):
    found = answer("hessian", *written(tmp_path, BRAKING), "--at", 10)
    assert found["hessian"] == [[[0]]]
    assert "∂²y/∂x² is about 0.01" in str(found["notes"])


def test_no_claim_is_right_only_by_where_a_bisection_is_stuck(tmp_path):
    question = *written(tmp_path, BISECTION), "--at", 0.5, "--claim", "0*x"
    assert "could not be fully checked" in invoke("check", *question).stdout


def pagerank(d, is_close):
    links, ranks = np.array([[0, 0.5, 1], [0.5, 0, 0], [0.5, 0.5, 0]]), np.ones(3) / 3
    while not is_close(new := (1 - d) / 3 + d * (links @ ranks), ranks):
        ranks = new
    return ranks[0]


def heron(x, is_close):
    old, new = x, 4 * x
    while not is_close(new, old):
        old, new = new, (new + x / new) / 2
    return new


def by_halving(x, _):
    halvings = 0
    while abs(x) > 1e-4:
        x, halvings = x / 2, halvings + 1
    return (1 + x + x**2 / 2 + x**3 / 6) ** 2**halvings


def within(tolerance):
    return lambda a, b: np.linalg.norm(a - b) < tolerance


PAGERANK_SLOPE = 2 / 3 / 2.85**2  # the first rank is 2(1 + d) / (3(2 + d))


@pytest.mark.parametrize("is_close", [np.allclose, within(1e-3), within(1e-8)])
def test_the_library_warns_of_a_slope_that_has_not_settled(is_close):
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        slope = adcli.grad(pagerank)(0.85, is_close)
    assert 1e-9 < abs(slope / PAGERANK_SLOPE - 1) < 0.1


@pytest.mark.parametrize(
    ("f", "is_close", "slope"),
    [
        (pagerank, within(1e-13), PAGERANK_SLOPE),
        (heron, np.isclose, 0.5 / math.sqrt(0.85)),
        (by_halving, None, math.exp(0.85)),
        (lambda x, _: sum(p**2 for p in (x * 2, x * 1, x - 0.85) if p > 1e-12), None, 8.5),
    ],
)
def test_it_says_nothing_of_one_that_has(f, is_close, slope):
    with warnings.catch_warnings(action="error"):
        assert adcli.grad(f)(0.85, is_close) == pytest.approx(slope, rel=1e-9)


def test_a_hessian_is_not_blamed_for_its_neighbours_loops():
    def anomaly(mean, e):
        angle = mean
        while abs(residual := angle - e * np.sin(angle) - mean) > 1e-10:
            angle = angle - residual / (1 - e * np.cos(angle))
        return angle

    with warnings.catch_warnings(record=True, action="always") as caught:
        found = adcli.hessian(anomaly, (0, 1))(1.0, 0.3)
    assert found[0][0] == pytest.approx(-0.37445325532540397, rel=1e-12)
    assert not caught


COLEBROOK = """
def f(x):
    old = 0.02
    while True:
        new = (-2 * np.log10(x / 3.7 + 2.51 / (1e5 * np.sqrt(old)))) ** -2
        if abs(new - old) < 1e-8:
            return new
        old = new
"""


def test_a_loop_that_never_ends_beside_the_point_costs_no_answer(tmp_path):
    found = answer("grad", *written(tmp_path, COLEBROOK), "--at", 0)
    assert found["jacobian"][0][0] == pytest.approx(5.422023214, rel=1e-5)
    f = runpy.run_path(tmp_path / "model.py")["f"]
    with pytest.warns(RuntimeWarning, match="stops early"), ThreadPoolExecutor() as pool:
        slopes = [adcli.grad(f)(0.0), pool.submit(adcli.grad(f), 0.0).result()]
    assert slopes == pytest.approx([5.422023214] * 2, rel=1e-5)


def test_a_linear_iteration_is_no_range_reduction():
    def fixed_point(a):
        x = 0.0
        while abs((new := x / 2 + a) - x) > 1e-3:
            x = new
        return new

    with pytest.warns(RuntimeWarning, match="tolerance"):
        assert adcli.grad(fixed_point)(2.0) != pytest.approx(2, rel=1e-6)


def test_an_item_that_rests_for_a_pass_has_not_converged(tmp_path):
    source = """
import numpy as np
def f(d):
    links, rank = np.array([[0, 0, 1], [0.5, 0, 0], [0.5, 1, 0]]), np.ones(3) / 3
    while np.abs((new := d * (links @ rank) + (1 - d) / 3) - rank).sum() > 1e-9:
        rank = new
    return rank[2]
"""  # the limit is (1 + d)(2 + d) / (3(2 + 2d + d²))
    question = *written(tmp_path, source), "--at", 0.85
    assert "stops at a tolerance" in str(answer("grad", *question)["notes"])
    assert invoke("check", *question, "--claim", "0.021772283010280162").exit_code == 0


@pytest.mark.parametrize("square", [lambda g: g @ g, lambda g: np.sum(g**2)])
def test_a_squared_residual_leaves_half_its_digits(square):
    def descent(a):
        w = np.zeros(2)
        while square(g := (1 + a) * w - np.array([1.0, 2.0])) > 1e-12:
            w = w - 0.1 * g
        return w[0]

    with pytest.warns(RuntimeWarning, match="tolerance"):
        assert adcli.grad(descent)(1.0) != pytest.approx(-1 / 4, rel=1e-8)


def test_one_inputs_settled_slope_does_not_hide_anothers():
    def variance(q, r):
        p = 1.0
        while abs((new := (p + q) * r / (p + q + r)) - p) >= 1e-10:
            p = new
        return new

    with pytest.warns(RuntimeWarning, match="tolerance"):
        slope, _ = adcli.grad(variance, argnums=(0, 1))(0.1, 1.0)
    assert slope != pytest.approx(((0.1 + 2) / math.sqrt(0.1**2 + 0.4) - 1) / 2, rel=1e-9)


def test_a_loop_may_test_one_thing_and_return_another():
    def eigenvector(a):
        matrix, v, old = np.array([[3 + a, 1], [1, 3]]), np.ones(2), 0
        while abs((new := np.linalg.norm(matrix @ v)) - old) > 1e-6 * new:
            v, old = matrix @ v / new, new
        return v[0] / v[1]

    with pytest.warns(RuntimeWarning, match="tolerance") as caught:
        slope = adcli.grad(eigenvector)(0.5)
    error = abs(slope / (0.5 + 0.25 / math.sqrt(4.25)) - 1)  # of a/2 + sqrt(1 + a²/4)
    assert f"about {math.floor(-math.log10(error))} digit" in str(caught[0].message)


def test_the_library_warns_of_an_adaptive_rule():
    def integral(a, low=0.0, high=1.0):
        middle = (low + high) / 2
        first, mid, last = (np.exp(a * x) * (high - low) / 2 for x in (low, middle, high))
        if abs((halves := first / 2 + mid + last / 2) - (first + last)) < 1e-6:
            return halves
        return integral(a, low, middle) + integral(a, middle, high)

    with pytest.warns(RuntimeWarning, match="about 4 digits"):
        assert 1e-5 < adcli.grad(integral)(1.0) - 1 < 1e-4


def test_one_newton_step_settles_no_second_derivative():
    def anomaly(mean):
        angle = mean
        while abs(residual := angle - np.sin(angle) / 2 - mean) > 1e-8:
            angle = angle - residual / (1 - np.cos(angle) / 2)
        return angle

    with pytest.warns(RuntimeWarning, match="no digit"):
        assert adcli.hessian(anomaly)(1e-4) != pytest.approx(-8e-4, rel=0.1)


@pytest.mark.filterwarnings("error")
def test_a_guard_and_a_time_step_are_no_tolerances():
    def sincs(x):
        return sum(1 if abs(k * x) < 1e-3 else np.sin(k * x) / (k * x) for k in (1, 1e-14))

    def travel(x):
        position, energy = 0 * x, 0.0
        while position < 0.0555:
            position, energy = position + 0.01 * x, energy + x * x
        return energy

    assert adcli.grad(sincs)(2.0) == pytest.approx(math.cos(2) / 2 - math.sin(2) / 4)
    assert adcli.grad(travel)(1.0) == 12


@pytest.mark.parametrize("rounding", [round, np.round])
def test_a_loop_may_stop_when_two_passes_round_alike(rounding):
    def nested_root(a):
        x = 1.0 + 0 * a
        while rounding(new := np.sqrt(a + x), 6) != rounding(x, 6):
            x = new
        return new

    with pytest.warns(RuntimeWarning, match="tolerance"):
        assert adcli.grad(nested_root)(2.0) != pytest.approx(1 / 3, rel=1e-8)


def test_the_library_sees_the_tolerance_of_scipys_secant_method(tmp_path):
    written(tmp_path, SECANT)
    with pytest.warns(RuntimeWarning, match="tolerance"):
        slope = adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(2.0)
    assert slope != pytest.approx(8**-0.5, rel=1e-9)


def test_a_slow_loop_over_an_array_goes_on_for_more_than_one_pass():
    def relaxed(a):
        x = np.zeros(2) * a
        while not np.allclose(new := x + 0.01 * (a * a - x), x, rtol=0, atol=1e-6):
            x = new
        return x[0]

    with pytest.warns(RuntimeWarning, match="about 4 digits"):
        assert 1e-5 < 1 - adcli.grad(relaxed)(2.0) / 4 < 1e-4


@pytest.mark.parametrize(("passes", "warnings_"), [(20, ["runs out of passes"]), (200, [])])
def test_the_library_warns_of_a_loop_that_runs_out_of_passes(passes, warnings_):
    def dottie(a):
        x = 0.0
        for _ in range(passes):
            if abs((new := a * np.cos(x)) - x) < 1e-13:
                break
            x = new
        return x

    with warnings.catch_warnings(record=True, action="always") as caught:
        adcli.grad(dottie)(1.0)
    assert [re.search("runs out of passes|$", str(x.message))[0] for x in caught] == warnings_


@pytest.mark.filterwarnings("error")
def test_a_tolerance_of_0_overflows_nothing():
    bounds = np.array([0, 1e-8])
    assert adcli.grad(lambda a: np.sum(np.where(a * np.ones(2) < bounds, 0, a)))(50.0) == 2


FLASH = """
def f(z):
    k, v = np.array([1.5, 0.5]), 0.5
    for _ in range(50):
        t = np.array([z, 1 - z]) * (k - 1) / (1 + v * (k - 1))
        v += (step := t.sum() / np.sum(t * (k - 1) / (1 + v * (k - 1))))
        if abs(step) < 1e-8:
            return np.clip(v, 0, 1)
"""


@pytest.mark.parametrize(("z", "has_note"), [(0.5, True), (0.6, False)])
def test_a_last_residual_may_hide_a_kink(tmp_path, z, has_note):
    found = answer("grad", *written(tmp_path, FLASH), "--at", z)
    assert any("may be a kink" in note["message"] for note in found["notes"]) == has_note


def test_the_library_warns_inside_a_guard_that_stands_in_for_a_formula():
    with pytest.warns(RuntimeWarning, match="narrow guard"):
        assert adcli.grad(lambda p: 1.0 if p < 1e-2 else np.tanh(p) / p)(4e-3) == 0


@pytest.mark.filterwarnings("error")
def test_a_dead_band_stands_in_for_nothing():
    assert adcli.grad(lambda v: 0.0 if v < 1e-2 else 3 * v)(4e-3) == 0


DIODE = """
def f(v):
    i = 0.0
    while abs(r := 1e-14 * (np.exp((v - 10 * i) / 0.025) - 1) - i) >= 1e-12:
        i += r / (1 + 4e-12 * np.exp((v - 10 * i) / 0.025))
    return i
"""


def test_a_first_guess_that_stands_over_a_wide_range_has_a_note(tmp_path):
    found = answer("grad", *written(tmp_path, DIODE), "--at", 0.05)
    assert "no digit of ∂y/∂v" in found["notes"][0]["message"]
    with pytest.warns(RuntimeWarning, match="no digit"):
        adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(0.05)


def test_a_slope_that_differences_replace_has_no_note_on_its_loop(tmp_path):
    mean = """
    def f(a, b):
        while abs(a - b) > 1e-14:
            a, b = (a + b) / 2, math.sqrt(a * b)
        return a
    """
    found = answer("grad", *written(tmp_path, mean), "--at", "2,2")
    assert (found["jacobian"], set(kinds(found))) == ([[0.5, 0.5]], {"mismatch"})


def test_a_loop_may_meet_its_tolerance_on_its_last_pass(tmp_path):
    halving = """
    def f(a):
        x = 0.0
        for _ in range(21):
            if abs((new := (x + a * a) / 2) - x) < 5e-7:
                break
            x = new
        return x
    """
    (note,) = answer("grad", *written(tmp_path, halving), "--at", 1)["notes"]
    assert "about 6 digits" in note["message"]
    with pytest.warns(RuntimeWarning, match="about 6 digits"):
        adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(1.0)


def test_the_library_warns_at_the_centre_of_a_wide_guard():
    def sideways(v, w):
        return v * np.sin(0.3) if abs(w) < 0.01 else v / w * (np.cos(0.3) - np.cos(0.3 + w))

    with pytest.warns(RuntimeWarning, match="may be wrong"):
        assert adcli.grad(sideways, (0, 1))(1.0, 0.0)[1] == 0  # not cos(0.3)/2


def test_check_takes_no_point_at_which_the_code_underflows(tmp_path):
    values = """
    def f(g, r):
        v = [0.0, 0.0]
        while True:
            delta = 0
            for s in range(2):
                old, v[s] = v[s], r * (s + 1) + g * v[1 - s]
                delta = max(delta, abs(old - v[s]))
            if delta < 1e-6:
                return v[0]
    """
    claim = "--claim", "2*r*(1 + g + g^2)/(1 - g^2)^2, (1 + 2*g)/(1 - g^2)"
    options = "--at", "g=0.9,r=1", "--assume", "0<g<0.95"
    assert invoke("check", *written(tmp_path, values), *claim, *options).exit_code != 1


POISSON = """
def f(mean):
    k, p, mass, total = 0, np.exp(-mean), 0.0, 0.0
    while mass < 0.9999:
        mass, total = mass + p, total + k * k * p
        k, p = k + 1, p * mean / (k + 1)
    return total
"""


def test_a_bound_just_short_of_1_is_a_tolerance(tmp_path):
    question = *written(tmp_path, POISSON), "--at", 2
    (note,) = answer("grad", *question)["notes"]
    assert "about 2 digits" in note["message"]
    assert invoke("check", *question, "--claim", "5.000").exit_code == 3
    with pytest.warns(RuntimeWarning, match="about 2 digits"):
        assert adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(2.0) != pytest.approx(5)


@pytest.mark.parametrize("test", ["abs(new - t) < 0.5", "100 * abs((new - t) / t) < 0.1"])
def test_a_tolerance_may_be_in_units_or_in_percent(tmp_path, test):
    outlet = f"""
    def f(inlet):
        t = inlet
        while True:
            new = inlet + 2e5 / (1000 + 0.45 * (inlet + t))
            if {test}:
                return new
            t = new
    """
    (note,) = answer("grad", *written(tmp_path, outlet), "--at", 350)["notes"]
    assert "about 4 digits" in note["message"]  # 0.909703 for 0.909773
    with pytest.warns(RuntimeWarning, match="about 4 digits"):
        adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(350.0)


def test_a_coarse_golden_section_search_has_a_note(tmp_path):
    search = """
    def f(k):
        cost, a, b = lambda x: k * x + 1 / x, 0.1, 5.0
        while b - a > 1e-3:
            c, d = b - 0.6180339887 * (b - a), a + 0.6180339887 * (b - a)
            a, b = (a, d) if cost(c) < cost(d) else (c, b)
        return cost((a + b) / 2)
    """
    found = answer("grad", *written(tmp_path, search), "--at", 1)
    assert found["jacobian"][0][0] != pytest.approx(1, rel=1e-4)
    assert found["notes"][0]["message"].endswith("the slope is about 1")


def test_a_loops_note_stays_beside_a_mismatch_in_another_input(tmp_path):
    source = DIODE.replace("f(v)", "f(v, w)").replace("return i", "return i + 1e-12 * round(w, 4)")
    notes = answer("grad", *written(tmp_path, source), "--at", "0.05,1")["notes"]
    assert "no digit of ∂y/∂v" in notes[0]["message"]
    assert notes[1]["kind"] == "mismatch"


UNSETTLED = """
def f(r):
    x = 0.5
    for _ in range(100):
        new = {}
        if abs(new - x) < {}:
            break
        x = new
    return x
"""


@pytest.mark.parametrize(
    ("update", "tolerance", "r", "limits_slope"),
    [("100 + r * x", 0.5, 0.99, 1e6), ("r * x * (1 - x)", 1e-8, 3.2, 3.2**-2)],
)
def test_a_loose_or_a_cycling_loop_may_run_out_too(tmp_path, update, tolerance, r, limits_slope):
    question = *written(tmp_path, UNSETTLED.format(update, tolerance)), "--at", r
    assert "still above its tolerance" in str(answer("grad", *question)["notes"])
    assert invoke("check", *question, "--claim", limits_slope).exit_code == 3
    with pytest.warns(RuntimeWarning, match="runs out of passes"):
        adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(r)


@pytest.mark.filterwarnings("error")
def test_a_guard_that_is_never_met_is_no_tolerance(tmp_path):
    text = "def f(x): return sum(1 / (k*x - x*x) for k in range(9, 40) if abs(k*x - x*x) > 1e-9)"
    assert not answer("grad", *written(tmp_path, text), "--at", 2)["notes"]
    assert adcli.grad(runpy.run_path(tmp_path / "model.py")["f"])(2.0) < 0


def test_a_slow_loop_whose_first_guess_stands_refutes_no_claim(tmp_path):
    text = """
    def f(a):
        p = 0.5
        while abs((new := p * (1 - a) + (1 - p) * 0.01) - p) > 1e-6:
            p = new
        return new
    """  # the limit is 0.01 / (a + 0.01)
    done = invoke("check", *written(tmp_path, text), "--at", 0.01, "--claim=-25")
    assert done.exit_code == 3
