import os
import subprocess
import sys
import sysconfig
import zipfile

from refcell.authoring.handout import zip_chapters
from refcell.exercises.content import bundled_content


def test_the_verbs_work_where_refcell_is_not_installed(tmp_path):
    zip_chapters(bundled_content(), tmp_path / "chapters.zip")
    zipfile.ZipFile(tmp_path / "chapters.zip").extractall(tmp_path)
    calls = "from refcell import check, drill, progress; "
    calls += "check('male_body_mean', 2.9); progress(1); drill('odds')"
    libraries = {"PYTHONPATH": sysconfig.get_path("purelib"), "PYTHONUTF8": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", calls], cwd=tmp_path / "chapters", env=os.environ | libraries
    ).decode()
    assert printed.startswith("✓ Right") and "Right: 1." in printed and "odds" in printed
