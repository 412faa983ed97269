// The frames of an animation in a row, to choose from and to drag into another order.

import { atlas, cropOf, spriteNamed } from "../../export/preview/atlas.js";
import { byId, element } from "../../export/preview/dom.js";
import { Picture } from "../../export/preview/paint.js";
import { spritesOf } from "./art.js";
import { changeDetector } from "./store.js";

/** @import { Animation, Sprite } from "./protocol.js" */

export class Strip {
  element = byId("frames", HTMLElement);
  #hasChanged = changeDetector();
  /** Takes the place at which the dragged frame is dropped. @type {((to: number) => void) | undefined} */
  #drop;

  /** @param {{ choose: (at: number) => void, beginMove: (from: number) => (to: number) => void }} owner */
  constructor(owner) {
    this.owner = owner;
  }

  /** @param {Animation} animation @param {number} chosen @param {number | undefined} playing */
  show(animation, chosen, playing) {
    if (this.#hasChanged(atlas, `${animation.frames} ${animation.durations}`)) {
      this.element.replaceChildren(...spritesOf(animation).map((sprite, at) => this.#cell(sprite, animation.durations[at], at)));
    }
    [...this.element.children].forEach((cell, at) => {
      cell.ariaSelected = String(at === chosen);
      cell.classList.toggle("playing", at === playing);
    });
    this.element.setAttribute("aria-activedescendant", `frame-${chosen}`);
  }

  /** Makes the next `show` draw the frames anew. */
  forget() {
    this.#hasChanged();
  }

  /** @param {number} at */
  reveal(at) {
    this.element.children[at]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** @param {Sprite} sprite @param {number} duration @param {number} at */
  #cell({ name, size }, duration, at) {
    const picture = spriteNamed(name);
    const thumbnail = new Picture(56, 56, picture ? cropOf(picture) : [0, 0, ...size]);
    if (picture) thumbnail.draw(picture);
    const cell = element("div", "frame", thumbnail.canvas, element("div", "faint", `${Math.round(duration)} ms`));
    Object.assign(cell, { id: `frame-${at}`, role: "option", title: name, draggable: true });
    cell.addEventListener("click", () => this.owner.choose(at));
    cell.addEventListener("dragstart", (event) => {
      event.dataTransfer?.setData("text/x-frame", name);
      this.#drop = this.owner.beginMove(at);
    });
    cell.addEventListener("dragover", (event) => event.preventDefault());
    cell.addEventListener("drop", (event) => {
      event.preventDefault();
      if (event.dataTransfer?.types.includes("text/x-frame")) this.#drop?.(at);
      this.#drop = undefined;
    });
    return cell;
  }
}
