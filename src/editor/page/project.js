// What concerns the whole project: its engine, its targets, and the subfolders that have settings of their own.

import { element } from "../../export/preview/dom.js";
import { save } from "./actions.js";
import { hint, labelled, menu, offer, onceButton, row, say, section } from "./controls.js";
import { TOP, findAtlas, isSameLayer } from "./ids.js";
import { labelOf, layersThatSet, valueIn } from "./layers.js";
import { problemLine } from "./problems.js";
import { changeDetector, store } from "./store.js";
import { TargetTable } from "./targets.js";

/** @import { State } from "./protocol.js" */

/** A line for each setting that keeps the project's engine from deciding the files of an atlas, with a button that removes it. */
function obstaclesToEngine() {
  const engines = layersThatSet("engine").filter((layer) => !isSameLayer(layer, TOP)).map((layer) => ({ layer, key: "engine" }));
  const formats = valueIn(TOP, "engine") ? layersThatSet("format").map((layer) => ({ layer, key: "format" })) : [];
  return [...engines, ...formats].map(({ layer, key }) => {
    const text = `“${labelOf(layer)}” sets ${key} to ${[valueIn(layer, key)].flat().join(", ")}, which wins.`;
    return problemLine({ isError: false, text }, onceButton("Reset", () => save({ kind: "setOption", layer, key, value: null })));
  });
}

/** A line for each subfolder that has options in any target, or settings but no atlas. @param {State} project */
function subfolderLines(project) {
  const lines = new Map();
  for (const { layer, values } of project.layers) {
    const { table, folder } = layer;
    if (table === null || folder === null || (values.length === 0 && findAtlas(project, { table, folder }))) continue;
    const host = valueIn({ target: null, table, folder }, "merge-into");
    let state = findAtlas(project, { table, folder }) ? "" : "makes no atlas now";
    if (host) state = `is merged into ${host === "." ? table : host}`;
    const reset = Object.assign(onceButton("Reset", () => save({ kind: "resetFolder", table, folder })), { ariaLabel: `Reset ${folder}` });
    lines.set(JSON.stringify([table, folder]), row(reset, element("span", "", folder), element("span", "faint", state)));
  }
  return [...lines.keys()].sort().map((key) => lines.get(key));
}

export class ProjectView {
  label = "Project";
  key = "j";
  isWide = true;
  alwaysShows = true;
  #config = element("code", "path");
  #engine = menu([], (word) => save({ kind: "setOption", layer: TOP, key: "engine", value: word || null }));
  #obstacles = element("div", "");
  #targets = new TargetTable();
  #subfolderLines = element("div", "stack");
  #subfolders = section("Subfolders with settings of their own", this.#subfolderLines, hint("Reset parts a subfolder that is merged, or else removes its options. Its sprites keep their values and animations."));
  #haveLayersChanged = changeDetector();
  panel = element(
    "div",
    "wide",
    section("The game", row(labelled("Engine", this.#engine)), this.#obstacles),
    this.#targets.element,
    this.#subfolders,
    section("Where the settings are saved", row(this.#config)),
  );

  refresh() {
    const project = /** @type {State} */ (store.project);
    say(this.#config, [project.folder, project.file].join(project.folder.startsWith("/") ? "/" : "\\"));
    offer(this.#engine, [["", "None"], ...store.catalog.engines]);
    this.#engine.value = String(valueIn(TOP, "engine") ?? "").toLowerCase();
    this.#targets.show(project.targets);
    if (!this.#haveLayersChanged(project.layers, JSON.stringify(project.atlases.map(({ id, name }) => [id, name])))) return;
    this.#obstacles.replaceChildren(...obstaclesToEngine());
    this.#subfolderLines.replaceChildren(...subfolderLines(project));
    this.#subfolders.hidden = this.#subfolderLines.childElementCount === 0;
  }
}
