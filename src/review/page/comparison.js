// Draws one picture or animation, or compares two: side by side, with a swipe, or as their difference.

import { differenceOf } from "../../export/preview/difference.js";
import { clamp, element } from "../../export/preview/dom.js";

/** @typedef {[x: number, y: number, w: number, h: number]} Rect */

/**
 * @typedef {object} Frame
 * @property {string} png its visible pixels, in Base64
 * @property {[w: number, h: number]} canvas its untrimmed size
 * @property {Rect} crop where the pixels are on that
 * @property {[x: number, y: number] | null} pivot
 * @property {[left: number, top: number, right: number, bottom: number] | null} borders
 * @property {[x: number, y: number][][]} outlines of its hit area
 */

/** @typedef {{ label: string, frames: Frame[], durations: number[] }} Clip */
/** @typedef {{ mode: string, marks: boolean, time: number }} Look the view that is chosen, and how long animations have played */

/** The most room that one picture takes, in pixels of the page. */
const ROOM = { w: 560, h: 360 };
const MOST_ZOOM = 12;
/** Up to this many differing pixels are ringed, since a few would be missed. */
const MOST_RINGED = 16;
const COLOURS = { crop: "#9aa1b2", guide: "#7fd1ff", hit: "#ff6bd6", accent: "#ffb347" };

/** @type {Map<Frame, Promise<HTMLImageElement>>} */
const images = new Map();

/** @param {Frame} frame */
function imageOf(frame) {
  const load = async () => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${frame.png}` });
    await image.decode();
    return image;
  };
  const image = images.get(frame) ?? load();
  images.set(frame, image);
  return image;
}

/** The part of their canvas that some frames need: their pixels and marks, and a margin. @param {Frame[]} frames @returns {Rect} */
function boundsOf(frames) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { canvas, crop, pivot, borders, outlines } of frames) {
    const [x, y, w, h] = crop[2] === 0 || borders || crop[2] * crop[3] * 4 >= canvas[0] * canvas[1] ? [0, 0, ...canvas] : crop;
    const nearPivot = pivot ? [pivot.map((at, axis) => clamp(at, -canvas[axis], 2 * canvas[axis]))] : [];
    for (const [across, down] of [[x, y], [x + w, y + h], ...nearPivot, ...outlines.flat()]) {
      [left, top, right, bottom] = [Math.min(left, across), Math.min(top, down), Math.max(right, across), Math.max(bottom, down)];
    }
  }
  const margin = Math.ceil(Math.max(right - left, bottom - top) / 32);
  [left, top] = [Math.floor(left) - margin, Math.floor(top) - margin];
  return [left, top, Math.ceil(right) + margin - left, Math.ceil(bottom) + margin - top];
}

/** The frame that shows after so many milliseconds. @param {Clip} clip @param {number} time */
function frameAt({ frames, durations }, time) {
  let rest = time % (durations.reduce((sum, duration) => sum + duration, 0) || 1);
  const index = durations.findIndex((duration) => (rest -= duration) < 0);
  return frames[index] ?? frames[0];
}

/** @param {HTMLCanvasElement} canvas */
function contextOfCanvas(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

export class Comparison {
  #canvases = [element("canvas", ""), element("canvas", "")];
  #captions = [element("figcaption", ""), element("figcaption", "")];
  #figures = this.#canvases.map((canvas, at) => element("figure", "", canvas, this.#captions[at]));
  #swipe = Object.assign(element("input", ""), { type: "range", min: "0", max: "100", value: "50", ariaLabel: "Swipe" });
  element = element("div", "", element("div", "views", ...this.#figures), this.#swipe);
  /** What was last drawn. @type {unknown[]} */
  #drawn = [];

  /** @param {Clip[]} clips one or two @param {() => void} onSwipe */
  constructor(clips, onSwipe) {
    this.clips = clips;
    this.bounds = boundsOf(clips.flatMap(({ frames }) => frames));
    const [, , w, h] = this.bounds;
    const width = Math.min(ROOM.w, (innerWidth - 90) / clips.length);
    const fit = Math.min(width / w, ROOM.h / h, MOST_ZOOM) * devicePixelRatio;
    // Whole steps keep pixel art even.
    this.zoom = fit >= 1 ? Math.floor(fit) : fit;
    for (const canvas of this.#canvases) {
      const size = [w, h].map((side) => Math.max(1, Math.round(side * this.zoom)));
      Object.assign(canvas.style, { width: `${size[0] / devicePixelRatio}px`, height: `${size[1] / devicePixelRatio}px` });
      // It gets its pixels only once it is in sight.
      Object.assign(canvas, { width: 0, height: 0 });
    }
    this.#swipe.addEventListener("input", onSwipe);
    this.#canvases[0].addEventListener("pointermove", ({ offsetX, buttons }) => {
      if (this.#swipe.hidden || buttons === 0) return;
      this.#swipe.valueAsNumber = (100 * offsetX) / this.#canvases[0].clientWidth;
      onSwipe();
    });
  }

  /** Shows the parts that a mode has. @param {string} mode */
  arrange(mode) {
    const [first, second] = this.clips.map(({ label }) => label);
    const isPair = this.clips.length === 2;
    this.#figures[1].hidden = !isPair || mode !== "beside";
    this.#swipe.hidden = !isPair || mode !== "swipe";
    const ofPair = { swipe: `${first} | ${second}`, difference: "Brighter differs more" }[mode];
    this.#captions[0].textContent = (isPair && ofPair) || first;
    this.#captions[1].textContent = second ?? "";
  }

  /** @param {Look} look */
  async draw({ mode, marks, time }) {
    const frames = this.clips.map((clip) => frameAt(clip, time));
    const state = [mode, marks, this.#swipe.value, ...frames];
    if (state.every((part, at) => part === this.#drawn[at])) return;
    this.#drawn = state;
    const pictures = await Promise.all(frames.map(imageOf));
    if (state !== this.#drawn) return;
    const contexts = this.#canvases.map((canvas) => this.#cleared(canvas));
    const paint = (/** @type {CanvasRenderingContext2D} */ context, /** @type {number} */ at) => {
      context.drawImage(pictures[at], ...frames[at].crop);
      if (marks) this.#drawMarks(context, frames[at]);
    };
    if (frames.length === 1 || mode === "beside") frames.forEach((_, at) => paint(contexts[at], at));
    else if (mode === "swipe") this.#drawSwipe(contexts[0], paint);
    else this.#drawDifference(contexts[0], frames, pictures);
    this.element.dataset.mode = mode;
  }

  /** Empties a canvas, and returns a context that counts in pixels of the art. @param {HTMLCanvasElement} canvas */
  #cleared(canvas) {
    const [x, y, w, h] = this.bounds;
    Object.assign(canvas, { width: Math.max(1, Math.round(w * this.zoom)), height: Math.max(1, Math.round(h * this.zoom)) });
    const context = contextOfCanvas(canvas);
    context.setTransform(this.zoom, 0, 0, this.zoom, -x * this.zoom, -y * this.zoom);
    return Object.assign(context, { imageSmoothingEnabled: this.zoom < 1, imageSmoothingQuality: "high", lineWidth: devicePixelRatio / this.zoom });
  }

  /** @param {CanvasRenderingContext2D} context @param {(context: CanvasRenderingContext2D, at: number) => void} paint */
  #drawSwipe(context, paint) {
    const [x, y, w, h] = this.bounds;
    const split = Math.round((w * this.zoom * this.#swipe.valueAsNumber) / 100) / this.zoom;
    for (const [at, start, length] of [[0, x, split], [1, x + split, w - split]]) {
      context.save();
      context.beginPath();
      context.rect(start, y, length, h);
      context.clip();
      paint(context, at);
      context.restore();
    }
    context.fillStyle = COLOURS.accent;
    context.fillRect(x + split - context.lineWidth, y, 2 * context.lineWidth, h);
  }

  /** @param {CanvasRenderingContext2D} context @param {Frame[]} frames @param {HTMLImageElement[]} pictures */
  #drawDifference(context, frames, pictures) {
    const [x, y, width, height] = this.bounds;
    const whole = contextOfCanvas(Object.assign(element("canvas", ""), { width, height }));
    const [before, after] = frames.map(({ crop }, at) => {
      whole.clearRect(0, 0, width, height);
      whole.drawImage(pictures[at], crop[0] - x, crop[1] - y);
      return whole.getImageData(0, 0, width, height);
    });
    const { image, differing } = differenceOf(before, after, MOST_RINGED);
    whole.putImageData(image, 0, 0);
    context.drawImage(whole.canvas, x, y);
    context.strokeStyle = COLOURS.accent;
    for (const index of differing.length < MOST_RINGED ? differing : []) {
      context.beginPath();
      context.arc(x + (index % width) + 0.5, y + Math.floor(index / width) + 0.5, 1 + 7 * context.lineWidth, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  /** Draws the box around the visible pixels, the borders, the hit area and the pivot. @param {CanvasRenderingContext2D} context @param {Frame} frame */
  #drawMarks(context, { canvas: [w, h], crop, pivot, borders, outlines }) {
    const line = context.lineWidth;
    context.strokeStyle = COLOURS.crop;
    context.strokeRect(crop[0] - line / 2, crop[1] - line / 2, crop[2] + line, crop[3] + line);
    context.strokeStyle = COLOURS.guide;
    if (borders) {
      const [left, top, right, bottom] = borders;
      context.strokeRect(left, 0, w - left - right, h);
      context.strokeRect(0, top, w, h - top - bottom);
    }
    context.strokeStyle = COLOURS.hit;
    for (const points of outlines) {
      context.beginPath();
      for (const [x, y] of points) context.lineTo(x, y);
      context.closePath();
      context.stroke();
    }
    if (!pivot) return;
    context.fillStyle = COLOURS.guide;
    context.fillRect(pivot[0] - 6 * line, pivot[1] - line, 12 * line, 2 * line);
    context.fillRect(pivot[0] - line, pivot[1] - 6 * line, 2 * line, 12 * line);
  }
}
