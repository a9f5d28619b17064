"""What every declared exercise must satisfy. Each check yields its complaints as sentences."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from refcell.answers.capture import capture
from refcell.answers.kind import NumericKind
from refcell.answers.kinds import Count, Number, Written
from refcell.answers.verdict import Status
from refcell.checking.checker import Checker, screen
from refcell.checking.procedure_runs import ProcedureRuns
from refcell.exercises.declaration import parameters
from refcell.exercises.solution_code import worked_mistake, worked_solution
from refcell.silence import backstage

IMPORTS = {"np": np, "pd": pd, "plt": plt, "sm": sm, "smf": smf, "stats": stats}


def complaints(key, name):
    each = key.exercise(name)
    yield from about_declaration(each)
    key.describe(name)
    if not isinstance(each.kind, Written):
        yield from about_blank(key, each)
        yield from about_right_answers(key, each)
        for mistake in each.mistakes:
            yield from about_mistake(key, each, mistake)
        if each.procedure:
            yield from about_procedure(key, each)


def about_declaration(each):
    if not each.hints and not isinstance(each.kind, Written):
        yield "it has no hint"
    for mistake in each.mistakes:
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", mistake.id):
            yield f"the id {mistake.id!r} is not in kebab-case"


def about_blank(key, each):
    verdict = judge(key, each, capture(eval(each.kind.blank())))
    if verdict.status is not Status.UNATTEMPTED:
        yield f"the blank cell is {verdict.status}"


def about_right_answers(key, each):
    with backstage():
        answers = {"the reference": capture(key.answer(each.id))}
        for number, other in enumerate(each.also, start=1):
            answers[f"alternative {number}"] = capture(key.reference(each.id, other.compute).answer)
        code = worked_solution(key.exercise_set, each.id)
        answers["the worked solution"] = yield from as_a_cell(key, each, code, [each.solve])
        if each.rule and (complaint := key.call(each.rule)):
            yield f"the rule refuses the reference: {complaint}"
    for label, evidence in answers.items():
        verdict = evidence and (screen(each.kind, evidence) or judge(key, each, evidence))
        if verdict and (verdict.status, verdict.credit) != (Status.RIGHT, 1):
            yield f"{label} is {verdict.status}: {verdict.message}"
    absurd = (1e6, -1e6) if each.rule and isinstance(each.kind, Number | Count) else ()
    for value in absurd:
        if judge(key, each, capture(value)).status is Status.RIGHT:
            yield f"the rule accepts {value:g} (is it comparing with NaN?)"


def about_mistake(key, each, mistake):
    key.reference(each.id, mistake.compute)
    functions = [mistake.compute] + [each.solve] * (each.id in parameters(mistake.compute))
    with backstage():
        code = worked_mistake(key.exercise_set, each.id, mistake)
        evidence = yield from as_a_cell(key, each, code, functions)
    if not evidence:
        return
    verdict = judge(key, each, evidence)
    if verdict.status is Status.RIGHT:
        yield f"{mistake.id} cannot be told from the right answer, {key.describe(each.id)}"
    elif mistake.id not in verdict.mistakes or verdict.credit >= 1:
        yield f"{mistake.id} is diagnosed as {verdict.mistake}: {verdict.message}"
    for figure in revealed(key.describe(each.id), verdict.message):
        if figure not in each.prompt and isinstance(each.kind, NumericKind):
            yield f"the message of {mistake.id} gives away {figure}"


def about_procedure(key, each):
    with backstage():
        plain = ProcedureRuns(key, each).result()
        right = key.reference(each.id).reading
    if plain is None:
        yield "its procedure has no result"
        return
    made, expected = each.kind.pieces(plain.reading), each.kind.pieces(right)
    for name, kind in each.kind.piece_kinds().items():
        if name not in made or not kind.matches(made[name], expected[name]):
            yield f"its procedure gives {plain.answer}, not {key.describe(each.id)}"


def revealed(answer, message):
    figures = set(re.findall(r"\d+\.\d\d+", answer))
    return sorted(figures & set(re.findall(r"\d+\.\d+", message)))


def as_a_cell(key, each, code, functions):
    """Run code with only the standard imports and the functions' parameters. Gives evidence."""
    asked = {name for function in functions for name in parameters(function)} - {each.id}
    given = {name: key.value(name) for name in asked}
    frames = {name: value for name, value in given.items() if isinstance(value, pd.DataFrame)}
    before = IMPORTS | given | {name: frame.copy() for name, frame in frames.items()}
    names = dict(before)
    try:
        exec(code, names)
    except Exception as error:
        yield f"this does not run as a cell ({type(error).__name__}: {error}):\n{code}"
        return None
    taken = {*before, *key.exercise_set.exercises, "C", "Q"} - {each.id}
    for name in sorted(taken & names.keys()):
        if names[name] is not before.get(name):
            yield f"this rebinds {name}:\n{code}"
        elif name in frames and not names[name].equals(frames[name]):
            yield f"this changes {name}:\n{code}"
    return capture(names.get(each.id))


def judge(key, each, evidence):
    return Checker(key).judge(each.id, {each.id: evidence})
