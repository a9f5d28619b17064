"""The pages on a phone."""

from courses import TINY, hand_in, nbgraders_gradebook, right_notebook
from refcell.course.batch.grade import grade
from refcell.reports.handback import hand_back
from refcell.reports.report import write_report

LONG = "model.params_" * 12
WIDE = f"{LONG}\n\n|{' column |' * 20}\n|{'-|' * 20}\n\n$${'x + ' * 60} y$$"


def test_nothing_scrolls_sideways(course, page):
    summary = "model = smf.ols('Hwt ~ Bwt', data=cats).fit()\nmodel.summary()"
    hand_in(course, "a" * 50, right_notebook(course, "a", explanation=WIDE, model=summary))
    grade(course, TINY)
    with nbgraders_gradebook(course) as book:
        book.find_comment("model", TINY, TINY, "a" * 50).manual_comment = f"One\nTwo {LONG}"
        book.db.commit()
    hand_back(course, TINY)
    page.set_viewport_size({"width": 360, "height": 740})
    for path in (write_report(course, TINY), course.feedback(TINY, "a" * 50)):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path.name
    assert page.locator(".comment div").inner_text() == f"One\nTwo {LONG}"
