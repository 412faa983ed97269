import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, openFolder } from "./browser.mjs";
import { assertDrawsExactly, fromWebGl } from "./compare.mjs";
import { ATLASMITH, GEM, NAME, RUN, SCALES, SETS, SHAPE_SETS, TOO_DARK, WALK, documented, manual, packFixture, packManual, packShapes, pathOf, scratch } from "./fixture.mjs";
import { MIXED_IMAGES, assertDrawsMixed, packMixed } from "./mixed.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

const browser = await launchBrowser();
after(() => browser.close());

async function open(t, folder, options) {
  const page = await openFolder(t, browser, folder, options);
  await page.addScriptTag({ path: pathOf("node_modules/pixi.js/dist/pixi.min.js") });
  return page;
}

async function load(t, folder, files) {
  const page = await open(t, folder);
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
  for (const flags of [["--format", allFormats, "--trim"], ...variants]) {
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

/** Loads one atlas with the manual's lines, draws its items, and forgets it again. */
async function drawPairInPage({ width, height, key, items, lines, file = "atlas.pixi.json" }) {
  const { Assets, Container, Sprite, autoDetectRenderer } = globalThis.PIXI;
  const renderer = (globalThis.renderer ??= await autoDetectRenderer({ preference: "webgl", backgroundAlpha: 0, width, height }));
  const url = `${key}/${file}`;
  await new Function("Assets", `return (async () => { ${lines.replace("atlas.pixi.json", url)} })()`)(Assets);
  const stage = new Container();
  for (const { name, x, y, zoom } of items) stage.addChild(Object.assign(Sprite.from(name), { x, y, scale: zoom }));
  renderer.render(stage);
  const [{ gl }, pixels] = [renderer, new Uint8Array(width * height * 4)];
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  await Assets.unload(url);
  return pixels.toBase64();
}

test("PixiJS draws every type of page that is accepted for it", async (t) => {
  const { root, atlases } = packPairs(t, "pixi");
  cpSync(pathOf("node_modules/pixi.js/transcoders/ktx"), join(root, "transcoder"), { recursive: true });
  const page = await open(t, root);
  // Each of the manual's imports adds one loader. That for rgba8.ktx2 would fetch its transcoder from the internet.
  const loaders = Array.from(documented("pixi", "GPU files").matchAll(/"pixi.js\/(\w+)"/g), ([, name]) => `PIXI.load${name.toUpperCase()}`);
  await page.evaluate(`PIXI.extensions.add(${loaders}, PIXI.loadKTX2);
    PIXI.setKTXTranscoderPath({ jsUrl: origin + "/transcoder/libktx.js", wasmUrl: origin + "/transcoder/libktx.wasm" });`);
  await assertDrawsPairs(t, atlases, async ({ key, items, hasMipmaps, isGpuFile }) => {
    const lines = documented("pixi", hasMipmaps && !isGpuFile ? "Mipmaps" : "Load and draw").split("\n")[0];
    return fromWebGl(await page.evaluate(drawPairInPage, { ...BOARD, key, items, lines }), BOARD);
  });
});

for (const [scale, name, ...pattern] of [[2, "atlas"], [0.5, "atlas"], [2, "atlas", "--file-name", "{name}@{scale}x"], [1, "ui@2x"]]) {
  const file = scale === 1 ? `${name}.pixi.json` : `${name}@${scale}x.pixi.json`;
  test(`PixiJS draws GPU files at other scales: ${file} ${pattern.join(" ")}`, async (t) => {
    // The art counts as being of this scale, and is drawn at that zoom, so that nothing is resampled.
    const flags = [`--source-scale=${scale}`, `--scale=${scale}`, "--name", name, ...pattern];
    const { root, atlases } = packPairs(t, "pixi", { files: ["bc7.dds", "bc3.ktx", "etc2.ktx", "rgba8.dds"], canShrink: false, flags });
    const page = await open(t, root);
    await page.evaluate("PIXI.extensions.add(PIXI.loadDDS, PIXI.loadKTX)");
    const lines = documented("pixi", "Load and draw").split("\n")[0];
    await assertDrawsPairs(t, atlases, async ({ key, items }) => {
      const zoomed = items.map((item) => ({ ...item, zoom: scale }));
      return fromWebGl(await page.evaluate(drawPairInPage, { ...BOARD, key, items: zoomed, lines, file }), BOARD);
    });
  });
}

for (const [flags, pages] of [...MIXED_IMAGES, [["--image-format", "bc3"], ["atlas-2.png", "atlas-3.bc3.dds", "atlas.bc3.dds"]]]) {
  test(`PixiJS draws an atlas of mixed pages: ${pages.join(", ")}`, async (t) => {
    const page = await open(t, packMixed(t, ["--engine", "pixi", ...flags], pages));
    await page.evaluate(`PIXI.extensions.add(PIXI.loadDDS); PIXI.Assets.load("atlas.pixi.json").then(() => {})`);
    await assertDrawsMixed(() => [0, 0], async (board) => fromWebGl(await page.evaluate(drawInPage, board), board));
  });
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

/** Runs the body of a function that has PixiJS's exports in scope. */
const runLines = (page, lines) => page.evaluate(`(async ({ AnimatedSprite, Assets, Sprite }) => { ${lines} })(PIXI)`);
const assertDrawsLoaded = (page, sprites) =>
  assertDrawsExactly(sprites, () => [0, 0], async (board) => fromWebGl(await page.evaluate(drawInPage, board), board));

test("The manual's lines for PixiJS find sprites and animations on any page, at the scale of the screen", async (t) => {
  const { folder, sprites } = packManual(t, "--format", "json,pixi");
  const [plain, timing] = manual("engines/pixi", "Load and draw");
  const chosen = plain.replace(/.*\n/, documented("pixi", "Several scales"));
  for (const [lines, deviceScaleFactor, scale] of [[plain, 2, 1], [chosen, 2, 2], [chosen, 1, 1], [chosen, 0.5, 0.5], [chosen, 3, 1]]) {
    const page = await open(t, folder, { deviceScaleFactor });
    const found = await runLines(page, `${lines}${timing}
      return [gem.texture.source.resolution, gem.width, run.textures.map(({ label }) => label), timed._durations, page === sheet, run.playing, run.animationSpeed];`);
    assert(found[5] && Math.abs(found[6] * 60 - 3 / 0.7) < 0.01, "it must play at its average rate");
    assert.deepEqual(found.slice(0, 4), [scale, GEM.png.width, RUN.map(({ name }) => name), [100, 400, 200]]);
    assert(scale !== 2 || !found[4], "the animation must be on a later page");
    await assertDrawsLoaded(page, sprites);
  }
});

for (const flags of [[], ["--source-scale", "2"], ...["{name}-{page}.{hash}", "{name}_{page}_{scale}", "{name}@{scale}x"].map((pattern) => ["--file-name", pattern])]) {
  test(`PixiJS takes the preferred scale of all the files of the first page ${flags.join(" ")}`, async (t) => {
    const { folder, sprites } = packManual(t, "--format", "json,pixi", ...flags, ...(flags[0] === "--source-scale" ? ["--scale", "2,1,0.5", "--max-size", "32"] : []));
    const isOfFirstPage = (file) => file.endsWith(".pixi.json") && !/^atlas(@[\d.]+x)?[-_](?!1\D)\d/.test(file);
    const files = readdirSync(folder).filter(isOfFirstPage);
    for (const first of SCALES.keys()) {
      const page = await open(t, folder);
      const resolutions = await runLines(page, `
        await Assets.init({ texturePreference: { resolution: [3, ${first}, 0.5, 2, 1] } });
        await Assets.load({ alias: "atlas", src: ${JSON.stringify(first === 1 ? files.toReversed() : files)} });
        return ${JSON.stringify(sprites.map(({ name }) => name))}.map((name) => Assets.cache.get(name).source.resolution);`);
      assert.deepEqual(resolutions, sprites.map(() => first));
    }
  });
}

test("The manual's lines for PixiJS load names with hashes", async (t) => {
  const { folder, sprites } = packManual(t, "--format", "json,pixi", "--file-name", "{name}-{page}.{hash}");
  const page = await open(t, folder);
  const lines = `${documented("pixi", "Names with hashes")} return Assets.cache.get("${GEM.name}").source.resolution;`;
  assert.equal(await runLines(page, lines), 1);
  await assertDrawsLoaded(page, sprites);
});

test("PixiJS draws premultiplied pages rightly with the manual's setting, and only with it", async (t) => {
  const { folder, sprites } = packManual(t, "--format", "json,pixi", "--alpha", "premultiply");
  await assert.rejects(assertDrawsLoaded(await load(t, folder, ["atlas.pixi.json"]), sprites), TOO_DARK);
  const page = await open(t, folder);
  await runLines(page, documented("pixi", "Premultiplied alpha"));
  await assertDrawsLoaded(page, sprites);
});

/** Draws with the documented `spriteFrom`. With `turn`, each item is rotated, enlarged and filtered. */
async function drawShapesInPage({ width, height, items, code, turn }) {
  const { Container, MeshSimple, Sprite, Texture, autoDetectRenderer } = globalThis.PIXI;
  const spriteFrom = new Function("MeshSimple", "Sprite", "Texture", `${code}; return spriteFrom;`)(MeshSimple, Sprite, Texture);
  const renderer = (globalThis.renderer ??= await autoDetectRenderer({ preference: "webgl", backgroundAlpha: 0 }));
  renderer.resize(width, height);
  const [stage, [first]] = [new Container(), globalThis.sheets];
  for (const { name, x, y } of items) {
    const sprite = Object.assign(stage.addChild(spriteFrom(first, name)), { x, y, ...turn });
    sprite.texture.source.scaleMode = turn ? "linear" : "nearest";
  }
  renderer.render(stage);
  const [{ gl }, pixels] = [renderer, new Uint8Array(width * height * 4)];
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels.toBase64();
}

async function drawerOfShapes(t, { folder }, stem = NAME) {
  const page = await load(t, folder, [`${stem}.pixi.json`]);
  return async (board) => fromWebGl(await page.evaluate(drawShapesInPage, { ...board, code: documented("pixi", "Pieces and meshes") }), board);
}

test("PixiJS draws pieces of another scale at the size of the sources", async (t) => {
  const atlas = packShapes(t, "--format", "json,pixi", "--pieces", "--scale", "2", "--filter", "nearest", "--max-size", "256");
  await assertDrawsExactly(atlas.sprites, ({ pivot }) => pivot ?? [0, 0], await drawerOfShapes(t, atlas, `${NAME}@2x`));
});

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

/** Plays one animation of each layer at one place, and returns the picture after each step of time. */
async function dressInPage({ layers, steps }) {
  const { AnimatedSprite, Container, autoDetectRenderer } = globalThis.PIXI;
  const renderer = await autoDetectRenderer({ preference: "webgl", backgroundAlpha: 0, width: 48, height: 48 });
  const doll = new Container({ x: 24, y: 48 });
  for (const layer of layers) {
    const part = doll.addChild(new AnimatedSprite({ textures: globalThis.sheets[0].animations[`fox/${layer}/run`], autoUpdate: false }));
    part.play();
  }
  return Array.from({ length: steps }, () => {
    renderer.render(doll);
    const [{ gl }, pixels] = [renderer, new Uint8Array(48 * 48 * 4)];
    gl.readPixels(0, 0, 48, 48, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    for (const part of doll.children) part.update({ deltaTime: 1 });
    return pixels.toBase64();
  });
}

test("PixiJS dresses the example's layered fox and plays it, as the file shows with those layers", async (t) => {
  const folder = scratch(t);
  const run = (...words) => execFileSync(ATLASMITH, [...words, "--quiet"], { cwd: folder });
  const example = pathOf("../../assets-example");
  run("build", example, "--only=doll", "--format=pixi", "-o", "split");
  run("pack", join(example, "doll/fox.aseprite"), "--no-trim", "-o", "flat");
  const flat = PNG.sync.read(readFileSync(join(folder, "flat/atlas.png")));
  const frames = JSON.parse(readFileSync(join(folder, "flat/atlas.json"), "utf8")).atlasImages.slice(2);
  const page = await load(t, join(folder, "split"), ["doll.pixi.json"]);
  const solid = (pixels) => Buffer.from(pixels).map((value, at) => (pixels[at | 3] ? value : 0));
  const dress = async (...layers) => {
    const pictures = await page.evaluate(dressInPage, { layers, steps: frames.length });
    return pictures.map((picture) => solid(fromWebGl(picture, { width: 48, height: 48 })));
  };
  const expected = frames.map(({ x, y }) => {
    const frame = new PNG({ width: 48, height: 48 });
    PNG.bitblt(flat, frame, x, y, 48, 48, 0, 0);
    return solid(frame.data);
  });
  assert.equal(expected.length, 8);
  assert.deepEqual(await dress("body", "shield", "hat"), expected);
  assert.notDeepEqual(await dress("body", "shield", "crown"), expected);
});
