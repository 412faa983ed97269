// Starts the editor: puts its parts around the preview's panels, and shows the store in both whenever it is replaced.

import { spriteNamed } from "../../export/preview/atlas.js";
import { byId } from "../../export/preview/dom.js";
import { Panels } from "../../export/preview/panels.js";
import { select } from "../../export/preview/selection.js";
import { act } from "./actions.js";
import { AtlasList } from "./atlas-list.js";
import { followArt } from "./chosen.js";
import { betweenClicks } from "./clicks.js";
import { offer } from "./controls.js";
import { showDrawer } from "./drawer.js";
import { FolderDialog } from "./folders.js";
import { connectHeader, showHeader } from "./header.js";
import { connectKeys } from "./keys.js";
import { followBuild, followLoose, hasLastBuild, setViewerAtlas } from "./pictures.js";
import { badge, problemsOfSprite } from "./problems.js";
import { connectStart, showStart } from "./start.js";
import { changeDetector, onUpdate, openSummary, store, update } from "./store.js";
import { follow } from "./sync.js";
import { Tools } from "./tools.js";

/** Moves the parts of editor.html to their places among the preview's. */
function arrange() {
  const part = (/** @type {string} */ id) => byId(id, HTMLElement);
  const main = /** @type {HTMLElement} */ (part("view").parentElement);
  document.body.classList.add("editor");
  document.title = part("title").textContent = "atlasmith";
  part("search").replaceWith(part("actions"), part("search"));
  part("sprite-panel").before(part("atlas-panel"));
  part("sprites-heading").after(part("search"));
  part("view").after(part("stage"), part("stage-note"));
  part("map").before(part("scale"));
  main.replaceWith(part("work"));
  part("centre").prepend(main);
  part("side").append(part("animation-panel"));
  byId("order", HTMLSelectElement).value = "name";
}

arrange();
const scales = byId("scale", HTMLSelectElement);
const panels = new Panels();
const folders = new FolderDialog();
const tools = new Tools(panels, folders);
const atlasList = new AtlasList();
panels.spriteList.badgesOf = (/** @type {{ name: string }} */ { name }) => badge(problemsOfSprite(name));

/** @type {import("./drawer.js").Navigation} */
const goTo = {
  sprite(name) {
    const sprite = spriteNamed(name);
    if (!sprite) return;
    if (tools.current.isWide) tools.choose(tools.all[0]);
    select([sprite]);
    panels.reveal(sprite);
  },
  option(key) {
    tools.choose(tools.settings);
    tools.settings.goTo(key);
  },
  sheet(path) {
    tools.slice.open([path]);
    tools.choose(tools.slice);
  },
  animations: () => tools.choose(tools.timeline),
};

const hasAtlasChanged = changeDetector();
const havePicturesChanged = changeDetector();
const haveProblemsChanged = changeDetector();

/** Shows the open atlas in the preview's panels. */
function showViewer() {
  const { open, art, built, loose, scale, project } = store;
  const summary = openSummary();
  const isOtherAtlas = hasAtlasChanged(open);
  if (havePicturesChanged(open, art, built, loose)) {
    setViewerAtlas();
    if (isOtherAtlas) {
      tools.reset();
      select([]);
    }
    panels.show(!isOtherAtlas);
    followArt();
  }
  if (haveProblemsChanged(project?.problems)) panels.spriteList.list.redraw();
  document.body.classList.toggle("without-sprites", !art?.sprites.length);
  document.body.classList.toggle("without-pages", !art || !built);
  document.title = summary ? `${summary.name} · atlasmith` : "atlasmith";
  offer(scales, summary?.build?.scales.map((one, at) => [String(at), `Scale ${one.scale}`]) ?? []);
  scales.selectedIndex = Math.min(scale, scales.length - 1);
  scales.hidden = scales.length < 2;
}

function render() {
  const { project } = store;
  if (!project) return;
  showStart(project);
  showHeader(project);
  atlasList.show();
  showViewer();
  showDrawer(goTo);
  tools.refresh();
  folders.showOffer();
  document.body.ariaBusy = String(store.opening !== null || store.pending.length > 0 || !hasLastBuild());
  followBuild();
  followLoose();
}

// Art may have changed where no watcher sees it, as in a folder that no atlas takes yet.
addEventListener("focus", () => {
  if (store.program !== "running" || !store.project?.hasConfig) return;
  act({ kind: "refresh" });
  folders.showOffer(true);
});
scales.addEventListener("change", () => update({ scale: scales.selectedIndex }));
connectHeader();
connectKeys(tools);
connectStart(() => tools.choose(tools.files));
onUpdate(betweenClicks(render));
follow();
