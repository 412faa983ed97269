import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, openFolder } from "./browser.mjs";
import { assertDrawsExactly, fromWebGl } from "./compare.mjs";
import { NAME, SETS, SHAPE_SETS, WALK, documented, packFixture, pathOf } from "./fixture.mjs";

const browser = await launchBrowser();
after(() => browser.close());

async function load(t, folder, files) {
  const page = await openFolder(t, browser, folder);
  await page.addScriptTag({ path: pathOf("node_modules/pixi.js/dist/pixi.min.js") });
  // What a game gets by importing `pixi.js/dds` and `pixi.js/ktx`.
  await page.evaluate(({ extensions, loadDDS, loadKTX } = globalThis.PIXI) => void extensions.add(loadDDS, loadKTX));
  const loadAll = async (urls) => void (globalThis.sheets = Object.values(await globalThis.PIXI.Assets.load(urls)));
  await page.evaluate(loadAll, files.map(encodeURIComponent));
  return page;
}

async function drawInPage({ width, height, items }) {
  const { Assets, Container, Sprite, autoDetectRenderer } = globalThis.PIXI;
  const renderer = (globalThis.renderer ??= await autoDetectRenderer({ preference: "webgl", backgroundAlpha: 0 }));
  renderer.resize(width, height);
  const stage = new Container();
  for (const { name, x, y } of items) {
    const texture = Assets.cache.get(name);
    texture.source.scaleMode = "nearest";
    stage.addChild(new Sprite({ texture, x, y }));
  }
  renderer.render(stage);
  const [{ gl }, pixels] = [renderer, new Uint8Array(width * height * 4)];
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels.toBase64();
}

for (const [label, pack, allFormats] of SETS) {
  const variants = [["--rotate"], ["--image-format=webp"]].map((flags) => ["--format", "json,pixi", ...flags]);
  for (const flags of [["--format", allFormats], ...variants]) {
    test(`PixiJS draws ${label} from the first file alone ${flags[2] ?? ""}`, async (t) => {
      const { folder, sprites } = pack(t, ...flags);
      const page = await load(t, folder, [`${NAME}.pixi.json`]);
      const draw = async (board) => fromWebGl(await page.evaluate(drawInPage, board), board);
      // Chromium rounds down as it premultiplies a WebP for PixiJS.
      const leastPsnr = flags.includes("--image-format=webp") ? 55 : undefined;
      await assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], draw, leastPsnr);
    });
  }
}

for (const [label, pack] of SETS) {
  for (const file of ["bc7.dds", "bc7.ktx", "astc4x4.ktx", "bc3.dds", "etc2.ktx"]) {
    test(`PixiJS draws ${label} from ${file}`, async (t) => {
      const { folder, sprites } = pack(t, "--format", "json,pixi", "--image-format", file);
      const page = await load(t, folder, [`${NAME}.pixi.json`]);
      const draw = async (board) => fromWebGl(await page.evaluate(drawInPage, board), board);
      await assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], draw, /^(bc7|astc)/.test(file) ? 33 : 28);
    });
  }
}

test("PixiJS loads all pages at once, and finds animations, borders and sizes at another scale", async (t) => {
  const { folder, stems } = packFixture(t, "--format", "json,pixi", "--scale", "2", "--max-size", "88");
  const page = await load(t, folder, stems.map((stem) => `${stem}.pixi.json`));
  const found = await page.evaluate(() => {
    const panel = globalThis.PIXI.Assets.cache.get("panel.png");
    const animations = globalThis.sheets.flatMap((sheet) => Object.entries(sheet.animations));
    const labels = animations.map(([name, frames]) => [name, frames.map((texture) => texture.label)]);
    return { size: [panel.width, panel.height], borders: panel.defaultBorders, labels };
  });
  const borders = { left: 1, top: 2, right: 3, bottom: 4 };
  assert.deepEqual(found, { size: [12, 10], borders, labels: [["hero/walk", WALK]] });
});

/** Draws with the documented `spriteFrom`. With `turn`, each item is rotated, enlarged and filtered. */
async function drawShapesInPage({ width, height, items, code, turn }) {
  const { Container, MeshSimple, Sprite, Texture, autoDetectRenderer } = globalThis.PIXI;
  const spriteFrom = new Function("MeshSimple", "Sprite", "Texture", `${code}; return spriteFrom;`)(MeshSimple, Sprite, Texture);
  const renderer = (globalThis.renderer ??= await autoDetectRenderer({ preference: "webgl", backgroundAlpha: 0 }));
  renderer.resize(width, height);
  const [stage, [first]] = [new Container(), globalThis.sheets];
  for (const { name, x, y } of items) {
    const sheet = [first, ...first.linkedSheets].find(({ data }) => name in data.frames);
    sheet.textureSource.scaleMode = turn ? "linear" : "nearest";
    Object.assign(stage.addChild(spriteFrom(sheet, name)), { x, y, ...turn });
  }
  renderer.render(stage);
  const [{ gl }, pixels] = [renderer, new Uint8Array(width * height * 4)];
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels.toBase64();
}

async function drawerOfShapes(t, { folder }) {
  const page = await load(t, folder, [`${NAME}.pixi.json`]);
  return async (board) => fromWebGl(await page.evaluate(drawShapesInPage, { ...board, code: documented("PixiJS") }), board);
}

for (const [label, pack] of SHAPE_SETS) {
  for (const flags of [["--pieces"], ["--mesh", "--rotate"]]) {
    test(`PixiJS draws ${label} with ${flags[0]}`, async (t) => {
      const atlas = pack(t, "--format", "json,pixi", ...flags);
      await assertDrawsExactly(atlas.sprites, ({ pivot }) => pivot ?? [0, 0], await drawerOfShapes(t, atlas));
    });
  }

  test(`PixiJS shows no pinhole and no seam in ${label} when pieces are turned and enlarged`, async (t) => {
    const [whole, cut] = [[], ["--pieces", "--piece-cost", "10"]].map((flags) => pack(t, "--format", "json,pixi", ...flags));
    const [drawWhole, drawCut] = [await drawerOfShapes(t, whole), await drawerOfShapes(t, cut)];
    const small = whole.sprites.filter(({ png }) => Math.max(png.width, png.height) <= 128);
    let opaque = 0;
    for (let first = 0; first < small.length; first += 25) {
      const items = small.slice(first, first + 25).map(({ name }, at) => ({ name, x: 200 + (at % 5) * 330, y: 150 + Math.floor(at / 5) * 330 }));
      const board = { width: 1800, height: 1800, items, turn: { rotation: 0.37 + first / 4000, scale: 1.73 } };
      const [expected, drawn] = [await drawWhole(board), await drawCut(board)];
      for (let at = 3; at < expected.length; at += 4) {
        // The outer edge of a rectangle is not filtered, so a pixel there may fall on either side of it.
        if (expected[at] < 255 || [-4, 4, -7200, 7200].some((step) => expected[at + step] < 255)) continue;
        opaque++;
        // Filtering is coarse in software. A pinhole is off by up to 255.
        const error = Math.max(...[0, 1, 2, 3].map((back) => Math.abs(expected[at - back] - drawn[at - back])));
        assert(error <= 24, `off by ${error} at ${(at >> 2) % 1800},${Math.floor(at / 7200)} from sprite ${first} on`);
      }
    }
    assert(opaque > 10_000);
  });
}
