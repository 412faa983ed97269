// The shape that a game collides with: traced from the alpha, or drawn point by point.

import { element } from "../../export/preview/dom.js";
import { ACCENT, HIT, strokePolygons } from "../../export/preview/paint.js";
import { selectedSprites } from "../../export/preview/selection.js";
import { button, hint, labelled, menu, numberBox, row, show } from "./controls.js";
import { artOf, saveRule } from "./project.js";
import { SpriteTool } from "./subject.js";

/** @import { Point } from "../../export/preview/atlas.js" */
/** @import { Handle, Stage } from "./stage.js" */

const KINDS = [["none", "None"], ["outline", "Traced outline"], ["hull", "Traced, convex"], ["box", "Traced box"], ["points", "Drawn by hand"]];

/** @param {number[]} point @returns {Point} */
const whole = ([x, y]) => [Math.round(x), Math.round(y)];

export class HitAreaTool extends SpriteTool {
  label = "Hit area";
  key = "h";
  #kind = menu(KINDS, (kind) => this.#commit(kind === "points" ? this.#firstPoints() : kind));
  #number = numberBox((value) => this.#choose(value - 1), { min: "1" });
  #boxes = [0, 1].map((axis) => numberBox((value) => this.#commit(this.#with(axis ? [this.#point[0], value] : [value, this.#point[1]]))));
  #remove = button("Remove point", () => this.#removePoint(), "( Delete )");
  #forPoints = element(
    "div",
    "stack",
    element("div", "pairs three", labelled("Point", this.#number), labelled("X", this.#boxes[0]), labelled("Y", this.#boxes[1])),
    row(button("Add point", () => this.#commit(this.#withOneAfter(this.#at))), this.#remove),
    hint("Drag a point to move it, and a small one to add it. The arrows move the orange point, and [ and ] choose another."),
  );
  #chosen = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    super();
    this.stage = stage;
    this.panel.append(labelled("Shape", this.#kind), this.#forPoints);
  }

  /** The outlines of the hit area, in pixels of the art. The first is the one that can be edited. @returns {Point[][]} */
  get #outlines() {
    const { hit, size } = this.art;
    const { hitArea, source } = this.sprite;
    if (Array.isArray(hit) || hit === "none") return Array.isArray(hit) ? [hit] : [];
    const unscaled = (/** @type {Point} */ point) => whole(point.map((along, axis) => (along * size[axis]) / source[axis]));
    return (hitArea?.outlines ?? []).map((outline) => outline.map(unscaled)).sort((a, b) => b.length - a.length);
  }

  get #points() {
    return this.#outlines.at(0) ?? [];
  }

  get #at() {
    return Math.min(this.#chosen, this.#points.length - 1);
  }

  get #point() {
    return this.#points[this.#at];
  }

  refresh() {
    super.refresh();
    this.#kind.value = Array.isArray(this.art.hit) ? "points" : this.art.hit;
    this.#forPoints.hidden = this.#points.length === 0;
    this.#remove.disabled = this.#points.length <= 3;
    show(this.#number, this.#at + 1);
    this.#boxes.forEach((box, axis) => show(box, this.#point?.[axis] ?? ""));
  }

  /** The points to edit: those that were traced, or else a box around what is visible. @returns {Point[]} */
  #firstPoints() {
    const [x, y, w, h] = this.sprite.crop;
    const ratio = this.art.size[0] / this.sprite.source[0];
    const box = [[x, y], [x + w, y], [x + w, y + h], [x, y + h]].map((corner) => whole(corner.map((along) => along * ratio)));
    return this.#points.length > 0 ? this.#points : box;
  }

  /** @param {number} at */
  #choose(at) {
    this.#chosen = (at + this.#points.length) % this.#points.length;
    this.refresh();
    this.stage.repaint();
  }

  /** @param {Point} point */
  #with(point) {
    return this.#points.map((old, at) => (at === this.#at ? whole(point) : old));
  }

  /** @param {number} at @returns {Point} */
  #middleAfter(at) {
    const [x, y] = this.#points[at];
    const [nextX, nextY] = this.#points[(at + 1) % this.#points.length];
    return [(x + nextX) / 2, (y + nextY) / 2];
  }

  /** @param {number} at */
  #withOneAfter(at) {
    const points = [...this.#points.slice(0, at + 1), whole(this.#middleAfter(at)), ...this.#points.slice(at + 1)];
    this.#chosen = at + 1;
    return points;
  }

  #removePoint() {
    if (this.#points.length > 3) this.#commit(this.#points.filter((_, at) => at !== this.#at));
  }

  /** @param {string | Point[]} hit */
  #move(hit) {
    for (const sprite of selectedSprites()) artOf(sprite).hit = hit;
  }

  /** @param {string | Point[]} hit */
  #commit(hit) {
    this.#move(hit);
    saveRule("hit-area", hit);
  }

  /** @returns {Handle[]} */
  handles() {
    const drag = { move: (/** @type {Point} */ to) => this.#move(this.#with(to)), end: () => this.#commit(this.#points) };
    return this.#points.flatMap((point, at) => [
      { rect: [...point, 0, 0], cursor: "move", tap: () => this.#choose(at), grab: () => (this.#choose(at), drag) },
      { rect: [...this.#middleAfter(at), 0, 0], cursor: "copy", grab: () => (this.#move(this.#withOneAfter(at)), drag) },
    ]);
  }

  /** @param {Point} step */
  nudge([across, down]) {
    if (this.#point) this.#commit(this.#with([this.#point[0] + across, this.#point[1] + down]));
  }

  /** @param {string} key */
  press(key) {
    if (!this.#point || !["[", "]", "Delete", "Backspace"].includes(key)) return super.press(key);
    if (key.length > 1) this.#removePoint();
    else this.#choose(this.#at + (key === "]" ? 1 : -1));
    return true;
  }

  /** @param {Stage} stage */
  paint(stage) {
    const { context } = stage;
    stage.backdrop(this.bounds());
    stage.sprite(this.sprite);
    Object.assign(context, { lineWidth: 2 * devicePixelRatio, fillStyle: `${HIT}33` });
    strokePolygons(context, this.#outlines, HIT, (point) => stage.pointOnScreen(point));
    context.fill();
    const points = this.#points;
    const chosen = this.#at;
    points.forEach((_, at) => stage.knob(this.#middleAfter(at), "#fff", 2.5));
    points.forEach((point, at) => stage.knob(point, at === chosen ? ACCENT : HIT));
    stage.caption(points.length > 0 ? `${points.length} points` : "No hit area yet: choose a shape", [0, 0]);
  }
}
