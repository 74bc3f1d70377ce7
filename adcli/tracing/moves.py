"""Changes of an input, in proportion to its size, for trying a function near the point."""

import math
from typing import Any

from adcli.functions.boxes import shape_of


def uneven_move(x: Any, position: int) -> Any:
    """Uneven, so that no difference of two inputs stays as it is."""
    size = abs(x) + (x == 0)
    if not shape_of(x):
        return size * (1 + math.cos(position) / 2)
    import numpy as np

    return size * (1 + np.cos(position + np.arange(x.size) * math.e).reshape(x.shape) / 2)


def single_moves(move: Any) -> list[Any]:
    """The moves of one item at a time."""
    return [move * (move == item) for item in move.flat] if shape_of(move) else [move]
