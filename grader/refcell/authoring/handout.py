"""What students are given besides a notebook: data, and the part of refcell that they run."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import refcell
from refcell.exercises.content import CODEBOOK
from refcell.exercises.exercise_set import ExerciseSet
from refcell.notebook.released_assignment import ASSIGNMENT_FILE, ReleasedAssignment

CLUTTER = shutil.ignore_patterns("__pycache__", ".*")
# The part of the package that students run. It needs only the scientific libraries and IPython.
HANDED_OUT = [
    *("__init__.py", "public.py", "errors.py", "files.py", "silence.py", "text.py"),
    *("wording", "sheets", "answers", "exercises", "checking", "notebook"),
]


def write_homework_files(
    folder: Path, released: ReleasedAssignment, exercise_set: ExerciseSet
) -> None:
    wanted = [Path(CODEBOOK), *(file.relative_to(released.root) for file in released.data_files)]
    if released.open_checks:
        wanted.append(exercise_set.path.relative_to(exercise_set.root))
    for file in wanted:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(exercise_set.root / file, folder / file)
    (folder / ASSIGNMENT_FILE).write_text(released.to_json())
    _copy_package(folder)


def zip_chapters(root: Path, archive: Path) -> None:
    """The chapters with their data and checks, and nothing of the homework."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, archive.stem)
        folder.mkdir()
        for notebook in (root / "notebooks").glob("*.ipynb"):
            shutil.copyfile(notebook, folder / notebook.name)
        shutil.copytree(root / "datasets", folder / "datasets", ignore=CLUTTER)
        no_homework = shutil.ignore_patterns("homework", "__pycache__", ".*")
        shutil.copytree(root / "solutions", folder / "solutions", ignore=no_homework)
        _copy_package(folder)
        zip_folder(folder, archive)


def zip_folder(folder: Path, archive: Path) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    hidden = str(archive.with_name(f".{archive.stem}"))
    zipped = shutil.make_archive(hidden, "zip", folder.parent, folder.name)
    Path(zipped).replace(archive)


def _copy_package(folder: Path) -> None:
    package = Path(refcell.__file__).parent
    for name in HANDED_OUT:
        copy = shutil.copyfile if name.endswith(".py") else partial(shutil.copytree, ignore=CLUTTER)
        (folder / "refcell").mkdir(exist_ok=True)
        copy(package / name, folder / "refcell" / name)
