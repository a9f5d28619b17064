"""The homework assignments, and any id's draw of them."""

from functools import cache

from refcell.core.catalog import assignment_files, read_assignment
from refcell.core.content import bundled_content
from refcell.core.data import load
from refcell.core.draw import seed_for

ROOT = bundled_content()
ASSIGNMENTS = list(assignment_files(ROOT))


@cache
def unit_of(name):
    return read_assignment(ROOT, name)


@cache
def _data_of(name):
    return {each: load(each, ROOT) for each in unit_of(name).assignment.samples}


def draw_of(name, student_id):
    """With no id, the full data."""
    seed = None if student_id is None else seed_for("tests", name, student_id)
    return unit_of(name).assignment.draw(_data_of(name), seed)
