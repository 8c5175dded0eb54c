import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { catalogOf } from "../../support/entries.ts";
import { nginx } from "../../support/nginx.ts";
import { lacks } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect, listen } from "../../support/server.ts";
import { FIXTURES } from "./fixtures.ts";
import { lacksSuites, runSuite } from "./suites.ts";

const ignore = lacks("nginx") || lacksSuites();
const EXPECTED = fileURLToPath(new URL("expected_failures.yml", import.meta.url));

for (const version of ["2025-11-25", "2026-07-28"]) {
  Deno.test(`the official conformance suite passes for ${version}`, { ignore }, async () => {
    using space = scratch({ ...catalogOf(FIXTURES), "data/note.txt": "" });
    await using http = await listen(space, {
      flags: ["--trust-catalog", "--allow-unsandboxed", "--exact-schemas"],
    });
    // The suite cannot send a token, so a proxy adds it and changes nothing else.
    await using proxy = await nginx(space, (port) =>
      `server {
      listen 127.0.0.1:${port};
      location / {
        proxy_pass ${new URL(http.url).origin};
        proxy_http_version 1.1;
        proxy_set_header Host $http_host;
        proxy_set_header Authorization "Bearer ${http.token}";
      }
    }`);
    const args = [
      ...["server", "--url", proxy.url, "--suite", "all", "--spec-version", version],
      ...["--expected-failures", EXPECTED],
    ];
    await using kiln = await connect(space, { client: "2.x", http });
    // The resources that the suite reads are those that this tool embeds.
    await kiln.call("publish", { id: 123 });
    const { code, stdout, stderr } = await runSuite("conformance", args, { cwd: space.home });
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /tools-call-with-progress: [1-9]\d* passed, 0 failed/);
  });
}
