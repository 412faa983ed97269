// A form with every option, for one layer of the config.

import { nameFilter } from "../../export/preview/atlas.js";
import { byteSize, element } from "../../export/preview/dom.js";
import { save, sight } from "./actions.js";
import { button, hint, labelled, menu, offer, say } from "./controls.js";
import { fieldFor, helpOf } from "./fields.js";
import { totalsOf } from "./figures.js";
import { TOP, isSameLayer } from "./ids.js";
import { atlasesOf, labelOf, standingOf, valueIn } from "./layers.js";
import { problemLine, problemsOfOption, refusalOfOption } from "./problems.js";
import { openSummary, store, update } from "./store.js";

/** @import { Field } from "./fields.js" */
/** @import { Control, JsonValue, Layer } from "./protocol.js" */

/** @typedef {{ control: Control, row: HTMLElement, field: Field, origin: HTMLElement, reset: HTMLElement, notes: HTMLElement }} Row */

/** The layers that the menu offers: those of the open atlas, and the chosen one even if it is gone. */
function offeredLayers() {
  const layers = store.art?.layers ?? [TOP];
  return layers.some((layer) => isSameLayer(layer, store.layer)) ? layers : [...layers, store.layer];
}

/** @param {Layer} layer */
const wordOf = ({ target, table, folder }) => JSON.stringify({ target, table, folder });

/** The value of an option that no layer sets, and the words that say where it comes from. @param {Control} control @param {Layer[]} layers @returns {[JsonValue, string]} */
function valueWithoutLayer(control, layers) {
  const { key } = control;
  const lastValue = (/** @type {string} */ wanted) => layers.map((layer) => valueIn(layer, wanted)).findLast((value) => value !== undefined);
  const engine = store.catalog.engines.find(([word]) => word === lastValue("engine"));
  const implied = store.art?.implied.find(([other]) => other === key);
  if (implied && lastValue(key) === undefined) return [implied[1], engine ? `Set by the engine, ${engine[1]}` : ""];
  if (key === "name" && store.layer.table !== null) return [store.layer.folder ?? store.layer.table, ""];
  return [control.default, ""];
}

export class Settings {
  label = "Settings";
  key = "o";
  alwaysShows = true;
  #layerMenu = menu([], (word) => update({ layer: JSON.parse(word) }));
  #filter = Object.assign(element("input", ""), { type: "search", placeholder: "Find a setting", ariaLabel: "Find a setting" });
  #effect = Object.assign(element("p", "effect"), { role: "status" });
  #uncounted = hint("");
  #form = element("div", "options");
  panel = element("div", "settings", element("div", "pinned", labelled("For", this.#layerMenu), this.#effect, this.#uncounted, this.#filter), this.#form);
  /** @type {Row[]} */
  #rows = [];
  /** The totals before the last change, and the layer and the target that they are of. @type {{ scope: string, totals: ReturnType<typeof totalsOf> } | undefined} */
  #before;

  constructor() {
    this.#filter.addEventListener("input", () => this.refresh());
  }

  /** @param {string} key */
  goTo(key) {
    this.#filter.value = "";
    this.refresh();
    const row = this.#rows.find(({ control }) => control.key === key)?.row;
    row?.scrollIntoView({ block: "center" });
    /** @type {HTMLElement | null | undefined} */ (row?.querySelector("input, select, textarea"))?.focus({ preventScroll: true });
  }

  refresh() {
    if (this.#rows.length === 0) this.#build();
    const layers = offeredLayers();
    offer(this.#layerMenu, layers.map((layer) => [wordOf(layer), labelOf(layer)]));
    this.#layerMenu.value = wordOf(store.layer);
    this.#showEffect();
    const isMatch = nameFilter(this.#filter.value.replaceAll("-", " "));
    for (const row of this.#rows) {
      row.row.hidden = !isMatch({ name: `${row.control.key} ${row.control.help}` });
      this.#showRow(row, layers);
    }
  }

  #build() {
    let group = element("section", "");
    for (const control of store.catalog.options) {
      if (group.firstChild?.textContent !== control.group) {
        group = element("section", "", element("h3", "", control.group));
        this.#form.append(group);
      }
      const field = fieldFor(control, () => this.#begin(control.key));
      const reset = button("Reset", () => this.#begin(control.key)(null), "Take this setting out of the file");
      const origin = element("p", "hint origin");
      const notes = element("div", "");
      const row = element("div", "option", field.element, origin, element("p", "hint", helpOf(control), " ", reset), notes);
      row.dataset.key = control.key;
      group.append(row);
      this.#rows.push({ control, row, field, origin, reset, notes });
    }
  }

  /** @param {Row} row @param {Layer[]} layers */
  #showRow({ control, row, field, origin, reset, notes }, layers) {
    const { key } = control;
    const { layer } = store;
    const { source, winners } = standingOf(layer, layers, key);
    const isOwn = source !== undefined && isSameLayer(source, layer);
    const [value, from] = source ? [valueIn(source, key), `From “${labelOf(source)}”`] : valueWithoutLayer(control, layers);
    field.show(value);
    say(origin, isOwn ? "" : from);
    reset.hidden = !isOwn;
    row.classList.toggle("set", isOwn);
    notes.replaceChildren(
      ...winners.map((winner) => problemLine({ isError: false, text: `“${labelOf(winner)}” has a value of its own, which wins.` })),
      ...refusalOfOption(key, layer),
      ...problemsOfOption(key, layer).slice(0, 2).map((problem) => problemLine(problem)),
    );
  }

  get #scope() {
    return `${wordOf(store.layer)} ${store.project?.target}`;
  }

  /** Shows what the atlases of the chosen layer cost, and what the last change did to that. */
  #showEffect() {
    const now = totalsOf(atlasesOf(store.layer));
    const before = this.#before?.scope === this.#scope ? this.#before.totals : now;
    const isComparable = store.project?.isBuilt && now.uncounted === 0 && before.uncounted === 0;
    const figure = (/** @type {string} */ label, /** @type {"memory" | "bytes"} */ key) => {
      const more = isComparable ? now[key] - before[key] : 0;
      const change = element("span", more > 0 ? "more" : "less", more ? `${more > 0 ? "+" : "−"}${byteSize(Math.abs(more))}` : "");
      return element("span", "", element("span", "faint", label), element("b", "", now[key] ? byteSize(now[key]) : "–"), change);
    };
    this.#effect.replaceChildren(figure("GPU memory", "memory"), figure("Page files", "bytes"));
    const isPartial = store.project?.isBuilt && now.uncounted > 0 && now.memory > 0;
    say(this.#uncounted, isPartial ? `Not counting ${now.uncounted} that failed.` : "");
    this.#effect.hidden = !openSummary() && now.memory === 0;
  }

  /** Notes the layer that a change is for, and returns what saves it there. @param {string} key */
  #begin(key) {
    const { layer } = store;
    const seen = sight();
    this.#before = { scope: this.#scope, totals: totalsOf(atlasesOf(layer)) };
    return (/** @type {JsonValue} */ value) => save({ kind: "setOption", layer, key, value }, seen);
  }
}
