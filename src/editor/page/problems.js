// Shows errors and warnings: all in one list, and each beside the atlas, the sprites and the settings that it concerns.

import { spriteNamed } from "../../export/preview/atlas.js";
import { byId, counted, element } from "../../export/preview/dom.js";
import { button } from "./controls.js";
import { link } from "./link.js";
import { project } from "./project.js";

/** @import { Sprite } from "../../export/preview/atlas.js" */
/** @import { Problem, Sheet } from "./project.js" */

/** @typedef {{ sprite: (sprite: Sprite) => void, option: (key: string) => void, sheet: (sheet: Sheet) => void }} Navigation takes the user to what a problem concerns */

/** The problems of each sprite of the open atlas. @type {Map<Sprite, Problem[]>} */
const bySprite = new Map();
let hadErrors = false;

const all = () => link.state?.problems ?? [];

/** @param {Sprite | undefined} sprite */
export function problemsOfSprite(sprite) {
  return (sprite && bySprite.get(sprite)) ?? [];
}

/** @param {string} name */
export function problemsOfAtlas(name) {
  return all().filter(({ atlas }) => atlas === name);
}

/** @param {string} key */
export function problemsOfOption(key) {
  return all().filter(({ options }) => options.includes(key));
}

/** A sign whose tooltip lists the problems. It comes in a list, which is empty if there are none. @param {Problem[]} problems */
export function badge(problems) {
  const sign = element("span", `badge ${problems.some(({ isError }) => isError) ? "error" : "warning"}`, "!");
  Object.assign(sign, { role: "img", title: problems.map(({ text }) => text).join("\n") });
  return problems.length > 0 ? [sign] : [];
}

/** @param {Pick<Problem, "isError" | "text">} problem @param {HTMLElement[]} more */
export function problemLine({ isError, text }, ...more) {
  return element("p", `problem ${isError ? "error" : "warning"}`, element("span", "", text), ...more);
}

/** The names of the open atlas's sprites, by their own path and by that of the sheet that they are cut from. */
function spriteNamesByPath() {
  /** @type {Map<string, string[]>} */
  const byPath = new Map();
  for (const { name, path, sheet } of project.art.values()) {
    const sheetPath = sheet === null ? path : project.sheets[sheet]?.path;
    for (const key of new Set([path, sheetPath])) {
      const names = byPath.get(key) ?? [];
      names.push(name);
      byPath.set(key, names);
    }
  }
  return byPath;
}

/** The sprites of the open atlas that a problem concerns. @param {Problem} problem @param {Map<string, string[]>} byPath */
function spritesOf({ atlas, sprites }, byPath) {
  if (atlas !== null && ![project.open?.name, project.open?.table].includes(atlas)) return [];
  const names = sprites.flatMap((nameOrPath) => byPath.get(nameOrPath) ?? [nameOrPath]);
  return [...new Set(names.flatMap((name) => spriteNamed(name) ?? []))];
}

/** Fills the list of problems, and notes which sprites have any. @param {Navigation} goTo */
export function showProblems(goTo) {
  const byPath = all().length > 0 ? spriteNamesByPath() : new Map();
  // A problem may also name a key that has no control, such as `input`.
  const keysWithControls = new Set(link.state?.options.map(({ key }) => key));
  bySprite.clear();
  const lines = all().map((problem) => {
    const { sheet, options } = problem;
    const sprites = spritesOf(problem, byPath);
    for (const sprite of sprites) bySprite.set(sprite, [...problemsOfSprite(sprite), problem]);
    const buttons = [];
    if (sprites.length > 0) buttons.push(button("Show", () => goTo.sprite(sprites[0])));
    if (sheet) buttons.push(button("Open the image", () => goTo.sheet(sheet)));
    for (const key of options) {
      if (keysWithControls.has(key)) buttons.push(button(key, () => goTo.option(key), "Go to this setting"));
    }
    return problemLine(problem, ...buttons);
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
