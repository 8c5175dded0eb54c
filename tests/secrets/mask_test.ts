import assert from "node:assert/strict";
import { inspect } from "node:util";
import * as fc from "fast-check";
import { Failure } from "../../lib/errors/failure.ts";
import { Credentials } from "../../lib/secrets/credentials.ts";
import { Mask } from "../../lib/secrets/mask.ts";
import { isCredential } from "../../lib/secrets/recognize.ts";
import { Exchange } from "../../lib/workers/exchange.ts";
import { maskError, maskOutcome, maskProgress } from "../../lib/workers/masking.ts";
import { JSON_WIRE } from "../../runners/wire.ts";
import { load } from "../support/runner.ts";

const encode = (text) => new TextEncoder().encode(text);
const TOKEN = "Zq7Xv2Lm9Rt4Wy6Bn8Kc3Hd5Jf1Gs0Pa";

function maskOf(env, stored = true) {
  const mask = new Mask();
  mask.add(new Credentials(env, () => stored));
  return mask;
}

const QUOTINGS = [
  JSON.stringify,
  (text) => inspect({ text }, { breakLength: 20 }),
  (text) =>
    JSON.stringify(text).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    ),
  encodeURIComponent,
  (text) => new URLSearchParams({ text }).toString(),
  (text) => text.split(/\s+/).join(" "),
  (text) => `'${text.replaceAll("'", "'\\''")}'`,
];

Deno.test("a credential is masked through any three layers of quoting", async () => {
  const unit = fc.constantFrom(..."QZ7n\"'\\\n\t %+/&é漢😀");
  const secret = fc.string({ unit, minLength: 1, maxLength: 40 }).map((text) => `QZ${text}ZQ`);
  const layers = fc.array(fc.constantFrom(...QUOTINGS), { maxLength: 3 });
  const property = fc.property(secret, layers, (secret, layers) => {
    const quoted = layers.reduce((text, quote) => quote(text), `see ${secret} here`);
    assert.match(maskOf({ KEY: secret }).text(quoted), /see[^QZ]*\[masked KEY\][^QZ]*here/);
  });
  await fc.assert(property, { seed: 1, numRuns: 2_000 });
});

Deno.test("a credential is masked as each language really prints it", async () => {
  const printers = {
    python: `import base64, json, os, pprint, shlex, urllib.parse
def main():
    k = os.environ["KEY"]
    for shown in (repr(k), ascii(k), k.encode(), json.dumps(json.dumps(k)), shlex.quote(k),
                  urllib.parse.quote(k), urllib.parse.quote_plus(k), pprint.pformat(k, width=9)):
        print(shown, end=";")`,
    javascript: `export function main() { console.log({ k: Deno.env.get("KEY") }, ";"); }`,
    ruby: `def main\n  k = ENV["KEY"]\n  print k.inspect, ";", k.dump, ";", k.b.inspect, ";"\nend`,
    bash: `{ echo $KEY ";"; printf '%q;' "$KEY"; LC_ALL=C; printf '%q;' "$KEY"; } >&2`,
  };
  const env = { KEY: `Q"Z'Q\\Z\nQé  Z😀#{Q}$Z` };
  for (const [language, source] of Object.entries(printers)) {
    await using tool = await load(language, source, { access: { env } });
    const { logs } = await tool.call();
    const masked = maskOf(env).text(logs);
    assert.doesNotMatch(masked, /[QZ]/, `${language}: ${masked}`);
    assert.equal(masked.match(/masked KEY/g).length, logs.match(/;/g).length, masked);
  }
});

Deno.test("base64 is masked at any offset, in both alphabets and across lines", () => {
  const secret = `${TOKEN}>>>???${TOKEN}`;
  for (const prefix of ["", "a", "ab"]) {
    for (const alphabet of ["base64", "base64url"]) {
      const wrapped = encode(`${prefix}${secret}!`).toBase64({ alphabet }).replace(/.{9}/g, "$&\n");
      assert.match(maskOf({ KEY: secret }).text(wrapped), /^.{0,3}\[masked KEY\].{0,6}$/s);
    }
  }
});

Deno.test("a piece that something else cut off is masked, and unrelated text is not", () => {
  const mask = maskOf({ KEY: TOKEN, WORD: "test" });
  assert.equal(
    mask.text(`<${TOKEN.slice(0, 12)}… ${TOKEN.slice(9)}>`),
    "<[masked KEY]… [masked KEY]>",
  );
  assert.equal(mask.text("that estate, 100% \\u"), "that estate, 100% \\u");
  assert.deepEqual(mask.found, ["KEY"]);
});

Deno.test("a URL is masked whole and so is its password, but its host is not", () => {
  const url = "postgres://app:hunter22@database.example.com/shop";
  const hook = `https://hooks.example.com/${TOKEN}`;
  const mask = maskOf({ DATABASE_URL: url, HOOK: hook }, false);
  assert.equal(
    mask.text(`${url} hunter22 database.example.com ${hook} https://hooks.example.com/docs`),
    "[masked DATABASE_URL] [masked DATABASE_URL] database.example.com [masked HOOK] " +
      "https://hooks.example.com/docs",
  );
  assert.doesNotMatch(mask.text(encodeURIComponent(url)), /hunter/);
});

Deno.test("only credentials are masked, and the outcome names them", () => {
  const outcome = { json: '{"latest": 1.10, "year": 2026, "id": 120260}', logs: "test" };
  const env = { APP_STAGE: "test", PAGE_YEAR: "2026" };
  assert.deepEqual(maskOutcome(outcome, maskOf(env, false)), outcome);
  assert.deepEqual(maskOutcome(outcome, maskOf(env)), {
    json: '{"la[masked APP_STAGE]": 1.10, "year": "[masked PAGE_YEAR]", "id": 120260}',
    logs: "[masked APP_STAGE]",
    masked: ["APP_STAGE", "PAGE_YEAR"],
  });
});

Deno.test("a credential is known by its name or by its form", () => {
  const names = "GITHUB_TOKEN PGPASSWORD api_key apiKey DB_PASS MYSQL_PWD KEY2 SLACK_WEBHOOK_URL";
  for (const name of names.split(" ")) assert.ok(isCredential(name, "value1"), name);
  const lookalikes = { SORT_KEY: "name", SESSION_TIMEOUT: "3600", CACHE_KEY_PREFIX: "v2" };
  for (const [name, value] of Object.entries(lookalikes)) {
    assert.ok(!isCredential(name, value), name);
  }
  const others = "PWD MAX_TOKENS TOKEN_FILE SSH_AUTH_SOCK GIT_AUTHOR_NAME KEYBOARD MONKEY PATH";
  for (const name of others.split(" ")) assert.ok(!isCredential(name, "value"), name);
  const forms = ["redis://:pw@host", `ghp_${"a".repeat(36)}`, "Server=db;Password=x", TOKEN];
  for (const value of forms) assert.ok(isCredential("SETTING", value), value);
  const plain = ["https://example.com:8443/a@b", "/home/ann/Projects2027", "0a".repeat(20)];
  for (const value of plain) assert.ok(!isCredential("SETTING", value), value);
});

Deno.test("no part of a credential shows where long logs are cut", async () => {
  const secret = `Z${"Q".repeat(300)}`;
  const property = fc.property(fc.nat(400), fc.nat(20), (lead, gap) => {
    const exchange = new Exchange(JSON_WIRE);
    exchange.logs.push(encode(".".repeat(lead)));
    for (let n = 0; n < 300; n++) exchange.logs.push(encode(`${secret}${".".repeat(gap)}`));
    const failed = exchange.fail({ type: "Error", message: secret.repeat(300) });
    const shown = JSON.stringify(maskOutcome(failed, maskOf({ KEY: secret })));
    assert.match(shown, /masked KEY.*cut/);
    assert.doesNotMatch(shown, /[QZ]/);
  });
  await fc.assert(property, { seed: 4, numRuns: 30 });
});

Deno.test("every part of a fault is masked, and malformed remedies are dropped", () => {
  const mask = maskOf({ KEY: TOKEN });
  const remedies = [
    { action: "grant", tool: "other", permissions: { read: [TOKEN] } },
    { action: "add_dependency", dependencies: [TOKEN] },
    { action: "add_dependency", dependencies: "all" },
    { action: "set_secret", name: "A", command: "rm" },
    null,
  ];
  const refusal = { permission: "read", value: TOKEN };
  const sent = { type: TOKEN, message: TOKEN, traceback: TOKEN, refusal, remedies };
  const hidden = "[masked KEY]";
  assert.deepEqual(maskOutcome(new Exchange(JSON_WIRE).fail(sent), mask).fault, {
    type: hidden,
    message: hidden,
    traceback: hidden,
    refusal: { permission: "read", value: hidden },
    remedies: [
      { action: "grant", permissions: { read: [hidden] } },
      { action: "add_dependency", dependencies: [hidden] },
    ],
  });
  assert.equal(maskProgress({ done: 1, message: TOKEN }, mask).message, hidden);
  const error = maskError(new Failure(TOKEN, { code: "unavailable" }), mask);
  assert.deepEqual([error.message, error.code], [hidden, "unavailable"]);
  assert.ok(!error.stack.includes(TOKEN));
});

Deno.test("a credential is masked through HTML's entities", () => {
  const mask = new Mask();
  mask.add(new Credentials({ KEY: `a&b"c'd<e>f&g` }, () => true));
  assert.equal(
    mask.text("<p>a&amp;b&quot;c&#x27;d&lt;e&#62;f&amp;amp;g</p>"),
    "<p>[masked KEY]</p>",
  );
});
