// What an audit has found, as cards that lead to their sprites.

import { element } from "./dom.js";

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {string} message what is amiss, and what the fix saves
 * @property {string[]} sprites
 * @property {string[]} notes on each of the sprites
 * @property {string} fix lines of config, or advice
 */

const MOST_SPRITES_NAMED = 5;

/** @param {Finding} finding @param {[label: string, act: () => void][]} actions the buttons of the card */
export function findingCard({ code, message, sprites, notes, fix }, actions) {
  const lines = sprites.slice(0, MOST_SPRITES_NAMED).map((name, at) => element("li", "", element("bdi", "", name), element("span", "faint", `: ${notes[at]}`)));
  if (sprites.length > lines.length) lines.push(element("li", "faint", `and ${sprites.length - lines.length} more`));
  const buttons = actions.map(([label, act]) => {
    const made = element("button", "", label);
    // The second click of a double click would hit the next card.
    made.addEventListener("click", ({ detail }) => detail > 1 || act());
    return made;
  });
  const how = fix.startsWith("[[") ? element("details", "", element("summary", "", "The rule"), element("pre", "", fix)) : element("p", "", fix);
  const card = element("article", "finding", element("p", "", message), element("ul", "", ...lines), how, element("div", "buttons", ...buttons));
  card.dataset.code = code;
  return card;
}
