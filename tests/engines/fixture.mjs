// The sprites that every engine draws, and the packing of them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";

export const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const ATLASMITH = process.env.ATLASMITH || pathOf("../../target/debug/atlasmith");

// Each file of tests starts with an empty cache of its own, which the programs that it starts inherit.
const CACHE = mkdtempSync(join(tmpdir(), "atlasmith-cache-"));
process.env.ATLASMITH_CACHE_DIR = CACHE;
process.on("exit", () => rmSync(CACHE, { recursive: true, force: true }));

const ESCAPING_FORMATS = "json,rust,pixi,json-hash,json-array,phaser,libgdx,spine,sparrow,cocos,godot,css,love";
/** The atlas's name, which needs an escape in URLs, strings and identifiers. */
export const NAME = '2d #1 "50%"';
export const WALK = ["hero/walk_1.png", "hero/walk_2.png", "hero/walk_10.png"];
const ODD_NAME = "a&b <\"é\">\\'.png";

/** A block of distinct colours on a transparent canvas. Its first pixel is translucent. */
function block(name, [width, height], [left, top, w, h], seed, pivot) {
  const png = new PNG({ width, height });
  for (let at = 0; at < w * h; at++) {
    const [x, y] = [at % w, Math.floor(at / w)];
    png.data.set([5 + x * 5, 5 + y * 5, seed * 20, at === 0 ? 51 : 255], ((top + y) * width + left + x) * 4);
  }
  return { name, png, pivot };
}

const FIXTURE = [
  block("block.png", [12, 9], [2, 1, 5, 3], 1),
  block("shifted twin.png", [11, 13], [6, 7, 5, 3], 1, [3, 11]),
  block("blank.png", [7, 5], [0, 0, 0, 0], 0),
  block(ODD_NAME, [6, 7], [1, 2, 4, 3], 2),
  block("panel.png", [12, 10], [1, 1, 10, 8], 3),
  block("wide.png", [46, 17], [1, 3, 40, 11], 4, [23, 17]),
  block("tall.png", [15, 45], [3, 1, 10, 39], 5, [-2, 4]),
  block("slab.png", [38, 30], [0, 0, 38, 30], 6),
  ...WALK.map((name, at) => block(name, [16, 20], [at + 1, 4 - at, 7 + at, 13], 7 + at, [8, 20])),
];

const RULES = `
[[atlas.fixture.rule]]
match = "panel.png"
nine-slice = [1, 2, 3, 4]
data = { 'say "hi"' = "a\\\\b\\n1" }
[[atlas.fixture.rule]]
match = "hero/**"
fps = 8
loop = false
`;

/** A folder that lasts until the test `t` ends. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "atlasmith-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

const atlasmith = (...words) => execFileSync(ATLASMITH, [...words, "--quiet"]);

/** What the tests need of an output folder: the stems of the pages, and whether anything is rotated. */
function packed(folder, sprites, flags) {
  const pages = readdirSync(folder).filter((file) => /\.(png|webp|dds|ktx2?)$/.test(file));
  const stems = pages.map((file) => file.replace(/(\.(bc|astc|etc|rgba)\w+(\.zst)?)?\.\w+$/, "")).sort((a, b) => a.length - b.length);
  const hasKey = (key) => stems.some((stem) => readFileSync(join(folder, `${stem}.json`), "utf8").includes(`"${key}"`));
  assert.equal(hasKey("pieces"), flags.includes("--pieces"));
  return { folder, sprites, stems, isRotated: hasKey("rotation") };
}

function packSprites(t, sprites, settings, flags) {
  const root = scratch(t);
  let config = `[atlas.fixture]\nname = '${NAME}'\ninput = ["in"]\n${settings}\n`;
  for (const { name, png, pivot } of sprites) {
    mkdirSync(dirname(join(root, "in", name)), { recursive: true });
    writeFileSync(join(root, "in", name), PNG.sync.write(png));
    if (pivot) config += `[[atlas.fixture.rule]]\nmatch = "${name}"\npivot = "${pivot[0]}px,${pivot[1]}px"\n`;
  }
  writeFileSync(join(root, "atlasmith.toml"), config);
  atlasmith("build", join(root, "atlasmith.toml"), ...flags);
  return packed(join(root, "out"), sprites, flags);
}

export function packFixture(t, ...flags) {
  const atlas = packSprites(t, FIXTURE, `max-size = 44\n${RULES}`, flags);
  assert(atlas.stems.length > 1, "the fixture must take several pages");
  assert.equal(atlas.isRotated, flags.includes("--rotate"));
  return atlas;
}

/** The lamp's left half faces left, and its right half right. `blink` holds its second frame four times as long. */
export function packLit(t, ...flags) {
  const root = scratch(t);
  const strip = (colourAt) => {
    const png = new PNG({ width: 48, height: 16 });
    for (let at = 0; at < 48 * 16; at++) png.data.set(at % 48 < 2 ? [0, 0, 0, 0] : [...colourAt(at % 48), 255], at * 4);
    return PNG.sync.write(png);
  };
  mkdirSync(join(root, "in"));
  writeFileSync(join(root, "in/lamp.png"), strip((x) => [[200, 0, 0], [0, 200, 0], [0, 0, 200]][x >> 4]));
  writeFileSync(join(root, "in/lamp_n.png"), strip((x) => [x % 16 < 8 ? 26 : 229, 128, 204]));
  writeFileSync(join(root, "in/plain.png"), strip(() => [200, 0, 0]));
  const config = `[atlas.lit]\nname = '${NAME}'\ninput = "in"\nformat = "phaser"\nmap = { normal = "_n" }\nmax-size = "52x17"
    [[rule]]\nmatch = "lamp"\nslice = 16
    [[animation]]\nname = "blink"\nframes = ["lamp_*"]\ndurations = [100, 400, 200]`;
  writeFileSync(join(root, "atlasmith.toml"), config);
  atlasmith("build", join(root, "atlasmith.toml"), ...flags);
  return join(root, "out");
}

/** Distinct colours wherever `isInside`, with a column that is translucent. */
function stencil(name, [width, height], isInside, seed, pivot) {
  const png = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [at % width, Math.floor(at / width)];
    if (isInside(x, y)) png.data.set([5 + x * 2, 5 + y * 2, seed * 20, x === 5 ? 51 : 255], at * 4);
  }
  return { name, png, pivot };
}

const SHAPES = [
  stencil("hook.png", [70, 66], (x, y) => x > 2 && y > 3 && (x < 13 || y < 12), 1, [8, 60]),
  // Phaser gives a mesh the first frame, which is empty if that sprite is in pieces.
  stencil("a ring.png", [100, 100], (x, y) => Math.abs(Math.hypot(x - 50, y - 50) - 38) < 9, 2),
  stencil("disc.png", [96, 90], (x, y) => Math.hypot(x - 47, y - 44) < 43, 3),
  stencil("islands.png", [80, 60], (x, y) => Math.hypot(x - 12, y - 12) < 9 || Math.hypot(x - 66, y - 44) < 12 || x + y === 0, 4),
  stencil("blank.png", [8, 6], () => false, 0),
  stencil("dot.png", [6, 6], (x, y) => x > 1 && y > 1, 5),
  ...[0, 1, 2].map((at) => stencil(`wave_${at}.png`, [60, 80], (x, y) => y > 30 || Math.abs(x - 10 - at * y * 0.7) < 5, 6, [30, 80])),
];

/** Sprites that gain by pieces and meshes, on several pages. */
export function packShapes(t, ...flags) {
  const atlas = packSprites(t, SHAPES, "max-size = 128", flags);
  assert(atlas.stems.length > 1, "the shapes must take several pages");
  return atlas;
}

/** The blocks of code from a heading of the manual on. */
export function manual(page, heading) {
  const section = readFileSync(pathOf(`../../docs/${page}.md`), "utf8").split(`# ${heading}\n`)[1];
  return Array.from(section.matchAll(/```\w+\n(.*?)```/gs), ([, code]) => code);
}

/** The first block of code under a heading of an engine's page. */
export const documented = (engine, heading) => manual(`engines/${engine}`, heading)[0];

/** Made of squares of 2x2 pixels, so that nearest filtering keeps it exact at the scales 2 and 0.5. */
function coarse(name, [width, height], inset, seed) {
  const png = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [(at % width) >> 1, Math.floor(at / width) >> 1];
    if (x >= inset && y >= 2 * inset) png.data.set([5 + x * 15, 5 + y * 15, seed * 15, x === inset ? 51 : 255], at * 4);
  }
  return { name, png };
}

export const GEM = coarse("icons/gem.png", [20, 16], 1, 1);
export const RUN = [1, 2, 3].map((number) => coarse(`hero/run_${number}.png`, [12, 16], number % 2, 1 + number));
/** What the comparison says of a translucent pixel of theirs that was multiplied by alpha twice. */
export const TOO_DARK = /run_2.png has 0,0,2,51 at 0,0, not 1,1,9,51/;
/** For each, the mark in the names of its files. */
export const SCALES = new Map([[2, "@2x"], [1, ""], [0.5, "@0.5x"]]);

/** The atlas that the manual's lines speak of. Every scale has several pages, and at scale 2 walls fill the first. */
export function packManual(t, ...flags) {
  const walls = Array.from({ length: 12 }, (_, at) => coarse(`wall ${"abcdefghijkl"[at]}.png`, [32, 32], 0, 5 + at));
  const settings = `max-size = 64\nscale = [${[...SCALES.keys()]}]\nfilter = "nearest"
    [[animation]]\nname = "hero/run"\nframes = ["hero/run_*"]\ndurations = [100, 400, 200]`;
  return packSprites(t, [GEM, ...RUN, ...walls], settings, ["--name", "atlas", ...flags]);
}

/** Sides that no scale divides. The colours change slowly, so each tells where in the sprite it belongs. */
export function packOddSizes(t, ...flags) {
  const slope = (name, [width, height], inset) => {
    const png = new PNG({ width, height });
    for (let at = 0; at < width * height; at++) {
      const [x, y] = [at % width, Math.floor(at / width)];
      if (Math.min(x, y, width - 1 - x, height - 1 - y) >= inset) png.data.set([(x * 255) / width, (y * 255) / height, inset * 20, 255], at * 4);
    }
    return { name, png, inset };
  };
  return packSprites(t, [slope("a.png", [25, 25], 0), slope("tile.png", [50, 50], 0), slope("cut.png", [61, 43], 9)], "", flags);
}

/** Names that need escapes in a string, or give no plain identifier. The first two form an animation. */
export const ODD_NAMES = ["hero/run_1", "hero/run_2", "1up", "café", "剣", "+", "😀", "line\u2028end", "turn\u202eright", `a"b\\c'\${d}{e}%s */x`, "class", "self"];

/** Packs a dot under each name into the atlas `atlas`, and returns the output folder. */
export function packNames(t, names, ...flags) {
  const root = scratch(t);
  for (const name of names) {
    mkdirSync(dirname(join(root, "in", `${name}.png`)), { recursive: true });
    writeFileSync(join(root, "in", `${name}.png`), PNG.sync.write(GEM.png));
  }
  atlasmith("pack", join(root, "in"), "--output", join(root, "out"), ...flags);
  return join(root, "out");
}

function packFolder(t, ...flags) {
  const [input, output] = [resolve(process.env.ATLASMITH_SPRITES), scratch(t)];
  atlasmith("pack", input, "--output", output, ...(flags.includes("--name") ? [] : ["--name", NAME]), ...flags);
  const names = readdirSync(input, { recursive: true }).filter((name) => /\.png$/i.test(name));
  const read = (name) => ({ name: name.normalize(), png: PNG.sync.read(readFileSync(join(input, name))) });
  return packed(output, names.map(read), flags);
}

/** The sets to draw: a label, a function that packs the set, and all the formats that can hold its names. */
export const SETS = [["the fixture", packFixture, ESCAPING_FORMATS]];
if (process.env.ATLASMITH_SPRITES) SETS.push(["a folder", packFolder, `mlem,${ESCAPING_FORMATS},html`]);
export const SHAPE_SETS = [["the shapes", packShapes], ...SETS.slice(1)];
