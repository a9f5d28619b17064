"""Collects an assignment from the exchange or from an LMS download."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from refcell.course.collecting.placing import place
from refcell.course.collecting.receipt import Receipt
from refcell.course.collecting.students import Students
from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.lms.archive import Unplaced, opened
from refcell.lms.download import read_download
from refcell.lms.matching import Match, match
from refcell.lms.person import Person, with_participant_as
from refcell.lms.submission import Download, Submission
from refcell.lms.unpacking import unpack

_SAMPLED = 25  # submissions read to tell which assignment a download is for


@dataclass(frozen=True)
class Collected:
    system: str
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    older: list[str] = field(default_factory=list)  # than what was there, which stays
    unplaced: list[Unplaced] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(course: Course, assignment: str, download: Path | None = None) -> Collected:
    course.require_released(assignment)
    if download is None:
        from refcell.course.collecting.exchange import (
            read_inbound,  # nbgrader takes seconds to import
        )

        return _collect(course, assignment, read_inbound(course, assignment))
    download = download.resolve()
    if course.root.is_relative_to(download) or download.is_relative_to(course.root / "submitted"):
        raise RefcellError(f"{download} is the course's own folder. Name the zip from the LMS.")
    if download.suffix.lower() in (".csv", ".xls", ".xlsx"):
        raise RefcellError(
            f"{download.name} is a spreadsheet, not students' work. Name the zip of submissions; "
            "a gradebook goes to `refcell roster` or `refcell export`."
        )
    with opened(download) as listing:
        if not listing.files and not listing.refused:
            raise RefcellError(f"There are no files in {download}.")
        name = download.name if download.is_dir() else download.stem
        work = read_download(listing, name, assignment)
        if (other := _mostly_for(course.released(), work)) not in (None, assignment):
            raise RefcellError(
                f"{download.name} holds work on {other}, not {assignment}, so nothing was "
                f"collected. Name another download, or collect this one as {other}."
            )
        return _collect(course, assignment, work)


def _mostly_for(assignments: list[str], download: Download) -> str | None:
    """The assignment that most of the notebooks begin. LMSs give every download the same name."""
    votes: Counter[str] = Counter()
    sample = download.submissions[:_SAMPLED]
    for submission in sample:
        with suppress(RefcellError, OSError):  # collecting reports these
            files = unpack(submission.files, []).values()
            votes.update(
                name
                for name in assignments
                if any(f'begin(\\"{name}\\"'.encode() in content for content in files)
            )
    named = [name for name, count in votes.items() if count > len(sample) / 2]
    return named[0] if len(named) == 1 else None


def _collect(course: Course, assignment: str, download: Download) -> Collected:
    result = Collected(download.system, unplaced=download.unplaced, notes=download.notes)
    students = Students.read(course)
    owned = _identify(students, assignment, download)
    students.save()  # first, so that collecting again after a crash finds the same ids
    for student, submission in sorted(owned.items()):
        receipt = Receipt(
            system=download.system,
            marked_late=submission.late,
            time=course.settings.in_utc(submission.time) if submission.time else None,
            order=submission.order,
            feedback_prefix=submission.feedback_prefix,
        )
        try:
            if files := unpack(submission.files, result.unplaced):
                getattr(result, place(course, assignment, student, files, receipt)).append(student)
        except (RefcellError, OSError) as error:
            result.unplaced.extend(submission.refused(str(error)))
    if students.moodle_times:
        students.stamp_moodle_times(assignment, result.new)
        students.save()
    result.notes.extend(students.notes)
    if result.older:
        result.notes.append(
            "To use the older work, move the student's folder out of submitted/ and collect again."
        )
    return result


def _identify(students: Students, assignment: str, download: Download) -> dict[str, Submission]:
    people = [each.person for each in download.submissions]
    matches = _matches(people, students, download.system)
    strangers = []
    for submission, each in zip(download.submissions, matches, strict=True):
        if each.student:
            continue
        others = " or ".join(sorted(each.candidates))
        if submission.doubtful:
            download.unplaced += submission.refused("it is no notebook, and names no known student")
        elif download.system == "moodle" and _worksheet_would_tell(students, each):
            download.unplaced += submission.refused(
                f"it may be from {others}. Give this assignment's grading worksheet to "
                "`refcell roster` and collect again, or collect it from a folder named by the id"
            )
        else:
            strangers.append((submission.person, each))
    students.add(strangers)
    students.learn(people, matches)
    download.notes += [
        f"{person} is collected as {each.student}: the download does not say whether this is "
        f"{' or '.join(sorted(each.candidates))}."
        for person, each in strangers
        if each.candidates
    ]
    pairs = zip(matches, download.submissions, strict=True)
    return {each.student: submission for each, submission in pairs if each.student}


def _matches(people: list[Person], students: Students, system: str) -> list[Match]:
    strict = match(people, students.people)
    if system != "moodle":
        return strict
    # One known name with a new participant id is a namesake. Several are another Moodle assignment.
    loose = match([with_participant_as(person, "moodle") for person in people], students.people)
    gained = sum(bool(b.student) - bool(a.student) for a, b in zip(strict, loose, strict=True))
    return loose if gained > 1 else strict


def _worksheet_would_tell(students: Students, unsure: Match) -> bool:
    people = [students.people[student] for student in unsure.candidates]
    return bool(people) and all("email" in each.ids and each.in_moodle for each in people)
