"""The error of finite differences at every step δ, from far too large to far too small."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from adcli.analysis.accuracy import Accuracy, measure
from adcli.arithmetic.deadline import Deadline
from adcli.commands.compare.methods import Comparison
from adcli.diagnostics import DOUBLE_DIGITS, EngineError, InputError, Note, spell
from adcli.engines import Settings, registry

ENGINES = ("numeric", "central")
NOTHING = "No step gave numbers that could be held against a true derivative."
_MOST_DECADES = 32


@dataclass(frozen=True)
class Trial:
    delta: float
    errors: Mapping[str, Accuracy | None]
    """By engine. None where it gave no number, as when the step leaves the function's domain."""


@dataclass(frozen=True)
class ErrorCurves:
    trials: Sequence[Trial]
    """From the largest step to the smallest."""
    autodiff: Accuracy | None
    """Of reverse mode."""
    notes: Sequence[Note] = ()

    def curve(self, engine: str) -> list[tuple[float, float]]:
        """Each step at which the engine gave numbers, with its largest absolute error."""
        found = ((trial.delta, trial.errors[engine]) for trial in self.trials)
        return [(delta, accuracy.abs_error) for delta, accuracy in found if accuracy]

    def best(self, engine: str) -> tuple[float, float] | None:
        """The step with the least error, and that error. Of equals, the largest step."""
        return min(self.curve(engine), key=lambda point: point[1], default=None)

    def legend(self) -> dict[str, str]:
        """A line for each method that gave numbers."""
        lines = {
            name: f"{name}: best at δ = {spell(best[0], 1)}, with error {spell(best[1], 2)}"
            for name in ENGINES
            if (best := self.best(name))
        }
        if lines and self.autodiff:
            lines["autodiff"] = (
                f"autodiff: error {spell(self.autodiff.abs_error, 2)}, and no δ to pick"
            )
        return lines


def steps_for(coordinates: Sequence[float]) -> list[float]:
    """1, 0.5, 0.2, 0.1, … 1e-16 for coordinates near 1.

    The steps start from the largest coordinate, and end where the smallest would swallow them.
    """
    decades = [math.floor(math.log10(abs(x))) if 0 < abs(x) < math.inf else 0 for x in coordinates]
    top, bottom = max([0, *decades]), min(decades, default=0) - DOUBLE_DIGITS
    if top - bottom > _MOST_DECADES:
        stride = math.ceil((top - bottom) / (3 * _MOST_DECADES))
        texts = [f"1e{power}" for power in range(top, bottom - 1, -stride)]
    else:
        powers = range(top - 1, bottom - 1, -1)
        texts = [f"1e{top}", *(f"{lead}e{power}" for power in powers for lead in (5, 2, 1))]
    return [step for step in map(float, texts) if step > 0]


def error_curves(comparison: Comparison, settings: Settings) -> ErrorCurves:
    problem = comparison.problem
    autodiff = _finite(next(m.accuracy for m in comparison.methods if m.entrant.name == "reverse"))
    deadline = Deadline(settings.timeout)

    def error(engine: str, delta: float) -> Accuracy | None:
        if not (left := deadline.left):
            raise EngineError
        try:
            trial = replace(settings, delta=delta, timeout=left)
            result = registry.find(engine).differentiate(problem, trial)
        except InputError:  # a traced function raised, this far from the point
            return None
        return _finite(measure(result.jacobian, comparison.reference.jacobian))

    steps = steps_for([problem.floats[name] for name in problem.wrt])
    trials: list[Trial] = []
    for delta in steps:
        try:
            trials.append(Trial(delta, {engine: error(engine, delta) for engine in ENGINES}))
        except EngineError:
            done = f"only {len(trials)} of {len(steps)} steps were tried in {settings.timeout:g} s"
            note = Note("undecided", done, help="--timeout allows more time; --wrt takes less")
            return ErrorCurves(trials, autodiff, [note])
    return ErrorCurves(trials, autodiff)


def _finite(accuracy: Accuracy | None) -> Accuracy | None:
    return accuracy if accuracy and math.isfinite(accuracy.abs_error) else None
