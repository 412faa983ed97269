// The first screen for a folder that has no config.

import { byId, element } from "../../export/preview/dom.js";
import { link, send } from "./link.js";

/** @import { State } from "./project.js" */

const form = byId("start", HTMLFormElement);
const engines = byId("engines", HTMLElement);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (link.pending > 0) return;
  const refusal = await send({ kind: "start", engine: String(new FormData(form).get("engine")) });
  Object.assign(byId("start-fault", HTMLElement), { textContent: refusal, hidden: !refusal });
});

/** @param {State} state */
export function showStart(state) {
  form.hidden = !state.engines;
  document.body.classList.toggle("starting", !form.hidden);
  byId("start-folder", HTMLElement).textContent = state.folder;
  if (!state.engines || engines.querySelector("input")) return;
  for (const [value, label] of state.engines) {
    engines.append(element("label", "", Object.assign(element("input", ""), { type: "radio", name: "engine", value, required: true }), label));
  }
  engines.querySelector("input")?.focus();
}
