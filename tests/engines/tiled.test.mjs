import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { NAME, SETS, WALK, packFixture } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";
import { skipWithout } from "./programs.mjs";

const skip = skipWithout("tmxrasterizer");
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };
const escape = (text) => text.replace(/[&<>"']/g, (c) => ENTITIES[c]);
const bottomLeft = ({ png }) => [0, png.height];
const asSprite = (name) => ["sprite", name.replace(/\.png$/i, "")];

/** Draws a map with an object for each item, from the tileset at a path. `property` gives the property by which an item's tile is found. */
function drawWith(tileset, property, ...flags) {
  const folder = dirname(tileset);
  const tiles = readFileSync(tileset, "utf8").matchAll(/<tile id="(\d+)".*?<property (name=.*?)\/>/gs);
  const ids = new Map(Array.from(tiles, ([, id, property]) => [property, Number(id)]));
  return ({ width, height, items }) => {
    const objects = items.map(({ name, x, y }) => {
      const [kind, value] = property(name);
      const id = ids.get(`name="atlasmith.${kind}" value="${escape(value)}"`);
      assert.notEqual(id, undefined, name);
      return `<object gid="${id + 1}" x="${x}" y="${y}"/>`;
    });
    const map = `<map version="1.9" orientation="orthogonal" width="1" height="1" tilewidth="${width}" tileheight="${height}">
      <tileset firstgid="1" source="${escape(basename(tileset))}"/><objectgroup>${objects.join("")}</objectgroup></map>`;
    writeFileSync(join(folder, "board.tmx"), map);
    const env = { ...process.env, QT_QPA_PLATFORM: "offscreen" };
    execFileSync("tmxrasterizer", ["--no-smoothing", ...flags, "board.tmx", "drawn.png"], { cwd: folder, env, stdio: "pipe" });
    return premultiplied(PNG.sync.read(readFileSync(join(folder, "drawn.png"))).data);
  };
}

for (const [label, pack] of SETS) {
  test(`Tiled draws ${label}`, { skip }, (t) => {
    // Qt rounds when it multiplies by alpha, which only the fixture's colours survive.
    const [flags, leastPsnr] = pack === packFixture ? [["--max-size", "50"]] : [[], 55];
    const { folder, sprites } = pack(t, "--format", "json,tiled", ...flags);
    const draw = drawWith(join(folder, `${NAME}.tsx`), asSprite);
    return assertDrawsExactly(sprites, bottomLeft, draw, leastPsnr);
  });
}

test("Tiled draws every type of page that is accepted for it", { skip }, (t) =>
  assertDrawsPairs(t, packPairs(t, "tiled", { canShrink: false }).atlases, ({ folder, items }) => {
    const draw = drawWith(join(folder, "atlas.tsx"), asSprite);
    return draw({ ...BOARD, items: items.map((item) => ({ ...item, y: item.y + item.height })) });
  }));

test("Tiled plays an animation's tile at its speed", { skip }, async (t) => {
  const { folder, sprites } = packFixture(t, "--format", "json,tiled", "--max-size", "50");
  for (const [time, frame] of [[120, 0], [130, 1], [260, 2], [380, 0]]) {
    const draw = drawWith(join(folder, `${NAME}.tsx`), () => ["animation", "hero/walk"], "--advance-animations", `${time}`);
    await assertDrawsExactly(sprites.filter(({ name }) => name === WALK[frame]), bottomLeft, draw);
  }
});
