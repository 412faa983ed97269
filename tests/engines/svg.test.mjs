// SVG files at three scales, against Chromium. `SVG_FOLDER` may name a folder of real ones, with no subfolders.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, openFolder } from "./browser.mjs";
import { premultiplied } from "./compare.mjs";
import { ATLASMITH, scratch } from "./fixture.mjs";

/** How far a channel may differ on average over a picture, of 255. Renderers smooth their edges differently. */
const TOLERANCE = 5;
const SHAPES = {
  gradient: '<linearGradient id="a"><stop stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity=".3"/></linearGradient><circle cx="12" cy="12" r="10" fill="url(#a)"/>',
  stroke: '<style>.a { stroke: teal; fill: gold }</style><path class="a" d="M3 20Q12 -9 21 20z" stroke-width="2.5" stroke-linejoin="round"/>',
  clipped: '<clipPath id="a"><rect x="4" y="4" width="14" height="9" rx="3"/></clipPath><g clip-path="url(#a)" opacity=".7"><circle cx="9" cy="9" r="8" fill="green"/></g>',
  blurred: '<filter id="a" x="-1" y="-1" width="3" height="3"><feGaussianBlur stdDeviation="2"/></filter><rect x="7" y="7" width="10" height="10" fill="purple" filter="url(#a)"/>',
};

/** The premultiplied pixels of a file as Chromium draws it at this size. */
async function drawInPage({ name, w, h }) {
  const picture = Object.assign(new Image(), { src: encodeURIComponent(name) });
  await picture.decode();
  const context = new OffscreenCanvas(w, h).getContext("2d", { willReadFrequently: true });
  context.drawImage(picture, 0, 0, w, h);
  return new Uint8Array(context.getImageData(0, 0, w, h).data).toBase64();
}

test("SVGs look as Chromium draws them, at every scale", async (t) => {
  const folder = scratch(t);
  const art = join(folder, "art");
  mkdirSync(art);
  for (const [name, shapes] of Object.entries(SHAPES)) {
    writeFileSync(join(art, `${name}.svg`), `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">${shapes}</svg>`);
  }
  if (process.env.SVG_FOLDER) cpSync(process.env.SVG_FOLDER, art, { recursive: true });
  execFileSync(ATLASMITH, ["pack", "art", "--input-types=svg", "--scale=1,2,4", "--no-trim", "--max-size=8192", "-q"], { cwd: folder });
  const browser = await launchBrowser();
  const page = await openFolder(t, browser, art);
  t.after(() => browser.close());
  const strays = [];
  for (const stem of ["atlas", "atlas@2x", "atlas@4x"]) {
    const atlas = PNG.sync.read(readFileSync(join(folder, "out", `${stem}.png`)));
    const errors = [];
    for (const { name, x, y, w, h } of JSON.parse(readFileSync(join(folder, "out", `${stem}.json`), "utf8")).atlasImages) {
      const ours = new PNG({ width: w, height: h });
      PNG.bitblt(atlas, ours, x, y, w, h, 0, 0);
      const theirs = premultiplied(Buffer.from(await page.evaluate(drawInPage, { name, w, h }), "base64"));
      const error = premultiplied(ours.data).reduce((sum, value, at) => sum + Math.abs(value - theirs[at]), 0) / theirs.length;
      errors.push(error);
      if (error > TOLERANCE) strays.push(`${name} in ${stem}: ${error.toFixed(1)}`);
    }
    assert(errors.length >= Object.keys(SHAPES).length);
    t.diagnostic(`${stem}: ${errors.length} files, which differ by at most ${Math.max(...errors).toFixed(2)}`);
  }
  assert.deepEqual(strays, []);
});
