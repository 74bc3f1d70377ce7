"""pandas gives `std`, `sum` and `*` meanings of its own, which a plain array lacks."""

import warnings

import numpy as np
import pytest

import adcli

pd = pytest.importorskip("pandas")
S, T = pd.Series([1.0, 2.0, 4.0]), pd.Series([3.0, 1.0, 2.0])
FRAME = pd.DataFrame({"s": S, "t": T})


@pytest.mark.parametrize("transform", [adcli.grad, adcli.hessian])
@pytest.mark.parametrize(
    ("function", "at"),
    [
        (lambda w: (w * S + T).std(), 2.0),
        (lambda w: (w**2 * S * T[::-1]).sum(), 2.0),
        (lambda w: (w**2 * FRAME).sum().max(), 2.0),
        (lambda w: (w**2 * S[::-1])[0], 2.0),
        (lambda w: (w * S * T[::-1]).sum(), 0.0),
        (lambda w: (w * pd.Series(range(50_000))).std(), 2.0),
        (lambda s: s.var(), S),
    ],
)
def test_a_meaning_that_is_lost_gets_a_warning(transform, function, at):
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises(RuntimeWarning, match="plain array"),
    ):
        transform(function)(at)


def test_a_series_that_serves_as_an_array_gets_none():
    with warnings.catch_warnings(action="error"):
        assert adcli.grad(lambda w: np.sum((w * S - T) ** 2))(1.0) == 16
        assert adcli.hessian(lambda w: np.sum((w * S - T) ** 2))(1.0) == 42
        assert list(adcli.grad(lambda s: (s * s).sum())(S)) == [2, 4, 8]
