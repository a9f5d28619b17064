"""Makes an instructor's course: the content, and an ordinary nbgrader course around it."""

import json
import re
import secrets
from pathlib import Path

from tzlocal import get_localzone_name

from refcell.authoring.copy import copy_content
from refcell.course.folder import Course
from refcell.course.release.source import next_release, write_source
from refcell.course.settings import SETTINGS_FILE
from refcell.course.setup.shipped import record_shipped
from refcell.errors import RefcellError
from refcell.exercises.content import assignment_files
from refcell.exercises.exercise_set import read_assignment
from refcell.feedback.templating import template
from refcell.gradebook.register import create_gradebook
from refcell.sandbox.limits import Limits

NBGRADER_CONFIG = """\
from refcell.grading.nbgrader_config import configure

c = get_config()
configure(c, __file__)  # reads refcell.toml; any nbgrader settings of your own go below
"""


def init_course(folder: Path, name: str | None = None) -> Course:
    """Creates a course in an empty folder. Students' personal numbers are seeded by the course's
    `name` if one is given, and otherwise by a random seed.
    """
    require_empty(folder)
    write_fresh_files(folder.resolve(), name)
    course = open_for_work(folder.resolve())
    for assignment in assignment_files(course.root):
        build_source(course, assignment)
    return course


def is_nbgrader_course(folder: Path) -> bool:
    """True if the folder holds an nbgrader course that has no refcell.toml yet."""
    has_work = any(folder.glob("source/*/*.ipynb")) or (folder / "gradebook.db").exists()
    return has_work and not (folder / SETTINGS_FILE).exists()


def require_empty(folder: Path) -> None:
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise RefcellError(f"{folder} already holds something. Name a new or empty folder.")


def write_fresh_files(root: Path, name: str | None = None) -> None:
    """Writes a new course's content and settings into a folder that only its owner can read."""
    root.mkdir(parents=True, exist_ok=True)
    root.chmod(0o700)  # on a shared machine, students could otherwise read the solutions
    write_content(root, name or root.name, "exchange", is_seeded=not name)
    (root / "nbgrader_config.py").write_text(NBGRADER_CONFIG)


def write_content(root: Path, name: str, exchange: str, is_seeded: bool = True) -> None:
    """Copies the bundled chapters, solutions and data into `root`, and writes refcell.toml."""
    copy_content(root)
    record_shipped(root)
    settings = template(__package__, SETTINGS_FILE).render(
        course=re.sub(r"[^\w.-]+", "-", name).strip("-") or "course",
        seed=secrets.token_hex(8) if is_seeded else "",
        exchange=json.dumps(exchange, ensure_ascii=False),  # which TOML reads alike
        timezone=get_localzone_name() or "UTC",
        limits=Limits().model_dump(),
    )
    (root / SETTINGS_FILE).write_text(settings, encoding="utf-8")


def open_for_work(root: Path) -> Course:
    """Creates the course's gradebook and returns the Course. It also creates the folder for
    nbgrader's exchange, if that folder is inside the course.
    """
    course = Course(root)
    if course.exchange.is_relative_to(root) and not course.exchange.exists():
        course.exchange.mkdir(parents=True)
        course.exchange.chmod(0o777)  # as nbgrader insists
    create_gradebook(course.gradebook, course.settings.course)
    return course


def build_source(course: Course, assignment: str) -> None:
    exercise_set = read_assignment(course.root, assignment)
    write_source(course, next_release(course, exercise_set), exercise_set)
