// A mark as the page holds it: ticks with an adjustment, or else points, or neither.

import { el } from "./elements.js";
import { GIVEN } from "./given.js";
import { marker } from "./names.js";
import { number } from "./words.js";

export const NO_MARK = { ticks: null, offered: [], adjustment: 0, points: null, comment: "" };

export const isMarked = (mark) => mark.ticks != null || mark.points != null;
export const withPoints = (mark, points) => ({ ...mark, ticks: null, adjustment: 0, points });

/** Adds a mark up, for showing. The server works out the points that count. */
export function pointsOf(mark, question) {
  if (!mark.ticks) return mark.points;
  return Math.min(
    question.outOf,
    Math.max(0, tickedPoints(mark.ticks, question) + mark.adjustment),
  );
}

export function tickedPoints(ticks, question) {
  return question.items
    .filter((item) => ticks.includes(item.id))
    .reduce((sum, item) => sum + item.points, 0);
}

export function isSameMark(one, other) {
  const essence = (mark) =>
    JSON.stringify([
      mark.ticks?.toSorted(),
      number(mark.adjustment),
      mark.points,
      mark.comment.trim(),
    ]);
  return essence(one) === essence(other);
}

/** Returns what the server needs to replace the mark `was`, which the marker saw, by `mark`. */
export function changeFor(question, member, was, mark, reason = "") {
  const { student, answer } = member;
  return { student, part: question.part, answer, out_of: question.outOf, was, mark, reason };
}

/** Downloads a file for `refcell mark --import`. */
export function downloadMarks(name, assignment, { marks, flags }) {
  const content = { format: GIVEN.marksFormat, assignment, marker: marker(), marks, flags };
  const file = new Blob([JSON.stringify(content, null, 1)], { type: "application/json" });
  el("a", { href: URL.createObjectURL(file), download: `${name}-marks.json` }).click();
}
