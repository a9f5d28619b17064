"""Runs refcell with nothing installed but Python.

python run.py ARGS  makes .venv on first use, then runs `refcell ARGS`
python run.py test  runs the tests

This file keeps to what Python 2.7 can read, so that it can tell any Python what to do.
"""

import os
import re
import signal
import subprocess
import sys

ROOT = os.path.dirname(os.path.realpath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, *(["Scripts", "python.exe"] if os.name == "nt" else ["bin", "python"]))
OTHER_PYTHON = """\
refcell needs Python {oldest} to {newest}, and this is Python {this}.
Install Python {newest} from https://www.python.org/downloads/ (it can stand beside this one), then run:

    {command} run.py {arguments}

Or, with conda: `conda env create -f environment.yml`, `conda activate refcell`, `refcell lab`."""  # noqa: E501


def read(path):
    # type: (str) -> bytes
    with open(os.path.join(ROOT, path), "rb") as file:
        return file.read()


def refuse_other_pythons(arguments):
    # type: (list[str]) -> None
    """Exits with advice, unless pyproject.toml's `requires-python` allows this Python."""
    declared = read("pyproject.toml").decode("utf-8")
    oldest, too_new = map(int, re.findall(r'requires-python = ">=3.(\d+),<3.(\d+)"', declared)[0])
    if not (3, oldest) <= sys.version_info[:2] < (3, too_new):
        newest = "3.{}".format(too_new - 1)
        advice = OTHER_PYTHON.format(
            oldest="3.{}".format(oldest),
            newest=newest,
            this="{}.{}".format(*sys.version_info),
            command=("py -" if os.name == "nt" else "python") + newest,
            arguments=" ".join(arguments or ["lab"]),
        )
        sys.exit(advice)


def install(extras):
    # type: (str) -> None
    """Installs the pinned versions, again whenever they change or the checkout moves."""
    import venv

    wanted = os.fsencode(ROOT) + read("pyproject.toml") + read("constraints.txt")
    installed = os.path.join(VENV, "installed" + extras)
    if os.path.exists(installed) and read(installed) == wanted:
        return
    print("Installing into {}. This takes a minute or two, once.".format(VENV))
    sys.stdout.flush()
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--constraint", "constraints.txt", "--editable", "." + extras]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed. pip's message above says why.")
    with open(installed, "wb") as file:
        file.write(wanted)


def extras_for(arguments):
    # type: (list[str]) -> str
    if arguments[:1] == ["test"]:
        return "[dev]"  # which includes the website's tools
    return "[site]" if any(each.split("=")[0] == "--site" for each in arguments) else ""


def main(arguments):
    # type: (list[str]) -> None
    refuse_other_pythons(arguments)
    install(extras_for(arguments))
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = [PYTHON, "-m", "pytest", "--numprocesses=auto"] + arguments[1:]
    else:
        command = [PYTHON, "-P", "-m", "refcell"] + arguments
    if os.name == "nt":
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to handle
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
