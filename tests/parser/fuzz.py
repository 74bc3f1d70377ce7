"""Coverage-guided fuzzing of the parser. It needs atheris, and pytest does not collect it.

python -m tests.parser.fuzz -max_total_time=180 -timeout=5

Text after a `§` is the point. Any exception other than InputError stops the run.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["adcli.parser"]):
    from tests.parser.checks import PIECES, read_or_refuse
    from tests.parser.test_points import POINTS
    from tests.parser.test_spellings import SPELLINGS


def try_one(data):
    """An odd first byte means that the others pick pieces, which reaches deeper than raw text."""
    if data and data[0] % 2:
        text = "".join(PIECES[byte % len(PIECES)] for byte in data[1:])
    else:
        text = data[1:].decode(errors="ignore")
    formula, *at = text.split("§")
    read_or_refuse(formula, at)


if __name__ == "__main__":
    seeds = [typed for typed, _ in SPELLINGS] + [f"x*y§{typed}" for typed, _ in POINTS]
    with tempfile.TemporaryDirectory() as corpus:
        for index, seed in enumerate(seeds):
            Path(corpus, str(index)).write_bytes(b"0" + seed.encode())
        atheris.Setup([*sys.argv, "-max_len=100", corpus], try_one)
        atheris.Fuzz()
