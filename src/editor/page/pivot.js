// The point that a game places, turns and flips a sprite around.

import { element } from "../../export/preview/dom.js";
import { GUIDE, drawCross } from "../../export/preview/paint.js";
import { SpriteEdit, chosenSprites } from "./chosen.js";
import { button, hint, labelled, menu, numberBox, onceButton, row, show, tick } from "./controls.js";
import { SpriteTool, fellowsOfCurrent } from "./subject.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Drag } from "../../export/preview/surface.js" */
/** @import { Patch } from "./chosen.js" */
/** @import { JsonValue, Sprite } from "./protocol.js" */
/** @import { Handle, Stage } from "./stage.js" */

const ANCHORS = ["top", "center", "bottom"].flatMap((down, y) =>
  ["left", "center", "right"].map((across, x) => ({ name: down === across ? "center" : `${down}-${across}`, share: [x / 2, y / 2] })),
);

/** @param {number} value @param {number} step */
const rounded = (value, step) => Number((Math.round(value / step) * step).toFixed(4));

/** @param {number[]} share @param {Sprite} sprite @returns {Point} */
const pixelsOf = ([x, y], { size: [w, h] }) => [x * w, y * h];

/** The pivot to show, which is the middle of a sprite that has none. @param {Sprite} sprite */
const pivotOf = (sprite) => sprite.pivot ?? pixelsOf([0.5, 0.5], sprite);

/** @param {Point | null} point @param {Sprite} sprite */
const anchorAt = (point, sprite) => ANCHORS.find(({ share }) => String(pixelsOf(share, sprite)) === String(point));

/**
 * The value and the patch that put the pivot at a point of the current sprite. Sprites of several sizes get the same share of each.
 * @param {Pick<SpriteEdit, "sprites" | "current">} edit @param {Point} point @returns {[JsonValue, Patch]}
 */
function pivotAt({ sprites, current }, point) {
  const anchor = anchorAt(point, current);
  if (!anchor && sprites.every(({ size }) => String(size) === String(current.size))) {
    return [point.map((along) => `${rounded(along, 0.0001)}px`).join(","), () => ({ pivot: point })];
  }
  const share = anchor?.share ?? point.map((along, axis) => rounded(along / current.size[axis], 0.001));
  return [anchor?.name ?? share, (sprite) => ({ pivot: pixelsOf(share, sprite) })];
}

/** @param {Point} point */
function savePivot(point, edit = new SpriteEdit("pivot")) {
  edit.save(...pivotAt(edit, point));
}

/**
 * Moves the pivots of the selection. Sprites with pivots of their own, which differ, each move from where theirs is.
 * @param {SpriteEdit} edit @param {(point: Point) => Point} moved
 */
function moveEach(edit, moved) {
  const { sprites, current } = edit;
  const shared = pivotAt(edit, pivotOf(current))[1];
  const isAlike = (/** @type {Sprite} */ sprite) => !sprite.pivot || sprite.pivot.every((along, axis) => Math.abs(along - (shared(sprite).pivot?.[axis] ?? NaN)) < 0.1);
  if (sprites.every(isAlike)) return savePivot(moved(pivotOf(current)), edit);
  const own = (/** @type {Sprite} */ sprite) => pivotAt({ sprites: [sprite], current: sprite }, moved(pivotOf(sprite)));
  edit.saveEach((sprite) => own(sprite)[0], (sprite) => own(sprite)[1](sprite));
}

/** @param {number} axis */
function coordinateBox(axis) {
  const begin = () => {
    const edit = new SpriteEdit("pivot");
    return (/** @type {number} */ value) => moveEach(edit, (point) => /** @type {Point} */ (point.with(axis, value)));
  };
  return numberBox(begin, { step: "any" });
}

export class PivotTool extends SpriteTool {
  label = "Pivot";
  key = "p";
  #boxes = [0, 1].map(coordinateBox);
  #snap = menu([["1", "Pixels and anchors"], ["0.5", "Half pixels and anchors"], ["0", "Nothing"]], () => {});
  #ghosts = tick("Show the frames before and after", () => this.stage.repaint(), true);
  #anchors = ANCHORS.map(({ name, share }) => Object.assign(button("", () => savePivot(pixelsOf(share, this.sprite)), name), { ariaLabel: name }));
  #remove = onceButton("Remove pivot", () => new SpriteEdit("pivot").save("none", () => ({ pivot: null })));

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

  /** @returns {Rect} */
  bounds() {
    return [0, 0, ...this.sprite.size];
  }

  refresh() {
    super.refresh();
    const { pivot } = this.sprite;
    const anchor = anchorAt(pivot, this.sprite);
    this.#boxes.forEach((box, axis) => show(box, pivot ? rounded(pivot[axis], 0.01) : ""));
    this.#anchors.forEach((one, at) => (one.ariaPressed = String(ANCHORS[at] === anchor)));
    this.#remove.disabled = chosenSprites().every((sprite) => !sprite.pivot);
  }

  /** @returns {Handle[]} */
  handles() {
    return [{ rect: [...pivotOf(this.sprite), 0, 0], cursor: "move", grab: () => this.#drag() }];
  }

  /** @returns {Drag} */
  #drag() {
    const edit = new SpriteEdit("pivot");
    let point = pivotOf(edit.current);
    return {
      move: (to, event) => {
        point = this.#snapped(to, edit.current, event.altKey);
        edit.show(pivotAt(edit, point)[1]);
      },
      end: () => savePivot(point, edit),
    };
  }

  /** @param {Point} step */
  nudge([across, down]) {
    const step = Number(this.#snap.value) || 1;
    moveEach(new SpriteEdit("pivot"), ([x, y]) => [x + across * step, y + down * step]);
  }

  /** @param {Point} point @param {Sprite} sprite @param {boolean} isFree @returns {Point} */
  #snapped([x, y], sprite, isFree) {
    const step = isFree ? 0 : Number(this.#snap.value);
    const anchors = step ? ANCHORS.map(({ share }) => pixelsOf(share, sprite)) : [];
    const near = anchors.find(([across, down]) => Math.hypot(across - x, down - y) <= this.stage.reach);
    return near ?? [rounded(x, step || 0.1), rounded(y, step || 0.1)];
  }

  /** @param {Stage} stage */
  paint(stage) {
    const { sprite } = this;
    const [x, y] = pivotOf(sprite);
    const [w, h] = sprite.size;
    const fellows = fellowsOfCurrent();
    stage.backdrop(this.bounds());
    const neighbours = new Set([-1, 1].map((step) => fellows.at((fellows.indexOf(sprite) + step) % fellows.length)));
    for (const ghost of this.#ghosts.box.checked ? neighbours : []) {
      if (!ghost || ghost === sprite) continue;
      // A game puts the pivots of all frames on one spot.
      const own = (sprite.pivot && ghost.pivot) ?? [x, y];
      stage.sprite(ghost, [x - own[0], y - own[1]], 0.3);
    }
    stage.sprite(sprite);
    for (const { share } of ANCHORS) stage.knob(pixelsOf(share, sprite), "#9aa1b2", 2.5);
    if (sprite.pivot) stage.lines([[x, 0, 0, h], [0, y, w, 0]], GUIDE, "#0000");
    stage.knob([x, y], "#15161b99", 12);
    drawCross(stage.context, stage.pointOnScreen([x, y]), 8);
    stage.caption(sprite.pivot ? `Pivot at ${rounded(x, 0.01)}, ${rounded(y, 0.01)}` : "No pivot yet: drag the cross", [0, 0]);
  }
}
