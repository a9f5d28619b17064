"""Times refcell against stock nbgrader on the same simulated class. Run it on an idle machine.

python benchmarks/grade.py                              200 of hw-cats, every way
python benchmarks/grade.py --only floor                 its CPU against that of the cells alone
python benchmarks/grade.py --students 2000 --only ours  refcell alone
"""

import compileall
import operator
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import click
import psutil

import refcell
from refcell.course.folder import Course
from refcell.demo.course import demo_course, submit_class
from refcell.exercises.exercise_set import read_assignment
from refcell.exercises.solution_code import definition
from refcell.gradebook.nbgrader_access import put_scripts_on_path

HERE = Path(__file__).resolve().parent
WAYS = ("ours", "floor", "stock", "two")
REFCELL, NBGRADER = [sys.executable, "-m", "refcell"], [sys.executable, "-m", "nbgrader"]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of the command and of every process that descends from it
    machine: float  # the whole machine's CPU. If that is idle, it shows that `cpu` misses nothing
    megabytes: list[float]  # resident in all the command's processes but its kernels, by the second

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*map(operator.add, astuple(self), astuple(other)))


def clocks() -> tuple[float, float, float]:
    """Reads the clocks behind a Cost's three times."""
    own, machine = os.times(), psutil.cpu_times()
    children = own.children_user + own.children_system
    return time.monotonic(), children, machine.user + machine.nice + machine.system


def timed(folder: Path, *commands: Sequence[str]) -> Cost:
    """Runs the commands side by side."""
    with tempfile.TemporaryFile() as log:
        began, megabytes = clocks(), []
        running = [subprocess.Popen(each, cwd=folder, stdout=log, stderr=log) for each in commands]
        for process in running:
            while process.poll() is None:
                with suppress(psutil.Error):
                    top = psutil.Process(process.pid)
                    family = [top, *top.children()]  # with the workers and the supervisor
                    family += [warm for child in family[1:] for warm in child.children()]
                    megabytes.append(sum(each.memory_info().rss for each in family) / 2**20)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
        wall, cpu, machine = map(operator.sub, clocks(), began)
        if any(process.returncode for process in running):
            log.seek(0)
            sys.exit(log.read().decode()[-3000:])
    return Cost(wall, cpu, machine, megabytes)


def show(label: str, cost: Cost, students: int) -> None:
    each = f"{cost.wall / students:.3f} s wall, {cost.cpu / students:.3f} s CPU each"
    print(f"{label:<34}{cost.wall:8.2f} s   {each if students > 1 else ''}", flush=True)


def compare(ours: Cost, stock: Cost, is_same: bool) -> None:
    ratios = f"{stock.wall / ours.wall:.1f} times as fast ({stock.cpu / ours.cpu:.1f} in CPU)"
    print(f"  refcell is {ratios}; scores {'identical' if is_same else 'DIFFERENT'}")


def compare_with_floor(course: Course, assignment: str, cost: Cost) -> None:
    """Shows the CPU that each submission adds to grading, as a multiple of that of its cells.

    `course` is not yet graded, and `cost` is that of grading a copy of it.
    """
    students, pair = course.submitters(assignment), copy(course, "pair")
    for student in set(students) - {"perfect", "blank"}:
        shutil.rmtree(pair / "submitted" / student)
    start_up = timed(pair, [*REFCELL, "grade", assignment])
    show("A class of two (start-up)", start_up, 1)
    each = (cost.cpu - start_up.cpu) / (len(students) - 2)
    print(f"Each further submission: {each:.3f} s CPU, in all of refcell's processes")
    print(f"  they used {cost.cpu / cost.machine:.0%} of the CPU time that the machine spent")
    for shell in ("plain", "rehearsed"):
        command = [sys.executable, str(HERE / "floor.py"), assignment, shell]
        floor = float(subprocess.check_output(command, cwd=course.root))
        print(f"  {each / floor:.2f} times its cells alone in a {shell} shell ({floor:.3f} s)")


def prepare() -> None:
    """Gives both graders compiled bytecode and one thread for linear algebra."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as refcell sets for itself; it helps stock too
    compileall.compile_dir(Path(refcell.__file__).parent, quiet=1)
    put_scripts_on_path()


def checked_scores(root: Path, assignment: str) -> list[tuple[str, str, float | None]]:
    """Without the written parts: nbgrader gives an untouched one 0, where refcell asks a person."""
    written = {
        part for part, each in read_assignment(root, assignment).exercises.items() if each.rubric
    }
    return [row for row in scores(root) if row[1] not in written]


def scores(root: Path) -> list[tuple[str, str, float | None]]:
    query = """SELECT s.student_id, c.name, round(g.auto_score, 4) FROM grade g
        JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id ORDER BY 1, 2"""
    with closing(sqlite3.connect(root / "gradebook.db")) as book:
        return book.execute(query).fetchall()


def copy(course: Course, name: str) -> Path:
    unused = shutil.ignore_patterns("inbound", "notebooks")
    return shutil.copytree(course.root, course.root.with_name(name), ignore=unused)


def time_other_commands(root: Path, assignment: str, cost: Cost) -> None:
    """`root` is a graded course, and `cost` is that of grading it."""
    half = len(cost.megabytes) // 2
    peaks = max(cost.megabytes[: half + 1]), max(cost.megabytes[half:])
    print(f"  peak memory, first and second half: {peaks[0]:.0f} MB, {peaks[1]:.0f} MB")
    show("  again, with nothing new", timed(root, [*REFCELL, "grade", assignment]), 1)
    for command in (
        ["status"],
        ["export", assignment, "--to", "grades.csv"],
        ["report", assignment],
    ):
        show(f"  refcell {command[0]}", timed(root, [*REFCELL, *command]), 1)
    show("  refcell --help", timed(root, [*REFCELL, "--help"]), 1)


def time_rescoring(root: Path, assignment: str, students: int, grading: Cost) -> None:
    """Edits the last checked part's solution, then the first's, on which most others rest."""

    checked = [
        part
        for part, each in read_assignment(root, assignment).exercises.items()
        if not each.rubric
    ]
    for label, part in (("last", checked[-1]), ("first", checked[0])):
        exercise_set = read_assignment(root, assignment)
        lines = exercise_set.source.splitlines(keepends=True)
        lines.insert(definition(exercise_set, part).body[-1].lineno - 1, "    pass\n")
        exercise_set.path.write_text("".join(lines), encoding="utf-8")
        cost = timed(root, [*REFCELL, "grade", assignment])
        show(f"  rescoring, {label} key changed", cost, students)
        print(f"    {cost.wall / grading.wall:.3f} of the time of grading")


def time_stock(course: Course, assignment: str, processes: int) -> tuple[Path, Cost]:
    root = copy(course, f"stock-{processes}")
    shutil.copyfile(HERE / "stock_config.py", root / "nbgrader_config.py")
    shutil.rmtree(root / "source" / assignment / "refcell")  # use the installed, compiled one
    everyone = course.submitters(assignment)
    others = [set(everyone) - set(everyone[share::processes]) for share in range(processes)]
    shares = [[f"--CourseDirectory.student_id_exclude={','.join(each)}"] for each in others]
    grading, feedback = (
        timed(root, *([*NBGRADER, step, assignment, *share] for share in shares))
        for step in ("autograde", "generate_feedback")
    )
    return root, grading + feedback


@click.command(help=__doc__)
@click.option("--assignment", default="hw-cats")
@click.option("--students", type=click.IntRange(3), default=200)
@click.option("--only", type=click.Choice(WAYS), multiple=True, default=WAYS)
def main(assignment: str, students: int, only: tuple[str, ...]) -> None:
    prepare()
    os.environ["PYTHONPATH"] = str(HERE)
    with tempfile.TemporaryDirectory() as folder:
        course = demo_course(Path(folder, "course"), assignment)
        submit_class(course, assignment, students)
        print(f"{students} submissions of {assignment}, on {os.cpu_count()} cores")
        graded = copy(course, "ours")
        ours = timed(graded, [*REFCELL, "grade", assignment])
        show("refcell grade", ours, students)
        our_scores = checked_scores(graded, assignment)
        if "ours" in only:
            time_other_commands(graded, assignment, ours)
            time_rescoring(graded, assignment, students, ours)
        if "floor" in only:
            compare_with_floor(course, assignment, ours)
        for way, processes in (("stock", 1), ("two", 2)):
            if way in only:
                root, cost = time_stock(course, assignment, processes)
                show(f"stock nbgrader, {processes} at a time", cost, students)
                compare(ours, cost, checked_scores(root, assignment) == our_scores)


if __name__ == "__main__":
    main()
