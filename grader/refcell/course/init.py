"""Makes an instructor's course: the content, and an ordinary nbgrader course around it."""

import re
import secrets
from pathlib import Path

from tzlocal import get_localzone_name

from refcell.authoring.copy import copy_content
from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE
from refcell.course.source import next_release, write_source
from refcell.errors import RefcellError
from refcell.exercises.content import assignment_files
from refcell.exercises.exercise_set import read_assignment
from refcell.feedback.templating import template
from refcell.gradebook.register import create_gradebook
from refcell.sandbox.limits import Limits

_NBGRADER_CONFIG = """\
from refcell.grading.nbgrader_config import configure

c = get_config()
configure(c, __file__)  # reads refcell.toml; any nbgrader settings of your own go below
"""


def init_course(folder: Path, name: str | None = None) -> Course:
    """The course gets a fresh seed, unless it is given a `name` to draw the same numbers from."""
    root = folder.resolve()
    if root.is_file() or (root.exists() and any(root.glob("[!.]*"))):
        raise RefcellError(f"{folder} already holds something. Name a new or empty folder.")
    copy_content(root)
    settings = template(__package__, SETTINGS_FILE).render(
        course=name or re.sub(r"[^\w.-]+", "-", root.name).strip("-") or "course",
        seed="" if name else secrets.token_hex(8),
        timezone=get_localzone_name() or "UTC",
        limits=Limits().model_dump(),
    )
    (root / SETTINGS_FILE).write_text(settings, encoding="utf-8")
    (root / "nbgrader_config.py").write_text(_NBGRADER_CONFIG)
    course = Course(root)
    root.chmod(0o700)  # on a shared machine, students could otherwise read the solutions
    course.exchange.mkdir()
    course.exchange.chmod(0o777)  # as nbgrader insists
    create_gradebook(course.gradebook, course.settings.course)
    for assignment in assignment_files(root):
        exercise_set = read_assignment(root, assignment)
        write_source(course, next_release(course, exercise_set), exercise_set)
    return course
