"""Lines, tables and progress bars. Text may come from users, so none is read as markup."""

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
    """`Spans` are bold, and control characters cannot reach the terminal."""
    text = Text("".join(letter if letter.isprintable() else " " for letter in line))
    text.highlight_regex("`[^`]+`", "bold")
    return text


def say(*lines: str) -> None:
    if lines:
        console.print(Text("\n").join(map(_text, lines)), soft_wrap=True)


def plain(printed: str) -> str:
    """What was printed, without the codes that style it."""
    return Text.from_ansi(printed).plain


def say_list(label: str, names: Sequence[str]) -> None:
    """One line with a count and the first names. Nothing, if there are none."""
    if names:
        more = f", and {len(names) - MOST_ROWS} more" if len(names) > MOST_ROWS else ""
        say(f"{label} ({len(names)}): {', '.join(names[:MOST_ROWS])}{more}")


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], numbers: range) -> None:
    """`numbers` are the columns to align on the right."""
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
    """Gives a function to call with how many are done, and of how many."""
    from rich.progress import MofNCompleteColumn, Progress  # slow to import

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, auto_refresh=False) as bar:  # no thread: grading forks
        task = bar.add_task(label, visible=False)
        yield lambda done, total: bar.update(
            task, completed=done, total=total, visible=True, refresh=True
        )


def short(path: Path) -> Path:
    """The path from the working directory, if it is inside it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def cd(folder: Path) -> str:
    return f"cd {shlex.quote(str(short(folder)))}"


def command() -> str:
    """How to run refcell from another folder. After `python run.py`, it is not on the PATH."""
    script = Path(sys.executable).with_name("refcell")
    return "refcell" if shutil.which("refcell", path=_USERS_PATH) else shlex.quote(str(script))
