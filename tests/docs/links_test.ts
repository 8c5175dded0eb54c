import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { inCheckout } from "../../scripts/checkout.ts";
import { PAGES } from "./pages.ts";

const pageAt = (path) => PAGES.find((page) => page.path === path);
const isMissing = (path) => !existsSync(inCheckout(path));

function linksOf({ path, prose }) {
  return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => (
    { from: path, to: file ? posix.join(posix.dirname(path), file) : path, anchor }
  ));
}

/** As GitHub makes them from headings. */
function anchorsOf({ prose }) {
  return [...prose.matchAll(/^#+ (.*)/gm)]
    .map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

Deno.test("every link leads to a file and a heading that exist", () => {
  const broken = PAGES.flatMap(linksOf).filter(({ to, anchor }) =>
    isMissing(to) || (anchor && !anchorsOf(pageAt(to)).includes(anchor))
  );
  assert.deepEqual(broken, []);
});

Deno.test("every path of the repository that a page names exists", () => {
  const paths = PAGES.flatMap(({ prose }) =>
    prose.match(/(?<=`)(lib|runners|tests|scripts|\.ci|\.github)\/[a-z0-9_./]+(?=`)/g) ?? []
  );
  assert.ok(paths.length > 0);
  assert.deepEqual(paths.filter(isMissing), []);
});

Deno.test("the README links to every page", () => {
  const linked = ["README.md", ...linksOf(pageAt("README.md")).map(({ to }) => to)];
  assert.deepEqual(PAGES.map(({ path }) => path).filter((path) => !linked.includes(path)), []);
});

Deno.test("every dependency has its reason in the architecture page", () => {
  const { imports } = JSON.parse(Deno.readTextFileSync(inCheckout("deno.json")));
  const tables = pageAt("docs/architecture.md").prose.split("## Dependencies")[1];
  const listed = tables.match(/^\| `[^|]+/gm).join().match(/[@\w./-]+/g);
  assert.deepEqual(listed.sort(), Object.keys(imports).sort());
});
