// The list of pages, and what they take of the GPU's memory.

import { PIXEL_FORMATS, atlas, gpuBytes, mapKinds, storageOfAtlas } from "./atlas.js";
import { bar, byId, byteSize, element, nameLabel, percent } from "./dom.js";

/** @import { Page, PageFile, Sprite } from "./atlas.js" */

export class PageList {
  /** @type {{ button: HTMLElement, found: HTMLElement }[]} */
  rows = [];

  /** @param {(page: number) => void} onChoice */
  constructor(onChoice) {
    this.onChoice = onChoice;
  }

  refresh() {
    const focused = this.rows.findIndex(({ button }) => button === document.activeElement);
    this.rows = atlas.pages.map((page, at) => {
      const found = element("span", "matches");
      const button = element(
        "button",
        "page",
        nameLabel(page.name),
        element("div", "facts", element("span", "", found, `${page.w} × ${page.h}`), element("span", "faint", `${percent(page.fill)} full`)),
        ...page.files.map((file) => element("div", "faint file", ...fileSummary(file))),
        bar(page.fill),
      );
      button.addEventListener("click", () => this.onChoice(at));
      return { button, found };
    });
    byId("pages", HTMLElement).replaceChildren(...this.rows.map(({ button }) => button));
    this.rows[focused]?.button.focus();
    byId("memory", HTMLElement).classList.toggle("one-page", atlas.pages.length === 1);
  }

  /** @param {number} current */
  markCurrent(current) {
    this.rows.forEach(({ button }, at) => button.setAttribute("aria-current", String(at === current)));
    this.rows[current]?.button.scrollIntoView({ block: "nearest" });
    const page = atlas.pages.at(current);
    byId("memory", HTMLElement).hidden = !page;
    byId("memory-rows", HTMLElement).replaceChildren(...(page ? memoryRows(page) : []));
  }

  /** @param {Sprite[]} matches */
  showMatches(matches) {
    const counts = atlas.pages.map(() => 0);
    if (matches.length < atlas.sprites.length) {
      for (const { page } of matches) if (page !== null) counts[page]++;
    }
    this.rows.forEach(({ found }, at) => (found.textContent = counts[at] ? `${counts[at]} found · ` : ""));
  }
}

/** A file's figures, in two halves that each stay on one line. @param {PageFile} file */
function fileSummary({ format, map, bytes, downloadBytes, gpuBytes: inMemory, psnr }) {
  const kind = map ? `${map}: ` : "";
  const size = downloadBytes < bytes ? `${byteSize(downloadBytes)} gzipped` : byteSize(bytes);
  const loss = psnr === null ? "" : `, ${psnr} dB`;
  return [element("span", "", `${kind}GPU ${byteSize(inMemory)} ·`), " ", element("span", "", `${format.toUpperCase()} ${size}${loss}`)];
}

/** The memory as it is built, each map's part of that, and what pages of the same size would take in other pixel formats. @param {Page} page */
function memoryRows(page) {
  /** @param {string} label @param {string} note @param {(pages: Page[]) => number} bytesOf */
  const row = (label, note, bytesOf) => {
    const texts = [label, byteSize(bytesOf([page])), byteSize(bytesOf(atlas.pages))];
    return Object.assign(element("tr", "", ...texts.map((text) => element("td", "", text))), { title: note });
  };
  const storage = storageOfAtlas();
  const rows = [row(storage, "As it is built, with maps and mip levels", (pages) => gpuBytes(pages))];
  rows[0].setAttribute("aria-current", "true");
  for (const kind of mapKinds()) rows.push(row(`of which ${kind}`, `The ${kind} map`, (pages) => mapBytes(pages, kind)));
  for (const [format] of page.uncompressed) {
    if (format !== storage) rows.push(row(`if ${format}`, `With the same layout. ${PIXEL_FORMATS[format].note}`, (pages) => gpuBytes(pages, format)));
  }
  return rows;
}

/** The GPU memory of one kind of map. @param {Page[]} pages @param {string} kind */
function mapBytes(pages, kind) {
  return pages.reduce((sum, { files }) => sum + (files.find(({ map }) => map === kind)?.gpuBytes ?? 0), 0);
}
