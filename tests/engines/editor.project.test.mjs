// A project is managed in the editor alone: its atlases, folders, engine and targets.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ART, FOLDERS, PER_FOLDER, TABLE, TRUNCATED, built, edit, paint } from "./editor.fixture.mjs";
import { ATLASMITH } from "./fixture.mjs";

const OWL = '[atlas.owl]\ninput = ["art/owl"]\n';
const namesIn = (editor, file) => built(editor, file).atlasImages.map(({ name }) => name).sort();
const isWritten = ({ folder }, file) => existsSync(join(folder, "out", file));

test("an artist picks the engine, gets atlases, and is told where they are and how to load them", async (t) => {
  const editor = await edit(t, null, { ...ART, "hero/broken.png": TRUNCATED });
  const { page } = editor;
  await page.getByLabel("Phaser").check();
  await editor.button("Make atlases").click();
  await editor.settled();
  assert.match(editor.config, /^engine = "phaser"$/m);
  assert.equal(built(editor, "hero.phaser.json").anims[0].key, "hero/run");
  assert.deepEqual(await editor.atlasNames(), ["hero", "sprites"]);
  assert.equal(await page.textContent(".wide .path"), join(realpathSync(editor.folder), "out"));
  assert.match(await page.textContent(".wide pre"), /out\/hero\.phaser\.json/);
  await page.locator(".wide li", { hasText: "broken.png" }).first().waitFor();

  await editor.tab("Project");
  await editor.field("Engine").selectOption("pixi");
  await editor.tab("Files");
  await editor.settled();
  assert.deepEqual([isWritten(editor, "hero.pixi.json"), isWritten(editor, "hero.phaser.json")], [true, false]);
  assert.match(await page.textContent(".wide pre"), /out\/hero\.pixi\.json/);
});

test("a new folder of art is offered when the user comes back, and becomes an atlas", async (t) => {
  const editor = await edit(t, OWL, { "owl/body.png": FOLDERS["owl/body.png"] });
  const { page } = editor;
  paint(editor.folder, "sea gulls #2/gull.png", ART["gem.png"]);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await editor.button("sea gulls #2 could be an atlas").click();
  await page.getByRole("checkbox", { name: "sea gulls #2" }).check();
  await page.locator("dialog").getByLabel("Name").fill("owl");
  await editor.button("Add the atlas").click();
  await page.locator("#folders-fault", { hasText: "two atlases" }).waitFor();
  await page.locator("dialog").getByLabel("Name").fill("gulls");
  await editor.button("Add the atlas").click();
  await editor.settled();
  assert.deepEqual([namesIn(editor, "gulls.json"), await page.textContent("h1")], [["gull.png"], "gulls"]);
  await page.locator("#new-art").waitFor({ state: "hidden" });
});

test("art that starts with one subfolder gains an atlas for a second", async (t) => {
  const editor = await edit(t, null, { "../owl/body.png": FOLDERS["owl/body.png"] });
  await editor.page.locator("#engines input[value=json]").check();
  await editor.button("Make atlases").click();
  await editor.settled();
  paint(editor.folder, "../tux/body.png", FOLDERS["tux/body.png"]);
  await editor.page.evaluate(() => dispatchEvent(new Event("focus")));
  await editor.atlas("tux").waitFor();
  await editor.settled();
  assert.deepEqual([namesIn(editor, "owl.json"), namesIn(editor, "tux.json")], [["owl/body.png"], ["tux/body.png"]]);
});

test("the folders of an atlas are chosen by browsing", async (t) => {
  const editor = await edit(t, OWL, { ...FOLDERS, "../more/deep/gem.png": ART["gem.png"] });
  const { page } = editor;
  await editor.tab("Files");
  await editor.button("Choose folders…").click();
  await editor.button("Up").click();
  await editor.button("Open more").waitFor();
  await editor.button("Up").click();
  await editor.button(`Open ${editor.folder.split("/").at(-1)}`).click();
  await editor.button("Open more").click();
  await page.getByRole("checkbox", { name: "deep" }).check();
  await editor.button("Save").click();
  await editor.settled();
  assert.deepEqual([editor.config, namesIn(editor, "owl.json")], [OWL.replace('"]', '", "more/deep"]'), ["body.png", "gem.png", "wing.png"]]);
});

test("atlases are renamed, merged, parted again and removed", async (t) => {
  const editor = await edit(t, PER_FOLDER, FOLDERS);
  const { page } = editor;
  await editor.tab("Files");
  await editor.type("Name", "birds");
  await editor.settled();
  assert.deepEqual([isWritten(editor, "birds.json"), isWritten(editor, "owl.json")], [true, false]);

  await editor.openAtlas("tux");
  await editor.field("Merge into").selectOption("birds");
  await editor.button("Merge").click();
  await editor.settled();
  assert.deepEqual([namesIn(editor, "birds.json"), await page.textContent("h1")], [Object.keys(FOLDERS), "birds"]);
  await editor.tab("Project");
  await editor.button("Reset tux").click();
  await editor.tab("Files");
  await editor.button("Reset its settings").click();
  await editor.settled();
  assert.deepEqual([editor.config, await editor.atlasNames()], [PER_FOLDER, ["owl", "tux"]]);

  await editor.button("Remove the atlas").click();
  await editor.settled();
  assert.deepEqual([await editor.atlasNames(), isWritten(editor, "owl.json")], [["tux"], false]);
  await page.getByText("owl is no atlas of this project now").waitFor();
  await editor.button("Undo").click();
  await editor.settled();
  assert.deepEqual([editor.config, await page.textContent("h1")], [PER_FOLDER, "owl"]);
});

test("the settings of a folder that is gone are removed", async (t) => {
  const editor = await edit(t, `${PER_FOLDER}\n[atlas.game.folder.yeti]\npadding = 4\n`, FOLDERS);
  await editor.tab("Project");
  await editor.button("Reset yeti").click();
  await editor.settled();
  assert.equal(editor.config, PER_FOLDER);
});

test("targets are added, switched, given budgets, built and removed", async (t) => {
  const editor = await edit(t, PER_FOLDER, FOLDERS);
  const { page } = editor;
  const rowOf = (name) => page.locator(".targets tr", { has: page.locator("th", { hasText: new RegExp(`^${name}`) }) });
  await editor.openAtlas("tux");
  await editor.tab("Project");
  await editor.type("New target", "web");
  await editor.field("Like").selectOption("web");
  await editor.type("New target", "phone");
  await editor.tab("Settings");
  await editor.field("For").selectOption("Only tux, in web");
  await page.getByLabel("Target", { exact: true }).selectOption("phone");
  await editor.settled();
  assert.deepEqual([await editor.chosenIn("For"), await page.textContent("h1")], ["Only tux, in phone", "tux"]);
  await editor.type("scale", 0.5);
  await editor.tab("Project");
  await editor.button("Build all targets").click();
  await editor.settled();
  assert.deepEqual(["web/tux.json", "phone/tux@0.5x.json", "phone/owl.json"].map((file) => isWritten(editor, file)), [true, true, true]);
  const report = JSON.parse(execFileSync(ATLASMITH, ["build", editor.folder, "--check", "--json"], { stdio: "pipe" }));
  for (const { name, gpuBytes } of report.targets) assert.equal(await rowOf(name).locator("td").nth(2).textContent(), `${(gpuBytes / 1e3).toFixed(1)} kB`);

  await editor.type("Download budget of phone", "1MB");
  await editor.type("GPU memory budget of phone", "1kB");
  await editor.settled(/Not packed/);
  await rowOf("phone").locator(".over").waitFor();
  assert.match(editor.config, /budget = \{ download = "1MB", memory = "1kB" \}/);
  await rowOf("phone").getByRole("button", { name: "Remove" }).click();
  await editor.button("Build all targets").click();
  await editor.settled();
  assert.deepEqual([editor.config.includes("phone"), isWritten(editor, "phone/owl.json")], [false, false]);
});

test("a file in the way is replaced with a button, and the message names no flag", async (t) => {
  const editor = await edit(t, TABLE);
  const file = join(editor.folder, "out/renamed.png");
  writeFileSync(file, "Mine.");
  await editor.tab("Files");
  await editor.type("Name", "renamed");
  await editor.settled(/Not packed/);
  assert.doesNotMatch(await editor.page.textContent("#problem-list"), /--/);
  assert.equal(readFileSync(file, "utf8"), "Mine.");
  await editor.button("Replace").click();
  await editor.settled();
  assert.equal(readFileSync(file).toString("latin1", 1, 4), "PNG");
});

test("an atlas whose folder is gone stays listed, and gets another", async (t) => {
  const editor = await edit(t, OWL, FOLDERS);
  rmSync(join(editor.folder, "art/owl"), { recursive: true });
  await editor.settled(/Not packed/);
  await editor.tab("Files");
  await editor.button("Choose folders…").click();
  await editor.button("Take out art/owl").click();
  await editor.page.getByRole("checkbox", { name: "tux" }).check();
  await editor.button("Save").click();
  await editor.settled();
  assert.deepEqual(namesIn(editor, "owl.json"), ["body.png", "foot.png"]);
});
