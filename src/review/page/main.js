// Shows the report that html.rs has put into the file itself.

import { byId, element } from "../../export/preview/dom.js";
import { Comparison } from "./comparison.js";

/** @import { Frame } from "./comparison.js" */

/** @typedef {{ label: string, frames: number[], durations: number[] }} StoredClip its frames are indexes into those of the report */
/** @typedef {{ atlas: string | null, oldName: string | null, name: string, note: string, clips: StoredClip[] }} Line */
/** @typedef {{ heading: string, atlas: string | null, fix: string | null, lines: Line[] }} Section */
/** @typedef {{ title: string, summary: string[], remarks: string[], sections: Section[], frames: Frame[] }} Report */

/** @type {Report} */
const report = JSON.parse(byId("report", HTMLScriptElement).text);
const [play, marks] = ["play", "marks"].map((id) => byId(id, HTMLInputElement));
const backdrop = byId("backdrop", HTMLSelectElement);
/** @type {Map<Element, Comparison>} */
const comparisons = new Map();
/** @type {Set<Element>} */
const inSight = new Set();
/** How many milliseconds the animations have played. */
let time = 0;

function chosenMode() {
  return /** @type {HTMLInputElement} */ (document.querySelector("[name=mode]:checked")).value;
}

function drawAll() {
  const look = { mode: chosenMode(), marks: marks.checked, time };
  for (const card of inSight) comparisons.get(card)?.draw(look);
}

function arrangeAll() {
  document.body.dataset.backdrop = backdrop.value;
  const mode = chosenMode();
  for (const comparison of comparisons.values()) comparison.arrange(mode);
  drawAll();
}

/** @param {string} name */
const named = (name) => element("bdi", "", name);

/** @param {Line} line */
function wordsOf({ atlas, oldName, name, note }) {
  const renaming = oldName === null ? [] : [named(oldName), " → "];
  const place = atlas === null ? [] : [" in ", named(atlas)];
  return [...renaming, named(name), ...place, element("span", "faint", note && `: ${note}`)];
}

/** @param {Line} line */
function cardOf(line) {
  const clips = line.clips.map((clip) => ({ ...clip, frames: clip.frames.map((index) => report.frames[index]) }));
  const comparison = new Comparison(clips, drawAll);
  const card = element("article", "card", element("h3", "", ...wordsOf(line)), comparison.element);
  comparisons.set(card, comparison);
  return card;
}

/** @param {Section} section */
function sectionOf({ heading, atlas, fix, lines }) {
  const cards = element("div", "cards", ...lines.filter(({ clips }) => clips.length > 0).map(cardOf));
  const list = element("ul", "");
  for (const line of lines.filter(({ clips }) => clips.length === 0)) list.append(element("li", "", ...wordsOf(line)));
  const title = element("h2", "", ...(atlas === null ? [] : [named(atlas), ": "]), heading);
  return element("section", "", title, ...[cards, list].filter((part) => part.hasChildNodes()), fix === null ? "" : element("pre", "", fix));
}

/** @param {number} last when the frame before was drawn @param {number} now */
function animate(last, now) {
  if (play.checked) time += now - last;
  drawAll();
  requestAnimationFrame((next) => animate(now, next));
}

document.title = byId("title", HTMLElement).textContent = report.title;
byId("content", HTMLElement).append(
  ...report.summary.map((sentence) => element("p", "", sentence)),
  ...report.sections.map(sectionOf),
  ...report.remarks.map((sentence) => element("p", "remark", sentence)),
);
const allClips = [...comparisons.values()].map(({ clips }) => clips);
byId("modes", HTMLElement).hidden = !allClips.some((clips) => clips.length === 2);
play.checked = !matchMedia("(prefers-reduced-motion)").matches;
const hasAnimation = allClips.flat().some(({ durations }) => durations.length > 0);
byId("play-label", HTMLElement).hidden = !hasAnimation;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
  drawAll();
}, { rootMargin: "400px" });
for (const card of comparisons.keys()) observer.observe(card);
addEventListener("change", arrangeAll);
arrangeAll();
if (hasAnimation) requestAnimationFrame((now) => animate(now, now));
