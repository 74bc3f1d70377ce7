"""Verdicts at kinks, jumps and edges. The slopes here were worked out from the definition."""

import math
import random

import pytest

from adcli import Formula
from adcli.parser import read
from tests.support import truth
from tests.support.formulas import ROUGH, at_text, random_formula
from tests.support.running import answer


def only_note(found):
    (note,) = [note for note in found["notes"] if note.get("input", "x") == "x"]
    return note


@pytest.mark.parametrize(
    ("text", "at", "left", "right", "place", "shape"),
    [
        ("3*abs(x - 0.7)", "0.7", -3, 3, "abs(x - 0.7)", "corner"),
        ("abs(x)/3 - x/3", "0", -2 / 3, 0, "abs(x)", "corner"),
        ("x*abs(x) + min(x, 0)", "0", 1, 0, "min(x, 0)", "corner"),
        ("abs(sin(x))", "pi", -1, 1, "abs(sin(x))", "corner"),
        ("sqrt(2 - 2*cos(x))", "0", -1, 1, "sqrt(2 - 2*cos(x))", "corner"),
        ("x + 1e-30*relu(x)", "0", 1, 1, "relu(x)", "corner"),
        ("ceil(x)", "1", 0, "inf", "ceil(x)", "jumps"),
        ("sign(floor(x) - 1.5)", "2", "inf", 0, "floor(x)", "jumps"),
        ("atan2(x, -1)", "0", "inf", -1, "atan2(x, -1)", "jumps"),
        ("(x >= 1)*x", "1", "inf", 1, "x >= 1", "jumps"),
        ("-cbrt(x)", "0", "-inf", "-inf", "cbrt(x)", "vertical"),
        ("acos(x)", "1", "-inf", None, "acos(x)", "vertical"),
        ("abs(x)^(1 - 1e-20)", "0", "-inf", "inf", "abs(x)", "vertical"),
        ("x^0.999", "0", None, "inf", "x^0.999", "vertical"),
        ("sqrt(-x^2)", "0", None, None, "sqrt(-x^2)", "undefined"),
    ],
)
def test_no_derivative(text, at, left, right, place, shape):
    found = answer("grad", text, "--at", at, status=3)
    note = only_note(found)
    assert found["jacobian"] == [[None]]
    assert (note["kind"], note["left"], note["right"]) == ("kink", left, right)
    assert place in text[slice(*note["span"])]
    assert shape in note["message"]


@pytest.mark.parametrize(
    ("text", "slope"),
    [
        ("x*abs(x) + x/3", 1 / 3),
        ("relu(x) - relu(-x)", 1),
        ("where(x == 0, 1, expm1(x)/x)", 0.5),
        ("where(x == 0, 0, x^2*sin(1/x))", 0),
        ("where(x > 0, exp(-1/x), 0)", 0),
        ("cbrt(x^3)", 1),
        ("abs(x)^(1 + 1e-20)", 0),
        ("sqrt(x^4) + 1e-200*x", 1e-200),
        ("sign(x)^2*x", 1),
        ("sqrt(x^2)^2 + cbrt(x)^3 + abs(x - 1e-400)", 0),
    ],
)
def test_the_chain_rule_breaks_but_the_derivative_exists(text, slope):
    found = answer("grad", text, "--at", "0")
    assert found["jacobian"] == [[slope]]
    assert only_note(found)["kind"] == "estimated"


@pytest.mark.parametrize(
    ("text", "at", "left", "right"),
    [("x^1.5", 0, None, 0), ("x^1.001", 0, None, 0), ("acos(x)^2", 1, -2, None)],
)
def test_the_edge_of_the_domain(text, at, left, right):
    found = answer("grad", text, "--at", at)
    note = only_note(found)
    assert (note["kind"], note["left"], note["right"]) == ("one_sided", left, right)
    assert found["jacobian"] == [[right if left is None else left]]


@pytest.mark.parametrize(
    ("text", "at", "place", "words"),
    [
        ("1 + sqrt(ln(x) - 1)", "0.5", "sqrt(ln(x) - 1)", "-1.69315"),
        ("asin(x) + ln(-x)", "2", "asin(x)", "|x| ≤ 1"),
        ("tan(x)", "pi/2", "tan(x)", "cos x ≠ 0"),
        ("1/(x - 0.1)", "0.1", "1/(x - 0.1)", "divides 1 by 0"),
        ("0*gamma(x)", "-3", "gamma(x)", "-3"),
        ("x^(2/3)", "-8", "x^(2/3)", "cbrt"),
    ],
)
def test_undefined(text, at, place, words):
    note = only_note(answer("grad", text, "--at", at, status=3))
    assert (note["kind"], text[slice(*note["span"])]) == ("undefined", place)
    assert words in note["message"] + note.get("help", "")


@pytest.mark.parametrize("inner", ["1/x", "pi/x", "pi*log2(abs(x))", "pi*log10(abs(x))"])
def test_a_slope_that_oscillates_is_undecided(inner):
    found = answer("grad", f"where(x == 0, 0, x*sin({inner}))", "--at", "0", status=3)
    assert only_note(found)["kind"] == "undecided"


def test_a_tiny_power_is_not_taken_for_a_logarithm():
    found = answer("grad", "x*(1 + abs(x)^0.000001)", "--at", "0", status=3)
    assert only_note(found)["kind"] == "undecided"


def test_the_note_says_what_float64_does():
    note = only_note(Formula("cbrt(x)^3").grad("0"))
    assert "gives nan" in note["message"]


def test_many_kinks_each_get_their_own_slopes():
    count = 400
    text = " + ".join(f"{i + 1}*abs(x{i})" for i in range(count)) + " + z^2"
    found = Formula(text).grad({**{f"x{i}": 0 for i in range(count)}, "z": 3})
    assert found["jacobian"] == [[None] * count + [6]]
    assert [note["right"] for note in found["notes"]] == list(range(1, count + 1))


def test_forward_and_reverse_share_the_convention_at_ties():
    formula = Formula("abs(x); relu(x); max(x, 2x); min(3x, x); floor(x); where(x >= 0, 5x, x)")
    for engine in ("forward", "reverse"):
        found = formula.grad("0", engine=engine)
        assert found["jacobian"] == [[0], [0], [1], [3], [0], [5]]
        assert [note["kind"] for note in found["notes"]] == ["kink"] * 6


def check_random_formulas_at_small_integers(seed, count):
    rng, rough = random.Random(seed), 0
    for _ in range(count):
        text = random_formula(rng, depth=3, functions=[*ROUGH, "sin", "atan"], branches=True)
        point = {name: str(rng.choice([-1, 0, 0, 1, 2])) for name in "xy"}
        graph = read(text, [at_text(point)]).graph
        found = Formula(text).grad(point)
        for name, entry in zip(point, found["jacobian"][0], strict=True):
            kinds = {note["kind"] for note in found["notes"] if note.get("input", name) == name}
            sides = [truth.quotients(graph, point, name, s, "1.3e-150", 700)[0] for s in (-1, 1)]
            slopes = [float(slope) for slope in sides if slope is not None]
            agree = slopes and math.isclose(slopes[0], slopes[-1], rel_tol=1e-9, abs_tol=1e-9)
            rough += bool(kinds - {"reading", "undefined"})
            if entry is None:
                assert kinds - {"reading"}, (text, point)
                assert not (agree and abs(slopes[0]) < 1e9), (text, point)
            else:
                assert slopes == pytest.approx([entry] * max(1, len(slopes)), abs=1e-9), (
                    text,
                    point,
                )
    return rough


def test_random_formulas_at_small_integers():
    assert check_random_formulas_at_small_integers(seed=5, count=500) > 100


@pytest.mark.parametrize(
    ("text", "x", "said"),
    [
        ("where(x >= 0, max(x, 0)^0.9, -max(-x, 0)^0.9)", 0, "has a vertical tangent"),
        ("sign(x)*sqrt(abs(x))", 0, "leaves y with a vertical tangent"),
        ("asin(x)", "-1.000000001", "given a number just past -1"),
        ("atanh(x)", 1, "given 1"),
    ],
)
def test_a_note_names_what_happens(text, x, said):
    assert said in only_note(Formula(text).grad({"x": x}))["message"]
