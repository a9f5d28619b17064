"""What students are given besides a notebook: data, and the part of refcell that they run."""

import json
import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import refcell
from refcell.errors import RefcellError
from refcell.exercises.content import CODEBOOK
from refcell.exercises.data import dataset_files, tidy_copy
from refcell.exercises.exercise_set import ExerciseSet
from refcell.notebook.released_assignment import ASSIGNMENT_FILE, ReleasedAssignment
from refcell.notebook.sections import SITE_FILE, site_address
from refcell.sheets.data_set import read_data_set

CLUTTER = shutil.ignore_patterns("__pycache__", ".*")
# The part of the package that students run. It needs only the scientific libraries and IPython.
HANDED_OUT = [
    *("__init__.py", "public.py", "errors.py", "files.py", "formats.py", "silence.py", "text.py"),
    *("wording", "answers", "procedures", "exercises", "checking", "notebook"),
]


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


def zip_chapters(root: Path, archive: Path) -> None:
    """Zips the chapters with their data and checks, and nothing of the homework."""
    _refuse_tidy_copies(root)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, archive.stem)
        folder.mkdir()
        for notebook in (root / "notebooks").glob("*.ipynb"):
            shutil.copyfile(notebook, folder / notebook.name)
        shutil.copytree(root / "datasets", folder / "datasets", ignore=CLUTTER)
        for file in dataset_files(root).values():
            with suppress(RefcellError):  # a chapter may read it with pandas, to clean it
                _write_tidy_copy(file, root, folder)
        no_homework = shutil.ignore_patterns("homework", "__pycache__", ".*")
        shutil.copytree(root / "solutions", folder / "solutions", ignore=no_homework)
        _copy_package(folder)
        _write_site_address(root, folder)
        zip_folder(folder, archive)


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
