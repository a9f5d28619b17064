"""Marks a simulated class at the desk in Chromium, and opens the same class in Formgrader.

python benchmarks/desk.py                   marks all of a class of 200
python benchmarks/desk.py --students 2000   the same, after several minutes of grading
python benchmarks/desk.py --course DIR      on a copy of a demo that is already graded
"""

import os
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random

import click
from playwright.sync_api import Page, sync_playwright

REFCELL, ASSIGNMENT, TOKEN = [sys.executable, "-m", "refcell"], "hw-cats", "benchmark"
READING_SECONDS = 0.15  # between answers, which is far quicker than anybody marks
FORMGRADER_PAGES = 20
# From each Enter until the frame after the one in which another answer is on the page.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const before = document.querySelector(".work"), start = event.timeStamp;
  const look = () => ![null, before].includes(document.querySelector(".work, .end"))
    ? setTimeout(() => waits.push(performance.now() - start)) : requestAnimationFrame(look);
  requestAnimationFrame(look);
}, true);
"""


@contextmanager
def serving(root: Path, *command: str) -> Iterator[str]:
    """Runs a refcell command that starts a server, and gives its address once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    options = ["--no-browser", f"--port={port}", f"--IdentityProvider.token={TOKEN}"]
    env = os.environ | {"JUPYTER_DATA_DIR": str(root.parent / "jupyter")}
    with subprocess.Popen(
        [*REFCELL, *command, *options],
        cwd=root,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
    ) as server:
        try:
            while not _answers(port):
                if server.poll() is not None:
                    raise click.ClickException("The server did not start.")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def spread(milliseconds: list[float]) -> str:
    p95 = statistics.quantiles(milliseconds, n=20)[-1]
    return f"median {statistics.median(milliseconds):.0f} ms, 95th percentile {p95:.0f} ms"


def time_desk(page: Page, root: Path, most: int) -> None:
    start = time.perf_counter()
    with serving(root, "mark", ASSIGNMENT) as address:
        up = time.perf_counter()
        page.add_init_script(_STOPWATCH)
        page.goto(f"{address}/?token={TOKEN}")
        page.locator(".work").wait_for()
        shown = time.perf_counter()
        print(f"Desk: server {up - start:.2f} s, then the first answer {shown - up:.2f} s")
        loads: list[Page] = []
        page.on("load", lambda loaded: loads.append(loaded))
        random, keys, screens, scrolling = Random(1), [], 0, 0
        while screens < most and page.locator(".work").count():
            scrolling += page.locator(".work").evaluate("it => it.scrollHeight > it.clientHeight")
            keys.append([key for key in "123" if random.random() < 0.6] or ["0"])
            time.sleep(READING_SECONDS)
            for key in [*keys[-1], "Enter"]:
                page.keyboard.press(key)
            screens += 1
            page.wait_for_function("count => waits.length == count", arg=screens)
        page.locator("#saved.ok").wait_for()
        with closing(sqlite3.connect(root / "gradebook.db")) as book:
            (marked,) = book.execute("SELECT count(manual_score) FROM grade").fetchone()
        presses = [len(each) + 1 for each in keys]
        print(f"  {marked} answers marked on {screens} screens, of which {scrolling} scroll")
        print(f"  keys: {sum(presses) / marked:.1f} an answer, at most {max(presses)}")
        print(f"  page loads: {len(loads)}; next answer: {spread(page.evaluate('waits'))}")
        start = time.perf_counter()
        page.evaluate("location.hash = '#/'")
        page.get_by_text("Class report").wait_for()
        print(f"  front page, with its counts: {time.perf_counter() - start:.2f} s")


def time_formgrader(page: Page, root: Path) -> None:
    """By addresses, so the clicks that lead to the first submission are not counted."""
    with closing(sqlite3.connect(root / "gradebook.db")) as book:
        (first,) = book.execute("SELECT min(id) FROM submitted_notebook").fetchone()
    start = time.perf_counter()
    with serving(root, "lab") as address:
        up, waits = time.perf_counter(), []
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        page.goto(f"{address}/?token={TOKEN}")
        page.get_by_text("Class report").wait_for()
        for visit in [first, *[""] * FORMGRADER_PAGES]:
            current = page.url.partition("submissions/")[2].partition("/")[0].partition("?")[0]
            began = time.perf_counter()
            page.goto(f"{address}/formgrader/submissions/{visit or current + '/next'}")
            page.locator("input.score[placeholder]").first.wait_for()
            waits.append(1000 * (time.perf_counter() - began))
    print(f"Formgrader: server {up - start:.2f} s, then the first answer {waits[0] / 1000:.2f} s")
    print(f"  next answer: {spread(waits[1:])}")


@click.command(help=__doc__)
@click.option("--students", type=click.IntRange(25, 2000), default=200)
@click.option("--course", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--most", default=300, help="The most screens to mark.")
def main(students: int, course: Path | None, most: int) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = Path(folder, "course")
        if course:
            shutil.copytree(course, root, ignore=shutil.ignore_patterns("exchange"))
        else:
            demo = [*REFCELL, "demo", str(root), "--students", str(students)]
            subprocess.run(demo, check=True, stdout=subprocess.DEVNULL)
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        time_desk(browser.new_page(viewport={"width": 1280, "height": 720}), root, most)
        time_formgrader(browser.new_page(), root)


if __name__ == "__main__":
    main()
