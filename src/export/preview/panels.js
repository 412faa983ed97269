// Puts the panels together and connects the controls.

import { AnimationList } from "./animations.js";
import { atlas, costOf, folded, framesOf, gpuBytes, mapKinds, nameFilter, storageOfAtlas } from "./atlas.js";
import { hideDetails } from "./details.js";
import { byId, byteSize, counted, isTyping, percent } from "./dom.js";
import { DIFFERENCE, chooseVersion, onVersion } from "./paint.js";
import { PageList } from "./pages.js";
import { select } from "./selection.js";
import { shapeSavings } from "./shapes.js";
import { SpriteList } from "./sprites.js";
import { Viewer } from "./viewer.js";

/** @import { Sprite } from "./atlas.js" */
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
  #maps = byId("map", HTMLSelectElement);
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
    onVersion(() => {
      this.viewer.loadPixels();
      for (const { list } of [this.spriteList, this.animationList]) list.redraw();
    });
  }

  /** Shows the atlas that has been set. @param {boolean} keepsPlace whether it is a new build of the last one */
  show(keepsPlace) {
    showSummary();
    this.pageList.refresh();
    if (keepsPlace) this.viewer.refresh();
    else this.viewer.showPage(0);
    this.applySearch(keepsPlace);
    this.#offerVersions();
  }

  /** @param {boolean} keepsPlace */
  applySearch(keepsPlace) {
    const isMatch = nameFilter(this.#search.value);
    const matches = atlas.sprites.filter(isMatch);
    showFound(matches);
    for (const panel of [this.viewer, this.pageList, this.spriteList]) panel.showMatches(matches, keepsPlace);
    this.animationList.showMatches(atlas.animations.filter((one) => isMatch(one) || framesOf(one).some(isMatch)), keepsPlace);
  }

  /** Goes to a sprite on its page and in the list. @param {Sprite} sprite */
  reveal(sprite) {
    this.viewer.reveal(sprite);
    this.spriteList.goTo(sprite);
  }

  /** Turns from a map or a lossy file back to the exact colour. */
  showExactColour() {
    this.#maps.value = "";
    this.#versions.value = "exact";
    this.#offerVersions();
  }

  /** Offers the colour and each map, and the lossy files of the one that is chosen. */
  #offerVersions() {
    offer(this.#maps, [["", "Colour"], ...mapKinds().map((kind) => [kind, `Map: ${kind}`])]);
    const kind = this.#maps.value;
    const files = atlas.pages.flatMap((page) => page.files).filter(({ map }) => (map ?? "") === kind);
    const lossy = new Set(files.filter(({ psnr }) => psnr !== null).map(({ format }) => format));
    const looksOf = (/** @type {string} */ format) => [[format, `As ${format.toUpperCase()}`], [format + DIFFERENCE, `Loss in ${format.toUpperCase()}`]];
    offer(this.#versions, [["exact", "Exact"], ...[...lossy].flatMap(looksOf)]);
    chooseVersion(kind ? `${kind}~${this.#versions.value}` : this.#versions.value);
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
      this.reveal(found);
      this.spriteList.list.scroller.focus();
    });
  }

  /** The sprite of that very name, and else the top row. */
  #bestMatch() {
    const query = this.#search.value.trim().normalize();
    const rows = this.spriteList.list.items;
    const isNamed = (/** @type {string} */ name) => [name, name.replace(/\.\w+$/, "")].includes(folded(query));
    return rows.find(({ name }) => name === query) ?? rows.find(({ name }) => isNamed(folded(name))) ?? rows.at(0);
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
    for (const menu of [this.#maps, this.#versions]) menu.addEventListener("change", () => this.#offerVersions());
  }
}

/** Fills a menu, which keeps its value if it can, and hides if it leaves no choice. @param {HTMLSelectElement} menu @param {string[][]} choices pairs of a value and a label */
function offer(menu, choices) {
  const [value] = choices.find(([other]) => other === menu.value) ?? choices[0];
  menu.replaceChildren(...choices.map(([word, label]) => new Option(label, word)));
  menu.value = value;
  menu.hidden = choices.length < 2;
}

/** @param {Sprite[]} sprites */
function countedDuplicates(sprites) {
  return counted(sprites.filter(({ duplicateOf }) => duplicateOf).length, "duplicate");
}

function showSummary() {
  const { sprites, animations, pages } = atlas;
  const facts = [counted(sprites.length, "sprite"), countedDuplicates(sprites), counted(animations.length, "animation"), counted(pages.length, "page")];
  const maps = mapKinds();
  if (maps.length > 0) facts.push(counted(maps.length, "map"));
  if (pages.length > 0) {
    const alpha = pages.some(({ premultiplied }) => premultiplied) ? ", premultiplied" : "";
    facts.push(`${storageOfAtlas()}${alpha}`, `GPU ${byteSize(gpuBytes(pages))}`);
  }
  byId("title", HTMLElement).textContent = atlas.name;
  byId("summary", HTMLElement).textContent = [...facts, ...shapeSavings()].join(" · ");
}

/** Shows the figures of the sprites that a search has found, since the summary is that of the whole atlas. @param {Sprite[]} matches */
function showFound(matches) {
  const found = byId("found", HTMLElement);
  found.hidden = matches.length === atlas.sprites.length || matches.length === 0 || atlas.pages.length === 0;
  if (found.hidden) return;
  const cost = matches.reduce((sum, sprite) => sum + costOf(sprite), 0);
  found.textContent = `GPU ${byteSize(cost)} · ${percent(cost / gpuBytes(atlas.pages))} · ${countedDuplicates(matches)}`;
}
