"""Grades homework that was really run and saved, with Colab's libraries and with the grader's.

python benchmarks/elsewhere.py                 the six hand-outs, then 40 simulated students each
python benchmarks/elsewhere.py --students 0    the hand-outs alone

It fails unless each hand-out, done rightly with older idioms, earns full marks with no review, and
under 5% of the simulated students go to review. uv installs the older libraries in a temporary
folder.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import click

from refcell.course.assignment import CourseAssignment
from refcell.course.batch.grade import grade
from refcell.course.folder import Course
from refcell.course.release.homework import release
from refcell.course.setup.init import init_course
from refcell.demo.students import simulate_class
from refcell.exercises.content import assignment_files
from refcell.files import write_atomically
from refcell.gradebook.student_grade import StudentGrade
from refcell.notebook.template import ID_CELL, dumps, homework_notebook

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from student_kernel import student_kernel  # noqa: E402

# pandas, numpy, statsmodels and IPython are Colab's of August 2026. The rest are of their time.
COLAB = [
    *("pandas==2.2.*", "numpy==2.1.*", "statsmodels==0.14.*", "ipython==7.34.*"),
    *("ipykernel==6.17.*", "matplotlib==3.10.*", "scipy==1.16.*", "seaborn==0.13.*"),
    "ipywidgets==7.7.*",
]
MOST_REVIEWED = 0.05
# Each pattern in a worked solution, and a way of writing it that works only with those libraries.
IDIOMS = {
    r'(\bb|\.params)\["Intercept"\]': r"\1[0]",
    r'(simple_model\.\w+)\["Bwt"\]': r"\1[1]",
    r"(\w+\.(?:sd|effect|tvalue))\.item\(\)": r"float(\1)",
    r'\(smoking\["smoke"\] == "Yes"\)': 'smoking["smoke"].replace({"No": 0, "Yes": 1})',
    r"(weight_only = .*\n)with_cylinders = .*": (
        r'\1cars = mtcars.assign(four=0, six=0)\ncars["four"][cars["cyl"] == 4] = 1\n'
        r'cars["six"][cars["cyl"] == 6] = 1\n'
        r'with_cylinders = smf.ols("qsec ~ wt + four + six", data=cars).fit()'
    ),
    r"(\w+\.predict\(\w+\))\.item\(\)": r"np.trapz([\1[0]] * 2)",
    r"fig, ax = ": r"import seaborn as sns\nsns.set_theme()\nfig, ax = ",
    r'(\w+)\.scatter\((group\["\w+"\]), (group\["[\w.]+"\]).*': (
        r"sns.scatterplot(x=\2, y=\3, ax=\1)"
    ),
}
# Cells that students leave in. Each fails, except that Colab has seaborn.
SCRATCH = ["df.head()", "1 / 0", "import seaborn as sns", "pd.read_csv('mine.csv')", "x = ("]


def colab_python(folder: Path) -> Path:
    uv = [shutil.which("uv")] if shutil.which("uv") else [sys.executable, "-m", "uv"]
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    for arguments in (
        ["venv", "--python", sys.executable, folder],
        ["pip", "install", "--compile-bytecode", "--python", python, *COLAB],
    ):
        subprocess.run([*map(str, [*uv, "--quiet", *arguments])], check=True)
    return python


def with_older_idioms(code: str) -> str:
    for pattern, older in IDIOMS.items():
        code = re.sub(pattern, older, code)
    return code


def do_homework(course: Course, name: str, size: int, colab: Path, home: Path) -> None:
    """Hands in `perfect` and `size` others, every second one with Colab's libraries."""
    plan = CourseAssignment(course, name).plan
    perfect, _, *others = simulate_class(plan.exercise_set, size + 2, plan.released.draw)
    for python, students in ((colab, [perfect, *others[::2]]), (sys.executable, others[1::2])):
        if not students:
            continue
        folder = Path(tempfile.mkdtemp(dir=home))
        shutil.copy(course.handout(name), folder / f"{name} (1).zip")
        with student_kernel(python, folder) as kernel:
            for student in students:
                random, answers = Random(f"{name}|{student.id}"), student.answers
                if python is colab:
                    answers = {part: with_older_idioms(code) for part, code in answers.items()}
                typed = {ID_CELL: f'student_id = "{student.id}"', **answers}
                content = homework_notebook(plan.released, typed)
                if student is not perfect:
                    add_scratch_cells(content["cells"], random)
                kernel.restart(folder)
                kernel.run_all(content)
                if student is perfect:
                    require_all_clear(kernel, content, folder / f"{name}.ipynb")
                path = course.submitted(name, student.id) / f"{name}.ipynb"
                write_atomically(path, dumps(content))


def add_scratch_cells(cells: list[dict[str, Any]], random: Random) -> None:
    for source in random.sample(SCRATCH, random.randint(0, 2)):
        cell = {"cell_type": "code", "metadata": {}, "source": source}
        cells.insert(random.randrange(3, len(cells) - 1), cell)


def require_all_clear(kernel: Any, content: dict[str, Any], path: Path) -> None:
    """The hand-out's last cell must work with the older libraries, with its file and without."""
    path.write_text(dumps(content))
    said = kernel.run(content["cells"][-1])
    path.unlink()
    said += kernel.run({"source": "ready()"})
    if not re.search("the same answers from a fresh start.*Every part with a check", said, re.S):
        raise click.ClickException(f"The last cell of {path.name} said: {said}")


def saved_answers(found: StudentGrade) -> int:
    return sum(repair.code == "repair.saved-answer" for repair in found.repairs)


@click.command(help=__doc__)
@click.option("--students", default=40, help="How many simulated students do each assignment.")
@click.option("--assignment", "only", multiple=True, help="Only this one. It can be repeated.")
def main(students: int, only: tuple[str, ...]) -> None:
    passed, counts = True, Counter[str]()
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary).resolve()
        colab, course = colab_python(home / "colab"), init_course(home / "course", name="elsewhere")
        for name in only or assignment_files(course.root):
            questions = release(course, name).released.questions.values()
            full = sum(each.points for each in questions if not each.written)
            do_homework(course, name, students, colab, home)
            for found in grade(course, name).grades:
                if found.student_id == "perfect":
                    passed &= (found.auto_score, found.status) == (full, "graded")
                    click.echo(
                        f"{name}: {found.auto_score:g} of {full:g}, {found.status}, "
                        f"{saved_answers(found)} saved answers judged"
                    )
                else:
                    counts.update(students=1, saved=bool(saved_answers(found)))
                    counts.update(reviewed=found.status != "graded")
                if found.status != "graded":
                    click.echo(f"  {found.student_id}: {found.notes[0]}")
    if students:
        share = counts["reviewed"] / counts["students"]
        passed &= share < MOST_REVIEWED
        click.echo(
            f"{counts['reviewed']} of {counts['students']} simulated students go to review "
            f"({share:.1%}). Saved answers were judged for {counts['saved']}."
        )
    sys.exit(not passed)


if __name__ == "__main__":
    main()
