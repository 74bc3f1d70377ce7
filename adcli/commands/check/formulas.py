"""Checks formulas at sampled points. Like the derivative, they are evaluated with true digits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from flint import arb

from adcli.analysis.answer import has_mismatch
from adcli.analysis.task import Task
from adcli.arithmetic.ball import precision
from adcli.arithmetic.deadline import Deadline
from adcli.arithmetic.enclosure import BALLS
from adcli.arithmetic.rounding import bits_for
from adcli.autodiff.derive import derive
from adcli.commands.check import rounded
from adcli.commands.check.entries import Entries, Finding, Path, Tolerance, Trial, Truth, Verdict
from adcli.commands.check.region import Region
from adcli.commands.check.sampling import Sample, Sampler, is_large
from adcli.commands.check.search import BranchSearch
from adcli.commands.check.stand_ins import general_form
from adcli.diagnostics import Note, is_finite
from adcli.engines import Problem, Settings
from adcli.engines.auto import Auto
from adcli.graph import Graph
from adcli.parser.names import listed

AGREEING_DIGITS = 25
_ESTIMATED_DIGITS = 11
"""A derivative found as a limit is promised to 12."""
_FEWEST_POINTS, _FEW_POINTS = 3, 4
_UNSEARCHED = "so no branch was searched for, and constants are taken as exact"
_UNDERFLOW = Decimal("1e-324")


@dataclass
class FormulaChecker:
    task: Task
    entries: Entries
    claim: Graph
    settings: Settings
    tolerance: Tolerance
    region: Region

    def __post_init__(self) -> None:
        graphs = self.claim, self.task.graph
        self.is_opaque = self.task.graph.is_opaque
        self.is_large = self.is_opaque or (any(map(is_large, graphs)) and bool(self.task.given))
        self.rounded = {} if self.is_large else rounded.rounded_constants(*graphs)
        self.trials: list[list[Trial]] = [[] for _ in range(len(self.entries))]
        self.deadline = Deadline(self.settings.timeout)
        self.notes: list[Note] = []
        self.has_solver_error = self.has_excused = False
        self.refuted: defaultdict[int, set[Path]] = defaultdict(set)
        """For each entry, the paths on which the function has contradicted its trace."""

    def findings(
        self, given: tuple[Problem, Truth] | None, is_sampled: bool, is_brief: bool
    ) -> list[Finding]:
        if is_sampled:
            self.notes = self._sample(given and given[0], is_brief)
        for index, trial in enumerate(self._compare(*given, self.settings) if given else ()):
            self.trials[index].insert(0, trial)
        if self.refuted:
            message = "points at which the function contradicts its trace are not counted"
            self.notes.append(Note("unreached", message, help="grad at such a point says why"))
        if self.has_excused:
            message = "differences that a guard or a solver's error may explain are not counted"
            self.notes.append(Note("unreached", message, help="grad at such a point says which"))
        if given:
            self._record_refuted(*given)
        for index, paths in self.refuted.items():
            self.trials[index] = self._unless_cut(self.trials[index], paths)
        fewest = _FEWEST_POINTS if is_sampled else 1
        return [self._finding(index, found, fewest) for index, found in enumerate(self.trials)]

    def _sample(self, given: Problem | None, is_brief: bool) -> list[Note]:
        """Adds the trials at sampled points. The notes say what was not reached."""
        sampler = Sampler(self.task, self.claim, self.region, self.deadline)
        if self.is_large or is_brief:
            samples = sampler.whole_samples() if self.is_large else sampler.random_samples()
            list(islice(self._try(samples), _FEW_POINTS * (2 if self.is_opaque else 1)))
            why = "the function has no scalar graph" if self.is_opaque else "the arrays are large"
            return [Note("unreached", f"{why}, {_UNSEARCHED}")] if self.is_large else []
        search = BranchSearch(sampler)
        compared = list(self._try(search.starts()))
        if all(any(t.verdict == "wrong" for t in trials) for trials in self.trials):
            return []
        compared += self._try(search.samples(given))
        return search.unreached(compared)

    def _try(self, samples: Iterable[Sample | None]) -> Iterator[Sample]:
        """Adds the trials at each sample, and yields those at which everything was settled."""
        for sample in samples:
            if self.deadline.has_passed:
                return
            if sample is None:
                continue
            settings = replace(self.settings, timeout=self.deadline.left / 4)
            truth = self.entries.truth(sample.problem, settings, is_sample=True)
            kinds = {note.kind for note in truth.notes}
            self._record_refuted(sample.problem, truth)
            # Traced code that lands on a branch's boundary has no trustworthy slope there.
            if "branch" in kinds:
                continue
            self.has_solver_error |= any(truth.errors)
            path = _path(sample.problem.graph)
            trials = list(self._compare(sample.problem, truth, settings))
            excused = self._excused_by_a_guard(sample.problem, trials, settings)
            for index, trial in enumerate(trials):
                if index in excused:
                    self.has_excused = True
                elif trial.verdict != "unchecked":
                    self.trials[index].append(replace(trial, path=path))
                elif truth.excuse(index, trial.claimed):
                    self.has_excused = True
            if kinds.isdisjoint(("undecided", "mismatch")):
                yield sample

    def _excused_by_a_guard(
        self, sample: Problem, trials: list[Trial], settings: Settings
    ) -> set[int]:
        """The entries that fail only against code's stand-in for its general formula."""
        wrong = {index for index, trial in enumerate(trials) if trial.verdict == "wrong"}
        if not (wrong and self.task.function and self.task.point) or self.is_large:
            return set()
        if not (general := general_form(self.task.problem(), sample, settings)):
            return set()
        others = self._compare(general, self.entries.truth(general, settings), settings)
        return wrong - {index for index, trial in enumerate(others) if trial.verdict == "wrong"}

    def _record_refuted(self, problem: Problem, truth: Truth) -> None:
        for index, number in enumerate(truth.numbers if has_mismatch(truth.notes) else ()):
            if not is_finite(number):
                self.refuted[index].add(_path(problem.graph))

    def _unless_cut(self, trials: list[Trial], paths: set[Path]) -> list[Trial]:
        """A refuted slope of 0 is no truer where differences cannot show it up.

        A guard is refuted on its own path. A bisection takes a new path each time.
        """
        if not any(t.true and t.true.is_finite() for t in trials):
            return [t for t in trials if t.verdict == "unchecked"]
        return [t for t in trials if t.true or t.path not in paths]

    def _compare(self, problem: Problem, truth: Truth, settings: Settings) -> Iterator[Trial]:
        unused = {name: Decimal(0) for name in self.claim.inputs if name not in problem.point}
        point = {**unused, **problem.point}
        result = Auto().differentiate(Problem(self.claim, point, ()), settings)
        undefined = {note.output for note in result.notes if note.kind == "undefined"}
        bits = max(result.cost.bits or 0, 2 * bits_for(settings.digits))
        ranges = rounded.ranges(self.claim, point, self.rounded, bits) if self.rounded else None

        rows = zip(result.values, truth.numbers, self._slacks(problem, truth), strict=True)
        for index, (value, number, slack) in enumerate(rows):
            claimed, true = Decimal(value), Decimal(number)
            is_literal = not self.is_large and self.claim.outputs[index] in self.claim.constants
            allowed = self.tolerance.allowed(true)
            verdict: Verdict = "wrong"
            if not (true.is_finite() and claimed.is_finite() and slack.is_finite()):
                is_missing = true.is_finite() and self.claim.output_names[index] in undefined
                is_missing = is_missing and rounded.stays_undefined(self.claim, point, self.rounded)
                verdict = "wrong" if is_missing else "unchecked"
            elif abs(claimed - true) <= max(slack, allowed or slack):
                verdict = "right"
            elif not (is_literal or (claimed and true)) and abs(claimed - true) < _UNDERFLOW:
                verdict = "unchecked"  # what was reported as 0 may be merely this small
            elif ranges is not None and allowed is None:
                with precision(bits):
                    if not ranges[index].is_finite():
                        verdict = "unchecked"
                    elif ranges[index].overlaps(BALLS.constant(true) + arb(0, str(slack))):
                        verdict = "right"
            if verdict == "wrong" and truth.excuse(index, claimed):
                verdict = "unchecked"
            yield Trial(point, claimed, true, verdict, slack)

    def _slacks(self, problem: Problem, truth: Truth) -> list[Decimal]:
        """How far each derivative may be from that of the function which the user meant."""
        is_estimated = problem.graph.is_opaque or any(x.kind == "estimated" for x in truth.notes)
        digits = _ESTIMATED_DIGITS if is_estimated else AGREEING_DIGITS
        slacks = [abs(Decimal(number)).scaleb(-digits) for number in truth.numbers]
        slacks = [slack + truth.doubt(index) for index, slack in enumerate(slacks)]
        if problem.graph.is_opaque:
            return slacks
        if self.task.function and rounded.float_constants(problem.graph):
            order = self.entries.order
            derived = derive(problem.graph, order, problem.wrt).only(order)
            ranges = rounded.ranges(derived, problem.point, rounded.float_constants(derived))
            radii = (Decimal(x.rad().str(5, radius=False)) for x in ranges)
            return [slack + 2 * radius for slack, radius in zip(slacks, radii, strict=True)]
        return slacks

    def _finding(self, index: int, trials: Sequence[Trial], fewest: int) -> Finding:
        finding = Finding("wrong", trials)
        if (witness := finding.witness) is not None:
            if witness.claimed.is_nan():
                finding.remarks.append("the claim is undefined there, but the derivative exists")
            return finding

        right = [trial for trial in trials if trial.verdict == "right"]
        excused = [t for t in right if abs(t.claimed - t.true) > t.slack]
        if excused and self.rounded and self.tolerance == Tolerance():
            nodes = self.claim.ancestors([self.claim.outputs[index]])
            numbers = map(self.claim.constants.get, nodes)
            constants = listed(str(x) for x in numbers if x in self.rounded)
            if not rounded.may_explain(self.claim, index, self.rounded, excused):
                trials = [replace(t, verdict="wrong") if t in excused else t for t in trials]
                remark = f"the rounding of {constants} does not explain it"
                return Finding("wrong", trials, [remark])
            finding.remarks.append(f"but for the rounding of {constants}")

        if trials and trials[0].verdict == "unchecked":
            cause = "no derivative to compare with" if trials[0].true.is_nan() else "not settled"
            elsewhere = " at the given point; right elsewhere" if right else ""
            return Finding("unchecked", trials, [cause + elsewhere])
        if len(right) < fewest:
            remark = "too few points were found at which the derivative exists and is settled"
            return Finding("unchecked", trials, [remark])
        return replace(finding, verdict="right")


def _path(graph: Graph) -> Path:
    return frozenset((graph.span(node), taken) for node, taken in graph.branches.items())
