"""The inputs of a graph are scalars, so an array's items are named `w[0]` or `W[0][1]`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from adcli.diagnostics import InputError

Index = tuple[int, ...]

is_item = re.compile(r"[^\[]++(?:\[[0-9]++\])++").fullmatch


def item_name(array: str, index: int) -> str:
    return f"{array}[{index}]"


def item_names(array: str, shape: Index) -> list[str]:
    """Row by row. A scalar's one item has its own name."""
    names = [array]
    for length in shape:
        indices = [f"[{index}]" for index in range(length)]
        names = [name + index for name in names for index in indices]
    return names


def shape_option(shapes: Mapping[str, tuple[int, ...]]) -> str:
    """The arrays among these, as `--shape` takes them: `A=(3,3),x=(3)`."""
    return ",".join(f"{x}=({','.join(map(str, shape))})" for x, shape in shapes.items() if shape)


def shape_text(shape: Index, letters: Mapping[int, str]) -> str:
    """`2×3`, or `m×n`. A scalar has none."""
    return "×".join(letters.get(size) or str(size) for size in shape)


def array_name(name: str) -> str:
    """A name without its indices, if it has any."""
    return name.partition("[")[0]


class NamedArray(NamedTuple):
    """A scalar is an array of shape `()`, whose one item has the array's own name."""

    name: str
    items: list[str]

    def by_index(self) -> dict[Index, str]:
        """The items in row-major order."""
        indices = (re.findall(r"\[([0-9]+)", item) for item in self.items)
        found = zip((tuple(map(int, index)) for index in indices), self.items, strict=True)
        return dict(sorted(found))

    def in_order(self) -> list[str]:
        """The items, row by row."""
        return item_names(self.name, self.shape)

    @property
    def shape(self) -> Index:
        """Refuses items that do not fill a rectangular array."""
        last = tuple(int(index) + 1 for index in re.findall(r"\[([0-9]{1,9})\]", self.items[-1]))
        if math.prod(last) == len(self.items) and self.items == item_names(self.name, last):
            return last  # as a point gives them, which may be by the million
        indices = self.by_index()
        if len(set(map(len, indices))) > 1:
            raise InputError(f"{self.name} is given with different numbers of indices")
        shape = tuple(max(along) + 1 for along in zip(*indices, strict=True))
        if len(indices) != math.prod(shape):
            has = f"{self.name} has {len(indices)} of the {math.prod(shape)} elements"
            raise InputError(f"{has} that an array of shape {shape} needs")
        return shape


def arrays(names: Iterable[str]) -> dict[str, NamedArray]:
    """The names, grouped by the array that each belongs to, in the order given."""
    items: dict[str, list[str]] = {}
    for name in names:
        items.setdefault(array_name(name), []).append(name)
    return {name: NamedArray(name, found) for name, found in items.items()}


def grouped(
    names: Sequence[str], shapes: Mapping[str, Index]
) -> list[tuple[str, Index, list[int]]]:
    """Each array that is there whole, with its items' positions. Any other name stands alone."""
    positions, found = {name: index for index, name in enumerate(names)}, []
    for array, (_, given) in arrays(names).items():
        items = item_names(array, shapes.get(array, ()))
        if len(items) == len(given) and all(item in positions for item in items):
            found.append((array, shapes.get(array, ()), [positions[item] for item in items]))
        else:
            found += [(item, (), [positions[item]]) for item in given]
    return found
