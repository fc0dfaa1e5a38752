export const byId = (id) => document.getElementById(id);

/** An element with attributes and children. Strings become text, never markup; `false` is left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

/** A button that the mouse leaves unfocused, so that a selection survives it and Enter doesn't repeat it. */
export function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("mousedown", (event) => event.preventDefault());
  made.addEventListener("click", onClick);
  return made;
}

export const keycap = (key) => element("kbd", { "aria-hidden": true }, key.toUpperCase());

export const colour = (position) => `colour-${position % 8}`;

/** The shortcut that a key event means, also on a French, Russian or Arabic layout. */
export function keyOf({ key = "", code = "", shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return "";
  if (key.length > 1) return key;
  if (code.startsWith("Digit") && !shiftKey) return code.at(-1);
  return (key > "~" && code.startsWith("Key") ? code.at(-1) : key).toLowerCase();
}

/** Focuses a field, unless that would raise an on-screen keyboard over the text. */
export function offerFocus(field) {
  if (matchMedia("(pointer: fine)").matches) field.focus({ preventScroll: true });
}
