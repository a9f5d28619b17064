"""Returns feedback: through the exchange, or as a zip named as the LMS expects."""

import io
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.feedback_files import update_feedback
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.course.submissions.receipt import Receipt, read_receipt
from refcell.errors import RefcellError
from refcell.files import write_atomically
from refcell.gradebook.student_grade import StudentGrade
from refcell.lms.systems import SYSTEMS
from refcell.wording.message import sentences


@dataclass(frozen=True)
class Returned:
    sent: list[str]  # through the exchange
    zipped: list[str]
    archive: Path | None
    held: dict[str, str]  # and why
    notes: list[str]


def hand_back(
    course: Course, assignment: str, to: Path | None = None, only: Container[str] | None = None
) -> Returned:
    """Each page goes back the way that the work came. With `to`, all go into that zip.

    With `only`, just those students' pages go, and no zip is written: it is the whole class's.
    """
    if to and to.suffix.lower() != ".zip":
        raise RefcellError(f"Feedback is written as a zip: give a name ending in .zip, not {to}.")
    graded = CourseAssignment(course, assignment)
    submitted = [each for each in student_grades(graded) if each.status != "missing"]
    submitted = [each for each in submitted if only is None or each.student_id in only]
    held = {each.student_id: reason for each in submitted if (reason := _why_held(each))}
    update_feedback(graded, submitted)
    secrets, receipts = {}, {}
    for student in (each.student_id for each in submitted if each.student_id not in held):
        receipt = read_receipt(course, assignment, student)
        if not to and (secret := _exchange_secret(course.submitted(assignment, student), receipt)):
            secrets[student] = secret
        elif only is not None:
            held[student] = f"It did not come by the exchange: run `refcell return {assignment}`."
        else:
            receipts[student] = receipt
    if secrets:
        from refcell.course.submissions.exchange import (
            send_feedback,  # nbgrader takes seconds to import
        )

        send_feedback(course, assignment, secrets)
    archive = (to or course.root / "returned" / f"{assignment}-feedback.zip") if receipts else None
    if archive:
        _write_zip(course, assignment, receipts, archive)
    systems = {receipt.system for receipt in receipts.values()}
    notes = [system.upload_advice for system in SYSTEMS if system.name in systems]
    return Returned(list(secrets), list(receipts), archive, held, notes)


def _why_held(grade: StudentGrade) -> str:
    if grade.score is not None or grade.status == "failed":
        return ""
    return sentences(grade.reviews or grade.marks_due)


def _exchange_secret(folder: Path, receipt: Receipt) -> str:
    """Empty if the student's nbgrader would not look for feedback on this folder."""
    secret = folder / "submission_secret.txt"
    if receipt.system in ("", "exchange") and secret.is_file() and any(folder.glob("*.ipynb")):
        return secret.read_text(encoding="utf-8", errors="replace")
    return ""


def _write_zip(course: Course, assignment: str, receipts: dict[str, Receipt], to: Path) -> None:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for student, receipt in receipts.items():
            name = f"{receipt.feedback_prefix or f'{student}_'}{assignment}-feedback.html"
            archive.write(course.feedback(assignment, student), name)
    try:
        write_atomically(to, content.getvalue())
    except OSError as error:
        raise RefcellError(f"Cannot write {to}: {error.strerror}.") from None
