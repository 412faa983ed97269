// The atlas that is open, kept in step with the program's builds.
//
// A tool changes it here first, so that the change shows at once. The next build then replaces it, whatever was saved.

import { atlas, setAtlas, spriteNamed } from "../../export/preview/atlas.js";
import { bitmapOf, setPageFiles } from "../../export/preview/paint.js";
import { remember, remembered } from "../../export/preview/panels.js";
import { select, selectedSprites, selection } from "../../export/preview/selection.js";
import { isOwn, link, request, send } from "./link.js";

/** @import { Atlas, Point, Sprite } from "../../export/preview/atlas.js" */
/** @import { Change, Value } from "./link.js" */

/** @typedef {{ scale: number, pages: number, fill: number, memory: number, bytes: number }} Scale */
/** @typedef {{ id: string, name: string, table: string, subfolder: string | null, sprites: number, scales: Scale[] }} Summary */
/** @typedef {{ cell: Point | null, count: (number | null)[], margin: Point, spacing: Point, byColumns: boolean }} Grid */
/** @typedef {{ id: string, path: string, slice: Grid | "islands" | null }} Sheet */
/** @typedef {{ key: string, group: string, help: string, hint: string, default: string, shape: "switch" | "single" | "list", choices: string[] }} Spec */
/** @typedef {{ table: string | null, subfolder: string | null, values: [key: string, value: Value][] }} Scope */

/**
 * @typedef {object} Problem an error or a warning
 * @property {boolean} isError
 * @property {string} code the stable name of its kind, such as `unused-rule`
 * @property {string | null} atlas the name of the atlas that it concerns, or of the config's table
 * @property {string[]} sprites each is a sprite's name, its path, or the path of the sheet that it is cut from
 * @property {string[]} options the keys of the options that it concerns
 * @property {string} text the message, which is only for showing
 * @property {Sheet | null} sheet the image that it concerns, if slicing that may mend it
 */

/**
 * @typedef {object} State
 * @property {number} revision
 * @property {string} file
 * @property {string} folder
 * @property {[word: string, label: string][] | null} engines the engines to start a config for, or null once there is one
 * @property {string} base the hash of the config's text
 * @property {boolean} isBuilt whether the atlases and problems come from a finished build of that text
 * @property {boolean} isConfigFaulty
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {Summary[]} atlases
 * @property {Problem[]} problems
 * @property {Spec[]} options
 * @property {Scope[]} scopes
 */

/**
 * @typedef {object} Art a sprite before it is scaled, with its settings in pixels of that size
 * @property {string} name
 * @property {string} path
 * @property {Point} size
 * @property {Point | null} pivot
 * @property {Sprite["nineSlice"]} nineSlice
 * @property {string | Point[]} hit
 * @property {number | null} sheet the index of its file in `project.sheets`, if that can be sliced
 */

export const project = {
  /** @type {Summary | undefined} */
  open: undefined,
  scale: 0,
  /** @type {Sheet[]} */
  sheets: [],
  /** The values that the atlas's engine gives to options, by their keys. @type {Record<string, string>} */
  implied: {},
  /** @type {Map<string, Art>} */
  art: new Map(),
};

const loaded = { path: "", pixels: "", base: "", isChanged: false };
let isLoading = false;
let isHeld = false;
/** @type {(keepsPlace: boolean) => void} */
let onLoad = () => {};

/** @param {typeof onLoad} listener */
export function onAtlas(listener) {
  onLoad = listener;
}

/** @param {Sprite} sprite */
export function artOf({ name }) {
  return /** @type {Art} */ (project.art.get(name));
}

export function currentSprite() {
  return spriteNamed(selection.current) ?? selectedSprites().at(0);
}

/** @param {Summary} summary @param {number} scale */
export function openAtlas({ table, name }, scale) {
  remember("table", table);
  remember("atlas", name);
  remember("scale", String(scale || ""));
  return catchUp();
}

/** Stops or resumes the loading of new builds, which must not take the sprites away during a drag. @param {boolean} on */
export function hold(on) {
  isHeld = on;
  if (!on) catchUp();
}

/** Loads the atlas that should be open, if it is not the one that is. */
export async function catchUp() {
  const { state } = link;
  if (!state?.isBuilt || link.pending > 0 || link.isStopped || isLoading || isHeld) return;
  const isWanted = (/** @type {Summary} */ one) => one.table === remembered.get("table") && one.name === remembered.get("atlas");
  const summary = state.atlases.find(isWanted) ?? state.atlases.find(({ table }) => table === project.open?.table) ?? state.atlases.at(0);
  const scale = Math.min(Number(remembered.get("scale")) || 0, (summary?.scales.length ?? 1) - 1);
  const path = summary ? `atlas/${summary.id}/${scale}` : "";
  if (path === loaded.path && !loaded.isChanged) return void (loaded.base = state.base);
  if (!summary) return close();
  document.body.ariaBusy = String((isLoading = true));
  const data = await request(path).then((response) => response.json()).catch(() => undefined);
  document.body.ariaBusy = String((isLoading = false));
  // If the atlas was not found, a newer build has replaced it, and the state of that build is on its way.
  if (data && link.state?.base === state.base && link.pending === 0 && !isHeld) {
    Object.assign(loaded, { path, base: state.base, isChanged: false });
    open(summary, scale, data);
  }
  if (data || link.state !== state) catchUp();
}

function close() {
  Object.assign(loaded, { path: "", isChanged: false });
  Object.assign(project, { open: undefined, sheets: [], implied: {} });
  setAtlas({ name: "", pages: [], sprites: [], animations: [] });
  onLoad(false);
}

/** @param {Summary} summary @param {number} scale @param {Atlas & { pixels: string, art: Art[], sheets: Sheet[], implied: Record<string, string> }} data */
function open(summary, scale, data) {
  const isSameAtlas = summary.table === project.open?.table && summary.name === project.open?.name;
  const keepsPlace = isSameAtlas && scale === project.scale;
  Object.assign(project, { open: summary, scale, sheets: data.sheets, implied: data.implied, art: new Map(data.art.map((art) => [art.name, art])) });
  setAtlas(data);
  if (data.pixels !== loaded.pixels) {
    loaded.pixels = data.pixels;
    // Pages that a newer build has replaced never arrive, and nothing waits for them.
    const never = () => /** @type {Promise<Blob>} */ (new Promise(() => {}));
    setPageFiles((page, version) => request(`page/${data.pixels}/${page}/${version}`).then((file) => file.blob()).catch(never));
    bitmapOf(0);
  }
  onLoad(keepsPlace);
  if (!isSameAtlas) select([]);
}

/** Saves what a tool has changed in the atlas. @param {Change} change */
export function save(change) {
  loaded.isChanged = true;
  // What the tool has seen is the file as it was when the atlas was loaded, with the page's own changes since.
  return send(change, isOwn(link.state?.base) ? link.state?.base : loaded.base);
}

export function placeOfAtlas() {
  return { table: project.open?.table ?? "", atlas: project.open?.name ?? "" };
}

/** Saves a key of a rule for the selected sprites. @param {string} key @param {Value} value */
export function saveRule(key, value) {
  return save({ kind: "rule", ...placeOfAtlas(), sprites: selectedSprites().map(({ name }) => name), key, value });
}

/** The animation that was selected, or else the first that shows the sprite. @param {Sprite | undefined} sprite */
export function animationOf(sprite) {
  const at = sprite ? atlas.sprites.indexOf(sprite) : -1;
  return atlas.animations.find(({ name }) => name === selection.animation) ?? atlas.animations.find(({ frames }) => frames.includes(at));
}
