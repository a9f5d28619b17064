"""Looks for a homework's solutions in what students are given."""

import re

from refcell.checking.key import Key
from refcell.exercises.solution_code import definition


def secrets(plan, student):
    """The reference's longer statements, and the leading digits of this student's answers."""
    key, found = Key(plan.exercise_set, plan.released.draw(student)), set()
    for part, question in plan.graded.questions.items():
        body = definition(plan.exercise_set, part).body[1:]
        lines = [
            line
            for node in body
            for line in plan.exercise_set.source.splitlines()[node.lineno - 1 : node.end_lineno]
        ]
        found |= {line.strip().removeprefix("return ") for line in lines if len(line.strip()) > 45}
        if question.written:
            found.add(key.describe(part)[:80])
        else:
            found |= set(
                re.findall(r"(?<![\d.])\d+\.\d{4}", key.describe(part) + repr_of(key, part))
            )
    return found


def repr_of(key, part):
    answer = key.answer(part)
    return repr(answer) if isinstance(answer, float | tuple | dict) else ""


def leaks(found, text):
    return {secret for secret in found if secret in text}
