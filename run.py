"""Runs refcell with nothing installed but Python 3.11 or later.

python run.py ARGS  makes .venv on first use, then runs `refcell ARGS`
python run.py test  runs the tests
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Installs the pinned versions, again whenever they change or the checkout moves."""
    pins = ROOT / "constraints.txt"
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + pins.read_bytes()
    installed = VENV / f"installed{extras}"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--constraint", pins.name, "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed. pip's message above says why.")
    installed.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("refcell needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", *arguments[1:]]
    else:
        install("")
        command = [str(PYTHON), "-P", "-m", "refcell", *arguments]
    if os.name == "nt":
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to handle
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
