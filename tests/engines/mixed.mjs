// An atlas whose pages differ in type: a lossy one, an exact one, and a JPEG of the art that is copied.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { assertDrawsExactly } from "./compare.mjs";
import { ATLASMITH, scratch } from "./fixture.mjs";

function sprite(name, [width, height], colourAt) {
  const png = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) png.data.set(colourAt(at % width, Math.floor(at / width)), at * 4);
  return { name, png };
}

const HERO = sprite("hero.png", [32, 24], (x, y) => [200 - x * 2, 60 + y * 2, 90, 255]);
const SKY = sprite("sky.jpg", [96, 48], (x, y) => [x, 100 + y, 220, 255]);
/** No lossy format keeps these colours. */
const FONT = sprite("font.png", [14, 10], (x, y) => [(x * 97) % 256, (y * 151) % 256, (x * y * 59) % 256, (x + y) % 3 ? 255 : 0]);

/** Builds `atlas` with these flags. `pages` are the files that it must get, in the order of their names. */
export function packMixed(t, flags, pages) {
  const root = scratch(t);
  const run = (...words) => execFileSync(ATLASMITH, [...words, "--quiet"], { cwd: root });
  mkdirSync(join(root, "in"));
  for (const { name, png } of [HERO, FONT]) writeFileSync(join(root, "in", name), PNG.sync.write(png));
  writeFileSync(join(root, "sky.png"), PNG.sync.write(SKY.png));
  run("pack", "sky.png", "--image-format", "jpg", "--output", "jpeg");
  copyFileSync(join(root, "jpeg/atlas.jpg"), join(root, "in/sky.jpg"));
  writeFileSync(join(root, "atlasmith.toml"), `[atlas.atlas]\ninput = "in"\ninput-types = "all"\nmax-size = 64
    [[rule]]\nmatch = "font"\nlossless = true
    [[rule]]\nmatch = "sky"\nown-page = true`);
  run("build", ...flags);
  const folder = join(root, "out");
  assert.deepEqual(readdirSync(folder).filter((file) => /^atlas.*\.(png|jpg|webp|dds|ktx)$/.test(file)).sort(), pages);
  if (pages.includes("atlas-3.jpg")) assert(readFileSync(join(folder, "atlas-3.jpg")).equals(readFileSync(join(root, "in/sky.jpg"))));
  return folder;
}

/** The flags and the pages for each engine that loads images. */
export const MIXED_IMAGES = [
  [["--image-format", "webp", "--quality", "90"], ["atlas-2.webp", "atlas-3.jpg", "atlas.webp"]],
  [["--image-format", "jpg"], ["atlas-2.png", "atlas-3.jpg", "atlas.jpg"]],
];

/** The font must be exact, and the others near their art. */
export async function assertDrawsMixed(origin, draw) {
  await assertDrawsExactly([FONT], origin, draw);
  for (const lossy of [HERO, SKY]) await assertDrawsExactly([lossy], origin, draw, 36);
}
