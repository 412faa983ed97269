// The tabs above the canvas. Each shows a tool's panel, with the page, with the stage, or by itself.

import { hideDetails } from "../../export/preview/details.js";
import { arrowOf, byId, element } from "../../export/preview/dom.js";
import { onVersion } from "../../export/preview/paint.js";
import { remember, remembered } from "../../export/preview/panels.js";
import { onSelection, select } from "../../export/preview/selection.js";
import { button, say } from "./controls.js";
import { ExceptionsTool } from "./exceptions.js";
import { FilesView } from "./files.js";
import { HitAreaTool } from "./hit-area.js";
import { NineSliceTool } from "./nine-slice.js";
import { PivotTool } from "./pivot.js";
import { ProjectView } from "./project.js";
import { SavingsView } from "./savings.js";
import { Settings } from "./settings.js";
import { SliceTool } from "./slice.js";
import { SplitTool } from "./split.js";
import { Stage } from "./stage.js";
import { openSummary, store } from "./store.js";
import { Timeline } from "./timeline.js";

/** @import { Panels } from "../../export/preview/panels.js" */
/** @import { FolderDialog } from "./folders.js" */
/** @import { Tool } from "./stage.js" */

/** Says that the open atlas is gone, if it is. */
function noteOnAbsence() {
  const { open, project } = store;
  if (openSummary()) return "";
  if (!open) return "There is no atlas to show. The reason stands below.";
  return `${open.folder ?? open.table} is no atlas of this ${project?.target ? "target" : "project"} now. Choose one in the list.`;
}

/** Says why the pages of the open atlas are missing or old, if they are. */
function noteOnPages() {
  if (openSummary()?.status !== "failed") return store.built ? "" : "Packing…";
  return store.built ? "It has failed. These are its last pages." : "It has failed, and has no pages yet.";
}

export class Tools {
  stage = new Stage(byId("stage", HTMLCanvasElement));
  slice = new SliceTool(this.stage, () => this.refresh());
  timeline = new Timeline(this.stage, () => this.refresh());
  settings = new Settings();
  /** What the stage was last fitted to. */
  #fitted = "";

  /** @param {Panels} panels @param {FolderDialog} folders */
  constructor(panels, folders) {
    this.panels = panels;
    this.files = new FilesView(folders);
    /** @type {Tool[]} */
    this.all = [
      { label: "Atlas", key: "a", panel: element("div", ""), refresh: () => {} },
      new PivotTool(this.stage),
      new NineSliceTool(),
      new HitAreaTool(this.stage),
      this.slice,
      new SplitTool(),
      this.timeline,
      new ExceptionsTool(),
      this.settings,
      new SavingsView((sprites) => {
        this.choose(this.all[0]);
        select(sprites);
        if (sprites.length > 0) panels.reveal(sprites[0]);
      }),
      this.files,
      new ProjectView(),
    ];
    this.current = this.all[0];
    this.tabs = this.all.map((tool) => Object.assign(button(tool.label, () => this.choose(tool), `( ${tool.key.toUpperCase()} )`), { role: "tab" }));
    const tabList = byId("tabs", HTMLElement);
    tabList.append(...this.tabs);
    tabList.addEventListener("keydown", (event) => {
      const [across] = arrowOf(event) ?? [0];
      if (!across) return;
      const next = this.tabs.at((this.all.indexOf(this.current) + across) % this.tabs.length);
      next?.click();
      next?.focus();
    });
    onSelection(() => this.refresh(true));
    onVersion(() => {
      this.stage.forgetImages();
      this.timeline.strip.forget();
    });
    this.choose(this.all.find(({ label }) => label === remembered.get("tool")) ?? this.current);
  }

  /** What gets the keys that no control has a use for. */
  get keyTaker() {
    return this.current.isWide ? byId("inspector", HTMLElement) : this.panels.surface.canvas;
  }

  /** @param {Tool} tool */
  choose(tool) {
    const { panels, stage } = this;
    this.current = tool;
    stage.tool = tool;
    remember("tool", tool === this.all[0] ? "" : tool.label);
    this.tabs.forEach((tab, at) => Object.assign(tab, { ariaSelected: String(this.all[at] === tool), tabIndex: this.all[at] === tool ? 0 : -1 }));
    document.body.dataset.tool = tool.label;
    byId("inspector", HTMLElement).replaceChildren(tool.panel);
    panels.surface = tool.bounds ? stage : panels.viewer;
    for (const surface of [stage, panels.viewer]) surface.canvas.hidden = surface !== panels.surface;
    document.body.classList.toggle("on-stage", panels.surface === stage);
    // The stage has no menus for maps and lossy files.
    if (panels.surface === stage) panels.showExactColour();
    hideDetails();
    this.#fitted = "";
    this.refresh(true);
  }

  /** Makes the tools forget what they had open, when another atlas is opened. */
  reset() {
    for (const tool of this.all) tool.reset?.();
    this.stage.forgetImages();
  }

  /** @param {boolean} mayMove whether the stage may be fitted to something of another size */
  refresh(mayMove = false) {
    if (!store.project) return;
    const tool = this.current;
    const lack = noteOnAbsence() || (tool.lack?.() ?? "");
    say(byId("stage-note", HTMLElement), lack || (tool.bounds ? "" : noteOnPages()));
    tool.panel.hidden = Boolean(lack) && !tool.alwaysShows;
    document.body.classList.toggle("wide-panel", Boolean(tool.isWide) && !tool.panel.hidden);
    this.timeline.strip.element.hidden = tool !== this.timeline || Boolean(lack);
    if (!tool.panel.hidden) tool.refresh();
    const bounds = lack ? "" : String(tool.bounds?.());
    if (bounds !== this.#fitted && (mayMove || !this.#fitted || tool === this.timeline)) {
      this.#fitted = bounds;
      this.stage.fit();
    }
    this.panels.surface.repaint();
  }
}
