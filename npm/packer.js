// One run of `atlasmith build`, which under `--watch` goes on reporting.

import { spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { program } from "./program.js";

/**
 * @typedef {object} Report
 * @property {{ status: string }[]} atlases
 * @property {{ name: string | null }[]} targets
 * @property {string[]} removed
 * @property {string[]} warnings
 * @property {{ atlas?: string, message: string }[]} errors
 */

/** It emits `report` after each run, with whether any file changed. */
export class Packer extends EventEmitter {
  /** What is wrong with the art or the config now, or nothing. */
  fault = "";
  #isStopped = false;
  #child;

  /**
   * @param {string[]} args
   * @param {string} cwd
   * @param {(warning: string) => void} warn
   */
  constructor(args, cwd, warn) {
    super();
    /** @type {Promise<void>} The first run is over. */
    this.ready = new Promise((resolve) => this.once("report", () => resolve()));
    this.#child = spawn(program(), ["build", "--json", "--quiet", ...args], { cwd, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
    let [said, hasReported] = ["", false];
    this.#child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
    createInterface(this.#child.stdout).on("line", (line) => {
      /** @type {Report} */
      const { atlases, targets, removed, warnings, errors } = JSON.parse(line);
      [said, hasReported] = ["", true];
      warnings.forEach((warning) => warn(warning));
      this.fault = errors.map(({ atlas, message }) => (atlas ? `${atlas}: ${message}` : message)).join("\n");
      const names = targets.flatMap(({ name }) => name ?? []);
      if (names.length > 0 && args.filter((word) => /^--target(=|$)/.test(word)).length !== 1) {
        this.fault = `the config has targets; set the plugin's option \`target\` to one of ${names.join(", ")}`;
      }
      this.emit("report", removed.length > 0 || atlases.some(({ status }) => status === "written"));
    });
    this.#child.on("error", (error) => (said = error.message));
    this.#child.on("close", () => {
      if (this.#isStopped || (hasReported && !args.includes("--watch"))) return;
      const restart = args.includes("--watch") ? "\natlasmith has stopped; restart Vite" : "";
      this.fault = (said.trim() || this.fault || "atlasmith ended without a report") + restart;
      this.emit("report", false);
    });
    process.once("exit", this.stop).prependOnceListener("SIGTERM", this.#terminate);
  }

  /** A signal ends Node without an `exit` event, unless something listens to it. */
  #terminate = () => {
    this.stop();
    if (process.listenerCount("SIGTERM") === 0) process.kill(process.pid, "SIGTERM");
  };

  stop = () => {
    this.#isStopped = true;
    process.off("exit", this.stop).off("SIGTERM", this.#terminate);
    this.#child.kill();
  };
}
