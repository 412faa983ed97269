// An animation frame by frame: to make one, reorder it, time it and step through it.

import { frameAt } from "../../export/preview/animations.js";
import { arrowOf, counted, element } from "../../export/preview/dom.js";
import { drawCross } from "../../export/preview/paint.js";
import { onSelection, selection } from "../../export/preview/selection.js";
import { refuse } from "./actions.js";
import { AnimationEdit, addAnimation, isNameTaken, removeAnimation, speedOf } from "./animation-edits.js";
import { animationNamed, shownArt, spritesOf } from "./art.js";
import { chooseAnimation, chosenSprites, currentAnimation } from "./chosen.js";
import { button, committing, hint, labelled, numberBox, onceButton, row, show, tick } from "./controls.js";
import { problemLine } from "./problems.js";
import { changeDetector } from "./store.js";
import { Strip } from "./strip.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Animation, Sprite } from "./protocol.js" */
/** @import { Stage } from "./stage.js" */

const short = (/** @type {number} */ value) => Number(value.toFixed(2));

export class Timeline {
  label = "Animation";
  key = "m";
  alwaysShows = true;
  strip = new Strip({ choose: (at) => this.#choose(at), beginMove: (from) => this.#beginMove(from) });
  /** The name of the open animation. It stays open while the user selects sprites to add to it. */
  #name = "";
  /** The index of the frame that edits are for. Playing does not move it. */
  #chosen = 0;
  /** When it began to play, in ms, and the frame that shows. @type {{ since: number, at: number } | undefined} */
  #playing;
  #nameBox = committing(element("input", ""), () => this.#beginRename());
  #fps = numberBox(() => this.#beginSpeed(), { min: "0.01", step: "any" });
  #duration = numberBox(() => this.#beginDuration(), { min: "1", step: "any" });
  #loops = tick("Loop", (loops) => this.#edit().save({ kind: "setLoop", loops }));
  #play = button("Play", () => this.#togglePlaying(), "( Space )");
  #frameTitle = element("h3", "");
  #removeFrame = onceButton("Remove", () => this.press("Delete"), "( Delete )");
  #add = button("", () => this.#insert(chosenSprites()));
  #create = button("", () => this.#createFromSelection());
  #forOne = element(
    "div",
    "stack",
    labelled("Name", this.#nameBox),
    row(labelled("Frames a second", this.#fps), this.#loops.label),
    row(button("‹", () => this.nudge([-1, 0]), "The frame before ( ← )"), this.#play, button("›", () => this.nudge([1, 0]), "The next frame ( → )"), this.#frameTitle),
    labelled("This frame lasts, in ms", this.#duration),
    row(
      button("Earlier", () => this.#moveBy(-1), "Move the frame ( Alt+← )"),
      button("Later", () => this.#moveBy(1), "Move the frame ( Alt+→ )"),
      button("Repeat", () => this.#insert([spritesOf(this.#animation)[this.#at]])),
      this.#removeFrame,
    ),
    row(this.#add, onceButton("Delete animation", () => removeAnimation(this.#name))),
  );
  #advice = hint("Select sprites in the list, with Ctrl or Shift, to make an animation of them.");
  #faulty = element("div", "");
  #haveFaultyChanged = changeDetector();
  panel = element("div", "tool", this.#faulty, this.#forOne, row(this.#create), this.#advice);

  /** @param {Stage} stage @param {() => void} onChange */
  constructor(stage, onChange) {
    this.stage = stage;
    this.onChange = onChange;
    onSelection(() => {
      if (selection.animation) this.#open(selection.animation);
      else if (this.strip.element.hidden) this.#open(currentAnimation()?.name ?? "");
    });
    this.strip.element.addEventListener("keydown", (event) => {
      const [across] = arrowOf(event) ?? [0];
      if (across && event.altKey) this.#moveBy(across);
      else if (across) this.nudge([across, 0]);
      else if (!this.press(event.key)) return;
      event.preventDefault();
    });
  }

  /** @param {string} name */
  #open(name) {
    if (name === this.#name) return;
    this.#name = name;
    this.#chosen = 0;
  }

  reset() {
    this.#open("");
  }

  /** The open animation. Read it only while `lack` asks for nothing. */
  get #animation() {
    return /** @type {Animation} */ (animationNamed(this.#name));
  }

  get #at() {
    return Math.min(this.#chosen, this.#animation.frames.length - 1);
  }

  lack() {
    return this.#animation ? "" : "Select an animation on the right, or sprites to make one of.";
  }

  /** What the frames cover with their pivots at 0, 0. @returns {Rect} */
  bounds() {
    const frames = spritesOf(this.#animation);
    const most = (/** @type {(sprite: Sprite) => number} */ measure) => frames.reduce((all, sprite) => Math.max(all, measure(sprite)), -Infinity);
    const [left, top] = [0, 1].map((axis) => -most(({ pivot }) => pivot?.[axis] ?? 0));
    const [right, bottom] = [0, 1].map((axis) => most(({ pivot, size }) => size[axis] - (pivot?.[axis] ?? 0)));
    return [left, top, right - left, bottom - top];
  }

  refresh() {
    const animation = this.#animation;
    const count = selection.animation && animation ? 0 : chosenSprites().length;
    this.#showFaulty();
    this.#forOne.hidden = !animation;
    Object.assign(this.#create, { textContent: `New animation of ${counted(count, "sprite")}`, hidden: count === 0 });
    Object.assign(this.#add, { textContent: `Add ${counted(count, "sprite")}`, hidden: count === 0 });
    this.#advice.hidden = count > 0;
    if (!animation) return;
    show(this.#nameBox, animation.name);
    show(this.#fps, short(speedOf(animation)));
    show(this.#duration, short(animation.durations[this.#at]));
    this.#loops.box.checked = animation.loops;
    this.#play.textContent = this.#playing ? "Pause" : "Play";
    this.#removeFrame.disabled = animation.frames.length === 1;
    this.#frameTitle.textContent = `Frame ${this.#at + 1} of ${animation.frames.length}`;
    this.strip.show(animation, this.#at, this.#playing?.at);
  }

  #showFaulty() {
    const names = shownArt().faultyAnimations;
    if (!this.#haveFaultyChanged(...names)) return;
    const line = (/** @type {string} */ name) =>
      problemLine({ isError: true, text: `The config's animation ${name} has a fault.` }, onceButton("Delete it", () => removeAnimation(name)));
    this.#faulty.replaceChildren(...names.map(line));
  }

  /** @param {number} at */
  #choose(at) {
    this.#playing = undefined;
    this.#chosen = at;
    this.onChange();
    this.strip.reveal(at);
  }

  /** @param {Point} step */
  nudge([across]) {
    const count = this.#animation.frames.length;
    this.#choose((this.#at + across + count * 10) % count);
  }

  /** @param {string} key */
  press(key) {
    if (key === " ") this.#togglePlaying();
    else if (key === "," || key === ".") this.nudge([key === "," ? -1 : 1, 0]);
    else if (key === "Delete" || key === "Backspace") this.#remove();
    else return false;
    return true;
  }

  /** Plays, or pauses on the frame that shows. */
  #togglePlaying() {
    if (this.#playing) return this.#choose(this.#playing.at);
    const since = performance.now();
    const advance = () => {
      if (this.#playing?.since !== since) return;
      if (this.strip.element.hidden || !this.#animation) {
        this.#playing = undefined;
        return;
      }
      const at = frameAt(this.#animation, (performance.now() - since) / 1000);
      if (at !== this.#playing.at) {
        this.#playing = { since, at };
        this.strip.show(this.#animation, this.#at, at);
        this.stage.repaint();
      }
      requestAnimationFrame(advance);
    };
    this.#playing = { since, at: 0 };
    this.onChange();
    advance();
  }

  #edit(at = this.#at) {
    return new AnimationEdit(this.#animation, at);
  }

  #beginSpeed() {
    const edit = this.#edit();
    return (/** @type {number} */ fps) => edit.save({ kind: "setSpeed", fps });
  }

  #beginDuration() {
    const edit = this.#edit();
    return (/** @type {number} */ milliseconds) => edit.save({ kind: "setDuration", frame: edit.frame, milliseconds });
  }

  #beginRename() {
    const edit = this.#edit();
    return async (/** @type {string} */ text) => {
      const to = text.trim().normalize();
      if (!to) return refuse("an animation needs a name");
      const wasSelected = selection.animation === edit.name;
      // The program refuses a name that is taken, and the other animation must not open meanwhile.
      const follows = this.#name === edit.name && !isNameTaken(to);
      if (follows) this.#name = to;
      const isSaved = await edit.save({ kind: "rename", to });
      if (!follows || this.#name !== to) return;
      if (!isSaved) this.#name = edit.name;
      if (wasSelected) chooseAnimation(this.#name);
      this.onChange();
    };
  }

  /** @param {number} from */
  #beginMove(from) {
    const edit = this.#edit(from);
    return (/** @type {number} */ to) => {
      if (to === from) return;
      this.#chosen = to;
      edit.save({ kind: "moveFrame", frame: edit.frame, to });
    };
  }

  /** @param {number} step */
  #moveBy(step) {
    if (this.#at + step in this.#animation.frames) this.#beginMove(this.#at)(this.#at + step);
  }

  /** @param {Sprite[]} sprites */
  #insert(sprites) {
    const edit = this.#edit();
    this.#chosen = this.#at + 1;
    edit.save({ kind: "insertFrames", after: edit.frame, paths: sprites.map(({ path }) => path) });
  }

  #remove() {
    const edit = this.#edit();
    edit.save({ kind: "removeFrame", frame: edit.frame });
  }

  #createFromSelection() {
    const sprites = chosenSprites();
    const folder = sprites[0].name.replace(/[^/]*$/, "");
    let name = `${folder}animation`;
    for (let number = 2; isNameTaken(name); number++) name = `${folder}animation-${number}`;
    addAnimation(name, sprites.map(({ path }) => path));
    this.#open(name);
    this.onChange();
    this.#nameBox.focus();
    this.#nameBox.select();
  }

  /** @param {Stage} stage */
  paint(stage) {
    const bounds = this.bounds();
    const frames = spritesOf(this.#animation);
    const at = Math.min(this.#playing?.at ?? this.#at, frames.length - 1);
    const { name, pivot } = frames[at];
    // Ask for the next frame early, so that it is ready when its turn comes.
    stage.imageOf(frames[(at + 1) % frames.length]);
    stage.backdrop(bounds);
    stage.sprite(frames[at], pivot ? [-pivot[0], -pivot[1]] : [0, 0]);
    if (pivot) drawCross(stage.context, stage.pointOnScreen([0, 0]));
    stage.caption(name, [bounds[0], bounds[1]]);
  }
}
