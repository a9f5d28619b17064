"""Grades one submission, without touching the gradebook."""

import gc
import json
import os
import signal
import threading
from dataclasses import dataclass
from multiprocessing import parent_process

from refcell.course.folder import Course
from refcell.errors import RefcellError
from refcell.files import write_atomically
from refcell.grading.freshness import ran_as_it_would_now
from refcell.grading.judging import judge_run
from refcell.grading.plan import GradingPlan
from refcell.grading.record_run import failed_run
from refcell.grading.result import Result
from refcell.grading.run import Run, read_run, write_run
from refcell.grading.runner import run_submission
from refcell.reports.marked_notebook import formgrader_notebook
from refcell.sandbox.launcher import Launcher


@dataclass(frozen=True)
class Task:
    student: str
    stamp: str
    execute: bool  # False when the stored evidence only has to be judged again
    earlier: Result | None


def grade_one(plan: GradingPlan, task: Task, launcher: Launcher) -> Result:
    place = plan.course, plan.name, task.student
    run, earlier = None if task.execute else read_run(*place), task.earlier
    try:
        if run is None or not ran_as_it_would_now(plan, run, task.stamp):
            run, earlier = run_submission(plan, task.student, task.stamp, launcher), None
            write_run(*place, run)
        return _judge(plan, task.student, run, earlier)
    except RefcellError:
        raise  # about the course or the machine, so it would stop every submission
    except Exception as error:
        run = failed_run(plan, task.stamp, f"refcell could not grade it: {error!r}.")
        write_run(*place, run)
        return _judge(plan, task.student, run, None).model_copy(update={"retry": True})


def _judge(plan: GradingPlan, student: str, run: Run, earlier: Result | None) -> Result:
    result = judge_run(plan, run, earlier)
    notebook = json.dumps(formgrader_notebook(plan, run, result))
    write_atomically(plan.course.autograded(plan.name, student), notebook)
    return result


_context: tuple[GradingPlan, Launcher]


def start_worker(course: Course, assignment: str, launcher: Launcher) -> None:
    global _context
    _context = GradingPlan.read(course, assignment), launcher
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    gc.freeze()  # or each full collection would walk, and copy, all that the libraries hold
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def work(task: Task) -> tuple[str, Result]:
    plan, launcher = _context
    return task.student, grade_one(plan, task, launcher)
