// The controls of the tools' panels. They outlive a change of the store, so that the focus stays where it is.

import { element } from "../../export/preview/dom.js";
import { refuse } from "./actions.js";

/** @param {string} label @param {() => void} act */
export function button(label, act, title = "") {
  const made = Object.assign(element("button", "", label), { type: "button", title });
  made.addEventListener("click", act);
  return made;
}

/**
 * A button that ignores the second click of a double click. By then, what it would remove is the next thing in line.
 * @param {string} label @param {() => void} act
 */
export function onceButton(label, act, title = "") {
  const made = button(label, () => {}, title);
  made.addEventListener("click", ({ detail }) => detail > 1 || act());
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

/** @param {string} heading @param {(Node | string)[]} children */
export function section(heading, ...children) {
  return element("section", "stack", element("h3", "", heading), ...children);
}

/** @param {string} text @param {HTMLElement} control */
export function labelled(text, control) {
  control.ariaLabel = text;
  return element("label", "field", element("span", "", text), control);
}

/** The parts of a message of the program, in which backticks mark code. @param {string} text */
export function withCode(text) {
  return text.split(/`([^`]*)`/).map((part, at) => (at % 2 === 1 ? element("code", "", part) : part));
}

/** Shows a text in an element, which is hidden without one. @param {HTMLElement} place @param {string} text */
export function say(place, text) {
  if (place.textContent !== text) place.textContent = text;
  place.hidden = text === "";
}

/**
 * A box whose text is taken on Enter, and when the focus leaves. Escape drops it.
 * @template {HTMLInputElement | HTMLTextAreaElement} Box
 * @param {Box} box
 * @param {() => (text: string) => void} begin is called when typing starts. It notes what the text is for, and returns what takes it
 */
export function committing(box, begin) {
  /** @type {((text: string) => void) | undefined} */
  let take;
  const end = () => {
    take = undefined;
    delete box.dataset.typed;
    box.value = box.dataset.shown ?? "";
  };
  const commit = () => {
    const text = box.value;
    const taker = take;
    end();
    taker?.(text);
  };
  Object.assign(box, { autocomplete: "off", spellcheck: false });
  box.addEventListener("input", () => {
    take ??= begin();
    box.dataset.typed = "";
  });
  box.addEventListener("change", commit);
  box.addEventListener("blur", commit);
  box.addEventListener("keydown", (event) => {
    const { key, isComposing } = /** @type {KeyboardEvent} */ (event);
    if (key === "Escape" && !isComposing) end();
    if (key === "Enter" && !isComposing && box instanceof HTMLInputElement) commit();
  });
  return box;
}

/** Puts a value into a box. If the user is typing there, it waits until that ends. @param {HTMLInputElement | HTMLTextAreaElement} box @param {string | number} value */
export function show(box, value) {
  box.dataset.shown = String(value);
  if (!("typed" in box.dataset) && box.value !== String(value)) box.value = String(value);
}

/** @param {() => (value: number) => void} begin as for `committing` */
export function numberBox(begin, { min = "", step = "1" } = {}) {
  const box = Object.assign(element("input", ""), { type: "number", min, step });
  // To scroll past a box must not change it.
  box.addEventListener("wheel", (event) => document.activeElement === box && event.preventDefault(), { passive: false });
  // A browser in English drops a comma, and so makes 15 of 1,5.
  box.addEventListener("beforeinput", (event) => {
    if (!event.data?.includes(",")) return;
    event.preventDefault();
    document.execCommand("insertText", false, event.data.replaceAll(",", "."));
  });
  return committing(box, () => {
    const take = begin();
    return (text) => {
      if (text !== "" && Number(text) >= Number(min || -Infinity)) take(Number(text));
      else refuse(`${box.ariaLabel} takes a number${min && ` of at least ${min}`}`);
    };
  });
}

/** @param {string[][]} choices each a value and its label @param {(value: string) => void} take */
export function menu(choices, take) {
  const made = element("select", "");
  offer(made, choices);
  made.addEventListener("change", () => take(made.value));
  return made;
}

/** Gives a menu its choices, unless it has them. Its value stays if that is among them. @param {HTMLSelectElement} select @param {string[][]} choices */
export function offer(select, choices) {
  const present = [...select.options].map(({ value, textContent }) => [value, textContent]);
  if (JSON.stringify(present) === JSON.stringify(choices)) return;
  const { value } = select;
  select.replaceChildren(...choices.map(([word, label]) => new Option(label, word)));
  if (choices.some(([word]) => word === value)) select.value = value;
}

/** @param {string} text @param {(on: boolean) => void} take */
export function tick(text, take, checked = false) {
  const box = Object.assign(element("input", ""), { type: "checkbox", checked });
  box.addEventListener("change", () => take(box.checked));
  return { box, label: element("label", "tick", box, text) };
}
