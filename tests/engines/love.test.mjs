import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { NAME, SHAPE_SETS, documented, packFixture, pathOf } from "./fixture.mjs";

/** `body` is that of a Lua function of `sprite`, `page`, `x` and `y`, which may call the documented ones. */
async function assertLoveDraws({ folder, sprites }, body) {
  cpSync(pathOf("love"), folder, { recursive: true });
  writeFileSync(join(folder, "draw.lua"), `${documented("LÖVE")}\nreturn function(sprite, page, x, y) ${body} end`);
  const draw = ({ width, height, items }) => {
    const list = items.map(({ name, x, y }) => `{ name = [[${name}]], x = ${x}, y = ${y} }`);
    const board = `return { file = [[${NAME}.lua]], width = ${width}, height = ${height}, items = { ${list} } }`;
    writeFileSync(join(folder, "board.lua"), board);
    execFileSync("xvfb-run", ["--auto-servernum", "love", folder], { timeout: 120_000 });
    return premultiplied(readFileSync(join(folder, "drawn.rgba")));
  };
  await assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], draw);
}

const FLAGS = ["--format", "json,love", "--filter", "nearest"];
const AS_PIECES = "drawPieces(sprite, page, x, y)";

test("LÖVE draws the fixture", (t) => assertLoveDraws(packFixture(t, ...FLAGS), AS_PIECES));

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
