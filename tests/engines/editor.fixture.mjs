// The art and the configs that the tests of the editor start from, and what they read afterwards.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser } from "./browser.mjs";
import { Editor } from "./editor.mjs";
import { ATLASMITH } from "./fixture.mjs";

export const TABLE = '# By hand.\n[atlas.game]\ninput = ["art"]\n';
export const [RED, GREEN, BLUE] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];

/** Chromium, once a test has needed it. */
let launching;
after(async () => (await launching)?.close());

/** Rectangles of a colour each, on a transparent canvas. */
export function image([width, height], ...blocks) {
  const png = new PNG({ width, height });
  for (const [colour, left, top, w, h] of blocks) {
    for (let at = 0; at < w * h; at++) png.data.set(colour, ((top + Math.floor(at / w)) * width + left + (at % w)) * 4);
  }
  return png;
}

export const ART = {
  "gem.png": image([20, 20], [GREEN, 4, 4, 12, 12]),
  "panel.png": image([24, 24], [RED, 0, 0, 24, 24], [BLUE, 5, 5, 14, 14]),
  "sheet.png": image([64, 32], ...[0, 1, 2, 3].map((at) => [[50 * at, 90, 200, 255], 16 * at + 2, 2, 10, 24 + at])),
  "hero/run_1.png": image([40, 40], [RED, 2, 2, 10, 10]),
  "hero/run_2.png": image([40, 40], [GREEN, 26, 2, 10, 10]),
  "hero/run_3.png": image([40, 40], [BLUE, 2, 26, 10, 10]),
};

export function paint(folder, name, png) {
  mkdirSync(dirname(join(folder, "art", name)), { recursive: true });
  writeFileSync(join(folder, "art", name), png instanceof PNG ? PNG.sync.write(png) : png);
}

/** Two folders of art and a table that makes an atlas of each. */
export const PER_FOLDER = '[atlas.game]\ninput = ["art"]\nper-folder = true\n';
export const FOLDERS = {
  "owl/body.png": image([30, 30], [RED, 1, 1, 28, 28]),
  "owl/wing.png": image([20, 10], [GREEN, 1, 1, 18, 8]),
  "tux/body.png": image([50, 50], [BLUE, 1, 1, 48, 48]),
  "tux/foot.png": image([10, 10], [RED, 1, 1, 8, 8]),
};

/** A new folder with this art, each image a PNG or the bytes of a file, and with this config unless it is null. */
export function makeProject(config, art) {
  const folder = mkdtempSync(join(tmpdir(), "atlasmith-"));
  for (const [name, png] of Object.entries(art)) paint(folder, name, png);
  if (config) writeFileSync(join(folder, "atlasmith.toml"), config);
  return folder;
}

/** Opens the editor on a new project. At the end, the command line must agree with what it has built, unless the test has spoilt that. */
export async function edit(t, config = TABLE, art = ART, { endsSound = true } = {}) {
  const folder = makeProject(config, art);
  launching ??= launchBrowser();
  const editor = await Editor.open(await launching, ATLASMITH, folder);
  t.after(async () => {
    await editor.close();
    assert.deepEqual(editor.faults, []);
    if (endsSound) execFileSync(ATLASMITH, ["build", folder, "--check"], { stdio: "pipe" });
    rmSync(folder, { recursive: true });
  });
  if (config) await editor.settled(/packed$/i);
  return editor;
}

/** The bytes of a PNG that ends too early. */
export const TRUNCATED = PNG.sync.write(ART["panel.png"]).subarray(0, 60);

export const writeConfig = ({ folder }, text) => writeFileSync(join(folder, "atlasmith.toml"), text);
export const built = ({ folder }, file = "game.json") => JSON.parse(readFileSync(join(folder, "out", file), "utf8"));
export const entry = (editor, name, file) => built(editor, file).atlasImages.find((one) => one.name === name);
export const pivotOf = (editor, name) => [entry(editor, name).pivotX, entry(editor, name).pivotY];
export const rule = (keys) => `\n[[atlas.game.rule]]\n${keys}\n`;

/** Waits until a canvas shows a colour at a point of what it shows. */
export function showsAt(page, canvas, point, [colour, tolerance = 0]) {
  const check = ([id, [x, y], colour, tolerance]) => {
    const canvas = document.getElementById(id);
    // It has not been drawn yet.
    if (!canvas.dataset.place) return false;
    const [left, top, zoom] = canvas.dataset.place.split(" ").map(Number);
    const { data } = canvas.getContext("2d").getImageData(left + x * zoom, top + y * zoom, 1, 1);
    return colour.every((value, at) => Math.abs(value - data[at]) <= tolerance);
  };
  return page.waitForFunction(check, [canvas, point, colour, tolerance]);
}
