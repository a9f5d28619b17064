"""Adds mishaps, such as a wrong id, to a few demo notebooks, so that there is work to review."""

from typing import Any

from refcell.answers.kinds import Interval, Number, Written
from refcell.demo.styles import mistaken_code
from refcell.exercises.exercise_set import ExerciseSet
from refcell.exercises.solution_code import worked_solution
from refcell.notebook.template import ID_CELL, cell_json

EVERY = 50  # each accident happens once among this many students


def add_accident(notebook: dict[str, Any], number: int, exercise_set: ExerciseSet) -> None:
    """Adds a mishap, such as a misnamed answer, to a simulated student's notebook.

    `number` is the student's place in the class, and decides which mishap. Most get none.
    """
    cells = {cell["metadata"]["nbgrader"]["grade_id"]: cell for cell in notebook["cells"]}
    checked = [part for part in exercise_set.exercises if f"check-{part}" in cells]
    kinds = {part: type(each.kind) for part, each in exercise_set.exercises.items()}
    numeric = [part for part in kinds if kinds[part] in (Number, Interval)]
    written = [part for part in kinds if kinds[part] is Written]
    wrong = [
        (part, code)
        for part in (checked if number % EVERY == 11 else ())
        for _, code in mistaken_code(exercise_set, exercise_set.exercises[part])
    ]
    match number % EVERY:
        case 4 | 9 | 19 if numeric:  # made the same slip, for which the checker has no name
            _solve(cells, checked, exercise_set)
            cells[numeric[-1]]["source"] += f"\n{numeric[-1]} = np.multiply({numeric[-1]}, 0.8)"
        case 8:  # worked under a classmate's id
            cells[ID_CELL]["source"] = f'student_id = "simulated-{number - 1:04}"'
        case 11 if wrong:  # corrected an answer below its check, and did not check again
            _solve(cells, checked, exercise_set)
            part, cells[part]["source"] = wrong[0]
            right = f"# This is my real answer.\n{worked_solution(exercise_set, part)}"
            after = notebook["cells"].index(cells[f"check-{part}"]) + 1
            notebook["cells"].insert(after, cell_json("corrected", True, right, {}))
        case 14 if checked:  # gave an answer another name
            _solve(cells, checked, exercise_set)
            cells[checked[-1]]["source"] = cells[checked[-1]]["source"].replace(checked[-1], "mine")
        case 17 if written:  # wrote the written answer as a comment
            cell = cells[written[0]]
            comment = "\n".join(f"# {line}" for line in cell["source"].replace("*", "").split(". "))
            notebook["cells"][notebook["cells"].index(cell)] = cell_json("aside", True, comment, {})


def _solve(cells: dict[str, Any], parts: list[str], exercise_set: ExerciseSet) -> None:
    """Fills in the right answers to these parts, so that the accident is the only thing wrong."""
    for part in parts:
        cells[part] |= {"source": worked_solution(exercise_set, part), "outputs": []}
