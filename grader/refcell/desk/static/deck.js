// One marker's pass through a question. It claims a few sheets ahead, so the next shows at once.

const SHEETS_AHEAD = 4, RENEW_SECONDS = 30;

class Deck {
  /** `onNews` is called when sheets arrive or the question changes. */
  constructor(assignment, part, marked, onNews) {
    Object.assign(this, { about: { assignment, part, marked }, onNews });
    Object.assign(this, { listed: [], sheets: [], at: 0, ownCount: 0, isFetching: false, isExhausted: false, isClosed: false });
    this.renewal = setInterval(() => this.fetch(true), RENEW_SECONDS * 1000);
  }

  get current() {
    return this.sheets[this.at];
  }

  get inHand() {
    return this.sheets.slice(this.at).filter((sheet) => !sheet.isDone);
  }

  get left() {
    const since = Math.max(this.ownCount, this.question.done - this.counts.done);
    return Math.min(this.counts.total, Math.max(0, this.counts.left - since));
  }

  get skipped() {
    return this.sheets.slice(0, this.at).filter((sheet) => !sheet.isDone).flatMap((sheet) => sheet.members);
  }

  /** Lists what is to be had, apart from what this marker has passed over. */
  async list() {
    const { sheets, ...question } = await source.open(this.about);
    const unsent = source.unsaved().filter((change) => change.part === this.about.part);
    const passed = new Set([...this.skipped, ...this.sheets.slice(this.at).flatMap((sheet) => sheet.members), ...unsent].map((each) => each.student ?? each.answer));
    this.listed = sheets.map((sheet) => ({ ...sheet, students: sheet.students.filter((each) => !passed.has(each)) }))
      .filter((sheet) => sheet.students.length);
    Object.assign(this, { question, counts: question, ownCount: this.about.marked ? 0 : unsent.length });
  }

  /** Tops up the sheets in hand. With `renew`, it renews their claims in any case. */
  async fetch(renew = false) {
    if (this.isFetching || this.isClosed || !this.question) return;
    this.isFetching = true;
    try {
      while (!this.isClosed && (renew || (this.listed.length && this.inHand.length < SHEETS_AHEAD))) {
        renew = false;
        await this.takeMore();
      }
      if (!this.current && !this.isExhausted && !this.isClosed) await this.lookAgain();
      this.problem = null;
    } catch (error) {
      this.problem = error.message;
      setTimeout(() => this.fetch(), 1500);
    }
    this.isFetching = false;
    if (!this.isClosed) this.onNews();
  }

  async takeMore() {
    const unsent = source.unsaved().filter((change) => change.part === this.about.part);
    const keep = [...this.inHand.flatMap((sheet) => sheet.members), ...unsent].map((each) => each.student);
    const want = Math.max(0, SHEETS_AHEAD - this.inHand.length);
    const offered = this.listed.slice(0, 40);
    const { sheets, passed, lost, ...question } = await source.take({ ...this.about, keep, want, sheets: offered });
    const gone = new Set(offered.slice(0, passed));
    this.listed = this.listed.filter((sheet) => !gone.has(sheet));
    this.question = question;
    for (const sheet of this.inHand) sheet.members = sheet.members.filter((each) => !lost.includes(each.student));
    this.sheets = [...this.sheets.filter((sheet) => sheet.members.length), ...sheets];
    if (!this.isClosed) this.onNews();
  }

  /** At the end of the list, there may be new work, or answers that another marker has let go. */
  async lookAgain() {
    await this.lastSave;
    if (!this.about.marked) await this.list();
    while (this.listed.length && !this.current && !this.isClosed) await this.takeMore();
    this.isExhausted = !this.current;
  }

  goTo(at) {
    this.at = Math.max(0, Math.min(this.sheets.length, at));
    this.isExhausted = false;
    this.fetch();
  }

  goOn() {
    const next = this.sheets.findIndex((sheet, at) => at > this.at && !sheet.isDone);
    this.goTo(next < 0 ? this.sheets.length : next);
  }

  /** Gives each member their mark, from a function of their place. */
  save(sheet, markAt, label) {
    const changes = sheet.members.flatMap((each, at) => changesFor(this.about.part, [each], markAt(at)));
    const isMarked = (mark) => pointsOf(mark, this.question) != null;
    for (const [at, change] of changes.entries()) {
      this.ownCount += isMarked(change.mark) - isMarked(change.was);
      sheet.members[at].mark = change.mark;
    }
    this.lastSave = source.save(this.about.assignment, label, changes);
  }

  /** The server has not taken a mark. `now` is the one that it has, unless the answer is gone. */
  noteRefusal(change, now) {
    const member = this.sheets.flatMap((sheet) => sheet.members).find((each) => each.answer === change.answer);
    if (member && now) member.mark = now;
  }

  /** Makes a sheet of each of the current one's members. */
  separate() {
    const [sheet, ...later] = this.sheets.splice(this.at);
    const single = (each) => (GIVEN.file ? { ...sheet, ...each.alone, members: [each] } : { students: [each.student] });
    this.at = this.sheets.push(...later.filter((each) => each.isDone));
    this.listed.unshift(...sheet.members.map(single), ...later.filter((each) => !each.isDone).map(asListed));
    this.fetch();
  }

  close() {
    this.isClosed = true;
    clearInterval(this.renewal);
    const keep = source.unsaved().filter((change) => change.part === this.about.part).map((each) => each.student);
    source.take({ ...this.about, keep, want: 0, sheets: [] }, { keepalive: true }).catch(() => {}); // or they run out
  }
}

const asListed = (sheet) => (GIVEN.file ? sheet : { students: sheet.members.map((each) => each.student), nearest: sheet.twin?.student ?? "" });
