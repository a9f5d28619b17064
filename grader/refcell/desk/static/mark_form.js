// The form for one mark: the rubric's items, the points and the comment.

const NO_MARK = { ticks: null, offered: [], adjustment: 0, points: null, comment: "" };

/** What a mark comes to, for showing. The server works out the points that count. */
function pointsOf(mark, question) {
  if (!mark.ticks) return mark.points;
  return Math.min(question.outOf, Math.max(0, tickedPoints(mark.ticks, question) + mark.adjustment));
}

function tickedPoints(ticks, question) {
  return question.items.filter((item) => ticks.includes(item.id)).reduce((sum, item) => sum + item.points, 0);
}

function isSameMark(one, other) {
  const essence = (mark) => JSON.stringify([mark.ticks?.toSorted(), number(mark.adjustment), mark.points, mark.comment.trim()]);
  return essence(one) === essence(other);
}

function changesFor(part, members, mark, reason = "") {
  return members.map((each) => ({ student: each.student, part, answer: each.answer, was: each.mark, mark, reason }));
}

class MarkForm {
  /** `automatic` are the points that stand if none are typed. `onLeave` takes the focus back. */
  constructor(question, mark, { automatic = null, hasKeys = false, draft, onChange, onSave, onLeave, extra } = {}) {
    Object.assign(this, { question, saved: mark, mark: structuredClone(draft ?? mark), automatic, onChange, onSave, chosen: -1 });
    const keys = { onkeydown: (event) => this.onKey(event, onLeave) };
    this.boxes = question.items.map((item, at) => el("input", { type: "checkbox", onchange: () => this.toggle(at) }));
    this.points = el("input.points", { ...keys, inputmode: "decimal", autocomplete: "off", "aria-label": `Points, out of ${number(question.outOf)}`,
      placeholder: automatic == null ? "–" : number(automatic), oninput: () => this.readPoints() });
    this.comment = el("textarea", { ...keys, rows: 2, maxlength: 20000, dir: "auto", oninput: () => this.setComment(this.comment.value) }, this.mark.comment);
    this.note = el("span.quiet");
    this.offers = el("div.offers", { role: "group", "aria-label": "Earlier comments" });
    const items = question.items.map((item, at) => el("label.item", this.boxes[at], hasKeys && at < 9 && keyCap(String(at + 1)),
      el("span", spans(item.text), mark.ticks && !mark.offered.includes(item.id) && [" ", el("i.tag.to-review", "new since this mark")]), el("b", `${item.points < 0 ? "−" : "+"}${number(Math.abs(item.points))}`)));
    this.element = el("div.mark-form",
      items.length > 0 && el("div.items", { role: "group", "aria-label": "Rubric" }, items),
      el("div.total", this.note, hasKeys && keyCap("p"), this.points, el("span", `/ ${number(question.outOf)}`)),
      el("label.field", el("span", hasKeys && keyCap("c"), "Comment for the student"), this.comment),
      this.offers, extra);
    this.draw();
  }

  toggle(at) {
    const item = this.question.items[at], ticks = this.mark.ticks ?? [];
    if (item) this.setTicks(ticks.includes(item.id) ? ticks.filter((id) => id !== item.id) : [...ticks, item.id], this.mark.adjustment);
  }

  setTicks(ticks, adjustment = 0) {
    this.set({ ticks, adjustment, points: null });
  }

  set(fields) {
    Object.assign(this.mark, fields);
    this.draw();
    this.onChange?.(this.mark);
  }

  setComment(comment) {
    this.chosen = -1;
    this.set({ comment });
  }

  /** Points typed beside ticks adjust them, so the mark still follows the rubric. */
  readPoints() {
    const text = this.points.value.trim().replace(",", "."), points = text === "" ? null : Number(text);
    const isValid = points == null || (points >= 0 && points <= this.question.outOf);
    this.points.setCustomValidity(isValid ? "" : `Give a number from 0 to ${number(this.question.outOf)}.`);
    if (!isValid) return;
    const ticks = this.mark.ticks?.length ? this.mark.ticks : null;
    if (ticks) this.setTicks(ticks, points == null ? 0 : points - tickedPoints(ticks, this.question));
    else this.set({ ticks, adjustment: 0, points });
  }

  draw() {
    const { ticks, adjustment } = this.mark, points = pointsOf(this.mark, this.question);
    this.boxes.forEach((box, at) => (box.checked = !!ticks?.includes(this.question.items[at].id)));
    if (document.activeElement !== this.points) {
      this.points.value = points == null ? "" : number(points);
      this.points.setCustomValidity("");
    }
    fill(this.note, ticks && adjustment !== 0 && `Adjusted by ${adjustment > 0 ? "+" : "−"}${number(Math.abs(adjustment))}. `,
      !isSameMark(this.mark, this.saved) && "Not saved yet");
    fill(this.offers, this.offered().map((text, at) =>
      el("button.offer", { type: "button", title: text, "aria-pressed": String(at === this.chosen), onclick: () => this.useOffer(at, true) }, text)));
  }

  /** The earlier comments that have every word typed so far. */
  offered() {
    if (this.chosen < 0) {
      const words = this.mark.comment.toLowerCase().split(/\s+/);
      const fits = (text) => text !== this.mark.comment && words.every((word) => text.toLowerCase().includes(word));
      this.matches = (this.question.comments ?? []).filter(fits).slice(0, 4);
    }
    return this.matches;
  }

  useOffer(at, byClick) {
    this.chosen = at;
    this.set({ comment: (this.comment.value = this.matches[at]) });
    if (byClick) this.comment.focus();
  }

  onKey(event, onLeave) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], count = this.matches.length;
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.repeat || this.onSave();
    else if (event.key === "Escape" && onLeave) onLeave();
    else if (event.target === this.comment && step && count && (step > 0 || this.chosen >= 0)) this.useOffer((this.chosen + step + count) % count);
    else return;
    event.preventDefault();
  }

  typePoints(text) {
    this.points.focus();
    if (text == null) return this.points.select();
    this.points.value = text;
    this.readPoints();
  }

  /** The mark, or null once the marker has been told what is wrong with it. */
  value() {
    const offered = this.question.items.map((item) => item.id);
    return this.points.reportValidity() ? { ...this.mark, offered, comment: this.mark.comment.trim() } : null;
  }
}
