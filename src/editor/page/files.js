// Where the files of the open atlas are and how a game loads them, and the controls that rename, merge and remove it.

import { counted, element } from "../../export/preview/dom.js";
import { save, sight } from "./actions.js";
import { button, committing, hint, labelled, menu, offer, onceButton, row, say, section, show } from "./controls.js";
import { isSameAtlas } from "./ids.js";
import { atlasesOf } from "./layers.js";
import { changeDetector, openSummary, store, update } from "./store.js";

/** @import { FolderDialog } from "./folders.js" */
/** @import { AtlasSummary, State } from "./protocol.js" */

/** The open atlas. Read it only while the view shows. */
const summary = () => /** @type {AtlasSummary} */ (openSummary());

/** A path from the config's folder as the system spells it in full. @param {string} path @param {string} folder */
function absolute(path, folder) {
  if (/^([A-Za-z]:)?[/\\]/.test(path)) return path;
  const separator = folder.startsWith("/") ? "/" : "\\";
  const parts = folder.replace(/[/\\]$/, "").split(separator);
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join(separator);
}

/** @param {string} label @param {HTMLElement} source */
function copyButton(label, source) {
  return button(label, () => {
    getSelection()?.selectAllChildren(source);
    navigator.clipboard.writeText(source.textContent ?? "").then(() => update({ notice: "Copied." }), () => {});
  });
}

export class FilesView {
  label = "Files";
  key = "f";
  isWide = true;
  #notes = element("ul", "");
  #guesses = section("What atlasmith has guessed", this.#notes);
  #output = element("code", "path");
  #files = element("div", "row");
  #filesNote = hint("");
  #advice = element("p", "");
  #code = element("pre", "");
  #codeBox = element("div", "stack", this.#code, row(copyButton("Copy the lines", this.#code)));
  #inputs = element("div", "row");
  #inputsNote = hint("");
  #name = committing(element("input", ""), () => {
    const atlas = summary().id;
    const seen = sight();
    return (name) => save({ kind: "renameAtlas", atlas, name: name.trim() }, seen);
  });
  #sharedNote = hint("Its folder also holds work of yours, such as a kept layout. That stays behind under the old name.");
  #host = menu([], () => this.refresh());
  #merge = onceButton("Merge", () => save({ kind: "mergeAtlases", from: summary().id, into: JSON.parse(this.#host.value) }));
  #merging = row(labelled("Merge into", this.#host), this.#merge);
  #reset = onceButton("Reset its settings", () => save({ kind: "resetFolder", table: summary().id.table, folder: summary().id.folder ?? "" }));
  #remove = onceButton("Remove the atlas", () => save({ kind: "removeAtlas", atlas: summary().id }));
  #haveListsChanged = changeDetector();

  /** @param {FolderDialog} folders */
  constructor(folders) {
    this.panel = element(
      "div",
      "wide",
      section("Where its files are", row(this.#output, copyButton("Copy the path", this.#output)), this.#files, this.#filesNote),
      section("How the game loads it", this.#advice, this.#codeBox),
      section("Where its art comes from", row(this.#inputs, button("Choose folders…", () => folders.open(summary().id.table))), this.#inputsNote),
      section(
        "Rename, merge or remove it",
        element("div", "row", labelled("Name", this.#name), this.#merging),
        this.#sharedNote,
        row(this.#remove, this.#reset, hint("Your art is never deleted. Undo brings an atlas back with its settings.")),
      ),
      this.#guesses,
    );
  }

  reset() {
    this.#host.value = "";
  }

  lack() {
    return openSummary() ? "" : "Choose an atlas in the list.";
  }

  refresh() {
    const { folder, atlases, notes, layers } = /** @type {State} */ (store.project);
    const { id, name, output, inputs, build, status, hasSharedFiles } = summary();
    const codes = (/** @type {string[]} */ texts) => texts.map((text) => element("code", "", text));
    if (this.#haveListsChanged(JSON.stringify([build?.files, inputs, notes]))) {
      this.#files.replaceChildren(...codes(build?.files ?? []));
      this.#inputs.replaceChildren(...codes(inputs));
      this.#notes.replaceChildren(...notes.map((note) => element("li", "", note)));
    }
    this.#guesses.hidden = notes.length === 0;
    say(this.#output, absolute(output, folder));
    const failure = build ? "It has failed since, so these files are out of date." : "It has failed, so no files were written.";
    say(this.#filesNote, status === "failed" ? failure : "");
    say(this.#advice, build?.advice?.replaceAll("`", "") ?? (build ? "Choose an engine under Project to see the lines for it." : "This shows when it is packed."));
    say(this.#code, build?.code?.trimEnd() ?? "");
    this.#codeBox.hidden = !build?.code;

    const siblings = atlasesOf({ target: null, table: id.table, folder: null }).length - 1;
    const origin = id.folder === null ? "It holds the files outside of all subfolders." : `It is made of the subfolder ${id.folder}.`;
    say(this.#inputsNote, siblings > 0 || id.folder !== null ? `${origin} Each subfolder is an atlas, and there ${siblings === 1 ? "is" : "are"} ${counted(siblings, "other")}.` : "");
    show(this.#name, name);
    this.#sharedNote.hidden = !hasSharedFiles;
    const others = atlases.filter((other) => !isSameAtlas(other.id, id));
    offer(this.#host, [["", "Choose an atlas"], ...others.map((other) => [JSON.stringify(other.id), other.name])]);
    this.#merging.hidden = others.length === 0;
    this.#merge.disabled = this.#host.value === "";
    this.#reset.hidden = id.folder === null || !layers.some(({ layer, values }) => values.length > 0 && isSameAtlas({ table: layer.table ?? "", folder: layer.folder }, id));
  }
}
