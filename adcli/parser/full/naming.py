"""What a name stands for: a bound value, data, an input, or an item of one of those."""

import re
from collections.abc import Set
from decimal import Decimal
from typing import Any

from adcli.diagnostics import InputError, Note, Span
from adcli.functions.primitives import MUL
from adcli.graph.names import array_name, is_item, item_name
from adcli.parser.building import FormulaBuilder
from adcli.parser.full import products
from adcli.parser.full.captures import late_bindings, shared_updates
from adcli.parser.full.context import Choices, Context
from adcli.parser.full.indexing import indexed
from adcli.parser.full.integers import whole_number, whole_numbers
from adcli.parser.full.loops import subscripts_in
from adcli.parser.full.shapes import Given
from adcli.parser.full.terms import (
    Frame,
    Helper,
    Identity,
    Index,
    Infix,
    Items,
    Loop,
    Row,
    Value,
    Vectorized,
)
from adcli.parser.names import is_capitalized_word, listed
from adcli.parser.spellings import FALSE_FRIENDS
from adcli.parser.syntax import Ambiguity, Syntax


class NamingBuilder(FormulaBuilder):
    bindings: dict[str, Value]

    def __init__(self, syntax: Syntax, given: Given, choices: Choices, bound: Set[str]) -> None:
        super().__init__(syntax)
        self.given, self.letters, self._bound = given, given.letters, bound
        self.c = c = Context(self, syntax.text, syntax.dialect, choices)
        c.has_data = bool(given.data)
        c.has_values = bool(given.scalars or given.shapes or given.data)
        c.whole_inputs = {
            name: int(x)
            for name in given.scalars
            if isinstance(x := given.point.get(name), Decimal) and x.adjusted() < 18 and x == int(x)
        }
        self._data: dict[str, int] = {}
        self._lengths = {
            given.letters[size]: (name, axis)
            for name, shape in sorted(given.shapes.items(), key=lambda item: -len(item[1]))
            for axis, size in enumerate(shape)
            if size in given.letters
        }
        """For each letter that is a size, an array that has it, and on which axis."""
        self._numbered: set[int] = set()
        """The subscripts that are typed as numbers."""
        self._arrays: set[str] = set()
        """The names that the formula gives an array."""

    def bind(self, name: str, node: Value) -> None:
        self.unbind(name)
        self.bindings[name] = node
        if not isinstance(node, Helper):
            self.unused[name] = None
            if (index := self.node_of(node)) in self.shapes:
                self._arrays.add(name)
            if self.ops[index] and (self.arguments[index] or index in self.shapes):
                self.labels.setdefault(index, name)

    def node_of(self, value: Value) -> Value:
        return value.node if isinstance(value, Row | Vectorized) else value

    def tap(self, name: str, value: Value) -> Value:
        if isinstance(value, Helper):
            raise InputError(f"--wrt names {name}, which is a function")
        shape = self.shapes.get(self.node_of(value), ())
        if shape != self.given.shapes.get(name, shape):
            raise InputError(f"{name} is computed with another shape than it is given")
        self._input(name, shape, self.spans[self.node_of(value)])
        node = super().tap(name, self.node_of(value))
        if shape:
            self.shapes[node] = shape
        return Row(node) if isinstance(value, Row) else node

    def _named(self, name: str) -> Value:
        self.unused.pop(name, None)
        return self.bindings[name]

    def _input(self, name: str, shape: tuple[int, ...], span: Span | None) -> int:
        if shape and name not in self.inputs:
            self.c.count(shape)
            self.shapes[self.input(name, span)] = shape
        return self.input(name, span)

    def _lookup(self, frame: Frame, name: str) -> Value | None:
        """What a name stands for, unless it is a scalar input or means nothing yet."""
        c, given = self.c, self.given
        if name in frame.names:
            return frame.names[name]
        if name in self.bindings and not frame.statement.parameters:
            return self._named(name)
        if name in given.data and name not in self._data:
            self._data[name] = node = c.literal(given.data[name]).index
            self.labels[node] = name
        if (count := c.choices.counts.get(name)) is not None:
            if isinstance(count, str):
                return c.size(c.array(self._lookup(frame, count))).index
            return c.constant(count).index
        if name in given.shapes:
            return self._input(name, given.shapes[name], c.span)
        if name in self._lengths and name not in self._bound:
            array, axis = self._lengths[name]
            c.note(f"{name} is read as a size of {array}")
            return c.size(c.array(self._lookup(frame, array)), axis).index
        return self._data.get(name)

    def _variable(self, frame: Frame, name: str) -> Value:
        found = self._lookup(frame, name)
        return self.input(name, self.c.span) if found is None else found

    def _resolved(self, frame: Frame, name: str) -> tuple[Any, list[Value]]:
        """A name as a head and operands: `x_1` may be an Index. With no head, it is one value."""
        c, found = self.c, self._lookup(frame, name)
        if found is not None or name in self.given.scalars:
            if "_" in name and name not in frame.names:
                self._note_unindexed(frame, name)
            return None, [self.input(name, c.span) if found is None else found]
        if name == "I" and name not in self._bound and self._has_matrices():
            c.note("I is read as the identity matrix")
            return None, [Identity(c.constant(1).index)]
        if is_item(name):
            stem, parts, bracket = array_name(name), re.findall(r"\[(\d+)", name), "["
        else:
            numbered = re.fullmatch(r"(\D+?)(\d+)", name)
            has_shape = name.partition("_")[0] in self.given.shapes
            indices = {*frame.names, *(c.whole_inputs if has_shape else ())}
            split = subscripts_in(name, indices) or (numbered and (numbered[1], [numbered[2]]))
            (stem, parts), bracket = split or (name, []), "_"
        array = self._lookup(frame, stem) if parts else None
        is_array = isinstance(array, Items | Vectorized) or c.shape(array)
        if all(map(str.isdecimal, parts)):
            if not is_array:
                self._refuse_stray_index(frame, name)
                if array is not None:
                    self._refuse_item_of_scalar(frame, name, stem)
                return None, [self.input(name, c.span)]
            if bracket == "_" and len(parts) == 1 and c.rank(array) == len(parts[0]):
                parts = list(parts[0])  # A_12 has a digit for each axis
        subscripts = [
            c.constant(int(x)).index if x.isdecimal() else self._variable(frame, x) for x in parts
        ]
        if not is_array:
            return Index([1] * len(parts), bracket), [stem, *subscripts]
        self._numbered.update(int(x) for x in parts if x.isdecimal() and bracket == "_")
        is_from_one = bracket == "[" and c.dialect.counts_from_one and "0" not in parts
        return Index([1] * len(parts), bracket, is_from_one), [array, *subscripts]

    def _note_unindexed(self, frame: Frame, name: str) -> None:
        """Inside a sum over i, an `x_i` that has a value of its own."""
        indices = frame.names.keys() - {*frame.statement.parameters}
        _, subscripts = subscripts_in(name, indices) or (name, [])
        if index := next(filter(indices.__contains__, subscripts), None):
            self.c.note(f"{name} is read as one value, the same for every {index}")

    def _refuse_stray_index(self, frame: Frame, name: str) -> None:
        """An item such as `p_i`, after the sum over i has ended. No point can have meant that."""
        given, (stem, _, index) = self.given, name.rpartition("_")
        if not (given.point or given.data) or not (stem in given.shapes or stem in given.data):
            return
        heads = [head for head, _, _ in frame.statement.terms]
        if any(isinstance(head, Ambiguity) for head in heads):  # which is built outside its sum
            return
        if any(isinstance(head, Loop) and index in head.names for head in heads):
            help = "a sum ends at the next + or -, so put brackets around all that it adds up"
            raise self.c.error(f"{name} is outside the sum over {index}", help)

    def _refuse_item_of_scalar(self, frame: Frame, name: str, stem: str) -> None:
        """`t_0` may be a constant beside `t`, but not in a helper that uses `t` no other way."""
        heads = (head for head, _, _ in frame.statement.terms)
        if is_item(name) or (stem in frame.statement.parameters and stem not in heads):
            help = 'say which inputs are arrays, in the point or as in --shape "x=3"'
            raise self.c.needs_shapes(f"{name} needs an array, but {stem} is one number", help)

    def _has_matrices(self) -> bool:
        shapes = [*self.given.shapes.values(), *self.shapes.values()]
        has_outer = re.search(r"\^\{?(?:T|\\top)|[ᵀ']|outer", self.c.dialect.sample)
        return any(len(shape) > 1 or has_outer for shape in shapes)

    def _is_stem(self, frame: Frame, term: int) -> bool:
        """Whether it is the stem of scalars' names, as x is in `x[i]` when no array x is known."""
        name = frame.statement.terms[term][0]
        if not isinstance(name, str) or is_item(name) or name in self.given.scalars:
            return False
        return self._lookup(frame, name) is None

    def _indexed(self, index: Index, array: Value, *subscripts: Value) -> Value:
        c = self.c
        if isinstance(array, str):
            if max(index.parts) > 1:
                help = f'give a point, or its shape, as in --shape "{array}=3"'
                raise c.needs_shapes(f"a slice needs the size of {array}", help)
            may_be_call = index.bracket == "[" and is_capitalized_word(array)
            if may_be_call and any(whole_numbers(c, c.array(x).index) is None for x in subscripts):
                help = (
                    f"a subscript is a whole number; to multiply, write {array}*(…); "
                    "for a function in Python, use --function"
                )
                advice = FALSE_FRIENDS.get(array) or FALSE_FRIENDS.get(array.lower())
                raise c.error(f"unknown function {array}", advice or help)
            numbers = [whole_number(c, x) - index.is_from_one for x in subscripts]
            return self._scalar_named(array, numbers, index.bracket)
        is_single = index.parts == [1] and index.bracket != "_"
        if is_single and isinstance(array, int) and not c.shape(array):
            before, after = c.text[: c.span[0]].rstrip()[-1:], c.text[c.span[1] :].lstrip()[:1]
            if before in ("^", "/") or after == "^":  # as a subscript, it bound too tightly
                raise c.error(f"{c.typed} has a subscript on a scalar", "to multiply, write the *")
            c.note(f"{c.typed} is read as a product")
            return products.infix(c, Infix(MUL, ""), array, subscripts[0])
        return indexed(c, array, index, list(subscripts))

    def _scalar_named(self, stem: str, numbers: list[int], bracket: str) -> Value:
        """`z_k` is the scalar `z_1`, or `z1` or `z[1]` if that is the name that has a value."""
        if min(numbers) < 0:
            help = f"if {stem} is an array, give a point or its --shape"
            raise self.c.error(f"{self.c.typed} comes before the first item", help)
        digits, item = list(map(str, numbers)), stem
        for number in numbers:
            item = item_name(item, number)
        spellings = ["_".join([stem, *digits]), f"{stem}_{''.join(digits)}", stem + "".join(digits)]
        spellings = [*spellings, item] if bracket == "_" else [item, *spellings]
        known = (x for x in spellings if x in self.bindings or x in self.given.scalars)
        name = next(known, spellings[0])
        if name in self.bindings:
            if bracket == "[" and name != item:
                self.c.note(f"{self.c.typed} is read as {name}, which the formula sets")
            return self._named(name)
        if stem in self.bindings and name not in self.given.scalars:
            self.c.note(f"{self.c.typed} is read as an input, not as an item of {stem}")
        return self.input(name, self.c.span)

    def readings(self) -> list[Note]:
        c = self.c
        found = []
        named = c.subscripts.intersection(c.choices.counts.values())  # as z_i is, at i=1
        if c.choices.from_zero:
            names = listed(sorted(c.choices.from_zero))
            found.append(
                f"the subscripts of {names} are read as counting from 0, and others from 1"
            )
        elif c.choices.is_from_one:
            found.append("the subscripts fit only if they count from 1, so they are read so")
        elif any(min(x, default=0) for x in (c.subscripts, self._numbered, named)):
            found.append("the subscripts are read as counting from 0, so x_1 is the second item")
        elif self._numbered == {0}:  # as in `c^T x + c_0` and `norm(x - x0)`
            found.append("a name that ends in 0 is read as its array's first item, not as an input")
        for name, count in c.choices.counts.items():
            meaning = f"the length of {count}" if isinstance(count, str) else "a fixed count"
            found.append(f"{name} is read as {meaning}")
        captures = *late_bindings(self.syntax), *shared_updates(self.syntax, self._arrays)
        return [*c.notes.values(), *captures, *(Note("reading", message) for message in found)]
