import { FS } from "./javascript_programs.ts";

export const LIBRARIES = [
  "chalk@5.6.2",
  "debug@4.4.3",
  "dotenv@16.6.1",
  "lodash@4.17.21",
  "yaml@2.8.1",
  "zod@4.1.12",
];

/** Programs that use `LIBRARIES`, the first three of which read their settings at import. */
export const libraryPrograms = {
  "debug, after DEBUG is set": {
    source: `export async function main({ scope }) {
      if (scope) process.env.DEBUG = scope;
      return (await import("debug")).default.enabled("app");
    }`,
    calls: [{ scope: "app" }, {}, { scope: "app" }],
  },
  "chalk, after a file of its own sets FORCE_COLOR": {
    source:
      `import "./colour.mjs"; import chalk from "chalk"; export const main = () => chalk.red("a");`,
    local: { "colour.mjs": `process.env.FORCE_COLOR = "1"; delete process.env.NO_COLOR;` },
  },
  "dotenv, with a file that changes": {
    source: `import "dotenv/config"; import debug from "debug"; ${FS}
      export function main({ next }) { fs.writeFileSync(".env", next); return debug.enabled("app"); }`,
    files: { ".env": "DEBUG=app" },
    calls: [{ next: "" }, { next: "DEBUG=app" }, { next: "" }, { next: "" }],
  },
  "dotenv, then a require": {
    source:
      `require("dotenv").config(); const debug = require("debug"); const main = () => debug.enabled("app");`,
    files: { ".env": "DEBUG=app" },
  },
  "a counter inside lodash":
    `import _ from "lodash"; export const main = () => [_.uniqueId(), _.chunk([1, 2, 3], 2)];`,
  "yaml":
    `import { parse, stringify } from "yaml"; export const main = () => stringify(parse("a: [1, {b: 2}]"));`,
  "a setting of zod": {
    source: `import { z } from "zod";
      export function main({ terse }) {
        if (terse) z.config({ customError: () => "no" });
        return z.object({ n: z.number() }).safeParse({}).error.issues[0].message;
      }`,
    calls: [{ terse: true }, {}, {}],
  },
};
