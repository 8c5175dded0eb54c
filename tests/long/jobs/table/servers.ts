import { shell } from "../run_job.ts";

const CHROMIUM_FLAGS = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
  ...["--disable-component-update", "--disable-sync"],
];

/** A PostgreSQL server with no TCP port. It refuses to run as root. */
async function startPostgres({ root }) {
  const folder = `${root}/postgres`;
  const asUser = Deno.uid() === 0 ? "setpriv --reuid=nobody --regid=nogroup --clear-groups" : "";
  const run = (words) =>
    shell(`${asUser} $(ls -d /usr/lib/postgresql/*/bin | tail -1)/${words}`, "/");
  await shell(`chmod 755 . && mkdir -m 777 postgres`, root);
  await run(`initdb --no-sync -A trust -U shop ${folder}/data`);
  await run(`pg_ctl -D ${folder}/data -l ${folder}/log -o "-h '' -k ${folder} -p 5432" start`);
  return { [Symbol.asyncDispose]: () => run(`pg_ctl -D ${folder}/data -m immediate stop`) };
}

export const SERVERS = [{
  name: "PostgreSQL by its Unix socket",
  needs: ["psql"],
  service: startPostgres,
  tool: ({ root }) => ({
    source: `psql -h ${root}/postgres -U shop -At postgres -c "select 6 * 7"`,
    permissions: { run: ["psql"], net: [`unix:${root}/postgres/.s.PGSQL.5432`] },
  }),
  expect: /^42$/,
}, {
  name: "pytest of the virtual environment, where a test listens",
  needs: ["uv"],
  files: {
    "test_serve.py": `import socket
def test_serve():
    server = socket.create_server(("", 0))
    socket.create_connection(("localhost", server.getsockname()[1])).send(b"!")
    assert server.accept()[0].recv(1) == b"!"
`,
  },
  prepare: `python3 -m venv --without-pip .venv; uv pip install -q --python .venv pytest`,
  tool: {
    source: ".venv/bin/pytest -q",
    permissions: { read: ["."], run: [".venv/bin/pytest"], listen: true },
  },
  expect: /1 passed/,
}, {
  name: "starting a web server and checking it with curl",
  needs: ["curl"],
  files: { "site/index.html": "<h1>Shop</h1>" },
  tool: {
    source: `python3 -u -m http.server -d site 0 > "$TMPDIR/log" 2>&1 &
      until port=$(grep -soP 'port \\K\\d+' "$TMPDIR/log"); do kill -0 $!; sleep 0.1; done
      curl -sS "http://localhost:$port/"`,
    permissions: { read: ["site"], run: ["python3"], listen: true },
  },
  expect: /<h1>Shop/,
}, {
  name: "a server within a TypeScript tool",
  tool: {
    language: "typescript",
    source: `export async function main() {
      await using server = Deno.serve({ port: 0, onListen() {} }, () => new Response("pong"));
      return await (await fetch("http://localhost:" + server.addr.port)).text();
    }`,
    permissions: { listen: true },
  },
  expect: /pong/,
}, {
  name: "printing a page with headless Chromium",
  needs: ["chromium"],
  files: { "site/index.html": "<script>document.write(6 * 7)</script>" },
  tool: {
    source: `chromium --headless --no-sandbox ${
      CHROMIUM_FLAGS.join(" ")
    } --dump-dom site/index.html`,
    permissions: { read: ["site"], run: ["chromium"] },
  },
  expect: /<body>42/,
}, {
  name: "Playwright with Chromium",
  needs: ["chromium"],
  tool: {
    language: "javascript",
    source: `import { chromium } from "playwright-core";
      const PAGE = '<button onclick="this.textContent = 6 * 7">Go</button>';
      export async function main() {
        const reply = () => new Response(PAGE, { headers: { "content-type": "text/html" } });
        await using server = Deno.serve({ port: 0, onListen() {} }, reply);
        const args = ${JSON.stringify(CHROMIUM_FLAGS)};
        await using browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
        const page = await browser.newPage();
        await page.goto("http://localhost:" + server.addr.port);
        await page.click("button");
        await page.screenshot({ path: "shots/page.png" });
        return await page.textContent("button");
      }`,
    permissions: { run: ["chromium"], listen: true, write: ["shots/"] },
    dependencies: ["playwright-core"],
  },
  expect: /42/,
  leaves: { "shots/page.png": /PNG/ },
}];
