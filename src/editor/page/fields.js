// The control for a key of the config, made from the program's own description of that key.

import { element } from "../../export/preview/dom.js";
import { committing, labelled, menu, show, tick } from "./controls.js";

/** @import { Control, JsonValue } from "./protocol.js" */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {(value: JsonValue | undefined) => void} show takes undefined if the selected things have different values
 */
/** @typedef {() => (value: JsonValue) => void} Begin is called when the user starts a change, and returns what saves it */

/** A value as the words that would follow its flag. @param {JsonValue | undefined} value @param {Control} control @returns {string[]} */
function wordsOf(value, control) {
  if (value === undefined || value === null || value === "") return [];
  if (Array.isArray(value)) return value.flatMap((one) => wordsOf(one, control));
  if (typeof value === "object") return Object.entries(value).map(([key, one]) => `${key}=${[one].flat().join("x")}`);
  return control.hint === "LIST" ? String(value).split(",").map((word) => word.trim()) : [String(value)];
}

/** @param {string} a @param {string} b */
const isSameWord = (a, b) => a.toLowerCase() === b.toLowerCase();

/** @param {Control} control @param {Begin} begin @returns {Field} */
export function fieldFor(control, begin) {
  if (control.shape === "switch") return switchField(control, begin);
  if (control.choices.length === 0) return textField(control, begin);
  return control.shape === "single" ? menuField(control, begin) : ticksField(control, begin);
}

/** @param {Control} control @param {Begin} begin @returns {Field} */
function switchField({ key }, begin) {
  const { box, label } = tick(key, (on) => begin()(on));
  return { element: label, show: (value) => Object.assign(box, { checked: String(value) === "true", indeterminate: value === undefined }) };
}

/** @param {Control} control @param {Begin} begin @returns {Field} */
function menuField({ key, choices }, begin) {
  const select = menu(choices.map((choice) => [choice, choice]), (choice) => begin()(choice));
  return { element: labelled(key, select), show: (value) => (select.value = choices.find((choice) => isSameWord(choice, String(value))) ?? "") };
}

/** @param {Control} control @param {Begin} begin @returns {Field} */
function ticksField(control, begin) {
  /** The words keep their order, which can matter. @type {string[]} */
  let words = [];
  const toggle = (/** @type {string} */ choice, /** @type {boolean} */ on) => {
    const others = words.filter((word) => !isSameWord(word, choice));
    begin()(on ? [...others, choice] : others);
  };
  const ticks = control.choices.map((choice) => tick(choice, (on) => toggle(choice, on)));
  return {
    element: element("fieldset", "", element("legend", "", control.key), ...ticks.map(({ label }) => label)),
    show: (value) => {
      words = wordsOf(value, control);
      ticks.forEach(({ box }, at) => (box.checked = words.some((word) => isSameWord(word, control.choices[at]))));
    },
  };
}

/** @param {Control} control @param {Begin} begin @returns {Field} */
function textField(control, begin) {
  const { key, hint, shape } = control;
  // Globs and paths may have commas, so each has a line.
  const separator = shape === "list" && hint !== "LIST" ? "\n" : ",";
  const takesNumbers = hint === "" || /^(N|LIST|BORDERS)\b/.test(hint);
  const typed = (/** @type {string} */ word) => (takesNumbers && /^\d*\.?\d+$/.test(word) ? Number(word) : word);
  const valueOf = (/** @type {string} */ text) => {
    const words = (shape === "list" ? text.split(separator) : [text]).map((word) => word.trim()).filter(Boolean).map(typed);
    if (words.length === 0) return null;
    return shape === "list" ? words : words[0];
  };
  const box = committing(separator === "\n" ? Object.assign(element("textarea", ""), { rows: 2 }) : element("input", ""), () => {
    const save = begin();
    return (text) => save(valueOf(text));
  });
  return {
    element: labelled(key, box),
    show: (value) => {
      box.placeholder = value === undefined ? "mixed" : "none";
      show(box, wordsOf(value, control).join(separator));
    },
  };
}

/** The help of a key, without the marks around code. @param {Control} control */
export function helpOf({ help }) {
  return help.replaceAll("`", "");
}
