// The requests to the program.

/** @import { Action, Answer } from "./protocol.js" */

/** The program has answered with a reason why not. Any other failure of a request means that the program is gone. */
export class Refusal extends Error {}

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

/** The JSON at a path. @param {string} path */
export async function get(path) {
  return (await request(path)).json();
}

/** @param {Action} action @returns {Promise<Answer>} */
export async function post(action) {
  const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(action) };
  return (await request("action", options)).json();
}

/** A file of art as the build sees it. @param {string} sheetId */
export async function sheetImage(sheetId) {
  return createImageBitmap(await (await request(`sheet/${sheetId}`)).blob());
}
