// The shape that a game collides with: traced from the alpha, or drawn point by point. It may have several parts.

import { cropOf, spriteNamed } from "../../export/preview/atlas.js";
import { counted, element } from "../../export/preview/dom.js";
import { ACCENT, HIT, strokePolygons } from "../../export/preview/paint.js";
import { SpriteEdit } from "./chosen.js";
import { button, hint, labelled, menu, numberBox, onceButton, row, show } from "./controls.js";
import { SpriteTool } from "./subject.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Drag } from "../../export/preview/surface.js" */
/** @import { Sprite } from "./protocol.js" */
/** @import { Handle, Stage } from "./stage.js" */

/** @typedef {Point[][]} Parts */
/** @typedef {{ part: number, at: number }} Place of a point among the parts */

const KINDS = [["none", "None"], ["outline", "Traced outline"], ["hull", "Traced, convex"], ["box", "Traced box"], ["points", "Drawn by hand"]];

/** @param {number[]} point @returns {Point} */
const whole = ([x, y]) => [Math.round(x), Math.round(y)];

/** A point of a sprite's picture, in pixels of the art. @param {Sprite} sprite @param {number[]} point @returns {Point} */
function unscaled({ name, size }, point) {
  const source = spriteNamed(name)?.source ?? size;
  const [x, y] = point.map((along, axis) => Number(((along * size[axis]) / source[axis]).toFixed(2)));
  return [x, y];
}

/** The parts of a sprite's hit area. Those that are traced come from its last build. @param {Sprite} sprite @returns {Parts} */
function partsOf(sprite) {
  if (Array.isArray(sprite.hitArea)) return sprite.hitArea;
  const traced = sprite.hitArea === "none" ? undefined : spriteNamed(sprite.name)?.hitArea;
  return traced?.outlines.map((outline) => outline.map((point) => unscaled(sprite, point))) ?? [];
}

/** The corners of a box around what is visible of a sprite. @param {Sprite} sprite */
function boxAround(sprite) {
  const picture = spriteNamed(sprite.name);
  const [x, y, w, h] = picture ? cropOf(picture) : [0, 0, ...sprite.size];
  return [[x, y], [x + w, y], [x + w, y + h], [x, y + h]].map((corner) => whole(unscaled(sprite, corner)));
}

/** @param {Parts} parts @returns {Place[]} */
function placesOf(parts) {
  return parts.flatMap((points, part) => points.map((_, at) => ({ part, at })));
}

/** The parts with `count` points from a place on replaced by others. @param {Parts} parts @param {Place} place @param {number} count @param {Point[]} others */
function spliced(parts, { part, at }, count, ...others) {
  return parts.map((points, index) => (index === part ? [...points.slice(0, at), ...others, ...points.slice(at + count)] : points));
}

/** The middle of the edge that starts at a point. @param {Parts} parts @param {Place} place @returns {Point} */
function middleAfter(parts, { part, at }) {
  const [x, y] = parts[part][at];
  const [nextX, nextY] = parts[part][(at + 1) % parts[part].length];
  return [(x + nextX) / 2, (y + nextY) / 2];
}

/** @param {Parts} parts */
function saveParts(parts, edit = new SpriteEdit("hit-area")) {
  if (parts.length === 0) edit.save("none", () => ({ hitArea: "none" }));
  else edit.save(parts.length === 1 ? parts[0] : parts, () => ({ hitArea: parts }));
}

/** @param {Parts} start @param {Place} place @returns {Drag} */
function dragPoint(start, place) {
  const edit = new SpriteEdit("hit-area");
  let parts = start;
  return {
    move: (to) => {
      const hitArea = spliced(start, place, 1, whole(to));
      parts = hitArea;
      edit.show(() => ({ hitArea }));
    },
    end: () => saveParts(parts, edit),
  };
}

export class HitAreaTool extends SpriteTool {
  label = "Hit area";
  key = "h";
  #kind = menu(KINDS, (kind) => this.#setKind(kind));
  #number = numberBox(() => (value) => this.#choose(Math.round(value) - 1), { min: "1" });
  #boxes = [0, 1].map((axis) => numberBox(() => this.#beginTyping(axis)));
  #removePoint = onceButton("Remove point", () => this.press("Delete"), "( Delete )");
  #removePart = onceButton("Remove part", () => saveParts(this.#parts.filter((_, part) => part !== this.#place.part)));
  #forPoints = element(
    "div",
    "stack",
    element("div", "pairs three", labelled("Point", this.#number), labelled("X", this.#boxes[0]), labelled("Y", this.#boxes[1])),
    row(button("Add point", () => saveParts(this.#withOneAfter(this.#index))), this.#removePoint),
    row(button("Add part", () => this.#addPart()), this.#removePart),
    hint("Drag a point to move it, and a small one to add it. The arrows move the orange point, and [ and ] choose another."),
  );
  /** The orange point, counted through all parts. */
  #chosen = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    super();
    this.stage = stage;
    this.panel.append(labelled("Shape", this.#kind), this.#forPoints);
  }

  /** @returns {Rect} */
  bounds() {
    return [0, 0, ...this.sprite.size];
  }

  get #parts() {
    return partsOf(this.sprite);
  }

  get #index() {
    return Math.min(this.#chosen, this.#parts.flat().length - 1);
  }

  /** Where the orange point is. Read it only if there are any parts. */
  get #place() {
    return placesOf(this.#parts)[this.#index];
  }

  refresh() {
    super.refresh();
    const { hitArea } = this.sprite;
    const parts = this.#parts;
    this.#kind.value = Array.isArray(hitArea) ? "points" : hitArea;
    this.#forPoints.hidden = parts.length === 0;
    if (parts.length === 0) return;
    const { part, at } = this.#place;
    this.#removePoint.disabled = parts[part].length <= 3;
    this.#removePart.disabled = parts.length === 1;
    show(this.#number, this.#index + 1);
    this.#boxes.forEach((box, axis) => show(box, parts[part][at][axis]));
  }

  /** @param {string} kind */
  #setKind(kind) {
    if (kind === "points") saveParts(this.#parts.length > 0 ? this.#parts : [boxAround(this.sprite)]);
    else new SpriteEdit("hit-area").save(kind, () => ({ hitArea: kind }));
  }

  /** @param {number} axis */
  #beginTyping(axis) {
    const edit = new SpriteEdit("hit-area");
    const parts = this.#parts;
    const place = this.#place;
    const [x, y] = parts[place.part][place.at];
    return (/** @type {number} */ value) => saveParts(spliced(parts, place, 1, axis === 0 ? [value, y] : [x, value]), edit);
  }

  /** @param {number} index */
  #choose(index) {
    const count = this.#parts.flat().length;
    this.#chosen = (index + count) % count;
    this.refresh();
    this.stage.repaint();
  }

  /** The parts with a new point in the middle of an edge, which becomes the orange one. @param {number} index */
  #withOneAfter(index) {
    const parts = this.#parts;
    const { part, at } = placesOf(parts)[index];
    this.#chosen = index + 1;
    return spliced(parts, { part, at: at + 1 }, 0, middleAfter(parts, { part, at }));
  }

  /** Adds a small triangle in the middle of the sprite. */
  #addPart() {
    const [w, h] = this.sprite.size;
    const reach = Math.max(1, Math.min(w, h) / 8);
    const corners = [[0, -reach], [reach, reach], [-reach, reach]].map(([x, y]) => whole([w / 2 + x, h / 2 + y]));
    this.#chosen = this.#parts.flat().length;
    saveParts([...this.#parts, corners]);
  }

  /** @returns {Handle[]} */
  handles() {
    const parts = this.#parts;
    return placesOf(parts).flatMap(({ part, at }, index) => {
      const tap = () => this.#choose(index);
      const grab = () => {
        tap();
        return dragPoint(parts, { part, at });
      };
      return [
        { rect: [...parts[part][at], 0, 0], cursor: "move", tap, grab },
        { rect: [...middleAfter(parts, { part, at }), 0, 0], cursor: "copy", grab: () => dragPoint(this.#withOneAfter(index), { part, at: at + 1 }) },
      ];
    });
  }

  /** @param {Point} step */
  nudge([across, down]) {
    const parts = this.#parts;
    if (parts.length === 0) return;
    const [x, y] = parts.flat()[this.#index];
    saveParts(spliced(parts, this.#place, 1, whole([x + across, y + down])));
  }

  /** @param {string} key */
  press(key) {
    const parts = this.#parts;
    if (parts.length === 0 || !["[", "]", "Delete", "Backspace"].includes(key)) return super.press(key);
    if (key === "[" || key === "]") this.#choose(this.#index + (key === "]" ? 1 : -1));
    else if (parts[this.#place.part].length > 3) saveParts(spliced(parts, this.#place, 1));
    return true;
  }

  /** @param {Stage} stage */
  paint(stage) {
    const { context } = stage;
    const parts = this.#parts;
    const points = parts.flat();
    const chosen = this.#index;
    stage.backdrop(this.bounds());
    stage.sprite(this.sprite);
    Object.assign(context, { lineWidth: 2 * devicePixelRatio, fillStyle: `${HIT}33` });
    strokePolygons(context, parts, HIT, (point) => stage.pointOnScreen(point));
    context.fill();
    for (const place of placesOf(parts)) stage.knob(middleAfter(parts, place), "#fff", 2.5);
    points.forEach((point, index) => stage.knob(point, index === chosen ? ACCENT : HIT));
    const missing = this.sprite.hitArea === "none" ? "No hit area yet: choose a shape" : "It is traced when the atlas is packed";
    stage.caption(parts.length > 0 ? `${counted(points.length, "point")} in ${counted(parts.length, "part")}` : missing, [0, 0]);
  }
}
