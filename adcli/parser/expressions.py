"""The precedence loop: it reads an operand, then an operator, and so on to the statement's end.

Known names, numbers and arithmetic are handled on the spot, since a long formula is little else.
"""

from adcli.graph.primitives import ADD, DIV, MUL, SUB
from adcli.parser import groups, limits
from adcli.parser.lexer import END
from adcli.parser.operands import operand
from adcli.parser.operators import explicit_product, operator
from adcli.parser.state import BARE_CALL, PRODUCT, SUM, Operand, Parser

_ARITHMETIC = {"+": (SUM, ADD), "-": (SUM, SUB), "*": (PRODUCT, MUL), "/": (PRODUCT, DIV)}


def expressions(p: Parser) -> list[Operand]:
    """The value, or the list of values, from here to the end of the statement."""
    take, ready, pending, ops = p.ahead.pop, p.scope.ready.get, p.pending, p.builder.ops
    p.open(p.ahead[-1], END)
    while pending:
        token = take()
        node = ready(token[0])
        value = operand(p, token) if node is None else (node, token[1], token[2])
        while value:
            token = take()
            arithmetic = _ARITHMETIC.get(token[0])
            if arithmetic is None:
                value = operator(p, value, token)
                continue
            precedence, op = arithmetic
            if pending[-1][0] >= precedence:
                value = p.reduce(precedence, *value)
                if len(ops) > limits.MAX_NODES:
                    raise limits.too_large(limits.MAX_NODES, "nodes")
            if pending[-1][0] == BARE_CALL:
                explicit_product(p, value, op)
            else:
                pending.append((precedence, op, value[0], value[1]))
                if value[2] < token[1] and precedence == SUM and p.ahead[-1][1] == token[2]:
                    groups.mark_gap(p, (value[2], token[1]))
            break
    items, p.items = p.items, []
    return items
