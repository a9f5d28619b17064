// One part on a student's page: its points, and a form that changes them.

import { answerContent, earlierCard, expectedCard, questionText } from "./answer.js";
import { clearBox, keptBox } from "./boxes.js";
import { button, el, fill } from "./elements.js";
import { toast } from "./frame.js";
import { MarkForm } from "./mark_form.js";
import { changeFor, isMarked, pointsOf } from "./marks.js";
import { waiting } from "./outbox.js";
import { decide } from "./undo.js";
import { number, partTitle } from "./words.js";

/** Returns the part's mark, or the latest that is on its way to the server. */
function latestMark(part) {
  const changes = waiting().flatMap((request) => request.changes ?? []);
  return changes.findLast((change) => change.answer === part.answer)?.mark ?? part.mark;
}

export class PartRow {
  summary = el("summary");

  /** `onFirstMark` is called when a part that had no points is given some. */
  constructor(assignment, part, onFirstMark) {
    Object.assign(this, { assignment, part, onFirstMark });
    const onSave = () => this.save();
    this.reason = keptBox("input", `reason:${part.answer}`, { maxlength: 2000 });
    this.reason.addEventListener("input", () => this.reason.setCustomValidity(""));
    this.reasonField = el(
      "label.field",
      { hidden: true },
      "Reason, for the history only",
      this.reason,
    );
    const extra = [this.reasonField, button("Save", onSave, { style: ".primary" })];
    this.form = new MarkForm(part, latestMark(part), {
      draftKey: part.answer,
      automatic: part.automatic,
      onSave,
      extra,
    });
    const shown = el(
      "div.stack",
      questionText(part),
      el("div.answer", answerContent(part, assignment, part.student)),
      expectedCard(part, "Right answer for this student"),
      earlierCard(part),
    );
    this.element = el(
      "details",
      { open: this.form.isEdited },
      this.summary,
      el("div.part", shown, this.form.element),
    );
  }

  pointsFor(mark) {
    return pointsOf(mark, this.part) ?? this.part.automatic;
  }

  get hasPoints() {
    return this.part.points != null || this.pointsFor(this.form.saved) != null;
  }

  update(part) {
    this.part = part;
    this.form.update(part, latestMark(part));
    this.reasonField.hidden &&= !this.hasPoints;
    fill(
      this.summary,
      el("span", partTitle(part)),
      isMarked(part.mark) &&
        part.automatic != null &&
        el("span.tag", `overridden from ${number(part.automatic)}`),
      part.extraCredit && el("span.tag", `with ${number(part.extraCredit)} extra credit`),
      el("b", `${number(part.points)} / ${number(part.outOf)}`),
    );
  }

  /** Changing points that already stand takes a reason. Giving a first mark does not. */
  async save() {
    const { assignment, part, form, reason, hasPoints } = this;
    const mark = form.value();
    if (!mark) return;
    const needsReason = hasPoints && this.pointsFor(mark) !== this.pointsFor(form.over);
    this.reasonField.hidden &&= !needsReason;
    reason.setCustomValidity(
      needsReason && !reason.value.trim() ? "Say why the points change." : "",
    );
    if (!reason.reportValidity()) return;
    const points = `${number(this.pointsFor(mark))} of ${number(part.outOf)} on part ${part.number}`;
    const changes = [changeFor(part, part, form.over, mark, reason.value.trim())];
    const outcome = decide("save", { assignment, changes }, `your mark (${points})`);
    form.reset(mark);
    clearBox(reason);
    if (!hasPoints && this.hasPoints) this.onFirstMark();
    if ((await outcome).isSaved) toast(`Saved ${points}.`);
  }
}
