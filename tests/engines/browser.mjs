// Headless Chromium, and a server on the loopback address for the files that it loads.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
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

/**
 * Opens a file that must stand alone: the test `t` fails on any error, and on any request that `isAllowed` does not pass.
 * `prepare` runs in the page before its own scripts.
 */
export async function openAlone(t, browser, file, { isAllowed = () => false, prepare } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() === url || isAllowed(request.url()) || faults.push(`requested ${request.url()}`));
  t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  if (prepare) await page.addInitScript(prepare);
  await page.goto(url);
  return page;
}
