"""Refuses what can be read in two ways, writing out each reading so that it can be pasted back."""

from collections.abc import Container, Sequence

from adcli.diagnostics import InputError, Span
from adcli.functions import Primitive
from adcli.functions.primitives import LN
from adcli.graph import Builder
from adcli.parser.names import shortened

_DEEPEST = 4


def ambiguous(text: str, span: Span, *readings: str, help: str | None = None) -> InputError:
    typed = shortened(" ".join(text[span[0] : span[1]].split()))
    message = f"`{typed}` is ambiguous: it could mean {' or '.join(readings)}"
    return InputError(message, text, span, help or "write the one that you mean")


def filled(
    readings: Sequence[str], builder: Builder, text: str, nodes: list[int], rows: Container[int]
) -> list[str]:
    """`{0}` and `{last}` are operands as factors; `{plain[0]}` and `{all}` have no brackets.

    `rows` are the positions of transposed vectors, whose nodes show no transpose.
    """

    def factor(node: int, depth: int = 0) -> str:
        op, written = builder.ops[node], plain(node, depth)
        return (
            f"({written})"
            if isinstance(op, Primitive) and op.symbol and node not in builder.labels
            else written
        )

    def plain(node: int, depth: int = 0) -> str:
        op, arguments = builder.ops[node], builder.arguments[node]
        if node in builder.constants:
            return shortened(str(builder.constants[node]))
        if op is None:
            return shortened(next(name for name, at in builder.inputs.items() if at == node))
        if node in builder.labels or not arguments:
            return shortened(builder.labels.get(node, op.name))
        if depth == _DEEPEST or not isinstance(op, Primitive):
            return "…"
        if not op.symbol:
            is_log = op is LN and text.startswith(("log", r"\log"), *(builder.spans[node] or ()))
            parts = [plain(argument, depth + 1) for argument in arguments]
            return f"{'log' if is_log else op.name}({', '.join(parts)})"
        sign = op.symbol if op.symbol in "*/^" or op.name == "neg" else f" {op.symbol} "
        parts = [factor(argument, depth + 1) for argument in arguments]
        return sign.join(parts) if parts[1:] else sign.lstrip() + parts[0]

    factors = [factor(x) + "^T" * (k in rows) for k, x in enumerate(nodes)]
    plains = [factors[k] if k in rows else plain(x) for k, x in enumerate(nodes)]
    fields = {"last": factors[-1], "plain": plains, "all": ", ".join(plains)}
    return [reading.format(*factors, **fields) for reading in readings]
