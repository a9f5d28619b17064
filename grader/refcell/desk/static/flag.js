// The dialog in which a marker flags an answer for the instructor.

import { clearBox, keptBox } from "./boxes.js";
import { button, el, keyCap } from "./elements.js";
import { openForm, toast } from "./frame.js";
import { GIVEN } from "./given.js";
import { decide } from "./undo.js";

/** One flag is enough to bring the matter up, so a group's flag goes on its first member. */
export function askForFlag(assignment, question, members) {
  const [{ student, answer, flag }] = members;
  const key = `flag:${answer}`;
  const box = keptBox(
    "textarea",
    key,
    { rows: 4, required: true, maxlength: 2000, dir: "auto" },
    flag ?? "",
  );
  box.addEventListener("input", () =>
    box.setCustomValidity(box.value.trim() ? "" : "Write a note."),
  );
  const submit = () => {
    const note = box.value.trim();
    const sent = { assignment, student, part: question.part, answer, note };
    decide("flag", sent, `your flag on part ${question.number}`, { key, value: note });
    clearBox(box);
    toast("Flagged. You can still mark this answer, or skip it.");
  };
  const where = GIVEN.file
    ? "The flag goes in your marks file."
    : "The flag appears under Reviews.";
  const dialog = openForm(
    "Flag this answer for the instructor",
    submit,
    el(
      "p",
      `${where} The grade is not final until the instructor has looked. The student does not see your note.`,
    ),
    members.length > 1 &&
      el("p", "It goes on one answer of this group. To choose which, press s first."),
    el("label.field", "What should they look at?", box),
    el(
      "div.buttons",
      el("span.spacer"),
      button("Close", () => dialog.close()),
      el("button.primary", keyCap("Enter"), "Flag it"),
    ),
  );
}
