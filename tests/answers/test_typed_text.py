"""Answers typed as text: read for sure, or sent to a person."""

import pytest

from judging import verdict_on
from refcell import Decision, Interval, Label, Number, Percentage, Probability, Values, YesNo
from refcell.answers.capture import capture
from refcell.answers.verdict import Status

REJECTS = [
    *(True, 1, "yes", " YES. ", "Yes, at the 5% level", "Yes, the slope is greater", "reject"),
    *(
        "reject H0",
        "Reject the null",
        "Reject $H_0$.",
        "reject H\u2080",
        "We reject it",
        "Rejected",
    ),
    *("significant", "Yes, reject (p < 0.05)", "H0 is rejected at alpha = 0.01", "both reject"),
    *("p < 0.05, so we reject the null hypothesis", "Reject H0 in favour of H1", "accept H1"),
    *("Reject H0: the slopes are not equal", "statistically significant at the 1% level"),
    *("There is sufficient evidence to reject H0", "yes reject"),
]
RETAINS = [
    *(False, 0, "No.", "fail to reject", "Fail-to-reject", "do not reject H_0 at 5%", "retain"),
    *("cannot reject", "We can\u2019t reject the null", "don't reject", "not significant"),
    *("No, we fail to reject H0 (p = 0.21)", "H0 cannot be rejected", "non-significant"),
    *("insignificant", "accept H0", "not enough evidence to reject", "neither rejects"),
    *("not rejected", "not statistically significant", "fail_to_reject", "no evidence"),
]
UNCLEAR = [
    *("Yes, the assumptions hold", "Yes, there is no difference", "no reject"),
    *("yes, no", "Yes, we fail to reject", "No, reject H0", "reject H1", "reject the alternative"),
    *("reject or not", "reject?", "reject if p < 0.05", "reject at 5%, not at 1%", "p < 0.05"),
    *("reject at 5% but not at 1%", "almost significant", "reject: no", "never reject", "H0"),
    *("significant, do not reject", "I do not fail to reject", "not insignificant", "maybe"),
    *("do not accept H0 yet", "Yes, there is no reason to reject", "the alternative is rejected"),
]


def assert_goes_to_a_person(verdict):
    assert (verdict.status, verdict.credit) == (Status.MALFORMED, 0), verdict
    assert verdict.doubt


@pytest.mark.parametrize("answer", REJECTS + RETAINS)
def test_a_decision_is_read(answer):
    assert Decision().read(capture(answer)) is (answer in REJECTS)


@pytest.mark.parametrize("answer", UNCLEAR)
def test_an_unclear_decision_goes_to_a_person(answer):
    assert_goes_to_a_person(verdict_on(Decision(), True, answer))


def test_a_plain_yes_or_no_does_not_guess_what_rejecting_means():
    assert_goes_to_a_person(verdict_on(YesNo(), True, "reject H0"))


NUMBERS = {
    1629.6: ["1,629.6 mg", "1629.6mg.", "1.629,6", "1629,6 mg", "Sodium: 1629.6 (mg)", "~1629.6"],
    4.08: ["slope = 4.08", "4.08 g/kg", "The slope is about 4.08 g per kg", "F(2, 28) = 4.08"],
    1.2e-5: ["p = 1.2e-5", "1.2 x 10^-5", "1.2\u00d710\u207b\u2075", "p-value: 1.2*10**(-5)"],
    120000: ["1.2\u00d710\u2075", "120,000.0", "$120,000"],
    -3.2: ["\u22123.2", "-3.2 mpg", "-$3.20", "t \u2248 -3.2", "-3,2"],
    1200: ["$1,200", "1200 dollars", "1200 rows"],
    0.1818: ["0,1818", ".1818", "0.1818:1", "0.1818 times"],
    0.182: ["0,182"],
}
NOT_SURE = [
    *("1,629", "1,629 mg", "1.6 thousand", "1.6 thousands", "1.6k", "1.6 M", "$1.6m", "1.6%"),
    *("1.6 per cent", "1.6 hundredths", "price in thousands = 1.6", "1.6 g lower", "1.6 less"),
    *("not 1.6", "it is not = 1.6", "1.6 or 1.7", "1.6?", "1 - 1.6", "1.6 mpg per 1000 lb"),
    *("minus 1.6", "1.6 squared", "1.6.2", "1.6, 1.7", "3:2", "1/0", "1.6\u00b2", "--1.6", "1e999"),
    *("1.6 (p < 0.05)", "1.6 x 10", "1,62,9"),
]


@pytest.mark.parametrize(("value", "text"), [(v, t) for v, texts in NUMBERS.items() for t in texts])
def test_a_number_is_read_with_its_unit_or_label(value, text):
    assert Number().read(capture(text)).value == value


@pytest.mark.parametrize("text", NOT_SURE)
def test_a_number_that_may_mean_something_else_goes_to_a_person(text):
    assert_goes_to_a_person(verdict_on(Number(decimals=1), 1.6, text))


def test_a_percentage_is_read_where_its_scale_is_known():
    assert Percentage().read(capture("18.2 %")).value == 18.2
    assert Probability().read(capture("p = 25 per cent")).value == 0.25


def test_typed_zeros_count_as_digits():
    assert Number().read(capture("se = 0,1800 g")).digits == (4, 4)


@pytest.mark.parametrize(
    "text",
    [
        *("2.1 to 4.4 s", "[2.1; 4.4]", "3.25 \u00b1 1.15", "3.25 +/- 1.15 s", "2.1\u20134.4"),
        *("95% CI: (2.1, 4.4)", "(2,1; 4,4)", "between 2.1 s and 4.4 s.", "(2.1,4.4) seconds"),
        *("lower = 2.1, upper = 4.4", "2.1 - 4.4", "[2.1  4.4]", "from 2.1 to 4.4"),
    ],
)
def test_an_interval_is_read(text):
    assert Interval().value(Interval().read(capture(text))) == (2.1, 4.4)


@pytest.mark.parametrize(
    "text",
    [
        *("mean = 2.1, se = 4.4", "2.1% to 4.4%", "2.1 to 4.4 thousand", "2.1, 3.2, 4.4", "2.1"),
        *("1,629.6", "(1,200, 1,500)", "not 2.1 to 4.4", "2.1 or 4.4", "(2.1, 4.4) hundreds"),
    ],
)
def test_an_unclear_interval_goes_to_a_person(text):
    assert_goes_to_a_person(verdict_on(Interval(), (2.1, 4.4), text))


MODELS = Label(["parallel", "separate"])


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Separate slopes",
            "the separate-lines model",
            "I prefer the model with separate slopes.",
        ),
        *("separate (p = 0.003)", "Separate, because the lines are not parallel"),
    ],
)
def test_a_phrase_that_names_one_option_is_read(text):
    assert MODELS.read(capture(text)) == "separate"


@pytest.mark.parametrize(
    "text",
    [
        *("not separate", "parallel or separate", "separate is worse", "anything but separate"),
        *("separate slopes are rejected", "separate slopes?", "non-separate", "the slopes"),
    ],
)
def test_any_other_phrase_goes_to_a_person(text):
    assert_goes_to_a_person(verdict_on(MODELS, "separate", text))


@pytest.mark.parametrize("answer", ["a = 1.5, b = 2.5", {"a": None, "b": "two and a half"}])
def test_unread_text_among_values_goes_to_a_person(answer):
    kind = Values(a=Number(1), b=Number(1))
    assert_goes_to_a_person(verdict_on(kind, {"a": 1.5, "b": 2.5}, answer))
