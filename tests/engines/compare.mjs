// Has an engine draw sprites side by side, and compares the result with the loose files.

import assert from "node:assert/strict";

const ROW_WIDTH = 2048;
/** Shows a sprite that is drawn too large. */
const MARGIN = 2;

/** Rows of sprites, on as many boards as it takes. */
function arrange(sprites) {
  const boards = [];
  let [board, x, y] = [null, 0, 0];
  for (const sprite of sprites) {
    const [w, h] = [sprite.png.width + 2 * MARGIN, sprite.png.height + 2 * MARGIN];
    if (board && x + w > ROW_WIDTH) [x, y] = [0, board.height];
    if (!board || y + h > ROW_WIDTH) {
      [board, x, y] = [{ width: 0, height: 0, places: [] }, 0, 0];
      boards.push(board);
    }
    board.places.push({ sprite, left: x + MARGIN, top: y + MARGIN });
    x += w;
    [board.width, board.height] = [Math.max(board.width, x), Math.max(board.height, y + h)];
  }
  return boards;
}

export const premultiplied = (rgba) => rgba.map((value, at) => (at % 4 < 3 ? Math.round((value * rgba[at | 3]) / 255) : value));

/** The pixels that WebGL gives, in base64 and from the bottom up, as rows from the top down. */
export function fromWebGl(base64, { width, height }) {
  const bytes = Buffer.from(base64, "base64");
  const row = (_, y) => bytes.subarray((height - 1 - y) * width * 4, (height - y) * width * 4);
  return Buffer.concat(Array.from({ length: height }, row));
}

/**
 * `draw` gets `{ width, height, items }`, puts the origin of each `{ name, x, y }` there, and returns premultiplied
 * RGBA. `origin` says where the engine has a sprite's origin. Every byte must match, the empty space too,
 * unless the pages are lossy: then `leastPsnr` is what the visible pixels must reach, in dB.
 */
export async function assertDrawsExactly(sprites, origin, draw, leastPsnr) {
  assert(sprites.length > 0);
  for (const { width, height, places } of arrange(sprites)) {
    const expected = Buffer.alloc(width * height * 4);
    const items = places.map(({ sprite, left, top }) => {
      const [pixels, stride] = [Buffer.from(premultiplied(sprite.png.data)), sprite.png.width * 4];
      for (let y = 0; y < sprite.png.height; y++) {
        pixels.copy(expected, ((top + y) * width + left) * 4, y * stride, (y + 1) * stride);
      }
      const [x, y] = origin(sprite);
      return { name: sprite.name, x: left + x, y: top + y };
    });
    const drawn = await draw({ width, height, items });
    assert.equal(drawn.length, expected.length);
    if (expected.equals(drawn)) continue;
    if (leastPsnr) {
      assertIsNear(expected, drawn, leastPsnr);
      continue;
    }
    const at = expected.findIndex((value, at) => value !== drawn[at]) >> 2;
    const [x, y] = [at % width, Math.floor(at / width)];
    const { sprite, left, top } = places.findLast(({ left, top }) => left - MARGIN <= x && top - MARGIN <= y);
    const pixel = (image) => image.subarray(at * 4, at * 4 + 4).join();
    assert.fail(`${sprite.name} has ${pixel(drawn)} at ${x - left},${y - top}, not ${pixel(expected)}`);
  }
}

function assertIsNear(expected, drawn, leastPsnr) {
  let [squares, samples, strayAlpha] = [0, 0, 0];
  expected.forEach((value, at) => {
    if (expected[at | 3] > 0) [squares, samples] = [squares + (value - drawn[at]) ** 2, samples + 1];
    else strayAlpha = Math.max(strayAlpha, drawn[at | 3]);
  });
  const psnr = 10 * Math.log10((255 ** 2 * samples) / squares);
  assert(psnr >= leastPsnr && strayAlpha <= 48, `${psnr} dB, and stray alpha up to ${strayAlpha}`);
}
