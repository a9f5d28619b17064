"""Runs a student's saved notebook in a fresh process, as the grader will."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from refcell.answers.capture import same_answer
from refcell.answers.evidence import is_blank
from refcell.notebook.display import Notice
from refcell.notebook.record import last_answers, records_in
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.template import WRITTEN_STUB

RERUN_SECONDS = 180
_FIX = "Save the notebook and run this cell again. If that does not help, restart the kernel, run all cells and fix the first error."  # noqa: E501


def compare_with_saved(
    released: ReleasedAssignment, student: str, live: Mapping[str, Any]
) -> Iterator[Notice]:
    path = _saved_notebook(released)
    if path is None:
        message = (
            "The saved file cannot be seen from here. Restart, run all cells, check that each "
            "answer is still recorded and each written part is done, then download the notebook."
        )
        yield Notice("One more step", message)
        return
    try:
        cells = json.loads(path.read_bytes())["cells"]
        fresh = last_answers(records_in(_outputs_of(path)))
    except (ValueError, KeyError, subprocess.SubprocessError):
        message = f"`{path.name}` crashed, or ran for more than {RERUN_SECONDS} seconds. {_FIX}"
        yield Notice("The saved notebook does not run", message, "wrong")
        return
    if unwritten := sum("".join(cell["source"]).strip() == WRITTEN_STUB for cell in cells):
        yield Notice("Still to do", f"Written answers still empty: {unwritten}.", "partly")
    answered = {part: evidence for part, evidence in live.items() if not is_blank(evidence)}
    differing = [
        f"`{part}`"
        for part in released.questions
        if (part in answered) != (part in fresh)
        or part in fresh
        and (
            fresh[part].student != student or not same_answer(answered[part], fresh[part].evidence)
        )
    ]
    if differing:
        message = (
            f"From a fresh start, `{path.name}` does not give the answers that you last checked"
        )
        yield Notice("Not ready", f"{message} for {', '.join(differing)}. {_FIX}", "wrong")
    else:
        yield Notice("Saved", f"`{path.name}` gives the same answers from a fresh start.", "right")


def _saved_notebook(released: ReleasedAssignment) -> Path | None:
    if "google.colab" in sys.modules:
        return None  # Colab keeps the notebook elsewhere; the one on its disk is the blank
    # VS Code and Jupyter each name the open file, though Jupyter misses a later rename.
    vs_code = getattr(sys.modules["__main__"], "__vsc_ipynb_file__", "")
    for name in (vs_code, os.environ.get("JPY_SESSION_NAME", "")):
        if (path := Path(Path(name).name)).suffix == ".ipynb" and path.is_file():
            return path
    here = list(Path().glob("*.ipynb"))
    named = [path for path in here if path.stem == released.name]
    return next(iter(here if len(here) == 1 else named), None)


def _outputs_of(notebook: Path) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder) / "outputs.json"
        subprocess.run(
            [sys.executable, "-m", __name__, str(notebook), str(outputs)],
            env=os.environ | {"NBGRADER_EXECUTION": "autograde", "MPLBACKEND": "agg"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=RERUN_SECONDS,
            check=True,
        )
        return json.loads(outputs.read_bytes())


def _run(notebook: Path, outputs: Path) -> None:
    from IPython.core.interactiveshell import InteractiveShell

    class Shell(InteractiveShell):
        def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
            return None, "agg"

    shell: Any = Shell.instance()
    shown: list[Any] = []
    shell.display_pub.publish = lambda data, metadata=None, **_: shown.append(
        {"metadata": metadata}
    )
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"]), store_history=True)
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # as the inline backend does after every cell
    outputs.write_text(json.dumps(shown, default=repr))


if __name__ == "__main__":
    _run(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
