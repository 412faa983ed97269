// A sprite's pieces, mesh and hit area, and what they save.

import { atlas, rectsOf } from "./atlas.js";
import { counted, percent } from "./dom.js";

/** @import { Point, Sprite } from "./atlas.js" */

/** @param {Point[]} polygon */
function areaOf(polygon) {
  const swept = polygon.map(([x, y], at) => {
    const [nextX, nextY] = polygon[(at + 1) % polygon.length];
    return x * nextY - nextX * y;
  });
  return sumOf(swept, (double) => double / 2);
}

/** @template T @param {T[]} items @param {(item: T) => number} measure */
function sumOf(items, measure) {
  return items.reduce((sum, item) => sum + measure(item), 0);
}

/** On the untrimmed image. @param {Sprite} sprite */
export function trianglesOf({ mesh }) {
  return mesh?.triangles.map((corners) => corners.map((at) => mesh.vertices[at])) ?? [];
}

/** Where a point of the untrimmed image lies on the page, for a sprite that is whole. @param {Sprite} sprite @param {Point} point @returns {Point} */
export function onPage({ rect: [left, top], crop: [cropX, cropY, w, h], rotation }, point) {
  const [x, y] = [point[0] - cropX, point[1] - cropY];
  if (rotation === 90) return [left + h - y, top + x];
  return rotation === 270 ? [left + y, top + w - x] : [left + x, top + y];
}

/** @param {Sprite} sprite */
const cropArea = ({ crop }) => crop[2] * crop[3];
/** @param {Sprite} sprite */
const storedArea = (sprite) => sumOf(rectsOf(sprite), ([, , w, h]) => w * h);
/** @param {Sprite} sprite */
const drawnArea = (sprite) => sumOf(trianglesOf(sprite), areaOf);

/** The rows of a sprite's card, with no text for the shapes that it lacks. @param {Sprite} sprite */
export function shapeFacts(sprite) {
  const { pieces, mesh, hitArea } = sprite;
  const less = (/** @type {number} */ area) => `${percent(1 - area / cropArea(sprite))} less than its rectangle`;
  return [
    ["Pieces", pieces.length > 0 ? `${pieces.length}, ${less(storedArea(sprite))}` : ""],
    ["Mesh", mesh ? `${mesh.vertices.length} vertices, ${less(drawnArea(sprite))}` : ""],
    ["Hit area", hitArea ? `${counted(hitArea.convex.length, "convex part")}, ${less(sumOf(hitArea.outlines, areaOf))}` : ""],
  ];
}

/** What the shapes of the whole atlas save, for those that it has. */
export function shapeSavings() {
  const { sprites } = atlas;
  const savings = [];
  if (sprites.some(({ pieces }) => pieces.length > 0)) {
    // What is shared counts once: whole, equal sprites; and in pieces, equal pieces.
    const wholes = new Map(sprites.map((sprite) => [`${sprite.page} ${rectsOf(sprite)}`, cropArea(sprite)]));
    const parts = new Map(sprites.flatMap((sprite) => rectsOf(sprite).map((rect) => [`${sprite.page} ${rect}`, rect[2] * rect[3]])));
    savings.push(`pieces store ${percent(1 - sumOf([...parts.values()], Number) / sumOf([...wholes.values()], Number))} fewer pixels`);
  }
  const meshed = sprites.filter(({ mesh }) => mesh);
  if (meshed.length > 0) savings.push(`meshes draw ${percent(1 - sumOf(meshed, drawnArea) / sumOf(meshed, cropArea))} fewer pixels`);
  return savings;
}
