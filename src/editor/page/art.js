// The art of the open atlas as the user sees it: with the edits that are on their way, and the drag in progress.

import { isSameAtlas } from "./ids.js";
import { changeDetector, store } from "./store.js";

/** @import { Animation, Art } from "./protocol.js" */

/** @type {Art} */
const NO_ART = { sprites: [], animations: [], faultyAnimations: [], sheets: [], layers: [], implied: [], usual: [] };

const hasShownChanged = changeDetector();
const hasSavedChanged = changeDetector();
let shown = NO_ART;
/** The index of each sprite by its name. No overlay adds or moves a sprite. @type {Map<string, number>} */
let indexes = new Map();

export function shownArt() {
  if (!hasShownChanged(store.art, store.pending, store.drag)) return shown;
  shown = store.art ?? NO_ART;
  for (const overlay of [...store.pending.map((entry) => entry.overlay), store.drag]) {
    if (overlay && store.art && isSameAtlas(overlay.atlas, store.open)) shown = overlay.apply(shown);
  }
  return shown;
}

/** The sprite with this name, as edits know it. The viewer's sprite of that name is only its picture. @param {string} name */
export function artNamed(name) {
  if (hasSavedChanged(store.art)) indexes = new Map(store.art?.sprites.map((sprite, at) => [sprite.name, at]));
  const at = indexes.get(name);
  return at === undefined ? undefined : shownArt().sprites[at];
}

/** @param {string} name */
export function animationNamed(name) {
  return shownArt().animations.find((animation) => animation.name === name);
}

/** @param {Animation} animation */
export function spritesOf({ frames }) {
  const { sprites } = shownArt();
  return frames.map((at) => sprites[at]);
}
