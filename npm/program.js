// Finds the program, which is in a package of its own for each system.
//
// The project installs those packages from their files. This package must not depend on them, since they are in no
// registry, and npm would take a stranger's package of the same name.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** The systems that `dist/build` makes a package for. */
const SYSTEMS = ["linux-x64", "win32-x64", "darwin-arm64"];

/** @returns {string} */
export function program() {
  const system = `${process.platform}-${process.arch}`;
  if (!SYSTEMS.includes(system)) throw new Error(`atlasmith has no npm package for ${system}; build the program with cargo install`);
  const { version } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  const fix = `get atlasmith-${system}-${version}.tgz, run \`npm install --save-optional\` with its path, and do not omit optional dependencies`;
  let found;
  try {
    found = require(`@atlasmith/${system}/package.json`).version;
  } catch {
    throw new Error(`atlasmith's program for ${system} is not installed; ${fix}`);
  }
  if (found !== version) throw new Error(`atlasmith is version ${version}, but its program for ${system} is ${found}; ${fix}`);
  return require.resolve(`@atlasmith/${system}/atlasmith${process.platform === "win32" ? ".exe" : ""}`);
}
