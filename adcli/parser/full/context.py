"""What building a term needs: the graph so far, the term's place, and ways to take operands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from adcli.diagnostics import InputError, NeedsShapes, Note, Span
from adcli.functions import arrays
from adcli.functions.arrays import Shape, ShapeError
from adcli.graph import Builder
from adcli.graph.names import shape_option, shape_text
from adcli.parser import limits
from adcli.parser.ambiguity import ambiguous
from adcli.parser.dialects import Dialect
from adcli.parser.full.terms import Identity, IndexRange, Items, Loop, Row, Value, Vectorized, Word
from adcli.parser.names import shortened
from adcli.shaped.recording import Node, Recorder


@dataclass
class Choices:
    """What building learns about how the whole formula must be read."""

    is_from_one: bool = False
    from_zero: set[str] = field(default_factory=set)
    """The arrays that count from 0 all the same, since the formula has their item 0."""
    counts: dict[str, int | str] = field(default_factory=dict)
    """The names that serve as whole numbers, such as a sum's n: each a number, or the name of
    the array whose length it is."""
    unrolled: set[Loop] = field(default_factory=set)
    """The loops that cannot be vectorized."""


class Restart(Exception):
    """One of the `Choices` has changed, so building starts afresh."""


class Context(Recorder):
    def __init__(self, builder: Builder, text: str, dialect: Dialect, choices: Choices) -> None:
        super().__init__(builder)
        self.span: Span = 0, 0
        self.text, self.dialect, self.choices = text, dialect, choices
        self.notes: dict[str, Note] = {}
        self.subscripts: set[int] = set()
        """Those written as in `x_1`, which could count from 0 or from 1."""
        self.whole_inputs: dict[str, int | str] = {}
        """What each name would count, if it were needed as a whole number."""
        self.has_data = self.has_values = False
        self.is_method = False
        """Whether the function being built was called after a dot: `x.sum()` or `np.sum(x)`."""
        self.scalar_functions: Any = None
        """The arithmetic in which the scalar functions are defined, here on any values."""
        self.placeholders: set[int] = set()
        """The nodes of index ranges over a size such as n. No output may depend on their values."""
        self.elements = 0

    @property
    def typed(self) -> str:
        return shortened(" ".join(self.text[slice(*self.span)].split()))

    def note(self, message: str) -> None:
        self.notes.setdefault(message, Note("reading", message, self.span))

    def error(self, message: str, help: str | None = None) -> InputError:
        return InputError(message, self.text, self.span, help)

    def needs_shapes(self, message: str, help: str | None) -> InputError:
        return NeedsShapes(message, self.text, self.span, help)

    def ambiguous(self, *readings: str, help: str | None = None) -> InputError:
        return ambiguous(self.text, self.span, *readings, help=help)

    def shape(self, value: Value) -> Shape:
        """Of a node, as an index or a `Node`, or of a `Row`. Any other value has none."""
        if isinstance(value, Node | Row):
            value = value.index if isinstance(value, Node) else value.node
        return self.builder.shapes.get(value, ()) if isinstance(value, int) else ()

    def rank(self, value: Value) -> int:
        return len(self.shape(value))

    def described(self, value: Value) -> str:
        if isinstance(value, Items):
            return f"a list of {len(value.values)}"
        shape = self.shape(value)
        text = shape_text(shape, self.builder.letters)
        if len(shape) != 1:
            return text or "a scalar"
        return f"a {'row' if isinstance(value, Row) else 'vector'} of {text}"

    def apply(self, op: Any, *operands: Node | int) -> Node:
        result = super().apply(op, *operands)
        self.count(self.shape(result), 0 if "det" in op.name else getattr(op, "work", 0))
        return result

    def count(self, shape: Shape, work: int = 0) -> None:
        self.elements += math.prod(shape)
        for count, limit, unit in (
            (self.elements, limits.MAX_ELEMENTS, "elements in all its arrays"),
            (work, limits.MAX_WORK, "operations in one product"),
        ):
            if count > limit:
                raise self.error(f"the formula is too large: the limit is {limit:,} {unit}")

    def too_long(self) -> InputError:
        limit = f"{limits.MAX_EXPANSION:,} operations"
        return self.error(f"written out, the sums and helper functions would pass {limit}")

    def unroll(self, loop: Loop) -> Restart:
        """For a loop whose body is not elementwise, and so must be built for each value."""
        self.choices.unrolled.add(loop)
        return Restart()

    def literal(self, numbers: Any) -> Node:
        return self.apply(arrays.literal(np.asarray(numbers, dtype=object)))

    def array(self, value: Value) -> Node:
        """Any value that can be computed with."""
        if isinstance(value, Items):
            joined: Node = self._joined(value)
            return joined
        if isinstance(value, Vectorized):
            raise self.unroll(value.loop)
        if isinstance(value, IndexRange):
            if value.is_any_length:
                raise self.needs_sizes()
            if not value.values:
                raise self.error(f"{self.typed} has an empty range")
            self.count((len(value.values),))
            return self.literal(value.values)
        if isinstance(value, Word) and value.text in ("True", "False"):
            return self.constant(int(value.text == "True"))
        if isinstance(value, Identity):
            help = "write eye(n); if I is a variable, give it a value or a shape"
            raise self.error("I is read as the identity matrix, but nothing shows its size", help)
        if not isinstance(value, int | Row):
            raise self.error(f"{self.typed} is given something that is not a number or an array")
        return self.node(value.node if isinstance(value, Row) else value)

    def _joined(self, items: Items) -> Any:
        if not items.values:
            raise self.error("this list is empty")
        shape, leaves = _nested(items)
        if any(isinstance(x, Items) or self.shape(x) for x in leaves):
            return self._joined_arrays(items)
        nodes = [self.array(x) for x in leaves]
        numbers = [self.literal_value(x.index) for x in nodes]
        if None in numbers:
            return arrays.stack(nodes, shape)
        return self.literal(np.reshape(np.array(numbers, dtype=object), shape))

    def literal_value(self, node: int) -> Decimal | None:
        builder = self.builder
        if (op := builder.ops[node]) and op.name == "neg":
            number = builder.constants.get(builder.arguments[node][0])
            return number and number.copy_negate()
        return builder.constants.get(node)

    def _joined_arrays(self, items: Items) -> Any:
        """NumPy's `[u, v]` has rows u and v. MATLAB and print join columns and blocks."""
        rows = items.rows or [len(items.values)]
        parts = [self.array(x) for x in items.values]
        shapes = [self.shape(x) for x in parts]
        lists = (x for x in items.values if isinstance(x, Items))
        is_list = items.rows is None or any(x.is_one_row for x in lists)
        if not rows[1:] and (is_list or not self.dialect.joins_blocks) and all(shapes):
            if not (is_list or self.dialect.shows("Python", "Wolfram")) and parts[1:]:
                self.note("the arrays in a list are its rows; in MATLAB they stand side by side")
            return arrays.stack(parts, (len(parts),))
        is_upright = all(len(s) < 2 for s in shapes) and Row not in map(type, items.values)
        if is_upright and (max(rows) == 1 or (not rows[1:] and not all(shapes))):
            if self.dialect.shows("Python"):
                self.note(f"the list in {self.typed} is read as one vector, its parts end to end")
            return arrays.concatenate([arrays.reshape(x, self.shape(x) or (1,)) for x in parts])
        blocks = iter(
            arrays.reshape(x, (1, *s) if isinstance(value, Row) else (*s, 1, 1)[:2])
            for value, x, s in zip(items.values, parts, shapes, strict=True)
        )
        lines = [[next(blocks) for _ in range(count)] for count in rows]
        lines = [arrays.concatenate(line, 1) if line[1:] else line[0] for line in lines]
        return arrays.concatenate(lines) if lines[1:] else lines[0]

    def size(self, array: Node, axis: int = 0) -> Node:
        shape = self.shape(array)
        if not -len(shape) <= axis < len(shape):
            raise ShapeError(f"an array that has an axis {axis}")
        if shape[axis] not in self.builder.letters:
            return self.constant(shape[axis])
        return arrays.size(array, axis % len(shape) if shape[1:] else None)  # type: ignore[no-any-return]

    def needs_sizes(self) -> InputError:
        letter = next(iter(self.builder.letters.values()), "n")
        example = shape_option({x: self.shape(node) for x, node in self.builder.inputs.items()})
        help = f'give sizes as numbers, as in --shape "{example or "x=3"}", or give a point'
        return self.needs_shapes(f"{self.typed} cannot be written out for any size {letter}", help)


def _nested(items: Items) -> tuple[Shape, Sequence[Value]]:
    """The shape of nested lists, and what they hold, as deep as they are regular."""
    rows, level = items.rows or [len(items.values)], items.values
    is_matrix = len(rows) > 1 and max(rows) > 1
    if is_matrix and len(set(rows)) > 1 and all(isinstance(x, int) for x in level):
        raise ShapeError("rows of one length")
    shape: Shape = (len(rows), rows[0]) if is_matrix else (len(level),)
    while all(isinstance(x, Items) and x.is_one_row for x in level):
        if len({len(x.values) for x in level}) > 1 or not level[0].values:
            raise ShapeError("rows of one length")
        shape, level = (*shape, len(level[0].values)), [y for x in level for y in x.values]
        limits.check(len(shape), limits.MAX_DIMENSIONS, "dimensions in an array")
    return shape, level
