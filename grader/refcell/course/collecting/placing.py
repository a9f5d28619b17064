"""Puts one student's files in submitted/, unless what is there is the same or newer."""

import shutil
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
from refcell.lms.unpacking import unpack


def place(
    course: Course, assignment: str, student: str, files: dict[str, bytes], receipt: Receipt
) -> str:
    """Says what the files were: new, replaced, unchanged or older."""
    folder = course.submitted(assignment, student)
    files = {_not_the_timestamp(name): content for name, content in files.items()}
    before = read_receipt(course, assignment, student) if folder.is_dir() else Receipt()
    version = _digest(files)
    outcome = _compare(folder, before, receipt, version) if folder.is_dir() else "new"
    says_nothing_new = _is_earlier(receipt, before) or (before.system and receipt.system == "plain")
    if outcome == "older" or (outcome == "unchanged" and says_nothing_new):
        return outcome
    if outcome != "unchanged":
        _swap_in(course, assignment, student, files, receipt, before)
    carried = {
        "digests": [*(each for each in before.digests if each != version), version],
        # Feedback on a corrected file that came by email still goes back through the LMS.
        "feedback_prefix": receipt.feedback_prefix or before.feedback_prefix,
    }
    write_receipt(course, assignment, student, receipt.model_copy(update=carried))
    return outcome


def _is_earlier(one: Receipt, other: Receipt) -> bool:
    return one.system == other.system and 0 < (one.order or 0) < (other.order or 0)


def _compare(folder: Path, before: Receipt, now: Receipt, version: str) -> str:
    # The receipt comes first, so that an instructor's own edits to the folder are left alone.
    if before.digests[-1:] == [version] and now.time in (None, before.time):
        return "unchanged"
    stamped = read_timestamp(folder)
    if now.time in (None, stamped) and _digest_on_disk(folder) == version:
        return "unchanged"
    if now.time and (then := before.time or stamped):
        return "older" if now.time < then else "replaced"
    if _is_earlier(before, now):
        return "replaced"
    return "older" if _is_earlier(now, before) or version in before.digests[:-1] else "replaced"


def _swap_in(
    course: Course,
    assignment: str,
    student: str,
    files: dict[str, bytes],
    receipt: Receipt,
    before: Receipt,
) -> None:
    """Whole folders are renamed, so a crash leaves each version complete, wherever it is."""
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
    """Only the LMS or the exchange says when work came in."""
    return f"student-{name}" if name.partition("/")[0].casefold() == "timestamp.txt" else name


def _digest(files: dict[str, bytes]) -> str:
    return digest(piece for name in sorted(files) for piece in (name.encode(), files[name]))


def _digest_on_disk(folder: Path) -> str | None:
    try:
        files = list_folder(folder, STUDENT_LIMIT).files
        return _digest(unpack([file for file in files if file.origin != "timestamp.txt"], []))
    except RefcellError:
        return None
