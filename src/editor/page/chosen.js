// What the user has selected in the open atlas, and the edits for it.

import { spriteNamed } from "../../export/preview/atlas.js";
import { select, selection } from "../../export/preview/selection.js";
import { save, sight } from "./actions.js";
import { animationNamed, artNamed, shownArt, spritesOf } from "./art.js";
import { store, update } from "./store.js";

/** @import { AtlasId, JsonValue, Selection, Sprite } from "./protocol.js" */
/** @import { Overlay } from "./store.js" */

/** @typedef {(sprite: Sprite) => Partial<Sprite>} Patch what an edit changes in each of its sprites */

/** In the order in which they were selected. */
export function chosenSprites() {
  return [...selection.names].flatMap((name) => artNamed(name) ?? []);
}

/** The selected sprite that is looked at. */
export function currentSprite() {
  return artNamed(selection.current) ?? chosenSprites().at(0);
}

/** The animation that was selected, or else the first that shows the current sprite. */
export function currentAnimation() {
  const { sprites, animations } = shownArt();
  const name = currentSprite()?.name;
  return animationNamed(selection.animation) ?? animations.find(({ frames }) => frames.some((at) => sprites[at].name === name));
}

/** @param {Sprite[]} sprites @param {Sprite | undefined} current @param {string | null} folder */
export function choose(sprites, current = undefined, animation = "", folder = null) {
  const pictures = sprites.flatMap(({ name }) => spriteNamed(name) ?? []);
  select(pictures, pictures.find(({ name }) => name === current?.name), animation, folder);
}

/** Selects an animation as such, so that a change is also for the frames that it gains later. @param {string} name */
export function chooseAnimation(name) {
  const animation = animationNamed(name);
  if (animation) choose(spritesOf(animation), currentSprite(), name);
  else choose(chosenSprites(), currentSprite());
}

/** Selects a folder as such, so that a change is also for the art that it gains later. @param {string} path is empty for the whole atlas */
export function chooseFolder(path) {
  const inside = shownArt().sprites.filter((sprite) => path === "" || sprite.path.startsWith(`${path}/`));
  choose(inside, currentSprite(), "", path);
}

/** Makes a selected animation or folder include the sprites that it has now. */
export function followArt() {
  if (selection.animation) chooseAnimation(selection.animation);
  else if (selection.folder !== null) chooseFolder(selection.folder);
}

/** @returns {Selection} */
function selectionOfUser() {
  if (animationNamed(selection.animation)) return { kind: "animation", name: selection.animation };
  if (selection.folder !== null) return { kind: "folder", path: selection.folder };
  return { kind: "sprites", paths: chosenSprites().map(({ path }) => path) };
}

/** A change to one key of the selected sprites. Make it when the gesture or the typing starts: it keeps what was selected then. */
export class SpriteEdit {
  #seen = sight();
  #atlas = /** @type {AtlasId} */ (store.open);
  #selection = selectionOfUser();
  sprites = chosenSprites();
  current = /** @type {Sprite} */ (currentSprite());

  /** @param {string} key */
  constructor(key, onlyForTarget = false) {
    this.key = key;
    this.onlyForTarget = onlyForTarget;
  }

  /** Shows a step of a drag, and saves nothing. @param {Patch} patch */
  show(patch) {
    update({ drag: this.#overlay(patch) });
  }

  /** @param {JsonValue} value as the config writes it @param {Patch} patch */
  save(value, patch) {
    const { key, onlyForTarget } = this;
    update({ drag: null });
    save({ kind: "setSprites", atlas: this.#atlas, selection: this.#selection, key, value, onlyForTarget }, this.#seen, this.#overlay(patch));
  }

  /**
   * Saves a change that leaves the rest of each sprite's value as it is, such as one border of four.
   * @param {(sprite: Sprite) => JsonValue} valueOf as the config writes it @param {Patch} patch
   */
  saveEach(valueOf, patch) {
    /** @type {Map<string, Sprite[]>} */
    const groups = new Map();
    for (const sprite of this.sprites) {
      const key = JSON.stringify(valueOf(sprite));
      groups.set(key, groups.get(key) ?? []).get(key)?.push(sprite);
    }
    if (groups.size === 1) return this.save(valueOf(this.current), patch);
    update({ drag: null });
    const values = [...groups.values()].map((sprites) => ({ paths: sprites.map(({ path }) => path), value: valueOf(sprites[0]) }));
    save({ kind: "setEach", atlas: this.#atlas, key: this.key, values }, this.#seen, this.#overlay(patch));
  }

  /** @param {Patch} patch @returns {Overlay} */
  #overlay(patch) {
    const paths = new Set(this.sprites.map(({ path }) => path));
    const patched = (/** @type {Sprite} */ sprite) => (paths.has(sprite.path) ? { ...sprite, ...patch(sprite) } : sprite);
    return { atlas: this.#atlas, apply: (art) => ({ ...art, sprites: art.sprites.map(patched) }) };
  }
}
