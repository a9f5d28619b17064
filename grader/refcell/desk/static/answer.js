// Shows a student's answer, and what a marker needs beside it.

import { card, el, spans } from "./elements.js";
import { hiddenName, showNamesIn } from "./names.js";
import { linkTo } from "./server.js";

/** Makes an element from HTML that the grader has sanitised, or that the server wrote. */
export function sanitised(tag, html) {
  const element = el(tag);
  element.innerHTML = html;
  for (const picture of element.querySelectorAll("img:not([alt])"))
    picture.alt = picture.src ? "A picture" : "A picture that was not handed in";
  showNamesIn(element);
  return element;
}

export const shownPieces = (pieces) =>
  pieces.map((piece) => scrollable(sanitised(`div.${piece.kind}`, piece.html)));

/** Lets the keyboard scroll code and tables, which may be wider than the page. */
function scrollable(element) {
  if (!element.matches(".text")) element.tabIndex = 0;
  return element;
}

export function fileLink(assignment, student, file, isNamed) {
  const label = isNamed ? file : hiddenName(file, `file${/\.\w+$/.exec(file)?.[0] ?? ""}`);
  return el("a", { href: linkTo("file", { assignment, student, file }), download: true }, label);
}

export function answerContent(answer, assignment, student) {
  const isBlank = !answer.pieces.length && !answer.failures?.length;
  const blank = answer.pieces.length
    ? "The answer's own cell is empty. These cells are under the question:"
    : "Nothing is written under this question.";
  return [
    answer.failures?.map((text) => el("p.quiet", spans(text))),
    (answer.isEmpty || isBlank) && el("p.blank", blank),
    shownPieces(answer.pieces),
    answer.value && valueLine("Its value", answer.value),
    answer.verdict && sanitised("div.verdict", answer.verdict),
    answer.elsewhere?.map((piece) =>
      el(
        "div.elsewhere",
        el(
          "h3",
          piece.label,
          piece.file && student && [" · Download ", fileLink(assignment, student, piece.file)],
        ),
        sanitised("div.text", piece.html),
      ),
    ),
    agreeingLine(answer),
  ];
}

export const valueLine = (label, value) =>
  el("div.value", el("span.quiet", label), el("pre", value));

function agreeingLine({ agreeing = [], unmatched = [] }) {
  if (!agreeing.length && !unmatched.length) return null;
  const line = (tag, numbers, one, many) =>
    el(
      "li",
      numbers.map((each) => [el(tag, each), " "]),
      numbers.length > 1 ? many : one,
    );
  return el(
    "ul.agreeing",
    { "aria-label": "The numbers in this answer" },
    unmatched.length > 0 &&
      line("u", unmatched, "is not in the model answer", "are not in the model answer"),
    agreeing.map(([what, numbers]) =>
      line("mark", numbers, `agrees with ${what}`, `agree with ${what}`),
    ),
  );
}

export function expectedCard(answer, title) {
  return answer.expected && card(".expected", title, sanitised("div.text", answer.expected));
}

export function earlierCard({ earlier }) {
  return (
    earlier &&
    card(
      ".aside",
      `An earlier attempt's answer had ${earlier.marks}`,
      shownPieces(earlier.pieces),
      earlier.value && valueLine("Its value", earlier.value),
    )
  );
}

export const questionText = (answer) => scrollable(sanitised("div.question", answer.question));
