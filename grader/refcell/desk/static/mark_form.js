// The form for one mark: the rubric's items, the points and the comment.
//
// It knows three marks. `saved` is the one that stands, `mark` is the one on screen, and `over` is
// the one that stood when the marker began. A save names `over`, so the server refuses it if
// somebody else has changed the mark since then.

import { CommentBox } from "./comment_box.js";
import { button, el, fill, keyCap, spans } from "./elements.js";
import { isSaveKey } from "./keyboard.js";
import { isSameMark, pointsOf, tickedPoints, withPoints } from "./marks.js";
import { drafts } from "./storage.js";
import { number } from "./words.js";

const signed = (points) => `${points < 0 ? "−" : "+"}${number(Math.abs(points))}`;

export class MarkForm {
  /** Whatever is typed is kept under `draftKey`. `automatic` points stand if none are typed. */
  constructor(question, saved, { draftKey, onSave, automatic = null, hasKeys = false, extra }) {
    Object.assign(this, { question, saved, draftKey, onSave, automatic, hasKeys });
    this.items = el("div.items", { role: "group", "aria-label": "Rubric" });
    this.points = el("input.points", {
      inputmode: "decimal",
      autocomplete: "off",
      oninput: () => this.readPoints(),
    });
    this.outOf = el("span");
    this.note = el("span.quiet");
    this.problem = el("p.problem", { role: "alert" });
    this.comment = new CommentBox(
      () => this.question.comments ?? [],
      (comment) => this.set({ comment }),
    );
    this.element = el(
      "div.mark-form",
      { onkeydown: (event) => this.onKey(event) },
      this.items,
      el("div.total", this.note, hasKeys && keyCap("p"), this.points, this.outOf),
      this.problem,
      el(
        "label.field",
        el("span", hasKeys && keyCap("c"), "Comment for the student"),
        this.comment.box,
      ),
      this.comment.offers,
      extra,
    );
    this.drawQuestion();
    this.load(drafts.get(draftKey) ?? { over: saved, mark: saved });
  }

  /** `badPoints` is text in the points box that is no possible mark. It stays until it is mended. */
  load({ over, mark, badPoints = null }) {
    Object.assign(this, { over, mark, badPoints });
    if (isSameMark(mark, this.saved)) this.over = this.saved;
    this.comment.setText(mark.comment);
    this.drawPoints();
    this.draw();
  }

  get isEdited() {
    return (
      this.badPoints != null ||
      !isSameMark(this.mark, this.over) ||
      this.mark.comment !== this.over.comment
    );
  }

  /** Takes in news of the rubric or of the saved mark, and leaves alone whatever is being typed. */
  update(question, saved) {
    const look = (each) => JSON.stringify([each.items, each.outOf]);
    const hasNewRubric = look(question) !== look(this.question);
    const hasNewMark = !isSameMark(saved, this.saved);
    Object.assign(this, { question, saved });
    if (hasNewRubric) this.drawQuestion();
    if (hasNewMark && !this.isEdited) this.load({ over: saved, mark: saved });
    else if (hasNewRubric && document.activeElement === this.points && this.isEdited)
      this.readPoints();
    else if (hasNewRubric) this.drawPoints();
    this.draw();
  }

  /** Forgets the draft and shows `saved`, which is by default the mark that stands. */
  reset(saved = this.saved) {
    drafts.drop(this.draftKey);
    this.saved = saved;
    this.load({ over: saved, mark: saved });
  }

  set(fields) {
    this.mark = { ...this.mark, ...fields };
    const { over, mark, badPoints } = this;
    if (this.isEdited) drafts.keep(this.draftKey, { over, mark, badPoints });
    else drafts.drop(this.draftKey);
    this.draw();
  }

  toggle(at) {
    const { id } = this.question.items[at];
    const ticks = this.mark.ticks ?? [];
    this.set({
      ticks: ticks.includes(id) ? ticks.filter((each) => each !== id) : [...ticks, id],
      points: null,
    });
    this.drawPoints();
  }

  /** Gives all the points, or none. */
  giveAll(isAll) {
    const { items, outOf } = this.question;
    const ticks = items.filter((item) => isAll && item.points > 0).map((item) => item.id);
    this.badPoints = null;
    this.set(
      items.length
        ? { ticks, adjustment: 0, points: null }
        : withPoints(this.mark, isAll ? outOf : 0),
    );
    this.drawPoints();
  }

  typePoints(text) {
    this.points.focus();
    if (text == null) return this.points.select();
    this.points.value = text;
    this.readPoints();
  }

  /** Points that are typed beside ticks adjust them, so the mark still follows the rubric. */
  readPoints() {
    const text = this.points.value.trim().replace(",", ".");
    const points = text ? Number(text) : null;
    const { ticks } = this.mark;
    const isPossible = /^\d*\.?\d*$/.test(text) && points <= this.question.outOf;
    this.badPoints = isPossible ? null : this.points.value;
    if (!isPossible) this.set({});
    else if (!ticks?.length) this.set(withPoints(this.mark, points));
    else this.set({ adjustment: points == null ? 0 : points - tickedPoints(ticks, this.question) });
  }

  /** Enter starts a new line in the comment. In a box of one line, it saves. */
  onKey(event) {
    const isEnterOnLine =
      event.key === "Enter" && event.target.matches("input:not([type=checkbox])");
    if (event.isComposing || !(isSaveKey(event) || isEnterOnLine)) return;
    event.preventDefault();
    if (!event.repeat) this.onSave();
  }

  /** Returns the mark to save. If the points are impossible, it selects them and returns null. */
  value() {
    if (this.badPoints != null) {
      this.typePoints();
      return null;
    }
    const offered = this.question.items.map((item) => item.id);
    return { ...this.mark, offered, comment: this.mark.comment.trim() };
  }

  drawQuestion() {
    const { question, saved, automatic } = this;
    this.boxes = question.items.map((item, at) =>
      el("input", { type: "checkbox", onchange: () => this.toggle(at) }),
    );
    fill(
      this.items,
      question.items.map((item, at) => {
        const isNew = saved.ticks && !saved.offered.includes(item.id);
        return el(
          "label.item",
          this.boxes[at],
          this.hasKeys && at < 9 && keyCap(String(at + 1)),
          el(
            "span",
            spans(item.text),
            isNew && [" ", el("i.tag.to-review", "new since this mark")],
          ),
          el("b", signed(item.points)),
        );
      }),
    );
    fill(this.outOf, `/ ${number(question.outOf)}`);
    this.points.setAttribute("aria-label", `Points, out of ${number(question.outOf)}`);
    this.points.placeholder = number(automatic);
  }

  drawPoints() {
    const points = pointsOf(this.mark, this.question);
    this.points.value = this.badPoints ?? (points == null ? "" : number(points));
  }

  draw() {
    const { question, mark, saved, badPoints } = this;
    const isUnsaved = badPoints != null || !isSameMark(mark, saved);
    this.boxes.forEach((box, at) => (box.checked = !!mark.ticks?.includes(question.items[at].id)));
    this.element.toggleAttribute("data-unsaved", isUnsaved);
    this.points.setAttribute("aria-invalid", badPoints != null);
    fill(
      this.note,
      badPoints == null &&
        mark.ticks &&
        mark.adjustment !== 0 &&
        `Adjusted by ${signed(mark.adjustment)}. `,
      isUnsaved && button("Discard changes", () => this.reset(), { style: ".plain" }),
    );
    const isOvertaken = isUnsaved && !isSameMark(this.over, saved);
    const problem =
      badPoints != null
        ? `Give a number from 0 to ${number(question.outOf)}.`
        : isOvertaken
          ? `Since you began this, the saved mark has become ${number(pointsOf(saved, question) ?? this.automatic)}.`
          : "";
    if (this.problem.textContent !== problem) fill(this.problem, problem);
  }
}
