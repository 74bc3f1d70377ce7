"""A search that keeps the better of two trials in each round, as a golden-section search does.

At an optimum that is found to within δ, the value is off by about δ², but its slope by about δ.
"""

import math
from collections.abc import Sequence

from adcli.analysis.changes import are_rivals
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.engines import Problem
from adcli.graph import Graph

_FEWEST_ROUNDS, _LAST_ROUNDS = 10, 4
_NARROWED = 1e-3
"""The share of the trials' first difference that is left. A sort or a running maximum has more."""


def rounds(graph: Graph) -> list[Sequence[int]]:
    """Each one's two trials. Empty if they are too few for a search."""
    pairs = (xs for test in graph.branches if len(xs := graph.arguments[test]) == 2)
    found: list[Sequence[int]] = [xs for xs in pairs if are_rivals(graph, *xs)]
    return found if len(found) >= _FEWEST_ROUNDS else []


def share_left_by_a_search(problem: Problem) -> float:
    """The likely relative error of a slope at the optimum, or 0 if none was searched for."""
    if not (trials := rounds(problem.graph)):
        return 0.0
    values = evaluate(problem.graph, REAL, problem.floats)
    gaps = [abs(values[a] - values[b]) + math.ulp(values[a]) for a, b in trials]
    left = max(gaps[-_LAST_ROUNDS:]) / max(gaps)
    return math.sqrt(left) if left < _NARROWED else 0.0
