"""Writes down what an execution showed: the evidence, the outputs and what went wrong."""

import json
import re
from collections.abc import Iterable, Iterator

from refcell.answers.capture import same_answer
from refcell.files import digest
from refcell.grading import sanitise
from refcell.grading.choose import Candidate
from refcell.grading.plan import GradingPlan
from refcell.grading.recognise import Recogniser
from refcell.grading.repair import Placed, Repaired, repair
from refcell.grading.result import Inputs
from refcell.grading.run import Answer, Run, ShownCell
from refcell.grading.saved_notebook import SavedCell, encodable
from refcell.notebook.record import Record, last_answers
from refcell.notebook.template import Role
from refcell.sandbox.execute import Execution, KernelMessage
from refcell.wording.message import Message, message

# Errors that come of where the notebook is run, more than of what it says.
_SURROUNDINGS = re.compile(r"\b(ModuleNotFound|Import|FileNotFound|Permission|OS|URL|EOF)Error")
_REMARK = re.compile(r"^([ \t]*+[^#\n]++)#.*", re.MULTILINE)  # beside code, so about that code
# A run of words, or of letters in a script that has no spaces.
_PROSE = re.compile(r"(?:\b[^\W\d_]{1,30}[,.]? ){6}|[^\x00-\x7f]{10}")
# What a kernel may say that it let pass. Each has a repair of the same name.
_ALLOWANCES = ("colab", "install", "path", "folder")
_LONGEST_ERROR = 187


def failed_run(plan: GradingPlan, inputs: Inputs, failures: list[Message]) -> Run:
    """The run of a submission that has no usable notebook.

    It holds the blank notebook, so that a marker has somewhere to enter marks.
    """
    blank = repair([], Recogniser(plan.released, plan.released_cells))
    cells = [_shown(placed, [], styled=True) for placed in blank.cells]
    return Run(inputs=_with_limits(inputs, plan), failures=failures, cells=cells)


def _with_limits(inputs: Inputs, plan: GradingPlan) -> Inputs:
    return inputs.model_copy(update={"limits": plan.limits.model_dump()})


def record_run(plan: GradingPlan, inputs: Inputs, chosen: Candidate, execution: Execution) -> Run:
    """`execution` is of the chosen notebook's cells, followed by one more check of each part."""
    placed, messages = chosen.repaired.cells, execution.messages
    checked = list(_records(messages[: len(placed)]))
    final = list(_records(messages[len(placed) :]))
    saved = [record for cell in chosen.saved for record in cell.records]
    size = sum(len(each.cell.source) for each in placed)
    size += sum(sanitise.marked_up_size(content) for cell in messages for _, content in cell)
    run = Run(
        inputs=inputs,
        student=next((record.student for record in reversed(checked + final)), ""),
        cells=[
            _shown(*pair, size <= sanitise.MOST_STYLED)
            for pair in zip(placed, messages, strict=False)
        ],
        repairs=chosen.repaired.repairs,
        reviews=chosen.reviews,
        doubts=chosen.doubts,
    )
    run.quantities = plan.released.quantities(run.student)
    problems = _note_failures(run, placed, execution, saved)
    if execution.stopped or not execution.finished:
        run.inputs = _with_limits(inputs, plan)
    if not execution.finished:
        run.reviews.append(message("review.out-of-time", limit=plan.limits.notebook_seconds))
    if checked + final:
        run.repairs += _allowances(messages)
    else:
        run.reviews.append(
            message("review.setup-failed-in-cell", problem=problems[""])
            if "" in problems
            else message("review.setup-failed")
        )
        saved = []  # or every part would repeat it
    if any(record.student != run.student for record in saved + checked):
        run.doubts.append(message("review.id-changed"))
    if any(record.draw != plan.released.draw_digest for record in saved):
        run.doubts.append(message("review.other-data"))
    _collect_answers(
        run, plan, chosen.repaired, problems, *map(last_answers, (checked, final, saved))
    )
    return run


def _records(cells: Iterable[list[KernelMessage]]) -> Iterator[Record]:
    for kind, content in (each for cell in cells for each in cell):
        if kind == "record" and (record := Record.decode(content)):
            yield record


def _allowances(cells: list[list[KernelMessage]]) -> list[Message]:
    made = [content for cell in cells for kind, content in cell if kind == "allowance"]
    return [message(f"repair.{name}") for name in _ALLOWANCES if name in made]


def _shown(placed: Placed, messages: list[KernelMessage], styled: bool) -> ShownCell:
    cell: SavedCell = placed.cell
    outputs: list[str] = []
    for kind, content in messages:
        if kind == "clear_output":
            outputs.clear()
        elif kind == "cut":
            outputs.append(sanitise.plain_html(str(message("cell.output-cut"))))
        elif html := sanitise.output_html(kind, content, styled):
            outputs.append(encodable(html))
    style = sanitise.code_html if cell.is_code else sanitise.markdown_html
    html = style(cell.source) if styled else sanitise.plain_html(cell.source)
    return ShownCell(
        template=placed.template.name if placed.template else "",
        is_code=cell.is_code,
        source=cell.source,
        html=html + "".join(map(sanitise.image_html, cell.images)),
        outputs=outputs,
    )


def _note_failures(
    run: Run, placed: list[Placed], execution: Execution, saved: list[Record]
) -> dict[str, Message]:
    """Adds to `run` the repairs and doubts for cells that failed.

    Returns what the first such cell did under each part, with "" for the cells before any part.
    """
    problems: dict[str, Message] = {}
    for number, each in enumerate(placed):
        problem = execution.stopped.get(number) or _error_in(execution.messages[number])
        if not problem:
            continue
        problems.setdefault(each.section, problem)
        cell = message("cell.outside-parts")
        if each.section:
            cell = message("cell.under-part", part=each.section)
        if number in execution.stopped:
            run.repairs.append(message("repair.cell-left-out", cell=cell, problem=problem))
            left_out = message("cell.left-out", problem=problem)
            run.cells[number].outputs.append(sanitise.plain_html(str(left_out)))
        if each.template and each.template.role is Role.ID:
            used = message("repair.id-cell-failed", problem=problem, student=run.student)
            run.repairs.append(used)
            if not any(record.student == run.student for record in saved):
                run.doubts.append(message("review.id-cell-failed"))
        elif each.cell.ran_cleanly:
            run.doubts.append(message("review.worked-for-student", cell=cell, problem=problem))
        elif _SURROUNDINGS.search(problem.values.get("error", "")):
            run.doubts.append(message("review.grader-lacks", cell=cell, problem=problem))
    return problems


def _error_in(messages: list[KernelMessage]) -> Message | None:
    raised = next((content for kind, content in messages if kind == "error"), None)
    if not isinstance(raised, dict):
        return None
    error = f"{raised.get('ename')}: {raised.get('evalue')}"
    return message("cell.raised", error=encodable(error[:_LONGEST_ERROR]))


def _collect_answers(
    run: Run,
    plan: GradingPlan,
    repaired: Repaired,
    problems: dict[str, Message],
    checked: dict[str, Record],
    final: dict[str, Record],
    saved: dict[str, Record],
) -> None:
    """Fills in `run.answers` from each part's record at its check, at the end, and as saved."""
    prose = _loose_prose(repaired)
    for part, question in plan.released.questions.items():
        work = repaired.work_on(part)
        if question.written and not work and prose:
            work = prose  # so that a person decides
            run.repairs.append(message("repair.text-elsewhere", part=part))
        answer = Answer(work=work and digest([work.encode()]), problem=problems.get(part))
        answer.absent = not work and {part, f"prompt-{part}"} <= repaired.restored
        first = checked.get(part) or final.get(part)
        if first and part not in checked:
            run.repairs.append(message("repair.checked-again", part=part))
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
