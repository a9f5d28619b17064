"""Shares tasks between worker processes, one for each core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from refcell.course.batch.tasks import Task
from refcell.course.batch.worker import Worker
from refcell.errors import RefcellError
from refcell.grading.result import Result

_worker: Worker  # in each worker process


def in_parallel(
    worker: Worker, tasks: list[Task], jobs: int | None, fork: bool
) -> Generator[tuple[str, Result], None, None]:
    """Grades the tasks in several processes, and yields each student's id and result when ready.

    With `fork`, the processes start as copies of this one, so they need not load libraries again.
    """
    pool = ProcessPoolExecutor(
        min(jobs or _cores(), len(tasks)),
        multiprocessing.get_context("fork" if fork else "spawn"),
        initializer=_start,
        initargs=(worker,),
    )
    try:
        for future in as_completed(pool.submit(_do, task) for task in tasks):
            yield future.result()
    except BrokenProcessPool:
        raise RefcellError("A worker was killed. What is graded is kept; run this again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start(worker: Worker) -> None:
    global _worker
    _worker = worker
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    gc.freeze()  # or each full collection would walk, and copy, all that the libraries hold
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(task: Task) -> tuple[str, Result]:
    return task.student.id, _worker.do(task)
