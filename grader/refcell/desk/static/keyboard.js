// Decides what a key means. The keyboard is in one mode at a time, and the header says which.
//
// While the cursor is in a box, every key is text. Only the person can end that: by Esc, by Tab,
// by a click or by saving. If the box is taken off the page first, keys do nothing at all, so the
// rest of a sentence can never tick an item or save a mark.

import { byId, el, fill } from "./elements.js";

const MODES = {
  keys: () => "Keys are shortcuts",
  typing: () => ["Typing. ", el("kbd", "Esc"), " leaves the box"],
  stranded: () => ["That box has gone. Press ", el("kbd", "Esc")],
};

let lastBox = null;
let restingPlace = null;

const isBox = (element) => !!element?.matches?.("textarea, input:not([type=checkbox])");

function mode() {
  if (isBox(document.activeElement)) return "typing";
  return lastBox && !lastBox.isConnected ? "stranded" : "keys";
}

export function drawMode() {
  if (document.body.dataset.mode === mode()) return;
  document.body.dataset.mode = mode();
  fill(byId("mode"), MODES[mode()]());
}

/** Gives a new view the focus. It returns to `element` whenever the person leaves a box. */
export function restFocusOn(element) {
  restingPlace = element;
  element?.focus({ preventScroll: true });
  drawMode();
}

/** Turns the keys back into shortcuts. Call it only for something that the person has just done. */
export function stopTyping() {
  lastBox = null;
  document.activeElement?.blur();
  restFocusOn(restingPlace);
}

/** Removes a dialog that the person has closed, which also ends their typing in it. */
export function removeDialog(dialog) {
  if (dialog.contains(lastBox)) lastBox = null;
  dialog.remove();
  drawMode();
}

/** True for Ctrl+Enter, or Cmd+Enter, which saves from any box. */
export const isSaveKey = (event) =>
  event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat;

/** Returns the name that a view's keys use for this key, or null if it is the browser's. */
function shortcutName(event) {
  if (event.altKey) return null;
  if (event.ctrlKey || event.metaKey)
    return event.shiftKey ? null : { z: "u", Enter: "Enter" }[event.key];
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return null;
  // The row of digits counts even where a layout puts other signs on it.
  const digit = event.key !== "?" && /^Digit(\d)$/.exec(event.code)?.[1];
  return digit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
}

/** Starts to listen. `currentKeys` returns the shortcuts in force, each as `{ says, run }`. */
export function listenToKeys(currentKeys) {
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (isBox(event.target) || mode() !== "keys") {
      if (event.key === "Escape" && !event.isComposing) stopTyping();
      return;
    }
    const key = shortcutName(event);
    const shortcut = currentKeys()[key];
    if (!shortcut) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) shortcut.run();
  });
  document.addEventListener("focusin", (event) => {
    if (isBox(event.target)) lastBox = event.target;
    else if (lastBox?.isConnected) lastBox = null;
    drawMode();
  });
  document.addEventListener("focusout", () => setTimeout(drawMode));
  document.addEventListener("click", onClick, { capture: true });
}

/** Takes the focus off a button that was clicked, where Enter would press it again. */
function onClick(event) {
  if (!event.detail || event.target.closest("dialog") || mode() === "typing") return;
  lastBox = null;
  if (event.target.closest("a, button")) stopTyping();
  drawMode();
}
