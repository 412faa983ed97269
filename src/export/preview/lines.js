// How many lines a text takes, which a long list must know of items that have no element.

import { element, partsOfName } from "./dom.js";

/** The height of a line of `.name` in style.css. */
export const LINE_HEIGHT = 17;
/** The most room that a broken line leaves unused. */
const WIDEST_LETTER = 14;

const ruler = element("canvas", "").getContext("2d");
const bodyStyle = getComputedStyle(document.body);
if (ruler) ruler.font = `${bodyStyle.fontSize} ${bodyStyle.fontFamily}`;
/** @type {Map<string, number[]>} */
const widthsByName = new Map();

/** The width of a text in the page's font. @param {string} text */
export function widthOf(text) {
  // All figures are as wide as a zero on the page.
  return Math.ceil(ruler?.measureText(text.replace(/\d/g, "0")).width ?? WIDEST_LETTER * text.length);
}

/** The most lines that the `nameLabel` of a name takes. @param {string} name @param {number} room its width */
export function linesOfName(name, room) {
  const widths = widthsByName.get(name) ?? partsOfName(name).map(widthOf);
  widthsByName.set(name, widths);
  let lines = 0;
  let left = 0;
  for (const width of widths) {
    if (width > left) {
      lines += width > room ? Math.ceil(width / Math.max(room - WIDEST_LETTER, WIDEST_LETTER)) : 1;
      left = room;
    }
    left -= width;
  }
  return lines;
}
