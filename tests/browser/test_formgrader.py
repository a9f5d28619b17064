"""From the Assignments tab to a mark in Formgrader, and on to the export and the feedback."""

import csv
import json
import os
import sys

import pytest

from courses import (
    TINY,
    by_id,
    grades_now,
    hand_in,
    nbgraders_gradebook,
    position,
    right_answers,
    right_notebook,
    with_settings,
)
from refcell.course.batch.grade import grade
from refcell.course.submissions.collect import collect
from refcell.reports.export import export
from refcell.reports.handback import hand_back

PLAIN_TEXT = "Type any comments here. The student sees them as plain text."
SCRIPT = "<img src=x onerror=\"document.title='taken'\">"


def shot(page, name):
    if folder := os.environ.get("REFCELL_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


@pytest.mark.thorough
def test_fetch_answer_submit_mark_export(course, page, start_lab):
    from playwright.sync_api import expect

    lab = start_lab(course.root, [sys.executable, "-m", "refcell", "lab"])
    page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
    page.goto(lab.url(""))
    page.get_by_role("link", name="JupyterLab and Formgrader").click()

    def menu(item):
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name=item).click()

    menu("Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    expect(page.get_by_role("button", name="Submit")).to_be_visible()
    path = course.root / TINY / f"{TINY}.ipynb"
    fetched = json.loads(path.read_text())

    links = page.locator("#fetched_assignments_list a").filter(has_text=TINY)
    links.first.click()  # the assignment unfolds to show its notebook
    links.nth(1).click()
    answers = {
        "id-cell": "student_id = 'simulated'",
        "mean_heart": right_answers(course)["mean_heart"],
        "explanation": f"The slopes differ by $\\beta_3$. {SCRIPT}",
    }
    expect(page.locator(".jp-Notebook")).to_contain_text("Four parts on the cats.")
    for name, source in answers.items():
        page.evaluate(
            """([at, source]) => jupyterapp.shell.currentWidget.content.model.cells.get(at)
                .sharedModel.setSource(source)""",
            [position(fetched, name), source],
        )
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    menu("Assignment List")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text("UTC")
    shot(page, "assignments")

    (student,) = collect(course, TINY, None).new
    grade(course, TINY)
    menu("Formgrader")
    formgrader = page.frame_locator("iframe")
    formgrader.get_by_role("link", name="Manual Grading").click()
    formgrader.get_by_role("link", name=TINY).click()
    expect(formgrader.get_by_text("Notebook ID")).to_be_visible()
    formgrader.locator("#main-table").get_by_role("link", name=TINY).click()
    formgrader.get_by_role("link", name="Submission #1").click()
    expect(formgrader.get_by_text("2 points: mentions the slope.")).to_be_visible()
    expect(formgrader.get_by_text("The male slope is steeper by")).to_be_visible()
    expect(formgrader.locator("#mean_heart")).to_have_attribute("placeholder", "1")
    assert formgrader.locator("img[onerror]").count() == 0
    for box, typed, saved in [
        ("#explanation", "1.5", "/grade/"),
        ("#explanation-comment", "Say by how much.", "/comment/"),
    ]:
        with page.expect_response(lambda reply, saved=saved: saved in reply.url):
            formgrader.locator(box).fill(typed)
            formgrader.locator(box).blur()
    shot(page, "formgrader")

    export(course, TINY, course.root / "grades.csv", None, None)
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["student_id"], float(row["score"])) == (student, 2.5)
    assert hand_back(course, TINY, None).sent == [student]
    menu("Assignment List")
    page.locator("#refresh_assignments_list").click()
    page.get_by_role("button", name="Fetch Feedback").click()
    expect(page.get_by_text("view feedback")).to_be_visible()
    (feedback,) = path.parent.glob("feedback/*/*.html")
    assert "2.5 / 8" in feedback.read_text() and "Say by how much." in feedback.read_text()


@pytest.mark.thorough
def test_formgrader_shows_refcells_grades_and_settles_a_review(marked, page, start_lab):
    from playwright.sync_api import expect

    late = f"[assignments.{TINY}]\ndue = 2027-02-01\nlate_percent_per_day = 25"
    course = with_settings(marked, late)
    for student, day in {"right": 2, "broken": 1, "other": 1, "median": 1}.items():
        hand_in(course, student, f"2027-02-0{day} 12:00:00 UTC".encode(), "timestamp.txt")
    lab = start_lab(course.root)
    page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
    page.goto(lab.url("api/status"))  # signs in

    def scores(path, key):
        rows = page.request.get(lab.url(f"formgrader/api/{path}")).json()
        return {row[key]: row["score"] for row in rows}

    exported = {"right": 5.5, "other": 7.5, "median": 6.5, "broken": 0}
    assert scores(f"submissions/{TINY}", "student") == exported
    assert scores(f"submitted_notebooks/{TINY}/{TINY}", "student") == exported
    assert scores("students", "id") == exported
    assert scores("student_submissions/right", "name")[TINY] == 5.5
    assert scores(f"student_notebook_submissions/right/{TINY}", "name") == {TINY: 5.5}

    hand_in(course, "copier", right_notebook(course, "right"))
    hand_in(course, "copier", b"2027-02-01 12:00:00 UTC", "timestamp.txt")
    grade(course, TINY)
    with nbgraders_gradebook(course) as book:
        book.find_grade("explanation", TINY, TINY, "copier").manual_score = 1
        book.db.commit()
        ids = {it: book.find_submission_notebook(TINY, TINY, it).id for it in ("right", "copier")}
    page.goto(lab.url(f"formgrader/manage_submissions/{TINY}"))
    row = page.get_by_role("row").filter(has_text="copier")
    expect(row).to_contain_text("needs manual grading")
    row.locator(".release-feedback a").click()
    expect(page.locator("#error-modal")).to_contain_text(f"`refcell mark {TINY}`")
    assert "Traceback" not in page.locator("#error-modal").inner_text()
    shot(page, "held")

    page.goto(lab.url(f"formgrader/submissions/{ids['right']}/"))
    expect(page.get_by_text("A late penalty of 2 points comes off these marks.")).to_be_visible()
    page.goto(lab.url(f"formgrader/submissions/{ids['copier']}/"))
    expect(page.locator("#explanation-comment")).to_have_attribute("placeholder", PLAIN_TEXT)
    expect(page.get_by_text("belongs to right")).to_be_visible()
    shot(page, "review")
    page.get_by_role("button", name="Let the marks stand").click()
    expect(page.get_by_text("until these are settled")).to_have_count(0)
    expect(page.locator("#explanation")).to_have_value("1")
    assert "belongs to right" not in page.content()
    assert by_id(grades_now(course))["copier"].score == 7
