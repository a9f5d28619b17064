"""Imports point one way."""

import ast
from pathlib import Path

import pytest

import refcell

PACKAGE = Path(refcell.__file__).parent
BELOW = {
    "core": set(),
    "learner": {"core"},
    "lms": {"core"},
    "authoring": {"core", "learner"},
    "grading": {"core", "learner", "lms", "authoring"},
    "demo": {"core", "learner", "authoring", "grading"},
    "cli": {"core", "authoring", "grading", "demo"},
}
ONLY_IN = {"nbgrader": {"grading", "demo"}, "IPython": {"learner", "authoring", "grading"}}


def imported(layer):
    for file in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    names = list(imported(layer))
    ours = {name[1] for name in names if name[0] == "refcell" and len(name) > 1}
    assert ours <= BELOW[layer] | {layer}
    assert all(layer in ONLY_IN.get(name[0], {layer}) for name in names)
