"""Runs a chapter with its solutions filled in, and notes which of the course's files it opens.

`chapter_reads.py` starts this as a program of its own, since an audit hook cannot be removed:

    python -m refcell.authoring.watched_run ROOT REPORT.json SOLUTIONS.py [NOTEBOOK.ipynb]
"""

import ast
import importlib.util
import json
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from ipywidgets import Widget

import refcell
from refcell.authoring.helper_modules import imports_in, is_library, parse_helper
from refcell.authoring.outgoing import name_in
from refcell.checking.key import Key
from refcell.errors import RefcellError
from refcell.exercises.declaration import parameters
from refcell.exercises.draw import Assignment
from refcell.exercises.exercise_set import ExerciseSet, read_chapter
from refcell.exercises.solution_code import worked_solution
from refcell.notebook import drills, verbs

_PACKAGE = Path(refcell.__file__).parent


class Watcher:
    """Collects the names of the course's files that this process reads.

    Once it is passed to `sys.addaudithook`, Python calls it whenever a file is opened.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.reaches_up = False

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], is_replaced=bool(arguments[2] & os.O_TRUNC))
        elif event == "sqlite3.connect":
            self._note(arguments[0])
        elif event in ("subprocess.Popen", "os.system"):  # a command may name the files it reads
            for word in re.findall(r"[^\s'\",()\[\]<>|;=]+", str(arguments[:2])):
                self._note(word)

    def _note(self, file: object, is_replaced: bool = False) -> None:
        if not isinstance(file, str | bytes | os.PathLike):
            return
        path = Path(os.fsdecode(file)).absolute()
        if path.parent.name == "__pycache__":
            path = path.parent.with_name(f"{path.name.partition('.')[0]}.py")
        if not (name := name_in(self.root, path)) or not self.is_own(path):
            return
        if is_replaced:
            self.written.add(name)
        elif name not in self.written and os.path.isfile(path):  # noqa: PTH113 (it never raises)
            self.read.add(name)
            self.reaches_up |= not name.startswith("notebooks/") and not _refcell_is_reading()

    def is_own(self, path: Path) -> bool:
        """True if the file is course material, and not part of Python, a library or refcell."""
        tools = [_PACKAGE, Path(sys.prefix)]
        inside = [folder for folder in tools if folder.is_relative_to(self.root)]
        is_tool = is_library(path) or any(map(path.is_relative_to, inside))
        return path.is_relative_to(self.root) and not is_tool


def _refcell_is_reading() -> bool:
    """True if refcell is opening the file, as `load` does, and not the chapter's own code."""
    for frame, _ in traceback.walk_stack(None):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if frame.f_globals is not globals() and package not in sys.stdlib_module_names:
            return package == "refcell"
    return True


class _Silent:
    """Stands in for `check`, `hint` and the like, and does nothing.

    The real functions open every solutions file, so the chapter would seem to need them all.
    """

    def __getattr__(self, verb: str) -> Any:
        return lambda *_: None


class _Shell(InteractiveShell):
    system = InteractiveShell.system_raw  # so that the hook is told of a `!` command

    def enable_gui(self, gui: object = None) -> None:
        """Accepts `%matplotlib`, although no figure is shown."""


def _run_cells(cells: list[Any], exercises: ExerciseSet | None, watcher: Watcher) -> Iterator[str]:
    """Runs every code cell, and tries each option of any widget it makes. Yields cells' errors."""
    shell, controls = _Shell.instance(), list[Any]()
    Widget.on_widget_constructed(controls.append)
    for cell in cells:
        if cell["cell_type"] != "code":
            continue
        code, marks = "".join(cell["source"]), cell["metadata"].get("refcell", {})
        is_answer = marks.get("role") == "answer"
        if is_answer and exercises and marks["exercise"] in exercises.exercises:
            code = worked_solution(exercises, marks["exercise"])
            # A data set that no cell has loaded is left for the reader to load.
            for name in parameters(exercises.exercises[marks["exercise"]].solve):
                if name not in shell.user_ns and name not in exercises.exercises:
                    shell.run_cell(f"{name} = __import__('refcell').load({name!r})")
        done = shell.run_cell(code)
        if error := done.error_before_exec or done.error_in_exec:
            yield f"{type(error).__name__}: {error}"
        while controls:
            control = controls.pop()
            for index in range(len(getattr(control, "options", ()))):
                with suppress(Exception):  # a list with several choices takes no single index
                    control.index = index
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        with suppress(SyntaxError):
            _import_unused(ast.parse(shell.transform_cell(code)), watcher)


def _run_exercises(exercises: ExerciseSet) -> Iterator[str]:
    """Calls every function of every exercise, so that the files they open are noticed.

    Yields the error from each chapter solution that fails.
    """
    for draw in _draws(exercises.assignment) if exercises.assignment else [None]:
        key = Key(exercises, draw)
        for each in exercises.exercises.values():
            for function in each.functions:
                try:
                    key.call(function)
                except RefcellError as error:
                    if function is each.solve and not draw:  # a drill may draw again
                        yield str(error)


def _draws(drill: Assignment) -> Iterator[dict[str, Any]]:
    """Yields sets of values to fill into a drill's questions, using every text value at least once.

    Each text value must be tried because it may be the name of a file that the drill opens.
    """
    yield (first := drill.draw({}, "1"))
    for name, quantity in drill.quantities.items():
        yield from (first | {name: label} for label in quantity.values if isinstance(label, str))


def _import_unused(code: ast.AST, watcher: Watcher) -> None:
    """Imports the course's modules that this code names, even in a function that was not called."""
    for name, level in imports_in(code):
        with suppress(Exception):
            found = None if level else importlib.util.find_spec(name.partition(".")[0])
            places = [found.origin, *(found.submodule_search_locations or [])] if found else []
            if any(watcher.is_own(Path(os.path.realpath(it))) for it in places if it):
                importlib.import_module(name)


def main(root: Path, report: Path, solutions: Path, notebook: Path | None = None) -> None:
    sys.path.insert(0, "")  # as in a kernel, a module beside the notebook can be imported
    verbs.use(_Silent())
    drills.session = _Silent()  # type: ignore[assignment]
    cells = json.loads(notebook.read_bytes())["cells"] if notebook else []
    sys.addaudithook(watcher := Watcher(root))
    try:
        exercises = read_chapter(root, solutions) if solutions.is_file() else None
    except RefcellError as error:
        sys.exit(str(error))
    errors = list(_run_cells(cells, exercises, watcher))
    errors += _run_exercises(exercises) if exercises else []
    searched: set[str] = set()
    while modules := {name for name in watcher.read if name.endswith(".py")} - searched:
        searched |= modules
        for name in modules:
            _import_unused(parse_helper(root / name), watcher)
    found = {"files": sorted(watcher.read), "reaches_up": watcher.reaches_up, "errors": errors}
    report.write_text(json.dumps(found | {"written": sorted(watcher.written - watcher.read)}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
