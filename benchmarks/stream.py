"""`adcli grad --points` on NIST's Gauss1 model, with all nine columns varying.

It runs beside polars copying adcli's own output, and beside JAX (jit and vmap) with polars. Each
is a whole process; they take turns, and each keeps its best wall time.
Run it with `python benchmarks/stream.py [ROWS]`. It fails if a target is missed. It needs Unix.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FORMULA = "b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)"
TARGETS = {"over_copy": 1.4, "over_jax": 0.75, "megabytes": 300}

# Each parameter lies within a tenth of its fitted value.
MAKE = """
import sys, numpy as np, polars as pl
fitted = [98.778, 0.010497, 100.49, 67.481, 23.130, 71.994, 178.998, 18.389]
random, rows = np.random.default_rng(0), int(sys.argv[2])
with open(sys.argv[1], "wb") as file:
    for start in range(0, rows, 250_000):
        count = min(250_000, rows - start)
        columns = {f"b{k}": b * random.uniform(0.9, 1.1, count) for k, b in enumerate(fitted, 1)}
        columns["x"] = random.uniform(1, 250, count)
        pl.DataFrame(columns).write_csv(file, include_header=start == 0)
"""
COPY = "import sys, polars as pl; pl.read_csv(sys.argv[1]).write_csv(sys.argv[2])"
JAX = f"""
import sys, jax, numpy as np, polars as pl
from jax.numpy import exp
jax.config.update("jax_enable_x64", True)
def model(b1, b2, b3, b4, b5, b6, b7, b8, x):
    return {FORMULA.replace("^", "**")}
table = pl.read_csv(sys.argv[1])
run = jax.jit(jax.vmap(jax.value_and_grad(model, argnums=range(9))))
y, slopes = run(*(column.to_numpy() for column in table))
added = {{f"dy/d{{name}}": np.asarray(slope) for name, slope in zip(table.columns, slopes)}}
table.with_columns(y=np.asarray(y), **added).write_csv(sys.argv[2])
"""
AGREE = """
import sys, numpy as np, polars as pl
ours, theirs = (pl.read_csv(path, n_rows=10_000) for path in sys.argv[1:])
np.testing.assert_allclose(ours.drop("note").to_numpy(), theirs.to_numpy(), rtol=1e-7)
"""


def run(*arguments):
    """Wall seconds, CPU seconds and peak megabytes of one Python process."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)])
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def measure(rows=1_000_000, rounds=3):
    """adcli's time over each rival's, its peak memory, and each one's best wall and CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        points, ours, copy, jax = (Path(folder, f"{n}.csv") for n in ("in", "ours", "copy", "jax"))
        run("-c", MAKE, points, rows)
        commands = {
            "adcli": ["-m", "adcli", "grad", FORMULA, "--points", points, "-o", ours],
            "copy": ["-c", COPY, ours, copy],
            "jax": ["-c", JAX, points, jax],
        }
        runs = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                command[-1].unlink(missing_ok=True)
                runs[name].append(run(*command))
        run("-c", AGREE, ours, jax)
    seconds = {name: min(wall for wall, _, _ in found) for name, found in runs.items()}
    return {
        "over_copy": seconds["adcli"] / seconds["copy"],
        "over_jax": seconds["adcli"] / seconds["jax"],
        "megabytes": max(peak for _, _, peak in runs["adcli"]),
        "seconds": seconds,
        "cpu_seconds": {name: min(cpu for _, cpu, _ in found) for name, found in runs.items()},
    }


if __name__ == "__main__":
    figures = measure(*map(int, sys.argv[1:2]))
    for name, wall in figures["seconds"].items():
        print(f"{name:10} {wall:6.2f} s   {figures['cpu_seconds'][name]:6.2f} s of CPU")
    for name, target in TARGETS.items():
        print(f"{name:10} {figures[name]:6.2f}     (target {target})")
    sys.exit(any(figures[name] > target for name, target in TARGETS.items()))
