// The card that describes the sprite under the pointer.

import { atlas, costOf, cropOf, rectsOf, sharersOf } from "./atlas.js";
import { byId, byteSize, element } from "./dom.js";
import { ACCENT, GUIDE, HIT, MESH, Picture } from "./paint.js";
import { shapeFacts, trianglesOf } from "./shapes.js";

/** @import { Sprite } from "./atlas.js" */

const card = byId("details", HTMLElement);
const MOST_SHARERS_NAMED = 4;

/** @type {Sprite | undefined} */
let described;

export function hideDetails() {
  card.hidden = true;
  described = undefined;
}

/** Shows the card beside a point of the window. @param {Sprite} sprite @param {number} x @param {number} y */
export function showDetails(sprite, x, y) {
  if (sprite !== described) {
    described = sprite;
    const facts = factsOf(sprite).flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]);
    const data = sprite.data.flatMap(([key, value]) => [element("dt", "key", key), element("dd", "", value)]);
    card.replaceChildren(element("h3", "", sprite.name), untrimmedView(sprite), element("dl", "", ...facts, ...data));
  }
  card.hidden = false;
  const { offsetWidth, offsetHeight } = card;
  const gap = 18;
  card.style.left = `${x + gap + offsetWidth < innerWidth ? x + gap : Math.max(0, x - gap - offsetWidth)}px`;
  card.style.top = `${Math.max(0, Math.min(y + gap, innerHeight - offsetHeight - 8))}px`;
}

/** The sprite as the artist drew it, with what was kept, its nine-slice, shapes and pivot. @param {Sprite} sprite */
function untrimmedView(sprite) {
  const [w, h] = sprite.source;
  const picture = new Picture(238, 164, [0, 0, w, h]);
  picture.draw(sprite).then(() => {
    picture.outline([0, 0, w, h], "#9aa1b2");
    if (sprite.nineSlice) {
      const [left, top, right, bottom] = sprite.nineSlice;
      picture.outline([left, 0, w - left - right, h], GUIDE);
      picture.outline([0, top, w, h - top - bottom], GUIDE);
    }
    picture.outline(cropOf(sprite), ACCENT);
    for (const [, , width, height, x, y] of sprite.pieces) picture.outline([x, y, width, height], GUIDE);
    picture.trace(trianglesOf(sprite), `${MESH}aa`);
    picture.trace(sprite.hitArea?.outlines ?? [], HIT);
    if (sprite.pivot) picture.markPivot(...sprite.pivot);
  });
  return picture.canvas;
}

/** @param {Sprite} sprite */
function positionOf(sprite) {
  if (sprite.page === null) return "not packed";
  const [[x, y]] = rectsOf(sprite);
  return `${x}, ${y} on ${atlas.pages[sprite.page].name}`;
}

/** @param {Sprite} sprite */
function factsOf(sprite) {
  const [cropX, cropY, cropW, cropH] = cropOf(sprite);
  const [w, h] = sprite.source;
  const sharers = sharersOf(sprite);
  const others = sharers.map(({ name }) => name).filter((name) => name !== sprite.name);
  const unnamed = others.splice(MOST_SHARERS_NAMED).length;
  return [
    ["Size", `${w} × ${h}`],
    ["Trimmed to", cropW * cropH < w * h ? `${cropW} × ${cropH} at ${cropX}, ${cropY}` : ""],
    ["Position", positionOf(sprite)],
    ["Rotated", sprite.page !== null && sprite.rotation ? `${sprite.rotation}° clockwise` : ""],
    ["Pivot", sprite.pivot?.join(", ") ?? ""],
    ["Nine-slice", sprite.nineSlice?.join(", ") ?? ""],
    ...shapeFacts(sprite),
    ["GPU memory", sprite.page === null ? "" : byteSize(costOf(sprite) || costOf(sharers[0] ?? sprite))],
    ["After encoding", typeof sprite.psnr === "number" ? `${sprite.psnr.toFixed(1)} dB` : ""],
    ["Shared with", others.join("\n") + (unnamed ? `\nand ${unnamed} more` : "")],
  ].filter(([, text]) => text);
}
