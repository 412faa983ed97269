// The edits of animations, each with the overlay that shows it until the program has answered.

import { save, sight } from "./actions.js";
import { animationNamed, shownArt, spritesOf } from "./art.js";
import { store } from "./store.js";

/** @import { Animation, AnimationChange, Art, AtlasId, Frame } from "./protocol.js" */

const USUAL_FPS = 12;

/** The frames a second of an animation, on average. @param {Animation} animation */
export function speedOf({ durations }) {
  return (1000 * durations.length) / durations.reduce((sum, duration) => sum + duration, 0);
}

/** @param {string} name */
export function isNameTaken(name) {
  return Boolean(animationNamed(name)) || shownArt().faultyAnimations.includes(name);
}

/** A change to one animation. Make it when the gesture or the typing starts: it keeps the frame that was chosen then. */
export class AnimationEdit {
  #seen = sight();
  #atlas = /** @type {AtlasId} */ (store.open);

  /** @param {Animation} animation @param {number} index of the chosen frame */
  constructor(animation, index) {
    this.name = animation.name;
    /** @type {Frame} */
    this.frame = { index, path: spritesOf(animation)[index].path };
  }

  /** @param {AnimationChange} change */
  save(change) {
    const { name } = this;
    const atlas = this.#atlas;
    const apply = (/** @type {Art} */ art) => ({ ...art, animations: art.animations.map((one) => (one.name === name ? changed(one, change, art) : one)) });
    return save({ kind: "changeAnimation", atlas, name, change }, this.#seen, { atlas, apply });
  }
}

/** @param {string} name @param {string[]} paths */
export function addAnimation(name, paths) {
  const atlas = /** @type {AtlasId} */ (store.open);
  const apply = (/** @type {Art} */ art) => {
    const frames = indexesOf(paths, art);
    const animation = { name, frames, durations: frames.map(() => 1000 / USUAL_FPS), fps: USUAL_FPS, loops: true, isByHand: true };
    return frames.length > 0 ? { ...art, animations: [...art.animations, animation] } : art;
  };
  save({ kind: "addAnimation", atlas, name, frames: paths }, sight(), { atlas, apply });
}

/** @param {string} name */
export function removeAnimation(name) {
  const atlas = /** @type {AtlasId} */ (store.open);
  const apply = (/** @type {Art} */ art) => ({
    ...art,
    animations: art.animations.filter((one) => one.name !== name),
    faultyAnimations: art.faultyAnimations.filter((other) => other !== name),
  });
  save({ kind: "removeAnimation", atlas, name }, sight(), { atlas, apply });
}

/** @param {string[]} paths @param {Art} art */
function indexesOf(paths, { sprites }) {
  const byPath = new Map(sprites.map(({ path }, at) => [path, at]));
  return paths.flatMap((path) => byPath.get(path) ?? []);
}

/** An animation as it will be after a change. A change that the program will refuse leaves it as it is. @param {Animation} animation @param {AnimationChange} change @param {Art} art @returns {Animation} */
function changed(animation, change, art) {
  if (change.kind === "rename") return art.animations.some(({ name }) => name === change.to) ? animation : { ...animation, name: change.to };
  if (change.kind === "setLoop") return { ...animation, loops: change.loops };
  if (change.kind === "setSpeed") {
    const stretch = speedOf(animation) / change.fps;
    return { ...animation, durations: animation.durations.map((duration) => duration * stretch) };
  }
  const { index, path } = change.kind === "insertFrames" ? change.after : change.frame;
  if (art.sprites[animation.frames[index]]?.path !== path) return animation;
  const steps = animation.frames.map((frame, at) => ({ frame, duration: animation.durations[at] }));
  if (change.kind === "setDuration") steps[index].duration = change.milliseconds;
  if (change.kind === "moveFrame") steps.splice(change.to, 0, ...steps.splice(index, 1));
  if (change.kind === "removeFrame" && steps.length > 1) steps.splice(index, 1);
  if (change.kind === "insertFrames") {
    steps.splice(index + 1, 0, ...indexesOf(change.paths, art).map((frame) => ({ frame, duration: steps[index].duration })));
  }
  return { ...animation, frames: steps.map(({ frame }) => frame), durations: steps.map(({ duration }) => duration) };
}
