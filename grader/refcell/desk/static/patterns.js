// Wrong answers that the checker cannot explain but that share a pattern, marked together.

const MOST_IN_PATTERN = 60; // at a time, so that each can be looked at

async function showPatterns(assignment, isStillWanted, at = 0, from = 0) {
  const patterns = await call("list_patterns", { assignment }), pattern = patterns[at];
  const crumbs = [assignment, "Patterns"], title = el("h1", "Wrong answers that share a pattern");
  if (!pattern) return show({ crumbs }, el("div.page", title, el("p", "No two unexplained answers are wrong in the same way.")));
  const students = pattern.students.slice(from, from + MOST_IN_PATTERN);
  const answers = await call("open_pattern", { assignment, part: pattern.part, students });
  if (!isStillWanted()) return;
  const open = (at, from) => attempt(() => showPatterns(assignment, isStillWanted, at, from));
  const isUntouched = (each) => pointsOf(each.mark, pattern) == null && !each.mark.comment;
  const boxes = answers.map((each) => el("input", { type: "checkbox", checked: isUntouched(each) }));

  async function save() {
    const given = form.value(), chosen = answers.filter((each, at) => boxes[at].checked);
    if (!given) return;
    if (!chosen.length || (given.points == null && !given.comment)) return toast("Tick some answers, and give points or a comment.");
    const markFor = ({ mark }) => ({ ...mark, ...(given.points != null && { ticks: null, adjustment: 0, points: given.points }), comment: given.comment || mark.comment });
    const changes = chosen.flatMap((each) => changesFor(pattern.part, [each], markFor(each), `With others of this pattern: ${pattern.pattern}`));
    const refused = await source.save(assignment, `for a pattern in part ${pattern.number}`, changes);
    await open(at, from);
    frame.keys.u = ["Undo that", async () => {
      await source.save(assignment, `an undo on part ${pattern.number}`, changes.filter((each) => !refused[each.answer])
        .map((each) => ({ ...each, was: each.mark, mark: each.was, reason: "Undoing that" })));
      await open(at, from);
      toast("Undone.");
    }];
    toast(`Saved for ${counted(changes.length - Object.keys(refused).length, "student")}. Press u to undo.`);
  }

  const form = new MarkForm({ ...pattern, items: [] }, NO_MARK, { hasKeys: true, onSave: save, onLeave: () => work.focus() });
  const has = (each) => `Has ${number(pointsOf(each.mark, pattern) ?? each.automatic)} of ${number(pattern.outOf)}${each.mark.comment && `, with the comment: ${each.mark.comment}`}`;
  const work = el("div.work", { tabindex: 0, role: "region", "aria-label": "The answers" },
    el("section.card.reason", el("p", `${counted(pattern.students.length, "student")}: `, spans(pattern.pattern))),
    answers.map((each, at) => el("section.card",
      el("label.check", boxes[at], el("b", hiddenName(nameOf(each), `Answer ${from + at + 1}`)), el("span.quiet", has(each))),
      shownPieces(each.pieces.filter((piece) => piece.kind !== "output" || piece.html.includes("<img"))),
      el("div.pair", each.value && valueLine("Their value", each.value), el("div.value", el("span.quiet", "Right for them"), sanitised("div", each.expected))))));
  const hasMore = from + MOST_IN_PATTERN < pattern.students.length;
  const keys = {
    p: ["Type the points", () => form.typePoints()], c: ["Write the comment", () => form.comment.focus()], Enter: ["Save for the ticked answers", save],
    ArrowRight: ["The next pattern", () => (hasMore ? open(at, from + MOST_IN_PATTERN) : open((at + 1) % patterns.length))],
    ArrowLeft: ["The pattern before", () => open((at + patterns.length - 1) % patterns.length)],
  };
  show({ crumbs, keys, focus: work }, el("div.desk",
    el("div.top", el("div.heading", el("h1", partTitle(pattern)), el("div.progress", `Pattern ${at + 1} of ${patterns.length}`)), questionText(answers[0])),
    work,
    panel("The mark", [el("h2", "For the ticked answers"),
      el("p.quiet", "This is optional: they already have their automatic points. Give a comment, other points, or both."), form.element],
      button("Save for the ticked", save, { key: "Enter", style: ".primary" }),
      el("div.buttons", button("Back", keys.ArrowLeft[1], { key: "←", style: ".plain" }), button(hasMore ? "More of these" : "Next pattern", keys.ArrowRight[1], { key: "→", style: ".plain" })))));
}
