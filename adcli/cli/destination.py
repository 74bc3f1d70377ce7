"""`-o FILE`: standard output goes to a file, which is replaced only once it is whole."""

import contextlib
import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from adcli.diagnostics import InputError


@contextlib.contextmanager
def redirected(path: str | None, inputs: Iterable[str | None]) -> Iterator[None]:
    """`inputs` are the files being read, with `-` for standard input."""
    if path is None or path == "-":
        yield
        return
    target = Path(path)
    if target.is_file() and any(_is_same(target, name) for name in inputs if name):
        raise InputError(
            f"-o would overwrite {path}, which is an input", help="choose another name"
        )
    is_replaced = target.is_file() or not target.exists()  # a device or a pipe is just written to
    if is_replaced:
        target = target.resolve()
    draft = target.with_name(f".{target.name[:64]}.{os.getpid()}.part") if is_replaced else target
    try:
        if target.is_file():
            target.open("ab").close()  # renaming would ignore that it is read-only
        file = draft.open("x" if is_replaced else "w", encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None

    # Being killed must remove the draft too.
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with file, contextlib.redirect_stdout(file):
            if target.is_file():
                shutil.copymode(target, draft)
            yield
        if is_replaced:
            draft.replace(target)
    finally:
        signal.signal(signal.SIGTERM, usual)
        if is_replaced:
            draft.unlink(missing_ok=True)


def _is_same(target: Path, name: str) -> bool:
    try:
        return os.path.samestat(target.stat(), os.stat(0 if name == "-" else name))
    except OSError:
        return False
