"""Each real assignment, from its release to the feedback of a simulated class."""

import re
import zipfile
from html import unescape

import pytest

from courses import hand_in, notebook
from leak_scan import leaks, secrets
from refcell.course.batch.grade import grade
from refcell.course.read_plan import read_plan
from refcell.course.release.homework import release
from refcell.demo.course import submit_class
from refcell.demo.students import simulate_class
from refcell.exercises.content import bundled_content
from refcell.exercises.exercise_set import assignment_files
from refcell.reports.handback import hand_back
from slow_cases import first_unless_thorough

CLASS = 7


@pytest.mark.parametrize("name", first_unless_thorough(assignment_files(bundled_content())))
def test_from_release_to_feedback(course, name):
    release(course, name)
    plan = read_plan(course, name)
    submit_class(course, name, CLASS)
    guesses = {
        part: f"{part} = 0.5" for part, each in plan.graded.questions.items() if not each.written
    }
    hand_in(course, "guesser", notebook(course, "blank", name, **guesses), assignment=name)
    grades = {each.student_id: each for each in grade(course, name).grades}

    perfect, blank = grades["perfect"], grades["blank"]
    assert (perfect.status, perfect.auto_score) == ("graded", perfect.auto_max)
    assert (blank.status, blank.score) == ("graded", 0)
    expected = 0
    for student in simulate_class(plan.exercise_set, CLASS, plan.released.draw):
        page = unescape(re.sub("</?code[^>]*>", "`", course.feedback(name, student.id).read_text()))
        for part, mistake in student.mistakes.items():
            verdict = grades[student.id].marks[part].verdict
            assert verdict.mistake == mistake and verdict.message in page
            expected += 1
    assert expected

    found = secrets(plan, "blank")
    assert leaks(found, (course.source(name) / f"{name}.ipynb").read_text()), "the scan sees code"
    assert leaks(found, course.autograded(name, "blank").read_text()), "the scan sees values"
    hand_back(course, name, None)
    outbound = [*course.release(name).rglob("*"), *course.exchange.glob("*/outbound/**/*")]
    returned = [
        path
        for path in course.exchange.glob("*/feedback/*.html")
        if "for blank" in path.read_text()
    ]
    assert returned
    pages = [course.feedback(name, student) for student in ("blank", "guesser")]
    texts = [path.read_text() for path in [*outbound, *returned, *pages] if path.is_file()]
    with zipfile.ZipFile(course.handout(name)) as archive:
        texts += [archive.read(member).decode() for member in archive.namelist()]
    assert not leaks(found, unescape(re.sub("</?span[^>]*>", "", "\n".join(texts))))
