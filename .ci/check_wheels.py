"""Checks that refcell installs without a compiler on every platform and Python that it names.

Nothing is installed: uv works out from the package index what each machine would be given.
"""

import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = {
    "Windows, x86-64": "x86_64-pc-windows-msvc",
    "macOS, Intel": "x86_64-apple-darwin",
    "macOS, Apple silicon": "aarch64-apple-darwin",
    "Linux, x86-64": "x86_64-manylinux_2_28",
    "Linux, Arm": "aarch64-manylinux_2_28",
}
WHEELS_ONLY = "--only-binary=:all:"


class Unresolvable(Exception):
    """No set of versions will do. The text is uv's explanation."""


def supported_pythons(project: Path) -> list[str]:
    """Each version that the project's `requires-python` allows, such as "3.11"."""
    declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]["requires-python"]
    oldest, too_new = map(int, re.findall(r"3\.(\d+)", declared))
    return [f"3.{minor}" for minor in range(oldest, too_new)]


def resolve(project: Path, platform: str, python: str, *options: str) -> set[str]:
    """The `name==version` of every package that this platform and Python would be given."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet"]
    command += ["--no-header", "--no-annotate", f"--python={sys.executable}", *options]
    command += [f"--python-platform={platform}", f"--python-version={python}"]
    ended = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if ended.returncode:
        raise Unresolvable(ended.stderr.strip())
    return set(ended.stdout.split())


def why_a_compiler_is_needed(project: Path, platform: str, python: str) -> str | None:
    """What is wrong with installing on this platform and Python, or None if nothing is."""
    target = project, platform, python
    pins = {line.split()[0] for line in (project / "constraints.txt").read_text().splitlines()}
    try:
        # run.py and environment.yml install the pinned versions.
        pinned = resolve(*target, WHEELS_ONLY, "--extra=dev", "--constraints=constraints.txt")
        # Plain pip takes the newest version even if only its source suits the platform, so it is
        # not enough that some older version has a wheel.
        source_only = resolve(*target) - resolve(*target, WHEELS_ONLY)
    except Unresolvable as error:
        return str(error)
    if unpinned := pinned - pins:
        return f"constraints.txt lacks {', '.join(sorted(unpinned))}."
    if source_only:
        names = ", ".join(sorted(source_only))
        return f"`pip install .` would compile one or more of {names}. Cap it in pyproject.toml."
    return None


def main() -> int:
    targets = list(product(PLATFORMS, supported_pythons(ROOT)))
    with ThreadPoolExecutor(4) as pool:
        checks = [
            pool.submit(why_a_compiler_is_needed, ROOT, PLATFORMS[name], python)
            for name, python in targets
        ]
        for (name, python), check in zip(targets, checks, strict=True):
            print(f"{name}, Python {python}: {check.result() or 'wheels only'}", flush=True)
    return int(any(check.result() for check in checks))


if __name__ == "__main__":
    sys.exit(main())
