// How soon the editor shows a saved sprite and a moved pivot, beside a cold run of the same project.
//   node tests/engines/editor.bench.mjs PROGRAM FOLDER...

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { PNG } from "pngjs";
import { launchBrowser } from "./browser.mjs";
import { Editor } from "./editor.mjs";

const ROUNDS = 9;
const [atlasmith, ...sets] = process.argv.slice(2);
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1] / 1000;

/** Notes on the page's own clock when each thing first happens after `act` starts. */
async function timed(page, act) {
  await pause(2500);
  await page.evaluate(() => {
    const times = (window.times = {});
    const painted = (key) => requestAnimationFrame(() => (times[key] ??= Date.now()));
    const [status, body] = [document.getElementById("status"), document.body];
    addEventListener("keydown", () => ((times.start = Date.now()), painted("moved")), { once: true, capture: true });
    new MutationObserver(() => {
      if (status.textContent.startsWith("Saved")) times.saved ??= Date.now();
      if (status.textContent === "Saved and packed") times.built ??= Date.now();
    }).observe(status, { childList: true });
    new MutationObserver(() => times.built && body.ariaBusy === "false" && painted("loaded")).observe(body, { attributeFilter: ["aria-busy"] });
    window.decode ??= window.createImageBitmap.bind(window);
    window.createImageBitmap = (file) => window.decode(file).then((bitmap) => (painted("decoded"), bitmap));
  });
  const start = Date.now();
  await act();
  await pause(1500);
  const times = await page.evaluate(() => window.times);
  return (key) => times[key] - (times.start ?? start);
}

const browser = await launchBrowser();
for (const set of sets) {
  const folder = mkdtempSync(join(tmpdir(), "atlasmith-"));
  cpSync(set, join(folder, "art"), { recursive: true, dereference: true });
  writeFileSync(join(folder, "atlasmith.toml"), '[atlas.art]\ninput = ["art"]\n');
  const start = Date.now();
  execFileSync(atlasmith, ["build", folder, "--quiet"], { stdio: "ignore" });
  const cold = (Date.now() - start) / 1000;
  const editor = await Editor.open(browser, atlasmith, folder);
  const { page } = editor;
  page.setDefaultTimeout(600_000);
  await editor.settled();
  await editor.button("Pause").click();
  const file = join(folder, "art", await page.locator(".sprite .name").first().textContent());
  const [sprite, saves, moves] = [PNG.sync.read(readFileSync(file)), [], []];
  for (let round = 1; round <= ROUNDS; round++) {
    sprite.data.set([round, 0, 0, 255]);
    writeFileSync(join(folder, "next.png"), PNG.sync.write(sprite));
    saves.push(await timed(page, () => renameSync(join(folder, "next.png"), file)));
  }
  await page.locator(".sprite").first().click();
  await page.keyboard.press("p");
  for (let round = 0; round < ROUNDS; round++) moves.push(await timed(page, () => page.keyboard.press("ArrowRight")));
  const rows = [
    ["a saved sprite shows", saves, "decoded"],
    ["a moved pivot shows", moves, "moved"],
    ["it is in the config", moves, "saved"],
    ["it is in the atlas's files", moves, "built"],
    ["the page has that build", moves, "loaded"],
  ];
  console.log(`${basename(set)}: a cold run takes ${cold} s`);
  for (const [label, rounds, key] of rows) {
    const seconds = median(rounds.map((timeOf) => timeOf(key)));
    console.log(`  ${label}: ${seconds} s (${(seconds / cold).toFixed(2)} of that)`);
  }
  await editor.close();
  rmSync(folder, { recursive: true });
}
await browser.close();
