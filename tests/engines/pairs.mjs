// Packs small art in every type of page that atlasmith accepts for an engine, and judges what the engine draws of it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { premultiplied } from "./compare.mjs";
import { ATLASMITH, scratch } from "./fixture.mjs";

/** The size of the picture that an engine draws of each atlas. */
export const BOARD = { width: 160, height: 96 };
/** Each sprite is two by two patches of colour, right of and below a margin. Its place is that of its corner. */
const SPRITES = [
  { name: "wide.png", width: 88, height: 56, margin: 8, x: 0 },
  { name: "square.png", width: 48, height: 48, margin: 0, x: 96 },
];
/** Where the sprites are drawn at each zoom. */
const ROWS = [{ zoom: 1, left: 0, y: 0 }, { zoom: 1 / 2, left: 0, y: 64 }, { zoom: 1 / 4, left: 96, y: 64 }];
/** Middle tones, which a wrong colour space changes most. */
const COLOURS = [[134, 68, 35], [60, 170, 110], [140, 140, 140], [200, 120, 180]];
/** The patch with stripes, which only mipmaps average rightly, and the patch that is translucent. */
const [STRIPED, TRANSLUCENT] = [2, 3];

/** Which patch a pixel of a sprite is in, or -1 for the margin. */
function patchAt({ width, height, margin }, x, y) {
  if (x < margin || y < margin) return -1;
  return Number(2 * x >= width + margin) + 2 * Number(2 * y >= height + margin);
}

/** A sprite's pixels, with no more channels than the atlas's pages hold. */
function paint(sprite, { file, isOpaque }) {
  const png = new PNG({ width: sprite.width, height: sprite.height });
  for (let at = 0; at < sprite.width * sprite.height; at++) {
    const [x, y] = [at % sprite.width, Math.floor(at / sprite.width)];
    const patch = patchAt(sprite, x, y);
    // Without mipmaps, a quarter of the size shows only the two light columns of each four.
    const stripe = patch === STRIPED ? [-28, 28, 28, -28][x % 4] : 0;
    const [red, green, blue] = (COLOURS[patch] ?? [90, 90, 90]).map((value) => value + stripe);
    let alpha = 255;
    if (patch < 0 && !isOpaque) alpha = 0;
    if (patch === TRANSLUCENT && !isOpaque) alpha = file.startsWith("bc1") ? 0 : 128;
    png.data.set([red, green, file.startsWith("bc5") ? 0 : blue, alpha], at * 4);
  }
  return png;
}

/** Every word that `image-format` may take, from the codecs and the containers that the program lists. */
function imageFormats() {
  const { stderr } = spawnSync(ATLASMITH, ["pack", ".", "--image-format", "none"], { encoding: "utf8" });
  const [codecs, containers] = [/codec \((.*?)\)/s, /container \((.*?)\)/s].map((list) => stderr.match(list)[1].split(/,\s+/));
  return ["png", "webp", "jpg", ...codecs.flatMap((codec) => [codec, ...containers.map((container) => `${codec}.${container}`)])];
}

/** What to draw: each sprite at each of these rows. */
const itemsOf = (rows) => rows.flatMap(({ zoom, left, y }) => SPRITES.map((sprite) => ({ ...sprite, zoom, x: left + sprite.x * zoom, y })));

/**
 * Packs every image format with and without mipmaps, each into the folder `key` of `root`, and leaves out those that
 * the program refuses. `engine` may be null. `canShrink` is whether the engine has a filter that uses mipmaps.
 */
export function packPairs(t, engine, { canShrink = true, files = imageFormats(), flags = [] } = {}) {
  const [art, root, atlases] = [scratch(t), scratch(t), []];
  for (const file of files) {
    const isOpaque = /^(jpg|bc5)/.test(file) || flags.includes("RGB888");
    mkdirSync(join(art, file));
    for (const sprite of SPRITES) writeFileSync(join(art, file, sprite.name), PNG.sync.write(paint(sprite, { file, isOpaque })));
    for (const hasMipmaps of [false, true]) {
      const key = file.replaceAll(".", "-") + (hasMipmaps ? "-mipmaps" : "");
      const folder = join(root, key);
      const chosen = [...(engine ? ["--engine", engine] : []), "--image-format", file, ...(hasMipmaps ? ["--mipmaps", "2"] : [])];
      const { status, stderr } = spawnSync(ATLASMITH, ["pack", join(art, file), "--output", folder, ...chosen, ...flags], { encoding: "utf8" });
      if (status === 2 && /cannot|needs/.test(stderr)) continue;
      assert.equal(status, 0, stderr);
      const items = itemsOf(hasMipmaps && canShrink ? ROWS : ROWS.slice(0, 1));
      atlases.push({ key, folder, file, isOpaque, hasMipmaps, isGpuFile: !/^(png|webp|jpg)$/.test(file), items });
    }
  }
  assert(atlases.length >= 2, "some type of page must be accepted");
  return { root, atlases };
}

/** The mean error that a channel may have in a patch. Engines average mipmaps in other ways, so even PNG has some. */
const toleranceOf = (file) => (/^(png|webp|rgba8)/.test(file) ? 4 : 12);

/** The premultiplied pixel that an item should have at a point: the mean of the art's pixels there. */
function expectedPixel(pixels, { width, zoom }, x, y) {
  const [side, sums] = [1 / zoom, [0, 0, 0, 0]];
  for (let at = 0; at < side * side; at++) {
    const start = ((y * side + Math.floor(at / side)) * width + x * side + (at % side)) * 4;
    sums.forEach((_, channel) => (sums[channel] += pixels[start + channel]));
  }
  return sums.map((sum) => sum / side ** 2);
}

/** Fails unless each patch of each item on a board, in premultiplied RGBA, is near the loose art. */
export function assertShowsArt(atlas, drawn) {
  assert.equal(drawn.length, BOARD.width * BOARD.height * 4);
  for (const item of atlas.items) {
    const pixels = premultiplied(paint(item, atlas).data);
    const patches = new Map();
    for (let at = 0; at < item.width * item.height * item.zoom ** 2; at++) {
      const [x, y] = [at % (item.width * item.zoom), Math.floor(at / (item.width * item.zoom))];
      const start = ((item.y + y) * BOARD.width + item.x + x) * 4;
      const index = patchAt(item, x / item.zoom, y / item.zoom);
      const patch = patches.get(index) ?? patches.set(index, { count: 0, errors: [0, 0, 0, 0] }).get(index);
      const expected = expectedPixel(pixels, item, x, y);
      expected.forEach((value, channel) => (patch.errors[channel] += Math.abs(value - drawn[start + channel])));
      patch.example ??= `${drawn.subarray(start, start + 4).join()} for ${expected}`;
      patch.count++;
    }
    for (const [index, { count, errors, example }] of patches) {
      const error = Math.max(...errors) / count;
      assert(error <= toleranceOf(atlas.file), `patch ${index} of ${item.name} at zoom ${item.zoom} is off by ${error.toFixed(1)}, and starts with ${example}`);
    }
  }
}

/** Runs a subtest for each atlas. `draw` gets the atlas and its index, and returns its board in premultiplied RGBA. */
export async function assertDrawsPairs(t, atlases, draw) {
  for (const [at, atlas] of atlases.entries()) await t.test(atlas.key, async () => assertShowsArt(atlas, await draw(atlas, at)));
}
