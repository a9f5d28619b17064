// Says in the header whether everything is saved, and raises an alert for whatever is not.
// Both are worked out afresh from the outbox each time, so they cannot disagree with it.

import { button, byId, el } from "./elements.js";
import { fileState } from "./file.js";
import { showAlerts } from "./frame.js";
import { GIVEN } from "./given.js";
import { downloadMarks } from "./marks.js";
import { dismiss, failure, refusals, send, startOutbox, waiting } from "./outbox.js";
import { inBrowser } from "./storage.js";
import { decide, reportUndo } from "./undo.js";
import { route, visit } from "./visit.js";
import { counted } from "./words.js";

let wasLastSaved = false;

export function startSaving() {
  const onReply = (request, outcome) => {
    wasLastSaved = outcome.isSaved;
    if (request.action === "take_back" && outcome.isSaved) reportUndo(request, outcome.reply);
    visit.onReply(request, outcome);
  };
  startOutbox({ onSend: (request) => visit.onSend(request), onReply, onChange: drawSaved });
  const changes = { subtree: true, childList: true, attributeFilter: ["data-unsaved"] };
  new MutationObserver(drawSaved).observe(byId("view"), changes);
  addEventListener("beforeunload", (event) => {
    if (waiting().length || (inBrowser.inMemory.size && GIVEN.file && !fileState().isInFile))
      event.preventDefault();
  });
}

export function drawSaved() {
  const unsent = waiting();
  const stuck = failure ? unsent : [];
  const refused = refusals();
  const [text, style] = savedState(unsent.length, stuck.length + refused.length);
  if (byId("saved").textContent !== text) byId("saved").textContent = text;
  byId("saved").className = style;
  showAlerts([
    ...(inBrowser.inMemory.size ? [storageAlert()] : []),
    ...(stuck.length ? [stuckAlert(stuck)] : []),
    ...refused.map((each) => (each.change ? changeAlert(each) : requestAlert(each))),
  ]);
}

function savedState(unsent, failed) {
  if (failed) return [`${failed} not saved`, "failed"];
  if (unsent) return ["Saving…", "sending"];
  if (byId("view").querySelector("[data-unsaved]")) return ["Not saved yet", "draft"];
  if (GIVEN.file) return [fileState().text, "ok"];
  return wasLastSaved ? ["Saved", "ok"] : ["", ""];
}

function storageAlert() {
  const advice = GIVEN.file
    ? "Save the marks file before you close the page."
    : "Close the page only when it says Saved.";
  return {
    key: "storage",
    text: `This browser will not keep your work through a reload. ${advice}`,
  };
}

function stuckAlert(stuck) {
  const hasMarks = stuck.some((each) => ["save", "flag"].includes(each.action));
  return {
    key: "stuck",
    text: `${counted(stuck.length, "decision")} not saved yet. ${failure} This browser keeps trying.`,
    buttons: hasMarks && button("Download the marks", downloadUnsent),
  };
}

/** Downloads the unsent marks and flags, for a server that will not be back at this address. */
function downloadUnsent() {
  const undone = new Set(waiting().map((each) => each.taken));
  const standing = waiting().filter((each) => !undone.has(each.step));
  for (const [assignment, requests] of Map.groupBy(standing, (each) => each.assignment)) {
    const marks = new Map();
    for (const change of requests.flatMap((each) => (each.action === "save" ? each.changes : []))) {
      marks.set(change.answer, { ...change, was: (marks.get(change.answer) ?? change).was });
    }
    const flags = requests
      .filter((each) => each.action === "flag")
      .map(({ part, answer, note }) => ({ part, answer, note }));
    downloadMarks(`${assignment}-unsaved`, assignment, { marks: [...marks.values()], flags });
  }
}

function refusalText({ label, why }, typed) {
  return `Not saved: ${label}. ${why}${typed ? ` You wrote: ${typed}` : ""}`;
}

function changeAlert(refusal) {
  const { key, assignment, label, change, now } = refusal;
  const useMine = () => {
    decide("save", { assignment, changes: [{ ...change, was: now }] }, label);
    dismiss(refusal);
  };
  const buttons = [
    now && button("Use mine", useMine),
    button(now ? "Keep theirs" : "Dismiss", () => dismiss(refusal)),
    change.student &&
      el("a.button", { href: route(assignment, "student", change.student) }, "Open the student"),
  ];
  return { key, text: refusalText(refusal, change.mark.comment), buttons };
}

function requestAlert(refusal) {
  const { key, request } = refusal;
  const tryAgain = () => {
    send(request);
    dismiss(refusal);
  };
  const buttons = [button("Try again", tryAgain), button("Dismiss", () => dismiss(refusal))];
  return {
    key,
    text: refusalText(refusal, request.note ?? request.changes?.[0]?.mark.comment),
    buttons,
  };
}
