"""The supported Pythons are stated once, and the check for wheels sees what it should."""

import ast
import re
import runpy
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WHEELS = runpy.run_path(str(ROOT / ".ci/check_wheels.py"))
OLDEST, *_, NEWEST = PYTHONS = WHEELS["supported_pythons"](ROOT)
TOO_NEW = int(NEWEST.removeprefix("3.")) + 1


def test_every_file_names_the_same_pythons():
    for page in ("README.md", "docs/installing.md"):
        named = re.findall(r"needs Python (3\.\d+ \w+ [\w.]+\w)", (ROOT / page).read_text("utf-8"))
        assert named == [f"{OLDEST} to {NEWEST}"]
    assert f"- python>={OLDEST},<3.{TOO_NEW}\n" in (ROOT / "environment.yml").read_text()


def test_the_pins_name_no_index():
    assert "://" not in (ROOT / "constraints.txt").read_text()


def check_python(version, monkeypatch):
    refuse = runpy.run_path(str(ROOT / "run.py"))["refuse_other_pythons"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (*map(int, version.split(".")), 0))
        try:
            refuse(["demo"])
        except SystemExit as refusal:
            return str(refusal)


@pytest.mark.parametrize("version", ["2.7", "3.6", "3.10", f"3.{TOO_NEW}", "4.0"])
def test_run_tells_another_python_what_to_do(version, monkeypatch):
    advice = check_python(version, monkeypatch)
    assert f"needs Python {OLDEST} to {NEWEST}, and this is Python {version}." in advice
    assert f"{NEWEST} run.py demo" in advice


def test_run_accepts_each_supported_python(monkeypatch):
    assert [check_python(version, monkeypatch) for version in PYTHONS] == [None] * len(PYTHONS)


def test_run_has_no_syntax_that_python_2_lacks():
    nodes = list(ast.walk(ast.parse((ROOT / "run.py").read_text(), feature_version=(3, 7))))
    assert not [node for node in nodes if isinstance(node, ast.JoinedStr | ast.AnnAssign)]
    assert not [n for n in nodes if getattr(n, "annotation", None) or getattr(n, "returns", None)]
    items = [item for node in nodes if isinstance(node, ast.List | ast.Tuple) for item in node.elts]
    assert not [item for item in items if isinstance(item, ast.Starred)]


@pytest.mark.parametrize(
    ("requirement", "pins", "problem"),
    [
        ("sample<2", "sample==1", None),
        ("sample", "sample==1", "`pip install .` would compile one or more of sample==2"),
        ("sample", "sample==2", "no usable wheels"),
        ("sample<2", "other==1", "constraints.txt lacks sample==1"),
    ],
)
def test_a_release_without_a_wheel_is_found(requirement, pins, problem, tmp_path, monkeypatch):
    """In a local index, `sample` 1 has a wheel and `sample` 2 has only its source."""
    pytest.importorskip("uv")
    metadata = "Metadata-Version: 2.2\nName: sample\nVersion: {}\n"
    with zipfile.ZipFile(tmp_path / "sample-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("sample-1.dist-info/METADATA", metadata.format(1))
    (tmp_path / "PKG-INFO").write_text(metadata.format(2))
    with tarfile.open(tmp_path / "sample-2.tar.gz", "w:gz") as source:
        source.add(tmp_path / "PKG-INFO", "sample-2/PKG-INFO")
    (tmp_path / "constraints.txt").write_text(pins)
    (tmp_path / "pyproject.toml").write_text(
        f"[project]\nname = 'course'\nversion = '1'\ndependencies = ['{requirement}']\n"
        "optional-dependencies.dev = []\n"
        f"[tool.uv]\nno-index = true\nfind-links = ['{tmp_path}']\n"
    )
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    found = WHEELS["why_a_compiler_is_needed"](tmp_path, "x86_64-apple-darwin", NEWEST)
    assert problem in found if problem else found is None
