"""Exercises about models and plots, and the data that the tests' learners answer them with."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

from refcell import Mistake, Model, Number, Plot, exercise
from refcell.answers.capture import capture
from refcell.checking.checker import Checker
from refcell.checking.key import Key
from refcell.exercises.data import load
from refcell.exercises.declaration import Exercise
from refcell.exercises.exercise_set import ExerciseSet
from refcell.silence import silenced

ROOT = Path(__file__).parents[1]


@exercise(Model(), "")
def additive(cats):
    return smf.ols("Hwt ~ Bwt + Sex", cats).fit()


@exercise(Model(), "")
def crossed(cats):
    return smf.ols("Hwt ~ Bwt * Sex", cats).fit()


@exercise(Model(), "")
def lighter(cats):
    return smf.ols("Hwt ~ Bwt * Sex", cats[cats["Bwt"] <= 3.5]).fit()


@exercise(Model(), "")
def centred(cats):
    kept = cats[cats["Bwt"] <= 3.5]
    kept = kept.assign(over=kept["Bwt"] - 2.5, male=(kept["Sex"] == "M").astype(int))
    return smf.ols("Hwt ~ over * male", kept).fit()


@exercise(Model(), "")
def types(Cars93):
    return smf.ols("Q('MPG.highway') ~ Weight + Type", Cars93).fit()


@exercise(Model(coding=True), "")
def from_van(Cars93):
    level = "Van"  # noqa: F841
    return smf.ols("Q('MPG.highway') ~ Weight * C(Type, Treatment(level))", Cars93).fit()


@exercise(Model(), "")
def room(Cars93):
    return smf.ols("Q('Luggage.room') ~ Weight + Origin", Cars93).fit()


@exercise(Model(), "")
def cylinders(mtcars):
    return smf.ols("mpg ~ wt + C(cyl)", mtcars).fit()


@exercise(Model(coding=True), "")
def from_eight(mtcars):
    return smf.ols("mpg ~ am + C(cyl, Treatment(8))", mtcars).fit()


@exercise(Model(), "")
def powered(crabs):
    return smf.ols("I(BD**0.75) ~ CW * sp", crabs).fit()


@exercise(Model(), "")
def logged(crabs):
    return smf.ols("np.log(BD) ~ np.log(CW) + sp", crabs).fit()


@exercise(Model(), "")
def weighted(crabs):
    return smf.wls("BD ~ CW * sp", crabs, weights=1 / crabs["CW"]).fit()


@exercise(Model(), "")
def balanced(crabs):
    return smf.logit("male ~ RW + sp", crabs.assign(male=1 * (crabs["sex"] == "M"))).fit(disp=0)


@exercise(Model(), "")
def smokers(smoking):
    adults = smoking.assign(smokes=(smoking["smoke"] == "Yes").astype(int))
    return smf.logit("smokes ~ age + marital_status", adults).fit(disp=0)


@exercise(Model(), "")
def by_person(UCBAdmissions):
    people = UCBAdmissions.loc[UCBAdmissions.index.repeat(UCBAdmissions["Freq"])]
    people = people.assign(admitted=(people["Admit"] == "Admitted").astype(int))
    return smf.logit("admitted ~ Gender + Dept", people).fit(disp=0)


@exercise(Model(coding=True), "")
def by_count(UCBAdmissions):
    table = UCBAdmissions.assign(admitted=(UCBAdmissions["Admit"] == "Admitted").astype(int))
    binomial = sm.families.Binomial()
    return smf.glm(
        "admitted ~ Gender + Dept", table, family=binomial, freq_weights=table.Freq
    ).fit()


@exercise(Number(decimals=3), "")
def male_slope(lighter):
    return lighter.params["Bwt"] + lighter.params["Bwt:Sex[T.M]"]


def shifts_alone(cats, crossed):
    b, x = crossed.params, np.array([2, 4])
    fig, ax = plt.subplots()
    ax.plot(x, b["Intercept"] + b["Bwt"] * x)
    ax.plot(x, b["Sex[T.M]"] + b["Bwt:Sex[T.M]"] * x)
    return ax


@exercise(Plot(), "", mistakes=[Mistake("shift-as-slope", "Those are shifts.", shifts_alone)])
def two_lines(cats, crossed):
    fig, ax = plt.subplots()
    for sex, group in cats.groupby("Sex", observed=True):
        jitter = np.random.default_rng(0).uniform(-0.03, 0.03, len(group))
        ax.scatter(group["Bwt"] + jitter, group["Hwt"])
        ax.plot(group["Bwt"], crossed.predict(group), label=sex)
    ax.set(xlabel="Body weight (kg)", ylabel="Heart weight (g)")
    ax.legend()
    return ax


@exercise(Plot(points=False, legend=False, axis_labels=False), "")
def six_lines(Cars93, from_van):
    fig, ax = plt.subplots()
    for _, group in Cars93.groupby("Type", observed=True):
        ax.plot(group["Weight"], from_van.predict(group))
    ax.scatter(Cars93["Weight"], Cars93["MPG.highway"])
    return ax


@exercise(Plot(points=False, legend=False, axis_labels=False), "")
def crab_lines(crabs):
    fit = smf.ols("BD ~ CW + sp", crabs).fit()
    fig, ax = plt.subplots()
    for _, group in crabs.groupby("sp", observed=True):
        ax.plot(group["CW"], fit.predict(group))
    return ax


@exercise(Plot(axis_labels=False), "")
def residuals(crossed):
    fig, ax = plt.subplots()
    ax.scatter(crossed.fittedvalues, crossed.resid)
    ax.axhline(0)
    return ax


@exercise(Plot(axis_labels=False), "")
def coloured_points(cats):
    fig, ax = plt.subplots()
    for sex, group in cats.groupby("Sex", observed=True):
        ax.scatter(group["Bwt"], group["Hwt"], label=sex)
    ax.legend()
    return ax


@exercise(Plot(legend=False, axis_labels=False), "")
def curves(smoking, smokers):
    ages = np.linspace(16, 97, 50)
    fig, ax = plt.subplots()
    ax.scatter(smoking["age"], smoking["smoke"] == "Yes")
    for status in ("Married", "Single"):
        ax.plot(ages, smokers.predict(pd.DataFrame({"age": ages, "marital_status": status})))
    return ax


EXERCISES = {name: each for name, each in dict(globals()).items() if isinstance(each, Exercise)}
UNIT = ExerciseSet("trial", ROOT, Path(__file__), "", EXERCISES, None)
KEY = Key(UNIT)

cats, cars, crabs, mtcars = (load(name, ROOT) for name in ("cats", "Cars93", "crabs", "mtcars"))
cats["male"] = (cats["Sex"] == "M").astype(int)
cars["mpg"] = cars["MPG.highway"]
smoking, table = load("smoking", ROOT), load("UCBAdmissions", ROOT)
smoking["y"] = (smoking["smoke"] == "Yes").astype(int)
table["y"] = (table["Admit"] == "Admitted").astype(int)
people = table.loc[table.index.repeat(table["Freq"])].reset_index(drop=True)
cells = table.pivot(index=["Gender", "Dept"], columns="Admit", values="Freq")
cells = cells.set_axis(["yes", "no"], axis=1).reset_index().eval("n = yes + no")


def ols(formula, data=cats, **options):
    return smf.ols(formula, data).fit(**options)


def logit(formula, data, **options):
    return smf.logit(formula, data, **options).fit(disp=0)


def glm(formula, data, link=None, **options):
    return smf.glm(formula, data, family=sm.families.Binomial(link), **options).fit()


def run(code, **names):
    """A learner's one-line answer."""
    with silenced():
        return eval(code, globals() | names)


def judge(name, answer, key=KEY, **earlier):
    answers = {each: capture(value) for each, value in {name: answer, **earlier}.items()}
    return Checker(key).judge(name, answers)
