// Lists decisions, newest first, each with a button that takes it back.

import { button, el, fill, spans, table } from "./elements.js";
import { show } from "./frame.js";
import { keepDrawn } from "./live.js";
import { call } from "./server.js";
import { takeBack } from "./undo.js";
import { route } from "./visit.js";
import { counted, hasWords } from "./words.js";

const LINES_AT_A_TIME = 200;

export async function showHistory(visit, assignment) {
  let lines = null;
  let most = LINES_AT_A_TIME;
  const list = el("section.card");
  const count = el("p.quiet", { role: "status" });
  const search = el("input", { type: "search", oninput: draw, autocomplete: "off" });

  function draw() {
    const found = lines.filter((each) =>
      hasWords(
        [each.time, each.student, each.part, each.what, each.who, each.why].join(" "),
        search.value,
      ),
    );
    const showMore = () => {
      most += LINES_AT_A_TIME;
      draw();
    };
    fill(
      count,
      `${counted(found.length, "decision")}, newest first. Taking one back never changes a later one.`,
    );
    fill(
      list,
      historyTable(assignment, found.slice(0, most), lines),
      found.length > most && button("Show more", showMore),
    );
  }

  await keepDrawn(
    visit,
    () => call("history", { assignment }),
    (reply) => {
      if (!lines) {
        show(
          { crumbs: [assignment, "History"] },
          el(
            "div.page.wide",
            el("h1", "History"),
            el("label.field", "Find by student, marker, part, date or any word", search),
            count,
            list,
          ),
        );
      }
      lines = reply;
      draw();
    },
  );
}

/** `wholeClass` is every line of the assignment. It is left out on one student's page. */
export function historyTable(assignment, lines, wholeClass) {
  if (!lines.length) return el("p.quiet", "There is no decision to show.");
  const byStep = Map.groupBy(
    wholeClass?.filter((each) => each.canTakeBack) ?? [],
    (each) => each.step,
  );
  const row = (line) => [
    el("span.unbroken", line.time),
    ...(wholeClass
      ? [
          line.student
            ? el(
                "a",
                { href: route(assignment, "student", line.student) },
                el("bdi.unbroken", line.student),
              )
            : "Everyone",
        ]
      : []),
    el("span.unbroken", line.part),
    el(line.isTakenBack ? "s.typed" : "span.typed", spans(line.what)),
    line.who,
    el("span.typed", spans(line.why)),
    takeBackButtons(assignment, line, byStep.get(line.step) ?? []),
  ];
  return table(
    ["When", ...(wholeClass ? ["Student"] : []), "Part", "What", "By", "Why", "Undo"],
    lines.map(row),
  );
}

/** A step can decide for several students. It is taken back for one of them, or for all. */
function takeBackButtons(assignment, line, sameStep) {
  if (line.isTakenBack) return el("span.tag", "taken back");
  if (!line.canTakeBack) return null;
  const step = { assignment, step: line.step, label: `the decision of ${line.time}` };
  const students = new Set(sameStep.map((each) => each.student).filter(Boolean));
  return el(
    "div.buttons.take-back",
    { "data-step": line.step, "data-student": line.student },
    button("Take back", () => takeBack(step, line.student)),
    line.student &&
      students.size > 1 &&
      button(`For all ${students.size}`, () => takeBack(step), { style: ".plain" }),
  );
}
