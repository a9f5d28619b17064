// Makes boxes whose text outlasts a redraw, a reload and a closed tab.

import { el } from "./elements.js";
import { drafts } from "./storage.js";

/** Makes an input or a textarea that keeps its text under `key`. */
export function keptBox(tag, key, attributes, initial = "") {
  const box = el(tag, attributes);
  box.value = drafts.get(key) ?? initial;
  box.dataset.draft = key;
  box.addEventListener("input", () => (box.value ? drafts.keep(key, box.value) : drafts.drop(key)));
  return box;
}

/** Empties a kept box whose text has been used. */
export function clearBox(box) {
  drafts.drop(box.dataset.draft);
  box.value = "";
}
