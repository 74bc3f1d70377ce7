"""A guard such as `x < 1e-8` has the function's value at 0, but may not have its derivatives."""

import runpy
import warnings

import pytest

import adcli
from tests.support.programs import written
from tests.support.running import answer, invoke

ESCAPE = "def f(x): return 1.0 if x < 1e-8 else (1 - np.exp(-x)) / x"
MIRRORED = "def f(x): return 1.0 if x > -1e-8 else (np.exp(x) - 1) / x"
EFFECTIVENESS = "def f(x): return 1.0 if x < 1e-6 else np.tanh(x) / x"
LAMINAR = "def f(x): return 64 / max(5e4 * x, 1e-6) * 1e5 * x**2"
CLIPPED = "np.clip(x, 1e-12, 1 - 1e-12)"
GEOMETRIC = """
def f(x):
    total, term = 0.0, 100.0
    while term > 1e-10:
        total, term = total + term, term * x
    return total
"""
GUARDED = [
    (ESCAPE, 0, -0.5),
    (ESCAPE, 1e-9, -0.5),
    (ESCAPE.replace("1e-8", "1e-3"), 0, -0.5),
    (ESCAPE.replace("1e-8", "0.01"), 0, -0.5),
    (MIRRORED, 0, 0.5),
    ("def f(x): return 1.0 if x - 1 < 1e-8 else np.log(x) / (x - 1)", 1, -0.5),
    ("def f(x): return 0 * x if x < 1e-9 else x / (x + 1e-4)", 0, 1e4),
    (LAMINAR, 0, 128),
    (GEOMETRIC, 0, 100),
    (LAMINAR.replace("max", "np.maximum"), 0, 128),
    ("def f(x): return (1 - np.exp(-(p := np.maximum(x, 1e-10)))) / p", 0, -0.5),
    (f"def f(x): return 10 * np.log(1 - {CLIPPED})", 0, -10),
    (f"def f(x): return 10 * np.log({CLIPPED})", 1, 10),
]
HARMLESS = [
    (EFFECTIVENESS, 0),
    (EFFECTIVENESS.replace("1e-6", "0.01"), 0),
    (ESCAPE, 0.3),
    ("def f(x): return 1 - x/2 if x < 1e-8 else (1 - np.exp(-x)) / x", 0),
    ("def f(x): return x if x < 0.01 else 3 * x - 0.02", 0),
    ("def f(x): return np.maximum(x, 1e-12) ** 1.5", 0),
    (f"def f(x): return np.log({CLIPPED})", 0.5),
    ("def f(x): return np.log(np.clip(1 / (1 + np.exp(-x)), 1e-7, 1 - 1e-7))", -30),
]


def beyond(found):
    (note,) = found["notes"]
    return float(note["message"].partition("beyond that, it is about ")[2])


def function(folder, text):
    written(folder, text)
    return runpy.run_path(folder / "model.py")["f"]


@pytest.mark.parametrize(("text", "x", "slope"), GUARDED)
def test_the_note_has_the_slope_beyond_the_guard(tmp_path, text, x, slope):
    found = answer("grad", *written(tmp_path, text), "--at", x)
    assert beyond(found) == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize(("text", "x"), [case[:2] for case in GUARDED])
def test_the_library_warns(tmp_path, text, x):
    with pytest.warns(RuntimeWarning, match="narrow guard"):
        adcli.grad(function(tmp_path, text))(float(x))


@pytest.mark.parametrize("body", [f"-{CLIPPED} * np.log({CLIPPED})", f"np.sqrt({CLIPPED})"])
def test_a_clamp_may_hide_a_vertical_tangent(tmp_path, body):
    text = f"def f(x): return {body}"
    (note,) = answer("grad", *written(tmp_path, text), "--at", 0)["notes"]
    assert note["message"].endswith("it is unbounded")
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.grad(function(tmp_path, text))(0.0)


def test_a_clamp_on_both_sides_may_hide_a_curvature(tmp_path):
    text = "def f(x): return np.sin(r := np.maximum(np.abs(x), 1e-9)) / r"
    *_, note = answer("hessian", *written(tmp_path, text), "--at", 0)["notes"]
    assert note["message"].endswith("it is about -0.3333")


@pytest.mark.parametrize("text", [EFFECTIVENESS, EFFECTIVENESS.replace("1e-6", "0.01")])
def test_a_guard_with_the_right_slope_may_have_the_wrong_curvature(tmp_path, text):
    found = answer("hessian", *written(tmp_path, text), "--at", 0)
    assert beyond(found) == pytest.approx(-2 / 3, rel=1e-3)
    with pytest.warns(RuntimeWarning, match="narrow guard"):
        adcli.hessian(function(tmp_path, text))(0.0)


@pytest.mark.parametrize(
    ("text", "claim"),
    [(ESCAPE, ["--claim=-0.5"]), (EFFECTIVENESS, ["--claim=-0.6667", "--hessian"])],
)
def test_the_limits_derivative_is_not_called_wrong(tmp_path, text, claim):
    done = invoke("check", *written(tmp_path, text), "--at", 0, *claim, "--format", "plain")
    assert done.stdout.split() == ["unchecked"]


@pytest.mark.parametrize(("text", "x"), HARMLESS)
def test_a_guard_that_costs_nothing_passes_in_silence(tmp_path, text, x):
    assert answer("grad", *written(tmp_path, text), "--at", x)["notes"] == []
    with warnings.catch_warnings(action="error"):
        adcli.grad(function(tmp_path, text))(float(x))


def test_a_guard_is_judged_though_plain_floats_raise_in_the_branch_not_taken(tmp_path):
    text = "def f(x): return np.exp(-np.where(abs(x) < 1e-6, np.exp(-1), (1 + x)**(-1 / x)))"
    question = *written(tmp_path, text), "--at", 0
    done = invoke("grad", *question, "--format", "plain")
    assert float(done.stdout) == pytest.approx(-0.12732319, rel=1e-2)
    assert "mismatch" in done.stderr
    assert invoke("check", *question, "--claim=-0.127323").exit_code != 1
    assert invoke("check", *question, "--claim=0").exit_code != 0


def test_a_guard_excuses_a_mixed_entry_too(tmp_path):
    text = """
def f(x, y):
    w = np.maximum(np.hypot(x - np.array([0, 1, 0.5]), y - np.array([0, 0, 1])), 1e-12) ** -2
    return w @ np.array([1, 3, 7.25]) / w.sum()
"""
    claim = "--claim", "14,0;0,14", "--hessian"
    assert invoke("check", *written(tmp_path, text), "--at", "0,0", *claim).exit_code != 1


@pytest.mark.parametrize(
    ("text", "curvature"),
    [
        ("def f(x): return np.arccos(np.clip(np.cos(x), -1 + 1e-6, 1 - 1e-6)) ** 2", 2),
        ("def f(x): return (1 + (r := np.sqrt(3 * np.maximum(x * x, 1e-12)))) * np.exp(-r)", -3),
    ],
)
def test_a_clamp_on_a_square_hides_the_curvature(tmp_path, text, curvature):
    found = answer("hessian", *written(tmp_path, text), "--at", 0)
    assert beyond(found) == pytest.approx(curvature, rel=0.01)
    with pytest.warns(RuntimeWarning, match="may be wrong"):
        adcli.hessian(function(tmp_path, text))(0.0)


def test_a_floor_on_both_sides_hides_the_slope(tmp_path):
    text = "def f(x): return np.expm1(z := np.where(abs(x) < 1e-10, 1e-10, x)) / z"
    found = answer("grad", *written(tmp_path, text), "--at", 0)
    assert beyond(found) == pytest.approx(0.5, rel=1e-3)
    with pytest.warns(RuntimeWarning, match="a special case"):
        adcli.grad(function(tmp_path, text))(0.0)


LANGEVIN = "def f(x): return np.where(np.abs(x) < 1e-4, x / 3, 1 / np.tanh(x) - 1 / x)"
STEEPER = "def f(x): return 100 + 2 * x if abs(x) < 1e-3 else 100 + x"


@pytest.mark.parametrize(
    ("text", "claim", "status"),
    [
        (LANGEVIN, "1/x^2 - 1/sinh(x)^2", 0),
        (LANGEVIN, "where(abs(x) < 1e-4, 1/2, 1/x^2 - 1/sinh(x)^2)", 1),
        (ESCAPE.replace("x < 1e-8", "abs(x) < 1e-3"), "((1 + x)*exp(-x) - 1)/x^2", 0),
        ("def f(x): return x / 1e-8 if abs(x) < 1e-8 else x / abs(x)", "0*x", 1),
        (STEEPER, "1 + 0*x", 1),
    ],
)
def test_only_a_stand_in_for_a_limit_excuses_the_general_slope(tmp_path, text, claim, status):
    done = invoke("check", *written(tmp_path, text), "--at", 0.7, "--claim", claim)
    assert done.exit_code == status
    assert status or "not counted" in " ".join((done.stdout + done.stderr).split())


SLERP = "def f(x): return 0.7 if np.cos(x) > 0.998 else np.sin(0.7 * x) / np.sin(x)"


@pytest.mark.parametrize(
    ("command", "text", "x", "entry"),
    [
        ("grad", EFFECTIVENESS.replace("1e-6", "0.01"), 0.001, -0.002 / 3),
        ("grad", SLERP, 0.02, 0.02 * 0.119),
        ("hessian", SLERP, 0, 0.119),  # t(1 - t²)/3
        ("grad", "def f(x): return 10.0 if x > 0.999 else (1 - x**10) / (1 - x)", 1, 45),
        ("grad", "def f(x): return 1 if x > 0.99 else np.arccos(x) / np.sqrt(1 - x*x)", 1, -1 / 3),
        ("grad", SLERP.replace("0.7 if", "0.7 * np.cos(x / 9) if"), 0.02, 0.02 * 0.119),
    ],
)
def test_a_derivative_inside_a_wide_stand_in_has_the_general_formulas_beside_it(
    tmp_path, command, text, x, entry
):
    (note,) = answer(command, *written(tmp_path, text), "--at", x)["notes"]
    assert float(note["message"].partition("formula gives ")[2]) == pytest.approx(entry, rel=1e-3)


def test_a_threshold_of_the_model_is_no_stand_in(tmp_path):
    text = "def f(x): return 200.0 if x < 0.002 else 200 + 50 * (x - 0.002)"
    assert not answer("grad", *written(tmp_path, text), "--at", 0.001)["notes"]


def test_a_claim_that_fails_inside_a_clamp_is_told_so(tmp_path):
    question = *written(tmp_path, f"def f(x): return np.log({CLIPPED})"), "--at", 0.5
    done = invoke("check", *question, "--claim", "1/x", "--assume", "0<x<1")
    assert done.exit_code == 1
    assert "takes another branch, at np.clip" in " ".join(done.stderr.split())


def test_a_secant_methods_last_test_is_no_stand_in(tmp_path):
    text = """
    def f(z):
        g = lambda v: 1.5 * z / (1 + 1.5 * v) - (1 - z) / (2 - v)
        a, b = 0.5, 0.6
        for _ in range(40):
            a, b = b, b - g(b) * (b - a) / (g(b) - g(a))
            if abs(b - a) < 1e-8:
                break
        return b
    """
    assert "guard" not in str(answer("hessian", *written(tmp_path, text), "--at", 0.5)["notes"])


def test_an_undefined_output_hides_no_other_outputs_guard(tmp_path):
    text = "def f(x): return 1.0 if x < 0.01 else np.tanh(x) / x, np.log(x - 5)"
    done = invoke("grad", *written(tmp_path, text), "--at", 0.001, "--format", "json")
    assert "the general formula gives -0.000666666" in done.stdout
