#!/usr/bin/env node
// Packs the folder IN into the folder OUT with free-tex-packer-core, which is found through NODE_PATH.
// Without arguments it only shows, by its exit status, whether that is installed.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const { packAsync } = createRequire(import.meta.url)("free-tex-packer-core");
const [input, output] = process.argv.slice(2);
if (input) {
  const paths = readdirSync(input, { recursive: true, encoding: "utf8" }).filter((path) => /\.png$/i.test(path));
  const images = paths.map((path) => ({ path, contents: readFileSync(join(input, path)) }));
  // Its padding goes around each sprite, so 1 keeps two of them 2 pixels apart.
  const files = await packAsync(images, { width: 4096, height: 4096, padding: 1, allowRotation: false });
  for (const { name, buffer } of files) writeFileSync(join(output, name), buffer);
}
