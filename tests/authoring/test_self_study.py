"""The self-study homework reads as practice, and says truly how it went."""

import json
import re

import pytest

from refcell import begin, check, progress, ready, solution
from refcell.answers.kinds import Written
from refcell.authoring.self_study import self_study_notebooks
from refcell.exercises.content import assignment_files, bundled_content
from refcell.exercises.exercise_set import chapter_files, read_assignment, read_chapter
from refcell.notebook import contents, homework
from refcell.notebook.practice import checklist

ROOT = bundled_content()


def test_the_notebooks_are_up_to_date_and_say_nothing_of_handing_in():
    for path, text in self_study_notebooks(ROOT).items():
        assert path.read_text() == text, "run `refcell build`"
        words = " ".join(cell["source"] for cell in json.loads(text)["cells"])
        assert not re.search(r"student.id|submit|\(\d+ points?\)|ready\(|\.zip", words), path
        assert all(verb in words for verb in ('hint("', 'solution("', "progress()")), path


def test_every_written_exercise_has_a_short_checklist():
    sets = [read_chapter(ROOT, file) for file in chapter_files(ROOT)]
    sets += [read_assignment(ROOT, name) for name in assignment_files(ROOT)]
    written = [
        it for each in sets for it in each.exercises.values() if isinstance(it.kind, Written)
    ]
    assert len(written) >= 25
    for exercise in written:
        items = re.findall(r"^- (.+)", checklist(exercise), re.MULTILINE)
        assert 2 <= len(items) <= 4 and all(re.match(r"[a-z]+s\b", it) for it in items), exercise.id


@pytest.fixture
def cats(small_course, monkeypatch, said):
    """`cats(version)` runs the set-up cell of hw-cats, and returns the right answers by part."""
    solutions = small_course / "solutions" / "homework"
    solutions.mkdir()
    (solutions / "hw_cats.py").write_bytes(assignment_files(ROOT)["hw-cats"].read_bytes())
    monkeypatch.chdir(contents.STARTED_IN)
    monkeypatch.setattr(homework, "_current", None)

    def set_up(version):
        assert said(lambda: begin("hw-cats", version) and None) == ""
        return homework._current.practice.key.answer

    return set_up


def test_it_is_checked_as_a_chapter_is_and_each_version_stands_alone(cats, said):
    right = cats(1)
    assert 'hint("simple_model")' in said(check, "simple_model", ...)
    assert said(check, "simple_model", right("simple_model")).startswith("✓")
    assert said(check, "sex_model", right("simple_model")).startswith("✗")
    assert "Check that your answer:\n\n- quotes" in said(solution, "trust_in_predictions")
    assert said(ready) == said(progress)
    assert re.match(r"• 1 of 9 right.*✓ Right: Part 1.*✗ Not yet: Part 3", said(progress), re.S)
    cats(2)
    assert said(progress).startswith("○ 0 of 9 right")
    cats(1)
    assert said(progress).startswith("• 1 of 9 right")
