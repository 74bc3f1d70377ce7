"""Text to graph in the full language."""

from collections.abc import Collection

from adcli.diagnostics import InputError, Note
from adcli.graph import Graph
from adcli.parser.full.building import ShapedBuilder
from adcli.parser.full.context import Choices, Restart
from adcli.parser.full.doubts import doubts
from adcli.parser.full.guessing import biases_and_targets, guess_note, guessed, unshaped_notes
from adcli.parser.full.shapes import Given
from adcli.parser.statements import parse
from adcli.parser.syntax import Syntax
from adcli.shaped.lowering import lowered

_MOST_ATTEMPTS = 100


class FullReader:
    """Reads a formula in the full language. `notes` has what the last reading had to guess."""

    def __init__(self, given: Given, guesses_shapes: bool = False, size: int | None = None) -> None:
        """`size` is the length of every guessed axis. By default that is a letter, n."""
        self.given, self.choices = given, Choices()
        self._guesses_shapes, self._size = guesses_shapes, size
        self._stated = set(given.shapes)
        self.notes: list[Note] = []

    @property
    def arrays(self) -> list[str]:
        return [*self.given.shapes, *self.given.data]

    def parse(self, text: str, bound: Collection[str], may_guess: bool = False) -> Syntax:
        syntax = parse(text, {*bound, *self.arrays}, (), may_guess, self.arrays)
        if self._guesses_shapes:
            self.given = guessed(syntax, self.given, self._size)
        return syntax

    def build(
        self, syntax: Syntax, bound: Collection[str] = (), taps: Collection[str] = ()
    ) -> Graph:
        """It starts afresh whenever it learns something about how the formula must be read."""
        taps = {*taps, *self.given.taps}
        for _ in range(_MOST_ATTEMPTS):
            varying = {x: at for x, at in syntax.parameters.items() if x not in self.choices.counts}
            counted = syntax._replace(parameters=varying)
            builder = ShapedBuilder(
                counted, self.given, self.choices, {*bound, *self.given.scalars}
            )
            shapes = self.given.shapes
            guesses = {name: shapes[name] for name in shapes if name not in self._stated}
            try:
                graph = builder.graph({*bound, *shapes, *self.given.data}, taps)
            except Restart:
                continue
            except InputError as error:
                if guesses and not error.help:
                    guess = guess_note(guesses)
                    error.help = f"{guess.message}; {guess.help}"
                raise
            if guesses and (more := biases_and_targets(graph, self.given.scalars)):
                self.given = self.given._replace(shapes={**shapes, **more})
                continue
            arrays = {x: shape for x in taps if (shape := graph.input_shapes.get(x))}
            self.given = self.given._replace(
                shapes={**shapes, **arrays}, taps=taps, has_guesses=bool(guesses)
            )
            scalars = [name for name, shape in graph.input_shapes.items() if not shape]
            self.notes = [*([guess_note(guesses, scalars)] if guesses else []), *builder.readings()]
            if scalars and not (self._guesses_shapes or self.given.point):
                self.notes += unshaped_notes(syntax, self.given, scalars)
            if builder.c.placeholders.intersection(graph.ancestors(graph.outputs)):
                raise builder.c.needs_sizes()
            graph = graph.pruned()
            self.notes += doubts(graph, syntax.dialect, self.arrays)
            return lowered(graph) if graph.shapes else graph
        raise InputError(f"the formula has over {_MOST_ATTEMPTS} loops that must be written out")
