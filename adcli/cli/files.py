"""Files that a command writes."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from adcli.diagnostics import InputError


def kind_of(path: str, kinds: Sequence[str]) -> str:
    """A file's format, from the end of its name."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in kinds:
        endings = ", ".join(f".{kind}" for kind in kinds)
        raise InputError(f"cannot tell a format from {path}", help=f"end the name with {endings}")
    return kind


def write_whole(path: str, content: bytes) -> None:
    """If anything fails, the file stays as it was."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".adcli-{secrets.token_hex(4)}")
    try:
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
