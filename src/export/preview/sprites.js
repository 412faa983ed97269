// The list of sprites, by cost, by name or by what a codec has lost of them.

import { atlas, costOf, cropOf, gpuBytes } from "./atlas.js";
import { hideDetails, showDetails } from "./details.js";
import { bar, byId, byteSize, element, nameLabel, percent, shownOf } from "./dom.js";
import { LINE_HEIGHT, linesOfName } from "./lines.js";
import { LongList } from "./list.js";
import { Picture } from "./paint.js";
import { onSelection, select, selection, toggle } from "./selection.js";

/** @import { Sprite } from "./atlas.js" */
/** @import { Viewer } from "./viewer.js" */

/** The width of a row that its text does not get: the padding and the thumbnail, and then each badge. */
const BESIDE_TEXT = 12 + 47;
const BADGE_WIDTH = 30;
/** In less room than this, the size and the cost may need a line each. */
const FIGURES_WIDTH = 160;
/** It is above the PSNR of any sprite on a lossy page. */
const EXACT_PSNR = 100;

export class SpriteList {
  order = byId("order", HTMLSelectElement);
  /** What stands beside a sprite's name. @type {(sprite: Sprite) => Node[]} */
  badgesOf = () => [];
  #highestCost = 0;
  #wholeCost = 0;
  /** Where a range starts that Shift extends. */
  #anchor = 0;
  /** @type {LongList<Sprite>} */
  list = new LongList(byId("sprites", HTMLElement), { columns: 1, rowHeight: 46 }, {
    makeCell: (sprite) => this.#row(sprite),
    isSelected: (sprite) => selection.names.has(sprite.name),
    choose: (at, event) => this.#choose(at, event),
    extraHeight: (sprite) => this.#extraHeight(sprite),
  });

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    onSelection(() => this.list.mark());
    this.list.scroller.addEventListener("blur", hideDetails);
    this.list.scroller.addEventListener("keydown", (event) => {
      if (event.key !== "a" || !(event.ctrlKey || event.metaKey) || this.list.items.length === 0) return;
      event.preventDefault();
      select(this.list.items);
    });
  }

  /** @param {Sprite[]} matches in natural order @param {boolean} keepsPlace */
  showMatches(matches, keepsPlace) {
    this.#highestCost = atlas.sprites.reduce((highest, sprite) => Math.max(highest, costOf(sprite)), 0);
    this.#wholeCost = gpuBytes(atlas.pages);
    const isLossy = atlas.sprites.some(({ psnr }) => typeof psnr === "number");
    Object.assign(byId("by-loss", HTMLOptionElement), { hidden: !isLossy, disabled: !isLossy });
    if (!isLossy && this.order.value === "loss") this.order.value = "cost";
    const rank = this.order.value === "cost" ? (/** @type {Sprite} */ sprite) => -costOf(sprite) : (/** @type {Sprite} */ { psnr }) => psnr ?? EXACT_PSNR;
    this.list.show(this.order.value === "name" ? matches : [...matches].sort((a, b) => rank(a) - rank(b)), keepsPlace);
    byId("sprite-count", HTMLElement).textContent = shownOf(matches, atlas.sprites);
    hideDetails();
  }

  /** Scrolls to a sprite, if the list has it. @param {Sprite} sprite */
  goTo(sprite) {
    const at = this.list.items.findIndex(({ name }) => name === sprite.name);
    if (at >= 0) this.list.moveTo((this.#anchor = at));
  }

  /** @param {number} at @param {MouseEvent | KeyboardEvent} event */
  #choose(at, event) {
    const { items } = this.list;
    const adds = event.ctrlKey || event.metaKey;
    // The card would cover the sprite.
    hideDetails();
    if (event.shiftKey) return select(items.slice(Math.min(at, this.#anchor), Math.max(at, this.#anchor) + 1), items[at]);
    // With Ctrl, the arrows only move, and Space picks.
    if (adds && event instanceof KeyboardEvent && event.key !== " ") return;
    this.#anchor = at;
    if (adds) return toggle(items[at]);
    select([items[at]]);
    this.viewer.reveal(items[at]);
    const row = this.list.cellAt(at);
    if (event instanceof KeyboardEvent && row) this.#describe(items[at], row);
  }

  /** @param {Sprite} sprite @param {HTMLElement} row */
  #describe(sprite, row) {
    const { right, top } = row.getBoundingClientRect();
    if (!this.viewer.canvas.hidden) showDetails(sprite, right, top - 18);
  }

  /** @param {Sprite} sprite */
  #extraHeight(sprite) {
    const room = this.list.cellWidth - BESIDE_TEXT - BADGE_WIDTH * this.badgesOf(sprite).length;
    return LINE_HEIGHT * (linesOfName(sprite.name, room) - 1 + Number(room < FIGURES_WIDTH));
  }

  /** @param {Sprite} sprite */
  #costText(sprite) {
    const cost = costOf(sprite);
    if (sprite.page === null) return "not packed";
    if (this.order.value === "loss") return typeof sprite.psnr === "number" ? `${sprite.psnr.toFixed(1)} dB` : "exact";
    if (sprite.duplicateOf && cost === 0) return "duplicate, free";
    return `${byteSize(cost)} · ${percent(cost / this.#wholeCost)}`;
  }

  /** @param {Sprite} sprite */
  #row(sprite) {
    const [, , w, h] = cropOf(sprite);
    const thumbnail = new Picture(38, 38, cropOf(sprite));
    thumbnail.draw(sprite);
    const text = element(
      "div",
      "",
      nameLabel(sprite.name),
      element("div", "facts faint", element("span", "", `${w} × ${h}`), element("span", "", this.#costText(sprite))),
      bar(costOf(sprite) / (this.#highestCost || 1)),
    );
    const row = element("button", "sprite", thumbnail.canvas, text, ...this.badgesOf(sprite));
    const enter = () => {
      this.#describe(sprite, row);
      this.viewer.highlight([sprite]);
    };
    const leave = () => {
      hideDetails();
      this.viewer.highlight([]);
    };
    // Under a finger, the card would only flash.
    row.addEventListener("pointerenter", ({ pointerType }) => pointerType === "touch" || enter());
    row.addEventListener("focus", enter);
    row.addEventListener("pointerleave", leave);
    row.addEventListener("blur", leave);
    return row;
  }
}
