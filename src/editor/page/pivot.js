// The point that a game places, turns and flips a sprite around.

import { element } from "../../export/preview/dom.js";
import { GUIDE, drawCross } from "../../export/preview/paint.js";
import { selectedSprites } from "../../export/preview/selection.js";
import { button, hint, labelled, menu, numberBox, row, show, tick } from "./controls.js";
import { artOf, saveRule } from "./project.js";
import { SpriteTool, fellowsOfCurrent } from "./subject.js";

/** @import { Point } from "../../export/preview/atlas.js" */
/** @import { Art } from "./project.js" */
/** @import { Handle, Stage } from "./stage.js" */

const ANCHORS = ["top", "center", "bottom"].flatMap((down, y) =>
  ["left", "center", "right"].map((across, x) => ({ name: down === across ? "center" : `${down}-${across}`, share: [x / 2, y / 2] })),
);

/** @param {number} value @param {number} step */
const rounded = (value, step) => Number((Math.round(value / step) * step).toFixed(4));

/** @param {number[]} share @param {Art} art @returns {Point} */
const pixelsOf = ([x, y], { size: [w, h] }) => [x * w, y * h];

export class PivotTool extends SpriteTool {
  label = "Pivot";
  key = "p";
  #boxes = [0, 1].map((axis) => numberBox((value) => this.#commit(axis ? [this.#pivot[0], value] : [value, this.#pivot[1]]), { step: "any" }));
  #snap = menu([["1", "Pixels and anchors"], ["0.5", "Half pixels and anchors"], ["0", "Nothing"]], () => {});
  #ghosts = tick("Show the frames before and after as ghosts", () => this.stage.repaint(), true);
  #anchors = ANCHORS.map(({ name, share }) => Object.assign(button("", () => this.#commit(pixelsOf(share, this.art)), name), { ariaLabel: name }));
  #remove = button("Remove pivot", () => this.#commit(null));

  /** @param {Stage} stage */
  constructor(stage) {
    super();
    this.stage = stage;
    const boxes = element("div", "stack", labelled("X", this.#boxes[0]), labelled("Y", this.#boxes[1]), this.#remove);
    this.panel.append(
      row(element("div", "anchors", ...this.#anchors), boxes),
      labelled("Snap to", this.#snap),
      this.#ghosts.label,
      hint("Drag the cross, or press the arrows. Alt drags without snapping."),
    );
  }

  /** The pivot to show, which is the middle of a sprite that has none. */
  get #pivot() {
    return this.art.pivot ?? pixelsOf([0.5, 0.5], this.art);
  }

  /** @param {Point | null} point */
  #anchorAt(point) {
    return ANCHORS.find(({ share }) => String(pixelsOf(share, this.art)) === String(point));
  }

  refresh() {
    super.refresh();
    this.#boxes.forEach((box, axis) => show(box, this.art.pivot ? rounded(this.art.pivot[axis], 0.01) : ""));
    this.#anchors.forEach((anchor, at) => (anchor.ariaPressed = String(ANCHORS[at] === this.#anchorAt(this.art.pivot))));
    this.#remove.disabled = !this.art.pivot;
  }

  /** @returns {Handle[]} */
  handles() {
    const drag = {
      move: (/** @type {Point} */ to, /** @type {PointerEvent} */ event) => this.#move(this.#snapped(to, event.altKey)),
      end: () => this.#commit(this.art.pivot),
    };
    return [{ rect: [...this.#pivot, 0, 0], cursor: "move", grab: () => drag }];
  }

  /** @param {Point} step */
  nudge([across, down]) {
    const step = Number(this.#snap.value) || 1;
    this.#commit([this.#pivot[0] + across * step, this.#pivot[1] + down * step]);
  }

  /** @param {Point} point @param {boolean} isFree @returns {Point} */
  #snapped([x, y], isFree) {
    const step = isFree ? 0 : Number(this.#snap.value);
    const anchors = step ? ANCHORS.map(({ share }) => pixelsOf(share, this.art)) : [];
    const near = anchors.find(([across, down]) => Math.hypot(across - x, down - y) <= this.stage.reach);
    return near ?? [rounded(x, step || 0.1), rounded(y, step || 0.1)];
  }

  /** Sets the pivot of the selected sprites, and returns it as the config writes it. Sprites of several sizes get the same share of each. @param {Point | null} point */
  #move(point) {
    const sprites = selectedSprites();
    const { size } = this.art;
    const anchor = this.#anchorAt(point);
    const share = point && (anchor?.share ?? point.map((along, axis) => rounded(along / size[axis], 0.001)));
    const isInPixels = !anchor && sprites.every((sprite) => String(artOf(sprite).size) === String(size));
    for (const sprite of sprites) {
      const art = artOf(sprite);
      art.pivot = isInPixels || !share ? point : pixelsOf(share, art);
      sprite.pivot = art.pivot && [(art.pivot[0] * sprite.source[0]) / art.size[0], (art.pivot[1] * sprite.source[1]) / art.size[1]];
    }
    return anchor?.name ?? (point && isInPixels ? `${point[0]}px,${point[1]}px` : share);
  }

  /** @param {Point | null} point */
  #commit(point) {
    saveRule("pivot", this.#move(point));
  }

  /** @param {Stage} stage */
  paint(stage) {
    const [x, y] = this.#pivot;
    const [, , w, h] = this.bounds();
    const fellows = fellowsOfCurrent();
    stage.backdrop(this.bounds());
    const neighbours = new Set([-1, 1].map((step) => fellows.at((fellows.indexOf(this.sprite) + step) % fellows.length)));
    for (const ghost of this.#ghosts.box.checked ? neighbours : []) {
      if (!ghost || ghost === this.sprite) continue;
      // A game puts the pivots of all frames on one spot.
      const own = (this.art.pivot && artOf(ghost).pivot) ?? [x, y];
      stage.sprite(ghost, [x - own[0], y - own[1]], 0.3);
    }
    stage.sprite(this.sprite);
    for (const { share } of ANCHORS) stage.knob(pixelsOf(share, this.art), "#9aa1b2", 2.5);
    if (this.art.pivot) stage.lines([[x, 0, 0, h], [0, y, w, 0]], GUIDE, "#0000");
    stage.knob([x, y], "#15161b99", 12);
    drawCross(stage.context, stage.pointOnScreen([x, y]), 8);
    stage.caption(this.art.pivot ? `Pivot at ${rounded(x, 0.01)}, ${rounded(y, 0.01)}` : "No pivot yet: drag the cross", [0, 0]);
  }
}
