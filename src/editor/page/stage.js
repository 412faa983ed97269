// The canvas that the tools draw on, in pixels of the art as it was drawn.

import { spriteNamed } from "../../export/preview/atlas.js";
import { arrowOf, element } from "../../export/preview/dom.js";
import { bitmapOf, contextOf, drawSprite } from "../../export/preview/paint.js";
import { Surface } from "../../export/preview/surface.js";

/** @import { Point, Rect, Sprite as Picture } from "../../export/preview/atlas.js" */
/** @import { Drag } from "../../export/preview/surface.js" */
/** @import { Sprite } from "./protocol.js" */

/**
 * @typedef {object} Handle something to drag
 * @property {Rect} rect a point, or a line
 * @property {string} cursor
 * @property {() => Drag} grab
 * @property {() => void} [tap]
 */

/**
 * @typedef {object} Tool
 * @property {string} label
 * @property {string} key
 * @property {HTMLElement} panel
 * @property {() => void} refresh
 * @property {boolean} [isWide] whether its panel takes the place of the canvas
 * @property {boolean} [alwaysShows] whether its panel shows even while it lacks something
 * @property {() => void} [reset] forgets what it had open, when another atlas is opened
 * @property {() => string} [lack] what the user must do before it has anything to show
 * @property {() => Rect} [bounds] without it, the page stays in view
 * @property {(stage: Stage) => void} [paint]
 * @property {() => Handle[]} [handles] those in front first
 * @property {(step: Point) => void} [nudge] for the arrows
 * @property {(key: string) => boolean} [press]
 * @property {(point: Point) => void} [tap]
 */

/** How near the pointer must come to a handle, in CSS pixels. */
export const REACH = 9;

export class Stage extends Surface {
  /** @type {Tool | undefined} */
  tool;
  /** Each sprite on its untrimmed canvas, once its page is decoded. @type {WeakMap<Picture, HTMLCanvasElement | null>} */
  #images = new WeakMap();
  /** The last image of each sprite, by its name. These stand in while a new build's page is on its way. @type {Map<string, HTMLCanvasElement>} */
  #lastImages = new Map();

  get #active() {
    return this.tool?.lack?.() ? undefined : this.tool;
  }

  /** How near the pointer must come to a handle, in pixels of the art. */
  get reach() {
    return (REACH * devicePixelRatio) / this.zoom;
  }

  /** @returns {Rect} */
  bounds() {
    return this.#active?.bounds?.() ?? [0, 0, 0, 0];
  }

  fit() {
    super.fit(96);
  }

  paint() {
    this.#active?.paint?.(this);
  }

  /** @param {Point} point */
  #handleAt([across, down]) {
    const distance = (/** @type {Handle} */ { rect: [x, y, w, h] }) =>
      Math.hypot(Math.max(x - across, 0, across - x - w), Math.max(y - down, 0, down - y - h));
    const near = (this.#active?.handles?.() ?? []).filter((handle) => distance(handle) <= 1.5 * this.reach);
    return near.sort((a, b) => distance(a) - distance(b)).at(0);
  }

  /** @param {Point} point */
  hover(point) {
    this.canvas.style.cursor = this.#handleAt(point)?.cursor ?? "";
  }

  /** @param {Point} point */
  tap(point) {
    const handle = this.#handleAt(point);
    if (handle?.tap) handle.tap();
    else this.#active?.tap?.(point);
  }

  /** @param {Point} point @returns {Drag | undefined} */
  grab(point) {
    return this.#handleAt(point)?.grab();
  }

  /** Passes a key to the tool. With Ctrl, the arrows pan instead. @param {KeyboardEvent} event */
  press(event) {
    const tool = this.#active;
    const arrow = arrowOf(event);
    if (event.ctrlKey || event.metaKey || !(arrow ? tool?.nudge : tool?.press)) return super.press(event);
    if (!arrow) return tool?.press?.(event.key) ?? false;
    tool?.nudge?.(event.shiftKey ? [arrow[0] * 10, arrow[1] * 10] : arrow);
    return true;
  }

  /** @param {Point} point */
  pointOnScreen([x, y]) {
    return this.onScreen([x, y, 0, 0]);
  }

  /** Drops the images that it has kept, when they are of another atlas or of another version of its pages. */
  forgetImages() {
    this.#images = new WeakMap();
    this.#lastImages.clear();
  }

  /** The sprite on its untrimmed canvas, at the scale that is shown. @param {Sprite} sprite */
  imageOf({ name }) {
    const picture = spriteNamed(name);
    if (!picture) return undefined;
    const images = this.#images;
    if (!images.has(picture)) {
      images.set(picture, null);
      bitmapOf(picture.page).then((bitmap) => {
        if (images !== this.#images) return;
        const [width, height] = picture.source;
        const image = Object.assign(element("canvas", ""), { width, height });
        drawSprite(contextOf(image), bitmap, picture, [0, 0], 1);
        if (this.#lastImages.size > 64) this.#lastImages.clear();
        images.set(picture, image);
        this.#lastImages.set(name, image);
        this.repaint();
      });
    }
    return images.get(picture) ?? this.#lastImages.get(name);
  }

  /** @param {Rect} rect */
  backdrop(rect) {
    const onScreen = this.onScreen(rect);
    this.context.fillStyle = this.checkerboard(onScreen[0], onScreen[1]);
    this.context.fillRect(...onScreen);
  }

  /** @param {CanvasImageSource} image @param {Rect} part of it @param {Rect} rect */
  draw(image, part, rect, alpha = 1) {
    const onScreen = this.onScreen(rect);
    Object.assign(this.context, { imageSmoothingEnabled: onScreen[2] < part[2], globalAlpha: alpha });
    this.context.drawImage(image, ...part, ...onScreen);
    this.context.globalAlpha = 1;
  }

  /** Draws a sprite with its untrimmed corner at a point. @param {Sprite} sprite @param {Point} corner */
  sprite(sprite, corner = [0, 0], alpha = 1) {
    const image = this.imageOf(sprite);
    if (image) this.draw(image, [0, 0, image.width, image.height], [...corner, ...sprite.size], alpha);
  }

  /** Draws lines across or down, each given as a rectangle. Their dark edges show on any art. @param {Rect[]} lines @param {string} colour */
  lines(lines, colour, edgeColour = "#0008") {
    const unit = Math.round(devicePixelRatio);
    for (const [edge, fill] of /** @type {const} */ ([[unit, edgeColour], [0, colour]])) {
      this.context.fillStyle = fill;
      for (const [x, y, w, h] of lines.map((line) => this.onScreen(line))) {
        this.context.fillRect(x - edge, y - edge, w + unit + 2 * edge, h + unit + 2 * edge);
      }
    }
  }

  /** @param {Point} point @param {string} colour */
  knob(point, colour, radius = 5) {
    const [x, y] = this.pointOnScreen(point);
    const { context } = this;
    Object.assign(context, { fillStyle: colour, strokeStyle: "#000", lineWidth: devicePixelRatio });
    context.beginPath();
    context.arc(x, y, radius * devicePixelRatio, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  /** Draws a text above a point. @param {string} text @param {Point} point */
  caption(text, point) {
    const [x, y] = this.pointOnScreen(point);
    Object.assign(this.context, { fillStyle: "#9aa1b2", font: `${12 * devicePixelRatio}px system-ui, sans-serif` });
    this.context.fillText(text, x, y - 18 * devicePixelRatio);
  }
}
