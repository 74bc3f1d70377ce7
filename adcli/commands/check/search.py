"""Points in every branch of the formula and of the claim.

From the random points, Newton's method finds each boundary, and the points just beside it are kept
if they are in a case not met before. Those are starting points in turn, so the search works its way
into nested branches.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from adcli.commands.check import newton, points
from adcli.commands.check.boundaries import BRANCHING, Place, Position
from adcli.commands.check.newton import Equation, Floats
from adcli.commands.check.sampling import NO_FORMULAS, Sample, Sampler, Side
from adcli.diagnostics import Note
from adcli.engines import Problem
from adcli.graph import Point

_NEAR_GIVEN = 12
"""The digits of the given point that a start beside it shares."""
_READABLE, _NEAR, _NEAREST_FLOAT, _NEAREST = 3, 7, 13, 30
"""The digit in which a point differs from a root. The nearest find the narrowest branches."""
_WIDE_BUMP = 4
"""A bump that this many random points fall in needs no search."""
_TRIES = {False: 24, True: 60}
"""At one boundary, according to whether a side of it is still missing."""
_MISSING_FIRST = 4
"""A boundary with a side still missing gets this many times the turns, and the searches."""
_ROOTS_KEPT = 6
"""A boundary may have many pieces. Points beside this many are kept, even in a case met before."""
_MOST_HELD = 5
_FEWEST_SEARCHES, _SEARCHES_TIMES_NODES = 48, 60_000
"""A larger graph gets fewer searches."""


@dataclass
class _Progress:
    """What is known of one boundary."""

    starts: list[Sample] = field(default_factory=list)
    sides: Counter[bool | None] = field(default_factory=Counter)
    roots: int = 0
    tries: int = 0
    is_ruled_out: bool = False
    """It depends on one input, and the search for its other side ran into the assumption."""


class BranchSearch:
    """A case is a side of each boundary. As in `Sampler`, None stands for a try that failed."""

    def __init__(self, sampler: Sampler) -> None:
        self.sampler, self.region = sampler, sampler.region
        self._progress: defaultdict[Place, _Progress] = defaultdict(_Progress)
        self._cases: set[frozenset[Side]] = set()
        self._wide: set[Place] = set()
        self._roots: set[tuple[object, ...]] = set()
        self._met: dict[Place, Position] = {}

    def starts(self) -> Iterator[Sample | None]:
        """The random samples, each kept as a place to search from."""
        return (sample and self._keep(sample) for sample in self.sampler.random_samples())

    def samples(self, given: Problem | None) -> Iterator[Sample | None]:
        """These follow the starts. The given point may be in a case that those all miss."""
        searches = self._progress
        self._wide = {
            place
            for place, search in searches.items()
            if place.boundary.kind == "bump" and search.sides[True] >= _WIDE_BUMP
        }
        self._cases = {self._case(sides) for sides in self._cases}
        start = given.floats if given and all(map(math.isfinite, given.floats.values())) else None
        near = self.sampler.sample(points.tidy(start, _NEAR_GIVEN)) if start else None
        if near and self._is_new(near):
            yield self._keep(near)

        task, claim = self.sampler.task, self.sampler.claim
        size = len(task.graph) + len(claim)
        most = max(_FEWEST_SEARCHES, _SEARCHES_TIMES_NODES // size)
        # Once a boundary has both sides, more tries are optional. A test suite needs few.
        is_hurried = task.function and claim is NO_FORMULAS
        spare = (_FEWEST_SEARCHES * 2 if is_hurried else most) // _MISSING_FIRST
        for count in range(most):
            turns = {
                place: (search.tries // _MISSING_FIRST, 0) if is_missing else (search.tries, 1)
                for place, search in searches.items()
                if search.starts and place not in self._wide
                if search.tries < _TRIES[is_missing := _lacks_a_side(place, search.sides)]
                if is_missing or not search.tries or count < spare
            }
            if not turns:
                return
            yield from self._search(min(turns, key=turns.__getitem__))
            yield None

    def unreached(self, compared: Iterable[Sample]) -> list[Note]:
        """A note for each branch that no compared sample is in. It may be that no point is."""
        sides: defaultdict[Place, Counter[bool | None]] = defaultdict(Counter)
        for place, side in chain.from_iterable(sample.sides for sample in compared):
            sides[place][side] += 1
        notes: dict[object, Note] = {}
        repeated = {(x.is_in_claim, x.span) for x in self._met if x.repeat > 1}
        for place, position in self._met.items():
            if position.node in position.graph.roundings:
                continue  # each trace lies between its own two jumps, so it has no other side
            if self._progress[place].is_ruled_out:
                continue
            if place.boundary.kind in BRANCHING and _lacks_a_side(place, sides[place]):
                whose, span = ("claim", None) if place.is_in_claim else ("function", place.span)
                where = position.where(is_true=not sides[place][True])
                where += f" on its repeat {place.repeat}" if place[:2] in repeated else ""
                verb = "found" if _lacks_a_side(place, self._progress[place].sides) else "settled"
                message = f"in the {whose}, no point was {verb} {where}, so that is not checked"
                notes.setdefault(span or message, Note("unreached", message, span))
        return list(notes.values())

    def _search(self, place: Place) -> Iterator[Sample]:
        """Tries take turns: the deepest start with its margins held, any start, and one input."""
        search, generator = self._progress[place], self.sampler.generator
        turn, search.tries = search.tries % 3, search.tries + 1
        generator.shuffle(search.starts)
        if turn == 0:
            search.starts.sort(key=lambda sample: len(sample.held))
        start = search.starts.pop()
        position, floats = start.positions[place], start.problem.floats
        margin, level = position.margin_graph(), position.level(generator.random() < 0.5)
        held = () if turn == 2 else start.held[:_MOST_HELD]
        equations = [Equation(graph, -Equation(graph, 0).residual(floats)) for graph in held]
        free = [generator.choice(list(margin.inputs))] if turn == 2 and margin.inputs else floats
        root = self.region.solve([Equation(margin, level), *equations], floats, free)
        if root is None or not margin.inputs:
            return
        key = place.boundary.kind == "equality", *(f"{x:.12g}" for x in root.values())
        if key in self._roots:
            return
        self._roots.add(key)
        search.roots += 1

        slopes = newton.slopes_at(margin, root)
        names = [name for name in margin.inputs if name in free]
        steepest = max(names, key=lambda name: abs(slopes.get(name, 0) * (root[name] or 1)))
        moved = {name: x for name, x in root.items() if x != floats[name] or name == steepest}

        def sample_at(changes: Point) -> Sample | None:
            point = {**start.problem.point, **changes}
            search.is_ruled_out |= len(margin.inputs) == 1 and bool(self.region.broken_by(point))
            return self.sampler.sample(point, (margin, *held))

        yield from map(self._keep, self._around(moved, steepest, place, sample_at))

    def _around(
        self, root: Floats, name: str, place: Place, sample_at: Callable[[Point], Sample | None]
    ) -> Iterator[Sample]:
        """The samples near a root that are worth keeping, found by moving the named input."""
        # Python code rounds its constants and its tests, so it cannot be trusted past a double.
        is_code = self.sampler.task.function or self.sampler.claim is NO_FORMULAS
        nearest = [_NEAREST_FLOAT] if is_code else [_NEAREST_FLOAT, _NEAREST]
        candidates = [points.beside(root, name, sign, k) for k in nearest for sign in (1, -1)]
        if place.boundary.kind == "equality":
            candidates += points.exactly_on(root, name)
        for sign in (1, -1):
            near = sample_at(points.beside(root, name, sign, _NEAR))
            if near and self._is_new(near):
                short = sample_at(points.beside(root, name, sign, _READABLE))
                is_alike = short and self._case(short.sides) == self._case(near.sides)
                yield short if short and is_alike and place.boundary.kind != "edge" else near
            elif near and self._progress[place].roots <= _ROOTS_KEPT:
                yield near
        yield from filter(self._is_new, filter(None, map(sample_at, candidates)))

    def _is_new(self, sample: Sample) -> bool:
        return self._case(sample.sides) not in self._cases

    def _case(self, sides: Iterable[Side]) -> frozenset[Side]:
        return frozenset(side for side in sides if side[0] not in self._wide)

    def _keep(self, sample: Sample) -> Sample:
        self._met |= sample.positions
        self._cases.add(self._case(sample.sides))
        for place, position in sample.positions.items():
            self._progress[place].starts.append(sample)
            self._progress[place].sides[position.side] += 1
        return sample


def _lacks_a_side(place: Place, sides: Counter[bool | None]) -> bool:
    if place.boundary.kind in BRANCHING:
        return not (sides[True] and sides[False])
    return place.boundary.kind == "bump" and not sides[True]
