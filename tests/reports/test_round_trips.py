"""From a download, or the exchange, through real grading, to grades and feedback."""

import csv
import io
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from nbgrader.api import Gradebook
from nbgrader.exchange import default as exchange

from courses import TINY, copy_course, right_notebook, with_settings
from lms_files import (
    ABSENT,
    CLASS,
    JO,
    LATE,
    OTHER_SAM,
    SAM,
    SYSTEMS,
    WEI,
    ZOE,
    gradebook,
    handed_in,
    saved,
    zipped,
)
from refcell.cli.nbgrader_buttons import ReleaseFeedback
from refcell.course.batch.grade import grade
from refcell.course.nbgrader_config import course_config, exchange_step
from refcell.course.submissions.collect import collect
from refcell.course.submissions.roster import import_roster
from refcell.errors import RefcellError
from refcell.notebook.template import dumps
from refcell.reports.export import export
from refcell.reports.handback import hand_back
from refcell.reports.report import write_report

FORGOT = 'prediction = model.params["Bwt"] * weight'


def mark(course, points):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        for student, given in points.items():
            book.find_grade("explanation", TINY, TINY, student).manual_score = given
        book.db.commit()


def owner(course, who):
    notebooks = course.root.glob("submitted/**/*.ipynb")
    path = next(path for path in notebooks if f"'{who.login}'" in path.read_text())
    return path.relative_to(course.root).parts[1]


@pytest.fixture(scope="module", params=SYSTEMS)
def term(request, released_course, tmp_path_factory):
    """Out of 8: Zoë 8, Sam 4 and the other Sam 7. Jo sent a PDF, and Wei a file cut short."""
    system, folder = request.param, tmp_path_factory.mktemp(request.param)
    course = copy_course(released_course, folder / "course")

    def work(who, **changes):
        return dumps(right_notebook(course, who.login, **changes))

    own_zip = zipped({"mine/hw-tiny (1).ipynb": work(ZOE), "__MACOSX/mine/._hw.ipynb": ""})
    files = handed_in(system, ZOE, own_zip, "homework.zip")
    files |= handed_in(system, SAM, work(SAM, prediction=FORGOT))
    files |= handed_in(system, OTHER_SAM, work(OTHER_SAM), "Copy of hw.ipynb", LATE)
    files |= handed_in(system, JO, b"%PDF", "answers.pdf") | handed_in(system, WEI, "{")
    result = collect(course, TINY, saved(folder / "download.zip", files))
    assert (result.system, len(result.new), result.unplaced) == (system, 5, [])
    grade(course, TINY, jobs=1)
    mark(course, {owner(course, who): n for who, n in {ZOE: 2, SAM: 1, OTHER_SAM: 1}.items()})
    return system, course


def test_the_gradebook_comes_back_with_the_right_grade_in_each_row(term, tmp_path):
    system, course = term
    before = {JO: "EX", WEI: "3.00", ZOE: "12"}
    book, to = saved(tmp_path / "lms.csv", gradebook(system, grades=before)), tmp_path / "up.csv"
    if system == "brightspace":  # its two files share no id, so only the instructor can tell
        result = export(course, TINY, to, book, overwrite=True)
        assert to.read_bytes().decode() == gradebook(system, grades=before | {ZOE: "20"})
        assert result.not_in_gradebook == ["sam-lee-102", "sam-lee-103"]
        links = "id,username\nsam-lee-102,slee1\nsam-lee-103,slee2"
        import_roster(course, saved(tmp_path / "links.csv", links))
    result = export(course, TINY, to, book, overwrite=True)
    after = before | {ZOE: "20", SAM: "10", OTHER_SAM: "17.5"}
    assert to.read_bytes().decode() == gradebook(system, grades=after)
    assert (len(result.filled), len(result.unfinished), result.not_in_gradebook) == (3, 2, [])
    assert [name.startswith("Al Absent") for name in result.not_in_course] == [True]
    assert f"{owner(course, ZOE)}'s grade changes from 12 to 20." in result.notes


def test_an_excused_student_stays_excused_and_an_unlisted_one_is_reported(term, tmp_path):
    system, course = term
    text = gradebook(system, [ZOE, ABSENT], {ZOE: "EX"})
    book = saved(tmp_path / "lms.csv", text)
    result = export(course, TINY, book, book)
    assert book.read_bytes().decode() == text
    assert owner(course, SAM) in result.not_in_gradebook
    assert (result.filled, "EX" in result.notes[0]) == ([], True)


def test_feedback_is_named_as_the_lms_expects(term):
    system, course = term
    result = hand_back(course, TINY)
    assert (len(result.zipped), result.sent, result.held) == (5, [], {})
    *_, name = sorted(handed_in(system, SAM, "", "hw-tiny-feedback.html").keys() - {"index.html"})
    page = ZipFile(result.archive).read(name).decode()
    assert "You left out the intercept." in page and "4 / 8" in page
    assert [note.partition(",")[0] for note in result.notes] == [f"In {system.title()}"]


def test_only_moodle_has_extra_credit_capped(term, tmp_path):
    system, course = term
    course = copy_course(course, tmp_path / "course")
    mark(course, {owner(course, ZOE): 4})
    book = saved(tmp_path / "lms.csv", gradebook(system, [ZOE]))
    result = export(course, TINY, book, book)
    entered = "20" if system == "moodle" else "25"
    assert book.read_bytes().decode() == gradebook(system, [ZOE], {ZOE: entered})
    note = f"{owner(course, ZOE)}'s 25 is entered as the most that Moodle takes."
    assert (note in result.notes) == (system == "moodle")


@pytest.fixture(scope="module")
def hub(released_course, tmp_path_factory):
    """Ada resubmits through the exchange. Bo and Cy send files; Cy's is not marked yet."""
    folder = tmp_path_factory.mktemp("hub")
    course = copy_course(released_course, folder / "course")
    as_ada(course, dumps(right_notebook(course, "ada", prediction=FORGOT)))
    assert collect(course, TINY).new == ["ada"]
    as_ada(course, dumps(right_notebook(course, "ada")))
    assert collect(course, TINY).replaced == ["ada"]
    assert collect(course, TINY).unchanged == ["ada"]
    files = {
        f"{who}.ipynb": dumps(right_notebook(course, who, prediction=FORGOT))
        for who in ("bo", "cy")
    }
    collect(course, TINY, saved(folder / "rest.zip", files))
    roster = 'id,first_name,last_name\nada,=1+1,"Smith, Jr."\nbo,伟,x;@y\ncy,-,<b>\ndi,Di,Absent'
    import_roster(course, saved(folder / "roster.csv", roster))
    grade(course, TINY, jobs=1)
    mark(course, {"ada": 1.5, "bo": 0})
    return course


def action(kind, course, student, cached=False):
    config, home = course_config(course), course.root.parent / "home"
    config.CourseDirectory.update({"assignment_id": TINY, "student_id": student})
    config.Exchange.update({"assignment_dir": str(home), "cache": str(home / "cache")})
    config.ExchangeList.cached = cached
    return exchange_step(kind, config).start()


def as_ada(course, content):
    for name, text in {"renamed.ipynb": content, "scratch.ipynb": "{}"}.items():
        saved(course.root.parent / "home" / TINY / name, text)
    action(exchange.ExchangeSubmit, course, "ada")


def test_feedback_goes_back_the_way_that_the_work_came(hub):
    result = hand_back(hub, TINY)
    assert (result.sent, result.zipped) == (["ada"], ["bo"])
    assert result.held == {"cy": "Not marked yet: explanation."}
    [listed] = action(exchange.ExchangeList, hub, "ada", cached=True)
    assert [each["has_exchange_feedback"] for each in listed["submissions"]] == [False, True]
    action(exchange.ExchangeFetchFeedback, hub, "ada")
    [page] = hub.root.parent.glob(f"home/{TINY}/feedback/*/renamed.html")
    assert "7.5 / 8" in page.read_text()


def test_a_named_zip_takes_everyone(hub, tmp_path):
    result = hand_back(hub, TINY, tmp_path / "all.zip")
    assert result.sent == []
    assert ZipFile(result.archive).namelist() == [
        f"{s}_{TINY}-feedback.html" for s in ("ada", "bo")
    ]


def test_nbgraders_own_release_feedback_works_for_an_exchange_submission(hub):
    shutil.rmtree(hub.exchange / hub.settings.course / "feedback", ignore_errors=True)
    action(ReleaseFeedback, hub, "ada")
    action(exchange.ExchangeFetchFeedback, hub, "ada")
    [page] = hub.root.parent.glob(f"home/{TINY}/feedback/*/renamed.html")
    assert page.read_bytes() == hub.feedback(TINY, "ada").read_bytes()
    [listed] = action(exchange.ExchangeList, hub, "ada", cached=True)
    assert listed["submissions"][-1]["has_exchange_feedback"]


def test_the_plain_export_keeps_names_as_text_and_numbers_as_numbers(hub, tmp_path):
    result = export(hub, TINY, tmp_path / "grades.csv")
    assert (result.filled, result.unfinished, result.missing) == (["ada", "bo"], ["cy"], ["di"])
    content = result.path.read_bytes().decode()
    assert content.startswith("\ufeffstudent_id,")
    shown = "first_name last_name status auto_score score max_score prediction explanation"
    rows = list(csv.DictReader(io.StringIO(content)))
    assert [[row[name] for name in shown.split()] for row in rows] == [
        ["'=1+1", "Smith, Jr.", "graded", "6", "7.5", "8", "3", "1.5"],
        ["伟", "x;'@y", "graded", "3", "3", "8", "0", "0"],
        ["'-", "<b>", "graded", "3", "", "8", "0", ""],
        ["Di", "Absent", "missing", "", "", "8", "", ""],
    ]
    assert "Not marked yet" in rows[2]["notes"]


def test_work_from_a_zip_gets_a_page_with_its_maths_and_no_scripts(hub):
    assert not (hub.submitted(TINY, "bo") / "timestamp.txt").exists()
    page = ZipFile(hand_back(hub, TINY).archive).read(f"bo_{TINY}-feedback.html").decode()
    assert "3 / 8" in page and "<math" in page and "<script" not in page


def test_the_report_counts_the_class(hub):
    page = write_report(hub, TINY).read_text()
    assert "Intercept forgotten" in page and "2 students (67%), 6 points lost" in page


def test_moodles_late_penalty_arrives_with_the_worksheet(course, tmp_path):
    due = "due = 2027-02-02 12:00:00\nlate_percent_per_day = 50\ndrop = ['explanation']"
    course = with_settings(course, f"[assignments.{TINY}]\n{due}")
    files = handed_in("moodle", ZOE, dumps(right_notebook(course, ZOE.login)))
    collect(course, TINY, saved(tmp_path / "download.zip", files))
    grade(course, TINY, jobs=1)
    book = saved(tmp_path / "lms.csv", gradebook("moodle", times={ZOE: LATE}))
    untimed = export(course, TINY, tmp_path / "up.csv", book)
    assert (untimed.filled, len(untimed.unfinished)) == ([], 1)
    import_roster(course, book)
    result = export(course, TINY, tmp_path / "up.csv", book)
    assert result.path.read_bytes().decode() == gradebook("moodle", CLASS, {ZOE: 10}, {ZOE: LATE})
    assert result.notes == ["Scores out of 6 are scaled to the column's 20."]
    assert len(result.missing) == len(CLASS) - 1


def test_export_and_report_do_not_import_nbgrader():
    code = "import sys; from refcell.reports import export, report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nbgrader", "nbformat"} & set(loaded)


def test_the_exchange_is_not_trusted(course):
    inbound = course.exchange / course.settings.course / "inbound"
    folder = inbound / f"ada+{TINY}+2027-02-03 10:00:00.000000 UTC+x"
    saved(folder / "a.ipynb", "{}")
    saved(folder / "timestamp.txt", "2020-01-01 00:00:00 UTC")
    (folder / "key.py").symlink_to(course.root / "solutions/homework/hw_tiny.py")
    (inbound / folder.name.replace("ada", "bo")).symlink_to(course.root / "solutions")
    (inbound / f"cy+{TINY}+never+x").mkdir()
    result = collect(course, TINY)
    assert (result.new, len(result.unplaced)) == (["ada"], 3)
    kept = {path.name: path.read_text() for path in course.submitted(TINY, "ada").iterdir()}
    assert kept == {"a.ipynb": "{}", "timestamp.txt": "2027-02-03 10:00:00.000000 UTC"}


def test_another_assignments_worksheet_is_refused_and_the_file_left_alone(course, tmp_path):
    course.release(TINY).with_name("hw-other").symlink_to(course.release(TINY))
    collect(course, "hw-other", saved(tmp_path / "d.zip", handed_in("moodle", ZOE, "{}")))
    book = saved(tmp_path / "lms.csv", gradebook("moodle"))
    with pytest.raises(RefcellError, match="the worksheet for hw-other"):
        export(course, TINY, book, book)
    with pytest.raises(RefcellError, match="give it as --gradebook"):
        export(course, TINY, book)
    assert book.read_bytes().decode() == gradebook("moodle")
