// A canvas to zoom and pan, with the pointer or the keys.

import { hideDetails } from "./details.js";
import { arrowOf, byId, clamp, element } from "./dom.js";
import { contextOf } from "./paint.js";

/** @import { Point, Rect } from "./atlas.js" */

/** @typedef {{ move: (point: Point, event: PointerEvent) => void, end?: () => void }} Drag */

const LEAST_ZOOM = 1 / 64;
const MOST_ZOOM = 64;
const PAN_STEP = 60;
/** A pointer that moves less than this between down and up has clicked. */
const TREMBLE = 3;

/**
 * A subclass says what it shows, in a space of its own. Other lengths are in pixels of the screen, not of CSS, so that at
 * 100% a pixel of the art is one of them.
 */
export class Surface {
  zoom = 1;
  /** Until the user moves it, it follows the window's size. */
  isFitted = true;
  #left = 0;
  #top = 0;
  #isPaintDue = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = contextOf(canvas);
    new ResizeObserver(() => this.#resize()).observe(canvas);
    this.#followPointer();
  }

  /** @returns {Rect} */
  bounds() {
    return [0, 0, 0, 0];
  }

  paint() {}

  /** @type {(point: Point, event: MouseEvent) => void} */
  hover() {}

  /** @type {(point: Point, event: MouseEvent) => void} */
  tap() {}

  /** What is dragged from this point, unless it is the whole. @type {(point: Point) => Drag | undefined} */
  grab() {
    return undefined;
  }

  /** Returns whether it has a use for the key. @param {KeyboardEvent} event */
  press(event) {
    const [across, down] = arrowOf(event) ?? [];
    if (across === undefined || down === undefined) return false;
    const step = PAN_STEP * devicePixelRatio * (event.shiftKey ? 5 : 1);
    this.#place(this.zoom, this.#left - across * step, this.#top - down * step);
    return true;
  }

  /** The size of the canvas, or what it will be once it shows. */
  room() {
    const { clientWidth, clientHeight } = this.canvas.hidden ? (this.canvas.parentElement ?? this.canvas) : this.canvas;
    return [Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio)];
  }

  fit(margin = 24) {
    const [[width, height], bounds] = [this.room(), this.bounds()];
    const around = margin * devicePixelRatio;
    // The toolbar covers the bottom.
    const toolbar = Math.max(44, byId("toolbar", HTMLElement).offsetHeight + 6) * devicePixelRatio;
    this.centre(bounds, Math.min((width - around) / bounds[2], (height - around - toolbar) / bounds[3]));
    this.#top -= toolbar / 2;
    this.isFitted = true;
  }

  /** Zooms in, or out, to the next power of two. @param {1 | -1} direction */
  stepZoom(direction) {
    const level = Math.log2(this.zoom);
    this.zoomTo(2 ** (direction > 0 ? Math.floor(level) + 1 : Math.ceil(level) - 1));
  }

  /** Zooms, and keeps the point `x`, `y` of the canvas still. @param {number} wanted */
  zoomTo(wanted, x = this.canvas.width / 2, y = this.canvas.height / 2) {
    const zoom = clamp(wanted, LEAST_ZOOM, MOST_ZOOM);
    const growth = zoom / this.zoom;
    this.#place(zoom, x - (x - this.#left) * growth, y - (y - this.#top) * growth);
  }

  /** @param {Rect} rect @param {number} wanted */
  centre([x, y, w, h], wanted) {
    // Whole steps keep pixel art even. Below 3 they would waste too much room.
    const zoom = clamp(wanted >= 3 ? Math.floor(wanted) : wanted || 1, LEAST_ZOOM, MOST_ZOOM);
    const [width, height] = this.room();
    this.#place(zoom, width / 2 - (x + w / 2) * zoom, height / 2 - (y + h / 2) * zoom);
  }

  repaint() {
    if (this.#isPaintDue) return;
    this.#isPaintDue = true;
    requestAnimationFrame(() => {
      this.#isPaintDue = false;
      this.#paintNow();
    });
  }

  /** @param {Rect} rect @returns {Rect} */
  onScreen([x, y, w, h]) {
    const { zoom } = this;
    const [left, top] = [Math.round(x * zoom), Math.round(y * zoom)];
    const [right, bottom] = [Math.round((x + w) * zoom), Math.round((y + h) * zoom)];
    return [Math.round(this.#left) + left, Math.round(this.#top) + top, right - left, bottom - top];
  }

  #paintNow() {
    if (this.canvas.hidden) return;
    byId("zoom-reset", HTMLElement).textContent = `${Math.round(100 * this.zoom)}%`;
    // For tests, which must know where to point.
    this.canvas.dataset.place = `${Math.round(this.#left)} ${Math.round(this.#top)} ${this.zoom}`;
    this.context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    this.paint();
  }

  /** @param {number} zoom @param {number} left @param {number} top */
  #place(zoom, left, top) {
    [this.zoom, this.#left, this.#top, this.isFitted] = [zoom, left, top, false];
    this.repaint();
  }

  #resize() {
    if (this.canvas.hidden) return;
    [this.canvas.width, this.canvas.height] = this.room();
    if (this.isFitted) this.fit();
    this.#paintNow();
  }

  /** @param {MouseEvent} event @returns {Point} */
  #pointOf({ offsetX, offsetY }) {
    const [left, top] = this.onScreen([0, 0, 0, 0]);
    return [(offsetX * devicePixelRatio - left) / this.zoom, (offsetY * devicePixelRatio - top) / this.zoom];
  }

  /** @param {PointerEvent} start @returns {Drag} */
  #pan(start) {
    const [left, top] = [this.#left - start.offsetX * devicePixelRatio, this.#top - start.offsetY * devicePixelRatio];
    return { move: (_, to) => this.#place(this.zoom, left + to.offsetX * devicePixelRatio, top + to.offsetY * devicePixelRatio) };
  }

  /** Zooms by how far two fingers have moved apart. @param {PointerEvent[]} before @param {PointerEvent[]} after */
  #pinch(before, after) {
    const spread = (/** @type {PointerEvent[]} */ [a, b]) => Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
    const [a, b] = after;
    const x = ((a.offsetX + b.offsetX) / 2) * devicePixelRatio;
    const y = ((a.offsetY + b.offsetY) / 2) * devicePixelRatio;
    hideDetails();
    this.zoomTo((this.zoom * spread(after)) / spread(before), x, y);
  }

  #followPointer() {
    const { canvas } = this;
    /** @type {{ start: PointerEvent, drag?: Drag } | undefined} */
    let press;
    /** The last event of each pointer that is down. @type {Map<number, PointerEvent>} */
    const fingers = new Map();
    canvas.addEventListener("pointerdown", (start) => {
      if (start.button === 2) return;
      fingers.set(start.pointerId, start);
      press?.drag?.end?.();
      // A second finger turns the press into a pinch.
      press = fingers.size === 1 ? { start } : undefined;
      canvas.setPointerCapture(start.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const before = [...fingers.values()];
      if (fingers.has(event.pointerId)) fingers.set(event.pointerId, event);
      if (fingers.size > 1) return this.#pinch(before, [...fingers.values()]);
      if (!press) return this.hover(this.#pointOf(event), event);
      const { start } = press;
      if (!press.drag && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < TREMBLE) return;
      hideDetails();
      press.drag ??= (start.button === 0 && this.grab(this.#pointOf(start))) || this.#pan(start);
      press.drag.move(this.#pointOf(event), event);
      this.repaint();
    });
    canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
      fingers.delete(pointerId);
      if (press?.drag) press.drag.end?.();
      else if (press?.start.button === 0) this.tap(this.#pointOf(press.start), press.start);
      press = undefined;
    });
    /** @param {WheelEvent} event */
    const wheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
      this.zoomTo(this.zoom * 2 ** (-pixels / 300), event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  /** Squares in the backdrop's colours, which start at the page's corner. @param {number} x @param {number} y */
  checkerboard(x, y) {
    const side = Math.round(8 * devicePixelRatio);
    const tile = contextOf(Object.assign(element("canvas", ""), { width: 2 * side, height: 2 * side }));
    const colours = getComputedStyle(document.body);
    tile.fillStyle = colours.getPropertyValue("--square");
    tile.fillRect(0, 0, 2 * side, 2 * side);
    tile.fillStyle = colours.getPropertyValue("--other-square");
    tile.fillRect(0, 0, side, side);
    tile.fillRect(side, side, side, side);
    const pattern = this.context.createPattern(tile.canvas, "repeat");
    pattern?.setTransform({ e: x, f: y });
    return pattern ?? tile.fillStyle;
  }
}
