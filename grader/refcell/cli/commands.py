"""The commands and their options."""

import os
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any

import click

from refcell.core.errors import RefcellError

FOLDER = click.Path(file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
OLD_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of a term's work

    def invoke(self, ctx: click.Context) -> Any:
        # Small fits are slower on many threads, and grading runs a process on every core.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except (RefcellError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped. `refcell status` says what is left.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="refcell")
def main() -> None:
    """A course on indicator variables in regression, and its autograder."""


def in_course(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the course that the working directory is in, and holds its lock."""

    @wraps(command)
    def run(**options: Any) -> None:
        from refcell.grading.course import Course

        course = Course.around(Path.cwd())
        with course.locked():
            command(course, **options)

    return run


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[DIR] [JUPYTER OPTIONS]")
def lab(arguments: tuple[str, ...]) -> None:
    """Open the course in JupyterLab.

    A reader gets their own copy in DIR (./refcell-course unless named), which is never
    overwritten. In an instructor's course, Formgrader is ready under the Nbgrader menu.
    """
    from refcell.cli.lab import open_lab

    named = bool(arguments) and not arguments[0].startswith("-")
    open_lab(Path(arguments[0]) if named else None, list(arguments[named:]))


@main.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--students", type=click.IntRange(2, 10_000), default=20, show_default=True)
@click.option("--assignment", default="hw-cats", show_default=True)
@click.option("--no-grade", is_flag=True, help="Stop once the submissions are collected.")
def demo(folder: Path | None, students: int, assignment: str, no_grade: bool) -> None:
    """Make a course with a simulated class, and grade it."""
    from refcell.cli import printing
    from refcell.demo.course import demo_course, free_folder, submit_class
    from refcell.grading.batch import grade
    from refcell.grading.outputs.report import write_report
    from refcell.grading.sandbox.confine import obstacle

    printing.say(f"Making a course, and releasing {assignment}.")
    course = demo_course(folder or free_folder(), assignment)
    with printing.progress_bar("Simulated students submit") as progress:
        submit_class(course, assignment, students, progress)
    if no_grade:
        printing.say(f"Next: `{printing.cd(course.root)}` and `refcell grade {assignment}`")
        return
    with printing.progress_bar("Grading") as progress:
        graded = grade(course, assignment, unconfined=bool(obstacle()), progress=progress)
    printing.graded(course, assignment, graded)
    printing.say(f"Class report: `{printing.short(write_report(course, assignment))}`")


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def init(folder: Path) -> None:
    """Make an instructor's course in a new folder."""
    from refcell.cli import printing
    from refcell.grading.init import init_course

    course = init_course(folder)
    printing.say(f"Made the course {course.settings.course}. Its settings are in `refcell.toml`.")
    printing.say(f"Next: `{printing.cd(folder)}` and `refcell status`")


@main.command()
@click.argument("assignment")
@in_course
def release(course: Any, assignment: str) -> None:
    """Build the students' copy, for the exchange and as a zip.

    `refcell release chapters` zips the chapters, without any homework.
    """
    from refcell.cli import printing

    if assignment == "chapters":
        from refcell.authoring.handout import zip_chapters

        archive = course.handout(assignment)
        zip_chapters(course.root, archive)
        printing.say(f"The chapters are in `{printing.short(archive)}`.")
        return
    from refcell.grading.release import release

    printing.released(course, assignment, release(course, assignment))


@main.command()
@click.argument("file", type=OLD_FILE)
@in_course
def roster(course: Any, file: Path) -> None:
    """Add students from a roster or an LMS gradebook."""
    from refcell.cli import printing
    from refcell.grading.collecting.roster import import_roster

    printing.enrolled(import_roster(course, file))


@main.command()
@click.argument("assignment")
@click.argument("download", type=click.Path(exists=True, path_type=Path), required=False)
@in_course
def collect(course: Any, assignment: str, download: Path | None) -> None:
    """Collect from an LMS download, or else from the exchange."""
    from refcell.cli import printing
    from refcell.grading.collecting.collect import collect

    printing.collected(assignment, collect(course, assignment, download))


@main.command()
@click.argument("assignment")
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at a time.  [default: one a core]")
@click.option("--force", is_flag=True, help="Execute every notebook again.")
@click.option("--unconfined", is_flag=True, help="Let students' code reach all that you can.")
@in_course
def grade(course: Any, assignment: str, jobs: int | None, force: bool, unconfined: bool) -> None:
    """Grade what is new or changed, and write feedback."""
    from refcell.cli import printing
    from refcell.grading.batch import grade
    from refcell.grading.outputs.status import Progress

    with printing.progress_bar("Grading") as progress:
        graded = grade(course, assignment, jobs, force, unconfined, progress)
    printing.graded(course, assignment, graded)
    printing.say(f"Next: {Progress(assignment, graded.standings).next_step}")


@main.command()
def status() -> None:
    """Say what is left to do, and the next command."""
    from refcell.cli import printing
    from refcell.core.catalog import assignment_files
    from refcell.grading.course import Course
    from refcell.grading.outputs.status import course_progress

    course = Course.around(Path.cwd())
    printing.status(course_progress(course), list(assignment_files(course.root)))


@main.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True)
@in_course
def accept(course: Any, assignment: str, students: tuple[str, ...]) -> None:
    """Let the marks stand on submissions that you have reviewed."""
    from refcell.cli import printing
    from refcell.grading.accept import accept
    from refcell.grading.scheme import Scheme

    printing.settled(accept(Scheme.read(course, assignment), students))


@main.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("when", nargs=-1, required=True, metavar="YYYY-MM-DD HH:MM")
@in_course
def late(course: Any, assignment: str, student: str, when: tuple[str, ...]) -> None:
    """Say when late work came in, if the download gave no time."""
    from refcell.cli import printing
    from refcell.grading.accept import give_time
    from refcell.grading.scheme import Scheme

    try:
        moment = datetime.strptime(" ".join(when), "%Y-%m-%d %H:%M")
    except ValueError:
        raise RefcellError("Write the time as in 2027-02-03 22:15, on a 24-hour clock.") from None
    printing.settled(give_time(Scheme.read(course, assignment), student, moment))


@main.command()
@click.argument("assignment")
@in_course
def report(course: Any, assignment: str) -> None:
    """Write the class report: scores, mistakes, what to reteach."""
    from refcell.cli import printing
    from refcell.grading.outputs.report import write_report

    printing.say(f"Class report: `{printing.short(write_report(course, assignment))}`")


@main.command()
@click.argument("assignment")
@click.option("--to", type=NEW_FILE, required=True, help="The CSV file to write.")
@click.option("--gradebook", type=OLD_FILE, help="Your LMS's gradebook export, to be filled in.")
@click.option("--column", help="The gradebook's column, if its title is not the assignment's.")
@in_course
def export(
    course: Any, assignment: str, to: Path, gradebook: Path | None, column: str | None
) -> None:
    """Write the grades, as a plain CSV or into an LMS gradebook."""
    from refcell.cli import printing
    from refcell.grading.outputs.export import export

    printing.exported(export(course, assignment, to, gradebook, column))


@main.command("return")
@click.argument("assignment")
@click.option("--to", type=NEW_FILE, help="Put all the feedback in this zip.")
@in_course
def return_feedback(course: Any, assignment: str, to: Path | None) -> None:
    """Send feedback back, through the exchange or as a zip."""
    from refcell.cli import printing
    from refcell.grading.outputs.handback import hand_back

    printing.returned(hand_back(course, assignment, to))


@main.command()
@click.argument("chapters", nargs=-1)
def build(chapters: tuple[str, ...]) -> None:
    """Rebuild the notebooks from their sources and solutions."""
    from refcell.authoring.chapters import build_chapters
    from refcell.authoring.homework import build_self_study
    from refcell.cli import printing
    from refcell.core.content import CODEBOOK, nearest_content

    root = nearest_content()
    if not Path.cwd().resolve().is_relative_to(root.resolve()):
        raise RefcellError(f"Run this in a course folder: one that holds {CODEBOOK}.")
    homework = [] if chapters else build_self_study(root)
    for path in [*homework, *build_chapters(root, list(chapters))]:
        printing.say(f"Built `{printing.short(path)}`")
