// The pages' pixels, and drawing sprites from them.

import { differenceOf } from "./difference.js";
import { element } from "./dom.js";

/** @import { Point, Rect, Sprite } from "./atlas.js" */

export const ACCENT = "#ffb347";
export const GUIDE = "#7fd1ff";
export const MESH = "#7dff9e";
export const HIT = "#ff6bd6";
/** What follows a lossy format in the version that shows where it differs from the exact pixels. */
export const DIFFERENCE = " loss";
const PLACEHOLDER = "#9aa1b255";

/** @type {Map<number | null, Promise<ImageBitmap>>} */
const bitmaps = new Map();
/** @type {(page: number, version: string) => Promise<Blob>} */
let fileOfPage;
let shownVersion = "exact";
/** @type {(() => void)[]} */
const versionListeners = [];

/** Where the pixels of the pages come from, from now on. @param {typeof fileOfPage} source */
export function setPageFiles(source) {
  fileOfPage = source;
  bitmaps.clear();
}

/**
 * From now on, pages are decoded from their files of this lossy format, or the exact ones. For a map, its kind and a `~`
 * come first, as in `normal~exact`.
 * @param {string} version
 */
export function chooseVersion(version) {
  if (version === shownVersion) return;
  bitmaps.clear();
  shownVersion = version;
  for (const listener of versionListeners) listener();
}

/** Calls back when what has been drawn from the pages must be drawn again. @param {() => void} listener */
export function onVersion(listener) {
  versionListeners.push(listener);
}

/** Decodes a page when it is first needed. No page is one clear pixel. @param {number | null} page */
export function bitmapOf(page) {
  const bitmap = bitmaps.get(page) ?? decodePage(page);
  bitmaps.set(page, bitmap);
  return bitmap;
}

/** @param {number | null} page */
async function decodePage(page) {
  if (page === null) return createImageBitmap(new ImageData(1, 1));
  if (!shownVersion.endsWith(DIFFERENCE)) return createImageBitmap(await fileOfPage(page, shownVersion));
  const lossy = shownVersion.slice(0, -DIFFERENCE.length);
  const [exact, changed] = await Promise.all([exactVersionOf(lossy), lossy].map((version) => pixelsOf(page, version)));
  return createImageBitmap(differenceOf(exact, changed).image);
}

/** The version with the exact pixels of the same colour or map. @param {string} version */
export function exactVersionOf(version) {
  return version.replace(/[^~]+$/, "exact");
}

/** @param {number} page @param {string} version */
async function pixelsOf(page, version) {
  const bitmap = await createImageBitmap(await fileOfPage(page, version));
  const { width, height } = bitmap;
  const context = contextOf(Object.assign(element("canvas", ""), { width, height }));
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/**
 * Draws a sprite upright, with the top left corner of its untrimmed image at `left`, `top`. Only that corner is on a
 * whole pixel, so that what stays still from frame to frame is sampled alike, however each is trimmed.
 * @param {CanvasRenderingContext2D} context @param {ImageBitmap} bitmap @param {Sprite} sprite
 * @param {number[]} corner @param {number} zoom
 */
export function drawSprite(context, bitmap, sprite, [left, top], zoom) {
  context.save();
  context.imageSmoothingEnabled = zoom < 1;
  context.setTransform(zoom, 0, 0, zoom, left, top);
  if (sprite.page === null) {
    context.fillStyle = PLACEHOLDER;
    if (sprite.loose) context.drawImage(sprite.loose, 0, 0, ...sprite.source);
    else context.fillRect(0, 0, ...sprite.source);
    context.restore();
    return;
  }
  const [cropX, cropY, cropW, cropH] = sprite.crop;
  const [, , w, h] = sprite.rect;
  context.translate(cropX + cropW / 2, cropY + cropH / 2);
  context.rotate((-sprite.rotation * Math.PI) / 180);
  context.drawImage(bitmap, ...sprite.rect, -w / 2, -h / 2, w, h);
  context.resetTransform();
  // Each piece ends on a whole pixel of the canvas, or seams would show.
  const snapped = (/** @type {Point} */ [x, y]) => [left + Math.round(x * zoom), top + Math.round(y * zoom)];
  for (const [pageX, pageY, width, height, pieceX, pieceY] of sprite.pieces) {
    const [[fromX, fromY], [toX, toY]] = [snapped([pieceX, pieceY]), snapped([pieceX + width, pieceY + height])];
    context.drawImage(bitmap, pageX, pageY, width, height, fromX, fromY, toX - fromX, toY - fromY);
  }
  context.restore();
}

/** A cross at a point of a canvas. Its dark edge shows on any backdrop. @param {CanvasRenderingContext2D} context @param {number[]} point */
export function drawCross(context, [left, top], length = 5) {
  const unit = Math.round(devicePixelRatio);
  for (const { colour, arm, half } of [
    { colour: "#000", arm: (length + 1) * unit, half: 2 * unit },
    { colour: GUIDE, arm: length * unit, half: unit },
  ]) {
    context.fillStyle = colour;
    context.fillRect(left - arm, top - half, 2 * arm, 2 * half);
    context.fillRect(left - half, top - arm, 2 * half, 2 * arm);
  }
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * @param {CanvasRenderingContext2D} context @param {Point[][]} polygons @param {string} colour
 * @param {(point: Point) => number[]} toCanvas
 */
export function strokePolygons(context, polygons, colour, toCanvas) {
  context.beginPath();
  for (const polygon of polygons.map((points) => points.map(toCanvas))) {
    context.moveTo(polygon[0][0], polygon[0][1]);
    polygon.forEach(([x, y]) => context.lineTo(x, y));
    context.closePath();
  }
  context.strokeStyle = colour;
  context.stroke();
}

/** A small canvas that shows a part of some space, in art pixels, as large as it fits. */
export class Picture {
  canvas = element("canvas", "picture");
  #context = contextOf(this.canvas);

  /** @param {number} width @param {number} height @param {Rect} bounds */
  constructor(width, height, [x, y, w, h]) {
    const { canvas } = this;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const margin = Math.min(canvas.width, canvas.height) / 10;
    const fit = Math.min((canvas.width - margin) / w, (canvas.height - margin) / h);
    // Whole steps keep pixel art even.
    this.zoom = fit >= 1 ? Math.floor(fit) : fit;
    this.left = canvas.width / 2 - (x + w / 2) * this.zoom;
    this.top = canvas.height / 2 - (y + h / 2) * this.zoom;
  }

  /** @param {number} x @param {number} y */
  #toCanvas(x, y) {
    return [Math.round(this.left + x * this.zoom), Math.round(this.top + y * this.zoom)];
  }

  /**
   * Replaces the picture with a sprite, upright, whose untrimmed image has its top left corner at `x`, `y`.
   * @param {Sprite} sprite @param {number} x @param {number} y
   */
  async draw(sprite, x = 0, y = 0) {
    const bitmap = await bitmapOf(sprite.page);
    this.#context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    drawSprite(this.#context, bitmap, sprite, this.#toCanvas(x, y), this.zoom);
  }

  /** @param {Point[][]} polygons @param {string} colour */
  trace(polygons, colour) {
    strokePolygons(this.#context, polygons, colour, ([x, y]) => this.#toCanvas(x, y));
  }

  /** @param {Rect} rect @param {string} colour */
  outline([x, y, w, h], colour) {
    const [left, top] = this.#toCanvas(x, y);
    const [right, bottom] = this.#toCanvas(x + w, y + h);
    this.#context.strokeStyle = colour;
    this.#context.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
  }

  /** @param {number} x @param {number} y */
  markPivot(x, y) {
    drawCross(this.#context, this.#toCanvas(x, y));
  }
}
