"""The graded notebook: a Run's cells with the questions and verdicts in place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from refcell.answers.verdict import Status, Verdict
from refcell.grading.plan import GradingPlan
from refcell.grading.result import Result
from refcell.grading.run import Run, Shown
from refcell.grading.sanitise import markdown_html
from refcell.notebook.display import Notice, verdict_notice
from refcell.notebook.template import Role, TemplateCell, cell_json, heading, notebook_json
from refcell.reports.templating import TEMPLATES

# A learner's labels invite another try, which a graded answer does not get.
_FINAL_LABELS = {Status.WRONG: "Wrong", Status.UNATTEMPTED: "No answer"}
_LEFT_OUT = (Role.ASK, Role.CLOSING, Role.READY)


@dataclass(frozen=True)
class MarkedCell:
    shown: Shown
    slot: TemplateCell | None


def student_notice(verdict: Verdict) -> Notice:
    if verdict.status is Status.FAULT:  # its message may quote the reference solution
        return Notice("Marked by hand", "The checker could not judge this part.")
    notice = verdict_notice(verdict)
    return replace(notice, label=_FINAL_LABELS.get(verdict.status, notice.label))


def marked_cells(plan: GradingPlan, run: Run, result: Result) -> Iterator[MarkedCell]:
    """What both the marker and the student see."""
    numbers = {part: number for number, part in enumerate(plan.released.questions, 1)}
    released = {slot.name: slot for slot in plan.released_slots}
    for shown in run.cells:
        given, slot = released.get(shown.slot), plan.slots.get(shown.slot)
        if given and given.role in _LEFT_OUT:
            continue
        if given and given.role is Role.PROMPT:
            question = (plan.paper if slot else plan.released).questions[given.part]
            wording = question.wording(run.quantities) if slot else "*This part was not marked.*"
            text = f"{heading(numbers[given.part], question)}\n\n{wording}"
            shown = shown.model_copy(update={"html": markdown_html(text)})
        elif slot and slot.role is Role.CHECK and (verdict := result.parts[slot.part].verdict):
            shown = shown.model_copy(update={"outputs": [student_notice(verdict).html()]})
        yield MarkedCell(shown, slot)


def formgrader_notebook(plan: GradingPlan, run: Run, result: Result) -> dict[str, Any]:
    """The marked cells, with notes that only the marker sees."""
    notes = TEMPLATES.get_template("marker.html").module
    cells = [_text("notes", notes.opening(result))]  # type: ignore[attr-defined]
    for number, each in enumerate(marked_cells(plan, run, result)):
        shown, slot = each.shown, each.slot
        metadata = slot.metadata if slot else {}
        if shown.is_code:
            cell = cell_json(str(number), True, shown.source, metadata)
            cells.append(cell | {"outputs": [_output(html) for html in shown.outputs]})
        else:
            cells.append(_text(str(number), shown.html) | {"metadata": metadata})
        if slot and slot.role in (Role.CHECK, Role.WRITTEN):
            rubric = map(markdown_html, plan.exercise_set.exercises[slot.part].rubric)
            expected = markdown_html(result.parts[slot.part].expected)
            cells.append(_text(slot.name, notes.key(expected, list(rubric))))  # type: ignore[attr-defined]
    return notebook_json(cells)


def _sealed(html: str) -> str:
    """Formgrader runs Markdown and MathJax over a cell. Both pass over one such line of HTML."""
    line = html.replace("\r", "").replace("\n", "&#10;")
    return f'<div class="tex2jax_ignore mathjax_ignore">{line}</div>'


def _text(name: str, html: str) -> dict[str, Any]:
    return cell_json(name, False, _sealed(str(html)), {})


def _output(html: str) -> dict[str, Any]:
    return {"output_type": "display_data", "metadata": {}, "data": {"text/html": _sealed(html)}}
