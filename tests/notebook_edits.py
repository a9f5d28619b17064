"""Edits that students make to a right notebook: some cost nothing, and some may cost a part."""

from courses import duplicate, new_cell
from refcell.notebook.template import WRITTEN_STUB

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


HARMLESS = [
    duplicate_a_cell,
    paste_a_given_cell_elsewhere,
    delete_a_given_cell,
    retype_a_cell,
    drop_metadata,
    add_a_scratch_cell,
]


def _an_answer(rng, cells):
    """One of the cells that hold answers, or if none is left, a cell that is in no notebook."""
    starts = ("mean_heart =", "model =", "prediction =", "A simulated")
    return rng.choice(
        [cell for cell in cells if cell["source"].startswith(starts)] or [new_cell("")]
    )


def erase_an_answer(rng, cells, given):
    cell = _an_answer(rng, cells)
    blank = cell["source"].partition("=")[0] + "= ..." if "=" in cell["source"] else WRITTEN_STUB
    cell["source"] = rng.choice(["", blank])


def delete_an_answer(rng, cells, given):
    answer = _an_answer(rng, cells)
    cells[:] = [cell for cell in cells if cell is not answer]


def break_an_answer(rng, cells, given):
    cell = _an_answer(rng, cells)
    cell["source"] = (
        rng.choice(["# ", "my_", "1 / 0\n", "os._exit(1)\n", "exit()\n"]) + cell["source"]
    )


def change_a_cells_type(rng, cells, given):
    _an_answer(rng, cells)["cell_type"] = rng.choice(["code", "markdown", "raw"])


def move_a_cell(rng, cells, given):
    cells.insert(rng.randrange(len(cells)), cells.pop(rng.randrange(len(cells))))


def undo_an_answer(rng, cells, given):
    source = rng.choice(["del model", "mean_heart = ...", "prediction = None", "cats = None"])
    cells.insert(rng.randrange(len(cells) + 1), new_cell(source))


HARMFUL = [
    erase_an_answer,
    delete_an_answer,
    break_an_answer,
    change_a_cells_type,
    move_a_cell,
    undo_an_answer,
]


def edit_at_random(rng, cells, edits):
    given = [duplicate(cell) for cell in cells if not cell["metadata"]["editable"]]
    for edit in rng.choices(edits, k=rng.randint(1, 12)):
        edit(rng, cells, given)
