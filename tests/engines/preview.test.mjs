// The HTML preview, opened from a file as a double click does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import { launchBrowser, openAlone } from "./browser.mjs";
import { ATLASMITH } from "./fixture.mjs";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const PIVOT_COLOUR = [0x7f, 0xd1, 0xff, 255];

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const atlasmith = (...words) => execFileSync(ATLASMITH, [...words, "--quiet"], { stdio: "pipe" });

function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "atlasmith-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A block of distinct colours on a transparent canvas. */
function block([width, height], [left, top, w, h], blue, alpha = 255) {
  const png = new PNG({ width, height });
  for (let at = 0; at < w * h; at++) {
    const [x, y] = [at % w, Math.floor(at / w)];
    png.data.set([200 - x * 4, 10 + y * 4, blue, alpha], ((top + y) * width + left + x) * 4);
  }
  return png;
}

/** Builds the atlas `art` from pairs of a name and an image, and returns the output folder. */
function build(t, sprites, config = "", ...flags) {
  const root = scratch(t);
  for (const [name, png] of sprites) {
    mkdirSync(dirname(join(root, "in", name)), { recursive: true });
    writeFileSync(join(root, "in", name), PNG.sync.write(png));
  }
  writeFileSync(join(root, "atlasmith.toml"), `format = ["json", "html"]\n[atlas.art]\ninput = ["in"]\n${config}`);
  atlasmith("build", root, ...flags);
  return join(root, "out");
}

/** Opens a preview in which time stands at `window.seconds`. An error or a request fails the test. */
function open(t, file) {
  const prepare = () => {
    const request = requestAnimationFrame;
    window.seconds = 0;
    window.requestAnimationFrame = (callback) => request(() => callback(window.seconds * 1000));
  };
  return openAlone(t, browser, file, { prepare });
}

const texts = (page, selector) => page.locator(selector).allTextContents();

async function pixelsOf(page, selector) {
  const url = await page.locator(selector).evaluate((canvas) => canvas.toDataURL());
  return PNG.sync.read(Buffer.from(url.split(",")[1], "base64"));
}

const colourAt = (png, x, y) => [...png.data.subarray((y * png.width + x) * 4, (y * png.width + x + 1) * 4)];

/** The rectangle around the pixels of one colour, if there are any. */
function extentOf(png, [r, g, b, a]) {
  const [xs, ys] = [new Set(), new Set()];
  const { data, width } = png;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] !== r || data[at + 1] !== g || data[at + 2] !== b || data[at + 3] !== a) continue;
    xs.add((at / 4) % width);
    ys.add(Math.floor(at / 4 / width));
  }
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return xs.size > 0 ? { x, y, w: Math.max(...xs) - x + 1, h: Math.max(...ys) - y + 1 } : undefined;
}

const nextFrame = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));

/** Where in the window the page view shows a colour, once it does. */
async function findInView(page, colour) {
  const view = await page.locator("#view").boundingBox();
  for (let tries = 0; tries < 50; tries++) {
    await nextFrame(page);
    const found = extentOf(await pixelsOf(page, "#view"), colour);
    if (found) return { ...found, x: view.x + found.x, y: view.y + found.y };
  }
  assert.fail(`the view does not show the colour ${colour}`);
}

async function showTime(page, seconds, caption) {
  await page.evaluate((seconds) => (window.seconds = seconds), seconds);
  await nextFrame(page);
  await page.locator(".animation").getByText(caption, { exact: true }).waitFor();
}

test("names and data stay text", async (t) => {
  const names = [
    "</script><script>window.ran=1</script>",
    "<!--<script>",
    "<!-- script -->",
    "<img src=x onerror=window.ran=1>",
    "\"double\" 'single' `${back}` &amp;",
    "__proto__",
    "line\u2028separator",
  ];
  const sprites = names.flatMap((name, at) =>
    ["", "_1", "_2"].map((suffix, frame) => [`${name}${suffix}.png`, block([4, 4], [0, 0, 4, 4], at * 3 + frame)]),
  );
  const atlasName = "<!--<script>\"'&lt;\u2028";
  const data = names.map((name) => `${JSON.stringify(name)} = ${JSON.stringify(name)}`).join(", ");
  const config = `name = ${JSON.stringify(atlasName)}\n[[atlas.art.rule]]\nmatch = "**"\ndata = { ${data} }\n`;
  const page = await open(t, join(build(t, sprites, config, "--trim-names"), `${atlasName}.html`));

  assert.deepEqual(await texts(page, "h1, .page .name"), [atlasName, `${atlasName}.png`]);
  assert((await page.title()).startsWith(atlasName));
  // An animation's name loses the separators before the number.
  const animations = names.map((name) => name.replace(/_+$/, ""));
  assert.deepEqual((await texts(page, ".animation .name")).sort(), animations.sort());
  for (const name of names) {
    await page.fill("#search", name);
    assert.deepEqual(await texts(page, ".sprite .name"), [name, `${name}_1`, `${name}_2`]);
    await page.locator(".sprite").first().focus();
    assert.deepEqual(await texts(page, "#details h3"), [name]);
  }
  assert.deepEqual(await texts(page, "#details .key"), names.toSorted());
  assert.deepEqual(await texts(page, "#details .key + dd"), names.toSorted());
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.equal(await page.locator("img").count(), 0);
});

for (const [rotation, formats] of [[90, "json,html"], [270, "json,html,libgdx"]]) {
  test(`frames on several pages, turned by ${rotation}°, play upright around their pivots`, async (t) => {
    const frames = [
      { crop: [2, 3, 20, 8], pivot: [15, 24] },
      { crop: [9, 1, 8, 20], pivot: [15, 24] },
      { crop: [5, 2, 7, 19], pivot: [4, 24] },
    ].map((frame, at) => ({ ...frame, name: `walk_${at + 1}.png`, png: block([30, 24], frame.crop, at) }));
    const rule = ({ name, pivot: [x, y] }) =>
      `[[atlas.art.rule]]\nmatch = "${name}"\npivot = "${x}px,${y}px"\nfps = 4\n`;
    const sprites = frames.map(({ name, png }) => [name, png]);
    const out = build(t, sprites, frames.map(rule).join(""), "--rotate", "--max-size", "22x10", "--format", formats);
    const stored = ["art", "art-2", "art-3"].map((stem) => readFileSync(join(out, `${stem}.json`), "utf8"));
    assert.equal(stored.filter((json) => json.includes(`"rotation": ${rotation}`)).length, 2);
    const page = await open(t, join(out, "art.html"));

    const crosses = new Set();
    for (const [seconds, at] of [[0, 0], [0.24, 0], [0.26, 1], [0.51, 2], [0.76, 0]]) {
      await showTime(page, seconds, `${at + 1}/3 · 4 fps`);
      const { png, crop: [left, top, w, h], pivot } = frames[at];
      const drawn = await pixelsOf(page, ".animation canvas");
      const cross = extentOf(drawn, PIVOT_COLOUR);
      crosses.add(JSON.stringify(cross));
      const zoom = extentOf(drawn, colourAt(png, left, top)).w;
      for (let y = top; y < top + h; y++) {
        for (let x = left; x < left + w; x++) {
          const place = [cross.x + cross.w / 2 + (x - pivot[0]) * zoom, cross.y + cross.h / 2 + (y - pivot[1]) * zoom];
          assert.deepEqual(colourAt(drawn, ...place), colourAt(png, x, y), `frame ${at + 1} at ${x}, ${y}`);
        }
      }
    }
    assert.equal(crosses.size, 1, "the pivot stays in one place");
  });
}

test("an animation that does not loop rests on its last frame, and Pause stops time", async (t) => {
  const sprites = [1, 2].map((number) => [`die_${number}.png`, block([4, 4], [0, 0, 4, 4], number)]);
  const page = await open(t, join(build(t, sprites, '[[atlas.art.rule]]\nmatch = "**"\nloop = false\n'), "art.html"));
  await showTime(page, 0, "1/2 · 12 fps · once");
  await showTime(page, 0.1, "2/2 · 12 fps · once");
  await showTime(page, 0.2, "2/2 · 12 fps · once");
  await showTime(page, 1.2, "1/2 · 12 fps · once");
  await page.click("#pause");
  await showTime(page, 1.3, "1/2 · 12 fps · once");
  await page.click("#pause");
  await showTime(page, 1.4, "2/2 · 12 fps · once");
});

test("hovering finds the sprite under the pointer after zooming and panning", async (t) => {
  const sprites = [
    ["gem.png", block([16, 12], [2, 1, 10, 8], 1)],
    ["gem twin.png", block([10, 8], [0, 0, 10, 8], 1)],
    ["wall.png", block([30, 30], [0, 0, 30, 30], 2)],
  ];
  const out = build(t, sprites, 'pivot = "center"\n');
  const page = await open(t, join(out, "art.html"));
  const gemColour = colourAt(sprites[0][1], 5, 5);
  const fitted = await findInView(page, gemColour);

  await page.mouse.move(fitted.x, fitted.y);
  await page.mouse.wheel(0, 300);
  await page.locator("#zoom-reset", { hasText: `${fitted.w * 50}%` }).waitFor();
  const halved = await findInView(page, gemColour);
  assert(Math.hypot(halved.x - fitted.x, halved.y - fitted.y) < 2, "the point under the pointer stays");
  await page.mouse.down();
  await page.mouse.move(fitted.x + 40, fitted.y - 30);
  await page.mouse.up();
  assert.deepEqual(await findInView(page, gemColour), { ...halved, x: halved.x + 40, y: halved.y - 30 });

  await page.fill("#search", "gem.png");
  await page.mouse.move(halved.x + 41, halved.y - 29);
  const { x, y } = JSON.parse(readFileSync(join(out, "art.json"))).atlasImages.find(({ name }) => name === "gem.png");
  assert.deepEqual(
    await texts(page, "#details:visible :is(h3, dd)"),
    ["gem.png", "16 × 12", "10 × 8 at 2, 1", `${x}, ${y} on art.png`, "8, 6", "320 bytes", "gem twin.png"],
  );
  assert.equal((await findInView(page, [0xff, 0xb3, 0x47, 255])).w, 5 * fitted.w + 4, "the outline is around it");

  await page.click("#zoom-reset");
  assert(await page.locator("#details").isHidden());
  await page.click("#zoom-in");
  assert.equal((await findInView(page, gemColour)).w, 2);
  await page.click("#zoom-fit");
  assert.deepEqual(await findInView(page, gemColour), fitted);
});

test("pages show their fill and memory, sprites their cost, and a search turns the page", async (t) => {
  const square = (side, blue) => block([side, side], [0, 0, side, side], blue);
  const small = square(10, 1);
  const sprites = [["a.png", small], ["B.png", square(40, 2)], ["c.png", small], ["d.png", square(30, 3)]];
  const out = build(t, sprites, 'max-size = 44\npixel-format = "RGBA4444"\n');
  const [{ pages }] = JSON.parse(atlasmith("build", dirname(out), "--json")).atlases;
  assert.equal(pages.length, 2);
  const page = await open(t, join(out, "art.html"));

  const fills = pages.map(({ fill }) => `${(100 * fill).toFixed(1)}% full`);
  assert.deepEqual(await page.getByText(/% full$/).allTextContents(), fills);
  const kilobytes = (some, size) => `${(some.reduce((sum, { w, h }) => sum + w * h * size, 0) / 1e3).toFixed(1)} kB`;
  const sizes = { RGBA8888: 4, RGB888: 3, RGBA5551: 2, RGB565: 2, INDEXED8: 1 };
  const row = (label, size) => [label, kilobytes([pages[0]], size), kilobytes(pages, size)];
  const others = Object.entries(sizes).flatMap(([format, size]) => row(`if ${format}`, size));
  assert.deepEqual(await texts(page, "#memory td"), [...row("RGBA4444", 2), ...others]);
  assert.deepEqual(await texts(page, "#memory [aria-current=true] td:first-child"), ["RGBA4444"]);

  assert.deepEqual(await texts(page, ".sprite .name"), ["B.png", "d.png", "a.png", "c.png"]);
  assert.match((await texts(page, ".sprite")).join(), /3\.2 kB.*1\.8 kB.*200 bytes.*duplicate, free/);
  const pagesShown = [];
  for (const query of ["b.PNG", "d.png"]) {
    await page.fill("#search", query);
    assert.deepEqual(await texts(page, "#sprite-count, .page[aria-current=true] .matches"), ["1 found · ", "1 of 4"]);
    pagesShown.push(...(await texts(page, ".page[aria-current=true] .name")));
  }
  assert.deepEqual(pagesShown.sort(), ["art-2.png", "art.png"]);
});

test("a premultiplied page shows the colours that were drawn", async (t) => {
  const sprites = [1, 2].map((number) => [`glass_${number}.png`, block([1, 1], [0, 0, 1, 1], 100, 128)]);
  const page = await open(t, join(build(t, sprites, 'alpha = "premultiply"\n'), "art.html"));
  await showTime(page, 0, "1/2 · 12 fps");
  const drawn = await pixelsOf(page, ".animation canvas");
  const colour = colourAt(drawn, drawn.width >> 1, drawn.height >> 1);
  assert([200, 10, 100, 128].every((value, at) => Math.abs(value - colour[at]) <= 3), `found ${colour}`);
});

test("a page can be switched between the exact pixels and those of its lossy file", async (t) => {
  const config = 'image-format = ["webp", "jpg"]\nquality = 5\n';
  const grainy = block([40, 40], [0, 0, 40, 40], 100);
  // Without grain, the exact WebP would be the smaller one.
  for (let at = 0; at < 1600; at++) grainy.data[at * 4 + 1] += (at * at * 7919) % 13;
  const page = await open(t, join(build(t, [["a.png", grainy]], config), "art.html"));
  assert.deepEqual(await texts(page, "#version option"), ["Exact", "As WEBP", "Loss in WEBP", "As JPG", "Loss in JPG"]);
  assert.match((await texts(page, ".page"))[0], /GPU 6.4 kB · WEBP \d+ bytes, [\d.]+ dBGPU 6.4 kB · JPG \d+ bytes, [\d.]+ dB/);
  const coloursUntil = async (isRight) => {
    for (let tries = 0; tries < 200; tries++) {
      const { data } = await pixelsOf(page, "#view");
      const blues = new Set(data.filter((_, at) => at % 4 === 2 && data[at - 2] > 60 && data[at + 1] === 255));
      if (isRight(blues)) return;
    }
    assert.fail("the page does not show that version");
  };
  const isExact = (blues) => blues.size === 1 && blues.has(100);
  await coloursUntil(isExact);
  await page.selectOption("#version", "jpg");
  await coloursUntil((blues) => blues.size > 1);
  await page.selectOption("#version", "exact");
  await coloursUntil(isExact);
});

test("an exact page is shown as it is while the lossy files of the others are", async (t) => {
  const config = 'image-format = "jpg"\nquality = 5\n[[rule]]\nmatch = "b"\nlossless = true\n';
  const sprites = [["a.png", block([40, 40], [0, 0, 40, 40], 100)], ["b.png", block([40, 40], [0, 0, 40, 40], 33)]];
  const page = await open(t, join(build(t, sprites, config), "art.html"));
  await page.selectOption("#version", "jpg");
  await page.locator(".page").nth(1).click();
  for (let tries = 0; tries < 200; tries++) {
    const { data } = await pixelsOf(page, "#view");
    const blues = new Set(data.filter((_, at) => at % 4 === 2 && data[at - 2] > 60 && data[at + 1] === 255));
    if (blues.size === 1 && blues.has(33)) return;
  }
  assert.fail("the exact page is not shown");
});

test("thousands of sprites take few elements, and the last is in reach", async (t) => {
  const png = block([2, 2], [0, 0, 2, 2], 1);
  const sprites = Array.from({ length: 3000 }, (_, at) => [`unit${Math.floor(at / 3)}-walk_${at % 3}.png`, png]);
  const page = await open(t, join(build(t, sprites), "art.html"));
  assert.deepEqual(await texts(page, "#sprite-count, #animation-count"), ["3,000", "1,000"]);
  await page.locator(".list").evaluateAll((lists) => lists.forEach((list) => list.scrollTo(0, list.scrollHeight)));
  await page.locator(".sprite", { hasText: "unit999-walk_2.png" }).waitFor();
  await page.locator(".animation", { hasText: "unit999-walk" }).waitFor();
  assert((await page.locator("canvas").count()) < 50);
});

test("the example config builds without a warning, to the same bytes on any number of threads", (t) => {
  const example = join(REPOSITORY, "assets-example");
  const [one, four] = ["1", "4"].map((threads) => {
    const out = scratch(t);
    const report = atlasmith("build", example, "--output", out, "--threads", threads, "--json");
    assert.deepEqual(JSON.parse(report).warnings, []);
    return readFileSync(join(out, "world.html"));
  });
  assert(one.equals(four));
});

test("a sprite in pieces is shown whole, with its shapes and what they save", async (t) => {
  const hook = block([40, 40], [0, 0, 40, 40], 7);
  for (let at = 0; at < 40 * 40; at++) if (at % 40 >= 8 && at >= 8 * 40) hook.data[at * 4 + 3] = 0;
  const sprites = [["hook.png", hook], ["square.png", block([26, 26], [0, 0, 26, 26], 9)]];
  const page = await open(t, join(build(t, sprites, "", "--pieces", "--mesh", "--hit-area", "outline"), "art.html"));
  // With their rings, the pieces are 42 × 10 and 10 × 34, which is 760 pixels in place of 1,600. The square has 676.
  assert.match(await page.textContent("#summary"), /pieces store 36\.9% fewer pixels · meshes draw 45\.0% fewer pixels/);

  // Either piece leads to the card, in which the two ends of the hook are as far apart as in the art.
  const [right, bottom] = [colourAt(hook, 36, 3), colourAt(hook, 3, 36)];
  for (const colour of [right, bottom]) {
    const { x, y } = await findInView(page, colour);
    await page.mouse.move(x + 1, y + 1);
    assert.equal(await page.textContent("#details h3"), "hook.png");
  }
  const facts = await texts(page, "#details dd");
  assert.equal(facts.filter((fact) => /^(2, 52\.5|(9 vertices|2 convex parts), 64\.0)% less than its rectangle$/.test(fact)).length, 3, `${facts}`);
  await nextFrame(page);
  const card = await pixelsOf(page, "#details canvas");
  const [a, b] = [right, bottom].map((colour) => extentOf(card, colour));
  assert.deepEqual([a.x - b.x, b.y - a.y], [33 * 3, 33 * 3]);

  // Chosen in the list, it fills the view, until the user asks for the page again.
  await page.click(".sprite:has-text('hook')");
  const ends = [await findInView(page, right), await findInView(page, bottom)];
  const zoom = ends[0].w;
  assert(zoom >= 10);
  assert.deepEqual([ends[0].x - ends[1].x, ends[1].y - ends[0].y], [33 * zoom, 33 * zoom]);
  const squareColour = colourAt(sprites[1][1], 5, 5);
  assert.equal(extentOf(await pixelsOf(page, "#view"), squareColour), undefined);
  await page.uncheck("#alone");
  await findInView(page, squareColour);
});

test("a faint glow looks the same premultiplied as straight", async (t) => {
  const glow = new PNG({ width: 64, height: 8 });
  for (let at = 0; at < 64 * 8; at++) glow.data.set([255, 140, 60, 1 + (at % 64)], at * 4);
  const views = [];
  for (const alpha of ["bleed", "premultiply"]) {
    const page = await open(t, join(build(t, [["glow.png", glow]], `alpha = "${alpha}"\nextrude = 0\n`), "art.html"));
    await page.waitForFunction(() => document.querySelector(".sprite canvas").getContext("2d").getImageData(30, 19, 1, 1).data[3] > 0);
    await nextFrame(page);
    views.push((await pixelsOf(page, "#view")).data);
  }
  assert.equal(views[0].reduce((most, value, at) => Math.max(most, Math.abs(value - views[1][at])), 0), 0);
});

test("a body that stands still does not shake, however its frames are trimmed", async (t) => {
  const frames = [0, 1, 2, 3].map((at) => {
    const frame = block([400, 400], [150, 200, 45, 60], 100);
    frame.data.set([9, 9, 9, 255], ((10 + 31 * at) * 400 + 10 + 17 * at) * 4);
    frame.data.set([9, 9, 9, 255], (399 * 400 + 399) * 4);
    return [`walk_${at}.png`, frame];
  });
  const page = await open(t, join(build(t, frames), "art.html"));
  const bodies = [];
  for (const at of [0, 1, 2, 3]) {
    await showTime(page, (at + 0.5) / 12, `${at + 1}/4 · 12 fps`);
    const { data, width, height } = await pixelsOf(page, ".animation canvas");
    bodies.push([...data.subarray(width * Math.floor(height * 0.45) * 4)].filter((_, at) => at % 4 === 3));
  }
  assert(bodies[0].includes(255));
  for (const body of bodies) assert(body.every((alpha, at) => Math.abs(alpha - bodies[0][at]) <= 24));
});

const SNOWBALLS = ["bouncing_snowball/melting-0.png", "snowball/melting-0.png", "snowball/melting-1.png"].map((name, at) => [
  name,
  block([30, 30], [0, 0, 30 - at * 5, 30], at * 50),
]);
const selected = (page) => texts(page, ".sprite[aria-selected=true] .name");

test("Enter selects the sprite of that very name, and else the top row", async (t) => {
  const page = await open(t, join(build(t, SNOWBALLS), "art.html"));
  for (const [query, name] of [["snowball/melting-0.png", "snowball/melting-0.png"], ["ball/melting", "bouncing_snowball/melting-0.png"]]) {
    await page.fill("#search", query);
    await page.keyboard.press("Enter");
    assert.deepEqual(await selected(page), [name]);
  }
});

test("the keyboard alone pans, zooms and moves in a list that is one stop", async (t) => {
  const page = await open(t, join(build(t, SNOWBALLS), "art.html"));
  const place = async () => (await nextFrame(page), (await page.getAttribute("#view", "data-place")).split(" ").map(Number));
  for (const key of ["/", "s", "Escape", "1", "+"]) await page.keyboard.press(key);
  const [left, top, zoom] = await place();
  for (const key of ["ArrowRight", "ArrowUp"]) await page.keyboard.press(key);
  assert.deepEqual([await page.inputValue("#search"), zoom, await place()], ["s", 2, [left - 60, top + 60, 2]]);
  for (const key of ["Shift+Tab", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.deepEqual([await selected(page), await texts(page, "#details h3")], [["snowball/melting-0.png"], ["snowball/melting-0.png"]]);
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.id), "view");
});

test("a long name, half a screen and a reload leave everything usable", async (t) => {
  const name = "the_atlas_of_all_the_creatures_in_the_second_world";
  const page = await open(t, join(build(t, SNOWBALLS, `name = "${name}"\nmax-size = 32\n`), `${name}.html`));
  await page.setViewportSize({ width: 640, height: 700 });
  await page.fill("#search", "melting-1");
  await page.reload();
  assert.deepEqual([await page.inputValue("#search"), await texts(page, ".sprite .name")], ["melting-1", ["snowball/melting-1.png"]]);
  for (const part of ["#search", "#sprites", "#view", "nav", "#animations"]) {
    const { x, width } = await page.locator(part).boundingBox();
    assert(x >= 0 && x + width <= 640 && width > 120, `${part} is ${width} wide at ${x}`);
  }
  assert.deepEqual(await misprints(page), []);
});

/** Opens a preview with `show(atlas, keepsPlace)`, which freezes an atlas and shows it as the editor does, and `built`. */
function openAsEditor(t, file) {
  const script = `
    const freeze = (value) => {
      if (value?.constructor === Object || Array.isArray(value)) Object.values(Object.freeze(value)).forEach(freeze);
      return value;
    };
    window.built = atlas;
    window.show = (next, keepsPlace) => (setAtlas(freeze(next)), panels.show(keepsPlace));`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/<\/script>\n<\/body>/, `${script}\n$&`));
  return open(t, file);
}

/** Waits until a canvas has a colour. */
async function showsColour(page, selector, colour) {
  for (let tries = 0; tries < 100; tries++) {
    await nextFrame(page);
    const found = extentOf(await pixelsOf(page, selector), colour);
    if (found) return found;
  }
  assert.fail(`${selector} does not show the colour ${colour}`);
}

test("sprites on no page and an atlas without pages are shown, and the selection is kept by name", async (t) => {
  const page = await openAsEditor(t, join(build(t, SNOWBALLS), "art.html"));
  await page.locator(".sprite", { hasText: "melting-1" }).click();
  await page.evaluate(async () => {
    const loose = await createImageBitmap(new ImageData(new Uint8ClampedArray([1, 2, 3, 255]), 1));
    const fresh = { page: null, source: [12, 6], pivot: null, nineSlice: null, data: [], pieces: [], mesh: null, hitArea: null };
    const sprites = [...structuredClone(window.built.sprites), { ...fresh, name: "new.png" }, { ...fresh, name: "loose.png", loose }];
    window.show({ ...window.built, sprites }, true);
    window.unpacked = { ...window.built, pages: [], sprites: sprites.map((sprite) => ({ ...sprite, page: null })) };
  });
  assert.deepEqual(await selected(page), ["snowball/melting-1.png"]);
  assert.deepEqual((await texts(page, ".sprite")).slice(3), ["new.png12 × 6not packed", "loose.png12 × 6not packed"]);
  const { w, h } = await showsColour(page, ".sprite:has-text('loose') canvas", [1, 2, 3, 255]);
  assert.equal(w, 2 * h);

  for (const keepsPlace of [true, false]) await page.evaluate((keeps) => window.show(window.unpacked, keeps), keepsPlace);
  assert.equal(await page.textContent("#summary"), "5 sprites · 0 duplicates · 1 animation · 0 pages");
  await showTime(page, 0.1, "2/2 · 12 fps");
  await page.click(".animation");
  await page.fill("#search", "new");
  await page.keyboard.press("Enter");
  await page.hover(".sprite");
  assert.deepEqual(await texts(page, "#details :is(h3, dd)"), ["new.png", "12 × 6", "not packed"]);
  await page.evaluate(() => window.show({ name: "", pages: [], sprites: [], animations: [] }, true));
  await page.evaluate(() => window.show(window.built, true));
  await page.fill("#search", "");
  await findInView(page, colourAt(SNOWBALLS[0][1], 5, 5));
});

const reportOf = (out) => JSON.parse(atlasmith("build", dirname(out), "--json")).atlases[0];
const sizeText = (bytes) => (bytes < 1e3 ? `${bytes} bytes` : `${(bytes / 1e3).toFixed(1)} kB`);
const memoryOf = (files) => files.reduce((sum, { gpuBytes }) => sum + gpuBytes, 0);
const tile = (side, blue) => block([side, side], [0, 0, side, side], blue);

for (const mipmaps of [0, 2]) {
  test(`memory is that of the report, with a codec, a map, an exact page and ${mipmaps} mip levels`, async (t) => {
    const sprites = [["a.png", tile(40, 1)], ["a_n.png", tile(40, 250)], ["b.png", tile(24, 2)], ["font.png", tile(32, 3)]];
    const config = `image-format = ["bc7.dds", "png"]\nmipmaps = ${mipmaps}\nmap = { normal = "_n" }\n[[rule]]\nmatch = "font"\nlossless = true\n`;
    const out = build(t, sprites, config);
    // The first file of each name is the one that the data files name.
    const stemOf = ({ file }) => file.split(".")[0];
    const loaded = reportOf(out).pages.filter((file, at, all) => all.findIndex((other) => stemOf(other) === stemOf(file)) === at);
    const compressed = loaded.filter(({ file }) => file.endsWith(".dds"));
    const exact = loaded.filter((file) => !compressed.includes(file));
    assert.deepEqual([compressed.length, exact.length], [2, 2]);
    const page = await open(t, join(out, "art.html"));

    assert((await page.textContent("#summary")).endsWith(`2 pages · 1 map · BC7 + RGBA8888 · GPU ${sizeText(memoryOf(loaded))}`));
    const maps = (files) => files.filter(({ map }) => map);
    assert.deepEqual((await texts(page, "#memory td")).slice(0, 6), [
      ...["BC7 + RGBA8888", sizeText(memoryOf(compressed)), sizeText(memoryOf(loaded))],
      ...["of which normal", sizeText(memoryOf(maps(compressed))), sizeText(memoryOf(maps(loaded)))],
    ]);
    const cost = (side, files) => Math.ceil((side * side * memoryOf(files)) / (files[0].w * files[0].h));
    const figures = (bytes) => `${sizeText(bytes)} · ${((100 * bytes) / memoryOf(loaded)).toFixed(1)}%`;
    for (const [name, bytes] of [["a.png", cost(40, compressed)], ["b.png", cost(24, compressed)], ["font.png", cost(32, exact)]]) {
      await page.fill("#search", name);
      assert.deepEqual(await texts(page, ".sprite .facts :last-child"), [figures(bytes)]);
      assert.equal(await page.textContent("#found"), `GPU ${figures(bytes)} · 0 duplicates`);
    }

    // What the table foretells is what a build in that format reports, given the same layout.
    const inFormat = (format) => build(t, sprites, config.replace(/.*/, `pixel-format = "${format}"`));
    const plain = await open(t, join(inFormat("INDEXED8"), "art.html"));
    const foretold = await plain.textContent("#memory tr:has-text('if RGBA4444') td:last-child");
    assert.equal(foretold, sizeText(memoryOf(reportOf(inFormat("RGBA4444")).pages)));
  });
}

test("the page, thumbnails and paused animations follow the choice of a map and of a version", async (t) => {
  const sprites = [1, 2].flatMap((at) => [[`run_${at}.png`, tile(16, 10 * at)], [`run_${at}_glow.png`, tile(16, 200 + at)]]);
  const page = await open(t, join(build(t, sprites, 'image-format = "jpg"\nquality = 5\nmap = { glow = "_glow" }\n'), "art.html"));
  await page.click("#pause");
  assert.deepEqual(await texts(page, "#map option"), ["Colour", "Map: glow"]);
  const canvases = ["#view", ".sprite:has-text('run_1') canvas", ".animation canvas"];
  for (const [map, art] of [["glow", sprites[1][1]], ["", sprites[0][1]]]) {
    const colour = colourAt(art, 5, 5);
    await page.selectOption("#map", map);
    await page.selectOption("#version", "exact");
    for (const canvas of canvases) await showsColour(page, canvas, colour);
    await page.selectOption("#version", "jpg");
    await showTime(page, 0, "1/2 · 12 fps");
    for (const canvas of canvases.slice(1)) {
      const drawn = await pixelsOf(page, canvas);
      const [, , blue, alpha] = colourAt(drawn, drawn.width >> 1, drawn.height >> 1);
      assert.deepEqual([extentOf(drawn, colour), alpha, blue > 120], [undefined, 255, map === "glow"]);
    }
  }
});

test("sprites that share their pieces split the cost, and only those that the command counts are duplicates", async (t) => {
  /** The same two blocks, some way apart. */
  const pair = (distance) => {
    const png = new PNG({ width: 200, height: 200 });
    PNG.bitblt(tile(32, 1), png, 0, 0, 32, 32, 0, 0);
    PNG.bitblt(tile(32, 2), png, 0, 0, 32, 32, distance, distance);
    return png;
  };
  const out = build(t, [["far.png", pair(160)], ["near.png", pair(96)], ["twin.png", pair(96)]], "pieces = true\n");
  const { duplicates, pages } = reportOf(out);
  assert.equal(duplicates, 1);
  assert(pages[0].w * pages[0].h < 4 * 32 * 32, "the blocks are stored once");
  const page = await open(t, join(out, "art.html"));
  const saving = (100 * (1 - (2 * 34 * 34) / (192 * 192 + 128 * 128))).toFixed(1);
  assert.match(await page.textContent("#summary"), new RegExp(`^3 sprites · 1 duplicate .* pieces store ${saving}% fewer pixels$`));
  const costs = (await texts(page, ".sprite .facts :last-child")).map((text) => text.split(" · ")[0]);
  assert.deepEqual(costs, [sizeText(32 * 32 * 4), sizeText(32 * 32 * 4), "duplicate, free"]);
  await page.locator(".sprite").first().hover();
  assert.deepEqual(await texts(page, "#details dt:has-text('Shared') + dd"), ["2 of 2"]);
});

test("a hit area that is larger than the trimmed sprite reads as more", async (t) => {
  const config = '[[rule]]\nmatch = "**"\nhit-area = [[0, 0], [20, 0], [20, 15], [0, 15]]\n';
  const page = await open(t, join(build(t, [["a.png", block([20, 20], [5, 5, 10, 10], 1)]], config), "art.html"));
  await page.hover(".sprite");
  assert.deepEqual(await texts(page, "#details dt:has-text('Hit area') + dd"), ["1 convex part, 200.0% more than its rectangle"]);
});

test("buttons and keys step an animation through its frames, both ways and around its ends", async (t) => {
  const sprites = [1, 2, 3].map((at) => [`run_${at}.png`, tile(8, at)]);
  const page = await open(t, join(build(t, sprites), "art.html"));
  await showTime(page, 0.1, "2/3 · 12 fps");
  for (const [control, frame] of [["#step-on", 3], [".", 1], [",", 3], ["#step-back", 2], [",", 1], [",", 3]]) {
    await (control.startsWith("#") ? page.click(control) : page.keyboard.press(control));
    await showTime(page, 0.2, `${frame}/3 · 12 fps`);
    await showsColour(page, ".animation canvas", colourAt(sprites[frame - 1][1], 2, 2));
  }
  assert.equal(await page.textContent("#pause"), "Play");
});

test("a search ignores the width of spaces and letters, and the dot of a Turkish I", async (t) => {
  const names = ["İstanbul kapı.png", "ice door.png", "勇者 走る.png"];
  const page = await open(t, join(build(t, names.map((name, at) => [name, tile(4, at)])), "art.html"));
  const cases = [["istanbul", 0], ["ISTANBUL KAPI", 0], ["İCE", 1], ["door\u3000ice", 1], ["ｉｃｅ", 1], ["走る\u3000勇者\u3000", 2]];
  for (const [query, at] of cases) {
    await page.fill("#search", query);
    assert.deepEqual(await texts(page, ".sprite .name"), [names[at]], query);
  }
});

/** The texts that reach out of their row, card or panel, are clipped, or lie over another text there. */
function misprints(page) {
  return page.evaluate(() => {
    const faults = [];
    for (const box of document.querySelectorAll("header, h2, nav, #memory, .page, .sprite, .animation")) {
      const room = box.getBoundingClientRect();
      const seen = [];
      const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const { data, parentElement } = walker.currentNode;
        const range = document.createRange();
        range.selectNodeContents(walker.currentNode);
        for (const line of data.trim() ? range.getClientRects() : []) {
          const isOutside = line.left < room.left - 1 || line.right > Math.min(room.right, innerWidth) + 1 || line.top < room.top - 1 || line.bottom > room.bottom + 1;
          const isOver = seen.some((other) => line.left < other.right - 1 && other.left < line.right - 1 && line.top < other.bottom - 3 && other.top < line.bottom - 3);
          const isClipped = line.right > parentElement.closest("div, p, h1, h2, td, th, nav").getBoundingClientRect().right + 1;
          if (isOutside || isOver || isClipped) faults.push(data);
          seen.push(line);
        }
      }
    }
    return faults;
  });
}

test("no name or figure is cut or overprinted, from a phone to a large screen", async (t) => {
  const stems = ["a", "mr_iceblock/smart_block/waking-left", `world two/${"WM".repeat(40)}/x`, "l".repeat(90), "とても長い名前の/キャラクターが左に向かって走るアニメーション"];
  const sprites = stems.flatMap((stem, at) => [10, 11].flatMap((frame) => ["", "_n"].map((map) => [`${stem}-${frame}${map}.png`, tile(20 + at, frame)])));
  const name = "the_atlas_of_all_the_creatures_in_the_second_world";
  const config = `name = "${name}"\nimage-format = ["bc7.dds", "webp"]\nquality = 80\nmax-size = 64\nmap = { normal = "_n" }\n[[rule]]\nmatch = "**"\nloop = false\nfps = 11.25\n`;
  const page = await open(t, join(build(t, sprites, config), `${name}.html`));
  for (const [width, height] of [[1280, 720], [1920, 1080], [700, 800], [390, 844]]) {
    await page.setViewportSize({ width, height });
    for (const panel of width < 600 ? ["Animations", "Pages", "Sprites"] : [""]) {
      if (panel) await page.locator("#panel-choice").getByText(panel).click();
      for (const share of [0, 0.25, 0.5, 0.75, 1]) {
        await page.locator(".list").evaluateAll((lists, share) => lists.forEach((list) => list.scrollTo(0, share * list.scrollHeight)), share);
        for (let frames = 0; frames < 3; frames++) await nextFrame(page);
        assert.deepEqual(await misprints(page), [], `at ${width} × ${height}`);
      }
      if (panel) assert((await page.locator(`#${panel.toLowerCase()}`).boundingBox()).width > 350);
    }
  }
  const view = await page.locator("#view").boundingBox();
  assert(view.width === 390 && view.height > 300, `the picture is ${view.width} × ${view.height}`);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("two fingers zoom", async (t) => {
  const page = await open(t, join(build(t, SNOWBALLS), "art.html"));
  await page.click("#zoom-reset");
  const device = await page.context().newCDPSession(page);
  const touch = (type, ...xs) => device.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 300, id })) });
  await touch("touchStart", 600, 700);
  await touch("touchMove", 550, 750);
  await touch("touchEnd");
  await page.locator("#zoom-reset", { hasText: "200%" }).waitFor();
});
