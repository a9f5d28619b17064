"""Turns an exercise's solution and mistake functions into the code that a learner would type."""

import ast
import re
import textwrap

from refcell.exercises.declaration import Mistake, parameters
from refcell.exercises.exercise_set import ExerciseSet


def worked_solution(exercise_set: ExerciseSet, exercise_id: str) -> str:
    """Returns the solution's code, with its final `return` turned into an assignment."""
    return _body(exercise_set, definition(exercise_set, exercise_id), exercise_id)


def worked_mistake(exercise_set: ExerciseSet, exercise_id: str, mistake: Mistake) -> str:
    """Returns the code that a learner would type to make this mistake in the exercise."""
    code = mistake.compute.__code__
    steps = []
    if exercise_id in parameters(mistake.compute):
        steps.append(worked_solution(exercise_set, exercise_id))
    if code.co_name == "<lambda>":
        lambdas = (node for node in ast.walk(exercise_set.tree) if isinstance(node, ast.Lambda))
        found = next(node for node in lambdas if node.lineno == code.co_firstlineno)
        steps.append(f"{exercise_id} = {ast.unparse(found.body)}")
    else:
        steps.append(_body(exercise_set, definition(exercise_set, code.co_name), exercise_id))
    return "\n".join(steps)


def definition(exercise_set: ExerciseSet, name: str) -> ast.FunctionDef:
    functions = (node for node in exercise_set.tree.body if isinstance(node, ast.FunctionDef))
    return next(node for node in functions if node.name == name)


def _body(exercise_set: ExerciseSet, function: ast.FunctionDef, target: str) -> str:
    first = function.body[0]
    start = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
    lines = exercise_set.source.splitlines()[start : function.end_lineno]
    body = textwrap.dedent("\n".join(lines)).strip()
    return re.sub(r"^return ", f"{target} = ", body, flags=re.MULTILINE)
