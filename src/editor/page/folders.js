// The dialog in which the user chooses the folders of a new atlas, or of one that exists.

import { byId, counted, element } from "../../export/preview/dom.js";
import { save, sight } from "./actions.js";
import { button, say, tick } from "./controls.js";
import { get } from "./server.js";
import { changeDetector, store, update } from "./store.js";

/** @import { Edit, Folder, Folders } from "./protocol.js" */

const part = (/** @type {string} */ id) => byId(id, HTMLElement);

/** @param {string} path */
const lastNameOf = (path) => path.split(/[/\\]/).findLast((name) => !["", ".", ".."].includes(name)) ?? "";

/** The folders that a table takes art from. @param {string} table */
const inputsOf = (table) => store.project?.atlases.find(({ id }) => id.table === table)?.inputs ?? [];

export class FolderDialog {
  #dialog = byId("folders", HTMLDialogElement);
  #name = byId("new-name", HTMLInputElement);
  #perFolder = byId("per-folder", HTMLInputElement);
  /** The table whose folders are chosen, or null for a new atlas. @type {string | null} */
  #table = null;
  /** @type {string[]} */
  #chosen = [];
  /** @type {Folders | undefined} */
  #listing;
  #seen = sight();
  #isNameTyped = false;
  #isSaving = false;
  #haveInputsChanged = changeDetector();

  constructor() {
    this.#name.addEventListener("input", () => (this.#isNameTyped = this.#name.value !== ""));
    part("add-atlas").addEventListener("click", () => this.open(null));
    part("new-art").addEventListener("click", () => this.open(null));
    part("folders-cancel").addEventListener("click", () => this.#dialog.close());
    part("folder-up").addEventListener("click", () => this.#browse(this.#listing?.parent ?? "."));
    this.#dialog.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#isSaving) this.#save();
    });
  }

  /** Offers an atlas for the folders that have none. It looks for them when the inputs change, and when `mayHaveMore`. */
  async showOffer(mayHaveMore = false) {
    const count = store.newFolders.length;
    say(part("new-art"), count > 0 ? `${count === 1 ? store.newFolders[0].name : counted(count, "folder")} could be ${count === 1 ? "an atlas" : "atlases"}` : "");
    const inputs = store.project?.atlases.flatMap((summary) => summary.inputs) ?? [];
    if (inputs.length === 0 || !(this.#haveInputsChanged(JSON.stringify(inputs)) || mayHaveMore)) return;
    update({ newFolders: await get("new-folders").catch(() => []) });
  }

  /** @param {string | null} table */
  async open(table) {
    this.#table = table;
    this.#seen = sight();
    this.#isNameTyped = false;
    this.#perFolder.checked = false;
    this.#setChosen(table === null ? [] : inputsOf(table));
    say(part("folders-title"), table === null ? "Add an atlas" : `The folders of ${table}`);
    say(part("folders-save"), table === null ? "Add the atlas" : "Save");
    say(part("folders-fault"), "");
    part("new-atlas").hidden = table !== null;
    const near = table === null ? (store.newFolders.at(0)?.path ?? inputsOf(store.open?.table ?? "").at(0)) : this.#chosen.at(0);
    await this.#browse(near?.replace(/\/?[^/]*$/, "") || ".");
    this.#dialog.showModal();
  }

  /** @param {string} path */
  async #browse(path) {
    // The slash keeps a browser from taking `..` as a step in the address.
    const list = (/** @type {string} */ folder) => get(`folders/${encodeURIComponent(`${folder}/`)}`);
    const hadFocus = part("folder-list").contains(document.activeElement);
    this.#listing = await list(path).catch(() => list(".")).catch(() => undefined);
    if (!this.#listing) return;
    const { path: here, parent, folders } = this.#listing;
    const self = this.#tick(here, here === "." ? "The project's folder itself" : `${here} itself`);
    say(part("folder-path"), here === "." ? (store.project?.folder ?? "") : here);
    byId("folder-up", HTMLButtonElement).disabled = parent === null;
    part("folder-list").replaceChildren(element("div", "folder", self), ...folders.map((folder) => this.#row(folder)));
    part("folder-list").scrollTop = 0;
    if (hadFocus) self.focus();
  }

  /** @param {Folder} folder */
  #row({ path, name, images, atlases }) {
    const users = atlases.length > 2 ? `${atlases.length} atlases` : atlases.join(" and ");
    const isNew = store.newFolders.some((other) => other.path === path);
    const use = isNew ? ", in no atlas yet" : users && `, in ${users}`;
    const facts = element("span", isNew ? "matches" : "faint", images > 0 ? `${counted(images, "image")}${use}` : "no images");
    const open = Object.assign(button("Open", () => this.#browse(path)), { ariaLabel: `Open ${name}` });
    return element("div", "folder", this.#tick(path, name), facts, open);
  }

  /** @param {string} path @param {string} text */
  #tick(path, text) {
    const toggle = (/** @type {boolean} */ on) => this.#setChosen([...this.#chosen.filter((other) => other !== path), ...(on ? [path] : [])]);
    const { box, label } = tick(text, toggle, this.#chosen.includes(path));
    box.value = path;
    return label;
  }

  /** @param {string[]} paths */
  #setChosen(paths) {
    this.#chosen = paths;
    const chip = (/** @type {string} */ path) => {
      const made = button(`${path} ×`, () => this.#setChosen(paths.filter((other) => other !== path)));
      return Object.assign(made, { ariaLabel: `Take out ${path}` });
    };
    part("chosen-folders").replaceChildren(...(paths.length > 0 ? paths.map(chip) : [element("span", "faint", "Tick the folders that hold its art.")]));
    for (const box of part("folder-list").querySelectorAll("input")) box.checked = paths.includes(box.value);
    if (!this.#isNameTyped) this.#name.value = lastNameOf(paths.at(0) ?? "");
  }

  async #save() {
    const table = this.#table;
    const folders = this.#chosen;
    /** @type {Edit} */
    const edit = table === null ? { kind: "addAtlas", name: this.#name.value.trim(), folders, perFolder: this.#perFolder.checked } : { kind: "setFolders", table, folders };
    this.#isSaving = true;
    const isSaved = await save(edit, this.#seen);
    this.#isSaving = false;
    if (isSaved) return this.#dialog.close();
    // The dialog shows the reason, which so goes away with it.
    say(part("folders-fault"), `Not saved: ${store.refusal?.text ?? "atlasmith has stopped"}`);
    update({ refusal: null });
    // The next try must not drop a folder that another program has added.
    if (table !== null && this.#seen.outsideChanges !== store.outsideChanges) this.#setChosen(inputsOf(table));
    this.#seen = sight();
  }
}
