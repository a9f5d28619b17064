"""Every draw of every assignment is well posed, and another id's numbers earn little.

A few ids are tried by default. For the full proof: REFCELL_DRAWS=300 pytest -s <this file>
"""

import os
import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest

from homework_draws import ASSIGNMENTS, ROOT, draw_of, exercises_of
from refcell.answers.kinds import Model, Plot, PValue, Table, Values, Written
from refcell.authoring.trial import MOST_COPIED, Trial
from refcell.checking.key import Key
from refcell.exercises.solution_code import worked_solution
from refcell.notebook.released_assignment import ReleasedAssignment

DRAWS = int(os.environ.get("REFCELL_DRAWS", 2))
IDS = [f"s{number:06}" for number in range(DRAWS)]
each_assignment = pytest.mark.parametrize("name", ASSIGNMENTS)


def auto_graded(exercise_set):
    return [each for each in exercise_set.exercises.values() if not isinstance(each.kind, Written)]


class Draw:
    """One id's answers, worked out with warnings as errors."""

    def __init__(self, name, student):
        self.student, self.exercise_set, self.givens = (
            student,
            exercises_of(name),
            draw_of(name, student),
        )
        self.key = Key(self.exercise_set, self.givens)
        self.answers = {}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            for each in self.exercise_set.exercises.values():
                self.answers[each.id] = self.key.call(each.solve, **self.answers)
        plt.close("all")

    def __repr__(self):
        return f"the draw of {self.student}"


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def draws(request):
    """The full data, and then the ids."""
    return [Draw(request.param, student) for student in [None, *IDS]]


def test_every_level_is_present(draws):
    full = draws[0]
    for draw in draws:
        for name, sample in full.exercise_set.assignment.samples.items():
            levels = full.givens[name].groupby(sample.by, observed=False).ngroups
            counts = draw.givens[name].groupby(sample.by, observed=True).size()
            assert len(counts) == levels and counts.min() >= 4, draw


def test_models_have_full_rank_and_no_separation(draws):
    for draw in draws:
        for each in draw.exercise_set.exercises.values():
            if isinstance(each.kind, Model):
                fit = draw.answers[each.id]
                assert np.linalg.matrix_rank(fit.model.exog) == len(fit.params), (draw, each.id)
                if hasattr(fit, "mle_retvals"):
                    assert fit.mle_retvals["converged"] and fit.bse.max() < 1, (draw, each.id)


def test_rounding_a_p_value_never_changes_its_verdict(draws):
    for each in auto_graded(draws[0].exercise_set):
        stated = re.search(r"\\alpha = ([\d.]+)(?: / (\d+))?", each.prompt)
        if not stated:
            continue
        alpha = float(stated[1]) / int(stated[2] or 1)
        for draw in draws:
            for name, kind in each.kind.parts.items():
                if isinstance(kind, PValue):
                    p = draw.answers[each.id][name]
                    assert (kind.rounded(p) - alpha) * (p - alpha) > 0, (draw, each.id, p)


@each_assignment
@pytest.mark.thorough
def test_the_trial_finds_nothing_unfair(name):
    """Nor does copying pay, and nearly every mistake is named."""
    released = ReleasedAssignment.of(exercises_of(name), course="tests")
    trial = Trial(released, exercises_of(name)).run(IDS, closely=DRAWS)
    print(f"\n{name}: copying earns {np.mean(trial.copied):.1%}, at most {max(trial.copied):.1%}")
    assert max(trial.copied) < MOST_COPIED
    harmless = ("trial.same-for-everyone", "trial.value-same-for-everyone")
    assert [str(each) for each in trial.findings if each.problem.code not in harmless] == []


CLAIMS = {
    "hw-cats": lambda a, g: (
        g["cats"].query("Sex == 'F'")["Bwt"].max() < 3.15 < a["sex_model"].model.exog[:, 2].max()
    ),
    "hw-mtcars": lambda a, g: (
        a["parallel_model"].params["vs"] > a["engine_model"].params["vs"] > 0
        and a["parallel_model"].params["wt"] > 0
    ),
    "hw-cars93": lambda a, g: a["residual_checks"]["smallest_sd"] > 0.01,  # it is divided by
    "hw-crabs": lambda a, g: (
        a["width_intervals"]["female"][0] > a["width_intervals"]["male"][1]
        and a["intercept_test"]["gap"] > 0
    ),
    "hw-fastfood": lambda a, g: (
        len({a["extremes"]["steepest"], a["extremes"]["shallowest"], a["typical"]["closest"]}) == 3
    ),
    "hw-logistic": lambda a, g: (
        a["unqualified_ratios"]["adjusted"] > a["unqualified_ratios"]["crude"]
        and a["smoking_model"].params["age"] < 0
    ),
}


def test_what_prompts_and_model_answers_take_for_granted_holds(draws):
    for draw in draws:
        assert CLAIMS[draw.exercise_set.name](draw.answers, draw.givens), draw


def test_model_answers_quote_the_students_own_values(draws):
    for each in draws[0].exercise_set.exercises.values():
        if isinstance(each.kind, Written):
            assert len({draw.answers[each.id] for draw in draws}) > len(draws) / 2


def test_a_near_tie_is_accepted_either_way():
    key = Key(exercises_of("hw-fastfood"), draw_of("hw-fastfood", None))

    def accepted(exercise_id, answer, **earlier):
        each, assumed = key.exercise(exercise_id), key.assuming(earlier)
        functions = [each.solve, *(one.compute for one in each.also)]
        readings = [assumed.reference(exercise_id, one).reading for one in functions]
        return any(each.kind.matches(each.kind.expect(answer), one) for one in readings)

    lines, gaps = key.answer("chain_lines"), key.answer("line_gaps")
    for margin, expected in [(1, True), (100, False)]:
        for end, inwards in [("steepest", -0.0005), ("shallowest", 0.0005)]:
            tied = lines.copy()
            tied.loc["Subway", "slope"] = lines["slope"][key.answer("extremes")[end]]
            tied.loc["Subway", "slope"] += margin * inwards
            answer = key.answer("extremes") | {end: "Subway"}
            assert accepted("extremes", answer, chain_lines=tied) is expected
        tied = gaps.copy()
        tied.loc["Arbys", "Sonic"] = gaps[gaps > 0].min(axis=None) + 0.05 * margin
        assert accepted("closest_pair", ["Sonic", "Arbys"], line_gaps=tied) is expected
        tied = lines.copy()
        tied.loc["Sonic"] = key.answer("overall_model").params.to_numpy()
        tied.loc["Sonic", "intercept"] += key.answer("typical")["gap"] + 0.05 * margin
        answer = key.assuming({"chain_lines": tied}).answer("typical") | {"closest": "Sonic"}
        assert accepted("typical", answer, chain_lines=tied) is expected


@each_assignment
def test_an_assignment_is_complete(name):
    parts = list(exercises_of(name).exercises.values())
    written = [each for each in parts if isinstance(each.kind, Written)]
    assert 8 <= len(parts) <= 12 and 1 <= len(written) <= 2
    assert all(each.hints and each.why for each in parts)
    for each in written:
        assert sum(int(line.split()[0]) for line in each.rubric) == each.points


@each_assignment
def test_each_part_points_to_a_real_heading(name):
    for each in exercises_of(name).exercises.values():
        chapter, heading = each.reread.split("#")
        source = (ROOT / "notebooks" / "sources" / f"{chapter}.md").read_text(encoding="utf-8")
        assert f"## {heading}" in source.splitlines(), each.reread


@each_assignment
def test_quantities_are_shown_and_clash_with_no_column(name):
    exercise_set, givens = exercises_of(name), draw_of(name, None)
    prompts = " ".join(each.prompt for each in exercise_set.exercises.values())
    assert set(re.findall(r"\{(\w+)\}", prompts)) == set(exercise_set.assignment.quantities)
    for sample in exercise_set.assignment.samples:
        assert set(givens[sample]).isdisjoint(
            [*exercise_set.assignment.quantities, *exercise_set.exercises]
        )


@each_assignment
def test_what_students_read_holds_no_formula_from_a_solution(name):
    exercise_set = exercises_of(name)
    public = [exercise_set.assignment.introduction]
    for each in exercise_set.exercises.values():
        public += [each.title, each.prompt, *(mistake.message for mistake in each.mistakes)]
    code = "\n".join(worked_solution(exercise_set, each) for each in exercise_set.exercises)
    formulas = re.findall(r'"[^"\n]+ ~ ([^"\n]*[+*][^"\n]*)"', code)
    assert formulas
    assert [one for one in formulas if one in " ".join(public)] == []


def test_together_they_ask_for_models_tables_plots_values_and_words():
    kinds = {
        type(each.kind) for name in ASSIGNMENTS for each in exercises_of(name).exercises.values()
    }
    assert {Model, Plot, Table, Values, Written} <= kinds
