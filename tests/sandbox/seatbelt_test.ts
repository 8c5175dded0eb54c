import assert from "node:assert/strict";
import { seatbeltArguments } from "../../lib/sandbox/macos/profile.ts";

const NOTHING = { read: [], write: [], run: [], net: [], standardPrograms: false };

/** The profile, and what it allows on a path. */
function profileOf(policy) {
  const [, profile, ...rest] = seatbeltArguments({ ...NOTHING, ...policy }, 4000);
  const allowedOn = (path) =>
    rest.filter((word) => word.replace(/^P\d+=/, "") === path).map((word) =>
      new RegExp(`\\(allow ([^(]*) \\(subpath \\(param "${word.split("=")[0]}"`).exec(profile)?.[1]
    ).filter(Boolean).join(" ");
  return { profile, allowedOn };
}

Deno.test("Seatbelt denies by default, and each scope gets its own access", () => {
  const { profile, allowedOn } = profileOf({ read: ["/r"], write: ["/w"], run: ["/x"] });
  assert.match(profile, /^\(version 1\)\n\(deny default\)/);
  assert.equal(profile.split("(").length, profile.split(")").length);
  assert.doesNotMatch(allowedOn("/r"), /write|process-exec|^$/);
  assert.equal(allowedOn("/w"), "file-read* file-read-data file-write*");
  assert.match(allowedOn("/x"), /process-exec/);
  assert.equal(allowedOn("/usr/bin"), "");
  assert.match(profileOf({ standardPrograms: true }).allowedOn("/usr/bin"), /process-exec/);
});

Deno.test("no path can change the Seatbelt profile", () => {
  const path = '/a")) (allow default) ;\n\\é';
  assert.equal(profileOf({ write: [path] }).profile, profileOf({ write: ["/plain"] }).profile);
  assert.match(profileOf({ write: [path] }).allowedOn(path), /file-write/);
});

Deno.test("Seatbelt opens only the proxy and the granted loopback ports", () => {
  const { profile } = profileOf({ net: ["example.com:443", "*", "localhost:5432"] });
  assert.deepEqual(profile.match(/network.*/g), [
    'network-outbound (remote tcp "localhost:4000"))',
    'network-outbound (remote tcp "localhost:5432"))',
  ]);
});

Deno.test("Seatbelt hides other processes, which its default does not", () => {
  const { profile } = profileOf({});
  assert.match(
    profile,
    /\(deny process-info\*[^]*\(allow [^(]*process-info\* \(target same-sandbox/,
  );
  assert.doesNotMatch(profile, /procargs|"kern\.proc|"kern\."/);
});

Deno.test("Seatbelt opens the working directory itself, and nothing in it", () => {
  const [, profile, ...rest] = seatbeltArguments(NOTHING, 4000, { closed: ["/p"], cwd: "/p" });
  const names = rest.filter((word) => word.endsWith("=/p")).map((word) => word.split("=")[0]);
  assert.deepEqual(
    profile.split("\n").filter((rule) => names.some((n) => rule.includes(`"${n}"`))),
    [
      `(deny file-read-data (subpath (param "${names[0]}")))`,
      `(allow file-read-data (literal (param "${names[1]}")))`,
    ],
  );
});

Deno.test("Seatbelt leaves protected paths and credential files out of a scope", () => {
  const protection = { paths: ["/p/toolkiln.jsonc", "/elsewhere"], programFolders: [] };
  const policy = { ...NOTHING, read: ["/p/named/.env"], write: ["/p", "/p/.git"] };
  const [, profile, ...rest] = seatbeltArguments(policy, 4000, { protection });
  const parameters = Object.fromEntries(rest.map((word) => word.split("=")));
  /** The last rule for the operation that matches a regular file decides. */
  const allows = (operation, path) =>
    profile.split("\n").findLast((rule) => {
      const [, operations, filter, name] = /^\(\w+ (.*?) \(.*?(subpath|literal) \(param "(\w+)"/
        .exec(rule) ?? [];
      const root = parameters[name];
      const patterns = [...rule.matchAll(/(require-not )?\(regex #"([^"]*)"/g)];
      return operations?.split(" ").includes(operation) &&
        (path === root || filter === "subpath" && path.startsWith(`${root}/`)) &&
        patterns.every(([, not, pattern]) => new RegExp(pattern).test(path) === !not);
    })?.startsWith("(allow");
  const files = (names) => names.split(" ").map((name) => `/p/${name}`);
  for (const path of files("a.txt .env.example .git/index .git/refs/heads/x .github/ci.yml")) {
    assert.ok(allows("file-write*", path), path);
  }
  for (
    const path of files("toolkiln.jsonc a/.VSCode/x .git/config .git/hooks/x a/.git/index a/.env")
  ) {
    assert.equal(allows("file-write*", path), false, path);
  }
  const readable = files("a.txt named/.env .env a/id_rsa").map((at) =>
    allows("file-read-data", at)
  );
  assert.deepEqual(readable, [true, true, false, false]);
});
