"""What students are given besides a notebook: data, and the part of refcell that they run."""

import shutil
import tempfile
from pathlib import Path

import refcell
from refcell.core.catalog import Unit
from refcell.core.content import CODEBOOK
from refcell.learner.paper import PAPER_FILE, Paper

CLUTTER = shutil.ignore_patterns("__pycache__", ".*")


def write_homework_files(folder: Path, paper: Paper, unit: Unit) -> None:
    wanted = [Path(CODEBOOK), *(file.relative_to(paper.root) for file in paper.data_files)]
    if paper.open_checks:
        wanted.append(unit.path.relative_to(unit.root))
    for file in wanted:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(unit.root / file, folder / file)
    (folder / PAPER_FILE).write_text(paper.to_json())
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
    partial = shutil.make_archive(hidden, "zip", folder.parent, folder.name)
    Path(partial).replace(archive)


def _copy_package(folder: Path) -> None:
    package = Path(refcell.__file__).parent
    for layer in ("core", "learner"):
        shutil.copytree(package / layer, folder / "refcell" / layer, ignore=CLUTTER)
    shutil.copyfile(package / "__init__.py", folder / "refcell" / "__init__.py")
