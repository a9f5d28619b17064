"""Reads where the title and exercises are in a reader's saved notebook."""

import contextlib
import json
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class ChapterLayout:
    title: str = ""
    # These map each exercise to the heading of its section, and to the id of its first cell.
    headings: dict[str, str] = field(default_factory=dict)
    cell_ids: dict[str, str] = field(default_factory=dict)


def layout_of(notebook: Path) -> ChapterLayout:
    """Reads a notebook's title, and the section heading and first cell of each exercise.

    If the file is damaged, it returns whatever was read before the damage.
    """
    layout, heading = ChapterLayout(), ""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for cell in json.loads(notebook.read_bytes())["cells"]:
            if exercise := cell["metadata"].get("refcell", {}).get("exercise"):
                layout.headings[exercise] = heading
                layout.cell_ids.setdefault(exercise, str(cell.get("id", "")))
            elif cell["cell_type"] == "markdown":
                level, _, words = "".join(cell["source"]).partition("\n")[0].partition(" ")
                layout.title = layout.title or (words if level == "#" else "")
                heading = words if level == "##" else heading
    return layout
