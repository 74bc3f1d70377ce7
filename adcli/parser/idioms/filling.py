"""An array that code fills item by item, as the right side of an ODE is."""

import re
from functools import lru_cache

from adcli.graph.names import item_name
from adcli.parser.idioms.rewriting import ARRAY, Match, idiom, say_counted_from_one
from adcli.parser.names import shortened
from adcli.parser.state import Parser

_ITEM_SET = r"[ \t]*+(\w++)[(\[](\d{1,9})[)\]] *+=(?!=)"
_FURTHEST = 5000


@idiom(rf"{ARRAY} *+= *+(?:np\.)?(?:zeros|empty)\((\d\d?)(, ?1)?\)(?= *+[;\r\n])", "zeros empty")
def _preallocation(p: Parser, found: Match) -> list[str] | None:
    """It leaves no trace if each item is set, and none is read before that."""
    array, size, is_matlab = found[1], int(found[2]), bool(p.dialect.shows("MATLAB"))
    if is_matlab != bool(found[3]):  # MATLAB's zeros(3) is a matrix
        return None
    wanted, filled = {str(k + is_matlab) for k in range(size)}, set[str]()
    for line in re.split("[;\n]", p.dialect.sample[found.end() : found.end() + _FURTHEST]):
        target = re.match(_ITEM_SET, line)
        uses = re.findall(r"\b(\w++)(?:[(\[](\d++)[)\]])?", line[target.end() if target else 0 :])
        if not filled.issuperset(index for name, index in uses if name == array):
            return None
        if target and target[1] == array:
            filled.add(target[2])
        if filled == wanted:
            return []
    return None


@idiom(rf"{ARRAY}\((?:([1-9]\d{{0,8}})\))?", "(1", "MATLAB", "Fortran")
def _item_that_is_set(p: Parser, found: Match) -> list[str] | None:
    array, index = found.groups()
    if not (indices := _indices_set(p.dialect.sample).get(array)):
        return None
    if index and (index in indices or array in p.scope.bound):
        say_counted_from_one(p, found)
        return [item_name(array, int(index) - 1)]
    message = f"{shortened(array)} is set item by item, so only those items can be picked from it"
    raise p.error(message, found.span(), "write the subscript as a number")


@lru_cache(1)
def _indices_set(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for array, index in re.findall(rf"(?m)(?:^|;){_ITEM_SET}", text):
        found.setdefault(array, set()).add(index)
    return found
