"""Puts one student's files in submitted/, unless what is there is the same or newer."""

import shutil
from enum import Enum, auto
from itertools import count
from pathlib import Path

from refcell.course.collecting.receipt import (
    Receipt,
    read_receipt,
    read_timestamp,
    write_receipt,
    write_timestamp,
)
from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.files import digest, write_atomically
from refcell.lms.archive import STUDENT_LIMIT, list_folder
from refcell.lms.systems import PLAIN
from refcell.lms.unpacking import unpack


class Outcome(Enum):
    """How some files compare with what the student already has in submitted/."""

    NEW = auto()
    REPLACED = auto()
    UNCHANGED = auto()
    OLDER = auto()


def place(
    course: Course, assignment: str, student: str, files: dict[str, bytes], receipt: Receipt
) -> Outcome:
    """Stores the files and their receipt if they are new or newer, and says which they were."""
    folder = course.submitted(assignment, student)
    files = {_not_the_timestamp(name): content for name, content in files.items()}
    before = read_receipt(course, assignment, student) if folder.is_dir() else Receipt()
    version = _digest(files)
    outcome = _compare(folder, before, receipt, version) if folder.is_dir() else Outcome.NEW
    says_nothing_new = _is_earlier(receipt, before) or (
        before.system and receipt.system == PLAIN.name
    )
    if outcome is Outcome.OLDER or (outcome is Outcome.UNCHANGED and says_nothing_new):
        return outcome
    if outcome is not Outcome.UNCHANGED:
        _swap_in(course, assignment, student, files, receipt, before)
    carried = {
        "digests": [*(each for each in before.digests if each != version), version],
        # Feedback on a corrected file that came by email still goes back through the LMS.
        "feedback_prefix": receipt.feedback_prefix or before.feedback_prefix,
    }
    write_receipt(course, assignment, student, receipt.model_copy(update=carried))
    return outcome


def _is_earlier(one: Receipt, other: Receipt) -> bool:
    """Whether both came from one system, which puts `one` first."""
    return one.system == other.system and 0 < (one.order or 0) < (other.order or 0)


def _compare(folder: Path, before: Receipt, now: Receipt, version: str) -> Outcome:
    """Decides by the times, then by the LMS's order, then by what was collected before."""
    # The receipt comes first, so that an instructor's own edits to the folder are left alone.
    if before.digests[-1:] == [version] and now.time in (None, before.time):
        return Outcome.UNCHANGED
    stamped = read_timestamp(folder)
    if now.time in (None, stamped) and _digest_on_disk(folder) == version:
        return Outcome.UNCHANGED
    if now.time and (then := before.time or stamped):
        return Outcome.OLDER if now.time < then else Outcome.REPLACED
    if _is_earlier(before, now):
        return Outcome.REPLACED
    older = _is_earlier(now, before) or version in before.digests[:-1]
    return Outcome.OLDER if older else Outcome.REPLACED


def _swap_in(
    course: Course,
    assignment: str,
    student: str,
    files: dict[str, bytes],
    receipt: Receipt,
    before: Receipt,
) -> None:
    """Puts the files in submitted/, and moves what was there to replaced/.

    Whole folders are renamed, so a crash leaves each version complete, wherever it is.
    """
    folder, staged = course.submitted(assignment, student), course.root / ".collecting"
    shutil.rmtree(staged, ignore_errors=True)
    for name, content in files.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_bytes(content)
    if receipt.time:
        write_timestamp(staged, receipt.time)
    if folder.exists():
        shelf = course.root / "replaced" / student / assignment
        kept = next(shelf / str(n) for n in count(1) if not (shelf / str(n)).exists())
        write_atomically(kept.with_suffix(".json"), before.model_dump_json(indent=1))
        folder.rename(kept)
    folder.parent.mkdir(parents=True, exist_ok=True)
    staged.rename(folder)


def _not_the_timestamp(name: str) -> str:
    """Renames a student's own timestamp.txt: only the LMS or the exchange gives the time."""
    return f"student-{name}" if name.partition("/")[0].casefold() == "timestamp.txt" else name


def _digest(files: dict[str, bytes]) -> str:
    return digest(piece for name in sorted(files) for piece in (name.encode(), files[name]))


def _digest_on_disk(folder: Path) -> str | None:
    try:
        files = list_folder(folder, STUDENT_LIMIT).files
        return _digest(unpack([file for file in files if file.origin != "timestamp.txt"], []))
    except RefcellError:
        return None
