// The dialog that edits a rubric.

/** `onSave` gets the new items. The dialog stays open, with the reason, if that fails. */
function editRubric(question, onSave) {
  const rows = [], list = el("div.rubric-rows"), sum = el("p.quiet", { role: "status" }), problem = el("p.problem", { role: "alert" });
  const items = () => rows.filter((row) => row.text.value.trim())
    .map((row) => ({ id: row.id, text: row.text.value.trim(), points: Number(row.points.value) }));

  function showSum() {
    const most = items().reduce((total, item) => total + Math.max(0, item.points), 0), outOf = question.outOf;
    fill(sum, Math.abs(most - outOf) < 0.005 ? `The items add up to the part's ${counted(outOf, "point")}.`
      : most > outOf ? `The items add up to ${number(most)}. A mark stops at ${number(outOf)}.`
      : `The items add up to only ${number(most)} of the part's ${counted(outOf, "point")}.`);
  }

  function addRow(item = { id: newId(), text: "", points: 1 }) {
    const place = rows.length + 1;
    const row = {
      id: item.id,
      text: el("input", { value: item.text, maxlength: 1000, placeholder: "A new item", "aria-label": `Item ${place}`, oninput: showSum }),
      points: el("input.points", { type: "number", step: "any", required: true, value: item.points, "aria-label": `Points for item ${place}`, oninput: showSum }),
    };
    const remove = () => {
      rows.splice(rows.indexOf(row), 1);
      line.remove();
      showSum();
      rows.at(-1)?.text.focus();
    };
    const line = el("div", row.text, row.points, el("button.plain", { type: "button", onclick: remove, "aria-label": `Remove item ${place}` }, "Remove"));
    rows.push(row);
    list.append(line);
    row.text.focus();
  }

  async function submit(event) {
    event.preventDefault();
    try {
      await onSave(items());
      dialog.close();
    } catch (error) {
      fill(problem, spans(error.message));
    }
  }

  const dialog = openDialog(`Rubric for part ${question.number}`, el("form", { onsubmit: submit },
    el("p", "Every mark that was given by ticking follows your change. Students see the items in their feedback. For a deduction, give points below 0."),
    list, sum, problem,
    el("div.buttons", button("Add another", () => addRow()), el("span.spacer"), button("Cancel", () => dialog.close()), el("button.primary", "Save rubric"))));
  question.items.forEach((item) => addRow(item));
  addRow();
  showSum();
}
