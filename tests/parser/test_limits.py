import pytest

from adcli.diagnostics import InputError
from adcli.parser import limits, parse_formula, parse_point
from tests.parser.checks import values

DEPTH = 5_000


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(", ")"),
        ("abs(", ")"),
        ("abs ", ""),
        ("|", "|"),
        ("--", ""),
        ("x^", ""),
        (r"\frac{", "}{x}"),
        ("0 if x < 0 else ", ""),
    ],
)
def test_depth_costs_no_stack(before, after):
    assert values(parse_formula(before * DEPTH + "x" + after * DEPTH).graph, x=1.0) == [1]


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("MAX_CHARACTERS", "x" + " " * 100),
        ("MAX_TOKENS", "x+" * 50 + "x"),
        ("MAX_TOKENS", "x²" * 30),
        ("MAX_NODES", "x+" * 101 + "x"),
        ("MAX_NODES", "x " * 102),
        ("MAX_NODES", "sin(" * 101 + "x" + ")" * 101),
        ("MAX_NODES", "v = [x, x];" + "v = [v, v];" * 60),
        ("MAX_STATEMENTS", "x;" * 101),
        ("MAX_SPLITS", "x = 2; y = 3; " + "xy + " * 101 + "x"),
        ("MAX_DEPTH", "(" * 101),
        ("MAX_DIGITS", "1" * 101),
    ],
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match="the limit is 100 "):
        parse_formula(text, ["z"])


def test_an_array_of_absurd_depth_is_refused():
    with pytest.raises(InputError, match="dimensions"):
        parse_point(["x=" + "[" * DEPTH + "1" + "]" * DEPTH])


def test_a_message_stays_short_when_the_culprit_is_long():
    with pytest.raises(InputError, match="ambiguous") as caught:
        parse_formula("1/2" + "sin(" * DEPTH + "x" + ")" * DEPTH)
    assert len(caught.value.message) < 200
