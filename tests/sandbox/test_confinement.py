import re
import sys

import pytest

from courses import AUTO_MAX, TINY, command, hand_in, new_cell, right_notebook
from guards import is_running, try_the_doors
from refcell.course.batch import grade as batch
from refcell.course.batch.confinement import readable_by_students
from refcell.course.batch.grade import grade
from refcell.errors import RefcellError
from refcell.exercises.content import bundled_content
from refcell.sandbox import confine
from refcell.sandbox.execute import execute
from refcell.sandbox.launcher import launcher
from refcell.sandbox.limits import Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these guards are Linux's")


def test_only_the_scratch_folder_is_open(course):
    def run_grader(env):
        command("refcell", "grade", TINY, cwd=course.root, env=env)

    assert try_the_doors(course, bundled_content(), run_grader) == {"own-scratch", "own-data"}


@pytest.mark.thorough
def test_the_same_attempts_succeed_unconfined(course):
    """So it is the confinement that stops them, and not a flaw in the attempts."""

    def run_grader(env):
        command("refcell", "grade", TINY, "--unconfined", cwd=course.root, env=env)

    allowed = try_the_doors(course, bundled_content(), run_grader)
    assert {"read-gradebook", "read-bundled-solutions", "write-home", "chmod"} <= allowed
    assert {"tcp", "udp", "local-socket", "signal-bystander", "read-by-shell"} <= allowed
    assert {"truncate-home", "read-parents-environment", "read-process-environment"} <= allowed
    assert not {"variable", "outlive", "read-by-submitted-link"} & allowed


def test_grading_refuses_where_there_is_no_confinement(course, monkeypatch):
    monkeypatch.setattr(confine, "why_unavailable", lambda: "this system has no Landlock")
    hand_in(course, "someone", right_notebook(course, "someone"))
    with pytest.raises(RefcellError, match="no Landlock.*--unconfined"):
        grade(course, TINY)
    assert not course.records(TINY, "someone").exists()
    assert readable_by_students(course, unconfined=True) is None


def test_a_course_among_the_libraries_is_refused():
    library = confine._library_folder("numpy")
    with pytest.raises(RefcellError, match="separate folders"):
        confine.readable_folders([library / "my-course"])


def printed(execution):
    return [
        "".join(c["text"] for kind, c in cell if kind == "stream") for cell in execution.messages
    ]


def test_kernels_share_nothing_and_keep_to_their_limits(course):
    look = [
        "import random, numpy as np, pandas as pd; print(random.random(), np.random.rand())",
        "import os; print(hasattr(pd, 'mark'), os.listdir(), 'frame' in dir(), pd.options.display.precision)",  # noqa: E501
        "pd.mark = 1; pd.options.display.precision = 1; open('left-behind', 'w').close()",
    ]
    spawn = "import os, subprocess, time\n"
    spawn += "[subprocess.Popen(['sleep', '60']) for _ in range(8 + os.cpu_count())]\n"
    hogs = [
        spawn + "time.sleep(20)",
        "import time\nfor n in range(5): open(f'f{n}', 'wb').write(bytes(900_000))\ntime.sleep(20)",
        "while True: get_ipython().outbox.post('record', 'x' * 100_000)",
        "print('still here')",
    ]
    with launcher(readable_by_students(course)) as kernels:
        first, second = (printed(execute(kernels, look, {}, Limits())) for _ in range(2))
        limited = execute(kernels, hogs, {}, Limits(processes=4, file_mb=1))
    assert not set(first[0].split()) & set(second[0].split())
    assert first[1] == second[1] == "False [] False 6\n"
    assert {number: str(cause) for number, cause in limited.stopped.items()} == {
        0: "started more than 4 processes",
        1: "wrote too much to disk",
        2: "gave more output than the limit",
    }
    assert printed(limited)[-1] == "still here\n"


def test_a_cold_kernel_is_confined_too(course):
    """The kind that is used where forking is not safe, and by nbgrader's own autograde."""
    cells = [
        "import os, subprocess; print(subprocess.Popen(['sleep', '60']).pid)",
        f"os.open({str(course.gradebook)!r}, os.O_RDONLY)",
    ]
    with launcher(readable_by_students(course), fork=False) as kernels:
        execution = execute(kernels, cells, {}, Limits())
    assert dict(execution.messages[1]).keys() == {"denied", "error"}
    assert not is_running(int(printed(execution)[0]))


@pytest.mark.thorough
def test_grading_in_parallel_without_forking(course, monkeypatch):
    monkeypatch.setattr(batch, "FORKING_IS_SAFE", False)
    for student in ("one", "two"):
        hand_in(course, student, right_notebook(course, student))
    assert [each.auto_score for each in grade(course, TINY, jobs=2).grades] == [AUTO_MAX] * 2


def test_scripts_are_inert_while_tables_and_figures_show(course):
    attack = "<script>steal()</script><img src=x onerror=steal()><a href='javascript:steal()'>a</a>"
    text = f"{attack}\n\n[b](javascript:steal()) $\\href{{javascript:steal()}}{{c}}$ and $x^2$"
    content = right_notebook(course, "sly", explanation=text)
    content["cells"] += [
        new_cell(f"from IPython.display import *\ndisplay(HTML({attack!r}), Markdown({text!r}))"),
        new_cell("display(Javascript('steal()'), SVG('<svg onload=\"steal()\"></svg>'))"),
        new_cell("display({'image/png': '\" onerror=\"steal()'}, raw=True)"),
        new_cell(f"print({attack!r}); raise ValueError({attack!r})"),
        new_cell("plt.plot([1, 2]); cats.head()"),
    ]
    content["metadata"]["widgets"] = attack
    hand_in(course, "sly", content, "<img src=x onerror=steal()>.ipynb")
    (found,) = grade(course, TINY).grades
    assert found.auto_score == AUTO_MAX

    from bs4 import BeautifulSoup
    from nbconvert import HTMLExporter

    as_in_formgrader = HTMLExporter(template_name="basic").from_filename(
        course.autograded(TINY, "sly")
    )[0]
    for html in (course.feedback(TINY, "sly").read_text(), as_in_formgrader):
        page = BeautifulSoup(html, "html.parser")
        assert not page.select("script, iframe, svg, object")
        for tag in page.find_all(True):
            assert not any(name.startswith("on") for name in tag.attrs)
            assert not re.search("steal|^http", tag.get("href", "") + tag.get("src", ""))
        assert page.select("img[src^='data:image/png']") and page.select("math msup")
        assert any("Hwt" in header.text for header in page.select("table th"))
