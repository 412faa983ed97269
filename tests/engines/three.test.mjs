// three.js reads none of our data files. It is here as a loader of KTX2 that heeds the colour space which a file declares.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser, openFolder } from "./browser.mjs";
import { fromWebGl, premultiplied } from "./compare.mjs";
import { pathOf } from "./fixture.mjs";
import { BOARD, assertDrawsPairs, packPairs } from "./pairs.mjs";

const browser = await launchBrowser();
after(() => browser.close());

/** The codecs that KTX2Loader has a format for. */
const CODECS = ["bc1", "bc3", "bc5", "bc7", "etc2", "astc4x4", "astc6x6", "rgba8"];

/** Draws rectangles of a page without blending. Returns the colour space that three.js has read too. */
async function drawInPage({ width, height, url, quads }) {
  const three = await import("three");
  const { KTX2Loader } = await import("/three/examples/jsm/loaders/KTX2Loader.js");
  const renderer = (globalThis.renderer ??= new three.WebGLRenderer({ alpha: true }));
  const map = await (globalThis.loader ??= new KTX2Loader().detectSupport(renderer)).loadAsync(url);
  renderer.setSize(width, height);
  renderer.outputColorSpace = map.colorSpace;
  const material = new three.MeshBasicMaterial({ map, blending: three.NoBlending, side: three.DoubleSide });
  const scene = new three.Scene();
  for (const { left, top, zoom, x, y, w, h } of quads) {
    const geometry = new three.PlaneGeometry(w * zoom, h * zoom).translate(left + (w * zoom) / 2, top + (h * zoom) / 2, 0);
    const { uv } = geometry.attributes;
    for (let at = 0; at < uv.count; at++) uv.setXY(at, (x + uv.getX(at) * w) / map.image.width, (y + uv.getY(at) * h) / map.image.height);
    scene.add(new three.Mesh(geometry, material));
  }
  renderer.render(scene, new three.OrthographicCamera(0, width, 0, height, -1, 1));
  const [gl, pixels] = [renderer.getContext(), new Uint8Array(width * height * 4)];
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return { pixels: pixels.toBase64(), colorSpace: map.colorSpace, size: [map.image.width, map.image.height] };
}

test("three.js draws each codec that it knows, from the KTX2 that is written without an engine and with Zstandard", async (t) => {
  const { root, atlases } = packPairs(t, null, { files: CODECS.flatMap((codec) => [codec, `${codec}.zst.ktx2`]) });
  assert.equal(atlases.length, 4 * CODECS.length);
  symlinkSync(pathOf("node_modules/three"), join(root, "three"));
  const page = await openFolder(t, browser, root);
  await page.setContent('<script type="importmap">{ "imports": { "three": "/three/build/three.module.js" } }</script>');
  await assertDrawsPairs(t, atlases, async ({ key, folder, file, items }) => {
    const { atlasImages } = JSON.parse(readFileSync(join(folder, "atlas.json"), "utf8"));
    const quads = items.map(({ name, x, y, zoom }) => {
      const image = atlasImages.find((image) => image.name === name);
      return { ...image, zoom, left: x + image.cropX * zoom, top: y + image.cropY * zoom };
    });
    const url = `${key}/atlas.${file.endsWith(".ktx2") ? file : `${file}.ktx2`}`;
    const { pixels, colorSpace, size } = await page.evaluate(drawInPage, { ...BOARD, url, quads });
    assert.equal(colorSpace, file.startsWith("bc5") ? "srgb-linear" : "srgb");
    assert(size.some((side) => !Number.isInteger(Math.log2(side))), "the art must give a page that is no power of two");
    return premultiplied(fromWebGl(pixels, BOARD));
  });
});
