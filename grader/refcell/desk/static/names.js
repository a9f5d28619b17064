// Hides students' names until the marker asks for them, and keeps the marker's own name.

import { el } from "./elements.js";
import { openForm } from "./frame.js";
import { GIVEN } from "./given.js";
import { inBrowser } from "./storage.js";

export let showsNames = false;

export function toggleNames() {
  showsNames = !showsNames;
  showNamesIn(document);
}

export function showNamesIn(root) {
  for (const each of root.querySelectorAll("[data-name]")) {
    each.dataset.hidden ??= each.textContent;
    each.textContent = showsNames ? each.dataset.name : each.dataset.hidden;
  }
}

/** Makes an element that reads `hidden` until names are shown. */
export function hiddenName(name, hidden) {
  return el("bdi", { "data-name": name, "data-hidden": hidden }, showsNames ? name : hidden);
}

export const marker = () => (!GIVEN.isNameFixed && inBrowser.get("marker")) || GIVEN.person || "";

export function askForName(then) {
  const name = el("input", {
    value: marker(),
    required: true,
    pattern: ".*\\S.*",
    maxlength: 100,
    autocomplete: "name",
  });
  const save = () => {
    inBrowser.set("marker", name.value.trim());
    then();
  };
  openForm(
    "Who is marking?",
    save,
    el("label.field", "Your name, for the history of each mark", name),
    el("div.buttons", el("button.primary", "Save")),
  );
}
