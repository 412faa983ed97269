// Keeps the store in step with the program: follows its state, and loads the atlas that the user opens.

import { remember, remembered } from "../../export/preview/panels.js";
import { findAtlas, isSameAtlas, isSameLayer } from "./ids.js";
import { loadBuilt } from "./pictures.js";
import { Refusal, get } from "./server.js";
import { openSummary, store, update } from "./store.js";

/** @import { Art, AtlasId, Layer, State } from "./protocol.js" */
/** @import { Store } from "./store.js" */

const RETRY_MS = 1000;

/** @type {Promise<unknown>} */
let lastJob = Promise.resolve();

/**
 * Runs a job after all earlier ones. Only jobs replace the project, so a state that has an edit in it never shows
 * while that edit is still overlaid. A job that fails has lost the program.
 * @template T @param {() => Promise<T>} job
 */
export function enqueue(job) {
  const done = lastJob.then(job).catch((fault) => {
    if (store.program !== "running") return undefined;
    console.error(fault);
    update({ program: "lost" });
    return undefined;
  });
  lastJob = done;
  return done;
}

/** Takes each new state of the program into the store, until the user quits. */
export async function follow() {
  while (store.program !== "quit") {
    const revision = store.program === "running" ? store.project?.revision : undefined;
    const news = get(revision === undefined ? "state" : `state/${revision}`);
    await Promise.allSettled([news]);
    await enqueue(async () => {
      /** @type {State} */
      const project = await news;
      if (store.program === "quit" || project.revision < (store.project?.revision ?? 0)) return;
      const catalog = store.project ? store.catalog : await get("catalog");
      update({ ...(await changesFor(project)), catalog, program: "running" });
    });
    if (store.program === "lost") await new Promise((done) => setTimeout(done, RETRY_MS));
  }
}

/** Opens an atlas, once its art is there. @param {AtlasId} id */
export function openAtlas(id) {
  update({ opening: id });
  return enqueue(async () => {
    // The user may have moved on in the list meanwhile.
    if (store.opening !== id || !store.project) return;
    const changes = await changesFor(store.project, id);
    update({ ...changes, opening: store.opening === id ? null : store.opening });
  });
}

/**
 * What the store must get in order to show a state with an atlas open.
 * @param {State} state @param {AtlasId | null} wanted
 * @param {string | undefined} ownBase the hash of the config if no other program has changed it
 * @returns {Promise<Partial<Store>>}
 */
export async function changesFor(state, wanted = store.open, ownBase = store.project?.base) {
  const open = wanted ?? firstAtlas(state);
  const { project, art } = await withArt(state, open);
  /** @type {Partial<Store>} */
  const changes = { project: sharingParts(project), art };
  if (project.base !== ownBase) {
    changes.outsideChanges = store.outsideChanges + 1;
    changes.refusal = null;
  }
  if (open && !isSameAtlas(open, store.open)) {
    remember("table", open.table);
    remember("folder", open.folder ?? "");
    const built = await loadBuilt(findAtlas(project, open), 0);
    Object.assign(changes, { open, built, scale: 0, loose: new Map(), layer: layerFor(open, art) });
  }
  return changes;
}

/** The atlas that was open before the page was loaded again, or else the first. @param {State} project */
function firstAtlas(project) {
  const id = { table: remembered.get("table") ?? "", folder: remembered.get("folder") };
  return (findAtlas(project, id) ?? project.atlases.at(0))?.id ?? null;
}

/** The art of an atlas, with the state that it belongs to. @param {State} state @param {AtlasId | null} id */
async function withArt(state, id) {
  for (let project = state; ; project = await get("state")) {
    const key = findAtlas(project, id)?.art;
    if (!key) return { project, art: null };
    if (key === openSummary()?.art) return { project, art: store.art };
    try {
      return { project, art: /** @type {Art} */ (await get(`art/${key}`)) };
    } catch (fault) {
      // A refusal says that the project has changed again.
      if (!(fault instanceof Refusal)) throw fault;
    }
  }
}

/** A state whose unchanged lists are those in the store, so that what shows them need not be made anew. @param {State} project @returns {State} */
function sharingParts(project) {
  const oldParts = Object.entries(store.project ?? {});
  const newParts = new Map(Object.entries(project));
  const unchanged = oldParts.filter(([key, part]) => JSON.stringify(part) === JSON.stringify(newParts.get(key)));
  return { ...project, ...Object.fromEntries(unchanged) };
}

/** The layer for settings when another atlas is opened. It is as wide as the one before, and at first the narrowest. @param {AtlasId} id @param {Art | null} art @returns {Layer} */
function layerFor(id, art) {
  const { layer, open } = store;
  if (open && layer.table === null) return layer;
  const isNarrowest = !open || layer.folder === open.folder;
  const target = art?.layers.some((other) => other.target === layer.target) ? layer.target : null;
  const wanted = { target, table: id.table, folder: isNarrowest ? id.folder : null };
  // A config without tables has only its top.
  return !art || art.layers.some((other) => isSameLayer(other, wanted)) ? wanted : { ...wanted, table: null, folder: null };
}
