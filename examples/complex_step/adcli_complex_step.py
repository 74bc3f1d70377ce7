"""Complex-step differentiation: f'(x) ≈ Im f(x + ih) / h.

Nothing is subtracted, so h can be tiny and no digits cancel. The price is that every function
must be analytic: there is no `abs`, `max` or `where`.
"""

import cmath
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from adcli.plugin import Arithmetic, Cost, EngineError, Problem, Result, Settings, evaluate

STEP = 1e-100
FUNCTIONS: dict[str, Callable[..., complex]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "ln": cmath.log,
}


class Complex(Arithmetic[complex]):
    def constant(self, number: Decimal) -> complex:
        return complex(number)

    def native(self, op: Any) -> Callable[..., complex] | None:
        function = FUNCTIONS.get(op.name, getattr(cmath, op.name, None))
        return function if callable(function) else None


class ComplexStep:
    summary = "Im f(x + ih) / h, in complex float64"
    expected_digits = 12

    def differentiate(self, problem: Problem, settings: Settings) -> Result:
        values = problem.outputs_at(problem.floats)
        try:
            columns = [self._column(problem, name) for name in problem.wrt]
        except (ArithmeticError, ValueError, NotImplementedError) as failure:
            raise EngineError(str(failure)) from None
        # Outside the real domain the imaginary part is no slope.
        jacobian = [
            [math.nan if math.isnan(value) else column[row] for column in columns]
            for row, value in enumerate(values)
        ]
        return Result(values, jacobian, Cost(evaluations=1 + len(columns)))

    def _column(self, problem: Problem, name: str) -> list[float]:
        point = {key: complex(x, STEP * (key == name)) for key, x in problem.floats.items()}
        nodes = evaluate(problem.graph, Complex(), point)
        return [nodes[output].imag / STEP for output in problem.graph.outputs]
