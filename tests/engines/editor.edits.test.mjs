// Each edit goes to what the user chose and to nothing else, whatever happens to the project meanwhile.

import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ART, BLUE, FOLDERS, GREEN, PER_FOLDER, RED, TABLE, TRUNCATED } from "./editor.fixture.mjs";
import { built, edit, entry, image, paint, pivotOf, rule, showsAt, writeConfig } from "./editor.fixture.mjs";

const DURATION = "This frame lasts, in ms";
const RUN = ["hero/run_1.png", "hero/run_2.png", "hero/run_3.png"];
const animation = (keys) => `\n[[atlas.game.animation]]\n${keys}\n`;
const durationsOf = (editor, name) => built(editor).animationSettings[name].durations;
const moveArt = ({ folder }, from, to) => renameSync(join(folder, "art", from), join(folder, "art", to));

/** An Aseprite file of two frames of one pixel each, whose tags all have both frames. */
function aseprite(tags) {
  const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const text = (value) => Buffer.concat([words(value.length), Buffer.from(value)]);
  const sized = (...parts) => Buffer.concat([words(4 + Buffer.concat(parts).length, 0), ...parts]);
  const layer = sized(words(0x2004, 1, 0, 0, 0, 0, 0, 255, 0), text("art"));
  const tagList = sized(words(0x2018, tags.length, 0, 0, 0, 0), ...tags.flatMap((name) => [words(0, 1), Buffer.alloc(13), text(name)]));
  const cel = (colour) => sized(words(0x2005, 0, 0, 0), Buffer.from([255]), words(0, 0), Buffer.alloc(5), words(1, 1), Buffer.from(colour));
  const frame = (...chunks) => sized(words(0xf1fa, chunks.length, 100, 0, chunks.length, 0), ...chunks);
  return sized(words(0xa5e0, 2, 8, 8, 32, 1, 0), Buffer.alloc(110), frame(layer, tagList, cel(RED)), frame(cel(BLUE)));
}

test("of two animations with one name, only that of the open atlas changes", async (t) => {
  const editor = await edit(t, PER_FOLDER, FOLDERS);
  await editor.tab("Animation");
  for (const name of ["owl", "tux"]) {
    await editor.openAtlas(name);
    await editor.sprite(`${name}/body.png`).click();
    await editor.button("New animation of 1 sprite").click();
    await editor.type("Name", "jump");
  }
  await editor.type("Frames a second", 5);
  await editor.settled();
  const owl = built(editor, "owl.json");
  assert.deepEqual([owl.animations, built(editor, "tux.json").animationSettings.jump.fps], [{ jump: ["owl/body.png"] }, 5]);
  assert.notEqual(owl.animationSettings?.jump?.fps, 5);
  await editor.button("Delete animation").click();
  await editor.settled();
  assert.deepEqual([built(editor, "owl.json"), built(editor, "tux.json").animations?.jump], [owl, undefined]);
});

test("edits add up in an atlas that has never built", async (t) => {
  const editor = await edit(t, TABLE, { ...ART, "broken.png": TRUNCATED });
  assert.equal(await editor.atlas("game").locator(".figure").textContent(), "failed");
  await editor.animation("hero/run").click();
  await editor.tab("Animation");
  await editor.type(DURATION, 200);
  await editor.page.locator(".frame").nth(2).click();
  await editor.type(DURATION, 300);
  await editor.sprite("gem.png").click();
  await editor.tab("Pivot");
  await showsAt(editor.page, "stage", [6, 6], [GREEN]);
  await editor.type("X", 3);
  await editor.type("Y", 4);
  await editor.settled(/Not packed/);
  rmSync(join(editor.folder, "art/broken.png"));
  await editor.settled();
  assert.deepEqual([durationsOf(editor, "hero/run").map(Math.round), pivotOf(editor, "gem.png")], [[200, 83, 300], [3, 4]]);
});

test("edits that are not answered yet stay on the screen, and later ones build on them", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  let answer;
  const isAnswered = new Promise((done) => (answer = done));
  await page.route("**/action", (route) => isAnswered.then(() => route.continue()));
  await editor.sprite("gem.png").click();
  await editor.tab("Pivot");
  await editor.drag([10, 10], [3, 7]);
  await page.keyboard.press("ArrowRight");
  await editor.shows("X", 4);
  await editor.animation("hero/run").click();
  await editor.tab("Animation");
  await editor.button("Later").click();
  await editor.button("Later").click();
  await editor.type(DURATION, 250);
  assert.deepEqual([editor.config, await page.textContent("#status")], [TABLE, "Saving…"]);
  answer();
  await editor.settled();
  assert.deepEqual([pivotOf(editor, "gem.png"), built(editor).animations["hero/run"]], [[4, 7], [RUN[1], RUN[2], RUN[0]]]);
  assert.equal(durationsOf(editor, "hero/run")[2], 250);
});

test("a value that is typed while another atlas opens does not go to the one that is left", async (t) => {
  const editor = await edit(t, PER_FOLDER, FOLDERS);
  const { page } = editor;
  await page.locator(".sprite").first().click();
  await editor.tab("Pivot");
  let answer;
  const isAnswered = new Promise((done) => (answer = done));
  await page.route("**/art/*", (route) => isAnswered.then(() => route.continue()));
  await page.locator(".atlas").last().click();
  await editor.type("X", 3);
  await editor.refused(/not open yet/);
  answer();
  await editor.settled(/Not saved/);
  assert.equal(editor.config, PER_FOLDER);
});

test("a frame that is dragged while a text editor changes the frames does not move", async (t) => {
  const withFrames = (frames) => TABLE + animation(`name = "hop"\nframes = ${JSON.stringify(frames)}`);
  const editor = await edit(t, withFrames(RUN));
  const { page } = editor;
  const theirs = withFrames(["gem.png", ...RUN]);
  await editor.animation("hop").click();
  await editor.tab("Animation");
  await page.locator(".frame").first().hover();
  await page.mouse.down();
  await page.locator(".frame").nth(1).hover();
  writeConfig(editor, theirs);
  await page.locator(".frame").nth(3).hover();
  await page.locator(".frame").nth(2).hover();
  await page.mouse.up();
  await editor.refused(/another program/);
  assert.equal(editor.config, theirs);

  // With a typo, the animation cannot be changed, but it can be deleted.
  writeConfig(editor, withFrames(["gme.png", ...RUN]));
  await editor.settled(/Not packed/);
  assert(await page.locator("#frames").isHidden());
  await editor.button("Delete it").click();
  await editor.settled();
  assert.equal(editor.config, TABLE);
});

test("of two tags with the same frames, only the chosen one gets the speed", async (t) => {
  const editor = await edit(t, `${TABLE}input-types = ["aseprite"]\n`, { "bat.aseprite": aseprite(["fly", "glide"]) });
  const before = built(editor).animationSettings;
  const [fly, glide] = Object.keys(before);
  await editor.animation(glide).click();
  await editor.tab("Pivot");
  await editor.button("bottom-center").click();
  await editor.tab("Animation");
  await editor.type("Frames a second", 25);
  await editor.settled();
  const after = built(editor).animationSettings;
  assert.deepEqual([after[fly], after[glide].fps], [before[fly], 25]);
});

test("sprites keep the pivot of an animation that loses a frame, is renamed and is deleted", async (t) => {
  const editor = await edit(t);
  const assertPivots = async () => {
    await editor.settled();
    assert.deepEqual(RUN.map((name) => pivotOf(editor, name)), Array(3).fill([20, 40]));
  };
  await editor.animation("hero/run").click();
  await editor.tab("Pivot");
  await editor.button("bottom-center").click();
  await editor.tab("Animation");
  await editor.type("Name", "hero/dash");
  await assertPivots();
  await editor.button("Remove").click();
  await assertPivots();
  assert.deepEqual(built(editor).animations, { "hero/dash": RUN.slice(1) });
  await editor.button("Delete animation").click();
  await assertPivots();
  assert.deepEqual(built(editor).animations ?? {}, {});
});

test("a name that is taken is refused aloud, and the other animation stays as it is", async (t) => {
  const config = TABLE + animation('name = "hop"\nframes = ["gem.png"]');
  const editor = await edit(t, config);
  await editor.animation("hop").click();
  await editor.tab("Animation");
  await editor.type("Name", "hero/run");
  await editor.refused(/there is an animation/);
  await editor.shows("Name", "hop");
  assert.equal(editor.config, config);
});

test("a refusal stays while the user types on in other fields", async (t) => {
  const editor = await edit(t, TABLE + animation('name = "hop"\nframes = ["gem.png"]'));
  await editor.animation("hop").click();
  await editor.tab("Animation");
  await editor.type("Name", "hero/run");
  await editor.refused(/there is an animation/);
  await editor.type("Frames a second", 7);
  assert.match(await editor.page.locator("#alert").textContent(), /there is an animation/);
  await editor.type("Name", "skip");
  await editor.settled();
  assert.match(editor.config, /fps = 7/);
});

test("the offer to carry settings over can be declined", async (t) => {
  const editor = await edit(t, `${TABLE}[[rule]]\nmatch = "gem.png"\npivot = "top"\n`);
  moveArt(editor, "gem.png", "ruby.png");
  await editor.button("Leave as is").click();
  await editor.button("Carry over to ruby.png").waitFor({ state: "detached" });
  assert.match(editor.config, /"gem.png"/);
});

test("the settings of a renamed file are carried over", async (t) => {
  const names = Array.from({ length: 40 }, (_, at) => `${at}th.png`);
  const editor = await edit(t, TABLE, Object.fromEntries(names.map((name, at) => [name, image([8, 8], [[at, 9, 9, 255], 0, 0, 8, 8])])));
  await editor.sprite("0th.png").click();
  await editor.tab("Pivot");
  await editor.page.keyboard.press("Control+a");
  await editor.button("bottom-right").click();
  await editor.settled();
  moveArt(editor, "7th.png", "lucky.png");
  await editor.button("Carry over to lucky.png").click();
  await editor.settled();
  assert.deepEqual([pivotOf(editor, "lucky.png"), editor.config.includes('"7th.png"')], [[8, 8], false]);

  rmSync(join(editor.folder, "art/9th.png"));
  await editor.page.locator("#problem-count").click();
  await editor.button("Forget 9th.png").click();
  await editor.settled();
  assert(!editor.config.includes('"9th.png"'));
});

test("a selected animation includes a frame that is added", async (t) => {
  const editor = await edit(t);
  await editor.animation("hero/run").click();
  await editor.tab("Pivot");
  paint(editor.folder, "hero/run_9.png", image([40, 40], [RED, 9, 9, 9, 9]));
  await editor.page.getByText("with its 4 frames").waitFor();
  await editor.drag([20, 20], [15, 33]);
  await editor.settled();
  assert.deepEqual([pivotOf(editor, "hero/run_9.png"), editor.config], [[15, 33], TABLE + rule('match = "hero/run"\npivot = "15px,33px"')]);
});

test("later art gets the borders of its folder only if the user chose the folder", async (t) => {
  const editor = await edit(t, TABLE, FOLDERS);
  await editor.sprite("owl/body.png").click();
  await editor.sprite("owl/wing.png").click({ modifiers: ["Shift"] });
  await editor.tab("Nine-slice");
  await editor.button("Add borders").click();
  await editor.sprite("tux/foot.png").click();
  await editor.button("Whole folder").click();
  await editor.type("Left", 3);
  await editor.settled();
  for (const name of ["owl/new.png", "tux/new.png"]) paint(editor.folder, name, ART["panel.png"]);
  await editor.sprite("tux/new.png").getByText(/duplicate|kB/).waitFor();
  await editor.settled();
  const left = (name) => entry(editor, name).nineSlice?.left;
  assert.deepEqual(["owl/body.png", "owl/wing.png", "owl/new.png", "tux/new.png"].map(left), [2, 2, undefined, 3]);
});

test("a hit area keeps its four parts when one point moves", async (t) => {
  const islands = image([40, 40], ...[[2, 2], [24, 2], [2, 24], [24, 24]].map(([x, y]) => [RED, x, y, 10, 10]));
  const editor = await edit(t, `${TABLE}hit-area = "outline"\n`, { "islands.png": islands });
  const parts = () => entry(editor, "islands.png").hitArea.outlines.map((points) => points.map(String).sort().join(" ")).sort();
  const before = parts();
  await editor.sprite("islands.png").click();
  await editor.tab("Hit area");
  await editor.drag([34, 34], [38, 39]);
  await editor.settled();
  assert.deepEqual([before.length, parts()], [4, before.map((part) => part.replace("34,34", "38,39"))]);
  await editor.button("Remove part").click();
  await editor.settled();
  assert.deepEqual(parts(), before.filter((part) => !part.includes("34,34")));
});

test("a pivot, borders and a hit area are removed under an option and a wider rule", async (t) => {
  const editor = await edit(t, `${TABLE}pivot = "center"\nhit-area = "box"\n${rule('match = "*.png"\nnine-slice = 2')}`);
  await editor.sprite("gem.png").click();
  await editor.tab("Pivot");
  await editor.button("Remove pivot").click();
  await editor.tab("Nine-slice");
  await editor.button("Remove borders").click();
  await editor.tab("Hit area");
  await editor.field("Shape").selectOption("none");
  await editor.settled();
  const has = (name) => ["pivotX", "nineSlice", "hitArea"].map((key) => Boolean(entry(editor, name)[key]));
  assert.deepEqual([has("gem.png"), has("panel.png")], [[false, false, false], [true, true, true]]);
});

test("Up in the speed box keeps a long frame long", async (t) => {
  const editor = await edit(t, TABLE + animation(`name = "hop"\nframes = ${JSON.stringify(RUN)}\ndurations = [100, 400, 100]`));
  await editor.animation("hop").click();
  await editor.tab("Animation");
  await editor.shows("Frames a second", 5);
  for (let times = 0; times < 3; times++) await editor.field("Frames a second").press("ArrowUp");
  await editor.settled();
  assert.deepEqual(durationsOf(editor, "hop").map((duration) => Number(duration.toFixed(1))), [62.5, 250, 62.5]);
});

test("a duration that is typed during Play goes to the chosen frame", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  await editor.animation("hero/run").click();
  await editor.tab("Animation");
  await page.locator(".frame").nth(1).click();
  await page.locator("#inspector").getByRole("button", { name: "Play" }).click();
  await editor.field(DURATION).fill("500");
  // Enter comes while the last frame shows.
  await page.waitForFunction(() => {
    if (!document.querySelector("#frame-2.playing")) return false;
    return document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  });
  await editor.settled();
  assert.deepEqual(durationsOf(editor, "hero/run").map(Math.round), [83, 500, 83]);
  await page.locator("#notice", { hasText: "new art will not join it" }).waitFor();
});

test("a value that is typed goes to the sprite that was selected, and the click that ends the typing counts", async (t) => {
  const editor = await edit(t);
  const { page } = editor;
  await editor.sprite("gem.png").click();
  await editor.tab("Pivot");
  await editor.field("X").fill("3");
  await editor.sprite("panel.png").hover();
  await Promise.all([page.waitForResponse(/\/art\//), page.mouse.down()]);
  await page.mouse.up();
  await editor.settled();
  assert.equal(editor.config, TABLE + rule('match = "gem.png"\npivot = "3px,10px"'));
  assert.equal(await page.textContent(".subject .name"), "panel.png");
});

test("two selected sheets are both sliced", async (t) => {
  const editor = await edit(t, TABLE, { ...ART, "strip.png": image([64, 32], [RED, 1, 1, 62, 30]) });
  await editor.sprite("sheet.png").click();
  await editor.sprite("strip.png").click({ modifiers: ["Control"] });
  await editor.tab("Slice");
  await editor.field("Slice into").selectOption("cell");
  await editor.settled();
  await editor.type("Width", 16);
  await editor.settled();
  assert.deepEqual(["sheet", "strip"].map((name) => built(editor).animations[name].length), [4, 4]);
});

test("one border, or one axis of a pivot, leaves the rest of each selected sprite's as it is", async (t) => {
  const own = (name, n) => rule(`match = "${name}"\nnine-slice = [${n}, ${n}, 1, 1]\npivot = "${n}px,${n}px"`);
  const editor = await edit(t, TABLE + own("gem.png", 2) + own("panel.png", 3));
  await editor.sprite("gem.png").click();
  await editor.sprite("panel.png").click({ modifiers: ["Control"] });
  await editor.tab("Nine-slice");
  await editor.type("Left", 19);
  await editor.refused(/up to 18/);
  await editor.type("Left", 7);
  await editor.tab("Pivot");
  await editor.field("X").fill("");
  await editor.field("X").pressSequentially("1,5\n");
  await editor.settled();
  const values = (name) => [entry(editor, name).nineSlice.left, entry(editor, name).nineSlice.top, ...pivotOf(editor, name)];
  assert.deepEqual(["gem.png", "panel.png"].map(values), [[7, 2, 1.5, 2], [7, 3, 1.5, 3]]);
});

test("a double click removes one target, and a refused budget stays marked", async (t) => {
  const editor = await edit(t, `${TABLE}[target.a]\n[target.b]\n[target.c]\n`, ART, { endsSound: false });
  await editor.tab("Project");
  await editor.page.getByLabel("Download budget of c").fill("plenty");
  await editor.page.keyboard.press("Enter");
  await editor.refused(/plenty/);
  const box = await editor.button("Remove").first().boundingBox();
  await editor.page.mouse.move(box.x + 5, box.y + 5);
  for (const clickCount of [1, 2]) {
    await editor.page.mouse.down({ clickCount });
    await editor.page.mouse.up({ clickCount });
    await editor.settled();
  }
  assert.deepEqual(editor.config.match(/target\.\w/g), ["target.b", "target.c"]);
  await editor.page.locator("#inspector .problem", { hasText: "plenty" }).waitFor();
});
