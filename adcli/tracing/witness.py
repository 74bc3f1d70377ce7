"""Warns where a result moves through a comparison, which has no slope, as in a bisection.

Running the function again costs time and repeats its side effects. So that is done only where some
comparison is nearer to flipping than chance would bring it, or the result is a constant or NaN.
"""

import math
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from traceback import walk_stack
from typing import Any

from adcli.diagnostics import digits_left
from adcli.functions.boxes import Box, primal, shape_of
from adcli.functions.primitives import ABS
from adcli.tracing.comparisons import Cut, Residual
from adcli.tracing.elementwise import greatest, has_repeats, holds_anywhere, is_nan, least
from adcli.tracing.exceptions import quietly
from adcli.tracing.linearization import Constant, Linearization, Node, in_order
from adcli.tracing.moves import single_moves, uneven_move
from adcli.tracing.nearness import counts_down, distance_to_flip, is_near
from adcli.tracing.neighbours import MULTIPLES, Neighbours, differ, relative_change
from adcli.tracing.operands import is_foreign
from adcli.tracing.reruns import IS_RERUN
from adcli.tracing.ties import ZERO, Test, branches_meet, gap_of, is_guard
from adcli.tracing.tolerances import going_on, ran_out, tightenings
from adcli.tracing.value import Value, node

Run = Callable[[list[Any]], list[Node]]
Line = Mapping[Node, Any]
"""How far each input moves in a step of 1."""

_CHANCE = 1e-3
"""Of the runs of code that merely branches, about this share is repeated."""
_SUSPECTS_REACH = 0.02
"""How near a flip must be, where an input is only compared, or a loop runs up to a bound."""
_AT_A_TIE = 1e-12
_SHORTEST_STEP, _LONG_STEP = 1e-5, 1e-2
_ROUNDING = 1e-9
"""Two standard deviations of a million numbers differ by far more."""
_SETTLED = 1e-9
"""A loop with a tolerance of 1e-13, which can hardly be tightened, may leave only 10 digits."""
_ANOTHER_SLOPE = 0.5
_FEW_INPUTS = 4
_A_SAMPLE = 1000
"""So many tests of a few inputs may be a Monte Carlo count or a grid's, whose steps add up."""
_SPECTRAL_VECTORS = frozenset(["eigenvectors", "left_vectors", "right_vectors"])
_CONTRADICTED = (
    "differences of the function contradict it. The cause may be a bisection, a rounding, a "
    "special case, a loop that stops early, corners that cancel, or an epsilon that keeps off 0/0"
)
_JUMPS = (
    "the function or its slope jumps at this point, so the result is one side's, or a convention"
)
_GUARDED = "it holds only inside a narrow guard, such as `x < 1e-8`, and differs beyond it"
_UNSETTLED = "a loop stops at a tolerance, and going on would leave"
_INEXACT = "a search or a special case stops short, and differences of the function bear out"
_RAN_OUT = "a loop runs out of passes before it meets its tolerance"
_OTHER_VALUE = (
    "on plain numbers the function gives another value. It may catch an error that only tracing "
    "causes, test a number's type, put numbers in a set, or be random"
)
_ISOLATED = "the point is a special case, and the code beside it cannot be traced"


def warn_of_tied_spectra(nodes: Sequence[Node]) -> None:
    """The rules for vectors divide by the gaps between values, which may be rounding alone."""
    for x in (x for x in nodes if getattr(x.op, "name", None) in _SPECTRAL_VECTORS):
        import numpy as np

        of = np.linalg.eigvalsh if x.op.name == "eigenvectors" else np.linalg.svdvals
        if has_repeats(of(x.operands[0].data)):
            _warn("The derivative may be wrong: two eigenvalues or singular values are equal.")
            return


def warn_of_kept_values() -> None:
    _warn(
        "The derivative may be wrong: the function uses a value that it kept from an earlier "
        "differentiation, and that has no slope in this one. Clear its cache before each call."
    )


class Witness:
    """Follows lines through the point, on which inputs move in proportion to their sizes."""

    def __init__(self, inputs: Sequence[Node], outputs: Sequence[Node], rerun: Run) -> None:
        self.inputs, self.outputs, self.rerun = inputs, outputs, rerun

    def run(self, inputs: list[Any]) -> list[Any]:
        return [primal(y.data) for y in self.rerun(inputs)]

    def warns(
        self, tests: Sequence[Test], residuals: Sequence[Residual], doubts_value: bool
    ) -> bool:
        tests = [test for test in tests if not any(isinstance(x.data, Box) for x in test)]
        try:
            with quietly():
                on_tolerances = self._on_tolerances(tests, residuals)
                on_tests = (self._doubts(tests), on_tolerances) if tests else ()
                doubt = next(chain(self._on_value(doubts_value), *on_tests), None)
        except Exception:  # a result nearby may have another shape
            return False
        if doubt:
            _warn(f"The derivative may be wrong: {doubt}. `adcli grad --function` looks closer.")
        return bool(doubt)

    def check_cuts(self, cuts: Sequence[Cut], inner_results: Sequence[Node]) -> None:
        reached = set(in_order(inner_results)) if cuts else set()
        for function in dict.fromkeys(cut.function for cut in cuts):
            if self._only_in([[cut.operand for cut in cuts if cut.function == function]]) - reached:
                through = f"reaches the result only through {function}()"
                _warn(f"A slope is 0 because its input {through}.")

    def check_unwrapped(self, given: Sequence[Any], container: type) -> None:
        """After tracing has taken a `container` for a plain array. `given` are the arguments.

        Values are compared just off the point, since at one such as 0 any two may agree.
        """
        moves = [_LONG_STEP * move for move in self._oblique.values()]
        plain = [x._plain() + move for x, move in zip(self.inputs, moves, strict=True)]
        triples = zip(given, moves, plain, strict=True)
        try:
            with quietly():
                theirs = self.run([x + move if is_foreign(x) else y for x, move, y in triples])
                pairs = zip(theirs, self.run(list(map(Value, plain))), strict=True)
                differs = any(
                    shape_of(a) != shape_of(b) or differ(a, b, _ROUNDING) for a, b in pairs
                )
        except Warning:  # an inner differentiation's, which the caller has made an error
            raise
        except Exception:  # the code works on plain arrays alone, so those are meant
            return
        if differs:
            _warn(
                f"The result may be wrong: tracing took a {container.__name__} for a plain array, "
                "and the function gives another value without that. Work on its NumPy array."
            )

    def _on_value(self, is_in_doubt: bool) -> Iterator[str]:
        """An `except` that has caught an error of tracing commonly returns a constant or NaN."""
        has_nan = any(holds_anywhere(is_nan(y.data)) for y in self.outputs)
        if is_in_doubt or has_nan or all(isinstance(y, Constant) for y in self.outputs):
            plain = self.run([x._plain() for x in self.inputs])
            if any(differ(a, y.data) for a, y in zip(plain, self.outputs, strict=True)):
                yield _OTHER_VALUE

    def _doubts(self, tests: Sequence[Test]) -> Iterator[str]:
        gaps, only_tested = list(map(gap_of, tests)), self._only_in(tests)
        count = sum(math.prod(shape_of(gap)) for gap in gaps)
        is_count = self._is_small and count >= _A_SAMPLE and not branches_meet(self.outputs)
        is_suspect = only_tested or is_count or counts_down(tests)
        reach = _SUSPECTS_REACH if is_suspect else _CHANCE / count
        small = reach * max(1.0, *map(greatest, gaps))
        pairs = zip(tests, gaps, strict=True)
        near = [test for test, gap in pairs if is_near(test[0].data, gap, reach, small)]
        if not near:
            return
        is_guarded = bool(guards := [test for test in near if is_guard(test, bool(only_tested))])
        if is_guarded:  # a square leaves a guard of 1e-6 at 1e-3
            reach = _SUSPECTS_REACH
        # `abs(residual) < tolerance` has no slope if the residual is 0, and the residual may not.
        residuals = [x.operands[0] for x in in_order(chain(*near)) if x.op is ABS]
        near += [(x, ZERO) for x in residuals]
        is_root = any(not shape_of(x.data) and x.data == 0 for x in residuals)
        ends = [*self.outputs, *chain(*near)]
        linear = Linearization(in_order([*self.inputs, *ends]), self.inputs)
        is_level = is_guarded and bool(only_tested)
        for line, within in self._lines(only_tested, reach, is_count or is_level):
            slopes = dict(zip(ends, linear.jvp(line.items(), ends), strict=True))
            distances = (distance_to_flip(gap_of((a, b)), slopes[a] - slopes[b]) for a, b in near)
            if (distance := 0.0 if is_root else min(distances)) <= within:
                yield from self._along(line, distance, slopes, is_guarded)
            if is_level and is_root:  # from a guard's centre, those steps may not leave it
                yield from self._along(line, min(map(least, map(gap_of, guards))), slopes, True)

    def _on_tolerances(self, tests: Sequence[Test], residuals: Sequence[Residual]) -> Iterator[str]:
        if IS_RERUN.get():  # a Hessian's witness, near the point, where a loop may stop sooner
            return
        if ran_out(residuals) and greatest(gap_of(tests[-1])):  # else it left by `new == old`
            yield _RAN_OUT
        for tightening in tightenings(residuals):
            # Fresh inputs, since the code may have written to the first.
            twins = {x: node(x.data, x.level, x.is_numpy) for x in self.inputs}
            further, is_loop = going_on(tightening, partial(self.rerun, list(twins.values())))
            if is_loop:
                if (change := self._change_of_slopes(twins, further)) > _SETTLED:
                    yield f"{_UNSETTLED} {digits_left(change)}"
            elif further and max(tightening.shares_before) < 1 / 2 and self._only_in(tests):
                pairs = zip(further, self.outputs, strict=True)
                is_same = not any(differ(y.data, x.data) for x, y in pairs)
                if is_same and self._change_of_slopes(twins, further) > _ANOTHER_SLOPE:
                    yield _GUARDED

    def _change_of_slopes(self, twins: Mapping[Node, Node], others: list[Node]) -> float:
        """The largest, from this trace to one from the inputs' `twins` to `others`."""
        inputs, ends = [*twins, *twins.values()], [*self.outputs, *others]
        linear = Linearization(in_order([*inputs, *ends]), inputs)
        changes: list[float] = []
        for line in self._axes or [self._oblique]:
            slopes = linear.jvp([*line.items(), *((twins[x], y) for x, y in line.items())], ends)
            values = (y.data for y in others)
            changes += map(relative_change, slopes, slopes[len(self.outputs) :], values)
        return max(changes)

    @cached_property
    def _is_small(self) -> bool:
        return sum(math.prod(shape_of(x.data)) for x in self.inputs) <= _FEW_INPUTS

    @cached_property
    def _oblique(self) -> dict[Node, Any]:
        return {x: uneven_move(x.data, k) for k, x in enumerate(self.inputs)}

    @cached_property
    def _axes(self) -> list[Line]:
        """A line along each input, if there are only a few."""
        moves, is_small = self._oblique.items(), self._is_small
        axes: list[Line] = [
            {x: y} for x, xs in moves for y in (single_moves(xs) if is_small else [xs])
        ]
        return axes if 1 < len(axes) <= _FEW_INPUTS else []

    def _lines(
        self, only_tested: set[Node], reach: float, by_axes: bool
    ) -> Iterator[tuple[Line, float]]:
        """Each with how near a flip must be for the function to be run along it."""
        yield (oblique := self._oblique), reach
        if only_tested:  # such an input may be far smaller than the guard that it is in
            yield oblique | {x: uneven_move(abs(x.data) + 1, 0) for x in only_tested}, reach
        # One input's kink may hide another's wrong slope, and its slope another's jump.
        yield from ((axis, reach if by_axes else _AT_A_TIE) for axis in self._axes)

    def _along(
        self, line: Line, distance: float, slopes: Mapping[Node, Any], is_guarded: bool
    ) -> Iterator[str]:
        # A step must be far longer than a solver's tolerance, of which `distance` is a sample.
        # At an exact root it is none, and on a steep curve a long step sees only the bend.
        usual = max(distance ** (1 / 3), _SHORTEST_STEP)
        steps = usual, _LONG_STEP if usual == _SHORTEST_STEP else usual / 10
        moved, is_refused, endless_sides = {}, False, set()
        for h in (k * step for step in steps for k in MULTIPLES if (k > 0) not in endless_sides):
            try:
                ys = self.run([x._plain() + h * line.get(x, 0) for x in self.inputs])
                moved[h] = [new - y.data for new, y in zip(ys, self.outputs, strict=True)]
            except TimeoutError:
                endless_sides.add(h > 0)
            except Exception as error:  # the domain may end at the point
                is_refused |= isinstance(error, TypeError)  # an inner differentiation still traces
        outputs = []
        for row, y in enumerate(self.outputs):
            rises = {h: xs[row] for h, xs in moved.items() if least(xs[row]) < math.inf}
            outputs.append(Neighbours(y.data, slopes[y], rises, *sorted(steps)))
        is_tied = distance <= _AT_A_TIE
        if any(map(Neighbours.contradict, outputs)):
            yield _CONTRADICTED
        if is_tied and any(map(Neighbours.diverge, outputs)):
            yield _JUMPS
        if is_guarded and any(map(Neighbours.contradict_on_a_side, outputs)):
            yield _GUARDED
        if is_tied and any(x.kink() or x.break_off() for x in outputs):
            yield _JUMPS
        if is_refused and (is_tied or not moved):
            yield _ISOLATED
        if (miss := max(map(Neighbours.proven_error, outputs))) > _SETTLED:
            yield f"{_INEXACT} {digits_left(miss)}"

    def _only_in(self, tests: Sequence[Test]) -> set[Node]:
        """The inputs that reach these tests and no output."""
        unused = set(self.inputs).difference(in_order(self.outputs))
        return unused and unused.intersection(in_order(chain(*tests)))


def _warn(message: str) -> None:
    """At the user's call, however deeply the transforms are nested."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    level = next((i for i, name in enumerate(modules, 1) if not name.startswith("adcli.")), 1)
    warnings.warn(message, RuntimeWarning, stacklevel=level)
