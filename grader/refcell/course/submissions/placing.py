"""Keeps one student's files as an attempt, which counts unless a newer one is already here."""

import shutil
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from pathlib import Path

from refcell.course.folder import Course
from refcell.course.settings import Settings
from refcell.course.submissions.receipt import Receipt, amend_receipt, read_receipt
from refcell.course.submissions.shelf import Shelf
from refcell.errors import RefcellError
from refcell.files import digest
from refcell.lms.archive import STUDENT_LIMIT, list_folder
from refcell.lms.systems import PLAIN
from refcell.lms.unpacking import unpack

# What a file with no time of its own takes over from the work that it replaces.
_LATENESS = {"marked_late", "time", "given", "days_late", "waived", "accepted", "chosen"}


class Outcome(Enum):
    """How some files compare with what the student already has in submitted/."""

    NEW = auto()
    REPLACED = auto()
    UNCHANGED = auto()
    OLDER = auto()


def place(
    course: Course, assignment: str, student: str, files: dict[str, bytes], receipt: Receipt
) -> Outcome:
    """Stores the files and their receipt unless they are known, and says how they compare."""
    folder, shelf = course.submitted(assignment, student), Shelf(course, assignment, student)
    files = {_not_the_timestamp(name): content for name, content in files.items()}
    before = read_receipt(course, assignment, student).with_timestamp_in(folder)
    version = _digest(files)
    digests = [*(each for each in before.digests if each != version), version]
    # Feedback on a corrected file that came by email still goes back through the LMS.
    prefix = receipt.feedback_prefix or before.feedback_prefix
    receipt = receipt.model_copy(
        update={"digests": digests, "feedback_prefix": prefix, "collected": datetime.now(UTC)}
    )
    if not folder.is_dir():
        outcome = Outcome.NEW
    elif _is_what_counts(folder, before, receipt, course.settings):
        if not _is_earlier(receipt, before) and not (before.system and _is_bare(receipt)):
            said = receipt.model_dump(include={"system", "marked_late", "order", "digests"})
            said |= {"time": receipt.time or before.time, "feedback_prefix": prefix}
            amend_receipt(course, assignment, student, **said, time_from=None)
        return Outcome.UNCHANGED
    else:
        kept = [
            each.with_timestamp_in(shelf.folder(number))
            for number, each in shelf.receipts().items()
        ]
        if any(_repeats(each, before, receipt, course.settings) for each in kept):
            return Outcome.OLDER
        if any(_is_older(receipt, each, course.settings) for each in [before, *kept]):
            shelf.keep(*_staged(course, files, receipt))
            return Outcome.OLDER
        outcome = Outcome.REPLACED
    if _is_bare(receipt) and (inherited := _lateness_of(before)):
        receipt = receipt.model_copy(update=inherited)
    shelf.make_count(*_staged(course, files, receipt))
    return outcome


def _is_bare(receipt: Receipt) -> bool:
    """Whether it came as an emailed file does, with no word on when."""
    return receipt.system == PLAIN.name and not receipt.time


def _lateness_of(before: Receipt) -> dict[str, object]:
    """The fields that say how late the work was. Empty if nothing has had a say on that."""
    said = {name: getattr(before, name) for name in _LATENESS}
    if before.timed_by in ("", PLAIN.name) and before.days_late is None and not any(said.values()):
        return {}
    return said | {"time_from": before.timed_by}


def _is_what_counts(folder: Path, before: Receipt, now: Receipt, settings: Settings) -> bool:
    if not _is_same_time(before, now, settings):
        return False
    # The receipt comes first, so that an instructor's own edits to the folder are left alone.
    return before.digests[-1:] == now.digests[-1:] or _digest_on_disk(folder) == now.digests[-1]


def _repeats(kept: Receipt, counting: Receipt, now: Receipt, settings: Settings) -> bool:
    """Whether `now` is that attempt again, and not its files handed in anew."""
    same_files = kept.digests[-1:] == now.digests[-1:]
    # An order may be only the date of the download, which must not undo the instructor's doing.
    anew = _is_earlier(kept, now) and _is_earlier(counting, now) and not counting.chosen
    return same_files and _is_same_time(kept, now, settings) and not anew


def _is_same_time(before: Receipt, now: Receipt, settings: Settings) -> bool:
    if not now.time or not before.time:
        return not now.time
    gap = abs(settings.in_utc(now.time) - settings.in_utc(before.time))
    if before.time.tzinfo and not now.time.tzinfo:
        # Release 0.1 kept the time in UTC, by a zone that may have been corrected since.
        return gap <= timedelta(hours=26) and not gap % timedelta(minutes=15)
    return not gap


def _is_older(now: Receipt, other: Receipt, settings: Settings) -> bool:
    """Decides by the times, or else by the LMS's order."""
    if now.time and other.time:
        return settings.in_utc(now.time) < settings.in_utc(other.time)
    return _is_earlier(now, other)


def _is_earlier(one: Receipt, other: Receipt) -> bool:
    """Whether both came from one system, which puts `one` first."""
    return one.system == other.system and 0 < (one.order or 0) < (other.order or 0)


def _staged(course: Course, files: dict[str, bytes], receipt: Receipt) -> tuple[Path, Receipt]:
    """A folder with the files and their timestamp, ready to be renamed, and its receipt."""
    staged = course.root / ".collecting"
    shutil.rmtree(staged, ignore_errors=True)
    for name, content in files.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_bytes(content)
    return staged, receipt.stamped_in(staged, course.settings)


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
