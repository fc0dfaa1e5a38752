// How a question is answered. Each type has a module of its name here, whose default export extends Widget.

import { button, element, keycap, keyOf } from "./dom.js";

/** The widget for a question's JSON. `passage` is the element in which the page shows the text. */
export async function createWidget(question, passage) {
  const { default: Type } = await import(`./${question.type}.js`);
  // A page leaves out the fields that are empty.
  const categories = question.categories.map((category) => ({ definition: "", examples: [], ...category }));
  return new Type({ ...question, categories }, passage);
}

/**
 * A page places `element`, calls `show` for each text, passes keys to `press`, and reads `value`.
 * Where typing can give something that is no value, the type has it as `faultyInput`, for drafts to keep.
 *
 * Events: "change" when the person changed the value, "complete" when their key or click also finished
 * the answer, and "engage" when they turned to this question, so that keys should now come here.
 * "point" has as its `detail` the category that is under the pointer, the focus or the list's cursor.
 */
export class Widget extends EventTarget {
  /** In the type's canonical form, or null while there is no answer. */
  value = null;
  /** Pairs of keys and what they do, for a page's help. */
  keys = [];
  /** Whether choosing an answer also completes it, so that it needs no confirming. */
  instant = false;
  #shortcuts = new Map();
  #extras;

  constructor(question) {
    super();
    this.question = question;
    this.body = element("div", { class: "widget-body" });
    this.#extras = element("div", { class: "cluster widget-extras" });
    const optional = question.optional && element("span", { class: "badge" }, "Optional");
    const prompt = element("legend", {}, element("bdi", {}, question.prompt || question.key), optional);
    this.element = element("fieldset", { class: "widget" }, prompt, this.body, this.#extras);
    for (const type of ["pointerdown", "focusin"]) this.element.addEventListener(type, () => this.emit("engage"));
    if (question.optional) this.addShortcut("x", "Leave unanswered", () => this.complete(null));
  }

  /** False for a follow-up that the other answers don't call for. */
  get asked() {
    return !this.element.hidden;
  }

  set asked(asked) {
    if (asked !== this.asked) this.element.hidden = !asked;
  }

  /** The keys of the categories that the answer uses. */
  get categoryKeys() {
    return [];
  }

  /** Why the answer can't be saved as it stands; empty if it can. */
  get problem() {
    return this.value === null && !this.question.optional ? "This question needs an answer." : "";
  }

  /** The answer in a few words, if there is one. */
  get summary() {
    return this.value === null ? null : this.describe(this.value);
  }

  /** Any value on a text, in full. At the desk, `item` is that text's document. */
  describe(value, text, item) {
    return String(value);
  }

  /** Called at the desk before `show`, with the document as the API gives it. */
  prepare(item) {}

  /** Called once with the widget of the question that this one is `over`, and `follow` whenever that may have changed. */
  attach(underlying) {}

  follow() {}

  /** Called in adjudication with the annotators' different answers, each as `{value, count, names}`. */
  compare(votes) {}

  /** Starts on a text, which the page has put in the passage. */
  show(text, value = null) {
    this.value = value;
    this.render();
  }

  /** Called when keys start coming here. */
  activate() {}

  /** Whether a keydown event was the widget's. If not, the page may use it. */
  press(event) {
    const control = this.#shortcuts.get(keyOf(event));
    if (!control) return false;
    event.preventDefault();
    if (!event.repeat) control.click();
    return true;
  }

  // The rest is for the types.

  render() {}

  change(value) {
    this.value = value;
    this.render();
    this.emit("change");
  }

  complete(value) {
    this.change(value);
    this.emit("complete");
  }

  emit(type) {
    this.dispatchEvent(new Event(type));
  }

  addShortcut(key, label, action) {
    this.keys.push([key.toUpperCase(), label]);
    const made = button({ class: "choice plain", "aria-keyshortcuts": key }, action, keycap(key), label);
    this.#shortcuts.set(key, made);
    this.#extras.prepend(made);
    return made;
  }
}
