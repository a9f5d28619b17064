"""Random harmless edits to a right notebook never move its score."""

import random

from courses import AUTO_MAX, TINY, duplicate, hand_in, new_cell, right_notebook
from refcell.course.batch import grade

NOTEBOOKS = 60
SCRATCH = ["cats.head()", "x = 1", "1 / 0", "print('so far so good')", "not python at all", ""]


def duplicate_a_cell(rng, cells, given):
    at = rng.randrange(len(cells))
    cells.insert(at, duplicate(cells[at]))


def paste_a_given_cell_elsewhere(rng, cells, given):
    cells.insert(rng.randrange(len(cells) + 1), duplicate(rng.choice(given)))


def delete_a_given_cell(rng, cells, given):
    source = rng.choice(given)["source"]
    cells[:] = [cell for cell in cells if cell["source"] != source]


def retype_a_cell(rng, cells, given):
    at = rng.randrange(len(cells))
    cells[at] = new_cell(cells[at]["source"].replace('"', "'") + "\n", cells[at]["cell_type"])


def drop_metadata(rng, cells, given):
    for cell in cells:
        cell["metadata"] = {}
        cell.pop("id", None)


def add_a_scratch_cell(rng, cells, given):
    kind = rng.choice(["code", "markdown"])
    cells.insert(rng.randrange(len(cells) + 1), new_cell(rng.choice(SCRATCH), kind))


EDITS = [
    duplicate_a_cell,
    paste_a_given_cell_elsewhere,
    delete_a_given_cell,
    retype_a_cell,
    drop_metadata,
    add_a_scratch_cell,
]


def test_the_score_never_moves(course):
    for seed in range(NOTEBOOKS):
        rng, student = random.Random(seed), f"seed-{seed}"
        content = right_notebook(course, student)
        cells = content["cells"]
        given = [duplicate(cell) for cell in cells if not cell["metadata"]["editable"]]
        for edit in rng.choices(EDITS, k=rng.randint(1, 12)):
            edit(rng, cells, given)
        hand_in(course, student, content, rng.choice([None, "Copy of hw.ipynb", "a/b/final.ipynb"]))
    grades = grade(course, TINY).grades
    assert len(grades) == NOTEBOOKS
    assert [
        (each.student_id, each.auto_score, each.notes)
        for each in grades
        if (each.auto_score, each.status, each.unmarked) != (AUTO_MAX, "graded", ["explanation"])
    ] == []
