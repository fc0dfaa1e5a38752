// What all pages share, and the small behaviours that any can ask for with a data attribute.

import "./forms/failures.js";
import "./forms/refreshing.js";
import "./forms/sending.js";
import "./forms/typed.js";
import { writeCookie } from "./site.js";

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest("a")) menu.open = false;
  }
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-print]")) print();

  // There may be no e-mail to recover an account with, so a mistyped new password is costly.
  if (target.matches("[data-reveal]")) {
    const field = target.previousElementSibling;
    [field.type, target.textContent] = field.type === "password" ? ["text", "Hide"] : ["password", "Show"];
  }

  const copy = target.closest("[data-copy]");
  if (copy) {
    const code = copy.previousElementSibling;
    getSelection().selectAllChildren(code);
    // Browsers offer the clipboard only over HTTPS and on this machine.
    await navigator.clipboard?.writeText(code.textContent);
    copy.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
  }
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector("details.menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-submit-on-change]")) target.form?.requestSubmit();
});

// A report that polls is redrawn only when there is news, so that reading it isn't disturbed.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const poller = detail.requestConfig.elt;
  if (!poller.dataset.computed) return;
  const page = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  const reply = page.querySelector(`#${detail.target.id} > [data-computed]`);
  if (reply?.dataset.computed === poller.dataset.computed) {
    poller.textContent = reply.textContent;
    detail.shouldSwap = false;
  }
});

for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;
}

writeCookie("time_zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
