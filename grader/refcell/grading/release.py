"""Builds the students' copy of an assignment, and hands it to the exchange."""

import re
from pathlib import Path

from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseAssignment

from refcell.authoring.handout import write_homework_files, zip_folder
from refcell.authoring.homework import dumps, homework_notebook
from refcell.core.catalog import Unit, read_assignment
from refcell.core.errors import RefcellError, unknown
from refcell.core.evidence import capture
from refcell.core.exercise import parameters
from refcell.core.judge import Marker
from refcell.core.key import Key
from refcell.core.verdict import Status
from refcell.grading.course import Course
from refcell.grading.nbgrader_config import HAS_EXCHANGE, course_config, exchange_step
from refcell.grading.register import checksummed, register
from refcell.grading.settings import SETTINGS_FILE
from refcell.grading.source import paper_for, replacing, write_source
from refcell.learner.paper import Paper


def release(course: Course, assignment: str) -> Path:
    """Returns the zip for an LMS. A failure leaves any earlier release as it was."""
    unit = read_assignment(course.root, assignment)
    paper = paper_for(course, unit)
    _try_out(paper, unit)
    in_use = assignment in course.released() and course.submitters(assignment)
    if in_use and Paper.read(course.release(assignment)).draw_digest != paper.draw_digest:
        raise RefcellError(
            f"This release would change the students' numbers for {assignment}, and some have "
            "already submitted. Undo the change to the course name, data, samples or "
            "quantities, or copy the assignment's file under a new name and release that."
        )
    if not in_use:
        _require_earlier_parts(course, paper, unit)
    with replacing(course.release(assignment)) as folder:
        write_homework_files(folder, paper, unit)
        (folder / f"{assignment}.ipynb").write_text(dumps(checksummed(homework_notebook(paper))))
        write_source(course, paper, unit)
        register(course, paper)
    archive = course.handout(assignment)
    zip_folder(course.release(assignment), archive)
    if HAS_EXCHANGE:
        _send(course, assignment)
    return archive


def _require_earlier_parts(course: Course, paper: Paper, unit: Unit) -> None:
    for part in paper.questions:
        for earlier in parameters(unit.exercises[part].solve):
            if earlier in unit.exercises and earlier not in paper.questions:
                raise RefcellError(
                    f"{course.root / SETTINGS_FILE}: {part} builds on {earlier}, which is dropped. "
                    f"Drop both, or keep {earlier} with 0 points."
                )


def _try_out(paper: Paper, unit: Unit) -> None:
    """Each reference solution must run, and pass its own check."""
    for question in paper.questions.values():
        prose = re.sub(r"\$[^$]*\$|`[^`]*`", "", question.prompt)  # maths and code have braces too
        for name in set(re.findall(r"\{(\w+)\}", prose)) - paper.assignment.quantities.keys():
            problem = unknown("quantity", name, paper.assignment.quantities)
            raise RefcellError(f"{unit.path}, exercise {question.id}: {problem}")
    for student in ("trial-1", "trial-2"):
        try:
            key = Key(unit, paper.draw(student))
        except RefcellError as error:
            raise RefcellError(f"{unit.path}: {error}") from None
        marker = Marker(key)
        for part, question in paper.questions.items():
            answer = key.answer(part)
            if not question.written:
                verdict = marker.judge(part, {part: capture(answer)})
                if verdict.status is not Status.RIGHT:
                    raise RefcellError(
                        f"{unit.path}, exercise {part}: its own answer fails its check. "
                        f"{verdict.message}"
                    )


def _send(course: Course, assignment: str) -> None:
    config = course_config(course)
    config.CourseDirectory.assignment_id = assignment
    config.ExchangeReleaseAssignment.force = True
    try:
        exchange_step(ExchangeReleaseAssignment, config).start()
    except (ExchangeError, OSError) as error:
        raise RefcellError(f"The zip is built, but {course.exchange} refused it: {error}") from None
