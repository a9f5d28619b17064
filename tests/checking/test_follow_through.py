"""One slip costs once, and a made-up answer gains nothing."""

import matplotlib.pyplot as plt
import pytest
import statsmodels.formula
import statsmodels.formula.api as smf

from judging import ROOT, judge_last, key_from, verdict_on
from refcell import Labels, Mistake, Number, Plot, Values, load
from refcell.answers.capture import capture
from refcell.answers.verdict import Status
from refcell.checking.checker import Checker
from refcell.errors import RefcellError

SOURCE = """
@exercise(Number(2), "", mistakes=[Mistake("not-exponentiated", "Log.", lambda: 0.7)])
def odds():
    "."
    return np.exp(0.7)

@exercise(Number(4), "", mistakes=[Mistake("added", "Multiply.", lambda odds: odds + 3)])
def tripled(odds):
    "."
    return odds * 3

@exercise(Number(4), "")
def chance(tripled):
    "."
    return tripled / (1 + tripled)

def low_enough(power):
    return None if 1 / power > 1.1 else "Too high."

@exercise(Number(2), "", also=[Either(lambda: 0.5)], rule=low_enough)
def power():
    "."
    return 0.75

@exercise(Number(3), "")
def powered(power):
    "."
    return 40**power

@exercise(Model(), "")
def fit(Cars93):
    "."
    return smf.ols("Q('MPG.highway') ~ Weight * Type", Cars93).fit()

@exercise(Values(intercept=Number(4), slope=Number(digits=4)), "")
def line(fit):
    "."
    b = fit.params
    slope = b["Weight"] + b["Weight:Type[T.Small]"]
    return {"intercept": b["Intercept"] + b["Type[T.Small]"], "slope": slope}

@exercise(Number(2), "")
def mpg(fit):
    "."
    return fit.predict(pd.DataFrame({"Weight": [3800], "Type": ["Large"]}))

@exercise(Number(2), "")
def on_line(line):
    "."
    return line["intercept"] + 2000 * line["slope"]

@exercise(Number(2), "")
def mean_weight(Cars93):
    "."
    return Cars93["Weight"].mean()

@exercise(Number(2), "")
def broken(Cars93):
    "."
    plt.subplots()
    print("working")
    return Cars93["Wieght"].mean()
"""
CARS = load("Cars93", ROOT)


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return key_from(tmp_path_factory.mktemp("follow"), SOURCE)


@pytest.mark.parametrize(
    ("answers", "status", "follows"),
    [
        ({"odds": 0.7, "tripled": 2.1}, Status.RIGHT, "odds"),
        ({"odds": 0.7, "tripled": 2.1, "chance": 0.6774}, Status.RIGHT, "tripled"),
        ({"odds": 0.7, "chance": 0.6774}, Status.RIGHT, "odds"),
        ({"odds": 0.7, "tripled": 3.7, "chance": 0.7872}, Status.RIGHT, "tripled"),
        ({"odds": -2.01, "tripled": -6.03}, Status.RIGHT, "odds"),
        ({"odds": 0.7, "tripled": 6.0413}, Status.RIGHT, None),
        ({"odds": 2.01, "tripled": 6.03}, Status.RIGHT, None),  # from their own rounded answer
        ({"odds": 5, "tripled": 15}, Status.WRONG, None),
        ({"odds": 0.7, "tripled": 9, "chance": 0.9}, Status.WRONG, None),
        ({"odds": 0.7, "tripled": 6.0413, "chance": 0.6774}, Status.WRONG, None),
        ({"tripled": 2.1}, Status.WRONG, None),
        ({"power": 0.8}, Status.RIGHT, None),
        ({"power": 0.95}, Status.WRONG, None),
        ({"power": 0}, Status.WRONG, None),
        ({"power": 0.8, "powered": 19.127}, Status.RIGHT, "power"),
        ({"power": 0.5, "powered": 6.325}, Status.RIGHT, "power"),
        ({"power": 1, "powered": 40}, Status.WRONG, None),
        ({"line": (65.5613, 0.01301), "on_line": 91.58}, Status.RIGHT, "line"),
        ({"line": (65.5613, 0.5), "on_line": 1065.56}, Status.WRONG, None),
    ],
)
def test_chains(key, answers, status, follows):
    verdict = judge_last(key, **answers)
    assert (verdict.status, verdict.follows) == (status, follows), verdict


def test_a_second_mistake_is_named_on_top_of_the_first(key):
    verdict = judge_last(key, odds=0.7, tripled=3.7)
    assert (verdict.mistake, verdict.follows) == ("added", "odds")


def test_a_step_on_a_choice_that_was_never_checked_says_so(key):
    assert "your choice of `power`" in judge_last(key, powered=19.127).message
    assert "your choice" not in judge_last(key, power=0.8, powered=3).message


def test_references_use_patsy_whatever_the_learner_chose(tmp_path, monkeypatch):
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", "formulaic")
    spec = key_from(tmp_path, SOURCE).answer("fit").model.data.model_spec
    assert type(spec).__module__.startswith("patsy")
    assert statsmodels.formula.options.formula_engine == "formulaic"


def test_a_valid_model_of_the_same_data_is_followed(key):
    additive = smf.ols("Q('MPG.highway') ~ Weight + Type", CARS).fit()
    assert judge_last(key, fit=additive, mpg=26.02).follows == "fit"
    assert judge_last(key, mpg=26.02).status is Status.WRONG


def test_a_model_of_made_up_data_is_not_followed(key):
    made_up = smf.ols("y ~ Weight * Type", CARS.assign(y=CARS["Weight"] / 100)).fit()
    assert judge_last(key, fit=made_up, mpg=38).status is Status.WRONG


def test_hand_arithmetic_from_the_printed_table(key):
    b = key.answer("fit").params.round(4)
    by_hand = b["Intercept"] + b["Type[T.Small]"]
    assert judge_last(key, line=(by_hand, -0.01301)).status is Status.RIGHT
    verdict = judge_last(key, mpg=26.45)  # from a slope of -0.0037, against 26.34
    assert verdict.status is Status.RIGHT


def test_a_blanket_dropna_is_named_in_a_number(key):
    assert judge_last(key, mean_weight=CARS.dropna()["Weight"].mean()).mistake == "wrong-rows"


def test_a_marker_notices_a_changed_earlier_answer(key):
    checker = Checker(key)
    answers = {"tripled": capture(2.1), "chance": capture(0.6774)}
    verdicts = [checker.judge("chance", answers | {"odds": capture(o)}) for o in (0.7, 5, 0.7)]
    assert [verdict.credit for verdict in verdicts] == [1, 0, 1]


def test_a_failing_reference_is_a_fault_that_leaves_no_trace(key, capsys):
    before = plt.get_fignums()
    assert judge_last(key, broken=3).status is Status.FAULT
    assert (plt.get_fignums(), capsys.readouterr().out) == (before, "")
    with pytest.raises(RefcellError, match=r"chapter\.py, line \d+: KeyError: 'Wieght'"):
        key.answer("broken")


def test_a_right_answer_beats_a_mistake_that_coincides():
    mistakes = [Mistake("same", "Same.", lambda: 1.501)]
    assert verdict_on(Number(2), 1.499, 1.5, mistakes=mistakes).status is Status.RIGHT


def test_a_declared_mistake_comes_before_a_built_in_one_and_is_known_with_few_digits():
    mistakes = [Mistake("fails", "", lambda: 1 / 0), Mistake("reversed", "", lambda part: -part)]
    assert verdict_on(Number(3), 1.234, -1.234, mistakes=mistakes).mistake == "reversed"
    assert verdict_on(Number(3), 1.234, -1.23, mistakes=mistakes).mistake == "reversed"


def test_mistakes_are_not_worked_out_for_a_right_answer():
    calls = []
    mistakes = [Mistake("counted", "", lambda: calls.append(1) or 9)]
    verdict_on(Number(2), 1.5, 1.5, mistakes=mistakes)
    assert calls == []


@pytest.mark.parametrize(("intercept", "credit"), [(1.11, 0.5), (..., 0), (7.77, 0)])
def test_a_mistake_in_one_value_is_named_and_spares_the_others(intercept, credit):
    mistakes = [Mistake("shift-as-slope", "", lambda part: part | {"slope": 0.44})]
    kind, right = Values(intercept=Number(2), slope=Number(2)), {"intercept": 1.11, "slope": 2.22}
    verdict = verdict_on(kind, right, (intercept, 0.44), mistakes=mistakes)
    assert (verdict.mistake, verdict.credit) == ("shift-as-slope", credit)


def test_a_known_slip_earns_nothing_for_landing_near():
    mistakes = [Mistake("other-model", "", lambda: 11.24371)]
    assert verdict_on(Number(2), 11.231, 11.24371).credit == 0.5
    assert verdict_on(Number(2), 11.231, 11.24371, mistakes=mistakes).credit == 0


def test_an_exact_match_on_each_value_beats_a_loose_one_on_all():
    mistakes = [
        Mistake("loose", "", lambda: {"a": 3.14131, "b": 2.71801}),
        Mistake("exact-a", "", lambda part: part | {"a": 3.141592653}, about=["a"]),
        Mistake("exact-b", "", lambda part: part | {"b": 2.718281828}, about=["b"]),
    ]
    kind, given = Values(a=Number(6), b=Number(6)), {"a": 3.141592653, "b": 2.718281828}
    verdict = verdict_on(kind, {"a": 1.5, "b": 7.5}, given, mistakes=mistakes)
    assert verdict.mistakes == ["exact-a", "exact-b"]


def test_a_declared_mistake_in_a_plot_hides_no_other_fault():
    def drawn(slope, **labels):
        ax = plt.figure().add_subplot(**labels)
        ax.plot([0, 1], [1, slope])
        return ax

    kind, labels = Plot(points=False, legend=False), {"xlabel": "Weight", "ylabel": "Price"}
    mistakes = [Mistake("too-steep", "", lambda: drawn(5, **labels))]
    verdict = verdict_on(kind, drawn(2, **labels), drawn(5), mistakes=mistakes)
    plt.close("all")
    assert verdict.mistakes == ["too-steep", "labels-missing"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (["a", "b"], "Not b."),
        (["a", "b", "c"], "Not b. Not c."),
        (["b"], "Not b. That is not the set."),
    ],
)
def test_a_mistake_about_one_option_is_named_in_any_list(answer, message):
    mistakes = [
        Mistake("has-b", "Not b.", lambda: ["a", "b"], about=["b"]),
        Mistake("has-c", "Not c.", lambda: ["a", "c"], about=["c"]),
    ]
    assert verdict_on(Labels(["a", "b", "c"]), ["a"], answer, mistakes=mistakes).message == message
