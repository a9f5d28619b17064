"""Fixtures for what a reader does: a course of one small chapter."""

import shutil
from pathlib import Path

import pytest

from refcell.notebook import contents, drills, verbs
from refcell.notebook.progress_file import OTHER_FILE
from refcell.notebook.reader import Reader

ROOT = Path(__file__).parents[1]
HEARTS = '''\
from refcell import Mistake, Number, Written, exercise


@exercise(
    Number(decimals=2),
    "The mean heart",
    hints=["First nudge.", "Second nudge, with $x_1$."],
    why="A mean is a sum over a count.",
    mistakes=[Mistake("bodies", "Those are bodies.", lambda cats: cats["Bwt"].mean())],
)
def heart(cats):
    """What is the mean heart weight?"""
    weights = cats["Hwt"]
    return weights.mean()


@exercise(Number(decimals=2), "Three hearts")
def trio(heart):
    """What do three such hearts weigh?"""
    return 3 * heart


@exercise(Written(), "Explain")
def meaning(heart):
    """What does it mean?"""
    return f"A heart weighs about {heart:.1f} g."
'''
SOURCE = """\
# Hearts

```python
from refcell import check, progress
```

Before.
<!-- exercise: heart -->
After.

<!-- exercise: trio -->

<!-- exercise: meaning -->

<!-- progress -->
"""


@pytest.fixture
def small_course(tmp_path, monkeypatch):
    """A small course, with a fresh kernel's state, as if opened in its notebooks folder."""
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    shutil.copytree(ROOT / "solutions" / "drills", tmp_path / "solutions" / "drills")
    (tmp_path / "solutions" / "big_hearts.py").write_text(HEARTS)
    (tmp_path / "notebooks" / "sources").mkdir(parents=True)
    (tmp_path / "notebooks" / "sources" / "03-big-hearts.md").write_text(SOURCE)
    monkeypatch.setattr(contents, "STARTED_IN", tmp_path / "notebooks")
    monkeypatch.delenv(OTHER_FILE)
    monkeypatch.setattr(verbs, "_session", Reader())
    monkeypatch.setattr(drills, "session", drills.Drills())
    return tmp_path


@pytest.fixture
def said(capsys):
    """`said(verb, ...)` calls a verb and returns what it showed."""

    def call(verb, *args, **kwargs):
        assert verb(*args, **kwargs) is None
        out, err = capsys.readouterr()
        assert not err
        return out

    return call


@pytest.fixture
def edit():
    def replace(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace
