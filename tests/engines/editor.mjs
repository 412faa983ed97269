// A running `atlasmith edit` and its page, for the tests of the editor.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** Starts a command that serves the editor, and waits for its address. */
export async function serve(command, words, options = {}) {
  const child = spawn(command, words, { stdio: ["ignore", "ignore", "pipe"], ...options });
  const ended = once(child, "exit");
  const said = [];
  for await (const line of createInterface(child.stderr)) {
    const address = line.match(/http:\/\/\S+/)?.[0];
    if (address) return { address, ended, stop: () => (child.kill(), ended) };
    said.push(line);
  }
  assert.fail(`the editor gave no address: ${said.join("\n")}`);
}

export class Editor {
  /** An error on the page, or a request to another place, is noted in `faults`. */
  static async open(browser, atlasmith, folder) {
    const [command, ...words] = [atlasmith, "edit", folder, "--no-open"].flat();
    const server = await serve(command, words);
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    const editor = Object.assign(new Editor(), { ...server, page, folder, faults: [] });
    page.on("pageerror", (error) => editor.faults.push(error.stack));
    page.on("request", (request) => request.url().startsWith(server.address) || editor.faults.push(request.url()));
    await page.goto(server.address);
    return editor;
  }

  async close() {
    await this.page.close();
    await this.stop();
  }

  get config() {
    return readFileSync(join(this.folder, "atlasmith.toml"), "utf8");
  }

  /** Waits until all is saved and built, and the page shows that build. */
  async settled(status = /^(Saved and packed|Packed)$/) {
    await this.page.locator("body:not([aria-busy=true]) #status", { hasText: status }).waitFor();
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  tab(name) {
    return this.page.getByRole("tab", { name, exact: true }).click();
  }

  atlas(name) {
    return this.page.locator(".atlas", { has: this.page.getByText(name, { exact: true }) });
  }

  async openAtlas(name) {
    await this.atlas(name).click();
    await this.page.locator("body:not([aria-busy=true]) h1", { hasText: name }).waitFor();
  }

  atlasNames() {
    return this.page.locator("#atlases .name").allTextContents();
  }

  sprite(name) {
    return this.page.locator(".sprite", { has: this.page.getByText(name, { exact: true }) });
  }

  animation(name) {
    return this.page.locator(".animation", { has: this.page.getByText(name, { exact: true }) });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** A control of the open tool. */
  field(label) {
    return this.page.locator("#inspector").getByLabel(label, { exact: true });
  }

  /** The text of the entry that a menu of the open tool shows. */
  chosenIn(label) {
    return this.field(label).evaluate((menu) => menu.selectedOptions[0].text);
  }

  /** Waits until a box of the open tool shows a text. */
  async shows(label, text) {
    await this.page.waitForFunction(([box, wanted]) => box.value === wanted, [await this.field(label).elementHandle(), String(text)]);
  }

  /** Waits for the message that something was not saved, and why. */
  refused(reason) {
    return this.page.locator("#alert", { hasText: reason }).waitFor();
  }

  async type(label, text) {
    const box = this.field(label);
    await box.fill(String(text));
    await box.press("Enter");
  }

  /** Where a point of the art is in the window. The stage shows the art's corner at `origin`, enlarged by its zoom. */
  async pointOnStage([x, y]) {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
    const stage = this.page.locator("#stage[data-place]");
    const [box, [left, top, zoom]] = [await stage.boundingBox(), (await stage.getAttribute("data-place")).split(" ").map(Number)];
    return [box.x + left + x * zoom, box.y + top + y * zoom];
  }

  /** From one point of the art to another. `during` runs before the button is let go. */
  async drag(from, to, during = async () => {}) {
    const { mouse } = this.page;
    const [start, end] = [await this.pointOnStage(from), await this.pointOnStage(to)];
    await mouse.move(...start);
    await mouse.down();
    await mouse.move(...end, { steps: 4 });
    await during();
    await mouse.up();
  }
}
