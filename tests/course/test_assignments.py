"""Each real assignment, from its release to the feedback of a simulated class."""

import re
import zipfile
from html import unescape

import pytest

from courses import hand_in, notebook
from refcell.checking.key import Key
from refcell.course.batch import grade
from refcell.course.read_plan import read_plan
from refcell.course.release import release
from refcell.demo.course import submit_class
from refcell.demo.students import simulate_class
from refcell.exercises.content import bundled_content
from refcell.exercises.exercise_set import assignment_files
from refcell.exercises.solution_code import definition
from refcell.reports.handback import hand_back

CLASS = 7


def secrets(plan, student):
    """The reference's longer statements, and the leading digits of this student's answers."""
    key, found = Key(plan.exercise_set, plan.released.draw(student)), set()
    for part, question in plan.graded.questions.items():
        body = definition(plan.exercise_set, part).body[1:]
        lines = [
            line
            for node in body
            for line in plan.exercise_set.source.splitlines()[node.lineno - 1 : node.end_lineno]
        ]
        found |= {line.strip().removeprefix("return ") for line in lines if len(line.strip()) > 45}
        if question.written:
            found.add(key.describe(part)[:80])
        else:
            found |= set(
                re.findall(r"(?<![\d.])\d+\.\d{4}", key.describe(part) + repr_of(key, part))
            )
    return found


def repr_of(key, part):
    answer = key.answer(part)
    return repr(answer) if isinstance(answer, float | tuple | dict) else ""


def leaks(found, text):
    return {secret for secret in found if secret in text}


@pytest.mark.parametrize("name", assignment_files(bundled_content()))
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
