import math
import pickle
import statistics

import numpy as np
import pytest
from scipy import stats

from adcli import Value, jacobian


def assign_element(x):
    plain = np.zeros(3)
    plain[0] = x[0]


def assign_slice(x):
    plain = np.zeros(3)
    plain[:] = x


def add_in_place(x):
    plain = np.zeros(3)
    plain += x


def change_an_alias(x):
    for each in [x]:
        each *= 2
    return x


def change_a_view(x):
    front = x[:2]
    front += 1
    return np.sum(x)


def change_a_piece(x):
    front, _ = np.split(x, [2])
    front += 1
    return np.sum(x)


def overwrite(x):
    x[0] = 1


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: float(x[0]), r"`float\(x\[0\]\)`"),
        (lambda x: math.exp(x[0]), r"`math.exp\(x\[0\]\)`.*np.sin"),
        (lambda x: np.float64(x[0]), "plain float"),
        (lambda x: np.asarray(x, dtype=float), "dtype=float"),
        (lambda x: np.array([x[0], x[1]], dtype=float), "dtype=float"),
        (lambda x: x.astype(np.float32), "float32"),
        (lambda x: np.asarray(np.tile(x, 1000)), "np.stack"),
        (lambda x: x / np.linalg.norm(x, axis=-1)[..., None], "np.expand_dims"),
        (lambda x: pickle.dumps(x), "pickle"),
        (lambda x: Value(x), "traced already"),
        (assign_element, r"`plain\[0\]`.*np.stack"),
        (assign_slice, "np.stack"),
        (add_in_place, r"a = a \+ b"),
        (change_an_alias, "another name"),
        (change_a_view, "a view"),
        (change_a_piece, "a view"),
        (lambda x: np.put(x, 0, 1), "numpy.put writes"),
        (lambda x: np.copyto(np.zeros(3), x), "numpy.copyto writes"),
        (lambda x: np.nan_to_num(x + np.inf, copy=False), "nan_to_num"),
        (lambda x: np.sum(x / 2, 0, int), "numpy.sum"),
        (lambda x: np.median(np.tile(x, 1000)), "median on an array of more than 1000"),
        (lambda x: np.linalg.eigvals(np.diag(x)), "eigvals"),
        (lambda x: np.linalg.svd(np.outer(x, x[:2])), "full_matrices=False"),
        (lambda x: np.cov(np.array([x, x * x])), "an array that np.array.*np.stack"),
        (lambda x: np.isnan(np.array([x[0], x[1]])), "isnan of an array that np.array.*np.stack"),
        (lambda x: np.sin(np.array([1.0, x[1]])), "sin of an array that np.array.*np.stack"),
        (lambda x: np.linalg.det(np.array([[x[0]]])), "det of an array that np.array"),
        (overwrite, "np.where"),
        (lambda x: np.sum(x, out=np.zeros(())), "out="),
        (lambda x: np.add.at(np.zeros(3), [0], x[0]), "add.at"),
        (np.fft.fft, "numpy.fft.fft"),
        (np.spacing, "spacing"),
        (lambda x: np.sum(x, where=x > 0), "numpy.sum.*where"),
        (lambda x: np.sin(x, dtype=np.float32), "sin with dtype="),
        (lambda x: np.linalg.norm(x, 0), "ord=0"),
        (lambda x: x * np.array([1j, 2, 3]), "complex"),
        (lambda x: abs(1 + 1j * x[0]), "not complex"),
        (lambda x: abs(complex(1, x[0])), "not complex"),
        (lambda x: stats.norm.cdf(x[0]), "SciPy cannot"),
        (lambda x: x * np.ma.array([1, 2, 3], mask=[0, 1, 0]), "MaskedArray"),
    ],
)
def test_a_derivative_is_never_lost_in_silence(f, message):
    with pytest.raises(TypeError, match=message):
        jacobian(f)(np.array([1.0, 2.0, 3.0]))


def test_a_refusal_that_the_code_catches_becomes_a_warning():
    def safe(x):
        try:
            return math.log(x) * x
        except Exception:
            return 0.0

    with pytest.warns(RuntimeWarning, match=r"may be wrong.*`math.log\(x\)` turns") as caught:
        jacobian(safe)(2.0)
    assert (caught[0].filename, caught[0].lineno) == (__file__, safe.__code__.co_firstlineno + 2)


def test_another_librarys_own_error_gets_advice():
    with pytest.raises(TypeError, match="`statistics` may need plain numbers"):
        jacobian(lambda x: statistics.mean([x, 2 * x]))(1.0)
