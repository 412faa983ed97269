// Sends what the user has done to the program, in order, and takes each answer into the store.

import { findAtlas, isSameAtlas, isSameLayer } from "./ids.js";
import { Refusal, get, post } from "./server.js";
import { store, update } from "./store.js";
import { changesFor, enqueue } from "./sync.js";

/** @import { Action, Answer, Edit } from "./protocol.js" */
/** @import { Overlay, Pending, Store } from "./store.js" */

/** @typedef {{ base: string, target: string | null, outsideChanges: number, isLeaving: boolean }} Sight the project as the user saw it */

/** The actions that change the config. @type {Action["kind"][]} */
const SAVING = ["start", "edit", "undo", "redo"];
/** The actions and edits after which the page shows the atlas that they have changed. @type {(Action | Edit)["kind"][]} */
const OPENING = ["undo", "redo", "addAtlas", "mergeAtlases"];

/** The refusal that showed when the user last moved. One that came in the middle of a click is yet to be read. @type {Store["refusal"]} */
let readRefusal = null;
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (readRefusal = store.refusal), { capture: true });
addEventListener("blur", () => (readRefusal = store.refusal));

/** The refusal that showed when the user last clicked outside of the fields. @type {Store["refusal"]} */
let leftRefusal = null;
addEventListener("pointerdown", ({ target }) => (leftRefusal = target instanceof HTMLInputElement ? leftRefusal : store.refusal), { capture: true });

/** The label of the field that the user has typed in since the last action. @type {string | null} */
let typedField = null;
addEventListener("input", ({ target }) => (typedField = target instanceof HTMLElement ? target.ariaLabel : null), { capture: true });

function takeTypedField() {
  const field = typedField;
  typedField = null;
  return field;
}

/**
 * The refusal that stays when another action starts. One who types through a row of fields does not look up in between.
 * @param {string | null} field the one whose text the action saves
 */
function refusalKept(field) {
  const { refusal } = store;
  const isTypingOn = field && refusal?.field && field !== refusal.field && refusal !== leftRefusal;
  return refusal === readRefusal && !isTypingOn ? null : refusal;
}

/** What the user sees now. Take it when a gesture or typing starts. @returns {Sight} */
export function sight() {
  const { project, outsideChanges, opening, open } = store;
  return { base: project?.base ?? "", target: project?.target ?? null, outsideChanges, isLeaving: opening !== null && !isSameAtlas(opening, open) };
}

/** The base for an action. It moves on with the page's own edits, since the user saw those overlaid. @param {Sight} seen */
function baseOf(seen) {
  return seen.outsideChanges === store.outsideChanges ? sight().base : seen.base;
}

/** Saves an edit, and tells whether that worked. The overlay shows it until then. @param {Edit} edit @param {Overlay} [overlay] */
export async function save(edit, seen = sight(), overlay = undefined) {
  if (seen.isLeaving) {
    refuse("the atlas that you chose was not open yet; try again");
    return false;
  }
  return carryOut({ kind: "edit", edit, overlay }, () => ({ kind: "edit", base: baseOf(seen), target: seen.target, edit }));
}

/** @param {"undo" | "redo"} kind */
export function step(kind) {
  const seen = sight();
  return carryOut({ kind }, () => ({ kind, base: baseOf(seen) }));
}

/** Sends an action that does not build on the config's text. @param {Action} action */
export function act(action) {
  return carryOut({ kind: action.kind }, () => action);
}

/** Shows another target. Settings that went to a target go to this one from now on. @param {string} name */
export async function showTarget(name) {
  const isShown = await act({ kind: "showTarget", name });
  if (isShown && store.layer.target !== null) update({ layer: { ...store.layer, target: name } });
}

/** Says why something is not saved, without asking the program. @param {string} text */
export function refuse(text) {
  update({ refusal: { text, field: takeTypedField() }, notice: null, drag: null });
}

export function isSaving() {
  return store.pending.some(({ kind }) => SAVING.includes(kind));
}

/** Whether a change is yet to reach the config. One that is saved stays pending until the page has its art. */
export function hasUnsavedChange() {
  return store.pending.some((entry) => SAVING.includes(entry.kind) && entry !== store.lastSaved);
}

/** @param {Pending} entry @param {() => Action} actionNow is called when the earlier actions have been answered */
async function carryOut(entry, actionNow) {
  const field = takeTypedField();
  update({
    pending: [...store.pending, entry],
    refusal: refusalKept(field),
    notice: entry.kind === "refresh" ? store.notice : null,
  });
  const isDone = await enqueue(async () => {
    /** @type {Partial<Store>} */
    let changes = {};
    try {
      const answer = await post(actionNow());
      if (SAVING.includes(entry.kind)) update({ lastSaved: entry });
      changes = await changesAfter(entry, answer);
      return true;
    } catch (fault) {
      if (!(fault instanceof Refusal)) throw fault;
      changes = { ...(await changesFor(await get("state"))), refusal: { text: fault.message, field } };
      return false;
    } finally {
      update({ ...changes, unsaved: unsavedAfter(entry, changes.refusal), pending: store.pending.filter((other) => other !== entry) });
    }
  });
  return isDone === true;
}

/** A refused setting stays marked in its place, since the message at the top goes with the next action. @param {Pending} entry @param {Store["refusal"] | undefined} refusal */
function unsavedAfter({ edit }, refusal) {
  if (edit?.kind !== "setOption") return store.unsaved;
  const { layer, key } = edit;
  const others = store.unsaved.filter((other) => other.key !== key || !isSameLayer(other.layer, layer));
  return refusal ? [...others, { layer, key, text: refusal.text }] : others;
}

/** @param {Pending} entry @param {Answer} answer @returns {Promise<Partial<Store>>} */
async function changesAfter({ kind, edit }, { state, notice, atlas }) {
  if (kind === "quit") return { project: state, program: "quit" };
  const opens = OPENING.includes(edit?.kind ?? kind) && findAtlas(state, atlas);
  const changes = await changesFor(state, opens ? atlas : store.open, SAVING.includes(kind) ? state.base : store.project?.base);
  return { ...changes, notice: notice ?? store.notice };
}
