// The list of atlases, with one figure beside each name. It is one stop of the Tab key, and the arrows move in it.

import { nameFilter } from "../../export/preview/atlas.js";
import { arrowOf, byId, byteSize, clamp, element, percent, shownOf } from "../../export/preview/dom.js";
import { say } from "./controls.js";
import { figuresOf, totalsOf } from "./figures.js";
import { isSameAtlas } from "./ids.js";
import { badge, problemsOfAtlas } from "./problems.js";
import { changeDetector, store } from "./store.js";
import { openAtlas } from "./sync.js";

/** @import { AtlasSummary } from "./protocol.js" */

/** @typedef {{ heading: string, of: (summary: AtlasSummary) => number | undefined, text: (value: number) => string }} Figure */

const whole = (/** @type {number} */ count) => count.toLocaleString("en");
/** The figures that the list can be sorted by, under the values of its menu. @type {Record<string, Figure>} */
const FIGURES = {
  memory: { heading: "Memory", of: (summary) => figuresOf(summary)?.memory, text: byteSize },
  bytes: { heading: "Page files", of: (summary) => figuresOf(summary)?.bytes, text: byteSize },
  sprites: { heading: "Sprites", of: ({ sprites }) => sprites, text: whole },
  pages: { heading: "Pages", of: (summary) => figuresOf(summary)?.pages, text: whole },
  fill: { heading: "Full", of: (summary) => figuresOf(summary)?.fill, text: percent },
};

/** 2 for an atlas with errors, 1 for one with warnings, and else 0. @param {AtlasSummary} summary */
function troubleOf({ id }) {
  return Math.max(0, ...problemsOfAtlas(id).map(({ isError }) => (isError ? 2 : 1)));
}

export class AtlasList {
  #list = byId("atlases", HTMLElement);
  #search = byId("atlas-search", HTMLInputElement);
  #order = byId("atlas-order", HTMLSelectElement);
  /** In the order of the rows. @type {AtlasSummary[]} */
  #listed = [];
  #haveRowsChanged = changeDetector();
  #hasCursorMoved = changeDetector();

  constructor() {
    this.#search.addEventListener("input", () => this.show());
    this.#order.addEventListener("change", () => {
      this.show();
      this.#list.scrollTop = 0;
    });
    this.#search.addEventListener("keydown", (event) => {
      if (!["Enter", "ArrowDown"].includes(event.key) || this.#listed.length === 0) return;
      event.preventDefault();
      openAtlas((this.#listed.find(({ name }) => name === this.#search.value.trim()) ?? this.#listed[0]).id);
      this.#list.focus();
    });
    this.#list.addEventListener("keydown", (event) => this.#press(event));
  }

  get #figure() {
    return FIGURES[this.#order.value] ?? FIGURES.memory;
  }

  /** The row of the atlas that is open or about to be, or -1. */
  get #cursor() {
    return this.#listed.findIndex(({ id }) => isSameAtlas(id, store.opening ?? store.open));
  }

  show() {
    const { atlases = [], problems } = store.project ?? {};
    if (this.#haveRowsChanged(atlases, problems, this.#search.value, this.#order.value)) this.#showRows(atlases);
    const cursor = this.#cursor;
    [...this.#list.children].forEach((row, at) => (row.ariaSelected = String(at === cursor)));
    this.#list.setAttribute("aria-activedescendant", this.#list.children[cursor]?.id ?? "");
    if (this.#hasCursorMoved(cursor)) this.#list.children[cursor]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {AtlasSummary[]} atlases */
  #showRows(atlases) {
    this.#listed = atlases.filter(nameFilter(this.#search.value));
    const weightOf = this.#order.value === "problems" ? troubleOf : FIGURES[this.#order.value]?.of;
    if (weightOf) this.#listed.sort((a, b) => (weightOf(b) ?? -1) - (weightOf(a) ?? -1));
    this.#list.replaceChildren(...this.#listed.map((summary, at) => this.#row(summary, at)));
    const { memory, bytes, uncounted } = totalsOf(this.#listed);
    say(byId("atlas-count", HTMLElement), shownOf(this.#listed, atlases));
    say(byId("atlas-figure", HTMLElement), this.#figure.heading);
    const total = (/** @type {string} */ label, /** @type {number} */ sum) => element("div", "facts", element("span", "faint", label), byteSize(sum));
    const totals = byId("totals", HTMLElement);
    totals.replaceChildren(total("GPU memory", memory), total("Page files", bytes));
    if (uncounted > 0) totals.append(element("div", "faint", `${uncounted} not packed, so not counted`));
    totals.hidden = memory === 0;
  }

  /** @param {AtlasSummary} summary @param {number} at */
  #row(summary, at) {
    const value = this.#figure.of(summary);
    const missing = summary.status === "failed" ? "failed" : "packing…";
    const figure = element("span", "figure", value === undefined ? missing : this.#figure.text(value));
    const row = element("div", `atlas ${summary.status}`, element("span", "name", summary.name), ...badge(problemsOfAtlas(summary.id)), figure);
    Object.assign(row, { id: `atlas-${at}`, role: "option" });
    row.addEventListener("click", () => openAtlas(summary.id));
    return row;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const screenful = Math.floor(this.#list.clientHeight / (this.#list.firstElementChild?.clientHeight || 1));
    /** @type {Record<string, number>} */
    const steps = { PageUp: -screenful, PageDown: screenful, Home: -Infinity, End: Infinity, Enter: 0 };
    const step = steps[event.key] ?? arrowOf(event)?.[1];
    if (step === undefined || event.altKey || this.#listed.length === 0) return;
    event.preventDefault();
    openAtlas(this.#listed[clamp(this.#cursor + step, 0, this.#listed.length - 1)].id);
  }
}
