// Checks real files against the JSON Schemas, with a validator that shares no code with the packer.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { parse } from "smol-toml";
import { ATLASMITH, packFixture, packLit, packOddSizes, packShapes, pathOf, scratch } from "./fixture.mjs";

const ajv = new Ajv({ strict: true, allowUnionTypes: true });
const read = (path) => readFileSync(path, "utf8");
const [isAtlas, isConfig] = ["atlas", "atlasmith"].map((name) => ajv.compile(JSON.parse(read(pathOf(`../../docs/schemas/${name}.schema.json`)))));
const assertValid = (validate, value, label) => assert(validate(value), `${label}: ${ajv.errorsText(validate.errors)}`);

test("our JSON follows its schema, and a spoilt file does not", (t) => {
  const folders = [
    packFixture(t, "--format", "json", "--rotate").folder,
    packShapes(t, "--format", "json", "--pieces", "--mesh", "--hit-area", "outline", "--alpha", "premultiply").folder,
    packOddSizes(t, "--format", "json,bevy", "--scale", "0.5").folder,
    packLit(t, "--format", "json,bevy", "--filter", "nearest"),
  ];
  for (const folder of folders) {
    for (const name of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
      const text = read(join(folder, name));
      assertValid(isAtlas, JSON.parse(text), name);
      for (const spoilt of [text.replace('"srcW"', '"srcw"'), text.replace('"cropX": ', '"cropX": -1')]) assert(!isAtlas(JSON.parse(spoilt)), name);
    }
  }
});

test("every config in the manual, in the examples and from init follows its schema", (t) => {
  const docs = pathOf("../../docs");
  const pages = readdirSync(docs, { recursive: true }).filter((name) => name.endsWith(".md"));
  const blocks = pages.flatMap((page) => Array.from(read(join(docs, page)).matchAll(/```toml\n(.*?)```/gs), ([, text]) => text));
  const root = scratch(t);
  cpSync(pathOf("../../assets-example/hero"), join(root, "art"), { recursive: true });
  execFileSync(ATLASMITH, ["init", "--engine", "bevy", "--targets"], { cwd: root, stdio: "ignore" });
  const folders = [root, ...["assets-example", "examples/bevy-game", "fuzz/seeds"].map((folder) => pathOf(`../../${folder}`))];
  const configs = [...blocks.filter((text) => !text.startsWith("# Cargo.toml")), ...folders.map((folder) => read(join(folder, "atlasmith.toml")))];
  assert(configs.length > 30);
  for (const text of configs) assertValid(isConfig, parse(text), text);
});

test("the schema of the config finds wrong keys and values at every level", () => {
  for (const text of [
    "paddin = 2",
    "trim = 'yes'",
    "engine = 'bevvy'",
    "format = ['json', 'jsn']",
    "trim-threshold = 256",
    "[atlas.a]\nbudget = { memory = '4MB' }",
    "[atlas.a.folder.b]\ninput = 'art'",
    "[target.web.atlas.a]\nimage-format = 'bc8'",
    "[[rule]]\npivot = 'center'",
    "[[atlas.a.rule]]\nmatch = 'a'\npadding = 2",
    "[[animation]]\nname = 'a'\nframes = ['b']\ndirection = 'back'",
  ]) {
    assert(!isConfig(parse(text)), text);
  }
});
