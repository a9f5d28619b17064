"""Collects from nbgrader's exchange, and returns feedback to it."""

import glob
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from refcell.course.folder import Course
from refcell.course.nbgrader_config import course_config, exchange_step
from refcell.errors import RefcellError
from refcell.files import write_atomically
from refcell.lms.archive import STUDENT_LIMIT, Unplaced, list_folder
from refcell.lms.person import Person
from refcell.lms.submission import Download, Submission


class _Inbound(ExchangeCollect):
    """nbgrader finds each student's latest folder. Its copying would follow links, and delete."""

    download: Download

    def _path_to_record(self, path: str) -> dict[str, Any]:
        try:
            record: dict[str, Any] = super()._path_to_record(path)
        except (ValueError, OverflowError):
            self.download.unplaced.append(Unplaced(Path(path).name, "its name has no time in it"))
            return {"username": "", "timestamp": datetime.min}
        return record

    def copy_files(self) -> None:
        for record in sorted(self.src_records, key=lambda record: record["username"]):
            if record["username"]:
                try:
                    self._take(Path(self.inbound_path, record["filename"]), record)
                except (RefcellError, OSError) as error:
                    self.download.unplaced.append(Unplaced(record["filename"], str(error)))

    def _take(self, folder: Path, record: dict[str, Any]) -> None:
        if folder.is_symlink() or not folder.is_dir():
            raise RefcellError("it is not a folder")
        listing, student = list_folder(folder, STUDENT_LIMIT), record["username"]
        self.download.unplaced += [
            Unplaced(f"{folder.name}/{each.file}", each.reason) for each in listing.refused
        ]
        files = [file for file in listing.files if file.origin != "timestamp.txt"]
        if not files:
            raise RefcellError("there is nothing in it")
        time = record["timestamp"].replace(tzinfo=UTC)
        self.download.submissions.append(
            Submission(Person(ids={"login": student}), files, time=time)
        )
        with suppress(KeyError):  # the owner has no name on this machine
            if (owner := folder.owner()) not in (student, folder.parent.owner()):
                self.download.notes.append(f"{student}'s submission was made by {owner}.")


def read_inbound(course: Course, assignment: str) -> Download:
    if glob.escape(str(course.exchange)) != str(course.exchange):
        raise RefcellError(f"nbgrader cannot use {course.exchange}: its path has *, ? or [ in it.")
    inbound = _made(_Inbound, course, assignment)
    inbound.download, inbound.before_duedate = Download("exchange"), False
    try:
        inbound.start()
    except ExchangeError as error:
        raise RefcellError(f"Cannot collect from the exchange. {error}") from None
    download: Download = inbound.download
    return download


def send_feedback(course: Course, assignment: str, secrets: Mapping[str, str]) -> None:
    """The student's tools look for a page under the name of each notebook that they sent."""
    outbound = _made(ExchangeReleaseFeedback, course, assignment)
    try:
        outbound.init_dest()
        for student, secret in secrets.items():
            page = course.feedback(assignment, student).read_bytes()
            for notebook in course.submitted(assignment, student).glob("*.ipynb"):
                name = notebook_hash(secret=secret, notebook_id=notebook.stem)
                path = Path(outbound.dest_path, f"{name}.html")
                write_atomically(path, page)
                path.chmod(0o644)  # the folder cannot be listed, and the name is the password
    except (ExchangeError, OSError) as error:
        raise RefcellError(f"{course.exchange} refused the feedback: {error}") from None


def _made(action: type, course: Course, assignment: str) -> Any:
    config = course_config(course)
    config.CourseDirectory.assignment_id = assignment
    return exchange_step(action, config)
