// One marker's pass through a question. It claims a few sheets ahead, so the next shows at once.
//
// A sheet is one screen: an answer, or several that are marked together. Each is a `member` of it.

import { isMarked, isSameMark } from "./marks.js";
import { waiting, waitingAnywhere } from "./outbox.js";
import { call } from "./server.js";
import { TAB } from "./storage.js";

const SHEETS_AHEAD = 4;
const SHEETS_OFFERED = 40;
const RENEW_MS = 30_000;
const RETRY_MS = 1500;

/** A split file has no students' ids, so it uses the keys of their answers. */
const idOf = (member) => member.student ?? member.answer;
const idsIn = (sheets) => sheets.flatMap((sheet) => sheet.members).map(idOf);

export class Deck {
  listed = []; // the sheets that are still to be claimed, as lists of students
  sheets = []; // those that have been claimed, in the order in which they are shown
  at = 0;
  ownCount = 0; // how many more answers this marker has marked since the last count
  isExhausted = false;
  isClosed = false;

  /** `onNews` is called when sheets arrive, or when the question or a mark changes. */
  constructor(assignment, part, marked, onNews) {
    this.about = { assignment, part, marked, holder: TAB, lapsed: marked };
    this.onNews = () => this.isClosed || onNews();
    this.renewal = setInterval(() => this.renew(), RENEW_MS);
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
    return idsIn(this.sheets.slice(0, this.at).filter((sheet) => !sheet.isDone));
  }

  memberFor(answer) {
    return this.sheets.flatMap((sheet) => sheet.members).findLast((each) => each.answer === answer);
  }

  /** Lists the students whose marks for this question are in `requests`. */
  idsSentIn(requests) {
    const { assignment, part } = this.about;
    const changes = requests.flatMap(
      (each) => (each.assignment === assignment && each.changes) || [],
    );
    return changes.filter((change) => change.part === part).map(idOf);
  }

  /** Lists what is to be had, apart from what this marker has passed over. `first` goes first. */
  async list(first) {
    const unsent = this.idsSentIn(waitingAnywhere());
    const { sheets, ...question } = await call("open_question", this.about);
    const passed = new Set([...this.skipped, ...idsIn(this.sheets.slice(this.at)), ...unsent]);
    const isFirst = (sheet) => !!first && sheet.students.includes(idOf(first));
    const left = sheets
      .map((sheet) => ({ ...sheet, students: sheet.students.filter((each) => !passed.has(each)) }))
      .filter((sheet) => sheet.students.length);
    this.listed = [...left.filter(isFirst), ...left.filter((sheet) => !isFirst(sheet))];
    Object.assign(this, {
      question,
      counts: question,
      ownCount: this.about.marked ? 0 : new Set(unsent).size,
    });
  }

  /** Renews the claims on the sheets in hand, which also brings any news of the rubric. */
  renew() {
    this.mustRenew = true;
    return this.topUp();
  }

  topUp() {
    if (this.question) this.fetching ??= this.fetch().finally(() => (this.fetching = null));
    return this.fetching;
  }

  async fetch() {
    try {
      while (!this.isClosed) {
        if (this.mustRenew || (this.listed.length && this.inHand.length < SHEETS_AHEAD))
          await this.takeMore();
        else if (!this.current && !this.isExhausted) await this.lookAgain();
        else break;
      }
      this.problem = null;
    } catch (error) {
      this.problem = error.message;
      clearTimeout(this.retry);
      this.retry = setTimeout(() => this.renew(), RETRY_MS);
    }
    this.onNews();
  }

  async takeMore() {
    this.mustRenew = false;
    const keep = [...idsIn(this.inHand), ...this.idsSentIn(waiting())];
    const want = Math.max(0, SHEETS_AHEAD - this.inHand.length);
    const offered = this.listed.slice(0, SHEETS_OFFERED);
    const { sheets, passed, lost, ...question } = await call("take", {
      ...this.about,
      keep,
      want,
      sheets: offered,
    });
    const gone = new Set(offered.slice(0, passed));
    this.listed = this.listed.filter((sheet) => !gone.has(sheet));
    this.question = question;
    // The sheet on screen stays even if it is lost, since the marker may be in the middle of it.
    for (const sheet of this.inHand) {
      const kept = sheet.members.filter((each) => !lost.includes(each.student));
      if (sheet === this.current) sheet.isShared = kept.length < sheet.members.length;
      else sheet.members = kept;
    }
    this.sheets = [...this.sheets.filter((sheet) => sheet.members.length), ...sheets];
    this.onNews();
  }

  /** At the end of the list, there may be new work, or answers that another marker has let go. */
  async lookAgain() {
    await this.lastSave;
    this.about.lapsed = true;
    if (!this.about.marked) await this.list();
    while (this.listed.length && !this.current && !this.isClosed) await this.takeMore();
    this.isExhausted = !this.current;
  }

  goTo(at) {
    this.at = Math.max(0, Math.min(this.sheets.length, at));
    this.isExhausted = false;
    this.topUp();
  }

  goOn() {
    const next = this.sheets.findIndex((sheet, at) => at > this.at && !sheet.isDone);
    this.goTo(next < 0 ? this.sheets.length : next);
  }

  setMark(member, mark) {
    if (isMarked(mark) !== isMarked(member.mark)) this.ownCount += isMarked(mark) ? 1 : -1;
    member.mark = mark;
  }

  /** Replaces the mark `from` by `to`, if the deck has that answer with that mark. */
  replaceMark(answer, from, to) {
    const member = this.memberFor(answer);
    if (member && isSameMark(member.mark, from)) this.setMark(member, to);
  }

  /** Asks for a sheet's marks once `outcome` has settled. A mark that is given meanwhile stays. */
  async reread(sheet, outcome) {
    const before = new Map(sheet.members.map((each) => [each.answer, each.mark]));
    await outcome;
    // If this fails, the next save of a mark that is out of date is refused, which is safe.
    const found = await call("open_answers", { ...this.about, students: idsIn([sheet]) }).catch(
      () => [],
    );
    for (const { answer, mark, flag } of found) {
      const member = sheet.members.find((each) => each.answer === answer);
      if (!member || member.mark !== before.get(answer)) continue;
      this.setMark(member, mark);
      member.flag = flag;
    }
    this.onNews();
  }

  /** Makes a sheet of each of the current one's members. */
  separate() {
    const [sheet, ...later] = this.sheets.splice(this.at);
    const relisted = later
      .filter((each) => !each.isDone)
      .map((each) => ({ students: idsIn([each]), nearest: each.twin?.student ?? "" }));
    this.at = this.sheets.push(...later.filter((each) => each.isDone));
    this.listed.unshift(...idsIn([sheet]).map((id) => ({ students: [id] })), ...relisted);
    this.topUp();
  }

  /** Lets go of the sheets in hand. If the server does not hear of it, their claims run out. */
  close() {
    this.isClosed = true;
    clearInterval(this.renewal);
    const sent = { ...this.about, keep: this.idsSentIn(waiting()), want: 0, sheets: [] };
    call("take", sent, { keepalive: true }).catch(() => {});
  }
}
