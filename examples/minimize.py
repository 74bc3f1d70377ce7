"""Give SciPy's optimisers exact derivatives of Rosenbrock's function, whose minimum is all ones."""

import numpy as np
from scipy.optimize import minimize

import adcli


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


start = np.zeros(5)
gradient, hessian = adcli.grad(rosenbrock), adcli.hessian(rosenbrock)
results = {
    "BFGS": minimize(rosenbrock, start, jac=gradient),
    "trust-exact": minimize(rosenbrock, start, jac=gradient, hess=hessian, method="trust-exact"),
}

for method, result in results.items():
    print(f"{method:12} {result.x.round(4)} after {result.nit} steps")
