"""Makes a new course from an old one, which is only read."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE, read_settings
from refcell.course.setup.init import (
    build_source,
    is_nbgrader_course,
    open_for_work,
    require_empty,
    write_fresh_files,
)
from refcell.course.setup.next_term import own_files
from refcell.course.setup.next_term.content import ContentChanges, carry_content
from refcell.course.setup.next_term.settings import CarriedSettings, carry_settings
from refcell.errors import RefcellError
from refcell.exercises.content import assignment_files


@dataclass(frozen=True)
class Carried:
    course: Course
    content: ContentChanges
    settings: CarriedSettings
    others: list[str]  # the instructor's files and folders from outside the content
    dropped_config: list[str]  # the settings taken out of nbgrader_config.py
    left_behind: list[str]
    problems: dict[str, str]  # by assignment: why it cannot be released as it is


def init_from(folder: Path, old_folder: Path) -> Carried:
    """Creates next term's course from the old one. A failure leaves `folder` as it was."""
    old, new = Course(old_folder.resolve()), folder.resolve()
    if not (old.root / SETTINGS_FILE).is_file():
        advice = f" To take on that nbgrader course, first run `refcell init {old_folder}`."
        raise RefcellError(
            f"{old_folder} is not a course folder: it has no {SETTINGS_FILE}."
            + (advice if is_nbgrader_course(old.root) else "")
        )
    if new.is_relative_to(old.root):
        raise RefcellError(f"{folder} is in the old course. Name a folder outside it.")
    read_settings(old.root)
    require_empty(folder)
    with _undone_on_failure(new):
        write_fresh_files(new)
        content, settings = carry_content(old.root, new), carry_settings(old, new)
        others = own_files.carry_source(old.root, new) + own_files.carry_needed(old.root, new)
        has_config, dropped = own_files.carry_config(old.root, new)
        others += [own_files.NBGRADER_CONFIG] if has_config else []
        course, problems = open_for_work(new), {}
        for assignment in assignment_files(new):
            try:
                build_source(course, assignment)
            except RefcellError as error:  # a draft of the instructor's stops nothing else
                problems[assignment] = str(error)
        left = own_files.left_behind(old.root, others)
    return Carried(course, content, settings, others, dropped, left, problems)


@contextmanager
def _undone_on_failure(folder: Path) -> Iterator[None]:
    existed, before = folder.exists(), set(folder.glob("*"))
    try:
        yield
    except BaseException as error:
        for made in set(folder.glob("*")) - before if existed else filter(Path.exists, [folder]):
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        if isinstance(error, OSError):
            raise RefcellError(f"No course was made: {error}") from None
        raise
