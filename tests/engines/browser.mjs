// Headless Chromium, and a server on the loopback address for the files that it loads.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { onPath } from "./programs.mjs";

const TYPES = { ".css": "text/css", ".jpg": "image/jpeg", ".js": "text/javascript", ".json": "application/json", ".png": "image/png", ".svg": "image/svg+xml", ".wasm": "application/wasm", ".webp": "image/webp", ".xml": "text/xml" };

/** Launches `$CHROMIUM`, or the `chromium` on PATH, with WebGL in software. The caller closes it. */
export function launchBrowser() {
  const executablePath = process.env.CHROMIUM || onPath("chromium");
  if (!executablePath) throw new Error("no chromium on PATH; install it, or set CHROMIUM");
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--force-color-profile=srgb"];
  const offline = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args: [...args, ...offline] });
}

/** An empty page beside the files of `folder`. It lasts until the test `t` ends. */
export async function openFolder(t, browser, folder, options) {
  const server = createServer(async (request, response) => {
    const name = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const body = name === "/" ? "<!doctype html><body>" : await readFile(join(folder, name)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/html" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const page = await browser.newPage(options);
  t.after(() => page.close().then(() => server.close()));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  return page;
}
