"""Turns a declaration's functions into the code that a learner would type."""

import ast
import re
import textwrap

from refcell.core.catalog import Unit
from refcell.core.exercise import Mistake, parameters


def worked_solution(unit: Unit, exercise_id: str) -> str:
    """The reference's body, with its closing `return` as an assignment to the exercise's name."""
    return _body(unit, definition(unit, exercise_id), exercise_id)


def worked_mistake(unit: Unit, exercise_id: str, mistake: Mistake) -> str:
    """Code that makes the named mistake."""
    code = mistake.compute.__code__
    steps = []
    if exercise_id in parameters(mistake.compute):
        steps.append(worked_solution(unit, exercise_id))
    if code.co_name == "<lambda>":
        lambdas = (node for node in ast.walk(unit.tree) if isinstance(node, ast.Lambda))
        found = next(node for node in lambdas if node.lineno == code.co_firstlineno)
        steps.append(f"{exercise_id} = {ast.unparse(found.body)}")
    else:
        steps.append(_body(unit, definition(unit, code.co_name), exercise_id))
    return "\n".join(steps)


def definition(unit: Unit, name: str) -> ast.FunctionDef:
    functions = (node for node in unit.tree.body if isinstance(node, ast.FunctionDef))
    return next(node for node in functions if node.name == name)


def _body(unit: Unit, function: ast.FunctionDef, target: str) -> str:
    first = function.body[0]
    start = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
    lines = unit.source.splitlines()[start : function.end_lineno]
    body = textwrap.dedent("\n".join(lines)).strip()
    return re.sub(r"^return ", f"{target} = ", body, flags=re.MULTILINE)
