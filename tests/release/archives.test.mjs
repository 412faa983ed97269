import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "../engines/browser.mjs";
import { Editor } from "../engines/editor.mjs";
import { RELEASE, assertSameFiles, filesIn, install, released } from "./installed.mjs";

const browser = await launchBrowser();
after(() => browser.close());

test("the checksums cover every file", () => {
  const checked = execFileSync("sha256sum", ["--check", "SHA256SUMS"], { cwd: RELEASE, encoding: "utf8" }).match(/^.*(?=: OK$)/gm);
  assert.deepEqual([...checked, "SHA256SUMS"].sort(), readdirSync(RELEASE).sort());
});

test("each program comes with the licences of its crates, its C libraries and its runtime", (t) => {
  for (const [system, npmName, runtime] of [["linux", /linux-x64.*tgz/, "GNU LESSER GENERAL PUBLIC"], ["windows", /win32-x64.*tgz/, "winpthreads"]]) {
    const text = readFileSync(join(install(t, system).folder, "THIRD-PARTY-LICENSES.txt"), "utf8");
    for (const words of ["\nrayon 1.", "\nhyper 1.", "Lua.org, PUC-Rio", "Eric Biggers", "Google Inc.", "Bartosz Taudul", "GCC RUNTIME LIBRARY EXCEPTION", runtime]) {
      assert(text.includes(words), `${words} for ${system}`);
    }
    assert.equal(execFileSync("tar", ["-xzOf", released(npmName), "package/THIRD-PARTY-LICENSES.txt"], { encoding: "utf8" }), text);
  }
});

test("the Linux program needs no other file of the system", (t) => {
  const { folder } = install(t, "linux");
  execFileSync("unshare", ["--map-root-user", "--root", folder, "/atlasmith", "build", "assets-example", "--quiet"]);
  assert("world.png" in filesIn(join(folder, "out/example")));
});

test("Windows writes the bytes that Linux writes, and finds Linux's up to date", (t) => {
  const runs = [
    "build assets-example",
    "build assets-example -o out/engines --format pixi,phaser,libgdx,spine,sparrow,cocos,godot,css,love,rust,unity,defold,unreal,monogame-extended,tiled,c --keep-layout",
    "pack assets-example -o out/pages --format json --image-format png,webp,bc7.ktx,bc7.zst.ktx2,astc4x4.ktx,etc2.ktx --scale 1,0.7",
    "pack assets-example -o out/shapes --format json,pixi --pieces --mesh --hit-area hull --effort best --file-name {name}.{hash}",
    "pack assets-example -o out/few --per-folder --pixel-format INDEXED8",
    "unpack out/example/world.json -o out/loose",
  ].map((line) => line.split(" "));
  const [linux, windows] = [install(t, "linux"), install(t, "windows")];
  for (const words of runs) [linux, windows].forEach(({ run }) => run(words));
  assertSameFiles(filesIn(join(windows.folder, "out")), filesIn(join(linux.folder, "out")));
  assert.match(windows.run(["build", join(linux.folder, "assets-example"), "--check"]), /0 stale, 5 up to date/);
});

for (const system of ["linux", "windows"]) {
  test(`the editor starts on ${system}, and sets a pivot`, async (t) => {
    const { folder, command, first } = install(t, system);
    const editor = await Editor.open(browser, [command, ...first], join(folder, "assets-example"));
    try {
      await editor.settled();
      await editor.openAtlas("world");
      await editor.sprite("hero/idle_1.png").click();
      await editor.tab("Pivot");
      await editor.type("X", 7);
      await editor.settled();
      const { atlasImages } = JSON.parse(readFileSync(join(folder, "out/example/world.json"), "utf8"));
      assert.equal(atlasImages.find(({ name }) => name === "hero/idle_1.png").pivotX, 7);
      assert.deepEqual(editor.faults, []);
    } finally {
      await editor.close();
    }
  });
}
