"""A derivative that is true between a function's small jumps or kinks, and not across them.

A simulation that ends after a whole number of steps is such a sawtooth. Its slope can even have
the other sign from its trend, which is what the user means.
"""

from collections.abc import Callable

from adcli.diagnostics import Note, correct_digits, entry_name, spell
from adcli.engines.extrapolation import Curve, Estimate

_STEPS = 0.0937, -0.0937, 0.0431, -0.0431
"""As shares of the input."""
_SHORT = 1e-4
_LEAST_DIFFERENCE = 1e-3
_MOST_DIGITS = 3
_LEVEL = 0.03
"""A function that those steps change by less than this share is near an extremum."""
_NOISE = 2.0**-22
"""As if the function rounded to float32."""


def trend_notes(f: Curve, scale: float, found: Estimate, output: str, *inputs: str) -> list[Note]:
    """A note if long steps agree with each other far better than with what was found.

    `inputs` are the one that `f` moves: once for a slope, and twice for a curvature.
    """
    order, longest = len(inputs), _STEPS[0] * scale

    def quotient(x: float, h: float) -> float:
        return (f(x + h) - f(x)) / h if order == 1 else (f(x + h) - 2 * f(x) + f(x - h)) / h**2

    def trend(
        quotients: list[float], local: Callable[[], list[float]], may_be_0: bool = False
    ) -> str | None:
        mean = sum(quotients) / len(quotients)
        scatter = sum(abs(q - mean) for q in quotients) + _NOISE * abs(f(0)) / longest**order
        least = 2 * scatter + found.bound + _LEAST_DIFFERENCE * abs(mean)
        if not ((2 * scatter < abs(mean) or may_be_0) and least < abs(mean - found.value)):
            return None
        # If the trend is the local slope further off, the point is on one narrow feature.
        if all(2 * abs(q - mean) < abs(found.value - mean) for q in local()):
            return None
        digits = min(1 + correct_digits(scatter / (abs(mean) or 1)), _MOST_DIGITS)
        return spell(float(spell(mean, digits))) if 2 * scatter < abs(mean) else "0"

    def at_the_ends() -> list[float]:
        return [quotient(x, _SHORT * x) for x in (longest, -longest)]

    # A wave or a wrapped angle has no trend either, but it is not level.
    is_level = all(abs(f(share * scale) - f(0)) < _LEVEL * abs(f(0)) for share in _STEPS)
    sided = [quotient(0, share * scale) for share in _STEPS]
    # Near an extremum, the curvature swamps one-sided quotients.
    mean = trend(sided, at_the_ends) or trend(
        _central(sided), lambda: _central(at_the_ends()), is_level
    )
    if not mean:
        return []
    message = (
        f"over longer steps {entry_name(output, *inputs)} is about {mean}: the function "
        "has small jumps, kinks or ripples, and the number given holds only between them"
    )
    return [Note("reading", message, None, output, inputs[0] if order == 1 else None)]


def _central(sided: list[float]) -> list[float]:
    return [(right + left) / 2 for right, left in zip(sided[::2], sided[1::2], strict=True)]
