"""Runs the code that `adcli code` prints, in each language, behind one interface."""

import ctypes
import itertools
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

from tests.support.running import invoke, require

LANGUAGES = ["python", "numpy", "c"]
STRICT = ["gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]

_libraries = itertools.count()


def source(lang, *arguments, stdin=None):
    done = invoke("code", *arguments, "--lang", lang, stdin=stdin)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def load(text, name="jacobian"):
    """From bytes, as a saved file is, so that an encoding line would take effect."""
    namespace = {}
    exec(compile(text.encode(), "generated.py", "exec"), namespace)
    return namespace[name]


def compiled(texts, *flags):
    require("gcc")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file, library = Path(folder, "code.c"), Path(folder, f"code{next(_libraries)}.so")
        file.write_text("\n".join(texts), encoding="utf-8")
        command = [*STRICT, *flags, "-shared", "-fPIC", "-o", library, file, "-lm"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[:3000]
        return ctypes.CDLL(str(library))


def functions(lang, commands, flags=()):
    """For each command's arguments, `f(point, outputs, columns)`, which gives flat lists."""
    texts = [source(lang, *command, "--name", f"g{i}") for i, command in enumerate(commands)]
    if lang != "c":
        return [_python(load(text, f"g{i}")) for i, text in enumerate(texts)]
    library = compiled(texts, *flags)
    return [_c(library[f"g{i}"], "--hessian" in command) for i, command in enumerate(commands)]


def run(lang, arguments, point, outputs=1, columns=None):
    return functions(lang, [arguments])[0](point, outputs, columns)


def _python(function):
    def call(point, outputs=1, columns=None):
        with warnings.catch_warnings(action="error"):
            return [np.ravel(result).tolist() for result in function(*point)]

    return call


def _c(function, has_hessian):
    def call(point, outputs=1, columns=None):
        columns = len(point) if columns is None else columns
        sizes = [outputs * columns**order for order in range(2 + has_hessian)]
        # An entry that the code forgets keeps this value.
        results = [(ctypes.c_double * size)(*[12345.0] * size) for size in sizes]
        function((ctypes.c_double * len(point))(*point), *results)
        return list(map(list, results))

    return call
