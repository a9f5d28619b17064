// Keeps a view up to date with the server.

import { toast } from "./frame.js";

/**
 * Calls `draw` with what `fetch` gives: now, after each decision, and on returning to the tab.
 * Only the reply to the latest request is drawn, so an older one cannot bring back an older mark.
 */
export async function keepDrawn(visit, fetch, draw) {
  let latest = 0;
  async function refresh() {
    const own = ++latest;
    const reply = await fetch();
    if (own === latest && !visit.isOver) draw(reply);
  }
  const refreshOrSay = () =>
    refresh().catch((error) => toast(`This page may be out of date. ${error.message}`));
  visit.onReply = refreshOrSay;
  visit.onLeave = () => removeEventListener("focus", refreshOrSay);
  addEventListener("focus", refreshOrSay);
  await refresh();
}
