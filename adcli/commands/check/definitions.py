"""A claim's formulas, which may use the formula's named values and call its functions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from adcli import parser
from adcli.analysis.task import Task
from adcli.diagnostics import InputError, Span
from adcli.graph import Builder, Graph
from adcli.graph.grafting import graft
from adcli.parser import limits
from adcli.parser.ambiguity import ambiguous
from adcli.parser.building import build
from adcli.parser.calls import opening_bracket
from adcli.parser.functions import Builtin, function_named
from adcli.parser.lexer import tokenize
from adcli.parser.names import listed, nearest, shortened, skeleton
from adcli.parser.state import BRACKETS
from adcli.parser.statements import parse

_USUALLY_FUNCTIONS = ("f", "g", "h")
_LONGEST_SCAN = 200
"""The tokens of an argument that are looked at, so that nested calls take linear time."""

_Bracket = tuple[list[str], Span]
"""The words in a bracket that follows a name, and the place of both."""


def parse_formulas(text: str, task: Task) -> tuple[Graph, list[str]]:
    """The claim as a graph of the function's inputs, and how anything in doubt was read."""
    formula = _Definitions(task)
    try:
        functions = list(formula.called_in(text))
        declared = formula.variables | formula.names
        syntax = parse(text, declared, functions)
        claim = build(syntax, declared)
    except InputError as error:
        message = f"in the claim, {error.message}"
        raise InputError(message, error.source, error.span, error.help) from None

    builder = Builder()
    others = [name for name in claim.inputs if name not in formula.variables]
    values = formula.graph_of(others)
    for name in others:
        if values is None or name in values.inputs:
            guess, inputs = nearest(name, declared), listed(task.graph.inputs)
            hint = f"did you mean {guess}?" if guess else f"its inputs are {inputs}"
            message = f"the claim uses {shortened(name)}, which the function does not have"
            raise InputError(message, text, claim.span(claim.inputs[name]), hint)
    nodes = graft(builder, values, values.outputs) if values else []
    outputs = graft(builder, claim, claim.outputs, dict(zip(others, nodes, strict=True)))
    graph = builder.finish(outputs, claim.output_names, source=text)
    return graph, [*formula.readings, *(note.message for note in syntax.notes)]


class _Definitions:
    """What the formula names. Python code names only the arguments that it holds fixed."""

    def __init__(self, task: Task) -> None:
        self.graph = graph = task.graph
        self.variables = {*graph.inputs, *task.wrt, *(task.point or ())}
        fixed = task.function.fixed.items() if task.function else ()
        self.held = {name: x for name, x in fixed if type(x) in (int, float)}
        self.names = {*graph.labels.values(), *self.held}
        self.headers: dict[str, list[str]] = {}
        if "=" in graph.source and not graph.file:
            syntax = parse(graph.source, self.variables)
            self.headers = syntax.headers
            self.names |= {name for s in syntax.statements if not s.is_output for name in s.names}
        self.readings: dict[str, None] = {}

    def graph_of(self, names: Sequence[str]) -> Graph | None:
        """An output for each name. One that the formula does not define is an input."""
        if not names:
            return None
        held = [f"{name} = {self.held[name]}" for name in names if name in self.held]
        source = "\n;".join([*(held if self.graph.file else [self.graph.source]), *names])
        graph = parser.parse_formula(source, self.variables, self.graph.inputs).graph
        return replace(graph, outputs=graph.outputs[-len(names) :], spans=())

    def called_in(self, text: str) -> Iterator[Builtin]:
        """The named values that the claim calls. Before a bracket, any other is a factor."""
        brackets = _brackets_after(text, self.names - self.variables)
        values = self.graph_of(list(brackets))
        if values is None:
            return
        for (name, uses), node in zip(brackets.items(), values.outputs, strict=True):
            needed = set(values.ancestors([node]))
            inputs = [word for word, leaf in values.inputs.items() if leaf in needed]
            if parameters := self._parameters(name, inputs, uses, text):
                yield _function(name, parameters, replace(values, outputs=[node]))

    def _parameters(
        self, name: str, inputs: Sequence[str], uses: Sequence[_Bracket], text: str
    ) -> Sequence[str]:
        """Empty for a factor, as in `s(1 - s)`. With no header, `y(x)` shows that y is called."""
        header = self.headers.get(name)
        if not (header or inputs):
            return ()
        parameters = header or ()
        for words, _ in uses:
            named = [word for word in inputs if skeleton(word) in words]
            parameters = parameters or (named if words == _listed(named) else ())
        products = [span for words, span in uses if _has_bare(words, skeleton(name))]
        is_output = name in _USUALLY_FUNCTIONS and name in self.graph.output_names
        if len(products) == len(uses) or not (parameters or is_output):
            self.readings[f"{name}(…) is read as the product {name}*(…)"] = None
            return ()
        if products or not parameters:
            span = products[0] if products else uses[0][1]
            help = f"write {name}*(…) to multiply; to call it, define {name}({', '.join(inputs)})"
            raise ambiguous(text, span, f"{name}*(…)", f"a call of {name}", help=help)
        if not header or any(words != _listed(header) for words, _ in uses):
            call = f"{name}({', '.join(parameters)})"
            self.readings[f"{name}(…) is read as a call of {call}, not a product"] = None
        return parameters


def _listed(names: Sequence[str]) -> list[str]:
    return [word for name in names for word in (",", skeleton(name))][1:]


def _has_bare(words: Sequence[str], name: str) -> bool:
    following = [*words[1:], ""]
    return any(a == name and b not in BRACKETS for a, b in zip(words, following, strict=False))


def _brackets_after(text: str, names: Collection[str]) -> dict[str, list[_Bracket]]:
    tokens, styled = tokenize(text), {skeleton(name): name for name in sorted(names)}
    found: dict[str, list[_Bracket]] = {}
    for index, (word, start, _) in enumerate(tokens if names else ()):
        # The name may end a product that has no sign, as in `xf(x)`.
        glued = None if function_named(word.lstrip("\\")) else styled.get(word[-1:])
        name = word if word in names else styled.get(skeleton(word), glued)
        ahead = tokens[index + 1 : index + _LONGEST_SCAN] if name else []
        skip = opening_bracket([*(token[0] for token in ahead), *[""] * 6].__getitem__)
        if name and skip is not None:
            rest = ahead[skip:]
            depths = accumulate((t[0] in BRACKETS) - (t[0] in BRACKETS.values()) for t in rest)
            last = next((k for k, depth in enumerate(depths) if not depth), len(rest) - 1)
            words = [skeleton(token[0]) for token in rest[1:last]]
            found.setdefault(name, []).append((words, (start, rest[last][2])))
    return found


def _function(name: str, parameters: Sequence[str], body: Graph) -> Builtin:
    def definition(m: Any, *arguments: int) -> int:
        limits.check(len(m.builder.ops), limits.MAX_NODES, "nodes")
        given = dict(zip(parameters, arguments, strict=True))
        return graft(m.builder, body, body.outputs, given)[0]

    return Builtin(name, (len(parameters),), definition)
