// The animations, each playing around its pivot. Only those in sight are drawn.

import { atlas, cropOf, framesOf } from "./atlas.js";
import { byId, element, nameLabel, shownOf } from "./dom.js";
import { LINE_HEIGHT, linesOfName, widthOf } from "./lines.js";
import { LongList } from "./list.js";
import { Picture, bitmapOf } from "./paint.js";
import { onSelection, select, selection } from "./selection.js";

/** @import { Rect, Sequence, Sprite } from "./atlas.js" */
/** @import { Viewer } from "./viewer.js" */

/** An animation that does not loop rests on its last frame for this long, and is then shown again. */
const REST_SECONDS = 1;
/** The height of a card that its picture does not get, with one line each for the name and the caption. */
const BELOW_PICTURE = 50;
const CARD_PADDING = 12;
/** The size of a caption's font, relative to that of a name. */
const CAPTION_SCALE = 11.5 / 13;

/** The frame that shows at a time. @param {Sequence} animation @param {number} seconds */
export function frameAt({ durations, loops }, seconds) {
  let left = (1000 * seconds) % (durations.reduce((sum, one) => sum + one, 0) + (loops ? 0 : 1000 * REST_SECONDS));
  return durations.findIndex((duration, at) => (left -= duration) < 0 || at === durations.length - 1);
}

export class AnimationList {
  #pause = byId("pause", HTMLElement);
  #isPaused = false;
  #seconds = 0;
  /** How many frames the user has stepped since the pause began. */
  #steps = 0;
  /** @type {Set<Player>} */
  #players = new Set();

  /** @type {LongList<Sequence>} */
  list = new LongList(byId("animations", HTMLElement), { columns: 2, rowHeight: 172 }, {
    makeCell: (animation) => this.#card(animation),
    isSelected: (animation) => selection.animation === animation.name,
    choose: (at) => {
      const frames = framesOf(this.list.items[at]);
      select(frames, frames[0], this.list.items[at].name);
      this.viewer.showPage(frames.at(0)?.page ?? null);
    },
    layOut: () => this.#layOut(),
    extraHeight: (animation) => this.#extraHeight(animation),
  });

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    onSelection(() => this.list.mark());
    this.#setPaused(matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#pause.addEventListener("click", () => this.#setPaused(!this.#isPaused));
    byId("step-back", HTMLElement).addEventListener("click", () => this.step(-1));
    byId("step-on", HTMLElement).addEventListener("click", () => this.step(1));
    requestAnimationFrame((now) => this.#tick(now, now));
  }

  /** @param {Sequence[]} matches @param {boolean} keepsPlace */
  showMatches(matches, keepsPlace) {
    document.body.classList.toggle("without-animations", atlas.animations.length === 0);
    this.list.show(matches, keepsPlace);
    byId("animation-count", HTMLElement).textContent = shownOf(matches, atlas.animations);
  }

  /** Pauses, and moves every animation by one of its frames. @param {1 | -1} direction */
  step(direction) {
    this.#setPaused(true);
    this.#steps += direction;
  }

  #layOut() {
    // A few animations have the room to be large.
    const isPaired = atlas.animations.length > 4 && this.list.scroller.offsetWidth > 270;
    this.list.grid = isPaired ? { columns: 2, rowHeight: 172 } : { columns: 1, rowHeight: 196 };
  }

  /** @param {Sequence} animation */
  #extraHeight(animation) {
    const room = this.list.cellWidth - CARD_PADDING;
    const slowest = animation.durations.indexOf(animation.durations.reduce((most, one) => Math.max(most, one), 0));
    const isCaptionLong = CAPTION_SCALE * widthOf(captionOf(animation, slowest)) > room;
    return LINE_HEIGHT * (linesOfName(animation.name, room) - 1 + Number(isCaptionLong));
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    if (!isPaused) this.#steps = 0;
    this.#isPaused = isPaused;
    this.#pause.textContent = isPaused ? "Play" : "Pause";
  }

  /** @param {number} before @param {number} now both in milliseconds */
  #tick(before, now) {
    if (!this.#isPaused) this.#seconds += (now - before) / 1000;
    for (const player of this.#players) {
      if (player.picture.canvas.isConnected) player.showTime(this.#seconds, this.#steps);
      else this.#players.delete(player);
    }
    requestAnimationFrame((next) => this.#tick(now, next));
  }

  /** @param {Sequence} animation */
  #card(animation) {
    const player = new Player(animation, Math.max(this.list.cellWidth - CARD_PADDING, 24), this.list.grid.rowHeight - BELOW_PICTURE);
    this.#players.add(player);
    const card = element("button", "animation", player.picture.canvas, nameLabel(animation.name), player.caption);
    card.addEventListener("pointerenter", () => this.viewer.highlight(player.frames));
    card.addEventListener("pointerleave", () => this.viewer.highlight([]));
    return card;
  }
}

class Player {
  caption = element("div", "faint");
  #shown = -1;
  #isReady = false;

  /** @param {Sequence} animation @param {number} width @param {number} height */
  constructor(animation, width, height) {
    this.animation = animation;
    this.frames = framesOf(animation);
    this.picture = new Picture(width, height, boundsAroundPivot(this.frames));
    // With every page decoded, frames cannot arrive out of order.
    Promise.all(this.frames.map((frame) => bitmapOf(frame.page))).then(() => (this.#isReady = true));
  }

  /** Shows the frame that is some steps away from the one at a time. @param {number} seconds @param {number} steps */
  async showTime(seconds, steps) {
    const count = this.frames.length;
    if (count === 0) return;
    const at = (frameAt(this.animation, seconds) + (steps % count) + count) % count;
    if (at === this.#shown || !this.#isReady) return;
    this.#shown = at;
    const frame = this.frames[at];
    const [x, y] = frame.pivot ?? [0, 0];
    await this.picture.draw(frame, -x, -y);
    if (frame.pivot) this.picture.markPivot(0, 0);
    this.caption.textContent = captionOf(this.animation, at);
  }
}

/** The line under an animation while it shows a frame. @param {Sequence} animation @param {number} at */
function captionOf({ fps, durations, loops }, at) {
  const count = durations.length;
  const isEven = durations.every((duration) => duration === durations[0]);
  // Figure spaces keep the line still as the number grows.
  const number = String(at + 1).padStart(String(count).length, "\u2007");
  const speed = isEven ? `${Number(fps.toFixed(2))} fps` : `${Math.round(durations[at])} ms`;
  return `${number}/${count} · ${speed}${loops ? "" : " · once"}`;
}

/** What the frames cover when each has its pivot at 0, 0. @param {Sprite[]} frames @returns {Rect} */
function boundsAroundPivot(frames) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  /** @param {number} x @param {number} y */
  const include = (x, y) => {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  };
  for (const frame of frames) {
    const { pivot, source } = frame;
    const [pivotX, pivotY] = pivot ?? [0, 0];
    const [x, y, w, h] = cropOf(frame);
    include(x - pivotX, y - pivotY);
    include(x + w - pivotX, y + h - pivotY);
    // Making room for a pivot far outside the image would shrink the frames to nothing.
    if (pivot?.every((along, axis) => along >= 0 && along <= source[axis])) include(0, 0);
  }
  return [left, top, right - left, bottom - top];
}
