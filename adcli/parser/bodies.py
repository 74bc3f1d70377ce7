"""A whole function, pasted with its header and its end. The body is the formula."""

import re

from adcli.parser.lexer import END, Token
from adcli.parser.names import is_name
from adcli.parser.state import Parser

ONLY_ASSIGNMENTS = "a function's body can only set names and return"
_NAME = r"(?P<name>\w++)"
_PARAMETERS = r" *+\((?P<parameters>[^()]*+)\)"
_BRACED = r"\s*+\{(?P<body>.*)\}"
_REAL = r"(?:const )?(?:double|float)"
_FUNCTIONS = (
    # R. One expression in braces is a lambda, and keeps the name that it is given.
    rf"(?:{_NAME} *+(?:<-|=) *+)?function{_PARAMETERS}(?=.*?(?:<-|=|\breturn\b)){_BRACED}",
    # C, Java and JavaScript
    rf"(?:(?:public|private|static|inline) )*+(?:{_REAL}|function) {_NAME}{_PARAMETERS}{_BRACED}",
    # MATLAB and Julia
    rf"function (?:(?P<results>\w++|\[[\w, ]++\]) *+= *+)?{_NAME}{_PARAMETERS}"
    r"(?P<body>.*?)(?:\bend(?:function)?)?",
    # Python, with annotations or defaults
    rf"(?:(?:from|import) [\w., *]++\s++)*+def {_NAME}(?=[^()]*+\([^()]*(?:[:=]|\) *+->))"
    rf"{_PARAMETERS}(?: *+-> *+[\w.]++)?:(?P<body>.*)",
)
_PARAMETER = rf"\s*+(?:{_REAL} )?(\w++)(?: *+::? *+[\w.]++)?(?: *+= *+[-\w.]++)?\s*+(?:[,;]|\Z)"
_CONTROL = r"(?m)(?:^|;)[ \t]*+(if|for|while|switch|function|def)\b"


def unwrap_function(p: Parser) -> list[Token]:
    """Leaves only the body ahead, and gives the parameters. Their defaults are not values."""
    if not p.dialect.search(r"(?m)^[ \t]*+(?:function|def )|\)\s*+\{", "function def {"):
        return []
    text = p.dialect.sample.rstrip()
    matches = (re.fullmatch(rf"(?s)\s*+{pattern}", text) for pattern in _FUNCTIONS)
    found = next(filter(None, matches), None) if len(p.dialect.sample) == len(p.text) else None
    if not found or (found["name"] and re.search(rf"\b{found['name']} *\(", found["body"])):
        return []  # or it is a helper for the lines after it
    if not re.fullmatch(f"(?:{_PARAMETER})++", found["parameters"]):
        help = "give each a name, with no type but double or float; a/b keeps its remainder here"
        raise p.error("these parameters cannot be read", found.span("parameters"), help)
    if control := re.compile(_CONTROL).search(text, *found.span("body")):
        help = "write a choice as where(test, a, b); for Python code, use --function"
        raise p.error(ONLY_ASSIGNMENTS, control.span(1), help)

    def tokens_in(group: str) -> list[Token]:
        start, end = found.span(group) if group in found.re.groupindex else (0, 0)
        return [x for x in reversed(p.ahead) if start <= x[1] < end and x[0] != END]

    starts = {x.start(1) for x in re.compile(_PARAMETER).finditer(text, *found.span("parameters"))}
    parameters = [x for x in tokens_in("parameters") if x[1] in starts and x[0] != "self"]
    body, end = tokens_in("body"), found.end("body")
    for position, result in enumerate(x for x in tokens_in("results") if is_name(x[0])):
        body += [("," if position else ";", end, end), result]
    p.ahead = [(END, end, end), *reversed(body)]
    return parameters
