// libGDX itself is not run. spine-core reads the atlas, and libgdx/main.c makes libGDX's GL calls on Mesa.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { TextureAtlas } from "@esotericsoftware/spine-core";
import { premultiplied } from "./compare.mjs";
import { pathOf } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, assertShowsArt, packPairs } from "./pairs.mjs";

const libraries = spawnSync("pkg-config", ["--cflags", "--libs", "SDL2_image", "egl", "glesv2"], { encoding: "utf8" });
const skip = libraries.status !== 0 && "pkg-config lacks SDL2_image, egl or glesv2: tests/engines/run installs them";

/** What libgdx/main.c needs to draw the items of an atlas, with the filters that the atlas file names. */
function boardOf({ key, folder, items }, dataFile) {
  const atlas = new TextureAtlas(readFileSync(join(folder, dataFile), "utf8"));
  const [{ name, minFilter, magFilter }] = atlas.pages;
  const quads = items.map(({ name, x, y, zoom }) => {
    const { offsetX, offsetY, width, height, originalHeight, u, v, u2, v2 } = atlas.findRegion(name.replace(".png", ""));
    const [left, bottom] = [x + offsetX * zoom, y + (originalHeight - offsetY) * zoom];
    return [left, bottom - height * zoom, left + width * zoom, bottom, u, v, u2, v2].join(" ");
  });
  return `${key}/${name} ${minFilter} ${magFilter} ${quads.length}\n${quads.join("\n")}\n`;
}

/** Draws all atlases in one run, and returns their boards. */
function replay({ root, atlases }, dataFile) {
  const flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", pathOf("libgdx/main.c"), ...libraries.stdout.trim().split(/\s+/)];
  execFileSync("cc", flags, { cwd: root });
  const input = atlases.map((atlas) => boardOf(atlas, dataFile)).join("");
  const env = { ...process.env, LIBGL_ALWAYS_SOFTWARE: "1" };
  const pixels = execFileSync("./a.out", [`${BOARD.width}`, `${BOARD.height}`], { cwd: root, input, env, maxBuffer: 1 << 28 });
  const length = BOARD.width * BOARD.height * 4;
  return atlases.map((_, at) => premultiplied(pixels.subarray(at * length, (at + 1) * length)));
}

for (const [engine, dataFile] of [["libgdx", "atlas.gdx.atlas"], ["spine", "atlas.spine.atlas"]]) {
  test(`The GL calls of libGDX draw every type of page that is accepted for ${engine}`, { skip }, async (t) => {
    const pairs = packPairs(t, engine);
    const boards = replay(pairs, dataFile);
    await assertDrawsPairs(t, pairs.atlases, (_, at) => boards[at]);
  });
}

test("The comparison of pairs notices each fault that it is there for, even in a lossy codec", { skip }, async (t) => {
  /** The offsets of two words in the header of a KTX file. */
  const [FORMAT, LEVELS] = [28, 56];
  const faults = {
    "a page that says it is sRGB": { header: [FORMAT, 0x8e8d] },
    "a short chain of mipmaps": { header: [LEVELS, 3] },
    "a filter without mipmaps": { text: ["MipMapLinearLinear", "Linear"] },
    "a page upside down": { flags: ["--flip-y"] },
    "colours that are multiplied by alpha twice": { flags: ["--alpha", "premultiply"] },
  };
  for (const [label, { header, text, flags }] of Object.entries(faults)) {
    await t.test(label, (t) => {
      const { root, atlases: [, atlas] } = packPairs(t, "libgdx", { files: ["bc7"] });
      const [page, dataFile] = ["atlas.bc7.ktx", "atlas.gdx.atlas"].map((name) => join(atlas.folder, name));
      const bytes = readFileSync(page);
      if (header) bytes.writeUInt32LE(header[1], header[0]);
      if (text) writeFileSync(dataFile, readFileSync(dataFile, "utf8").replace(...text));
      if (flags) {
        // The same layout, from a run that no engine stops.
        const [, other] = packPairs(t, null, { files: ["bc7.ktx"], flags: ["--pot", ...flags] }).atlases;
        assert.equal(readFileSync(join(other.folder, "atlas.bc7.ktx")).copy(bytes, FORMAT + 4, FORMAT + 4), bytes.length - FORMAT - 4);
      }
      writeFileSync(page, bytes);
      assert.throws(() => assertShowsArt(atlas, replay({ root, atlases: [atlas] }, "atlas.gdx.atlas")[0]), /is off by/);
    });
  }
});
