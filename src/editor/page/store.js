// All that the page knows of the project. It is frozen, and each change replaces it.

import { TOP, findAtlas } from "./ids.js";

/** @import { Atlas } from "../../export/preview/atlas.js" */
/** @import { Action, Art, AtlasId, Catalog, Edit, Folder, Layer, State } from "./protocol.js" */

/** @typedef {{ atlas: AtlasId, apply: (art: Art) => Art }} Overlay shows an edit that the art does not have yet */
/** @typedef {{ kind: Action["kind"], edit?: Edit, overlay?: Overlay }} Pending an action whose result the store does not have yet */
/** @typedef {{ path: string, data: Atlas & { pixels: string } }} Built one scale of a build, and where it was fetched */

/**
 * @typedef {object} Store
 * @property {Catalog} catalog
 * @property {State | null} project
 * @property {number} outsideChanges how often another program has changed the config or renamed art
 * @property {AtlasId | null} open the atlas that is shown. It stays even while the project has no such atlas
 * @property {AtlasId | null} opening the atlas that the user has chosen, until it is loaded
 * @property {Art | null} art of the open atlas. It is replaced along with `project`, so the two always agree
 * @property {Built | null} built the last pages of the open atlas. They are only pictures, and may be older than the art
 * @property {number} scale the index of the scale that is shown
 * @property {ReadonlyMap<string, ImageBitmap>} loose the images of sprites that are on no page, by their paths
 * @property {Layer} layer the table of the config that settings are saved in
 * @property {Folder[]} newFolders the folders with art that no atlas takes
 * @property {Pending[]} pending
 * @property {Overlay | null} drag what the drag in progress would change
 * @property {{ text: string, field: string | null } | null} refusal why an action was not carried out, and the field that it came from
 * @property {{ layer: Layer, key: string, text: string }[]} unsaved the settings whose last change was refused, with the reason
 * @property {string | null} notice
 * @property {Pending | null} lastSaved the last action that the program has saved
 * @property {"running" | "lost" | "quit"} program
 */

/** @type {Readonly<Store>} */
export let store = frozen({
  catalog: { engines: [], options: [], exceptions: [] },
  project: null,
  outsideChanges: 0,
  open: null,
  opening: null,
  art: null,
  built: null,
  scale: 0,
  loose: new Map(),
  layer: TOP,
  newFolders: [],
  pending: [],
  drag: null,
  refusal: null,
  unsaved: [],
  notice: null,
  lastSaved: null,
  program: "running",
});

/** @type {(() => void)[]} */
const listeners = [];
let isTellingDue = false;

/** Freezes a value, and the lists and plain objects in it. @template T @param {T} value @returns {T} */
function frozen(value) {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return value;
  for (const part of Object.values(value)) frozen(part);
  return Object.freeze(value);
}

/** Replaces the store. The listeners hear of it when the running code has ended. @param {Partial<Store>} changes */
export function update(changes) {
  store = frozen({ ...store, ...changes });
  if (isTellingDue) return;
  isTellingDue = true;
  queueMicrotask(() => {
    isTellingDue = false;
    for (const listener of listeners) listener();
  });
}

/** @param {() => void} listener */
export function onUpdate(listener) {
  listeners.push(listener);
}

/** Makes a function that tells whether its arguments differ from those of its last call. Frozen values compare by identity. */
export function changeDetector() {
  /** @type {unknown[] | undefined} */
  let last;
  return (/** @type {unknown[]} */ ...values) => {
    const isSame = last?.length === values.length && last.every((old, at) => old === values[at]);
    last = values;
    return !isSame;
  };
}

/** The summary of the open atlas, if the project has that atlas now. */
export function openSummary() {
  return findAtlas(store.project, store.open);
}
