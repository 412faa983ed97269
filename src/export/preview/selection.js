// The sprites that are selected. They are known by name, so that they stay selected when the atlas is built again.

import { spriteNamed } from "./atlas.js";

/** @import { Sprite } from "./atlas.js" */

export const selection = {
  /** @type {Set<string>} */
  names: new Set(),
  /** The one that is looked at. */
  current: "",
  /** If they were selected as its frames. */
  animation: "",
  /** The path of a folder, if they were selected as all that is in it. @type {string | null} */
  folder: null,
};

/** @type {(() => void)[]} */
const selectionListeners = [];

/** @param {() => void} listener */
export function onSelection(listener) {
  selectionListeners.push(listener);
}

/** @param {Sprite[]} sprites @param {Sprite | undefined} current @param {string | null} folder */
export function select(sprites, current = sprites.at(0), animation = "", folder = null) {
  Object.assign(selection, { names: new Set(sprites.map(({ name }) => name)), current: current?.name ?? "", animation, folder });
  for (const listener of selectionListeners) listener();
}

/** Adds a sprite, or takes it out. @param {Sprite} sprite */
export function toggle(sprite) {
  const others = selectedSprites().filter((other) => other.name !== sprite.name);
  if (selection.names.has(sprite.name)) select(others);
  else select([...others, sprite], sprite);
}

/** In the order in which they were selected. */
export function selectedSprites() {
  return [...selection.names].flatMap((name) => spriteNamed(name) ?? []);
}
