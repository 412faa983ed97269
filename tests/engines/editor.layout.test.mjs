// The editor's lists can be read at 1280 x 720, and its keys reach the tools.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ART, BLUE, PER_FOLDER, RED, TABLE, built, edit, entry, image, pivotOf, showsAt } from "./editor.fixture.mjs";

const NAMES = ["İglo", "a_very_long_name_of_a_bouncing_snowball_that_never_ends", ...Array.from({ length: 53 }, (_, at) => `unit${at}`)];

/** The texts in the lists and the header that are cut off, or that lie over another. It runs in the page. */
function unreadableTexts() {
  const faults = [];
  for (const row of document.querySelectorAll(".atlas, .sprite, .page, header, #totals, #atlas-headings, #tabs")) {
    const outer = row.getBoundingClientRect();
    const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    const boxes = [];
    while (walker.nextNode()) {
      const range = document.createRange();
      range.selectNode(walker.currentNode);
      for (const box of range.getClientRects()) {
        const overlaps = (other) => box.left + 1 < other.right && other.left + 1 < box.right && box.top + 3 < other.bottom && other.top + 3 < box.bottom;
        const sticksOut = box.left < outer.left - 1 || box.right > Math.min(outer.right, innerWidth) + 1 || box.bottom > outer.bottom + 1;
        if (sticksOut || boxes.some(overlaps)) faults.push(walker.currentNode.data);
        boxes.push(box);
      }
    }
  }
  return faults;
}

test("55 atlases are read, sorted and searched, with the mouse and the keys", async (t) => {
  const art = Object.fromEntries(NAMES.map((name, at) => [`${name}/body.png`, image([8 + at, 8], [RED, 0, 0, 8 + at, 8])]));
  const editor = await edit(t, PER_FOLDER, art);
  const { page } = editor;
  const opened = (name) => page.locator("body:not([aria-busy=true]) h1").getByText(name, { exact: true }).waitFor();
  const rowsInSight = await page.locator("#atlases").evaluate((list) => list.clientHeight / list.lastChild.clientHeight);
  assert(rowsInSight >= 20, `${rowsInSight} rows`);
  assert.deepEqual(await page.evaluate(unreadableTexts), []);
  await page.setViewportSize({ width: 1920, height: 1080 });
  await editor.settled();
  assert.deepEqual(await page.evaluate(unreadableTexts), []);

  await page.getByLabel("Order of the atlases").selectOption("memory");
  assert.deepEqual(await editor.atlasNames(), NAMES.toReversed());
  await page.getByLabel("Order of the atlases").focus();
  for (const key of ["Tab", "Home", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await opened("unit50");
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.closest("#atlases")), null);

  await page.getByLabel("Find an atlas").fill("ig\u3000lo");
  assert.deepEqual(await editor.atlasNames(), ["İglo"]);
  await page.keyboard.press("Enter");
  await opened("İglo");
});

test("the tools' keys work after a click on a tab, a card, a row, a menu and a button", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  const { keyboard } = page;
  await editor.animation("hero/run").click();
  await editor.tab("Pivot");
  await keyboard.press("ArrowRight");
  await editor.animation("hero/run").click();
  await keyboard.press("ArrowDown");
  await editor.field("Snap to").click();
  await keyboard.press("Escape");
  await keyboard.press("ArrowDown");
  await editor.field("Show the frames before and after").click();
  await keyboard.press("Shift+ArrowLeft");
  await editor.sprite("gem.png").click();
  await keyboard.press("ArrowUp");
  await editor.settled();
  assert.deepEqual([pivotOf(editor, "hero/run_3.png"), pivotOf(editor, "gem.png")], [[11, 22], [10, 9]]);

  // In this menu, N would choose None.
  await keyboard.press("h");
  await editor.field("Shape").selectOption("box");
  await editor.field("Shape").click();
  await keyboard.press("Escape");
  await keyboard.press("n");
  await editor.settled();
  assert.deepEqual([await page.getAttribute("body", "data-tool"), entry(editor, "gem.png").hitArea.outlines.length], ["Nine-slice", 1]);

  // Space plays, and does not press the button again.
  await editor.animation("hero/run").click();
  await keyboard.press("m");
  await editor.button("Repeat").click();
  await keyboard.press(" ");
  await page.locator(".frame.playing").waitFor();
  await editor.settled();
  assert.equal(built(editor).animations["hero/run"].length, 4);
});

test("a map shows on the page and counts, and the stage shows the colour", async (t) => {
  const art = { "panel.png": ART["panel.png"], "panel_n.png": image([24, 24], [[128, 128, 255, 255], 0, 0, 24, 24]) };
  const editor = await edit(t, `${TABLE}map = { normal = "_n" }\n`, art);
  const { page } = editor;
  const { w, h } = built(editor).atlas;
  assert.equal(await editor.atlas("game").locator(".figure").textContent(), `${((2 * 4 * w * h) / 1e3).toFixed(1)} kB`);
  await page.getByLabel("Colour or map").selectOption("normal");
  await showsAt(page, "view", [12, 12], [[128, 128, 255, 255]]);
  await editor.sprite("panel.png").click();
  await editor.tab("Pivot");
  await showsAt(page, "stage", [8, 8], [BLUE]);
  assert.deepEqual([await page.locator("#map").isHidden(), await page.locator("#alone-label").isHidden()], [true, true]);
});
