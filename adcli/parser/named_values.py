"""The values that a formula names, which `--wrt` may ask for, and which may be outputs."""

import re
from collections import Counter
from collections.abc import Collection, Container
from decimal import Decimal

from adcli.diagnostics import InputError, Note
from adcli.graph import Graph
from adcli.graph.names import array_name
from adcli.parser.names import listed, stem
from adcli.parser.syntax import Construct, Head, Syntax
from adcli.parser.wrapping import is_set_apart

_FAMILY = re.compile(
    r"(?P<stem>[^\W\d_]++)_?+[0-9]++|(?P<rate>d[A-Z]|d\w+dt|\w+dot)|(?P<step>\w+_(?:next|new))"
)
_RESULTS = ("y", "f", "F", "g", "o", "out", "output", "eq", "rate", "step")
"""Other numbered names, such as a1 and a2, are more often a chain of layers."""
_MOST_SEARCHED, _MOST_UNUSED = 200, 50
"""Longer formulas are written by programs."""
_OWN_NAMES = "for several outputs, give each a name of its own"


def set_names(syntax: Syntax, graph: Graph) -> Counter[str]:
    """The names that the formula sets and never takes as inputs, with how often it sets each."""
    return Counter(n for s in syntax.statements for n in s.assigned if n not in graph.inputs)


def to_tap(syntax: Syntax, graph: Graph, wrt: Collection[str]) -> list[str]:
    """The named values in `wrt`. An array is tapped whole, even if only an item is asked for."""
    counts, asked = set_names(syntax, graph), {*wrt, *map(array_name, wrt)}
    names = [name for name in counts if name in asked or array_name(name) in wrt]
    used = {term[0] for s in syntax.statements for term in s.terms} if names else set()
    for name in names:
        if counts[name] > 1 or name not in used:
            cause = "sets more than once" if counts[name] > 1 else "computes as an output"
            message = f"--wrt names {name}, which the formula {cause}"
            raise InputError(message, help="name an input, or a value that is set once and used")
    return names


def overwritten(syntax: Syntax) -> list[Note]:
    """A note on the first value that is set again before anything has used it."""
    unused: set[str] = set()
    for statement in syntax.statements[:_MOST_SEARCHED] if syntax.statements[1:] else ():
        if unused:
            used = {term[0] for term in statement.terms if isinstance(term[0], str)}
            stems = set(map(stem, used))
            unused = {x for x in unused - used if array_name(x) not in stems}
        for name, value in zip(statement.assigned, statement.values, strict=False):
            if name in unused:
                message = f"{name} is set again before it is used, so its first value is dropped"
                return [Note("reading", message, statement.terms[value][2], help=_OWN_NAMES)]
            if not isinstance(statement.terms[value][0], Decimal) and len(unused) < _MOST_UNUSED:
                unused.add(name)
    return []


def left_out(syntax: Syntax, graph: Graph) -> list[Note]:
    """A note if the outputs use no named value. A stray label or factor would do that."""
    named = dict.fromkeys(array_name(x) for s in syntax.statements for x in s.assigned)
    outputs = [s for s in syntax.statements if s.is_output and s.values] if named else []
    if not outputs or any(_may_use(x[0], named, graph) for s in outputs for x in s.terms):
        return []
    start, end = span = outputs[0].terms[outputs[0].values[0]][2]
    is_calculation = re.search(r"[-+*/^]|\w\(", syntax.text[start:end])
    has_items = any(stem(x) in named for x in graph.inputs)  # as `z_1` may be, after `z = …`
    if is_calculation and is_set_apart(syntax.text, start) and not has_items:
        return []
    return [Note("reading", f"this is read as the output, which leaves out {listed(named)}", span)]


def _may_use(head: Head, named: Container[str], graph: Graph) -> bool:
    if isinstance(head, str):
        return array_name(head) in named or (stem(head) in named and head not in graph.inputs)
    return isinstance(head, Construct)


def passed_over(syntax: Syntax, graph: Graph) -> list[Note]:
    """A note if `y1` is not an output beside `y2`, only because the formula uses it."""
    if len(syntax.statements) < 2 or any(statement.is_output for statement in syntax.statements):
        return []
    families = Counter(filter(None, map(_family, graph.output_names)))
    kept = {x for x, count in families.items() if count > 1 or x in _RESULTS}
    outputs, last = set(graph.output_names), graph.output_names[0]
    others = [x for x in set_names(syntax, graph) if x not in outputs] if kept else []
    names = [x for x in others if _family(x) in kept]
    if not names and len(updated := _updated(syntax, graph)) > len(outputs):
        *names, last = updated
    if not names:
        return []
    message = f"what the formula goes on to use is not an output: {listed(names)}"
    hint = f"to choose the outputs, end with them, as in `; {names[0]}, {last}`"
    return [Note("reading", message, help=hint)]


def renamed(syntax: Syntax, graph: Graph) -> list[Note]:
    """As outputs, updated inputs lose their names. A note if they are not in order of first use."""
    updated = _updated(syntax, graph) if syntax.statements[1:] else []
    if len(updated) != len(graph.outputs) or any(x.is_output for x in syntax.statements):
        return []
    places = {name: k for k, x in enumerate(syntax.statements) for name in x.assigned}
    order = sorted(updated, key=places.__getitem__)
    as_met = sorted(order, key=lambda name: graph.span(graph.inputs[name]) or (0, 0))
    if order == as_met or places.keys() & {*graph.output_names}:
        return []
    return [Note("reading", f"the outputs are the new {listed(order)}, in that order")]


def _family(name: str) -> str | None:
    """What the names of one system's equations have in common."""
    found = _FAMILY.fullmatch(name)
    return found and (found["stem"] or found.lastgroup)


def _updated(syntax: Syntax, graph: Graph) -> list[str]:
    """The inputs that a time step sets, as in `v += a*dt; x += v*dt`."""
    if not any(x in graph.inputs for x in syntax.statements[-1].assigned):
        return []
    return [*dict.fromkeys(x for s in syntax.statements for x in s.assigned if x in graph.inputs)]
