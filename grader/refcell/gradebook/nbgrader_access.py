"""Prepares for nbgrader to open a gradebook, without importing nbgrader itself."""

import os
import sysconfig
from pathlib import Path
from urllib.parse import quote


def database_url(path: Path) -> str:
    """Returns the SQLAlchemy URL of a gradebook, for nbgrader's `db_url`.

    SQLAlchemy ends a path at `?`, and since version 2.1 it decodes `%`. Such a path is passed as
    one of SQLite's own URIs. Other paths stay plain, as `nbgrader db upgrade` needs them to be.
    """
    if not {"?", "%"}.intersection(str(path)):
        return f"sqlite:///{path}"
    from sqlalchemy import URL  # slow to import

    uri = f"file:{quote(path.as_posix())}"
    return URL.create("sqlite", database=uri, query={"uri": "true"}).render_as_string()


def put_scripts_on_path() -> None:
    """Adds this environment's scripts to PATH, since nbgrader runs `alembic` by name."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, path])
