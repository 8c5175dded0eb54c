export const EDITS = [{
  name: "ruff format over the repository",
  needs: ["ruff"],
  files: { "src/a.py": "x=1\n" },
  tool: { source: "ruff format .", permissions: { write: ["."], run: ["ruff"] } },
  expect: /1 file reformatted/,
  leaves: { "src/a.py": /x = 1/ },
}, {
  name: "npx prettier --write",
  needs: ["npm"],
  files: { "package.json": "{}\n", "src/a.js": "let  a=1\n" },
  prepare: "npm install --silent --no-audit --no-fund prettier",
  tool: { source: "npx prettier --write .", permissions: { write: ["."], run: ["npx"] } },
  expect: /src\/a\.js/,
  leaves: { "src/a.js": /let a = 1;/ },
}, {
  name: "a codemod over the repository",
  files: { "src/a.js": "oldName();\n", "src/deep/b.js": "oldName();\n" },
  tool: {
    language: "javascript",
    source: `import fs from "node:fs";
      export function main() {
        const paths = fs.globSync("**/*.js");
        for (const path of paths) {
          fs.writeFileSync(path, fs.readFileSync(path, "utf8").replaceAll("oldName", "newName"));
        }
        return paths.length;
      }`,
    permissions: { write: ["."] },
  },
  expect: /^2$/,
  leaves: { "src/deep/b.js": /newName/ },
}, {
  name: "sed -i on one file",
  files: { "VERSION": "1.0\n" },
  tool: { source: "sed -i s/1.0/1.1/ VERSION; echo done", permissions: { write: ["VERSION"] } },
  expect: /done/,
  leaves: { "VERSION": /1\.1/ },
}, {
  name: "creating Dockerfile, LICENSE and .editorconfig",
  tool: {
    source: "for name in Dockerfile LICENSE .editorconfig; do echo new > $name; done; echo done",
    permissions: { write: ["Dockerfile", "LICENSE", ".editorconfig"] },
  },
  expect: /done/,
  leaves: { "Dockerfile": /new/, "LICENSE": /new/, ".editorconfig": /new/ },
}, {
  name: "a formatter from the tool's own dependencies",
  files: { "a.py": "x=1\n" },
  tool: {
    language: "python",
    source: `import subprocess
def main(): return subprocess.run(["autopep8", "-i", "a.py"], check=True).returncode`,
    permissions: { write: ["a.py"] },
    dependencies: ["autopep8"],
  },
  expect: /^0$/,
  leaves: { "a.py": /x = 1/ },
}, {
  name: "shellcheck over the scripts",
  needs: ["shellcheck"],
  files: { "scripts/a.sh": "#!/bin/sh\necho $1\n" },
  tool: {
    source: "shellcheck -f gcc scripts/*.sh || true",
    permissions: { read: ["scripts"], run: ["shellcheck"] },
  },
  expect: /SC2086/,
}];
