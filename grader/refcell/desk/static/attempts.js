// A student's attempts side by side, and the form for their lateness.

import { shownPieces } from "./answer.js";
import { clearBox, keptBox } from "./boxes.js";
import { button, el } from "./elements.js";
import { toast } from "./frame.js";
import { counted, number, partTitle } from "./words.js";

export function attemptsTable({ attempts, changed }, choose) {
  const row = (label, cell) =>
    el(
      "tr",
      el("th", { scope: "row" }, label),
      attempts.map((each) => el("td", cell(each))),
    );
  const days = (each) =>
    each.days == null
      ? "Not known"
      : each.days
        ? `${counted(each.days, "day")}, which costs ${number(each.penalty)}`
        : "No";
  const score = (each) =>
    each.score == null ? "Not graded" : `${number(each.score)}${each.isFinal ? "" : " so far"}`;
  const answer = (part) => (each) => {
    const given = each.answers[part.part];
    return (
      given && [
        el(
          "p.quiet",
          given.points == null ? "Not marked" : `${number(given.points)} of ${number(part.outOf)}`,
        ),
        shownPieces(given.pieces),
      ]
    );
  };
  return el(
    "table.list.attempts",
    el(
      "thead",
      el(
        "tr",
        el("td"),
        attempts.map((each) =>
          el(
            "th",
            { scope: "col" },
            `Attempt ${each.number} `,
            each.counts
              ? el("span.tag.finished", "counts now")
              : choose && button("Make this one count", () => choose(each.number)),
          ),
        ),
      ),
    ),
    el(
      "tbody",
      row("Came in", (each) => each.came || "No time"),
      row("Late", days),
      row("Total", (each) => el("b", score(each))),
      changed.map((part) => row(partTitle(part), answer(part))),
    ),
  );
}

/**
 * `enter` sends what `enter_lateness` takes, and returns the outbox's promise. With `isBrief`, the
 * form asks only for the time or the days.
 */
export function latenessForm({ assignment, student }, enter, isBrief) {
  const time = keptBox("input", `time:${assignment}:${student}`, { type: "datetime-local" });
  const days = keptBox("input.points", `days:${assignment}:${student}`, {
    type: "number",
    min: 0,
    max: 999,
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!time.value === !days.value) return toast("Give either the time or the days.");
    const box = time.value ? time : days;
    const sent = box.value;
    const { isSaved } = await enter({
      time: time.value,
      days: days.value ? Number(days.value) : null,
    });
    if (isSaved && box.value === sent) clearBox(box);
  };
  return el(
    "form.inline",
    { onsubmit },
    el("label.field", "It came in at", time),
    el("label.field", "Or was this many days late", days),
    el("button", "Enter it"),
    !isBrief && [
      button("Waive the penalty", () => enter({ waived: true })),
      button("Forget what was entered", () => enter({})),
    ],
  );
}
