"""Syntax tree to graph. The tree is only read, so it can be built again with other bindings."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container
from decimal import Decimal
from functools import partial

from adcli.diagnostics import InputError, Span
from adcli.functions import PRIMITIVES, Primitive
from adcli.functions.primitives import NE, NEG, POW
from adcli.graph import Builder, Graph
from adcli.graph.builder import natural_order
from adcli.graph.names import array_name, arrays, is_item
from adcli.graph.taps import TAP
from adcli.parser import limits
from adcli.parser.ambiguity import ambiguous, filled
from adcli.parser.dialects import ARITHMETIC, ARRAY_MODULES, AXIS_SECOND
from adcli.parser.functions import FUNCTIONS
from adcli.parser.names import shortened
from adcli.parser.syntax import Ambiguity, Call, Construct, Head, Statement, Syntax

_ARITHMETIC = frozenset(op for _, op in ARITHMETIC.values())


def build(syntax: Syntax, bound: Collection[str] = (), taps: Collection[str] = ()) -> Graph:
    return FormulaBuilder(syntax).graph(bound, taps)


def _implied_outputs(syntax: Syntax, unused: Collection[str]) -> list[str]:
    """The named values that nothing uses, as typed. An array set item by item is given whole."""
    places = {name: s.terms[-1][2] for s in syntax.statements for name in s.names if name in unused}
    items = {name for s in syntax.statements if not s.array for name in s.names if is_item(name)}
    filled_in = arrays(natural_order(items.union(filter(is_item, unused))))
    outputs: list[str] = []
    for name in sorted(unused, key=places.__getitem__):
        if name not in items:
            outputs.append(name)
        elif array := filled_in.pop(array_name(name), None):
            outputs += array.items
    return list(dict.fromkeys(outputs))


def _input_order(syntax: Syntax, builder: Builder, bound: Collection[str]) -> list[str]:
    """The parameters, then the other inputs. A vector parameter stands for its items."""
    names = natural_order(builder.inputs)
    if not syntax.parameters:
        return names
    used, given = arrays(names), arrays(filter(is_item, bound))
    order, numbered = [], defaultdict[str, list[str]](list)
    for name in names:  # such as `x_1` and `x2`
        numbered[name.rstrip("0123456789").removesuffix("_")].append(name)
    for name, span in syntax.parameters.items():
        if name in used:
            order += used[name].items
        elif numbered[name][1:] and name not in builder.inputs and name not in bound:
            order += numbered[name]
        elif name not in given:
            builder.input(name, span)
            order.append(name)
    return list(dict.fromkeys(order + names))


def _output_names(typed: list[str], taken: set[str], assigned: Collection[str]) -> list[str]:
    """The formula's own names where they are free, and otherwise `y` or `y1`, `y2`, …"""
    own: dict[int, str] = {}
    for index, name in enumerate(typed):
        if name and name not in taken:
            own[index] = name
            taken.add(name)
    taken.update(assigned)
    suffixes = {i: str(i + 1) if len(typed) > 1 else "" for i in range(len(typed)) if i not in own}
    stem = "y"
    while any(stem + suffix in taken for suffix in suffixes.values()):
        stem = "f" if stem == "y" else stem + "_"
    return [own.get(index) or stem + suffixes[index] for index in range(len(typed))]


class FormulaBuilder(Builder):
    def __init__(self, syntax: Syntax) -> None:
        super().__init__()
        self.syntax = syntax
        self.bindings: dict[str, int] = {}
        """The node of each named value. Any other name is an input."""
        self.unused: dict[str, None] = {}
        """The named values that nothing has read yet, in order."""
        self._leaves: dict[Head, int] = {}
        """A cache of the nodes of names, numbers and constants."""

    def graph(self, bound: Collection[str], taps: Collection[str]) -> Graph:
        """The graph of the whole formula. No output takes a name in `bound`.

        Each named value in `taps` gets a tap, fed by an input of that name.
        """
        syntax, outputs, names = self.syntax, list[int](), list[str]()
        for statement in syntax.statements:
            values = self.values(statement)
            if statement.is_output:
                outputs += values
                names += statement.names
                continue
            if statement.array:
                self.unbind(statement.array.name)
            for name, value in zip(statement.names, values, strict=True):
                self.bind(name, self.tap(name, value) if name in taps else value)
        if not outputs:
            names = _implied_outputs(syntax, self.unused)
            outputs = [self.bindings[name] for name in names]
        if not outputs:
            is_comment = syntax.text.lstrip().startswith(("#", "%", "//"))
            help = "it is read as a comment" if is_comment else "write one such as x*y + sin(x)"
            raise InputError("the formula is empty", help=help)
        order = _input_order(syntax, self, bound)
        names = _output_names(names, {*bound, *self.inputs}, self.bindings)
        return self.finish(list(map(self.node_of, outputs)), names, order, syntax.text)

    def node_of(self, value: int) -> int:
        return value

    def tap(self, name: str, value: int) -> int:
        return self.apply(TAP, (value, self.input(name, self.spans[value])), self.spans[value])

    def bind(self, name: str, node: int) -> None:
        self.unbind(name)
        self.bindings[name], self.unused[name] = node, None
        if self.arguments[node]:
            self.labels.setdefault(node, name)

    def unbind(self, name: str) -> None:
        for table in (self.bindings, self.unused, self._leaves):
            table.pop(name, None)

    def values(self, statement: Statement) -> list[int]:
        """Records a statement's terms under the current bindings, and gives its values' nodes."""
        leaves, ops, arguments, spans = self._leaves, self.ops, self.arguments, self.spans
        nodes: list[int] = []
        for head, operands, span in statement.terms:
            if not operands:
                if head not in leaves:
                    leaves[head] = self._node(head, [], span)
                nodes.append(leaves[head])
            elif head in _ARITHMETIC:  # most of a long formula, so `apply` is inlined
                nodes.append(len(ops))
                ops.append(head)  # type: ignore[arg-type]
                arguments.append((nodes[operands[0]], nodes[operands[1]]))
                spans.append(span)
            else:
                nodes.append(self._node(head, [nodes[term] for term in operands], span))
        limits.check(len(ops), limits.MAX_NODES, "nodes")
        return [nodes[term] for term in statement.values]

    def _node(self, head: Head, arguments: list[int], span: Span) -> int:
        if isinstance(head, str):
            self.unused.pop(head, None)
            return self.bindings[head] if head in self.bindings else self.input(head, span)
        if isinstance(head, Decimal):
            return self.constant(head, span)
        if isinstance(head, Call):
            return self._call(head, arguments, span)
        if isinstance(head, Primitive):
            return self.primitive(span, head, *arguments)
        assert not isinstance(head, Construct)
        raise self._refusal(head, arguments, span) if isinstance(head, Ambiguity) else head

    def primitive(self, span: Span, op: Primitive, *arguments: int) -> int:
        if count := op.condition_count:
            arguments = (*map(self._condition, arguments[:count]), *arguments[count:])
        return self.apply(op, arguments, span)

    def _condition(self, node: int) -> int:
        """A number used as a condition means `≠ 0`."""
        op, span = self.ops[node], self.spans[node]
        if op and op.is_condition:
            return node
        return self.apply(NE, (node, self.constant(0, span)), span)

    def _call(self, call: Call, arguments: list[int], span: Span) -> int:
        function, name = call.function, call.function.name
        power = arguments.pop() if call.has_power else None
        if len(arguments) == 2 and call.token[0].lstrip("\\") in AXIS_SECOND:
            # `np.max(x, 0)` is not the greater of x and 0.
            typed = shortened(self.syntax.text[call.token[1] : call.token[2]])
            is_literal = (
                arguments[1] in self.constants or self.ops[self.node_of(arguments[1])] is NEG
            )
            if typed.startswith(ARRAY_MODULES) and (is_literal or name == "log"):
                message = f"the second argument of {typed} is an axis or an output, not an operand"
                raise InputError(message, self.syntax.text, span, f"write {AXIS_SECOND[name]}")
        node: int = function.definition(Recording(self, span), *arguments)
        if power is None:
            return node
        if (
            self.ops[self.node_of(power)] is NEG
            and self.constants.get(self.arguments[power][0]) == 1
        ):
            inverse = f"a{name}({{all}})" if f"a{name}" in FUNCTIONS else f"the inverse of {name}"
            raise self._refusal(Ambiguity((inverse, f"1/{name}({{all}})")), arguments, span)
        return self.primitive(span, POW, node, power)

    def _refusal(
        self, ambiguity: Ambiguity, nodes: list[int], span: Span, rows: Container[int] = ()
    ) -> InputError:
        readings = filled(ambiguity.readings, self, self.syntax.text, nodes, rows)
        guesses = (x for x in self.syntax.notes if x.span and span[0] <= x.span[0] < span[1])
        reminders = (f"write the one that you mean; here {x.message}" for x in guesses)
        help = ambiguity.help or next(reminders, None)
        return ambiguous(self.syntax.text, span, *readings, help=help)


class Recording:
    """The arithmetic that a function's definition runs in. Every node gets the call's span."""

    def __init__(self, builder: FormulaBuilder, span: Span) -> None:
        self.builder, self.span = builder, span

    def constant(self, number: Decimal | int) -> int:
        return self.builder.constant(number, self.span)

    def native(self, op: Primitive) -> Callable[..., int]:
        return partial(self.builder.primitive, self.span, op)

    def __getattr__(self, name: str) -> Callable[..., int]:
        return self.native(PRIMITIVES[name])
