"""Chooses, for each notebook, solutions file and data file of next term's course, between the
instructor's version and the one that refcell now ships.
"""

import shutil
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from refcell.authoring.expand import expand_chapter
from refcell.authoring.self_study import self_study_copy
from refcell.course.setup.next_term.own_files import copy_file
from refcell.course.setup.shipped import as_shipped, fingerprints, notebook_fingerprint
from refcell.errors import RefcellError
from refcell.notebook.contents import solutions_file

SET_ASIDE = "replaced/shipped"  # refcell's versions of the files that both sides changed


@dataclass(frozen=True)
class ContentChanges:
    """Lists the files that the instructor or refcell has added, edited or deleted since the old
    course was made. They are grouped by what `refcell init --from` did with them.
    """

    own: list[str] = field(default_factory=list)  # added by the instructor
    edited: list[str] = field(default_factory=list)  # changed by the instructor alone
    both: list[str] = field(default_factory=list)  # changed by both; the instructor's is kept
    held: list[str] = field(default_factory=list)  # unedited, but kept to match one in `both`
    deleted: list[str] = field(default_factory=list)  # deleted by the instructor
    updated: list[str] = field(default_factory=list)  # changed or added by refcell alone
    withdrawn: list[str] = field(default_factory=list)  # not edited, and no longer shipped


def carry_content(old: Path, new: Path) -> ContentChanges:
    """Applies the instructor's additions, edits and deletions in `old` to the `new` course."""
    before, theirs, today = as_shipped(old), fingerprints(old), fingerprints(new)
    changes, groups = ContentChanges(), defaultdict(list)
    for path in sorted({*before, *theirs, *today}):
        if path in before and path not in theirs:
            if path in today:
                changes.deleted.append(path)
                (new / path).unlink()
        else:
            groups[_belongs_with(path)].append(path)
    for group in groups.values():
        differing = [path for path in group if theirs.get(path) != today.get(path)]
        touched = [path for path in differing if theirs.get(path) != before.get(path)]
        edited = [path for path in touched if path not in today or not _is_built(old, path, theirs)]
        if not edited:
            for path in differing:
                (changes.updated if path in today else changes.withdrawn).append(path)
            continue
        renewed = any(before.get(path) != today.get(path) for path in differing)
        for path in differing:
            if path not in before and path not in today:
                changes.own.append(path)
            elif not renewed:
                changes.edited.append(path)
            else:
                (changes.both if path in edited else changes.held).append(path)
            if renewed and path in today:
                (new / SET_ASIDE / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(new / path, new / SET_ASIDE / path)
            if path in theirs:
                copy_file(old, new, path)
    return changes


def _belongs_with(path: str) -> str:
    """Returns the path of the solutions file for a chapter or homework notebook. Any other path is
    returned unchanged.

    A notebook and its solutions name the same exercises, so old and new versions must not be mixed.
    """
    file = PurePosixPath(path)
    if file.match("notebooks/homework/*.ipynb"):
        return f"solutions/homework/{file.stem.replace('-', '_')}.py"
    if file.match("notebooks/[0-9][0-9]-*.ipynb") or file.match(
        "notebooks/sources/[0-9][0-9]-*.md"
    ):
        return solutions_file(Path(), file.stem).as_posix()
    return path


def _is_built(old: Path, path: str, theirs: dict[str, str]) -> bool:
    """True if a notebook is exactly what `refcell build` makes from its sources."""
    if not path.endswith(".ipynb") or _belongs_with(path) == path:
        return False
    stem = PurePosixPath(path).stem
    with suppress(RefcellError, KeyError):  # its sources are broken, or gone
        if path.startswith("notebooks/homework/"):
            built = self_study_copy(old, stem)
        else:
            built = expand_chapter(old, stem)
        return notebook_fingerprint(built) == theirs[path]
    return False
