"""A Python function as adcli calls it: from a point's named numbers to its named outputs."""

import copy
import inspect
import time
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

from adcli.diagnostics import InputError
from adcli.graph.names import arrays, is_item
from adcli.tracing.program.frameworks import Framework, frameworks_of
from adcli.tracing.program.labels import labels_among, makes_text
from adcli.tracing.program.loader import Program
from adcli.tracing.program.results import KeyOrder, float_outputs, tensor_outputs
from adcli.tracing.program.source import loaded_source

_FIRST_PATIENCE = 15.0
"""The seconds that the first run may take."""
_LEAST_PATIENCE, _SLOWDOWN = 1.0, 10
"""A later run may take this many seconds, plus this many times the longest run so far."""
_NOT_A_COUNT = (TypeError, LookupError, AssertionError, UnboundLocalError)
"""A count is an argument that must be an int. These are what `range(2.0)`, `x[2.0]`, a check of
the type and an `elif` that never matches raise."""

Values = Mapping[str, Any]
"""A float or an array for each parameter."""


class Argument(NamedTuple):
    parameter: str
    shape: tuple[int, ...]
    names: list[str]
    """Its elements' names in the point, row by row."""

    def at(self, point: Mapping[str, float]) -> Any:
        if not self.shape:
            return float(point[self.parameter])
        import numpy as np

        return np.array([point[name] for name in self.names], float).reshape(self.shape)


class PlainFunction:
    def __init__(
        self, function: Callable[..., Any], program: Program | None = None, name: str = ""
    ) -> None:
        """`program` is the file that it was loaded from, unless it is live in this process."""
        self.name = name or getattr(function, "__name__", "the function")
        body = getattr(function, "forward", function)  # a PyTorch module's call takes *args
        body = getattr(body, "pyfunc", body)  # so does np.vectorize's
        try:
            self.signature = inspect.signature(body)
        except ValueError:
            raise InputError(f"{self.name} has no named parameters: wrap it in a def") from None
        self._function, self._body = function, _innermost(body)
        path = getattr(getattr(self._body, "__code__", None), "co_filename", "<unknown>")
        self._program = program or Program(loaded_source(path))
        self.fixed: dict[str, Any] = {}
        self._counts: set[str] = set()
        self._labels: set[str] = set()
        self._framework: Framework | None = None
        self._key_order = KeyOrder()
        self._longest = 0.0
        self.patience = _FIRST_PATIENCE
        """In seconds, for the next run on plain floats."""

    def holding(self, **fixed: Any) -> Self:
        """The function of its other parameters, with these values passed as they are."""
        held = copy.copy(self)
        held.fixed = self.fixed | fixed
        return held

    def constants(self, point: Mapping[str, float], varying: Container[str]) -> dict[str, Any]:
        """For `holding`: the arguments that do not vary, and the counts, which cannot."""
        given = [x for x in self.arguments(point) if x.parameter not in varying]
        return {**values_of(given, point), **self.counts(point)}

    def counts(self, point: Mapping[str, float]) -> dict[str, Any]:
        """The arguments that must be integers, or arrays of them. Only a run can show which."""
        self.run(point)
        counts = (x for x in self.arguments(point) if x.parameter in self._counts)
        return {name: _as_count(x) for name, x in values_of(counts, point).items()}

    def has_labels(self, point: Mapping[str, float]) -> bool:
        """Whether it reads a whole argument as text, which a trace of it would get wrong."""
        if self._makes_text:
            with suppress(InputError):
                self.run(point)
        return bool(self._labels)

    def quotes(self, word: str) -> bool:
        """Whether its file has this word as a string, as `kind == "huber"` does."""
        return any(f"{mark}{word}{mark}" in self._program.main.text for mark in "'\"")

    @cached_property
    def _makes_text(self) -> bool:
        return makes_text(self._program.main.text)

    @cached_property
    def _named(self) -> list[inspect.Parameter]:
        given = self.signature.parameters.values()
        return [p for p in given if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]

    @cached_property
    def _positional(self) -> list[str]:
        return [p.name for p in self._named if p.kind is not p.KEYWORD_ONLY]

    @property
    def parameters(self) -> list[str]:
        return [p.name for p in self._named if p.name not in self.fixed]

    @property
    def required(self) -> list[str]:
        return [p.name for p in self._named if p.default is p.empty and p.name not in self.fixed]

    def call(self, point: Mapping[str, float]) -> Any:
        """Its result on plain floats, as it returns it. Any exception becomes an InputError."""
        return self._call_with(values_of(self.arguments(point), point))

    def run(self, point: Mapping[str, float]) -> list[float]:
        """Its outputs on plain floats. Empty where it has no value."""
        return self._run_with(values_of(self.arguments(point), point))

    def run_tightened(self, point: Mapping[str, float]) -> list[float]:
        """With tighter tolerances for its solvers. Empty if it has none, or cannot meet them."""
        with self._program.tightened() as tightening, suppress(InputError):
            outputs = PlainFunction.run(self, point)
            return outputs if tightening.has_acted else []
        return []

    def run_all(self, columns: Mapping[str, Sequence[float]]) -> list[list[float]]:
        """`run` at many points, which are known to lie on paths that end."""
        given, found = self.arguments(columns), []
        with self._program.running(quietly=True):
            for row in zip(*columns.values(), strict=True):
                values = values_of(given, dict(zip(columns, row, strict=True)))
                try:
                    found.append(float_outputs(self._plain(values, self._framework or Framework())))
                except (Exception, SystemExit):  # tracing that row alone will give the cause
                    found.append([])
        return found

    def on_tensors(self, library: str, tensors: Any, point: Mapping[str, Any]) -> list[Any] | None:
        """Its outputs as `library` itself computes them, if it is written for that library.

        `tensors` has the library's `stack`, and a `number` that converts NumPy's arrays.
        """
        if self._framework is None or self._framework.library != library:
            return None

        def argument(x: Argument) -> Any:
            items = [point[name] for name in x.names]
            return tensors.stack(items).reshape(x.shape) if x.shape else items[0]

        given = {x.parameter: argument(x) for x in self.arguments(point)}
        for name in self._counts & given.keys():
            counts = _as_count(given[name].tolist())
            given[name] = counts if type(counts) is int else self._framework.plain(counts)
        with self._program.running(quietly=True), self._program.limited_to(_FIRST_PATIENCE):
            return list(tensor_outputs(self._called(self._function, given, tensors.number)))

    def _run_with(self, values: Values) -> list[float]:
        try:
            return float_outputs(self._call_with(values))
        except InputError as error:
            if isinstance(error.__cause__, ArithmeticError | ValueError):
                return []
            raise

    def _call_with(self, values: Values, framework: Framework | None = None) -> Any:
        framework, started = framework or self._framework_for(values), time.monotonic()
        with self._program.running(quietly=True), self._program.limited_to(self.patience):
            result = self._plain(values, framework)
        self._took(time.monotonic() - started)
        return result

    def _took(self, seconds: float) -> None:
        self._longest = max(self._longest, seconds)
        self.patience = _LEAST_PATIENCE + _SLOWDOWN * self._longest

    def _framework_for(self, values: Values) -> Framework:
        """Whose arrays it takes, of those that its modules use: it runs on them with fewest counts.

        Code that mixes float32 with float64 may run if its inputs are made integers.
        """
        if self._framework is None:
            candidates = frameworks_of(self._body, self._program.modules)
            self._framework = candidates[0]
            if len(candidates) > 1:
                fallback = candidates[0], self._counts
                runs = list(self._runs(values, candidates)) or [fallback]
                self._framework, self._counts = min(runs, key=lambda run: len(run[1]))
        return self._framework

    def _runs(
        self, values: Values, frameworks: Iterable[Framework]
    ) -> Iterator[tuple[Framework, set[str]]]:
        """Those on which it runs, each with the counts that it needs, up to one that needs none."""
        known = self._counts
        for framework in frameworks:
            self._counts = set(known)
            with suppress(InputError):
                self._call_with(values, framework)
                yield framework, self._counts
                if self._counts == known:
                    return

    def _plain(self, values: Values, framework: Framework) -> Any:
        """A point holds only floats. If the function fails on those, whole ones may be counts."""

        def attempt(counts: set[str], **labels: float) -> Any:
            with framework.running():
                given = {k: _as_count(x) if k in counts else x for k, x in values.items()}
                given = {k: x if type(x) is int else convert(x) for k, x in given.items()}
                return self._called(self._function, given | labels, convert)

        def convert(x: Any) -> Any:
            return framework.plain(copy.copy(x))

        def works(counts: set[str]) -> bool:
            with suppress(*_NOT_A_COUNT, RuntimeError):  # the last is PyTorch's, for a wrong dtype
                attempt(counts)
                return True
            return False

        def known() -> set[str]:
            return {name for name in self._counts if _is_whole(values.get(name))}

        if self._makes_text:
            others = {k: x for k, x in values.items() if k not in self._counts}
            self._labels |= labels_among(others, partial(attempt, known()))
            self._counts |= self._labels
        try:
            return attempt(known())
        except (*_NOT_A_COUNT, RuntimeError):
            whole = {name for name, x in values.items() if _is_whole(x)}
            if whole <= self._counts:
                raise
        scalars = {name for name in whole if type(values[name]) is float}
        guesses = (scalars, *(scalars | {name} for name in sorted(whole - scalars)), whole)
        counts = next(filter(works, guesses), scalars)
        result = attempt(counts)
        for name in sorted(counts):
            if works(counts - {name}):
                counts.remove(name)
        self._counts |= counts
        return result

    def _called(self, f: Any, given: Values, convert: Callable[[Any], Any]) -> Any:
        """With the `fixed` values too. `convert` is for those that are NumPy's arrays."""
        held = {k: convert(x) if _is_ndarray(x) else x for k, x in self.fixed.items()}
        if not held and list(given) == self._positional[: len(given)]:  # the usual case, and quick
            return self._key_order.applied(f(*given.values()))
        call = self.signature.bind_partial()
        call.arguments.update({**given, **held})
        call.apply_defaults()
        return self._key_order.applied(f(*call.args, **call.kwargs))

    def arguments(self, names: Iterable[str]) -> list[Argument]:
        """The point's names, by parameter. Those that are no parameter's are ignored."""
        parameters = self.parameters
        given = arrays(name for name in names if name in parameters or is_item(name))
        if missing := [parameter for parameter in self.required if parameter not in given]:
            hint = f'Give a number as "{missing[0]}=1", or an array as "{missing[0]}=[1,2,3]".'
            if missing[0] == "self":
                hint = "Make an instance in the file, and name its method: FILE.py:arm.tip"
            raise InputError(f"{self.name} needs a value for {', '.join(missing)}", help=hint)
        used = [given[parameter] for parameter in parameters if parameter in given]
        return [Argument(x.name, x.shape, x.in_order()) for x in used]


def values_of(given: Iterable[Argument], point: Mapping[str, float]) -> Values:
    return {argument.parameter: argument.at(point) for argument in given}


def _innermost(f: Any) -> Any:
    """The Python function behind any decorators, partials and objects."""
    f = inspect.unwrap(f)
    inner = getattr(f, "func", None) or getattr(f, "__func__", None)
    if inner is None and inspect.isfunction(type(f).__call__):
        inner = type(f).__call__
    return f if inner is None else _innermost(inner)


def _is_whole(x: Any) -> bool:
    return x % 1 == 0 if type(x) is float else _is_ndarray(x) and bool((x // 1 == x).all())


def _as_count(x: Any) -> Any:
    if isinstance(x, int | float):
        return int(x)
    import numpy as np

    return np.array(x, int)


def _is_ndarray(x: Any) -> bool:
    return type(x).__name__ == "ndarray"
