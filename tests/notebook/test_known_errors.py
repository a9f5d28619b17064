"""Each known error is provoked in the real libraries, so that a change in their text shows."""

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from IPython.core.interactiveshell import InteractiveShell

from refcell import load
from refcell.notebook.known_errors import cause_of, explain_errors_from_now_on
from refcell.wording.message import topic

FIT = "smf.ols('Hwt ~ Bwt * Sex', cats).fit()"
PROVOKED = {
    "formula-helper-hidden": ("C = 0.95; smf.ols('Hwt ~ Bwt + C(Sex)', cats)", "called `C`"),
    "dotted-name": ("smf.ols('MPG.city ~ Weight', Cars93)", "`Q('MPG.city')`"),
    "level-not-quoted": ("smf.ols('Hwt ~ C(Sex, Treatment(M))', cats)", "`M` is read"),
    "no-such-level": ("smf.ols('Hwt ~ C(Sex, Treatment(\"m\"))', cats)", "no level `'m'`"),
    "text-response": ("smf.logit('Sex ~ Bwt', cats)", "holds text"),
    "models-swapped": (f"sm.stats.anova_lm({FIT}, smf.ols('Hwt ~ 1', cats).fit())", "smaller"),
    "not-fitted": ("smf.ols('Hwt ~ Bwt', cats).params", "`.fit()`"),
    "no-such-coefficient": (f"{FIT}.params['Sex[T.F]']", "`Sex[T.F]`"),
}


def cause(code):
    with pytest.raises(Exception) as raised:  # noqa: B017
        exec(code, {"sm": sm, "smf": smf, "cats": load("cats"), "Cars93": load("Cars93")})
    return cause_of(f"{raised.typename}: {raised.value}")


@pytest.mark.parametrize("name", topic("error"))
def test_a_known_error_is_explained(name):
    code, says = PROVOKED[name]
    found = cause(code)
    assert found.message.code == f"error.{name}" and says in str(found)


@pytest.mark.parametrize(
    "code",
    [
        "1 / 0",
        "cats['Weight']",
        "smf.ols('Hwt ~ Weight', cats)",
        "smf.ols('Hwt ~ np.log(Bwt)', cats)",
        "log = 2; smf.ols('Hwt ~ log(Bwt) + C(Sex)', cats)",
    ],
)
def test_no_cause_is_guessed(code):
    assert cause(code) is None


def test_a_notebook_shows_the_cause_under_the_traceback(capsys):
    shell = InteractiveShell.instance()
    try:
        explain_errors_from_now_on()
        shell.run_cell("{}['Sex[T.F]']")
    finally:
        InteractiveShell.clear_instance()
    assert "There is no coefficient called" in capsys.readouterr().out
