// Errors and warnings: all in one list, and each beside the sprites and the settings that it names.

import { spriteNamed } from "../../export/preview/atlas.js";
import { byId, counted, element } from "../../export/preview/dom.js";
import { button } from "./controls.js";
import { link } from "./link.js";
import { project } from "./project.js";

/** @import { Sprite } from "../../export/preview/atlas.js" */
/** @import { Problem, Sheet } from "./project.js" */

/** @typedef {{ sprite: (sprite: Sprite) => void, option: (key: string) => void, sheet: (sheet: Sheet) => void }} Ways */

/** @type {Map<Sprite, Problem[]>} */
const bySprite = new Map();
let hadErrors = false;

const all = () => link.state?.problems ?? [];

/** @param {Sprite | undefined} sprite */
export function problemsOfSprite(sprite) {
  return (sprite && bySprite.get(sprite)) ?? [];
}

/** @param {string} name */
export function problemsOfAtlas(name) {
  return all().filter(({ atlas, text }) => atlas === name || text.startsWith(`${name}: `));
}

/** @param {string} key */
export function problemsOfOption(key) {
  // A plain word such as `name` means the option only where it is spelt as a flag or a key.
  const spelling = key.includes("-") ? `(?:--|[^\\w/-])${key}` : `(?:--|\`|\\bset |\\bto )${key}`;
  return all().filter(({ text }) => new RegExp(`${spelling}(?![\\w./-])`).test(text));
}

/** A sign that tells the problems when it is pointed at, if there are any. @param {Problem[]} problems */
export function badge(problems) {
  const sign = element("span", `badge ${problems.some(({ isError }) => isError) ? "error" : "warning"}`, "!");
  Object.assign(sign, { role: "img", title: problems.map(({ text }) => text).join("\n") });
  return problems.length > 0 ? [sign] : [];
}

/** @param {Pick<Problem, "isError" | "text">} problem @param {HTMLElement[]} more */
export function problemLine({ isError, text }, ...more) {
  return element("p", `problem ${isError ? "error" : "warning"}`, element("span", "", text), ...more);
}

/** The sprites of the open atlas that a problem is about. @param {Problem} problem @param {Map<string, string[]>} byPath */
function spritesOf({ atlas, sprite, text }, byPath) {
  if (atlas !== null && ![project.open?.name, project.open?.table].includes(atlas)) return [];
  const words = sprite === null ? text.split(/[:;,] |`| and \d+ more| \(from |\)$| for /) : [sprite];
  return [...new Set(words.flatMap((word) => byPath.get(word) ?? [word]).flatMap((name) => spriteNamed(name) ?? []))];
}

/** @param {Ways} goTo */
export function showProblems(goTo) {
  /** The sprites that come from each path. @type {Map<string, string[]>} */
  const byPath = new Map();
  for (const { name, path, sheet } of all().length > 0 ? project.art.values() : []) {
    const from = sheet === null ? path : project.sheets[sheet]?.path;
    for (const key of new Set([path, from])) byPath.set(key, byPath.get(key) ?? []).get(key)?.push(name);
  }
  bySprite.clear();
  const options = (link.state?.options ?? []).map(({ key }) => ({ key, problems: problemsOfOption(key) }));
  const lines = all().map((problem) => {
    const [sprites, { sheet }] = [spritesOf(problem, byPath), problem];
    for (const sprite of sprites) bySprite.set(sprite, [...problemsOfSprite(sprite), problem]);
    const ways = options.filter(({ problems }) => problems.includes(problem)).map(({ key }) => button(key, () => goTo.option(key), "Go to this setting"));
    if (sheet) ways.unshift(button("Open the image", () => goTo.sheet(sheet)));
    if (sprites.length > 0) ways.unshift(button("Show", () => goTo.sprite(sprites[0])));
    return problemLine(problem, ...ways);
  });
  const errors = all().filter(({ isError }) => isError).length;
  const counts = [errors && counted(errors, "error"), all().length > errors && counted(all().length - errors, "warning")];
  const drawer = byId("problems", HTMLDetailsElement);
  Object.assign(drawer, { hidden: all().length === 0, className: errors ? "error" : "warning" });
  if (errors > 0 !== hadErrors) drawer.open = errors > 0;
  hadErrors = errors > 0;
  byId("problem-count", HTMLElement).textContent = counts.filter(Boolean).join(" and ");
  byId("problem-list", HTMLElement).replaceChildren(...lines);
}
