// Drives the program of main.rs, which draws boards with the plugin and without it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathOf, scratch } from "../fixture.mjs";

/** The folder of the board and the example game, which `run` has built. */
export const PROGRAMS = pathOf("../../crates/target/debug");
/** The software GPU that Chromium brings. Unlike lavapipe, it has ASTC and ETC2. */
export const SWIFTSHADER = "/usr/lib/chromium/vk_swiftshader_icd.json";
export const skipWithoutSwiftShader = !existsSync(SWIFTSHADER) && `no ${SWIFTSHADER}`;

const toLinear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const toSrgb = (value) => (value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055);

/** Bevy multiplies by alpha in linear light. This gives the pixels that multiplying in sRGB would. */
export function premultipliedInSrgb(rgba) {
  return rgba.map((value, at) => {
    const alpha = rgba[at | 3] / 255;
    return at % 4 === 3 || alpha === 0 ? value : Math.round(255 * alpha * toSrgb(Math.min(1, toLinear(value / 255) / alpha)));
  });
}

/** Starts the board on a folder of assets. It runs until the test `t` ends. `driver` is the file of a Vulkan driver. */
export function startBoard(t, assets, { driver, isNearest } = {}) {
  const env = { ...process.env, NO_COLOR: "1", RUST_LOG: "error", WGPU_BACKEND: "vulkan", ...(driver && { VK_ICD_FILENAMES: driver }) };
  const child = spawn(join(PROGRAMS, "bevy-board"), [assets, isNearest ? "--nearest" : "--linear"], { env });
  const closed = once(child, "close");
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const picture = join(scratch(t), "board.rgba");
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  t.after(() => child.kill());

  async function ask(task) {
    child.stdin.write(`${JSON.stringify(task)}\n`);
    const { value, done } = await answers.next();
    if (done) await closed;
    assert(!done, `the board has ended:\n${log}`);
    return JSON.parse(value);
  }

  /** The pixels of the board, after it has been replaced if `board` is given. */
  async function draw(board) {
    if (board) await ask({ spawn: board });
    await ask({ draw: picture });
    return readFileSync(picture);
  }

  /** Ends the board, and returns the errors that it has logged. */
  async function errors() {
    child.stdin.end();
    await closed;
    assert.doesNotMatch(log, /panicked/);
    return log.split("\n").filter((line) => line.includes("ERROR"));
  }

  return { ask, draw, errors, hasLoggedError: () => log.includes("ERROR") };
}
