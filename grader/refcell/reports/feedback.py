"""Writes each student's feedback: one page that needs nothing else, not even a network."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pygments.formatters import HtmlFormatter

from refcell.course.folder import Course
from refcell.course.grades import StudentGrade
from refcell.exercises.solution_code import worked_solution
from refcell.files import digest, write_atomically
from refcell.gradebook.store import open_gradebook, read_entries
from refcell.grading.intake import NBGRADER_FILES
from refcell.grading.plan import GradingPlan
from refcell.grading.result import Result
from refcell.grading.run import read_run
from refcell.grading.sanitise import code_html, markdown_html
from refcell.reports.marked_notebook import marked_cells, student_notice
from refcell.reports.templating import TEMPLATES


def section_name(reread: str) -> str:
    """`03-interactions#Centring` as "Chapter 3, Centring"."""
    chapter, _, section = reread.partition("#")
    if number := re.match(r"\d+", chapter):
        chapter = f"Chapter {int(number[0])}"
    return ", ".join(filter(None, [chapter, section]))


def refresh_feedback(course: Course, assignment: str, standings: Iterable[StudentGrade]) -> None:
    write_feedback(GradingPlan.read(course, assignment), standings)


def write_feedback(plan: GradingPlan, standings: Iterable[StudentGrade]) -> None:
    """Rewrites the pages that would now read differently."""
    course = plan.course
    with open_gradebook(course) as book:
        for standing in standings:
            student = standing.student_id
            if standing.pending or standing.status == "missing":
                continue
            result = read_entries(book, plan.name, student)[student].result
            assert result
            path = course.feedback(plan.name, student)
            shown = standing, result.stamp, result.plan, plan.settings.show_solutions
            first_line = f"<!DOCTYPE html><!-- {digest([repr(shown).encode()])} -->\n"
            if not path.exists() or _first_line(path) != first_line:
                write_atomically(path, first_line + _page(plan, standing, result))
            for name in NBGRADER_FILES:  # release_feedback looks for them here
                original = course.submitted(plan.name, student) / name
                if original.is_file() and not original.is_symlink():
                    write_atomically(path.with_name(name), original.read_bytes())


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8") as file:
        return file.readline()


def _page(plan: GradingPlan, standing: StudentGrade, result: Result) -> str:
    run = read_run(plan.course, plan.name, standing.student_id)
    return TEMPLATES.get_template("feedback.html").render(
        title=plan.paper.assignment.title,
        standing=standing,
        failure=result.failure,
        cells=list(marked_cells(plan, run, result)) if run and not run.failure else [],
        solutions=_solutions(plan, result) if plan.settings.show_solutions else {},
        notice=student_notice,
        section_name=section_name,
        markdown=markdown_html,
        code_colours=_code_colours(),
    )


@cache
def _code_colours() -> str:
    return "\n".join(HtmlFormatter().get_token_style_defs(".code"))


def _solutions(plan: GradingPlan, result: Result) -> dict[str, str]:
    shown = {}
    for part, question in plan.paper.questions.items():
        code = "" if question.written else code_html(worked_solution(plan.exercise_set, part))
        why = plan.exercise_set.exercises[part].why
        shown[part] = code + markdown_html(f"{result.parts[part].expected}\n\n{why}")
    return shown
