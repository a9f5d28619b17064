"""Writes each student's feedback: one page that needs nothing else, not even a network."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pygments.formatters import HtmlFormatter

from refcell.core.worked import worked_solution
from refcell.grading.course import Course
from refcell.grading.files import write_atomically
from refcell.grading.marking.gradebook import open_gradebook, read_entries
from refcell.grading.marking.marked import marked_cells, student_notice
from refcell.grading.marking.result import Result
from refcell.grading.marking.standing import Standing
from refcell.grading.scheme import Scheme
from refcell.grading.submission.inert import code_html, markdown_html
from refcell.grading.submission.intake import NBGRADER_FILES
from refcell.grading.submission.run import read_run
from refcell.grading.templating import TEMPLATES
from refcell.learner.paper import digest


def section_name(reread: str) -> str:
    """`03-interactions#Centring` as "Chapter 3, Centring"."""
    chapter, _, section = reread.partition("#")
    if number := re.match(r"\d+", chapter):
        chapter = f"Chapter {int(number[0])}"
    return ", ".join(filter(None, [chapter, section]))


def refresh_feedback(course: Course, assignment: str, standings: Iterable[Standing]) -> None:
    write_feedback(Scheme.read(course, assignment), standings)


def write_feedback(scheme: Scheme, standings: Iterable[Standing]) -> None:
    """Rewrites the pages that would now read differently."""
    course = scheme.course
    with open_gradebook(course) as book:
        for standing in standings:
            student = standing.student_id
            if standing.pending or standing.status == "missing":
                continue
            result = read_entries(book, scheme.name, student)[student].result
            assert result
            path = course.feedback(scheme.name, student)
            shown = standing, result.stamp, result.scheme, scheme.settings.show_solutions
            first_line = f"<!DOCTYPE html><!-- {digest([repr(shown).encode()])} -->\n"
            if not path.exists() or _first_line(path) != first_line:
                write_atomically(path, first_line + _page(scheme, standing, result))
            for name in NBGRADER_FILES:  # release_feedback looks for them here
                original = course.submitted(scheme.name, student) / name
                if original.is_file() and not original.is_symlink():
                    write_atomically(path.with_name(name), original.read_bytes())


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8") as file:
        return file.readline()


def _page(scheme: Scheme, standing: Standing, result: Result) -> str:
    run = read_run(scheme.course, scheme.name, standing.student_id)
    return TEMPLATES.get_template("feedback.html").render(
        title=scheme.paper.assignment.title,
        standing=standing,
        failure=result.failure,
        cells=list(marked_cells(scheme, run, result)) if run and not run.failure else [],
        solutions=_solutions(scheme, result) if scheme.settings.show_solutions else {},
        notice=student_notice,
        section_name=section_name,
        markdown=markdown_html,
        code_colours=_code_colours(),
    )


@cache
def _code_colours() -> str:
    return "\n".join(HtmlFormatter().get_token_style_defs(".code"))


def _solutions(scheme: Scheme, result: Result) -> dict[str, str]:
    shown = {}
    for part, question in scheme.paper.questions.items():
        code = "" if question.written else code_html(worked_solution(scheme.unit, part))
        why = scheme.unit.exercises[part].why
        shown[part] = code + markdown_html(f"{result.parts[part].expected}\n\n{why}")
    return shown
