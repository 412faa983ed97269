// The Vite plugin. atlasmith hashes the names itself, so that the data files agree with them, and Vite keeps them.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { extname, join, posix, resolve } from "node:path";
import { mainFile, readAtlases } from "./atlases.js";
import { exportsOfNames, writeTypes } from "./names.js";
import { Packer } from "./packer.js";

const MODULE = "virtual:atlasmith/";
const ROUTE = "@atlasmith/";
/** @type {Record<string, string>} */
const TYPES = { ".css": "text/css", ".jpg": "image/jpeg", ".json": "application/json", ".png": "image/png", ".webp": "image/webp", ".xml": "text/xml" };

/** An `@` stays, since PixiJS reads the scale from it. @param {string} name */
const asUrl = (name) => name.replace(/[^@/]+/g, encodeURIComponent);

/**
 * @param {import("./vite.d.ts").Options} options
 * @returns {import("vite").Plugin}
 */
export default function atlasmith({ config, target, types, args = [] } = {}) {
  /** @type {import("vite").ResolvedConfig} */
  let vite;
  /** @type {Packer | undefined} */
  let packer;
  let folder = "";

  /** @param {boolean} watch */
  function start(watch) {
    const own = ["--output", folder, "--file-name", "{name}{page}{scale}.{hash}", "--add-format", "typescript", ...(watch ? ["--watch"] : [])];
    const chosen = typeof target === "object" ? target[vite.command === "build" ? "build" : "dev"] : target;
    if (chosen !== undefined) own.push(`--target=${chosen}`);
    if (packer) return packer;
    const warn = (/** @type {string} */ warning) => vite.logger.warn(`atlasmith: ${warning}`);
    packer = new Packer([...args, ...own, ...(config ? ["--", config] : [])], vite.root, warn);
    return packer.prependListener("report", updateTypes.bind(null, packer));
  }

  /** @param {Packer} own has just reported */
  function updateTypes(own) {
    if (types === undefined || own.fault) return;
    try {
      writeTypes(resolve(vite.root, types), folder, [...readAtlases(folder).keys()], MODULE);
    } catch (fault) {
      own.fault = String(fault);
    }
  }

  function stop() {
    packer?.stop();
    packer = undefined;
  }

  return {
    name: "atlasmith",

    configResolved(resolved) {
      vite = resolved;
      // A build may run beside the dev server, with other flags.
      folder = join(vite.cacheDir, `atlasmith-${vite.command}`);
    },

    configureServer(server) {
      // On a restart, Vite sets the new server up before it closes the old one.
      stop();
      const own = start(true);
      const close = server.close;
      server.close = () => (own.stop(), close());
      let hadFault = false;
      const showFault = () => own.fault && server.ws.send({ type: "error", err: { message: own.fault, stack: "", plugin: "atlasmith" } });
      server.ws.on("connection", showFault);
      own.on("report", (hasChanged) => {
        const { moduleGraph } = server;
        for (const [id, module] of moduleGraph.idToModuleMap) if (id.startsWith(`\0${MODULE}`)) moduleGraph.invalidateModule(module);
        if (own.fault) vite.logger.error(`atlasmith: ${own.fault}`);
        else if (hasChanged || hadFault) server.ws.send({ type: "full-reload" });
        showFault();
        hadFault = Boolean(own.fault);
      });
      server.middlewares.use((request, response, next) => {
        const path = request.url?.split("?")[0] ?? "";
        if (!path.startsWith(vite.base + ROUTE)) return next();
        const wanted = decodeURIComponent(path.slice((vite.base + ROUTE).length));
        const isListed = [...readAtlases(folder).values()].some((atlas) => Object.values(atlas).includes(wanted));
        if (!isListed || !existsSync(join(folder, wanted))) return void response.writeHead(404).end();
        response.writeHead(200, { "content-type": TYPES[extname(wanted)] ?? "application/octet-stream" });
        response.end(readFileSync(join(folder, wanted)));
      });
    },

    async buildStart() {
      if (vite.command !== "build") return;
      const [isNew, own] = [!packer, start(this.meta.watchMode)];
      await own.ready;
      if (this.meta.watchMode) {
        // Vite can only watch files, so each report touches one.
        const news = `${folder}-news`;
        const touch = () => writeFileSync(news, `${Date.now()}`);
        if (isNew) {
          mkdirSync(vite.cacheDir, { recursive: true });
          touch();
          own.on("report", touch);
        }
        this.addWatchFile(news);
      }
      if (own.fault) this.error(own.fault);
    },

    resolveId: (id) => (id.startsWith(MODULE) ? `\0${id}` : null),

    async load(id) {
      if (!id.startsWith(`\0${MODULE}`)) return null;
      await packer?.ready;
      const [name, atlases] = [id.slice(MODULE.length + 1).normalize(), readAtlases(folder)];
      const atlas = atlases.get(name);
      if (packer?.fault) this.error(packer.fault);
      if (!atlas) return this.error(`there is no atlas "${name}"; the config has ${[...atlases.keys()].join(", ")}`);
      const main = mainFile(atlas) ?? this.error(`the atlas "${name}" has no format for the web; add one, such as pixi, to its config`);

      let place = JSON.stringify((vite.server.origin ?? "") + vite.base + ROUTE);
      if (vite.command === "build") {
        const emit = (/** @type {string} */ file) =>
          this.emitFile({ type: "asset", fileName: posix.join(vite.build.assetsDir, file), source: readFileSync(join(folder, file)) });
        const [first] = Object.values(atlas).map(emit);
        place = `import.meta.ROLLUP_FILE_URL_${first}.replace(/[^/]*$/, "")`;
      }
      const urls = Object.entries(atlas).map(([plain, hashed]) => `${JSON.stringify(plain)}: folder + ${JSON.stringify(asUrl(hashed))}`);
      return `${exportsOfNames(folder, name)}export const folder = ${place};\nexport const files = { ${urls.join(", ")} };\nexport default files[${JSON.stringify(main)}];\n`;
    },

    closeBundle() {
      if (!this.meta.watchMode) stop();
    },
    closeWatcher: stop,
  };
}
