"""Walks every declared exercise. `-k two_groups` or `-k hw_cats` picks out one file."""

from functools import cache
from pathlib import Path

import pytest

from exercise_complaints import complaints, mistakes_as_cells
from refcell.checking.key import Key
from refcell.errors import RefcellError
from refcell.exercises.data import load
from refcell.exercises.draw import seed_for
from refcell.exercises.exercise_set import (
    assignment_files,
    chapter_files,
    read_assignment,
    read_chapter,
)
from refcell.silence import backstage

ROOT = Path(__file__).parents[2]
STUDENTS = ("ada", "s0042")


@cache
def keys(path):
    """A chapter's key, or an assignment's for some fixed draws."""
    if path in chapter_files(ROOT):
        return {"": Key(read_chapter(ROOT, path))}
    exercise_set = read_assignment(ROOT, path.stem.replace("_", "-"))
    data = {name: load(name, ROOT) for name in exercise_set.assignment.samples}
    return {
        f"draw {who}: ": Key(
            exercise_set,
            exercise_set.assignment.draw(data, seed_for("course", exercise_set.name, who)),
        )
        for who in STUDENTS
    }


def declared():
    for path in [*chapter_files(ROOT), *assignment_files(ROOT).values()]:
        try:
            names = list(next(iter(keys(path).values())).exercise_set.exercises)
        except RefcellError:
            names = ["unreadable"]  # fails alone, with its cause, and the other files still run
        yield from (pytest.param(path, name, id=f"{path.stem}-{name}") for name in names)


@pytest.mark.parametrize(("path", "name"), list(declared()))
def test_exercise(path, name):
    found = []
    try:
        for draw, key in keys(path).items():
            with backstage():
                said = [*complaints(key, name), *mistakes_as_cells(key, key.exercise(name))]
            found += [f"{draw}{complaint}" for complaint in said]
    except RefcellError as error:
        found.append(str(error))
    if found:
        pytest.fail("\n- ".join([f"{path.name}, exercise {name}:", *found]), pytrace=False)


def test_ids_are_unique_across_chapters():
    names = [name for path in chapter_files(ROOT) for name in keys(path)[""].exercise_set.exercises]
    assert names
    assert sorted({name for name in names if names.count(name) > 1}) == []
