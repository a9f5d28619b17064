"""Copies the instructor's files to next term's course, apart from those in notebooks/, solutions/
and datasets/.

Any file at the top of a course may be about students, as downloads and exports are. So only those
that the course is known to need are copied, and the rest are listed.
"""

import ast
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from refcell.authoring.helper_modules import helpers_of_file, parse_helper
from refcell.authoring.outgoing import CONTENT, OF_THE_TERM, name_in
from refcell.course.settings import SETTINGS_FILE, read_settings
from refcell.course.setup.shipped import SHIPPED_FILE, files_under
from refcell.exercises.content import assignment_files
from refcell.notebook.released_assignment import ASSIGNMENT_FILE

NBGRADER_CONFIG = "nbgrader_config.py"
# Matches the nbgrader settings that would tie the new course to the old one's folder, name, people
# or dates.
_OLD_TERMS_SETTING = re.compile(
    r"c\.\w+\.(root|course_id|db_url|db_students|db_assignments|student_id\w*)\b"
)


def copy_file(old: Path, new: Path, path: str) -> None:
    """Copies the file at `path` from the old course to the new. A link becomes a real file."""
    (new / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(old / path, new / path)


def carry_source(old: Path, new: Path) -> list[str]:
    """Copies the instructor's own files in source/ to the new course: ordinary nbgrader assignments
    and header notebooks. Folders that refcell generated are skipped.
    """
    carried = []
    for entry in sorted(old.glob("source/[!.]*")):
        if entry.name in assignment_files(old) or (entry / ASSIGNMENT_FILE).exists():
            continue
        for file in files_under(entry):
            copy_file(old, new, file.relative_to(old).as_posix())
        carried.append(f"source/{entry.name}")
    return carried


def carry_needed(old: Path, new: Path) -> list[str]:
    """Copies the modules that the course imports, and the files that its settings name."""
    needed = {old / "autotests.yml", *_named_in_config(old)}
    settings = read_settings(old)
    for include in [settings.include, *(each.include for each in settings.assignments.values())]:
        named = filter(None, (name_in(old, Path(entry)) for entry in include))
        needed.update(file for name in named if name != "." for file in files_under(old / name))
    for file in [*old.glob("solutions/**/[!.]*.py"), old / NBGRADER_CONFIG]:
        if file.is_file():
            needed.update(helpers_of_file(old, file))
    inside = (file.relative_to(old) for file in needed if file.is_relative_to(old))
    paths = sorted(
        path.as_posix()
        for path in inside
        if os.path.isfile(old / path)  # noqa: PTH113 (Path's own raises on a very long name)
        and path.parts[0] not in (*CONTENT, "source", NBGRADER_CONFIG)
        and not OF_THE_TERM.fullmatch(path.parts[0])
    )
    for path in paths:
        copy_file(old, new, path)
    return paths


def _named_in_config(old: Path) -> Iterator[Path]:
    """Yields the header notebooks and plug-in modules that nbgrader_config.py may name."""
    if (old / NBGRADER_CONFIG).is_file():
        for node in ast.walk(parse_helper(old / NBGRADER_CONFIG)):
            if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
                module = f"{text.rpartition('.')[0].replace('.', '/')}.py"
                yield old / (text if text.endswith(".ipynb") else module)


def carry_config(old: Path, new: Path) -> tuple[bool, list[str]]:
    """Copies nbgrader_config.py to the new course if the instructor edited it, leaving out the
    settings that apply only to the old term.

    Returns whether it was copied, and the names of the settings that were left out.
    """
    if not (old / NBGRADER_CONFIG).is_file():
        return False, []
    text = (old / NBGRADER_CONFIG).read_text(encoding="utf-8-sig", errors="replace")
    if text.split() == (new / NBGRADER_CONFIG).read_text().split():
        return False, []
    lines, dropped = text.split("\n"), []
    for node in ast.walk(parse_helper(old / NBGRADER_CONFIG)):
        if isinstance(node, ast.Assign) and (found := _OLD_TERMS_SETTING.match(ast.unparse(node))):
            dropped.append(found[0])
            last = node.end_lineno or node.lineno
            note = f"{' ' * node.col_offset}pass  # {found[0]} was the old course's"
            lines[node.lineno - 1 : last] = [note] + [""] * (last - node.lineno)
    (new / NBGRADER_CONFIG).write_text("\n".join(lines), encoding="utf-8")
    return True, dropped


def left_behind(old: Path, carried: list[str]) -> list[str]:
    """Names the files and folders at the top of the old course that were not carried over."""
    known = {*CONTENT, "source", SETTINGS_FILE, SHIPPED_FILE, NBGRADER_CONFIG, *carried}

    def is_carried(entry: Path) -> bool:
        return all(file.relative_to(old).as_posix() in known for file in files_under(entry))

    return sorted(
        entry.name
        for entry in old.iterdir()
        if entry.name not in known and not OF_THE_TERM.fullmatch(entry.name)
        if not is_carried(entry)
    )
