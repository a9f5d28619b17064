"""Does in JupyterLab's page what a reader does."""

IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"


def command(page, name):
    page.evaluate("name => window.jupyterapp.commands.execute(name).then(() => null)", name)


def wait_for_notebook(page, name):
    """Waits until the notebook in front has this file name, and its kernel is ready."""
    page.wait_for_function(f"{IDLE} && jupyterapp.shell.currentWidget.title.label == {name!r}")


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
    return page.locator(".jp-CodeCell.jp-mod-active:visible")


def run(page, code):
    """Runs the cell that holds this text, and returns it."""
    cell = go_to(page, code)
    command(page, "notebook:run-cell")
    return cell


def answer(page, id, code):
    """Type the answer, then run its cell and the check beneath it."""
    editor = go_to(page, f"{id} = ").locator(".cm-content")
    editor.fill(f"{id} = {code}")
    editor.press("ControlOrMeta+Enter")
    return run(page, f'check("{id}"').locator(".refcell-notice")
