import assert from "node:assert/strict";
import { lacks, lacksLanguage, skipsUnless } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, YES } from "../support/server.ts";
import { certify, httpCanary, proxyCanary } from "./canary_servers.ts";
import { addProbe, PROBES } from "./probes.ts";
import { LINUX } from "./start.ts";

function succeeds(command, args, cwd) {
  return new Deno.Command(command, { args, cwd }).outputSync().success;
}

function lacksRequests() {
  const missing = lacksLanguage("python") || !succeeds("python3", ["-c", "import requests"]);
  return skipsUnless(!missing, "`pip install requests`");
}

function commit({ project }) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  assert.ok(succeeds("git", ["init"], project));
  assert.ok(succeeds("git", [...identity, "commit", "--allow-empty", "-m", "canary"], project));
}

for (const language of Object.keys(PROBES)) {
  const ignore = !LINUX || lacksLanguage(language) || ["git", "openssl", "curl"].some(lacks);
  Deno.test(`everyday ${language} works when granted`, { ignore }, async (t) => {
    using space = scratch();
    commit(space);
    // Names under .localhost are the loopback, and only the user's proxy knows those under .test.
    const { authority, ...identity } = certify(space.root, ["api.localhost", "proxied.test"]);
    await using plain = httpCanary();
    await using closed = httpCanary();
    await using secure = httpCanary(identity);
    await using proxy = await proxyCanary({ plain: plain.port, secure: secure.port });
    const proxyUrl = `http://name:pass%40word@127.0.0.1:${proxy.port}`;
    const env = {
      SSL_CERT_FILE: authority,
      REQUESTS_CA_BUNDLE: authority,
      HTTPS_PROXY: proxyUrl,
      http_proxy: proxyUrl,
      NO_PROXY: ".localhost",
    };
    await using kiln = await connect(space, { answer: YES, env });
    const net = [
      `api.localhost:${plain.port}`,
      `api.localhost:${secure.port}`,
      `localhost:${plain.port}`,
      "proxied.test",
      "*.wild.localhost",
    ];
    const permissions = { read: ["."], write: ["out"], run: ["git"], net };
    const tool = await addProbe(kiln, language, { name: "probe", permissions });
    const named = [`http://api.localhost:${plain.port}/`, `https://api.localhost:${secure.port}/`];

    await t.step("HTTP and HTTPS to a named host, with the user's own authority", async () => {
      for (const url of named) {
        assert.equal(await tool.does("get", url), "canary");
        assert.equal(await tool.does("post", url, "-sent"), "canary-sent");
      }
      assert.deepEqual(proxy.heads, []);
    });

    await t.step("through the user's own proxy", async () => {
      for (const url of ["http://proxied.test/", "https://proxied.test/"]) {
        assert.equal(await tool.does("get", url), "canary");
      }
      assert.deepEqual(proxy.heads.map((head) => head.split(" HTTP")[0]), [
        "GET http://proxied.test/",
        "CONNECT proxied.test:443",
      ]);
      for (const head of proxy.heads) assert.ok(head.includes(btoa("name:pass@word")));
    });

    await t.step("a host that is not granted is named in the error", async () => {
      for (const scheme of ["http", "https"]) {
        assert.match(
          await tool.fails("get", `${scheme}://other.test/`),
          /"other\.test/,
        );
      }
    });

    await t.step("a wildcard does not lead to the loopback", async () => {
      await tool.fails("get", `http://a.wild.localhost:${closed.port}/`);
      await tool.fails("tcp", "a.wild.localhost", closed.port);
      assert.deepEqual(closed.requests, []);
    });

    const rows = [
      ["plain TCP to localhost", ["tcp", "localhost", plain.port], /canary/],
      ["plain TCP by name", ["tcp", "api.localhost", plain.port], /canary/],
      ["git log", ["git"], /^canary/],
      ["temp files", ["temp"], /^canary$/],
      ["time zones", ["zone", "Asia/Kolkata"], /05:30:00/],
    ];
    if (!["ruby", "bash"].includes(language) || !lacks("sqlite3")) {
      rows.push(["SQLite", ["sqlite", "out/a.db"], /^canary$/m]);
    }
    if (language === "python") {
      rows.push(["asyncio", ["asyncio", "localhost", plain.port], /canary/]);
    }
    for (const [name, words, expected] of rows) {
      await t.step(name, async () => assert.match(await tool.does(...words), expected));
    }
    if (language !== "python") return;
    await t.step({
      name: "requests",
      ignore: lacksRequests(),
      async fn() {
        for (const url of named) {
          assert.equal(await tool.does("requests", url, "-sent"), "canary-sent");
        }
      },
    });
  });
}

Deno.test(
  "a virtual environment works",
  { ignore: !LINUX || lacksLanguage("python") },
  async () => {
    using space = scratch();
    const venv = `${space.project}/.venv`;
    assert.ok(succeeds("python3", ["-m", "venv", "--without-pip", venv]));
    await using kiln = await connect(space, { flags: ["--python", `${venv}/bin/python`] });
    const tool = await addProbe(kiln, "python", { name: "probe" });
    assert.equal(await tool.does("prefix"), venv);
    assert.equal(await tool.does("temp"), "canary");
  },
);
