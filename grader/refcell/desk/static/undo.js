// Makes decisions, and takes them back. The server does the undoing, from its history. The tab
// only remembers which steps were its own.

import { toast } from "./frame.js";
import { GIVEN } from "./given.js";
import { dismiss, refusals, send } from "./outbox.js";
import { drafts, inTab, newId, TAB } from "./storage.js";
import { goTo, visit } from "./visit.js";
import { counted } from "./words.js";

const STEPS = `${GIVEN.id}:steps:${TAB}`;
const MOST_STEPS = 200;

const ownSteps = () => inTab.get(STEPS) ?? [];

export const UNDO = { says: "Undo your last decision in this tab (or Ctrl+Z)", run: undo };

/**
 * Sends one decision, and returns the outbox's promise. `label` names it in messages, as in
 * "your mark (2 of 3 on part 4)". `draft` is a key and what was typed, which an undo puts back.
 */
export function decide(action, sent, label, draft) {
  const request = { ...sent, action, label, step: newId() };
  inTab.set(
    STEPS,
    [...ownSteps(), { ...request, draft, address: location.hash }].slice(-MOST_STEPS),
  );
  return send(request);
}

/** Takes back anybody's step. With a `student`, it takes back only what concerns them. */
export function takeBack({ assignment, step, label }, student = "") {
  return send({
    action: "take_back",
    assignment,
    taken: step,
    student,
    step: newId(),
    label: `the undoing of ${label}`,
    undone: label,
  });
}

function undo() {
  const steps = ownSteps();
  const last = steps.pop();
  if (!last)
    return toast(
      "This tab has nothing to undo.",
      !GIVEN.file && " History can take back any decision.",
    );
  const outcome = takeBack(last);
  inTab.set(STEPS, steps);
  if (last.draft && !drafts.get(last.draft.key)) drafts.keep(last.draft.key, last.draft.value);
  toast(`Undoing ${last.label}…`);
  if (!visit.onUndo(last, outcome)) goTo(last.address, { undone: last, after: outcome });
}

/** Says what a `take_back` did. A refusal of the step that it took back no longer matters. */
export function reportUndo({ taken, student, undone }, lines) {
  if (!student)
    refusals()
      .filter((each) => each.step === taken)
      .forEach(dismiss);
  const students = new Set(lines.map((each) => each.student).filter(Boolean));
  if (lines.length)
    toast(
      `Took back ${undone}${students.size > 1 ? ` for ${counted(students.size, "student")}` : ""}.`,
    );
  else toast(`Nothing was taken back: ${undone} was never saved, or is already undone.`);
}
