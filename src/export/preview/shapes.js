// A sprite's pieces, mesh and hit area, and what they save.

import { atlas, cropOf } from "./atlas.js";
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

/** A share of 0.6 as "40.0% less", and one of 1.5 as "50.0% more". @param {number} share @param {string} less */
function difference(share, less) {
  return `${percent(Math.abs(1 - share))} ${share > 1 ? "more" : less}`;
}

/** The rows of a sprite's card, with no text for the shapes that it lacks. @param {Sprite} sprite */
export function shapeFacts(sprite) {
  const { pieces, sharedPieces, storedPixels, mesh, hitArea } = sprite;
  const [, , w, h] = cropOf(sprite);
  const compared = (/** @type {number} */ area) => `${difference(Math.abs(area) / (w * h), "less")} than its rectangle`;
  return [
    ["Pieces", pieces.length > 0 && storedPixels ? `${pieces.length}, ${compared(storedPixels)}` : ""],
    ["Shared pieces", sharedPieces ? `${sharedPieces} of ${pieces.length || 1}` : ""],
    ["Mesh", mesh ? `${mesh.vertices.length} vertices, ${compared(sumOf(trianglesOf(sprite), areaOf))}` : ""],
    ["Hit area", hitArea ? `${counted(hitArea.convex.length, "convex part")}, ${compared(sumOf(hitArea.outlines, areaOf))}` : ""],
  ];
}

/** What the shapes of the whole atlas save, for those that it has. */
export function shapeSavings() {
  const savings = [];
  if (atlas.piecesShare) savings.push(`pieces store ${difference(atlas.piecesShare, "fewer")} pixels`);
  if (atlas.meshShare) savings.push(`meshes draw ${difference(atlas.meshShare, "fewer")} pixels`);
  return savings;
}
