// One page on a checkerboard, to point at and select from. It can show the selected sprite alone instead.

import { atlas, rectsOf, spriteNamed } from "./atlas.js";
import { hideDetails, showDetails } from "./details.js";
import { byId } from "./dom.js";
import { ACCENT, GUIDE, HIT, MESH, bitmapOf, drawCross, drawSprite, strokePolygons } from "./paint.js";
import { onSelection, select, selectedSprites, selection, toggle } from "./selection.js";
import { onPage, trianglesOf } from "./shapes.js";
import { Surface } from "./surface.js";

/** @import { Point, Rect, Sprite } from "./atlas.js" */

const VEIL = "#15161bcc";

export class Viewer extends Surface {
  #outlines = byId("outlines", HTMLInputElement);
  #alone = byId("alone", HTMLInputElement);
  /** Whether the user has asked for sprites alone, and not only for one that no page shows whole. */
  #prefersAlone = false;
  #page = 0;
  /** @type {ImageBitmap | undefined} */
  #bitmap;
  /** @type {Sprite[]} */
  #sprites = [];
  /** What a search found; all else is dimmed. @type {Sprite[] | undefined} */
  #matches;
  /** @type {Sprite[]} */
  #highlighted = [];

  /** @param {{ onPageChange: (page: number) => void, onPick: (sprite: Sprite) => void }} listeners */
  constructor(listeners) {
    super(byId("view", HTMLCanvasElement));
    this.listeners = listeners;
    this.#outlines.addEventListener("change", () => this.repaint());
    this.#alone.addEventListener("change", () => {
      this.#prefersAlone = this.#alone.checked;
      this.#followSelection();
      this.fit();
    });
    onSelection(() => this.#followSelection());
    this.canvas.addEventListener("pointerleave", () => {
      hideDetails();
      this.highlight([]);
    });
  }

  get page() {
    return this.#page;
  }

  /** The sprite that shows in place of the page, if one does. */
  get #soloist() {
    return this.#alone.checked ? spriteNamed(selection.current) : undefined;
  }

  #followSelection() {
    const wasAlone = this.#alone.checked;
    this.#alone.disabled = !spriteNamed(selection.current);
    if (this.#alone.disabled) this.#alone.checked = false;
    const page = this.#soloist?.page ?? this.#page;
    if (page !== this.#page) this.#turnTo(page);
    if (wasAlone) this.fit();
    this.repaint();
  }

  /** @returns {Rect} */
  bounds() {
    if (this.#soloist) return [0, 0, ...this.#soloist.source];
    const { w, h } = atlas.pages[this.#page] ?? { w: 0, h: 0 };
    return [0, 0, w, h];
  }

  /** @param {number | null} page null to stay on the one that shows */
  showPage(page) {
    this.#alone.checked = false;
    this.#turnTo(page ?? this.#page);
  }

  /** @param {number} page */
  #turnTo(page) {
    this.#page = page;
    this.#bitmap = undefined;
    this.refresh();
    this.fit();
  }

  /** Takes the page anew from the atlas, and stays where it is. */
  refresh() {
    this.#page = Math.max(0, Math.min(this.#soloist?.page ?? this.#page, atlas.pages.length - 1));
    this.#sprites = atlas.sprites.filter((sprite) => sprite.page === this.#page);
    this.#highlighted = [];
    this.loadPixels();
    if (this.isFitted) this.fit();
    this.listeners.onPageChange(this.#page);
  }

  /** The old ones stay until then, so that two versions of a page can be compared by flipping between them. */
  async loadPixels() {
    const load = () => bitmapOf(this.#page < atlas.pages.length ? this.#page : null);
    const loading = load();
    const bitmap = await loading;
    if (loading === load()) this.#bitmap = bitmap;
    this.repaint();
  }

  /** Dims all other sprites, and turns to a page that has a match. @param {Sprite[]} matches @param {boolean} keepsPlace */
  showMatches(matches, keepsPlace) {
    this.#matches = matches.length < atlas.sprites.length ? matches : undefined;
    const packed = matches.filter(({ page }) => page !== null);
    if (!keepsPlace && packed.length > 0 && !packed.some(({ page }) => page === this.#page)) this.showPage(packed[0].page);
    this.repaint();
  }

  /** @param {Sprite[]} sprites */
  highlight(sprites) {
    const before = this.#highlighted;
    if (sprites.length === before.length && sprites.every((sprite, at) => sprite === before[at])) return;
    this.#highlighted = sprites;
    this.repaint();
  }

  /** Turns to a sprite's page and zooms in on it. One that is not whole there is shown alone. @param {Sprite} sprite */
  reveal(sprite) {
    const needsAlone = this.#prefersAlone || sprite.page === null || sprite.pieces.length > 0;
    this.#alone.checked = needsAlone && sprite.name === selection.current;
    if (sprite.page !== null && sprite.page !== this.#page) this.#turnTo(sprite.page);
    if (needsAlone) return this.fit();
    const [x, y, w, h] = sprite.rect;
    const [width, height] = this.room();
    this.centre([x, y, w, h], Math.min(width / w / 2, height / h / 2, 8 * devicePixelRatio));
  }

  /** @param {Point} point @param {MouseEvent} event */
  hover(point, event) {
    const sprite = this.#spriteAt(point);
    this.highlight(sprite ? [sprite] : []);
    if (sprite) showDetails(sprite, event.clientX, event.clientY);
    else hideDetails();
  }

  /** @param {Point} point @param {MouseEvent} event */
  tap(point, event) {
    if (this.#soloist) return this.hover(point, event);
    const sprite = this.#spriteAt(point);
    if (sprite && (event.shiftKey || event.ctrlKey || event.metaKey)) toggle(sprite);
    else select(sprite ? [sprite] : []);
    if (sprite) this.listeners.onPick(sprite);
    // A finger cannot hover, so a tap does.
    this.hover(point, event);
  }

  /** @param {Point} point */
  #spriteAt([across, down]) {
    const holdsPoint = (/** @type {Rect} */ [x, y, w, h]) => across >= x && across < x + w && down >= y && down < y + h;
    if (this.#soloist) return holdsPoint(this.bounds()) ? this.#soloist : undefined;
    const hits = this.#sprites.filter((sprite) => rectsOf(sprite).some(holdsPoint));
    return hits.find((sprite) => this.#matches?.includes(sprite)) ?? hits.at(0);
  }

  /** The rectangles of those sprites that are in sight. @param {Sprite[]} sprites */
  #inSight(sprites) {
    const { width, height } = this.canvas;
    const rects = sprites.filter((sprite) => sprite.page === this.#page).flatMap(rectsOf).map((rect) => this.onScreen(rect));
    return rects.filter(([x, y, w, h]) => x < width && y < height && x + w > 0 && y + h > 0);
  }

  paint() {
    if (this.#soloist) this.#paintAlone(this.#soloist);
    else this.#paintPage();
  }

  /** Paints a sprite upright and untrimmed, with its pieces put together. @param {Sprite} sprite */
  #paintAlone(sprite) {
    const context = this.context;
    const area = this.onScreen(this.bounds());
    const [left, top] = area;
    context.fillStyle = this.checkerboard(left, top);
    context.fillRect(...area);
    if (this.#bitmap) drawSprite(context, this.#bitmap, sprite, [left, top], this.zoom);
    if (!this.#outlines.checked) return;
    const toCanvas = (/** @type {Point} */ point) => this.onScreen([...point, 0, 0]);
    context.lineWidth = 1;
    context.strokeStyle = GUIDE;
    for (const [, , w, h, x, y] of sprite.pieces) context.strokeRect(...this.onScreen([x, y, w, h]));
    strokePolygons(context, trianglesOf(sprite), `${MESH}99`, toCanvas);
    strokePolygons(context, sprite.hitArea?.outlines ?? [], HIT, toCanvas);
    if (sprite.pivot) drawCross(context, toCanvas(sprite.pivot));
  }

  #paintPage() {
    const context = this.context;
    const page = this.onScreen(this.bounds());
    if (this.#matches) {
      context.fillStyle = VEIL;
      context.fillRect(...page);
      this.#inSight(this.#matches).forEach((rect) => context.clearRect(...rect));
    }
    // From front to back, so that the page shows through the holes in the veil.
    context.globalCompositeOperation = "destination-over";
    context.imageSmoothingEnabled = this.zoom < 1;
    context.imageSmoothingQuality = "medium";
    if (this.#bitmap) context.drawImage(this.#bitmap, ...page);
    context.fillStyle = this.checkerboard(page[0], page[1]);
    context.fillRect(...page);
    context.globalCompositeOperation = "source-over";

    if (this.#outlines.checked) this.#outline(this.#sprites, `${GUIDE}99`, 1);
    const marked = [...this.#highlighted, ...selectedSprites()];
    this.#traceShapes(this.#outlines.checked ? this.#sprites : marked);
    this.#outline(this.#matches ?? [], GUIDE, 1);
    this.#outline(marked, ACCENT, 2 * Math.round(devicePixelRatio));
  }

  /** @param {Sprite[]} sprites @param {string} colour @param {number} width */
  #outline(sprites, colour, width) {
    const context = this.context;
    context.strokeStyle = colour;
    context.lineWidth = width;
    for (const [x, y, w, h] of this.#inSight(sprites)) {
      context.strokeRect(x - width / 2, y - width / 2, w + width, h + width);
    }
  }

  /** The shapes of a sprite in pieces have no one place on the page. Its card shows them. @param {Sprite[]} sprites */
  #traceShapes(sprites) {
    this.context.lineWidth = 1;
    for (const sprite of sprites.filter(({ pieces, mesh, hitArea }) => pieces.length === 0 && (mesh || hitArea))) {
      if (this.#inSight([sprite]).length === 0) continue;
      const toCanvas = (/** @type {Point} */ point) => this.onScreen([...onPage(sprite, point), 0, 0]);
      strokePolygons(this.context, trianglesOf(sprite), `${MESH}99`, toCanvas);
      strokePolygons(this.context, sprite.hitArea?.outlines ?? [], HIT, toCanvas);
    }
  }
}
