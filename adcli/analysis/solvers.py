"""A solver inside a black box. Differences see its noise, but not its bias: a tighter run does."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product
from typing import NamedTuple

from adcli.analysis.accuracy import distance, relative_error
from adcli.analysis.changes import Place
from adcli.diagnostics import (
    Note,
    Number,
    correct_digits,
    counted,
    digits_left,
    entry_name,
    is_finite,
    spell,
)
from adcli.engines import Problem, Result, Settings
from adcli.engines.auto import Auto

_SHARE_OF_THE_TIME = 1 / 3
_FEWEST_SHOWN = 6
_NOISIER = 30
_LIKELY_BIAS = 1e-3


class Tightened(NamedTuple):
    """One entry, with the code's own tolerances and with tighter ones."""

    loose: Number
    tight: Number
    error: float
    """Of the two estimates together."""
    own_error: float = 0.0
    """Of the loose one."""

    @property
    def shift(self) -> float:
        return float(distance(self.loose, self.tight))


def tightened(problem: Problem, result: Result, settings: Settings) -> dict[Place, Tightened]:
    """Empty if no solver could be tightened."""
    if not (problem.graph.is_opaque and problem.run_tightened and result.errors):
        return {}
    settings = replace(settings, timeout=_SHARE_OF_THE_TIME * settings.timeout)
    tight = Auto().differentiate(replace(problem, run=problem.run_tightened), settings)
    if not any(map(is_finite, tight.values)):
        return {}
    errors = map(sum, zip(chain(*result.errors), chain(*tight.errors or ()), strict=True))
    found = map(
        Tightened, chain(*result.jacobian), chain(*tight.jacobian), errors, chain(*result.errors)
    )
    places = product(problem.graph.output_names, problem.wrt)
    pairs = ((place, x) for place, x in zip(places, found, strict=True) if is_finite(x.loose))
    return {place: x if is_finite(x.error) else _unmeasured(x.loose) for place, x in pairs}


def _unmeasured(loose: Number) -> Tightened:
    """A minimizer that is pressed too hard gives only noise, and its bias stays unknown."""
    return Tightened(loose, loose, _LIKELY_BIAS * abs(float(loose)))


def _unconfirmed(entries: dict[Place, Tightened]) -> Iterator[Note]:
    """The tighter run gives another number, but is too noisy to say which is right."""
    for place, x in entries.items():
        if x.loose and x.own_error < min(x.shift, x.error / _NOISIER):
            kept = digits_left(x.error / abs(float(x.loose)))
            message = f"a run with a tighter tolerance confirms only {kept} of {entry_name(*place)}"
            yield Note("reading", message, None, place[0])


def solver_notes(problem: Problem, result: Result, settings: Settings) -> Iterator[Note]:
    """At most one: on the entry that moves most."""
    entries = tightened(problem, result, settings)
    moved = {at: relative_error(x.loose, x.tight) for at, x in entries.items() if x.shift > x.error}
    if not moved:
        yield from islice(_unconfirmed(entries), 1)
        return
    worst = max(moved, key=moved.__getitem__)
    kept, shown = digits_left(moved[worst]), max(_FEWEST_SHOWN, correct_digits(moved[worst]) + 2)
    message = (
        f"the code's tolerance or grid leaves {kept} of {entry_name(*worst)}; "
        f"with a finer one it is {spell(entries[worst].tight, shown)}"
    )
    if others := len(moved) - 1:
        message += f", and {counted(others, 'other number')} would change less"
    yield Note("reading", message, None, worst[0], help="tighten the tolerance, or refine the grid")
