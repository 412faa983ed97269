// The borders of a panel that do not stretch, beside the panel as a game would stretch it.

import { clamp, element } from "../../export/preview/dom.js";
import { ACCENT, GUIDE } from "../../export/preview/paint.js";
import { selectedSprites } from "../../export/preview/selection.js";
import { button, hint, labelled, numberBox, row, show } from "./controls.js";
import { artOf, saveRule } from "./project.js";
import { SpriteTool } from "./subject.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Handle, Stage } from "./stage.js" */

/** @typedef {[left: number, top: number, right: number, bottom: number]} Borders */

const SIDES = ["Left", "Top", "Right", "Bottom"];

export class NineSliceTool extends SpriteTool {
  label = "Nine-slice";
  key = "n";
  #boxes = SIDES.map((_, side) => numberBox((value) => this.#commit(this.#with(side, value)), { min: "0" }));
  #add = button("Add borders", () => this.#commit(this.#quarters()));
  #remove = button("Remove borders", () => this.#commit(null));
  /** The size of the stretched panel, as multiples of the sprite's. */
  #stretch = [2.2, 1.6];

  constructor() {
    super();
    this.panel.append(
      element("div", "pairs", ...[0, 2, 1, 3].map((side) => labelled(SIDES[side], this.#boxes[side]))),
      row(this.#add, this.#remove),
      hint("Drag the four lines. What lies outside them keeps its size. Drag the corner of the stretched panel to try other sizes."),
    );
  }

  /** @returns {Borders} */
  get #borders() {
    return this.art.nineSlice ?? [0, 0, 0, 0];
  }

  /** The size that every selected sprite has at least. */
  get #room() {
    return [0, 1].map((axis) => selectedSprites().reduce((least, sprite) => Math.min(least, artOf(sprite).size[axis]), Infinity));
  }

  /** @returns {Rect} */
  get #stretched() {
    const [w, h] = this.art.size;
    const [left, top, right, bottom] = this.#borders;
    return [Math.ceil(w + Math.max(w, h) / 3), 0, Math.max(Math.round(w * this.#stretch[0]), left + right), Math.max(Math.round(h * this.#stretch[1]), top + bottom)];
  }

  /** @returns {Rect} */
  bounds() {
    const [x, , w, h] = this.#stretched;
    return [0, 0, x + w, Math.max(h, this.art.size[1])];
  }

  refresh() {
    super.refresh();
    this.#boxes.forEach((box, side) => show(box, this.art.nineSlice?.[side] ?? ""));
    [this.#add.hidden, this.#remove.hidden] = [Boolean(this.art.nineSlice), !this.art.nineSlice];
  }

  /** @returns {Borders} */
  #quarters() {
    const border = Math.floor(Math.min(...this.#room) / 4);
    return [border, border, border, border];
  }

  /** The borders with one of them moved, but only so far that at least one pixel is left to stretch. @param {number} side @param {number} wanted */
  #with(side, wanted) {
    const borders = /** @type {Borders} */ ([...this.#borders]);
    borders[side] = clamp(Math.round(wanted), 0, Math.max(0, this.#room[side % 2] - borders[(side + 2) % 4] - 1));
    return borders;
  }

  /** @param {Borders | null} borders */
  #move(borders) {
    for (const sprite of selectedSprites()) artOf(sprite).nineSlice = borders;
  }

  /** @param {Borders | null} borders */
  #commit(borders) {
    this.#move(borders);
    saveRule("nine-slice", borders?.every((border) => border === borders[0]) ? borders[0] : borders);
  }

  /** @returns {Rect[]} */
  #lines() {
    const [w, h] = this.art.size;
    const [left, top, right, bottom] = this.#borders;
    return [[left, 0, 0, h], [0, top, w, 0], [w - right, 0, 0, h], [0, h - bottom, w, 0]];
  }

  /** @returns {Handle[]} */
  handles() {
    const { size } = this.art;
    const [x, , w, h] = this.#stretched;
    /** @type {Handle[]} */
    const borders = this.#lines().map((rect, side) => ({
      rect,
      cursor: side % 2 ? "ns-resize" : "ew-resize",
      grab: () => ({
        move: (to) => this.#move(this.#with(side, side < 2 ? to[side] : size[side - 2] - to[side - 2])),
        end: () => this.#commit(this.art.nineSlice),
      }),
    }));
    const move = (/** @type {Point} */ to) => (this.#stretch = [(to[0] - x) / size[0], to[1] / size[1]].map((share) => Math.max(share, 0.2)));
    return [...borders, { rect: [x + w, h, 0, 0], cursor: "nwse-resize", grab: () => ({ move }) }];
  }

  /** @param {Stage} stage */
  paint(stage) {
    const image = stage.imageOf(this.sprite);
    const panel = this.#stretched;
    const { size } = this.art;
    const borders = this.#borders;
    stage.backdrop([0, 0, ...size]);
    stage.backdrop(panel);
    stage.sprite(this.sprite);
    const edges = (/** @type {number} */ axis, /** @type {number} */ length) => [0, borders[axis], length - borders[axis + 2], length];
    const from = [0, 1].map((axis) => edges(axis, size[axis]).map((edge) => (edge * this.sprite.source[axis]) / size[axis]));
    const to = [0, 1].map((axis) => edges(axis, panel[axis + 2]).map((edge) => edge + panel[axis]));
    for (let part = 0; part < 9 && image; part++) {
      const column = part % 3;
      const line = Math.floor(part / 3);
      /** @returns {Rect} */
      const cell = (/** @type {number[][]} */ [xs, ys]) => [xs[column], ys[line], xs[column + 1] - xs[column], ys[line + 1] - ys[line]];
      stage.draw(image, cell(from), cell(to));
    }
    stage.lines(this.#lines(), GUIDE);
    for (const [x, y, w, h] of this.#lines()) stage.knob([x + w / 2, y + h / 2], GUIDE);
    stage.knob([panel[0] + panel[2], panel[3]], ACCENT, 6);
    stage.caption(this.art.nineSlice ? "Borders" : "No borders yet", [0, 0]);
    stage.caption(`Stretched to ${panel[2]} × ${panel[3]}`, [panel[0], 0]);
  }
}
