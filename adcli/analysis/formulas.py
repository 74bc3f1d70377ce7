"""The Jacobian as formulas, for when there is no point."""

from collections.abc import Sequence

from adcli.autodiff.derived import Derivation
from adcli.autodiff.jacobian import Mode
from adcli.diagnostics import EngineError, InputError
from adcli.engines.symbolic import derivative_formulas, written_out_size
from adcli.graph import Graph

_SECONDS = 5.0
_WORTH_SIMPLIFYING = 2000
_MODES: dict[str, Mode | None] = {"auto": None, "forward": "forward", "reverse": "reverse"}


def jacobian_formulas(graph: Graph, wrt: Sequence[str], engine: str, timeout: float) -> Graph:
    """A graph whose outputs are the entries, row by row.

    SymPy's formulas are tidier, so `auto` tries it on a short formula. The sweeps always work.
    """
    if engine == "symbolic":
        return derivative_formulas(graph, wrt, timeout)[0]
    if engine not in _MODES:
        raise InputError(f"the {engine} engine needs a point", help="give one with --at")
    if engine == "auto" and written_out_size(graph) <= _WORTH_SIMPLIFYING:
        try:
            return derivative_formulas(graph, wrt, min(timeout, _SECONDS))[0]
        except EngineError:
            pass
    derivation = Derivation(graph, wrt, _MODES[engine])
    names = [f"d{output}/d{name}" for output in graph.output_names for name in wrt]
    return derivation.graph([entry for row in derivation.jacobian for entry in row], names)
