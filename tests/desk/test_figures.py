"""Numbers are picked out only where they agree, and students' text stays text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcell.desk.figures import DIGITS_AMONG_FEW, Figure, Highlighter, QuotedNumber, figures_in
from refcell.desk.likeness import are_nearly_identical, arrange, screenfuls
from refcell.desk.names import class_pattern, hide, own_pattern
from refcell.gradebook.rows import StudentRow
from refcell.grading.html_text import plain_text
from refcell.grading.sanitise import markdown_html

MODEL = "From 2.0 to 3.0 kg, it falls by -1.234, p = 0.031 or 1.2e-05, in 1,629.6 mg. At 3.15 kg."


def picked_out(text, *more):
    figures = figures_in(MODEL, "the model answer", DIGITS_AMONG_FEW)
    numbers = Highlighter("At 3.15 kg (3 points)", figures, lambda: more)
    return re.findall(r"<mark[^>]*>(.*?)</mark>", numbers.answer(markdown_html(text)))


@pytest.mark.parametrize(
    ("text", "agreeing"),
    [
        ("2.0-3.0kg", ["2.0", "3.0"]),
        ("2,0 to 3,0", ["2,0", "3,0"]),
        ("falls by 1.2, or by −1.23 or 1.2341.", ["1.2", "−1.23", "1.2341"]),
        ("p = 0.03, p = .031, p = 0.000012", ["0.03", ".031", "0.000012"]),
        ("1630 mg, or 1,630", ["1630", "1,630"]),
        ("$b = 1.23$", ["1.23"]),
        ("2.1 to 2.9, 1.3, 1.25, 0.04, 0.00 and -2.0", []),
        ("2 or 3 reasons, at the 3.15 kg of the question, in x2.0 and version 2.0.1", []),
    ],
)
def test_which_numbers_agree(text, agreeing):
    assert picked_out(text) == agreeing


def test_a_decimal_that_agrees_with_nothing_is_underlined():
    numbers = Highlighter("At 3.15 kg", figures_in("2.0 to 3.0", "it", DIGITS_AMONG_FEW))
    numbers.answer("2.0 to 2.9, at 3.15, in 12 cats, at the 0.05 level")
    assert numbers.unmatched == ["2.9"]


def test_a_figure_among_many_takes_three_digits():
    assert picked_out("7.7, 7.68 and 7.69", Figure(QuotedNumber(7.6801, 0), "a mean")) == ["7.68"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from([*"<>&\"'* \n$", "2.0", "(Ada)", "<img alt='a>2.0 Ada'>", "&lt;b"]))
)
def test_marking_up_changes_no_text_and_no_tag(pieces):
    html = markdown_html("".join(pieces))
    hidden = hide(own_pattern(StudentRow("x1", "Ada"), ""), html, can_be_shown=True)
    marked = Highlighter("", figures_in("2.0", "it", DIGITS_AMONG_FEW)).answer(hidden)
    assert plain_text(marked).replace("[name]", "Ada") == plain_text(html)
    assert re.findall('<img.*?">', marked) == re.findall('<img.*?">', html)


def test_a_students_own_name_and_ids_are_hidden():
    names = own_pattern(
        StudentRow("wexample", "Will", "Example", "w@uni.example", "44170"), "S 1001"
    )
    text = "will_example (WExample, 44170, s 1001, w@uni.example): Example, it will fit 441700."
    hidden = plain_text(hide(names, markdown_html(text), can_be_shown=False))
    assert hidden == "[name] ([name], [name], [name], [name]): [name], it will fit 441700."


@pytest.mark.parametrize(
    ("name", "text", "hidden"),
    [
        (("Dick", "Van Dyke"), "The Van type. Van Dyke or Dyke", "The Van type. [name] or [name]"),
        (("Ann", "Ford"), "Ford is cheaper, says Ann Ford.", "Ford is cheaper, says [name]."),
        (("Ana", "García Ruiz"), "García: Ford is cheaper.", "[name]: Ford is cheaper."),
    ],
)
def test_a_name_that_is_a_word_of_the_subject_is_left_where_it_stands_alone(name, text, hidden):
    names = own_pattern(StudentRow("x1", *name), "", subject="Compare Ford with Dodge.")
    assert plain_text(hide(names, markdown_html(text), can_be_shown=False)) == hidden


def test_classmates_are_hidden_but_not_words_and_figures_that_look_like_them():
    people = [StudentRow("slope", "Will", "Van Dyke", "w@uni.example", "20270001")]
    names = class_pattern([*people, StudentRow("bo17", lms_user_id="1234")])
    text = "With will van dyke (W@uni.example, 20270001) and bo17: Van slope will be 1234.20270001."
    hidden = plain_text(hide(names, markdown_html(text), can_be_shown=False))
    assert hidden == "With [name] ([name], [name]) and [name]: Van slope will be 1234.20270001."


def test_similar_answers_come_together():
    topics = ["the females are extrapolated", "both intervals have equal width", "no idea at all"]
    texts = [f"{topic} {word}" for word in ("here", "too", "sadly") for topic in topics]
    order, _ = arrange(texts)
    assert sorted(order) == list(range(9))
    assert all(len({at % 3 for at in order[start : start + 3]}) == 1 for start in (0, 3, 6))
    assert arrange([]) == ([], {})


def test_nearly_identical_takes_a_dozen_words_in_the_same_order():
    text = "the males weigh up to 3.9 kg but no female in my sample is over 3.0 kg"
    assert are_nearly_identical(text, text.replace("3.9", "3.45").replace("my", "this"))
    assert not are_nearly_identical(text, " ".join(reversed(text.split())))
    assert not are_nearly_identical("I am not sure.", "I am not sure.")


def test_empty_answers_share_a_screen_only_while_all_their_words_fit():
    words = {str(n): f"'y ~ x'\n# my own note number {n}" for n in range(30)} | {"none": ""}
    groups = list(screenfuls(words))
    assert sorted(sum(groups, [])) == sorted(words) and len(groups) == 3
    assert all(
        len({line for s in group for line in words[s].splitlines()}) <= 14 for group in groups
    )
