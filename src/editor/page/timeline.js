// An animation frame by frame: to make one, reorder it, time it and step through it.

import { frameAt } from "../../export/preview/animations.js";
import { atlas, framesOf } from "../../export/preview/atlas.js";
import { arrowOf, byId, clamp, counted, element } from "../../export/preview/dom.js";
import { Picture, drawCross } from "../../export/preview/paint.js";
import { onSelection, selectedSprites, selection } from "../../export/preview/selection.js";
import { button, committing, hint, labelled, numberBox, row, show, tick } from "./controls.js";
import { animationOf, artOf, currentSprite, placeOfAtlas, save } from "./project.js";

/** @import { Point, Rect, Sequence } from "../../export/preview/atlas.js" */
/** @import { Value } from "./link.js" */
/** @import { Stage } from "./stage.js" */

/** @typedef {{ frame: number, duration: number }} Step */

const USUAL_FPS = 12;
const short = (/** @type {number} */ value) => Number(value.toFixed(2));

export class Timeline {
  label = "Animation";
  key = "m";
  strip = byId("frames", HTMLElement);
  /** The name of the open animation. It stays open while the user selects sprites to add to it. */
  #name = "";
  #at = 0;
  /** When it began to play, in ms. @type {number | undefined} */
  #playingSince;
  /** What the strip shows. @type {{ animation?: Sequence, steps?: string }} */
  #listed = {};
  #nameBox = committing(element("input", ""), (name) => this.#rename(name.trim()));
  #fps = numberBox((fps) => this.#setSpeed(fps), { min: "0.01", step: "any" });
  #loops = tick("Loop", (loops) => this.#save({ loop: (this.#animation.loops = loops) }));
  #duration = numberBox((duration) => this.#edit((steps) => (steps[this.#at].duration = duration)), { min: "1", step: "any" });
  #play = button("Play", () => this.#setPlaying(this.#playingSince === undefined), "( Space )");
  #frameTitle = element("h3", "");
  #removeFrame = button("Remove", () => this.#remove(), "( Delete )");
  #add = button("", () => this.#edit((steps) => steps.splice(++this.#at, 0, ...this.#selectedSteps(steps[this.#at - 1].duration))));
  #create = button("", () => this.#createFromSelection());
  #forOne = element(
    "div",
    "stack",
    labelled("Name", this.#nameBox),
    row(labelled("Frames a second", this.#fps), this.#loops.label),
    row(button("‹", () => this.#step(-1), "The frame before ( ← )"), this.#play, button("›", () => this.#step(1), "The next frame ( → )"), this.#frameTitle),
    labelled("This frame lasts, in ms", this.#duration),
    row(
      button("Earlier", () => this.#move(this.#at, this.#at - 1), "Move the frame ( Alt+← )"),
      button("Later", () => this.#move(this.#at, this.#at + 1), "Move the frame ( Alt+→ )"),
      button("Repeat", () => this.#edit((steps) => steps.splice(this.#at, 0, { ...steps[this.#at++] }))),
      this.#removeFrame,
    ),
    row(this.#add, button("Delete animation", () => this.#delete())),
  );
  #advice = hint("Select sprites in the list, with Ctrl or Shift, to make an animation of them.");
  panel = element("div", "tool", this.#forOne, row(this.#create), this.#advice);

  /** @param {Stage} stage @param {() => void} onChange */
  constructor(stage, onChange) {
    this.stage = stage;
    this.onChange = onChange;
    onSelection(() => {
      const name = selection.animation || (this.strip.hidden ? (animationOf(currentSprite())?.name ?? "") : this.#name);
      if (name !== this.#name) [this.#name, this.#at] = [name, 0];
    });
    this.strip.addEventListener("keydown", (event) => {
      const [across] = arrowOf(event) ?? [0];
      if (across && event.altKey) this.#move(this.#at, this.#at + across);
      else if (across) this.#step(across);
      else if (!this.press(event.key)) return;
      event.preventDefault();
    });
  }

  /** The open animation. Read it only while `lack` asks for nothing. */
  get #animation() {
    return /** @type {Sequence} */ (atlas.animations.find(({ name }) => name === this.#name));
  }

  lack() {
    return this.#animation ? "" : "Select an animation on the right, or sprites to make one of.";
  }

  /** What the frames cover with their pivots at 0, 0. @returns {Rect} */
  bounds() {
    const arts = framesOf(this.#animation).map(artOf);
    const most = (/** @type {(art: typeof arts[0]) => number} */ measure) => arts.reduce((all, art) => Math.max(all, measure(art)), -Infinity);
    const [left, top] = [0, 1].map((axis) => -most(({ pivot }) => pivot?.[axis] ?? 0));
    const [right, bottom] = [0, 1].map((axis) => most(({ pivot, size }) => size[axis] - (pivot?.[axis] ?? 0)));
    return [left, top, right - left, bottom - top];
  }

  refresh() {
    const animation = this.#animation;
    const count = selectedSprites().length;
    const isOwnSelection = selection.animation !== "" && selection.animation === this.#name;
    this.#forOne.hidden = !animation;
    Object.assign(this.#create, { textContent: `New animation of ${counted(count, "sprite")}`, hidden: count === 0 || isOwnSelection });
    Object.assign(this.#add, { textContent: `Add ${counted(count, "sprite")}`, hidden: this.#create.hidden });
    this.#advice.hidden = !this.#create.hidden;
    if (!animation) return;
    const { frames, durations, name, fps, loops } = animation;
    this.#at = clamp(this.#at, 0, frames.length - 1);
    show(this.#nameBox, name);
    show(this.#fps, short(fps));
    show(this.#duration, short(durations[this.#at]));
    this.#loops.box.checked = loops;
    this.#removeFrame.disabled = frames.length === 1;
    this.#frameTitle.textContent = `Frame ${this.#at + 1} of ${frames.length}`;
    this.#showStrip(animation);
  }

  /** @param {Sequence} animation */
  #showStrip(animation) {
    const steps = `${animation.frames} ${animation.durations}`;
    if (this.#listed.animation !== animation || this.#listed.steps !== steps) {
      this.#listed = { animation, steps };
      this.strip.replaceChildren(...framesOf(animation).map((_, at) => this.#cell(animation, at)));
    }
    [...this.strip.children].forEach((cell, at) => (cell.ariaSelected = String(at === this.#at)));
    this.strip.setAttribute("aria-activedescendant", `frame-${this.#at}`);
  }

  /** @param {Sequence} animation @param {number} at */
  #cell({ frames, durations }, at) {
    const sprite = atlas.sprites[frames[at]];
    const picture = new Picture(56, 56, sprite.crop);
    picture.draw(sprite);
    const cell = element("div", "frame", picture.canvas, element("div", "faint", `${Math.round(durations[at])} ms`));
    Object.assign(cell, { id: `frame-${at}`, role: "option", title: sprite.name, draggable: true });
    cell.addEventListener("click", () => this.#step(at - this.#at));
    cell.addEventListener("dragstart", (event) => event.dataTransfer?.setData("text/x-frame", String(at)));
    cell.addEventListener("dragover", (event) => event.preventDefault());
    cell.addEventListener("drop", (event) => {
      const from = event.dataTransfer?.getData("text/x-frame");
      event.preventDefault();
      if (from) this.#move(Number(from), at);
    });
    return cell;
  }

  /** @param {number} step */
  #step(step) {
    const count = this.#animation.frames.length;
    this.#setPlaying(false);
    this.#at = (this.#at + step + count * 10) % count;
    this.onChange();
    this.strip.children[this.#at].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** @param {Point} step */
  nudge([across]) {
    this.#step(across);
  }

  /** @param {string} key */
  press(key) {
    if (key === " ") this.#play.click();
    else if (key === "Delete" || key === "Backspace") this.#remove();
    else if (key === "," || key === ".") this.#step(key === "," ? -1 : 1);
    else return false;
    return true;
  }

  /** @param {boolean} on */
  #setPlaying(on) {
    const since = (this.#playingSince = on ? performance.now() : undefined);
    this.#play.textContent = on ? "Pause" : "Play";
    const advance = () => {
      if (since === undefined || this.#playingSince !== since) return;
      if (this.strip.hidden || !this.#animation) return this.#setPlaying(false);
      const at = frameAt(this.#animation, (performance.now() - since) / 1000);
      if (at !== this.#at) {
        this.#at = at;
        this.onChange();
      }
      requestAnimationFrame(advance);
    };
    advance();
  }

  /** @param {number} duration @returns {Step[]} */
  #selectedSteps(duration) {
    const places = new Map(atlas.sprites.map((sprite, at) => [sprite, at]));
    return selectedSprites().map((sprite) => ({ frame: places.get(sprite) ?? 0, duration }));
  }

  #createFromSelection() {
    const folder = selectedSprites()[0].name.replace(/[^/]*$/, "");
    let name = `${folder}animation`;
    for (let number = 2; atlas.animations.some((other) => other.name === name); number++) name = `${folder}animation-${number}`;
    atlas.animations.push({ name, frames: [], fps: USUAL_FPS, durations: [], loops: true });
    [this.#name, this.#at] = [name, 0];
    this.#edit((steps) => steps.push(...this.#selectedSteps(1000 / USUAL_FPS)));
    this.#nameBox.focus();
    this.#nameBox.select();
  }

  /** @param {number} from @param {number} to */
  #move(from, to) {
    if (from === to || !(to in this.#animation.frames)) return;
    this.#at = to;
    this.#edit((steps) => steps.splice(to, 0, ...steps.splice(from, 1)));
  }

  #remove() {
    if (this.#animation.frames.length > 1) this.#edit((steps) => steps.splice(this.#at, 1));
  }

  /** @param {(steps: Step[]) => void} change */
  #edit(change) {
    const animation = this.#animation;
    const steps = animation.frames.map((frame, at) => ({ frame, duration: animation.durations[at] }));
    change(steps);
    [animation.frames, animation.durations] = [steps.map(({ frame }) => frame), steps.map(({ duration }) => duration)];
    animation.fps = (1000 * steps.length) / animation.durations.reduce((sum, one) => sum + one);
    this.#save(this.#allKeys());
  }

  /** @returns {Record<string, Value>} */
  #allKeys() {
    const { durations, fps, loops } = this.#animation;
    const isEven = durations.every((duration) => short(duration) === short(durations[0]));
    const frames = framesOf(this.#animation).map((sprite) => artOf(sprite).path);
    return { frames, fps: isEven ? short(fps) : null, durations: isEven ? null : durations.map(short), ...(loops ? {} : { loop: false }) };
  }

  /** @param {number} fps */
  #setSpeed(fps) {
    Object.assign(this.#animation, { fps, durations: this.#animation.frames.map(() => 1000 / fps) });
    this.#save({ fps, durations: null });
  }

  /** @param {string} name */
  #rename(name) {
    const isTaken = atlas.animations.some((other) => other.name === name);
    if (!name || isTaken) return this.refresh();
    const [animation, keys] = [this.#animation, { name, ...this.#allKeys() }];
    const old = animation.name;
    this.#name = animation.name = name;
    this.#save(keys, old);
  }

  #delete() {
    const name = this.#name;
    atlas.animations.splice(atlas.animations.indexOf(this.#animation), 1);
    save({ kind: "remove-animation", ...placeOfAtlas(), name });
  }

  /** @param {Record<string, Value>} keys */
  #save(keys, name = this.#name) {
    this.#setPlaying(false);
    save({ kind: "animation", ...placeOfAtlas(), name, keys });
  }

  /** @param {Stage} stage */
  paint(stage) {
    const bounds = this.bounds();
    const frames = framesOf(this.#animation);
    const sprite = frames[Math.min(this.#at, frames.length - 1)];
    const { pivot } = artOf(sprite);
    // Ask for the next frame early, so that it is ready when its turn comes.
    stage.imageOf(frames[(this.#at + 1) % frames.length]);
    stage.backdrop(bounds);
    stage.sprite(sprite, pivot ? [-pivot[0], -pivot[1]] : [0, 0]);
    if (pivot) drawCross(stage.context, stage.pointOnScreen([0, 0]));
    stage.caption(sprite.name, [bounds[0], bounds[1]]);
  }
}
