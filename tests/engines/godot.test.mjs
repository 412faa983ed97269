import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { assertDrawsExactly, premultiplied } from "./compare.mjs";
import { ATLASMITH, GEM, RUN, SCALES, SETS, SHAPE_SETS, TOO_DARK, WALK, documented } from "./fixture.mjs";
import { ODD_NAMES, packFixture, packLit, packManual, packNames, packShapes, pathOf, scratch } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";
import { skipWithout } from "./programs.mjs";

const options = { skip: skipWithout("godot") };
const skipWithoutVulkan = !existsSync("/usr/share/vulkan/icd.d") && "no driver for Vulkan: tests/engines/run installs one";
/** Godot imports no file with a double quote in its name. */
const NAME = "2d #1 é '50%'";
const FORMATS = ["--format", "json,godot"];
const FLAGS = [...FORMATS, "--name", NAME];
const TICK_MS = 5;
/** In place of the user's. The projects share it, so that shaders are compiled once. */
const HOME = scratch({ after });

/** Godot carries on after most errors, so what it prints counts too. */
function godot(project, before, ...words) {
  const [program, ...rest] = [...before, "godot", "--path", project, ...words];
  const homes = ["CACHE", "CONFIG", "DATA"].map((kind) => [`XDG_${kind}_HOME`, HOME]);
  const env = { ...process.env, ...Object.fromEntries(homes) };
  const { status, stdout, stderr } = spawnSync(program, rest, { env, encoding: "utf8", timeout: 300_000 });
  assert(status === 0 && !/ERROR/.test(stdout + stderr), (stdout + stderr).slice(0, 1500));
  return stdout;
}

/** A project that has imported these output folders under these names. Returns a function that runs a task of board.gd. */
function importFolders(t, folders) {
  const project = scratch(t);
  cpSync(pathOf("godot"), project, { recursive: true });
  for (const [name, folder] of Object.entries(folders)) cpSync(folder, join(project, name), { recursive: true });
  return importProject(project);
}

/** Has Godot import a project. Returns a function that runs a task of board.gd. */
function importProject(project) {
  godot(project, [], "--headless", "--import");
  return (task, job, ...flags) => {
    writeFileSync(join(project, "job.json"), JSON.stringify({ task, ...job }));
    rmSync(join(project, "result.json"), { force: true });
    const words = ["--audio-driver", "Dummy", "--fixed-fps", `${1000 / TICK_MS}`, "--quit-after", "400"];
    godot(project, ["xvfb-run", "--auto-servernum"], ...words, ...flags);
    return JSON.parse(readFileSync(join(project, "result.json"), "utf8"));
  };
}

/** Packs with each list of flags. An import takes seconds, so they share a project, each in the folder of its key. */
function importVariants(t, pack, variants) {
  const atlases = Object.entries(variants).map(([key, flags]) => [key, pack(t, ...flags)]);
  const run = importFolders(t, Object.fromEntries(atlases.map(([key, { folder }]) => [key, folder])));
  return { run, sprites: atlases[0][1].sprites };
}

const resource = (stem, name) => `res://${stem}.godot/${name.replace(/\.png$/i, "").replace(/[<>:"\\|?*%]/g, "_")}.tres`;
const centre = ({ png }) => [png.width / 2, png.height / 2];

function assertGodotDraws(run, stem, sprites, job) {
  const draw = ({ items, ...size }) => {
    const located = items.map((item) => ({ ...item, path: resource(stem, item.name) }));
    return Buffer.from(run("draw_items", { ...size, ...job, items: located }), "base64");
  };
  return assertDrawsExactly(sprites, centre, draw);
}

/** As it looks when it is flipped both ways. */
const flipped = ({ name, png: { width, height, data } }) => ({ name, png: { width, height, data: Buffer.from(data).reverse().swap32() } });

for (const [label, pack, allFormats] of SETS) {
  test(`Godot draws ${label}`, options, async (t) => {
    const { run, sprites } = importVariants(t, pack, {
      png: ["--format", allFormats, "--trim", "--name", NAME],
      webp: [...FLAGS, "--image-format", "webp"],
    });
    for (const file of ["png", "webp"]) await t.test(`from ${file}`, () => assertGodotDraws(run, `${file}/${NAME}`, sprites));
    await t.test("flipped", () => assertGodotDraws(run, `png/${NAME}`, sprites.map(flipped), { flip: true }));
  });
}

test("Godot draws every type of page that is accepted for it", options, async (t) => {
  const { root, atlases } = packPairs(t, "godot");
  const opaque = packPairs(t, "godot", { files: ["bc1.dds", "bc1.ktx", "bc1.ktx2", "bc1.zst.ktx2"], flags: ["--pixel-format", "RGB888"] });
  cpSync(opaque.root, root, { recursive: true });
  atlases.push(...opaque.atlases);
  const boards = atlases.map(({ key, items, hasMipmaps }) => ({
    items: items.map((item) => ({ ...item, path: resource(`out/${key}/atlas`, item.name) })),
    lines: hasMipmaps ? documented("godot", "Mipmaps") : "pass",
  }));
  const run = importFolders(t, { out: root });
  for (const [renderer, skip] of [["gl_compatibility", false], ["forward_plus", skipWithoutVulkan]]) {
    await t.test(renderer, { skip }, (t) => {
      const pictures = run("draw_boards", { ...BOARD, boards }, "--rendering-method", renderer);
      return assertDrawsPairs(t, atlases, (_, at) => Buffer.from(pictures[at], "base64"));
    });
  }
});

/** A project with a config, whose art is a red sprite with a faint green half. */
function projectWithFaintArt(t) {
  const project = scratch(t);
  cpSync(pathOf("godot"), project, { recursive: true });
  const png = new PNG({ width: 8, height: 8 });
  for (let at = 0; at < 64; at++) png.data.set(at % 8 < 4 ? [255, 0, 0, 255] : [0, 255, 0, 15], at * 4);
  mkdirSync(join(project, "art"));
  writeFileSync(join(project, "art/.gdignore"), "");
  writeFileSync(join(project, "art/glow.png"), PNG.sync.write(png));
  writeFileSync(join(project, "atlasmith.toml"), 'engine = "godot"\n[atlas.atlas]\ninput = "art"\n');
  const build = (...flags) => execFileSync(ATLASMITH, ["build", "--quiet", "--deny-warnings", ...flags], { cwd: project });
  return { project, build, sprites: [{ name: "glow.png", png }] };
}

test("Godot imports a page by the settings that atlasmith has started, and the two leave each other's alone", options, async (t) => {
  const { project, build, sprites } = projectWithFaintArt(t);
  const importFile = join(project, "out/atlas.png.import");
  const settings = () => readFileSync(importFile, "utf8");
  appendFileSync(join(project, "project.godot"), '[importer_defaults]\ntexture={ "detect_3d/compress_to": 0 }\n');
  build();
  build("--check");
  await assertGodotDraws(importProject(project), "out/atlas", sprites);
  const imported = settings();
  assert.match(imported, /^uid=.*^detect_3d\/compress_to=0$/ms, "the project's own defaults must apply too");
  build("--check");
  build("--force");
  assert.equal(settings(), imported);

  // The user asks for mipmaps, and for the recolouring that Godot does by default.
  const edited = imported.replace("fix_alpha_border=false", "fix_alpha_border=true");
  writeFileSync(importFile, edited);
  build("--mipmaps", "2");
  await assert.rejects(assertGodotDraws(importProject(project), "out/atlas", sprites), /has 15,0,0,15 at 4,0, not 0,15,0,15/);
  assert.equal(settings(), edited.replace("mipmaps/generate=false", "mipmaps/generate=true"));
  build("--mipmaps", "2", "--check");
});

test("Godot finds a tag with a slash among the other tags of its sheet", options, (t) => {
  const folder = scratch(t);
  const frames = [0, 1].map((at) => ({ filename: "ab"[at], frame: { x: 6 * at, y: 0, w: 6, h: 16 }, duration: 100 }));
  const frameTags = ["idle", "walk L/R"].map((name, at) => ({ name, from: at, to: at }));
  writeFileSync(join(folder, "hero.png"), PNG.sync.write(RUN[0].png));
  writeFileSync(join(folder, "hero.json"), JSON.stringify({ frames, meta: { app: "https://www.aseprite.org/", image: "hero.png", frameTags } }));
  execFileSync(ATLASMITH, ["pack", "hero.json", "--engine", "godot", "--name", "atlas", "--quiet"], { cwd: folder });
  const [found] = importFolders(t, { out: join(folder, "out") })("describe", { paths: [resource("out/atlas", "root.frames")] });
  assert.deepEqual(Object.keys(found), ["idle", "walk L/R"]);
});

for (const [label, pack] of SHAPE_SETS) {
  test(`Godot draws ${label} from MeshTextures`, options, async (t) => {
    const { run, sprites } = importVariants(t, pack, { pieces: [...FLAGS, "--pieces"], meshes: [...FLAGS, "--mesh", "--hit-area", "outline"] });
    for (const kind of ["pieces", "meshes"]) {
      await t.test(`as ${kind}`, () => assertGodotDraws(run, `${kind}/${NAME}`, sprites));
      await t.test(`as ${kind}, flipped`, () => assertGodotDraws(run, `${kind}/${NAME}`, sprites.map(flipped), { flip: true }));
    }
  });
}

test("Godot finds animations, pivots, borders and data", options, (t) => {
  const { run } = importVariants(t, packFixture, { out: FLAGS });
  const paths = ["hero/hero.frames", "wide", "panel", "block"].map((name) => resource(`out/${NAME}`, name));
  assert.deepEqual(run("describe", { paths }), [
    { walk: { paths: WALK.map((name) => resource(`out/${NAME}`, name)), speed: 8, loop: false } },
    { pivot: "(23.0, 17.0)" },
    { nine_slice: "(1, 2, 3, 4)", data: { 'say "hi"': "a\\b\n1" } },
    {},
  ]);
});

/** The pixels of a board on which these sprites stand in a row, 32 pixels apart. */
function row(sprites) {
  const board = Buffer.alloc(64 * 16 * 4);
  for (const [at, { png }] of sprites.entries()) {
    const stride = png.width * 4;
    for (let y = 0; y < png.height; y++) premultiplied(png.data).copy(board, (y * 64 + at * 32) * 4, y * stride, (y + 1) * stride);
  }
  return board.toString("base64");
}

test("Godot takes the manual's atlas", options, async (t) => {
  const { run, sprites } = importVariants(t, packManual, { out: FORMATS, multiplied: [...FORMATS, "--alpha", "premultiply"] });
  for (const [scale, mark] of SCALES) {
    await t.test(`whose lines draw from any page at scale ${scale}, and each frame for its own duration`, () => {
      const lines = documented("godot", "Load and draw").replace("atlas.godot", `atlas${mark}.godot`);
      const items = [GEM, RUN[0]].map(centre).map(([x, y], at) => ({ x: x + 32 * at, y }));
      const film = run("film", { lines, items, width: 64, height: 16, zoom: 1 / scale, ticks: 160 });
      const pictures = RUN.map((frame) => row([GEM, frame]));
      const shown = film.map((picture) => "abc"[pictures.indexOf(picture)] ?? "?").join("");
      // 400, 200 and 100 ms. For one tick, Godot plays a frame at the speed of the last.
      assert.match(shown, /^a+b{76,81}c{39,41}a{19,21}b+$/);
    });
  }
  await t.test("premultiplied, with the material of the warning and only with it", async () => {
    await assert.rejects(assertGodotDraws(run, "multiplied/atlas", sprites), TOO_DARK);
    await assertGodotDraws(run, "multiplied/atlas", sprites, { premultiplied: true });
  });
});

test("Godot lights a sprite by its normal map, and one without as flat", options, async (t) => {
  const run = importFolders(t, { whole: packLit(t, ...FLAGS), meshes: packLit(t, ...FLAGS, "--mesh") });
  for (const kind of ["whole", "meshes"]) {
    await t.test(kind, () => {
      const reds = (lightX) => {
        const items = ["lamp_0", "plain"].map((name, at) => ({ path: resource(`${kind}/${NAME}`, name), x: 32, y: 8 + 16 * at }));
        const pixels = Buffer.from(run("draw_items", { items, width: 64, height: 32, light: [lightX, 16] }), "base64");
        return [8, 24].flatMap((y) => [28, 36].map((x) => pixels[(y * 64 + x) * 4]));
      };
      const [fromLeft, fromRight, fromAbove] = [-60, 124, 32].map(reds);
      assert(fromLeft[0] > 100 && fromLeft[1] < 10, `${fromLeft}`);
      assert(fromRight[1] > 100 && fromRight[0] < 10, `${fromRight}`);
      assert(fromAbove[2] > 100 && Math.abs(fromAbove[2] - fromAbove[3]) < 15, `${fromAbove}`);
    });
  }
});

test("In Godot, a body from a hit area covers every solid pixel, and leaves the hollow free", options, (t) => {
  const { run, sprites } = importVariants(t, packShapes, { out: [...FLAGS, "--hit-area", "outline", "--scale", "1,0.5", "--max-size", "110"] });
  const hook = sprites.find(({ name }) => name === "hook.png");
  const { width, height, data } = hook.png;
  // Off the diagonals, along which convex parts meet.
  const points = Array.from({ length: width * height }, (_, at) => [(at % width) + 0.47, Math.floor(at / width) + 0.59]);
  for (const [mark, zoom] of [["", 1], ["@0.5x", 2]]) {
    const [x, y] = centre(hook);
    const hits = run("probe", { path: resource(`out/${NAME}${mark}`, hook.name), lines: documented("godot", "Hit areas"), x, y, zoom, points });
    points.forEach(([x, y], at) => {
      const isSolid = (dx, dy) => data[(at + dy * width + dx) * 4 + 3] > 127;
      if (isSolid(0, 0) && (zoom === 1 || (isSolid(-1, -1) && isSolid(1, 1) && x > 7))) assert(hits[at], `${x},${y} is solid`);
      if ((x > 20 && y > 20) || y < 1) assert(!hits[at], `${x},${y} is hollow`);
    });
  }
});

/** Runs lines as the `_init` of a script in a project, and returns what they print as JSON after `result`. */
function evaluate(project, lines) {
  const body = `${lines}\nprint("result", JSON.stringify(result))`.replace(/^/gm, "\t");
  writeFileSync(join(project, "script.gd"), `extends Node\nfunc _ready() -> void:\n${body}\n`);
  const children = ["Sprite2D", "AnimatedSprite2D"].map((type) => `[node name="${type}" type="${type}" parent="."]`).join("\n");
  const scene = `[gd_scene format=3]\n[ext_resource type="Script" path="script.gd" id="1"]\n[node name="Root" type="Node"]\nscript = ExtResource("1")\n${children}\n`;
  writeFileSync(join(project, "scene.tscn"), scene);
  return JSON.parse(godot(project, [], "--headless", "--quit-after", "1", "res://scene.tscn").match(/^result([^\n]*)/m)[1]);
}

test("GDScript has every name, loads the resources, and does not compile a wrong name", options, (t) => {
  const project = scratch(t);
  writeFileSync(join(project, "project.godot"), "config_version=5\n");
  const known = evaluate(project, 'var result := ClassDB.get_class_list() + ClassDB.class_get_integer_constant_list("RefCounted")');
  const taken = [...known.filter((word) => /^[A-Z_]+$/.test(word)), "AABB", "INF", "NAN", "PI", "RID", "TAU", "KEY_A", "OK"];
  const names = [...ODD_NAMES, ...taken.map((word) => word.toLowerCase())];
  cpSync(packNames(t, names, "--format", "godot,gdscript"), join(project, "odd"), { recursive: true });
  cpSync(packManual(t, "--format", "json,godot,gdscript").folder, join(project, "out"), { recursive: true });
  godot(project, [], "--headless", "--import");

  const sizes = evaluate(project, `const Odd := preload("res://odd/atlas.gd")
var sprites: Script = Odd.Sprites
var result := {}
for sprite: String in sprites.get_script_constant_map().values():
\tresult[sprite] = Odd.texture(sprite).get_width()`);
  assert.deepEqual(sizes, Object.fromEntries(names.map((name) => [`${name}.png`, GEM.png.width])));

  const lines = documented("godot", "Names that the compiler checks");
  const shown = "[$Sprite2D.texture.get_width(), Atlas.texture(Atlas.Sprites.ICONS_GEM, 2).get_width(), $AnimatedSprite2D.animation, $AnimatedSprite2D.is_playing()]";
  assert.deepEqual(evaluate(project, `${lines}var result := ${shown}`), [20, 40, "run", true]);
  assert.throws(() => evaluate(project, `${lines.replace("ICONS_GEM", "ICONS_GME")}var result := 0`), /Parse Error.*ICONS_GME/);
});
