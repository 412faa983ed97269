// Talks to the program: follows its state, and sends the changes that it writes to the config file.

/** @import { State } from "./project.js" */

/** @typedef {null | boolean | number | string | unknown[] | Record<string, unknown>} Value what a key of the file gets; null removes it */
/** @typedef {{ table: string, atlas: string }} Place */
/**
 * @typedef {{ kind: "undo" | "redo" | "quit" } | { kind: "start", engine: string }
 *   | { kind: "option", table: string | null, subfolder: string | null, key: string, value: Value }
 *   | { kind: "slice", sheet: string, value: Value }
 *   | Place & { kind: "rule", sprites: string[], key: string, value: Value }
 *   | Place & { kind: "animation", name: string, keys: Record<string, Value> }
 *   | Place & { kind: "remove-animation", name: string }} Change
 */

const RETRY_MS = 1000;

export const link = {
  /** @type {State | undefined} */
  state: undefined,
  /** How many changes have not been answered yet. */
  pending: 0,
  /** Why the last change was not saved. */
  refusal: "",
  hasSaved: false,
  isStopped: false,
};

let onNews = () => {};
let lastChange = Promise.resolve("");

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

export class Refusal extends Error {}

/** @param {State} state */
function take(state) {
  if (state.revision >= (link.state?.revision ?? 0)) link.state = state;
}

/** Calls `listener` whenever anything in `link` has changed. @param {() => void} listener */
export async function follow(listener) {
  onNews = listener;
  for (;;) {
    try {
      take(await (await request(link.state && !link.isStopped ? `state/${link.state.revision}` : "state")).json());
      link.isStopped = false;
    } catch {
      link.isStopped = true;
    }
    onNews();
    if (link.isStopped) await new Promise((done) => setTimeout(done, RETRY_MS));
  }
}

/**
 * Sends a change, after all earlier ones have been answered. Gives the reason if it was not saved, and else "".
 * @param {Change} change @param {string | undefined} seen the hash of the config's text that the change builds on
 */
export function send(change, seen = link.state?.base) {
  const follows = link.pending++ > 0;
  lastChange = lastChange.then(async (before) => {
    link.refusal = follows && before ? before : await post({ ...change, base: follows ? lastBase : seen });
    link.pending--;
    link.hasSaved = !link.refusal;
    onNews();
    return link.refusal;
  });
  onNews();
  return lastChange;
}

/** The hash of the config's text after the page's last change. @type {string | undefined} */
let lastBase;

/** @param {object} body */
async function post(body) {
  try {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    /** @type {State} */
    const state = await (await request("change", options)).json();
    lastBase = state.base;
    take(state);
    return "";
  } catch (fault) {
    if (fault instanceof Refusal) return fault.message;
    link.isStopped = true;
    return "atlasmith has stopped";
  }
}

/** Whether the config's text with this hash is the one that the page last saved. @param {string | undefined} base */
export function isOwn(base) {
  return base === lastBase;
}
