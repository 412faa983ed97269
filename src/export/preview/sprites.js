// The list of sprites, by cost or by name.

import { atlas, costOf, gpuBytes } from "./atlas.js";
import { hideDetails, showDetails } from "./details.js";
import { LongList, bar, byId, byteSize, element, nameLabel, percent, shownOf } from "./dom.js";
import { Picture } from "./paint.js";

/** @import { Sprite } from "./atlas.js" */
/** @import { Viewer } from "./viewer.js" */

export class SpriteList {
  #order = byId("order", HTMLSelectElement);
  #costs = new Map(atlas.sprites.map((sprite) => [sprite, costOf(sprite)]));
  #highestCost = [...this.#costs.values()].reduce((a, b) => Math.max(a, b));
  #wholeCost = gpuBytes(atlas.pages, atlas.pages[0].format);
  #matches = atlas.sprites;
  #list = new LongList(byId("sprites", HTMLElement), { columns: 1, rowHeight: 46 }, this.#row.bind(this));

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.#order.addEventListener("change", () => this.showMatches(this.#matches));
  }

  /** @param {Sprite[]} matches in natural order */
  showMatches(matches) {
    this.#matches = matches;
    const cost = (/** @type {Sprite} */ sprite) => this.#costs.get(sprite) ?? 0;
    this.#list.show(this.#order.value === "cost" ? [...matches].sort((a, b) => cost(b) - cost(a)) : matches);
    byId("sprite-count", HTMLElement).textContent = shownOf(matches, atlas.sprites);
    hideDetails();
  }

  /** @param {Sprite} sprite */
  #row(sprite) {
    const cost = costOf(sprite);
    const [, , w, h] = sprite.crop;
    const thumbnail = new Picture(38, 38, sprite.crop);
    thumbnail.draw(sprite);
    const text = element(
      "div",
      "",
      nameLabel(sprite.name),
      element("div", "faint", `${w} × ${h}`),
      element("div", "faint", cost ? `${byteSize(cost)} · ${percent(cost / this.#wholeCost)}` : "duplicate, free"),
      bar(cost / this.#highestCost),
    );
    const row = element("button", "sprite", thumbnail.canvas, text);
    const enter = () => {
      const { right, top } = row.getBoundingClientRect();
      showDetails(sprite, right, top - 18);
      this.viewer.highlight([sprite]);
    };
    const leave = () => {
      hideDetails();
      this.viewer.highlight([]);
    };
    row.addEventListener("pointerenter", enter);
    row.addEventListener("focus", enter);
    row.addEventListener("pointerleave", leave);
    row.addEventListener("blur", leave);
    row.addEventListener("click", () => {
      // The card would cover the sprite.
      hideDetails();
      this.viewer.reveal(sprite);
    });
    return row;
  }
}
