// Deciding one document after another: the reply to each decision is the next document's page.

import { byId, keyOf } from "../widgets/dom.js";
import { createWidget } from "../widgets/widget.js";

/** Widgets with their passages, by question: the revision, and so the question, can differ between documents. */
const benches = new Map();
let widget;
let busy = true;

async function benchFor(question) {
  const key = JSON.stringify(question);
  if (!benches.has(key)) {
    const passage = byId("text");
    const made = await createWidget({ ...question, optional: false }, passage);
    made.addEventListener("complete", () => byId("save").click());
    benches.set(key, [made, passage]);
  }
  return benches.get(key);
}

function show(value) {
  widget.show(JSON.parse(byId("case-data").textContent).text, value);
  widget.activate();
}

async function setUp() {
  const { question, text, value } = JSON.parse(byId("case-data").textContent);
  let passage;
  [widget, passage] = await benchFor(question);
  byId("text").replaceWith(passage);
  passage.textContent = text;
  byId("widget").replaceChildren(widget.element);
  byId("case").classList.toggle("instant", widget.instant);
  show(value);
  busy = false;
}

function complain(message) {
  Object.assign(byId("trouble"), { textContent: message, hidden: false }).scrollIntoView({ block: "nearest" });
}

async function go(url, body) {
  if (busy) return;
  busy = true;
  try {
    const response = await fetch(url, body && { method: "POST", body });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const next = page.getElementById("case");
    if (!next && response.ok) return location.assign(response.url);
    if (!next) throw new Error(page.querySelector("main").innerText);
    next.querySelector("#guideline").open = byId("guideline").open;
    byId("case").replaceWith(next);
    history.replaceState(null, "", next.dataset.url);
    next.querySelector("h1").focus();
    await setUp();
  } catch (error) {
    const why = error instanceof TypeError ? "The server can't be reached. Try again." : error.message;
    complain(body ? `That wasn't saved. ${why}` : why);
    busy = false;
  }
}

byId("main").addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter.id === "save") {
    if (widget.problem) return complain(widget.problem);
    event.submitter.value = JSON.stringify(widget.value);
  }
  go(event.target.action, new FormData(event.target, event.submitter));
});

byId("main").addEventListener("click", (event) => {
  const { edit, onward } = event.target.closest("a, button")?.dataset ?? {};
  if (edit) {
    show(JSON.parse(edit));
    event.target.blur(); // So that Enter now decides.
  } else if (onward !== undefined) {
    event.preventDefault();
    go(event.target.closest("a").href);
  }
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = keyOf(event);
  if (target.id === "reason") {
    if (key !== "Enter" && key !== "Escape") return;
    event.preventDefault();
    return target.blur();
  }
  if (busy || widget.press(event) || event.repeat) return;
  if (key === "Enter" ? target.matches("a, button, summary") : target.type === "search") return; // Those are theirs.
  const shortcut = CSS.escape((event.shiftKey ? "Shift+" : "") + key);
  const control = key && document.querySelector(`#case [aria-keyshortcuts="${shortcut}"]:not(.widget *)`);
  if (!control) return;
  event.preventDefault();
  if (control.id === "reason") control.focus();
  else control.click();
});

setUp();
