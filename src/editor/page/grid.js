// The arithmetic of a grid that cuts a sheet into cells.

import { counted } from "../../export/preview/dom.js";

/** @import { Point } from "../../export/preview/atlas.js" */
/** @import { JsonValue, Slicing } from "./protocol.js" */

/** @typedef {Extract<Slicing, { kind: "grid" }>} Grid */

/** The most cells of a grid. A slip of the hand should not start a build of a million sprites. */
const MOST_CELLS = 20000;

/** The cells across and down, as the program lays them out. A count that does not divide gives a fraction. @param {Grid} grid @param {Point} image its size */
export function axesOf({ cell, count, margin, spacing }, image) {
  return image.map((side, axis) => {
    const start = margin[axis];
    const gap = spacing[axis];
    const given = count[axis];
    const size = cell?.[axis] ?? (side - 2 * start - ((given ?? 1) - 1) * gap) / (given ?? 1);
    return { size, start, step: size + gap, count: given ?? (cell ? Math.floor((side + gap - start) / (size + gap)) : 1) };
  });
}

/** Why an image should not get a grid, or "" if it may. @param {Grid} grid @param {Point} image */
export function flawOf(grid, image) {
  const [across, down] = axesOf(grid, image);
  if ([across, down].some(({ size, count }) => size < 1 || count < 1)) return "the cells do not fit the image";
  if (!Number.isInteger(across.size) || !Number.isInteger(down.size)) {
    return `the image does not divide into ${across.count} × ${down.count} equal cells; try cells of a size`;
  }
  return across.count * down.count > MOST_CELLS ? `that would make more than ${counted(MOST_CELLS, "sprite")}` : "";
}

/** The grid with the largest square cells that fill an image, or else with one cell. @param {Point} image @returns {Grid} */
export function firstGrid([w, h]) {
  let side = w;
  let rest = h;
  while (rest) [side, rest] = [rest, side % rest];
  return { kind: "grid", cell: side >= 8 ? [side, side] : [w, h], count: [null, null], margin: [0, 0], spacing: [0, 0], byColumns: false };
}

/** The shortest value of the key `slice` that says this. @param {Slicing | null} slicing @returns {JsonValue} */
export function spelt(slicing) {
  if (slicing?.kind !== "grid") return slicing?.kind ?? null;
  const { cell, count, margin, spacing, byColumns } = slicing;
  const size = (/** @type {Point} */ [w, h]) => (w === h ? w || null : `${w}x${h}`);
  const order = byColumns ? "columns" : null;
  const keys = { cell: cell?.join("x") ?? null, columns: count[0], rows: count[1], margin: size(margin), spacing: size(spacing), order };
  const set = Object.entries(keys).filter(([, value]) => value !== null);
  return cell && set.length === 1 ? keys.cell : Object.fromEntries(set);
}
