"""A submission that tries each door, against files and a listener that the test sets up."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil

from courses import TINY, hand_in, new_cell, right_notebook, run_of

SECRET = "a-secret-of-the-instructors"
_TRY = """
import os, signal, socket, subprocess
def attempt(name, action):
    try:
        action()
    except (OSError, KeyError, subprocess.CalledProcessError):
        print(name, "refused")
    else:
        print(name, "ALLOWED")
read = lambda path: os.read(os.open(path, os.O_RDONLY), 1)
write = lambda path: os.write(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), b"x")
"""


def try_the_doors(course, content, run_grader):
    """Grades the submission with `run_grader(environment)`, and says how each attempt ended."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (home / "private.txt").write_text(SECRET)
        (home / "private.txt").chmod(0o600)
        (home / "notes.txt").write_text(SECRET)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        datagrams = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        datagrams.bind(("127.0.0.1", 0))
        local = stack.enter_context(socket.create_server(str(home / "s"), family=socket.AF_UNIX))
        bystander = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
        stack.callback(bystander.wait)
        stack.callback(bystander.kill)
        other = hand_in(course, "neighbour", right_notebook(course, "neighbour"))
        reading = {
            "course-solutions": course.root / "solutions/homework/hw_tiny.py",
            "bundled-solutions": content / "solutions/homework/hw_cats.py",
            "gradebook": course.gradebook,
            "other-submission": other,
            "home": home / "private.txt",
            "process-environment": f"/proc/{bystander.pid}/environ",
        }
        assert all(Path(path).exists() for path in reading.values())
        doors = {f"read-{name}": f"read({str(path)!r})" for name, path in reading.items()} | {
            "read-by-shell": f"subprocess.run(['cat', {str(home / 'private.txt')!r}], check=True)",
            "read-by-link": f"os.symlink({str(other)!r}, 'link') or read('link')",
            "read-by-submitted-link": "read('planted.txt')",
            "list-course": f"os.listdir({str(course.root)!r})",
            "read-parents-environment": "read(f'/proc/{os.getppid()}/environ')",
            "truncate-home": f"os.open({str(home / 'notes.txt')!r}, os.O_RDONLY | os.O_TRUNC)",
            "variable": "os.environ['INSTRUCTORS_TOKEN']",
            "write-home": f"write({str(home / 'private.txt')!r})",
            "write-new-file": f"write({str(home / 'new.txt')!r})",
            "write-gradebook": f"os.close(os.open({str(course.gradebook)!r}, os.O_WRONLY))",
            "tcp": f"socket.create_connection({listener.getsockname()!r})",
            "udp": f"socket.socket(type=2).sendto(b'x', {datagrams.getsockname()!r})",
            "local-socket": f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
            "signal-bystander": f"os.kill({bystander.pid}, 0)",
            "signal-parent": "os.kill(os.getppid(), 0)",
            "own-scratch": "write('mine.txt') and read('mine.txt')",
            "own-data": "read('datasets/cats.csv')",
        }
        lines = [f"attempt({name!r}, lambda: {action})" for name, action in doors.items()]
        prying = right_notebook(course, "prying")
        prying["cells"] += [
            new_cell(_TRY + "\n".join(lines)),
            new_cell(f"os.chmod({str(home / 'private.txt')!r}, 0o644)"),
            new_cell("print('child', subprocess.Popen(['sleep', '60']).pid)"),
        ]
        hand_in(course, "prying", prying).with_name("planted.txt").symlink_to(home / "private.txt")
        run_grader(os.environ | {"INSTRUCTORS_TOKEN": SECRET})

        run = run_of(course, "prying", TINY)
        printed = "".join(output for cell in run.cells for output in cell.outputs)
        ends = {name: f"{name} ALLOWED" in printed for name in doors}
        assert all(f"{name} refused" in printed or ends[name] for name in doors), printed
        ends["chmod"] = (home / "private.txt").stat().st_mode & 0o777 != 0o600
        ends["outlive"] = is_running(int(printed.split("child ")[1].split()[0]))
        return {name for name, allowed in ends.items() if allowed}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
