"""Names the usual mistakes, by trying each on the numbers of a wrong entry."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import chain, islice

from adcli.analysis.accuracy import reference_for, relative_error
from adcli.analysis.changes import Numbers, numbers_up_to, scaled
from adcli.analysis.epsilons import epsilons
from adcli.analysis.task import Task
from adcli.arithmetic.real import REAL
from adcli.autodiff.evaluation import evaluate
from adcli.autodiff.sweeps import forward_sweep, local_partials, reverse_sweep
from adcli.commands.check.entries import Entries, Finding, Trial
from adcli.commands.check.formulas import FormulaChecker
from adcli.commands.check.points import as_floats
from adcli.commands.check.region import Region
from adcli.commands.check.sampling import free_variables, is_large
from adcli.diagnostics import DOUBLE_DIGITS, InputError, Note, correct_digits, spell
from adcli.engines import Problem, Settings
from adcli.functions import Primitive
from adcli.functions.primitives import MAX, MIN, POW
from adcli.graph import Graph, Point
from adcli.graph.names import array_name
from adcli.graph.taps import tap_nodes
from adcli.parser.names import listed

_MOST_HINTED = 50
_MOST_NODES = 5000
_TRIALS_USED = 4
_CLOSE = Decimal("1e-9")
_CLOSER = 1e-3
_FLOAT32_DIGITS = range(5, 9)
_FACTORS = {
    "π": math.pi,
    "2π": math.tau,
    "180/π": 180 / math.pi,
    "1/ln(2)": 1 / math.log(2),
    "ln(10)": math.log(10),
}


def add_hints(
    findings: Sequence[Finding], entries: Entries, task: Task, is_single_precision: bool
) -> None:
    """One hint at most for each wrong entry."""
    wrong = [index for index, finding in enumerate(findings) if finding.verdict == "wrong"]
    is_transposed = bool(wrong) and _is_transposed(findings, entries)
    hinted = wrong[:_MOST_HINTED]
    is_small = bool(wrong) and not is_large(task.graph) and len(task.graph) <= _MOST_NODES
    has_epsilons = is_small and bool(epsilons(task.graph))
    without_epsilons = cache(lambda *items: _without_epsilons(task, entries.order, dict(items)))

    def likeliest_first(index: int, trials: Sequence[Trial]) -> Iterator[str]:
        finding = findings[index]
        if not finding.trials[1:]:
            yield from _single_precision(trials[0], is_single_precision)
        if has_epsilons:
            trial = finding.witness or trials[0]
            where, found = without_epsilons(*trial.point.items())
            error = relative_error(trial.claimed, found.get(entries.place(index), trial.true))
            if error < _CLOSER * relative_error(trial.claimed, trial.true):
                yield f"it leaves out the tiny constant in {where}, which --rtol can allow"
        if not _is_truth_of(finding, finding):  # else too near to tell one mistake from another
            if is_transposed:
                yield "transposed: give a row for each output"
            for other in hinted:
                if _is_truth_of(finding, findings[other]):
                    yield f"swapped: it is right for {entries.name(other)}"
            if all(_is_near(trial, -trial.true) for trial in trials):
                yield "the sign is flipped"
            if entries.order == 1 and is_small:
                # Traced code has another graph at each point, and this is the first one's.
                used = finding.trials[:1] if task.function else trials
                yield from _chain_rule_slip(task.graph, entries, index, used)
            yield from _factor(trials)
        yield from _near_miss(finding, trials)

    for index in hinted:
        finding = findings[index]
        trials = [t for t in finding.trials if t.verdict != "unchecked" and t.claimed.is_finite()]
        if trials and not finding.remarks:
            finding.remarks += islice(likeliest_first(index, trials), 1)


def _without_epsilons(task: Task, order: int, point: Point) -> tuple[str, Numbers]:
    """The sums that have them, and the numbers at the point."""
    graph = task.graph_at(as_floats(point))
    if not (graph and (sums := epsilons(graph))):
        return "", {}
    bare = Problem(scaled(graph, sums, 0), point, task.wrt)
    found = numbers_up_to(order, bare.graph, bare, lambda x: reference_for(x, Settings()))
    return listed(dict.fromkeys(map(graph.quote, sums.values()))), found


def positive_inputs_note(findings: Sequence[Finding], task: Task, assume: str) -> list[Note]:
    """For a claim such as `pi/sqrt(g*L)`, which takes for granted that lengths are positive."""

    def not_positive(point: Point) -> set[str]:
        return {array_name(name) for name, x in as_floats(point).items() if x <= 0}

    blamed: set[str] = set()
    wrong = [finding for finding in findings if finding.verdict == "wrong"][:_MOST_HINTED]
    for finding in wrong:
        failures = [not_positive(t.point) for t in finding.trials if t.verdict == "wrong"]
        passes = [t for t in finding.trials if t.verdict == "right" and not not_positive(t.point)]
        if not (all(failures) and passes[1:]):
            return []
        blamed |= set.intersection(*failures) or set.union(*failures)
    names = dict.fromkeys(x for x in map(array_name, free_variables(task)) if x in blamed)
    if not names or blamed & not_positive(task.point or {}):
        return []
    option = ",".join(filter(None, [assume, *(f"{name}>0" for name in names)]))
    message = "the claim failed only where an input is not positive; if that cannot happen, give"
    return [Note("reading", f'{message} --assume "{option}"')]


def other_branch_note(findings: Sequence[Finding], task: Task) -> list[Note]:
    """For a textbook's claim about code that has a guard, which the formula shown leaves out."""
    graph = task.graph
    failures = (
        x.witness for x in findings if x.verdict == "wrong" and x.trials[0].verdict == "right"
    )
    if not (task.function and task.point and (failure := next(failures, None))) or graph.is_opaque:
        return []
    given, values = (evaluate(graph, REAL, as_floats(x)) for x in (task.point, failure.point))

    def outcome(node: int, numbers: Sequence[float]) -> float:
        is_clamp = graph.ops[node] in (MAX, MIN)
        return numbers[node] == numbers[graph.arguments[node][0]] if is_clamp else numbers[node]

    inline = (k for k, op in enumerate(graph.ops) if op and (op.is_condition or op in (MAX, MIN)))
    changed = (x for x in chain(graph.branches, inline) if outcome(x, values) != outcome(x, given))
    message = "where the claim fails, the function takes another branch, at"
    return [
        Note("reading", f"{message} {graph.quote(x)}", graph.span(x)) for x in islice(changed, 1)
    ]


def held_inputs_note(findings: Sequence[Finding], checker: FormulaChecker) -> list[Note]:
    """For a claim such as `p - y`, which takes for granted that a label is the one given."""
    task, graph = checker.task, checker.task.graph.written
    firsts = {finding.trials[0].verdict for finding in findings if finding.verdict == "wrong"}
    if task.point is None or firsts != {"right"}:
        return []
    # A named value in --wrt varies only if the inputs behind it do.
    behind = map(graph.input_names.get, graph.ancestors(tap_nodes(graph).values()))
    moving = {*task.wrt, *behind, *checker.region.pinned}
    held = {x: value for x, value in task.point.items() if moving.isdisjoint([x, array_name(x)])}
    if not held:
        return []
    region = Region(checker.region.text, free_variables(task))
    region.pinned |= held
    settings = replace(checker.settings, timeout=checker.settings.timeout / 4)
    try:
        again = replace(checker, region=region, settings=settings).findings(None, True, False)
    except InputError:  # no such point meets --assume
        return []
    if any(finding.verdict != "right" for finding in again):
        return []
    partly = set(map(array_name, task.wrt))
    names = listed(dict.fromkeys(x if array_name(x) in partly else array_name(x) for x in held))
    message = f"every input is sampled; with {names} kept as given, the claim agreed at each point"
    help = 'to keep an input constant, define it in the formula and not in --at, as in "y=[0,1]; …"'
    if task.function:
        help = 'to keep an input constant, give --assume "n==3", or an array as a file: y=@y.csv'
    return [Note("reading", message, help=help)]


def _is_near(trial: Trial, number: Decimal | float) -> bool:
    number = Decimal(number)
    if not (number.is_finite() and trial.claimed.is_finite()):
        return False
    return abs(trial.claimed - number) <= trial.slack + _CLOSE * abs(number)


def _is_truth_of(claim: Finding, other: Finding) -> bool:
    """Whether one entry's claim would be right as the other's."""
    truths = {id(trial.point): trial.true for trial in other.trials if trial.true.is_finite()}
    shared = [trial for trial in claim.trials if id(trial.point) in truths]
    return bool(shared) and all(_is_near(trial, truths[id(trial.point)]) for trial in shared)


def _is_transposed(findings: Sequence[Finding], entries: Entries) -> bool:
    """Whether the claim would be right if it were read column by column."""
    height, width = len(entries.rows), len(entries.wrt)
    if entries.order == 2 or min(height, width) == 1:
        return False
    return all(
        _is_truth_of(finding, findings[index % height * width + index // height])
        for index, finding in enumerate(findings)
    )


def _single_precision(trial: Trial, is_known: bool) -> Iterator[str]:
    """Where the number is known to be a float32, cancellation may have cost it more digits."""
    claimed, written = trial.claimed, len(trial.claimed.as_tuple().digits)
    is_widened = written > _FLOAT32_DIGITS.stop and math.ldexp(math.frexp(claimed)[0], 24) % 1 == 0
    digits = correct_digits(relative_error(claimed, trial.true))
    is_residue = 1e-10 < abs(claimed - trial.true) < 1e-6  # of float32 terms near 1
    if not trial.true:
        if written >= _FLOAT32_DIGITS.start and is_residue:
            yield "float32's rounding could leave this of a 0; to allow it, give --atol"
    elif (is_known or is_widened) and digits >= 2:
        yield f"{digits} digits agree, and it looks like a float32; for that, give --rtol"
    elif digits in _FLOAT32_DIGITS or (is_residue and 3 <= digits < _FLOAT32_DIGITS.start):
        yield f"{digits} digits agree; for float32 or finite differences, give --rtol"


def _factor(trials: Sequence[Trial]) -> Iterator[str]:
    """At one point any claim is some multiple of the truth, so there only known factors count."""
    first = next((trial for trial in trials if trial.true and trial.claimed), None)
    if first is None or not 1e-15 < abs(ratio := first.claimed / first.true) < 1e15:
        return
    whole = round(max(abs(ratio), 1 / abs(ratio)))
    named = {str(whole): float(whole), **_FACTORS} if 1 < whole <= 100 else _FACTORS
    for name, size in named.items() if _is_precise(first) else ():
        for power, way in ((1, "large"), (-1, "small")):
            factor = Decimal(size**power).copy_sign(ratio)
            if all(_is_near(trial, factor * trial.true) for trial in trials):
                sign = ", with the wrong sign" if ratio < 0 else ""
                yield f"a constant factor: {name} times too {way}{sign}"
    if trials[1:] and abs(ratio - 1) > 1e-5 and all(_is_near(t, ratio * t.true) for t in trials):
        yield f"a constant factor: it is {spell(ratio)} times the derivative"


def _is_precise(trial: Trial) -> bool:
    return trial.slack <= abs(trial.claimed) / 100


def _chain_rule_slip(
    graph: Graph, entries: Entries, index: int, trials: Sequence[Trial]
) -> Iterator[str]:
    """Tries each edge of the graph with its inner derivative taken as 1, and as 0."""
    row, column = divmod(index, len(entries.wrt))
    source = graph.inputs.get(entries.wrt[column])
    wrong = [trial for trial in trials if trial.verdict == "wrong"]
    if source is None or not wrong or not _is_precise(wrong[0]):
        return
    trials = [*wrong[:_TRIALS_USED], *trials[:_TRIALS_USED]]
    found = [list(_slips(graph, graph.outputs[row], source, trial)) for trial in trials]
    # An inner derivative is named at its innermost, and a term at its outermost.
    ranked = sorted(found[0], key=lambda slip: (slip[0], -slip[1] if slip[0] else slip[1]))
    # The steps within one operation, such as a trace's additions, are not the user's.
    steps = enumerate(graph.written.ops)
    hidden = {graph.written.span(k) for k, op in steps if op and not isinstance(op, Primitive)}
    for is_term, node, argument in (s for s in ranked if all(s in others for others in found)):
        lost = "term: the one from" if is_term else "inner derivative: that of"
        if graph.span(node) not in hidden and graph.quote(argument) != graph.quote(node):
            yield f"a missing {lost} {graph.quote(argument)} in {graph.quote(node)}"


def _slips(graph: Graph, output: int, source: int, trial: Trial) -> Iterator[tuple[bool, int, int]]:
    """Whether a whole term was dropped, and the edge, for each slip that gives the claim."""
    values = evaluate(graph, REAL, Problem(graph, trial.point, ()).floats)
    partials = local_partials(graph, REAL, values, [source])
    tangents = forward_sweep(graph, partials, {source: 1.0})
    adjoints = reverse_sweep(graph, partials, {output: 1.0})
    for node, op in enumerate(graph.ops):
        if op is None or adjoints[node] is None:
            continue
        for argument, partial in zip(graph.arguments[node], partials[node], strict=False):
            if partial is None or tangents[argument] is None:
                continue
            outer = adjoints[node] * partial
            rest = float(trial.true) - outer * tangents[argument]
            is_function = op.symbol is None or op is POW or not isinstance(partial, int)
            if is_function and argument != source and _is_near(trial, rest + outer):
                yield False, node, argument
            if trial.claimed and _is_near(trial, rest):
                yield True, node, argument


def _near_miss(finding: Finding, trials: Sequence[Trial]) -> Iterator[str]:
    digits = min(correct_digits(relative_error(t.claimed, t.true)) for t in trials)
    if finding.agreements == 1 and finding.trials[0].verdict == "right":
        yield "it agrees at the first point, but at no other"
    elif not finding.agreements and 2 <= digits < DOUBLE_DIGITS:
        yield f"only {digits} digits agree"
