"""refcell installed from a wheel, away from the checkout, beside the libraries already here."""

import os
import subprocess
import sys
import sysconfig
import venv

import pytest

from courses import TINY
from guards import try_the_doors
from refcell.exercises.content import bundled_content

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these guards are Linux's")


@pytest.mark.thorough
def test_the_wheel_carries_the_course_and_hides_it_from_students(course, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=bundled_content(), check=True, capture_output=True)
    prefix = tmp_path / "installed"
    venv.create(prefix, symlinks=True)
    (packages,) = prefix.glob("lib/python*/site-packages")
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", "--no-deps"]
    subprocess.run([*pip, "--no-index", *tmp_path.glob("*.whl")], check=True, capture_output=True)
    assert {path.name.partition("-")[0] for path in packages.iterdir()} == {"refcell"}
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def refcell(*arguments, cwd, env=os.environ):
        return subprocess.check_output([prefix / "bin/refcell", *arguments], cwd=cwd, env=env)

    where = (
        "from refcell.exercises.content import bundled_content; print(bundled_content(), end='')"
    )
    content = subprocess.check_output([prefix / "bin/python", "-c", where], cwd=tmp_path, text=True)
    assert content == str(prefix / "share/refcell")
    assert (prefix / "share/refcell/notebooks/01-two-groups.ipynb").exists()
    allowed = try_the_doors(
        course,
        prefix / "share/refcell",
        lambda env: refcell("grade", TINY, cwd=course.root, env=env),
    )
    assert allowed == {"own-scratch", "own-data"}
