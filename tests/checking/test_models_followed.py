"""A mistaken model is refitted from the data, so that later solutions can be run on it."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan

from model_exercises import KEY, UNIT, cats, judge, ols, run
from refcell import Model
from refcell.answers.capture import capture
from refcell.answers.verdict import Status
from refcell.checking.key import Key
from refcell.silence import silenced


def rebuild_answer(name, answer, key=KEY):
    kind, reference = UNIT.exercises[name].kind, key.reference(name)
    with silenced():
        given = kind.read(capture(answer))
        return kind.rebuild_answer(given, reference)


@pytest.mark.parametrize(
    ("name", "code", "data"),
    [
        ("crossed", "ols('Hwt ~ male + Bwt', cats[::-1])", "cats"),
        ("crossed", "ols('Hwt ~ Bwt')", "cats"),
        ("crossed", "ols('np.log(Hwt) ~ Bwt * Sex')", "cats"),
        ("additive", "ols('Hwt ~ Bwt * Sex')", "cats"),
        ("additive", "ols('Hwt ~ Bwt + male - 1')", "cats"),
        ("additive", "ols('Hwt ~ Bwt + Sex', cats.drop(100))", "cats"),
        ("lighter", "ols('Hwt ~ Bwt * Sex')", "cats"),
        ("lighter", "ols('Hwt ~ Bwt + Sex', cats[cats.Bwt < 3.5])", "cats"),
        ("centred", "ols('Hwt ~ Bwt * Sex')", "cats.assign(over=cats.Bwt - 2.5)"),
        ("types", "ols('mpg ~ Weight + Type', cars.dropna())", "cars.dropna()"),
        ("types", "ols('mpg ~ Weight + Type + Origin', cars)", "cars"),
        ("from_van", "ols('mpg ~ Weight + Type', cars)", "cars"),
        ("cylinders", "ols('mpg ~ wt + cyl', mtcars)", "mtcars"),
        ("powered", "ols('I(BD ** 0.8) ~ CW * sp', crabs)", "crabs"),
        ("weighted", "ols('BD ~ CW * sp', crabs)", "crabs"),
        ("weighted", "smf.wls('BD ~ CW + sp', crabs, weights=1 / crabs.CW).fit()", "crabs"),
        ("smokers", "logit('y ~ marital_status', smoking)", "smoking"),
        ("smokers", "logit('I(1 - y) ~ age + marital_status', smoking)", "smoking"),
        ("smokers", "smf.probit('y ~ age + marital_status', smoking).fit()", "smoking"),
        ("by_person", "logit('y ~ Gender + Dept', table)", "table"),
        ("by_count", "glm('y ~ Gender', table, freq_weights=table.Freq)", "table"),
    ],
)
def test_stand_in_has_the_learners_fit_and_the_references_names(name, code, data):
    own, data = run(code), run(data).iloc[::7]
    stand_in = rebuild_answer(name, own)[0]
    assert set(KEY.answer(name).params.index) <= set(stand_in.params.index)
    assert stand_in.df_resid == own.df_resid
    assert stand_in.aic == pytest.approx(own.aic)
    mine, theirs = (fit.get_prediction(data).summary_frame() for fit in (own, stand_in))
    np.testing.assert_allclose(theirs, mine, rtol=1e-5, atol=1e-8)


def test_a_missing_interaction_reads_as_zero():
    own = ols("Hwt ~ Bwt + Sex")
    wide, narrow = rebuild_answer("crossed", own)
    assert wide.params["Bwt:Sex[T.M]"] == 0
    assert wide.pvalues["Sex[T.M]"] == pytest.approx(own.pvalues["Sex[T.M]"])
    assert wide.t_test("Bwt + Bwt:Sex[T.M] = 3").pvalue == pytest.approx(
        own.t_test("Bwt = 3").pvalue
    )
    np.testing.assert_allclose(wide.resid, own.resid, atol=1e-9)
    np.testing.assert_allclose(*(fit.get_influence().hat_matrix_diag for fit in (wide, own)))
    tables = [sm.stats.anova_lm(ols("Hwt ~ Bwt"), fit) for fit in (wide, own)]
    np.testing.assert_allclose(*tables)
    np.testing.assert_allclose(*(het_breuschpagan(f.resid, f.model.exog) for f in (narrow, own)))


def test_the_full_data_set_is_followed_from_a_personal_sample():
    key = Key(UNIT, {"cats": cats.sample(100, random_state=0)})
    own = ols("Hwt ~ Bwt * Sex", cats[cats["Bwt"] <= 3.5])
    np.testing.assert_allclose(rebuild_answer("lighter", own, key)[0].params, own.params)


@pytest.mark.parametrize(
    "code",
    [
        "ols('Hwt ~ Bwt * Sex', cats.assign(Hwt=np.arange(144.0)))",
        "ols('Hwt ~ Bwt * Sex', cats.assign(Bwt=np.arange(144.0)))",
        "ols('Hwt ~ Bwt * Sex', cats.assign(Hwt=cats.Hwt.to_numpy()[::-1]))",
        "ols('Hwt ~ Bwt * Sex', cats.assign(Hwt=cats.Hwt + cats.male))",
    ],
)
def test_a_model_of_made_up_data_is_not_followed(code):
    assert rebuild_answer("crossed", run(code)) == []


def test_one_slip_costs_once():
    own = ols("Hwt ~ Bwt * Sex")
    slope = own.params["Bwt"] + own.params["Bwt:Sex[T.M]"]
    verdict = judge("male_slope", slope, lighter=own)
    assert (verdict.status, verdict.follows) == (Status.RIGHT, "lighter")
    assert judge("male_slope", slope).status is Status.WRONG


def test_names_in_the_evidence_are_never_run():
    kind, evidence = Model(), capture(ols("Hwt ~ Bwt + Sex"))
    evidence |= {"response": "1 / 0", "names": ["1 / 0"] * 3}
    given = kind.read(evidence)
    with silenced():
        stand_in = kind.rebuild_answer(given, KEY.reference("crossed"))[0]
    assert stand_in.params["Bwt"] == pytest.approx(evidence["params"][2])


def test_a_rule_is_given_the_learners_fit():
    own = ols("Hwt ~ Bwt + Sex")
    np.testing.assert_allclose(Model().value(Model().read(capture(own))).bse, own.bse)
