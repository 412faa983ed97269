// spine-core is not open source, so only these tests use it. It computes the UVs, and the test looks the pixels up.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AtlasAttachmentLoader, SkeletonJson, TextureAtlas } from "@esotericsoftware/spine-core";
import { PNG } from "pngjs";
import { premultiplied } from "./compare.mjs";
import { NAME, packFixture } from "./fixture.mjs";

/** Loads a skeleton whose one attachment is a mesh that spans the whole image of this name. */
function meshOf(atlas, path, { width, height }) {
  const corners = [0, 0, 1, 0, 1, 1, 0, 1];
  const mesh = { type: "mesh", path, uvs: corners, vertices: corners, triangles: [0, 1, 2, 2, 3, 0], hull: 4, width, height };
  const skeleton = new SkeletonJson(new AtlasAttachmentLoader(atlas)).readSkeletonData({
    bones: [{ name: "root" }],
    slots: [{ name: "slot", bone: "root" }],
    skins: [{ name: "default", attachments: { slot: { mesh } } }],
  });
  return skeleton.defaultSkin.getAttachment(0, "mesh");
}

/** The premultiplied pixels that a mesh shows, at the size of its image. */
function pixelsOf({ sequence }, folder, { width, height }) {
  const page = PNG.sync.read(readFileSync(join(folder, sequence.regions[0].page.name)));
  const [u, v, rightU, rightV, , , downU, downV] = sequence.uvs[0];
  const shown = Buffer.alloc(width * height * 4);
  for (let at = 0; at < width * height; at++) {
    const [across, down] = [((at % width) + 0.5) / width, (Math.floor(at / width) + 0.5) / height];
    const x = Math.floor((u + across * (rightU - u) + down * (downU - u)) * page.width);
    const y = Math.floor((v + across * (rightV - v) + down * (downV - v)) * page.height);
    if (x >= 0 && y >= 0 && x < page.width && y < page.height) shown.set(page.data.subarray((y * page.width + x) * 4).subarray(0, 4), at * 4);
  }
  return premultiplied(shown);
}

/** The names of the sprites whose mesh attachment differs from the loose file. */
function wrongMeshes(t, ...flags) {
  const { folder, sprites } = packFixture(t, "--engine", "spine", "--format", "json,spine", "--max-size", "50", ...flags);
  const atlas = new TextureAtlas(readFileSync(join(folder, `${NAME}.spine.atlas`), "utf8"));
  const isWrong = ({ name, png }) => !pixelsOf(meshOf(atlas, name.replace(/\.png$/, ""), png), folder, png).equals(premultiplied(png.data));
  return sprites.filter(isWrong).map(({ name }) => name);
}

for (const flags of [[], ["--rotate"]]) {
  test(`In spine-core, a mesh attachment shows its own image and no neighbour ${flags}`, (t) => assert.deepEqual(wrongMeshes(t, ...flags), []));
}

test("In spine-core, the mesh attachments of trimmed sprites show their neighbours", (t) => {
  const wrong = wrongMeshes(t, "--trim");
  assert(wrong.length > 0 && !wrong.includes("slab.png"), `${wrong}`);
});
