"""From the Assignments tab to a mark in Formgrader, and on to the export and the feedback."""

import csv
import json
import os
import sys

import pytest

from courses import TINY, position, right_answers
from refcell.course.batch.grade import grade
from refcell.course.submissions.collect import collect
from refcell.reports.export import export
from refcell.reports.handback import hand_back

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
