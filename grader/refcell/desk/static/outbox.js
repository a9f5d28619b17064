// Delivers every decision to the server, in the order in which it was made.
//
// A request stays in the browser's storage until the server has answered it, so neither a reload
// nor a stopped server loses one. Each has a `step`, by which the server knows one that comes
// twice. A refused request stays too, until a person has dealt with it.

import { GIVEN } from "./given.js";
import { marker } from "./names.js";
import { call, Refused } from "./server.js";
import { inBrowser, TAB } from "./storage.js";

const WAITING = `${GIVEN.id}:outbox:`;
const REFUSED = `${GIVEN.id}:refused:`;
const RETRY_MS = 1500;

// A tab holds a lock for as long as it is open. The others deliver its requests once it is closed.
const locks = GIVEN.file || !inBrowser.storage ? null : navigator.locks;
const ownLock = new Promise((granted) => {
  if (!locks) return granted();
  const holdForever = () => new Promise(() => granted());
  locks.request(WAITING + TAB, holdForever).catch(granted);
});

const replies = new Map(); // by key, the function that tells the sender the outcome
let closedTabs = new Set();
let listener,
  timer,
  lastTime = 0,
  isDelivering = false;

/** Why the server cannot be reached, or null if it can. */
export let failure = null;

/** Lists the requests of every tab that the server has not answered yet, oldest first. */
export function waitingAnywhere() {
  return inBrowser
    .list(WAITING)
    .map((each) => ({ action: "save", step: each.key.slice(-32), ...each }));
}

/** Lists the requests that are this tab's to deliver. */
export const waiting = () =>
  waitingAnywhere().filter((each) => each.tab === TAB || closedTabs.has(each.tab));

/** Lists the refusals. Each holds one `change` of a save, or else a whole `request`. */
export const refusals = () => inBrowser.list(REFUSED);

export function dismiss(refusal) {
  inBrowser.remove(refusal.key);
  listener.onChange();
}

/**
 * Sends `{ action, label, assignment, step, ... }`. The promise waits for as long as the server is
 * away, and gives `{ reply, isSaved }`.
 */
export function send(request) {
  lastTime = Math.max(lastTime + 1, Date.now());
  const key = `${WAITING}${lastTime}-${TAB}`;
  inBrowser.set(key, { person: marker(), ...request, tab: TAB });
  const outcome = new Promise((resolve) => replies.set(key, resolve));
  listener.onSend(request);
  listener.onChange();
  deliver();
  return outcome;
}

/** Starts to deliver. `given` has the functions `onSend`, `onReply` and `onChange`. */
export function startOutbox(given) {
  listener = given;
  // Without locks, a tab cannot tell which others are open, so it takes over whatever it finds.
  if (!locks) closedTabs = new Set(waitingAnywhere().map((each) => each.tab));
  addEventListener("storage", listener.onChange);
  listener.onChange();
  deliver();
}

async function deliver() {
  if (isDelivering) return;
  isDelivering = true;
  clearTimeout(timer);
  const before = failure;
  try {
    await ownLock;
    for (const tab of new Set(waitingAnywhere().map((each) => each.tab))) {
      if (tab !== TAB) await deliverIfClosed(tab);
    }
    await deliverFor(TAB);
    failure = null;
  } catch (error) {
    failure = error.message;
  }
  isDelivering = false;
  timer = setTimeout(deliver, RETRY_MS);
  if (failure || before) listener.onChange();
}

async function deliverIfClosed(tab) {
  if (!locks) return closedTabs.has(tab) && deliverFor(tab);
  await locks.request(WAITING + tab, { ifAvailable: true }, async (lock) => {
    if (!lock) return closedTabs.delete(tab);
    closedTabs.add(tab);
    for (const request of waitingAnywhere().filter((each) => each.tab === tab))
      await deliverOne(request);
  });
}

async function deliverFor(tab) {
  for (let next; (next = waitingAnywhere().find((each) => each.tab === tab));)
    await deliverOne(next);
}

async function deliverOne({ key, tab, ...request }) {
  const { action, label, assignment, step } = request;
  const outcome = { reply: null, isSaved: true };
  const refuse = (id, refusal) => {
    inBrowser.set(REFUSED + id, { assignment, label, step, ...refusal });
    outcome.isSaved = false;
  };
  try {
    outcome.reply = await call(action, request);
    for (const change of action === "save" ? request.changes : []) {
      if (outcome.reply[change.answer])
        refuse(step + change.answer, { change, ...outcome.reply[change.answer] });
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    refuse(step, { request, why: error.message });
  }
  inBrowser.remove(key);
  listener.onReply(request, outcome);
  listener.onChange();
  replies.get(key)?.(outcome);
  replies.delete(key);
}
