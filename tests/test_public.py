import subprocess
import sys

import refcell


def test_an_editor_sees_every_public_name():
    assert {"check", "exercise", "Number"} <= set(dir(refcell)) == set(refcell.__all__)
    assert all(callable(getattr(refcell, name)) for name in dir(refcell))


def test_a_type_checker_sees_a_misuse(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from refcell import Number, check\nNumber(decimal=2)\ncheck(1, 2)\n"
    )
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--no-site-packages",
        "--follow-imports=silent",
        "mine.py",
    ]
    env = {"MYPYPATH": refcell.__path__[0] + "/.."}
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert 'Unexpected keyword argument "decimal"' in said and 'expected "str"' in said
