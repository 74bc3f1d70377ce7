"""`adcli code`"""

import sys

import click

from adcli.analysis.task import Task
from adcli.cli import options
from adcli.cli.inputs import Question
from adcli.diagnostics import Note, Status
from adcli.engines import Settings, registry
from adcli.graph.builder import natural_order
from adcli.report.emit import print_notes

_LANGUAGES = ("python", "numpy", "c")


@click.command(cls=options.FormulaCommand)
@options.question
@click.option(
    "--lang",
    type=click.Choice(_LANGUAGES, case_sensitive=False),
    default="python",
    help="The language. [default: python]",
)
@click.option(
    "--name", default="jacobian", metavar="NAME", help="The function's name. [default: jacobian]"
)
@options.hessian("The code gives the Hessian too.")
@options.limits
def code(question: Question, settings: Settings, lang: str, name: str, hessian: bool) -> Status:
    """Source code for the Jacobian, in Python, NumPy or C.

    \b
    Examples:
      adcli code "x1*x2+ln(x1)" --lang c
      adcli code "a*exp(-k*t)" --wrt a,k --lang numpy --name decay
    """
    from adcli.commands.codegen import c, numpy, python
    from adcli.commands.codegen.derivatives import differentiate

    writers = python.PythonWriter, numpy.NumpyWriter, c.CWriter
    language = writers[_LANGUAGES.index(lang)]
    language.check_name(name)
    task = question.task().with_sizes("code")
    graph, notes = task.graph, list(task.notes)
    inputs = natural_order(graph.inputs)
    if inputs != list(graph.inputs):
        message = "the code takes its inputs in natural order, not in the order declared"
        notes.append(Note("reading", message, help="its opening comment lists them"))

    wrt = natural_order(task.wrt) if task.point is None and question.wrt is None else task.wrt
    if task.function is not None:
        notes += _mismatches(task, settings)
    writer = language(differentiate(graph, wrt, 2 if hessian else 1), name)
    traced = f"{question.function}, traced at {', '.join(question.at) or 'its defaults'}"
    sys.stdout.write(writer.source(graph.source if question.function is None else traced))
    print_notes([*notes, *writer.notes()], graph)
    return Status.INCOMPLETE if any(x.kind == "mismatch" for x in notes) else Status.OK


def _mismatches(task: Task, settings: Settings) -> list[Note]:
    """The code is written from the trace, so it is as wrong as the trace is."""
    from adcli.analysis.answer import solve

    answer = solve(task.problem(), registry.DEFAULT, settings)
    return [note for note in answer.notes if note.kind == "mismatch"]
