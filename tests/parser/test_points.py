from decimal import Decimal

import pytest

from adcli.diagnostics import InputError
from adcli.parser import parse_names, parse_point, read, require_values
from tests.parser.checks import floats, in_python

POINTS = [
    ("x=1.5 y=-2", "1.5, -2"),
    ("y = -2 ; x = +1.5,", "1.5, -2"),
    ("(1.5, −2)", "1.5, -2"),
    ("[1.5 -2]", "1.5, -2"),
    ("1 - 2, 3", "-1, 3"),
    ("pi/4 sqrt(2)", "pi/4, sqrt(2)"),
    ("x=2 π/3 y=hypot(3,4)", "2*pi/3, 5"),
    (r"x=\frac{1}{4}, y=(1+2)", "0.25, 3"),
    ('{\n "x": 1e-3,\n "y":\n "e"\n}\n', "0.001, e"),
    ("{'x': 1, 'y': 2}", "1, 2"),
    ("{x -> 1, y -> 2}", "1, 2"),
    ("# start\r\nx=1 # first\r\n\r\ny=2\r\n", "1, 2"),
    ("1\n2\n", "1, 2"),
    ("np.array([1, 2])", "1, 2"),
]

REFUSALS = [
    ("x=1,y=2,x=3", "x is given a value twice"),
    ("x=2,5 y=3", "decimal comma"),
    ("2,5;3,5", "has 4 values, but the formula needs 2"),
    ("x= y=2", "x has no value"),
    ("x=\n\n\ny", "x has no value"),
    ("x=y=2", "x has no value"),
    ("x=1,,y=2", "missing"),
    ("1, y=2", "named"),
    ("x=1 2", "operator is missing"),
    ("x=nan", "not nan"),
    ("x=1/2pi", "ambiguous"),
    ("x=(1", "never closed"),
    ("x=[]", "empty"),
    ("x=[1 2; 3]", "differ in length"),
    ('{"a b": 1}', "not a name"),
    ("x=1e999999", "limit"),
    ("# nothing", "empty"),
]


@pytest.mark.parametrize(("typed", "python"), POINTS)
def test_reads_a_point(typed, python):
    expected = dict(zip("xy", in_python(python), strict=True))
    assert floats(parse_point([typed], ["x", "y"])) == pytest.approx(expected)


@pytest.mark.parametrize(("typed", "cause"), REFUSALS)
def test_refuses_a_point(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_point([typed], ["x", "y"])


@pytest.mark.parametrize("form", ["x={}", "x = {};", "{}", '{{"x": {}}}'])
def test_a_number_keeps_every_digit(form):
    digits = "-0." + "1234567890" * 6
    assert parse_point([form.format(digits)], ["x"]) == {"x": Decimal(digits)}


@pytest.mark.parametrize("typed", ["W=[[1,2],[3,4]]", "W=[1 2; 3 4]", '{"W": [[1, 2],\n[3, 4]]}'])
def test_an_array_gives_a_name_to_each_item(typed):
    assert parse_point([typed]) == {"W[0][0]": 1, "W[0][1]": 2, "W[1][0]": 3, "W[1][1]": 4}


def test_several_texts_make_one_point_in_the_order_given():
    assert list(read("x*y", ["z=3,y=2", "x=1"]).point) == ["z", "y", "x"]
    with pytest.raises(InputError, match="twice"):
        parse_point(["x=1", "x=1"])


def test_bare_values_follow_the_header_or_else_natural_order():
    assert read("f(b, c, a) = a*b", ["1,2,3"]).point == {"b": 1, "c": 2, "a": 3}
    assert read("k10 - k9", ["1,2"]).point == {"k9": 1, "k10": 2}
    assert read("a*t + b", ["1,2"], also_bound=["t"]).point == {"a": 1, "b": 2}


def test_an_error_inside_a_value_points_into_the_whole_text():
    with pytest.raises(InputError) as caught:
        parse_point(["x=1, y=2*sqr(3)"])
    assert caught.value.source[slice(*caught.value.span)] == "sqr"


def test_a_missing_value_is_pointed_at():
    reading = read("a*rate + t", ["a=1,rat=2"])
    with pytest.raises(InputError, match="rate has no value") as caught:
        require_values(reading.graph, reading.point, ["t"])
    assert caught.value.span == (2, 6)
    assert "rat" in caught.value.help
    require_values(reading.graph, reading.point, ["t", "rate"])


def test_a_list_of_names():
    assert parse_names("b, a W[0,1] x₁") == ["b", "a", "W[0][1]", "x_1"]
    for typed, cause in [("a,a", "twice"), ("a+b", "expected a name"), (" ", "empty")]:
        with pytest.raises(InputError, match=cause):
            parse_names(typed)
