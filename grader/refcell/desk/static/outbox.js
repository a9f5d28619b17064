// Marks on their way to the server. Each stays in the browser's storage until the server has it,
// so neither a reload nor a stopped server loses one.

const outbox = {
  prefix: `${GIVEN.id}:outbox:`,
  refusedPrefix: `${GIVEN.id}:refused:`,
  waiters: new Map(),
  isSending: false,
  retry: 0,
  count: 0,
  onRefused: null,

  entries() {
    return kept.keys(this.prefix).map((key) => ({ key, ...kept.get(key) })).filter((entry) => entry.changes);
  },

  /** Gives the refusals, by answer, once the server has replied. */
  add(assignment, label, changes) {
    const key = `${this.prefix}${Date.now()}-${String(this.count++).padStart(6, "0")}-${HOLDER}`;
    kept.set(key, { assignment, label, changes });
    this.showSending();
    const replied = new Promise((resolve) => this.waiters.set(key, resolve));
    this.send();
    return replied;
  },

  async send() {
    if (this.isSending) return;
    this.isSending = true;
    this.retry = clearTimeout(this.retry);
    try {
      // Tabs share the storage, and two that sent at once could put its marks out of order.
      await (navigator.locks ? navigator.locks.request(this.prefix, () => this.sendAll()) : this.sendAll());
      setAlert("unsaved", null);
    } catch (error) {
      this.showFailure(error);
      this.retry = setTimeout(() => this.send(), 1500);
    }
    this.isSending = false;
    this.showRefusals();
    if (!this.retry && this.entries().length) this.send(); // one was added as the lock was let go
  },

  async sendAll() {
    for (let entry; (entry = this.entries()[0]); ) {
      this.showSending();
      const refused = await call("save", { assignment: entry.assignment, changes: entry.changes });
      for (const change of entry.changes.filter((each) => refused[each.answer])) {
        const { assignment, label } = entry;
        kept.set(this.refusedPrefix + change.answer, { assignment, label, change, ...refused[change.answer] });
        this.onRefused?.(change, refused[change.answer].now);
      }
      kept.remove(entry.key);
      this.waiters.get(entry.key)?.(refused);
      this.waiters.delete(entry.key);
      showSaved("Saved", "ok");
    }
    if (byId("saved").textContent) showSaved("Saved", "ok"); // another tab may have sent them
    for (const resolve of this.waiters.values()) resolve({});
    this.waiters.clear();
  },

  showSending() {
    if (!byId("saved").matches(".failed")) showSaved("Saving…", "");
  },

  showFailure(error) {
    const entries = this.entries(), count = entries.flatMap((entry) => entry.changes).length;
    showSaved(`${count} not saved`, "failed");
    setAlert("unsaved",
      `${counted(count, "mark")} not saved yet. ${error.message} They are kept in this browser, and tried again every few seconds.`,
      button("Download them", () => this.download()));
  },

  /** For a server that will not be back at this address: files for `refcell mark --import`. */
  download() {
    const entries = this.entries();
    for (const assignment of new Set(entries.map((entry) => entry.assignment))) {
      const marks = new Map();
      for (const change of entries.filter((entry) => entry.assignment === assignment).flatMap((entry) => entry.changes)) {
        marks.set(change.answer, { ...change, was: (marks.get(change.answer) ?? change).was });
      }
      downloadMarks(`${assignment}-unsaved`, assignment, [...marks.values()]);
    }
  },

  showRefusals() {
    for (const key of kept.keys(this.refusedPrefix)) {
      const { assignment, label, change, why, now } = kept.get(key);
      const end = () => {
        kept.remove(key);
        setAlert(key, null);
      };
      const replace = () => {
        end();
        this.add(assignment, label, [{ ...change, was: now }]);
        this.onRefused?.(change, change.mark);
      };
      const comment = change.mark.comment && ` Your comment was: ${change.mark.comment}`;
      setAlert(key, `Your mark (${label}) was not saved. ${why}${comment}`,
        now && button("Use mine", replace),
        button(now ? "Keep theirs" : "Dismiss", end),
        el("a.button", { href: route(assignment, "student", change.student) }, "Open the student"));
    }
  },
};

function showSaved(text, state) {
  fill(byId("saved"), text).className = state;
}

function downloadMarks(name, assignment, marks) {
  download(`${name}-marks.json`, { format: GIVEN.marksFormat, assignment, marker: marker(), marks });
}
