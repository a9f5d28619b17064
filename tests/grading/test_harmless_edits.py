"""Random harmless edits to a right notebook never move its score."""

import random

from courses import AUTO_MAX, TINY, hand_in, right_notebook
from notebook_edits import HARMLESS, edit_at_random
from refcell.course.batch.grade import grade


def test_the_score_never_moves(course, pytestconfig):
    notebooks = 60 if pytestconfig.getoption("--thorough") else 20
    for seed in range(notebooks):
        rng, student = random.Random(seed), f"seed-{seed}"
        content = right_notebook(course, student)
        edit_at_random(rng, content["cells"], HARMLESS)
        hand_in(course, student, content, rng.choice([None, "Copy of hw.ipynb", "a/b/final.ipynb"]))
    grades = grade(course, TINY).grades
    assert len(grades) == notebooks
    assert [
        (each.student_id, each.auto_score, each.notes)
        for each in grades
        if (each.auto_score, each.status, each.unmarked) != (AUTO_MAX, "graded", ["explanation"])
    ] == []
