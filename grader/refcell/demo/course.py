"""Makes a demo course, whose simulated class submits through nbgrader's exchange."""

import tempfile
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path

from nbgrader.exchange.default import ExchangeSubmit

from refcell.course.assignment import CourseAssignment
from refcell.course.folder import Course
from refcell.course.nbgrader_config import HAS_EXCHANGE, course_config, exchange_step
from refcell.course.release.homework import release
from refcell.course.setup.init import init_course
from refcell.course.submissions.collect import collect
from refcell.demo.accidents import add_accident
from refcell.demo.students import simulate_class
from refcell.exercises.content import bundled_content
from refcell.exercises.exercise_set import read_assignment
from refcell.files import write_atomically
from refcell.notebook.template import ID_CELL, dumps, homework_notebook

_NAME_ERROR = {"output_type": "error", "ename": "NameError", "evalue": "", "traceback": []}


def free_folder() -> Path:
    """Returns an unused folder name for a demo, so that an earlier demo and its marks are kept."""
    names = (f"refcell-demo-{number}" if number > 1 else "refcell-demo" for number in count(1))
    return next(Path(name) for name in names if not Path(name).exists())


def demo_course(folder: Path, assignment: str) -> Course:
    read_assignment(bundled_content(), assignment)  # a mistyped name leaves no folder behind
    course = init_course(folder, name="demo")  # the same draws in any folder
    release(course, assignment, trial_seconds=0)  # refcell's own tests have tried it at length
    return course


def submit_class(
    course: Course,
    assignment: str,
    size: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
    with_reviews: bool = False,
) -> None:
    """Submits and collects the work of `size` simulated students.

    With `with_reviews`, a few notebooks get a mishap, such as a wrong id, for a marker to review.
    """
    plan = CourseAssignment(course, assignment).plan
    for done, student in enumerate(simulate_class(plan.exercise_set, size, plan.released.draw), 1):
        typed = {ID_CELL: f'student_id = "{student.id}"', **student.answers}
        notebook = homework_notebook(plan.released, typed)
        for cell in notebook["cells"]:
            if cell["metadata"]["nbgrader"]["grade_id"] in student.mistyped:
                cell["outputs"] = [_NAME_ERROR]  # as the student would have saved it
        if with_reviews:
            add_accident(notebook, done, plan.exercise_set)
        submit(course, assignment, student.id, notebook)
        progress(done, size)
    if HAS_EXCHANGE:
        collect(course, assignment)


def submit(course: Course, assignment: str, student: str, notebook: Mapping[str, object]) -> None:
    if not HAS_EXCHANGE:
        handed_in = course.submitted(assignment, student) / f"{assignment}.ipynb"
        return write_atomically(handed_in, dumps(notebook))
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, assignment, f"{assignment}.ipynb")
        path.parent.mkdir()
        path.write_text(dumps(notebook))
        config = course_config(course)
        config.CourseDirectory.assignment_id = assignment
        config.Exchange.assignment_dir = home
        config.Exchange.cache = str(Path(home, "cache"))
        config.CourseDirectory.student_id = student
        exchange_step(ExchangeSubmit, config).start()
