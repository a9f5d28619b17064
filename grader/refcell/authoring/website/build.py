"""Builds the website from a copy of the course that has no homework in it."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import nbformat
from sphinx.application import Sphinx
from sphinx.util.console import strip_escape_sequences
from sphinx.util.docutils import docutils_namespace, patch_docutils

from refcell.authoring.chapters import build_chapters, stale_chapters
from refcell.authoring.expand import chapter_exercises
from refcell.authoring.handout import CLUTTER, zip_chapters
from refcell.authoring.website.cover import cover_page
from refcell.authoring.website.destination import publish, refuse_other_folders
from refcell.authoring.website.pages import ARCHIVE, chapter_page
from refcell.errors import RefcellError
from refcell.notebook.contents import chapter_sources

_CONTENT = ("notebooks", "solutions", "datasets")


def build_site(root: Path, folder: Path, say: Callable[[str], None] = print) -> Path:
    """Writes the site into `folder`, and returns its first page. The course is not changed.

    A failure leaves any earlier site as it was.
    """
    refuse_other_folders(folder)
    for name in _CONTENT:
        if folder.resolve().is_relative_to((root / name).resolve()):
            raise RefcellError(f"{name}/ is handed out to students. Put the site somewhere else.")
    with tempfile.TemporaryDirectory() as name:
        copy, site = Path(name).resolve() / "course", Path(name) / "site"
        try:
            _copy_course(root, copy, say)
            zip_chapters(copy, site / ARCHIVE)
            _write_pages(copy, site)
            _run_sphinx(copy / "notebooks", site)
        except RefcellError as error:
            raise RefcellError(str(error).replace(str(copy), str(root))) from None
        publish(site, folder)
    return folder / "index.html"


def _copy_course(root: Path, copy: Path, say: Callable[[str], None]) -> None:
    """Copies all but the homework, and builds the chapters whose notebooks are out of date."""
    if not chapter_sources(root):
        raise RefcellError(f"There are no chapter sources in {root / 'notebooks' / 'sources'}.")
    for name in _CONTENT:
        shutil.copytree(root / name, copy / name, ignore=CLUTTER, copy_function=shutil.copyfile)
    if (root / "refcell.toml").is_file():
        shutil.copyfile(root / "refcell.toml", copy / "refcell.toml")
    for notebook in (copy / "notebooks").glob("*.ipynb"):
        if notebook.stem not in chapter_sources(copy):  # somebody's own work
            notebook.unlink()
    for stem in stale_chapters(copy):
        say(f"Running {stem}, since its notebook differs from its source.")
        build_chapters(copy, [stem])
    for homework in list(copy.glob("*/homework")):  # the chapters needed only its titles
        shutil.rmtree(homework)


def _write_pages(copy: Path, site: Path) -> None:
    """Offers each notebook on the site, and puts its page in its place for Sphinx to read."""
    folder = copy / "notebooks"
    chapters = {stem: nbformat.read(folder / f"{stem}.ipynb", 4) for stem in chapter_sources(copy)}
    (folder / "index.md").write_text(cover_page(chapters), encoding="utf-8")
    for stem, notebook in chapters.items():
        path = folder / f"{stem}.ipynb"
        handed_out = zipfile.Path(site / ARCHIVE) / Path(ARCHIVE).stem / path.name
        (site / path.name).write_bytes(handed_out.read_bytes())
        nbformat.write(chapter_page(stem, notebook, chapter_exercises(copy, stem)), path)


def _run_sphinx(pages: Path, site: Path) -> None:
    """Raises at any warning, such as a broken link or a formula that cannot be set."""
    warnings, here = io.StringIO(), Path(__file__).parent
    with patch_docutils(here), docutils_namespace():
        Sphinx(pages, here, site, pages.parent / "cache", "html", None, None, warnings).build()
    if found := strip_escape_sequences(warnings.getvalue()).strip():
        raise RefcellError(f"The site was not built. Mend these in notebooks/sources/:\n{found}")
    shutil.rmtree(site / "_sources", ignore_errors=True)
    for source_map in site.rglob("*.map"):  # half of the theme's size, and only for its authors
        source_map.unlink()
