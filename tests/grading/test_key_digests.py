"""What counts as a change of key."""

import ast
import sys

import pytest

from courses import TINY, by_id, edit_solutions, grades_now
from refcell.course.batch.grade import grade
from refcell.course.read_plan import read_plan
from refcell.grading.key_digests import _spelled

pytestmark = pytest.mark.xdist_group("marked")


@pytest.fixture(autouse=True)
def imports_undone(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.startswith(("my_", "solutions"))]:
        del sys.modules[name]


def keys(course):
    return {name: part.key for name, part in read_plan(course, TINY).outline.parts.items()}


def changed(course, before):
    return [part for part, key in keys(course).items() if key != before[part]]


def test_a_part_changes_with_what_it_rests_on_and_not_with_layout(marked):
    before = keys(marked)
    edit_solutions(marked, 'return cats["Hwt"].mean()', "return (cats[ 'Hwt' ].mean())  # grams")
    assert changed(marked, before) == []
    edit_solutions(marked, "Bwt * Sex", "Bwt + Sex")
    assert changed(marked, before) == ["model", "prediction", "explanation"]


def test_code_is_spelled_the_same_in_every_python():
    tree = ast.parse("def f(a=None):\n    return f'{a:{0}}é'")
    assert _spelled(tree) == (
        "Module(body=[FunctionDef(args=arguments(args=[arg(arg='a')],defaults=[None]),"
        "body=[Return(value=f[FormattedValue(conversion=-1,format_spec=f[FormattedValue("
        "conversion=-1,value=0)],value=Name(ctx=Load(),id='a')),'\\xe9'])],name='f')])"
    )


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("..", "from my_tools import middle"),  # as through PYTHONPATH
        (".", "import importlib; middle = importlib.import_module('my_tools').middle"),
        ("solutions", "import sys; sys.path.append({folder!r}); from my_tools import middle"),
    ],
)
def test_a_helper_of_a_helper_is_part_of_the_key(marked, folder, line):
    home = (marked.root / folder).resolve()
    if "sys.path" not in line:
        sys.path.append(str(home))
    (home / "my_tools").mkdir()
    (home / "my_tools/__init__.py").write_text("from .summaries import middle")
    helper = home / "my_tools/summaries.py"
    helper.write_text("def middle(x): return x.mean()")
    body = f'{line.format(folder=str(home))}\n    return middle(cats["Hwt"])'
    edit_solutions(marked, 'return cats["Hwt"].mean()', body)
    assert by_id(grade(marked, TINY).grades)["right"].score == 7.5
    before = keys(marked)

    helper.write_text("def middle(x): return x.median()")
    assert by_id(grades_now(marked))["right"].pending
    assert changed(marked, before) == ["mean_heart"]
    now = by_id(grade(marked, TINY).grades)
    assert (now["right"].score, now["median"].score) == (6.5, 7.5)


def test_a_helper_imported_at_the_top_is_read_afresh(marked):
    sys.path.append(str(marked.root))  # as under `python -m refcell`
    helper = marked.root / "solutions/homework/_shared.py"
    helper.write_text("HOW = 'mean'")
    edit_solutions(
        marked, "import statsmodels", "from solutions.homework import _shared\nimport statsmodels"
    )
    edit_solutions(marked, ".mean()", ".agg(_shared.HOW)")
    assert by_id(grade(marked, TINY).grades)["right"].score == 7.5
    helper.write_text("HOW = 'median'")
    assert by_id(grade(marked, TINY).grades)["right"].score == 6.5
