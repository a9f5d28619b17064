"""Grades one submission, without touching the gradebook."""

import gc
import json
import os
import signal
import threading
from dataclasses import dataclass
from multiprocessing import parent_process

from refcell.core.errors import RefcellError
from refcell.grading.course import Course
from refcell.grading.files import write_atomically
from refcell.grading.marking.freshness import ran_as_it_would_now
from refcell.grading.marking.judging import judge_run
from refcell.grading.marking.marked import formgrader_notebook
from refcell.grading.marking.result import Result
from refcell.grading.sandbox.launcher import Launcher
from refcell.grading.scheme import Scheme
from refcell.grading.submission.observe import failed_run
from refcell.grading.submission.run import Run, read_run, write_run
from refcell.grading.submission.runner import run_submission


@dataclass(frozen=True)
class Task:
    student: str
    stamp: str
    execute: bool  # False when the stored evidence only has to be judged again
    earlier: Result | None


def grade_one(scheme: Scheme, task: Task, launcher: Launcher) -> Result:
    place = scheme.course, scheme.name, task.student
    run, earlier = None if task.execute else read_run(*place), task.earlier
    try:
        if run is None or not ran_as_it_would_now(scheme, run, task.stamp):
            run, earlier = run_submission(scheme, task.student, task.stamp, launcher), None
            write_run(*place, run)
        return _judge(scheme, task.student, run, earlier)
    except RefcellError:
        raise  # about the course or the machine, so it would stop every submission
    except Exception as error:
        run = failed_run(scheme, task.stamp, f"refcell could not grade it: {error!r}.")
        write_run(*place, run)
        return _judge(scheme, task.student, run, None).model_copy(update={"retry": True})


def _judge(scheme: Scheme, student: str, run: Run, earlier: Result | None) -> Result:
    result = judge_run(scheme, run, earlier)
    notebook = json.dumps(formgrader_notebook(scheme, run, result))
    write_atomically(scheme.course.autograded(scheme.name, student), notebook)
    return result


_context: tuple[Scheme, Launcher]


def start_worker(course: Course, assignment: str, launcher: Launcher) -> None:
    global _context
    _context = Scheme.read(course, assignment), launcher
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    gc.freeze()  # or each full collection would walk, and copy, all that the libraries hold
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def work(task: Task) -> tuple[str, Result]:
    scheme, launcher = _context
    return task.student, grade_one(scheme, task, launcher)
