export const PACKAGES = [{
  name: "bundling with esbuild, which starts a program of its own",
  files: { "src/a.ts": "export const a: number = 1 + 1;\n" },
  tool: {
    language: "javascript",
    source: `import { build } from "esbuild";
      export async function main() {
        const built = await build({ entryPoints: ["src/a.ts"], minify: true, write: false });
        return built.outputFiles[0].text;
      }`,
    permissions: { read: ["."] },
    dependencies: ["esbuild"],
  },
  expect: /export const a=2/,
}, {
  name: "a thumbnail with sharp",
  files: { "in.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="48"/>' },
  tool: {
    language: "javascript",
    source: `import sharp from "sharp";
      export const main = () => sharp("in.svg").resize(16).toFile("thumbs/small.png");`,
    permissions: { read: ["in.svg"], write: ["thumbs"] },
    dependencies: ["sharp"],
  },
  prepare: "mkdir thumbs",
  expect: /"format":"png","width":16,"height":12/,
  leaves: { "thumbs/small.png": /PNG/ },
}, {
  name: "a database with better-sqlite3",
  prepare: "mkdir data",
  tool: {
    language: "typescript",
    source: `import Database from "better-sqlite3";
      export function main() {
        const db = new Database("data/shop.db");
        db.pragma("journal_mode = WAL");
        db.exec("create table orders (total); insert into orders values (3), (4)");
        return db.prepare("select sum(total) as sum from orders").get();
      }`,
    permissions: { write: ["data"] },
    dependencies: ["better-sqlite3"],
  },
  expect: /"sum":7/,
}, {
  name: "hashing with bcrypt, whose install script picks an add-on",
  tool: {
    language: "javascript",
    source: `import bcrypt from "bcrypt";
      export const main = async () => bcrypt.compare("word", await bcrypt.hash("word", 4));`,
    dependencies: ["bcrypt"],
  },
  expect: /^true$/,
}, {
  name: "docopt, which has no wheel",
  needs: ["python3"],
  tool: {
    language: "python",
    source: 'import docopt\ndef main():\n    return docopt.docopt("Usage: greet <name>", ["Ada"])',
    dependencies: ["docopt"],
  },
  expect: /"<name>":"Ada"/,
}, {
  name: "a library in the project's node_modules",
  files: {
    "node_modules/shout/package.json": '{"main": "shout.js"}',
    "node_modules/shout/shout.js": "module.exports = (text) => text.toUpperCase();",
  },
  tool: {
    language: "typescript",
    source: 'import shout from "shout"; export const main = () => shout("hello");',
    permissions: { read: ["."] },
  },
  expect: /HELLO/,
}];
