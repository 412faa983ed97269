import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { PROGRAMS, SWIFTSHADER, premultipliedInSrgb, skipWithoutSwiftShader, startBoard } from "./board.mjs";
import { assertDrawsExactly } from "../compare.mjs";
import { ATLASMITH, GEM, NAME, RUN, SCALES, SETS, packFixture, packLit, packManual, packOddSizes, pathOf, scratch } from "../fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "../pairs.mjs";

const FLAGS = ["--engine", "bevy", "--format", "json,bevy"];
const FILE = `out/${NAME}.bevy.json`;
const CELL = 128;
const PANEL_BORDERS = [1, 2, 3, 4];
const origin = ({ png, pivot }) => pivot ?? [png.width / 2, png.height / 2];

/** Fails at the first pixel in which two boards differ, or if they are empty. */
function assertSameBoards(drawn, expected, width, label) {
  assert(expected.some(Boolean), `${label}: nothing is drawn`);
  const at = expected.findIndex((value, at) => value !== drawn[at]) >> 2;
  const pixel = (image) => image.subarray(at * 4, at * 4 + 4).join();
  assert(at < 0, `${label}: ${pixel(drawn)} at ${at % width},${Math.floor(at / width)}, not ${pixel(expected)}`);
}

/** Draws each sprite in a cell of its own, once from the atlas `file` and once from `in`, and compares the boards. */
async function assertDrawsAsLoose(bevy, file, sprites, settingsOf) {
  const size = { width: sprites.length * CELL, height: CELL };
  const fromAtlas = [];
  const loose = [];
  for (const [at, sprite] of sprites.entries()) {
    const settings = settingsOf(sprite);
    const [w, h] = settings.size ?? [sprite.png.width, sprite.png.height];
    const [x, y] = origin(sprite).map((length, axis) => length / [sprite.png.width, sprite.png.height][axis]);
    const anchor = settings.anchor ?? [(x - 0.5) * (settings.flipX ? -1 : 1), (0.5 - y) * (settings.flipY ? -1 : 1)];
    // The corner of the untrimmed image lies on a whole pixel.
    const step = settings.isUi ? [0, 0] : [(anchor[0] + 0.5) * w, (0.5 - anchor[1]) * h].map((length) => length * (settings.zoom ?? 1));
    const item = { ...settings, x: at * CELL + 4 + step[0], y: 4 + step[1] };
    fromAtlas.push({ ...item, file, name: sprite.name });
    // Bevy ignores the anchor of a loose nine-slice that has no size.
    loose.push({ ...item, ...(!item.isUi && { size: [w, h] }), file: `in/${sprite.name}`, anchor, borders: sprite.name === "panel.png" ? PANEL_BORDERS : undefined });
  }
  const expected = await bevy.draw({ ...size, items: loose });
  assertSameBoards(await bevy.draw({ ...size, items: fromAtlas }), expected, size.width, `${file} with ${JSON.stringify(settingsOf(sprites[0]))}`);
}

/** Bevy blends in linear light and rounds to 8 bits, so only the colour of a translucent pixel may be off by one. */
function withRoundingOf(sprites, { width, items }, drawn) {
  for (const { name, x, y } of items) {
    const sprite = sprites.find((sprite) => sprite.name === name);
    const [left, top] = [x - origin(sprite)[0], y - origin(sprite)[1]];
    sprite.png.data.forEach((value, at, data) => {
      const pixel = at >> 2;
      const place = ((top + Math.floor(pixel / sprite.png.width)) * width + left + (pixel % sprite.png.width)) * 4 + (at % 4);
      const expected = Math.round((value * data[at | 3]) / 255);
      if (at % 4 < 3 && data[at | 3] % 255 > 0 && Math.abs(drawn[place] - expected) <= 1) drawn[place] = expected;
    });
  }
  return drawn;
}

for (const [label, pack] of SETS) {
  test(`Bevy draws ${label} as the loose files have it`, async (t) => {
    const { folder, sprites } = pack(t, ...FLAGS);
    const bevy = startBoard(t, folder);
    await assertDrawsExactly(sprites, origin, async (board) => {
      const items = board.items.map((item) => ({ ...item, file: `${NAME}.bevy.json` }));
      return withRoundingOf(sprites, board, premultipliedInSrgb(await bevy.draw({ ...board, items })));
    });
    assert.deepEqual(await bevy.errors(), []);
  });
}

test("flipped, anchored, sized and zoomed sprites and nodes equal Bevy's own of the loose files", async (t) => {
  const { folder, sprites } = packFixture(t, ...FLAGS);
  const bevy = startBoard(t, dirname(folder), { isNearest: true });
  // The middle of the panel is stretched by whole numbers too, so that no pixel's centre lies between two texels.
  const times = (across, down) => ({ name, png }) => ({ size: name === "panel.png" ? [4 + 8 * across, 6 + 4 * down] : [png.width * across, png.height * down] });
  const inUi = (settingsOf) => (sprite) => ({ isUi: true, ...(sprite.name === "panel.png" && { size: [44, 34] }), ...settingsOf(sprite) });
  for (const settingsOf of [
    () => ({}),
    () => ({ flipX: true }),
    () => ({ flipX: true, flipY: true, zoom: 2 }),
    () => ({ flipY: true, anchor: [-0.5, 0.5] }),
    times(2, 1),
    (sprite) => ({ ...times(2, 2)(sprite), flipX: true, anchor: [0.5, 0] }),
    inUi(() => ({})),
    inUi(() => ({ flipX: true, flipY: true, padding: 3 })),
    inUi((sprite) => ({ ...times(2, 1)(sprite), stretches: true })),
    inUi((sprite) => ({ size: times(2, 2)(sprite).size.map((side, axis) => side + 8 * axis) })),
  ]) {
    await assertDrawsAsLoose(bevy, FILE, sprites, settingsOf);
  }
  assert.deepEqual(await bevy.errors(), []);
});

test("a sprite follows a flip and a new name, also from a nine-slice to a trimmed one", async (t) => {
  const bevy = startBoard(t, packFixture(t, ...FLAGS).folder);
  const board = (name, flipX) => ({ width: 64, height: 64, items: [false, true].map((isUi) => ({ file: `${NAME}.bevy.json`, name, isUi, x: 30, y: isUi ? 40 : 20.5, flipX: flipX && !isUi })) });
  const expected = await bevy.draw(board("block.png", true));
  await bevy.draw(board("panel.png", false));
  await bevy.ask({ rename: "block.png" });
  await bevy.draw();
  await bevy.ask("flip");
  assertSameBoards(await bevy.draw(), expected, 64, "after the change");
});

test("every scale draws at one size, with the borders of a nine-slice", async (t) => {
  const bevy = startBoard(t, dirname(packManual(t, ...FLAGS).folder));
  for (const mark of SCALES.values()) {
    for (const isUi of [false, true]) await assertDrawsAsLoose(bevy, `out/atlas${mark}.bevy.json`, [GEM, ...RUN], () => ({ isUi, flipX: true }));
  }

  const doubled = packFixture(t, ...FLAGS, "--scale", "2", "--filter", "nearest", "--max-size", "90");
  const panel = doubled.sprites.filter(({ name }) => name === "panel.png");
  const other = startBoard(t, dirname(doubled.folder), { isNearest: true });
  for (const isUi of [false, true]) await assertDrawsAsLoose(other, `out/${NAME}@2x.bevy.json`, panel, () => ({ isUi, size: [28, 19] }));

  const odd = startBoard(t, packOddSizes(t, ...FLAGS, "--scale", "0.5", "--filter", "nearest").folder);
  const drawn = await odd.draw({ width: 32, height: 32, items: [{ file: `${NAME}@0.5x.bevy.json`, name: "a.png", anchor: [-0.5, 0.5] }] });
  assert.equal(drawn.filter((value, at) => at % 4 === 3 && value === 255).length, 25 * 25);
});

test("animations keep their durations across pages, and say when they end", async (t) => {
  const { folder } = packManual(t, ...FLAGS, "--scale", "1", "--max-size", "32");
  const bevy = startBoard(t, folder);
  const items = [{}, { isUi: true }, { speed: 0 }].map((item) => ({ ...item, file: "atlas.bevy.json", name: "hero/run" }));
  await bevy.ask({ spawn: { width: 8, height: 8, items } });
  // The frames last 100, 400 and 200 ms.
  for (const [step, frame, ends] of [[90, 0, 0], [20, 1, 0], [200, 1, 0], [180, 1, 0], [20, 2, 0], [180, 2, 0], [20, 0, 2], [20, 0, 0]]) {
    const frames = [RUN[frame].name, RUN[frame].name, RUN[0].name];
    assert.deepEqual(await bevy.ask({ step }), { frames, ended: Array(ends).fill("hero/run") });
  }
  assert.deepEqual(await bevy.ask({ inspect: "atlas.bevy.json#hero/run" }), { frames: RUN.map(({ name }) => name), maps: {} });
});

test("an animation that does not loop ends once, and starts again under a new name", async (t) => {
  const bevy = startBoard(t, packFixture(t, ...FLAGS).folder);
  await bevy.ask({ spawn: { width: 8, height: 8, items: [{ file: `${NAME}.bevy.json`, name: "hero/walk" }] } });
  const seen = [];
  for (const step of [200, 200, 200]) seen.push(await bevy.ask({ step }));
  for (const name of ["block.png", "hero/walk"]) seen.push(await bevy.ask({ rename: name }).then(() => bevy.ask({ step: 200 })));
  assert.deepEqual(seen.map(({ frames, ended }) => [...frames, ...ended].join()), ["hero/walk_2.png", "hero/walk_10.png,hero/walk", "hero/walk_10.png", "block.png", "hero/walk_1.png"]);
});

test("an animation plays backwards from its end, and one that is left does not end", async (t) => {
  const bevy = startBoard(t, packFixture(t, ...FLAGS).folder);
  const spawnWalk = (speed) => bevy.ask({ spawn: { width: 8, height: 8, items: [{ file: `${NAME}.bevy.json`, name: "hero/walk", speed }] } });
  const step = async (step) => Object.values(await bevy.ask({ step })).flat().sort().join();
  await spawnWalk(-1);
  assert.deepEqual([await step(100), await step(100), await step(200)], ["hero/walk_10.png", "hero/walk_2.png", "hero/walk,hero/walk_1.png"]);
  await spawnWalk(1);
  await step(200);
  await bevy.ask({ rename: "block.png" });
  assert.equal(await step(200), "block.png");
});

test("a normal map is loaded as numbers", async (t) => {
  const bevy = startBoard(t, packLit(t, ...FLAGS, "--name", "lit"));
  assert.deepEqual(await bevy.ask({ inspect: "lit.bevy.json#plain.png" }), { frames: ["plain.png"], maps: { normal: false } });
});

test("a missing name, a broken file and a missing page are errors in the log, and draw nothing", async (t) => {
  const { folder } = packManual(t, ...FLAGS);
  const text = readFileSync(join(folder, "atlas.bevy.json"), "utf8");
  writeFileSync(join(folder, "cut.bevy.json"), text.slice(0, 300));
  writeFileSync(join(folder, "turned.bevy.json"), text.replace('"isTrimmed"', '"rotation": 90, "isTrimmed"'));
  writeFileSync(join(folder, "pageless.bevy.json"), text.replaceAll('"atlas.png"', '"gone.png"').replaceAll('"atlas-', '"gone-'));
  const bevy = startBoard(t, folder);
  const named = [["atlas", "hero/rnu"], ["cut", "hero/run"], ["turned", "hero/run"], ["pageless", "hero/run"], ["absent", "hero/run"]];
  const items = named.flatMap(([stem, name]) => [false, true].map((isUi) => ({ file: `${stem}.bevy.json`, name, isUi, x: 8.5, y: 8.5 })));
  assert(!(await bevy.draw({ width: 32, height: 32, items })).some(Boolean));
  const errors = await bevy.errors();
  const count = (pattern) => errors.filter((line) => pattern.test(line)).length;
  const patterns = [/atlas.bevy.json has no sprite or animation `hero\/rnu`.*`hero\/run`/, /cut.bevy.json.*line \d+.*pack it again/, /turned.bevy.json.*is rotated/, /pageless.bevy.json.*gone\.png/, /absent.bevy.json/];
  assert.deepEqual(patterns.map(count), [2, 1, 1, 1, 1], errors.join("\n"));
});

test("a saved sprite shows in the running game, and a deleted one goes", async (t) => {
  const root = dirname(packManual(t, ...FLAGS).folder);
  const packer = spawn(ATLASMITH, ["build", root, "--watch", "--quiet", "--json", "--name", "atlas", ...FLAGS]);
  await once(packer.stdout, "data");
  try {
    const bevy = startBoard(t, root);
    const board = (item) => ({ width: 64, height: 64, items: [{ x: 32, y: 32, ...item }] });
    const moved = new PNG({ width: 30, height: 24 });
    PNG.bitblt(RUN[0].png, moved, 0, 0, 12, 16, 14, 2);
    writeFileSync(join(root, "moved.png"), PNG.sync.write(moved));
    const expected = await bevy.draw(board({ file: "moved.png" }));
    assert(!expected.equals(await bevy.draw(board({ file: "out/atlas.bevy.json", name: GEM.name }))));

    cpSync(join(root, "moved.png"), join(root, "in", GEM.name));
    while (!expected.equals(await bevy.draw())) await sleep(20, null, { signal: t.signal });
    rmSync(join(root, "in", GEM.name));
    while ((await bevy.draw()).some(Boolean)) await sleep(20, null, { signal: t.signal });
    cpSync(join(root, "moved.png"), join(root, "in", GEM.name));
    while (!expected.equals(await bevy.draw())) await sleep(20, null, { signal: t.signal });
    assert.match((await bevy.errors()).join(), /no sprite or animation `icons\/gem.png`/);
  } finally {
    packer.kill();
    await once(packer, "exit");
  }
});

test("rectangles, pages and the filter change together, and a broken page keeps the last picture", async (t) => {
  const old = packFixture(t, ...FLAGS).folder;
  const changed = packFixture(t, ...FLAGS, "--border", "2", "--max-size", "48", "--filter", "nearest").folder;
  const board = { width: 96, height: 96, items: [{ file: `${NAME}.bevy.json`, name: "slab.png", x: 48, y: 48, zoom: 2 }] };
  const expected = await startBoard(t, changed).draw(board);
  const bevy = startBoard(t, old);
  const before = await bevy.draw(board);
  assert(!before.equals(expected));

  writeFileSync(join(old, `${NAME}.png`), "half written");
  cpSync(join(changed, `${NAME}.bevy.json`), join(old, `${NAME}.bevy.json`));
  while (!bevy.hasLoggedError()) assert(before.equals(await bevy.draw()));
  assert(before.equals(await bevy.draw()));
  cpSync(changed, old, { recursive: true });
  for (let drawn = before; !expected.equals(drawn); drawn = await bevy.draw()) assert(before.equals(drawn));
});

for (const [label, driver, skip] of [["desktops", undefined, false], ["phones", SWIFTSHADER, skipWithoutSwiftShader]]) {
  test(`Bevy draws every type of page for ${label} that is accepted for it`, { skip }, async (t) => {
    const { root, atlases } = packPairs(t, "bevy");
    const bevy = startBoard(t, root, { driver });
    const chosen = atlases.filter(({ file }) => /^(astc|etc)/.test(file) === Boolean(driver));
    assert(chosen.some(({ file }) => /^(bc7|astc4x4).zst.ktx2$/.test(file)));
    await assertDrawsPairs(t, chosen, async ({ key, isGpuFile, items }) => {
      // Bevy makes no mipmaps of its own.
      if (!isGpuFile) items.splice(2);
      const placed = items.map(({ name, x, y, zoom }) => ({ file: `${key}/atlas.bevy.json`, name, x, y, zoom, anchor: [-0.5, 0.5] }));
      return premultipliedInSrgb(await bevy.draw({ ...BOARD, items: placed }));
    });
    assert.deepEqual(await bevy.errors(), []);
  });
}

test("the example game runs in a window, and logs no error", (t) => {
  const root = scratch(t);
  execFileSync(ATLASMITH, ["build", pathOf("../../examples/bevy-game"), "--output", join(root, "assets"), "--deny-warnings", "--quiet"]);
  const env = { ...process.env, BEVY_ASSET_ROOT: root, NO_COLOR: "1", RUST_LOG: "info" };
  // The status 124 says that it ran until it was stopped.
  const script = `timeout 5 "$0" 2>&1; echo "status $?"`;
  const log = execFileSync("xvfb-run", ["--auto-servernum", "sh", "-c", script, join(PROGRAMS, "bevy-game")], { env, encoding: "utf8" });
  assert.match(log, /status 124/);
  assert.doesNotMatch(log, /ERROR|panicked/);
});
