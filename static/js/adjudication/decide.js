// Deciding one document after another: the reply to each decision is the next document's page.

import { Store } from "../desk/store.js";
import { isSignIn, REQUEST_TIMEOUT, SIGNED_OUT } from "../session.js";
import { PATH_PREFIX } from "../site.js";
import { byId, ignoreDoubleClicks, keyOf, onKey, showDocument } from "../widgets/dom.js";
import { QuestionSet } from "../widgets/question_set.js";
import { startReading } from "../widgets/reading.js";
import { Questions } from "./questions.js";

const UNREACHABLE = "The server can't be reached. Try again.";

/** Widgets with their passages, by their questions, which can differ between documents. */
const sets = new Map();
let data;
let questions;
let busy = true;
let shownAt = 0;

async function setFor(definitions) {
  const key = JSON.stringify(definitions);
  if (!sets.has(key)) {
    const passage = byId("text");
    const set = await QuestionSet.create(definitions, passage);
    set.widgets.forEach((widget, n) => {
      widget.addEventListener("change", () => changed(questions.all[n]));
      widget.addEventListener("complete", () => completed(questions.all[n]));
      widget.addEventListener("engage", () => questions.active !== questions.all[n] && questions.activate(questions.all[n]));
    });
    sets.set(key, [set, passage]);
  }
  return sets.get(key);
}

const lasting = new Store("goldsmith:decisions:");
const draftKey = () => `${PATH_PREFIX}goldsmith:decisions:${byId("case").dataset.draft}`;
const storedDraft = () => JSON.parse(sessionStorage.getItem(draftKey())) ?? {};

/** Keeps the unsaved answers and reasons in this tab, through a reload, a skip or a new sign-in. */
function keepDraft() {
  const draft = JSON.stringify({ ...storedDraft(), ...questions.draft });
  byId("unsaved").hidden = !questions.all.some((question) => question.changed);
  if (draft === "{}") sessionStorage.removeItem(draftKey());
  else storeDraft(draft);
  questions.render();
}

/** The drafts of some dozen chapters fill the tab's storage. */
function storeDraft(draft) {
  try {
    sessionStorage.setItem(draftKey(), draft);
  } catch {
    showError("This tab has no room for another draft, so a reload would lose your work. You can still decide.");
  }
}

function changed(question) {
  question.discarded &&= question.widget.value === null;
  if (busy) return;
  if (questions.several || question.spans) byId("error").hidden = true;
  keepDraft();
}

/** In one question's queue, the last answer also decides. Otherwise the expert looks them over first. */
function completed(question) {
  const { next } = questions;
  if (!next && data.narrowed && question.data.open) byId("decision").requestSubmit(byId("save"));
  else questions.activate(next);
}

function enter(question, entry) {
  questions.enter(question, entry);
  question.widget.emit("change");
}

async function setUp() {
  questions?.leave();
  data = JSON.parse(byId("case-data").textContent);
  const [set, passage] = await setFor(data.questions.map(({ question }) => question)).catch(() => []);
  // It stays busy, since the answers in hand are those of the document before.
  if (!set) return showError("This document's questions couldn't be loaded. Reload the page.");
  byId("text").replaceWith(passage);
  showDocument(passage, data);
  questions = new Questions(data, set);
  byId("case").classList.toggle("instant", !questions.several && set.widgets[0].instant);
  const [draft, undone] = [storedDraft(), new Map(Object.entries(data.entered))];
  for (const question of questions.all) {
    const entry = draft[question.draftKey] ?? undone.get(question.key);
    if (entry) enter(question, entry);
  }
  keepDraft();
  questions.start();
  startReading(passage, lasting, byId("case").dataset.draft);
  questions.active?.spans?.reveal();
  shownAt = performance.now();
  busy = false;
}

function showError(message) {
  Object.assign(byId("error"), { textContent: message, hidden: false }).scrollIntoView({ block: "nearest" });
}

/** The next document's #case, or null after the last. Any other page is an error: leaving would lose the draft. */
async function fetchCase(url, body) {
  let response, page;
  try {
    response = await fetch(url, { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(REQUEST_TIMEOUT) });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    throw new Error(UNREACHABLE);
  }
  const next = page.getElementById("case");
  if (next || (response.ok && new URL(response.url).pathname === byId("queue").pathname)) return next;
  if (isSignIn(response.url)) throw new Error(SIGNED_OUT);
  throw new Error((!response.ok && page.querySelector("main")?.textContent) || UNREACHABLE);
}

async function load(url, body) {
  if (busy) return;
  busy = byId("case").ariaBusy = true;
  try {
    const next = await fetchCase(url, body);
    // After a stray key has discarded a document, undoing that brings back its many answers.
    const settles = body?.has(questions.several || questions.all[0].spans ? "decisions" : "seen");
    if (settles && (!next || next.querySelector("#error").hidden)) sessionStorage.removeItem(draftKey());
    if (!next) return location.assign(byId("queue").href);
    next.querySelector("#guideline").open = byId("guideline").open;
    byId("case").replaceWith(next);
    history.replaceState(null, "", next.dataset.url);
    next.querySelector("h1").focus();
    await setUp();
  } catch (error) {
    showError(body ? `That wasn't saved. ${error.message}` : error.message);
    busy = byId("case").ariaBusy = false;
  }
}

ignoreDoubleClicks("#case :is(a, button)", () => shownAt);
// The browser's Back button can bring up the page as it was left: on a decided document, and waiting.
addEventListener("pageshow", ({ persisted }) => persisted && busy && location.reload());

byId("main").addEventListener("submit", (event) => {
  event.preventDefault();
  if (busy) return;
  const body = new FormData(event.target, event.submitter);
  if (event.submitter.id === "save") {
    const unready = [questions.active ?? {}, ...questions.all].find(({ problem }) => problem);
    if (unready) {
      questions.activate(unready);
      return showError(unready.problem);
    }
    if (!questions.due.length) return load(document.querySelector("[data-skip]").href);
    body.set("decisions", JSON.stringify(questions.decisions));
  } else if (body.has("discard")) {
    const reasons = [questions.active, ...questions.due].map((question) => question?.reason.value);
    body.set("reason", reasons.find(Boolean) ?? "");
  }
  load(event.target.action, body);
});

byId("main").addEventListener("input", ({ target }) => target.matches(".reason") && !busy && keepDraft());

byId("main").addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (!control) return;
  const { take, edit, skip } = control.dataset;
  if (skip !== undefined) {
    event.preventDefault();
    return load(control.href);
  }
  if (busy) return;
  const { active } = questions;
  if ((take || edit) && active.holdsWork && !confirm("This replaces the spans that you have settled. Go on?")) return;
  if (take) {
    enter(active, { value: active.data.votes[take]?.value ?? null, discarded: take === "none" });
    completed(active);
  } else if (edit) {
    control.blur(); // So that Enter now decides.
    enter(active, { value: active.data.votes[edit].value });
    questions.activate(active);
  } else if (control.matches(".question-head")) {
    questions.activate(questions.all.find(({ element }) => element.contains(control)));
  } else if (control.id === "unfold") {
    questions.toggleFold();
  }
});

onKey(press);

function press(event) {
  const { target } = event;
  const key = keyOf(event);
  if (target.matches(".reason")) {
    if ((key !== "Enter" && key !== "Escape") || event.shiftKey) return;
    event.preventDefault();
    return questions?.several ? questions.activate(questions.active) : target.blur();
  }
  if (busy || questions.active?.spans?.press(event) || questions.active?.widget.press(event)) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && questions.several && !target.closest(".passage, .aside")) {
    event.preventDefault();
    return questions.step(step);
  }
  const handledByTarget = key === "Enter" ? target.matches("a, button, summary") : target.type === "search";
  if (handledByTarget || event.repeat) return;
  if (key === "Enter" && questions.several && questions.active && !questions.active.problem && questions.next) {
    event.preventDefault();
    return questions.activate(questions.next);
  }
  const shortcut = CSS.escape((event.shiftKey ? "Shift+" : "") + key);
  const controls = key ? document.querySelectorAll(`#case [aria-keyshortcuts="${shortcut}"]:not(.widget *)`) : [];
  const control = [...controls].find((one) => one.checkVisibility());
  if (!control) return;
  event.preventDefault();
  if (control.matches(".reason")) control.focus();
  else control.click();
  if (control.matches("summary")) control.scrollIntoView();
}

setUp();
