// A game with Vite and PixiJS that installs the packages as docs/web.md says.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { launchBrowser, openFolder } from "../engines/browser.mjs";
import { manual, pathOf, scratch } from "../engines/fixture.mjs";
import { assertShows } from "../engines/screen.mjs";
import { released } from "./installed.mjs";

const browser = await launchBrowser();
const game = mkdtempSync(join(tmpdir(), "atlasmith-"));
after(() => browser.close().then(() => rmSync(game, { recursive: true })));
const write = (path, content) => writeFileSync(join(game, path), content);
const example = (path) => pathOf(`../../assets-example/${path}`);
const npx = (...words) => spawnSync("npx", ["--no", "--", ...words], { cwd: game, encoding: "utf8" });

const [config, viteConfig, main] = manual("web", "Vite");
const { vite, typescript, "pixi.js": pixi } = JSON.parse(readFileSync(pathOf("../engines/package.json"))).devDependencies;
write("package.json", JSON.stringify({ type: "module", private: true, dependencies: { vite, typescript, "pixi.js": pixi } }));
const npmInstall = (...words) => execFileSync("npm", ["install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", ...words], { cwd: game });
npmInstall("--save-optional", released(/linux-x64.*tgz/), released(/win32-x64.*tgz/));
npmInstall("--save-dev", released(/^atlasmith-[\d.]+\.tgz$/));

write("index.html", '<!doctype html><body style="margin: 0"><script type="module" src="/main.js"></script>');
write("main.js", `import { Application } from "pixi.js";
  import { Sprites } from "virtual:atlasmith/game";
  ${main}
  makeHero().then(async (hero) => {
    const app = new Application();
    await app.init({ width: 160, height: 96, background: "black", preference: "webgl" });
    document.body.append(app.canvas);
    app.stage.addChild(hero);
    app.stage.addChild(Sprite.from(Sprites.PropsTree)).x = 64;
    app.render();
    document.title = "drawn";
  });`);
write("vite.config.js", viteConfig);

/** Several pages and scales. */
function resetArt() {
  write("atlasmith.toml", `${config}max-size = 100\nscale = [1, 2]\noversize = "own-page"\n`);
  for (const folder of ["hero", "props"]) cpSync(example(folder), join(game, "art", folder), { recursive: true });
}

async function assertDrawn(page, hero = "hero/run_1.png") {
  await page.waitForFunction('document.title === "drawn"');
  assertShows(await page.locator("canvas").screenshot(), [[example(hero), 0], [example("props/tree.png"), 64]]);
}

/** Starts `vite`, and waits for its address. */
async function startDevServer(t) {
  const server = spawn("node", ["node_modules/vite/bin/vite.js", "--host", "127.0.0.1", "--port", "0", "--base", "/play/"], {
    cwd: game,
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(server, "exit");
  t.after(() => server.kill());
  const address = await new Promise((resolve) => createInterface(server.stdout).on("line", (line) => /Local/.test(line) && resolve(line.match(/http\S+/)[0])));
  return { address, server, ended };
}

test("npx runs the program, with its exit status", () => {
  resetArt();
  assert.match(npx("atlasmith", "build").stderr, /1 written/);
  assert.deepEqual([npx("atlasmith", "pack", "no such art").status, npx("atlasmith", "pack").status], [1, 2]);
  assert.deepEqual(readdirSync(join(game, "node_modules/@atlasmith")), ["linux-x64"]);
});

test("without the file for this system, npm asks its registry for nothing, and the user learns what to install", async (t) => {
  const asked = [];
  const registry = createServer((request, response) => (asked.push(request.url), response.writeHead(404).end()));
  await once(registry.listen(0, "127.0.0.1"), "listening");
  t.after(() => registry.close());
  const cwd = scratch(t);
  writeFileSync(join(cwd, "package.json"), "{}");
  const flags = ["--no-audit", "--no-fund", "--no-update-notifier", `--cache=${join(cwd, "cache")}`, `--registry=http://127.0.0.1:${registry.address().port}`];
  await promisify(execFile)("npm", ["install", ...flags, released(/^atlasmith-[\d.]+\.tgz$/)], { cwd });
  assert.deepEqual(asked, []);
  const { status, stderr } = spawnSync("node", ["node_modules/.bin/atlasmith"], { cwd, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /^error: .* get atlasmith-linux-x64-[\d.]+\.tgz/);
});

test("the plugin and its modules have types", () => {
  write("typed.ts", `/// <reference types="atlasmith/client" />
    import atlasmith from "atlasmith/vite";
    import url, { files, folder } from "virtual:atlasmith/game";
    export const texts: string[] = [url, folder, files["game.png"], atlasmith({ args: [] }).name];
    atlasmith({ config: 3 });
    export const count: number = url;`);
  const { stdout } = npx("tsc", "typed.ts", "--strict", "--noEmit", "--skipLibCheck", "--module", "preserve");
  assert.deepEqual(stdout.match(/^typed\.ts\(\d+/gm), ["typed.ts(5", "typed.ts(6"], stdout);
});

test("with the option types, a misspelt or deleted sprite does not compile, and no other file is replaced", (t) => {
  const [namedConfig, code] = manual("web", "Names that the compiler checks");
  t.after(() => write("vite.config.js", viteConfig));
  resetArt();
  write("vite.config.js", `import atlasmith from "atlasmith/vite";\n${namedConfig}`);
  write("named.ts", `${code}Sprites.HeroRnu1;`);
  const faults = () => {
    assert.equal(npx("vite", "build").status, 0);
    return npx("tsc", "named.ts", "src/atlases.d.ts", "--strict", "--noEmit", "--skipLibCheck", "--module", "preserve", "--target", "es2022").stdout.match(/(?<=Property ')\w+/g);
  };
  assert.deepEqual(faults(), ["HeroRnu1"]);
  rmSync(join(game, "art/hero/run_1.png"));
  assert.deepEqual(faults(), ["HeroRun1", "HeroRnu1"]);
  write("src/atlases.d.ts", "mine");
  assert.match(npx("vite", "build").stderr, /atlases\.d\.ts was not written by atlasmith/);
  assert.equal(readFileSync(join(game, "src/atlases.d.ts"), "utf8"), "mine");
});

/** Builds the game under a relative base, and plays it. */
async function assertBuiltGameDraws(t) {
  resetArt();
  const built = npx("vite", "build", "--base", "./", "--outDir", "site/play");
  assert.equal(built.status, 0, built.stderr);
  const pages = readdirSync(join(game, "site/play/assets")).filter((name) => name.endsWith(".png"));
  assert(pages.length > 3 && pages.every((name) => /^game.*\.[0-9a-f]{8}\.png$/.test(name)), pages.join());
  const page = await openFolder(t, browser, join(game, "site"));
  await page.goto(`${page.url()}play/index.html`);
  await assertDrawn(page);
}

test("the built game draws its sprites from hashed files, under any base", assertBuiltGameDraws);

test("faulty art, a faulty config and a wrong name fail the build", () => {
  const assertFails = (message) => {
    const { status, stderr } = npx("vite", "build");
    assert.notEqual(status, 0);
    assert.match(stderr, message);
    resetArt();
  };
  write("art/hero/run_1.png", "not a picture");
  assertFails(/run_1\.png/);
  write("atlasmith.toml", `${config}paddin = 2\n`);
  assertFails(/atlasmith\.toml:\d+.*paddin/);
  write("atlasmith.toml", config.replace("atlas.game", "atlas.other"));
  assertFails(/there is no atlas "game"; the config has other/);
});

test("the dev server and the build each take their own target", async (t) => {
  resetArt();
  write("atlasmith.toml", `${config}[target.dev]\neffort = "fast"\n[target.web]\nimage-format = "webp"\n`);
  assert.match(npx("vite", "build").stderr, /option `target` to one of dev, web/);
  const [withTargets] = manual("web", "Targets");
  write("vite.config.js", viteConfig.replace(/^export default .*/m, withTargets));
  t.after(() => write("vite.config.js", viteConfig));

  /** The types of the pages that a game has loaded. */
  async function pageTypes(page, address) {
    const types = [];
    page.context().on("request", (request) => types.push(...(request.url().match(/\.(png|webp)$/)?.slice(1) ?? [])));
    await page.goto(address);
    await assertDrawn(page);
    return [...new Set(types)];
  }
  assert.equal(npx("vite", "build", "--base", "./", "--outDir", "shipped/play").status, 0);
  const shipped = await openFolder(t, browser, join(game, "shipped"));
  assert.deepEqual(await pageTypes(shipped, `${shipped.url()}play/index.html`), ["webp"]);
  const { address, server, ended } = await startDevServer(t);
  const page = await browser.newPage();
  t.after(() => page.close());
  assert.deepEqual(await pageTypes(page, address), ["png"]);
  server.kill();
  await ended;
});

test("a build that watches recovers from a fault at its start", async (t) => {
  resetArt();
  write("art/hero/run_1.png", "not a picture");
  const builder = spawn("node", ["node_modules/vite/bin/vite.js", "build", "--watch", "--outDir", "watched"], { cwd: game });
  t.after(() => builder.kill());
  const says = (stream, words) => new Promise((resolve) => createInterface(stream).on("line", (line) => line.includes(words) && resolve()));
  const built = says(builder.stdout, "built in");
  await says(builder.stderr, "run_1.png");
  resetArt();
  await built;
  assert(readdirSync(join(game, "watched/assets")).some((name) => name.endsWith(".pixi.json")));
  builder.kill();
  await once(builder, "exit");
});

test("under the dev server a save reloads the game, and a fault shows in the overlay until it is mended", async (t) => {
  resetArt();
  const { address, server, ended } = await startDevServer(t);
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(address);
  await assertDrawn(page);

  const save = (content) => Promise.all([page.waitForEvent("load"), write("art/hero/run_1.png", content)]);
  await save(readFileSync(example("hero/run_5.png")));
  await assertDrawn(page, "hero/run_5.png");
  write("art/hero/run_1.png", "not a picture");
  const overlay = page.locator("vite-error-overlay .message-body", { hasText: "run_1.png" });
  await overlay.waitFor();
  await page.reload();
  await overlay.waitFor();
  await save(readFileSync(example("hero/run_5.png")));
  await assertDrawn(page, "hero/run_5.png");

  write("atlasmith.toml", `${config}paddin = 2\n`);
  const configOverlay = page.locator("vite-error-overlay .message-body", { hasText: "paddin" });
  await configOverlay.waitFor();
  await save(readFileSync(example("hero/run_3.png")));
  await configOverlay.waitFor();
  assert.equal((await page.request.get(`${address}@atlasmith/..%2F..%2F..%2Fatlasmith.toml`)).status(), 404);

  server.kill();
  await ended;
  assert.equal(spawnSync("pgrep", ["--full", `${game}/node_modules/@atlasmith`]).status, 1, "the watcher still runs");
});

// These come last, since they replace the Vite that the other tests use.
for (const older of ["7.1.12", "6.4.1"]) {
  test(`a project on Vite ${older} installs the packages and builds the game`, async (t) => {
    npmInstall(`vite@${older}`);
    npmInstall("--save-dev", released(/^atlasmith-[\d.]+\.tgz$/));
    assert(npx("vite", "--version").stdout.startsWith(`vite/${older} `));
    await assertBuiltGameDraws(t);
  });
}
