"""The best of a curve's samples, against the closed form of its peak."""

import math
import re

import pytest

from tests.support.programs import written
from tests.support.running import answer, invoke

GAIN = """
def f(z):
    w = np.logspace(-1, 1, 200)
    g = 1 / np.sqrt((1 - w**2) ** 2 + (2 * z * w) ** 2)
    return {}
"""
SLOPE = "(2*z^2 - 1)/(2*z^2*(1 - z^2)^1.5)"


@pytest.mark.parametrize("best", ["np.max(g)", "max(g)", "g[np.argmax(g)]", "-np.min(-g)"])
def test_a_note_has_the_slope_of_the_peak(tmp_path, best):
    found = answer("grad", *written(tmp_path, GAIN.format(best)), "--at", 0.3)
    (note,) = found["notes"]
    true = (2 * 0.09 - 1) / (2 * 0.09 * 0.91**1.5)
    assert float(re.search(r"about (\S+)", note["message"])[1]) == pytest.approx(true, rel=2e-3)
    assert found["jacobian"][0][0] != pytest.approx(true, rel=5e-3)


@pytest.mark.parametrize(
    "result",
    [
        "g.max() + np.log(np.exp(g - g.max()).sum())",
        "np.log(np.exp(g - g.max()).sum()) + g.max()",
        "max(g) + np.log(np.exp(g - max(g)).sum())",
        "np.max(z * np.sin(np.linspace(0, 3, 50)))",
        "np.maximum(g, 1.2).sum()",
        "np.max(g[:50])",
    ],
)
def test_a_maximum_that_is_no_moving_peak_has_none(tmp_path, result):
    found = answer("grad", *written(tmp_path, GAIN.format(result)), "--at", 0.3)
    assert not any("samples" in note["message"] for note in found["notes"])


@pytest.mark.parametrize(("claim", "status"), [(SLOPE, 3), (f"2*{SLOPE}", 1)])
def test_the_peaks_own_slope_is_not_called_wrong(tmp_path, claim, status):
    options = "--claim", claim, "--assume", "0.2 < z < 0.4"
    done = invoke("check", *written(tmp_path, GAIN.format("np.max(g)")), "--at", 0.3, *options)
    assert done.exit_code == status


@pytest.mark.parametrize("best", ["y.max()", "np.max(y)", "max(list(y))"])
def test_a_black_boxs_sampled_peak_has_a_note(tmp_path, best):
    source = f"""
    from scipy import signal
    def f(z):
        _, y = signal.step(([1], [1, 2 * z, 1]), T=np.linspace(0, 10, 100))
        return {best} - 1
    """
    found = answer("grad", *written(tmp_path, source), "--at", 0.3)
    true = -math.pi * math.exp(-math.pi * 0.3 / 0.91**0.5) / 0.91**1.5
    finer = re.search(r"finer one it is (\S+)", found["notes"][-1]["message"])[1]
    assert abs(float(finer) - true) < abs(found["jacobian"][0][0] - true) / 5


@pytest.mark.parametrize("tolerance", [1e-3, 1e-5, 1e-7])
def test_a_golden_section_search_refutes_a_slip_but_not_the_envelope_theorem(tmp_path, tolerance):
    source = f"""
    def f(a):
        cost = lambda x: x * x + a / x
        low, high, ratio = 0.1, 5.0, (5**0.5 - 1) / 2
        while high - low > {tolerance}:
            c, d = high - ratio * (high - low), low + ratio * (high - low)
            low, high = (low, d) if cost(c) < cost(d) else (c, high)
        return cost((low + high) / 2)
    """
    question = "check", *written(tmp_path, source), "--at", 2, "--assume", "0.5<a<5", "--claim"
    assert invoke(*question, "(2/a)^(1/3)").exit_code in (0, 3)
    assert invoke(*question, "1.05*(2/a)^(1/3)").exit_code == 1
