"""Runs a homework that a reader does for practice, in their own copy of the course."""

from refcell.exercises.exercise_set import ExerciseSet
from refcell.notebook.practice import Practice
from refcell.notebook.progress_file import progress_file
from refcell.notebook.reader import Reader
from refcell.notebook.released_assignment import ReleasedAssignment


class SelfStudy:
    """Checks a homework done for practice. The id `student` decides which data the reader gets."""

    def __init__(self, exercise_set: ExerciseSet, student: str) -> None:
        self.released, self.student = ReleasedAssignment.of(exercise_set), student
        results = progress_file(exercise_set.root)
        self.practice = Practice(exercise_set, self.released.draw(student), results, student)

    def check(self, id: str, answer: object) -> None:
        self.practice.check(id, answer)

    def hint(self, id: str) -> None:
        self.practice.hint(id)

    def solution(self, id: str) -> None:
        self.practice.solution(id)

    def progress(self, chapter: object = None) -> None:
        self.practice.progress() if chapter is None else Reader().progress(chapter)
