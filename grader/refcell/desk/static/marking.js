// One question at a time, across the class.

// A second Enter this soon is a slip of the finger: nobody has read the answer yet.
const QUICKEST_READING_MS = 400;

/** Ticks and comments that are not saved yet. One is stale once the mark under it has changed. */
const drafts = {
  keep: (member, mark) => kept.set(`draft:${member.answer}`, { over: member.mark, mark }),
  drop: (member) => kept.remove(`draft:${member.answer}`),
  of(member) {
    const draft = kept.get(`draft:${member.answer}`);
    return draft && isSameMark(draft.over, member.mark) ? draft.mark : null;
  },
};

class MarkingView {
  constructor(assignment, part, marked) {
    Object.assign(this, { assignment, part, marked, undos: [], drawn: null });
    this.deck = new Deck(assignment, part, marked, () => this.drawIfChanged());
    this.progress = el("div.progress");
  }

  async start(isStillWanted) {
    frame.onLeave = () => this.deck.close();
    outbox.onRefused = (change, now) => this.deck.noteRefusal(change, now);
    await this.deck.list();
    if (isStillWanted()) await this.deck.fetch();
  }

  /** News must not disturb a marker who is typing, so only a new sheet or rubric is drawn. */
  drawIfChanged() {
    const { deck } = this, items = JSON.stringify(deck.question.items);
    if (this.items && items !== this.items) toast("The rubric has changed, and the marks have followed it.");
    if (!deck.current || deck.current !== this.drawn || items !== this.items || deck.current.members.length !== this.size) this.draw();
    else this.drawProgress();
  }

  draw() {
    const { deck } = this, sheet = deck.current;
    Object.assign(this, { drawn: sheet, items: JSON.stringify(deck.question.items), size: sheet?.members.length, shownAt: performance.now() });
    this.drawProgress();
    const heading = el("div.heading", el("h1", partTitle(deck.question)), this.progress);
    const crumbs = [this.assignment, `Part ${deck.question.number}`, ...(this.marked ? ["Already marked"] : [])];
    if (!sheet) return show({ crumbs, keys: this.keysAtEnd() }, el("div.page", heading, this.ending()));
    const work = el("div.work", { tabindex: 0, role: "region", "aria-label": "The answer to mark" }, this.cards(sheet));
    const [first] = sheet.members;
    this.form = new MarkForm(deck.question, first.mark, {
      hasKeys: true, draft: drafts.of(first), onChange: (mark) => drafts.keep(first, mark), onSave: () => this.save(), onLeave: () => work.focus() });
    show({ crumbs, keys: this.keys(sheet), focus: work }, el("div.desk", el("div.top", heading, questionText(sheet)), work, this.panel(sheet)));
  }

  drawProgress() {
    const { deck } = this, total = deck.counts.total, done = total - deck.left;
    const seen = deck.sheets.slice(0, deck.at + 1).flatMap((sheet) => sheet.members).length;
    const [count, all, words] = this.marked ? [seen, done, "that are marked"] : [done, total, "marked"];
    fill(this.progress, !this.marked && deck.skipped.length > 0 && el("span.tag.to-review", `${deck.skipped.length} skipped`),
      el("span", `${count.toLocaleString("en")} of ${all.toLocaleString("en")} ${words}`), progressBar(count, all, "Progress"));
  }

  switchKey() {
    const go = () => (location.hash = route(this.assignment, this.marked ? "mark" : "marked", this.part));
    return { m: [this.marked ? "Go to the unmarked" : "Look through the marked", go] };
  }

  cards(sheet) {
    const { members, twin } = sheet, [first] = members, many = members.length > 1;
    const title = many ? `${members.length} students ${sheet.isEmpty ? "wrote nothing here" : "gave this same answer"}` : "Answer";
    const names = !GIVEN.file && el("span.who", sheet.failures.length ? nameOf(first) : hiddenName(members.map(nameOf).join(", "), ""));
    const apart = many && button("One by one", () => this.separate(sheet), { key: "s", style: ".plain" });
    const own = card(".answer", [title, apart, names], answerContent(sheet, this.assignment, first.student));
    const twinPoints = twin && pointsOf(this.markOfTwin(twin), this.deck.question);
    const other = twin && card(".aside",
      ["A very similar answer", !GIVEN.file && el("span.who", hiddenName(nameOf(twin), ""))], shownPieces(twin.pieces),
      el("p.quiet", twinPoints == null ? "It is not marked yet." : `It has ${number(twinPoints)} of ${number(this.deck.question.outOf)}.`));
    const figures = this.deck.question.isPersonal ? `, with ${many ? "one of these students'" : "this student's"} figures` : "";
    const model = expectedCard(sheet, `Model answer${figures}`), isPicture = !!model && !!model.querySelector("img");
    return [el("div.pair", own, isPicture && model, other, earlierCard(sheet)), !isPicture && model];
  }

  markOfTwin(twin) {
    const seen = this.deck.sheets.flatMap((sheet) => sheet.members).find((each) => each.answer === twin.answer);
    return (seen ?? twin).mark;
  }

  panel(sheet) {
    const count = sheet.members.length, plain = (label, key) => button(label, this.keys(sheet)[key][1], { key: KEY_NAMES[key] ?? key, style: ".plain" });
    return panel("The mark",
      [el("div.heading", el("h2", this.deck.question.items.length ? "Tick what it earns" : "Points"), !GIVEN.file && plain("Edit rubric", "r")), this.form.element],
      button(count > 1 ? `Save for ${count} students` : "Save and go on", () => this.save(), { key: "Enter", style: ".primary" }),
      el("div.buttons", plain("Undo", "u"), plain("Back", "ArrowLeft"), plain("Skip", "ArrowRight"),
        plain(this.marked ? "Unmarked" : "Marked", "m")));
  }

  keys(sheet) {
    const { form, deck } = this, { items } = deck.question, keys = {};
    const tick = (at) => {
      form.toggle(at);
      if (items[at]) announce(`Item ${at + 1} ${form.boxes[at].checked ? "ticked" : "cleared"}. ${form.points.value} points.`);
    };
    for (let digit = 0; digit <= 9; digit++) keys[digit] = ["", () => (!items.length ? form.typePoints(digit) : digit ? tick(digit - 1) : form.setTicks([]))];
    keys[1] = [items.length ? "Tick or clear an item" : "Type the points", keys[1][1], "1 to 9"];
    const all = items.filter((item) => item.points > 0).map((item) => item.id);
    return Object.assign(keys, {
      a: ["Give all the points", () => (items.length ? form.setTicks(all) : form.set({ points: deck.question.outOf }))],
      Enter: ["Save, and go on to the next answer", () => this.save()],
      c: ["Write a comment; then ↓ takes an earlier one, Shift+Enter starts a line, and Esc leaves", () => form.comment.focus()],
      p: ["Type other points, such as a half", () => form.typePoints()],
      u: ["Undo the last save (or Ctrl+Z)", () => this.undo()],
      ArrowLeft: ["Go back an answer", () => this.move(-1)],
      ArrowRight: ["Skip this answer", () => this.move(1)],
      s: ["Take a group's answers one by one", () => this.separate(sheet)],
      ...this.switchKey(),
      ...(GIVEN.file ? {} : {
        r: ["Edit the rubric", () => editRubric(deck.question, (items) => this.saveRubric(items))],
        o: ["Open this student's page", () => (location.hash = route(this.assignment, "student", sheet.members[0].student))],
      }),
    });
  }

  separate(sheet) {
    if (sheet.members.length === 1) return;
    if (sheet.isDone) return toast("These were saved together. Undo that first, or press m to look through the marked.");
    this.deck.separate();
    this.draw();
  }

  move(step) {
    this.deck.goTo(this.deck.at + step);
    this.draw();
  }

  save() {
    const { deck, form } = this, sheet = deck.current, mark = form.value();
    if (!mark) return;
    if (pointsOf(mark, deck.question) == null) {
      if (!deck.question.items.length && !sheet.isEmpty) return toast("Type the points first.");
      if (performance.now() - this.shownAt < QUICKEST_READING_MS) return toast("Nothing is ticked. Press Enter again to give no points.");
      Object.assign(mark, deck.question.items.length ? { ticks: [] } : { points: 0 });
    }
    const before = sheet.members.map((each) => each.mark), count = sheet.members.length;
    const points = `${number(pointsOf(mark, deck.question))} of ${number(deck.question.outOf)}`;
    deck.save(sheet, () => mark, `${points} on part ${deck.question.number}`);
    this.undos.push(() => {
      deck.save(sheet, (at) => before[at], `an undo on part ${deck.question.number}`);
      drafts.keep(sheet.members[0], mark);
      sheet.isDone = false;
      deck.goTo(deck.sheets.indexOf(sheet));
      toast("Undone. This answer is as it was, until you save it again.");
    });
    drafts.drop(sheet.members[0]);
    if (mark.comment) deck.question.comments = [...new Set([mark.comment, ...deck.question.comments])];
    sheet.isDone = true;
    deck.goOn();
    this.draw();
    toast(`Gave ${points}${count > 1 ? ` to ${count} students` : ""}.`);
  }

  async undo() {
    if (!this.undos.length) return toast("There is nothing to undo.");
    await attempt(this.undos.pop());
    this.draw();
  }

  async saveRubric(items, isUndo) {
    const { deck } = this, was = deck.question.items;
    const { changed, ...question } = await call("edit_rubric", { assignment: this.assignment, part: this.part, was, items });
    if (!isUndo) this.undos.push(() => this.saveRubric(was, true));
    deck.question = question;
    const added = items.some((item) => !was.some((old) => old.id === item.id)) && question.done > 0;
    setTimeout(() => this.draw()); // once the dialog has let go of the focus
    this.items = JSON.stringify(question.items);
    toast(`The rubric is ${isUndo ? "as it was" : "saved"}, and ${counted(changed, "mark")} changed with it.`,
      added && !isUndo && " Press m to tick the new item for earlier answers.");
  }

  keysAtEnd() {
    return {
      ...(this.deck.isExhausted && TO_FRONT_PAGE), ...this.switchKey(),
      u: ["Undo the last save", () => this.undo()], ArrowLeft: ["Go back an answer", () => this.move(-1)],
    };
  }

  ending() {
    const { deck, assignment, part } = this;
    if (!deck.isExhausted) return el("p.quiet", deck.problem ? spans(`The next answers cannot be fetched yet. ${deck.problem}`) : "Fetching answers…");
    const { inFiles, toGrade } = deck.counts, skipped = this.marked ? 0 : deck.skipped.length;
    const elsewhere = this.marked ? 0 : deck.left - skipped - inFiles;
    const takeBack = () => attempt(async () => (await call("take_back", { assignment, part }), go()));
    return el("section.card.end",
      el("h2", this.marked ? "That was the last of the marked answers" : deck.left ? "Nothing more for you here" : "Every answer is marked"),
      skipped > 0 && el("p", `You skipped ${counted(skipped, "answer")}. `, button("Go through them", go)),
      elsewhere > 0 && el("p", `${counted(elsewhere, "answer")} in another marker's hands, or waiting for `, el("code", `refcell grade ${assignment}`), ". ", button("Look again", go)),
      !this.marked && inFiles > 0 && el("p", `${counted(inFiles, "answer")} went out in files for other markers. `, button("Mark them here instead", takeBack)),
      toGrade > 0 && el("p", `${counted(toGrade, "submission")} must be graded first: `, el("code", `refcell grade ${assignment}`)),
      GIVEN.file && el("p", "When you have finished, save the marks file and send it to your instructor."),
      el("div.buttons", GIVEN.file && button("Save marks file", () => source.download(), { style: ".primary" }),
        button(...TO_FRONT_PAGE.Enter, { key: "Enter", style: GIVEN.file ? "" : ".primary" }),
        button(...this.switchKey().m, { key: "m", style: ".plain" }),
        this.undos.length > 0 && button("Undo", () => this.undo(), { key: "u", style: ".plain" })));
  }
}

/** For screen readers alone: what a key has just done to the form. */
function announce(text) {
  fill(byId("spoken"), text);
}
