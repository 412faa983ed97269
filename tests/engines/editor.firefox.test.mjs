// The editor's main paths in Debian's Firefox. Playwright drives only its own builds, so this uses WebDriver BiDi.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { ART, GREEN, built, entry, makeProject, paint } from "./editor.fixture.mjs";
import { serve } from "./editor.mjs";
import { ATLASMITH } from "./fixture.mjs";
import { onPath } from "./programs.mjs";

/** The steps of a user, on a page of Puppeteer's. */
class User {
  constructor(page) {
    this.page = page;
  }

  /** Waits for an element that shows, and whose text or label starts with this. */
  find(selector, text = "") {
    const search = (selector, text) =>
      [...document.querySelectorAll(selector)].find((one) => one.checkVisibility() && (one.ariaLabel ?? one.textContent).startsWith(text));
    return this.page.waitForFunction(search, {}, selector, text);
  }

  /** Clicks where an element is. A list may make its rows anew at any time, so the element is not held. */
  async click(selector, text = "") {
    const locate = (selector, text) => {
      const found = [...document.querySelectorAll(selector)].find((one) => one.checkVisibility() && one.textContent.startsWith(text));
      found?.scrollIntoView({ block: "nearest" });
      const box = found?.getBoundingClientRect();
      return box && [box.x + box.width / 2, box.y + box.height / 2];
    };
    await this.page.mouse.click(...(await (await this.page.waitForFunction(locate, {}, selector, text)).jsonValue()));
  }

  async type(label, text) {
    await (await this.find("#inspector input", label)).evaluate((box) => (box.focus(), box.select()));
    await this.page.keyboard.type(`${text}\n`);
  }

  async choose(label, value) {
    await (await this.find("select", label)).select(value);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.down(key);
    for (const key of keys.toReversed()) await this.page.keyboard.up(key);
  }

  async settled() {
    await this.find("body:not([aria-busy=true]) #status.good");
  }

  /** Drags on the stage, from one point of the art to another. */
  async drag(from, to) {
    const { mouse } = this.page;
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    const [x, y, left, top, zoom] = await this.page.$eval("#stage", (stage) => {
      const box = stage.getBoundingClientRect();
      return [box.x, box.y, ...stage.dataset.place.split(" ").map(Number)];
    });
    const inWindow = ([across, down]) => [x + left + across * zoom, y + top + down * zoom];
    await mouse.move(...inWindow(from));
    await mouse.down();
    await mouse.move(...inWindow(to), { steps: 4 });
    await mouse.up();
  }

  /** Waits until the stage shows a colour at a point of the art. */
  sees(colour, point) {
    const check = (colour, [x, y]) => {
      const stage = document.getElementById("stage");
      const [left, top, zoom] = (stage.dataset.place ?? "0 0 0").split(" ").map(Number);
      return String(stage.getContext("2d").getImageData(left + x * zoom, top + y * zoom, 1, 1).data) === String(colour);
    };
    return this.page.waitForFunction(check, {}, colour, point);
  }
}

test("in Firefox, an artist starts a project, uses each tool, manages atlases and quits", async (t) => {
  const executablePath = process.env.FIREFOX || onPath("firefox-esr");
  assert(executablePath, "no firefox-esr on PATH; install it, or set FIREFOX");
  const project = { folder: makeProject(null, ART) };
  const server = await serve(ATLASMITH, ["edit", project.folder, "--no-open"]);
  t.after(() => server.stop().then(() => rmSync(project.folder, { recursive: true })));
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: { width: 1280, height: 720 } });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(server.address);
  const user = new User(page);
  const sprite = (name) => entry(project, name, "sprites.json");

  await user.click("#engines input[value=json]");
  await user.click("button", "Make atlases");
  await user.settled();
  await user.click(".atlas", "sprites");
  await user.click(".sprite", "gem.png");
  await user.click("[role=tab]", "Pivot");
  await user.sees(GREEN, [6, 6]);
  await user.drag([10, 10], [3, 7]);
  await user.press("ArrowRight");
  await user.type("Y", 9);
  await user.settled();
  assert.deepEqual([sprite("gem.png").pivotX, sprite("gem.png").pivotY], [4, 9]);
  await user.press("Control", "z");
  await user.settled();
  assert.equal(sprite("gem.png").pivotY, 7);

  await user.click("[role=tab]", "Hit area");
  await user.choose("Shape", "box");
  await user.settled();
  await user.drag([16, 16], [19, 18]);
  await user.click(".sprite", "panel.png");
  await user.press("n");
  await user.click("button", "Add borders");
  await user.click(".sprite", "sheet.png");
  await user.press("s");
  await user.choose("Slice into", "cell");
  await user.type("Width", 16);
  await user.settled();
  assert(sprite("gem.png").hitArea.outlines[0].map(String).includes("19,18"));
  assert.deepEqual([sprite("panel.png").nineSlice.left, sprite("sheet_3.png").srcW], [6, 16]);

  await user.click(".atlas", "hero");
  await user.click(".animation", "hero/run");
  await user.press("m");
  await user.click("button", "Later");
  await user.type("This frame lasts", 250);
  await user.click("[role=tab]", "Settings");
  await user.type("name", "knight");
  await user.settled();
  const { animations, animationSettings } = built(project, "knight.json");
  assert.deepEqual([animations["hero/run"][1], animationSettings["hero/run"].durations[1]], ["hero/run_1.png", 250]);

  paint(project.folder, "../icons/star.png", ART["gem.png"]);
  await user.click("#add-atlas");
  await user.click("dialog label", "icons");
  await user.click("button", "Add the atlas");
  await user.find("h1", "icons");
  await user.click("[role=tab]", "Project");
  await user.type("New target", "web");
  await user.click("button", "Build all targets");
  await user.click("button", "Quit");
  await user.find("#outcome", "Everything is saved. Every atlas is packed.");
  assert.deepEqual([await server.ended, faults], [[0, null], []]);
  assert.match(readFileSync(join(project.folder, "out/web/icons.json"), "utf8"), /star\.png/);
  execFileSync(ATLASMITH, ["build", project.folder, "--check"], { stdio: "pipe" });
});
