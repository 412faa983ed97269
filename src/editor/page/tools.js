// The tabs above the canvas. Each shows a tool's panel, and either the page or the stage.

import { atlas } from "../../export/preview/atlas.js";
import { hideDetails } from "../../export/preview/details.js";
import { arrowOf, byId, element, isTyping } from "../../export/preview/dom.js";
import { remember, remembered } from "../../export/preview/panels.js";
import { onSelection } from "../../export/preview/selection.js";
import { button } from "./controls.js";
import { HitAreaTool } from "./hit-area.js";
import { link } from "./link.js";
import { NineSliceTool } from "./nine-slice.js";
import { PivotTool } from "./pivot.js";
import { Settings } from "./settings.js";
import { SliceTool } from "./slice.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/** @import { Panels } from "../../export/preview/panels.js" */
/** @import { Tool } from "./stage.js" */

export class Tools {
  stage = new Stage(byId("stage", HTMLCanvasElement));
  slice = new SliceTool(this.stage, () => this.refresh());
  timeline = new Timeline(this.stage, () => this.refresh());
  settings = new Settings();
  /** @type {Tool[]} */
  #all = [
    { label: "Atlas", key: "a", panel: element("div", ""), refresh: () => {} },
    new PivotTool(this.stage),
    new NineSliceTool(),
    new HitAreaTool(this.stage),
    this.slice,
    this.timeline,
    this.settings,
  ];
  #tabs = this.#all.map((tool) => Object.assign(button(tool.label, () => this.choose(tool), `( ${tool.key.toUpperCase()} )`), { role: "tab" }));
  #tool = this.#all[0];
  /** What the stage was last fitted to. */
  #fitted = "";

  /** @param {Panels} panels */
  constructor(panels) {
    this.panels = panels;
    const tabs = byId("tabs", HTMLElement);
    tabs.append(...this.#tabs);
    tabs.addEventListener("keydown", (event) => {
      const [across] = arrowOf(event) ?? [0];
      const next = this.#tabs.at((this.#all.indexOf(this.#tool) + across) % this.#tabs.length);
      if (!across) return;
      next?.click();
      next?.focus();
    });
    addEventListener("keydown", (event) => {
      const tool = this.#all.find(({ key }) => key === event.key);
      if (event.key === "Escape" && isTyping(event)) this.panels.surface.canvas.focus();
      if (!tool || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || link.state?.engines) return;
      this.choose(tool);
      this.panels.surface.canvas.focus();
    });
    onSelection(() => this.refresh(true));
    this.choose(this.#all.find(({ label }) => label === remembered.get("tool")) ?? this.#tool);
  }

  /** @param {Tool} tool */
  choose(tool) {
    const { panels, stage } = this;
    this.#tool = stage.tool = tool;
    remember("tool", tool === this.#all[0] ? "" : tool.label);
    this.#tabs.forEach((tab, at) => Object.assign(tab, { ariaSelected: String(this.#all[at] === tool), tabIndex: this.#all[at] === tool ? 0 : -1 }));
    document.body.dataset.tool = tool.label;
    byId("inspector", HTMLElement).replaceChildren(tool.panel);
    panels.surface = tool.bounds ? stage : panels.viewer;
    for (const surface of [stage, panels.viewer]) surface.canvas.hidden = surface !== panels.surface;
    hideDetails();
    this.#fitted = "";
    this.refresh(true);
  }

  /** @param {boolean} mayMove whether the stage may be fitted to something of another size */
  refresh(mayMove = false) {
    const tool = this.#tool;
    const nothing = link.state?.isBuilt ? "There is no atlas yet. The reason stands below." : "Packing…";
    const lack = tool.lack?.() ?? (atlas.pages.length === 0 ? nothing : "");
    Object.assign(byId("stage-note", HTMLElement), { textContent: lack, hidden: !lack });
    tool.panel.hidden = Boolean(lack) && tool !== this.timeline && tool !== this.settings;
    this.timeline.strip.hidden = tool !== this.timeline || Boolean(lack);
    if (!tool.panel.hidden) tool.refresh();
    const bounds = lack ? "" : String(tool.bounds?.());
    if (bounds !== this.#fitted && (mayMove || !this.#fitted || tool === this.timeline)) {
      this.#fitted = bounds;
      this.stage.fit();
    }
    this.panels.surface.repaint();
  }
}
