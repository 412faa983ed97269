// The list of all errors and warnings under the canvas, each with the buttons that lead to its cause or mend it.

import { byId, counted } from "../../export/preview/dom.js";
import { act, save, showTarget } from "./actions.js";
import { shownArt } from "./art.js";
import { button, onceButton } from "./controls.js";
import { findAtlas, isSameAtlas } from "./ids.js";
import { problemLine, problemsOfSprite } from "./problems.js";
import { changeDetector, store } from "./store.js";
import { openAtlas } from "./sync.js";

/** @import { Problem, Rename } from "./protocol.js" */

/**
 * @typedef {object} Navigation takes the user to something in the open atlas
 * @property {(name: string) => void} sprite
 * @property {(key: string) => void} option
 * @property {(path: string) => void} sheet
 * @property {() => void} animations
 */

/** The messages of the program call the buttons by these labels. */
const REMEDIES = { replace: "Replace", repack: "Repack", startAfresh: "Start afresh" };

const hasChanged = changeDetector();
const hasUrgencyChanged = changeDetector();

/** @param {Navigation} goTo */
export function showDrawer(goTo) {
  const problems = store.project?.problems ?? [];
  if (!hasChanged(store.project?.problems)) return;
  const errors = problems.filter(({ isError }) => isError).length;
  const counts = [errors && counted(errors, "error"), problems.length > errors && counted(problems.length - errors, "warning")];
  const isUrgent = errors > 0 || problems.some(({ renames }) => renames.length > 0);
  const drawer = byId("problems", HTMLDetailsElement);
  Object.assign(drawer, { hidden: problems.length === 0, className: errors ? "error" : "warning" });
  if (hasUrgencyChanged(isUrgent)) drawer.open = isUrgent;
  byId("problem-count", HTMLElement).textContent = counts.filter(Boolean).join(" and ");
  const lines = problems.map((problem) => problemLine(problem, ...buttonsFor(problem, goTo)));
  byId("problem-list", HTMLElement).replaceChildren(...lines);
}

/** @param {Problem} problem @param {Navigation} goTo */
function buttonsFor(problem, goTo) {
  const { target, atlases, sheet, remedy, options } = problem;
  if (target !== null) return [button(`Show ${target}`, () => showTarget(target))];
  const inItsAtlas = (/** @type {() => void} */ go) => async () => {
    const isOpen = atlases.length === 0 || atlases.some((id) => isSameAtlas(id, store.open));
    if (!isOpen) await openAtlas(atlases[0]);
    go();
  };
  const buttons = buttonsForNames(problem);
  if (remedy) buttons.push(onceButton(REMEDIES[remedy], () => act({ kind: "rebuild", atlas: atlases[0], remedy })));
  if (atlases.length > 0) buttons.push(button("Show", inItsAtlas(() => reveal(problem, goTo))));
  if (sheet) buttons.push(button("Open the image", inItsAtlas(() => goTo.sheet(sheet))));
  // A problem may also name a key that has no control, such as `input`.
  for (const key of options.filter((one) => store.catalog.options.some((control) => control.key === one))) {
    buttons.push(button(key, inItsAtlas(() => goTo.option(key)), "Go to this setting"));
  }
  return buttons;
}

/** Goes to the animation or the first sprite that a problem of the open atlas concerns. @param {Problem} problem @param {Navigation} goTo */
function reveal({ code, text }, goTo) {
  if (code === "invalid-animation") return goTo.animations();
  const sprite = shownArt().sprites.find(({ name }) => problemsOfSprite(name).some((other) => other.text === text));
  if (sprite) goTo.sprite(sprite.name);
}

/** @param {Problem} problem */
function buttonsForNames({ renames, deadNames: names }) {
  const buttons = [];
  if (renames.length > 0) {
    const title = renames.map(({ from, to }) => `${from} is now ${to}`).join("\n");
    buttons.push(onceButton(renames.length === 1 ? `Carry over to ${renames[0].to}` : "Carry all over", () => carryOver(renames), title));
    buttons.push(onceButton("Leave as is", () => act({ kind: "keepNames" }), "The settings stay with the names"));
  }
  if (names.length > 0) {
    const label = `Forget ${names.length === 1 ? names[0] : `${names.length} names`}`;
    buttons.push(onceButton(label, () => save({ kind: "forgetNames", names }), "Take it out of the config"));
  }
  return buttons;
}

/** Gives renamed art its old settings. If it is the folder of the open atlas, that opens under its new name. @param {Rename[]} renames */
async function carryOver(renames) {
  const { open } = store;
  const folder = renames.find(({ from }) => from === open?.folder)?.to;
  const isSaved = await save({ kind: "carryOver", renames });
  const successor = open && folder ? findAtlas(store.project, { table: open.table, folder }) : undefined;
  if (isSaved && successor && store.open === open && !store.opening) openAtlas(successor.id);
}
