"""Intercepts Formgrader's replies. It relies on nbgrader's internals, so check it on an upgrade."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.server_extensions.formgrader import apihandlers as api
from nbgrader.server_extensions.formgrader import base, handlers

from refcell.course.folder import Course
from refcell.course.settings import SETTINGS_FILE

PAGE_BODY = '<div class="panel-body">'  # the first of these in a submission's page holds the work
# What each handler's reply holds, and the names of the arguments in its address.
_REPLIES: dict[type, tuple[str, ...]] = {
    handlers.SubmissionHandler: ("page",),
    api.SubmissionHandler: ("submissions", "assignment", "student"),
    api.SubmissionCollectionHandler: ("submissions", "assignment"),
    api.SubmittedNotebookCollectionHandler: ("submissions", "assignment"),
    api.StudentSubmissionCollectionHandler: ("submissions", "student"),
    api.StudentNotebookSubmissionCollectionHandler: ("submissions", "student", "assignment"),
    api.StudentHandler: ("students", "student"),
    api.StudentCollectionHandler: ("students",),
    api.CommentHandler: ("comments",),
    api.CommentCollectionHandler: ("comments",),
}


@dataclass
class FormgraderReply:
    """Holds a reply that Formgrader is about to send, with its assignment and student."""

    handler: Any
    course: Course
    holds: str  # as in _REPLIES, or "other"
    content: Any  # a page's HTML, or else JSON data
    assignment: str = ""
    student: str = ""


def intercept_replies(correct: Callable[[FormgraderReply], None]) -> None:
    """Makes Formgrader pass each HTTP reply about a refcell course to `correct`, which may edit it
    before it is sent. An error in `correct` is only logged.
    """

    def write(handler: Any, chunk: Any) -> None:
        try:
            if reply := _reply(handler, chunk):
                correct(reply)
                chunk = reply.content if reply.holds == "page" else json.dumps(reply.content)
        except Exception:
            handler.log.exception("refcell could not correct this page of Formgrader's.")
        super(base.BaseHandler, handler).write(chunk)

    base.BaseHandler.write = write


def _reply(handler: Any, chunk: Any) -> FormgraderReply | None:
    course = formgraders_course(handler)
    if handler.get_status() != 200 or not (course.root / SETTINGS_FILE).is_file():
        return None
    holds, *names = _REPLIES.get(type(handler), ["other"])
    if holds == "page":
        notebook = handler.gradebook.find_submission_notebook_by_id(handler.path_args[0])
        name = notebook.assignment.assignment.name
        return FormgraderReply(handler, course, holds, chunk, name, notebook.student.id)
    if not isinstance(handler, base.BaseApiHandler) or not isinstance(chunk, str):
        return None
    about = dict(zip(names, handler.path_args, strict=False))
    return FormgraderReply(handler, course, holds, json.loads(chunk), **about)


def formgraders_course(handler: Any) -> Course:
    return Course(Path(handler.settings["nbgrader_formgrader"].coursedir.root).resolve())
