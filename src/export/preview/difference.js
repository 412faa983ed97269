// The difference between two pictures, as a picture.

/** By how much of 255 a pixel must differ to be drawn at its brightest. */
const BRIGHTEST = 48;

/**
 * Draws what is the same in dim grey, and what differs from dark red over yellow to white.
 * @param {ImageData} before @param {ImageData} after of the same size
 * @param {number} mostListed how many indexes of differing pixels are returned
 */
export function differenceOf(before, after, mostListed = 0) {
  const image = new ImageData(before.width, before.height);
  /** @type {number[]} */
  const differing = [];
  const [old, now, drawn] = [before.data, after.data, image.data];
  for (let at = 0; at < drawn.length; at += 4) {
    // A colour counts as much as its alpha lets it show.
    let error = Math.abs(old[at + 3] - now[at + 3]);
    for (let channel = at; channel < at + 3; channel++) {
      error = Math.max(error, Math.abs(old[channel] * old[at + 3] - now[channel] * now[at + 3]) / 255);
    }
    const heat = error / BRIGHTEST;
    const grey = ((old[at] + old[at + 1] + old[at + 2]) * old[at + 3]) / (255 * 3 * 5);
    drawn[at] = error > 0 ? 80 + 525 * heat : grey;
    drawn[at + 1] = error > 0 ? 765 * heat - 255 : grey;
    drawn[at + 2] = error > 0 ? 765 * heat - 510 : grey;
    drawn[at + 3] = 255;
    if (error > 0 && differing.length < mostListed) differing.push(at / 4);
  }
  return { image, differing };
}
