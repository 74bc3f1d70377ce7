"""From the shared options to a task."""

from collections.abc import Collection, Sequence

import click

from adcli.analysis.task import Task, formula_task, function_task
from adcli.diagnostics import InputError
from adcli.parser.limits import MAX_CHARACTERS


def read_text(path: str) -> str:
    """A UTF-8 file, or standard input for `-`."""
    name = "standard input" if path == "-" else path
    try:
        with click.open_file(path, encoding="utf-8-sig") as stream:
            text: str = stream.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text", help="save it as UTF-8") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} is past the limit of {MAX_CHARACTERS:,} characters")
    return text


def point_texts(at: Sequence[str]) -> list[str]:
    return [read_text(text[1:]) if text.startswith("@") else text for text in at]


def formula_text(formula: str | None, file: str | None, function: str | None) -> str | None:
    """The formula, wherever it was given; None if a Python function stands in its place."""
    count = 3 - (formula, file, function).count(None)
    if count != 1:
        problem = "no formula was given" if count == 0 else "more than one formula was given"
        raise InputError(problem, help="give one of FORMULA, --file and --function")
    return formula if file is None else read_text(file)


def read_task(
    formula: str | None,
    file: str | None,
    function: str | None,
    at: Sequence[str],
    wrt: str | None,
    also_bound: Collection[str] = (),
) -> Task:
    text = formula_text(formula, file, function)
    if text is None:
        return function_task(str(function), point_texts(at), wrt)
    return formula_task(text, point_texts(at), wrt, also_bound)
