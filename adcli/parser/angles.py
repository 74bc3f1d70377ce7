"""An angle whose value looks as if it were in degrees."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from math import tau

from adcli.diagnostics import Note
from adcli.functions.primitives import ADD, DIV, MUL, NEG, SUB
from adcli.graph import Graph, Point
from adcli.parser.names import SPELLED_OUT, shortened
from adcli.parser.syntax import Syntax

_CIRCULAR = ("sin", "cos", "tan", "sec", "csc", "cot")
_NAME_OF_AN_ANGLE = (
    r"(?i:(?:var)?(?:theta|phi|psi|alpha|beta|gamma|delta|ang|lat|lon|deg|tilt))"
    r"|[iABC]\Z"  # of incidence, and a triangle's
)
_LARGEST_RADIANS = 10
_ROUND_ANGLES = frozenset([30, 45, 60, 90, 120, 135, 180, 270, 360])


def in_degrees(syntax: Syntax, graph: Graph, point: Point) -> Iterator[Note]:
    """A note on the first such name that reaches a circular function with no conversion."""
    if not re.search("(?i)" + "|".join(_CIRCULAR), graph.source):
        return
    angles: set[int] = set()
    for node in reversed(range(len(graph))):
        if _is_circular(graph, node) or (node in angles and _keeps_the_unit(graph, node)):
            angles.update(graph.arguments[node])
    given = ((name, node, point.get(name)) for name, node in graph.inputs.items())
    names = _names_of_numbers(syntax)
    assigned = ((names[x], node, x) for node, x in graph.constants.items() if x in names)
    for name, node, x in chain(given, assigned):
        if not (node in angles and isinstance(x, Decimal)):
            continue
        # A calculus exercise has one input, or uses it as a number too: `x*sin(x)`.
        is_only_angle = all(y in angles or _is_circular(graph, y) for y in graph.users[node])
        if _is_likely(name, x, is_only_angle and bool(graph.inputs.keys() - {name})):
            name = shortened(name)
            hint = f"for degrees, write radians({name}) in the formula"
            yield Note("reading", f"{name} = {x} is read in radians", graph.span(node), help=hint)
            return


def _names_of_numbers(syntax: Syntax) -> dict[Decimal, str]:
    """Those that the formula sets, as `theta = 30` does. The graph has no name for a constant."""
    return {
        number: name
        for statement in syntax.statements
        for name, term in zip(statement.assigned, statement.values, strict=False)
        if isinstance(number := statement.terms[term][0], Decimal)
    }


def _is_circular(graph: Graph, node: int) -> bool:
    return getattr(graph.ops[node], "name", None) in _CIRCULAR


def _keeps_the_unit(graph: Graph, node: int) -> bool:
    """As `a - b`, `2*a` and `a/2` do, and `a*pi/180` and `w*t` do not."""
    if graph.ops[node] in (MUL, DIV):
        return any(graph.constants.get(x) in (2, 3, 4, 0.5) for x in graph.arguments[node])
    return graph.ops[node] in (ADD, SUB, NEG)


def _is_likely(name: str, x: Decimal, is_only_angle: bool) -> bool:
    size = x.copy_abs()
    is_angle = re.match(_NAME_OF_AN_ANGLE, name.translate(SPELLED_OUT))
    if is_only_angle and name != "t" and _LARGEST_RADIANS < size < 90:
        return True
    return size in _ROUND_ANGLES or (bool(is_angle) and tau < float(size) <= max(_ROUND_ANGLES))
