import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, openFolder } from "./browser.mjs";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { NAME, WALK, packFixture } from "./fixture.mjs";

const browser = await launchBrowser();
after(() => browser.close());

const classOf = (name) => `${NAME}-${name.replace(/\.png$/, "")}`.replace(/[^\p{L}\d_]/gu, "-");

function showInPage(items) {
  const { document } = globalThis;
  const show = ({ className, x, y, time }) => {
    const element = document.body.appendChild(Object.assign(document.createElement("i"), { className }));
    Object.assign(element.style, { position: "absolute", left: `${x}px`, top: `${y}px` });
    element.getAnimations().forEach((animation) => Object.assign(animation, { playbackRate: 0, currentTime: time }));
    return globalThis.getComputedStyle(element).transformOrigin;
  };
  return items.map(show);
}

function hasLoadedBackgrounds() {
  const { document, getComputedStyle } = globalThis;
  const urlOf = (element) => getComputedStyle(element).backgroundImage.slice('url("'.length, -'")'.length);
  return [...document.querySelectorAll("i")].every((element) => performance.getEntriesByName(urlOf(element)).length);
}

/** `dress` gives the class of a sprite, and the time to stop its animation at. Returns the transform origins. */
async function assertShows(t, { folder, stems, sprites }, dress) {
  const page = await openFolder(t, browser, folder);
  await page.addStyleTag({ url: encodeURIComponent(`${stems[0]}.css`) });
  // Many sites reset this for every element.
  await page.addStyleTag({ content: "* { box-sizing: border-box }" });
  const origins = [];
  await assertDrawsExactly(sprites, () => [0, 0], async ({ width, height, items }) => {
    await page.setViewportSize({ width, height });
    origins.push(...(await page.evaluate(showInPage, items.map((item) => ({ ...item, ...dress(item.name) })))));
    await page.waitForFunction(hasLoadedBackgrounds);
    return premultiplied(PNG.sync.read(await page.screenshot({ omitBackground: true })).data);
  });
  return origins;
}

for (const flags of [[], ["--scale", "2", "--filter", "nearest", "--max-size", "88"]]) {
  test(`Chromium shows the fixture at its own size ${flags.join(" ")}`, async (t) => {
    const atlas = packFixture(t, "--format", "json,css", ...flags);
    const origins = await assertShows(t, atlas, (name) => ({ className: classOf(name) }));
    const origin = ({ pivot, png }) => (pivot ?? [png.width / 2, png.height / 2]).map((length) => `${length}px`).join(" ");
    assert.deepEqual(origins, atlas.sprites.map(origin));
  });
}

test("Chromium plays an animation and stays on its last frame", async (t) => {
  const atlas = packFixture(t, "--format", "json,css");
  const sprites = atlas.sprites.filter(({ name }) => WALK.includes(name));
  const dress = (name) => ({ className: classOf("hero/walk--play"), time: [124, 126, 5000][WALK.indexOf(name)] });
  await assertShows(t, { ...atlas, sprites }, dress);
});
