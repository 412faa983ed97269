// The controls of the tools' panels. They outlive a build, so that the focus stays where it is.

import { element } from "../../export/preview/dom.js";

/** @param {string} label @param {() => void} act */
export function button(label, act, title = "") {
  const made = Object.assign(element("button", "", label), { type: "button", title });
  made.addEventListener("click", act);
  return made;
}

/** @param {(Node | string)[]} children */
export function row(...children) {
  return element("div", "row", ...children);
}

/** @param {string} text */
export function hint(text) {
  return element("p", "hint", text);
}

/** @param {string} text @param {HTMLElement} control */
export function labelled(text, control) {
  return element("label", "field", element("span", "", text), control);
}

/**
 * A box whose text is taken on Enter, and when the focus leaves.
 * @template {HTMLInputElement | HTMLTextAreaElement} Box
 * @param {Box} box @param {(text: string) => void} take
 */
export function committing(box, take) {
  Object.assign(box, { autocomplete: "off", spellcheck: false });
  box.addEventListener("input", () => (box.dataset.typed = ""));
  box.addEventListener("blur", () => delete box.dataset.typed);
  box.addEventListener("change", () => {
    delete box.dataset.typed;
    take(box.value);
  });
  return box;
}

/** Puts a value into a box, unless the user is typing in it. @param {HTMLInputElement | HTMLTextAreaElement} box @param {string | number} value */
export function show(box, value) {
  if (!("typed" in box.dataset) && box.value !== String(value)) box.value = String(value);
}

/** @param {(value: number) => void} take */
export function numberBox(take, { min = "", step = "1" } = {}) {
  const box = Object.assign(element("input", ""), { type: "number", min, step });
  return committing(box, (text) => (text !== "" && Number(text) >= Number(min || -Infinity) ? take(Number(text)) : box.reportValidity()));
}

/** @param {string[][]} choices each a value and its label @param {(value: string) => void} take */
export function menu(choices, take) {
  const made = element("select", "", ...choices.map(([value, label]) => new Option(label, value)));
  made.addEventListener("change", () => take(made.value));
  return made;
}

/** @param {string} text @param {(on: boolean) => void} take */
export function tick(text, take, checked = false) {
  const box = Object.assign(element("input", ""), { type: "checkbox", checked });
  box.addEventListener("change", () => take(box.checked));
  return { box, label: element("label", "tick", box, text) };
}

/** Replaces the children, and keeps the focus on the one in the same place. @param {HTMLElement} parent @param {HTMLElement[]} children */
export function replaceKeepingFocus(parent, children) {
  const focused = [...parent.children].findIndex((child) => child.contains(document.activeElement));
  parent.replaceChildren(...children);
  children[focused]?.focus();
}
