// Stands in for the server in a split file. The answers are in the page, and the marks and flags
// stay in the browser's storage until the marker saves them as a file.

import { toast } from "./frame.js";
import { GIVEN } from "./given.js";
import { changeFor, downloadMarks, isMarked, isSameMark, pointsOf } from "./marks.js";
import { inBrowser } from "./storage.js";
import { counted, number } from "./words.js";

const questionFor = (part) => GIVEN.file.questions.find((each) => each.part === part);
const membersOf = (question) => question.sheets.flatMap((sheet) => sheet.members);

// A later split can hold the same answer out of other points, and must not inherit this mark.
const markKey = (question, answer) => `mark:${answer}:${question.outOf}`;
const flagKey = (answer) => `flag:${answer}`;

/** Returns a member with the mark and the flag that have been given here. */
function asNow(question, member) {
  const mark = inBrowser.get(markKey(question, member.answer))?.value ?? member.mark;
  return { ...member, mark, flag: inBrowser.get(flagKey(member.answer))?.value ?? "" };
}

const membersNow = (question) => membersOf(question).map((each) => asNow(question, each));

/** Stores a value together with its step and what it replaces, so that it can be taken back. */
const write = (key, value, step) => inBrowser.set(key, { value, step, before: inBrowser.get(key) });

export function questionState(part) {
  const { sheets, ...question } = questionFor(part);
  const marks = membersNow(questionFor(part)).map((each) => each.mark);
  const done = marks.filter(isMarked).length;
  const comments = [...new Set(marks.map((each) => each.comment))].filter(Boolean);
  return {
    ...question,
    comments,
    done,
    total: marks.length,
    left: marks.length - done,
    inFiles: 0,
    toGrade: 0,
  };
}

export const FILE_ACTIONS = {
  open_question({ part, marked }) {
    const question = questionFor(part);
    const sheets = question.sheets.flatMap((sheet) => {
      const members = sheet.members
        .map((each) => asNow(question, each))
        .filter((each) => isMarked(each.mark) === marked);
      const groups = Object.values(Object.groupBy(members, (each) => JSON.stringify(each.mark)));
      return groups.map((group) => ({ students: group.map((each) => each.answer) }));
    });
    return { ...questionState(part), sheets };
  },

  take({ part, sheets, want }) {
    const question = questionFor(part);
    const taken = sheets.slice(0, want).map(({ students }) => {
      const isWanted = (each) => students.includes(each.answer);
      const sheet = question.sheets.find((each) => each.members.some(isWanted));
      const members = sheet.members.filter(isWanted).map((each) => asNow(question, each));
      return { ...sheet, ...(members.length === 1 && members[0].alone), members };
    });
    return { ...questionState(part), sheets: taken, passed: taken.length, lost: [] };
  },

  open_answers: ({ part, students }) =>
    membersNow(questionFor(part)).filter((each) => students.includes(each.answer)),

  save({ step, changes }) {
    const refusals = {};
    for (const { part, answer, was, mark } of changes) {
      const question = questionFor(part);
      const now = asNow(
        question,
        membersOf(question).find((each) => each.answer === answer),
      ).mark;
      if (isSameMark(now, was) || isSameMark(now, mark))
        write(markKey(question, answer), mark, step);
      else
        refusals[answer] = {
          now,
          why: `Another tab has given it ${number(pointsOf(now, question))}.`,
        };
    }
    return refusals;
  },

  flag: ({ step, answer, note }) => write(flagKey(answer), note, step),

  take_back({ taken }) {
    const written = [...inBrowser.list("mark:"), ...inBrowser.list("flag:")].filter(
      (each) => each.step === taken,
    );
    for (const { key, before } of written) inBrowser.set(key, before);
    return written;
  },
};

/** Returns everything that the marks file would hold now. */
function work() {
  const marks = [],
    flags = [];
  for (const question of GIVEN.file.questions) {
    for (const member of membersOf(question)) {
      const { answer, mark, flag } = asNow(question, member);
      if (!isSameMark(mark, member.mark))
        marks.push(changeFor(question, member, member.mark, mark));
      if (flag) flags.push({ part: question.part, answer, note: flag });
    }
  }
  return { marks, flags };
}

function described({ marks, flags }) {
  return (
    counted(marks.length, "mark") + (flags.length ? ` and ${counted(flags.length, "flag")}` : "")
  );
}

const DOWNLOADED = `${GIVEN.id}:in-file`;

/** Says how much has been marked, and whether the last marks file has all of it. */
export function fileState() {
  const now = work();
  const downloaded = inBrowser.get(DOWNLOADED) ?? { marks: [], flags: [] };
  const isInFile = JSON.stringify(now) === JSON.stringify(downloaded);
  const isEmpty = isInFile && !now.marks.length && !now.flags.length;
  return {
    isInFile,
    text: isEmpty ? "" : `${described(now)} ${isInFile ? "in your file" : "kept in this browser"}`,
  };
}

export function saveMarksFile() {
  downloadMarks(GIVEN.file.name, GIVEN.file.assignment, work());
  inBrowser.set(DOWNLOADED, work());
  toast(`Saved ${described(work())}. Send the file to your instructor.`);
}
