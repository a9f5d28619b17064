// Small helpers for building the page. Text always goes in as text, except through `sanitised`.

const GIVEN = JSON.parse(document.getElementById("given").textContent);

/** An element. `tag` may carry classes, as in "p.quiet". Children that are false or null are left out. */
function el(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
      else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
    }
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((each) => each || each === "0"));
  return element;
}

/** For HTML that the grader has sanitised, or that the server wrote. */
function sanitised(tag, html) {
  const element = el(tag);
  element.innerHTML = html;
  for (const picture of element.querySelectorAll("img:not([alt])")) picture.alt = picture.src ? "A picture" : "A picture that was not handed in";
  showNamesIn(element);
  return element;
}

/** Plain text with its `code` spans set as code. */
const spans = (text) => text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? el("code", piece) : piece));
const number = (value) => (value == null ? "–" : String(Math.round(value * 100) / 100));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
const route = (...names) => "#/" + names.map(encodeURIComponent).join("/");
const keyCap = (key) => el("kbd", { "aria-hidden": "true" }, key);

function button(label, action, { key, style = "" } = {}) {
  return el(`button${style}`, { type: "button", onclick: action, "aria-keyshortcuts": key }, key && keyCap(key), label);
}

function progressBar(done, total, label) {
  return el("progress", { value: done, max: Math.max(total, 1), "aria-label": label });
}

function table(headings, rows) {
  return el("table.list",
    el("thead", el("tr", headings.map((each) => el("th", { scope: "col" }, each)))),
    el("tbody", rows.map((row) => el("tr", row.map((cell) => el("td", cell))))));
}

function download(name, content) {
  const address = URL.createObjectURL(new Blob([JSON.stringify(content, null, 1)], { type: "application/json" }));
  el("a", { href: address, download: name }).click();
}

/** Values that outlast a reload. Where the browser refuses to store one, it is held in memory. */
const kept = {
  inMemory: new Map(),
  get(key) {
    if (this.inMemory.has(key)) return this.inMemory.get(key);
    try {
      return JSON.parse(localStorage.getItem(`refcell:${key}`));
    } catch {
      return null;
    }
  },
  set(key, value) {
    try {
      localStorage.setItem(`refcell:${key}`, JSON.stringify(value));
      this.inMemory.delete(key);
    } catch {
      this.inMemory.set(key, value);
    }
  },
  remove(key) {
    this.inMemory.delete(key);
    this.keys("").includes(key) && localStorage.removeItem(`refcell:${key}`);
  },
  keys(prefix) {
    const keys = [...this.inMemory.keys()];
    try {
      keys.push(...Object.keys(localStorage).filter((key) => key.startsWith("refcell:")).map((key) => key.slice(8)));
    } catch {}
    return keys.filter((key) => key.startsWith(prefix)).sort();
  },
};
