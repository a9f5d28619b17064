"""Where things are in a reader's notebook, as far as can be read from the saved file."""

import contextlib
import json
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class ChapterLayout:
    title: str = ""
    # By exercise: the heading of the section that it is in, and the id of its first cell.
    headings: dict[str, str] = field(default_factory=dict)
    cell_ids: dict[str, str] = field(default_factory=dict)


def layout_of(notebook: Path) -> ChapterLayout:
    """A notebook that is missing or damaged gives what was read before the damage."""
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
