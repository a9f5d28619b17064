"""Grades one of a course's submissions and writes its files, without touching the gradebook."""

from dataclasses import dataclass
from functools import partial

from refcell.course.assignment import CourseAssignment
from refcell.course.feedback_files import write_feedback, write_formgrader_notebook
from refcell.course.grades import judged_grade
from refcell.course.log_file import logging_to_file
from refcell.course.tasks import Task
from refcell.errors import RefcellError, log
from refcell.gradebook.carrying import with_result
from refcell.grading.record_run import failed_run
from refcell.grading.result import Inputs, Result
from refcell.grading.run import Run
from refcell.grading.same_answers import with_answers_traced
from refcell.grading.submission import grade_submission, judge_run
from refcell.sandbox.launcher import Launcher
from refcell.wording.message import message


@dataclass(frozen=True)
class Worker:
    assignment: CourseAssignment
    kernels: Launcher

    def do(self, task: Task) -> Result:
        """An unexpected error fails this submission alone, which the next `grade` tries again."""
        plan = self.assignment.plan
        with logging_to_file(self.assignment.course, f"{plan.name}, {task.student.id}"):
            if task.is_another_attempt:
                self.assignment.keep_run(task.student.id)
            try:
                return self._write_pages(task, *self._grade(task))
            except RefcellError:
                raise  # about the course or the machine, so it would stop every submission
            except Exception as error:
                log.exception("It could not be graded.")
                inputs = Inputs(files=task.files, release=plan.outline.release)
                run = failed_run(plan, inputs, [message("failure.grader", detail=repr(error))])
                self.assignment.write_run(task.student.id, run)
                return self._write_pages(task, run, judge_run(plan, run, task.earlier))

    def _grade(self, task: Task) -> tuple[Run, Result]:
        assignment, student, earlier = self.assignment, task.student.id, task.earlier
        run = None if task.execute else assignment.read_run(student)
        if run and earlier and run.inputs == earlier.inputs:
            return run, judge_run(assignment.plan, run, earlier, same_run=True)
        run, result = grade_submission(
            assignment.plan,
            assignment.submitted(student),
            self.kernels,
            student=student,
            earlier=earlier,
            files=task.files,
        )
        assignment.write_run(student, run)
        return run, result

    def _write_pages(self, task: Task, run: Run, result: Result) -> Result:
        """Writes Formgrader's notebook and the feedback, as they will be once `result` is saved."""
        assignment = self.assignment
        run_of = partial(assignment.kept_run, task.student.id)
        result = with_answers_traced(result, run, task.stored.results, run_of)
        result = Result.model_validate_json(result.model_dump_json())  # as it will be read back
        stored = with_result(task.stored, result, assignment.outline)
        grade = judged_grade(assignment.outline, task.student, stored, task.late)
        write_formgrader_notebook(assignment, grade, stored, run)
        write_feedback(assignment, grade, result, run)
        return result
