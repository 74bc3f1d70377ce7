"""Code that cannot be traced: every digit that `auto` prints must be right."""

import math
import random
from decimal import Decimal

import mpmath
import numpy as np
import pytest

from adcli.diagnostics import NoTape
from adcli.engines import Problem, Settings
from adcli.engines.auto import Auto
from adcli.graph.tape import black_box
from tests.support.programs import kinds, written
from tests.support.running import answer, invoke


def estimate(f, x):
    """The slope, and the bound on its error."""
    graph = black_box(["x"], ["y"], NoTape("opaque"))
    problem = Problem(graph, {"x": Decimal(x)}, ["x"], run=lambda point: [float(f(point["x"]))])
    result = Auto().differentiate(problem, Settings())
    return result.jacobian[0][0], result.errors[0][0]


SHAPES = [
    lambda m, x, k: m.sin(k * x),
    lambda m, x, k: m.exp(-k * x * x / (1 + x * x)) + 1000,
    lambda m, x, k: 1 / (1 + (k * x) ** 2),
    lambda m, x, k: m.log(k + x * x),
    lambda m, x, k: m.atan(k * (x - 1)) * x,
    lambda m, x, k: abs(x - 1) * k + m.tanh(x),
]
DEFECTS = [
    lambda y, x, size: y,
    lambda y, x, size: float(np.float32(y)),
    lambda y, x, size: round(y / size) * size,
    lambda y, x, size: y + size * random.Random(x).gauss(),
]


@pytest.mark.parametrize("defect", range(len(DEFECTS)))
def test_no_digit_is_wrong_and_most_slopes_are_given(defect):
    generator, given = random.Random(defect), 0
    for _ in range(150):
        shape, k = generator.choice(SHAPES), 10 ** generator.uniform(-1, 3)
        x = generator.choice((1, -1)) * 10 ** generator.uniform(-3, 1)
        size = 10 ** generator.uniform(-13, -6)
        slope, bound = estimate(lambda x: DEFECTS[defect](shape(math, x, k), x, size), x)  # noqa: B023
        if not math.isnan(slope):
            given += 1
            with mpmath.workdps(40):
                true = mpmath.diff(lambda x: shape(mpmath, x, k), x)  # noqa: B023
            assert abs(slope - true) <= bound, (SHAPES.index(shape), k, x, size)
    assert given > (140 if defect == 0 else 90)


@pytest.mark.parametrize(
    ("f", "x", "true"),
    [
        (math.cos, 0, 0),
        (lambda x: max(x, 1), 0.999, 0),
        (lambda x: max(x, 1), 1.0001, 1),
        (math.exp, 1e-9, 1),
        (math.sqrt, 1e-9, 0.5 / 1e-9**0.5),
        (math.sin, 1e6, math.cos(1e6)),
        (lambda x: x + x * x if x >= 0 else math.nan, 0, 1),
    ],
)
def test_awkward_points(f, x, true):
    assert estimate(f, x)[0] == pytest.approx(true, rel=1e-5)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: abs(x - 1),
        lambda x: x + (x > 1),
        lambda x: -3 * x if x < 1 - 1e-7 else -1 - 2 * x,  # a linear programme, to its tolerance
        lambda x: x + 1e-6 * random.random(),
        lambda x: x + 0.1 * random.Random(x).random(),
        lambda x: round(x + 0.003, 2),
    ],
)
def test_a_kink_a_jump_or_noise_has_no_slope(f):
    assert math.isnan(estimate(f, 1)[0])


DECAY = """
    from scipy.integrate import quad
    def f(k):
        return quad(lambda t: math.exp(-k * t), 0, 2)[0]
"""
SLOPE = 8 / math.e - 4


def test_the_note_names_the_line(tmp_path):
    found = answer("grad", *written(tmp_path, DECAY), "--at", 0.5)
    [[slope]], [note] = found["jacobian"], found["notes"]
    assert (note["kind"], note["line"]) == ("estimated", 6)
    assert abs(slope - SLOPE) <= 10.0 ** Decimal(repr(slope)).as_tuple().exponent < 1e-7


def test_differences_work_and_the_rest_give_up(tmp_path):
    methods = answer("compare", *written(tmp_path, DECAY), "--at", 0.5)["methods"]
    worked = {x["engine"]: x["jacobian"][0][0] for x in methods if x["failure"] is None}
    assert worked == pytest.approx(dict.fromkeys(("numeric", "central", "auto"), SLOPE), rel=1e-6)
    assert methods[-1]["digits"] is None


def test_a_stream_estimates_each_row(tmp_path):
    done = invoke("grad", *written(tmp_path, DECAY), "--points", "-", stdin="k\n0.5\n0\n")
    rows = [line.split(",") for line in done.stdout.splitlines()[1:]]
    assert [float(row[2]) for row in rows] == pytest.approx([SLOPE, -2], rel=1e-8)
    assert all("estimated" in row[3] for row in rows)


@pytest.mark.parametrize("command", ["code", "graph"])
def test_what_needs_the_graph_is_refused(tmp_path, command):
    done = invoke(command, *written(tmp_path, DECAY), "--at", 0.5)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "cannot trace quad" in done.stderr


def test_the_solver_is_blamed_and_not_its_callback(tmp_path):
    text = "from scipy.optimize import brentq\ndef f(z): return brentq(lambda v: z * 2 - v, 0, 9)"
    found = answer("grad", *written(tmp_path, text), "--at", 1)
    assert "cannot trace brentq" in found["notes"][0]["message"]


def test_a_rounded_coefficient_is_no_slope():
    assert estimate(lambda x: x**3 - 3.5e-15 * x, 0)[0] == 0
    assert estimate(lambda x: 1e-19 * math.exp(100 * x), 0)[0] == pytest.approx(1e-17, abs=1e-24)


def test_the_timeout_binds(tmp_path):
    text = "import time\ndef f(x):\n    time.sleep(0.05)\n    return complex(x).real"
    found = answer("grad", *written(tmp_path, text), "--at", 1, "--timeout", 0.3, status=3)
    assert kinds(found) == ["estimated", "undecided"]


@pytest.mark.parametrize(
    ("factor", "verdict", "status"), [("1", "right", 0), ("(1 + 1e-7)", "wrong", 1)]
)
def test_a_claim_is_held_against_the_estimate(tmp_path, factor, verdict, status):
    formula = f"(exp(-2*k) * (2*k + 1) - 1) / k**2 * {factor}"
    code = written(tmp_path, f"{DECAY}    from math import exp\n    def g(k): return {formula}")
    number = repr(SLOPE * eval(factor))
    for claim in (formula, code[1][:-1] + "g", number):
        assert (
            answer("check", *code, "--at", 0.5, "--claim", claim, status=status)["verdict"]
            == verdict
        )


def test_a_jump_has_no_slope_though_one_side_has():
    def steps_to_one(dt):
        return len(np.arange(0, 1, dt)) * dt

    assert math.isnan(estimate(steps_to_one, 0.1)[0])
    assert estimate(steps_to_one, 0.1001)[0] == pytest.approx(10)
    assert estimate(math.cos, 0)[0] == 0


@pytest.mark.parametrize(("top", "notes"), [("x", ["estimated", "reading"]), ("1", ["estimated"])])
def test_a_slope_between_small_jumps_is_given_with_the_trend(tmp_path, top, notes):
    text = f"def f(x):\n return x * len(np.arange(0, {top} + 0 * x, 1e-3)) / 1e3"
    found = answer("grad", *written(tmp_path, text), "--at", 0.1234)
    assert found["jacobian"][0][0] == pytest.approx(0.124 if top == "x" else 1)
    assert kinds(found) == notes
