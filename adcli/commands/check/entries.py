"""The entries that a claim is about, their true values, and the verdicts on them."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import cached_property, partial
from itertools import chain, product, zip_longest
from typing import Literal

from adcli.analysis.accuracy import reference_for
from adcli.analysis.answer import witnessed
from adcli.analysis.changes import numbers_up_to
from adcli.analysis.constants import on_hidden_corners, without_residues
from adcli.analysis.convergence import distances_to_limit
from adcli.analysis.hessian import find_hessian
from adcli.analysis.peaks import distances_to_peak
from adcli.analysis.searches import share_left_by_a_search
from adcli.analysis.solvers import tightened
from adcli.analysis.task import Task
from adcli.diagnostics import Note, Number, Span, entry_name
from adcli.engines import Problem, Result, Settings
from adcli.engines.auto import Auto
from adcli.graph import Point
from adcli.parser.names import listed

Verdict = Literal["right", "wrong", "unchecked"]
Path = frozenset[tuple[Span | None, bool]]
"""How each test in traced code came out."""
WORST_FIRST: tuple[Verdict, ...] = ("wrong", "unchecked", "right")

WIDE = Context(prec=40, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
"""The context for all arithmetic on claims, in which nothing overflows or raises."""
_ON_BOUNDARY = "the claim differs from the branch taken, but may hold on the other"
_UNCONVERGED = "the claim differs from the code, but may hold for the limit of its solver or grid"
_MOST_NAMED = 7
_LOOSEST = 1e-5
"""The most relative error of a solver within which a claim is right, before the safety factor."""
_SAFETY = 10
_LARGEST_RESIDUE = 1e-12


@dataclass(frozen=True)
class Tolerance:
    """The user's own limits. Either one replaces all of ours."""

    rtol: float | None = None
    atol: float | None = None

    def allowed(self, true: Decimal) -> Decimal | None:
        if self.rtol is None and self.atol is None:
            return None
        return Decimal(repr(self.atol or 0)) + Decimal(repr(self.rtol or 0)) * abs(true)


@dataclass(frozen=True)
class Truth:
    numbers: Sequence[Number]
    """One for each entry; NaN where the derivative does not exist or was not settled."""
    notes: Sequence[Note]
    bits: int
    errors: Sequence[float] = ()
    """One for each entry, if they are only estimates."""
    on_boundary: Container[int] = ()
    """The entries of traced code that hold on the branch taken, and perhaps nowhere around it."""
    to_limit: Sequence[float] = ()
    """For each entry, how far a solver's last pass is from its limit."""

    def doubt(self, index: int) -> Decimal:
        """How far the entry may be off: its estimated error, with a safety factor."""
        return _SAFETY * Decimal(self.errors[index]) if self.errors else Decimal(0)

    def excuse(self, index: int, claimed: Decimal) -> str:
        """Why a claim that differs from the entry is not shown to be wrong, if it is not."""
        if index in self.on_boundary:
            return _ON_BOUNDARY
        error = float(abs(claimed - Decimal(self.numbers[index])))
        return _UNCONVERGED if self.to_limit and error <= _SAFETY * self.to_limit[index] else ""


@dataclass(frozen=True)
class Entries:
    """The Jacobian's entries or the Hessian's, numbered row by row."""

    outputs: Sequence[str]
    wrt: Sequence[str]
    order: int
    """1 for the Jacobian, 2 for the Hessian."""

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        """Each row's output, and in a Hessian its first input."""
        return list(product(self.outputs, *[self.wrt] * (self.order - 1)))

    def __len__(self) -> int:
        return len(self.rows) * len(self.wrt)

    def place(self, index: int) -> tuple[str, ...]:
        """The entry's output, and then its inputs."""
        row, column = divmod(index, len(self.wrt))
        return *self.rows[row], self.wrt[column]

    def name(self, index: int) -> str:
        return entry_name(*self.place(index))

    def mirror(self, index: int) -> int:
        """The entry across a Hessian's diagonal; in a Jacobian, the same entry."""
        width = len(self.wrt)
        row, column = divmod(index % width**2, width)
        return index + (column - row) * (width - 1) if self.order == 2 else index

    @property
    def shape(self) -> str:
        """What a claim must match, as a clause."""
        matrix = "Hessian" if self.order == 2 else "Jacobian"
        names = listed(map(self.name, range(min(len(self), _MOST_NAMED))), most=_MOST_NAMED)
        rest = ", …" if len(self) > _MOST_NAMED else ""
        return f"the {matrix} is {len(self.rows):,}×{len(self.wrt):,}: {names}{rest}"

    def truth(self, problem: Problem, settings: Settings, is_sample: bool = False) -> Truth:
        rows: Sequence[Sequence[Number]]
        errors: Sequence[Sequence[float]] = ()
        to_limit: list[float] = []
        if self.order == 2:
            hessian = find_hessian(problem, settings)
            rows, notes, cost = hessian.rows, hessian.notes, hessian.first.result.cost
        else:
            result = witnessed(problem, Auto().differentiate(problem, settings), settings)
            rows, notes, cost = result.jacobian, result.notes, result.cost
            errors, to_limit = result.errors or (), self._to_tightened(problem, result, settings)
        numbers = [*chain(*rows)]
        to_limit = to_limit if errors else self._unconverged(problem, settings, numbers)
        allowed = map(min, to_limit, (_LOOSEST * abs(float(x)) for x in numbers))
        parts = chain(*errors), allowed, self._residues(problem, settings, numbers)
        doubts = [*map(sum, zip_longest(*parts, fillvalue=0.0))]
        if is_sample and problem.needs_witness:
            from adcli.analysis.guards import OneSidedGuard

            # A sample is placed beside a branch's edge on purpose, to enter that branch.
            notes = [note for note in notes if not isinstance(note, OneSidedGuard)]
        elif problem.needs_witness:
            notes = [*dict.fromkeys([*notes, *on_hidden_corners(problem)])]
        return Truth(numbers, notes, cost.bits or 0, doubts, self._local(problem, notes), to_limit)

    def _local(self, problem: Problem, notes: Sequence[Note]) -> set[int]:
        """The entries that the notes confine to the branch taken."""
        tested = _on_a_boundary(problem, notes)
        readings = (x for x in notes if x.kind == "reading" and (x.input or x.inputs))
        guarded = {(x.output, name) for x in readings for name in x.inputs or [x.input]}
        places = enumerate(map(self.place, range(len(self)))) if tested or guarded else ()
        return {k for k, (y, *xs) in places if any(x in tested or (y, x) in guarded for x in xs)}

    def _residues(self, problem: Problem, settings: Settings, found: list[Number]) -> list[float]:
        """The size of each entry that would be 0 but for a constant such as Python's sin(pi)."""
        if not (problem.needs_witness and (clean := without_residues(problem.graph))):
            return []
        meant = numbers_up_to(self.order, clean, problem, partial(reference_for, settings=settings))
        pairs = ((abs(float(x)), meant[self.place(k)]) for k, x in enumerate(found))
        return [size if size < _LARGEST_RESIDUE and not x else 0.0 for size, x in pairs]

    def _to_tightened(self, problem: Problem, result: Result, settings: Settings) -> list[float]:
        """A claim may be what a black box's solvers would give with tighter tolerances."""
        far = {at: x.shift + x.error for at, x in tightened(problem, result, settings).items()}
        return [far.get(self.place(k), 0.0) for k in range(len(self))] if far else []

    def _unconverged(
        self, problem: Problem, settings: Settings, found: list[Number]
    ) -> list[float]:
        """A claim may be the limit's, from which a solver, a search or a grid is this far."""
        if share := share_left_by_a_search(problem):
            return [share * abs(float(x)) for x in found]
        finders, indices = (distances_to_limit, distances_to_peak), range(len(self))
        far = (find(problem, settings, self.order, map(self.place, indices)) for find in finders)
        return next(filter(None, far), [])


def _on_a_boundary(problem: Problem, notes: Sequence[Note]) -> set[str]:
    """The inputs of the tests that have a `branch` note, and those that this branch ignores."""
    if not (spans := {note.span for note in notes if note.kind == "branch"}):
        return set()
    graph = problem.graph
    tested = set(graph.ancestors([node for node in range(len(graph)) if graph.span(node) in spans]))
    sure = set(graph.ancestors(graph.outputs)) - tested
    return {name for name in problem.wrt if graph.inputs.get(name) not in sure}


@dataclass(frozen=True, slots=True)
class Trial:
    """One entry at one point."""

    point: Point
    claimed: Decimal
    true: Decimal
    verdict: Verdict
    slack: Decimal = Decimal(0)
    """How far the claim may be from the number that it stands for."""
    path: Path | None = None
    """At a sampled point."""


@dataclass(slots=True)
class Finding:
    verdict: Verdict
    trials: Sequence[Trial]
    """The given point's comes first."""
    remarks: list[str] = field(default_factory=list)

    @property
    def witness(self) -> Trial | None:
        """The first trial that shows the verdict."""
        return next((trial for trial in self.trials if trial.verdict == self.verdict), None)

    @property
    def agreements(self) -> int:
        return sum(trial.verdict == "right" for trial in self.trials)


@dataclass(frozen=True)
class Outcome:
    task: Task
    entries: Entries
    claims: Sequence[str]
    """Each entry's claim, as it was written."""
    findings: Sequence[Finding]
    is_sampled: bool
    notes: Sequence[Note]

    @cached_property
    def counts(self) -> Counter[Verdict]:
        return Counter(finding.verdict for finding in self.findings)

    @property
    def verdict(self) -> Verdict:
        return min(self.counts, key=WORST_FIRST.index, default="right")
