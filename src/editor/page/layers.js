// The layers of the config: what they are called, and which of them gives an option its value.

import { covers, findAtlas, isSameLayer } from "./ids.js";
import { store } from "./store.js";

/** @import { JsonValue, Layer } from "./protocol.js" */

/** The atlases that a layer is for. @param {Layer} layer */
export function atlasesOf(layer) {
  return store.project?.atlases.filter(({ id }) => covers(layer, id)) ?? [];
}

/** What the user knows a layer as. @param {Layer} layer */
export function labelOf(layer) {
  const { target, table, folder } = layer;
  const atlases = atlasesOf(layer);
  const hasTarget = store.project?.targets.some(({ name }) => name === target);
  const suffix = target === null ? "" : `, in ${target}${hasTarget ? "" : " (gone)"}`;
  if (table === null) return `All atlases${suffix}`;
  if (folder === null && atlases.some(({ id }) => id.folder !== null)) return `All folders of ${table}${suffix}`;
  return `Only ${findAtlas(store.project, { table, folder })?.name ?? `${folder ?? table} (gone)`}${suffix}`;
}

/** The value that a layer itself gives an option, counting the edits that are on their way. @param {Layer} layer @param {string} key @returns {JsonValue | undefined} */
export function valueIn(layer, key) {
  for (const { edit } of store.pending.toReversed()) {
    if (edit?.kind === "setOption" && edit.key === key && isSameLayer(edit.layer, layer)) return edit.value ?? undefined;
  }
  const values = store.project?.layers.find((one) => isSameLayer(one.layer, layer))?.values;
  return values?.find(([name]) => name === key)?.[1];
}

/** The layers that set an option. @param {string} key */
export function layersThatSet(key) {
  return store.project?.layers.map(({ layer }) => layer).filter((layer) => valueIn(layer, key) !== undefined) ?? [];
}

/**
 * How an option stands in one layer: `source` is the layer that its value comes from, if any does, and `winners` are
 * those that overrule it for the open atlas.
 * @param {Layer} layer @param {Layer[]} order all layers of the open atlas, of which a later one wins @param {string} key
 */
export function standingOf(layer, order, key) {
  const at = order.findIndex((other) => isSameLayer(other, layer));
  const sets = (/** @type {Layer} */ other) => valueIn(other, key) !== undefined;
  return {
    source: order.slice(0, at + 1).findLast((other) => covers(other, layer) && sets(other)),
    winners: order.slice(at + 1).filter(sets),
  };
}
