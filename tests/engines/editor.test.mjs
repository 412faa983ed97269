// The editor's tools, used with the mouse and the keys. Each test then reads the config and the atlas that was built.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ART, BLUE, GREEN, RED, TABLE, built, edit, entry, image, paint, pivotOf, rule, showsAt, writeConfig } from "./editor.fixture.mjs";
import { ATLASMITH, pathOf } from "./fixture.mjs";

test("every atlas, scale and page shows its sizes, and a saved sprite keeps the view", async (t) => {
  const editor = await edit(t, `${TABLE}scale = [1, 0.5]\nmax-size = 64\n[atlas.other]\ninput = ["art/hero"]\n`);
  const { page } = editor;
  const report = JSON.parse(execFileSync(ATLASMITH, ["build", editor.folder, "--check", "--json"], { stdio: "pipe" }));
  const pages = report.atlases[0].pages.filter(({ scale }) => scale === 1);
  const [memory, bytes] = ["gpuBytes", "bytes"].map((key) => pages.reduce((sum, one) => sum + one[key], 0));
  assert.deepEqual(await editor.atlasNames(), ["game", "other"]);
  assert.equal(await editor.atlas("game").locator(".figure").textContent(), `${(memory / 1e3).toFixed(1)} kB`);
  await page.getByLabel("Order of the atlases").selectOption("bytes");
  assert.equal(await editor.atlas("game").locator(".figure").textContent(), `${bytes} bytes`);
  assert.deepEqual(await page.locator("#pages .name").allTextContents(), pages.map(({ file }) => file));

  await page.getByLabel("Scale").selectOption("Scale 0.5");
  await page.locator("#pages .name", { hasText: "game@0.5x.png" }).waitFor();

  await editor.openAtlas("other");
  await page.fill("#search", "run_2");
  await page.keyboard.press("Enter");
  await page.keyboard.press("-");
  await editor.settled();
  const [place, { x, y }] = [await page.getAttribute("#view", "data-place"), entry(editor, "run_2.png", "other.json")];
  await showsAt(page, "view", [x + 5, y + 5], [GREEN]);
  paint(editor.folder, "hero/run_2.png", image([40, 40], [[255, 255, 0, 255], 26, 2, 10, 10]));
  await showsAt(page, "view", [x + 5, y + 5], [[255, 255, 0, 255]]);
  await editor.settled();
  assert.deepEqual([await page.getAttribute("#view", "data-place"), await page.inputValue("#search")], [place, "run_2"]);
  assert.deepEqual(await page.locator(".sprite[aria-selected=true] .name").allTextContents(), ["run_2.png"]);
});

test("a pivot is dragged for a sprite, a selection and an animation, and undone", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  await editor.sprite("gem.png").click();
  await editor.tab("Pivot");
  await editor.drag([10, 10], [3.2, 6.8]);
  await editor.settled();
  assert.deepEqual(pivotOf(editor, "gem.png"), [3, 7]);
  await editor.drag([3, 7], [10.2, 19.8]);
  await editor.settled();
  assert.equal(editor.config, TABLE + rule('match = "gem.png"\npivot = "bottom-center"'));

  await editor.sprite("panel.png").click({ modifiers: ["Control"] });
  await editor.drag([12, 12], [6, 18]);
  await editor.settled();
  assert.deepEqual([pivotOf(editor, "gem.png"), pivotOf(editor, "panel.png")], [[5, 15], [6, 18]]);
  const ofSelection = TABLE + rule('match = ["gem.png", "panel.png"]\npivot = [0.25, 0.75]');
  assert.equal(editor.config, ofSelection);

  await editor.sprite("hero/run_1.png").click();
  await editor.button("Whole animation").click();
  // The neighbours show faintly over the dark backdrop.
  await showsAt(page, "stage", [31, 7], [[44, 123, 54, 255], 8]);
  await editor.drag([20, 20], [15, 33]);
  await editor.settled();
  assert.equal(editor.config, ofSelection + rule('match = "hero/run"\npivot = "15px,33px"'));
  assert.deepEqual(pivotOf(editor, "hero/run_3.png"), [15, 33]);

  await page.keyboard.press("Control+z");
  await editor.settled();
  assert.deepEqual([editor.config, await page.getByLabel("X", { exact: true }).inputValue()], [ofSelection, ""]);
  await editor.button("Redo").click();
  await editor.settled();
  assert.deepEqual(pivotOf(editor, "hero/run_2.png"), [15, 33]);
});

test("nine-slice borders are dragged, and the panel shows stretched", async (t) => {
  const editor = await edit(t, `${TABLE}scale = [2]\nfilter = "nearest"\n`);
  await editor.sprite("panel.png").click();
  await editor.tab("Nine-slice");
  // The stretched panel starts at 32. Without borders, its red edge grows with it.
  await showsAt(editor.page, "stage", [32 + 8, 19], [RED]);
  for (const [from, to] of [[[0, 12], [5, 12]], [[12, 0], [12, 5]], [[24, 12], [19, 12]], [[12, 24], [12, 18]]]) await editor.drag(from, to);
  await editor.settled();
  await showsAt(editor.page, "stage", [32 + 6, 19], [BLUE]);
  await showsAt(editor.page, "stage", [32 + 4, 19], [RED]);
  assert(editor.config.endsWith(rule('match = "panel.png"\nnine-slice = [5, 5, 5, 6]')), editor.config);
  assert.deepEqual(entry(editor, "panel.png", "game@2x.json").nineSlice, { left: 10, top: 10, right: 10, bottom: 12 });
});

test("a hit area is traced, and then edited point by point", async (t) => {
  const editor = await edit(t);
  const corners = () => entry(editor, "gem.png").hitArea.outlines[0].map(String).sort();
  await editor.sprite("gem.png").click();
  await editor.tab("Hit area");
  await editor.page.getByLabel("Shape").selectOption("box");
  await editor.settled();
  await editor.drag([16, 16], [19, 18]);
  await editor.drag([10, 4], [10, 1]);
  await editor.settled();
  assert.deepEqual(corners(), ["10,1", "16,4", "19,18", "4,16", "4,4"]);
  await editor.page.keyboard.press("Delete");
  await editor.settled();
  assert.deepEqual(corners(), ["16,4", "19,18", "4,16", "4,4"]);

  const saved = editor.config;
  await editor.drag([4, 4], [20, 10]);
  await editor.refused(/crosses/);
  assert.deepEqual([editor.config, saved.match(/\[\[atlas/g).length], [saved, 1]);
});

test("a grid is laid over a sheet", async (t) => {
  const editor = await edit(t);
  await editor.sprite("sheet.png").click();
  await editor.tab("Slice");
  await editor.page.getByLabel("Slice into").selectOption("cell");
  await editor.settled();
  await editor.drag([32, 32], [16.4, 31.6]);
  await editor.settled();
  assert.equal(editor.config, TABLE + rule('match = "sheet.png"\nslice = "16x32"'));
  assert.deepEqual(built(editor).animations.sheet, [0, 1, 2, 3].map((at) => `sheet_${at}.png`));
  await editor.page.getByLabel("Slice into").selectOption("count");
  await editor.type("Columns", 5);
  await editor.refused(/does not divide/);
  await editor.shows("Columns", 4);
  await editor.type("Columns", 2);
  await editor.settled();
  assert.equal(editor.config, TABLE + rule('match = "sheet.png"\nslice = { columns = 2, rows = 1 }'));
  assert.equal(entry(editor, "sheet_1.png").srcW, 32);
});

test("an animation is made of frames, reordered, timed and stepped through", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  await editor.tab("Animation");
  await editor.sprite("hero/run_3.png").click();
  await editor.sprite("hero/run_1.png").click({ modifiers: ["Control"] });
  await editor.button("New animation of 2 sprites").click();
  await editor.type("Name", "hero/hop");
  await editor.settled();
  await editor.sprite("gem.png").click();
  await editor.button("Add 1 sprite").click();
  await editor.settled();
  await page.locator(".frame").nth(2).dragTo(page.locator(".frame").first());
  await editor.type("This frame lasts, in ms", 250);
  await page.getByLabel("Loop").uncheck();
  await editor.settled();
  const frames = ["hero/run_1.png", "hero/run_3.png", "gem.png"];
  assert.equal(editor.config, `${TABLE}\n[[atlas.game.animation]]\nname = "hero/hop"\nframes = ${JSON.stringify(frames).replaceAll(",", ", ")}\ndurations = [250, 83.333333, 83.333333]\nloop = false\n`);
  const { animations, animationSettings } = built(editor);
  assert.deepEqual([animations["hero/hop"], animationSettings["hero/hop"].durations], [frames, [250, 83.333333, 83.333333]]);

  await showsAt(page, "stage", [7, 7], [RED]);
  await page.getByTitle("The next frame ( → )").click();
  await showsAt(page, "stage", [7, 31], [BLUE]);
  await page.locator("#inspector").getByRole("button", { name: "Play" }).click();
  await page.locator("#frame-2.playing").waitFor();
  await editor.button("Delete animation").click();
  await editor.settled();
  assert.equal(editor.config, TABLE);
});

test("every option has a control, and a change shows what it does to the sizes", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  const manual = readFileSync(new URL("../../docs/options.md", import.meta.url), "utf8").split("| Option |")[1].split("\n\n")[0];
  await editor.tab("Settings");
  const keys = await page.locator(".option:has(input, select, textarea)").evaluateAll((rows) => rows.map((row) => row.dataset.key));
  assert.deepEqual(keys.sort(), [...manual.matchAll(/^\| `([\w-]+)`/gm)].map(([, key]) => key).sort());

  const { w, h } = built(editor).atlas;
  await page.getByRole("combobox", { name: "pixel-format" }).selectOption("RGBA4444");
  await editor.settled();
  assert.equal(await page.locator(".effect .less").first().textContent(), `−${((w * h * 2) / 1e3).toFixed(1)} kB`);
  await page.getByLabel("pixi", { exact: true }).check();
  await page.getByLabel("trim-names").check();
  await editor.type("scale", "1, 0.5");
  await page.getByLabel("exclude").fill("{gem,sheet}.png\nhero");
  await page.keyboard.press("Tab");
  await page.locator("[data-key=pixel-format]").getByRole("button", { name: "Reset" }).click();
  await editor.settled();
  assert.equal(editor.config, `${TABLE}format = ["mlem", "json", "pixi"]\ntrim-names = true\nscale = [1, 0.5]\nexclude = ["{gem,sheet}.png", "hero"]\n`);
  assert.deepEqual(Object.keys(built(editor, "game@0.5x.pixi.json").frames), ["panel"]);
});

test("errors and warnings stand beside their sprites and settings", async (t) => {
  const editor = await edit(t, TABLE, { ...ART, "panel@2x.png": ART["panel.png"] });
  const { page } = editor;
  assert.match(await editor.sprite("panel@2x.png").locator(".badge.warning").getAttribute("title"), /larger copies/);
  await editor.tab("Settings");
  await page.locator("[data-key=source-scale] .problem.warning").waitFor();
  await editor.type("padding", "wide");
  await page.locator("[data-key=padding] .problem", { hasText: "Not saved" }).waitFor();
  await editor.type("max-size", 50);
  await page.locator("[data-key=max-size] .problem.error", { hasText: "art/sheet.png" }).waitFor();
  assert.equal(await page.textContent("#status"), "Not saved", "typing on in another field keeps the refusal in sight");
  await editor.type("padding", 3);
  await editor.settled(/Not packed/);
  assert.deepEqual(await page.locator(".sprite:has(.badge.error) .name").allTextContents(), ["sheet.png"]);
  await editor.button("Open the image").click();
  await page.getByLabel("Slice into").selectOption("cell");
  await editor.settled(/and packed/);
  assert.equal(entry(editor, "sheet_1.png").srcW, 32);
});

test("the page follows a text editor, and claims nothing that was not saved", async (t) => {
  const editor = await edit(t, TABLE, ART, { endsSound: false });
  const { page } = editor;
  const file = join(editor.folder, "atlasmith.toml");
  await editor.sprite("gem.png").click();
  await editor.tab("Pivot");
  const theirs = TABLE + rule('match = "gem.png"\npivot = "2px,4px"');
  await editor.drag([10, 10], [15, 15], async () => {
    await Promise.all([page.waitForResponse(/art/), writeConfig(editor, theirs)]);
    await editor.shows("X", 15);
  });
  await editor.refused(/another program/);
  await editor.shows("X", 2);
  assert.equal(editor.config, theirs);

  chmodSync(file, 0o444);
  await editor.type("X", 9);
  await editor.refused(/read-only/);
  await editor.shows("X", 2);
  assert.equal(await page.textContent("#status"), "Not saved");

  // The user mends the cause in another window, and comes back.
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  chmodSync(file, 0o644);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await editor.settled();
  assert(await page.locator("#alert").isHidden());

  await editor.stop();
  await page.getByRole("heading", { name: "atlasmith has stopped" }).waitFor();
  assert.deepEqual([await page.textContent("#status"), await editor.field("X").evaluate((box) => Boolean(box.closest("[inert]")))], ["Stopped", true]);
  assert.equal(editor.config, theirs);
});

test("the keyboard alone does it, among thousands of sprites whose names stay text", async (t) => {
  const odd = "<img src=x onerror=window.ran=1> \"it's\" [a]*.png";
  const many = Array.from({ length: 6000 }, (_, at) => [`unit${at}.png`, image([4, 4], [[at % 256, at >> 8, 9, 255], 0, 0, 4, 4])]);
  const editor = await edit(t, `format = ["json"]\n${TABLE}`, { ...Object.fromEntries(many), [odd]: ART["gem.png"] });
  const { keyboard } = editor.page;
  const press = (...keys) => keys.reduce((done, key) => done.then(() => keyboard.press(key)), Promise.resolve());
  await press("/");
  await keyboard.type("onerror");
  await press("Enter", "p", "ArrowRight", "ArrowRight", "ArrowUp");
  await editor.settled();
  assert.deepEqual(pivotOf(editor, odd), [12, 9]);

  await press("/");
  await keyboard.type("unit599");
  await press("Enter", "ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "n");
  while (!(await editor.page.getByLabel("Left").evaluate((box) => box === document.activeElement))) await press("Tab");
  await press("1", "Enter");
  await editor.settled();
  assert(editor.config.endsWith(rule('match = ["unit5990.png", "unit5991.png", "unit5992.png"]\nnine-slice = [1, 0, 0, 0]')), editor.config);
  assert.equal(await editor.page.evaluate(() => window.ran ?? document.querySelectorAll("img").length), 0);
  assert((await editor.page.locator("canvas").count()) < 50);
});

test("a layered file shows its layers and slices, and is split and joined again", async (t) => {
  const editor = await edit(t, `${TABLE}input-types = ["png", "aseprite"]\n`);
  cpSync(pathOf("../../assets-example/doll/fox.aseprite"), join(editor.folder, "art/fox.aseprite"));
  await editor.sprite("fox_0.png").click();
  await editor.tab("Layers");
  const listed = (title) => editor.page.getByRole("list", { name: title }).getByRole("listitem").allTextContents();
  assert.deepEqual([await listed("Layers"), await listed("Slices")], [["body", "shield", "hat", "crown (hidden)"], ["hurt"]]);
  const before = editor.config;
  await editor.page.getByLabel("Split into").selectOption("layers");
  await editor.settled();
  assert.equal(editor.config, before + rule('match = "fox.aseprite"\nsplit = "layers"'));
  assert.equal(entry(editor, "fox/hat_9.png").srcW, 48);
  await editor.page.getByLabel("Split into").selectOption("none");
  await editor.settled();
  assert.equal(editor.config, before);
});
