// Keeps values through a reload, and gives each tab an id of its own.

const PREFIX = "refcell:";

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One of the browser's two stores. A value that the browser refuses is held in memory instead. */
class Store {
  inMemory = new Map();

  constructor(name) {
    try {
      this.storage = window[name];
    } catch {
      this.storage = null; // the browser's settings forbid it
    }
  }

  get(key) {
    return JSON.parse(this.inMemory.get(key) ?? this.storage?.getItem(PREFIX + key) ?? null);
  }

  set(key, value) {
    try {
      this.storage.setItem(PREFIX + key, JSON.stringify(value));
      this.inMemory.delete(key);
    } catch {
      this.inMemory.set(key, JSON.stringify(value));
    }
  }

  remove(key) {
    this.inMemory.delete(key);
    this.storage?.removeItem(PREFIX + key);
  }

  /** Lists the objects whose keys start with `prefix`, in order, each with its `key`. */
  list(prefix) {
    const stored = Object.keys(this.storage ?? {}).filter((key) => key.startsWith(PREFIX));
    const keys = new Set([
      ...this.inMemory.keys(),
      ...stored.map((key) => key.slice(PREFIX.length)),
    ]);
    return [...keys]
      .filter((key) => key.startsWith(prefix))
      .sort()
      .flatMap((key) => {
        const value = this.get(key); // another tab may just have removed it
        return value ? [{ ...value, key }] : [];
      });
  }
}

export const inBrowser = new Store("localStorage");
export const inTab = new Store("sessionStorage");

// A duplicated tab gets a copy of the tab's store. The id is only in there between one page and
// the next, so a reload keeps it and a duplicate makes its own.
export const TAB = inTab.get("tab") ?? newId();
inTab.remove("tab");
addEventListener("pagehide", () => inTab.set("tab", TAB));
addEventListener("pageshow", () => inTab.remove("tab"));

/**
 * What a person has typed or ticked and not yet saved. A tab prefers its own copy, so that two
 * tabs do not overwrite each other. The browser's copy outlasts a closed tab.
 */
export const drafts = {
  get: (key) => inTab.get(`draft:${key}`) ?? inBrowser.get(`draft:${key}`),
  keep: (key, value) => [inTab, inBrowser].forEach((store) => store.set(`draft:${key}`, value)),
  drop: (key) => [inTab, inBrowser].forEach((store) => store.remove(`draft:${key}`)),
};
