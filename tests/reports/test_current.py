"""After marking, the next command brings every file that shows a grade up to date."""

import asyncio

import pytest
from click.testing import CliRunner

from courses import TINY, nbgraders_gradebook
from refcell.cli import main
from refcell.desk import refresh
from refcell.reports.report import write_report

pytestmark = pytest.mark.xdist_group("marked")


@pytest.fixture
def remarked(marked):
    """The report and the pages are written, and then `median` gets 2 in place of 1.5."""
    assert "The mean is 7.17" in write_report(marked, TINY).read_text()
    with nbgraders_gradebook(marked) as book:
        book.find_grade("explanation", TINY, TINY, "median").manual_score = 2
        book.db.commit()
    assert "6.5 / 8" in marked.feedback(TINY, "median").read_text()
    return marked


def assert_current(course):
    assert '"score">7 / 8<' in course.feedback(TINY, "median").read_text()
    assert "The mean is 7.33" in (course.root / f"reports/{TINY}.html").read_text()


@pytest.mark.parametrize(
    "command",
    ["status", "export --to a.csv", f"export {TINY} --to a.csv"]
    + [f"{name} {TINY}" for name in ("report", "return", "grade")],
)
def test_the_pages_and_the_report_follow_the_marks(remarked, monkeypatch, command):
    monkeypatch.chdir(remarked.root)
    assert CliRunner().invoke(main, command.split()).exit_code == 0
    assert_current(remarked)


@pytest.mark.thorough
def test_a_pause_in_marking_brings_them_up_to_date(remarked, monkeypatch):
    async def act(*actions):
        for action in actions:
            refresh.before_action(action, remarked.root)
        await asyncio.sleep(0.01)
        return refresh._running.get(remarked.root)

    monkeypatch.setattr(refresh, "PAUSE_SECONDS", 0)
    assert asyncio.run(act("open_question", "take")) is None
    interrupted = asyncio.run(act("save"))
    finished = asyncio.run(act("save"))
    assert interrupted.wait() != 0 and finished.wait() == 0
    assert_current(remarked)
