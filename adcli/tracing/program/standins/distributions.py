"""The common distributions of `scipy.stats`, each in its standard form: location 0 and scale 1."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from adcli.functions.arrays import plain_floats
from adcli.tracing.program.standins import Function
from adcli.tracing.program.standins.numpy import call, exactly, is_traced, ndtr, ndtri, traced_like


class Distribution(NamedTuple):
    """Each function takes the variable, and then the shape parameters."""

    log_density: Function
    in_support: Function | None = None
    cdf: Function | None = None
    sf: Function | None = None
    ppf: Function | None = None


def _log_gamma_density(z: Any, a: Any) -> Any:
    return special.xlogy(a - 1, z) - z - special.gammaln(a)


def _log_binomial(n: Any, k: Any) -> Any:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def _positive(z: Any, *_: Any) -> Any:
    return z > 0


def _not_negative(z: Any, *_: Any) -> Any:
    return z >= 0


def _in_unit_range(z: Any, *_: Any) -> Any:
    return (z >= 0) & (z <= 1)


def _pi(z: Any) -> Any:
    return traced_like(math.pi, z)


def _log_normal_density(z: Any) -> Any:
    return -(z * z + np.log(2 * _pi(z))) / 2


# fmt: off
_DISTRIBUTIONS = {
    "norm": Distribution(_log_normal_density, None, ndtr, lambda z: ndtr(-z), ndtri),
    "lognorm": Distribution(
        lambda z, s: _log_normal_density(np.log(z) / s) - np.log(s * z), _positive,
        lambda z, s: ndtr(np.log(z) / s), lambda z, s: ndtr(-np.log(z) / s),
        lambda p, s: np.exp(s * ndtri(p))),
    "expon": Distribution(lambda z: -z, _not_negative,
        lambda z: -np.expm1(-z), lambda z: np.exp(-z), lambda p: -np.log1p(-p)),
    "weibull_min": Distribution(lambda z, c: np.log(c) + (c - 1) * np.log(z) - z**c, _positive,
        lambda z, c: -np.expm1(-z**c), lambda z, c: np.exp(-z**c),
        lambda p, c: (-np.log1p(-p)) ** (1 / c)),
    "logistic": Distribution(lambda z: special.log_expit(z) + special.log_expit(-z), None,
        special.expit, lambda z: special.expit(-z), special.logit),
    "cauchy": Distribution(lambda z: -np.log(_pi(z) * (1 + z * z)), None,
        lambda z: np.arctan2(1, -z) / _pi(z), lambda z: np.arctan2(1, z) / _pi(z)),
    "gumbel_r": Distribution(lambda z: -z - np.exp(-z), None,
        lambda z: np.exp(-np.exp(-z)), lambda z: -np.expm1(-np.exp(-z))),
    "laplace":  Distribution(lambda z: -abs(z) - np.log(traced_like(2, z))),
    "uniform":  Distribution(lambda z: 0 * z, _in_unit_range),
    "halfnorm": Distribution(lambda z: -(z * z + np.log(_pi(z) / 2)) / 2, _not_negative),
    "gamma":    Distribution(_log_gamma_density, _not_negative),
    "invgamma": Distribution(lambda z, a: _log_gamma_density(1 / z, a) - 2 * np.log(z), _positive),
    "chi2":     Distribution(lambda z, df: _log_gamma_density(z / 2, df / 2)
                             - np.log(traced_like(2, z)), _not_negative),
    "beta":     Distribution(lambda z, a, b: special.xlogy(a - 1, z)
                             + special.xlog1py(b - 1, -z) - special.betaln(a, b), _in_unit_range),
    "t":        Distribution(lambda z, df: special.gammaln((df + 1) / 2)
                             - special.gammaln(df / 2) - np.log(df * _pi(z)) / 2
                             - (df + 1) / 2 * np.log1p(z * z / df)),
    "poisson":  Distribution(lambda k, mu: _log_gamma_density(mu, k + 1), _not_negative),
    "bernoulli": Distribution(lambda k, p: special.xlogy(k, p) + special.xlog1py(1 - k, -p),
                              _in_unit_range),
    "binom":    Distribution(lambda k, n, p: _log_binomial(n, k) + special.xlogy(k, p)
                             + special.xlog1py(n - k, -p), lambda k, n, p: (k >= 0) & (k <= n)),
    "nbinom":   Distribution(lambda k, n, p: _log_binomial(n + k - 1, k) + n * np.log(p)
                             + special.xlog1py(k, -p), _not_negative),
}
# fmt: on
_METHODS = ("pdf", "logpdf", "pmf", "logpmf", "cdf", "logcdf", "sf", "logsf", "ppf")


class _Frozen:
    """`norm(mu, sigma)`, whose methods are then given only the variable."""

    def __init__(self, family: Any, /, *args: Any, **kwargs: Any) -> None:
        self._family, self._args, self._kwargs = family, args, kwargs

    def __getattr__(self, method: str) -> Function:
        ours = stand_in(getattr(self._family, method)) or getattr(self._family, method)
        return lambda x: call(ours, x, *self._args, **self._kwargs)


def stand_in(f: Any) -> Function | None:
    """For a family such as `norm`, or a method of one, frozen or not."""
    if f is stats.multivariate_normal or getattr(f, "name", None) in _DISTRIBUTIONS:
        return partial(_Frozen, f)
    owner: Any = getattr(f, "__self__", None)
    method = getattr(f, "__name__", None)
    if method not in _METHODS:
        return None
    if type(owner).__name__.startswith("multivariate_normal") and "pdf" in method:
        given = {"mean": owner.mean, "cov": owner.cov} if hasattr(owner, "mean") else {}
        return partial(_multivariate_normal, method, **given)
    family = getattr(owner, "dist", owner)
    if getattr(family, "name", None) not in _DISTRIBUTIONS:
        return None
    ours = partial(_univariate, family, method)
    return ours if family is owner else lambda x: ours(x, *owner.args, **owner.kwds)


def _univariate(family: Any, method: str, /, x: Any, *args: Any, **kwargs: Any) -> Any:
    entry, shapes = _DISTRIBUTIONS[family.name], (family.shapes or "").replace(",", " ").split()
    given = dict(zip([*shapes, "loc", "scale"], args, strict=False)) | kwargs
    x, *values = exactly(x, *given.values())
    given = dict(zip(given, values, strict=True))
    parameters, loc, scale = [given[name] for name in shapes], given.get("loc"), given.get("scale")
    kind, is_log = method.removeprefix("log"), method.startswith("log")
    function = entry.log_density if kind in ("pdf", "pmf") else getattr(entry, kind)
    if function is None:
        raise TypeError(f"adcli cannot differentiate scipy.stats.{family.name}.{method}.")
    if kind == "ppf":
        z = function(x, *parameters)
        return (z if scale is None else scale * z) + (0 if loc is None else loc)
    z = x if loc is None else x - loc
    z = z if scale is None else z / scale
    y = function(z, *parameters)
    inside = True if entry.in_support is None else entry.in_support(z, *parameters)
    if kind in ("pdf", "pmf"):
        if not is_log and np.any(np.isneginf(plain_floats(y)) & (plain_floats(inside) != 0)):
            raise TypeError("adcli traces a density's logarithm, and this density is 0.")
        y = y if scale is None else y - np.log(scale)
        y = y if is_log else np.exp(y)
    elif is_log:
        y = np.log(y)
    if inside is True or (not is_traced(inside) and np.all(inside)):
        return y
    outside = {"sf": 1, "logsf": 0}.get(method, -math.inf if is_log else 0)
    return np.where(inside, y, outside)


def _multivariate_normal(method: str, /, x: Any, mean: Any = 0, cov: Any = 1) -> Any:
    pi, x, mean, cov = exactly(math.pi, x, mean, cov)
    offsets = np.atleast_2d(x - mean)
    size = offsets.shape[-1]
    factor = np.linalg.cholesky(cov if np.ndim(cov) == 2 else cov * np.eye(size))
    squares = np.sum(np.linalg.solve(factor, offsets.T) ** 2, axis=0)
    y = np.squeeze(-(squares + size * np.log(2 * pi)) / 2 - np.sum(np.log(np.diag(factor))))
    return y if method == "logpdf" else np.exp(y)
