"""What `auto` does with code that has no graph: extrapolated differences, cut to reliable digits.

The error of a difference depends on the function's noise, such as a solver's tolerance. That is
unknown, so it is measured, at finer and finer spacings, until two of them give the same slope.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, partial

from adcli.arithmetic.deadline import Deadline, OutOfTime
from adcli.diagnostics import InputError, NoTape, Note, Number, counted, entry_name, spell
from adcli.engines.extrapolation import Curve, Estimate, slope, steps_between
from adcli.engines.protocol import Cost, Problem, Result, Settings
from adcli.engines.trends import trend_notes

_SPACINGS = (0.937e-3, 0.937e-5, 0.937e-7, 0.937e-9, 0.937e-11)
"""As shares of the input. They are not round, so that no step falls on a grid."""
_REACH = 100
"""The longest step, in spacings."""
_NOISE_ORDER = 4
_NOISE_PLACES = (0, 1, 2.236, 3.142, 4.359, 5.099, 6.557, 7.416)
"""Uneven, since rounding errors at even steps can lie on a line."""
_FEWEST_DIGITS, _ENOUGH_DIGITS, _MOST_DIGITS = 2, 7, 11
_NEGLIGIBLE = 1e-8
"""A slope is given as 0 if it cannot move the output by more than this share."""
_LARGEST_RESIDUE, _RESIDUE_SHARE = 1e-13, 1e-10
_REPEATABLE = 1e-12
"""Two calls at one point must agree to this share, or the function is random."""
_LEAST_JUMP = 1e-3
"""As the share of the input that would move the output as far. Less may be a solver's noise."""
_WIDEST_PLATEAU = 1e-6
"""A linear program may ignore a change of 1e-7 in a bound."""
_UNSEEN = 2.0**-22
"""A slope that could hide on a plateau, if the function rounds to float32."""
_NOISY = (
    "differences do not settle, so the function is noisy, coarse or has a kink here",
    "try a point on each side, tighten any solver's tolerance, or compute in float64",
)
_JUMP = "the function jumps here", "try a point on each side"
_RANDOM = "the function changes from call to call", "seed its random numbers inside the function"
_LATE = "the time allowed ran out", "raise --timeout, or choose fewer inputs with --wrt"


def extrapolate(problem: Problem, settings: Settings, obstacle: NoTape) -> Result:
    graph, start, deadline = problem.graph, problem.floats, Deadline(settings.timeout)
    values, again = problem.outputs_at(start), problem.outputs_at(start)

    @cache
    def moved(name: str, step: float) -> Sequence[float]:
        deadline.check()
        try:
            return problem.outputs_at(start | {name: start[name] + step}) if step else values
        except InputError:  # the code refuses this point
            return [math.nan] * len(values)

    def output_at(row: int, name: str, step: float) -> float:
        return moved(name, step)[row]

    typed: Callable[[str], Number] = Decimal if settings.digits else float
    jacobian: list[list[Number]] = [[math.nan] * len(problem.wrt) for _ in values]
    errors = [[math.inf] * len(problem.wrt) for _ in values]
    notes: list[Note] = []
    counts: set[int] = set()
    for row, output in enumerate(graph.output_names):
        if not math.isfinite(values[row]):
            message = f"the function gives {values[row]} for {output}"
            notes.append(Note("undefined", message, None, output))
            continue
        for column, name in enumerate(problem.wrt):
            found, (why, hint) = None, _NOISY
            try:
                if not math.isclose(values[row], again[row], rel_tol=_REPEATABLE):
                    why, hint = _RANDOM
                elif name in graph.inputs:
                    curve = partial(output_at, row, name)
                    estimate = _reliable_slope(curve, start[name])
                    if estimate and _jump(curve, start[name], estimate, _LEAST_JUMP):
                        why, hint = _JUMP
                    elif found := estimate:
                        notes += _remarks(curve, start[name], found, output, name)
                else:
                    found = Estimate(0.0, 0.0)
            except OutOfTime:
                why, hint = _LATE
            if found is None:
                message = f"{entry_name(output, name)} is not settled: {why}"
                notes.append(Note("undecided", message, None, output, name, help=hint))
                continue
            digits = min(found.digits, _MOST_DIGITS)
            counts.add(digits)
            number = spell(found.value, digits) if digits else "0"
            jacobian[row][column] = typed(number)
            errors[row][column] = found.bound + abs(float(number) - found.value)
    cost = Cost(evaluations=2 + moved.cache_info().currsize)
    notes.insert(0, _method_note(obstacle, counts))
    return Result([typed(spell(y, None)) for y in values], jacobian, cost, notes, errors=errors)


def _method_note(obstacle: NoTape, counts: set[int]) -> Note:
    """`counts` are those of the entries' digits. An entry that is given as 0 has none."""
    message = f"{obstacle.message}, so auto extrapolates finite differences of the function"
    if given := sorted(counts - {0}):
        most = counted(given[-1], "digit")
        digits = f"{given[0]} to {most}" if len(given) > 1 else most
        message += f", and gives only the {digits} that they defend"
    if 0 in counts:
        message += "; a 0 is a slope too small for them to see"
    message += "; the value is the function's own, unproved, and any solver's error is in both"
    return Note("estimated", message, obstacle.span)


def _reliable_slope(f: Curve, x: float) -> Estimate | None:
    """A slope with enough digits, or a 0 for one that is negligible."""
    scale = abs(x) or 1.0
    found = _settled(f, scale)
    may_widen = scale < 1 / _REACH  # x may be small only by chance
    if found is None:  # no change was seen
        wider = _settled(f, 1.0) if may_widen else None
        return None if wider and wider.digits else Estimate(0.0, _UNSEEN * abs(f(0)) / scale)
    if may_widen and found.digits < _ENOUGH_DIGITS and (wider := _settled(f, 1.0)):
        is_sharper = wider.error < found.error < math.inf
        if is_sharper and not found.excludes(wider.value, wider.error):
            found, scale = wider, 1.0
    error = abs(found.value) + found.error
    if found.digits >= _FEWEST_DIGITS and not _is_residue(f, error, scale):
        return found
    return Estimate(0.0, error) if error * scale <= _NEGLIGIBLE * _size(f, scale) else None


def _is_residue(f: Curve, size: float, scale: float) -> bool:
    """Whether a slope is like a rounded constant that stands for 0, as in a spline."""
    changes = (abs(f(sign * _REACH * _SPACINGS[0] * scale) - f(0)) for sign in (1, -1))
    return size < _LARGEST_RESIDUE and size * scale < _RESIDUE_SHARE * min(changes)


def _jump(f: Curve, x: float, found: Estimate, share: float) -> float:
    """Its height, or 0 if a change of this share in x would move the function as far."""
    scale = abs(x) or 1.0
    least = (share * abs(found.value) + found.bound) * max(scale, 1) + _UNSEEN * _size(f, scale)
    heights = (abs(f(sign * _SPACINGS[-1] * scale) - f(0)) for sign in (1, -1))
    return next((height for height in heights if height > least), 0.0)


def _remarks(f: Curve, x: float, found: Estimate, output: str, name: str) -> Iterator[Note]:
    if height := _jump(f, x, found, _SPACINGS[1]):
        message = f"{output} jumps by {spell(height, 2)} at this {name}, so the slope is one side's"
        yield Note("reading", message, None, output, name, help=_JUMP[1])
    yield from trend_notes(f, abs(x) or 1.0, found, output, name)


def _settled(f: Curve, scale: float) -> Estimate | None:
    """The slope on which two spacings agree. None if the function does not change at all."""
    best, longest = Estimate(), _REACH * (_SPACINGS[0] * scale)
    for spacing in (share * scale for share in _SPACINGS):
        noise = _noise(f, spacing)
        if noise is None:
            if best.error < math.inf:  # this is one step of a staircase
                return best
            if f(0) not in (f(longest), f(-longest)):  # a staircase with few steps
                break
            if f(spacing) == f(-spacing):  # which a solver's tolerance makes so at a kink too
                near = min(max(_SPACINGS[1] * scale, _WIDEST_PLATEAU), _SPACINGS[0] * scale)
                return None if math.isclose(f(near), f(-near), rel_tol=_REPEATABLE) else Estimate()
            continue
        if noise > max(_spread(f, spacing) / 10, _NEGLIGIBLE * abs(f(0))):
            continue  # all that these steps see is noise, or a wave that is too short for them
        finer = slope(f, steps_between(_REACH * spacing, spacing / 2), noise)
        if best.excludes(finer.value, finer.error):
            return Estimate()
        if spacing == _SPACINGS[2] * scale and best.error == finer.error == math.inf:
            break  # a kink. Finer steps may be within a solver's tolerance, where it seems smooth
        if best.error <= finer.error < math.inf:
            return best
        best = min(best, finer, key=lambda estimate: estimate.error)
    return Estimate()


def _size(f: Curve, scale: float) -> float:
    return abs(f(0)) + _spread(f, _SPACINGS[0] * scale)


def _spread(f: Curve, spacing: float) -> float:
    changes = (abs(f(sign * _REACH * spacing) - f(0)) for sign in (1, -1))
    return max(filter(math.isfinite, changes), default=0.0)


def _noise(f: Curve, spacing: float) -> float | None:
    """What is left when differencing has taken out the smooth part. None if there is no change."""
    for sign in (1, -1):
        samples = [f(sign * k * spacing) - f(0) for k in _NOISE_PLACES]
        if all(map(math.isfinite, samples)):
            windows = range(len(samples) - _NOISE_ORDER)
            residues = (_residue(_NOISE_PLACES[k:], samples[k:]) for k in windows)
            return max(math.ulp(f(0)), *residues) if any(samples) else None
    return math.inf


def _residue(places: Sequence[float], samples: Sequence[float]) -> float:
    """A divided difference, scaled to about twice the deviation of noise in the samples."""
    places = places[: _NOISE_ORDER + 1]
    weights = [1 / math.prod(a - b for b in places if b != a) for a in places]
    return 2 * abs(sum(map(operator.mul, weights, samples))) / math.hypot(*weights)
