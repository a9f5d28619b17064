"""What is left to do on each assignment, and the command that does it."""

from collections import Counter
from dataclasses import dataclass

from refcell.course.folder import Course
from refcell.course.grades import StudentGrade, standings


@dataclass(frozen=True)
class Progress:
    assignment: str
    standings: list[StudentGrade]

    @property
    def counts(self) -> Counter[str]:
        return Counter(map(stage, self.standings))

    @property
    def next_step(self) -> str:
        name, counts = self.assignment, self.counts
        if counts.total() == counts["missing"]:
            return f"`refcell collect {name} FILE.zip`, or with no file for the exchange"
        if counts["to grade"]:
            return f"Grade what is new: `refcell grade {name}`"
        if counts["to review"] or counts["failed"]:
            return (
                "Look at those that need a person in Formgrader (`refcell lab`), "
                f"then `refcell accept {name} STUDENT`"
            )
        if counts["to mark"]:
            return "Mark the written answers in Formgrader: `refcell lab`"
        return f"`refcell export {name} --to grades.csv` and `refcell return {name}`"


STAGES = ("finished", "to mark", "to review", "to grade", "failed", "missing")


def stage(standing: StudentGrade) -> str:
    if standing.pending:
        return "to grade"
    if standing.status == "graded":
        return "to mark" if standing.unmarked else "finished"
    return "to review" if standing.status == "needs-review" else standing.status


def course_progress(course: Course) -> list[Progress]:
    return [Progress(name, standings(course, name)) for name in course.released()]
