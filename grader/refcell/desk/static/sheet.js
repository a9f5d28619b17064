// Draws the cards of the marking view: a sheet's answer with what goes beside it, and the end.

import { answerContent, earlierCard, expectedCard, shownPieces } from "./answer.js";
import { button, card, el, keyButton } from "./elements.js";
import { showProblem } from "./frame.js";
import { GIVEN } from "./given.js";
import { pointsOf } from "./marks.js";
import { hiddenName } from "./names.js";
import { call } from "./server.js";
import { saveFileButton } from "./tools.js";
import { reopen } from "./visit.js";
import { counted, nameOf, number } from "./words.js";

export function sheetCards(sheet, deck, keys) {
  const { members, twin } = sheet;
  const [first] = members;
  const isGroup = members.length > 1;
  const title = isGroup
    ? `${members.length} students ${sheet.isEmpty ? "wrote nothing here" : "gave this same answer"}`
    : "Answer";
  const names =
    !GIVEN.file &&
    el(
      "span.who",
      sheet.failures.length ? nameOf(first) : hiddenName(members.map(nameOf).join(", "), ""),
    );
  const own = card(
    ".answer",
    [title, isGroup && keyButton("One by one", keys, "s"), names],
    answerContent(sheet, deck.about.assignment, first.student),
  );
  const whose = isGroup ? "one of these students'" : "this student's";
  const model = expectedCard(
    sheet,
    deck.question.isPersonal ? `Model answer, with ${whose} figures` : "Model answer",
  );
  const isPicture = !!model && !!model.querySelector("img");
  return [
    el("div.pair", own, isPicture && model, twin && twinCard(twin, deck), earlierCard(sheet)),
    !isPicture && model,
  ];
}

function twinCard(twin, deck) {
  const points = pointsOf((deck.memberFor(twin.answer) ?? twin).mark, deck.question);
  return card(
    ".aside",
    ["A very similar answer", !GIVEN.file && el("span.who", hiddenName(nameOf(twin), ""))],
    shownPieces(twin.pieces),
    el(
      "p.quiet",
      points == null
        ? "It is not marked yet."
        : `It has ${number(points)} of ${number(deck.question.outOf)}.`,
    ),
  );
}

export function endCard(deck, keys) {
  const { assignment, marked } = deck.about;
  const { toGrade } = deck.counts;
  const title = marked
    ? "That was the last of the marked answers"
    : deck.left
      ? "Nothing more for you here"
      : "Every answer is marked";
  return card(
    ".end",
    title,
    !marked && whatIsLeft(deck),
    toGrade > 0 &&
      el(
        "p",
        `${counted(toGrade, "submission")} must be graded first: `,
        el("code", `refcell grade ${assignment}`),
      ),
    GIVEN.file &&
      el("p", "When you have finished, save the marks file and send it to your instructor."),
    el(
      "div.buttons",
      GIVEN.file && saveFileButton(".primary"),
      button(keys.Enter.says, keys.Enter.run, {
        key: "Enter",
        style: GIVEN.file ? "" : ".primary",
      }),
      keyButton(keys.m.says, keys, "m"),
      keyButton("Undo", keys, "u"),
    ),
  );
}

function whatIsLeft(deck) {
  const { inFiles } = deck.counts;
  const skipped = deck.skipped.length;
  const elsewhere = deck.left - skipped - inFiles;
  const recall = () => call("recall_files", deck.about).then(reopen, showProblem);
  const grade = el("code", `refcell grade ${deck.about.assignment}`);
  return [
    skipped > 0 &&
      el("p", `You skipped ${counted(skipped, "answer")}. `, button("Go through them", reopen)),
    elsewhere > 0 &&
      el(
        "p",
        `${counted(elsewhere, "answer")} in another marker's hands, or waiting for `,
        grade,
        ". ",
        button("Look again", reopen),
      ),
    inFiles > 0 &&
      el(
        "p",
        `${counted(inFiles, "answer")} went out in files for other markers. `,
        button("Mark them here instead", recall),
      ),
  ];
}
