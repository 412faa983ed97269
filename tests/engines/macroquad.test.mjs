import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertDrawsExactly } from "./compare.mjs";
import { NAME, documented, packShapes, pathOf } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

const GAME = pathOf("../../examples/macroquad-game");

/** Draws on black and on white, since macroquad keeps no true alpha. */
const program = (stem, { width, height, items }) => `
use macroquad::prelude::*;
#[path = r##"${stem}.rs"##] mod sprites;
use sprites::{PAGES, Sprite};
${documented("macroquad", "Load and draw")}
#[macroquad::main("board")]
async fn main() {
    let textures = Vec::from_iter(PAGES.iter().map(|page| Texture2D::from_file_with_format(page.png, None)));
    textures.iter().for_each(|texture| texture.set_filter(FilterMode::Nearest));
    for (file, backdrop) in [("black.rgba", BLACK), ("white.rgba", WHITE)] {
        let (target, half) = (render_target(${width}, ${height}), vec2(${width}.0, ${height}.0) / 2.0);
        set_camera(&Camera2D { target: half, zoom: 1.0 / half, render_target: Some(target.clone()), ..Default::default() });
        clear_background(backdrop);
        for (name, x, y) in [${items.map(({ name, x, y }) => `("${name}", ${x}.0, ${y}.0)`)}] {
            draw_sprite(&textures, Sprite::from_name(name).unwrap(), vec2(x, y));
        }
        set_default_camera();
        next_frame().await;
        std::fs::write(file, target.texture.get_texture_data().bytes).unwrap();
    }
}`;

/** Builds and runs a game that draws a board from the module `STEM.rs` in a folder. */
function draw(folder, stem, board) {
  // The example game's dependencies, in its versions and its build folder.
  const dependencies = readFileSync(join(GAME, "Cargo.toml"), "utf8").match(/^macroquad = .*$/m)[0];
  const manifest = `[package]\nname = "board"\nedition = "2024"\n[[bin]]\nname = "board"\npath = "main.rs"\n[dependencies]\n${dependencies}`;
  writeFileSync(join(folder, "Cargo.toml"), manifest);
  cpSync(join(GAME, "Cargo.lock"), join(folder, "Cargo.lock"));
  writeFileSync(join(folder, "main.rs"), program(stem, board));
  const command = ["--auto-servernum", "cargo", "run", "--quiet", "--target-dir", join(GAME, "target")];
  execFileSync("xvfb-run", command, { cwd: folder, timeout: 500_000 });
  const [black, white] = ["black.rgba", "white.rgba"].map((file) => readFileSync(join(folder, file)));
  return black.map((value, at) => (at % 4 < 3 ? value : 255 - white[at - 1] + black[at - 1]));
}

test("macroquad draws the shapes in pieces", (t) => {
  const { folder, sprites } = packShapes(t, "--format", "json,rust", "--pieces");
  return assertDrawsExactly(sprites, ({ pivot }) => pivot ?? [0, 0], (board) => draw(folder, NAME, board));
});

test("macroquad draws every type of page that is accepted for it", (t) =>
  assertDrawsPairs(t, packPairs(t, "macroquad", { canShrink: false }).atlases, ({ folder, items }) => draw(folder, "atlas", { ...BOARD, items })));
