"""Runs a library that may never return, SymPy or Graphviz, under a time budget.

A thread cannot be stopped, and a signal neither exists on Windows nor interrupts one huge integer
operation. A process can be killed anywhere. Only the child imports the library.
"""

import faulthandler
import gc
import importlib
import os
import pickle
import subprocess
import sys
import time
from typing import Any

from adcli.diagnostics import EngineError

_STARTING_SECONDS = 60
"""Imports are outside the budget: SymPy's first after an install can take many seconds."""


def run_within(seconds: float, library: str, target: str, *arguments: Any) -> tuple[Any, float]:
    """Call `module:function`. Returns its result, and the seconds that the call itself took."""
    # -P keeps the user's folder off the path, lest their `random.py` be taken for Python's.
    command = [sys.executable, "-P", "-m", __name__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    request = pickle.dumps((seconds, library, target, arguments))
    overran = EngineError(f"{library} did not finish in {seconds:g} s")
    try:
        child = subprocess.run(
            command,
            input=request,
            capture_output=True,
            timeout=seconds + _STARTING_SECONDS,
            env=environment,
        )
    except subprocess.TimeoutExpired:
        raise overran from None
    if child.returncode and b"Timeout (" in child.stderr:
        raise overran
    if child.returncode:
        raise EngineError(f"{library} stopped with status {child.returncode}")
    answer, elapsed = pickle.loads(child.stdout)
    if isinstance(answer, EngineError):
        raise answer
    return answer, elapsed


def _serve() -> None:
    gc.disable()  # importing SymPy makes no garbage, and a third of its time goes on looking
    seconds, library, target, arguments = pickle.load(sys.stdin.buffer)
    module, _, name = target.partition(":")
    function = getattr(importlib.import_module(module), name)
    gc.freeze()
    gc.enable()
    # This watchdog is a thread in C, which needs nothing from the interpreter to end the process.
    faulthandler.dump_traceback_later(max(seconds, 1e-6), exit=True)
    started = time.perf_counter()
    try:
        answer = function(*arguments)
    except EngineError as failure:
        answer = failure
    except RecursionError:
        answer = EngineError(f"the formula is nested too deeply for {library}")
    except Exception as failure:
        answer = EngineError(f"{library} failed with {type(failure).__name__}: {failure}"[:200])
    faulthandler.cancel_dump_traceback_later()
    pickle.dump((answer, time.perf_counter() - started), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # tearing SymPy down takes longer than most jobs


if __name__ == "__main__":
    _serve()
