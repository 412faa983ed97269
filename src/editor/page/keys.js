// The keys that work all over the page, and the rule that a control which was clicked does not keep the tools' keys.

import { isTyping } from "../../export/preview/dom.js";
import { select } from "../../export/preview/selection.js";
import { step } from "./actions.js";
import { store } from "./store.js";

/** @import { Tools } from "./tools.js" */

const TEXT_BOXES = "textarea, input:not([type=checkbox], [type=radio])";
/** The keys that stay with a control, however it got the focus. */
const OWN_KEYS = ["Enter", "Shift", "Control", "Alt", "Meta"];

/** @param {KeyboardEvent} event @param {string} selector */
const isIn = ({ target }, selector) => target instanceof Element && target.closest(selector) !== null;

/** @param {Tools} tools */
export function connectKeys(tools) {
  let isFocusFromPointer = false;
  addEventListener("pointerdown", () => (isFocusFromPointer = true), { capture: true });
  /** @param {KeyboardEvent} event */
  const redirect = (event) => {
    if (event.key === "Tab" || isIn(event, TEXT_BOXES)) isFocusFromPointer = false;
    if (isFocusFromPointer && shouldGoToTool(event, tools)) handOver(event, tools.keyTaker);
  };
  addEventListener("keydown", redirect, { capture: true });
  addEventListener("keydown", (event) => {
    if (!store.project?.hasConfig || store.program !== "running" || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey) pressWithControl(event, tools);
    else if (!event.altKey && !event.defaultPrevented) press(event, tools);
  });
}

/** Whether a key that is sent to a clicked control is meant for the tool. @param {KeyboardEvent} event @param {Tools} tools */
function shouldGoToTool(event, tools) {
  if (event.target === tools.keyTaker || OWN_KEYS.includes(event.key) || isIn(event, "dialog, #start, #atlases, #frames")) return false;
  // The browser's own keys, such as those that copy and reload, must reach it.
  const isForBrowser = event.ctrlKey || event.metaKey || /^F\d+$/.test(event.key);
  if (isForBrowser && !event.key.startsWith("Arrow")) return false;
  // A list keeps its arrows unless a tool has a use for them.
  return !isIn(event, ".list") || Boolean(tools.current.nudge);
}

/** Moves the focus, and presses the key there. @param {KeyboardEvent} event @param {HTMLElement} taker */
function handOver(event, taker) {
  event.preventDefault();
  event.stopImmediatePropagation();
  taker.focus({ preventScroll: true });
  const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
  taker.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, ctrlKey, metaKey, altKey, bubbles: true, cancelable: true }));
}

/** @param {KeyboardEvent} event @param {Tools} tools */
function pressWithControl(event, tools) {
  const key = event.key.toLowerCase();
  // A box that is being typed in has an undo of its own.
  if (["z", "y"].includes(key) && !isIn(event, "[data-typed], [type=search], form input")) {
    event.preventDefault();
    step(key === "y" || event.shiftKey ? "redo" : "undo");
  }
  if (key === "a" && !isIn(event, TEXT_BOXES) && !tools.current.isWide && !event.defaultPrevented) {
    event.preventDefault();
    select(tools.panels.spriteList.list.items);
  }
}

/** @param {KeyboardEvent} event @param {Tools} tools */
function press(event, tools) {
  if (isTyping(event)) {
    if (event.key === "Escape") tools.keyTaker.focus();
    return;
  }
  const tool = tools.all.find(({ key }) => key === event.key.toLowerCase());
  if (tool) {
    tools.choose(tool);
    tools.keyTaker.focus();
  } else if (",.[]".includes(event.key) && !tools.current.lack?.()) {
    // No list or button has a use for these.
    tools.current.press?.(event.key);
  }
}
