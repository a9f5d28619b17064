"""Copies the course that came with refcell into a folder of the user's own."""

import shutil
from pathlib import Path

from refcell.authoring.handout import CLUTTER
from refcell.exercises.content import bundled_content


def copy_content(folder: Path) -> None:
    """Adds the files that are missing, and never touches one that is there."""
    for name in ("notebooks", "solutions", "datasets"):
        for original in (bundled_content() / name).rglob("*"):
            relative = original.relative_to(bundled_content())
            copy = folder / relative
            if (
                original.is_file()
                and not copy.exists()
                and not CLUTTER(folder, list(relative.parts))
            ):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(original, copy)
