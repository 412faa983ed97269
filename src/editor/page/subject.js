// What the tools for sprites have in common: which sprites a change is for, and stepping to the other frames.

import { counted, element, nameLabel } from "../../export/preview/dom.js";
import { selection } from "../../export/preview/selection.js";
import { spritesOf } from "./art.js";
import { choose, chooseAnimation, chooseFolder, chosenSprites, currentAnimation, currentSprite } from "./chosen.js";
import { button, row } from "./controls.js";
import { problemLine, problemsOfSprite } from "./problems.js";

/** @import { Sprite } from "./protocol.js" */

/** The frames of the current sprite's animation, each once, or else the selection. */
export function fellowsOfCurrent() {
  const animation = currentAnimation();
  const chosen = chosenSprites();
  return animation && (selection.animation || chosen.length === 1) ? [...new Set(spritesOf(animation))] : chosen;
}

/** @param {number} step */
function stepThrough(step) {
  const fellows = fellowsOfCurrent();
  const chosen = chosenSprites();
  const next = fellows.at((fellows.indexOf(/** @type {Sprite} */ (currentSprite())) + step) % fellows.length);
  if (chosen.length > 1) choose(chosen, next, selection.animation, selection.folder);
  else if (next && next !== chosen[0]) choose([next]);
}

/** The folder that a sprite is in, which is empty for one outside of all folders. @param {Sprite} sprite */
function folderOf({ path }) {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Says which sprites a change is for. */
function reachOfChange() {
  const count = chosenSprites().length;
  if (selection.animation) return `the animation ${selection.animation}, with its ${counted(count, "frame")}`;
  if (selection.folder === null) return count > 1 ? `all ${count} selected sprites` : "this sprite alone";
  return `the ${counted(count, "sprite")} in ${selection.folder || "this atlas"}, and for art that is added there later`;
}

/** A tool that changes every selected sprite, and shows the current one. */
export class SpriteTool {
  #name = element("div", "");
  #reach = element("p", "hint");
  #problems = element("div", "");
  #steps = [button("‹", () => stepThrough(-1), "The frame before ( , )"), button("›", () => stepThrough(1), "The next frame ( . )")];
  #onlyThis = button("Only this sprite", () => choose([this.sprite]));
  #wholeAnimation = button("Whole animation", () => chooseAnimation(currentAnimation()?.name ?? ""));
  #wholeFolder = button("", () => chooseFolder(folderOf(this.sprite)), "With the art that is added there later");
  panel = element(
    "div",
    "tool",
    element("div", "subject", this.#name, ...this.#steps),
    this.#reach,
    row(this.#wholeAnimation, this.#wholeFolder, this.#onlyThis),
    this.#problems,
  );

  /** The current sprite. Read it only while `lack` asks for nothing. */
  get sprite() {
    return /** @type {Sprite} */ (currentSprite());
  }

  lack() {
    return currentSprite() ? "" : "Select a sprite or an animation in the lists. Ctrl and Shift select several.";
  }

  /** @param {string} key @returns {boolean} */
  press(key) {
    if (key === "," || key === ".") stepThrough(key === "," ? -1 : 1);
    return key === "," || key === ".";
  }

  refresh() {
    const { sprite } = this;
    const isAlone = chosenSprites().length === 1 && !selection.animation && selection.folder === null;
    const hasFellows = fellowsOfCurrent().length > 1;
    this.#name.replaceChildren(nameLabel(sprite.name));
    this.#reach.textContent = `${sprite.size.join(" × ")} pixels. A change is for ${reachOfChange()}.`;
    this.#onlyThis.hidden = isAlone;
    this.#wholeAnimation.hidden = !currentAnimation() || Boolean(selection.animation);
    this.#wholeFolder.textContent = folderOf(sprite) ? "Whole folder" : "Whole atlas";
    this.#wholeFolder.hidden = selection.folder === folderOf(sprite);
    for (const step of this.#steps) step.hidden = !hasFellows;
    this.#problems.replaceChildren(...problemsOfSprite(sprite.name).map((problem) => problemLine(problem)));
  }
}
