import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Failure } from "../../lib/errors/failure.ts";
import { checkDependencies } from "../../lib/packages/mod.ts";
import { redact } from "../../lib/packages/redact.ts";
import { checkPins } from "../../lib/packages/specs.ts";

const NEVER = [
  "",
  " ",
  "-e",
  "--index-url=x",
  ".",
  "..",
  "./a",
  "../a",
  "/a",
  "~/a",
  "a\nb",
  "a\n",
];
const SPECS = {
  npm: {
    good: ["zod", "JSONStream", "@a/b", "@a/b@1.2.3-rc.1", "a@^1 || >=3 <4", "a@latest", "a.js@*"],
    bad: [
      ...["a/b", "github:a/b", "git+ssh://h/a", "http://h/a.tgz", "a@http://h/a", "a@b/c"],
      ...["a@file:b", "a@.", "a@..", "a@~/b", "a@workspace:*", "a@npm:b", "a.tgz", "a@b.tar.gz"],
      ...["@a/..", "a@", "npm:a", "a@git@h:b"],
    ],
  },
  pypi: {
    good: ["requests", "zope.interface", "a[b, c]>=1,<2", "A_b == 1.*", "a~=1!2.0+cpu", "zipp"],
    bad: [
      ...["a @ http://h/a.whl", "a@file:b", "git+http://h/a", "a.whl", "a.tar.gz[b]", "a==1+b.zip"],
      ...["a; os_name=='x'", "a --hash=b", "a/b", "a b", "a=1", "a[", "a#b"],
    ],
  },
};

for (const [registry, { good, bad }] of Object.entries(SPECS)) {
  Deno.test(`${registry}: specs are registry names with ranges, and nothing else`, () => {
    for (const spec of good) checkDependencies(registry, [spec]);
    for (const spec of [...NEVER, ...bad, "a".repeat(300), 7]) {
      assert.throws(() => checkDependencies(registry, [spec]), Failure, JSON.stringify(spec));
    }
  });

  Deno.test(`${registry}: no accepted spec can be read as a path, URL or option`, async () => {
    const unit = fc.constantFrom(..."ab1@/:.-=<[] \n\\#;");
    await fc.assert(
      fc.property(fc.string({ unit, maxLength: 8 }), (spec) => {
        try {
          checkDependencies(registry, [spec]);
        } catch (error) {
          return error instanceof Failure;
        }
        return !/^[-. ]|[/:\n\\#;]/.test(spec.replace(/^@[^/]+\//, ""));
      }),
      { seed: 1, numRuns: 5000 },
    );
  });

  Deno.test(`${registry}: pins are names with exact versions`, () => {
    checkPins(registry, { a: "1.0.0" });
    for (const version of ["", "^1.0.0", "1.*", "latest", "http://h/a", "1.0.0\n-e .", 1, null]) {
      assert.throws(() => checkPins(registry, { a: version }), /exact version/, String(version));
    }
    for (const name of [...NEVER, "a[b]", "a@1"]) {
      assert.throws(() => checkPins(registry, { [name]: "1.0.0" }), /exact version/, name);
    }
  });
}

Deno.test("one npm package cannot be named twice", () => {
  assert.throws(() => checkDependencies("npm", ["a@1", "a@2"]), /"a" twice/);
});

Deno.test("only the host of an address is shown", () => {
  for (
    const [text, shown] of [
      ["GET https://me:pw@host:8/simple/a failed", "GET https://host:8/… failed"],
      ["(https://host/TOKEN/simple?key=1).", "(https://host/…)."],
      ["https://me:p@w@host/", "https://host"],
      ["https://me:p/w@host/a", "https://…"],
      ["http://[::1]:8/@scope/name", "http://[::1]:8/…"],
    ]
  ) assert.equal(redact(text), shown);
  assert.equal(redact("bad token abc", ["abc", ""]), "bad token ***");
});
