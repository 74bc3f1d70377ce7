"""A branch that stands in for the general formula near its 0/0, as a short series does.

A textbook's derivative is the general formula's, so such a branch does not refute it.
"""

from dataclasses import replace

from adcli.analysis.accuracy import reference_for
from adcli.analysis.changes import divisors
from adcli.analysis.departure import Piece
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.engines import Problem, Settings

_VANISHING = 0.1
"""A divisor with less than this share of its size at the given point is near its 0."""
_SAME_VALUE = 1e-3


def general_form(given: Problem, sample: Problem, settings: Settings) -> Problem | None:
    """The given point's branch at the sample, if the sample's own branch stands in for it."""
    piece, graph = Piece(given), given.graph
    there, here = (evaluate(graph, REAL, x.floats) for x in (given, sample))
    if all(here[test] == outcome for test, outcome in piece.outcomes.items()):
        return None
    if not any(abs(here[x]) < _VANISHING * abs(there[x]) for x in divisors(graph)):
        return None
    general = Problem(replace(piece.graph, branches={}), sample.point, sample.wrt)
    meant, usual = reference_for(general, settings).values, (there[y] for y in graph.outputs)
    rows = zip(map(float, meant), sample.outputs_at(sample.floats), usual, strict=True)
    is_same = all(abs(a - b) <= _SAME_VALUE * max(abs(a), abs(size)) for a, b, size in rows)
    return general if is_same else None
