"""Hooks for a run in which SciPy's solvers get tighter tolerances, which shows their error.

The best of a curve's samples is likewise replaced by the peak between them.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from adcli.tracing.program.vertices import FEWEST_SAMPLES, is_smooth_peak, vertex

_FACTORS = {"integrate": 1e-5, "optimize": 1e-6, "sparse": 1e-6}
"""A search converges fast, so a small change of tolerance may not cost it one more pass."""
_PACKAGES = tuple(f"scipy.{name}." for name in _FACTORS)
_TIGHT_ENOUGH = 1e-10
_TIGHTEST = 1e-13
"""Below this, a solver may fail from rounding."""
_ROOT_EPSILON = 1.5e-8
_MOST_STEPS = 10**6
_SOLVERS = {
    "solve_ivp": {"rtol": 1e-3, "atol": 1e-6},
    "odeint": {"rtol": _ROOT_EPSILON, "atol": _ROOT_EPSILON},
    "set_integrator": {"rtol": 1e-6, "atol": 1e-12},
    "solve_bvp": {"tol": 1e-3},
    "quad quad_vec dblquad tplquad": {"epsabs": _ROOT_EPSILON, "epsrel": _ROOT_EPSILON},
    "brentq brenth bisect ridder toms748 root_scalar": {"xtol": 2e-12, "rtol": 1e-15},
    "newton root": {"tol": _ROOT_EPSILON},
    "fsolve leastsq fixed_point": {"xtol": _ROOT_EPSILON},
    "curve_fit": {"xtol": _ROOT_EPSILON, "ftol": _ROOT_EPSILON},
    "least_squares": {"xtol": 1e-8, "ftol": 1e-8, "gtol": 1e-8},
    "minimize minimize_scalar": {"tol": 1e-5},
    "fminbound": {"xtol": 1e-5},
    "cg cgs bicg bicgstab gmres lgmres minres qmr": {"rtol": 1e-5},
    "fmin": {"xtol": 1e-4, "ftol": 1e-4},
}
"""Their tolerances, with the defaults or about those."""
_TOLERANCES = {name: x for names, x in _SOLVERS.items() for name in names.split()}


class Tightening:
    """It takes the place of `standins` in rewritten code."""

    has_acted = False

    def stand_in(self, f: Any) -> Any:
        if inspect.isroutine(f) and getattr(f, "__name__", "") in ("max", "min", "amax", "amin"):
            return functools.partial(self._peak, f)
        is_scipys = inspect.isroutine(f) and str(getattr(f, "__module__", "")).startswith(_PACKAGES)
        return functools.partial(self._solve, f) if is_scipys and f.__name__ in _TOLERANCES else f

    def _peak(self, choose: Any, /, *args: Any, **options: Any) -> Any:
        best = choose(*args, **options)
        curve: Any = args[0] if args else getattr(choose, "__self__", None)
        is_curve = isinstance(best, float) and getattr(curve, "ndim", type(curve) is list) == 1
        if is_curve and not (args[1:] or options) and len(samples := list(curve)) >= FEWEST_SAMPLES:
            k = next((k for k, x in enumerate(samples) if x == best), 0)
            if is_smooth_peak(samples, k):
                self.has_acted = True
                return vertex(*samples[k - 1 : k + 2])
        return best

    def _solve(self, solver: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        import numpy as np

        by_position = list(inspect.signature(solver).parameters)[: len(args)]
        factor = _FACTORS[solver.__module__.split(".")[1]]
        defaults = _TOLERANCES[solver.__name__]
        for name, default in defaults.items():
            tolerance = np.asarray(default if options.get(name) is None else options[name])
            # An absolute tolerance may be loose at any size: 2e-12 is, for a root of 1e-7.
            is_absolute = name != "rtol" and "rtol" in defaults
            if name not in by_position and (is_absolute or tolerance.max() > _TIGHT_ENOUGH):
                floor = 0 if is_absolute else _TIGHTEST
                options[name] = np.clip(floor, factor * tolerance, tolerance)
                self.has_acted = True
        if solver.__name__ == "set_integrator":  # which would give up after 500 steps
            options["nsteps"] = _MOST_STEPS
        return solver(*args, **options)

    @staticmethod
    def writable(x: Any) -> Any:
        return x

    printable = writable
