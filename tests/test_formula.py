from fractions import Fraction

import numpy as np
import pytest

import adcli


@pytest.mark.parametrize(
    "at",
    ["x=1/3, y=2", ["1/3", 2], (Fraction(1, 3), 2.0), {"x": "1/3", "y": np.float64(2)}],
    ids=repr,
)
def test_ways_to_give_a_point(at):
    assert adcli.Formula("3*x*y").grad(at)["jacobian"] == [[6, 1]]


def test_an_array_keeps_every_digit():
    found = adcli.Formula("w[0]*w[1]").grad({"w": np.array([1 / 3, 0.1])})
    assert found["jacobian"] == [[0.1, 1 / 3]]


@pytest.mark.parametrize("options", [{"digits": 0}, {"delta": 0.0}, {"engine": "magic"}])
def test_bad_options_are_input_errors(options):
    with pytest.raises(adcli.InputError, match=next(iter(options))):
        adcli.Formula("x^2").grad(2, **options)
