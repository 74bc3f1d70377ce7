"""Subscripts and slices."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from adcli.functions import arrays, matrices
from adcli.functions.arrays import Key, Shape
from adcli.parser.full.context import Context, Restart
from adcli.parser.full.integers import whole_number, whole_numbers
from adcli.parser.full.terms import NONE, Index, Row, Value, Vectorized


def indexed(c: Context, value: Value, index: Index, subscripts: list[Value]) -> Value:
    array = c.array(value)
    shape, operands = c.shape(array), iter(subscripts)
    parts = [[next(operands) for _ in range(count)] for count in index.parts]
    axes = [part for part in parts if part != [NONE]]
    if index.bracket == "(" and parts == [[NONE, NONE]] and len(shape) == 2:
        if set(shape) & c.builder.letters.keys():
            raise c.needs_sizes()
        return arrays.reshape(matrices.transposed(array), (math.prod(shape),)).index
    is_linear = index.bracket == "(" or c.dialect.counts_from_one  # where A[2] is one item
    is_linear |= index.bracket == "[" and _may_count_from_one(c, []) and c.choices.is_from_one
    if len(axes) > len(shape) or (is_linear and len(axes) < len(shape)):
        raise c.error(f"{c.typed} has the wrong number of subscripts for {c.described(array)}")

    lengths = iter(shape)
    name = _name_of(c, array.index) if c.choices.is_from_one else None
    key = tuple(None if x == [NONE] else _key(c, index, x, next(lengths), name) for x in parts)
    vectorized = [x for x in subscripts if isinstance(x, Vectorized)]
    if vectorized and (len(key) != len(shape) or sum(not isinstance(k, int) for k in key) > 1):
        raise c.unroll(vectorized[-1].loop)
    if index.bracket == "[" and not (index.is_from_one or is_linear):
        key = _paired(c, key, parts, shape)
    else:
        array, key = _crossed(array, key)
    if not all(isinstance(k, slice) and k == slice(None) for k in key):
        array = arrays.take(array, key)
    if 0 in c.shape(array):
        raise c.error(f"{c.typed} is empty")
    if vectorized:
        return replace(vectorized[0], node=array.index)
    if index.bracket == "(" and [type(k) is int for k in key] == [True, False]:
        return Row(array.index)
    is_row = isinstance(value, Row) and c.shape(array)
    return replace(value, node=array.index) if is_row else array.index


def _paired(c: Context, key: Key, parts: list[list[Value]], shape: Shape) -> Key:
    """NumPy takes two lists of indices item by item, so neither may pass for a slice."""
    lengths, paired = iter(shape), list(key)
    axes = ((k, next(lengths)) for k, x in enumerate(key) if x is not None)
    lists = {k: n for k, n in axes if not parts[k][1:] and not isinstance(key[k], int)}
    if len(lists) < 2:
        return key
    for k, length in lists.items():
        paired[k] = np.arange(length)[key[k]]
    if len({len(paired[k]) for k in lists} - {1}) > 1:
        raise c.error(f"{c.typed} pairs its lists of indices, so they need one length")
    return tuple(paired)


def _crossed(array: Any, key: Key) -> tuple[Any, Key]:
    """MATLAB, R and Julia take every row of one list with every column of the other."""
    rest = list(key)
    for axis in [k for k, x in enumerate(key) if isinstance(x, np.ndarray)][1:]:
        array, rest[axis] = arrays.take(array, (*[slice(None)] * axis, key[axis])), slice(None)
    return array, tuple(rest)


def _name_of(c: Context, node: int) -> str | None:
    inputs = (name for name, at in c.builder.inputs.items() if at == node)
    return c.builder.labels.get(node) or next(inputs, None)


def _may_count_from_one(c: Context, part: list[Value]) -> bool:
    """Whether it could be Julia's or R's: nothing is written as only Python writes it."""
    dialect = c.dialect
    if dialect.has_python_subscripts:
        return False
    is_range = len(part) > 1 and NONE not in part and dialect.array_style is None
    return dialect.array_style == "MATLAB" or (is_range and "**" not in dialect.sample)


def _has_step_last(c: Context) -> bool:
    """Fortran writes `x(1:9:2)` for MATLAB's `x(1:2:9)`."""
    is_fortran = bool(c.dialect.shows("Fortran")) or "**" in c.dialect.sample
    if is_fortran or not c.dialect.may_be_matlab:
        reading = (
            "first:last:step, as in Fortran" if is_fortran else "first:step:last, as in MATLAB"
        )
        c.note(f"this range is read as {reading}")
    return is_fortran


def _key(c: Context, index: Index, part: list[Value], length: int, name: str | None) -> Any:
    """One axis of NumPy's key."""
    is_any_length = length in c.builder.letters
    start = int(index.is_from_one or (c.choices.is_from_one and name not in c.choices.from_zero))
    if index.bracket == "[" and not start and _may_count_from_one(c, part):
        c.note("subscripts count from 0 and a slice leaves out its end, unlike in Julia and R")
    if part[1:]:
        ends = [None if x == NONE else whole_number(c, x) for x in part]
        if all(end is None for end in ends) or (not index.is_from_one and ends[2:] != [0]):
            return slice(*ends)
        if ends[2:] and index.bracket == "(" and _has_step_last(c):
            ends[1:] = ends[:0:-1]
        first, *step, last = ends
        if first is None or last is None or 0 in ends[1:]:
            raise c.error(f"{c.typed} needs both ends of its range, and a step other than 0")
        stride = step[0] if step and step[0] else 1
        places: Any = list(range(first, last + (1 if stride > 0 else -1), stride)[: length + 1])
    elif (places := whole_numbers(c, part[0])) is None:
        raise c.error(f"the subscript of {c.typed} must be a whole number that does not vary")

    every = np.ravel(places).tolist()
    least = start or (-length if index.bracket == "[" else 0)
    is_loop_index = isinstance(part[0], Vectorized) and part[0].is_any_length
    if is_any_length and isinstance(places, list) and not is_loop_index:
        raise c.needs_sizes()
    if not all(least <= place < length + start for place in every):
        is_one_over = max(every) == length and (is_loop_index or not is_any_length)
        if is_one_over and not start and not c.choices.is_from_one:
            c.choices.is_from_one = True
            raise Restart
        if is_any_length:
            raise c.needs_sizes()
        if start and name and index.bracket == "_" and min(every) == 0 and max(every) < length:
            # In θ_0 + Σ θ_j x_j, θ has one item more than x, so its length is not the sum's limit.
            c.choices.from_zero.add(name)
            c.choices.counts = {n: x for n, x in c.choices.counts.items() if x != name}
            raise Restart
        first = 0 if index.bracket == "_" and min(every) == 0 else start
        help = f"its items are counted from {first} to {length - 1 + first}"
        raise c.error(f"{c.typed} is outside its array, whose length is {length:,}", help)
    if index.bracket == "[" and index.is_from_one:
        c.note("subscripts are read as counting from 1")
    if index.bracket == "_":
        c.subscripts.add(min(every, default=0))
    if isinstance(places, int):
        return places - start
    found = [place - start for place in places]
    if found and found[0] >= 0 and found == list(range(found[0], found[-1] + 1)):
        return slice(found[0] or None, found[-1] + 1 - length or None)
    if is_any_length:
        raise c.needs_sizes()
    return np.array(found, dtype=np.intp)
