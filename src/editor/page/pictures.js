// Fetches the pictures of the open atlas, and gives the viewer its art with those pictures.

import { setAtlas } from "../../export/preview/atlas.js";
import { bitmapOf, setPageFiles } from "../../export/preview/paint.js";
import { selection } from "../../export/preview/selection.js";
import { get, request, sheetImage } from "./server.js";
import { changeDetector, openSummary, store, update } from "./store.js";

/** @import { Sprite as Picture } from "../../export/preview/atlas.js" */
/** @import { AtlasSummary, Sprite } from "./protocol.js" */
/** @import { Built } from "./store.js" */

/** How many sprites of an atlas that has failed are fetched one by one, besides the one that is looked at. */
const MOST_LOOSE = 100;

const hasWantedChanged = changeDetector();
const hasLooseChanged = changeDetector();
const havePixelsChanged = changeDetector();
/** Counts the rounds of fetching loose images, so that one stops when a newer one has started. */
let looseRound = 0;

/** Where the viewer's data for a scale of an atlas is, or "" if it has no build. @param {AtlasSummary | undefined} summary @param {number} scale */
function pathOf(summary, scale) {
  const build = summary?.build;
  return build ? `atlas/${build.key}/${Math.min(scale, build.scales.length - 1)}` : "";
}

/** Gives null if there is no build, or if a newer one has replaced it. @param {AtlasSummary | undefined} summary @param {number} scale @returns {Promise<Built | null>} */
export async function loadBuilt(summary, scale) {
  const path = pathOf(summary, scale);
  return path ? get(path).then((data) => ({ path, data }), () => null) : null;
}

/** Whether the store has the last build of the open atlas. */
export function hasLastBuild() {
  return pathOf(openSummary(), store.scale) === (store.built?.path ?? "");
}

/** Fetches the last build of the open atlas, unless the store has it. */
export async function followBuild() {
  const summary = openSummary();
  const path = pathOf(summary, store.scale);
  if (!hasWantedChanged(path, store.open) || hasLastBuild()) return;
  const built = await loadBuilt(summary, store.scale);
  if (path !== pathOf(openSummary(), store.scale)) return;
  if (built || !path) update({ built });
  // The build was replaced. The next state may still name it again, as after an undo.
  else hasWantedChanged();
}

/** Fetches the files of sprites that no page will show, because their atlas has failed. */
export async function followLoose() {
  const { art, built } = store;
  const hasFailed = openSummary()?.status === "failed";
  if (!hasLooseChanged(art, built, hasFailed, selection.current)) return;
  const round = ++looseRound;
  if (!art || !hasFailed) return;
  const packed = new Set(built?.data.sprites.map(({ name }) => name));
  const unpacked = art.sprites.filter(({ name, sheet }) => !packed.has(name) && sheet !== null && art.sheets[sheet].canBeSliced && !art.sheets[sheet].slice);
  // The sprite that is looked at is fetched anew, since its file may have changed.
  const wanted = unpacked.filter(({ name, path }, at) => name === selection.current || (at < MOST_LOOSE && !store.loose.has(path)));
  const loose = new Map(store.loose);
  for (const { path, sheet } of wanted) {
    const image = await sheetImage(art.sheets[sheet ?? 0].id).catch(() => undefined);
    if (round !== looseRound) return;
    if (image) loose.set(path, image);
  }
  if (wanted.length > 0) update({ loose });
}

/** Gives the viewer the sprites and animations of the art, each sprite with its picture from the last build. */
export function setViewerAtlas() {
  const { art } = store;
  const data = art ? store.built?.data : undefined;
  const pictures = new Map(data?.sprites.map((picture) => [picture.name, picture]));
  setAtlas({
    ...data,
    name: openSummary()?.name ?? "atlasmith",
    pages: data?.pages ?? [],
    sprites: art?.sprites.map((sprite) => withSettings(pictures.get(sprite.name) ?? unpackedPicture(sprite), sprite)) ?? [],
    animations: art?.animations ?? [],
  });
  if (!data || !havePixelsChanged(data.pixels, store.open)) return;
  // A page that a newer build has replaced never arrives. That build asks for its pages anew, even if they are the same.
  const never = () => {
    havePixelsChanged();
    return /** @type {Promise<Blob>} */ (new Promise(() => {}));
  };
  setPageFiles((page, version) => request(`page/${data.pixels}/${page}/${version}`).then((file) => file.blob()).catch(never));
  bitmapOf(0);
}

/** @param {Sprite} sprite @returns {Picture} */
function unpackedPicture({ name, path, size }) {
  const shapes = { pivot: null, nineSlice: null, pieces: [], mesh: null, hitArea: null };
  return { name, page: null, loose: store.loose.get(path), source: size, rect: [0, 0, 0, 0], crop: [0, 0, ...size], rotation: 0, data: [], ...shapes };
}

/** A picture with the pivot and the borders that its sprite has now, at the picture's scale. @param {Picture} picture @param {Sprite} sprite @returns {Picture} */
function withSettings(picture, { size, pivot, nineSlice }) {
  const scaled = (/** @type {number} */ length, /** @type {number} */ at) => Number(((length * picture.source[at % 2]) / size[at % 2]).toFixed(2));
  return {
    ...picture,
    pivot: /** @type {Picture["pivot"]} */ (pivot?.map(scaled) ?? null),
    nineSlice: /** @type {Picture["nineSlice"]} */ (nineSlice?.map(scaled).map(Math.round) ?? null),
  };
}
