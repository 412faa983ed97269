// A form with every option, made from the program's own table of them.

import { byteSize, element } from "../../export/preview/dom.js";
import { button, committing, labelled, menu, show, tick } from "./controls.js";
import { totalsOf } from "./header.js";
import { link, send } from "./link.js";
import { problemLine, problemsOfOption } from "./problems.js";
import { project } from "./project.js";

/** @import { Value } from "./link.js" */
/** @import { Scope, Spec, State } from "./project.js" */

/** @typedef {{ label: string, table: string | null, subfolder: string | null }} Level */
/** @typedef {{ element: HTMLElement, show: (words: string[]) => void }} Control */

export class Settings {
  label = "Settings";
  key = "o";
  #levelMenu = menu([], () => this.refresh());
  #filter = Object.assign(element("input", ""), { type: "search", placeholder: "Find a setting", ariaLabel: "Find a setting" });
  #effect = Object.assign(element("p", "effect"), { role: "status" });
  #form = element("div", "options");
  panel = element("div", "settings", element("div", "pinned", labelled("For", this.#levelMenu), this.#effect, this.#filter), this.#form);
  /** The parts of the config that a setting can be saved in, from the widest to the narrowest. @type {Level[]} */
  #levels = [];
  /** @type {Map<string, { spec: Spec, row: HTMLElement, control: Control, reset: HTMLElement, notes: HTMLElement }>} */
  #rows = new Map();
  /** The last change, and the sizes before it. @type {{ key: string, memory: number, bytes: number, refusal?: string } | undefined} */
  #last;

  constructor() {
    this.#filter.addEventListener("input", () => this.refresh());
  }

  /** @param {string} key */
  goTo(key) {
    this.#filter.value = "";
    this.refresh();
    const { row } = this.#rows.get(key) ?? {};
    row?.scrollIntoView({ block: "center" });
    /** @type {HTMLElement | null | undefined} */ (row?.querySelector("input, select, textarea"))?.focus({ preventScroll: true });
  }

  refresh() {
    const { state } = link;
    if (!state) return;
    if (this.#rows.size === 0) this.#build(state.options);
    this.#offerLevels(state);
    this.#showEffect(state);
    const chosen = this.#levelMenu.selectedIndex;
    const query = this.#filter.value.toLowerCase().replaceAll("-", " ");
    for (const { spec, row, control, reset, notes } of this.#rows.values()) {
      const values = this.#levels.map((level) => valueAt(state.scopes, level, spec.key));
      const value = values.slice(0, chosen + 1).findLast((one) => one !== undefined);
      const usual = (spec.key === "name" && this.#levels[chosen].table) || project.implied[spec.key] || spec.default;
      if (link.pending === 0) control.show(value === undefined ? usual.split(",").filter(Boolean) : wordsOf(value, spec));
      reset.hidden = values[chosen] === undefined;
      row.classList.toggle("set", !reset.hidden);
      row.hidden = !`${spec.key.replaceAll("-", " ")} ${spec.help}`.toLowerCase().includes(query);
      const narrower = this.#levels.filter((_, at) => at > chosen && values[at] !== undefined);
      const refusal = this.#last?.key === spec.key && link.refusal && this.#last.refusal;
      notes.replaceChildren(
        ...narrower.map(({ label }) => problemLine({ isError: false, text: `“${label}” has a value of its own, which wins.` })),
        ...(refusal ? [problemLine({ isError: true, text: `Not saved: ${refusal}` })] : []),
        ...problemsOfOption(spec.key).slice(0, 3).map((problem) => problemLine(problem)),
      );
    }
  }

  /** @param {Spec[]} specs */
  #build(specs) {
    let group = element("section", "");
    for (const spec of specs) {
      if (group.firstChild?.textContent !== spec.group) this.#form.append((group = element("section", "", element("h3", "", spec.group))));
      const control = controlFor(spec, (value) => this.#save(spec.key, value));
      const reset = button("Reset", () => this.#save(spec.key, null), "Take this setting out of the file");
      const notes = element("div", "");
      const row = element("div", "option", control.element, element("p", "hint", spec.help.replaceAll("`", ""), " ", reset), notes);
      row.dataset.key = spec.key;
      group.append(row);
      this.#rows.set(spec.key, { spec, row, control, reset, notes });
    }
  }

  /** @param {State} state */
  #offerLevels({ scopes }) {
    const { open } = project;
    const tables = scopes.filter(({ table, subfolder }) => table !== null && subfolder === null);
    // An atlas that has failed from the start is known only as a table.
    const own = tables.filter(({ table }) => !open || table === open.table);
    /** @type {Level[]} */
    const levels = [{ label: "All atlases", table: null, subfolder: null }];
    for (const { table } of own.slice(0, 1)) {
      levels.push({ label: open?.subfolder ? `All folders of ${table}` : `The atlas ${table}`, table, subfolder: null });
      if (open?.subfolder) levels.push({ label: `Only ${open.name}`, table, subfolder: open.subfolder });
    }
    if (JSON.stringify(levels) === JSON.stringify(this.#levels)) return;
    const chosen = this.#levels.length > 0 ? this.#levelMenu.selectedIndex : 1;
    this.#levels = levels;
    this.#levelMenu.replaceChildren(...levels.map(({ label }) => new Option(label)));
    this.#levelMenu.selectedIndex = Math.min(chosen, levels.length - 1);
  }

  /** @param {State} state */
  #showEffect({ atlases, isBuilt }) {
    const now = totalsOf(atlases);
    const figure = (/** @type {string} */ label, /** @type {"memory" | "bytes"} */ key) => {
      const more = this.#last && isBuilt ? now[key] - this.#last[key] : 0;
      const change = element("span", more > 0 ? "more" : "less", more ? `${more > 0 ? "+" : "−"}${byteSize(Math.abs(more))}` : "");
      return element("span", "", element("span", "faint", label), element("b", "", byteSize(now[key])), change);
    };
    this.#effect.replaceChildren(figure("GPU memory", "memory"), figure("Download", "bytes"));
  }

  /** @param {string} key @param {Value} value */
  async #save(key, value) {
    const { table, subfolder } = this.#levels[this.#levelMenu.selectedIndex];
    const last = (this.#last = { key, refusal: "", ...totalsOf(link.state?.atlases ?? []) });
    last.refusal = await send({ kind: "option", table, subfolder, key, value });
    this.refresh();
  }
}

/** @param {Scope[]} scopes @param {Level} level @param {string} key */
function valueAt(scopes, { table, subfolder }, key) {
  return scopes.find((scope) => scope.table === table && scope.subfolder === subfolder)?.values.find(([name]) => name === key)?.[1];
}

/** An option's value as the words that would follow its flag. @param {unknown} value @param {Spec} spec @returns {string[]} */
function wordsOf(value, spec) {
  if (Array.isArray(value)) return value.flatMap((one) => wordsOf(one, spec));
  if (value && typeof value === "object") return Object.entries(value).map(([key, one]) => `${key}=${[one].flat().join("x")}`);
  return spec.hint === "LIST" ? String(value).split(",").map((word) => word.trim()) : [String(value)];
}

/** @param {Spec} spec @param {(value: Value) => void} save @returns {Control} */
function controlFor({ key, hint, shape, choices, default: usual }, save) {
  if (shape === "switch") {
    const { box, label } = tick(key, save);
    return { element: label, show: ([word]) => (box.checked = word === "true") };
  }
  const isAmong = (/** @type {string[]} */ words, /** @type {string} */ choice) => words.some((word) => word.toLowerCase() === choice.toLowerCase());
  if (choices.length > 0 && shape === "single") {
    const select = menu(choices.map((choice) => [choice, choice]), save);
    return { element: labelled(key, select), show: (words) => (select.selectedIndex = choices.findIndex((one) => isAmong(words, one))) };
  }
  if (choices.length > 0) {
    /** @type {ReturnType<typeof tick>[]} */
    const ticks = choices.map((choice) => tick(choice, () => save(choices.filter((_, at) => ticks[at].box.checked))));
    const set = element("fieldset", "", element("legend", "", key), ...ticks.map(({ label }) => label));
    return { element: set, show: (words) => ticks.forEach(({ box }, at) => (box.checked = isAmong(words, choices[at]))) };
  }
  // Globs and paths may have commas, so each has a line.
  const separator = shape === "list" && hint !== "LIST" ? "\n" : ",";
  const typed = (/** @type {string} */ word) => (/^(N|LIST)\b/.test(hint) && /^\d+(\.\d+)?$/.test(word) ? Number(word) : word);
  const box = committing(separator === "\n" ? Object.assign(element("textarea", ""), { rows: 2 }) : element("input", ""), (text) => {
    const words = (shape === "list" ? text.split(separator) : [text]).map((word) => word.trim()).filter(Boolean).map(typed);
    save(words.length === 0 ? null : shape === "list" ? words : words[0]);
  });
  box.placeholder = usual || "none";
  return { element: labelled(key, box), show: (words) => show(box, words.join(separator)) };
}
