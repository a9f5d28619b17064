"""Detects when a part's solution has changed, ignoring comments, layout and Python's version."""

import ast

from refcell.authoring.helper_modules import helper_files, parse_helper
from refcell.exercises.exercise_set import ExerciseSet
from refcell.exercises.solution_code import definition
from refcell.files import digest


def key_digests(exercise_set: ExerciseSet) -> dict[str, str]:
    """Maps each part to a hash of all the author's code that its verdict depends on.

    That code is the part's own definition, those of the earlier parts that it uses, the code in the
    file that belongs to no part, and the helper modules that any of these import.
    """
    declared = {part: definition(exercise_set, part) for part in exercise_set.exercises}
    shared = [node for node in exercise_set.tree.body if node not in declared.values()]
    common = _with_helpers(exercise_set, [*shared])
    keys: dict[str, str] = {}
    for part, exercise in exercise_set.exercises.items():
        earlier = [keys[name] for name in exercise.asks_for if name in keys]
        own = _with_helpers(exercise_set, [declared[part]])
        keys[part] = digest(map(str.encode, [common, own, *earlier]))
    return keys


def _with_helpers(exercise_set: ExerciseSet, code: list[ast.AST]) -> str:
    helpers = {
        file.name + _spelled(parse_helper(file)) for file in helper_files(exercise_set, code)
    }
    return _spelled(code) + "".join(sorted(helpers))


def _spelled(node: object) -> str:
    """Writes a syntax tree as text that, unlike `ast.dump`, is the same in every version of Python.

    Versions differ in their empty fields, and in the empty strings that they put in an f-string.
    """
    match node:
        case ast.Constant(value=value):
            return ascii(value)
        case ast.JoinedStr(values=values):
            return f"f{_spelled([each for each in values if getattr(each, 'value', 0) != ''])}"
        case ast.AST():
            filled = (pair for pair in ast.iter_fields(node) if pair[1] not in (None, []))
            fields = sorted(f"{name}={_spelled(value)}" for name, value in filled)
            return f"{type(node).__name__}({','.join(fields)})"
        case list():
            return f"[{','.join(map(_spelled, node))}]"
    return ascii(node)
