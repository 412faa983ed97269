// The preview: the atlas and the pages that html.rs has put into the file itself.

import { atlas, setAtlas, spriteNamed } from "./atlas.js";
import { byId, counted, isTyping } from "./dom.js";
import { findingCard } from "./findings.js";
import { exactVersionOf, setPageFiles } from "./paint.js";
import { Panels } from "./panels.js";
import { select } from "./selection.js";

/** @import { Finding } from "./findings.js" */

setAtlas(JSON.parse(byId("atlas", HTMLScriptElement).text));
setPageFiles(async (page, version) => {
  const find = (/** @type {string} */ wanted) => document.querySelector(`[data-page="${page}"][data-version="${wanted}"]`);
  // A page without loss has only its exact version.
  const binary = atob((find(version) ?? find(exactVersionOf(version)))?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes]);
});
document.title = `${atlas.name} · atlas preview`;
const panels = new Panels();
panels.show(false);

/** @param {Finding} finding */
function showSprites({ sprites: names }) {
  const sprites = names.flatMap((name) => spriteNamed(name) ?? []);
  select(sprites);
  panels.reveal(sprites[0]);
}

/** @type {Finding[]} */
const findings = JSON.parse(byId("savings", HTMLScriptElement).text);
byId("findings", HTMLElement).hidden = findings.length === 0;
byId("finding-count", HTMLElement).textContent = counted(findings.length, "finding");
byId("finding-list", HTMLElement).append(...findings.map((finding) => findingCard(finding, [["Show", () => showSprites(finding)]])));

addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "," || event.key === ".") panels.animationList.step(event.key === "," ? -1 : 1);
});
