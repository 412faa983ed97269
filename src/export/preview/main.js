// Puts the panels together and connects the controls.

import { AnimationList } from "./animations.js";
import { atlas, framesOf, nameFilter, sharersOf } from "./atlas.js";
import { byId, counted } from "./dom.js";
import { chooseVersion } from "./paint.js";
import { PageList } from "./pages.js";
import { shapeSavings } from "./shapes.js";
import { SpriteList } from "./sprites.js";
import { Viewer } from "./viewer.js";

const searchBox = byId("search", HTMLInputElement);
const backdrop = byId("backdrop", HTMLSelectElement);
/** @type {PageList} */
const pageList = new PageList((page) => viewer.showPage(page));
const viewer = new Viewer((page) => pageList.markCurrent(page));
const spriteList = new SpriteList(viewer);
const animationList = new AnimationList(viewer);

function showHeader() {
  const duplicates = atlas.sprites.filter((sprite) => sharersOf(sprite)[0] !== sprite).length;
  const [{ format, premultiplied }] = atlas.pages;
  document.title = `${atlas.name} · atlas preview`;
  byId("title", HTMLElement).textContent = atlas.name;
  byId("summary", HTMLElement).textContent = [
    counted(atlas.sprites.length, "sprite"),
    counted(duplicates, "duplicate"),
    counted(atlas.animations.length, "animation"),
    counted(atlas.pages.length, "page"),
    premultiplied ? `${format}, premultiplied` : format,
    ...shapeSavings(),
  ].join(" · ");
}

function applySearch() {
  const isMatch = nameFilter(searchBox.value);
  const matches = atlas.sprites.filter(isMatch);
  for (const panel of [viewer, pageList, spriteList]) panel.showMatches(matches);
  animationList.showMatches(atlas.animations.filter((one) => isMatch(one) || framesOf(one).some(isMatch)));
}

function connectControls() {
  const zoomControls = [
    { id: "zoom-in", keys: ["+", "="], act: () => viewer.stepZoom(1) },
    { id: "zoom-out", keys: ["-"], act: () => viewer.stepZoom(-1) },
    { id: "zoom-reset", keys: ["1"], act: () => viewer.zoomTo(1) },
    { id: "zoom-fit", keys: ["0"], act: () => viewer.fit() },
  ];
  for (const { id, act } of zoomControls) byId(id, HTMLElement).addEventListener("click", act);
  addEventListener("keydown", (event) => {
    if (event.target === searchBox || event.ctrlKey || event.metaKey || event.altKey) return;
    zoomControls.find(({ keys }) => keys.includes(event.key))?.act();
    if (event.key === "/") {
      event.preventDefault();
      searchBox.focus();
    }
  });
  searchBox.addEventListener("input", applySearch);
  searchBox.addEventListener("keydown", (event) => {
    const first = event.key === "Enter" && atlas.sprites.find(nameFilter(searchBox.value));
    if (first) viewer.reveal(first);
  });
  backdrop.addEventListener("change", () => {
    document.body.dataset.backdrop = backdrop.value;
    viewer.repaint();
  });
}

showHeader();
connectControls();
viewer.showPage(0);
applySearch();

const versions = byId("version", HTMLSelectElement);
for (const { format } of atlas.pages[0].files.filter(({ psnr }) => psnr !== null)) {
  versions.append(new Option(`As ${format.toUpperCase()}`, format));
  versions.hidden = false;
}
versions.addEventListener("change", () => {
  chooseVersion(versions.value);
  viewer.loadPixels();
});
