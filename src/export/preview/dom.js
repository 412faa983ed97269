// Building the page's elements. Text only ever becomes a text node, never markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the preview has no ${type.name} #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A name on one line, cut short if it must be. @param {string} name */
export function nameLabel(name) {
  return element("div", "name", element("bdi", "", name));
}

/** @param {number} share from 0 to 1 */
export function bar(share) {
  const made = element("div", "bar");
  made.style.setProperty("--share", percent(share));
  return made;
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
  return `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`;
}

/** In the units of the command's summary. @param {number} bytes */
export function byteSize(bytes) {
  if (bytes < 1e3) return `${bytes} bytes`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {unknown[]} shown @param {unknown[]} all */
export function shownOf(shown, all) {
  const total = all.length.toLocaleString("en");
  return shown.length === all.length ? total : `${shown.length.toLocaleString("en")} of ${total}`;
}

/**
 * A scrolling grid that has elements only for the items in sight, so that its length costs nothing.
 * @template Item
 */
export class LongList {
  /** @type {Item[]} */
  #items = [];
  /** The cells in sight, by the index of their item. @type {Map<number, HTMLElement>} */
  #cells = new Map();
  #content = element("div", "");

  /**
   * @param {HTMLElement} scroller
   * @param {{ columns: number, rowHeight: number }} grid
   * @param {(item: Item) => HTMLElement} makeCell
   */
  constructor(scroller, grid, makeCell) {
    this.scroller = scroller;
    this.grid = grid;
    this.makeCell = makeCell;
    scroller.append(this.#content);
    scroller.addEventListener("scroll", () => this.#update());
    new ResizeObserver(() => this.#update()).observe(scroller);
  }

  /** @param {Item[]} items */
  show(items) {
    this.#items = items;
    this.#cells.clear();
    this.#content.replaceChildren();
    this.#content.style.height = `${Math.ceil(items.length / this.grid.columns) * this.grid.rowHeight}px`;
    this.scroller.scrollTop = 0;
    this.#update();
  }

  #update() {
    const { columns, rowHeight } = this.grid;
    const { scrollTop, clientHeight } = this.scroller;
    // A spare row at each end gives the Tab key somewhere to go.
    const first = Math.max(0, Math.floor(scrollTop / rowHeight) - 1) * columns;
    const end = Math.min(this.#items.length, (Math.ceil((scrollTop + clientHeight) / rowHeight) + 1) * columns);
    for (const [at, cell] of this.#cells) {
      if (at >= first && at < end) continue;
      cell.remove();
      this.#cells.delete(at);
    }
    for (let at = end - 1; at >= first; at--) {
      if (this.#cells.has(at)) continue;
      const cell = this.makeCell(this.#items[at]);
      Object.assign(cell.style, {
        top: `${Math.floor(at / columns) * rowHeight}px`,
        left: `${((at % columns) * 100) / columns}%`,
        width: `${100 / columns}%`,
        height: `${rowHeight}px`,
      });
      this.#content.insertBefore(cell, this.#cells.get(at + 1) ?? null);
      this.#cells.set(at, cell);
    }
  }
}
