// A visit is the time from opening one view until leaving it.

import { byId } from "./elements.js";

class Visit {
  isOver = false;
  keys = {};
  waits = 0;

  // A view replaces those of these four that it needs.
  onLeave() {}
  /** Is called with each request as it enters the outbox. */
  onSend() {}
  /** Is called with each request that the server has answered, and its outcome. */
  onReply() {}
  /** Is called with a step that is being taken back. It returns true if this view can show that. */
  onUndo() {}

  /** Shuts out keys and clicks until `work` is done, as they would fall on something unseen. */
  async waitFor(work) {
    this.waits += 1;
    drawWaiting();
    try {
      return await work;
    } finally {
      this.waits -= 1;
      drawWaiting();
    }
  }
}

export let visit = new Visit();

export function beginVisit() {
  visit.isOver = true;
  visit.onLeave();
  visit = new Visit();
  drawWaiting();
  return visit;
}

function drawWaiting() {
  byId("view").inert = visit.waits > 0;
}

/** Returns the address of a view, from its assignment, its name and what it is about. */
export const route = (...names) => "#/" + names.map(encodeURIComponent).join("/");

/** Opens a view afresh, even if it is the current one. `options` are passed to it. */
export function goTo(address, options = {}) {
  if (address !== location.hash) history.pushState(null, "", address);
  dispatchEvent(new CustomEvent("hashchange", { detail: options }));
}

export const reopen = () => goTo(location.hash);
export const TO_FRONT_PAGE = { says: "See what is left", run: () => goTo(route()) };
