"""The real website, opened from its folder with the network off."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest

from accessibility import serious_problems
from leak_scan import leaks, secrets
from refcell.authoring.expand import chapter_exercises
from refcell.exercises.content import assignment_files, bundled_content
from refcell.exercises.exercise_set import read_assignment
from refcell.grading.plan import GradingPlan
from refcell.notebook.contents import chapter_sources
from refcell.notebook.released_assignment import ReleasedAssignment
from refcell.notebook.sections import Section

pytestmark = [pytest.mark.thorough, pytest.mark.xdist_group("website")]
ROOT = bundled_content()
SOURCES = chapter_sources(ROOT)
FETCHED = ("xhr", "fetch")
OPEN_FOLDS = "document.querySelectorAll('article details').forEach(fold => fold.open = true)"
# Measuring the contrast of every token of code and maths is most of axe's work.
ONE_OF_EACH_COLOUR = """() => {
  const all = [...document.querySelectorAll('pre span, p code, math')];
  const look = (style, tag) => [tag, style.color, style.backgroundColor].join();
  const kept = new Map(all.map(each => [look(getComputedStyle(each), each.tagName), each]));
  for (const each of all) if (![...kept.values()].includes(each)) each.remove();
}"""
FAULTS = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const prose = document.querySelector('article, .bd-search-container').cloneNode(true);
  prose.querySelectorAll('pre, code, script, style').forEach(each => each.remove());
  const cutOff = each => {  // by the window, with no box of its own to scroll in
    for (let box = each; box.tagName != 'ARTICLE'; box = box.parentElement)
      if (box != each && getComputedStyle(box).overflowX == 'auto') return false;
    return each.getBoundingClientRect().right > innerWidth;
  };
  return [
    ...all('img').filter(each => !each.naturalWidth || each.alt.length < 40),
    ...all('math').filter(each => !each.getBoundingClientRect().width),
    ...all('article :is(p, pre, table, img, math)').filter(cutOff),
  ].map(each => each.outerHTML.slice(0, 100)).concat(
    prose.textContent.match(/.{0,20}(\\$|&|\\\\[a-z]|:::|\\*\\*|\\]\\(|\\{\\.).{0,20}/g) ?? [],
    [...document.fonts].filter(font => font.status == 'error').map(font => font.family),
    document.documentElement.scrollWidth > innerWidth ? ['scrolls sideways'] : [],
  );
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb", reason="needs the site extra")
    from refcell.authoring.website.build import build_site

    build_site(ROOT, folder := tmp_path_factory.mktemp("site") / "the book")
    return folder


@pytest.fixture
def trouble(page):
    """Takes the page offline, and lists its errors and whatever it fails to load."""
    found = []
    page.context.set_offline(True)
    # A script may not fetch a local file. axe tries to, and so does the search, for its excerpts.
    page.on("pageerror", lambda it: it.message == "Failed to fetch" or found.append(it.message))
    page.on("requestfailed", lambda it: it.resource_type in FETCHED or found.append(it.url))
    page.on("request", lambda it: it.url.startswith(("file:", "data:")) or found.append(it.url))
    return found


def leads_somewhere(address):
    parts = urlsplit(address)
    file = Path(url2pathname(parts.path))
    if parts.scheme != "file" or not file.is_file():
        return False
    return not parts.fragment or f'id="{unquote(parts.fragment)}"' in file.read_text("utf-8")


@pytest.mark.parametrize("name", ["index", "search", *SOURCES])
def test_a_page_is_whole_wide_and_narrow(site, page, trouble, name):
    for width, scheme in [(1280, "light"), (390, "dark")]:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        page.goto((site / f"{name}.html").as_uri())
        assert page.get_attribute("html", "data-theme") == scheme
        assert page.locator("article details[open]").count() == 0
        page.evaluate(OPEN_FOLDS)
        page.evaluate("document.fonts.ready")
        assert page.evaluate(FAULTS) == []
        page.evaluate(ONE_OF_EACH_COLOUR)
        assert serious_problems(page) == []
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    assert [link for link in set(links) if not leads_somewhere(link)] == []
    assert trouble == []


@pytest.mark.parametrize("stem", SOURCES)
def test_a_page_has_every_figure_exercise_and_section(site, stem):
    page = (site / f"{stem}.html").read_text("utf-8")
    notebook = (ROOT / "notebooks" / f"{stem}.ipynb").read_text("utf-8")
    source, exercises = SOURCES[stem].read_text("utf-8"), chapter_exercises(ROOT, stem)
    assert page.count("<figcaption>") == len(re.findall(r"(?m)^\*\*Figure", source))
    assert page.count("<img ") == page.count("<figcaption>") + source.count("\n@explorer(")
    assert page.count("Show the drawing code") == source.count('tags=["hide-input"]')
    assert page.count('class="exercise ') == len(exercises.exercises if exercises else ())
    for cell in nbformat.reads(notebook, 4).cells:
        if cell.cell_type == "markdown" and "refcell" not in cell.metadata:
            for heading in re.findall(r"(?m)^##+ (.+)", cell.source):
                assert leads_somewhere(Section(f"{stem}#{heading}", site.as_uri()).place)


def test_search_finds_the_dummy_trap_and_the_menu_opens_on_a_phone(site, page, trouble):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "index.html").as_uri())
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_text("1. Two groups").click()
    page.wait_for_url("**/01-two-groups.html")
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("dummy trap")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?*")
    found = page.locator("#search-results a[href$='#the-dummy-trap']")
    found.wait_for()
    assert serious_problems(page) == []
    found.click()
    page.locator("#the-dummy-trap a.term", has_text="dummy trap").click()
    assert page.inner_text("dt:target").startswith("Dummy trap")
    assert trouble == []


def test_the_download_works_where_refcell_is_not_installed(site, tmp_path):
    """As in Colab: the notebook alone, with the zip uploaded beside it."""
    shutil.copy(site / "chapters.zip", tmp_path)
    cells = nbformat.read(site / "00-start-here.ipynb", 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    bare = {"PYTHONPATH": sysconfig.get_path("purelib"), "PYTHONUTF8": "1", "MPLBACKEND": "agg"}
    command = [sys.executable, "-S", "-c", f"{code}\ncheck('average_heart', 10.63)"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | bare)
    assert printed.decode().splitlines()[-1] == "✓ Right."


def test_no_homework_solution_is_on_the_site(site):
    texts = [path.read_text("utf-8", "replace") for path in site.glob("*.*") if path.is_file()]
    with zipfile.ZipFile(site / "chapters.zip") as archive:
        texts += [archive.read(member).decode() for member in archive.namelist()]
    published = unescape(re.sub("</?span[^>]*>", "", "\n".join(texts)))
    taught = [*ROOT.glob("solutions/*.py"), *ROOT.glob("notebooks/*.ipynb"), *SOURCES.values()]
    chapters = "\n".join(path.read_text("utf-8") for path in taught)
    for name, file in assignment_files(ROOT).items():
        exercises = read_assignment(ROOT, name)
        found = secrets(GradingPlan(ReleasedAssignment.of(exercises), exercises), "a student")
        found = {each for each in found if not each.startswith("0.0")}  # too few digits to tell
        found -= leaks(found, chapters)  # a line or a figure that a chapter happens to share
        assert leaks(found, file.read_text("utf-8")), "the scan sees code"
        assert not leaks(found, published)
