"""What the LMS said about a submission when it was collected."""

from pydantic import BaseModel

from refcell.grading.course import Course
from refcell.grading.files import write_atomically


class Receipt(BaseModel):
    system: str = ""
    marked_late: bool = False  # the LMS says late, whether or not it gives the time


def read_receipt(course: Course, assignment: str, student: str) -> Receipt:
    path = course.records(assignment, student) / "receipt.json"
    return Receipt.model_validate_json(path.read_bytes()) if path.exists() else Receipt()


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    path = course.records(assignment, student) / "receipt.json"
    write_atomically(path, receipt.model_dump_json(indent=1))
