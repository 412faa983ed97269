// The first screen for a folder that has no config.

import { byId, element } from "../../export/preview/dom.js";
import { act, isSaving } from "./actions.js";
import { say } from "./controls.js";
import { store } from "./store.js";

/** @import { State } from "./protocol.js" */

const form = byId("start", HTMLFormElement);
const engines = byId("engines", HTMLElement);

/** @param {() => void} onStarted */
export function connectStart(onStarted) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!isSaving() && (await act({ kind: "start", engine: String(new FormData(form).get("engine")) }))) onStarted();
  });
}

/** @param {State} project */
export function showStart({ hasConfig, folder }) {
  form.hidden = hasConfig;
  document.body.classList.toggle("starting", !hasConfig);
  if (hasConfig) return;
  say(byId("start-folder", HTMLElement), folder);
  say(byId("start-fault", HTMLElement), store.refusal?.text ?? "");
  Object.assign(byId("make", HTMLButtonElement), { disabled: isSaving(), textContent: isSaving() ? "Reading the art…" : "Make atlases" });
  if (engines.querySelector("input")) return;
  for (const [value, label] of store.catalog.engines) {
    engines.append(element("label", "", Object.assign(element("input", ""), { type: "radio", name: "engine", value, required: true }), label));
  }
  engines.querySelector("input")?.focus();
}
