"""Imports point one way, between packages and inside them."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import refcell
from refcell.authoring.handout import HANDED_OUT

PACKAGE = Path(refcell.__file__).parent


def imports_in(package):
    """What each module imports, inside functions and for type checking too."""
    files = {
        ".".join(file.relative_to(package.parent).with_suffix("").parts): file
        for file in package.rglob("[!_]*.py")
    }
    found = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                found[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                found[module] |= {name if name in files else node.module for name in named}
    return found


IMPORTS = imports_in(PACKAGE)


def test_no_module_is_part_of_a_cycle():
    TopologicalSorter(IMPORTS).prepare()


def test_a_cycle_would_be_seen(tmp_path):
    (tmp_path / "one.py").write_text(f"def late():\n    from {tmp_path.name} import two")
    (tmp_path / "two.py").write_text(f"from {tmp_path.name}.one import late")
    with pytest.raises(CycleError):
        TopologicalSorter(imports_in(tmp_path)).prepare()


def test_the_hand_out_imports_nothing_that_it_lacks():
    shipped = {name.removesuffix(".py") for name in HANDED_OUT}
    lacking = {
        (module, name)
        for module, names in IMPORTS.items()
        if module.split(".")[1] in shipped
        for name in names
        if name.startswith("refcell.") and name.split(".")[1] not in shipped
    }
    # Reached only for a CSV file with no tidy copy: see authoring/test_handed_out_data.py.
    assert lacking == {("refcell.exercises.data", "refcell.sheets.data_set")}
