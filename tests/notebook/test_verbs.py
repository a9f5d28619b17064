from unittest import mock

import numpy as np
import pandas as pd
import pytest

from refcell import check, hint, progress, solution
from refcell.notebook import verbs

pytestmark = pytest.mark.usefixtures("small_course")
HEART, BODY = 10.63, 2.72


def test_check_tells_right_from_mistaken_wrong_and_blank(said):
    assert said(check, "heart", HEART).startswith("✓ Right.")
    assert said(check, "heart", BODY) == "✗ Not yet. Those are bodies.\n"
    assert said(check, "heart", 77.77).endswith('For a hint, run `hint("heart")`.\n')
    assert said(check, "heart", ...) == '○ Not attempted. For a hint, run `hint("heart")`.\n'
    assert said(check, "heart", "heavy").startswith("! Cannot check this.")


def test_a_later_answer_follows_through_from_an_earlier_mistake(said):
    assert said(check, "trio", 8.17).startswith("✗")
    said(check, "heart", BODY)
    assert said(check, "trio", 8.17) == "✓ Right. It follows from your own answer to `heart`.\n"


def test_hints_come_one_at_a_time_and_then_lead_to_the_solution(said):
    first, second, again = (said(hint, "heart") for _ in range(3))
    assert "Hint 1 of 2" in first and "First nudge" in first and "Second" not in first
    assert "First nudge" in second and "$x_1$" in second and 'solution("heart")' in second
    assert again == second
    assert "No hint" in said(hint, "trio")


def test_solution_shows_the_reference_code_and_its_reason(said):
    shown = said(solution, "heart")
    assert 'weights = cats["Hwt"]\nheart = weights.mean()' in shown
    assert "A mean is a sum over a count." in shown


def test_a_written_answer_is_revealed_only_on_request(said):
    assert "10.6" not in said(check, "meaning", "They are heavy.")
    assert "A heart weighs about 10.6 g." in said(solution, "meaning")


@pytest.mark.parametrize(
    "chapter", [3, "3", "03", "03-big-hearts", "Big hearts", "big_hearts", None]
)
def test_progress_lists_the_checked_exercises(said, chapter):
    said(check, "heart", HEART)
    assert said(progress, chapter).splitlines() == [
        "• 1 of 2 right. So far:",
        "✓ Right: 3.1 The mean heart",
        "○ Not attempted: 3.2 Three hearts",
    ]


def test_progress_is_one_line_before_and_after_the_work(said):
    assert said(progress, 3).startswith("○ 0 of 2 right.")
    said(check, "heart", HEART)
    said(check, "trio", 31.89)
    assert said(progress).startswith("✓ 2 of 2 right.")


@pytest.mark.parametrize(
    ("verb", "args", "advice"),
    [
        (check, (), "name in quotes, then your answer"),
        (check, ("heart",), "name in quotes, then your answer"),
        (check, (HEART, "heart"), "name in quotes, then your answer"),
        (check, (np.ones(3), pd.DataFrame()), "name in quotes, then your answer"),
        (check, ("heart", 1, 2), "name in quotes, then your answer"),
        (check, ("yes", "heart"), 'The name comes first: `check("heart", heart)`'),
        (check, ("haert", HEART), 'Did you mean `"heart"`?'),
        (check, ("", HEART), "name of the variable"),
        (check, ("drill", 1), "no question yet"),
        (hint, (), "name, in quotes"),
        (hint, (...,), "name, in quotes"),
        (solution, (HEART,), "name, in quotes"),
        (solution, ("Exercise 3.1",), "name of the variable"),
        (progress, (12,), "Choose from: 03-big-hearts"),
        (progress, (1, 2), "chapter's number"),
    ],
)
def test_a_wrong_call_gets_advice(said, verb, args, advice):
    assert advice in said(verb, *args)


def test_arguments_may_be_named(said):
    assert said(check, answer=HEART, id="heart").startswith("✓")


def test_a_change_of_folder_changes_nothing(said, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert said(check, "heart", HEART).startswith("✓")


def test_an_edited_solution_applies_at_once_and_progress_is_kept(said, small_course, edit):
    said(check, "heart", HEART)
    assert said(check, "trio", 42.52).startswith("✗")
    edit(small_course / "solutions" / "big_hearts.py", "3 * heart", "4 * heart")
    assert said(check, "trio", 42.52).startswith("✓")
    assert said(progress).startswith("✓ 2 of 2 right.")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("weights.mean()", "weights.mean(", "big_hearts.py, line 14"),
        ('cats["Hwt"]', 'cats["Heart"]', "KeyError"),
        ("from refcell", "from nowhere", "No module named 'nowhere'"),
    ],
)
def test_a_broken_solutions_file_is_named_and_can_be_mended(
    said, small_course, edit, old, new, cause
):
    edit(small_course / "solutions" / "big_hearts.py", old, new)
    assert cause in said(check, "heart", HEART)
    edit(small_course / "solutions" / "big_hearts.py", new, old)
    assert said(check, "heart", HEART).startswith("✓")


def test_only_the_file_that_declares_the_exercise_is_run(said, small_course):
    (small_course / "solutions" / "another.py").write_text("raise SystemExit\n\n\ndef heart(): ...")
    assert said(check, "heart", HEART).startswith("✓")


def test_another_session_takes_over_every_verb_and_its_errors_are_caught(said):
    session = mock.Mock()
    verbs.use(session)
    check("a", 1), hint("a"), solution("a"), progress()
    call = mock.call
    expected = [call.check("a", 1), call.hint("a"), call.solution("a"), call.progress(None)]
    assert session.mock_calls == expected
    session.check.side_effect = ZeroDivisionError("oops")
    assert "ZeroDivisionError: oops" in said(check, "a", 1)
