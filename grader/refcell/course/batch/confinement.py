"""Decides which folders students' code may read, and refuses to run it if there is no sandbox."""

from pathlib import Path

from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE
from refcell.errors import RefcellError
from refcell.exercises.content import bundled_content
from refcell.sandbox import confine


def readable_by_students(course: Course, unconfined: bool = False) -> list[str] | None:
    """Lists the folders that students' code may read, or returns None if the instructor has turned
    confinement off.

    Raises if this computer cannot confine it.
    """
    if unconfined or course.settings.unconfined:
        return None
    if cause := confine.why_unavailable():
        raise RefcellError(
            f"Students' code cannot be confined here: {cause}. Unconfined, it could read the "
            "solutions and change your files. Grade on Linux or macOS; or, if you accept the risk, "
            f"add --unconfined, or put `unconfined = true` at the top of {SETTINGS_FILE}."
        )
    private = [course.root, course.exchange, bundled_content() / "solutions"]
    return confine.readable_folders([*private, Path.home()])
