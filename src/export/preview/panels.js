// Puts the panels together and connects the controls.

import { AnimationList } from "./animations.js";
import { atlas, framesOf, nameFilter, sharersOf } from "./atlas.js";
import { hideDetails } from "./details.js";
import { byId, counted, isTyping } from "./dom.js";
import { chooseVersion } from "./paint.js";
import { PageList } from "./pages.js";
import { select } from "./selection.js";
import { shapeSavings } from "./shapes.js";
import { SpriteList } from "./sprites.js";
import { Viewer } from "./viewer.js";

/** @import { Surface } from "./surface.js" */

/** What the address remembers through a reload. */
export const remembered = new URLSearchParams(location.hash.slice(1));

/** @param {string} key @param {string} value */
export function remember(key, value) {
  if (value) remembered.set(key, value);
  else remembered.delete(key);
  history.replaceState(null, "", location.href.split("#")[0] + (remembered.size > 0 ? `#${remembered}` : ""));
}

export class Panels {
  #search = byId("search", HTMLInputElement);
  #versions = byId("version", HTMLSelectElement);
  /** @type {PageList} */
  pageList = new PageList((page) => this.viewer.showPage(page));
  /** @type {Viewer} */
  viewer = new Viewer({
    onPageChange: (page) => this.pageList.markCurrent(page),
    onPick: (sprite) => this.spriteList.goTo(sprite),
  });
  /** @type {SpriteList} */
  spriteList = new SpriteList(this.viewer);
  animationList = new AnimationList(this.viewer);
  /** The one that shows. @type {Surface} */
  surface = this.viewer;

  constructor() {
    this.#search.value = remembered.get("search") ?? "";
    this.#connectSearch();
    this.#connectToolbar();
  }

  /** Shows the atlas that has been set. @param {boolean} keepsPlace whether it is a new build of the last one */
  show(keepsPlace) {
    showSummary();
    this.#offerVersions();
    this.pageList.refresh();
    if (keepsPlace) this.viewer.refresh();
    else this.viewer.showPage(0);
    this.applySearch(keepsPlace);
  }

  /** @param {boolean} keepsPlace */
  applySearch(keepsPlace) {
    if (atlas.pages.length === 0) return;
    const isMatch = nameFilter(this.#search.value);
    const matches = atlas.sprites.filter(isMatch);
    for (const panel of [this.viewer, this.pageList, this.spriteList]) panel.showMatches(matches, keepsPlace);
    this.animationList.showMatches(atlas.animations.filter((one) => isMatch(one) || framesOf(one).some(isMatch)), keepsPlace);
  }

  #offerVersions() {
    const lossyFiles = atlas.pages.flatMap(({ files }) => files).filter(({ psnr }) => psnr !== null);
    const lossy = [...new Set(lossyFiles.map(({ format }) => format))];
    const version = lossy.includes(this.#versions.value) ? this.#versions.value : "exact";
    this.#versions.replaceChildren(new Option("Exact", "exact"), ...lossy.map((format) => new Option(`As ${format.toUpperCase()}`, format)));
    Object.assign(this.#versions, { value: version, hidden: lossy.length === 0 });
    chooseVersion(version);
  }

  #connectSearch() {
    const search = this.#search;
    search.addEventListener("input", () => {
      remember("search", search.value);
      this.applySearch(false);
    });
    this.spriteList.order.addEventListener("change", () => this.applySearch(false));
    search.addEventListener("keydown", (event) => {
      if (!["Enter", "Escape", "ArrowDown"].includes(event.key)) return;
      // Escape would empty the box.
      event.preventDefault();
      if (event.key === "Escape") return this.surface.canvas.focus();
      const found = this.#bestMatch();
      if (!found) return;
      select([found]);
      this.viewer.reveal(found);
      this.spriteList.goTo(found);
      this.spriteList.list.scroller.focus();
    });
  }

  /** The sprite of that very name, and else the top row. */
  #bestMatch() {
    const [query, rows] = [this.#search.value.trim().normalize(), this.spriteList.list.items];
    const isNamed = (/** @type {string} */ name) => [name, name.replace(/\.\w+$/, "")].includes(query.toLowerCase());
    return rows.find(({ name }) => name === query) ?? rows.find(({ name }) => isNamed(name.toLowerCase())) ?? rows.at(0);
  }

  #connectToolbar() {
    const zoomControls = [
      { id: "zoom-in", keys: ["+", "="], act: () => this.surface.stepZoom(1) },
      { id: "zoom-out", keys: ["-"], act: () => this.surface.stepZoom(-1) },
      { id: "zoom-reset", keys: ["1"], act: () => this.surface.zoomTo(1) },
      { id: "zoom-fit", keys: ["0"], act: () => this.surface.fit() },
    ];
    for (const { id, act } of zoomControls) byId(id, HTMLElement).addEventListener("click", act);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") hideDetails();
      if (isTyping(event) || event.defaultPrevented) return;
      const isForSurface = event.target === document.body || event.target === this.surface.canvas;
      if (isForSurface && this.surface.press(event)) return event.preventDefault();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      zoomControls.find(({ keys }) => keys.includes(event.key))?.act();
      if (event.key === "/") {
        event.preventDefault();
        this.#search.focus();
        this.#search.select();
      }
    });
    const backdrop = byId("backdrop", HTMLSelectElement);
    backdrop.addEventListener("change", () => {
      document.body.dataset.backdrop = backdrop.value;
      this.surface.repaint();
    });
    this.#versions.addEventListener("change", () => {
      chooseVersion(this.#versions.value);
      this.viewer.loadPixels();
    });
  }
}

function showSummary() {
  const duplicates = atlas.sprites.filter((sprite) => sharersOf(sprite)[0] !== sprite).length;
  const [{ format, premultiplied }] = atlas.pages;
  const summary = byId("summary", HTMLElement);
  byId("title", HTMLElement).textContent = atlas.name;
  summary.textContent = summary.title = [
    counted(atlas.sprites.length, "sprite"),
    counted(duplicates, "duplicate"),
    counted(atlas.animations.length, "animation"),
    counted(atlas.pages.length, "page"),
    premultiplied ? `${format}, premultiplied` : format,
    ...shapeSavings(),
  ].join(" · ");
}
