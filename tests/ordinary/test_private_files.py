"""No copy of a source notebook goes to students or into their kernel, and the data does."""

import gzip
import io
import json
import shutil
import subprocess
import tarfile
import zipfile

import jupytext
import nbformat
import pytest
from click.testing import CliRunner
from nbconvert import HTMLExporter, MarkdownExporter, PythonExporter

from courses import contents, new_cell, with_settings
from lms_files import saved, zipped
from ordinary_course import cell, hidden, solution, text, write_source
from refcell.cli import main
from refcell.course.release import ordinary as ordinary_release
from refcell.course.release.ordinary import build_ordinary_release
from refcell.errors import RefcellError
from refcell.notebook.template import dumps, notebook_json
from refcell.ordinary.source_files import SourceFiles

ANSWER = "def spread(values):\n    ordered = sorted(values)\n    return ordered[-1] - ordered[0]"
CELLS = [
    text("## The range\n\nWrite a function that gives the range of a list."),
    cell("read-only", "load", "import tools\nnumbers = list(map(int, open('data/numbers.txt')))"),
    cell("answer", "spread", solution(ANSWER)),
    cell("test", "q", f"assert spread(numbers) == 2\n{hidden('assert spread([617, 9]) < 700')}", 1),
]
PUBLIC = {
    "ps1.csv": "x,y\n1,2\n",
    "ps1.csv.gz": gzip.compress(b"x,y\n1,2\n"),
    "ps1_data.zip": zipped({"ps1.csv": "x\n1\n"}),
    "damaged.zip": b"PK\x03\x04 and no more",
    "ps1_files/table.csv": "x\n1\n",
    "README.md": "Write a function that gives the range of a list.",
    "page.html": "<html><body><p>Begin, solution in hand.</p></body></html>",
    "reading.pdf": "%PDF-1.4",
    "lib/plots.ipynb": dumps(notebook_json([new_cell("def draw(): pass") | {"id": "a"}])),
}
FOR_THE_GRADER = {
    "tools.py": solution("def secret(): pass"),
    "reference.py": ANSWER,
}


def tarred(name, content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        (entry := tarfile.TarInfo(name)).size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def without_markers(notebook):
    cells = [
        nbformat.from_dict(it | {"metadata": {}, "source": it.source.replace("### ", "# ").lower()})
        for it in notebook.cells
    ]
    return nbformat.v4.new_notebook(cells=cells)


def copies_of(path):
    notebook, raw = nbformat.read(path, 4), path.read_bytes()
    bare = without_markers(notebook)
    return {
        "ps1.py": jupytext.writes(notebook, "py:percent"),
        "pairs/notes.md": jupytext.writes(notebook, "myst"),
        "script.py": PythonExporter().from_notebook_node(notebook)[0],
        "ps1.html": HTMLExporter().from_notebook_node(notebook)[0],
        "no-markers.html": HTMLExporter().from_notebook_node(bare)[0],
        "no-markers.txt": MarkdownExporter().from_notebook_node(bare)[0],
        "wide.txt": raw.decode().encode("utf-16"),
        "ps1.pdf": "%PDF-1.4",
        "ps1_files/ps1_3_0.png": "",
        **dict.fromkeys(["ps1.ipynb.bak", "ps1.ipynb~", ".~ps1.ipynb.tmp", "data/x.dat"], raw),
        ".ps1.ipynb.swp": "b0VIM",
        "old/last-year.ipynb": dumps(notebook_json([cell("written", "a", "Yes", 1) | {"id": "a"}])),
        "all.zip": zipped({"a.csv": "x", "inner.tgz": tarred("work", raw)}),
        "saved.gz": gzip.compress(raw),
    }


@pytest.fixture
def source(course, monkeypatch):
    monkeypatch.setattr(ordinary_release, "why_unavailable", lambda: "it would be slow")
    write_source(course.root, "ps1", {"ps1": CELLS})
    return course.source("ps1")


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in contents(folder)}


def test_data_goes_out_and_no_copy_does(course, source, monkeypatch):
    copies = copies_of(source / "ps1.ipynb")
    for_grader = FOR_THE_GRADER | {"tests.tar.gz": tarred("t.py", hidden("assert 1").encode())}
    for name, content in (copies | PUBLIC | for_grader).items():
        saved(source / name, content)
    for name in (".ipynb_checkpoints/ps1-checkpoint.ipynb", ".git/objects/ab"):
        saved(source / name, "")
    saved(course.release("ps1") / "ps1.html", "from an earlier release")
    monkeypatch.chdir(course.root)
    sent, _, left_out = CliRunner().invoke(main, ["release", "ps1"]).output.partition("Left out")

    public = {*PUBLIC, "data/numbers.txt"}
    assert names_in(course.release("ps1")) == {"ps1.ipynb", *public}
    assert names_in(next(course.exchange.glob("*/outbound/ps1"))) == {"ps1.ipynb", *public}
    in_zip = zipfile.ZipFile(course.handout("ps1")).namelist()
    assert {it.removeprefix("ps1/") for it in in_zip if it[-1] != "/"} == {"ps1.ipynb", *public}
    assert all(name.rpartition("/")[2] in sent for name in public)
    assert all(name in left_out for name in [*copies, *for_grader])
    assert set(SourceFiles(source).paths) == {*public, *for_grader}


def test_the_courses_own_delimiters_count(course, source):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.ClearSolutions.begin_solution_delimeter = '<<<'\n")
        config.write("c.ClearSolutions.end_solution_delimeter = '>>>'\n")
    with pytest.raises(RefcellError, match="left 'BEGIN SOLUTION' in the students' copy"):
        own = cell("answer", "a", "# <<<\nx = 1\n# >>>")
        write_source(course.root, "ps1", {"ps1": [own, text(solution("An answer."))]})
        build_ordinary_release(course, "ps1")
    write_source(course.root, "ps1", {"ps1": [own]})
    saved(source / "work.py", "# <<<\ny = 2\n# >>>")
    assert build_ordinary_release(course, "ps1").outgoing.sent == ["ps1.ipynb", "data/numbers.txt"]


def test_include_overrules_a_guess_and_never_a_marker(course, source):
    saved(source / "ps1.pdf", "%PDF-1.4")
    saved(source / "tools.py", solution("x = 1"))
    course = with_settings(course, "[assignments.ps1]\ninclude = ['source/ps1/ps1.pdf']")
    assert "ps1.pdf" in build_ordinary_release(course, "ps1").outgoing.sent
    settings = course.root / "refcell.toml"
    before = settings.read_text()
    for name, cause in {"source/ps1": "tools.py, which holds", "datasets": "Copy the file"}.items():
        settings.write_text(before.replace("source/ps1/ps1.pdf", name))
        with pytest.raises(RefcellError, match=cause):
            build_ordinary_release(with_settings(course, ""), "ps1")


def test_a_solved_copy_that_nbgrader_would_not_clear_stops_the_release(course, source):
    bare = without_markers(nbformat.read(source / "ps1.ipynb", 4))
    nbformat.write(bare, source / "answers.ipynb")
    with pytest.raises(RefcellError, match="answers.ipynb has another notebook's solutions"):
        build_ordinary_release(course, "ps1")
    assert not course.release("ps1").exists()


def test_a_module_with_the_notebooks_name_is_kept_if_the_notebook_imports_it(course):
    cells = json.loads(json.dumps(CELLS).replace("import tools", "from ps1 import secret"))
    write_source(course.root, "ps1", {"ps1": cells})
    saved(course.source("ps1") / "ps1.py", solution("def secret(): pass"))
    assert "ps1.py" in SourceFiles(course.source("ps1")).paths


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium to print a PDF")
def test_a_pdf_is_known_by_its_text(source, tmp_path):
    page = HTMLExporter(mathjax_url="", require_js_url="", mermaid_js_url="")
    solved = page.from_notebook_node(without_markers(nbformat.read(source / "ps1.ipynb", 4)))[0]
    for name, html in {
        "week 3": solved,
        "reading": "<p>On ranges, and how to find them.</p>",
    }.items():
        printing = ["--headless", "--no-sandbox", f"--print-to-pdf={source / name}.pdf"]
        quiet = ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
        subprocess.run(
            ["chromium", *printing, *quiet, saved(tmp_path / "a.html", html)], check=True
        )
    assert set(SourceFiles(source).paths) == {"reading.pdf", "data/numbers.txt"}
