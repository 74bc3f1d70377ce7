"""Names the usual mistakes, by trying each on the numbers of a wrong entry."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from adcli.analysis.accuracy import DOUBLE_DIGITS, correct_digits, relative_error
from adcli.analysis.check.entries import Entries, Finding, Trial
from adcli.arithmetic import evaluate
from adcli.arithmetic.real import REAL
from adcli.autodiff import forward_sweep, local_partials, reverse_sweep
from adcli.diagnostics import spell
from adcli.engines import Problem
from adcli.graph import Graph
from adcli.graph.primitives import POW

_MOST_HINTED = 50
_MOST_NODES = 5000
_TRIALS_USED = 4
_CLOSE = Decimal("1e-9")
_FLOAT32_DIGITS = range(5, 9)
_FACTORS = {
    "π": math.pi,
    "2π": math.tau,
    "180/π": 180 / math.pi,
    "ln(2)": math.log(2),
    "ln(10)": math.log(10),
}


def add_hints(findings: Sequence[Finding], entries: Entries, graph: Graph, is_traced: bool) -> None:
    wrong = [index for index, finding in enumerate(findings) if finding.verdict == "wrong"]
    is_transposed = bool(wrong) and _is_transposed(findings, entries)
    hinted = wrong[:_MOST_HINTED]
    for index in hinted:
        finding = findings[index]
        trials = [t for t in finding.trials if t.verdict != "unchecked" and t.claimed.is_finite()]
        if finding.remarks or not trials:
            continue
        if is_transposed:
            finding.remarks.append("transposed: give a row for each output")
            continue
        others = (other for other in hinted if _is_truth_of(finding, findings[other]))
        if _is_truth_of(finding, finding):  # too near to tell one mistake from another
            finding.remarks += _near_miss(finding, trials)
            continue
        hints = [f"swapped: it is right for {entries.name(other)}" for other in others][:1]
        if not hints:
            hints += _factor(trials)
            if not (entries.is_hessian or len(graph) > _MOST_NODES):
                # Traced code has another graph at each point, and this is the first one's.
                used = finding.trials[:1] if is_traced else trials
                hints += _chain_rule_slip(graph, entries, index, used)
        finding.remarks += hints or _near_miss(finding, trials)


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
    if entries.is_hessian or min(height, width) == 1:
        return False
    return all(
        _is_truth_of(finding, findings[index % height * width + index // height])
        for index, finding in enumerate(findings)
    )


def _factor(trials: Sequence[Trial]) -> list[str]:
    """At one point any claim is some multiple of the truth, so there it must be a telling one."""
    first = next((trial for trial in trials if trial.true and trial.claimed), None)
    if first is None or not 1e-15 < abs(ratio := first.claimed / first.true) < 1e15:
        return []
    simple = Fraction(max(abs(ratio), 1 / abs(ratio))).limit_denominator(1)
    named = {str(simple): float(simple), **_FACTORS} if simple <= 100 else _FACTORS
    is_precise = first.slack < abs(first.claimed) / 100
    for name, size in named.items():
        for power, phrase in ((1, f"{name} times too large"), (-1, f"{name} times too small")):
            factor = Decimal(size**power).copy_sign(ratio)
            if (is_precise or factor == -1) and all(_is_near(t, factor * t.true) for t in trials):
                if size != 1:
                    return [f"a constant factor: {phrase}{', with the wrong sign' * (ratio < 0)}"]
                if ratio < 0:
                    return ["the sign is flipped"]
    if trials[1:] and abs(ratio - 1) > 1e-5 and all(_is_near(t, ratio * t.true) for t in trials):
        return [f"a constant factor: it is {spell(ratio)} times the derivative"]
    return []


def _chain_rule_slip(
    graph: Graph, entries: Entries, index: int, trials: Sequence[Trial]
) -> list[str]:
    """Tries each edge of the graph with its inner derivative taken as 1, and as 0."""
    row, column = divmod(index, len(entries.wrt))
    source = graph.inputs.get(entries.wrt[column])
    wrong = [trial for trial in trials if trial.verdict == "wrong"]
    if source is None or not wrong or wrong[0].slack > abs(wrong[0].claimed) / 100:
        return []
    trials = [*wrong[:_TRIALS_USED], *trials[:_TRIALS_USED]]
    found = [list(_slips(graph, graph.outputs[row], source, trial)) for trial in trials]
    # An inner derivative is named at its innermost, and a term at its outermost.
    ranked = sorted(found[0], key=lambda slip: (slip[0], -slip[1] if slip[0] else slip[1]))
    common = (slip for slip in ranked if all(slip in others for others in found))
    for is_term, node, argument in common:
        inner, outer = graph.quote(argument), graph.quote(node)
        if is_term:
            return [f"a missing term: the one from {inner} in {outer}"]
        return [f"a missing inner derivative: that of {inner} in {outer}"]
    return []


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


def _near_miss(finding: Finding, trials: Sequence[Trial]) -> list[str]:
    if finding.agreements:
        if finding.agreements == 1 and finding.trials[0].verdict == "right":
            return ["it agrees at the first point, but at no other"]
        return [f"it agrees at only {finding.agreements} of {len(finding.trials)} points"]
    digits = min(correct_digits(relative_error(t.claimed, t.true)) for t in trials)
    if digits in _FLOAT32_DIGITS and not trials[1:]:
        return [f"{digits} digits agree; for float32 or finite differences, give --rtol"]
    return [f"only {digits} digits agree"] if 2 <= digits < DOUBLE_DIGITS else []
