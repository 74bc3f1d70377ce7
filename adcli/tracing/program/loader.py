"""Runs a user's file and the modules that it imports, and tells whose fault an exception is."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import groupby
from pathlib import Path
from traceback import FrameSummary, extract_tb, walk_tb
from types import ModuleType

from adcli.diagnostics import InputError, NeverReturns, Note, Span
from adcli.tracing.program import standins
from adcli.tracing.program.rewriting import Rewritten
from adcli.tracing.program.solvers import Tightening
from adcli.tracing.program.source import Source, loaded_source, read_source
from adcli.tracing.refusals import LIBRARIES, is_scipys_doing
from adcli.tracing.time_limit import TooSlow, time_limit


@contextmanager
def _silence() -> Iterator[None]:
    """For a repeated run: the trace has already shown what the code prints."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


@contextmanager
def _refusals_unprinted() -> Iterator[None]:
    """MINPACK prints what a callback raises. A refusal to trace gets a note of ours."""
    hook = sys.excepthook
    sys.excepthook = lambda kind, *rest: None if kind is TypeError else hook(kind, *rest)
    try:
        yield
    finally:
        sys.excepthook = hook


class Program:
    """To Python's import system, this is the finder and the loader of the user's modules."""

    def __init__(self, main: Source) -> None:
        self.main = main
        self._folders: list[str] = []
        self._sources = {main.path: main}
        self._modules: dict[str, ModuleType] = {}
        self._names: set[str] = set()
        self._rewritten: Rewritten | None = None
        self._tightening = Tightening()
        self._tightened: Rewritten | None = None

    @property
    def modules(self) -> list[ModuleType]:
        return list(self._modules.values())

    def load(self) -> ModuleType:
        """Run the main file, as an import would."""
        path = Path(self.main.path)
        is_taken = path.stem in sys.modules or path.stem == "__main__"
        module = ModuleType(f"_{path.stem}_" if is_taken else path.stem)
        module.__file__ = self.main.path
        self._folders = [str(path.resolve().parent), os.getcwd()]
        self._modules, self._names = {module.__name__: module}, {module.__name__}
        with self.running():
            self.exec_module(module)
        return module

    @contextmanager
    def rewritten(self, notes: list[Note]) -> Iterator[None]:
        """Inside, the user's code calls stand-ins, which may add to the notes."""
        self._rewritten = self._rewritten or Rewritten(self._sources.values(), standins)
        with (
            self._rewritten.swapped_in(),
            standins.standing_in(self.main.current_span, notes),
            _refusals_unprinted(),
        ):
            yield

    @contextmanager
    def tightened(self) -> Iterator[Tightening]:
        """Inside, the user's code gives SciPy's solvers tighter tolerances."""
        self._tightened = self._tightened or Rewritten(self._sources.values(), self._tightening)
        self._tightening.has_acted = False
        with self._tightened.swapped_in():
            yield self._tightening

    def add_files_of(self, error: BaseException) -> bool:
        """Marks the user's files in a traceback for rewriting. True if any of them is new."""
        frames = (frame for frame, _ in walk_tb(error.__traceback__))
        modules = {f.f_code.co_filename: f.f_globals.get("__name__") for f in frames}
        for path, name in modules.items():
            if path not in self._sources and str(name).partition(".")[0] not in LIBRARIES:
                self._sources[path], self._rewritten = loaded_source(path), None
        return self._rewritten is None

    @contextmanager
    def running(self, quietly: bool = False) -> Iterator[None]:
        """Inside, the user's modules can be imported, and their prints go to standard error."""
        if is_outermost := self not in sys.meta_path:
            sys.modules.update(self._modules)
            # Python's built-in modules come first, as they do for a script.
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            with _silence() if quietly else redirect_stdout(sys.stderr):
                yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise self._blamed(error) from error
        finally:
            if is_outermost:
                sys.meta_path.remove(self)
                self._modules = {n: sys.modules.pop(n) for n in self._names if n in sys.modules}

    @contextmanager
    def limited_to(self, seconds: float, extra: Callable[[], float] = lambda: 0) -> Iterator[None]:
        """Stops the user's code, whose loops may never end. `extra` seconds may grow as it runs."""
        try:
            with time_limit(seconds, lambda x: x.f_code.co_filename in self._sources, extra):
                yield
        except TooSlow:
            message = f"the function in {self.main.path} does not return in {seconds:.2g} s"
            raise NeverReturns(
                message, help="Look for an endless loop, or raise --timeout."
            ) from None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None and name.partition(".")[0] not in self._names:
            return None
        spec = PathFinder.find_spec(name, path or self._folders[:1])
        if spec is None and path is None and not PathFinder.find_spec(name):
            spec = PathFinder.find_spec(name, self._folders)  # as `python -m` would find it
        # A mere folder, with no __init__.py, gives way to an installed package of its name.
        if spec is None or (spec.loader is None and path is None and PathFinder.find_spec(name)):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = self  # type: ignore[assignment]
        self._names.add(name)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave that to Python."""

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        if path not in self._sources:
            self._sources[path], self._rewritten = read_source(path), None
        exec(self._sources[path].compiled(), vars(module))

    def _blamed(self, error: BaseException) -> InputError:
        """The error, at the innermost line of the user's own that led to it."""
        frames, message = extract_tb(error.__traceback__), str(error)
        if any(Path(frame.filename).parent.match("numpy/ma") for frame in frames):
            message = "adcli cannot differentiate through a masked array. Use its .compressed()."
        blamed = InputError(f"{self.main.path}: {type(error).__name__}: {error}")
        for frame in frames:
            if (source := self._sources.get(frame.filename)) and source.text:
                span = source.span((frame.lineno, frame.end_lineno, frame.colno, frame.end_colno))
                blamed = source.blame(error, message, frame.lineno or 1, span)
        if isinstance(error, ModuleNotFoundError) and error.name:
            blamed.help = _on_missing(error.name.partition(".")[0])
        return blamed

    def place_of(self, error: BaseException) -> Span | None:
        """The innermost expression of the main file that led to it."""
        frames = extract_tb(error.__traceback__)
        runs = [list(run) for is_main, run in groupby(frames, self._is_main) if is_main]
        if not runs:
            return None
        # C code may go on calling back after the real error, which then surfaces in the callback.
        x = runs[0 if isinstance(error, SystemError) or is_scipys_doing(error) else -1][-1]
        return self.main.span((x.lineno, x.end_lineno, x.colno, x.end_colno))

    def _is_main(self, frame: FrameSummary) -> bool:
        return frame.filename == self.main.path


def _on_missing(module: str) -> str:
    return (
        f"adcli runs your code in its own Python, {sys.executable}, which has no {module}. "
        "Install adcli in the environment that your code uses; or add the package to adcli's, "
        "with pip, `pipx inject adcli` or `uv tool install --with`; or for a module of your own, "
        "put its folder in PYTHONPATH."
    )
