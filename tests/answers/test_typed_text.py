"""Answers typed as text: read for sure, or sent to a person."""

import pytest

from judging import verdict_on
from refcell import Decision, YesNo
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
    "There is sufficient evidence to reject H0",
]
RETAINS = [
    *(False, 0, "No.", "fail to reject", "Fail-to-reject", "do not reject H_0 at 5%", "retain"),
    *("cannot reject", "We can\u2019t reject the null", "don't reject", "not significant"),
    *("No, we fail to reject H0 (p = 0.21)", "H0 cannot be rejected", "non-significant"),
    *("insignificant", "accept H0", "not enough evidence to reject", "neither rejects"),
    *("not rejected", "not statistically significant", "fail_to_reject", "no evidence"),
]
UNCLEAR = [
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
