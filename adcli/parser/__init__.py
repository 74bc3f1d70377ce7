"""Text to graph. There is one grammar; what differs between dialects is spelling, which is data.

`lexer` cuts the text into tokens, `statements` reads them a statement at a time, and `expressions`
is the precedence loop, which leaves the rarer tokens to `operands` and `operators`.
"""

from adcli.parser.names import canonical_name
from adcli.parser.points import parse_names, parse_point
from adcli.parser.reading import read, require_values
from adcli.parser.statements import Reading, parse_formula

__all__ = [
    "Reading",
    "canonical_name",
    "parse_formula",
    "parse_names",
    "parse_point",
    "read",
    "require_values",
]
