import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { EXAMPLES } from "../../../examples/mod.ts";
import { serveRegistry } from "../../support/registry.ts";
import { npmRegistry } from "../../support/registry_npm.ts";
import { lacks, lacksLanguage } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect, YES } from "../../support/server.ts";

const entryOf = (name) => EXAMPLES.find((example) => example.name === name).entry;
const tested = new Set();

/** Runs `check` with a function that adds the example, after those it `needs`, to a new server. */
function example(name, { files, needs = [], ignore = false }, check) {
  tested.add(name);
  const entries = [...needs, name].map(entryOf);
  ignore ||= entries.some(({ language }) => lacksLanguage(language));
  Deno.test(`example ${name}`, { ignore }, async () => {
    using space = scratch(files);
    await using servers = new AsyncDisposableStack();
    await check(space, async ({ env, ...changes } = {}) => {
      const kiln = servers.use(await connect(space, { env, answer: YES }));
      for (const entry of entries) {
        const { state } = await kiln.add(entry.name === name ? { ...entry, ...changes } : entry);
        assert.equal(state, "ready");
      }
      return kiln;
    });
  });
}

function commit(space, { author, subject, file, date }) {
  space.write(file, subject);
  const env = { ...space.env, PATH: Deno.env.get("PATH"), GIT_COMMITTER_DATE: date ?? "" };
  const git = (...args) => execFileSync("git", args, { cwd: space.project, env, stdio: "pipe" });
  git("init");
  git("add", file);
  git("-c", `user.name=${author}`, "-c", "user.email=test@example.com", "commit", "-m", subject);
}

example("csv_summary", {
  files: {
    "data/sales.csv": '\ufeffcity,amount\r\n"Zürich, ZH",10\r\nOslo,2.5\r\nOslo,\r\nOslo,40\r\n',
    "data/export.csv": "Sales;\n\ncity; amount\nOslo;1\n;\nRome;n/a\nTotal;1\n",
    "data/units.csv": "part,mass\n,kg\nbolt,1\nnut,3\n",
    "private.csv": "a\n1\n",
  },
}, async (_space, start) => {
  const kiln = await start();
  assert.deepEqual(await kiln.result("csv_summary", { path: "data/sales.csv" }), {
    rows: 4,
    columns: [
      { name: "city", empty: 0, distinct: 2, commonest: [["Oslo", 3], ["Zürich, ZH", 1]] },
      { name: "amount", empty: 1, min: 2.5, max: 40, mean: 17.5, median: 10 },
    ],
  });
  const args = { path: "data/export.csv" };
  for (
    const [more, cause] of [
      [{ skip: 2 }, /Line 3 is one cell.*"delimiter"/],
      [{ delimiter: ";" }, /Line 3 has more cells.*"skip"/],
      [{ delimiter: ";", skip: 2 }, /Line 7 is a total/],
    ]
  ) assert.match(await kiln.error("csv_summary", { ...args, ...more }), cause);
  const { rows, columns: [, amount] } = await kiln.result("csv_summary", {
    ...args,
    delimiter: ";",
    skip: 2,
    skip_last: 1,
  });
  assert.deepEqual([rows, amount.name, amount.not_numbers], [2, "amount", ["n/a"]]);
  const units = { path: "data/units.csv" };
  assert.match(await kiln.error("csv_summary", units), /Line 2 has 'kg'.*"skip_first"/);
  const without = await kiln.result("csv_summary", { ...units, skip_first: 1 });
  assert.deepEqual([without.rows, without.columns[1].mean], [2, 2]);
  assert.equal((await kiln.result("csv_summary", { ...units, skip_first: 0 })).rows, 3);
  assert.match(await kiln.error("csv_summary", { path: "private.csv" }), /Permission/);
});

example("sqlite_query", { files: { "data/shop.db": "" } }, async (space, start) => {
  const shop = new DatabaseSync(join(space.project, "data/shop.db"));
  shop.exec("CREATE TABLE stock (item, count); INSERT INTO stock VALUES ('a',1),('b',5),('c',9)");
  shop.close();
  const kiln = await start();
  const database = "data/shop.db";
  const sql = "SELECT * FROM stock WHERE count > ? ORDER BY count";
  assert.deepEqual(
    await kiln.result("sqlite_query", { database, sql, parameters: [2], limit: 1 }),
    { columns: ["item", "count"], rows: [["b", 5]], more: true },
  );
  assert.match(await kiln.error("sqlite_query", { database, sql: "DROP TABLE stock" }), /readonly/);
});

// A folder of the real wheels: pip download --only-binary :all: -d FOLDER matplotlib
const WHEELS = Deno.env.get("TOOLKILN_TEST_WHEELS");

example("bar_chart", { ignore: !WHEELS && !Deno.env.get("CI") }, async (_space, start) => {
  assert.ok(WHEELS, "CI needs TOOLKILN_TEST_WHEELS.");
  const kiln = await start({ env: { PIP_NO_INDEX: "1", PIP_FIND_LINKS: WHEELS } });
  const values = { "$5 to $_": 3, Oslo: 8 };
  const { isError, content } = await kiln.call("bar_chart", { values, title: "Sales" });
  assert.ok(!isError, content[0].text);
  const { data, mimeType } = content.find((block) => block.type === "image");
  const png = Buffer.from(data, "base64");
  assert.equal(mimeType, "image/png");
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [700, 190]);
});

example("git_digest", { ignore: lacks("git") }, async (space, start) => {
  commit(space, { author: "one", subject: "Long ago", file: "old", date: "2020-01-01T00:00:00" });
  const kiln = await start();
  assert.equal(await kiln.result("git_digest"), "No commits in the last 7 days.");

  commit(space, { author: "one", subject: "Begin", file: "a.txt" });
  commit(space, { author: "two", subject: "Go on", file: "b é.txt" });
  commit(space, { author: "two", subject: "Finish", file: "b é.txt" });
  const digest = await kiln.result("git_digest", { days: 2 });
  assert.deepEqual(digest.replace(/^- [0-9a-f]{7,} /gm, "- ").split("\n\n"), [
    ...["## Latest commits", "- Finish\n- Go on\n- Begin"],
    ...["## Authors", "- two (2)\n- one (1)"],
    ...["## Files changed most often", "- b é.txt (2)\n- a.txt (1)"],
  ]);
});

example("github_issues", {}, async (_space, start) => {
  const issue = (number) => ({ number, title: "Bug", html_url: "u", labels: [{ name: "bug" }] });
  const pages = [
    Response.json([issue(3), { ...issue(2), pull_request: {} }], {
      headers: { link: '<more>; rel="next"' },
    }),
    Response.json([issue(1)]),
  ];
  await using api = serveRegistry(
    (path) => path === "/repos/an/example/issues" ? pages.shift() : undefined,
    { authorization: "Bearer a-test-token" },
  );
  const { source, permissions } = entryOf("github_issues");
  const kiln = await start({
    env: { GITHUB_TOKEN: "a-test-token" },
    source: source.replace(/(?<=const API = ")[^"]+/, api.url),
    permissions: { ...permissions, net: [new URL(api.url).host] },
  });
  assert.deepEqual(
    await kiln.result("github_issues", { repository: "an/example" }),
    [3, 1].map((number) => ({ number, title: "Bug", url: "u", labels: ["bug"] })),
  );
  assert.match(await kiln.error("github_issues", { repository: "an/other" }), /answered 404/);
});

example("search_docs", {
  files: {
    "docs/start.md": "# Installing\n\nRun the installer.\n",
    "docs/guide/keys.md": "# Keys\n\nAbout keys.\n\n## Rotation\n\nRotate them monthly.\n",
  },
}, async (_space, start) => {
  // The real package, as the server itself uses it.
  await import("minisearch");
  const code = Deno.readTextFileSync(new URL(import.meta.resolve("minisearch")));
  await using registry = npmRegistry([
    { name: "minisearch", version: "7.0.0", type: "module", files: { "index.js": code } },
  ]);
  const kiln = await start({ env: registry.env });
  assert.deepEqual(await kiln.result("search_docs", { query: "rotatoin" }), [
    { file: "docs/guide/keys.md", heading: "Rotation", excerpt: "Rotate them monthly." },
  ]);
});

const NOTES = { "src/app/a.js": "let a;\r\n// TODO: café\r\n// FIXME soon\r\n", "src/b": "\0TODO" };

example("find_todos", { files: NOTES }, async (_space, start) => {
  const kiln = await start();
  assert.deepEqual(await kiln.result("find_todos"), [
    { file: "src/app/a.js", line: 2, tag: "TODO", text: "café" },
    { file: "src/app/a.js", line: 3, tag: "FIXME", text: "soon" },
  ]);
  assert.deepEqual(await kiln.result("find_todos", { tags: ["HACK"] }), []);
});

example("weekly_report", {
  files: NOTES,
  needs: ["git_digest", "find_todos"],
  ignore: lacks("git"),
}, async (space, start) => {
  commit(space, { author: "one", subject: "Begin", file: "a.txt" });
  const kiln = await start();
  const { path, notes } = await kiln.result("weekly_report");
  assert.equal(notes, 2);
  assert.match(
    Deno.readTextFileSync(join(space.project, path)),
    /^# Report for [^]* Begin\n[^]*## Open notes\n\n- src\/app\/a\.js:2 TODO café\n/,
  );
});

Deno.test("every example is run here", () => {
  assert.deepEqual([...tested].sort(), EXAMPLES.map(({ name }) => name).sort());
});
