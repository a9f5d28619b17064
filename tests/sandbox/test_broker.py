"""What a confined kernel may do to its own files and processes, and to no others."""

import os
import socket
import sys
import time
from pathlib import Path

import pytest

from guards import is_running
from refcell.sandbox.confine import readable_folders
from refcell.sandbox.execute import execute
from refcell.sandbox.launcher import launcher
from refcell.sandbox.limits import Limits

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the broker is Linux's"),
    pytest.mark.xdist_group("broker"),
]
IMPORTS = """
import multiprocessing as mp, os, shutil, signal, socket, subprocess, sys, time
from pathlib import Path
import psutil
from refcell.sandbox import libc
number = lambda on_x86, on_arm: on_x86 if os.uname().machine == 'x86_64' else on_arm
"""
HONEST = {
    "touch": "Path('x').touch(); os.utime('x', (1, 2)); assert os.stat('x').st_mtime == 2",
    "chmod and run": "Path('s').write_text('#!/bin/sh\\nexit 3'); os.chmod('s', 0o755)\n"
    "assert subprocess.run('./s').returncode == 3",
    "chmod by a child": "assert not os.system('touch a; chmod 741 a; cp -p a b')\n"
    "assert os.stat('b').st_mode & 0o777 == 0o741",
    "a missing file": "try: os.chmod('none', 0o600)\nexcept FileNotFoundError: pass\nelse: 1 / 0",
    "end a child": "try: subprocess.run(['sleep', '60'], timeout=0.05)\n"
    "except subprocess.TimeoutExpired: pass",
    "end a group": "child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
    "os.killpg(child.pid, signal.SIGTERM); assert child.wait() == -15",
    "timeout": "assert subprocess.run(['timeout', '0.05', 'sleep', '60']).returncode == 124",
    "a pool": "with mp.get_context('fork').Pool(12) as pool:\n"
    "    assert pool.map(abs, [-1]) == [1]; time.sleep(0.3)",
    "a spawned pool": "with mp.get_context('spawn').Pool(1) as p: assert p.map(abs, [-1]) == [1]",
    "a fork server": "with mp.get_context('forkserver').Pool(1) as p: assert p.apply(abs, [-1])",
    "a manager": "with mp.get_context('fork').Manager() as it: assert it.list([1])[0] == 1",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory as Shared\n"
    "one = Shared('refcell-test', True, 8); other = Shared('refcell-test')\n"
    "one.buf[0] = 7; assert other.buf[0] == 7",
    "many threads": "from multiprocessing.pool import ThreadPool\n"
    "assert len(ThreadPool(64).map(lambda n: [bytes(999), time.sleep(0.02)], range(64))) == 64",
    "its own process": "assert psutil.Process().memory_info().rss and psutil.Process().num_fds()",
    "the user's name": "import getpass, pwd; assert getpass.getuser() and pwd.getpwuid(0)",
    "types of file": "import mimetypes; mimetypes.init()",
    "a clean folder": "import tempfile; tempfile.mkdtemp(); assert os.listdir() == []",
    "a folder left locked": "os.makedirs('a/b'); os.chmod('a', 0o500)",
}
# Each is tried on a file, a socket or a process that the test has set up.
DENIED = {
    "chmod": "os.chmod(outside, 0o777)",
    "chmod through a link": "os.symlink(outside, 'link'); os.chmod('link', 0o777)",
    "chmod through a parent": "os.chmod(os.path.relpath(outside), 0o777)",
    "chmod of the job's folder": "os.chmod('..', 0o777)",
    "chmod of a file that it reads": "os.fchmod(os.open(library, os.O_RDONLY), 0o777)",
    "chmod by /proc": "os.chmod(f'/proc/self/fd/{os.open(outside, os.O_PATH)}', 0o777)",
    "utime": "os.utime(outside, (1, 1))",
    "chown": "os.chown(outside, -1, -1)",
    "giving a file away": "Path('x').touch(); os.chown('x', os.getuid() + 1, -1)",
    "reading": "os.open(outside, os.O_RDONLY)",
    "writing": "os.open(outside + '.new', os.O_WRONLY | os.O_CREAT)",
    "reading by a child": "subprocess.run(['cat', outside], capture_output=True, check=True)",
    "a signal": "os.kill(bystander, 0)",
    "a signal to a group": "os.killpg(os.getpgid(bystander), 0)",
    "a command line": "open(f'/proc/{bystander}/cmdline')",
    "a local service": "socket.socket(socket.AF_UNIX).connect(service)",
    "a service by a link": "os.symlink(service, 'to'); socket.socket(socket.AF_UNIX).connect('to')",
    "an abstract name": "it = socket.socket(socket.AF_UNIX); it.bind(''); it.listen()",
    "a new namespace": "libc.call('syscall', number(56, 220), 0x10000011, 0) or os._exit(0)",
    "System V memory": "libc.call('shmget', 0, 0, 0)",
    "System V queues": "libc.call('msgctl', -1, 2, 0)",
    "bpf": "libc.call('syscall', number(321, 280), -1, 0, 0)",
    "perf": "libc.call('syscall', number(298, 241), 0, 0, -1, -1, 0)",
}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    root = tmp_path_factory.mktemp("broker")
    for name in ("outside", "library"):
        (root / name).write_text("whole")
    return root


@pytest.fixture(scope="module")
def kernels(place):
    with launcher([*readable_folders([]), str(place / "library")]) as started:
        yield started


def run(kernels, *cells):
    """The kinds and contents of the last cell's messages."""
    execution = execute(kernels, [IMPORTS, *cells], {}, Limits())
    assert execution.finished and not execution.stopped
    return execution.messages[-1]


@pytest.mark.parametrize("name", HONEST)
def test_honest_code_works_and_leaves_nothing(name, kernels):
    (printed, *others) = run(kernels, f"print(os.getcwd(), flush=True)\n{HONEST[name]}")
    assert others == []
    assert not Path(printed[1]["text"].strip()).parent.exists()
    assert not Path("/dev/shm/refcell-test").exists()


@pytest.mark.parametrize("name", DENIED)
def test_a_denial_is_loud_and_is_reported_even_if_the_error_is_caught(name, kernels, place):
    files = [place / "outside", place / "library"]
    before = [path.stat().st_ctime_ns for path in files]
    (place / "service").unlink(missing_ok=True)
    with socket.create_server(str(place / "service"), family=socket.AF_UNIX):
        names = f"outside, library, service = {(*map(str, files), str(place / 'service'))!r}\n"
        attempt = f"try:\n    {DENIED[name]}\nexcept Exception:\n    print('refused')"
        messages = run(kernels, f"{names}bystander = {os.getpid()}", attempt)
    assert {kind for kind, _ in messages} == {"denied", "stream"}
    assert [path.stat().st_ctime_ns for path in files] == before


def test_changing_a_links_own_time_leaves_its_target_alone(kernels, place):
    before = (place / "outside").stat().st_ctime_ns
    code = f"os.symlink({str(place / 'outside')!r}, 'a'); os.lchown('a', -1, -1)\n"
    code += "os.utime('a', (1, 2), follow_symlinks=False); assert os.lstat('a').st_mtime == 2"
    assert run(kernels, code) == []
    assert (place / "outside").stat().st_ctime_ns == before


def test_a_process_in_a_session_of_its_own_still_ends_with_the_kernel(kernels):
    code = "print(subprocess.getoutput('setsid sleep 60 >/dev/null 2>&1 & echo $!; sleep 0.3'))"
    ((_, printed),) = run(kernels, code)
    deadline = time.monotonic() + 10
    while is_running(int(printed["text"])):
        assert time.monotonic() < deadline
        time.sleep(0.01)
