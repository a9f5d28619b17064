"""Writes what grading logs to a file in the course."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

from refcell.course.folder import Course
from refcell.errors import log


@contextmanager
def logging_to_file(course: Course, subject: str) -> Iterator[None]:
    """Sends refcell's log to the course's log file inside the block, labelling each entry with
    `subject`.

    The file is opened only if something is logged. Each entry is written in one call, so several
    worker processes can share the file.
    """
    handler = logging.FileHandler(course.log, encoding="utf-8", errors="replace", delay=True)
    layout = "%(asctime)s %(levelname)s %(subject)s: %(message)s"
    handler.setFormatter(logging.Formatter(layout, defaults={"subject": subject}))
    handlers, level = log.handlers, log.level
    log.handlers = [*(each for each in handlers if type(each) is not type(handler)), handler]
    log.setLevel(logging.INFO)
    try:
        with closing(handler):
            yield
    finally:
        log.handlers = handlers
        log.setLevel(level)
