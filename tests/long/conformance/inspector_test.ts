import assert from "node:assert/strict";
import { AWKWARD } from "../../e2e/awkward_schemas.ts";
import { catalogOf } from "../../support/entries.ts";
import { denoCache, listen } from "../../support/product.ts";
import { scratch } from "../../support/scratch.ts";
import { lacksSuites, runSuite } from "./suites.ts";

const ignore = lacksSuites();

Deno.test(
  "the Inspector's strict mode finds no error in an awkward catalog",
  { ignore },
  async () => {
    using space = scratch(catalogOf(AWKWARD.map(({ entry }) => entry)));
    await using http = await listen(space, { flags: ["--trust-catalog"] });
    const { code, stdout, stderr } = await runSuite("inspector", [
      ...["--cli", http.url, "--transport", "http", "--method", "tools/list", "--strict"],
      ...["--header", `Authorization: Bearer ${http.token}`],
    ], {
      env: { ...space.env, DENO_DIR: denoCache(), MCP_INSPECTOR_SECRET_STORE: "memory" },
      cwd: space.home,
    });
    assert.equal(code, 0, stderr);
    const names = JSON.parse(stdout).tools.map(({ name }) => name);
    assert.ok(names.includes("add_tool") && names.includes("recursive"), String(names));
    assert.doesNotMatch(stderr, /tool "(\w+_tools?|view_source)"/);
  },
);
