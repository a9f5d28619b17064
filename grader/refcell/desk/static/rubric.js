// The dialog that edits a rubric. What is typed in it is kept until the server has accepted it.

import { button, el, fill, keyCap } from "./elements.js";
import { openForm, toast } from "./frame.js";
import { isSaveKey } from "./keyboard.js";
import { drafts, newId } from "./storage.js";
import { decide } from "./undo.js";
import { counted, number } from "./words.js";

/** `onSent` is given the outbox's promise. */
export function editRubric(assignment, question, onSent) {
  const key = `rubric:${assignment}:${question.part}`;
  const draft = drafts.get(key);
  const rows = [];
  const list = el("div.rubric-rows");
  const sum = el("p.quiet", { role: "status" });
  const items = () =>
    rows
      .filter((row) => row.text.value.trim())
      .map((row) => ({
        id: row.id,
        text: row.text.value.trim(),
        points: Number(row.points.value),
      }));

  function onChange() {
    drafts.keep(key, items());
    fill(sum, sumText(items(), question.outOf));
  }

  function addRow(item = { id: newId(), text: "", points: 1 }) {
    const place = rows.length + 1;
    const events = { oninput: onChange, onkeydown: (event) => onKey(event, row) };
    const row = {
      id: item.id,
      text: el("input", {
        ...events,
        value: item.text,
        maxlength: 1000,
        placeholder: "A new item",
        "aria-label": `Item ${place}`,
      }),
      points: el("input.points", {
        ...events,
        type: "number",
        step: "any",
        required: true,
        value: item.points,
        "aria-label": `Points for item ${place}`,
      }),
    };
    const remove = () => {
      rows.splice(rows.indexOf(row), 1);
      line.remove();
      onChange();
      (rows.at(-1) ?? addRow()).text.focus();
    };
    const line = el(
      "div",
      row.text,
      row.points,
      el(
        "button.plain",
        { type: "button", onclick: remove, "aria-label": `Remove item ${place}` },
        "Remove",
      ),
    );
    rows.push(row);
    list.append(line);
    row.text.focus();
    return row;
  }

  /** Enter goes on to the next item, so that a list can be typed straight through. */
  function onKey(event, row) {
    if (event.key !== "Enter" || event.isComposing || isSaveKey(event)) return;
    event.preventDefault();
    const next = rows[rows.indexOf(row) + 1];
    if (next) next.text.focus();
    else if (row.text.value.trim()) addRow();
  }

  async function submit() {
    const sent = { assignment, part: question.part, was: question.items, items: items() };
    const outcome = decide(
      "edit_rubric",
      sent,
      `your change to the rubric of part ${question.number}`,
    );
    onSent(outcome);
    const { reply, isSaved } = await outcome;
    if (!isSaved) return;
    drafts.drop(key);
    const hasNewItem = sent.items.some((item) => !sent.was.some((old) => old.id === item.id));
    toast(
      `The rubric is saved, and ${counted(reply.changed, "mark")} changed with it.`,
      hasNewItem && reply.done > 0 && " Press m to tick the new item for earlier answers.",
    );
  }

  const discard = () => {
    drafts.drop(key);
    dialog.close();
  };
  const isResumed = draft && JSON.stringify(draft) !== JSON.stringify(question.items);
  const dialog = openForm(
    `Rubric for part ${question.number}`,
    submit,
    el(
      "p",
      "Every mark that was given by ticking follows your change. Students see the items in their feedback. For a deduction, give points below 0.",
    ),
    isResumed &&
      el(
        "div.card.reason",
        el("p", "The boxes hold changes that you have not saved. The rubric in use is:"),
        el(
          "ul",
          question.items.map((item) => el("li", `${item.text} (${number(item.points)})`)),
        ),
      ),
    list,
    sum,
    el(
      "div.buttons",
      button("Add another", addRow),
      el("span.spacer"),
      button("Discard changes", discard),
      el("button.primary", keyCap("Enter"), "Save rubric"),
    ),
  );
  (draft ?? question.items).forEach((item) => addRow(item));
  addRow();
  fill(sum, sumText(items(), question.outOf));
}

function sumText(items, outOf) {
  const most = items.reduce((total, item) => total + Math.max(0, item.points), 0);
  if (Math.abs(most - outOf) < 0.005)
    return `The items add up to the part's ${counted(outOf, "point")}.`;
  if (most > outOf) return `The items add up to ${number(most)}. A mark stops at ${number(outOf)}.`;
  return `The items add up to only ${number(most)} of the part's ${counted(outOf, "point")}.`;
}
