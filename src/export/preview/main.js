// The preview: the atlas and the pages that html.rs has put into the file itself.

import { atlas, setAtlas } from "./atlas.js";
import { byId, isTyping } from "./dom.js";
import { setPageFiles } from "./paint.js";
import { Panels } from "./panels.js";

setAtlas(JSON.parse(byId("atlas", HTMLScriptElement).text));
setPageFiles(async (page, version) => {
  const find = (/** @type {string} */ wanted) => document.querySelector(`[data-page="${page}"][data-version="${wanted}"]`);
  // A page without loss has only its exact version.
  const exact = version.replace(/[^~]+$/, "exact");
  const binary = atob((find(version) ?? find(exact))?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes]);
});
document.title = `${atlas.name} · atlas preview`;
const panels = new Panels();
panels.show(false);
addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "," || event.key === ".") panels.animationList.step(event.key === "," ? -1 : 1);
});
