"""Exact points with few digits, made from the floats that a search finds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from adcli.arithmetic.enclosure import moved_by
from adcli.commands.check.newton import Floats
from adcli.diagnostics import DOUBLE_DIGITS
from adcli.engines.protocol import nearest_double
from adcli.graph import Point
from adcli.graph.names import Index, grouped
from adcli.parser import parse_point
from adcli.report.array_text import array_text
from adcli.report.notation import spell_exactly

_LARGEST_DENOMINATOR = 10**6
_NEAR_UNDERFLOW = 1e-270
_MOST_ITEMS = 30
_MOST_VALUES = 8


def as_floats(point: Point) -> Floats:
    return {name: nearest_double(name, value) for name, value in point.items()}


def tidy(point: Floats, digits: int) -> dict[str, Decimal]:
    """Short numbers to print in a counterexample, but not round ones, which often sit on kinks."""
    sample = {}
    for name, value in point.items():
        exponent = min(Decimal(value).adjusted() - digits + 1, -2)
        units = round(Decimal(value).scaleb(-exponent))
        sample[name] = Decimal(f"{units + 2 * (units % 5 == 0)}e{exponent}")
    return sample


def beside(root: Floats, name: str, sign: int, digits: int) -> Point:
    """The root, moved along one input by a few units in the last of so many digits."""
    point = {other: _rounded(x, digits + (other != name)) for other, x in root.items()}
    # Beside 0, doubles go far nearer than their digits.
    scale = _NEAR_UNDERFLOW if digits > DOUBLE_DIGITS and not root[name] else root[name]
    step = Decimal(3 * sign).scaleb(Decimal(scale).adjusted() - digits + 1)
    return {**point, name: moved_by(point[name], step)}


def exactly_on(root: Floats, name: str) -> Iterator[Point]:
    """Guesses at the root's exact value, for `==`: a decimal, a fraction, pi or a square root."""
    point, x = {other: _rounded(value, 14) for other, value in root.items()}, root[name]
    yield point
    yield {other: _rounded(value, 6) for other, value in root.items()}
    forms: Sequence[tuple[str, float]] = [
        ("{}", x),
        ("{}*pi", x / math.pi),
        ("-sqrt({})" if x < 0 else "sqrt({})", x * x),
        ("{}*e", x / math.e),
    ]
    for form, number in forms if abs(x) < _LARGEST_DENOMINATOR else ():
        fraction = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
        if math.isclose(fraction, number, rel_tol=1e-14):
            yield {**point, name: parse_point([f"x={form.format(fraction)}"])["x"]}


def point_text(point: Point, shapes: Mapping[str, Index]) -> str:
    """A sampled point, in the form that `--at` takes."""
    texts = [spell_exactly(x) if isinstance(x, Decimal) else x.source for x in point.values()]
    values, count = list[str](), 0
    for name, shape, places in grouped(list(point), shapes):
        count += len(places)
        if count > (_MOST_ITEMS if shape else _MOST_VALUES):
            return ",".join([*values, "… (--format json gives the whole point)"])
        array = array_text(shape, [texts[k] for k in places].__getitem__, len(places), len(places))
        values.append(f"{name}={''.join(array.split()) if shape else array}")
    return ",".join(values)


def _rounded(x: float, digits: int) -> Decimal:
    """Past a double's digits, it is taken for the shortest decimal that rounds to it."""
    return Decimal(f"{x:.{digits}g}" if digits <= DOUBLE_DIGITS else repr(x)) + 0
