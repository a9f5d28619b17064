// Draws what surrounds every view: the trail in the header, messages, alerts and dialogs.

import { button, byId, el, fill, spans } from "./elements.js";
import { GIVEN } from "./given.js";
import { isSaveKey, removeDialog, restFocusOn } from "./keyboard.js";
import { reopen, route, visit } from "./visit.js";

let toastTimer = 0;

/** Replaces the view. `keys` are its shortcuts by name, each as `{ says, run }`. */
export function show({ crumbs = [], keys = {} }, ...content) {
  const home = el("a.home", { href: route() }, GIVEN.course);
  fill(
    byId("crumbs"),
    home,
    crumbs.map((each) => el("span", each)),
  );
  fill(byId("view"), content);
  visit.keys = keys;
  const titles = crumbs.filter((each) => typeof each === "string").reverse();
  document.title = [...titles, GIVEN.course].join(" · ");
  byId("view").querySelector("h1")?.setAttribute("tabindex", -1);
  restFocusOn(byId("view").querySelector(".work") ?? byId("view").querySelector("h1"));
}

export function showProblem(error) {
  const problem = el("p.problem", spans(error.message));
  show(
    {},
    el(
      "div.page",
      el("h1", "This cannot be opened"),
      el("section.card", problem, button("Try again", reopen)),
    ),
  );
}

export function toast(...text) {
  fill(byId("toast"), el("p", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), 5000);
}

/** Tells screen readers what a key has just done. */
export const announce = (text) => fill(byId("spoken"), text);

/** Shows exactly these alerts, each as `{ key, text, buttons }`. One that is unchanged stays put. */
export function showAlerts(alerts) {
  const wanted = new Map(alerts.map((each) => [each.key + each.text, each]));
  for (const old of [...byId("alerts").children]) {
    if (!wanted.delete(old.dataset.alert)) old.remove();
  }
  for (const [id, { text, buttons }] of wanted) {
    byId("alerts").append(el("div.alert", { "data-alert": id }, el("p", spans(text)), buttons));
  }
}

export function openDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title }, el("h2", title), content);
  dialog.addEventListener("close", () => removeDialog(dialog));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Opens a dialog with a form, which closes before it calls `onSubmit`. Ctrl+Enter submits it. */
export function openForm(title, onSubmit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    onSubmit();
  };
  const onkeydown = (event) => {
    if (!isSaveKey(event)) return;
    event.preventDefault();
    event.currentTarget.requestSubmit();
  };
  const dialog = openDialog(title, el("form", { onsubmit, onkeydown }, content));
  return dialog;
}
