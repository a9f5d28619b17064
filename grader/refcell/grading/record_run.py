"""Writes down what an execution showed: the evidence, the outputs and what went wrong."""

import json
import re
from collections.abc import Iterable, Iterator

from refcell.answers.capture import same_answer
from refcell.files import digest
from refcell.grading import sanitise
from refcell.grading.choose import Candidate
from refcell.grading.intake import SavedCell
from refcell.grading.plan import GradingPlan
from refcell.grading.recognise import Recogniser
from refcell.grading.repair import Placed, Repaired, repair
from refcell.grading.run import Answer, Run, Shown
from refcell.notebook.record import Record, last_answers
from refcell.notebook.template import Role
from refcell.sandbox.execute import Execution, KernelMessage

# Errors that come of where the notebook is run, more than of what it says.
_SURROUNDINGS = re.compile(r"\b(ModuleNotFound|Import|FileNotFound|Permission|OS|URL|EOF)Error")
_REMARK = re.compile(r"^([ \t]*+[^#\n]++)#.*", re.MULTILINE)  # beside code, so about that code
# A run of words, or of letters in a script that has no spaces.
_PROSE = re.compile(r"(?:\b[^\W\d_]{1,30}[,.]? ){6}|[^\x00-\x7f]{10}")
_ALLOWANCES = {
    "colab": "A call to Colab's Drive, upload or download was skipped.",
    "install": "A command that installs packages was skipped.",
    "path": "A path on the student's own computer was pointed at the assignment's folder.",
    "folder": "A change to a folder on the student's own computer was skipped.",
}


def failed_run(plan: GradingPlan, stamp: str, cause: str) -> Run:
    """With the blank notebook, so that a marker has somewhere to enter marks."""
    blank = repair([], Recogniser(plan.released, plan.released_slots))
    cells = [_shown(placed, [], styled=True) for placed in blank.cells]
    limits = plan.course.settings.limits.model_dump()
    return Run(stamp=stamp, failure=_safe(cause), cells=cells, limits=limits)


def describe_run(plan: GradingPlan, stamp: str, chosen: Candidate, execution: Execution) -> Run:
    placed, messages = chosen.repaired.cells, execution.messages
    checked = list(_records(messages[: len(placed)]))
    final = list(_records(messages[len(placed) :]))
    saved = [record for cell in chosen.saved for record in cell.records]
    size = sum(len(each.cell.source) for each in placed)
    size += sum(sanitise.marked_up_size(content) for cell in messages for _, content in cell)
    run = Run(
        stamp=stamp,
        student=next((record.student for record in reversed(checked + final)), ""),
        cells=[
            _shown(*pair, size <= sanitise.MOST_STYLED)
            for pair in zip(placed, messages, strict=False)
        ],
        repairs=[*map(_safe, chosen.repaired.repairs)],
        reviews=[*map(_safe, chosen.reviews)],
        doubts=[*map(_safe, chosen.doubts)],
    )
    run.quantities = plan.released.quantities(run.student)
    errors = _note_failures(run, placed, execution, saved)
    if execution.stopped or not execution.finished:
        run.limits = plan.course.settings.limits.model_dump()
    if not execution.finished:
        seconds = plan.course.settings.limits.notebook_seconds
        run.reviews.append(f"The notebook did not finish within {seconds:g} seconds.")
    if checked + final:
        run.repairs += _allowances(messages)
    else:
        cause = f" A cell {errors['']}." if "" in errors else ""
        run.reviews.append(f"The set-up cell failed, so no answer could be recorded.{cause}")
        saved = []  # or every part would repeat it
    if any(record.student != run.student for record in saved + checked):
        run.doubts.append("Some answers were checked under another student id than the last one.")
    if any(record.draw != plan.released.draw_digest for record in saved):
        run.doubts.append("The notebook was done with other data than those of the release.")
    _collect_answers(
        run, plan, chosen.repaired, errors, *map(last_answers, (checked, final, saved))
    )
    return run


def _records(cells: Iterable[list[KernelMessage]]) -> Iterator[Record]:
    for kind, content in (message for cell in cells for message in cell):
        if kind == "record" and (record := Record.decode(content)):
            yield record


def _allowances(cells: list[list[KernelMessage]]) -> list[str]:
    made = [content for cell in cells for kind, content in cell if kind == "allowance"]
    return [note for name, note in _ALLOWANCES.items() if name in made]


def _safe(text: str) -> str:
    """JSON can spell half a character, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _shown(placed: Placed, messages: list[KernelMessage], styled: bool) -> Shown:
    cell: SavedCell = placed.cell
    outputs: list[str] = []
    for kind, content in messages:
        if kind == "clear_output":
            outputs.clear()
        elif kind == "cut":
            outputs.append(sanitise.plain_html("[The rest of this output was over the limit.]"))
        elif html := sanitise.output_html(kind, content, styled):
            outputs.append(_safe(html))
    style = sanitise.code_html if cell.is_code else sanitise.markdown_html
    html = style(cell.source) if styled else sanitise.plain_html(cell.source)
    return Shown(
        slot=placed.slot.name if placed.slot else "",
        is_code=cell.is_code,
        source=cell.source,
        html=html + "".join(map(sanitise.image_html, cell.images)),
        outputs=outputs,
    )


def _note_failures(
    run: Run, placed: list[Placed], execution: Execution, saved: list[Record]
) -> dict[str, str]:
    """Records the cells that failed, and returns the first failure under each part."""
    errors: dict[str, str] = {}
    for number, each in enumerate(placed):
        where = f"A cell under `{each.section}`" if each.section else "A cell"
        raised = [c for kind, c in execution.messages[number] if kind == "error"]
        if number in execution.stopped:
            problem = str(execution.stopped[number])
            run.repairs.append(f"{where} {problem}; the notebook was run again without it.")
            run.cells[number].outputs.append(sanitise.plain_html(f"[This cell {problem}.]"))
        elif raised and isinstance(raised[0], dict):
            error = f"{raised[0].get('ename')}: {raised[0].get('evalue')}"
            problem = _safe(f"stopped with {error}")[:200]
        else:
            continue
        errors.setdefault(each.section, problem)
        if each.slot and each.slot.role is Role.ID:
            run.repairs.append(f"The student id cell {problem}; `{run.student}` was used.")
            if not any(record.student == run.student for record in saved):
                run.doubts.append("The student id cell failed, so the id may not be the one meant.")
        elif each.cell.ran_cleanly:
            run.doubts.append(f"{where} worked for the student, but here it {problem}.")
        elif _SURROUNDINGS.search(problem):
            run.doubts.append(f"{where} needs something that the grader lacks: it {problem}.")
    return errors


def _collect_answers(
    run: Run,
    plan: GradingPlan,
    repaired: Repaired,
    errors: dict[str, str],
    checked: dict[str, Record],
    final: dict[str, Record],
    saved: dict[str, Record],
) -> None:
    prose = _loose_prose(repaired)
    for part, question in plan.released.questions.items():
        work = repaired.work_on(part)
        if question.written and not work and prose:
            work = prose  # so that a person decides
            run.repairs.append(f"`{part}` is empty, but text elsewhere may be meant for it.")
        answer = Answer(work=work and digest([work.encode()]), error=errors.get(part, ""))
        answer.absent = not work and {part, f"prompt-{part}"} <= repaired.restored
        first = checked.get(part) or final.get(part)
        if first and part not in checked:
            run.repairs.append(f"`{part}` was answered after its check, so it was checked again.")
        answer.evidence = json.dumps(first.evidence) if first else None
        for name, other in (("final", final.get(part)), ("saved", saved.get(part))):
            if other and not (first and _same(first, other)):
                setattr(answer, name, json.dumps(other.evidence))
        run.answers[part] = answer


def _loose_prose(repaired: Repaired) -> str:
    """The student's text cells, and code with a run of words, as in a comment or a string."""
    found = []
    for each in repaired.cells:
        text = _REMARK.sub(r"\1", each.cell.source)
        if not each.untouched and (not each.cell.is_code or _PROSE.search(text)):
            found.append(each.cell.source)
    return "\n".join(found)


def _same(one: Record, other: Record) -> bool:
    return one.evidence == other.evidence or same_answer(one.evidence, other.evidence)
