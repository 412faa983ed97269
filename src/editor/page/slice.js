// A grid over a sheet, which cuts it into sprites.

import { counted, element, nameLabel } from "../../export/preview/dom.js";
import { ACCENT, GUIDE } from "../../export/preview/paint.js";
import { onSelection } from "../../export/preview/selection.js";
import { hint, labelled, menu, numberBox, show } from "./controls.js";
import { link, request } from "./link.js";
import { problemLine } from "./problems.js";
import { artOf, currentSprite, project, save } from "./project.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Grid, Sheet } from "./project.js" */
/** @import { Handle, Stage } from "./stage.js" */

const WAYS = [["whole", "Not sliced"], ["cell", "Cells of a size"], ["count", "Columns and rows"], ["islands", "Islands of pixels"]];
/** The most cells of a grid. A slip of the hand should not start a build of a million sprites. */
const MOST_CELLS = 20000;

export class SliceTool {
  label = "Slice";
  key = "s";
  /** The image that is being sliced. It stays open when its one sprite has become many. @type {Sheet | undefined} */
  #sheet;
  /** @type {{ build: string, image?: ImageBitmap, fault?: string } | undefined} */
  #picture;
  /** Whether the grid is one that the file does not have. */
  #isDraft = false;
  #name = element("div", "subject");
  #way = menu(WAYS, (way) => this.#commit(this.#sliceOf(way)));
  #boxes = { cell: this.#pair("cell", "1"), count: this.#pair("count", "1"), margin: this.#pair("margin", "0"), spacing: this.#pair("spacing", "0") };
  #order = menu([["rows", "Along the rows"], ["columns", "Down the columns"]], (order) => this.#change({ byColumns: order === "columns" }));
  #cell = element("div", "pairs", labelled("Width", this.#boxes.cell[0]), labelled("Height", this.#boxes.cell[1]));
  #count = element("div", "pairs", labelled("Columns", this.#boxes.count[0]), labelled("Rows", this.#boxes.count[1]));
  #forGrids = element(
    "div",
    "stack",
    this.#cell,
    this.#count,
    element("div", "pairs", labelled("Margin X", this.#boxes.margin[0]), labelled("Margin Y", this.#boxes.margin[1])),
    element("div", "pairs", labelled("Gap X", this.#boxes.spacing[0]), labelled("Gap Y", this.#boxes.spacing[1])),
    labelled("Numbered", this.#order),
    hint("Drag the corner of the first cell to size all of them."),
  );
  #problems = element("div", "");
  panel = element("div", "tool", this.#name, labelled("Slice into", this.#way), this.#forGrids, this.#problems);

  /** @param {Stage} stage @param {() => void} onPicture */
  constructor(stage, onPicture) {
    this.stage = stage;
    this.onPicture = onPicture;
    onSelection(() => {
      const sprite = currentSprite();
      this.open(project.sheets[(sprite && artOf(sprite).sheet) ?? -1]);
    });
  }

  /** @param {Sheet | undefined} sheet */
  open(sheet) {
    if (sheet?.id !== this.#sheet?.id) [this.#sheet, this.#picture, this.#isDraft] = [sheet && { ...sheet }, undefined, false];
  }

  lack() {
    if (!this.#sheet) return currentSprite() ? "Only a still image can be sliced." : "Select the sheet in the list of sprites.";
    const build = project.open?.id ?? "";
    const { id } = this.#sheet;
    if (this.#picture?.build !== build) this.#load(id, (this.#picture = { build, image: this.#picture?.image }));
    return this.#picture.image ? "" : (this.#picture.fault ?? "Loading…");
  }

  /** @param {string} id @param {{ build: string, image?: ImageBitmap, fault?: string }} picture */
  async #load(id, picture) {
    try {
      picture.image = await createImageBitmap(await (await request(`sheet/${id}`)).blob());
    } catch (fault) {
      picture.fault = fault instanceof Error ? fault.message : "";
    }
    this.onPicture();
  }

  /** @returns {Rect} */
  bounds() {
    return [0, 0, this.#picture?.image?.width ?? 1, this.#picture?.image?.height ?? 1];
  }

  get #grid() {
    return typeof this.#sheet?.slice === "object" ? this.#sheet.slice : null;
  }

  /** The cells across and down, as the program lays them out. A count that does not divide gives a fraction. @param {Grid} grid */
  #axes({ cell, count, margin, spacing }) {
    return [0, 1].map((axis) => {
      const side = this.bounds()[axis + 2];
      const start = margin[axis];
      const gap = spacing[axis];
      const given = count[axis];
      const size = cell?.[axis] ?? (side - 2 * start - ((given ?? 1) - 1) * gap) / (given ?? 1);
      return { size, start, step: size + gap, count: given ?? (cell ? Math.floor((side + gap - start) / (size + gap)) : 1) };
    });
  }

  /** Why the file should not get this grid. @param {Grid} grid */
  #flaw(grid) {
    const [across, down] = this.#axes(grid);
    if ([across, down].some(({ size, count }) => size < 1 || count < 1)) return "The cells do not fit the image.";
    if (!Number.isInteger(across.size) || !Number.isInteger(down.size)) return "The image does not divide into so many equal cells.";
    return across.count * down.count > MOST_CELLS ? `That would make more than ${counted(MOST_CELLS, "sprite")}.` : "";
  }

  refresh() {
    const sheet = /** @type {Sheet} */ (this.#sheet);
    const errors = (link.state?.problems ?? []).filter((problem) => problem.sheet?.id === sheet.id);
    const built = project.sheets.find(({ id }) => id === sheet.id);
    // After an error the atlas is an older one, and says nothing of the grid that caused it.
    if (built && !this.#isDraft && link.pending === 0 && errors.length === 0) sheet.slice = built.slice;
    const grid = this.#grid;
    this.#name.replaceChildren(nameLabel(sheet.path));
    this.#way.value = grid ? (grid.cell ? "cell" : "count") : String(sheet.slice ?? "whole");
    [this.#forGrids.hidden, this.#cell.hidden, this.#count.hidden] = [!grid, !grid?.cell, Boolean(grid?.cell)];
    for (const key of /** @type {const} */ (["cell", "count", "margin", "spacing"])) {
      this.#boxes[key].forEach((box, axis) => show(box, grid?.[key]?.[axis] ?? 1));
    }
    this.#order.value = grid?.byColumns ? "columns" : "rows";
    const flaw = grid && this.#flaw(grid);
    this.#problems.replaceChildren(...(flaw ? [{ isError: true, text: `Not saved. ${flaw}` }] : errors).map((one) => problemLine(one)));
  }

  /** @param {"cell" | "count" | "margin" | "spacing"} key @param {string} min */
  #pair(key, min) {
    const take = (/** @type {number} */ axis, /** @type {number} */ value) =>
      this.#change({ [key]: this.#grid?.[key]?.map((old, at) => (at === axis ? Math.round(value) : old)) });
    return [0, 1].map((axis) => numberBox((value) => take(axis, value), { min }));
  }

  /** @param {Partial<Grid>} keys */
  #change(keys) {
    if (this.#grid) this.#commit({ ...this.#grid, ...keys });
  }

  /** The first grid has the largest square cells that fill the image, or else is one cell. @param {string} way @returns {Sheet["slice"]} */
  #sliceOf(way) {
    if (way === "whole" || way === "islands") return way === "islands" ? way : null;
    const [, , w, h] = this.bounds();
    let side = w;
    let rest = h;
    while (rest) [side, rest] = [rest, side % rest];
    /** @type {Grid} */
    const grid = this.#grid ?? { cell: side >= 8 ? [side, side] : [w, h], count: [null, null], margin: [0, 0], spacing: [0, 0], byColumns: false };
    const [across, down] = this.#axes(grid);
    if (way === "count") return { ...grid, cell: null, count: [across.count, down.count] };
    return { ...grid, cell: [Math.floor(across.size), Math.floor(down.size)], count: [null, null] };
  }

  /** @param {Sheet["slice"]} slice */
  #commit(slice) {
    const sheet = /** @type {Sheet} */ (this.#sheet);
    const built = project.sheets.find(({ id }) => id === sheet.id);
    sheet.slice = slice;
    this.#isDraft = Boolean(this.#grid && this.#flaw(this.#grid));
    if (built && !this.#isDraft) built.slice = slice;
    if (!this.#isDraft) save({ kind: "slice", sheet: sheet.id, value: this.#grid ? spelt(this.#grid) : slice });
    this.refresh();
    this.stage.repaint();
  }

  /** @returns {Handle[]} */
  handles() {
    const grid = this.#grid;
    const sheet = this.#sheet;
    if (!grid || !sheet) return [];
    const [across, down] = this.#axes(grid);
    const move = (/** @type {Point} */ to) => {
      const [w, h] = [0, 1].map((axis) => this.#snapped(to[axis] - grid.margin[axis], axis, grid));
      [sheet.slice, this.#isDraft] = [{ ...grid, cell: [w, h], count: [null, null] }, true];
    };
    return [{ rect: [across.start + across.size, down.start + down.size, 0, 0], cursor: "nwse-resize", grab: () => ({ move, end: () => this.#commit(sheet.slice) }) }];
  }

  /** A size that fills the image, if one is near. @param {number} size @param {number} axis @param {Grid} grid */
  #snapped(size, axis, { margin, spacing }) {
    const room = this.bounds()[axis + 2] - 2 * margin[axis] + spacing[axis];
    const filling = room / Math.max(1, Math.round(room / (Math.max(size, 1) + spacing[axis]))) - spacing[axis];
    return Number.isInteger(filling) && Math.abs(filling - size) <= this.stage.reach ? filling : Math.max(1, Math.round(size));
  }

  /** @param {Stage} stage */
  paint(stage) {
    const bounds = this.bounds();
    const grid = this.#grid;
    const image = this.#picture?.image;
    stage.backdrop(bounds);
    if (image) stage.draw(image, bounds, bounds);
    if (!grid) return stage.caption(`${bounds[2]} × ${bounds[3]} pixels`, [0, 0]);
    const [across, down] = this.#axes(grid);
    const [xs, ys] = [across, down].map(({ start, step, size, count }) =>
      Array.from({ length: 2 * Math.max(count, 1) }, (_, at) => start + Math.floor(at / 2) * step + (at % 2) * size));
    const w = xs[xs.length - 1] - xs[0];
    const h = ys[ys.length - 1] - ys[0];
    stage.lines([...xs.map((x) => /** @type {Rect} */ ([x, ys[0], 0, h])), ...ys.map((y) => /** @type {Rect} */ ([xs[0], y, w, 0]))], GUIDE);
    stage.knob([xs[1], ys[1]], ACCENT, 6);
    stage.caption(`${across.count} × ${down.count} cells of ${Number(across.size.toFixed(1))} × ${Number(down.size.toFixed(1))} pixels`, [0, 0]);
  }
}

/** The shortest value of `slice` that gives this grid. @param {Grid} grid */
function spelt({ cell, count: [columns, rows], margin, spacing, byColumns }) {
  const size = (/** @type {Point} */ [w, h]) => (w === h ? w || null : `${w}x${h}`);
  const keys = { cell: cell?.join("x"), columns, rows, margin: size(margin), spacing: size(spacing), order: byColumns ? "columns" : null };
  const set = Object.entries(keys).filter(([, value]) => value !== null && value !== undefined);
  return cell && set.length === 1 ? cell.join("x") : Object.fromEntries(set);
}
