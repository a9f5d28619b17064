"""Makes a reader's copy of the course, and a JupyterLab with only what a reader needs."""

import os
from pathlib import Path

from refcell.authoring.copy import copy_content
from refcell.cli import terminal

# These configuration files apply to this Jupyter server alone, and change none of the user's.
CONFIGURATION = Path(__file__).with_name("readers_jupyter")


def prepare_readers_lab(folder: Path) -> str:
    """Copies the course into `folder`, configures Jupyter, and returns the first page's address."""
    copy_content(folder)
    terminal.say(f"Your copy of the course is in `{terminal.short(folder)}`.")
    paths = [str(CONFIGURATION), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))
    first = min((folder / "notebooks").glob("*.ipynb")).relative_to(folder)
    return f"lab/tree/{first.as_posix()}"
