// Looking a student up, and their page: every part, their lateness, their attempts and the history.

const MOST_LISTED = 200;
const stageTag = (stage) => el(`span.tag.${stage.replace(" ", "-")}`, stage);
const scoreOf = (who) => (who.isJudged ? `${number(who.score)} / ${number(who.maxScore)}${who.isFinal ? "" : " so far"}` : "");
const feedbackLink = (assignment, who, style = "") =>
  who.isJudged && el(`a${style}`, { href: linkTo("feedback", { assignment, student: who.student }), target: "_blank" }, "Feedback");

async function showStudents(assignment, isStillWanted) {
  const everyone = await call("list_students", { assignment }), list = el("div"), count = el("p.quiet", { role: "status" });
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const found = () => everyone.filter((each) => plain(search.value).split(/[\s,]+/)
    .every((word) => plain(`${each.student} ${each.name} ${each.email} ${each.stage}`).includes(word)));
  const draw = () => {
    const students = found();
    fill(count, counted(students.length, "student"), students.length > MOST_LISTED && `, of whom the first ${MOST_LISTED} are shown`);
    fill(list, table(["Student", "Stage", "Score", "Page"], students.slice(0, MOST_LISTED).map((each) =>
      [el("a", { href: route(assignment, "student", each.student) }, el("bdi", nameOf(each))), stageTag(each.stage), scoreOf(each), feedbackLink(assignment, each)])));
  };
  const openFirst = (event) => {
    event.preventDefault();
    if (found().length) location.hash = route(assignment, "student", found()[0].student);
  };
  const search = el("input", { type: "search", oninput: draw, autocomplete: "off" });
  draw();
  if (isStillWanted()) {
    show({ crumbs: [assignment, "Students"], focus: search }, el("div.page", el("h1", "Students and their feedback"),
      el("form", { onsubmit: openFirst, role: "search" }, el("label.field", "Find by name, id, email or stage", search)), count, el("section.card", list)));
  }
}

/** `openPart` is the part to unfold: a name, or true for the first that has no mark. */
async function showStudent(assignment, student, isStillWanted, openPart) {
  const who = await call("open_student", { assignment, student }), about = { assignment, student };
  if (!isStillWanted()) return;
  const redraw = (part) => showStudent(assignment, student, isStillWanted, part);
  const act = (action, sent, said, part) => attempt(async () => (await call(action, { ...about, ...sent }), await redraw(part), toast(said)));
  const isMissing = who.stage === "missing";
  const opened = openPart === true ? who.parts.find((part) => part.points == null)?.part : openPart;
  const parts = who.parts.map((part) => partDetails(assignment, part, part.part === opened, redraw));
  const canReopen = (each) => !each.record.code.startsWith("late.");
  show({ crumbs: [assignment, el("a", { href: route(assignment, "students") }, "Students"), nameOf(who)] }, el("div.page",
    el("div.heading", el("h1", el("bdi", nameOf(who))), el("div.progress", stageTag(who.stage), el("b", scoreOf(who)), feedbackLink(assignment, who, ".button"))),
    isMissing && card("", "Nothing has been handed in",
      el("p", "If the work is on paper, you can give it marks here."), button("Mark work on paper", () => act("mark_on_paper", {}, "Give each part its points.", true), { style: ".primary" })),
    who.reviews.length > 0 && card(".reason", "Waiting for a person", el("ul", who.reviews.map((each) => el("li", spans(each.text)))),
      who.isJudged && el("a.button", { href: route(assignment, "reviews", student) }, "Settle it")),
    parts.length > 0 && el("section.card.parts", { "aria-label": "Parts" }, parts),
    !isMissing && card("", "Lateness",
      el("p", who.came ? `It came in at ${who.came}. ` : "No time is known. ", who.lateness.map((text) => [spans(text), " "]), who.penalty > 0 && `The penalty is ${number(who.penalty)}.`),
      latenessForm((late) => act("enter_lateness", late, "The lateness is saved."))),
    who.attempts?.attempts.length > 1 && card("", "Attempts", attemptsTable(who.attempts, (number) => act("choose_attempt", { number }, `Attempt ${number} counts.`))),
    !isMissing && card("", "Notes", el("ul",
      el("li", "Handed in: ", who.handedIn.map((file, at) => [at ? ", " : "", fileLink(assignment, student, file, true)])),
      who.remarks.map((text) => el("li", spans(text))),
      who.accepted.map((each) => el("li", "Settled: ", spans(each.text), " ",
        canReopen(each) && button("Reopen", () => act("reopen", { reason: each.record, changes: [] }, "It waits for review again."), { style: ".plain" }))))),
    !isMissing && card("", "History", who.history.length
      ? table(["When", "Part", "What", "From", "To", "By", "Why"], who.history.map((each) => [each.time, each.part, each.what, each.before, each.after, each.who, spans(each.why)]))
      : el("p.quiet", "No mark has changed since it was graded."))));
  const unfolded = byId("view").querySelector("details[open]");
  (openPart === true ? unfolded?.querySelector(".points") : unfolded?.querySelector("summary"))?.focus();
}

/** Changing points that already stand takes a reason. Giving a first mark does not. */
function partDetails(assignment, part, isOpen, redraw) {
  const hasPoints = part.points != null, isTyped = pointsOf(part.mark, part) != null;
  const reason = el("input", { maxlength: 2000, onkeydown: (event) => event.key === "Enter" && save() });
  async function save() {
    const mark = form.value();
    if (!mark) return;
    const changesPoints = hasPoints && (pointsOf(mark, part) ?? part.automatic) !== (pointsOf(part.mark, part) ?? part.automatic);
    reason.setCustomValidity(changesPoints && !reason.value.trim() ? "Say why the points change." : "");
    if (!reason.reportValidity()) return;
    const label = `${number(pointsOf(mark, part) ?? part.automatic)} of ${number(part.outOf)} on part ${part.number}`;
    const refused = await source.save(assignment, label, changesFor(part.part, [part], mark, reason.value.trim()));
    if (!refused[part.answer]) toast(`Saved ${label}.`);
    await attempt(() => redraw(hasPoints ? part.part : true));
  }
  const form = new MarkForm(part, part.mark, { automatic: part.automatic, onSave: save,
    extra: [hasPoints && el("label.field", "Reason, for the history only", reason), button("Save", save, { style: ".primary" })] });
  return el("details", { open: isOpen },
    el("summary", el("span", partTitle(part)), isTyped && part.automatic != null && el("span.tag", `overridden from ${number(part.automatic)}`),
      part.extraCredit && el("span.tag", `with ${number(part.extraCredit)} extra credit`), el("b", `${number(part.points)} / ${number(part.outOf)}`)),
    el("div.part", el("div.stack", questionText(part), el("div.answer", answerContent(part, assignment, part.student)), expectedCard(part, "Right answer for this student"), earlierCard(part)), form.element));
}
