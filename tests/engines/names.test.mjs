// Compiles the files of names. The test of GDScript is with those of Godot.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { ODD_NAMES, manual, packManual, packNames, pathOf } from "./fixture.mjs";

test("TypeScript has every name, and a wrong one does not compile", async (t) => {
  const names = [...ODD_NAMES, "a-b", "a_b", "__proto__", "proto"];
  const folder = packNames(t, names, "--format", "typescript", "--trim-names");
  const game = `import { Animations, Sprites, type AnimationName, type SpriteName } from "./atlas";
    export const good: [SpriteName, AnimationName, "a-b"] = [Sprites.HeroRun1, Animations.HeroRun, Sprites["a-b"]];
    export const misspelt = Sprites.HeroRun3;
    export const text: SpriteName = "hero/run_3";
    export const mixed: AnimationName = Sprites.HeroRun1;`;
  writeFileSync(join(folder, "game.ts"), game);
  const options = { strict: true, noEmit: true, isolatedModules: true, types: [], lib: ["lib.es5.d.ts"] };
  const faults = ts.getPreEmitDiagnostics(ts.createProgram([join(folder, "game.ts")], options));
  const places = faults.map(({ file, start }) => `${file.fileName.split("/").pop()}:${file.getLineAndCharacterOfPosition(start).line + 1}`);
  assert.deepEqual(places, ["game.ts:3", "game.ts:4", "game.ts:5"]);

  const { outputText } = ts.transpileModule(readFileSync(join(folder, "atlas.ts"), "utf8"), { compilerOptions: { module: "es2020", target: "es2020" } });
  const { Sprites, Animations } = await import(`data:text/javascript,${encodeURIComponent(outputText)}`);
  assert.deepEqual([Object.values(Sprites).sort(), Animations], [names.toSorted(), { HeroRun: "hero/run" }]);
});

/** Compiles the lines of a `Main` with the atlas's class, in an old C# and without warnings, and runs them. */
function runCSharp(folder, lines, ...otherFiles) {
  writeFileSync(join(folder, "Game.cs"), `using System; using System.Linq; class Game { static void Main() { ${lines} } }`);
  const flags = ["-langversion:6", "-warn:4", "-warnaserror", "-codepage:utf8", "-out:Game.exe"];
  const compiled = spawnSync("mcs", [...flags, "Game.cs", "atlas.cs", ...otherFiles], { cwd: folder, encoding: "utf8" });
  assert.equal(compiled.status, 0, compiled.stderr);
  return execFileSync("mono", ["Game.exe"], { cwd: folder, encoding: "utf8" }).trimEnd().split("\n");
}

test("C# has every name without a library, and a wrong one does not compile", (t) => {
  const names = [...ODD_NAMES, "sprites", "animations", "equals", "to string", "get type", "finalize", "atlas names"];
  const folder = packNames(t, names, "--format", "csharp", "--trim-names");
  const print = (value) => `Console.WriteLine(Convert.ToBase64String(System.Text.Encoding.UTF8.GetBytes(${value})));`;
  const lines = `${print("AtlasNames.Animations.HeroRun")} foreach (var field in typeof(AtlasNames.Sprites).GetFields()) ${print("(string)field.GetValue(null)")}`;
  const [animation, ...sprites] = runCSharp(folder, lines).map((line) => Buffer.from(line, "base64").toString());
  assert.deepEqual([animation, sprites.sort()], ["hero/run", names.toSorted()]);
  assert.throws(() => runCSharp(folder, print("AtlasNames.Sprites.HeroRun3")), /CS0117/);
});

test("the manual's lines find MLEM's regions on every page of a scale", (t) => {
  const { folder, sprites, stems } = packManual(t, "--engine", "mlem", "--add-format", "csharp", "--pivot-relative");
  const start = `var Content = new Microsoft.Xna.Framework.Content.ContentManager(); var spriteBatch = new SpriteBatch(); var position = 0;`;
  const list = `foreach (var region in AtlasNames.LoadRegions(Content, "../out", 0.5f).Values) Console.WriteLine(region);`;
  const standIns = pathOf("mlem/StandIns.cs");
  const [drawn, ...regions] = runCSharp(folder, start + manual("engines/mlem", "Load and draw")[0] + list, standIns);
  assert.match(drawn, /^hero\/run_1.png on atlas(-\d+)? True$/);
  assert.deepEqual(regions.map((line) => line.split(" on ")[0]).sort(), sprites.map(({ name }) => name).sort());
  const pages = new Set(regions.map((line) => line.match(/ on \.\.\/out\/(.*) True/)[1]));
  assert(pages.size > 1);
  assert.deepEqual(pages, new Set(stems.filter((stem) => stem.endsWith("@0.5x"))));
  assert.throws(() => runCSharp(folder, "AtlasNames.LoadRegions(null, scale: 3);", standIns), /not packed at this scale/);
});
