"""Runs chapters cheaply: each in an IPython shell, forked with the libraries already imported."""

import contextlib
import gc
import io
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

LIBRARIES = [
    "IPython.core.interactiveshell",
    "ipywidgets",
    "matplotlib.pyplot",
    "nbformat",
    "scipy.stats",
    "statsmodels.api",
    "statsmodels.formula.api",
]


def chapter_pool():
    """An executor that gives every task a fresh process."""
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload(LIBRARIES)
    return ProcessPoolExecutor(1, mp_context=context, max_tasks_per_child=1)


def run_offline(notebook, folder, draw):
    """The notebook with its outputs. A figure's output lists the axis labels that it lacks."""
    import matplotlib.pyplot as plt
    import pandas as pd
    from IPython.core.interactiveshell import InteractiveShell
    from nbformat.v4 import new_output
    from traitlets.config import Config

    gc.freeze()  # or the collector would copy every page that this fork shares
    os.chdir(folder)
    results = tempfile.NamedTemporaryFile()  # noqa: SIM115 - it lasts as long as this run
    os.environ["REFCELL_PROGRESS"] = results.name
    sys.addaudithook(_refuse_network)
    plt.switch_backend("agg")
    pd.options.display.max_columns = 20  # as in a kernel, rather than a terminal
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.display_formatter.active_types = shell.display_formatter.format_types
    outputs = []

    def publish(data, metadata=None, **_):
        outputs.append(new_output("display_data", data, metadata=metadata or {}))

    def record_error(kind, error, _):
        outputs.append(new_output("error", ename=kind.__name__, evalue=str(error), traceback=[]))

    def show_figures():
        for figure in map(plt.figure, plt.get_fignums()):
            if draw:  # layout and missing glyphs warn only now
                figure.draw_without_rendering()
            publish({"image/png": ""}, {"unlabelled": _unlabelled(figure)})
        plt.close("all")

    shell.display_pub.publish = shell.displayhook.write_format_data = publish
    shell.displayhook.write_output_prompt = lambda: None
    shell._showtraceback = record_error
    plt.show = show_figures
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        streams = {"stdout": io.StringIO(), "stderr": io.StringIO()}
        with (
            contextlib.redirect_stdout(streams["stdout"]),
            contextlib.redirect_stderr(streams["stderr"]),
        ):
            shell.run_cell(cell.source, store_history=True)
            show_figures()
        for name, stream in streams.items():
            if stream.getvalue():
                outputs.append(new_output("stream", name=name, text=stream.getvalue()))
        cell.outputs = outputs.copy()
        outputs.clear()
    return notebook


def _refuse_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError("a chapter must run offline")


def _unlabelled(figure):
    missing = []
    for number, axes in enumerate(figure.axes, start=1):
        if axes.axison and axes.get_visible() and axes.get_label() != "<colorbar>":
            missing += [f"{xy} axis of panel {number}" for xy in "xy" if not _explained(axes, xy)]
    return missing


def _explained(axes, xy):
    """Whether an axis has a label, shares one, names its categories, or has no scale at all."""
    sharing = getattr(axes, f"get_shared_{xy}_axes")().get_siblings(axes)
    for axis in (getattr(each, f"{xy}axis") for each in sharing):
        if axis.get_label_text():
            return True
    if getattr(axes.figure, f"get_sup{xy}label")():
        return True
    for axis in (getattr(each, f"{xy}axis") for each in sharing):
        ticks = axis.get_major_formatter().format_ticks(axis.get_majorticklocs())
        if all(any(map(str.isalpha, tick)) and "$" not in tick for tick in ticks):
            return True
    return False
