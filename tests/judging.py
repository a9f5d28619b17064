"""Small exercises, made on the spot."""

from pathlib import Path

from refcell.answers.capture import capture
from refcell.checking.checker import Checker
from refcell.checking.key import Key
from refcell.exercises.declaration import exercise
from refcell.exercises.exercise_set import ExerciseSet, read_chapter

ROOT = Path(__file__).parents[1]
HEADER = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from refcell import Count, Either, Interval, Mistake, Model, Number, Plot, Values, exercise
"""


def checker_for(kind, right, **options):
    """A marker of one exercise, called `part`."""

    @exercise(kind, "A part", **options)
    def part():
        return right

    return Checker(Key(ExerciseSet("unit", ROOT, Path(__file__), "", {"part": part}, None)))


def verdict_on(kind, right, answer, **options):
    return checker_for(kind, right, **options).judge("part", {"part": capture(answer)})


def key_from(folder, source, header=HEADER):
    """The key of a solutions file, over the real data sets."""
    path = folder / "chapter.py"
    path.write_text(header + source, encoding="utf-8")
    return Key(read_chapter(ROOT, path))


def judge_last(key, **answers):
    evidence = {name: capture(answer) for name, answer in answers.items()}
    return Checker(key).judge(list(answers)[-1], evidence)
