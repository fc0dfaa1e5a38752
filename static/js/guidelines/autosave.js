// Saves the draft as it is typed. If someone else saved first, the server combines the two on submission.

import { REQUEST_TIMEOUT, renewToken } from "../session.js";
import { PATH_PREFIX } from "../site.js";

const PAUSE = 700;
const RETRY = 4000;
const KEPT_FIELDS = ["guideline", "questions", "base_guideline", "base_questions", "version"];
const BAD_CONTENT = [400, 413];

const form = document.getElementById("draft");
const state = document.getElementById("save-state");
const fields = form.elements;

const typed = () => JSON.stringify({ guideline: fields.guideline.value, questions: JSON.parse(fields.questions.value) });

let saved = typed();
/** Content that was sent and got no reply. It is sent again, since only the reply has the draft's new version. */
let unconfirmed = null;
let runningSave = null;
let conflicted = false;
let serverReached = false;
let leaving = false;
let timer;

function showState(text, trouble = false) {
  state.textContent = text;
  state.className = trouble ? "field-error" : "muted";
}

const isSaved = () => unconfirmed === null && typed() === saved;

const saveNow = () => (runningSave ??= save().finally(() => (runningSave = null)));

function saveIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(saveNow, delay);
}

/** True if the server has the draft, or would combine it with someone else's. */
async function save() {
  if (isSaved()) {
    showState("Saved");
    return true;
  }
  const content = (unconfirmed ??= typed());
  let response, reply, problem;
  try {
    response = await fetch(form.dataset.url, {
      method: "PUT",
      headers: { "Content-Type": "application/json", "X-CSRFToken": renewToken(form) },
      signal: AbortSignal.timeout(REQUEST_TIMEOUT),
      body: JSON.stringify({ ...JSON.parse(content), version: fields.version.value }),
    });
    reply = await response.json();
    if (!response.ok) [problem] = reply.errors;
    if (response.ok || BAD_CONTENT.includes(response.status)) unconfirmed = null;
  } catch {
    showState("Not saved: the server doesn't answer. Trying again…", true);
    return saveIn(RETRY);
  }
  if (response.ok) {
    saved = content;
    fields.version.value = reply.version;
    fields.base_guideline.value = reply.guideline;
    fields.base_questions.value = JSON.stringify(reply.questions);
    if (isSaved()) showState("Saved");
    else saveIn(PAUSE);
    return true;
  }
  if (problem.field === "version") {
    conflicted = true;
    document.getElementById("combine").hidden = false;
    showState("Not saved: the draft was changed in another tab, or by someone else.", true);
    return true;
  }
  showState(response.status === 401 ? "Not saved: sign in again, in another tab." : `Not saved: ${problem.message}`, true);
  saveIn(RETRY);
}

form.addEventListener("input", () => {
  if (conflicted || isSaved()) return;
  showState("Saving…");
  saveIn(PAUSE);
});

form.addEventListener("submit", async (event) => {
  const discarding = event.submitter?.id === "discard";
  // A save must end first, or the server would take it for someone else's. And unsaved work is tried as a
  // save, since it would be lost with the page if the form met no server, or a request to sign in.
  if (runningSave || (!discarding && !serverReached && !isSaved())) {
    event.preventDefault();
    serverReached = await saveNow();
    if (serverReached || discarding) form.requestSubmit(event.submitter);
    serverReached = false;
    return;
  }
  if (discarding && !confirm("Discard all unpublished changes, other leads' too?")) return event.preventDefault();
  clearTimeout(timer);
  renewToken(form);
  leaving = true;
});

addEventListener("beforeunload", (event) => {
  if (!leaving && !isSaved()) event.preventDefault();
});

// Unsaved work outlasts a reload, and the way through the sign-in page, in this tab and for this member.
addEventListener("pagehide", () => {
  if (leaving || isSaved()) return;
  const values = Object.fromEntries(KEPT_FIELDS.map((name) => [name, fields[name].value]));
  sessionStorage.setItem(PATH_PREFIX + form.dataset.storage, JSON.stringify({ values, saved, unconfirmed }));
});
addEventListener("pageshow", async () => {
  leaving = false;
  const kept = JSON.parse(sessionStorage.getItem(PATH_PREFIX + form.dataset.storage));
  if (!kept) return;
  sessionStorage.removeItem(PATH_PREFIX + form.dataset.storage);
  for (const [name, value] of Object.entries(kept.values)) fields[name].value = value;
  ({ saved, unconfirmed } = kept);
  // The question editor still shows what the page came with, so nobody may type until the next page is there.
  form.inert = true;
  showState("Bringing back your unsaved changes…");
  await saveNow();
  serverReached = true; // Even if the save was refused: the server then shows the work with what is wrong in it.
  form.requestSubmit();
});
