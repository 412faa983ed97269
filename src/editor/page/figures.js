// What atlases cost, from the reports of their last builds.

/** @import { AtlasSummary } from "./protocol.js" */

/** The figures of an atlas at its largest scale, as a budget counts it. One that has failed has none. @param {AtlasSummary} summary */
export function figuresOf({ build, status }) {
  if (!build || status === "failed") return undefined;
  return build.scales.reduce((largest, one) => (one.scale > largest.scale ? one : largest));
}

/** The GPU memory and the bytes of the page files of some atlases, and how many of them have no figures. @param {AtlasSummary[]} atlases */
export function totalsOf(atlases) {
  const known = atlases.flatMap((summary) => figuresOf(summary) ?? []);
  const sum = (/** @type {"memory" | "bytes"} */ key) => known.reduce((all, figures) => all + figures[key], 0);
  return { memory: sum("memory"), bytes: sum("bytes"), uncounted: atlases.length - known.length };
}
