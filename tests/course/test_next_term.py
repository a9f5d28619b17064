"""`refcell init NEW --from OLD`, and the seed that gives a new course new numbers."""

import json
import shutil
import tomllib

import pytest
from click.testing import CliRunner

from courses import TINY, contents, sql, with_settings
from lms_files import saved
from refcell.cli import main
from refcell.course.folder import Course
from refcell.course.release.homework import release
from refcell.course.release.source import next_release
from refcell.course.setup.init import write_fresh_files
from refcell.course.setup.next_term import own_files
from refcell.course.setup.next_term.content import SET_ASIDE, ContentChanges, carry_content
from refcell.course.setup.next_term.course import init_from
from refcell.course.setup.next_term.settings import carry_settings
from refcell.course.setup.shipped import notebook_fingerprint, record_shipped
from refcell.errors import RefcellError
from refcell.exercises.content import bundled_content
from refcell.exercises.exercise_set import read_assignment

DATA = "datasets/a.csv"
SOURCE, NOTEBOOK, KEY = "notebooks/sources/01-a-b.md", "notebooks/01-a-b.ipynb", "solutions/a_b.py"


def write(root, files):
    for path, text in files.items():
        (root / path).unlink(missing_ok=True) if text is None else saved(root / path, text)
    return root


def carried(tmp_path, shipped, edits, today):
    """What is said, and the new course's files, for an old course with these edits."""
    old, new = write(tmp_path / "old", shipped), write(tmp_path / "new", today)
    record_shipped(old)
    changes = carry_content(write(old, edits), new)
    files = {path.relative_to(new).as_posix(): text for path, text in contents(new).items()}
    return changes, {path: text.decode() for path, text in files.items()}


def ipynb(*sources, outputs=()):
    cells = [{"cell_type": "code", "source": each, "outputs": outputs} for each in sources]
    return json.dumps({"cells": cells})


@pytest.mark.parametrize(
    ("shipped", "theirs", "today", "result", "listed"),
    [
        ("a", "a", "a", "a", None),
        ("a", "a", "b", "b", "updated"),
        ("a\nb\n", "\ufeffa\r\nb", "c", "c", "updated"),
        (None, None, "b", "b", "updated"),
        ("a", "b", "b", "b", None),
        ("a", "mine", "a", "mine", "edited"),
        ("a", "mine", "b", "mine", "both"),
        ("a", "mine", None, "mine", "both"),
        (None, "mine", "b", "mine", "both"),
        (None, "mine", None, "mine", "own"),
        ("a", None, "b", None, "deleted"),
        ("a", "a", None, None, "withdrawn"),
    ],
)
def test_whose_version_of_a_file_is_taken(tmp_path, shipped, theirs, today, result, listed):
    changes, files = carried(tmp_path, {DATA: shipped}, {DATA: theirs}, {DATA: today})
    assert changes == ContentChanges(**{listed: [DATA]} if listed else {})
    assert files.get(DATA) == result
    assert files.get(f"{SET_ASIDE}/{DATA}") == (today if listed == "both" else None)


def test_a_chapters_files_stay_together(tmp_path):
    shipped = {SOURCE: "old", NOTEBOOK: ipynb("old"), KEY: "old = 1"}
    today = {SOURCE: "old", NOTEBOOK: ipynb("new"), KEY: "new = 1"}
    changes, files = carried(tmp_path, shipped, {SOURCE: "mine"}, today)
    assert (changes.both, changes.held) == ([SOURCE], [NOTEBOOK, KEY])
    aside = {f"{SET_ASIDE}/{path}": text for path, text in today.items()}
    assert files == shipped | {SOURCE: "mine"} | aside


def test_a_notebooks_fingerprint_never_changes_since_courses_store_it():
    assert notebook_fingerprint(json.loads(ipynb("x = 1"))) == "4c4cdc622504970f663b"


def test_running_a_notebook_is_no_edit(tmp_path):
    run = {NOTEBOOK: ipynb(["x = ", "1"], "", outputs=["1"]), "solutions/__pycache__/a.pyc": ""}
    changes, _ = carried(tmp_path, {NOTEBOOK: ipynb("x = 1")}, run, {NOTEBOOK: ipynb("x = 2")})
    assert changes == ContentChanges(updated=[NOTEBOOK])


@pytest.mark.parametrize(
    ("notebook", "key"),
    [
        ("notebooks/homework/hw-cats.ipynb", "solutions/homework/hw_cats.py"),
        ("notebooks/01-two-groups.ipynb", "solutions/two_groups.py"),
    ],
)
def test_building_a_notebook_again_is_no_edit(tmp_path, notebook, key):
    old, new = tmp_path / "old", tmp_path / "new"
    write_fresh_files(old)
    write(old, {notebook: ipynb("as an earlier version built it")})
    record_shipped(old)
    shutil.copy(bundled_content() / notebook, old / notebook)
    write_fresh_files(new)
    write(new, {notebook: ipynb("newer"), key: "newer = 1"})
    assert carry_content(old, new) == ContentChanges(updated=[notebook, key])


def test_links_are_copied_as_files(tmp_path):
    old, shared = write(tmp_path / "old", {DATA: "a"}), write(tmp_path / "shared", {"b.csv": "b"})
    record_shipped(old)
    for name, target in {"shared": shared, "loop": old, "broken": old / "gone"}.items():
        (old / "datasets" / name).symlink_to(target)
    new = write(tmp_path / "new", {DATA: "a"})
    assert carry_content(old, new) == ContentChanges(own=["datasets/shared/b.csv"])
    assert not (new / "datasets/shared").is_symlink()


def test_a_shared_exchange_never_gives_last_terms_work_to_this_one(tmp_path):
    text = 'course = "stats"\ntimezone = "UTC"\nexchange = "../../exchange"\nunconfined = true'
    old = Course(write(tmp_path / "2027/stats", {"refcell.toml": text}))
    (tmp_path / "exchange/stats-2").mkdir(parents=True)
    write_fresh_files(new := tmp_path / "later/2028/stats")
    assert carry_settings(old, new).taken_name == "stats"
    settings = Course(new).settings
    assert (settings.course, settings.exchange) == ("stats-3", str(tmp_path / "exchange"))
    assert settings.unconfined


def test_a_folder_of_the_same_name_draws_other_numbers_and_no_seed_draws_as_before(
    course, tmp_path
):
    def rows(course):
        released = next_release(course, read_assignment(course.root, "hw-cats"))
        return released.draw("ada")["cats"]["Hwt"].tolist()

    years = [Course(tmp_path / year / "tiny-course") for year in ("2027", "2028")]
    for each in years:
        write_fresh_files(each.root)
    assert rows(years[0]) != rows(years[1])
    write(years[0].root, {"refcell.toml": 'course = "tiny-course"\ntimezone = "UTC"'})
    assert rows(Course(years[0].root)) == rows(course) != rows(years[1])


OWN = {
    "source/ps1/problem.ipynb": ipynb("### BEGIN SOLUTION"),
    "source/ps1/data/x.txt": "1",
    "source/header.ipynb": ipynb(),
    "footer.ipynb": ipynb(),
    "autotests.yml": "python3: {}",
    "plugin.py": "",
    "helpers/sums.py": "",
    "solutions/homework/hw_draft.py": "import helpers.sums_not_there, helpers.sums",
}
CONFIG = """
c.IncludeHeaderFooter.footer = "footer.ipynb"
c.AssignLatePenalties.plugin_class = "plugin.Late"
c.Exchange.root = "/srv/last-term"
if True:
    c.CourseDirectory.db_students = [
        {"id": "median"},
    ]
"""
SETTINGS = f"""
[limits]
cell_seconds = 9
[assignments.{TINY}]
due = 2027-02-01
extensions = {{ median = 2027-02-09 }}  # median was ill
late_percent_per_day = 10
points = {{ model = 5 }}
"""


def test_the_instructors_work_is_carried_and_nothing_of_the_students(marked, tmp_path):
    old = with_settings(marked, SETTINGS).root
    for unused in old.glob("solutions/homework/hw_[!t]*.py"):
        unused.unlink()
    write(old, OWN | {"grades.csv": "median,6.5", "download/median.py": ""})
    write(old, {"nbgrader_config.py": (old / "nbgrader_config.py").read_text() + CONFIG})
    before, new = contents(old), tmp_path / "next"
    said = CliRunner().invoke(main, ["init", str(new), "--from", str(old)]).output
    assert contents(old) == before
    assert {path: (new / path).read_text() for path in OWN} == OWN
    assert "about students (2): download, grades.csv" in said
    assert "hw-draft: " in said and f"Give these a new `due` (1): {TINY}" in said
    assert {each.name for each in new.glob("[!.]*")} == {
        *("datasets", "notebooks", "solutions", "source", "exchange", "gradebook.db"),
        *("refcell.toml", "nbgrader_config.py", "shipped.json"),
        *(path.split("/")[0] for path in OWN),
    }
    assert sql(Course(new), "SELECT id FROM student") == []
    config, settings = ((new / name).read_text() for name in ("nbgrader_config.py", "refcell.toml"))
    assert "plugin.Late" in config and "median" not in config + settings
    assert "last-term" not in config
    compile(config, "nbgrader_config.py", "exec")
    table = {"late_percent_per_day": 10, "points": {"model": 5}}
    assert tomllib.loads(settings)["assignments"] == {TINY: table}
    course = with_settings(Course(new), "due = 2028-02-01")
    assert course.settings.of(TINY).due and course.settings.limits.cell_seconds == 9
    assert release(course, TINY).outline.points["model"] == 5


def test_a_refusal_or_a_failure_leaves_no_half_made_course(course, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left")

    monkeypatch.setattr(own_files, "carry_source", full_disk)
    kept = write(tmp_path / "kept", {".git/HEAD": "main"})
    for new, old, error in [
        (tmp_path / "new", tmp_path, "not a course folder"),
        (course.root / "new", course.root, "in the old course"),
        (tmp_path / "new", course.root, "No course was made: No space left"),
        (kept, course.root, "No course was made"),
    ]:
        with pytest.raises(RefcellError, match=error):
            init_from(new, old)
        assert [each.name for each in new.glob("*")] == [".git"] * (new == kept)
