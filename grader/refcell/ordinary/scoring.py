"""Turns a test cell's output into a verdict. nbgrader's own rule gives the points."""

import re
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.utils import determine_grade, has_failed

from refcell.answers.verdict import Status, Verdict, diagnosis, partly
from refcell.notebook.known_errors import cause_of
from refcell.notebook.saved.findings import raised
from refcell.notebook.saved.reading import encodable
from refcell.ordinary.given import GivenCell
from refcell.sandbox.execute import KernelMessage, still_shown
from refcell.wording.message import Message, message

PASSED = Verdict(Status.RIGHT, (diagnosis("test.passed"),), 1)
# nbgrader gives full points for a result that is not a plain number. These look meant as less.
_NOT_FULL = re.compile(r"(?:np\.)?False_?|np\.\w+\((\d+\.?\d*)\)")


def verdict_on(
    test: GivenCell, messages: list[KernelMessage], ignore_pattern: Any
) -> tuple[Verdict, Message | None]:
    """Returns a test cell's verdict, and a reason for review if its score looks unintended."""
    cell = from_dict(
        {"cell_type": "code", "metadata": test.metadata, "outputs": _outputs(messages)}
    )
    if ignore_pattern.enabled:
        ignore_pattern.preprocess_cell(cell, {}, 0)
    deciding = next(filter(_decides, cell.outputs), None)
    if deciding is None:
        is_cut = any(kind == "cut" for kind, _ in messages)
        return PASSED, message("review.output-cut", part=test.name) if is_cut else None
    if deciding.output_type == "error":
        has_stopped = any(kind == "raised" for kind, _ in messages)
        review = None if has_stopped else message("review.error-shown", part=test.name)
        return failed(raised(deciding), deciding.ename), review
    if deciding.output_type == "stream":
        verdict = failed(message("cell.wrote-warning"), "A warning")
        if any(each.output_type == "error" for each in cell.outputs):
            return verdict, None
        text = encodable(deciding.text.strip().partition("\n")[0][-150:])
        return verdict, message("review.only-warned", part=test.name, detail=text)
    result = encodable(deciding.data["text/plain"][:40])
    try:
        points, _ = determine_grade(cell)
    except ValueError:
        review = message("review.over-maximum", part=test.name, detail=result, most=test.points)
        return Verdict(Status.FAULT, (diagnosis("test.over-maximum"),)), review
    if (odd := _NOT_FULL.fullmatch(result)) and float(odd[1] or 0) < test.points:
        return PASSED, message("review.result-not-a-number", part=test.name, detail=result)
    return worth(points, test.points), None


def worth(points: float, out_of: float) -> Verdict:
    """Returns the verdict for a test that ran to its end and gave `points` out of `out_of`."""
    if points >= out_of:
        return PASSED
    said = diagnosis("test.gave", points=points, out_of=out_of)
    return partly(points / out_of, Verdict(Status.WRONG, (said,)))


def failed(problem: Message, pattern: str) -> Verdict:
    """Returns the verdict for a failed test.

    `pattern` is a label, such as "KeyError", under which the class report groups failures.
    """
    cause = cause_of(problem.values.get("error", ""))
    said = diagnosis("test.failed", problem=problem), *filter(None, [cause])
    return Verdict(Status.WRONG, said, pattern=encodable(pattern[:60]))


def _decides(output: NotebookNode) -> bool:
    alone = from_dict({"cell_type": "code", "outputs": [output]})
    return output.output_type == "execute_result" or bool(has_failed(alone))


def _outputs(messages: list[KernelMessage]) -> list[dict[str, Any]]:
    """Converts the untrusted kernel messages that can affect a score into notebook outputs."""
    outputs: list[dict[str, Any]] = []
    for kind, content in still_shown(messages):
        match kind, content:
            case "error", {"ename": str(name), "evalue": str(value)}:
                outputs.append({"output_type": kind, "ename": name, "evalue": value})
            case "stream", {"name": "stderr", "text": str(text)}:
                outputs.append({"output_type": kind, "name": "stderr", "text": text})
            case "execute_result", {"data": {"text/plain": str(text)}}:
                outputs.append({"output_type": kind, "data": {"text/plain": text or " "}})
    return outputs
