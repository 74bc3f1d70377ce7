"""The function itself, on plain floats, against what its trace says."""

import csv
import io
import json
import math
import re
from textwrap import indent

import mpmath
import pytest

from adcli.engines.extrapolation import curvature, slope, steps_between
from adcli.tracing.program.function import load_function
from tests.support.programs import written
from tests.support.running import answer, invoke

BISECTION = """
low, high = 0.0, 7.0
for _ in range({}):
    mid = (low + high) / 2
    low, high = (mid, high) if mid - 0.5 * math.sin(mid) < x else (low, mid)
return low
"""
WITH_WHERE = """
r = 2.0
for k in range(50):
    r = r + np.where(r * r < x, 1, -1) / 2**k
return r
"""
ROOT = """
r = 1.0
while abs(r * r - x) > 1e-12:
    r -= (r * r - x) / (2 * r)
return r
"""
PAYMENT = "return 1000 / 12 if x == 0 else 1000 * x / (1 - (1 + x) ** -12)"
KEPLER_SLOPE = float(
    1 / (1 - mpmath.cos(mpmath.findroot(lambda e: e - mpmath.sin(e) / 2 - 1, 1)) / 2)
)


@pytest.fixture
def code(tmp_path):
    def code(body, parameters="x"):
        text = f"import math\nimport numpy as np\ndef f({parameters}):\n{indent(body, '    ')}\n"
        (tmp_path / "model.py").write_text(text, encoding="utf-8")
        return "--function", f"{tmp_path / 'model.py'}:f"

    return code


def kinds(found):
    return [note["kind"] for note in found["notes"]]


@pytest.mark.parametrize(
    ("body", "x", "true", "tolerance", "cause"),
    [
        (BISECTION.format(60), 1, KEPLER_SLOPE, 1e-8, "the test mid - 0.5"),
        (BISECTION.format(24), 1, KEPLER_SLOPE, 1e-2, "bisection"),
        (WITH_WHERE, 2, 8**-0.5, 1e-8, "the test r * r < x"),
        ("return 0.0 if abs(x) < 1e-8 else math.sin(x)", 1e-9, 1, 1e-5, "special case"),
        (ROOT, 1, 0.5, 1e-8, "stops early"),
        ("return 1.0 if abs(x) < 1e-8 else math.expm1(x) / x", 0, 0.5, 1e-5, "special case"),
        (PAYMENT, 0, 1000 * 13 / 24, 1e-4, "the test x == 0"),
        ("return math.log(2) if x == 0 else (2**x - 1) / x", 0, math.log(2) ** 2 / 2, 1e-4, "=="),
        ("return 0.5 if x == 0 else (1 - math.cos(x)) / x**2 + x", 0, 1, 1e-3, "special case"),
        ("return round(x * x, 8)", 1.234, 2.468, 1e-4, "round(x * x, 8) cuts"),
        ("return x * x if type(x) is float else x", 3, 6, 1e-8, "type"),
        ("return x * getattr(x, 'data', x)", 3, 6, 1e-8, ".data"),
    ],
)
def test_a_lost_slope_is_estimated(code, body, x, true, tolerance, cause):
    found = answer("grad", *code(body), "--at", x)
    assert found["jacobian"] == [[pytest.approx(true, rel=tolerance)]]
    assert kinds(found)[0] == "mismatch"
    assert cause in found["notes"][0]["message"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return {2.0: 3}.get(x, 1) * x", "as a key"),
        ("f.calls = getattr(f, 'calls', 0) + 1\nreturn x * f.calls", "from call to call"),
        ("math.sqrt(-x)\nreturn x", "has no value"),
    ],
)
def test_another_value_with_no_slope_is_null(code, body, cause):
    found = answer("grad", *code(body), "--at", 2, status=3)
    assert (found["jacobian"], kinds(found)) == ([[None]], ["mismatch"])
    assert cause in found["notes"][0]["message"]


@pytest.mark.parametrize(
    ("body", "x"),
    [
        (ROOT, 2),
        ("return (math.exp(x) - 1) / x", 1e-12),
        ("return math.fsum([x, 1e200, -1e200])", 1),
        ("return math.sin(1e9 * x)", 0.3),
        ("return 1 / (1 + math.exp(-x))", -1000),
        ("return math.asin(1e6 * (x - 1))", 1),
        ("return 1.0 if abs(x) < 1e-8 else math.sin(x) / x", 0),
        ("return x * (0.1 if x < 990 else 0.2 if x < 1010 else 0.3)", 1000),
        ("return x - math.floor(x)", 1000.3),
        ("for _ in range(20):\n    x = 1.9 * x if x < 0.5 else 1.9 * (1 - x)\nreturn x", 0.3123),
        ("i = int(1e3 * x)\nreturn i**2 + (1e3 * x - i) * (2 * i + 1)", 0.5031),
        ("n = np.arange(10)\nreturn np.linalg.solve(1 / (n[:, None] + n + 1), x + n)[0]", 1),
        ("n = math.ceil(x / 0.01)\nreturn (1 - 0.5 * x / n) ** n", 2.005),
        ("return x.relu() * x", 2),
    ],
)
def test_an_honest_function_has_no_note(code, body, x):
    assert answer("grad", *code(body), "--at", x)["notes"] == []


def test_one_solver_is_found_among_many_inputs(code):
    body = f"x = w[7]\ndef solve():{indent(BISECTION.format(50), '    ')}return solve() + w @ w"
    found = answer("grad", *code(body, "w"), "--at", f"w={[1] * 40}")
    assert [note["input"] for note in found["notes"]] == ["w[7]"]
    assert found["jacobian"][0][7] == pytest.approx(2 + KEPLER_SLOPE, rel=1e-6)


def test_a_whole_number_may_be_a_count(code):
    function = code("return sum(x**k for k in range(n))", "x, n")
    found = answer("grad", *function, "--at", "x=2,n=3", "--wrt", "x", "--engine", "central")
    assert (found["jacobian"], found["notes"]) == ([[pytest.approx(5)]], [])


@pytest.mark.parametrize("other", ["else", 'elif str(kind) == "-1"'])
def test_a_label_is_written_as_an_int(tmp_path, other):
    body = f'if str(kind) == "1":\n  y = 2 * x\n {other}:\n  y = -3 * x\n return y'
    question = "grad", *written(tmp_path, f"def f(kind, x):\n {body}"), "--wrt", "x"
    found = answer(*question, "--at", "kind=1,x=5")
    assert (found["value"], found["jacobian"], found["notes"]) == ([10], [[2]], [])


def test_a_number_that_is_only_printed_is_no_label(code):
    found = answer("grad", *code("print(str(x))\nreturn x * x"), "--at", 3)
    assert (found["jacobian"], found["notes"]) == ([[6]], [])


def test_a_rounding_that_is_blamed_for_one_entry_is_named_for_another(tmp_path):
    function = written(tmp_path, "def f(b, h):\n return round(b * h**3 / 12, 4)")
    found = json.loads(invoke("grad", *function, "--at", "0.3,0.5", "--format", "json").stdout)
    assert found["jacobian"][0][0] == 0
    assert kinds(found) == ["mismatch", "reading"]


def test_a_coarse_rounding_is_named_and_keeps_its_slope(code):
    found = answer("grad", *code("return int(x) * x"), "--at", 2.5)
    assert (found["jacobian"], kinds(found)) == ([[2]], ["reading"])
    assert "int(x)" in found["notes"][0]["message"]


@pytest.mark.parametrize(
    ("body", "x", "notes"),
    [
        ("grid = np.linspace(0, 3, 31)\nreturn grid[np.argmin((grid**2 - x) ** 2)]", 2, 1),
        ("grid = np.linspace(0, 3, 301)\nreturn grid[np.argmin((grid**2 - x) ** 2)]", 2, 1),
        ("return 0.0 if abs(x) < 0.1 else x", 0, 0),
        ("return 1.0 if x < 2.5 else 2.0", 2, 0),
    ],
)
def test_a_staircase_of_tests_is_named_but_a_plateau_is_not(code, body, x, notes):
    found = answer("grad", *code(body), "--at", x)
    assert found["jacobian"] == [[0]]
    assert ["only in steps" in note["message"] for note in found["notes"]] == [True] * notes


DIGITAL_OPTION = """rate, z = x / 40, np.random.default_rng(1).normal(size=900)
return np.exp(-rate) * np.mean(np.exp(rate - 0.02 + 0.2 * z) > 1)"""


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        (DIGITAL_OPTION, 1),
        ("grid = np.linspace(0, 3, 31)\nreturn x * grid[np.argmin((grid**2 - x) ** 2)]", 1),
        ("return x * (5 if x < 1.8 else 4 if x < 2.2 else 3)", 0),
        ("return min(max(x, 1.8), 2.2) + x * x", 0),
    ],
)
def test_a_staircase_beside_a_smooth_term_is_named_but_two_tiers_are_not(code, body, notes):
    found = answer("grad", *code(body), "--at", 2)
    assert ["partly in steps" in note["message"] for note in found["notes"]] == [True] * notes


def test_only_differences_call_the_function_itself(code):
    question = *code("return x * x if type(x) is float else x"), "--at", 3
    assert answer("grad", *question, "--engine", "central")["jacobian"] == [[pytest.approx(6)]]
    found = answer("grad", *question, "--engine", "reverse", status=3)
    assert (found["value"], found["jacobian"]) == ([9], [[None]])


def test_no_command_believes_a_refuted_slope(code):
    question = *code(BISECTION.format(60)), "--at", 1
    found = answer("compare", *question, status=3)
    assert found["reference"] == [[None]]
    auto = next(method for method in found["methods"] if method["engine"] == "auto")
    assert auto["jacobian"] == [[pytest.approx(KEPLER_SLOPE)]]
    assert "Believe" not in found["conclusion"]
    assert "mismatch" in kinds(answer("check", *question, "--claim", "0", status=3))
    done = invoke("code", *question, "--lang", "python")
    assert (done.exit_code, "mismatch" in done.stderr) == (3, True)


def test_check_seeks_no_other_side_of_isnan_or_int(code):
    function = code("return 0 if math.isnan(x) else x * x + int(x)")
    cut, skipped = answer("check", *function, "--at", 4.5, "--claim", "2*x")["notes"]
    assert "cuts the derivative" in cut["message"]
    assert "are not counted" in skipped["message"]  # at a large x, the steps of int(x) are a slope


def test_a_hessian_is_witnessed_too(code):
    one_step = "r = 1.0\nif abs(x - 1) > 1e-3:\n    return math.sqrt(x) + z * z\n"
    found = answer(
        "hessian", *code(one_step + "return (1 + x) / 2 + z * z", "x, z"), "--at", "1,1", status=3
    )
    assert found["jacobian"] == [[0.5, 2]]
    assert found["hessian"] == [[[None, None], [None, 2]]]
    assert answer("hessian", *code(ROOT), "--at", 1, status=3)["hessian"] == [[[None]]]
    assert answer("hessian", *code(ROOT), "--at", 2)["notes"] == []


def test_a_loop_that_never_ends_nearby_is_stopped(code):
    done = invoke("grad", *code("while x != 1: pass\nreturn x"), "--at", 1, "--engine", "numeric")
    assert (done.exit_code, "endless loop" in done.stderr) == (2, True)


@pytest.mark.parametrize("loop", ["while True: pass", "while x > 0:\n    pass"])
@pytest.mark.parametrize("has_alarm", [True, False])
def test_a_loop_that_never_ends_at_the_point_is_stopped(code, loop, has_alarm, monkeypatch):
    if not has_alarm:
        monkeypatch.delattr("signal.setitimer", raising=False)
    monkeypatch.setattr("adcli.tracing.program.function._TRACING_TIME", 0)
    done = invoke("grad", *code(loop), "--at", 1, "--timeout", 0.1)
    assert (done.exit_code, "--timeout" in done.stderr) == (2, True)


def test_a_long_trace_is_not_taken_for_an_endless_one(code, monkeypatch):
    monkeypatch.setattr("adcli.tracing.program.function._TRACING_TIME", 0)
    function = load_function(code("for _ in range(30_000):\n    x = -x\nreturn x")[1])
    function.patience = 0.05
    assert not function.trace({"x": 1}).is_opaque


@pytest.mark.parametrize(
    ("body", "claim"),
    [
        (PAYMENT, "541.667"),
        ("return x if x > 0 else 0", "1"),
        ("return x if x > 0 else 0", "where(x >= 0, 1, 0)"),
    ],
)
def test_no_claim_is_wrong_against_one_side_of_a_boundary(code, body, claim):
    found = answer("check", *code(body), "--at", 0, "--claim", claim, status=3)
    assert found["verdict"] == "unchecked"


def test_a_boundary_excuses_only_the_inputs_of_its_test(code):
    function = code("return math.log(x) if p == 0 else (x**p - 1) / p", "x, p")
    found = answer("check", *function, "--at", "2,0", "--claim", "0.7, 0.240227", status=1)
    assert [entry["verdict"] for entry in found["entries"]] == ["wrong", "unchecked"]


def test_a_dict_s_keys_may_come_in_any_order(code):
    function = code("return {'a': x, 'b': x**3} if x <= 1 else {'b': x**3, 'a': x}")
    found = answer("grad", *function, "--at", 1, "--engine", "central")
    assert found["jacobian"] == [[pytest.approx(1)], [pytest.approx(3)]]
    found = answer("check", *function, "--at", 0.5, "--claim", "1; 3*x^2")
    assert (found["verdict"], found["notes"]) == ("right", [])


def stream(function, xs):
    done = invoke("grad", *function, "--points", "-", stdin="\n".join(["x", *map(str, xs), ""]))
    return {float(row["x"]): row for row in csv.DictReader(io.StringIO(done.stdout))}


@pytest.mark.parametrize(
    ("body", "slopes"),
    [
        ("s = np.sqrt(x)\nreturn 0 * x if np.isnan(s) else s", {-1: 0, 4: 0.25}),
        ("return 2 * x if math.isinf(np.exp(x)) else x", {1: 1, 800: 2}),
        ("try:\n    math.sqrt(x)\nexcept ValueError:\n    return 2 * x\nreturn x", {-1: 2, 4: 1}),
        (ROOT, {1: 0.5, 4: 0.25}),
    ],
)
def test_the_order_of_a_stream_s_rows_does_not_matter(code, body, slopes):
    rows = stream(code(body), slopes)
    assert rows == stream(code(body), reversed(slopes))
    assert {x: float(row["dy/dx"]) for x, row in rows.items()} == pytest.approx(slopes)


def test_a_stream_runs_the_function_at_every_row(code):
    rows = stream(code("return {2.0: 3}.get(x, 1) * x"), range(1, 20))
    assert [x for x, row in rows.items() if row["note"].startswith("mismatch")] == [2]


@pytest.mark.parametrize("noise", [0, 1e-11, 1e-7])
@pytest.mark.parametrize("f", [mpmath.exp, mpmath.log, mpmath.tan, lambda x: mpmath.sin(50 * x)])
def test_extrapolation_knows_its_own_error(f, noise):
    def noisy(h):
        return float(f(0.3 + h)) + noise * math.sin(1e9 * h + 1)

    for order, find in enumerate((slope, curvature), 1):
        true = float(mpmath.diff(f, 0.3, order))
        estimate = find(noisy, steps_between(0.1), noise + 1e-15)
        assert not estimate.excludes(true)
        assert estimate.error < abs(true) * (noise + 1e-15) ** 0.3


@pytest.mark.parametrize("f", [abs, lambda h: float(h > 0), lambda h: h + (h == 0)])
def test_extrapolation_defends_no_digit_at_a_kink_or_a_jump(f):
    assert slope(f, steps_between(0.1), 1e-16).digits == 0


@pytest.mark.parametrize("x", [0, 7 - 0.5 * math.sin(7)])
def test_a_root_at_the_end_of_its_bracket_has_one_note(code, x):
    found = answer("grad", *code(BISECTION.format(60)), "--at", f"x={x!r}")
    assert kinds(found) == ["branch"]


CUBE_ROOT = "return (x ** (1 / 3) - 2) / (x - 8)"


@pytest.mark.parametrize("command", ["grad", "hessian"])
@pytest.mark.parametrize("x", ["8.000001", "8.001", "8.05"])
def test_a_rounded_constant_leaves_the_digits_that_its_note_says(code, command, x):
    found = answer(command, *code(CUBE_ROOT), "--at", x)
    order, got = (1, found["jacobian"][0]) if command == "grad" else (2, found["hessian"][0][0])
    with mpmath.workdps(60):
        true = mpmath.diff(lambda x: (mpmath.cbrt(x) - 2) / (x - 8), mpmath.mpf(x), order)
        correct = max(0, -mpmath.log10(abs(got[0] / true - 1)))
    assert kinds(found) == ["reading"]
    said = re.search(r"(\d+|no) digit", found["notes"][-1]["message"])[1].replace("no", "0")
    assert correct - 2 <= int(said) <= correct


@pytest.mark.parametrize("engine", ["auto", "reverse"])
def test_a_rounded_constant_may_hide_a_kink(code, engine):
    options = *code("return 1 + abs(math.sin(2 * math.pi * x))"), "--engine", engine
    assert "no digit of ∂y/∂x" in answer("grad", *options, "--at", 1)["notes"][0]["message"]
    rows = invoke("grad", *options, "--points", "-", stdin="x\n0.3\n1\n").stdout.splitlines()
    assert ["Python rounded" in row for row in rows[1:]] == [False, True]


def test_what_is_left_of_constants_that_cancel_has_no_digit(code):
    found = answer("grad", *code("return x * (0.3 - 0.1 - 0.2)"), "--at", 2)
    assert "no digit" in found["notes"][0]["message"]


def test_a_rounded_constant_is_short_of_fifty_digits(code):
    assert kinds(answer("grad", *code("return x ** (1/3)"), "--at", 5, "--digits", 50)) == [
        "reading"
    ]


@pytest.mark.parametrize(
    "body",
    [
        CUBE_ROOT,
        "return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)",
        "return math.cos(2 * math.pi * 50 * (x + 0.013))",
        "return (math.sqrt(x + 1e12) - 1e6) * (1 / 3)",
        "z = np.sin(np.arange(99.0)); return np.sum((x - 2) * z + x * (z - z.mean()))",
        "return np.nansum(np.array([x * x, np.nan, x]))",
    ],
)
@pytest.mark.parametrize("options", [["grad"], ["grad", "--digits", 3], ["hessian"]])
def test_ordinary_code_has_no_note(code, body, options):
    assert not answer(*options, *code(body), "--at", 2)["notes"]


def test_a_slope_that_there_was_no_time_to_confirm_is_missing(code):
    found = answer("grad", *code(BISECTION.format(60)), "--at", 1, "--timeout", 1e-5, status=3)
    assert (found["jacobian"], kinds(found)[0]) == ([[None]], "undecided")


GUARDED = "def turn(t): return (1.0, t) if abs(t) < 1e-6 else (math.cos(t), 0.0)\n"


def test_a_special_case_is_refuted_where_the_function_is_level_at_zero(code):
    found = answer("grad", *code(GUARDED + "return 1 - sum(turn(x))"), "--at", 0, status=3)
    assert found["jacobian"] == [[None]]
    assert "give about 0" in found["notes"][0]["message"]


def test_one_inputs_kink_does_not_hide_anothers_special_case(code):
    body = GUARDED + "return sum(turn(x)) + 2 * x + (1e9 * (abs(y) - 1e-9) if abs(y) > 1e-9 else 0)"
    found = answer("grad", *code(body, "x, y"), "--at", "0,0")
    assert found["jacobian"][0] == [pytest.approx(2, rel=1e-3), 0]


def test_a_function_may_return_none_near_the_point(code):
    found = answer("grad", *code("return x * x if abs(x - 1) < 0.001 else None"), "--at", 1)
    assert found["jacobian"] == [[2]]


def test_a_bisection_on_arrays_whose_root_ends_its_bracket_has_a_note(code):
    body = WITH_WHERE.replace("r = 2.0", "r = 1.0").replace("/ 2**k", "/ 2 ** (k + 1)")
    found = answer("grad", *code(body), "--at", 4)
    assert "least change in x" in found["notes"][0]["message"]


@pytest.mark.parametrize(("below", "kind"), [("-abs(x)", "undecided"), ("-x", "kink")])
def test_a_corner_of_one_branch_counts_only_if_the_other_agrees(code, below, kind):
    found = answer("grad", *code(f"return {below} if x < 0 else abs(x)"), "--at", 0, status=3)
    assert kinds(found) == ["branch", kind]


def test_a_guards_first_jump_may_be_small_by_chance(code):
    body = """
if x > 1 + 1e-12:
    raise ValueError
if abs(1.0 - x) < 1e-8:
    return 0.6 / (1.0 - 0.6)
return np.log((1.0 - 0.6 * x) / (1.0 - 0.6)) / (1.0 - x)
"""
    found = answer("grad", *code(body), "--at", 1)
    assert found["jacobian"][0][0] == pytest.approx(1.125)
    assert kinds(found) == ["mismatch"]


def test_a_special_case_of_two_equal_inputs_loses_its_mixed_entry(tmp_path):
    text = "def f(a, b):\n return (a + b) / 2 if abs(a - b) < 1e-6 else (a - b) / math.log(a / b)"
    done = invoke("hessian", *written(tmp_path, text), "--at", "15,15", "--format", "json")
    assert json.loads(done.stdout)["hessian"] == [[[None, None], [None, None]]]


GOLDEN_SECTION = """
a, b, ratio = 0.0, 9.0, (5**0.5 - 1) / 2
while b - a > 1e-10:
    c, d = b - ratio * (b - a), a + ratio * (b - a)
    a, b = (a, d) if math.exp(c) - x * c < math.exp(d) - x * d else (c, b)
return a
"""


def test_a_golden_section_search_never_keeps_its_slope_of_zero(code):
    function = code(GOLDEN_SECTION)
    for x in (1.5 + k / 7 for k in range(25)):
        found = answer("grad", *function, "--at", x)
        assert found["jacobian"][0][0] == pytest.approx(1 / x, rel=1e-2)


def test_a_guard_that_only_two_inputs_together_leave_has_a_note(code):
    body = """
angle = np.arccos(np.clip((np.trace(x) - 1) / 2, -1, 1))
return 0.0 if angle < 1e-8 else angle / (2 * np.sin(angle)) * (x[1, 0] - x[0, 1])
"""
    found = answer("grad", *code(body), "--at", "x=[[1,0,0],[0,1,0],[0,0,1]]")
    assert kinds(found) == ["branch"]
    claim = "--at", "x=[[1,0,0],[0,1,0],[0,0,1]]", "--claim", "0 -0.5 0 0.5 0 0 0 0 0"
    assert "2 unchecked" in invoke("check", *code(body), *claim).stdout


@pytest.mark.parametrize(
    ("outside", "notes"),
    [
        ("2 ** (1 - x) / (1 - x)", ["reading"]),
        ("(x - 1) / abs(x - 1)", ["reading"]),
        ("0.7 * math.sin(x - 1) / (x - 1)", []),
    ],
)
def test_a_guard_around_a_pole_or_a_jump_has_a_note(code, outside, notes):
    found = answer("grad", *code(f"return 0.7 if abs(x - 1) < 1e-8 else {outside}"), "--at", 1)
    assert [note["kind"] for note in found["notes"]] == notes


def test_the_square_of_a_rounded_zero_has_no_digit(code):
    found = answer("grad", *code("return math.cos(0.5 * math.pi * math.cos(x)) ** 2"), "--at", 0)
    assert "no digit" in found["notes"][0]["message"]


BRACKET_END = """
low, high = x * 0, x * 0 + 2
for _ in range(60):
    mid = (low + high) / 2
    low, high = np.where(mid * mid > x, low, mid), np.where(mid * mid > x, mid, high)
return mid, 3 * x
"""


def test_another_output_does_not_hide_a_root_at_the_end_of_its_bracket(code):
    question = *code(BRACKET_END), "--at", "x=[4]"
    assert "least change in x" in str(answer("grad", *question)["notes"])
    assert invoke("check", *question, "--claim", "0.25; 3").exit_code == 3


@pytest.mark.parametrize(
    "body", ["x * math.cos(math.pi / 2)", "1 + math.cos(2 * math.pi / x * (0 - x / 2))"]
)
def test_what_a_rounded_pi_leaves_of_zero_has_no_digit(code, body):
    found = answer("grad", *code(f"return {body}"), "--at", 0.37)
    assert "no digit" in found["notes"][0]["message"]


@pytest.mark.parametrize(("claim", "status"), [("0; 1", 0), ("1e-9; 1", 1), ("0; 0", 1)])
def test_a_claim_may_have_the_zero_that_a_rounded_pi_missed(code, claim, status):
    question = *code("return x * math.sin(math.pi), x"), "--at", 2
    assert invoke("check", *question, "--claim", claim).exit_code == status


def test_steps_too_long_for_a_small_input_refute_nothing(code):
    body = """
f = 0.25 / math.log10(x / 3.7 + 1.815e-4) ** 2
while True:
    new = 0.25 / math.log10(x / 3.7 + 2.51e-5 / math.sqrt(f)) ** 2
    if abs(new - f) < 1e-8:
        return new
    f = new
"""
    assert answer("grad", *code(body), "--at", 0)["jacobian"] == [[pytest.approx(5.422023, 1e-5)]]


def test_no_note_states_a_second_derivative_that_the_function_refutes(code):
    body = "return np.where(np.abs(x) < 1e-12, 1.0 - x / 2, x / np.expm1(x))"
    found = answer("hessian", *code(body), "--at", 0, status=3)
    assert [note["kind"] for note in found["notes"]] == ["mismatch"]


def test_no_note_states_a_slope_that_the_function_refutes(code):
    found = answer("grad", *code("return 0 * abs(x) if abs(x) == 0 else 3 * x"), "--at", 0)
    assert found["jacobian"] == [[3]]
    assert "slopes agree" not in str(found["notes"])


def test_a_tiny_physical_constant_is_no_rounded_zero(code):
    body = "return 2 * 6.62607015e-34 * 299792458.0**2 / x**5"
    assert not answer("grad", *code(body), "--at", 5e-7)["notes"]


def test_a_rounded_constants_note_counts_the_other_numbers(code):
    found = answer("grad", *code("return x * math.sin(math.pi)"), "--at", 2)
    assert "1 other number" in found["notes"][0]["message"]


def test_a_vectorized_function_has_its_own_parameters(tmp_path):
    source = "import numpy as np\n@np.vectorize\ndef f(v):\n    return v**3 if v > 0 else 0.0\n"
    assert answer("grad", *written(tmp_path, source), "--at", "v=2")["jacobian"] == [[12]]


@pytest.mark.parametrize(("claim", "is_said"), [("cos(x)", True), ("sin(x)", False)])
def test_check_names_the_guard_inside_which_a_claim_fails(code, claim, is_said):
    question = *code("return x if abs(x) < 1e-2 else math.sin(x)"), "--at", 1
    found = answer("check", *question, "--claim", claim, status=1)
    assert ("another branch, at abs(x) < 1e-2" in str(found["notes"])) == is_said


TURNING = "return 10 / x * (1 - math.cos(60 * x)) if abs(x) > 0.001 else 0.0"


@pytest.mark.parametrize("x", [0, 3e-4])
def test_a_level_guard_in_a_steep_function_has_a_note(code, x):
    found = answer("grad", *code(TURNING), "--at", x)
    assert "the slope is about 1.8e4" in found["notes"][0]["message"]


@pytest.mark.parametrize(("factor", "status"), [(600, 0), (601, 1)])
def test_such_a_guard_refutes_no_claim(code, factor, status):
    claim = f"{factor}*sin(60*x)/x - 10*(1 - cos(60*x))/x^2"
    assert invoke("check", *code(TURNING), "--at", 1, "--claim", claim).exit_code == status


RETURN_LEVEL = """
def f(period, scale, shape):
    rate = -np.log(1 - 1 / period)
    return -scale * np.log(rate) if abs(shape) < 1e-6 else scale * (rate**-shape - 1) / shape

def slope(period, scale, shape):
    u = np.log(-np.log(1 - 1 / period))
    if abs(shape) < 1e-6:
        return scale * u * u / 2
    return -scale * (np.expm1(-shape * u) / shape**2 + SIGN * u * np.exp(-shape * u) / shape)
"""


@pytest.mark.parametrize(("sign", "status"), [("1", 0), ("-1", 1)])
def test_a_refuted_guard_refutes_no_claim_where_the_function_overflows(tmp_path, sign, status):
    flag, function = written(tmp_path, RETURN_LEVEL.replace("SIGN", sign))
    claim = function.removesuffix("f") + "slope"
    question = flag, function, "--at", "100,1,0.1", "--wrt", "shape", "--claim", claim
    assert invoke("check", *question).exit_code == status


def test_a_threshold_that_python_rounded_off_the_point_is_a_boundary(code):
    function = code("return 2 * x - 15 if x >= 1000 / (200 / 3) else x")
    assert kinds(answer("grad", *function, "--at", 15)) == ["branch"]
    assert kinds(answer("grad", *function, "--at", 15.001)) == []
    assert invoke("check", *function, "--at", 15, "--claim", "1.0").exit_code == 3


def test_a_kink_in_one_output_does_not_hide_anothers_narrow_guard(code):
    function = code("return abs(x), (0.0 if abs(x) < 1e-6 else np.arctan2(x, x * x))")
    notes = answer("grad", *function, "--at", 0, status=3)["notes"]
    assert any("1e-6" in note["message"] for note in notes)


def test_rounding_errors_around_a_root_at_zero_are_no_jump(tmp_path):
    source = """import numpy as np
def f(e):
    root, error = e / 2, 1
    while abs(error) > 1e-8:
        error = (root - e * np.sin(root)) / (1 - e * np.cos(root))
        root = root - error
    return root
"""
    assert kinds(answer("grad", *written(tmp_path, source), "--at", 0)) == []


def test_check_does_not_show_what_the_code_prints_at_other_points(code):
    function = code("return print('called') or x * x")
    assert invoke("check", *function, "--at", 1, "--claim", "2*x").output.count("called") == 1


def test_the_edge_of_a_branch_is_not_called_the_functions(code):
    found = answer("grad", *code("return (-x) ** 2.9 if x <= 0 else 0.0"), "--at", 0)
    (note,) = (x for x in found["notes"] if x["kind"] == "one_sided")
    assert "x <= 0 changes on one side" in note["message"]


def test_slopes_that_agree_on_the_branch_taken_are_not_called_the_functions(code):
    found = answer("grad", *code("return 2 * x if x > 0 else x * abs(x)"), "--at", 0)
    (note,) = (x for x in found["notes"] if x["kind"] == "estimated")
    assert "x > 0 changes on one side" in note["message"]


def test_a_hessians_kink_on_the_branch_taken_is_not_called_the_functions(code):
    found = answer("hessian", *code("return x * abs(x) if x >= 0 else x * x"), "--at", 0, status=3)
    assert "kink" not in kinds(found)  # the function is x * x on both sides
    assert "undecided" in kinds(found)


def test_a_solver_in_c_prints_no_traceback(code):
    body = "from scipy.optimize import fsolve\nreturn fsolve(lambda r: r[0] ** 2 - x, [1.0])[0]"
    done = invoke("grad", *code(body), "--at", 4, "--format", "json")
    assert json.loads(done.stdout)["jacobian"] == [[pytest.approx(0.25)]]
    assert "Traceback" not in done.stderr


def test_a_level_guard_has_a_note_where_the_function_bends_across_it(code):
    body = (
        "return (math.sin(3.3 - 200*x) - math.sin(3.3))/x if abs(x) > 1e-3 else -200*math.cos(3.3)"
    )
    found = answer("grad", *code(body), "--at", 3e-6)
    assert "0 only inside the guard" in found["notes"][0]["message"]


def test_a_nan_that_only_the_trace_has_is_not_the_functions(code):
    found = answer("grad", *code("return x * x if type(x) is float else math.nan"), "--at", 3)
    assert (found["value"], found["jacobian"]) == ([9], [[pytest.approx(6)]])


WRAPPED_KEPLER = """
mean = x - 6.25 * np.floor(x / 6.25)
root, last = mean, 0
while abs(root - last) > 1e-10:
    root, last = root - (root - e * np.sin(root) - mean) / (1 - e * np.cos(root)), root
return root
"""


def test_a_mixed_entry_is_doubted_beside_a_missing_row(code):
    found = answer("hessian", *code(WRAPPED_KEPLER, "x, e"), "--at", "0,0.3", status=3)
    assert found["hessian"] == [[[None, None], [None, 0]]]


def noted_slope(found):
    (note,) = (x for x in found["notes"] if "holds only until" in x["message"])
    return float(note["message"].rpartition(" ")[2])


@pytest.mark.parametrize("nudged", ["k * 1.01", "k + 1e-4"])
def test_a_guard_that_nudges_a_parameter_has_a_note_with_the_slope_across_it(code, nudged):
    body = f"k = 1.0\nk = {nudged} if abs(x - k) < 1e-9 else k\n"
    function = code(body + "return (math.exp(-k) - math.exp(-x)) / (x - k)")
    true = -math.exp(-1) / 2
    assert noted_slope(answer("grad", *function, "--at", 1)) == pytest.approx(true, rel=1e-6)
    assert "unchecked" in invoke("check", *function, "--at", 1, "--claim", true).stdout


def test_the_slope_of_a_minimum_that_a_search_found_has_a_note(code):
    search = GOLDEN_SECTION.replace("1e-10", "1e-7").replace("return a", "return np.exp(a) - x*a")
    found = answer("grad", *code(search), "--at", 2.5)
    assert noted_slope(found) == pytest.approx(-math.log(2.5), rel=1e-9)


def test_a_narrow_clamp_has_one(code):
    found = answer("grad", *code("return max(-1e-9, min(x, 1e-9)) + 2 * x"), "--at", 0)
    assert (found["jacobian"], noted_slope(found)) == ([[3]], pytest.approx(2))


def test_a_narrow_guard_with_the_right_slope_has_none(code):
    body = "return 1 + x / 2 if abs(x) < 1e-8 else (math.exp(x) - 1) / x"
    assert answer("grad", *code(body), "--at", 0)["notes"] == []


def test_check_does_not_sample_a_tolerance(code):
    body = (
        "assert tol == 1e-13\nr = 1.0\nwhile abs(r * r - x) > tol * x:\n"
        "    r = (r + x / r) / 2\nreturn r"
    )
    question = "--at", "x=2,tol=1e-13", "--wrt", "x", "--assume", "0.5<x<9", "--timeout", 3
    found = answer("check", *code(body, "x, tol"), *question, "--claim", "0.5/sqrt(x)")
    assert found["verdict"] == "right"


@pytest.mark.parametrize(("start", "is_rounding"), [("1000 / (200 / 3)", True), ("16", False)])
def test_a_jump_that_a_rounded_constant_may_have_made_says_so(code, start, is_rounding):
    body = f"return np.where(x < 1000, x / (200 / 3), {start} + np.log(x / 1000))"
    done = invoke("grad", *code(body), "--at", 1000, "--format", "json")
    (note,) = (x for x in json.loads(done.stdout)["notes"] if x["kind"] == "kink")
    assert ("a rounded or tiny constant" in note["message"]) == is_rounding


def test_a_table_is_continuous_along_an_input_in_its_first_cell(tmp_path):
    text = """
def f(x, y):
    z, i, j = [[0, 1, 4], [2, 5, 3], [1, 0, 7]], min(int(x), 1), min(int(y), 1)
    low, high = (row[j] + (y - j) * (row[j + 1] - row[j]) for row in (z[i], z[i + 1]))
    return low + (x - i) * (high - low)
"""
    found = answer("grad", *written(tmp_path, text), "--at", "1.3,0.4")
    assert (found["jacobian"], found["notes"]) == ([[-2.6, 1.8]], [])
