// What the desk has to tell: whether the work is safe, and anything that needs the annotator's eye.

import { button, byId, element, keycap } from "../widgets/dom.js";

const TROUBLES = { offline: "Offline", failing: "Server error", "signed-out": "Signed out" };
const shown = new Map();

export const excerpt = (text) => element("q", { dir: "auto" }, text.replace(/^(.{50}).+/su, "$1…"));

/** Shows a notice once under its key. `actions` are functions by their buttons' names, and each ends it. */
export function notify(key, kind, words, actions = { OK() {} }) {
  if (shown.has(key)) return;
  const buttons = Object.entries(actions).map(([name, act]) => button({ class: "button small" }, act, name));
  if (buttons.length === 1) {
    buttons[0].dataset.key = "k";
    buttons[0].append(keycap("k"));
  }
  const choice = buttons.length > 0 && element("div", { class: "cluster" }, ...buttons);
  const notice = element("div", { class: `notice ${kind}` }, element("p", {}, ...words), choice);
  notice.addEventListener("click", ({ target }) => buttons.includes(target) && withdraw(key), true);
  shown.set(key, notice);
  byId("notices").append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

export function withdraw(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}

export function showState(outbox, trail) {
  const { waiting, refused, trouble } = outbox;
  const unsaved = waiting.length + refused.length;
  const state = trouble ? "trouble" : refused.length ? "refused" : unsaved ? "saving" : "saved";
  const words = {
    trouble: TROUBLES[trouble] + (unsaved ? ` · ${unsaved} unsaved` : ""),
    refused: `${refused.length} refused`,
    saving: "Saving…",
    saved: "Saved",
  };
  Object.assign(byId("state"), { textContent: words[state], className: `desk-state ${state}` });
  byId("signed-out").hidden = trouble !== "signed-out";

  if (trouble && outbox.atRisk) {
    notify(
      "storage",
      "error",
      ["This browser can't keep your unsaved labels. Leave this page open until they are saved."],
      {},
    );
  } else withdraw("storage");
  for (const key of shown.keys()) if (key.sequence && !refused.includes(key)) withdraw(key);
  for (const entry of refused) showRefusal(entry, outbox, trail);
}

function showRefusal(entry, outbox, trail) {
  const { item, body, refusal } = entry;
  const words = [
    item ? "Your label on " : "Your question ",
    item ? excerpt(item.text) : element("q", { dir: "auto" }, body.text),
    refusal.late ? " came late. " : " wasn't saved. ",
    refusal.message,
  ];
  const dismiss = () => {
    if (item) trail.forget(item);
    outbox.dismiss(entry);
  };
  const open = () => {
    trail.revisit(item);
    outbox.refresh();
  };
  const remedies = { "Try again": () => outbox.retry(entry), ...(item && { Open: open }), Discard: dismiss };
  const actions = refusal.late ? { OK: dismiss } : remedies;
  notify(entry, refusal.late ? "warning" : "error", words, actions);
}
