"""Times refcell against stock nbgrader on an ordinary nbgrader assignment. Use an idle machine.

The assignment imports pandas and statsmodels, reads a data file and has hidden tests. The class is
simulated: each notebook differs, and about half have a wrong or missing answer.

python benchmarks/ordinary.py                 200 students, both ways
python benchmarks/ordinary.py --only ours     refcell, and the cells alone
"""

import os
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any

import click
import nbformat
from grade import NBGRADER, REFCELL, compare, compare_with_floor, copy, prepare, scores, show, timed

from refcell.course.folder import Course
from refcell.exercises.content import bundled_content

NAME = "regression"
SET_UP = """\
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

cats = pd.read_csv("cats.csv")
cats.head()"""
# Each question has an id, its text, the solution, a wrong answer, a visible test and a hidden one.
QUESTIONS = [
    (
        "means",
        "Find the mean heart weight of each sex.",
        'means = cats.groupby("Sex")["Hwt"].mean()\nmeans',
        'means = cats.groupby("Sex")["Hwt"].median()\nmeans',
        "assert len(means) == 2",
        'assert np.isclose(means["F"], 9.2021, atol=1e-3)',
    ),
    (
        "parallel",
        "Fit parallel lines for heart weight on body weight.",
        'parallel = smf.ols("Hwt ~ Bwt + Sex", cats).fit()\nparallel.summary()',
        'parallel = smf.ols("Hwt ~ Bwt", cats).fit()\nparallel.summary()',
        "assert parallel.nobs == 144",
        'assert np.isclose(parallel.params["Bwt"], 4.0758, atol=1e-3)',
    ),
    (
        "separate",
        "Fit a line for each sex.",
        'separate = smf.ols("Hwt ~ Bwt * Sex", cats).fit()\nseparate.summary()',
        'separate = smf.ols("Hwt ~ Bwt:Sex", cats).fit()\nseparate.summary()',
        "assert separate.nobs == 144",
        "assert separate.df_model == 3",
    ),
    (
        "prediction",
        "Predict the heart weight of a male of 3 kg.",
        'prediction = separate.predict(pd.DataFrame({"Bwt": [3], "Sex": ["M"]}))[0]',
        'prediction = 3 * separate.params["Bwt"]',
        "assert prediction > 0",
        "assert np.isclose(prediction, 11.754, atol=1e-2)",
    ),
]


def cell(source: str, id: str, *flags: str, points: int | None = None, code: bool = True) -> Any:
    marked = {name: name in flags for name in ("grade", "solution", "locked", "task")}
    metadata = {"schema_version": 3, "grade_id": id, **marked}
    metadata |= {} if points is None else {"points": points}
    new = nbformat.v4.new_code_cell if code else nbformat.v4.new_markdown_cell
    return new(source, metadata={"nbgrader": metadata})


def write_assignment(folder: Path) -> None:
    cells = [cell(SET_UP, "set-up", "locked")]
    for id, question, solution, _, visible, hidden in QUESTIONS:
        test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells += [
            nbformat.v4.new_markdown_cell(f"## {id.title()}\n\n{question}"),
            cell(solution, id, "solution"),
            cell(test, f"test-{id}", "grade", "locked", points=2),
        ]
    cells.append(nbformat.v4.new_markdown_cell("## Explain\n\nDo the slopes differ?"))
    cells.append(cell("They do.", "explain", "grade", "solution", points=2, code=False))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    folder.mkdir(parents=True)
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / f"{NAME}.ipynb")
    shutil.copy(bundled_content() / "datasets/cats.csv", folder)


def submit_class(root: Path, students: int) -> None:
    names = ["perfect", "blank", *(f"simulated-{number:04}" for number in range(2, students))]
    for number, student in enumerate(names):
        chance = random.Random(number)
        weights = {"perfect": [1, 0, 0], "blank": [0, 0, 1]}.get(student, [85, 10, 5])
        folder = shutil.copytree(root / "release" / NAME, root / "submitted" / student / NAME)
        answers = {"explain": f"A simulated answer, number {number}."}
        for id, _, right, wrong, _, _ in QUESTIONS:
            if typed := chance.choices([right, wrong, ""], weights)[0]:
                answers[id] = f"# {student}\n{typed}"
        notebook = nbformat.read(folder / f"{NAME}.ipynb", 4)
        for each in notebook.cells:
            each.source = answers.get(
                each.metadata.get("nbgrader", {}).get("grade_id"), each.source
            )
        nbformat.write(notebook, folder / f"{NAME}.ipynb")


@click.command(help=__doc__)
@click.option("--students", type=click.IntRange(3), default=200)
@click.option("--only", type=click.Choice(["ours"]))
def main(students: int, only: str | None) -> None:
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        stock, ungraded = Path(folder, "stock"), Path(folder, "ungraded")
        write_assignment(stock / "source" / NAME)
        timed(stock, [*NBGRADER, "generate_assignment", NAME])
        submit_class(stock, students)
        timed(shutil.copytree(stock, ungraded), [*REFCELL, "init", "."])
        course = Course.around(ungraded)
        ours = copy(course, "ours")
        print(f"{students} submissions of an ordinary assignment, on {os.cpu_count()} cores")
        our_cost = timed(ours, [*REFCELL, "grade", NAME])
        show("refcell grade", our_cost, students)
        show("  again, with nothing new", timed(ours, [*REFCELL, "grade", NAME]), 1)
        show("  refcell status", timed(ours, [*REFCELL, "status"]), 1)
        compare_with_floor(course, NAME, our_cost)
        if not only:
            cost = timed(stock, [*NBGRADER, "autograde", NAME])
            cost += timed(stock, [*NBGRADER, "generate_feedback", NAME])
            show("stock nbgrader", cost, students)
            compare(our_cost, cost, scores(stock) == scores(ours))
            earned = [points for _, _, points in scores(ours) if points is not None]
            print(f"  of {len(earned)} tests, {earned.count(0)} failed")


if __name__ == "__main__":
    main()
