// Building the page's elements. Text only ever becomes a text node, never markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** The parts of a name that stay on one line if they can: each folder, and the rest. @param {string} name */
export function partsOfName(name) {
  return name.split(/(?<=\/)/);
}

/** A whole name, on as many lines as it needs. @param {string} name */
export function nameLabel(name) {
  return element("div", "name", ...partsOfName(name).map((part) => element("bdi", "", part)));
}

/** @param {number} share from 0 to 1 */
export function bar(share) {
  const made = element("div", "bar");
  made.style.setProperty("--share", percent(share));
  return made;
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
  return `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`;
}

/** In the units of the command's summary. @param {number} bytes */
export function byteSize(bytes) {
  if (bytes < 1e3) return `${bytes} bytes`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {unknown[]} shown @param {unknown[]} all */
export function shownOf(shown, all) {
  const total = all.length.toLocaleString("en");
  return shown.length === all.length ? total : `${shown.length.toLocaleString("en")} of ${total}`;
}

/** Whether a key goes to a control that has its own use for letters and arrows. @param {KeyboardEvent} event */
export function isTyping({ target }) {
  return target instanceof HTMLElement && target.matches("textarea, select, input:not([type=checkbox])");
}

/** The step of an arrow key, across and down. @param {KeyboardEvent} event @returns {[number, number] | undefined} */
export function arrowOf({ key }) {
  if (!key.startsWith("Arrow")) return undefined;
  return [Number(key === "ArrowRight") - Number(key === "ArrowLeft"), Number(key === "ArrowDown") - Number(key === "ArrowUp")];
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
