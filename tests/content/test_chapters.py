"""Every chapter, present and future: up to date, runnable, illustrated and linked."""

import ast
import functools
import math
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from chapter_shell import chapter_pool, run_offline
from refcell.answers.kinds import Written
from refcell.authoring.expand import (
    FOLD_TAG,
    METADATA,
    PROGRESS_TAG,
    chapter_exercises,
    expand_chapter,
)
from refcell.authoring.outputs import CAPTION, WIDGET, first_problem, repeatable
from refcell.exercises.content import assignment_files
from refcell.exercises.exercise_set import chapter_files
from refcell.notebook.contents import (
    chapter_number,
    chapter_sources,
    exercise_homes,
    solutions_file,
)
from slow_cases import first_unless_thorough

ROOT = Path(__file__).parents[2]
NOTEBOOKS = ROOT / "notebooks"
STEMS = list(chapter_sources(ROOT))
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
each_chapter = pytest.mark.parametrize("stem", STEMS)


@functools.cache
def committed(stem):
    return nbformat.read(NOTEBOOKS / f"{stem}.ipynb", as_version=4)


@functools.cache
def exercises(stem):
    exercise_set = chapter_exercises(ROOT, stem)
    return exercise_set.exercises if exercise_set else {}


@pytest.fixture(scope="module")
def pool():
    with chapter_pool() as pool:
        yield pool


@pytest.fixture(scope="module")
def fresh(pool):
    """`fresh(stem, solved)` is the chapter as it runs now."""

    @functools.cache
    def run(stem, solved):
        notebook = expand_chapter(ROOT, stem, solved)
        return pool.submit(run_offline, notebook, NOTEBOOKS, draw=not solved).result()

    return run


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def figures(cell):
    return [out for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]


def tags(cell):
    return cell.metadata.get("tags", [])


def is_explorer(cell):
    return any(WIDGET in output.get("data", {}) for output in cell.outputs)


def printed(cell):
    """A cell's text: what it prints, then what it displays."""
    outputs = [repeatable(out) for out in cell.outputs if out not in figures(cell)]
    streams = [out.text for out in outputs if out.output_type == "stream"]
    return " ".join(streams + [out.data["text/plain"] for out in outputs if "data" in out])


def same_text(a, b):
    """Equal but for spacing, rounding in the last place, and what is zero but for float noise."""
    left, right = NUMBER.split(a), NUMBER.split(b)
    words = [["".join(text.split()) for text in side[::2]] for side in (left, right)]
    return words[0] == words[1] and all(map(same_number, left[1::2], right[1::2]))


def same_number(a, b):
    last_place = 10.0 ** min(Decimal(number).as_tuple().exponent for number in (a, b))
    allowed = 1.01 * last_place if "." in a else 0
    return math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=max(allowed, 1e-9))


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("slope  4.03", "slope 4.04", True),
        ("gap -0.0", "gap  3.1e-15", True),
        ("slope 4.03", "slope 4.05", False),
        ("144 cats", "143 cats", False),
        ("slope 4.03", "shift 4.03", False),
        ("1.0 2.0", "1.0", False),
    ],
)
def test_outputs_are_compared_with_room_for_rounding_only(a, b, same):
    assert same_text(a, b) is same


def test_the_shell_notices_each_fault_that_it_is_there_for(pool):
    sources = [
        "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.xlabel('x');",
        "import warnings; warnings.warn('mind')",
        "from ipywidgets import interact; interact(lambda n: 1 / n, n=0);",
        "import socket; socket.getaddrinfo('127.0.0.1', None)",
        "from refcell import hint; hint('no_such_exercise')",
    ]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    plot, *others = pool.submit(run_offline, notebook, NOTEBOOKS, draw=True).result().cells
    assert figures(plot)[0].metadata.unlabelled == ["y axis of panel 1"]
    for cell, cause in zip(others, ["mind", "ZeroDivision", "offline", "no exercise"], strict=True):
        assert cause in first_problem(cell.outputs)


@each_chapter
def test_the_committed_notebook_is_up_to_date(stem):
    def outline(notebook):
        return [(cell.cell_type, cell.source, cell.id, cell.metadata) for cell in notebook.cells]

    advice = f"Run `refcell build {stem}`."
    assert outline(committed(stem)) == outline(expand_chapter(ROOT, stem)), advice
    assert committed(stem).metadata == METADATA, advice
    assert all(cell.execution_count for cell in code_cells(committed(stem))), advice
    nbformat.validate(committed(stem))


@each_chapter
@pytest.mark.parametrize("solved", first_unless_thorough([False, True]), ids=["blank", "solved"])
def test_it_runs_offline_with_no_warning_and_the_right_verdicts(fresh, stem, solved):
    verdicts = {}
    for cell in code_cells(fresh(stem, solved)):
        assert first_problem(cell.outputs) is None, cell.source
        if cell.source.startswith("check(") and "refcell" in cell.metadata:
            (reply,) = cell.outputs
            verdicts[cell.metadata.refcell.exercise] = reply.metadata.refcell.status
    checked = [id for id, each in exercises(stem).items() if not isinstance(each.kind, Written)]
    assert verdicts == dict.fromkeys(checked, "right" if solved else "unattempted")


@each_chapter
def test_an_untouched_chapter_reveals_no_solution(fresh, stem):
    for cell in code_cells(fresh(stem, False)):
        assert not printed(cell).startswith(("Solution", "A model answer")), cell.source


@each_chapter
def test_the_committed_outputs_agree_with_a_fresh_run(fresh, stem):
    for old, new in zip(code_cells(committed(stem)), code_cells(fresh(stem, False)), strict=True):
        assert not is_explorer(old)
        if not is_explorer(new):
            assert same_text(printed(old), printed(new)), f"{printed(old)}\nis now\n{printed(new)}"
            assert len(figures(old)) == len(figures(new)), new.source


@each_chapter
@pytest.mark.thorough
def test_solving_the_exercises_leaves_the_narrative_alone(fresh, stem):
    for blank, solved in zip(*(code_cells(fresh(stem, s)) for s in (False, True)), strict=True):
        if "refcell" not in blank.metadata and PROGRESS_TAG not in tags(blank):
            assert printed(blank) == printed(solved), blank.source
            names = (n for n in ast.walk(ast.parse(blank.source)) if isinstance(n, ast.Name))
            assert not {name.id for name in names} & exercises(stem).keys(), blank.source


@each_chapter
def test_every_figure_has_axis_labels(fresh, stem):
    for cell in code_cells(fresh(stem, False)):
        for figure in figures(cell):
            assert figure.metadata.get("unlabelled") == [] or is_explorer(cell), cell.source


@each_chapter
def test_every_figure_has_a_numbered_caption_and_alt_text(stem):
    cells = committed(stem).cells
    numbers = []
    for cell, following in zip(cells, cells[1:], strict=False):
        caption = CAPTION.match(following.source)
        assert len(figures(cell)) == bool(caption or "@explorer" in cell.source), cell.source
        if caption:
            numbers.append(caption[1])
            assert len(figures(cell)[0].metadata["image/png"].alt) > 40
    assert numbers == [f"{chapter_number(stem)}.{n + 1}" for n in range(len(numbers))]


def names_in(source, how):
    """The names that the code reads (`ast.Load`) or sets (`ast.Store`)."""
    nodes = list(ast.walk(ast.parse(source)))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, how)}
    if how is ast.Store:
        names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names


@each_chapter
def test_only_drawing_is_folded_and_nothing_in_view_builds_on_it(stem):
    helps = [text for each in exercises(stem).values() for text in (each.prompt, *each.hints)]
    adapted = re.findall(r"(?:Adapt[^.]*|as in|plots of) Figure (\d+\.\d+)", " ".join(helps))
    cells, hidden = committed(stem).cells, set()
    for cell, following in zip(cells, cells[1:], strict=False):
        if cell.cell_type != "code":
            continue
        made = names_in(cell.source, ast.Store)
        if FOLD_TAG in tags(cell):
            assert figures(cell), cell.source
            caption = CAPTION.match(following.source)
            assert not caption or caption[1] not in adapted, cell.source
            hidden |= made
        else:
            hidden -= made
            assert not names_in(cell.source, ast.Load) & hidden, cell.source
            assert not figures(cell) or len(cell.source.splitlines()) <= 18, cell.source


def test_every_homework_is_led_to_and_every_chapter_leads_to_one():
    leads = [re.findall(r"\(homework/(.+?)\.ipynb\)", prose(stem)) for stem in STEMS[1:11]]
    assert all(leads) and {name for each in leads for name in each} == set(assignment_files(ROOT))
    assert "ready for its first 5 parts" in prose(STEMS[9]) and "all of it" in prose(STEMS[10])


def prose(stem):
    cells = (cell for cell in committed(stem).cells if cell.cell_type == "markdown")
    return re.sub(r"```.*?```|`[^`]*`", "", "\n".join(cell.source for cell in cells), flags=re.S)


@each_chapter
def test_links_resolve(stem):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(stem)):
        file, _, anchor = unquote(link).partition("#")
        target = NOTEBOOKS / (file or f"{stem}.ipynb")
        assert target.exists(), link
        if anchor and target.suffix == ".ipynb":
            headings = re.findall(r"^#+ (.+)$", prose(target.stem), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-") for heading in headings], link


def test_each_chapter_leads_to_the_next_and_the_first_lists_them_all():
    for stem, following in zip(STEMS, STEMS[1:], strict=False):
        assert f"({following}.ipynb" in prose(stem)
        assert f"({following}.ipynb" in prose(STEMS[0])


def test_sources_notebooks_and_solutions_go_together():
    assert sorted(file.stem for file in NOTEBOOKS.glob("[0-9][0-9]-*.ipynb")) == STEMS
    assert set(chapter_files(ROOT)) <= {solutions_file(ROOT, stem) for stem in STEMS}


def test_exercise_ids_are_unique_and_can_be_found():
    uses = Counter(["drill", *(id for stem in STEMS for id in exercises(stem))])
    assert [id for id, count in uses.items() if count > 1] == []
    homes = {id: solutions_file(ROOT, stem) for stem in STEMS for id in exercises(stem)}
    assert exercise_homes(ROOT) == homes


def test_the_course_has_70_checked_exercises_and_35_figures():
    kinds = [each.kind for stem in STEMS for each in exercises(stem).values()]
    assert sum(not isinstance(kind, Written) for kind in kinds) >= 70
    assert sum(len(figures(cell)) for stem in STEMS for cell in committed(stem).cells) >= 35
