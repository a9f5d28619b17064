"""What a newer release has stored is refused, and nothing is touched."""

import json

import pytest
from click.testing import CliRunner

from courses import TINY, command, contents, grades_now, sql
from refcell.cli import main

pytestmark = pytest.mark.xdist_group("marked")
GRADE, EXPORT = ["grade", TINY, "--force"], ["export", TINY, "--to", "grades.csv"]


def refused(course, monkeypatch, file, *commands):
    monkeypatch.chdir(course.root)
    lock = {course.root / ".refcell.lock": b""}
    before = contents(course.root) | lock
    for arguments in commands:
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 1 and f"{file} is in format 99" in result.output, arguments
    return contents(course.root) | lock == before


@pytest.mark.parametrize(
    ("file", "commands"),
    [
        (f"release/{TINY}/assignment.json", [["status"], GRADE, EXPORT, ["release", TINY]]),
        (f"records/right/{TINY}/runs/*.json", [GRADE]),
        (f"records/right/{TINY}/attempts.json", [["status"], GRADE, EXPORT, ["return", TINY]]),
        ("students.json", [["accept", TINY, "broken"], ["collect", TINY]]),
    ],
)
def test_a_newer_file(marked, monkeypatch, file, commands):
    grades_now(marked)  # which takes in the marks that were typed in Formgrader
    path = next(marked.root.glob(file), marked.root / file)
    saved = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(saved | {"format": 99}))
    assert refused(marked, monkeypatch, path, *commands)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE refcell_format SET format = 99",
        """UPDATE refcell_result SET result = '{"format": 99}' WHERE rowid = 2""",
    ],
)
def test_a_newer_gradebook(marked, monkeypatch, change):
    sql(marked, change)
    commands = ["status"], GRADE, EXPORT, ["release", TINY], ["collect", TINY], ["report", TINY]
    assert refused(marked, monkeypatch, marked.gradebook, *commands)


def test_nbgrader_stops_too(marked):
    sql(marked, "UPDATE refcell_format SET format = 99")
    before = contents(marked.root)
    done = command("nbgrader", "autograde", TINY, cwd=marked.root, check=False)
    assert done.returncode == 1 and "in format 99" in done.stderr
    assert contents(marked.root) == before
