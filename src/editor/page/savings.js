// What would make the shown target cheaper, with a button for each fix that a rule can make.

import { spriteNamed } from "../../export/preview/atlas.js";
import { element } from "../../export/preview/dom.js";
import { findingCard } from "../../export/preview/findings.js";
import { save, sight } from "./actions.js";
import { hint, say, section } from "./controls.js";
import { findAtlas } from "./ids.js";
import { Refusal, get } from "./server.js";
import { changeDetector, store } from "./store.js";
import { openAtlas } from "./sync.js";

/** @import { Sprite } from "../../export/preview/atlas.js" */
/** @import { Finding } from "../../export/preview/findings.js" */
/** @import { Sight } from "./actions.js" */
/** @import { Saving, State } from "./protocol.js" */

export class SavingsView {
  label = "Savings";
  key = "v";
  isWide = true;
  alwaysShows = true;
  #note = hint("");
  #cards = element("div", "stack");
  panel = element("div", "wide", section("What would save memory and download", this.#note, this.#cards));
  #haveBuildsChanged = changeDetector();
  /** Counts the audits, so that one which a newer one has overtaken is dropped. */
  #round = 0;

  /** @param {(sprites: Sprite[]) => void} show */
  constructor(show) {
    this.show = show;
  }

  /** An audit builds every atlas once more, so it runs only while the view shows, and only after a change. */
  async refresh() {
    const { isBuilt, atlases, base, target } = /** @type {State} */ (store.project);
    const isSettled = isBuilt && store.pending.every(({ kind }) => kind === "refresh");
    const builds = JSON.stringify([base, target, atlases.map(({ build }) => build?.key)]);
    this.#cards.inert = !isSettled;
    if (!isSettled || !this.#haveBuildsChanged(builds)) return;
    const round = ++this.#round;
    const seen = sight();
    say(this.#note, "Looking…");
    this.#cards.replaceChildren();
    /** @type {Saving[] | Error} */
    const savings = await get("savings").catch((fault) => fault);
    if (round !== this.#round) return;
    if (savings instanceof Error) return say(this.#note, savings instanceof Refusal ? "This shows when every atlas is packed." : "");
    say(this.#note, savings.length === 0 ? "Nothing was found that is worth changing." : "Each fix was measured by itself. Undo takes one back.");
    this.#cards.replaceChildren(...savings.map((saving) => this.#card(saving, seen)));
  }

  /** @param {Saving} saving @param {Sight} seen */
  #card({ atlas, finding: fields, edit }, seen) {
    const finding = /** @type {Finding} */ (/** @type {unknown} */ (fields));
    const showSprites = async () => {
      await openAtlas(atlas);
      this.show(finding.sprites.flatMap((name) => spriteNamed(name) ?? []));
    };
    /** @type {[string, () => void][]} */
    const actions = [["Show", showSprites]];
    if (edit) actions.unshift(["Apply", () => save(edit, seen)]);
    const card = findingCard(finding, actions);
    card.prepend(element("h4", "", findAtlas(store.project, atlas)?.name ?? ""));
    return card;
  }
}
