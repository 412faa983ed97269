// The borders of a panel that do not stretch, beside the panel as a game would stretch it.

import { clamp, element } from "../../export/preview/dom.js";
import { ACCENT, GUIDE } from "../../export/preview/paint.js";
import { refuse } from "./actions.js";
import { SpriteEdit, chosenSprites } from "./chosen.js";
import { hint, labelled, numberBox, onceButton, row, show } from "./controls.js";
import { SpriteTool } from "./subject.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Drag } from "../../export/preview/surface.js" */
/** @import { Sprite } from "./protocol.js" */
/** @import { Handle, Stage } from "./stage.js" */

/** @typedef {[left: number, top: number, right: number, bottom: number]} Borders */

const SIDES = ["Left", "Top", "Right", "Bottom"];

/** @param {Sprite} sprite @returns {Borders} */
const bordersOf = ({ nineSlice }) => nineSlice ?? [0, 0, 0, 0];

/** The size that every sprite of an edit has at least. @param {SpriteEdit} edit */
function roomOf({ sprites }) {
  return [0, 1].map((axis) => sprites.reduce((least, { size }) => Math.min(least, size[axis]), Infinity));
}

/** The borders of a sprite with one of them moved. One that has none starts from the current sprite's. @param {SpriteEdit} edit @param {number} side @param {number} width */
function withSide({ current }, side, width) {
  return (/** @type {Sprite} */ sprite) => /** @type {Borders} */ (bordersOf(sprite.nineSlice ? sprite : current).with(side, width));
}

/** The widest border on one side that leaves every sprite a pixel to stretch. @param {SpriteEdit} edit @param {number} side */
function widestAt(edit, side) {
  const room = (/** @type {Sprite} */ sprite) => sprite.size[side % 2] - withSide(edit, side, 0)(sprite)[(side + 2) % 4] - 1;
  return Math.max(0, edit.sprites.reduce((least, sprite) => Math.min(least, room(sprite)), Infinity));
}

/** @param {SpriteEdit} edit @param {(sprite: Sprite) => Borders} bordersFor */
function saveBorders(edit, bordersFor) {
  const written = (/** @type {Borders} */ borders) => (borders.every((border) => border === borders[0]) ? borders[0] : borders);
  edit.saveEach((sprite) => written(bordersFor(sprite)), (sprite) => ({ nineSlice: bordersFor(sprite) }));
}

function addBorders() {
  const edit = new SpriteEdit("nine-slice");
  const border = Math.floor(Math.min(...roomOf(edit)) / 4);
  saveBorders(edit, (sprite) => sprite.nineSlice ?? [border, border, border, border]);
}

/** @param {number} side */
function borderBox(side) {
  const begin = () => {
    const edit = new SpriteEdit("nine-slice");
    const widest = widestAt(edit, side);
    return (/** @type {number} */ value) => {
      if (Number.isInteger(value) && value <= widest) saveBorders(edit, withSide(edit, side, value));
      else refuse(`${SIDES[side]} takes a whole number up to ${widest}, so that a pixel is left to stretch`);
    };
  };
  return numberBox(begin, { min: "0" });
}

/** @param {number} side @returns {Drag} */
function dragBorder(side) {
  const edit = new SpriteEdit("nine-slice");
  const widest = widestAt(edit, side);
  let bordersFor = withSide(edit, side, bordersOf(edit.current)[side]);
  return {
    move: (to) => {
      const wanted = side < 2 ? to[side] : edit.current.size[side - 2] - to[side - 2];
      const moved = withSide(edit, side, clamp(Math.round(wanted), 0, widest));
      bordersFor = moved;
      edit.show((sprite) => ({ nineSlice: moved(sprite) }));
    },
    end: () => saveBorders(edit, bordersFor),
  };
}

export class NineSliceTool extends SpriteTool {
  label = "Nine-slice";
  key = "n";
  #boxes = SIDES.map((_, side) => borderBox(side));
  #add = onceButton("Add borders", addBorders);
  #remove = onceButton("Remove borders", () => new SpriteEdit("nine-slice").save("none", () => ({ nineSlice: null })));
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

  /** @returns {Rect} */
  get #stretched() {
    const [w, h] = this.sprite.size;
    const [left, top, right, bottom] = bordersOf(this.sprite);
    const width = Math.max(Math.round(w * this.#stretch[0]), left + right);
    const height = Math.max(Math.round(h * this.#stretch[1]), top + bottom);
    return [Math.ceil(w + Math.max(w, h) / 3), 0, width, height];
  }

  /** @returns {Rect} */
  bounds() {
    const [x, , w, h] = this.#stretched;
    return [0, 0, x + w, Math.max(h, this.sprite.size[1])];
  }

  refresh() {
    super.refresh();
    const { nineSlice } = this.sprite;
    this.#boxes.forEach((box, side) => show(box, nineSlice?.[side] ?? ""));
    this.#add.hidden = Boolean(nineSlice);
    this.#remove.hidden = chosenSprites().every((sprite) => !sprite.nineSlice);
  }

  /** @returns {Rect[]} */
  #lines() {
    const [w, h] = this.sprite.size;
    const [left, top, right, bottom] = bordersOf(this.sprite);
    return [[left, 0, 0, h], [0, top, w, 0], [w - right, 0, 0, h], [0, h - bottom, w, 0]];
  }

  /** @returns {Handle[]} */
  handles() {
    const { size } = this.sprite;
    const [x, , w, h] = this.#stretched;
    const borders = this.#lines().map((rect, side) => ({ rect, cursor: side % 2 ? "ns-resize" : "ew-resize", grab: () => dragBorder(side) }));
    const move = (/** @type {Point} */ to) => (this.#stretch = [(to[0] - x) / size[0], to[1] / size[1]].map((share) => Math.max(share, 0.2)));
    return [...borders, { rect: [x + w, h, 0, 0], cursor: "nwse-resize", grab: () => ({ move }) }];
  }

  /** @param {Stage} stage */
  paint(stage) {
    const { sprite } = this;
    const image = stage.imageOf(sprite);
    const panel = this.#stretched;
    stage.backdrop([0, 0, ...sprite.size]);
    stage.backdrop(panel);
    stage.sprite(sprite);
    if (image) this.#paintStretched(stage, image);
    stage.lines(this.#lines(), GUIDE);
    for (const [x, y, w, h] of this.#lines()) stage.knob([x + w / 2, y + h / 2], GUIDE);
    stage.knob([panel[0] + panel[2], panel[3]], ACCENT, 6);
    stage.caption(sprite.nineSlice ? "Borders" : "No borders yet", [0, 0]);
    stage.caption(`Stretched to ${panel[2]} × ${panel[3]}`, [panel[0], 0]);
  }

  /** @param {Stage} stage @param {HTMLCanvasElement} image */
  #paintStretched(stage, image) {
    const { size } = this.sprite;
    const panel = this.#stretched;
    const borders = bordersOf(this.sprite);
    const edges = (/** @type {number} */ axis, /** @type {number} */ length) => [0, borders[axis], length - borders[axis + 2], length];
    const from = [image.width, image.height].map((length, axis) => edges(axis, size[axis]).map((edge) => (edge * length) / size[axis]));
    const to = [0, 1].map((axis) => edges(axis, panel[axis + 2]).map((edge) => edge + panel[axis]));
    for (let part = 0; part < 9; part++) {
      const column = part % 3;
      const line = Math.floor(part / 3);
      /** @returns {Rect} */
      const cell = (/** @type {number[][]} */ [xs, ys]) => [xs[column], ys[line], xs[column + 1] - xs[column], ys[line + 1] - ys[line]];
      stage.draw(image, cell(from), cell(to));
    }
  }
}
