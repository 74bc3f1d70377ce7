"""A tiny constant that keeps a divisor off 0 may set the slope there."""

import numpy as np
import pytest

import adcli
from tests.support.programs import written
from tests.support.running import answer, invoke

SINC = "def f(x): return np.sin(x) / (x + 1e-12)"


@pytest.mark.parametrize("text", [SINC, "def f(x): return -x * np.log(x + 1e-12)"])
def test_a_slope_that_the_epsilon_sets_has_a_note(tmp_path, text):
    (note,) = answer("grad", *written(tmp_path, text), "--at", 0)["notes"]
    assert "set by the 1e-12" in note["message"]


@pytest.mark.parametrize(
    ("text", "x"),
    [
        (SINC, 1),
        ("def f(x): return -np.log(x + 1e-12) - 0 * np.log(1 - x + 1e-12)", 1),
        ("def f(x): return (x + 1e-12) ** 2", 0),
    ],
)
def test_one_that_it_does_not_has_none(tmp_path, text, x):
    assert not answer("grad", *written(tmp_path, text), "--at", x)["notes"]


@pytest.mark.parametrize(("factor", "has_hint"), [(1, True), (2, False)])
def test_a_claim_that_only_leaves_it_out_gets_a_hint(tmp_path, factor, has_hint):
    claim = f"{factor}*(x*cos(x) - sin(x))/x^2"
    done = invoke("check", *written(tmp_path, SINC), "--at", 1, "--claim", claim)
    assert done.exit_code == 1
    assert ("tiny constant" in " ".join(done.stdout.split())) == has_hint


@pytest.mark.parametrize(
    "function",
    [lambda x: np.sin(x) / (x + 1e-12), lambda x: (x + 1e-9) / (np.exp(x + 1e-9) - 1)],
)
def test_the_library_warns_where_an_epsilon_keeps_off_0_over_0(function):
    with pytest.warns(RuntimeWarning, match="an epsilon"):
        adcli.grad(function)(0.0)


@pytest.mark.filterwarnings("error")
def test_a_quotient_in_small_units_is_run_once():
    runs = []
    slopes = adcli.grad(lambda e, t: runs.append(t) or e / (2e-23 * t), (0, 1))(4e-21, 100.0)
    assert (slopes, len(runs)) == (pytest.approx((5e20, -0.02)), 1)


@pytest.mark.parametrize(
    ("body", "at"), [("abs(np.log(x) - np.log(2.0))", 2), ("np.hypot(x / 3 - 1 / 3, 0 * x)", 1)]
)
def test_a_corner_that_a_rounded_constant_hides_refutes_no_claim(tmp_path, body, at):
    question = *written(tmp_path, f"def f(x): return {body}"), "--at", at
    done = invoke("check", *question, "--claim", "0")
    assert (done.exit_code, "misses its corner" in done.stderr) == (3, True)


def test_the_tip_of_a_cone_has_a_note_though_its_slopes_are_0_on_both_sides(tmp_path):
    text = "def f(x): return np.linalg.norm(x / np.linalg.norm(x) - 1 / np.sqrt(2.0))"
    (note,) = answer("grad", *written(tmp_path, text), "--at", "x=[1,1]")["notes"]
    assert "may be no derivative" in note["message"]
