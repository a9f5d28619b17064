// Talks to Jupyter's server. file.js has the same `source` for a page that was split off.

const HOLDER = (() => {
  try {
    return (sessionStorage.refcellHolder ??= newId()); // so that a reload keeps its answers
  } catch {
    return newId();
  }
})();

async function call(action, sent = {}, options = {}) {
  let response;
  try {
    response = await fetch(`${GIVEN.base}api/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-XSRFToken": /\b_xsrf=([^;]*)/.exec(document.cookie)?.[1] ?? "" },
      body: JSON.stringify({ ...sent, person: marker() }),
      signal: AbortSignal.timeout(action === "save" ? 15_000 : 180_000),
      ...options,
    });
  } catch {
    throw new Error("The server does not answer. If it has stopped, run `refcell mark` again.");
  }
  if (response.status === 403) throw new Error("You are signed out. Open the address that `refcell mark` printed.");
  const body = await response.json().catch(() => ({}));
  if (!response.ok || !("reply" in body)) throw new Error(body.message ?? `The server gave error ${response.status}.`);
  return body.reply;
}

const linkTo = (page, values) => `${GIVEN.base}${page}?${new URLSearchParams(values)}`;

const serverSource = {
  open: (sent) => call("open_question", sent),
  take: (sent, options) => call("take", { ...sent, holder: HOLDER }, options),
  save: (assignment, label, changes) => outbox.add(assignment, label, changes),
  unsaved: () => outbox.entries().flatMap((entry) => entry.changes),
  start() {
    outbox.send();
    addEventListener("beforeunload", (event) => outbox.entries().length && event.preventDefault());
  },
};
