"""Prints lines, tables and progress bars. Text may come from users, so none is read as markup."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

MOST_ROWS = 40
_USERS_PATH = os.environ.get("PATH")  # before refcell adds its own scripts
console = Console()


def _text(line: str) -> Text:
    """Makes a line's `code` spans bold, and replaces its control characters with spaces."""
    text = Text("".join(letter if letter.isprintable() else " " for letter in line))
    text.highlight_regex("`[^`]+`", "bold")
    return text


def say(*lines: str) -> None:
    if lines:
        console.print(Text("\n").join(map(_text, lines)), soft_wrap=True)


def plain(printed: str) -> str:
    """Removes the terminal's colour and style codes from printed text."""
    return Text.from_ansi(printed).plain


def say_list(label: str, names: Sequence[str]) -> None:
    """Prints the label, the number of names and the first few of them, if there are any."""
    if names:
        more = f", and {len(names) - MOST_ROWS} more" if len(names) > MOST_ROWS else ""
        say(f"{label} ({len(names)}): {', '.join(names[:MOST_ROWS])}{more}")


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], numbers: range) -> None:
    """Prints a table, aligning on the right the columns whose positions are in `numbers`."""
    grid = Table(box=box.SIMPLE_HEAD)
    for index, heading in enumerate(headings):
        grid.add_column(
            heading,
            justify="right" if index in numbers else "left",
            overflow="fold",
            no_wrap=index < len(headings) - 1,  # ids are there to be copied
        )
    for row in rows:
        grid.add_row(*map(_text, row))
    console.print(grid)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Shows a progress bar, and yields a function `update(done, total)` that moves it."""
    from rich.progress import MofNCompleteColumn, Progress  # slow to import

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, auto_refresh=False) as bar:  # no thread: grading forks
        task = bar.add_task(label, visible=False)
        yield lambda done, total: bar.update(
            task, completed=done, total=total, visible=True, refresh=True
        )


def short(path: Path) -> Path:
    """Returns the path relative to the working directory, if it is inside that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def cd(folder: Path) -> str:
    return f"cd {shlex.quote(str(short(folder)))}"


def command() -> str:
    """Returns `refcell` if that command is on the user's PATH, and otherwise its full path."""
    script = Path(sys.executable).with_name("refcell")
    return "refcell" if shutil.which("refcell", path=_USERS_PATH) else shlex.quote(str(script))
