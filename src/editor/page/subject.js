// What the tools for sprites have in common: which sprites a change is for, and stepping to the other frames.

import { framesOf } from "../../export/preview/atlas.js";
import { counted, element, nameLabel } from "../../export/preview/dom.js";
import { select, selectedSprites, selection } from "../../export/preview/selection.js";
import { button, row } from "./controls.js";
import { problemLine, problemsOfSprite } from "./problems.js";
import { animationOf, artOf, currentSprite } from "./project.js";

/** @import { Rect, Sprite } from "../../export/preview/atlas.js" */

/** The frames of the current sprite's animation, each once, or else the selection. */
export function fellowsOfCurrent() {
  const animation = animationOf(currentSprite());
  const selected = selectedSprites();
  return animation && (selection.animation || selected.length === 1) ? [...new Set(framesOf(animation))] : selected;
}

/** @param {number} step */
function stepThrough(step) {
  const fellows = fellowsOfCurrent();
  const selected = selectedSprites();
  const next = fellows.at((fellows.indexOf(/** @type {Sprite} */ (currentSprite())) + step) % fellows.length);
  if (next) select(selected.length > 1 ? selected : [next], next, selection.animation);
}

/** A tool that changes every selected sprite, and shows the current one. */
export class SpriteTool {
  #name = element("div", "");
  #target = element("p", "hint");
  #problems = element("div", "");
  #steps = [button("‹", () => stepThrough(-1), "The frame before ( , )"), button("›", () => stepThrough(1), "The next frame ( . )")];
  #onlyThis = button("Only this sprite", () => select([this.sprite]));
  #whole = button("Whole animation", () => {
    const animation = animationOf(this.sprite);
    if (animation) select(framesOf(animation), this.sprite, animation.name);
  });
  panel = element("div", "tool", element("div", "subject", this.#name, ...this.#steps), this.#target, row(this.#whole, this.#onlyThis), this.#problems);

  /** The current sprite. Read it only while `lack` asks for nothing. */
  get sprite() {
    return /** @type {Sprite} */ (currentSprite());
  }

  get art() {
    return artOf(this.sprite);
  }

  lack() {
    return currentSprite() ? "" : "Select a sprite or an animation in the lists. Ctrl and Shift select several.";
  }

  /** @returns {Rect} */
  bounds() {
    return [0, 0, ...this.art.size];
  }

  /** @param {string} key @returns {boolean} */
  press(key) {
    if (key === "," || key === ".") stepThrough(key === "," ? -1 : 1);
    return key === "," || key === ".";
  }

  refresh() {
    const count = selectedSprites().length;
    const whom = selection.animation ? `the ${counted(count, "frame")} of ${selection.animation}` : `all ${count} selected sprites`;
    this.#name.replaceChildren(nameLabel(this.sprite.name));
    this.#target.textContent = `${this.art.size.join(" × ")} pixels. A change is for ${count > 1 ? whom : "this sprite alone"}.`;
    this.#onlyThis.hidden = count === 1;
    this.#whole.hidden = !animationOf(this.sprite) || Boolean(selection.animation);
    for (const step of this.#steps) step.hidden = fellowsOfCurrent().length < 2;
    this.#problems.replaceChildren(...problemsOfSprite(this.sprite).map((problem) => problemLine(problem)));
  }
}
