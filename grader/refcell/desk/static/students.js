// The view that looks a student up.

import { el, fill, table } from "./elements.js";
import { show } from "./frame.js";
import { call, linkTo } from "./server.js";
import { goTo, route } from "./visit.js";
import { counted, hasWords, nameOf, number } from "./words.js";

const MOST_LISTED = 200;

export const stageTag = (stage) => el(`span.tag.${stage.replace(" ", "-")}`, stage);
export const scoreOf = (who) =>
  who.isJudged
    ? `${number(who.score)} / ${number(who.maxScore)}${who.isFinal ? "" : " so far"}`
    : "";

export function feedbackLink(assignment, { student, isJudged }, style = "") {
  return (
    isJudged &&
    el(
      `a${style}`,
      { href: linkTo("feedback", { assignment, student }), target: "_blank" },
      "Feedback",
    )
  );
}

export async function showStudents(visit, assignment) {
  const everyone = await call("list_students", { assignment });
  if (visit.isOver) return;
  const list = el("section.card");
  const count = el("p.quiet", { role: "status" });
  const search = el("input", { type: "search", oninput: draw, autocomplete: "off" });
  const found = () =>
    everyone.filter((each) =>
      hasWords(`${each.student} ${each.name} ${each.email} ${each.stage}`, search.value),
    );
  const pageOf = (who) => route(assignment, "student", who.student);

  function draw() {
    const students = found();
    const row = (each) => [
      el("a", { href: pageOf(each) }, el("bdi", nameOf(each))),
      stageTag(each.stage),
      scoreOf(each),
      feedbackLink(assignment, each),
    ];
    fill(
      count,
      counted(students.length, "student"),
      students.length > MOST_LISTED && `, of whom the first ${MOST_LISTED} are shown`,
    );
    fill(
      list,
      table(["Student", "Stage", "Score", "Page"], students.slice(0, MOST_LISTED).map(row)),
    );
  }

  function openFirst(event) {
    event.preventDefault();
    if (found().length) goTo(pageOf(found()[0]));
  }

  draw();
  show(
    { crumbs: [assignment, "Students"] },
    el(
      "div.page",
      el("h1", "Students and their feedback"),
      el(
        "form",
        { onsubmit: openFirst, role: "search" },
        el("label.field", "Find by name, id, email or stage", search),
      ),
      count,
      list,
    ),
  );
  search.focus();
}
