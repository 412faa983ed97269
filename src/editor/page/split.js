// The layers and slices of a file of Aseprite or Photoshop, and the choice of which become sprites.

import { element, nameLabel } from "../../export/preview/dom.js";
import { onSelection } from "../../export/preview/selection.js";
import { save, sight } from "./actions.js";
import { shownArt } from "./art.js";
import { currentSprite } from "./chosen.js";
import { hint, labelled, menu } from "./controls.js";
import { changeDetector, store } from "./store.js";

/** @import { AtlasId, Sheet } from "./protocol.js" */

const WAYS = [["none", "One picture"], ["layers", "Top layers and groups"], ["all-layers", "All layers"], ["slices", "Slices"]];

export class SplitTool {
  label = "Layers";
  key = "y";
  /** The path of the open file. It stays open when its sprites become others. */
  #path = "";
  #hasSheetChanged = changeDetector();
  #name = element("div", "subject");
  #way = menu(WAYS, (way) => this.#save(way));
  #contents = element("div", "stack");
  panel = element("div", "tool", this.#name, labelled("Split into", this.#way), this.#contents);

  constructor() {
    onSelection(() => {
      const current = currentSprite();
      if (current) this.#path = shownArt().sheets[current.sheet ?? -1]?.path ?? "";
    });
  }

  reset() {
    this.#path = "";
  }

  get #sheet() {
    return shownArt().sheets.find(({ path, split }) => split !== null && path === this.#path);
  }

  lack() {
    return this.#sheet ? "" : "Select a sprite that comes from a file of Aseprite or Photoshop.";
  }

  refresh() {
    const sheet = /** @type {Sheet} */ (this.#sheet);
    this.#way.value = sheet.split ?? "none";
    if (!this.#hasSheetChanged(sheet.path, sheet.layers, sheet.slices)) return;
    this.#name.replaceChildren(nameLabel(sheet.path));
    this.#way.options[WAYS.length - 1].disabled = sheet.slices.length === 0;
    const line = (/** @type {string} */ path, isVisible = true) =>
      element("li", isVisible ? "" : "faint", element("bdi", "", path), isVisible ? "" : " (hidden)");
    const list = (/** @type {string} */ title, /** @type {HTMLElement[]} */ lines) =>
      lines.length === 0 ? [] : [hint(title), Object.assign(element("ul", "contents", ...lines), { ariaLabel: title })];
    this.#contents.replaceChildren(
      ...list("Layers, from the bottom up", sheet.layers.map(([path, isVisible]) => line(path, isVisible))),
      ...list("Slices", sheet.slices.map((path) => line(path))),
    );
  }

  /** @param {string} split */
  #save(split) {
    const atlas = /** @type {AtlasId} */ (store.open);
    const sheets = [this.#path];
    const changed = (/** @type {Sheet} */ sheet) => (sheets.includes(sheet.path) ? { ...sheet, split } : sheet);
    save({ kind: "split", atlas, sheets, value: split }, sight(), { atlas, apply: (art) => ({ ...art, sheets: art.sheets.map(changed) }) });
  }
}
