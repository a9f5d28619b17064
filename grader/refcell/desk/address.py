"""Gives each course a URL for its marking desk on a Jupyter server.

The URL holds an id that `refcell mark` has registered, and never a folder's path. Opening a course
runs its solution code, so a link from somebody else must not be able to choose the folder.
"""

import os
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE
from refcell.files import digest, write_atomically


def course_id(course: Course) -> str:
    return digest([os.fsencode(course.root)])[:12]


def register(course: Course) -> str:
    """Registers the course, and returns its desk's address relative to the server's base URL."""
    write_atomically(_entry(course_id(course)), os.fsencode(course.root))
    return f"refcell/{course_id(course)}/"


def registered(name: str) -> Course | None:
    if not _entry(name).is_file():
        return None
    root = Path(os.fsdecode(_entry(name).read_bytes()))
    return Course(root) if (root / SETTINGS_FILE).is_file() else None


def _entry(name: str) -> Path:
    return Path(jupyter_data_dir(), "refcell", "courses", name)
