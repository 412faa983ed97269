// A grid over a sheet, which cuts it and the other selected sheets into sprites.

import { element, nameLabel } from "../../export/preview/dom.js";
import { ACCENT, GUIDE } from "../../export/preview/paint.js";
import { onSelection } from "../../export/preview/selection.js";
import { refuse, save, sight } from "./actions.js";
import { shownArt } from "./art.js";
import { chosenSprites, currentSprite } from "./chosen.js";
import { hint, labelled, menu, numberBox, say, show } from "./controls.js";
import { axesOf, firstGrid, flawOf, spelt } from "./grid.js";
import { problemLine, problemsOfAtlas } from "./problems.js";
import { sheetImage } from "./server.js";
import { changeDetector, store, update } from "./store.js";

/** @import { Point, Rect } from "../../export/preview/atlas.js" */
/** @import { Drag } from "../../export/preview/surface.js" */
/** @import { Grid } from "./grid.js" */
/** @import { AtlasId, Sheet, Slicing } from "./protocol.js" */
/** @import { Handle, Stage } from "./stage.js" */
/** @import { Overlay } from "./store.js" */

const WAYS = [["whole", "Not sliced"], ["cell", "Cells of a size"], ["count", "Columns and rows"], ["islands", "Islands of pixels"]];
const PAIRS = /** @type {const} */ (["cell", "count", "margin", "spacing"]);

/** A change to the slicing of some sheets. Make it when the gesture or the typing starts. */
class SliceEdit {
  #seen = sight();
  #atlas = /** @type {AtlasId} */ (store.open);

  /** @param {string[]} paths @param {Point} size of the sheet that shows */
  constructor(paths, size) {
    this.paths = paths;
    this.size = size;
  }

  /** @param {Slicing | null} slice @returns {Overlay} */
  overlay(slice) {
    const sliced = (/** @type {Sheet} */ sheet) => (this.paths.includes(sheet.path) ? { ...sheet, slice } : sheet);
    return { atlas: this.#atlas, apply: (art) => ({ ...art, sheets: art.sheets.map(sliced) }) };
  }

  /** @param {Slicing | null} slice */
  save(slice) {
    const flaw = slice?.kind === "grid" ? flawOf(slice, this.size) : "";
    update({ drag: null });
    if (flaw) refuse(flaw);
    else save({ kind: "slice", atlas: this.#atlas, sheets: this.paths, value: spelt(slice) }, this.#seen, this.overlay(slice));
  }
}

export class SliceTool {
  label = "Slice";
  key = "s";
  /** The paths of the open sheets, starting with the one that shows. They stay open when their sprites become others. @type {string[]} */
  #paths = [];
  /** @type {{ id: string, image?: ImageBitmap, fault?: string } | undefined} */
  #picture;
  #hasSheetChanged = changeDetector();
  #name = element("div", "subject");
  #reach = hint("");
  #way = menu(WAYS, (way) => this.#begin().save(this.#slicingFor(way)));
  #boxes = { cell: this.#pair("cell", "1"), count: this.#pair("count", "1"), margin: this.#pair("margin", "0"), spacing: this.#pair("spacing", "0") };
  #order = menu([["rows", "Along the rows"], ["columns", "Down the columns"]], (order) => {
    if (this.#grid) this.#begin().save({ ...this.#grid, byColumns: order === "columns" });
  });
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
  panel = element("div", "tool", this.#name, this.#reach, labelled("Slice into", this.#way), this.#forGrids, this.#problems);

  /** @param {Stage} stage @param {() => void} onPicture */
  constructor(stage, onPicture) {
    this.stage = stage;
    this.onPicture = onPicture;
    onSelection(() => {
      const current = currentSprite();
      if (!current) return;
      const { sheets } = shownArt();
      this.open([current, ...chosenSprites()].flatMap(({ sheet }) => (sheet === null || !sheets[sheet].canBeSliced ? [] : sheets[sheet].path)));
    });
  }

  /** @param {string[]} paths */
  open(paths) {
    this.#paths = [...new Set(paths)];
  }

  reset() {
    this.open([]);
  }

  get #sheet() {
    return shownArt().sheets.find(({ path, canBeSliced }) => canBeSliced && path === this.#paths[0]);
  }

  get #grid() {
    const slice = this.#sheet?.slice;
    return slice?.kind === "grid" ? slice : undefined;
  }

  /** @returns {Point} */
  get #size() {
    return [this.#picture?.image?.width ?? 1, this.#picture?.image?.height ?? 1];
  }

  lack() {
    const sheet = this.#sheet;
    const current = currentSprite();
    const isUnfit = current && !shownArt().sheets[current.sheet ?? -1]?.canBeSliced;
    if (!sheet) return isUnfit ? "Only a still image can be sliced." : "Select the sheet in the list of sprites.";
    if (this.#hasSheetChanged(sheet.id, store.art)) this.#load(sheet.id);
    return this.#picture?.image ? "" : (this.#picture?.fault ?? "Loading…");
  }

  /** Fetches a sheet. Its old image stays meanwhile. @param {string} id */
  async #load(id) {
    const loading = { id, image: this.#picture?.id === id ? this.#picture.image : undefined };
    this.#picture = loading;
    const loaded = await sheetImage(id).then((image) => ({ id, image }), (fault) => ({ id, fault: String(fault.message) }));
    if (this.#picture !== loading) return;
    this.#picture = loaded;
    this.onPicture();
  }

  /** @returns {Rect} */
  bounds() {
    return [0, 0, ...this.#size];
  }

  refresh() {
    const sheet = /** @type {Sheet} */ (this.#sheet);
    const grid = this.#grid;
    this.#name.replaceChildren(nameLabel(sheet.path));
    say(this.#reach, this.#paths.length > 1 ? `A change is for all ${this.#paths.length} selected sheets.` : "");
    if (grid) this.#way.value = grid.cell ? "cell" : "count";
    else this.#way.value = sheet.slice ? "islands" : "whole";
    this.#forGrids.hidden = !grid;
    this.#cell.hidden = !grid?.cell;
    this.#count.hidden = Boolean(grid?.cell);
    for (const key of PAIRS) this.#boxes[key].forEach((box, axis) => show(box, grid?.[key]?.[axis] ?? 1));
    this.#order.value = grid?.byColumns ? "columns" : "rows";
    const problems = problemsOfAtlas(store.open).filter((problem) => this.#paths.includes(problem.sheet ?? ""));
    this.#problems.replaceChildren(...problems.map((problem) => problemLine(problem)));
  }

  #begin() {
    return new SliceEdit(this.#paths, this.#size);
  }

  /** The boxes for a pair of numbers of the grid. @param {typeof PAIRS[number]} key @param {string} min */
  #pair(key, min) {
    const begin = (/** @type {number} */ axis) => {
      const edit = this.#begin();
      const grid = /** @type {Grid} */ (this.#grid);
      return (/** @type {number} */ value) => edit.save({ ...grid, [key]: grid[key]?.map((old, at) => (at === axis ? Math.round(value) : old)) });
    };
    return [0, 1].map((axis) => numberBox(() => begin(axis), { min }));
  }

  /** @param {string} way @returns {Slicing | null} */
  #slicingFor(way) {
    if (way === "whole") return null;
    if (way === "islands") return { kind: "islands" };
    const grid = this.#grid ?? firstGrid(this.#size);
    const [across, down] = axesOf(grid, this.#size);
    if (way === "count") return { ...grid, cell: null, count: [across.count, down.count] };
    return { ...grid, cell: [Math.floor(across.size), Math.floor(down.size)], count: [null, null] };
  }

  /** @returns {Handle[]} */
  handles() {
    const grid = this.#grid;
    if (!grid) return [];
    const [across, down] = axesOf(grid, this.#size);
    return [{ rect: [across.start + across.size, down.start + down.size, 0, 0], cursor: "nwse-resize", grab: () => this.#dragCorner(grid) }];
  }

  /** @param {Grid} start @returns {Drag} */
  #dragCorner(start) {
    const edit = this.#begin();
    let grid = start;
    return {
      move: (to) => {
        const [w, h] = [0, 1].map((axis) => this.#snapped(to[axis] - start.margin[axis], axis, start));
        grid = { ...start, cell: [w, h], count: [null, null] };
        update({ drag: edit.overlay(grid) });
      },
      end: () => edit.save(grid),
    };
  }

  /** A size that fills the image, if one is near. @param {number} size @param {number} axis @param {Grid} grid */
  #snapped(size, axis, { margin, spacing }) {
    const room = this.#size[axis] - 2 * margin[axis] + spacing[axis];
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
    const [across, down] = axesOf(grid, this.#size);
    const [xs, ys] = [across, down].map(({ start, step, size, count }) =>
      Array.from({ length: 2 * Math.max(count, 1) }, (_, at) => start + Math.floor(at / 2) * step + (at % 2) * size));
    const w = xs[xs.length - 1] - xs[0];
    const h = ys[ys.length - 1] - ys[0];
    stage.lines([...xs.map((x) => /** @type {Rect} */ ([x, ys[0], 0, h])), ...ys.map((y) => /** @type {Rect} */ ([xs[0], y, w, 0]))], GUIDE);
    stage.knob([xs[1], ys[1]], ACCENT, 6);
    stage.caption(`${across.count} × ${down.count} cells of ${Number(across.size.toFixed(1))} × ${Number(down.size.toFixed(1))} pixels`, [0, 0]);
  }
}
