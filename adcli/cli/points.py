"""`adcli grad --points`"""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from adcli.cli import output
from adcli.cli.inputs import formula_text, point_texts
from adcli.cli.status import Status
from adcli.diagnostics import InputError
from adcli.engines import Settings
from adcli.render import streams, terminal
from adcli.stream.header import read_table
from adcli.stream.model import FormulaModel, Model, PythonModel
from adcli.stream.run import Stream
from adcli.stream.source import Source

_QUIET_SECONDS = 1.0


def stream_points(
    points: str,
    encoding: str,
    engine: str,
    form: str | None,
    settings: Settings,
    formula: str | None,
    file: str | None,
    function: str | None,
    at: Sequence[str],
    wrt: str | None,
) -> Status:
    if points == "-" and (file == "-" or "@-" in at):
        raise InputError("standard input is wanted twice", help="give --points a file")
    text = formula_text(formula, file, function)
    model: Model
    if text is None:
        model = PythonModel(str(function), point_texts(at), wrt)
    else:
        model = FormulaModel(text, point_texts(at), wrt)
    source = Source(points, encoding)
    with contextlib.suppress(OSError):  # `>> data.csv` would feed the answers back in, for ever
        if source.size is not None and os.path.samestat(source.status, os.fstat(1)):
            raise InputError(f"{source.name} is also the output", help="choose another name")

    stream = Stream(read_table(source, model), engine, settings)
    writer = streams.writer_for(stream, form, settings.digits)
    output.finish(stream.notes, stream.evaluator.graph, "csv")
    _write(writer.head())
    with _progress(source) as show:
        for batch, answers in stream:
            _write(writer.rows(batch, answers))
            show(stream.rows)
    terminal.show(streams.summary_lines(stream), sys.stderr)
    return Status.INCOMPLETE if stream.incomplete.count else Status.OK


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


@contextlib.contextmanager
def _progress(source: Source) -> Iterator[Callable[[int], None]]:
    """One line that rewrites itself. Rows that scroll past on the terminal need none."""
    started, width = time.monotonic(), 0
    is_wanted = sys.stderr.isatty() and not sys.stdout.isatty()

    def show(rows: int) -> None:
        nonlocal width
        seconds = time.monotonic() - started
        if is_wanted and seconds > _QUIET_SECONDS:
            share = f", {source.bytes_read / source.size:.0%} read" if source.size else ""
            line = f"{rows:,} rows{share}, {rows / seconds:,.0f} a second"
            print(f"{line:{width}}", end="\r", file=sys.stderr, flush=True)
            width = max(width, len(line))

    try:
        yield show
    finally:
        if width:
            print(" " * width, end="\r", file=sys.stderr, flush=True)
