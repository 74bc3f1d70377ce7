"""`grad`, `jvp` and the rest. Each runs a function once on Values, then sweeps their graph."""

import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from adcli.autodiff.jacobian import Mode, cheaper_mode
from adcli.functions.boxes import is_numpy, primal, shape_of
from adcli.tracing.comparisons import (
    Comparison,
    Cut,
    Failure,
    InnerResult,
    Residual,
    Unseen,
    Unwrapped,
    log_comparison,
    log_inner_result,
    log_unseen,
    logging_comparisons,
)
from adcli.tracing.exceptions import quietly, raising_as_python
from adcli.tracing.linearization import Constant, Linearization, Node, in_order
from adcli.tracing.operands import NUMBER, as_operand
from adcli.tracing.refusals import naming_causes, warning_of_caught_refusals
from adcli.tracing.reruns import rerun
from adcli.tracing.ties import Test, ties
from adcli.tracing.trees import leaves, mapped, matching_leaves, rebuilt
from adcli.tracing.value import Value, node, snapshot
from adcli.tracing.witness import Witness, warn_of_kept_values, warn_of_tied_spectra

Traceable = Callable[..., Any]
Argnums = int | Sequence[int]

# An inner differentiation starts after the outer ones, so one counter serves every thread.
_LEVELS = itertools.count(2)
_UNDER_WAY = {0, 1}
"""The levels of unfinished differentiations. 0 is the user's own Values', and 1 `--function`'s."""


class _Trace:
    """One call of a function, with each leaf of its argument traced at a new level."""

    def __init__(self, function: Traceable, argument: Any, has_aux: bool = False) -> None:
        self.argument, self.level = argument, next(_LEVELS)
        self.result: Any
        _UNDER_WAY.add(self.level)
        try:
            self._record(function, has_aux)
        finally:
            _UNDER_WAY.remove(self.level)

    def _record(self, function: Traceable, has_aux: bool) -> None:
        started = time.monotonic()
        try:
            with raising_as_python():
                self._run(function)
        except (ZeroDivisionError, OverflowError):
            _UNDER_WAY.remove(self.level)
            self.level = next(_LEVELS)
            _UNDER_WAY.add(self.level)
            with raising_as_python(False):
                self._run(function)
        self.aux: tuple[Any, ...] = ()
        """With `has_aux`, the second thing that the function returned, which has no derivative."""
        if has_aux:
            if not isinstance(self.result, list | tuple) or len(self.result) != 2:
                raise TypeError("With has_aux=True, the function must return (result, aux).")
            self.result, self.aux = self.result[0], (mapped(self._untraced, self.result[1]),)
        if self.result is None:
            raise TypeError("The function returned None. Is its `return` missing?")
        self.outputs = [self._at_this_level(as_operand(leaf)) for leaf in leaves(self.result)]
        nodes = in_order([*self.inputs, *self.outputs])
        self.linear = Linearization(nodes, self.inputs)
        failed = [self._at_this_level(x.result) for x in self.comparisons if type(x) is Failure]
        with quietly():
            tied = ties(in_order([*self.outputs, *failed]) if failed else nodes)
        if self.linear.is_nested:  # the outer graph holds only what the derivative uses
            if any(isinstance(x.data, Value) and x.data.level not in _UNDER_WAY for x in nodes):
                warn_of_kept_values()
            for a, b in tied:
                log_comparison(a.data, b.data)
            for output in self.outputs:
                log_inner_result(output.data)
        else:
            self._hold_against(function, tied, time.monotonic() - started)
            warn_of_tied_spectra(nodes)

    def _hold_against(self, function: Traceable, tied: list[Test], seconds: float) -> None:
        def again(inputs: list[Any]) -> list[Node]:
            result = rerun(function, rebuilt(self.argument, inputs), seconds)
            return [here(as_operand(y)) for y in leaves(result[0] if self.aux else result)]

        here, log = self._at_this_level, self.comparisons
        tests = [*tied, *(list(map(here, x)) for x in log if type(x) is tuple)]
        cuts = [Cut(x.function, here(x.operand)) for x in log if isinstance(x, Cut)]
        witness = Witness(self.inputs, self.outputs, again)
        if kinds := [x.kind for x in log if type(x) is Unwrapped]:
            witness.check_unwrapped(leaves(self.argument), kinds[0])
        residuals = [x for x in log if type(x) is Residual]
        if not witness.warns(tests, residuals, any(type(x) is Unseen for x in log)):
            witness.check_cuts(cuts, [here(x.result) for x in log if type(x) is InnerResult])

    def _run(self, function: Traceable) -> None:
        self.comparisons: list[Comparison] = []
        with (
            naming_causes(),
            warning_of_caught_refusals(),
            logging_comparisons(self.comparisons),
        ):
            given = leaves(self.argument)
            self.inputs = [node(as_operand(x), self.level, is_numpy(x)) for x in given]
            self.result = function(rebuilt(self.argument, self.inputs))

    def _untraced(self, x: Any) -> Any:
        is_traced = isinstance(x, Value) or getattr(x, "dtype", None) == "O"
        return snapshot(self._at_this_level(as_operand(x)).data) if is_traced else x

    def with_aux(self, result: Any) -> Any:
        return (result, *self.aux) if self.aux else result

    def _at_this_level(self, output: Any) -> Node:
        while isinstance(output, Value) and output.level > self.level:
            output = output.data  # kept from an inner differentiation, which has ended
        is_ours = isinstance(output, Value) and output.level == self.level
        return output if is_ours else Constant(output)

    def value(self) -> Any:
        return rebuilt(self.result, [snapshot(output.data) for output in self.outputs])

    def jvp(self, tangents: Any) -> Any:
        seeds = _seeds(self.inputs, matching_leaves(self.argument, tangents))
        return rebuilt(self.result, self.linear.jvp(seeds, self.outputs))

    def vjp(self, adjoints: Any) -> Any:
        seeds = _seeds(self.outputs, matching_leaves(self.result, adjoints))
        return rebuilt(self.argument, self.linear.vjp(seeds, self.inputs))


def _seeds(nodes: Sequence[Node], given: Sequence[Any]) -> Iterator[tuple[Node, Any]]:
    for start, seed in zip(nodes, map(as_operand, given), strict=True):
        if shape_of(seed) != shape_of(start.data):
            raise ValueError(f"Expected the shape {shape_of(start.data)}, not {shape_of(seed)}.")
        yield start, snapshot(seed)


def _trace(
    function: Traceable, argnums: Argnums, args: Sequence[Any], kwargs: Any, has_aux: bool
) -> _Trace:
    """Trace the chosen arguments, and pass the others through."""
    several = isinstance(argnums, Sequence)
    chosen = list(argnums) if isinstance(argnums, Sequence) else [argnums]
    if not all(-len(args) <= position < len(args) for position in chosen):
        raise TypeError(f"argnums={argnums}, but {len(args)} positional arguments were given.")
    positions = [position % len(args) for position in chosen]
    if len(set(positions)) < len(positions):
        raise ValueError(f"argnums={argnums} names an argument twice.")

    def of_chosen(traced: Any) -> Any:
        log_unseen(function)
        own = dict(zip(positions, traced if several else [traced], strict=True))
        return function(*(own.get(i, argument) for i, argument in enumerate(args)), **kwargs)

    argument = tuple(args[i] for i in positions) if several else args[positions[0]]
    return _Trace(of_chosen, argument, has_aux)


def _derived_from(function: Traceable) -> Callable[[Traceable], Traceable]:
    if not callable(function):
        raise TypeError(f"Expected a function to differentiate, not {function!r}.")
    return functools.wraps(function, assigned=("__name__", "__qualname__"), updated=())


def value_and_grad(
    function: Traceable, argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """A function that returns both `function`'s value and its gradient, from one run."""

    @_derived_from(function)
    def both(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        trace = _trace(function, argnums, args, kwargs, has_aux)
        value = trace.value()
        if isinstance(value, list | tuple | dict) or math.prod(shape_of(value)) != 1:
            found = f"the shape {shape_of(value)}" if shape_of(value) else type(value).__name__
            raise TypeError(
                f"A gradient needs a function that returns one number, but this returned {found}. "
                "Sum the result, or use adcli.jacobian."
            )
        return trace.with_aux(value), trace.vjp(primal(value) ** 0)

    return both


def grad(function: Traceable, argnums: Argnums = 0, has_aux: bool = False) -> Traceable:
    """The gradient of a function that returns one number, shaped like the argument.

    `argnums` is the position of that argument, or a tuple of positions for a tuple of gradients.
    With `has_aux`, the function returns `(number, aux)`, and this one `(gradient, aux)`.
    """
    both = value_and_grad(function, argnums, has_aux)

    @_derived_from(function)
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, slopes = both(*args, **kwargs)
        return (slopes, value[1]) if has_aux else slopes

    return gradient


def jvp(
    function: Traceable, primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """`function(*primals)`, and its derivative in the direction `tangents`: one forward sweep."""
    if not isinstance(primals, list | tuple):
        raise TypeError("jvp takes the arguments as a tuple: jvp(f, (x,), (dx,)).")
    trace = _Trace(lambda traced: function(*traced), primals, has_aux)
    return trace.value(), trace.jvp(tangents), *trace.aux


def vjp(function: Traceable, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`function(*primals)`, and a function from the result's adjoint to each argument's."""
    kept = rebuilt(
        primals, [x if isinstance(x, NUMBER) else snapshot(as_operand(x)) for x in leaves(primals)]
    )
    trace = _Trace(lambda traced: function(*traced), kept, has_aux)
    return trace.value(), trace.vjp, *trace.aux


def jacobian(
    function: Traceable, argnums: Argnums = 0, has_aux: bool = False, *, mode: Mode | None = None
) -> Traceable:
    """The Jacobian: for each output and input, a block with the output's axes and then the input's.

    `mode` is "forward" or "reverse". By default it is whichever takes fewer sweeps.
    """
    if mode not in (None, "forward", "reverse"):
        raise ValueError(f'mode is "forward" or "reverse", not {mode!r}.')

    @_derived_from(function)
    def blocks(*args: Any, **kwargs: Any) -> Any:
        trace = _trace(function, argnums, args, kwargs, has_aux)
        rows: Any
        if (mode or cheaper_mode(_size(trace.inputs), _size(trace.outputs))) == "reverse":
            rows = [_blocks(trace.linear.vjp, y, trace.inputs, last=False) for y in trace.outputs]
        else:
            columns = [_blocks(trace.linear.jvp, x, trace.outputs, last=True) for x in trace.inputs]
            rows = [[column[row] for column in columns] for row in range(len(trace.outputs))]
        return trace.with_aux(rebuilt(trace.result, [rebuilt(trace.argument, row) for row in rows]))

    return blocks


def hessian(function: Traceable, argnums: Argnums = 0, has_aux: bool = False) -> Traceable:
    """Second derivatives: the Jacobian of the Jacobian, forward over reverse."""
    first = jacobian(function, argnums, has_aux, mode="reverse")
    return jacobian(first, argnums, has_aux, mode="forward")


def _size(nodes: Sequence[Node]) -> int:
    return sum(math.prod(shape_of(each.data)) for each in nodes)


def _blocks(sweep: Traceable, start: Node, ends: Sequence[Node], last: bool) -> list[Any]:
    """Sweep once from each element of `start`. Its axes come first in each block, or `last`."""
    shape = shape_of(start.data)
    if not shape:
        return list(sweep([(start, 1.0)], ends))
    from adcli.functions.arrays import Placement, scatter
    from adcli.tracing.linear_maps import Sparse

    elements = list(itertools.product(*map(range, shape)))
    found = [sweep([(start, Sparse(Placement(shape, element), 1.0))], ends) for element in elements]
    keys = [(..., *element) for element in elements] if last else elements
    return [
        scatter(other + shape if last else shape + other, keys, [each[i] for each in found])
        for i, other in enumerate(shape_of(end.data) for end in ends)
    ]
