// Shows whether all is saved, the buttons for undo and redo, and the list of atlases.

import { bar, byId, byteSize, counted, element, isTyping, nameLabel, percent } from "../../export/preview/dom.js";
import { replaceKeepingFocus } from "./controls.js";
import { link, send } from "./link.js";
import { badge, problemsOfAtlas } from "./problems.js";
import { openAtlas, project } from "./project.js";

/** @import { State, Summary } from "./project.js" */

const [undo, redo, quit] = ["undo", "redo", "quit"].map((id) => byId(id, HTMLButtonElement));

export function connectHeader() {
  undo.addEventListener("click", () => send({ kind: "undo" }));
  redo.addEventListener("click", () => send({ kind: "redo" }));
  quit.addEventListener("click", () => send({ kind: "quit" }));
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    // A box that is being typed in has an undo of its own.
    const isForBox = isTyping(event) && event.target instanceof HTMLElement && event.target.matches("[data-typed], [type=search]");
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || isForBox) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo).click();
  });
}

/** The GPU memory and the download size of these atlases, at the first scale of each. @param {Summary[]} atlases */
export function totalsOf(atlases) {
  const sum = (/** @type {"memory" | "bytes"} */ key) => atlases.reduce((all, { scales }) => all + scales[0][key], 0);
  return { memory: sum("memory"), bytes: sum("bytes") };
}

/** @param {State} state */
export function showHeader(state) {
  undo.disabled = !(state.canUndo || link.pending > 0) || link.isStopped;
  redo.disabled = !state.canRedo || link.isStopped;
  const status = byId("status", HTMLElement);
  const [kind, text] = statusOf(state);
  Object.assign(status, { className: kind, textContent: text, title: `${state.folder}/${state.file}` });
  const alert = byId("alert", HTMLElement);
  const stuck = state.isConfigFaulty ? `${state.file} has a fault, named below. Until it is mended in a text editor, this is the last good build.` : "";
  alert.textContent = link.refusal ? `Not saved: ${link.refusal}` : stuck;
  alert.hidden = !alert.textContent;
  showAtlases(state);
}

/** @param {State} state */
function statusOf(state) {
  if (link.isStopped) return ["bad", "Stopped"];
  if (link.pending > 0) return ["busy", "Saving…"];
  if (link.refusal) return ["bad", "Not saved"];
  if (!state.isBuilt) return ["busy", link.hasSaved ? "Saved, packing…" : "Packing…"];
  if (state.problems.some(({ isError }) => isError)) return ["bad", "Not packed"];
  return ["good", link.hasSaved ? "Saved and packed" : "Packed"];
}

let listed = "";

/** @param {State} state */
function showAtlases({ atlases, problems }) {
  const now = JSON.stringify([atlases, problems, project.open?.id, project.scale]);
  if (now === listed) return;
  listed = now;
  const { memory, bytes } = totalsOf(atlases);
  const totals = byId("totals", HTMLElement);
  totals.textContent = atlases.length > 1 ? `GPU ${byteSize(memory)} · download ${byteSize(bytes)}` : "";
  totals.title = "Of all atlases, each at its first scale";
  replaceKeepingFocus(byId("atlases", HTMLElement), atlases.flatMap((one) => one.scales.map((_, at) => atlasRow(one, at))));
}

/** @param {Summary} summary @param {number} at */
function atlasRow(summary, at) {
  const { scale, pages, fill, memory, bytes } = summary.scales[at];
  const row = element(
    "button",
    "page",
    nameLabel(scale === 1 ? summary.name : `${summary.name}@${scale}x`),
    element("div", "", ...badge(problemsOfAtlas(summary.name)), `${counted(summary.sprites, "sprite")}, ${counted(pages, "page")}`),
    element("div", "faint", `${percent(fill)} full`),
    element("div", "faint", `GPU ${byteSize(memory)} · download ${byteSize(bytes)}`),
    bar(fill),
  );
  row.ariaCurrent = String(summary.table === project.open?.table && summary.name === project.open.name && at === project.scale);
  row.addEventListener("click", () => openAtlas(summary, at));
  return row;
}
