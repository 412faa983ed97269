import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, openFolder } from "./browser.mjs";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { GEM, NAME, RUN, WALK, documented, packFixture, packManual, packOddSizes } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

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

test("Chromium shows every type of page that is accepted for CSS", async (t) => {
  const { root, atlases } = packPairs(t, "css", { canShrink: false });
  const page = await openFolder(t, browser, root, { viewport: BOARD });
  await assertDrawsPairs(t, atlases, async ({ key, items }) => {
    await page.setContent(`<!doctype html><link rel="stylesheet" href="${key}/atlas.css"><body>`);
    await page.evaluate(showInPage, items.map((item) => ({ ...item, className: `atlas-${item.name.replace(".png", "")}` })));
    await page.waitForFunction(hasLoadedBackgrounds);
    return premultiplied(PNG.sync.read(await page.screenshot({ omitBackground: true })).data);
  });
});

test("Chromium plays an animation and stays on its last frame", async (t) => {
  const atlas = packFixture(t, "--format", "json,css");
  const sprites = atlas.sprites.filter(({ name }) => WALK.includes(name));
  const dress = (name) => ({ className: classOf("hero/walk--play"), time: [124, 126, 5000][WALK.indexOf(name)] });
  await assertShows(t, { ...atlas, sprites }, dress);
});

const screenshot = async (element) => PNG.sync.read(await element.screenshot({ omitBackground: true }));

test("The manual's lines for CSS show the scale of the screen, from any page", async (t) => {
  const { folder } = packManual(t, "--format", "json,css");
  for (const deviceScaleFactor of [1, 2]) {
    const page = await openFolder(t, browser, folder, { deviceScaleFactor });
    await page.setContent(`<!doctype html><body style="display: grid; justify-items: start">${documented("css", "Load and draw")}`);
    await page.evaluate(() => document.getAnimations().forEach((one) => Object.assign(one, { playbackRate: 0, currentTime: 450 })));
    await page.waitForFunction(hasLoadedBackgrounds);
    for (const [at, { png }] of [GEM, RUN[1]].entries()) {
      const element = page.locator("i").nth(at);
      const url = await element.evaluate((one) => getComputedStyle(one).backgroundImage);
      assert.equal(url.includes("@2x"), deviceScaleFactor === 2);
      const shown = await screenshot(element);
      assert.deepEqual([shown.width, shown.height], [png.width * deviceScaleFactor, png.height * deviceScaleFactor]);
      const inSource = (at) => Math.floor(at / shown.width / deviceScaleFactor) * png.width + Math.floor((at % shown.width) / deviceScaleFactor);
      const expected = shown.data.map((_, at) => png.data[inSource(at >> 2) * 4 + (at % 4)]);
      assert(premultiplied(shown.data).equals(premultiplied(expected)));
    }
  }
});

/** Each colour must lie within half a pixel of the page, and one of the screen, of its place in the source. */
function assertIsInPlace(shown, { name, png, inset }, scale) {
  const [reach, { width, height }] = [0.5 / scale + 1, png];
  let opaque = 0;
  for (let at = 0; at < width * height; at++) {
    const [x, y, [red, green, , alpha]] = [at % width, Math.floor(at / width), shown.data.subarray(at * 4)];
    const depth = Math.min(x, y, width - 1 - x, height - 1 - y) - inset;
    const where = `${name} at ${x},${y} of scale ${scale}`;
    if (depth < -2 / scale) assert.equal(alpha, 0, where);
    if (depth < 1.5 / scale) continue;
    opaque++;
    assert(alpha === 255 && Math.abs((red * width) / 255 - x) <= reach && Math.abs((green * height) / 255 - y) <= reach, where);
  }
  assert(opaque > 100);
}

test("Chromium gives a sprite with odd sides one size at every scale, and fills it with the whole picture", async (t) => {
  const scales = [1, 0.5, 0.25, 0.3, 1.5];
  const { folder, sprites } = packOddSizes(t, "--format", "json,css", "--scale", scales.join());
  for (const scale of scales) {
    const page = await openFolder(t, browser, folder);
    await page.addStyleTag({ url: encodeURIComponent(`${NAME}${scale === 1 ? "" : `@${scale}x`}.css`) });
    await page.evaluate(showInPage, sprites.map(({ name }, at) => ({ className: classOf(name), x: 10 + 100 * at, y: 10 })));
    await page.waitForFunction(hasLoadedBackgrounds);
    for (const [at, sprite] of sprites.entries()) {
      const element = page.locator("i").nth(at);
      const { width, height } = await element.boundingBox();
      assert.deepEqual([width, height], [sprite.png.width, sprite.png.height]);
      assertIsInPlace(await screenshot(element), sprite, scale);
    }
  }
});
