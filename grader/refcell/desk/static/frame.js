// What surrounds every view: the header, alerts, dialogs, hidden names and the keyboard.

const byId = (id) => document.getElementById(id);
const frame = { keys: {}, visit: 0, onLeave: null, showsNames: false, toastTimer: 0 };

/** Replaces the view. Each of `keys` is a key's name, with what it does and its action. */
function show({ crumbs = [], keys = {}, focus }, ...content) {
  const home = el("a.home", { href: route() }, GIVEN.course);
  fill(byId("crumbs"), home, crumbs.map((each) => el("span", each)));
  fill(byId("view"), ...content);
  frame.keys = keys;
  document.title = [...crumbs.filter((each) => typeof each === "string").reverse(), GIVEN.course].join(" · ");
  const target = focus ?? byId("view").querySelector("h1");
  if (target && !target.matches("input, [tabindex]")) target.tabIndex = -1;
  target?.focus();
}

function toast(...text) {
  fill(byId("toast"), el("p", text));
  clearTimeout(frame.toastTimer);
  frame.toastTimer = setTimeout(() => fill(byId("toast")), 4000);
}

/** An alert stays until it is dealt with. One with the same name replaces it, and no content ends it. */
function setAlert(name, text, ...buttons) {
  const old = [...byId("alerts").children].find((each) => each.dataset.alert === name);
  if (old?.dataset.text === text) return;
  old?.remove();
  if (text) byId("alerts").append(el("div.alert", { "data-alert": name, "data-text": text }, el("p", spans(text)), buttons));
}

/** Runs an action that talks to the server, and says plainly if it fails. Gives whether it worked. */
async function attempt(action) {
  try {
    await action();
    setAlert("failed", null);
    return true;
  } catch (error) {
    setAlert("failed", `That was not done. ${error.message}`, button("Dismiss", () => setAlert("failed", null)));
    return false;
  }
}

function openDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() }, el("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function showNamesIn(root) {
  for (const each of root.querySelectorAll("[data-name]")) {
    each.dataset.hidden ??= each.textContent;
    each.textContent = frame.showsNames ? each.dataset.name : each.dataset.hidden;
  }
}

const nameOf = (who) => (who.name ? `${who.name} (${who.student})` : who.student);

/** Shows `hidden` until names are asked for. */
function hiddenName(name, hidden) {
  return el("bdi", { "data-name": name, "data-hidden": hidden }, frame.showsNames ? name : hidden);
}

function toggleNames() {
  frame.showsNames = !frame.showsNames;
  showNamesIn(document);
  drawTools();
}

const marker = () => (GIVEN.isNameFixed ? GIVEN.person : kept.get("marker") || GIVEN.person || "");

function askForName(then) {
  const name = el("input", { value: marker(), required: true, pattern: ".*\\S.*", maxlength: 100, autocomplete: "name" });
  const save = (event) => {
    event.preventDefault();
    kept.set("marker", name.value.trim());
    dialog.close();
    drawTools();
    then?.();
  };
  const dialog = openDialog("Who is marking?",
    el("form", { onsubmit: save }, el("label.field", "Your name, for the history of each mark", name),
      el("div.buttons", el("button.primary", "Save"))));
}

const everywhere = () => ({ ...(GIVEN.file ? {} : { n: ["Show or hide names", toggleNames] }), "?": ["List the keys", showKeys] });
const TO_FRONT_PAGE = { Enter: ["See what is left", () => (location.hash = route())] };
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→" };

function showKeys() {
  const listed = Object.entries({ ...frame.keys, ...everywhere() }).filter(([, [says]]) => says);
  const dialog = openDialog("Keys",
    el("dl.keys", listed.map(([key, [says, , label]]) => [el("dt", el("kbd", label ?? KEY_NAMES[key] ?? key)), el("dd", says)])),
    el("div.buttons", button("Close", () => dialog.close())));
}

function drawTools() {
  fill(byId("tools"),
    source.tools?.(),
    !GIVEN.file && button(frame.showsNames ? "Hide names" : "Show names", toggleNames, { key: "n", style: ".plain" }),
    button("Keys", showKeys, { key: "?", style: ".plain" }),
    GIVEN.isNameFixed ? el("span.quiet", marker()) : button(marker() ? `Marker: ${marker()}` : "Your name", () => askForName(), { style: ".plain" }));
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isForControl = event.key === "Enter" && event.target.matches("a, button, summary");
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (isTyping || isForControl || document.querySelector("dialog[open]")) return;
  if ((event.ctrlKey || event.metaKey || event.altKey) && !isUndo) return;
  // The digits' keys count wherever a layout puts other signs on them.
  const digit = event.key !== "?" && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = isUndo ? "u" : digit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const [, action] = frame.keys[key] ?? everywhere()[key] ?? [];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action();
});
