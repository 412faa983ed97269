// The pages of `diff` and `audit`, and the findings in the preview and in the editor.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchBrowser, openAlone } from "./browser.mjs";
import { ART, BLUE, GREEN, RED, TABLE, built, edit, entry, image, makeProject, paint, showsAt } from "./editor.fixture.mjs";
import { ATLASMITH } from "./fixture.mjs";

const FAINT = [9, 9, 9, 1];
const COIN = image([300, 300], [RED, 140, 140, 20, 20], [FAINT, 0, 0, 1, 1], [FAINT, 299, 299, 1, 1]);
const NOISE = image([16, 16]);
NOISE.data.forEach((_, at) => (NOISE.data[at] = at % 4 === 3 ? 255 : Math.imul(at * at + 1, 0x9e3779b1) >>> 24));

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

function project(t, art, config = TABLE) {
  const folder = makeProject(config, art);
  t.after(() => rmSync(folder, { recursive: true }));
  return { folder, run: (...words) => execFileSync(ATLASMITH, words, { cwd: folder, stdio: "pipe" }) };
}

/** Opens a file as a double click does. An error or a request fails the test. */
const open = (t, file) => openAlone(t, browser, file, { isAllowed: (url) => url.startsWith("data:") });

/** Builds the art before and after `change`, and opens the page of their difference. */
async function openDiff(t, change) {
  const { folder, run } = project(t, ART);
  run("build", "-o", "old");
  change(folder);
  run("build", "-o", "new");
  run("diff", "old", "new", "--html", "diff.html");
  const page = await open(t, join(folder, "diff.html"));
  await page.getByLabel("Outlines").uncheck();
  return page;
}

const card = (page, name) => page.locator(".card", { has: page.getByText(name, { exact: true }) });

/** Waits until a canvas has a colour at a point, which is given in fractions of its size. */
async function shows(canvas, [x, y], colour) {
  const check = ([canvas, x, y, colour]) => canvas.width > 0 && String(canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data) === String(colour);
  await canvas.scrollIntoViewIfNeeded();
  await canvas.page().waitForFunction(check, [await canvas.elementHandle(), x, y, colour]);
}

test("a repainted sprite shows side by side, large and crisp, under a swipe and as its difference", async (t) => {
  const page = await openDiff(t, (folder) => paint(folder, "gem.png", image([20, 20], [GREEN, 4, 4, 12, 12], [RED, 4, 4, 12, 6])));
  const [first, second] = [0, 1].map((at) => card(page, "gem.png").locator("canvas").nth(at));
  await shows(first, [0.3, 0.3], GREEN);
  await shows(second, [0.3, 0.3], RED);
  const colours = await second.evaluate((canvas) => new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size);
  assert.deepEqual([colours, (await second.boundingBox()).width >= 200], [3, true]);

  await page.getByLabel("Swipe").first().check();
  await shows(first, [0.7, 0.3], RED);
  await shows(first, [0.3, 0.3], GREEN);
  await card(page, "gem.png").getByRole("slider").fill("10");
  await shows(first, [0.3, 0.3], RED);

  await page.getByLabel("Difference").check();
  await shows(first, [0.3, 0.3], [255, 255, 255, 255]);
  await shows(first, [0.3, 0.7], [17, 17, 17, 255]);
  assert(await second.isHidden());
});

test("an animation with a repainted frame plays on both sides", async (t) => {
  const page = await openDiff(t, (folder) => paint(folder, "hero/run_2.png", image([40, 40], [BLUE, 26, 2, 10, 10])));
  const [first, second] = [0, 1].map((at) => card(page, "hero/run").locator("canvas").nth(at));
  await shows(first, [0.85, 0.15], GREEN);
  await shows(first, [0.15, 0.15], RED);
  await shows(second, [0.85, 0.15], BLUE);
});

test("names stay text", async (t) => {
  const name = "<img src=x onerror=alert(1)><!--</script>";
  const { folder, run } = project(t, ART);
  run("build", "--format", "json");
  const data = built({ folder });
  data.atlasImages[0].name = name;
  writeFileSync(join(folder, "out", "other.json"), JSON.stringify(data));
  run("diff", "out/game.json", "out/other.json", "--html", "diff.html");
  const page = await open(t, join(folder, "diff.html"));
  assert.deepEqual(await page.locator(".card bdi").allTextContents(), ["gem.png", name]);
  assert.equal(await page.locator("img").count(), 0);
});

test("the page of an audit has each finding with its pictures and its rule", async (t) => {
  const { folder, run } = project(t, { ...ART, "coin.png": COIN });
  run("audit", "--html", "audit.html");
  const page = await open(t, join(folder, "audit.html"));
  await shows(card(page, "coin.png").locator("canvas").first(), [0.5, 0.5], RED);
  assert.equal(await page.textContent("pre"), '[[atlas.game.rule]]\nmatch = ["coin.png"]\ntrim-threshold = 2');
});

test("the preview has the findings, sorts by loss, and shows where the loss is", async (t) => {
  const { folder, run } = project(t, { "flat.png": image([32, 32], [RED, 0, 0, 32, 32]), "noise.png": NOISE });
  run("build", "--format", "json,html", "--image-format", "bc1.dds");
  const page = await open(t, join(folder, "out", "game.html"));
  await page.getByText("1 finding").click();
  await page.locator("[data-code=harmed-by-codec]").getByRole("button", { name: "Show" }).click();
  assert.equal(await page.textContent(".sprite[aria-selected=true] .name"), "noise.png");
  await page.selectOption("#order", "loss");
  assert.match(await page.locator(".sprite").first().textContent(), /^noise\.png16 × 16[12]\d\.\d dB/);

  await page.selectOption("#version", { label: "Loss in BC1.DDS" });
  await page.click("#zoom-fit");
  const [flat, noise] = ["flat.png", "noise.png"].map((name) => entry({ folder }, name));
  await showsAt(page, "view", [flat.x + 16, flat.y + 16], [[17, 17, 17, 255]]);
  await showsAt(page, "view", [noise.x + 8.5, noise.y + 8.5], [[255], 100]);
});

test("the editor applies a fix with one click, and an undo brings the finding back", async (t) => {
  const editor = await edit(t, TABLE, { ...ART, "coin.png": COIN });
  await editor.tab("Savings");
  await editor.button("Apply").click();
  await editor.page.getByText("Nothing was found").waitFor();
  assert.deepEqual([entry(editor, "coin.png").w, editor.config], [20, `${TABLE}\n[[atlas.game.rule]]\nmatch = "coin.png"\ntrim-threshold = 2\n`]);
  await editor.button("Undo").click();
  await editor.page.locator("#inspector .finding").getByRole("button", { name: "Show" }).click();
  await editor.page.locator(".sprite[aria-selected=true]", { hasText: "coin.png" }).waitFor();
  await editor.settled();
});
