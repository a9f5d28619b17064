"""The simulated clinics of docs/authoring.md, and assignments on them."""

import contextlib
import re

from refcell.exercises.content import CODEBOOK, bundled_content
from refcell.exercises.exercise_set import read_assignment

PAGE = (bundled_content() / "docs/authoring.md").read_text(encoding="utf-8")
_, MAKE_DATA, TEN_PARTS = re.findall(r"```python\n(.*?)```", PAGE, re.S)[:3]
HEADER = TEN_PARTS.partition("@exercise")[0] + "from refcell import *\n"


def write_assignment(root, source=TEN_PARTS):
    """Adds the data and lab-falls to a folder, which need not be a course."""
    (root / "solutions/homework").mkdir(parents=True, exist_ok=True)
    (root / "solutions/homework/lab_falls.py").write_text(source, encoding="utf-8")
    (root / CODEBOOK).parent.mkdir(exist_ok=True)
    (root / CODEBOOK).touch()
    with contextlib.chdir(root):
        exec(MAKE_DATA, {})
    return read_assignment(root, "lab-falls")


def part(kind, body, prompt="A question.", options="", name="part", takes="clinics"):
    """The declaration of one exercise. Its body's lines are separated by ` ; `."""
    lines = "".join(f"    {line}\n" for line in [repr(prompt), *body.split(" ; ")])
    return f'@exercise({kind}, "A title", {options})\ndef {name}({takes}):\n{lines}'
