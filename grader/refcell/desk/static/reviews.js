// The queue of submissions that wait for a person: one reason at a time, settled with one key.

class ReviewsView {
  /** `first` is a student to start with. */
  constructor(assignment, first) {
    Object.assign(this, { assignment, first, undos: [], isBusy: false });
  }

  async start(isStillWanted) {
    this.isStillWanted = isStillWanted;
    frame.onLeave = () => call("leave_reviews", { assignment: this.assignment, holder: HOLDER }, { keepalive: true }).catch(() => {});
    const waiting = await call("open_reviews", { assignment: this.assignment });
    this.waiting = waiting.toSorted((one, other) => (other === this.first) - (one === this.first));
    await this.next();
  }

  /** A student stays at the head of the queue until they have no reason left. */
  async next() {
    const { assignment, waiting } = this;
    this.review = null;
    while (waiting.length && !(this.review = await call("take_review", { assignment, holder: HOLDER, student: waiting[0] }))) waiting.shift();
    this.left = this.review ? null : (await call("open_reviews", { assignment })).length;
    if (this.isStillWanted()) this.draw();
  }

  /** Keys pressed while the server is at work would fall on a review that nobody has seen. */
  async act(action) {
    if (this.isBusy) return;
    this.isBusy = true;
    byId("view").setAttribute("aria-busy", "true");
    await attempt(async () => (await action(), await this.next()));
    byId("view").removeAttribute("aria-busy");
    this.isBusy = false;
  }

  draw() {
    const { review, assignment } = this, crumbs = [assignment, "Reviews"];
    const undo = { u: ["Undo the last decision", () => this.undo()] };
    if (!review) return show({ crumbs, keys: { ...TO_FRONT_PAGE, ...undo } }, el("div.page", el("h1", "Reviews"), this.ending()));
    const keys = {}, studentPage = route(assignment, "student", review.student);
    review.options.slice(0, 9).forEach((option, at) => (keys[at + 1] = [option.label, () => this.choose(option)]));
    const saveTyped = () => form.value() && this.choose({ label: `Gave ${number(form.value().points ?? review.part.automatic)}`, points: form.value().points });
    const form = review.part && new MarkForm({ ...review.part, items: [] }, { ...review.part.mark, ticks: null, points: pointsOf(review.part.mark, review.part) }, {
      automatic: review.part.automatic, hasKeys: true, onLeave: () => work.focus(),
      onSave: saveTyped, extra: button("Settle it with these points", saveTyped) });
    this.form = form;
    Object.assign(keys, form && { p: ["Type other points, then Enter", () => form.typePoints()], c: ["Write a comment for the student", () => form.comment.focus()] }, undo, {
      ArrowRight: ["Leave this one for later", () => this.act(() => this.waiting.shift())],
      o: ["Open this student's page", () => (location.hash = studentPage)],
    });
    const plain = (label, key) => button(label, keys[key][1], { key: KEY_NAMES[key] ?? key, style: ".plain" });
    const work = el("div.work", { tabindex: 0, role: "region", "aria-label": "What happened" }, this.evidence());
    show({ crumbs, keys, focus: work }, el("div.desk",
      el("div.top", el("div.heading", el("h1", review.part ? [partTitle(review.part), el("span.who", hiddenName(nameOf(review), ""))] : el("bdi", nameOf(review))),
        el("div.progress", `${counted(this.waiting.length, "student")} to go`)), review.part && questionText(review.part)),
      work,
      panel("Your decision", [el("h2", "Settle it"),
        el("div.options", review.options.map((option, at) => button(option.label, () => this.choose(option), { key: String(at + 1) })),
          review.lost && button("Give other marks first", keys.o[1], { key: "o" })),
        review.needsTime && latenessForm((late) => this.choose({ label: "Entered the time", late }), true),
        form?.element],
        el("div.buttons", plain("Undo", "u"), plain("Later", "ArrowRight"), plain("Student's page", "o")))));
  }

  evidence() {
    const { review, assignment } = this, { part, student } = review;
    const files = review.handedIn.flatMap((file, at) => [at ? ", " : "", fileLink(assignment, student, file, !part)]);
    return [
      el("section.card.reason", el("p", spans(review.reason.text)), review.facts?.map((text) => el("p", spans(text))),
        review.more > 0 && el("p.quiet", `This student has ${review.more} more after this one.`)),
      part && el("div.pair", card(".answer", "As it was graded", answerContent(part, assignment, student)),
        review.others.map((other) => card(".aside", other.label[0].toUpperCase() + other.label.slice(1),
          other.value && valueLine("Its value", other.value), sanitised("div.verdict", other.verdict))), earlierCard(part)),
      part && expectedCard(part, "Right answer for this student"),
      review.buildsOn?.map((each) => card("", each.label, answerContent(each, assignment, student))),
      review.excerpts?.length > 0 && el("div.pair", review.excerpts.map((each) => card(".aside", each.label, answerContent(each, assignment, student)))),
      review.lost?.length > 0 && el("p", `Points were lost in ${review.lost.join("; ")}.`),
      review.attempts && el("section.card", attemptsTable(review.attempts)),
      el("p.quiet", review.came && `It came in at ${review.came}. `, files.length > 0 && ["Handed in: ", files, ". "],
        review.stage !== "failed" && el("a", { href: linkTo("feedback", { assignment, student }), target: "_blank" }, "See the whole notebook")),
    ];
  }

  choose(option) {
    const { assignment, review } = this, { student, part } = review, about = { assignment, student };
    const reason = review.reason.record;
    return this.act(async () => {
      let undo;
      if (option.late) {
        await call("enter_lateness", { ...about, ...option.late });
        undo = () => call("enter_lateness", about);
      } else if (option.attempt) {
        await call("choose_attempt", { ...about, number: option.attempt });
      } else {
        const mark = part && { ...part.mark, ...("points" in option && { ticks: null, adjustment: 0, points: option.points }), comment: this.form.mark.comment.trim() };
        const why = `Settling a review: ${review.reason.text}`;
        const changes = part ? changesFor(part.part, [part], mark, why)
          : (option.zeroes ?? []).flatMap((each) => changesFor(each.part, [each], { ...NO_MARK, points: 0, comment: each.mark.comment }, why));
        await call("settle", { ...about, files: review.files, reason, changes });
        const back = changes.map((change) => ({ ...change, was: change.mark, mark: change.was, reason: "Undoing a review's decision" }));
        undo = !reason.code.startsWith("late.") && (() => call("reopen", { ...about, reason, changes: back }));
      }
      this.undos.push({ student, undo });
      toast(`Settled. ${option.label}.`);
    });
  }

  undo() {
    const { student, undo } = this.undos.at(-1) ?? {};
    if (!student) return toast("There is nothing to undo.");
    if (!undo) return toast("To change that, open ", el("a", { href: route(this.assignment, "student", student) }, "the student's page"), ".");
    return this.act(async () => {
      await undo();
      this.undos.pop();
      this.waiting = [student, ...this.waiting.filter((each) => each !== student)];
      toast("Undone.");
    });
  }

  ending() {
    return el("section.card.end", el("h2", this.left ? "Nothing more for you here" : "Every review is settled"),
      this.left > 0 && el("p", `${counted(this.left, "student")} left for later, or in another marker's hands. `, button("Look again", go)),
      el("div.buttons", button(...TO_FRONT_PAGE.Enter, { key: "Enter", style: ".primary" }),
        this.undos.length > 0 && button("Undo", () => this.undo(), { key: "u", style: ".plain" })));
  }
}
