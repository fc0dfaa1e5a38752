// Helpers that the editors of questions and of categories share.

export const editor = document.getElementById("question-editor");
export const setup = JSON.parse(document.getElementById("question-editor-setup").textContent);

const store = editor.querySelector("input[type=hidden]");
export const questions = JSON.parse(store.value);

// The page holds each category once. It leaves out what the form was opened on, and a published category that
// is the same in the draft comes as its position there.
const base = store.form.elements.base_questions;
if (base) base.value ||= store.value;
for (const history of setup.published) {
  const drafted = questions.find(({ key }) => key === history.last.key)?.categories;
  for (const holder of [history, history.last]) {
    holder.categories = holder.categories.map((one) => (typeof one === "number" ? structuredClone(drafted[one]) : one));
  }
}

/** What conditions and parents call a question or category. A new one has no key, so it gets a `ref`. */
export const handle = (item) => item.ref || item.key;
export const newRef = () => `new-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

export const nameOf = (item) => (item.prompt ?? item.name) || item.key;
export const typeOf = (question) => document.getElementById(`type-${question.type}`);

/** A copy of a template's element, with finders for its controls. Use them before nesting other copies in it. */
export function fromTemplate(id) {
  const root = document.getElementById(id).content.firstElementChild.cloneNode(true);
  const find = (kind) => (name) => root.querySelector(`[data-${kind}="${name}"]`);
  return { root, field: find("field"), list: find("list"), piece: find("part"), button: find("do") };
}

/** Tells the form that the questions have changed. */
export function notifyChanged() {
  store.value = JSON.stringify(questions);
  store.dispatchEvent(new Event("input", { bubbles: true }));
  editor.dispatchEvent(new Event("edit"));
}

/** An empty number field has its placeholder's value, which is the setting's default. */
function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type !== "number") return control.value;
  const text = control.value || control.placeholder;
  return text ? Number(text) : null;
}

/** Shows the record in the controls under `root`, and writes what is typed back to it. */
export function bind(root, record) {
  for (const control of root.querySelectorAll("[data-field]")) {
    const { field: name, index } = control.dataset;
    const shown = index ? record[name]?.[index] : record[name];
    if (name in record) control[control.type === "checkbox" ? "checked" : "value"] = shown ?? "";
    control.addEventListener("input", () => {
      // A list has a control for each of its items.
      record[name] = index ? [...control.parentElement.children].map(valueOf) : valueOf(control);
      notifyChanged();
    });
  }
}

/** Wires the buttons that swap an item with its neighbours among `peers`, and calls `moved` with the neighbour. */
export function addMoveButtons({ button }, items, peers, item, moved) {
  const at = peers.indexOf(item);
  for (const [name, other] of [["up", peers[at - 1]], ["down", peers[at + 1]]]) {
    button(name).hidden = !other;
    button(name).onclick = () => {
      const [from, to] = [items.indexOf(item), items.indexOf(other)];
      [items[from], items[to]] = [other, item];
      moved(other);
    };
  }
}

/** A row for a retired or merged question or category, with a button that brings it back. */
export function retiredRow(text, bringBack) {
  const { root, button } = fromTemplate("former");
  root.firstElementChild.textContent = text;
  button("bring-back").onclick = bringBack;
  return root;
}

/** Opens a dialog, and calls `then` if it is confirmed. */
export function confirmDialog(dialog, then) {
  dialog.onclick = ({ target }) => {
    if (!("answer" in target.dataset)) return;
    dialog.close();
    if (target.dataset.answer) then();
  };
  dialog.showModal();
}
