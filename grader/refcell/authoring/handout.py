"""What students are given besides a notebook: data, and the part of refcell that they run."""

import json
import re
import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import refcell
from refcell.errors import RefcellError
from refcell.exercises.content import CODEBOOK, PROGRESS_FILE
from refcell.exercises.data import dataset_files, tidy_copy
from refcell.exercises.exercise_set import ExerciseSet
from refcell.notebook.contents import refuse_shared_names
from refcell.notebook.released_assignment import ASSIGNMENT_FILE, ReleasedAssignment
from refcell.notebook.sections import SITE_FILE, site_address
from refcell.notebook.template import (
    FOLD_TAG,
    FOLDED,
    HOMEWORK_TAG,
    VALIDATED,
    cell_json,
    dumps,
    finding_chapters,
)
from refcell.sheets.data_set import read_data_set

CLUTTER = shutil.ignore_patterns("__pycache__", ".*", PROGRESS_FILE)
# The part of the package that students run. It needs only the scientific libraries and IPython.
HANDED_OUT = [
    *("__init__.py", "public.py", "errors.py", "files.py", "formats.py", "silence.py", "text.py"),
    *("wording", "answers", "procedures", "exercises", "checking", "notebook"),
]
CHAPTERS = "chapters"  # their name as a hand-out, and in the exchange
CHAPTERS_MARKER = "chapters.json"
_PROGRESS = re.compile(r"progress\(\d+\)")
_SET_UP_NOTE = (
    "*Run the next cell first: it finds the course's files. In Colab, upload "
    f"`{CHAPTERS}.zip` in the Files pane before you do.*"
)


def write_homework_files(
    folder: Path, released: ReleasedAssignment, exercise_set: ExerciseSet
) -> None:
    """Fills a folder with all of an assignment's hand-out but its notebook."""
    _refuse_tidy_copies(exercise_set.root)
    wanted = [Path(CODEBOOK), *(file.relative_to(released.root) for file in released.data_files)]
    if released.open_checks:
        wanted.append(exercise_set.path.relative_to(exercise_set.root))
    for file in wanted:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(exercise_set.root / file, folder / file)
    for file in released.data_files:
        _write_tidy_copy(file, exercise_set.root, folder)
    (folder / ASSIGNMENT_FILE).write_text(released.to_json())
    _copy_package(folder)
    _write_site_address(exercise_set.root, folder)


def write_chapter_files(root: Path, folder: Path) -> None:
    """Fills a new folder with the chapters, their data and checks, and nothing of the homework."""
    _refuse_tidy_copies(root)
    refuse_shared_names(root)
    folder.mkdir()
    for notebook in (root / "notebooks").glob("*.ipynb"):
        (folder / notebook.name).write_text(handed_out_chapter(notebook), encoding="utf-8")
    (folder / CHAPTERS_MARKER).write_text(json.dumps({"name": CHAPTERS}))
    shutil.copytree(root / "datasets", folder / "datasets", ignore=CLUTTER)
    for file in dataset_files(root).values():
        with suppress(RefcellError):  # a chapter may read it with pandas, to clean it
            _write_tidy_copy(file, root, folder)
    no_homework = shutil.ignore_patterns("homework", "__pycache__", ".*")
    shutil.copytree(root / "solutions", folder / "solutions", ignore=no_homework)
    _copy_package(folder)
    _write_site_address(root, folder)


def handed_out_chapter(path: Path) -> str:
    """A chapter's text for where refcell is not installed, and the self-study homework is not.

    Under its title it gains a folded cell, which finds the files of the chapters' zip.
    """
    try:
        notebook = json.loads(path.read_bytes())
        cells = [
            cell
            for cell in notebook["cells"]
            if HOMEWORK_TAG not in cell["metadata"].get("tags", [])
        ]
        for cell in cells:  # as the build marks it, for a chapter from an earlier build
            if cell["cell_type"] == "code" and _PROGRESS.fullmatch("".join(cell["source"])):
                cell["metadata"] |= VALIDATED
        at = int(cells[0]["cell_type"] == "markdown") if cells else 0
    except (ValueError, LookupError, TypeError):
        raise RefcellError(f"{path} is not a sound notebook. Mend it or delete it.") from None
    finding = f"# Set-up, which you need not read\n{finding_chapters(CHAPTERS, CHAPTERS_MARKER)}"
    cells[at:at] = [
        cell_json("how-to-set-up", False, _SET_UP_NOTE, {}),
        cell_json("set-up", True, finding, {"tags": [FOLD_TAG], **FOLDED}),
    ]
    return dumps(notebook | {"cells": cells})


def zip_chapters(root: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_chapter_files(root, Path(name, CHAPTERS))
        zip_folder(Path(name, CHAPTERS), archive)


def zip_folder(folder: Path, archive: Path) -> None:
    """Zips a folder so that it unzips as one. A crash leaves any earlier archive whole."""
    archive.parent.mkdir(parents=True, exist_ok=True)
    hidden = str(archive.with_name(f".{archive.stem}"))
    zipped = shutil.make_archive(hidden, "zip", folder.parent, folder.name)
    Path(zipped).replace(archive)


def _write_tidy_copy(file: Path, root: Path, folder: Path) -> None:
    """Reads one of root's CSV files, and saves its columns in the hand-out's folder for `load`."""
    columns = json.dumps(read_data_set(file, root / CODEBOOK), separators=(",", ":"))
    tidy_copy(folder / file.relative_to(root)).write_text(columns)


def _write_site_address(root: Path, folder: Path) -> None:
    if address := site_address(root):
        (folder / SITE_FILE).write_text(f'site = "{address}"\n', encoding="utf-8")


def _refuse_tidy_copies(root: Path) -> None:
    for file in dataset_files(root).values():
        if tidy_copy(file).exists():
            raise RefcellError(
                f"Delete {tidy_copy(file)}. It belongs in a hand-out, and here it would hide "
                f"any change to {file.name}."
            )


def _copy_package(folder: Path) -> None:
    package = Path(refcell.__file__).parent
    for name in HANDED_OUT:
        copy = shutil.copyfile if name.endswith(".py") else partial(shutil.copytree, ignore=CLUTTER)
        (folder / "refcell").mkdir(exist_ok=True)
        copy(package / name, folder / "refcell" / name)
