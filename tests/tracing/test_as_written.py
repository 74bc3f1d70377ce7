"""NumPy and SciPy code as people write it, against differences of the same code run plainly."""

import math
import sys
from decimal import Decimal
from textwrap import indent

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.programs import kinds, proved, written
from tests.support.running import answer, invoke
from tests.tracing import operations
from tests.tracing.operations import differences

X = np.array([0.7, 1.3, 0.4])

PRELUDE = """
from functools import partial, reduce
from scipy import linalg, special, stats
erf = np.vectorize(math.erf)
data, counts = np.array([0.3, 0.6, 0.9]), np.array([0, 2, 1])
frozen = stats.gamma(2.5, scale=2)
def fill(out, x):
    out[:2] = x[0] * x[1], x[2]
class Filter:
    def __init__(self):
        self.F = np.eye(3)
    def predict(self, x):
        F = self.F
        F[0, 1] = x[2]
        return self.F @ x
filter, buffer = Filter(), np.zeros(3)
def scratch(x):
    buffer[:] = x * x
    return buffer
def spd(x):
    return np.outer(x, x) + np.diag(x)
"""

BODIES = [
    "d = np.zeros(3); d[0] = x[1] * x[2]; d[1] -= d[0]; return d",
    "J = np.eye(2); J[0] = x[:2]; J[1, 1] *= x[2]; return J @ J",
    "out = np.empty(2); fill(out, x); return out",
    "out = np.ones((2, 3)); row = out.reshape(6)[1:4]; row += x; return out",
    "out = np.zeros(4); np.asarray(out, dtype=float)[1:] = x; np.ravel(out)[0] = x[0]; return out",
    "force = 9.81 * data; force += x; return force",
    "out = data.copy(); out[1] = x[0]; return out",
    "A = np.zeros((2, 2)); np.fill_diagonal(A, 2); A[0, 1] = x[0]; return np.linalg.inv(A)",
    "A = np.zeros((2, 2)); A[0] = 1, 2; A[1, 1] = 3; return linalg.expm(A) @ x[:2]",
    "out = np.zeros(2, dtype=x.dtype); np.add.at(out, [0, 0, 1], x * x); return out",
    "out = np.full(2, x[0]); out[1] = x[1]; return out * np.full_like(x, x[2])[:2]",
    "x = np.asarray(x, dtype=float); return float(x @ x), np.float64(x[0]), float(x[1] > 1)",
    "return np.exp(np.array([x[0], 1.0], float)), np.sin([x[1], 2]), np.array(x, 'float64')",
    "return np.linalg.norm([x[0], 1]), np.linalg.det([[x[0], 1], [2, x[1]]]), np.hstack([x, 1])",
    "return np.array([x, data]).T @ np.array([[x[0]], [1]], dtype=np.float64)",
    "return np.sum(np.array([x[0] * x[0], 0])[x[0] > 0])",
    "return list(map(float, x)), list(map(math.sin, x)), erf(x), partial(math.pow, 2)(x[0])",
    "return reduce(math.hypot, x), max(x, key=math.fabs), np.fromiter((t * t for t in x), float)",
    "from math import exp; import numpy; y = numpy.zeros(1); y[0] = exp(x[0]); return y",
    "print('%.3f %s' % (x[0], x), '%g' % x[1]); return x * x",
    "return np.select([x < 0.5, x < 1], [x, x * x], 3 * x), np.piecewise(x, [x < 1], [np.sin, 2])",
    "return np.trapezoid(x, data), np.average(x, weights=data), np.ptp(x)",
    "return np.sinc(x), np.nansum(x), np.block([[x[0], 1], [2, x[1]]])",
    "return special.logsumexp(np.outer(x, x), 1), special.logsumexp(x, b=data), special.softmax(x)",
    "return special.logsumexp([x[0], -np.inf, x[1]]), special.log_softmax(np.outer(x, x), axis=0)",
    "return special.logsumexp([x, x * x], axis=0), np.linalg.lstsq(np.c_[data, data**2], x)[:2]",
    "s = np.where(data < 0.8, x, -np.inf); e = np.exp(s - s.max()); return e / e.sum()",
    "return special.softmax(np.where(x > 0.5, x, -np.inf)), np.nansum(x * [1, np.nan, 2])",
    "return (filter.predict(x) + scratch(x)).copy()",
    "import pandas as pd; return ((pd.Series([1, None, 2]) - x[0] * data) ** 2).sum()",
    "return np.random.default_rng(1).normal(size=3) * x",
    "return special.polygamma(1, x), special.factorial(x), special.softplus(x), linalg.norm(x)",
    "return linalg.cho_solve(linalg.cho_factor(spd(x)), data), linalg.cholesky(spd(x))",
    "return linalg.cho_solve((np.linalg.cholesky(spd(data)), True), np.outer(x, x))",
    "return linalg.solve_triangular(spd(x), x, trans='T'), linalg.solve(spd(x), x, assume_a='pos')",
    "return linalg.inv(spd(x)), linalg.det(spd(x)), linalg.block_diag(x[0], spd(x))",
    "return linalg.eigh(spd(x), eigvals_only=True), linalg.svdvals(np.outer(x, data) + np.eye(3))",
    "return frozen.pdf(x), stats.norm(x[0], scale=x[1]).sf(data), stats.expon.pdf(-x)",
    "return stats.multivariate_normal.logpdf([data, x], x * x, spd(x))",
    "return stats.multivariate_normal(x, x[0]).pdf(data), stats.multivariate_normal(data).pdf(x)",
    "return stats.poisson.pmf(counts, x), stats.binom.logpmf(counts, 3, x / 2)",
    "return stats.bernoulli.logpmf([0, 1, 1], x / 2), stats.nbinom.pmf(counts, x[1], x[2])",
    *(
        f"given = data * x[2], {shapes}-x[2] / 9, x[1]\n"
        f"return [getattr(stats.{name}, method)(*given) for method in {methods.split()}]"
        for names, shapes, methods in [
            ("norm expon logistic", "", "pdf logpdf cdf logcdf sf logsf ppf"),
            ("lognorm weibull_min", "x[0], ", "pdf logpdf cdf sf ppf"),
            ("cauchy gumbel_r", "", "pdf cdf sf"),
            ("laplace uniform halfnorm", "", "pdf logpdf"),
            ("gamma invgamma chi2 t", "x[0], ", "pdf logpdf"),
            ("beta", "x[0], 2, ", "pdf logpdf"),
        ]
        for name in names.split()
    ),
]


def flat(result):
    if isinstance(result, list | tuple):
        return np.concatenate([flat(part) for part in result])
    return np.ravel(result)


@pytest.mark.parametrize("body", BODIES)
def test_it_is_traced(tmp_path, body):
    text = f"{PRELUDE}\ndef f(x):\n{indent(body, '    ')}\n"
    values, jacobian = proved(tmp_path, text, X)
    names = {"np": np, "math": math}
    exec(text, names)
    assert_allclose(values, flat(names["f"](X.copy())), 1e-12)
    assert_allclose(jacobian, differences(lambda x: flat(names["f"](x)))(X), 1e-7, 1e-9)


@pytest.mark.parametrize("expression", operations.ITERATED)
def test_what_has_no_scalar_form_is_proved_on_whole_arrays(tmp_path, expression):
    """With `test_program` and `test_arrays`, this shows that both tracers take every operation."""
    f = operations.function(expression)
    values, jacobian = proved(tmp_path, operations.source(expression), operations.POINT)
    assert_allclose(values, np.ravel(f(operations.POINT)), 1e-12)
    assert_allclose(jacobian, differences(f)(operations.POINT).reshape(-1, 6), 1e-7, 1e-9)


@pytest.mark.parametrize(
    ("expression", "true"),
    [
        ("stats.t.pdf(x, 3)", lambda x: 6 * mpmath.sqrt(3) / mpmath.pi / (3 + x * x) ** 2),
        ("stats.norm.cdf(1, 0, x)", lambda x: mpmath.ncdf(1 / x)),
        ("special.ndtr(x)", mpmath.ncdf),
        ("special.ndtri(x / 2)", lambda x: mpmath.sqrt(2) * mpmath.erfinv(x - 1)),
        ("stats.norm.ppf(x / 2)", lambda x: mpmath.sqrt(2) * mpmath.erfinv(x - 1)),
        ("stats.lognorm.sf(x, 3)", lambda x: mpmath.ncdf(-mpmath.log(x) / 3)),
        ("stats.laplace.pdf(x)", lambda x: mpmath.exp(-x) / 2),
        ("np.linalg.eigvalsh([[x, 1], [1, 0]])[1]", lambda x: (x + mpmath.sqrt(x * x + 4)) / 2),
    ],
)
def test_forty_digits_are_true(tmp_path, expression, true):
    code = written(tmp_path, f"from scipy import special, stats\ndef f(x): return {expression}")
    slope = invoke("grad", *code, "--at", 0.5, "--digits", 40, "--format", "plain").stdout
    with mpmath.workdps(60):
        assert Decimal(slope) == Decimal(mpmath.nstr(mpmath.diff(true, 0.5), 40))


LOGISTIC = """
random = np.random.default_rng(0)
X, y = random.normal(size=(6000, 10)), random.choice([-1.0, 1.0], 6000)
def f(x):
    return np.mean({})
"""


@pytest.mark.parametrize(
    "loss", ["np.logaddexp(0, -y * (X @ x))", "np.log(1 + np.exp(-y * X.dot(x)))"]
)
@pytest.mark.parametrize("scale", [0, 0.1])
def test_large_data_is_traced_whole(tmp_path, loss, scale):
    names, w = {"np": np}, scale * np.arange(10)
    exec(LOGISTIC.format(loss), names)
    X, y = names["X"], names["y"]
    jacobian = proved(tmp_path, LOGISTIC.format(loss), w)[1]
    assert_allclose(jacobian[0], -(y / (1 + np.exp(y * (X @ w)))) @ X / len(y), 1e-11)


def test_a_whole_trace_is_not_believed_at_a_branch(tmp_path):
    text = "t = np.ones(200_000)\ndef f(x): return np.mean(np.where(x * t > 0, x * t, 0))"
    found = answer("grad", *written(tmp_path, text), "--at", 0, status=3)
    assert (found["jacobian"], kinds(found)) == ([[None]], ["estimated", "undecided"])


def test_methods_and_modules_from_anywhere(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "links.py").write_text(
        "import math, numpy as np\n"
        "class Link:\n"
        "    def __call__(self, q):\n"
        "        tip = np.zeros(2)\n"
        "        tip[:] = math.cos(float(q)), math.sin(q)\n"
        "        return self.length * tip\n"
    )
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    text = "from links import Link\nclass Arm:\n    link = Link()\narm = Arm()\narm.link.length = 2"
    found = answer("grad", *written(tmp_path, text, "arm.link"), "--at", "q=0")
    del sys.modules["links"]
    assert (found["jacobian"], found["notes"]) == ([[0], [2]], [])


def test_the_function_is_itself_again_after_a_trace(tmp_path):
    text = "def f(x): return x * (np.zeros(1).__class__ is np.ndarray)"
    assert kinds(answer("grad", *written(tmp_path, text), "--at", 2))[0] == "mismatch"


def test_a_traced_array_has_numpys_type(tmp_path):
    text = "def f(x): return x @ x if type(x) == np.ndarray and type([x]) is list else 0.0"
    assert proved(tmp_path, text, [1, 2])[1].tolist() == [[2, 4]]


def test_text_files_and_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("rates.txt", [1, 2, 4])
    text = """
        def f(x, path, n, kind, label, twice=True):
            assert label == "a, b=1" and kind == "cubic" and not twice
            return np.loadtxt(path)[:n].sum() * x**3
    """
    at = "path=rates.txt, x=2,kind=cubic,n=2,label='a, b=1',twice=False"
    found = answer("grad", *written(tmp_path, text), "--at", at, "--wrt", "x")
    assert (found["jacobian"], found["notes"]) == ([[36]], [])


def test_labels_from_a_table_may_index(tmp_path):
    (tmp_path / "rows.csv").write_text("k,t\n0,2\n1,3\n1,4\n")
    text = "def f(w, k, t): return np.bincount(k.astype(np.int32), t) @ w"
    found = answer(
        "grad", *written(tmp_path, text), "--at", "w=[1,1]", "--data", tmp_path / "rows.csv"
    )
    assert (found["jacobian"], found["notes"]) == ([[2, 7]], [])


def test_a_missing_import_says_how_to_mend_it(tmp_path):
    done = invoke("grad", *written(tmp_path, "import absent_solver"), "--at", 1)
    assert done.exit_code == 2
    assert "has no absent_solver" in " ".join(done.stderr.split())
    assert "pipx inject" in " ".join(done.stderr.split())


def test_a_long_trace_is_summarised(tmp_path):
    text = "def f(x):\n    for _ in range(30):\n        x = x - 0.1 * np.sin(x)\n    return x"
    lines = invoke("grad", *written(tmp_path, text), "--at", 1, "--no-steps").stdout.splitlines()
    assert "1 output from 90 operations on 1 input" in lines


def test_a_formula_may_be_claimed_beside_a_count(tmp_path):
    code = written(tmp_path, "def f(x, n): return math.prod(x for _ in range(n))")
    found = answer("check", *code, "--at", "x=2,n=3", "--wrt", "x", "--claim", "n*x^(n-1)")
    assert found["verdict"] == "right"


@pytest.mark.parametrize("draw", ["np.random.rand()", "generator.random()", "random.random()"])
def test_an_unseeded_draw_has_a_note(tmp_path, draw):
    text = f"import random\ngenerator = np.random.default_rng()\ndef f(x): return x * ({draw} < 2)"
    [note] = answer("grad", *written(tmp_path, text), "--at", 1)["notes"]
    assert "one draw" in note["message"]


def test_the_only_parameter_takes_a_bare_array(tmp_path):
    code = written(tmp_path, "def f(w): return w @ w")
    assert answer("grad", *code, "--at", "[1,2]")["jacobian"] == [[2, 4]]


def test_code_that_seeds_its_data_is_traced_on_whole_arrays(tmp_path):
    text = """
        def f(x):
            scale = np.random.default_rng(0).uniform(1, 2)
            return np.linalg.eigvalsh(np.diag(x * scale))[0]
    """
    scale = np.random.default_rng(0).uniform(1, 2)
    assert proved(tmp_path, text, [1, 2])[1].tolist() == [[scale, 0]]


DEFAULTS = "def f(x, k=2.0, w=np.array([1.5, 4]), scale=None):\n    return k * x * x + w[1] * k"


def test_a_parameter_left_at_its_default_may_vary(tmp_path):
    (file := tmp_path / "d.py").write_text(f"import numpy as np\n{DEFAULTS}")
    question = "grad", "--function", f"{file}:f", "--wrt"
    found = answer(*question, "x,k,w", "--at", "3")
    assert (found["value"], found["jacobian"], found["notes"]) == ([26], [[12, 13, 0, 2]], [])
    streamed = invoke(*question, "k", "--points", "-", "--format", "plain", stdin="x\n3\n")
    assert streamed.stdout == "13.0\n"
    assert "default is not a number" in invoke(*question, "scale", "--at", "3").stderr


def test_an_array_of_whole_numbers_serves_as_labels(tmp_path):
    text = "def f(x, y): return np.sum(x[y] ** 2)\ndef g(x, y): return 2 * x * np.bincount(y)"
    given = *written(tmp_path, text), "--at", "x=[3,5],y=[1,1,0]", "--wrt", "x"
    assert answer("grad", *given)["jacobian"] == [[6, 20]]
    assert answer("check", *given, "--claim", f"{tmp_path / 'model.py'}:g")["verdict"] == "right"
    assert answer("check", *given, "--claim", "2*x[0], 4*x[1]")["verdict"] == "right"


def test_a_function_given_as_a_formula_is_pointed_to_its_option():
    assert "--function src/model.py:loss" in invoke("grad", "src/model.py:loss").stderr


def test_a_tables_differences_are_not_rounded(tmp_path):
    text = "def f(x): return np.interp(x, [0, 4, 10], [999.84, 999.97, 999.70])"
    assert answer("grad", *written(tmp_path, text), "--at", 2)["jacobian"] == [[0.0325]]


def test_a_density_of_0_has_a_value_though_its_logarithm_has_none(tmp_path):
    text = "from scipy import stats\ndef f(mu): return stats.poisson.pmf(1, mu)"
    found = answer("grad", *written(tmp_path, text), "--at", 0)
    assert (found["value"], found["jacobian"]) == ([0], [[pytest.approx(1)]])
