"""Grades an assignment: workers execute and judge, and this process alone writes the gradebook."""

import multiprocessing
import os
from collections.abc import Callable, Generator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass

from refcell.core.errors import RefcellError
from refcell.grading.confinement import readable_by_students
from refcell.grading.course import Course
from refcell.grading.marking import gradebook
from refcell.grading.marking.freshness import is_current, ran_as_it_would_now, stamp_of
from refcell.grading.marking.result import Result
from refcell.grading.marking.standing import Standing, standings_of
from refcell.grading.outputs.feedback import write_feedback
from refcell.grading.sandbox.launcher import FORKING_IS_SAFE, Launcher, launcher
from refcell.grading.scheme import Scheme
from refcell.grading.worker import Task, start_worker, work


@dataclass(frozen=True)
class Graded:
    standings: list[Standing]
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
    scheme = Scheme.read(course, assignment)
    keep_registered(scheme)
    tasks = tasks_for(scheme, course.submitters(assignment), force)
    executed = sum(task.execute for task in tasks)
    if tasks:
        progress(0, len(tasks))
        readable = readable_by_students(course, unconfined)
        with (
            launcher(readable, fork=FORKING_IS_SAFE and executed > 0) as kernels,
            closing(_in_parallel(scheme, tasks, kernels, jobs or _cores())) as results,
            gradebook.open_gradebook(course) as book,
        ):
            for done, (student, result) in enumerate(results, 1):
                gradebook.save_result(book, scheme, student, result)
                progress(done, len(tasks))
    return Graded(settle(scheme), executed, len(tasks) - executed)


def keep_registered(scheme: Scheme) -> None:
    """Brings the gradebook's parts and points into line with the settings."""
    wanted = {
        slot.name: slot.points
        for slot in scheme.slots.values()
        if slot.metadata["nbgrader"]["grade"]
    }
    with gradebook.open_gradebook(scheme.course) as book:
        registered = gradebook.registered_points(book, scheme.name)
    if registered != wanted:
        from refcell.grading.register import register  # nbgrader takes seconds to import

        register(scheme.course, scheme.paper)


def tasks_for(scheme: Scheme, students: list[str], force: bool) -> list[Task]:
    course, tasks = scheme.course, []
    with gradebook.open_gradebook(course) as book:
        entries = gradebook.read_entries(
            book, scheme.name, students[0] if len(students) == 1 else None
        )
    for student in students:
        stamp = stamp_of(scheme, student)
        result = entries[student].result if student in entries else None
        if force or not result or not ran_as_it_would_now(scheme, result, stamp) or result.retry:
            tasks.append(Task(student, stamp, True, None))
        elif not is_current(scheme, result, stamp) or not (
            course.autograded(scheme.name, student).exists()
            and course.records(scheme.name, student).joinpath("run.json").exists()
        ):
            tasks.append(Task(student, stamp, False, result))
    return tasks


def settle(scheme: Scheme, only: str | None = None) -> list[Standing]:
    """Applies due dates and the latest marks, to the gradebook and to the feedback."""
    standings = standings_of(scheme, only)
    with gradebook.open_gradebook(scheme.course) as book:
        entries = gradebook.read_entries(book, scheme.name, only)
        for standing in standings:
            if standing.student_id in entries and not standing.pending:
                entry = entries[standing.student_id]
                gradebook.save_lateness(book, entry, standing.submitted_at, standing.late_penalty)
    write_feedback(scheme, standings)
    return standings


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_parallel(
    scheme: Scheme, tasks: list[Task], kernels: Launcher, jobs: int
) -> Generator[tuple[str, Result], None, None]:
    pool = ProcessPoolExecutor(
        min(jobs, len(tasks)),
        multiprocessing.get_context("fork" if FORKING_IS_SAFE else "spawn"),
        initializer=start_worker,
        initargs=(scheme.course, scheme.name, kernels),
    )
    try:
        for future in as_completed(pool.submit(work, task) for task in tasks):
            yield future.result()
    except BrokenProcessPool:
        raise RefcellError("A worker was killed. What is graded is kept; run this again.") from None
    finally:
        pool.shutdown(cancel_futures=True)
