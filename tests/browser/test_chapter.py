"""A reader's first minutes, in JupyterLab in a real browser."""

import re
import shutil
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
ROOT = Path(__file__).parents[2]
STEM = "03-interactions"


def command(page, name):
    page.evaluate("name => window.jupyterapp.commands.execute(name).then(() => null)", name)


def go_to(page, code):
    """Scroll to the code cell that holds this text. JupyterLab draws only the cells in view."""
    page.evaluate(
        """async code => {
            const notebook = window.jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(
                ({model}) => model.type == "code" && model.sharedModel.source.includes(code));
            await notebook.scrollToItem(notebook.activeCellIndex, "center");
        }""",
        code,
    )
    return page.locator(".jp-CodeCell").filter(has_text=code).first


def answer(page, id, code):
    """Type the answer, then run its cell and the check beneath it."""
    editor = go_to(page, f"{id} = ").locator(".cm-content")
    editor.fill(f"{id} = {code}")
    editor.press("ControlOrMeta+Enter")
    check = go_to(page, f'check("{id}"')
    check.locator(".cm-content").press("ControlOrMeta+Enter")
    return check.locator(".refcell-notice")


def test_a_reader_errs_reads_why_gets_it_right_and_moves_an_explorer(page, start_lab, tmp_path):
    for folder in ("datasets", "notebooks", "solutions"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    page.goto(start_lab(tmp_path).url(f"lab/tree/notebooks/{STEM}.ipynb"))
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
    )
    expect(go_to(page, "@explorer").locator(".refcell-notice")).to_contain_text("Run the notebook")
    command(page, "notebook:run-all-cells")

    reply = answer(page, "gearbox_model", 'smf.ols("mpg ~ wt + am", data=mtcars).fit()')
    expect(reply).to_have_text(re.compile("✗ Not yet.*interaction"))
    reply = answer(page, "gearbox_model", 'smf.ols("mpg ~ C(am) * wt", data=mtcars).fit()')
    expect(reply).to_have_text("✓ Right.")

    explorer = go_to(page, "@explorer")
    figure = explorer.locator(".jp-RenderedImage img")
    before = figure.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowRight")
    expect(figure).not_to_have_attribute("src", before)
    expect(figure).to_be_visible()
