import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { NAME, RUN, SETS, documented, packManual, pathOf } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

const sdl = spawnSync("pkg-config", ["--cflags", "--libs", "SDL2_image"], { encoding: "utf8" });
const skip = sdl.status !== 0 && "pkg-config knows no SDL2_image: tests/engines/run installs it";
const code = documented("c", "SDL");

/** Compiles sdl/main.c beside the `atlas.h` of a folder, whose identifiers start with `prefix`. Returns a function that draws a board. */
function compile(folder, prefix) {
  const source = readFileSync(pathOf("sdl/main.c"), "utf8");
  writeFileSync(join(folder, "main.c"), source.replaceAll("atlas_", `${prefix}_`).replaceAll("ATLAS_", `${prefix.toUpperCase()}_`));
  writeFileSync(join(folder, "documented.h"), code);
  const flags = `-std=c99 -Wall -Wextra -Werror -pedantic main.c ${sdl.stdout.trim()}`;
  execFileSync("cc", flags.split(/\s+/), { cwd: folder });
  return ({ width, height, items }) => {
    const words = [width, height, ...items.flatMap(({ name, x, y }) => [name, x, y])].map(String);
    return premultiplied(execFileSync("./a.out", words, { cwd: folder, maxBuffer: 1 << 28 }));
  };
}

for (const [label, pack] of SETS) {
  test(`SDL draws ${label} from the C header`, { skip }, (t) => {
    const { folder, sprites } = pack(t, "--format", "json,c");
    cpSync(join(folder, `${NAME}.h`), join(folder, "atlas.h"));
    return assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], compile(folder, "atlas_2d_1_50"));
  });
}

test("SDL draws every type of page that is accepted for it", { skip }, (t) =>
  assertDrawsPairs(t, packPairs(t, "sdl", { canShrink: false }).atlases, ({ folder, items }) => compile(folder, "atlas")({ ...BOARD, items })));

test("The manual's lines for C find the frame that shows at a time", (t) => {
  const { folder } = packManual(t, "--format", "json,c");
  writeFileSync(join(folder, "main.c"), `#include <stdio.h>
    #include "atlas.h"
    ${documented("c", "Animations")}
    int main(void) {
      AtlasmithAnimation run = atlas_animations[ATLAS_ANIMATION_HERO_RUN];
      for (int time = 0; time <= 750; time += 250) puts(atlas_sprites[sprite_at(&run, time)].name);
      run.loops = 0;
      return puts(atlas_sprites[sprite_at(&run, 750)].name) < 0;
    }\n`);
  execFileSync("cc", ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "main.c"], { cwd: folder });
  const shown = execFileSync("./a.out", { cwd: folder, encoding: "utf8" }).trim().split("\n");
  assert.deepEqual(shown, [0, 1, 2, 0, 2].map((at) => RUN[at].name));
});
