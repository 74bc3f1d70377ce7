"""With no point and no `--shape`, the arrays of a formula are guessed from how it uses them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from adcli.diagnostics import Note
from adcli.functions import Primitive
from adcli.functions.arrays import Shape
from adcli.functions.primitives import ADD, MUL, NEG, POW, SUB
from adcli.graph import Graph
from adcli.graph.names import is_item
from adcli.parser.dialects import Dialect
from adcli.parser.full.functions import ARRAY_FUNCTIONS
from adcli.parser.full.loops import names_in, subscripted, subscripts_in
from adcli.parser.full.shapes import Given
from adcli.parser.full.terms import Infix, Listed, Loop, Transpose
from adcli.parser.names import listed
from adcli.parser.syntax import Call, Head, Statement, Syntax, Term

_OF_MATRICES = ("det", "logdet", "inv", "solve", "trace", "cholesky", "chol", "matrix_power")
_OF_TWO = ("dot", "outer", "cross", "solve", "matmul", "inner")
_OF_SIZES = ("range", "through", "eye", "ones", "zeros", "cases", "piecewise", "unpacked")
_BIAS_OR_TARGET = re.compile(r"[bByY](?:_\w+|\d*)")


def guessed(syntax: Syntax, given: Given, size: int | None) -> Given:
    """In a product that shows a transpose or `@`, capitals are matrices and other names vectors."""
    guess = _Guess(syntax, {*given.shapes, *given.data, *given.scalars})
    if not guess.ranks or Dialect(syntax.text).is_excel:  # a cell holds one number
        return given
    letters = dict(given.letters)
    if size is None:
        sizes = [length for shape in given.shapes.values() for length in shape] + guess.lengths
        size = sizes[0] if sizes else 3
        letters |= {} if sizes else {size: "n"}
    shapes = {name: (size,) * rank for name, rank in guess.ranks.items()}
    return given._replace(shapes={**given.shapes, **shapes}, letters=letters)


def unshaped_notes(syntax: Syntax, given: Given, scalars: Iterable[str]) -> Iterator[Note]:
    """`--shape` may name only some of the arrays. The rest are not guessed, but may be likely."""
    likely = _Guess(syntax, given.scalars).ranks
    open_names = (x for x in scalars if x not in given.scalars and not is_item(x))
    if names := [
        x
        for x in open_names
        if x in likely or likely.get(x.rpartition("_")[0], 0) > 1 or x.isupper()
    ]:
        message = f"with no shape given for {listed(names)}, this reads a scalar"
        yield Note("reading", message, help="for an array, add it to --shape")


def biases_and_targets(graph: Graph, scalars: Collection[str]) -> dict[str, Shape]:
    """The shapes of b in `W @ x + b` and of y in `y * ln(p)`, where those were built as scalars."""
    found: dict[str, Shape] = {}
    sources: list[set[str]] = []
    for node, (op, arguments) in enumerate(zip(graph.ops, graph.arguments, strict=True)):
        name, shape = graph.input_names.get(node, ""), graph.shapes.get(node, ())
        is_open = _BIAS_OR_TARGET.fullmatch(name) and name not in scalars
        names = {name} if is_open else set().union(*(sources[k] for k in arguments))
        sources.append(set() if shape else names)
        if shape and isinstance(op, Primitive):
            # Beside a design matrix, b is the one intercept.
            is_intercept = op is ADD and "X" in graph.inputs and len(shape) == 1
            for name in names - ({"b"} if is_intercept else set()):
                if op in (ADD, SUB) or name[0] in "yY":
                    found.setdefault(name, shape if name[0].isupper() else shape[-1:])
    return found


def guess_note(shapes: Mapping[str, Shape], scalars: Iterable[str] = ()) -> Note:
    kinds = [
        f"{listed(names)} as {several if names[1:] else one}"
        for rank, one, several in ((2, "a matrix", "matrices"), (1, "a vector", "vectors"))
        if (names := sorted(name for name in shapes if len(shapes[name]) == rank))
    ]
    message = f"with no shapes given, this reads {' and '.join(kinds)}"
    help = 'to say otherwise, give shapes as in --shape "A=(m,n),x=n"'
    capitals = listed(filter(str.isupper, scalars))  # which look like matrices
    even = f", even {capitals}" if capitals else ""
    return Note("reading", f"{message}, and any other name as a scalar{even}", help=help)


def _is_product(head: Head) -> bool:
    return isinstance(head, Infix) and head.op is MUL


def _is_block(term: Term) -> bool:
    """As `X` and `ones(m, 1)` are, which leave a list's length unknown."""
    head = term[0]
    is_array_call = isinstance(head, Call) and head.function in ARRAY_FUNCTIONS.values()
    return is_array_call or (isinstance(head, str) and head.isupper())


def _is_surely_transposed(text: str, term: Term, in_product: bool) -> bool:
    """A prime may mean a derivative, as in `y' + y` and `f'(x)`."""
    head, _, (start, end) = term
    if not isinstance(head, Transpose):
        return False
    is_called = text.startswith("(", end)
    return head.typed not in "'′" or (not is_called and (in_product or text[start].isupper()))


class _Guess:
    def __init__(self, syntax: Syntax, known: Collection[str]) -> None:
        self.ranks: dict[str, int] = {}
        self.known = {*known, *(name for s in syntax.statements for name in s.parameters)}
        heads = (term[0] for statement in syntax.statements for term in statement.terms)
        self.indices = {name for head in heads if isinstance(head, Loop) for name in head.names}
        self.known |= self.indices
        self.definitions = {
            name: (statement, term)
            for statement in syntax.statements
            for name, term in zip(statement.assigned, statement.values, strict=False)
        }
        self.lengths: list[int] = []
        """Of the lists that are used as vectors or matrices."""
        self._seen: set[tuple[int, int]] = set()
        for statement in syntax.statements:
            self._mark_transposes(statement, syntax.text)
        if self._seen:  # something is transposed
            for statement in syntax.statements:
                self._mark_neighbours(statement)
        for statement in syntax.statements:
            self._mark_arguments(statement)

    def _mark_transposes(self, statement: Statement, text: str) -> None:
        """What is transposed, or stands beside `@` or a backslash, is an array."""
        for term, (head, parts, _) in enumerate(statement.terms):
            if isinstance(head, Infix) and head.sign in ("@", "\\"):
                self._mark(statement, parts)
            for part in parts if _is_product(head) else [term]:
                if _is_surely_transposed(text, statement.terms[part], _is_product(head)):
                    self._mark(statement, [part])

    def _mark_neighbours(self, statement: Statement) -> None:
        """So is what a matrix multiplies."""
        for head, parts, _ in statement.terms:
            if _is_product(head) and self._ends_in_matrix(statement, parts[0]):
                self._mark(statement, parts[1:])
            elif _is_product(head) and self._ends_in_matrix(statement, parts[0], capitals=True):
                self._mark(statement, parts)

    def _mark_arguments(self, statement: Statement) -> None:
        """So is what an array function takes, or a sum's index subscripts."""
        for head, parts, _ in statement.terms:
            if isinstance(head, Call) and head.function in ARRAY_FUNCTIONS.values():
                self._mark_argument(statement, parts, head.function.name)
            elif isinstance(head, Loop) and self._is_of_any_length(statement, parts):
                for name, _, rank in subscripted(statement, parts[0], head.names[0]):
                    if name not in self.known and name not in self.definitions:
                        self.ranks.setdefault(name, rank)

    def _is_of_any_length(self, statement: Statement, parts: Sequence[int]) -> bool:
        limits = names_in(statement, parts[1]) if parts[1:] else ["n"]
        return any(name not in self.known and name not in self.definitions for name in limits)

    def _ends_in_matrix(self, statement: Statement, term: int, capitals: bool = False) -> bool:
        """Whether a product ends in a transposed factor or a matrix, so that an array follows."""
        head, parts, _ = statement.terms[term]
        while _is_product(head) or head is NEG:
            head, parts, _ = statement.terms[parts[-1]]
        if isinstance(head, Infix) and head.op is POW:  # as an inverse is
            head = statement.terms[parts[0]][0]
            return isinstance(head, str) and head[0].isupper() and (capitals or head in self.ranks)
        if isinstance(head, str):
            return self.ranks.get(head) == 2 or (capitals and head[0].isupper())
        return isinstance(head, Transpose)

    def _names(
        self, statement: Statement, roots: Sequence[int], seen: set[tuple[int, int]]
    ) -> Iterator[str]:
        """The inputs that give these terms their shape. A leading coefficient does not."""
        pending = [(statement, term) for term in roots]
        while pending:
            statement, term = pending.pop()
            head, parts, _ = statement.terms[term]
            if (id(statement), term) in seen:
                continue
            seen.add((id(statement), term))
            # On the right of `P = A*P*A'`, P is an input.
            if (
                isinstance(head, str)
                and self.definitions.get(head, [statement])[0] is not statement
            ):
                pending.append(self.definitions[head])
            elif isinstance(head, str):
                yield head
            elif isinstance(head, Listed) and not any(_is_block(statement.terms[x]) for x in parts):
                self.lengths.append(len(head.rows) if head.rows[1:] else len(parts))
            elif isinstance(head, Infix):
                left = statement.terms[parts[0]][0]
                is_coefficient = isinstance(left, str) and left.islower() and head.sign in "*·"
                chosen = parts[:1] if head.op is not MUL else parts[1:] if is_coefficient else parts
                pending += [(statement, part) for part in chosen]
            elif isinstance(head, Primitive | Transpose) or (
                isinstance(head, Call) and head.function not in ARRAY_FUNCTIONS.values()
            ):
                pending += [(statement, part) for part in parts]

    def _mark(self, statement: Statement, roots: Sequence[int]) -> None:
        for name in self._names(statement, roots, self._seen):
            self._set_rank(name, 2 if name[0].isupper() else 1)

    def _set_rank(self, name: str, rank: int) -> None:
        """If `x_i` is a vector for each i of a sum, x is a matrix."""
        stem, subscripts = subscripts_in(name, self.indices) or (name, [])
        if self.indices.isdisjoint(subscripts):
            stem, subscripts = name, []
        if self.known.isdisjoint((name, stem)) and not is_item(name):
            self.ranks.setdefault(stem, rank + len(subscripts))

    def _mark_argument(self, statement: Statement, parts: Sequence[int], function: str) -> None:
        """`softmax(z)`, `norm(x - y)` and `trace(A B)` leave little doubt. `sum(a*x + b)` does."""
        if function in _OF_SIZES or (function in ("max", "min", "sum", "prod") and parts[1:]):
            return
        for position, part in enumerate(parts[: 2 if function in _OF_TWO else 1]):
            names = set(self._names(statement, [part], set()))
            are_all_arrays = function == "norm" or (
                function in _OF_MATRICES and all(x[0].isupper() for x in names)
            )
            for name in names - {"I"} if len(names) == 1 or are_all_arrays else ():
                is_matrix = name[0].isupper() or (function in _OF_MATRICES and not position)
                self._set_rank(name, 2 if is_matrix else 1)
