"""Grades an assignment: workers execute and judge, and this process alone writes the gradebook."""

import multiprocessing
import os
from collections.abc import Callable, Generator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass

from refcell.course.confinement import readable_by_students
from refcell.course.folder import Course
from refcell.course.grades import StudentGrade, standings_of
from refcell.course.worker import Task, start_worker, work
from refcell.errors import RefcellError
from refcell.gradebook import store as gradebook
from refcell.grading.freshness import is_current, ran_as_it_would_now, stamp_of
from refcell.grading.plan import GradingPlan
from refcell.grading.result import Result
from refcell.reports.feedback import write_feedback
from refcell.sandbox.launcher import FORKING_IS_SAFE, Launcher, launcher


@dataclass(frozen=True)
class Graded:
    standings: list[StudentGrade]
    executed: int
    rescored: int


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    force: bool = False,
    unconfined: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Graded:
    plan = GradingPlan.read(course, assignment)
    keep_registered(plan)
    tasks = tasks_for(plan, course.submitters(assignment), force)
    executed = sum(task.execute for task in tasks)
    if tasks:
        progress(0, len(tasks))
        readable = readable_by_students(course, unconfined)
        with (
            launcher(readable, fork=FORKING_IS_SAFE and executed > 0) as kernels,
            closing(_in_parallel(plan, tasks, kernels, jobs or _cores())) as results,
            gradebook.open_gradebook(course) as book,
        ):
            for done, (student, result) in enumerate(results, 1):
                gradebook.save_result(book, plan, student, result)
                progress(done, len(tasks))
    return Graded(refresh_grades(plan), executed, len(tasks) - executed)


def keep_registered(plan: GradingPlan) -> None:
    """Brings the gradebook's parts and points into line with the settings."""
    wanted = {
        slot.name: slot.points for slot in plan.slots.values() if slot.metadata["nbgrader"]["grade"]
    }
    with gradebook.open_gradebook(plan.course) as book:
        registered = gradebook.registered_points(book, plan.name)
    if registered != wanted:
        from refcell.gradebook.register import register  # nbgrader takes seconds to import

        register(plan.course, plan.paper)


def tasks_for(plan: GradingPlan, students: list[str], force: bool) -> list[Task]:
    course, tasks = plan.course, []
    with gradebook.open_gradebook(course) as book:
        entries = gradebook.read_entries(
            book, plan.name, students[0] if len(students) == 1 else None
        )
    for student in students:
        stamp = stamp_of(plan, student)
        result = entries[student].result if student in entries else None
        if force or not result or not ran_as_it_would_now(plan, result, stamp) or result.retry:
            tasks.append(Task(student, stamp, True, None))
        elif not is_current(plan, result, stamp) or not (
            course.autograded(plan.name, student).exists()
            and course.records(plan.name, student).joinpath("run.json").exists()
        ):
            tasks.append(Task(student, stamp, False, result))
    return tasks


def refresh_grades(plan: GradingPlan, only: str | None = None) -> list[StudentGrade]:
    """Applies due dates and the latest marks, to the gradebook and to the feedback."""
    standings = standings_of(plan, only)
    with gradebook.open_gradebook(plan.course) as book:
        entries = gradebook.read_entries(book, plan.name, only)
        for standing in standings:
            if standing.student_id in entries and not standing.pending:
                entry = entries[standing.student_id]
                gradebook.save_lateness(book, entry, standing.submitted_at, standing.late_penalty)
    write_feedback(plan, standings)
    return standings


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_parallel(
    plan: GradingPlan, tasks: list[Task], kernels: Launcher, jobs: int
) -> Generator[tuple[str, Result], None, None]:
    pool = ProcessPoolExecutor(
        min(jobs, len(tasks)),
        multiprocessing.get_context("fork" if FORKING_IS_SAFE else "spawn"),
        initializer=start_worker,
        initargs=(plan.course, plan.name, kernels),
    )
    try:
        for future in as_completed(pool.submit(work, task) for task in tasks):
            yield future.result()
    except BrokenProcessPool:
        raise RefcellError("A worker was killed. What is graded is kept; run this again.") from None
    finally:
        pool.shutdown(cancel_futures=True)
