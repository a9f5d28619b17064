"""Shows the history of decisions, and takes decisions back."""

from datetime import datetime

from refcell.course.assignment import CourseAssignment
from refcell.course.deciding import taking_back
from refcell.desk.shown import Json
from refcell.gradebook.decisions import Author, HistoryEntry


def history(assignment: CourseAssignment, student: str = "") -> list[Json]:
    """Returns the history's lines, newest first: the whole class's, or one student's."""
    with assignment.open_gradebook() as book:
        book.submissions(assignment.name, student or None)  # takes in Formgrader's latest edits
        entries = book.history(assignment.name, student or None)
    return [_line(assignment, each) for each in reversed(entries) if each.stored_sentence]


def take_back(
    assignment: CourseAssignment, author: Author, taken: str, student: str = ""
) -> list[Json]:
    """Takes back what the step `taken` decided, and returns the lines of those decisions."""
    entries = taking_back.take_back(assignment, taken, author, student)
    return [_line(assignment, each._replace(is_taken_back=True)) for each in entries]


def _line(assignment: CourseAssignment, entry: HistoryEntry) -> Json:
    part = assignment.outline.parts.get(entry.part)
    return {
        "step": entry.step,
        "time": clock(assignment, entry.time),
        "who": entry.person,
        "student": entry.student,
        "part": f"Part {part.number}" if part else entry.part,
        "what": str(entry.said),
        "why": entry.reason,
        "isTakenBack": bool(entry.is_taken_back),
        "canTakeBack": entry.can_be_taken_back,
    }


def clock(assignment: CourseAssignment, moment: datetime | None) -> str:
    zone = assignment.course.settings.timezone
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}" if moment else ""
