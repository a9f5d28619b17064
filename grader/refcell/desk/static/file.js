// The `source` of a page that was split off. Its answers are in the page, and its marks stay in the
// browser's storage until the marker saves them as a file.

const fileSource = {
  members: (question) => question.sheets.flatMap((sheet) => sheet.members),
  markOf: (member) => kept.get(`mark:${member.answer}`) ?? member.mark,
  isMarked(member) {
    const mark = this.markOf(member);
    return mark.ticks != null || mark.points != null;
  },

  state(part) {
    const { sheets, ...question } = GIVEN.file.questions.find((each) => each.part === part);
    const members = this.members({ sheets }), done = members.filter((each) => this.isMarked(each)).length;
    const comments = members.map((each) => this.markOf(each).comment);
    const counts = { done, total: members.length, left: members.length - done, inFiles: 0, toGrade: 0 };
    return { ...question, ...counts, comments: [...new Set(comments)].filter(Boolean) };
  },

  async open({ part, marked }) {
    const sheets = GIVEN.file.questions.find((each) => each.part === part).sheets.flatMap((sheet) => {
      const members = sheet.members.filter((each) => this.isMarked(each) === marked)
        .map((each) => ({ ...each, mark: this.markOf(each) }));
      const alike = Object.values(Object.groupBy(members, (each) => JSON.stringify(each.mark)));
      return alike.map((members) => ({ ...sheet, members, students: members.map((each) => each.answer) }));
    });
    return { ...this.state(part), sheets };
  },

  async take({ part, sheets, want }) {
    const taken = sheets.slice(0, want);
    return { ...this.state(part), sheets: taken, passed: taken.length, lost: [] };
  },

  async save(assignment, label, changes) {
    for (const change of changes) kept.set(`mark:${change.answer}`, change.mark);
    this.showState();
    return {};
  },

  unsaved: () => [],

  changes() {
    return GIVEN.file.questions.flatMap((question) => this.members(question)
      .filter((each) => JSON.stringify(this.markOf(each)) !== JSON.stringify(each.mark))
      .map((each) => ({ part: question.part, answer: each.answer, was: each.mark, mark: this.markOf(each) })));
  },

  isInFile() {
    return JSON.stringify(this.changes()) === JSON.stringify(kept.get(`${GIVEN.id}:in-file`) ?? []);
  },

  download() {
    if (!marker()) return askForName(() => this.download());
    downloadMarks(GIVEN.file.name, GIVEN.file.assignment, this.changes());
    kept.set(`${GIVEN.id}:in-file`, this.changes());
    this.showState();
    toast(`Saved ${counted(this.changes().length, "mark")}. Send the file to your instructor.`);
  },

  showState() {
    const count = this.changes().length;
    showSaved(count ? `${counted(count, "mark")} ${this.isInFile() ? "in your file" : "kept in this browser"}` : "", "ok");
    if (kept.inMemory.size) setAlert("storage", "This browser will not keep your marks through a reload. Save the marks file before you close the page.");
  },

  tools() {
    return button("Save marks file", () => this.download());
  },

  start() {
    this.showState();
    addEventListener("beforeunload", (event) => kept.inMemory.size && !this.isInFile() && event.preventDefault());
  },
};

const source = GIVEN.file ? fileSource : serverSource;
