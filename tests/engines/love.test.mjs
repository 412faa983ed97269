import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertDrawsExactly } from "./compare.mjs";
import { NAME, packFixture, pathOf } from "./fixture.mjs";

test("LÖVE draws the fixture", async (t) => {
  const { folder, sprites } = packFixture(t, "--format", "json,love", "--filter", "nearest");
  cpSync(pathOf("love"), folder, { recursive: true });
  const draw = ({ width, height, items }) => {
    const list = items.map(({ name, x, y }) => `{ name = [[${name}]], x = ${x}, y = ${y} }`);
    const board = `return { file = [[${NAME}.lua]], width = ${width}, height = ${height}, items = { ${list} } }`;
    writeFileSync(join(folder, "board.lua"), board);
    execFileSync("xvfb-run", ["--auto-servernum", "love", folder], { timeout: 120_000 });
    return readFileSync(join(folder, "drawn.rgba"));
  };
  await assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], draw);
});
