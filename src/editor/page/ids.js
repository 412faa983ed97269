// Compares and finds atlases and layers. The page knows them by their ids, and never by a name or a place in a list.

/** @import { AtlasId, Layer, State } from "./protocol.js" */

/** The top of the config. @type {Layer} */
export const TOP = { target: null, table: null, folder: null };

/** @param {AtlasId | null | undefined} a @param {AtlasId | null | undefined} b */
export function isSameAtlas(a, b) {
  return Boolean(a && b && a.table === b.table && a.folder === b.folder);
}

/** @param {Layer} a @param {Layer} b */
export function isSameLayer(a, b) {
  return a.target === b.target && a.table === b.table && a.folder === b.folder;
}

/** Whether a layer is for all that an atlas or another layer stands for, targets aside. @param {Layer} layer @param {AtlasId | Layer} inner */
export function covers({ table, folder }, inner) {
  return (table === null || table === inner.table) && (folder === null || folder === inner.folder);
}

/** @param {State | null} project @param {AtlasId | null} id */
export function findAtlas(project, id) {
  return project?.atlases.find((summary) => isSameAtlas(summary.id, id));
}
