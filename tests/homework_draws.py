"""The homework assignments, and any id's draw of them."""

from functools import cache

from refcell.exercises.content import bundled_content
from refcell.exercises.data import load
from refcell.exercises.draw import seed_for
from refcell.exercises.exercise_set import assignment_files, read_assignment

ROOT = bundled_content()
ASSIGNMENTS = list(assignment_files(ROOT))


@cache
def exercises_of(name):
    return read_assignment(ROOT, name)


@cache
def _data_of(name):
    return {each: load(each, ROOT) for each in exercises_of(name).assignment.samples}


def draw_of(name, student_id):
    """With no id, the full data."""
    seed = None if student_id is None else seed_for("tests", name, student_id)
    return exercises_of(name).assignment.draw(_data_of(name), seed)
