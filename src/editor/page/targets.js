// The table of targets, with what each costs and may cost, and the form that adds one.

import { byteSize, element } from "../../export/preview/dom.js";
import { act, save, showTarget, sight } from "./actions.js";
import { button, committing, hint, labelled, menu, offer, onceButton, row, say, section, show } from "./controls.js";
import { TOP } from "./ids.js";
import { valueIn } from "./layers.js";
import { refusalOfOption } from "./problems.js";
import { changeDetector, store } from "./store.js";

/** @import { JsonValue, Layer, Target } from "./protocol.js" */

const COSTS = /** @type {const} */ ([["download", "Download"], ["memory", "GPU memory"]]);

/** The limits that a layer's own `budget` sets, as the config spells them. @param {Layer} layer @returns {Record<string, JsonValue>} */
function ownLimits(layer) {
  const budget = valueIn(layer, "budget");
  if (typeof budget === "object" && budget !== null && !Array.isArray(budget)) return budget;
  const pairs = String(budget ?? "").split(",").map((pair) => pair.split("=").map((word) => word.trim()));
  return Object.fromEntries(pairs.filter((pair) => pair.length === 2));
}

/** The row of one target. A config without targets has one row, for its totals. */
class TargetRow {
  /** @param {string | null} name */
  constructor(name) {
    this.layer = { ...TOP, target: name };
    this.parent = element("div", "faint");
    this.costs = COSTS.map(([key, label]) => ({ key, total: element("td", ""), budget: this.#budgetBox(key, `${label} budget of ${name ?? "the project"}`) }));
    this.showButton = button("Show", () => showTarget(name ?? ""));
    const buttons = name === null ? [] : [this.showButton, " ", onceButton("Remove", () => save({ kind: "removeTarget", name }))];
    const cells = this.costs.flatMap(({ total, budget }) => [total, element("td", "", budget)]);
    this.element = element("tr", "", element("th", "", name ?? "All atlases", this.parent), ...cells, element("td", "", ...buttons));
  }

  /** @param {string} key @param {string} label */
  #budgetBox(key, label) {
    return committing(Object.assign(element("input", ""), { ariaLabel: label }), () => {
      const { layer } = this;
      const seen = sight();
      return (text) => {
        const limits = Object.entries({ ...ownLimits(layer), [key]: text.trim() }).filter(([, limit]) => limit !== "");
        save({ kind: "setOption", layer, key: "budget", value: limits.length > 0 ? Object.fromEntries(limits) : null }, seen);
      };
    });
  }

  /** @param {Target} target */
  show({ name, inherits, budget, totals, isCurrent }) {
    const isShown = name === store.project?.target;
    this.element.ariaCurrent = String(isShown && name !== null);
    this.showButton.disabled = isShown;
    say(this.parent, inherits === null ? "" : `like ${inherits}`);
    for (const { key, total, budget: box } of this.costs) {
      const limit = budget[key];
      const missing = isCurrent ? "failed" : "not built";
      total.textContent = totals ? byteSize(totals[key]) : missing;
      if (totals && !isCurrent) total.append(element("div", "", "at its last build"));
      total.className = isCurrent ? "" : "faint";
      if (totals && limit !== null && totals[key] > limit) total.className = "over";
      box.placeholder = limit === null ? "none" : byteSize(limit);
      show(box, String(ownLimits(this.layer)[key] ?? ""));
    }
  }
}

export class TargetTable {
  #body = element("tbody", "");
  /** @type {TargetRow[]} */
  #rows = [];
  #haveNamesChanged = changeDetector();
  #name = Object.assign(element("input", ""), { required: true, placeholder: "such as phone", autocomplete: "off" });
  #parent = menu([], () => {});
  #parentField = labelled("Like", this.#parent);
  #buildAll = button("Build all targets", () => act({ kind: "buildAll" }));
  #advice = hint("");
  #refusals = element("div", "");
  #form = element("form", "row", labelled("New target", this.#name), this.#parentField, element("button", "", "Add the target"));
  #headings = element("tr", "", ...["", "Download", "Budget", "GPU memory", "Budget", ""].map((text) => element("th", "", text)));
  element = section("Targets and budgets", element("table", "targets", element("thead", "", this.#headings), this.#body), this.#refusals, row(this.#buildAll, this.#advice), this.#form);

  constructor() {
    this.#form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const name = this.#name.value;
      const isSaved = await save({ kind: "addTarget", name: name.trim(), inherits: this.#parent.value || null });
      if (isSaved && this.#name.value === name) this.#name.value = "";
    });
  }

  /** @param {Target[]} targets */
  show(targets) {
    const names = targets.flatMap(({ name }) => name ?? []);
    if (this.#haveNamesChanged(targets.length, ...names)) {
      this.#rows = targets.map(({ name }) => new TargetRow(name));
      this.#body.replaceChildren(...this.#rows.map((one) => one.element));
      offer(this.#parent, [["", "No other"], ...names.map((name) => [name, name])]);
    }
    targets.forEach((target, at) => this.#rows[at].show(target));
    this.#refusals.replaceChildren(...this.#rows.flatMap(({ layer }) => refusalOfOption("budget", layer)));
    this.#parentField.hidden = names.length === 0;
    this.#buildAll.hidden = names.length === 0;
    const about = "A target is a version of the same atlases with settings of its own, and its files go to a subfolder with its name.";
    say(this.#advice, `${names.length > 0 ? "Only the target that is shown is built on each change." : about} Write a budget as 20MB.`);
  }
}
