const C_PROJECT = {
  "add.c": '#include <stdio.h>\nint main(void) { printf("sum %d\\n", 2 + 3); }\n',
  "Makefile": "build/add: add.c\n\tmkdir -p build && $(CC) -o $@ $<\n" +
    "check: build/add\n\t./build/add\n",
};

const NPM_PROJECT = {
  "package.json": '{"name": "shop", "type": "module", "scripts": {"test": "node --test", ' +
    '"build": "stamp > dist/out.txt"}}',
  "node_modules/stamp/cli.js": '#!/usr/bin/env node\nconsole.log(require("./word"));\n',
  "node_modules/stamp/word.js": 'module.exports = "stamped";',
  "node_modules/stamp/package.json": '{"name": "stamp", "bin": "cli.js"}',
};
const LINK_STAMP = "mkdir node_modules/.bin; ln -s ../stamp/cli.js node_modules/.bin/stamp";

export const GO_TEST = {
  name: "go test with httptest",
  needs: ["go"],
  files: {
    "go.mod": "module shop\n\ngo 1.27\n",
    "shop_test.go": `package shop
import ("net/http"; "net/http/httptest"; "testing")
func TestServe(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if reply, err := http.Get(server.URL); err != nil || reply.StatusCode != 404 { t.Fatal(err) }
}
`,
  },
  tool: {
    source: "go test -count=1 ./...",
    permissions: { read: ["."], run: ["go"], listen: true },
    cache: true,
  },
  expect: /ok\s+\\tshop/,
};

export const CARGO_TEST = {
  name: "cargo test",
  needs: ["cargo"],
  files: {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2024"\n',
    "src/lib.rs": "/// ```\n/// assert_eq!(shop::two(), 2);\n/// ```\npub fn two() -> u8 { 2 }\n" +
      "#[test] fn is_two() { assert_eq!(two(), 2) }\n",
  },
  tool: { source: "cargo test", permissions: { write: ["."], run: ["cargo"] }, cache: true },
  expect: /is_two \.\.\. ok.*two \(line 1\) \.\.\. ok/,
};

export const BUILDS = [GO_TEST, CARGO_TEST, {
  name: "gofmt over the repository",
  needs: ["gofmt"],
  files: { "a.go": "package a\nfunc  F( ) {}\n" },
  tool: { source: "gofmt -l -w .", permissions: { write: ["."], run: ["gofmt"] } },
  expect: /a\.go/,
  leaves: { "a.go": /func F\(\) {}/ },
}, {
  name: "make check, which runs what it built",
  needs: ["make", "cc"],
  files: C_PROJECT,
  tool: {
    source: "make check",
    permissions: { read: ["."], write: ["build"], run: ["make", "cc"] },
  },
  expect: /sum 5/,
}, {
  name: "building with the system's own programs, and no run grant",
  needs: ["make", "cc"],
  files: C_PROJECT,
  tool: {
    source: "PATH=/usr/bin make check",
    permissions: { read: ["."], write: ["build"] },
  },
  expect: /sum 5/,
}, {
  name: "make from a TypeScript tool",
  needs: ["make", "cc"],
  files: C_PROJECT,
  tool: {
    language: "typescript",
    source: `import { execFileSync } from "node:child_process";
      export const main = () => execFileSync("make") && execFileSync("./build/add").toString();`,
    permissions: { write: ["."], run: ["make", "cc"] },
  },
  expect: /sum 5/,
}, {
  name: "compiling and running C++ in the temp folder",
  needs: ["c++"],
  tool: {
    source: `cd "$TMPDIR"; echo '#include <cstdio>
      int main() { std::puts("from c++"); }' > a.cc; c++ a.cc && ./a.out`,
    permissions: { run: ["c++"] },
  },
  expect: /from c\+\+/,
}, {
  name: "cmake and ctest",
  needs: ["cmake", "make", "cc"],
  files: {
    ...C_PROJECT,
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(add C)\nenable_testing()\n" +
      "add_executable(add add.c)\nadd_test(NAME sum COMMAND add)\n",
  },
  tool: {
    source: "cmake -B build && cmake --build build && ctest --test-dir build",
    permissions: { read: ["."], write: ["build"], run: ["cmake", "ctest"] },
  },
  expect: /100% tests passed/,
}, {
  name: "a Java source file",
  needs: ["java"],
  files: {
    "Hello.java": 'class Hello { public static void main(String[] a) { System.out.print("hi"); } }',
  },
  tool: { source: "java Hello.java", permissions: { read: ["."], run: ["java"] } },
  expect: /^"hi"$/,
}, {
  name: "npm test where a test listens",
  needs: ["npm"],
  files: {
    ...NPM_PROJECT,
    "a.test.js": `import http from "node:http"; import { once } from "node:events";
      import test from "node:test";
      test("serves", async (t) => {
        const server = http.createServer((_, reply) => reply.end("pong")).listen(0);
        await once(server, "listening");
        t.after(() => server.close());
        const reply = await fetch("http://localhost:" + server.address().port);
        t.assert.equal(await reply.text(), "pong");
      });`,
  },
  tool: { source: "npm test", permissions: { read: ["."], run: ["npm"], listen: true } },
  expect: /pass 1/,
}, {
  name: "npm run build, with a program of node_modules",
  needs: ["npm"],
  files: NPM_PROJECT,
  prepare: LINK_STAMP,
  tool: {
    source: "npm run build",
    permissions: { read: ["."], write: ["dist/"], run: ["npm"] },
  },
  expect: /stamp/,
  leaves: { "dist/out.txt": /stamped/ },
}, {
  name: "a program of node_modules by its name",
  needs: ["node"],
  files: NPM_PROJECT,
  prepare: LINK_STAMP,
  tool: { source: "stamp", permissions: { run: ["stamp"] } },
  expect: /stamped/,
}, {
  name: "a script of the project",
  files: { "scripts/count.sh": "#!/usr/bin/env bash\nwc -l < notes.txt\n", "notes.txt": "a\nb\n" },
  tool: { source: "scripts/count.sh", permissions: { read: ["."], run: ["scripts/count.sh"] } },
  expect: /^2$/,
}];
