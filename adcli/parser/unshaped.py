"""With no point and no shapes, each name is one number. These notes say where print shows more."""

import re
from collections.abc import Iterator
from itertools import islice

from adcli.diagnostics import Note, Span
from adcli.functions.primitives import ADD, MUL, SUB
from adcli.graph import Graph
from adcli.graph.names import array_name, is_item
from adcli.parser.names import SPELLED_OUT, canonical_name, stem
from adcli.parser.spellings import VECTOR_FONTS

_DOTTED_HAT = r"hat(?=[{ ]\w\}? ?\\cdot ?\\hat)"
"""A hat marks an estimate too, but two with a dot between are unit vectors."""
_MATRICES = {
    "W": ("x h a z X", ""),  # a layer
    "X": ("w beta theta W", ""),  # a regression
    "A": ("x", "b u"),  # a linear system, and not the line Ax + By + C
    "F": ("x", "u w"),  # a Kalman filter's two equations
    "H": ("x", "z v"),
}
"""By custom: what each multiplies, and any names of which the formula must then have one."""
_VECTORS = frozenset("pruvwxyz")


def arrays_as_scalars(graph: Graph) -> Iterator[Note]:
    yield from islice(_set_as_vectors(graph), 1)
    yield from islice(_named_as_matrices(graph), 1)
    yield from islice(_after_a_matrix(graph), 1)
    yield from islice(_before_a_vector(graph), 1)
    yield from islice(_shifted_by_identity(graph), 1)
    yield from islice(_inverted(graph), 1)
    yield from islice(_beside_their_items(graph), 1)
    yield from islice(_with_a_repeated_index(graph), 1)


def _as_scalar(name: str, span: Span | None, kind: str, shape: str | int) -> Note:
    hint = f'for {kind}, give --shape "{name}={shape}"'
    return Note("reading", f"{name} is read as a scalar", span, help=hint)


def _set_as_vectors(graph: Graph) -> Iterator[Note]:
    """Names that are bold, or that begin a norm."""
    bold_name = rf"\\(?:{VECTOR_FONTS}|{_DOTTED_HAT})[{{ ]\\?\w++\}}?+(?:_\w|_\{{\w++\}})?"
    for found in re.finditer(rf"{bold_name}|(?<=\|\|)\w++(?=[^|]{{0,99}}\|\|)", graph.source):
        if graph.input_shapes.get(name := canonical_name(found[0])) == ():
            yield _as_scalar(name, found.span(), "a vector", "n")


def _named_as_matrices(graph: Graph) -> Iterator[Note]:
    if graph.shapes or not any(name[0] in _MATRICES for name in graph.inputs):
        return
    names = {node: name for name, node in graph.inputs.items() if not is_item(name)}
    letters = {node: stem(name).translate(SPELLED_OUT) for node, name in names.items()}
    present = set(letters.values())
    for node, (op, operands) in enumerate(zip(graph.ops, graph.arguments, strict=True)):
        if op is MUL and (left := letters.get(operands[0])) in _MATRICES:
            vectors, kin = map(str.split, _MATRICES[left])
            if letters.get(operands[1]) in vectors and (not kin or present.intersection(kin)):
                matrix, vector = map(names.get, operands)
                hint = f'for a matrix and a vector, give --shape "{matrix}=(m,n),{vector}=n"'
                message = f"{matrix} and {vector} are read as scalars"
                yield Note("reading", message, graph.span(node), help=hint)


def _after_a_matrix(graph: Graph) -> Iterator[Note]:
    """A scalar factor is written before a matrix, and an array after it."""
    if not graph.shapes or any(graph.input_shapes.values()):  # then the shapes have their own note
        return
    for node, shape in graph.shapes.items():
        if graph.ops[node] in (MUL, ADD, SUB) and len(shape) == 2:
            last = graph.arguments[node][1]
            last = graph.arguments[last][1] if graph.ops[last] is MUL else last
            name = graph.input_names.get(last, "")
            if graph.input_shapes.get(name) == () and (stem(name) in _VECTORS or name.isupper()):
                likely = f"({shape[1]},{shape[1]})" if name.isupper() else shape[1]
                yield _as_scalar(name, graph.span(node), "an array", likely)


def _before_a_vector(graph: Graph) -> Iterator[Note]:
    """A capital there is more often a matrix than a scale."""
    for node, shape in () if any(graph.input_shapes.values()) else graph.shapes.items():
        name = graph.input_names.get(graph.arguments[node][0], "") if graph.ops[node] is MUL else ""
        if len(shape) == 1 and name.isupper():
            yield _as_scalar(name, graph.span(node), "a matrix", f"({shape[0]},{shape[0]})")


def _shifted_by_identity(graph: Graph) -> Iterator[Note]:
    if graph.shapes or "I" not in graph.inputs:
        return
    if found := re.search(r"\(I ?[-+−] ?[A-Z]\)\^?[{(]?[-−⁻]", graph.source):
        hint = 'for the identity, give the matrix a shape, as in --shape "A=(n,n)"'
        yield Note("reading", "I is read as a scalar", found.span(), help=hint)


def _inverted(graph: Graph) -> Iterator[Note]:
    """Nobody writes `A^{-1} b` for b/A."""
    inverse = r"(?<![\w\\])([A-ZΣ]|\\Sigma)(?:\^\{-1\}|\^-1|⁻¹)(?= ?(?!\\[rtc])[\\A-Za-zα-ω])"
    for found in re.finditer(inverse, graph.source):
        if graph.input_shapes.get(name := canonical_name(found[1])) == ():
            yield _as_scalar(name, found.span(), "a matrix", "(n,n)")


def _beside_their_items(graph: Graph) -> Iterator[Note]:
    for item in filter(is_item, graph.inputs):
        if (name := array_name(item)) in graph.inputs:
            message = f"{name} is read as one number, apart from {item}"
            hint = f'for an array, give --shape "{name}=3"'
            yield Note("reading", message, graph.span(graph.inputs[name]), help=hint)


def _with_a_repeated_index(graph: Graph) -> Iterator[Note]:
    """Einstein's convention sums `u_i u_i` and `a_ij x_j`. `w_i x_i` may well be one term."""
    indexed = {node: x for x, node in graph.inputs.items() if re.fullmatch(r"\w+?_[i-l]+", x)}
    for node, op in enumerate(graph.ops if indexed else ()):
        if op is MUL and graph.arguments[node][1] in indexed:
            left, right = graph.arguments[node]
            left = graph.arguments[left][1] if graph.ops[left] is MUL else left
            a, b = (set(indexed.get(x, "").rpartition("_")[2]) for x in (left, right))
            if a & b and (left == right or len(a | b) > 1):
                message = "a repeated index is read as part of a name, not as summed over"
                hint = "for a sum, write it out, and give the arrays a --shape"
                yield Note("reading", message, graph.span(node), help=hint)
