"""The process that imports the libraries once, and forks a supervisor and a kernel for each job.

It starts with a clean environment, and never reads a solution, a job or a student's work.
"""

import gc
import os
import signal
import socket
import sys
from pathlib import Path

from refcell.sandbox import confine, kernel
from refcell.sandbox.shell import PipedZMQShell
from refcell.sandbox.supervisor import supervise

# Libraries import much of themselves, and fill their caches, on first use.
REHEARSAL = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
import statsmodels.api as sm, statsmodels.formula.api as smf
import statsmodels.stats.api
from scipy import stats
import refcell.notebook.homework
from refcell.answers.evidence import capture

x = np.arange(24.0)
frame = pd.DataFrame({"x": x, "y": np.sin(x), "z": x % 2, "g": pd.Categorical(list("abc") * 8)})
display(frame.head(), frame.groupby("g")["y"].mean())
for fit in smf.ols("y ~ x * C(g)", frame).fit(), smf.logit("z ~ x + g", frame).fit():
    display(fit.summary())
    fit.get_prediction(frame).summary_frame()
    capture(fit)
figure, axes = plt.subplots()
axes.scatter(x, frame["y"], label="points")
axes.plot(x, frame["z"], "--", label="line")
axes.set(xlabel="x", ylabel="y", title="title")
axes.legend()
plt.show()
capture(axes)
"""


def serve(requests: socket.socket) -> None:
    gc.disable()  # nothing that is imported is garbage
    confine.why_unavailable()  # imports the confinement libraries
    shell = PipedZMQShell.start()
    shell.run_cell(REHEARSAL)
    shell.reset()
    gc.enable()
    gc.freeze()  # or each child's collector would copy every page of the heap
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        folder, pipes, _, _ = socket.recv_fds(requests, 4096, 2)
        if not folder:
            return
        if os.fork() == 0:
            requests.close()
            _start(shell, Path(os.fsdecode(folder)), *pipes)
        for pipe in pipes:
            os.close(pipe)


def _start(shell: PipedZMQShell, folder: Path, leash: int, channel: int) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    pid = os.fork()
    os.setpgid(pid, pid)  # in both, since either may run first
    if pid:
        supervise(pid, folder, leash, os.fdopen(channel, "wb"))
    os.close(leash)
    os.set_inheritable(channel, False)
    kernel.run(shell, folder, os.fdopen(channel, "wb"))


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
