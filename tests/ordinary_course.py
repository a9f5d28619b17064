"""An ordinary nbgrader assignment of two notebooks, and ways to answer it."""

import json

from courses import hand_in, new_cell, position
from lms_files import saved
from refcell.course.assignment import CourseAssignment
from refcell.course.grades import student_grades
from refcell.notebook.template import dumps, notebook_json

WEEK = "week1"
FLAGS = {
    "read-only": ["locked"],
    "answer": ["solution"],
    "test": ["grade", "locked"],
    "written": ["grade", "solution"],
    "task": ["task", "locked"],
}


def cell(sort, id, source, points=None, kind="code"):
    flags = {name: name in FLAGS[sort] for name in ("grade", "solution", "locked", "task")}
    flags |= {"schema_version": 3, "grade_id": id} | ({} if points is None else {"points": points})
    return new_cell(source, kind) | {"metadata": {"nbgrader": flags}}


def text(source):
    return new_cell(source, "markdown")


def solution(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


DOUBLE = "def double(x):\n    return 2 * x"
TOTAL = "total = sum(numbers)\nopen('total.txt', 'w').write(str(total))"
# The id q-1 is in both, and the second reads a file that the first writes.
SOURCES = {
    "first": [
        cell("read-only", "load", "numbers = list(map(int, open('data/numbers.txt')))"),
        text("## Doubling (3 points)\n\nWrite `double`."),
        cell("answer", "double", solution(DOUBLE)),
        cell("test", "q-1", f"assert double(1) == 2\n{hidden('assert double(617) == 1234')}", 1),
        cell("test", "partial", "(double(0) == 0) + (double(-1) == -2) + 0.0", 2),
        text("## Adding\n\nAdd the numbers, and save the total."),
        cell("answer", "total", solution(TOTAL)),
        cell("test", "q-2", "assert total == 6", 1),
        text("## Why\n\nSay why doubling is linear."),
        cell("written", "why", "Because it keeps sums.", 2, "markdown"),
    ],
    "second": [
        text("## Reading back\n\nRead the total again."),
        cell("answer", "again", solution("again = int(open('total.txt').read())")),
        cell("test", "q-1", "assert again == 6", 1),
        cell(
            "task",
            "style",
            "## Style\n\nBe tidy.\nBEGIN MARK SCHEME\nTwo for names.\nEND MARK SCHEME",
            3,
            "markdown",
        ),
    ],
}
RIGHT = {
    "first": {"double": DOUBLE, "total": TOTAL, "why": "A simulated answer."},
    "second": {"again": "again = int(open('total.txt').read())"},
}
TESTS = {"first:q-1": 1, "first:partial": 2, "first:q-2": 1, "second:q-1": 1}


def write_source(root, name=WEEK, sources=SOURCES, **metadata):
    for notebook, cells in sources.items():
        numbered = [each | {"id": f"{notebook}-{at}"} for at, each in enumerate(cells)]
        content = notebook_json(numbered)
        content["metadata"] |= metadata
        saved(root / "source" / name / f"{notebook}.ipynb", dumps(content))
    saved(root / "source" / name / "data/numbers.txt", "1\n2\n3\n")


def answered(course, notebook, **changes):
    """The released notebook with the right answers, but for these."""
    content = json.loads((course.release(WEEK) / f"{notebook}.ipynb").read_text())
    for name, source in (RIGHT[notebook] | changes).items():
        if source is not None:
            content["cells"][position(content, name)]["source"] = source
    return content


def submit(course, student, first=None, second=None, **files):
    for name, content in {"first": first, "second": second}.items():
        hand_in(course, student, content or answered(course, name), f"{name}.ipynb", WEEK)
    for name, content in files.items():
        hand_in(course, student, content, name, WEEK)


def grades_of(course, name=WEEK):
    return {each.student_id: each for each in student_grades(CourseAssignment(course, name))}


def points_of(grade, parts=TESTS):
    return {part: grade.marks[part].points for part in parts}


def codes(messages):
    return {getattr(each, "message", each).code.partition(".")[2] for each in messages}
