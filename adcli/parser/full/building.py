"""Syntax tree to shaped graph. A term is built on demand, so a loop's body can be built again."""

import re
from collections.abc import Set
from decimal import Decimal
from inspect import signature
from typing import Any

from adcli.diagnostics import InputError, Span
from adcli.functions import Primitive
from adcli.functions.arrays import ShapeError
from adcli.functions.primitives import NE, POW, WHERE
from adcli.graph.names import array_name
from adcli.parser import limits
from adcli.parser.building import Recording
from adcli.parser.full import products
from adcli.parser.full.context import Choices
from adcli.parser.full.functions import ARRAY_FUNCTIONS
from adcli.parser.full.loops import Steps, looped, names_in, subscripted
from adcli.parser.full.naming import NamingBuilder
from adcli.parser.full.shapes import Given
from adcli.parser.full.terms import (
    END_OF_AXIS,
    Apply,
    Frame,
    Helper,
    Index,
    IndexRange,
    Infix,
    Items,
    Keyword,
    Listed,
    Loop,
    Row,
    Transpose,
    Value,
    Vectorized,
    Word,
)
from adcli.parser.names import listed
from adcli.parser.syntax import Ambiguity, Call, Statement, Syntax
from adcli.shaped.recording import Node


class ShapedBuilder(NamingBuilder):
    def __init__(self, syntax: Syntax, given: Given, choices: Choices, bound: Set[str]) -> None:
        super().__init__(syntax, given, choices, bound)
        self._steps_left = limits.MAX_EXPANSION + sum(len(s.terms) for s in syntax.statements)

    def values(self, statement: Statement) -> list[Value]:
        terms = statement.terms
        if statement.parameters:
            used = {array_name(t[0]) for t in terms if isinstance(t[0], str)}
            used |= {name.rpartition("_")[0] for name in used}
            captured = {x: self._named(x) for x in self.bindings.keys() & used}
            return [Helper(statement, captured)]
        for term, (head, _, _) in enumerate(terms):
            if isinstance(head, Ambiguity | InputError):
                self._value(Frame(statement), term)  # raises it
        found = []
        for term in statement.values:
            value = self._value(Frame(statement), term)
            self.c.span = terms[term][2]
            try:
                found.append(value if isinstance(value, Row) else self.c.array(value).index)
            except ShapeError as error:
                raise self.c.error(f"a list needs {error}") from None
        return found

    def _value(self, frame: Frame, term: int) -> Value:
        """A stack of generators stands in for the call stack."""
        stack, found = [self._steps(frame, term)], None
        while stack:
            try:
                wanted = stack[-1].send(found)
            except StopIteration as done:
                stack.pop()
                found = done.value
            else:
                stack.append(self._steps(*wanted))
                found, self._steps_left = None, self._steps_left - 1
                if self._steps_left < 0:
                    raise self.c.too_long()
        return found

    def _steps(self, frame: Frame, term: int) -> Steps:
        """Builds one term. Each `yield` is a recursive call, for the value of another."""
        (head, parts, span), c = frame.statement.terms[term], self.c
        if isinstance(head, Loop):
            return (yield from self._loop(frame, head, parts, span))
        operands: list[Value] = []
        for position, part in enumerate(parts):
            inner = frame
            if isinstance(head, Index) and position:
                inner = self._with_end(frame, head, operands[0], position)
            if isinstance(head, Index) and not position and self._is_stem(frame, part):
                operands.append(frame.statement.terms[part][0])
            else:
                operands.append((yield inner, part))
        c.span = span
        c.scalar_functions = Recording(self, span)
        if isinstance(head, str):
            head, operands = self._resolved(frame, head)
        if isinstance(head, Apply):
            helper, *arguments = operands
            names = helper.definition.parameters
            if len(arguments) != len(names):
                raise c.error(f"this function takes {listed(names)}, and is given {len(arguments)}")
            names = {**helper.captured, **dict(zip(names, arguments, strict=True))}
            return (yield Frame(helper.definition, names), helper.definition.values[0])
        try:
            return self._applied(frame, head, operands)
        except ShapeError as error:
            given = " and ".join(c.described(x) for x in operands[:3] if not isinstance(x, Keyword))
            raise c.error(f"{c.typed} needs {error}, but it is given {given}") from None

    def _applied(self, frame: Frame, head: Any, operands: list[Value]) -> Value:
        c = self.c
        match head:
            case None:
                return operands[0]
            case Decimal():
                return c.constant(head).index
            case Infix():
                return products.infix(c, head, *operands)
            case Primitive():
                return self.primitive(c.span, head, *operands)
            case Listed():
                return Items(operands, head.rows)
            case Keyword():
                return Keyword(head.name, operands[0])
            case Word():
                return frame.names.get(head.text, head) if head == END_OF_AXIS else head
            case Index():
                return self._indexed(head, *operands)
            case Transpose():
                return self._transposed(frame, head, operands[0])
            case Call():
                return self._function(head, operands)
            case Ambiguity():
                rows = {k for k, x in enumerate(operands) if isinstance(x, Row)}
                raise self._refusal(head, [c.array(x).index for x in operands], c.span, rows)
        raise head  # the error that ended parsing

    def primitive(self, span: Span, op: Primitive, *arguments: Value) -> Value:
        count = op.condition_count
        values = [*map(self._condition, arguments[:count]), *arguments[count:]]
        if op is WHERE:
            self._note_broadcast_cases(*values)
        return products.elementwise(self.c, op, values)

    def _note_broadcast_cases(self, condition: Value, *cases: Value) -> None:
        """An `if` returns one case as it is, where NumPy's `where` broadcasts the two."""
        c = self.c
        if c.shape(condition) or re.match(r"[\w.]*where\(", c.typed):
            return
        nonzero = (x for x in cases if not isinstance(x, int) or self.constants.get(x) != 0)
        if len(set(map(c.shape, nonzero))) > 1:
            c.note(f"the two cases of {c.typed} are spread to one shape")

    def _condition(self, value: Value) -> Value:
        op = self.ops[value.node if isinstance(value, Vectorized) else self.c.array(value).index]
        if isinstance(op, Primitive) and op.is_condition:
            return value
        return products.elementwise(self.c, NE, [value, self.c.constant(0).index])

    def _function(self, call: Call, operands: list[Value]) -> Value:
        c, function = self.c, call.function
        given = [x for x in operands[: -1 if call.has_power else None] if type(x) is not Keyword]
        if function.counts == () and len(given) == 1 and not isinstance(given[0], Items):
            if call.token[0].lower() not in ("maximum", "minimum"):  # Julia's reductions
                raise c.error(f"{c.typed} needs 2 or more arguments")
            function = ARRAY_FUNCTIONS[function.name]
        if function.counts is not None:
            if any(isinstance(x, Keyword) for x in operands):
                raise c.error(f"{function.name} takes no named argument")
            if call.token[0] in ("|", r"\lvert") and (shape := c.shape(operands[0])):
                raise c.ambiguous("abs(…)", "norm(…)", *["det(…)"][: len(shape) - 1])
            if not function.counts and len(operands) == 1 and isinstance(operands[0], Items):
                operands = operands[0].values
            return self._call(call, operands, c.span)
        power = operands.pop() if call.has_power else None
        options = {x.name: x.value for x in operands if isinstance(x, Keyword)}
        arguments = [x for x in operands if not isinstance(x, Keyword)]
        word, start, end = call.token
        c.is_method = word.startswith("\\") and f".{word[1:]}" in c.text[start:end]
        try:
            signature(function.definition).bind(c, *arguments, **options)
        except TypeError:
            raise c.error(f"{function.name} does not take these arguments: {c.typed}") from None
        found = function.definition(c, *arguments, **options)
        found = found.index if isinstance(found, Node) else found
        return found if power is None else products.infix(c, Infix(POW, "^"), found, power)

    def _transposed(self, frame: Frame, head: Transpose, value: Value) -> Value:
        """`^T` is a power if its base is a scalar and T has a value."""
        c, given = self.c, self.given
        may_be_power = head.typed.replace(" ", "") in ("^T", "^{T}", "**T", "ᵀ")
        valued = given.scalars, given.shapes, given.data, self.bindings, frame.names
        has_exponent = may_be_power and any("T" in names for names in valued)
        if isinstance(value, Items) or c.shape(value):
            if has_exponent:
                c.note(f"{c.typed} is read as a transpose; the power is ^(T)")
            return products.transposed(c, value, head.typed)
        if has_exponent:
            return products.infix(c, Infix(POW, "^"), value, self._variable(frame, "T"))
        message, help = f"{c.typed} is the transpose of a scalar", "for a power, give T a value"
        if not self.shapes:
            primed = "for a derivative, give the function itself; for a name, write k_prime"
            help = f"for an array, give a value or a --shape; {help if may_be_power else primed}"
            raise c.error(message, help)
        if may_be_power:
            c.note(f"{message}; {help}")
        elif c.typed[:-1].isidentifier():
            c.note(f"{message}, so the prime is dropped")
        return value

    def _with_end(self, frame: Frame, index: Index, array: Value, position: int) -> Frame:
        """In a subscript, `end` is the length of its own axis."""
        if not index.is_from_one or not (shape := self.c.shape(array)):
            return frame
        axis = [k for k, count in enumerate(index.parts) for _ in range(count)][position - 1]
        end = self.c.size(self.c.array(array), min(axis, len(shape) - 1)).index
        return Frame(frame.statement, {**frame.names, "end": end})

    def _loop(self, frame: Frame, loop: Loop, parts: tuple[int, ...], span: Span) -> Steps:
        c, index = self.c, loop.names[0]
        c.span = span
        known = [
            (name, array, axis)
            for name, axis, _ in subscripted(frame.statement, parts[0], index)
            if axis < len(c.shape(array := self._lookup(frame, name)))
        ]
        if parts[1:]:
            # A limit such as n, if it has no value, is the length of what the sum runs over.
            known.sort(key=lambda each: each[0] in c.choices.from_zero)
            if known and known[0][2] == 0:
                names = set(names_in(frame.statement, parts[1]))
                for name in names.difference(self.given.scalars, self.given.shapes):
                    c.whole_inputs.setdefault(name, known[0][0])
            over = yield frame, parts[1]
        elif known:
            _, array, axis = known[0]
            start, length = int(c.choices.is_from_one), c.shape(array)[axis]
            over = IndexRange(range(start, start + length), length in self.letters)
            if index in names_in(frame.statement, parts[0]):
                c.note(f"{index} is read as counting from {start}")
        else:
            help = r"give its limits, as in \sum_{k=1}^{3}, or an array that it subscripts"
            raise c.error(f"there is nothing to show how far {index} runs", help)
        c.span = span
        return (yield from looped(c, frame, loop, parts[0], over, bool(known)))
