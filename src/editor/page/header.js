// The target that is shown, whether all is saved, the buttons for undo, redo and quit, and the program's messages.

import { byId } from "../../export/preview/dom.js";
import { act, hasUnsavedChange, isSaving, showTarget, step } from "./actions.js";
import { offer, say, withCode } from "./controls.js";
import { shownProblems } from "./problems.js";
import { changeDetector, store, update } from "./store.js";

/** @import { State } from "./protocol.js" */

const part = (/** @type {string} */ id) => byId(id, HTMLElement);
const [undo, redo, quit] = ["undo", "redo", "quit"].map((id) => byId(id, HTMLButtonElement));
const targets = byId("target", HTMLSelectElement);
const haveMessagesChanged = changeDetector();

export function connectHeader() {
  undo.addEventListener("click", () => step("undo"));
  redo.addEventListener("click", () => step("redo"));
  quit.addEventListener("click", () => act({ kind: "quit" }));
  targets.addEventListener("change", () => showTarget(targets.value));
  part("dismiss").addEventListener("click", () => update({ refusal: null, unsaved: [], notice: null }));
  addEventListener("beforeunload", (event) => {
    if (store.program === "running" && (hasUnsavedChange() || document.querySelector("[data-typed]"))) event.preventDefault();
  });
}

/** @param {State} project */
export function showHeader(project) {
  undo.disabled = !project.canUndo && !isSaving();
  redo.disabled = !project.canRedo;
  quit.disabled = isPending("quit");
  const [kind, text] = statusOf(project);
  part("status").className = kind;
  say(part("status"), text);
  part("target-label").hidden = project.target === null;
  offer(targets, project.targets.map(({ name }) => [name ?? "", name ?? ""]));
  if (!isPending("showTarget")) targets.value = project.target ?? "";
  showMessages(project);
  showStopped(project);
}

/** @param {string} wanted */
function isPending(wanted) {
  return store.pending.some(({ kind }) => kind === wanted);
}

function hasErrors() {
  return shownProblems().some(({ isError }) => isError);
}

/** @param {State} project */
function statusOf(project) {
  if (store.program !== "running") return ["bad", "Stopped"];
  if (hasUnsavedChange()) return ["busy", "Saving…"];
  if (isPending("quit")) return ["busy", "Packing, to quit…"];
  if (store.refusal) return ["bad", "Not saved"];
  if (!project.isBuilt || store.pending.length > 0) return ["busy", store.lastSaved ? "Saved, packing…" : "Packing…"];
  if (hasErrors()) return ["bad", "Not packed"];
  return ["good", store.lastSaved ? "Saved and packed" : "Packed"];
}

/** @param {State} project */
function showMessages({ file, isConfigFaulty }) {
  const { refusal, notice } = store;
  say(part("faulty"), isConfigFaulty ? `${file} has a fault. Nothing can be saved until it is mended in a text editor.` : "");
  if (!haveMessagesChanged(refusal, notice)) return;
  part("alert").replaceChildren(...withCode(refusal ? `Not saved: ${refusal.text}` : ""));
  part("alert").hidden = !refusal;
  part("notice").replaceChildren(...withCode(notice ?? ""));
  part("notice").hidden = !notice;
  part("messages").hidden = !refusal && !notice;
}

/** Covers the page once the program is gone, and says what state it has left the files in. @param {State} project */
function showStopped(project) {
  const cover = part("stopped");
  cover.hidden = store.program === "running";
  for (const child of document.body.children) if (child instanceof HTMLElement) child.inert = !cover.hidden && child !== cover;
  say(part("outcome"), store.program === "quit" ? outcomeOf(project) : "Nothing more can be saved from this page.");
}

/** @param {State} project as it was when the user quit */
function outcomeOf({ target, targets: all }) {
  const saved = store.refusal ? `Your last change was not saved: ${store.refusal.text}.` : "Everything is saved.";
  if (hasErrors()) return `${saved} There were errors, so the files of some atlases are out of date.`;
  const others = all.filter(({ name, isCurrent, totals }) => name !== target && !(isCurrent && totals)).map(({ name }) => name);
  return others.length > 0 ? `${saved} The target ${target} is packed, but not ${others.join(" or ")}.` : `${saved} Every atlas is packed.`;
}
