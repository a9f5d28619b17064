"""What is left to do on each assignment, and the command that does it."""

import shlex
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from refcell.course.assignment import CourseAssignment
from refcell.course.folder import Course
from refcell.course.grades import student_grades
from refcell.errors import RefcellError
from refcell.gradebook.student_grade import StudentGrade


@dataclass(frozen=True)
class AssignmentStatus:
    assignment: str
    grades: list[StudentGrade]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(map(stage, self.grades))

    @property
    def next_step(self) -> str:
        name, counts = shlex.quote(self.assignment), self.counts
        if counts.total() == counts["missing"]:
            return f"`refcell collect {name} FILE.zip`, or with no file for the exchange"
        if counts["to grade"]:
            return f"Grade what is new: `refcell grade {name}`"
        if not any(each.is_flagged for each in self.grades) and counts["to review"]:
            return f"Settle what is late: `refcell late {name}`"
        if counts["to review"] or counts["failed"]:
            return f"Settle those that need a person: `refcell mark {name}`"
        if counts["to mark"]:
            return f"Mark the written answers: `refcell mark {name}`"
        return f"`refcell export {name} --to grades.csv` and `refcell return {name}`"


STAGES = ("finished", "to mark", "to review", "to grade", "failed", "missing")


def stage(grade: StudentGrade) -> str:
    """The one of STAGES that a student is at."""
    if grade.pending:
        return "to grade"
    if grade.status == "graded":
        return "to mark" if grade.unmarked else "finished"
    return "to review" if grade.status == "needs-review" else grade.status


def course_status(course: Course) -> tuple[list[AssignmentStatus], dict[str, str]]:
    """The released assignments, and by name, why any of them could not be read."""
    statuses, problems = [], {}
    for name in course.released():
        try:
            statuses.append(AssignmentStatus(name, student_grades(CourseAssignment(course, name))))
        except RefcellError as error:
            problems[name] = str(error)
    return statuses, problems
