"""What an engine is asked, and what it answers."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from adcli.arithmetic.narrow import FLOAT64, FORMATS, Format, floats_of
from adcli.autodiff.evaluation import evaluate
from adcli.diagnostics import InputError, Note, Number
from adcli.graph import Graph, Point
from adcli.graph.taps import has_taps, tapped, with_offsets

DEFAULT_MAX_BITS = 16_384
DEFAULT_TIMEOUT = 15.0


def nearest_double(name: str, value: Decimal | Graph) -> float:
    if isinstance(value, Decimal):
        return float(value)
    from adcli.arithmetic.enclosure import value_of_input
    from adcli.arithmetic.rounding import Rounder

    for bits in (128, 2048, DEFAULT_MAX_BITS):
        number = Rounder()(value_of_input(value, bits, DEFAULT_MAX_BITS))
        if not math.isnan(number):
            return float(number)
    message = f"the value of {name} is not a real number, or is too extreme to work out"
    raise InputError(message, value.source, value.span(value.outputs[0]))


class Retrace(Protocol):
    def __call__(self, point: Mapping[str, float], overruled: int | None = None, /) -> Graph:
        """`overruled` is the position of a test, among the branches, that goes the other way."""


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Differentiate each output of `graph` with respect to each name in `wrt`, at `point`."""

    graph: Graph
    point: Point
    wrt: Sequence[str]
    """The Jacobian's columns. The graph need not use them all."""
    retrace: Retrace | None = None
    """For Python code, whose graph depends on the branches taken: the graph at another point."""
    run: Callable[[Mapping[str, float]], list[float]] | None = None
    """For Python code: the function itself, on plain floats."""
    on_tensors: Callable[[str, Any, Mapping[str, Any]], list[Any] | None] | None = None
    """For Python code: the function itself, on the numbers of the library that it uses."""
    run_tightened: Callable[[Mapping[str, float]], list[float]] | None = None
    """For Python code: `run`, with tighter tolerances for its solvers."""
    tapped_doubles: dict[str, float] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        """A tapped value is not free: its place in the point is filled from the other inputs."""
        if self.wrt and has_taps(self.graph.written):
            from adcli.engines.tapped_values import tapped_values

            exact, doubles = tapped_values(
                self.graph, self.point, DEFAULT_MAX_BITS, DEFAULT_TIMEOUT
            )
            object.__setattr__(self, "point", {**self.point, **exact})
            object.__setattr__(self, "tapped_doubles", doubles)

    @property
    def needs_witness(self) -> bool:
        """Whether the graph was traced from code, and so must be checked against a run of it."""
        return self.run is not None and not self.graph.is_opaque

    @cached_property
    def floats(self) -> dict[str, float]:
        """The point, rounded to doubles. It has every name in `wrt`."""
        known = {name: x if math.isfinite(x) else 0.0 for name, x in self.tapped_doubles.items()}
        doubles = {x: nearest_double(x, value) for x, value in self.point.items() if x not in known}
        return dict.fromkeys(self.wrt, 0.0) | doubles | known

    def floats_in(self, format: Format) -> dict[str, float]:
        """The point, as numbers whose operators round to that format."""
        constant = floats_of(format).constant
        return {name: constant(x) for name, x in self.floats.items()}

    @property
    def stated_point(self) -> Point:
        """Without the tapped values."""
        if not self.tapped_doubles:
            return self.point
        return {name: x for name, x in self.point.items() if name not in self.tapped_doubles}

    @property
    def movable(self) -> "Problem":
        """With each tap as a sum, for a method that moves the inputs. The nodes are the same."""
        if not (names := tapped(self.graph)):
            return self
        point = {**self.point, **dict.fromkeys(names, Decimal(0))}
        return replace(self, graph=with_offsets(self.graph), point=point)

    def outputs_at(self, point: Mapping[str, float], format: Format = FLOAT64) -> list[float]:
        """The function in floating point, at any point."""
        if self.run is None or format is not FLOAT64:
            m = floats_of(format)
            moves = {name: point[name] - self.floats[name] for name in self.tapped_doubles}
            graph = with_offsets(self.graph) if moves else self.graph
            graph = self.retrace(point) if self.retrace else graph
            values = evaluate(graph, m, {k: m.constant(x) for k, x in {**point, **moves}.items()})
            return [values[output] for output in graph.outputs]
        outputs = self.run(point)
        count = len(self.graph.output_names)
        return outputs if len(outputs) == count else [math.nan] * count  # it has no value there


@dataclass(frozen=True)
class Settings:
    digits: int | None = None
    """The significant digits that will be shown, or None for a double."""
    steps: bool = False
    """Whether to keep the working."""
    delta: float | None = None
    timeout: float = DEFAULT_TIMEOUT
    max_bits: int = DEFAULT_MAX_BITS
    mode: Literal["forward", "reverse"] | None = None
    """The sweep that `auto` must use. By default it takes the one with fewer passes."""
    precision: str = FLOAT64.name
    """The format to which a named engine rounds the point and every operation."""

    @property
    def format(self) -> Format:
        return FORMATS[self.precision]

    def __post_init__(self) -> None:
        if self.digits is not None and self.digits < 1:
            raise InputError(f"digits must be at least 1, not {self.digits}")
        if self.delta is not None and not self.delta > 0:
            raise InputError(f"delta must be above 0, not {self.delta}")


class Cost(NamedTuple):
    """The work done. Leave out what does not apply."""

    evaluations: int | None = None
    passes: int | None = None
    operations: int | None = None
    swell: float | None = None
    """The size of the derivative's formulas over the size of the function's."""
    mode: Literal["forward", "reverse"] | None = None
    bits: int | None = None
    startup_seconds: float = 0.0
    """Time spent on imports, which `compare` leaves out."""


class Sweeps(NamedTuple):
    """The working of automatic differentiation. Each list has an item for every node."""

    mode: Literal["forward", "reverse"]
    values: Sequence[Number]
    partials: Sequence[Sequence[Number | None]]
    """By argument; None, or missing altogether, where there is no dependence."""
    passes: Sequence[Sequence[Number | None]]
    """Tangents for each column, or adjoints for each row."""
    seeded: tuple[str, Sequence[int | None]] | None = None
    """For one pass with the user's seed: its new input or output, and the nodes it starts from."""


class Difference(NamedTuple):
    """The working of one column of finite differences: (ahead - behind)/δ, or /2δ if central."""

    delta: float
    ahead: Sequence[float]
    behind: Sequence[float]
    is_central: bool


@dataclass(frozen=True)
class Result:
    """A number that does not exist, or could not be found, is NaN."""

    values: Sequence[Number]
    jacobian: Sequence[Sequence[Number]]
    cost: Cost = field(default_factory=Cost)
    notes: Sequence[Note] = field(default_factory=list)
    working: Sweeps | Sequence[Difference] | Graph | None = None
    """A Graph holds the Jacobian's formulas as its outputs, row by row."""
    errors: Sequence[Sequence[float]] | None = None
    """How far off each entry may be, where `auto` could only estimate."""


class Engine(Protocol):
    summary: str
    """One line for `adcli engines`."""
    expected_digits: int
    """What the method should reach. With fewer, its answer carries an `inexact` note."""

    def differentiate(self, problem: Problem, settings: Settings) -> Result:
        """The values and the Jacobian. Raise EngineError to give up."""
