// Settings go to the layer that the user chose, and the page says where each value comes from.

import assert from "node:assert/strict";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FOLDERS, PER_FOLDER, TABLE, built, edit, entry, rule, writeConfig } from "./editor.fixture.mjs";

const ONLY_TUX = "\n[atlas.game.folder.tux]\n";
const originOf = ({ page }, key) => page.locator(`[data-key=${key}] .origin`).textContent();
const resetOf = ({ page }, key) => page.locator(`[data-key=${key}]`).getByRole("button", { name: "Reset" });

test("an atlas whose setting fails stays listed and chosen, and the next change mends it", async (t) => {
  const config = `engine = "phaser"\n${PER_FOLDER}`;
  const editor = await edit(t, config, FOLDERS);
  await editor.openAtlas("tux");
  await editor.tab("Settings");
  await editor.type("image-format", "bc7.dds");
  await editor.settled(/Not packed/);
  assert.deepEqual([await editor.atlasNames(), await editor.chosenIn("For")], [["owl", "tux"], "Only tux"]);
  await editor.atlas("tux").locator(".badge.error").waitFor();
  await editor.sprite("tux/foot.png").waitFor();
  await editor.type("padding", 6);
  await editor.settled(/Not packed/);
  assert.equal(editor.config, `${config}${ONLY_TUX}image-format = ["bc7.dds"]\npadding = 6\n`);
  await resetOf(editor, "image-format").click();
  await editor.settled();
  assert.equal(editor.config, `${config}${ONLY_TUX}padding = 6\n`);
});

test("the settings stay with an atlas that is renamed, and with one whose folder is", async (t) => {
  const editor = await edit(t, PER_FOLDER, FOLDERS);
  await editor.openAtlas("tux");
  await editor.tab("Settings");
  await editor.type("name", "auk");
  await editor.type("padding", 6);
  await editor.settled();
  const config = `${PER_FOLDER}${ONLY_TUX}name = "auk"\npadding = 6\n`;
  assert.deepEqual([await editor.atlasNames(), await editor.chosenIn("For"), editor.config], [["auk", "owl"], "Only auk", config]);

  renameSync(join(editor.folder, "art/tux"), join(editor.folder, "art/penguin"));
  await editor.atlas("penguin").waitFor();
  assert.equal(await editor.chosenIn("For"), "Only tux (gone)");
  await editor.button("Carry over to penguin").click();
  await editor.settled();
  assert.equal(editor.config, config.replace("folder.tux", "folder.penguin"));
  assert.equal(await editor.chosenIn("For"), "Only auk");
});

test("one button carries over the settings, the rules and the animations of a renamed folder", async (t) => {
  const hop = '\n[[atlas.game.folder.tux.animation]]\nname = "hop"\nframes = ["tux/body.png", "tux/foot.png"]\n';
  const config = `${PER_FOLDER}${rule('match = "tux/foot.png"\npivot = "center"')}${ONLY_TUX}padding = 6\n${hop}`;
  const editor = await edit(t, config, FOLDERS);
  renameSync(join(editor.folder, "art/tux"), join(editor.folder, "art/penguin"));
  await editor.button("Carry all over").click();
  await editor.settled(/packed$/i);
  assert.equal(editor.config, config.replaceAll("tux", "penguin"));
});

test("a value of several lines keeps the comments in it", async (t) => {
  const editor = await edit(t, `${TABLE}exclude = [\n  "gem.png",  # not drawn yet\n  # too large\n  "sheet.png",\n]\n`);
  await editor.tab("Settings");
  await editor.field("exclude").fill("gem.png\npanel.png");
  await editor.page.keyboard.press("Tab");
  await editor.settled();
  assert.deepEqual(["gem.png", "panel.png", "sheet.png"].map((name) => Boolean(entry(editor, name))), [false, false, true]);
  assert.match(editor.config, /# not drawn yet[^]*# too large/);
});

test("each value says where it comes from, and the figures are those of the chosen layer", async (t) => {
  const editor = await edit(t, `padding = 4\n${PER_FOLDER}${ONLY_TUX}border = 3\n`, FOLDERS);
  const memoryOf = (...names) => names.map((name) => built(editor, `${name}.json`).atlas).reduce((sum, { w, h }) => sum + 4 * w * h, 0);
  const shownMemory = () => editor.page.locator(".effect b").first().textContent();
  await editor.openAtlas("tux");
  await editor.tab("Settings");
  assert.deepEqual([await originOf(editor, "padding"), await originOf(editor, "border")], ["From “All atlases”", ""]);
  assert.equal(await shownMemory(), `${(memoryOf("tux") / 1e3).toFixed(1)} kB`);
  await editor.field("For").selectOption("All folders of game");
  await editor.shows("border", 0);
  await editor.page.locator("[data-key=border]", { hasText: "“Only tux” has a value of its own" }).waitFor();
  assert.equal(await shownMemory(), `${(memoryOf("owl", "tux") / 1e3).toFixed(1)} kB`);

  writeConfig(editor, `engine = "phaser"\n${PER_FOLDER}`);
  await editor.page.locator("[data-key=format] .origin", { hasText: "Set by the engine, Phaser" }).waitFor();
  await editor.settled();
  assert(await editor.field("phaser").isChecked());
});

test("exceptions are set for a selection, for all targets or for the one that is shown", async (t) => {
  const config = `${TABLE}\n[target.desktop]\n\n[target.phone]\n`;
  const editor = await edit(t, config);
  const sizes = (target) => [entry(editor, "gem.png", `${target}/game.json`).w, entry(editor, "panel.png", `${target}/game.json`).w];
  await editor.page.getByLabel("Target", { exact: true }).selectOption("phone");
  await editor.settled();
  await editor.sprite("gem.png").click();
  await editor.tab("Exceptions");
  await editor.field("trim").uncheck();
  await editor.sprite("panel.png").click({ modifiers: ["Control"] });
  assert(await editor.field("trim").evaluate((box) => box.indeterminate));
  await editor.field("Only for the target phone").check();
  await editor.type("scale", 0.5);
  await editor.tab("Project");
  await editor.button("Build all targets").click();
  await editor.settled();
  assert.deepEqual([sizes("desktop"), sizes("phone")], [[20, 24], [10, 12]]);
  await editor.tab("Exceptions");
  await resetOf(editor, "scale").click();
  await editor.settled();
  assert.deepEqual(sizes("phone"), [20, 24]);
});

test("undo opens the atlas that it changes, and one undo too many is no error", async (t) => {
  const editor = await edit(t, PER_FOLDER, FOLDERS);
  const { page } = editor;
  await editor.sprite("owl/body.png").click();
  await editor.tab("Pivot");
  await editor.button("center").click();
  await editor.openAtlas("tux");
  assert.equal(editor.config, PER_FOLDER + rule('match = "owl/body.png"\npivot = "center"'));
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await page.locator("#notice", { hasText: "nothing to undo" }).waitFor();
  await editor.settled();
  assert.deepEqual([await page.textContent("h1"), editor.config, await page.locator("#alert").isHidden()], ["owl", PER_FOLDER, true]);
});

test("a fault in the config refuses edits, and the refusal goes away with the fault", async (t) => {
  const editor = await edit(t);
  await editor.tab("Settings");
  writeConfig(editor, `${TABLE}padding = = 3\n`);
  await editor.page.locator("#faulty").waitFor();
  await editor.type("border", 1);
  await editor.refused(/text editor/);
  writeConfig(editor, `${TABLE}padding = 3\n`);
  await editor.settled();
  await editor.shows("padding", 3);
  assert(await editor.page.locator("#alert").isHidden());
});

test("Quit waits for the build of the last change", async (t) => {
  const editor = await edit(t);
  await editor.tab("Settings");
  await editor.field("scale").fill("1, 8");
  await editor.button("Quit").click();
  await editor.page.getByText("Everything is saved. Every atlas is packed.").waitFor();
  assert.deepEqual(await editor.ended, [0, null]);
  assert.match(readFileSync(join(editor.folder, "out/game@8x.json"), "utf8"), /gem\.png/);
});
