import type { Plugin } from "vite";

export interface Options {
  /** The config file or its folder, from Vite's root. Without it, `atlasmith.toml` there or further up. */
  config?: string;
  /** The config's target to build, or one target for the dev server and another for `vite build`. */
  target?: string | { dev: string; build: string };
  /** A file such as `src/atlases.d.ts`, from Vite's root, that gets the types of the names of all sprites and animations. */
  types?: string;
  /** Flags for `atlasmith build`, which override the config, such as `["--format", "pixi"]`. */
  args?: string[];
}

/** Packs the atlases of a config, and lets the game import each as `virtual:atlasmith/NAME`. */
export default function atlasmith(options?: Options): Plugin;
