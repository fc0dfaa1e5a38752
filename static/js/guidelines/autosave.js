// Saves the draft as it is typed. If someone else saved first, the server combines the two on submission.

const PAUSE = 700;
const RETRY = 4000;

const form = document.getElementById("draft");
const state = document.getElementById("save-state");
const fields = form.elements;

const typed = () => JSON.stringify({ guideline: fields.guideline.value, questions: JSON.parse(fields.questions.value) });

let saved = typed();
let underWay = null;
let overtaken = false;
let leaving = false;
let timer;

function say(text, trouble = false) {
  state.textContent = text;
  state.className = trouble ? "field-error" : "muted";
}

function saveIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => (underWay ??= save().finally(() => (underWay = null))), delay);
}

/** Signing in again, in another tab, replaces the token that the page came with. */
function csrfToken() {
  const field = fields.csrfmiddlewaretoken;
  return (field.value = document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? field.value);
}

async function save() {
  const content = typed();
  if (content === saved) return say("Saved");
  let response, reply;
  try {
    response = await fetch(form.dataset.url, {
      method: "PUT",
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body: JSON.stringify({ ...JSON.parse(content), version: fields.version.value }),
    });
    reply = await response.json();
  } catch {
    say("Not saved: the server doesn't answer. Trying again…", true);
    return saveIn(RETRY);
  }
  if (response.ok) {
    saved = content;
    fields.version.value = reply.version;
    fields.base_guideline.value = reply.guideline;
    fields.base_questions.value = JSON.stringify(reply.questions);
    return typed() === saved ? say("Saved") : saveIn(PAUSE);
  }
  if (reply.errors[0].field === "version") {
    overtaken = true;
    document.getElementById("combine").hidden = false;
    return say("Not saved: someone else has changed the draft.", true);
  }
  say(response.status === 401 ? "Not saved: sign in again, in another tab." : `Not saved: ${reply.errors[0].message}`, true);
  saveIn(RETRY);
}

form.addEventListener("input", () => {
  if (overtaken || typed() === saved) return;
  say("Saving…");
  saveIn(PAUSE);
});

form.addEventListener("submit", async (event) => {
  if (underWay) {
    // Otherwise the server would take this page's last save for someone else's.
    event.preventDefault();
    await underWay;
    return form.requestSubmit(event.submitter);
  }
  if (event.submitter?.id === "discard" && !confirm("Discard all unpublished changes, other leads' too?")) {
    return event.preventDefault();
  }
  clearTimeout(timer);
  csrfToken();
  leaving = true;
});

addEventListener("beforeunload", (event) => {
  if (!leaving && typed() !== saved) event.preventDefault();
});
addEventListener("pageshow", () => (leaving = false));
