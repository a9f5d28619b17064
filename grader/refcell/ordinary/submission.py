"""Grades one submission of an ordinary assignment."""

from collections.abc import Callable, Container
from pathlib import Path

from refcell.answers.verdict import Status
from refcell.errors import RefcellError
from refcell.grading.changed_question import changed_questions
from refcell.grading.code_digest import checker_digest
from refcell.grading.result import Inputs, PartResult, Result
from refcell.grading.run import Answer, Run
from refcell.notebook.saved.reading import Unreadable
from refcell.ordinary.choose import Chosen, choose_notebooks
from refcell.ordinary.edited_files import note_edited_files
from refcell.ordinary.execution import execute_all, not_executed, own_files, starting_files
from refcell.ordinary.options import Options
from refcell.ordinary.plan import OrdinaryPlan
from refcell.ordinary.record import record_run
from refcell.ordinary.restore import restore
from refcell.sandbox.launcher import Launcher
from refcell.wording.message import Message, message


def run_submission(
    options: Options,
    folder: Path,
    inputs: Inputs,
    kernels: Launcher,
    unsound: Callable[[], Container[str]],
) -> Run:
    """Repairs and executes a student's notebooks, and returns a Run with each test's verdict.

    `unsound()` returns the names of the tests that even the instructor's solutions fail. It is
    called only if the student fails a test.
    """
    plan = options.plan
    try:
        chosen = choose_notebooks(plan, folder)
    except Unreadable as unreadable:
        return failed_run(options, inputs, unreadable.failures)
    if why := options.why_only_nbgrader:
        raise RefcellError(
            f"refcell cannot run {plan.name}, since {why}. nbgrader can, but it does not confine "
            "students' code, which could then read the solutions and change your files. If you "
            "accept that risk, put `unconfined = true` at the top of refcell.toml, and run "
            f"`nbgrader autograde {plan.name}`. refcell's other commands then use those grades."
        )
    executions = execute_all(chosen, options, kernels)
    if any(it.stopped or it.interrupted or not it.finished for it in executions):
        inputs = inputs.model_copy(update={"limits": plan.limits.model_dump()})
    run = record_run(inputs, chosen, executions, options)
    own = {name: path for name, path in own_files(chosen, options).items() if name in options.files}
    note_edited_files(run, own, starting_files(chosen, options), plan.releases.file_versions)
    for part, answer in run.answers.items():
        if answer.verdict and answer.verdict.status is Status.WRONG and part in unsound():
            answer.reviews.append(message("review.solution-fails", part=part))
    return run


def unsound_tests(options: Options, kernels: Launcher) -> dict[str, str]:
    """Runs the instructor's own solutions, and maps each test that they fail to its error message.

    Returns {} without running them if a released answer cell is now missing from source/.
    """
    plan, notebooks = options.plan, []
    if any(it.is_answer and name not in plan.solutions for name, it in plan.cells.items()):
        return {}
    for given in plan.notebooks:
        notebooks.append(
            restore(given, [plan.solutions.get(it.name, it.released) for it in given.cells])
        )
    chosen = Chosen(notebooks)
    inputs, executions = Inputs(files="", release=""), execute_all(chosen, options, kernels)
    return {
        part: answer.verdict.message
        for part, answer in record_run(inputs, chosen, executions, options).answers.items()
        if answer.verdict and answer.verdict.status is Status.WRONG
    }


def failed_run(options: Options, inputs: Inputs, failures: list[Message]) -> Run:
    """Builds the grading record (a Run) for a submission whose notebooks cannot be read. It holds
    the blank released notebooks, so that a marker has somewhere to enter marks.
    """
    plan = options.plan
    chosen = Chosen([restore(given, []) for given in plan.notebooks])
    blank = record_run(inputs, chosen, list(map(not_executed, chosen.notebooks)), options)
    inputs = inputs.model_copy(update={"limits": plan.limits.model_dump()})
    return Run(inputs=inputs, failures=failures, cells=blank.cells, asked=blank.asked)


def judge_run(plan: OrdinaryPlan, run: Run) -> Result:
    """Builds a Result from the run's verdicts, adding model answers and reasons for review."""
    parts, reviews = {}, list(run.reviews)
    today = {name: part.wording for name, part in plan.parts.items()}
    changed = changed_questions(run.asked or plan.releases.first_questions, today, {})
    for notebook in plan.notebooks:
        for name, part in notebook.parts.items():
            answer = run.answers.get(name) or Answer()
            parts[name] = PartResult(
                key=plan.outline.parts[name].key,
                checker=checker_digest(),
                verdict=answer.verdict,
                expected=plan.model_answer(notebook, part),
                work=answer.work,
                reviews=answer.reviews,
            )
            reviews += answer.reviews
            if answer.verdict and answer.verdict.credit < 1 and part.cell.points:
                reviews += [*answer.doubts, *run.doubts]
                if name in changed:
                    reviews.append(changed[name].review(name))
    return Result(
        inputs=run.inputs,
        outline=plan.outline.digest,
        checker=checker_digest(),
        failures=run.failures,
        worked_from=run.worked_from,
        changed_questions=changed,
        parts=parts,
        repairs=run.repairs,
        reviews=list(dict.fromkeys(reviews)),
    )
