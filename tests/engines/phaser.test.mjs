import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser, openFolder } from "./browser.mjs";
import { assertDrawsExactly, fromWebGl } from "./compare.mjs";
import { NAME, RUN, SCALES, SETS, SHAPE_SETS, TOO_DARK, WALK, documented, packFixture, packLit, packManual, packShapes, pathOf, scratch } from "./fixture.mjs";
import { MIXED_IMAGES, assertDrawsMixed, packMixed } from "./mixed.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

const browser = await launchBrowser();
after(() => browser.close());

/** Starts a game that has made these calls to its loader. Each is a method, a key and file names, or lines of code. */
async function load(t, folder, calls) {
  const page = await openFolder(t, browser, folder);
  await page.addScriptTag({ path: pathOf("node_modules/phaser/dist/phaser.min.js") });
  const start = (calls) =>
    new Promise((started) => {
      const scene = {
        preload() {
          globalThis.scene = this;
          const argument = (file) => (typeof file === "string" ? encodeURIComponent(file) : file);
          const call = ([method, key, ...files]) => this.load[method](key, ...files.map(argument));
          calls.forEach((one) => (typeof one === "string" ? new Function(one).call(this) : call(one)));
        },
        create: () => started(),
      };
      const { Game, WEBGL } = globalThis.Phaser;
      new Game({ type: WEBGL, transparent: true, antialias: false, antialiasGL: false, audio: { noAudio: true }, physics: { default: "matter" }, scene });
    });
  await page.evaluate(start, calls);
  return page;
}

/** With `code`, its `addSprite` adds each item. */
async function drawInPage({ width, height, items, code }) {
  const { scene } = globalThis;
  const add = code ? new Function(`${code}; return addSprite;`)() : (_, ...where) => scene.add.image(...where);
  scene.scale.resize(width, height);
  scene.children.removeAll();
  for (const { name, x, y } of items) {
    add(scene, x, y, scene.textures.getTextureKeys().find((key) => scene.textures.get(key).has(name)), name);
  }
  const [{ gl }, pixels] = [scene.renderer, new Uint8Array(width * height * 4)];
  const read = () => gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  await new Promise((done) => scene.game.events.once("postrender", () => done(read())));
  return pixels.toBase64();
}

const centre = ({ png }) => [png.width / 2, png.height / 2];
const pivotOrCentre = (sprite) => sprite.pivot ?? centre(sprite);
const drawWith = (page) => async (board) => fromWebGl(await page.evaluate(drawInPage, board), board);
const MULTIATLAS = ["multiatlas", NAME, `${NAME}.phaser.json`];
const ANIMATIONS = ["animation", "animations", `${NAME}.phaser.json`];

for (const [label, pack, allFormats] of SETS) {
  test(`Phaser draws ${label} from the multiatlas`, async (t) => {
    const { folder, sprites } = pack(t, "--format", allFormats, "--trim");
    await assertDrawsExactly(sprites, pivotOrCentre, drawWith(await load(t, folder, [MULTIATLAS])));
  });
  test(`Phaser draws ${label} from WebP pages`, async (t) => {
    const { folder, sprites } = pack(t, "--format", "json,phaser", "--image-format", "webp");
    await assertDrawsExactly(sprites, pivotOrCentre, drawWith(await load(t, folder, [MULTIATLAS])));
  });
}

for (const [flags, pages] of MIXED_IMAGES) {
  test(`Phaser draws an atlas of mixed pages: ${pages.join(", ")}`, async (t) => {
    const folder = packMixed(t, ["--engine", "phaser", ...flags], pages);
    await assertDrawsMixed(centre, drawWith(await load(t, folder, [["multiatlas", "atlas", "atlas.phaser.json"]])));
  });
}

/** Starts a game with the default config, after these lines have changed that. */
function startInPage({ width, height, lines }) {
  const { Game, WEBGL } = globalThis.Phaser;
  const config = { type: WEBGL, width, height, transparent: true, audio: { noAudio: true } };
  new Function("config", lines)(config);
  return new Promise((started) => new Game({ ...config, scene: { create() { started(void (globalThis.scene = this)); } } }));
}

/** Loads one atlas with the manual's lines, draws its items, and forgets it again. */
async function drawPairInPage({ width, height, items, lines }) {
  const { scene } = globalThis;
  scene.children.removeAll(true);
  if (scene.textures.exists("atlas")) scene.textures.remove("atlas");
  scene.cache.json.remove("atlas");
  new Function(lines).call(scene);
  await new Promise((done) => scene.load.once("complete", done).start());
  for (const { name, x, y, zoom } of items) scene.add.image(x, y, "atlas", name).setOrigin(0).setScale(zoom);
  const [{ gl }, pixels] = [scene.renderer, new Uint8Array(width * height * 4)];
  const read = () => gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  await new Promise((done) => scene.game.events.once("postrender", () => done(read())));
  return pixels.toBase64();
}

/** The manual's word for the family of each codec. */
const FAMILIES = { bc1: "S3TC", bc3: "S3TC", bc5: "RGTC", bc7: "BPTC", etc: "ETC", ast: "ASTC" };

test("Phaser draws every type of page that is accepted for it", async (t) => {
  const { root, atlases } = packPairs(t, "phaser");
  for (const hasMipmaps of [false, true]) {
    const page = await openFolder(t, browser, root);
    await page.addScriptTag({ path: pathOf("node_modules/phaser/dist/phaser.min.js") });
    await page.evaluate(startInPage, { ...BOARD, lines: hasMipmaps ? documented("phaser", "Mipmaps") : "" });
    await assertDrawsPairs(t, atlases.filter((atlas) => atlas.hasMipmaps === hasMipmaps), async ({ key, file, items, isGpuFile }) => {
      const forImages = documented("phaser", "Load and draw").split("this.load.animation")[0];
      const forGpu = documented("phaser", "GPU files").replace("BPTC", FAMILIES[file.slice(0, 3)]);
      const lines = (isGpuFile ? forGpu : forImages).replaceAll('"assets', `"${key}`);
      return fromWebGl(await page.evaluate(drawPairInPage, { ...BOARD, items, lines }), BOARD);
    });
  }
});

for (const [format, suffix, method, origin] of [
  ["json-hash", "hash.json", "atlas", pivotOrCentre],
  ["json-array", "array.json", "atlas", pivotOrCentre],
  ["sparrow", "xml", "atlasXML", centre],
]) {
  test(`Phaser draws the fixture from ${format}`, async (t) => {
    const { folder, sprites, stems } = packFixture(t, "--format", `json,${format}`);
    const calls = stems.map((stem) => [method, stem, `${stem}.png`, `${stem}.${suffix}`]);
    await assertDrawsExactly(sprites, origin, drawWith(await load(t, folder, calls)));
  });
}

test("Phaser finds animations, borders and data", async (t) => {
  const { folder } = packFixture(t, "--format", "json,phaser");
  const page = await load(t, folder, [MULTIATLAS, ANIMATIONS]);
  const found = await page.evaluate((key) => {
    const { frames, frameRate, repeat } = globalThis.scene.anims.get("hero/walk");
    const { leftWidth, topHeight, rightWidth, bottomHeight, frame } = globalThis.scene.add.nineslice(0, 0, key, "panel.png");
    const borders = [leftWidth, topHeight, rightWidth, bottomHeight];
    return { frames: frames.map(({ frame }) => frame.name), frameRate, repeat, borders, data: frame.customData.data };
  }, NAME);
  assert.deepEqual(found, { frames: WALK, frameRate: 8, repeat: 0, borders: [1, 2, 3, 4], data: { 'say "hi"': "a\\b\n1" } });
});

for (const [scale, mark] of SCALES) {
  test(`The manual's lines for Phaser play an animation from any page at scale ${scale}`, async (t) => {
    const site = scratch(t);
    cpSync(packManual(t, "--format", "json,phaser").folder, join(site, "assets"), { recursive: true });
    const [preload, create] = documented("phaser", "Load and draw").replace("atlas.phaser", `atlas${mark}.phaser`).split("// in create():");
    const draw = drawWith(await load(t, site, [preload]));
    const code = `function addSprite(scene, x, y, key, name) {
      (function () { ${create} }).call(scene);
      const { anims } = scene.children.last;
      anims.pause(anims.currentAnim.frames.find(({ textureFrame }) => textureFrame === name));
    }`;
    await assertDrawsExactly(RUN, centre, (board) => draw({ ...board, code }));
  });
}

test("Phaser draws premultiplied pages rightly with the manual's lines, and only with them", async (t) => {
  const { folder, sprites } = packManual(t, "--format", "json,phaser", "--alpha", "premultiply");
  const page = await load(t, folder, [["multiatlas", "atlas", "atlas.phaser.json"]]);
  await assert.rejects(assertDrawsExactly(sprites, centre, drawWith(page)), TOO_DARK);
  await page.evaluate((lines) => new Function(lines).call(globalThis.scene), documented("phaser", "Premultiplied alpha"));
  await assertDrawsExactly(sprites, centre, drawWith(page));
});

/** The game runs by hand, `step` ms at a time. Returns the colours at two points of the sprite after each step. */
function filmInPage({ key, frame, animation, lightX, step, steps }) {
  const { scene } = globalThis;
  const [{ gl }, colours] = [scene.renderer, []];
  scene.game.loop.sleep();
  scene.scale.resize(64, 16);
  scene.children.removeAll(true);
  const sprite = scene.add.sprite(32, 8, key, frame);
  if (animation) sprite.play(animation);
  if (lightX !== undefined) {
    scene.lights.enable().setAmbientColor(0);
    [...scene.lights.lights].forEach((light) => scene.lights.removeLight(light));
    scene.lights.addLight(lightX, 8, 2000, 0xffffff, 1, 10);
    sprite.setLighting(true);
  }
  const read = (x, pixel = new Uint8Array(4)) => (gl.readPixels(x, 8, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel), [...pixel]);
  for (let at = 1; at <= steps; at++) {
    scene.game.step(at * step, step);
    colours.push([read(28), read(36)]);
  }
  return colours;
}

test("Phaser lights a sprite by its normal map, and one without as flat", async (t) => {
  const page = await load(t, packLit(t), [MULTIATLAS]);
  const reds = async (frame, lightX) => {
    const [sides] = await page.evaluate(filmInPage, { key: NAME, frame, lightX, step: 1, steps: 1 });
    return sides.map(([red]) => red);
  };
  const [fromLeft, fromRight, flat] = [await reds("lamp_0.png", -60), await reds("lamp_0.png", 124), await reds("plain.png", 32)];
  assert(fromLeft[0] > 100 && fromLeft[1] < 10, `${fromLeft}`);
  assert(fromRight[1] > 100 && fromRight[0] < 10, `${fromRight}`);
  assert(flat[0] > 100 && Math.abs(flat[0] - flat[1]) < 15, `${flat}`);
});

test("Phaser draws each frame for its own duration", async (t) => {
  const page = await load(t, packLit(t), [MULTIATLAS, ANIMATIONS]);
  const film = await page.evaluate(filmInPage, { key: NAME, frame: "plain.png", animation: "blink", step: 50, steps: 28 });
  const shown = film.map(([colour]) => "rgb"[colour.indexOf(200)]).join("");
  assert.match(shown, /^rr?g{8}b{4}r{2}g{8}b{4}r?$/);
});

for (const [label, pack] of SHAPE_SETS) {
  for (const flag of ["--pieces", "--mesh"]) {
    test(`Phaser draws ${label} with ${flag}`, async (t) => {
      const { folder, sprites } = pack(t, "--format", "json,phaser", flag);
      const draw = drawWith(await load(t, folder, [MULTIATLAS]));
      // Each has a pivot on a whole pixel, or its centre there.
      const even = sprites.filter(({ png, pivot }) => pivot || (png.width | png.height) % 2 === 0);
      await assertDrawsExactly(even, pivotOrCentre, (board) => draw({ ...board, code: documented("phaser", "Pieces, meshes and hit areas") }));
    });
  }
}

test("In Phaser's Matter, a body from a hit area collides where the sprite is solid, and only there", async (t) => {
  const { folder } = packShapes(t, "--format", "json,phaser", "--hit-area", "outline");
  const page = await load(t, folder, [MULTIATLAS]);
  const simulate = ([code, key]) => {
    const { scene } = globalThis;
    const addBody = new Function(`${code}; return addBody;`)();
    const hook = addBody(scene, 300, 300, key, "hook.png").setStatic(true);
    const [left, top] = [hook.x - hook.displayOriginX, hook.y - hook.displayOriginY];
    // One falls on the top bar, and one starts in the hollow under it.
    const dots = [-30, 30].map((down) => addBody(scene, left + 40, top + down, key, "dot.png"));
    for (let step = 0; step < 90; step++) scene.matter.step(1000 / 60);
    return dots.map(({ y }) => y - top);
  };
  const [resting, falling] = await page.evaluate(simulate, [documented("phaser", "Pieces, meshes and hit areas"), NAME]);
  assert(Math.abs(resting - 2) < 1, `the bar starts at 4, and the dot's centre is at ${resting}`);
  assert(falling > 200, `${falling}`);
});
