// Shows a student's answer, and what a marker needs beside it.

const card = (style, title, ...content) => el(`section.card${style}`, el("h2", title), content);

/** The side of the screen where a marker decides. Its `footer` never moves or scrolls out of sight. */
const panel = (label, body, ...footer) => el("section.panel", { "aria-label": label }, el("div.panel-body", body), el("div.panel-footer", footer));

const shownPieces = (pieces) => pieces.map((piece) => scrollable(sanitised(`div.${piece.kind}`, piece.html)));

/** Code and tables may be wider than the page, and the keyboard has to be able to scroll them. */
function scrollable(element) {
  if (!element.matches(".text")) element.tabIndex = 0;
  return element;
}

function fileLink(assignment, student, file, isNamed) {
  return el("a", { href: linkTo("file", { assignment, student, file }), download: true }, isNamed ? file : hiddenName(file, `file${/\.\w+$/.exec(file)?.[0] ?? ""}`));
}

function answerContent(answer, assignment, student) {
  const isBlank = !answer.pieces.length && !answer.failures?.length;
  return [
    answer.failures?.map((text) => el("p.quiet", spans(text))),
    (answer.isEmpty || isBlank) && el("p.blank", answer.pieces.length ? "The answer's own cell is empty. These cells are under the question:" : "Nothing is written under this question."),
    shownPieces(answer.pieces),
    answer.value && valueLine("Its value", answer.value),
    answer.verdict && sanitised("div.verdict", answer.verdict),
    answer.elsewhere?.map((piece) => el("div.elsewhere",
      el("h3", piece.label, piece.file && student && [" · Download ", fileLink(assignment, student, piece.file)]),
      sanitised("div.text", piece.html))),
    agreeingLine(answer),
  ];
}

const valueLine = (label, value) => el("div.value", el("span.quiet", label), el("pre", value));

function agreeingLine({ agreeing = [], unmatched = [] }) {
  return agreeing.length + unmatched.length > 0 && el("ul.agreeing", { "aria-label": "The numbers in this answer" },
    unmatched.length > 0 && el("li", unmatched.map((each) => [el("u", each), " "]), `${unmatched.length > 1 ? "are" : "is"} not in the model answer`),
    agreeing.map(([what, numbers]) => el("li", numbers.map((each) => [el("mark", each), " "]), `${numbers.length > 1 ? "agree" : "agrees"} with ${what}`)));
}

function expectedCard(answer, title) {
  return answer.expected && card(".expected", title, sanitised("div.text", answer.expected));
}

function earlierCard({ earlier }) {
  return earlier && card(".aside", `An earlier attempt's answer had ${earlier.marks}`,
    shownPieces(earlier.pieces), earlier.value && valueLine("Its value", earlier.value));
}

const questionText = (answer) => scrollable(sanitised("div.question", answer.question));
const partTitle = (part) => `Part ${part.number}. ${part.title}`;
