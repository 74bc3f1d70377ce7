"""Differentiating Python code by running it on numbers that record what is done to them.

`value` and `transforms` are the library. `program` makes a graph of a function in a file.
"""

from adcli.tracing.program.function import TracedFunction, load_function

__all__ = ["TracedFunction", "load_function"]
