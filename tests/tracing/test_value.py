import copy
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from adcli import Value, grad


def test_backward_reaches_every_value_and_repeats():
    x = Value(2)
    square = x**2
    y = 3 * x + square
    assert x.grad == 0
    for _ in range(2):
        y.backward()
        assert (y.data, y.grad, square.grad, x.grad) == (10, 1, 1, 7)


def test_a_shared_node_is_visited_once():
    x = y = Value(1.0)
    for _ in range(200):
        y = y + y
    y.backward()
    assert x.grad == 2.0**200


def test_a_chain_of_a_million_operations():
    x = y = Value(0.0)
    for _ in range(1_000_000):
        y = y + x
    y.backward()
    assert x.grad == 1_000_001


@pytest.mark.parametrize("number", [float, np.float64])
def test_gradient_descent_through_data(number):
    w = Value(0.0)
    for _ in range(60):
        ((w - 3) ** 2).backward()
        w.data = number(w.data - 0.25 * w.grad)
    assert w.data == pytest.approx(3)


def test_data_may_be_set_to_an_int():
    x = Value(0.0)
    x.data = 3
    (x * x + 1).backward()
    assert x.grad == 6


def test_functions_are_methods():
    x = Value(0.5)
    (x.exp().log() + x.tanh() + x.relu()).backward()
    assert x.grad == pytest.approx(2 + 1 / math.cosh(0.5) ** 2)


def test_arrays():
    w, b = Value([[1, 2], [3, 4]]), Value(1)
    (w @ [1, 10] + b).sum().backward()
    assert_array_equal(w.grad, [[1, 10], [1, 10]])
    assert b.grad == 2
    with pytest.raises(TypeError, match="one number"):
        w.backward()


def test_backward_through_a_gradient():
    x = Value(2.0)
    grad(lambda x: x**3)(x).backward()
    assert x.grad == 12


def test_a_copied_parameter_is_a_new_one():
    x = Value(2.0)
    for twin in (copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        (x * twin * 3).backward()
        assert (x.grad, twin.grad) == (6, 6)


def test_a_copied_input_stays_traced():
    assert grad(lambda x: copy.deepcopy([x])[0] * copy.copy(x))(3.0) == 6


def test_printing_and_comparing():
    x = Value(2.5)
    assert f"{x} {x:.2f}" == "Value(2.5) 2.50"
    assert (x > 2, x == 2.5, x == "a", bool(x - 2.5)) == (True, True, False, False)
