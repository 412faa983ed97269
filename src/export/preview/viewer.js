// One page on a checkerboard, to zoom, pan and point at.

import { atlas, rectsOf } from "./atlas.js";
import { hideDetails, showDetails } from "./details.js";
import { byId, element } from "./dom.js";
import { ACCENT, GUIDE, HIT, MESH, bitmapOf, contextOf, strokePolygons } from "./paint.js";
import { onPage, trianglesOf } from "./shapes.js";

/** @import { Point, Rect, Sprite } from "./atlas.js" */

const LEAST_ZOOM = 1 / 64;
const MOST_ZOOM = 64;
const VEIL = "#15161bcc";

/** Lengths are in pixels of the screen, not of CSS, so that at 100% a pixel of the page is one of them. */
export class Viewer {
  #canvas = byId("view", HTMLCanvasElement);
  #context = contextOf(this.#canvas);
  #outlines = byId("outlines", HTMLInputElement);
  #page = 0;
  /** @type {ImageBitmap | undefined} */
  #bitmap;
  /** @type {Sprite[]} */
  #sprites = [];
  /** What a search found; all else is dimmed. @type {Sprite[] | undefined} */
  #matches;
  /** @type {Sprite[]} */
  #highlighted = [];
  #zoom = 1;
  #left = 0;
  #top = 0;
  /** Until the user moves the page, it follows the window's size. */
  #isFitted = true;
  #isPaintDue = false;

  /** @param {(page: number) => void} onPageChange */
  constructor(onPageChange) {
    this.onPageChange = onPageChange;
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#outlines.addEventListener("change", () => this.repaint());
    this.#followPointer();
  }

  /** @param {number} page */
  showPage(page) {
    this.#page = page;
    this.#sprites = atlas.sprites.filter((sprite) => sprite.page === page);
    this.#bitmap = undefined;
    this.loadPixels();
    this.fit();
    this.onPageChange(page);
  }

  /** The old ones stay until then, so that two versions of a page can be compared by flipping between them. */
  async loadPixels() {
    const loading = bitmapOf(this.#page);
    const bitmap = await loading;
    if (loading === bitmapOf(this.#page)) this.#bitmap = bitmap;
    this.repaint();
  }

  /** Dims all other sprites, and turns to a page that has a match. @param {Sprite[]} matches */
  showMatches(matches) {
    this.#matches = matches.length < atlas.sprites.length ? matches : undefined;
    if (matches.length > 0 && !matches.some((sprite) => sprite.page === this.#page)) this.showPage(matches[0].page);
    this.repaint();
  }

  /** @param {Sprite[]} sprites */
  highlight(sprites) {
    const before = this.#highlighted;
    if (sprites.length === before.length && sprites.every((sprite, at) => sprite === before[at])) return;
    this.#highlighted = sprites;
    this.repaint();
  }

  /** Turns to a sprite's page and zooms in on it. @param {Sprite} sprite */
  reveal(sprite) {
    if (sprite.page !== this.#page) this.showPage(sprite.page);
    const rects = rectsOf(sprite);
    const [x, y] = [0, 1].map((axis) => Math.min(...rects.map((rect) => rect[axis])));
    const [w, h] = [x, y].map((start, axis) => Math.max(...rects.map((rect) => rect[axis] + rect[axis + 2])) - start);
    const roomy = Math.min(this.#canvas.width / w, this.#canvas.height / h) / 2;
    this.#centre([x, y, w, h], Math.min(roomy, 8 * devicePixelRatio));
    this.highlight([sprite]);
  }

  fit() {
    const { w, h } = atlas.pages[this.#page];
    const { width, height } = this.#canvas;
    // The toolbar covers the bottom.
    const [margin, toolbar] = [24 * devicePixelRatio, 44 * devicePixelRatio];
    this.#centre([0, 0, w, h], Math.min((width - margin) / w, (height - margin - toolbar) / h));
    this.#top -= toolbar / 2;
    this.#isFitted = true;
  }

  /** Zooms in, or out, to the next power of two. @param {1 | -1} direction */
  stepZoom(direction) {
    const level = Math.log2(this.#zoom);
    this.zoomTo(2 ** (direction > 0 ? Math.floor(level) + 1 : Math.ceil(level) - 1));
  }

  /** Zooms, and keeps the point `x`, `y` of the canvas still. @param {number} wanted */
  zoomTo(wanted, x = this.#canvas.width / 2, y = this.#canvas.height / 2) {
    const zoom = Math.min(Math.max(wanted, LEAST_ZOOM), MOST_ZOOM);
    const growth = zoom / this.#zoom;
    this.#place(zoom, x - (x - this.#left) * growth, y - (y - this.#top) * growth);
  }

  repaint() {
    if (this.#isPaintDue) return;
    this.#isPaintDue = true;
    requestAnimationFrame(() => {
      this.#isPaintDue = false;
      this.#paint();
    });
  }

  /** @param {Rect} rect @param {number} wanted */
  #centre([x, y, w, h], wanted) {
    // Whole steps keep pixel art even. Below 3 they would waste too much room.
    const zoom = Math.min(Math.max(wanted >= 3 ? Math.floor(wanted) : wanted, LEAST_ZOOM), MOST_ZOOM);
    this.#place(zoom, this.#canvas.width / 2 - (x + w / 2) * zoom, this.#canvas.height / 2 - (y + h / 2) * zoom);
  }

  /** @param {number} zoom @param {number} left @param {number} top */
  #place(zoom, left, top) {
    [this.#zoom, this.#left, this.#top, this.#isFitted] = [zoom, left, top, false];
    byId("zoom-reset", HTMLElement).textContent = `${Math.round(100 * zoom)}%`;
    this.repaint();
  }

  #resize() {
    this.#canvas.width = Math.round(this.#canvas.clientWidth * devicePixelRatio);
    this.#canvas.height = Math.round(this.#canvas.clientHeight * devicePixelRatio);
    if (this.#isFitted) this.fit();
    this.#paint();
  }

  #followPointer() {
    const canvas = this.#canvas;
    /** @param {MouseEvent} event */
    const pointOf = (event) => ({ x: event.offsetX * devicePixelRatio, y: event.offsetY * devicePixelRatio });
    /** @param {MouseEvent} event */
    const hover = (event) => {
      const sprite = this.#spriteAt(pointOf(event));
      this.highlight(sprite ? [sprite] : []);
      if (sprite) showDetails(sprite, event.clientX, event.clientY);
      else hideDetails();
    };
    let grip = { x: 0, y: 0 };
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 2) return;
      const { x, y } = pointOf(event);
      grip = { x: x - this.#left, y: y - this.#top };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return hover(event);
      const { x, y } = pointOf(event);
      hideDetails();
      this.#place(this.#zoom, x - grip.x, y - grip.y);
    });
    // A finger cannot hover, so a tap does.
    canvas.addEventListener("click", hover);
    canvas.addEventListener("pointerleave", () => {
      hideDetails();
      this.highlight([]);
    });
    /** @param {WheelEvent} event */
    const wheel = (event) => {
      event.preventDefault();
      const { x, y } = pointOf(event);
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
      this.zoomTo(this.#zoom * 2 ** (-pixels / 300), x, y);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  /** @param {{ x: number, y: number }} point */
  #spriteAt(point) {
    const holdsPoint = (/** @type {Rect} */ rect) => {
      const [x, y, w, h] = this.#onScreen(rect);
      return point.x >= x && point.x < x + w && point.y >= y && point.y < y + h;
    };
    const hits = this.#sprites.filter((sprite) => rectsOf(sprite).some(holdsPoint));
    return hits.find((sprite) => this.#matches?.includes(sprite)) ?? hits.at(0);
  }

  /** @param {Rect} rect @returns {Rect} */
  #onScreen([x, y, w, h]) {
    const zoom = this.#zoom;
    const [left, top] = [Math.round(x * zoom), Math.round(y * zoom)];
    const [right, bottom] = [Math.round((x + w) * zoom), Math.round((y + h) * zoom)];
    return [Math.round(this.#left) + left, Math.round(this.#top) + top, right - left, bottom - top];
  }

  /** The rectangles of those sprites that are in sight. @param {Sprite[]} sprites */
  #inSight(sprites) {
    const { width, height } = this.#canvas;
    const rects = sprites.filter((sprite) => sprite.page === this.#page).flatMap(rectsOf).map((rect) => this.#onScreen(rect));
    return rects.filter(([x, y, w, h]) => x < width && y < height && x + w > 0 && y + h > 0);
  }

  #paint() {
    const context = this.#context;
    const { w, h } = atlas.pages[this.#page];
    const page = this.#onScreen([0, 0, w, h]);
    context.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    if (this.#matches) {
      context.fillStyle = VEIL;
      context.fillRect(...page);
      this.#inSight(this.#matches).forEach((rect) => context.clearRect(...rect));
    }
    // From front to back, so that the page shows through the holes in the veil.
    context.globalCompositeOperation = "destination-over";
    context.imageSmoothingEnabled = this.#zoom < 1;
    context.imageSmoothingQuality = "medium";
    if (this.#bitmap) context.drawImage(this.#bitmap, ...page);
    context.fillStyle = this.#checkerboard(page[0], page[1]);
    context.fillRect(...page);
    context.globalCompositeOperation = "source-over";

    if (this.#outlines.checked) this.#outline(this.#sprites, `${GUIDE}99`, 1);
    this.#traceShapes(this.#outlines.checked ? this.#sprites : this.#highlighted);
    this.#outline(this.#matches ?? [], GUIDE, 1);
    this.#outline(this.#highlighted, ACCENT, 2 * Math.round(devicePixelRatio));
  }

  /** @param {Sprite[]} sprites @param {string} colour @param {number} width */
  #outline(sprites, colour, width) {
    const context = this.#context;
    context.strokeStyle = colour;
    context.lineWidth = width;
    for (const [x, y, w, h] of this.#inSight(sprites)) {
      context.strokeRect(x - width / 2, y - width / 2, w + width, h + width);
    }
  }

  /** The shapes of a sprite in pieces have no one place on the page. Its card shows them. @param {Sprite[]} sprites */
  #traceShapes(sprites) {
    this.#context.lineWidth = 1;
    for (const sprite of sprites.filter(({ pieces, mesh, hitArea }) => pieces.length === 0 && (mesh || hitArea))) {
      if (this.#inSight([sprite]).length === 0) continue;
      const toCanvas = (/** @type {Point} */ point) => this.#onScreen([...onPage(sprite, point), 0, 0]);
      strokePolygons(this.#context, trianglesOf(sprite), `${MESH}99`, toCanvas);
      strokePolygons(this.#context, sprite.hitArea?.outlines ?? [], HIT, toCanvas);
    }
  }

  /** Squares in the backdrop's colours, which start at the page's corner. @param {number} x @param {number} y */
  #checkerboard(x, y) {
    const side = Math.round(8 * devicePixelRatio);
    const tile = contextOf(Object.assign(element("canvas", ""), { width: 2 * side, height: 2 * side }));
    const colours = getComputedStyle(document.body);
    tile.fillStyle = colours.getPropertyValue("--square");
    tile.fillRect(0, 0, 2 * side, 2 * side);
    tile.fillStyle = colours.getPropertyValue("--other-square");
    tile.fillRect(0, 0, side, side);
    tile.fillRect(side, side, side, side);
    const pattern = this.#context.createPattern(tile.canvas, "repeat");
    pattern?.setTransform({ e: x, f: y });
    return pattern ?? tile.fillStyle;
  }
}
