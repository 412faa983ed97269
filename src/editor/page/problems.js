// Finds the errors and warnings of an atlas, a sprite or a setting, to show them beside it.

import { element } from "../../export/preview/dom.js";
import { withCode } from "./controls.js";
import { covers, isSameAtlas, isSameLayer } from "./ids.js";
import { changeDetector, store } from "./store.js";

/** @import { AtlasId, Layer, Problem } from "./protocol.js" */

const hasChanged = changeDetector();
/** The problems of each sprite of the open atlas, by its name. @type {Map<string, Problem[]>} */
let bySprite = new Map();

/** The problems of the config and of the target that is shown. */
export function shownProblems() {
  return store.project?.problems.filter(({ target }) => target === null) ?? [];
}

/** @param {AtlasId | null} id */
export function problemsOfAtlas(id) {
  return shownProblems().filter(({ atlases }) => atlases.some((other) => isSameAtlas(other, id)));
}

/** The problems with an option in the atlases of a layer. @param {string} key @param {Layer} layer */
export function problemsOfOption(key, layer) {
  return shownProblems().filter(({ options, atlases }) => options.includes(key) && (atlases.length === 0 || atlases.some((id) => covers(layer, id))));
}

/** A line that says why the last change to an option was refused. It comes in a list, which is empty if none was. @param {string} key @param {Layer} layer */
export function refusalOfOption(key, layer) {
  const refused = store.unsaved.filter((one) => one.key === key && isSameLayer(one.layer, layer));
  return refused.map(({ text }) => problemLine({ isError: true, text: `Not saved: ${text}` }));
}

/** @param {string} name of a sprite of the open atlas */
export function problemsOfSprite(name) {
  if (hasChanged(store.project?.problems, store.art)) bySprite = problemsBySprite();
  return bySprite.get(name) ?? [];
}

function problemsBySprite() {
  /** @type {Map<string, Problem[]>} */
  const byAlias = new Map();
  for (const problem of problemsOfAtlas(store.open)) {
    for (const alias of problem.sprites) byAlias.set(alias, [...(byAlias.get(alias) ?? []), problem]);
  }
  /** @type {Map<string, Problem[]>} */
  const byName = new Map();
  if (!store.art || byAlias.size === 0) return byName;
  for (const { name, path, sheet } of store.art.sprites) {
    const aliases = [name, path, sheet === null ? path : store.art.sheets[sheet].path];
    byName.set(name, [...new Set(aliases.flatMap((alias) => byAlias.get(alias) ?? []))]);
  }
  return byName;
}

/** A sign whose tooltip lists the problems. It comes in a list, which is empty if there are none. @param {Problem[]} problems */
export function badge(problems) {
  if (problems.length === 0) return [];
  const sign = element("span", `badge ${problems.some(({ isError }) => isError) ? "error" : "warning"}`, "!");
  return [Object.assign(sign, { role: "img", title: problems.map(({ text }) => text).join("\n") })];
}

/** @param {Pick<Problem, "isError" | "text">} problem @param {HTMLElement[]} more */
export function problemLine({ isError, text }, ...more) {
  return element("p", `problem ${isError ? "error" : "warning"}`, element("span", "", ...withCode(text)), ...more);
}
