"""Source code for a Jacobian, in Python, NumPy or C.

`derivatives` differentiates the graph, `rewriting` tidies it and spells out what a language lacks,
`guards` finds the branch that needs each step, `plan` orders the steps, and a `Writer` prints them.
"""

from adcli.render.code.c import CWriter
from adcli.render.code.derivatives import differentiate
from adcli.render.code.numpy import NumpyWriter
from adcli.render.code.python import PythonWriter
from adcli.render.code.writer import Writer

WRITERS: dict[str, type[Writer]] = {"python": PythonWriter, "numpy": NumpyWriter, "c": CWriter}

__all__ = ["WRITERS", "differentiate"]
