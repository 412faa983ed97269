// The settings in which the selected sprites differ from the rest of their atlas.

import { element } from "../../export/preview/dom.js";
import { shownArt } from "./art.js";
import { SpriteEdit, chosenSprites } from "./chosen.js";
import { button, tick } from "./controls.js";
import { fieldFor, helpOf } from "./fields.js";
import { store } from "./store.js";
import { SpriteTool } from "./subject.js";

/** @import { Field } from "./fields.js" */
/** @import { JsonValue, Sprite } from "./protocol.js" */

/** @param {[string, JsonValue][]} pairs @param {string} key */
const lookUp = (pairs, key) => pairs.find(([other]) => other === key)?.[1];

export class ExceptionsTool extends SpriteTool {
  label = "Exceptions";
  key = "e";
  #targetName = element("span", "");
  #onlyForTarget = tick("", () => {});
  #form = element("div", "options flush");
  /** @type {{ key: string, row: HTMLElement, field: Field, reset: HTMLElement }[]} */
  #rows = [];

  constructor() {
    super();
    this.#onlyForTarget.label.append(this.#targetName);
    // What a change is for stays in sight while the form scrolls.
    this.panel.replaceChildren(element("div", "pinned", ...this.panel.children, this.#onlyForTarget.label), this.#form);
  }

  refresh() {
    super.refresh();
    if (this.#rows.length === 0) this.#build();
    const target = store.project?.target;
    const sprites = chosenSprites();
    this.#onlyForTarget.label.hidden = !target;
    this.#targetName.textContent = `Only for the target ${target}`;
    for (const { key, row, field, reset } of this.#rows) {
      const own = sprites.map(({ exceptions }) => lookUp(exceptions, key));
      const values = new Set(own.map((value) => value ?? lookUp(shownArt().usual, key)));
      field.show(values.size === 1 ? [...values][0] : undefined);
      reset.hidden = own.every((value) => value === undefined);
      row.classList.toggle("set", !reset.hidden);
    }
  }

  #build() {
    for (const control of store.catalog.exceptions) {
      const { key } = control;
      const field = fieldFor(control, () => this.#begin(key));
      const reset = button("Reset", () => this.#begin(key)(null), "Treat them as the rest of the atlas");
      const row = element("div", "option", field.element, element("p", "hint", helpOf(control), " ", reset));
      row.dataset.key = key;
      this.#form.append(row);
      this.#rows.push({ key, row, field, reset });
    }
  }

  /** Notes the sprites that a change is for, and returns what saves it. Null is the usual value. @param {string} key */
  #begin(key) {
    const edit = new SpriteEdit(key, Boolean(store.project?.target) && this.#onlyForTarget.box.checked);
    return (/** @type {JsonValue} */ value) => {
      /** @type {Sprite["exceptions"]} */
      const own = value === null ? [] : [[key, value]];
      edit.save(value, ({ exceptions }) => ({ exceptions: [...exceptions.filter(([other]) => other !== key), ...own] }));
    };
  }
}
