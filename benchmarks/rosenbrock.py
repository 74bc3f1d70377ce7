"""The gradient of the extended Rosenbrock function, from text, with the default engine.

This is the chained form, with a term for every neighbouring pair: seven operations a variable.
"""

import json
import math
import tempfile
from pathlib import Path

from benchmarks.timing import ADCLI, Ratio, python, race

CASADI = """
import json, sys, casadi
n = int(sys.argv[1])
x = [casadi.SX.sym(f"x{i}") for i in range(n)]
f = 0
for i in range(n - 1):
    f += 100*(x[i + 1] - x[i]**2)**2 + (1 - x[i])**2
x = casadi.vertcat(*x)
gradient = casadi.Function("g", [x], [casadi.gradient(f, x)])
print(json.dumps(gradient([-1.2, 1.0] * (n // 2)).elements()))
"""


def ours(folder, size):
    formula, point = Path(folder, f"formula{size}"), Path(folder, f"point{size}")
    terms = (f"100*(x{i + 1} - x{i}^2)^2 + (1 - x{i})^2" for i in range(size - 1))
    formula.write_text(" + ".join(terms))
    point.write_text(",".join(f"x{i}={(-1.2, 1.0)[i % 2]}" for i in range(size)))
    return [ADCLI, "grad", "--file", formula, "--at", f"@{point}", "--format", "json"]


def ratios():
    with tempfile.TemporaryDirectory() as folder:
        commands = ours(folder, 10_000), python(CASADI, 10_000), ours(folder, 100_000)
        small, casadi, large = race(*commands, rounds=5)
    gradient, longer = (json.loads(run.output)["jacobian"][0] for run in (small, large))
    pairs = zip(gradient, json.loads(casadi.output), strict=True)
    assert all(math.isclose(a, b, rel_tol=1e-12) for a, b in pairs)
    assert longer[:9_999] == gradient[:9_999]
    assert large.megabytes < 1000
    yield Ratio("Rosenbrock, 10,000 variables", "CasADi SX", small.seconds, casadi.seconds, 0.33)
    work = f"The same with 100,000 ({large.megabytes:.0f} MB)"
    yield Ratio(work, "adcli with 10,000", large.seconds, small.seconds, 12)
