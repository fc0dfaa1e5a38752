// Keeps what is typed into a form in this browser, for this account, until the form has acted.
// A form with `autocomplete="off"` is left alone, and so is one with a password or with nothing to type in.

import { PATH_PREFIX, readCookie } from "../site.js";
import { fieldsOf, fromTemplate, KEY_FIELD, read, readInitial, same, write } from "./fields.js";

const PREFIX = `${PATH_PREFIX}typed:`;
const KEPT_FOR = 7 * 24 * 3600 * 1000;
const TEXT = "textarea[name], input[name]:is(:not([type]), [type=text], [type=number], [type=url], [type=email])";

const { owner } = document.body.dataset;
/** By form: where its draft was last stored. */
const storedAt = new Map();
let restoring = false;

/** The tab's own storage comes first, so that two tabs on one form each keep their text. */
function eachStorage(use) {
  return ["sessionStorage", "localStorage"].map((name) => {
    try {
      return use(window[name]);
    } catch {
      return null; // Storage can be full or switched off, and forms have to work without it.
    }
  });
}

const load = (key) => eachStorage((storage) => JSON.parse(storage.getItem(key))).find(Boolean);
const remove = (key) => eachStorage((storage) => storage.removeItem(key));

/** Where a form's draft is stored, or null if it has none. */
function keyOf(form) {
  if (!owner || !form?.matches("[method=post]:not([autocomplete=off])")) return null;
  const text = [...form.elements].find((control) => control.matches(TEXT));
  if (!text || form.querySelector("[type=password], [data-reveal]")) return null;
  const which = form.getAttribute("id") ?? `${form.getAttribute("action") ?? ""} ${text.name}`;
  return `${PREFIX}${owner} ${location.pathname}${location.search} ${which}`;
}

/** Adds to a form's draft. A field that is `undefined` leaves it. */
export function saveDraft(form, fields, sentAs) {
  const key = keyOf(form);
  if (!key) return;
  storedAt.set(form, key);
  const draft = { fields: { ...load(key)?.fields, ...fields }, sentAs, at: Date.now() };
  eachStorage((storage) => storage.setItem(key, JSON.stringify(draft)));
}

/** Removes the drafts that are old, or whose form has acted, as the server tells in a cookie. */
function removeFinishedDrafts() {
  const acted = readCookie("sent_forms")?.split(".") ?? [];
  eachStorage((storage) => {
    for (const key of Object.keys(storage).filter((key) => key.startsWith(PREFIX))) {
      const { sentAs, at } = JSON.parse(storage.getItem(key));
      if (acted.some((start) => sentAs?.startsWith(start)) || Date.now() - at > KEPT_FOR) storage.removeItem(key);
    }
  });
}

function restore(form) {
  const key = keyOf(form);
  const draft = key && load(key);
  if (!draft) return;
  storedAt.set(form, key);
  // Sent with no answer, it may have acted. With the same key, sending it again can't act twice.
  if (draft.sentAs) form.elements[KEY_FIELD].value = draft.sentAs;
  const changed = [...fieldsOf(form)].filter(([name, controls]) => Object.hasOwn(draft.fields, name) && write(controls, draft.fields[name]));
  if (!changed.length) return;
  const controls = changed.map(([, [control]]) => control);
  controls.forEach(reveal);
  offerToDiscard(form);
  // Previews and other scripts listen by then.
  addEventListener("load", () => {
    restoring = true;
    for (const type of ["input", "change"]) controls.forEach((control) => control.dispatchEvent(new Event(type, { bubbles: true })));
    restoring = false;
  });
}

/** Opens every <details> around a control. */
export function reveal(control) {
  for (let box = control.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
}

function offerToDiscard(form) {
  const notice = fromTemplate("restored-notice");
  notice.querySelector("button").onclick = () => {
    remove(storedAt.get(form));
    form.reset();
    location.replace(location.pathname + location.search);
  };
  form.prepend(notice);
}

document.addEventListener("input", ({ target }) => {
  const controls = !restoring && target.form && fieldsOf(target.form).get(target.name);
  if (!controls) return;
  removeFinishedDrafts();
  const values = read(controls);
  const untouched = target.type !== "hidden" && same(values, readInitial(controls));
  saveDraft(target.form, { [target.name]: untouched ? undefined : values });
});

// All that was shown is kept, since a page that is loaded anew can propose something else, such as a seed.
document.addEventListener("submit", ({ target: form }) => {
  removeFinishedDrafts();
  const shown = [...fieldsOf(form)].filter(([, [control]]) => control.type !== "hidden");
  saveDraft(form, Object.fromEntries(shown.map(([name, controls]) => [name, read(controls)])), form.elements[KEY_FIELD]?.value);
});

// A preview can change the page's address. A draft left at the old one would outlast its form's success.
document.addEventListener("htmx:afterSwap", () => {
  for (const [form, key] of [...storedAt].filter(([form, key]) => key !== keyOf(form))) {
    const draft = load(key);
    remove(key);
    storedAt.delete(form);
    if (draft && form.isConnected) saveDraft(form, draft.fields, draft.sentAs);
  }
});

removeFinishedDrafts();
[...document.forms].forEach(restore);
