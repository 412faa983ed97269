// Starts the editor: puts its tools around the preview's panels, and updates both whenever the program's state changes.

import { atlas } from "../../export/preview/atlas.js";
import { byId } from "../../export/preview/dom.js";
import { Panels } from "../../export/preview/panels.js";
import { select } from "../../export/preview/selection.js";
import { connectHeader, showHeader } from "./header.js";
import { follow, link } from "./link.js";
import { badge, problemsOfSprite, showProblems } from "./problems.js";
import { catchUp, onAtlas } from "./project.js";
import { showStart } from "./start.js";
import { Tools } from "./tools.js";

/** Moves the parts of editor.html to their places among the preview's. */
function arrange() {
  const part = (/** @type {string} */ id) => byId(id, HTMLElement);
  const main = /** @type {HTMLElement} */ (part("view").parentElement);
  document.body.classList.add("editor");
  document.title = part("title").textContent = "atlasmith";
  part("search").after(part("actions"));
  part("sprite-panel").prepend(part("atlas-list"));
  part("view").after(part("stage"), part("stage-note"));
  main.replaceWith(part("centre"), part("side"));
  part("alert").after(main);
  part("side").append(part("animation-panel"));
  byId("order", HTMLSelectElement).value = "name";
}

arrange();
connectHeader();
const panels = new Panels();
const tools = new Tools(panels);
panels.spriteList.badgesOf = (/** @type {import("../../export/preview/atlas.js").Sprite} */ sprite) => badge(problemsOfSprite(sprite));

/** @type {import("./problems.js").Navigation} */
const goTo = {
  sprite(sprite) {
    select([sprite]);
    panels.viewer.reveal(sprite);
    panels.spriteList.goTo(sprite);
  },
  option(key) {
    tools.choose(tools.settings);
    tools.settings.goTo(key);
  },
  sheet(sheet) {
    tools.slice.open(sheet);
    tools.choose(tools.slice);
  },
};

onAtlas((keepsPlace) => {
  const isEmpty = atlas.pages.length === 0;
  document.body.classList.toggle("without-atlas", isEmpty);
  document.title = isEmpty ? "atlasmith" : `${atlas.name} · atlasmith`;
  showProblems(goTo);
  if (!isEmpty) panels.show(keepsPlace);
  if (link.state) showHeader(link.state);
  tools.refresh();
});

let shownProblems = "";
document.body.classList.add("without-atlas");
follow(() => {
  const { state, isStopped } = link;
  const stopped = byId("stopped", HTMLElement);
  stopped.hidden = !isStopped;
  for (const part of document.body.children) if (part instanceof HTMLElement) part.inert = isStopped && part !== stopped;
  if (!state) return;
  showStart(state);
  if (shownProblems !== JSON.stringify(state.problems)) {
    shownProblems = JSON.stringify(state.problems);
    showProblems(goTo);
    panels.applySearch(true);
  }
  showHeader(state);
  tools.refresh();
  catchUp();
});
