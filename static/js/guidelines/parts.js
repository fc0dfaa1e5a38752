// What the editors of questions and of categories are both built from.

export const editor = document.getElementById("question-editor");

/** A copy of a template's element, with ways to reach into it. Call them before nesting other parts in it. */
export function part(id) {
  const root = document.getElementById(id).content.firstElementChild.cloneNode(true);
  const find = (kind) => (name) => root.querySelector(`[data-${kind}="${name}"]`);
  return { root, field: find("field"), list: find("list"), piece: find("part"), button: find("do") };
}

/** Tells the form that the questions have changed. */
export function changed() {
  editor.dispatchEvent(new Event("edit"));
}

export function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type !== "number") return control.value;
  const text = control.value || control.defaultValue;
  return text ? Number(text) : null;
}

/** Shows the record in the controls under `root`, and writes what is typed back to it. */
export function bind(root, record) {
  for (const control of root.querySelectorAll("[data-field]")) {
    const name = control.dataset.field;
    if (name in record) control[control.type === "checkbox" ? "checked" : "value"] = record[name] ?? "";
    control.addEventListener("input", () => {
      record[name] = valueOf(control);
      changed();
    });
  }
}

/** Wires the buttons that move an item in its list and remove it. `redraw` takes the position to focus. */
export function arrange({ button }, items, item, redraw) {
  const at = items.indexOf(item);
  for (const [name, to] of [["up", at - 1], ["down", at + 1]]) {
    button(name).hidden = !(to in items);
    button(name).onclick = () => {
      items.splice(to, 0, ...items.splice(at, 1));
      redraw(to);
    };
  }
  button("remove").textContent = item.key ? "Retire" : "Remove";
  button("remove").onclick = () => {
    items.splice(at, 1);
    redraw(Math.min(at, items.length - 1));
  };
}

/** A line for something that earlier revisions had. */
export function former(text, bringBack) {
  const { root, button } = part("former");
  root.firstElementChild.textContent = text;
  button("bring-back").onclick = bringBack;
  return root;
}

/** Opens a dialog, and calls `then` if it is confirmed. */
export function ask(dialog, then) {
  dialog.onclick = ({ target }) => {
    if (!("answer" in target.dataset)) return;
    dialog.close();
    if (target.dataset.answer) then();
  };
  dialog.showModal();
}
