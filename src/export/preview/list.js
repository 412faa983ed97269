// A scrolling grid that has elements only for the items in sight, so that its length costs nothing.

import { arrowOf, clamp, element } from "./dom.js";

/** The padding and the scroll bar beside the cells. */
const SCROLL_BAR_ROOM = 20;

/**
 * It is one stop of the Tab key, and the arrows move a cursor inside it.
 * @template Item
 */
export class LongList {
  /** @type {Item[]} */
  items = [];
  /** The cells in sight, by the index of their item. @type {Map<number, HTMLElement>} */
  #cells = new Map();
  #content = element("div", "");
  /** Before the first key, it is above the first item. */
  #cursor = -1;
  #width = 0;
  /** The top of each row, and then the bottom of the last. */
  #tops = [0];

  /**
   * @param {HTMLElement} scroller
   * @param {{ columns: number, rowHeight: number }} grid with the least height of a row
   * @param {{ makeCell: (item: Item) => HTMLElement, isSelected: (item: Item) => boolean,
   *   choose: (at: number, event: MouseEvent | KeyboardEvent) => void,
   *   layOut?: () => void, extraHeight?: (item: Item) => number }} owner `layOut` may fit `grid` to a new width
   */
  constructor(scroller, grid, owner) {
    this.scroller = scroller;
    this.grid = grid;
    this.owner = owner;
    Object.assign(scroller, { tabIndex: 0, role: "listbox", ariaMultiSelectable: "true" });
    scroller.append(this.#content);
    scroller.addEventListener("scroll", () => this.#update());
    scroller.addEventListener("keydown", (event) => this.#press(event));
    // A cell that had the focus would take it along when it scrolls out of sight.
    this.#content.addEventListener("mousedown", (event) => {
      event.preventDefault();
      scroller.focus({ preventScroll: true });
    });
    new ResizeObserver(() => (this.#width === scroller.offsetWidth ? this.#update() : this.show(this.items, true))).observe(scroller);
  }

  get cellWidth() {
    return Math.floor((this.#width - SCROLL_BAR_ROOM) / this.grid.columns);
  }

  /** @param {Item[]} items @param {boolean} keepsPlace */
  show(items, keepsPlace) {
    this.items = items;
    this.#width = this.scroller.offsetWidth;
    this.owner.layOut?.();
    this.#measureRows();
    this.#cells.clear();
    this.#content.replaceChildren();
    this.#content.style.height = `${this.#tops.at(-1)}px`;
    if (!keepsPlace) [this.scroller.scrollTop, this.#cursor] = [0, -1];
    this.#update();
  }

  /** Makes the cells anew. */
  redraw() {
    this.show(this.items, true);
  }

  /** @param {number} at */
  cellAt(at) {
    return this.#cells.get(at);
  }

  /** @param {number} at */
  moveTo(at) {
    const { scroller, grid } = this;
    const row = Math.floor(at / grid.columns);
    this.#cursor = at;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, this.#tops[row + 1] - scroller.clientHeight), this.#tops[row]);
    this.#update();
  }

  /** Shows which items are selected. */
  mark() {
    for (const [at, cell] of this.#cells) {
      cell.ariaSelected = String(this.owner.isSelected(this.items[at]));
      cell.classList.toggle("cursor", at === Math.max(this.#cursor, 0));
    }
    this.scroller.setAttribute("aria-activedescendant", this.#cells.get(this.#cursor)?.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { columns, rowHeight } = this.grid;
    const screenful = Math.max(1, Math.floor(this.scroller.clientHeight / rowHeight)) * columns;
    const [across, down] = arrowOf(event) ?? [NaN, NaN];
    /** @type {Record<string, number>} */
    const steps = { PageUp: -screenful, PageDown: screenful, Home: -Infinity, End: Infinity, Enter: 0, " ": 0 };
    const step = steps[event.key] ?? (this.#cursor < 0 ? 0 * down : across + down * columns);
    if (Number.isNaN(step) || event.altKey || this.items.length === 0) return;
    event.preventDefault();
    this.moveTo(clamp(this.#cursor + step, 0, this.items.length - 1));
    this.owner.choose(this.#cursor, event);
  }

  #measureRows() {
    const { columns, rowHeight } = this.grid;
    const tops = [0];
    for (let first = 0; first < this.items.length; first += columns) {
      let extra = 0;
      for (const item of this.items.slice(first, first + columns)) extra = Math.max(extra, this.owner.extraHeight?.(item) ?? 0);
      tops.push(tops[tops.length - 1] + rowHeight + extra);
    }
    this.#tops = tops;
  }

  /** The row at a height, or the number of rows if that is below them. @param {number} y */
  #rowAt(y) {
    const next = this.#tops.findIndex((top) => top > y);
    return next < 0 ? this.#tops.length - 1 : Math.max(next - 1, 0);
  }

  #update() {
    const { columns } = this.grid;
    const { scrollTop, clientHeight, id } = this.scroller;
    const first = this.#rowAt(scrollTop) * columns;
    const end = Math.min(this.items.length, (this.#rowAt(scrollTop + clientHeight) + 2) * columns);
    for (const [at, cell] of this.#cells) {
      if (at >= first && at < end) continue;
      cell.remove();
      this.#cells.delete(at);
    }
    for (let at = end - 1; at >= first; at--) {
      if (this.#cells.has(at)) continue;
      const cell = Object.assign(this.owner.makeCell(this.items[at]), { id: `${id}-${at}`, tabIndex: -1, role: "option" });
      const row = Math.floor(at / columns);
      Object.assign(cell.style, {
        top: `${this.#tops[row]}px`,
        left: `${((at % columns) * 100) / columns}%`,
        width: `${100 / columns}%`,
        height: `${this.#tops[row + 1] - this.#tops[row]}px`,
      });
      cell.addEventListener("click", (event) => {
        this.moveTo(at);
        this.owner.choose(at, event);
      });
      this.#content.insertBefore(cell, this.#cells.get(at + 1) ?? null);
      this.#cells.set(at, cell);
    }
    this.mark();
  }
}
