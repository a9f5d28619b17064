"""Grades one submission. Start reading this package here."""

from pathlib import Path

from refcell.grading.code_digest import checker_digest
from refcell.grading.execution import run_submission
from refcell.grading.judging import Judge
from refcell.grading.plan import GradingPlan
from refcell.grading.regrading import doubts_that_stand, verdict_that_stands
from refcell.grading.result import Inputs, Result
from refcell.grading.run import Run
from refcell.grading.submitted_files import files_digest
from refcell.sandbox.launcher import Launcher


def grade_submission(
    plan: GradingPlan,
    folder: Path,
    kernels: Launcher,
    *,
    student: str = "",
    earlier: Result | None = None,
    files: str | None = None,
) -> tuple[Run, Result]:
    """Executes the notebook in `folder` and judges it. Nothing is written outside the sandbox.

    `student` is the id to draw numbers for if the notebook has lost its own. `earlier` is the
    student's last result, if there is one. `files` is the folder's `files_digest`, if it is known.
    """
    inputs = Inputs(files=files or files_digest(folder, plan.limits), release=plan.outline.release)
    run = run_submission(plan, folder, student, inputs, kernels)
    return run, judge_run(plan, run, earlier)


def judge_run(
    plan: GradingPlan, run: Run, earlier: Result | None = None, *, same_run: bool = False
) -> Result:
    """Judges a run's evidence, with no kernel.

    `same_run` says that `earlier` was judged from this very run. Parts whose key and checker are
    unchanged are then not judged again.
    """
    judge, checker, parts = Judge(plan, run), checker_digest(), {}
    known = earlier.parts if earlier and same_run and earlier.checker == checker else {}
    for part, outline in plan.outline.parts.items():
        if part in known and known[part].key == outline.key:
            parts[part] = known[part]
        else:
            parts[part] = verdict_that_stands(part, judge.part(part), run, earlier)
    reviews = list(run.reviews)
    for each in parts.values():
        reviews += filter(None, [*each.reviews, each.fall])
    lost = [part for part, each in parts.items() if each.verdict and each.verdict.credit < 1]
    for part in lost:
        reviews += doubts_that_stand(part, parts[part], run, earlier)
    if lost:
        reviews += run.doubts
    # A new version that finds more ids in the same files reopens no grade.
    ids_from = earlier if earlier and earlier.inputs == run.inputs and not earlier.failures else run
    return Result(
        inputs=run.inputs,
        outline=plan.outline.digest,
        checker=checker,
        failures=run.failures,
        student=run.student,
        former_ids=ids_from.former_ids,
        parts=parts,
        repairs=run.repairs,
        reviews=list(dict.fromkeys(reviews)),
    )
