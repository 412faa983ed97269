import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { GEM, NAME, RUN, SCALES, SHAPE_SETS, TOO_DARK, documented, packFixture, packManual, pathOf } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

/**
 * `body` is that of a Lua function of `sprite`, `page`, `x` and `y`, which may call the documented ones.
 * If it sets a blend mode, `isBlended` says that the pixels come out premultiplied.
 */
async function assertLoveDraws({ folder, sprites }, body, { stem = NAME, isBlended = false } = {}) {
  cpSync(pathOf("love"), folder, { recursive: true });
  writeFileSync(join(folder, "draw.lua"), `${documented("love", "Pieces, meshes and hit areas")}\nreturn function(sprite, page, x, y) ${body} end`);
  const draw = ({ width, height, items }) => {
    const list = items.map(({ name, x, y }) => `{ name = [[${name}]], x = ${x}, y = ${y} }`);
    const board = `return { file = [[${stem}.lua]], width = ${width}, height = ${height}, items = { ${list} } }`;
    writeFileSync(join(folder, "board.lua"), board);
    execFileSync("xvfb-run", ["--auto-servernum", "love", folder], { timeout: 120_000 });
    const drawn = readFileSync(join(folder, "drawn.rgba"));
    return isBlended ? drawn : premultiplied(drawn);
  };
  await assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], draw);
}

const FLAGS = ["--format", "json,love", "--filter", "nearest"];
const AS_PIECES = "drawPieces(sprite, page, x, y)";

test("LÖVE draws the fixture", (t) => assertLoveDraws(packFixture(t, ...FLAGS), AS_PIECES));

test("LÖVE draws every type of page that is accepted for it, by the manual's lines", async (t) => {
  const { root, atlases } = packPairs(t, "love");
  cpSync(pathOf("love/conf.lua"), join(root, "conf.lua"));
  cpSync(pathOf("love/pairs.lua"), join(root, "main.lua"));
  const lines = documented("love", "Load and draw").replace(/^local folder = .*/, "local folder = ...").split("local sprite")[0];
  writeFileSync(join(root, "load.lua"), `${lines} return atlas, pages`);
  const boards = atlases.map(({ key, items }) => {
    const list = items.map(({ name, x, y, zoom }) => `{ name = "${name}", x = ${x}, y = ${y}, zoom = ${zoom} }`);
    return `{ folder = "${key}/", width = ${BOARD.width}, height = ${BOARD.height}, items = { ${list} } }`;
  });
  writeFileSync(join(root, "boards.lua"), `return { ${boards} }`);
  execFileSync("xvfb-run", ["--auto-servernum", "love", root], { timeout: 120_000 });
  await assertDrawsPairs(t, atlases, ({ folder }) => {
    assert.equal(readFileSync(join(folder, "error.txt"), "utf8"), "");
    return readFileSync(join(folder, "drawn.rgba"));
  });
});

for (const [scale, mark] of SCALES) {
  test(`The manual's lines for LÖVE draw from any page at scale ${scale}`, (t) => {
    const lines = documented("love", "Load and draw").replace("atlas.lua", `atlas${mark}.lua`);
    return assertLoveDraws({ ...packManual(t, ...FLAGS), sprites: [GEM] }, lines, { stem: "atlas" });
  });
}

test("The manual's lines for LÖVE find the frame that shows at a time", (t) => {
  const body = `${documented("love", "Animations")}
    local atlas = love.filesystem.load("atlas.lua")()
    local function check(seconds, number)
      assert(frameAt(atlas, "hero/run", seconds) == atlas.sprites["hero/run_" .. number .. ".png"], seconds)
    end
    for seconds, number in pairs({ [0] = 1, [0.45] = 2, [0.65] = 3, [0.75] = 1 }) do check(seconds, number) end
    atlas.animations["hero/run"] = { fps = 10, loop = false, frames = atlas.animations["hero/run"].frames }
    for seconds, number in pairs({ [0.15] = 2, [0.35] = 3 }) do check(seconds, number) end
    ${AS_PIECES}`;
  return assertLoveDraws({ ...packManual(t, ...FLAGS), sprites: RUN }, body, { stem: "atlas" });
});

test("LÖVE draws premultiplied pages rightly with the blend mode of the warning, and only with it", async (t) => {
  const atlas = packManual(t, ...FLAGS, "--alpha", "premultiply");
  const blend = (mode) => assertLoveDraws(atlas, `love.graphics.setBlendMode(${mode}) ${AS_PIECES}`, { stem: "atlas", isBlended: true });
  await assert.rejects(blend('"alpha"'), TOO_DARK);
  await blend('"alpha", "premultiplied"');
});

for (const [label, pack] of SHAPE_SETS) {
  test(`LÖVE draws ${label} in pieces`, (t) => assertLoveDraws(pack(t, ...FLAGS, "--pieces"), AS_PIECES));

  test(`LÖVE draws ${label} as meshes, and Box2D takes every convex part as it is`, (t) => {
    const body = `love.graphics.draw(newMesh(sprite, page), x, y)
      for _, part in ipairs(sprite.hitArea.convex) do
        local shape = love.physics.newPolygonShape(part)
        assert(shape:validate() and select("#", shape:getPoints()) == #part, table.concat(part, " "))
      end`;
    return assertLoveDraws(pack(t, ...FLAGS, "--mesh", "--hit-area", "outline"), body);
  });
}
