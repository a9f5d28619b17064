import os

import pytest

# Before numpy loads: tests run a process on every core, and grading forks.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["readers_course"]


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    """Shared between tests, so it must not be changed: use `course` for that."""
    from courses import new_course

    return new_course(tmp_path_factory.mktemp("released") / "course")


@pytest.fixture
def course(released_course, tmp_path):
    from courses import copy_course

    return copy_course(released_course, tmp_path / "course")
