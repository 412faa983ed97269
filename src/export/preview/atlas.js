// The atlas that is shown, as viewer.rs describes it, and what follows from it.

/** @typedef {[x: number, y: number, w: number, h: number]} Rect */
/** @typedef {[x: number, y: number]} Point */

/**
 * @typedef {object} Page
 * @property {string} name
 * @property {number} w
 * @property {number} h
 * @property {keyof typeof PIXEL_FORMATS} format
 * @property {boolean} premultiplied
 * @property {number} fill
 * @property {string} storage the codec or the pixel format in which the GPU holds it
 * @property {number} memory the bytes that it takes on the GPU, with its maps and mip levels
 * @property {[format: keyof typeof PIXEL_FORMATS, bytes: number][]} uncompressed the same, if the atlas had no codec
 * @property {PageFile[]} files of the colour and then of each map. The first of each is the one that the game loads
 */

/**
 * @typedef {object} PageFile
 * @property {string} format
 * @property {string | null} map the kind of map, unless it holds the colour
 * @property {number} bytes
 * @property {number} downloadBytes less than `bytes` for a GPU file that gzip would compress
 * @property {number} gpuBytes
 * @property {number | null} psnr in dB, if it is lossy
 */

/**
 * @typedef {object} Sprite
 * @property {string} name
 * @property {number | null} page null if it is not packed yet. Its `rect`, `crop`, `rotation` and `cost` are then not read
 * @property {ImageBitmap} [loose] the whole untrimmed image of a sprite that is on no page
 * @property {number} [cost] its part of the GPU memory of its page and that page's maps, in bytes
 * @property {number | null} [psnr] how close it is to its exact pixels, in dB, if its page has a lossy file
 * @property {string | null} [duplicateOf] the name of the first sprite with the same pixels, unless it is that one
 * @property {number} [sharedPieces] how many of its pieces are used more than once
 * @property {number} [storedPixels] the area of its pieces with their rings
 * @property {Rect} rect on the page; empty if it is in pieces
 * @property {Rect} crop what was kept of the untrimmed image
 * @property {[w: number, h: number]} source the untrimmed size
 * @property {number} rotation the clockwise turn of the stored pixels, in degrees
 * @property {[x: number, y: number] | null} pivot on the untrimmed image
 * @property {[left: number, top: number, right: number, bottom: number] | null} nineSlice
 * @property {[key: string, value: string][]} data
 * @property {[...Rect, cropX: number, cropY: number][]} pieces
 * @property {{ vertices: Point[], triangles: number[][] } | null} mesh on the untrimmed image
 * @property {{ outlines: Point[][], convex: Point[][] } | null} hitArea on the untrimmed image
 */

/**
 * @typedef {object} Sequence
 * @property {string} name
 * @property {number[]} frames indices of sprites
 * @property {number} fps
 * @property {number[]} durations of the frames, in milliseconds
 * @property {boolean} loops
 */

export const PIXEL_FORMATS = {
  RGBA8888: { note: "Every colour, exactly" },
  RGB888: { note: "No alpha. Many GPUs store it in four bytes all the same" },
  RGBA4444: { note: "16 levels for each colour and for alpha" },
  RGBA5551: { note: "Alpha is on or off" },
  RGB565: { note: "No alpha" },
  INDEXED8: { note: "256 colours. Only with a palette shader: most engines expand it to RGBA8888" },
};

/**
 * @typedef {object} Atlas
 * @property {string} name
 * @property {Page[]} pages
 * @property {Sprite[]} sprites
 * @property {Sequence[]} animations
 * @property {number | null} [piecesShare] the pixels stored, rings included, for each pixel that whole sprites would take
 * @property {number | null} [meshShare] the pixels that meshes draw for each pixel of their rectangles
 */

/** @type {Atlas} */
export let atlas = { name: "", pages: [], sprites: [], animations: [] };
/** @type {Map<string, Sprite>} */
const spritesByName = new Map();

/** The viewer never changes the atlas, so it may be frozen. @param {Atlas} next */
export function setAtlas(next) {
  atlas = next;
  spritesByName.clear();
  for (const sprite of atlas.sprites) spritesByName.set(sprite.name, sprite);
}

/** @param {string} name */
export function spriteNamed(name) {
  return spritesByName.get(name);
}

/** Where its pixels are on its page. @param {Sprite} sprite @returns {Rect[]} */
export function rectsOf({ page, rect, pieces }) {
  if (page === null) return [];
  return pieces.length > 0 ? pieces.map(([x, y, w, h]) => [x, y, w, h]) : [rect];
}

/** What is drawn of the untrimmed image, which is all of it for a sprite on no page. @param {Sprite} sprite @returns {Rect} */
export function cropOf({ page, crop, source }) {
  return page === null ? [0, 0, ...source] : crop;
}

/** The sprites that have the same pixels as this one, itself included. @param {Sprite} sprite */
export function sharersOf(sprite) {
  const original = sprite.duplicateOf ?? sprite.name;
  return atlas.sprites.filter((other) => (other.duplicateOf ?? other.name) === original);
}

/** The bytes of GPU memory that a sprite adds. @param {Sprite} sprite */
export function costOf({ page, cost }) {
  return page === null ? 0 : (cost ?? 0);
}

/** The bytes that pages take on the GPU as they are built, or else uncompressed in a format. @param {Page[]} pages @param {Page["format"]} [format] */
export function gpuBytes(pages, format) {
  let bytes = 0;
  for (const page of pages) bytes += page.uncompressed.find(([other]) => other === format)?.[1] ?? page.memory;
  return bytes;
}

/** The kinds of map that the atlas has. */
export function mapKinds() {
  return [...new Set(atlas.pages.flatMap(({ files }) => files.flatMap(({ map }) => map ?? [])))];
}

/** The codecs and pixel formats of the pages, such as "BC7 + RGBA8888". */
export function storageOfAtlas() {
  return [...new Set(atlas.pages.map(({ storage }) => storage))].join(" + ");
}

/** @param {Sequence} animation */
export function framesOf(animation) {
  return animation.frames.map((at) => atlas.sprites[at]);
}

/** A text without the differences that a search ignores: case, the width of letters, and the dot of a Turkish I. @param {string} text */
export function folded(text) {
  const lower = text.normalize("NFKC").toLowerCase();
  return lower.replace(/i\u0307|ı/g, "i").replaceAll("ς", "σ");
}

/** A test for names that hold every word of the query, in any case. @param {string} query */
export function nameFilter(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  return (/** @type {{ name: string }} */ { name }) => words.every((word) => folded(name).includes(word));
}
