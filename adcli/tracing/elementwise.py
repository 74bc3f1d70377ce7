"""Tests and measures that take a float or an array alike, with no need of NumPy."""

import math
from typing import Any

from adcli.functions.boxes import shape_of

Truths = Any
"""One for each element."""

TIE_ROUNDING = 4e-15
"""The share of their size by which rounding may part two numbers that should be equal."""


def is_nan(x: Any) -> Truths:
    return x != x  # noqa: PLR0124


def holds_anywhere(truths: Truths) -> bool:
    return truths if type(truths) is bool else bool(truths.any())


def least(x: Any) -> float:
    """The least finite element."""
    if shape_of(x):
        return float(x.min(initial=math.inf, where=abs(x) < math.inf))
    return float(x) if math.isfinite(x) else math.inf


def greatest(x: Any) -> float:
    """The greatest finite element."""
    return -least(-x)


def has_repeats(ordered: Any) -> bool:
    """Whether two neighbours are equal to 12 digits of the largest."""
    return holds_anywhere(abs(ordered[1:] - ordered[:-1]) <= 1e-12 * greatest(abs(ordered)))
