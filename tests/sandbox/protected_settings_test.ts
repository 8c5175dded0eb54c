import assert from "node:assert/strict";
import { join } from "node:path";
import { parseGitConfig } from "../../lib/git/config.ts";
import { ProtectedPaths } from "../../lib/permissions/protected.ts";
import { findProject } from "../../lib/project/project.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

function checker(space, sources = {}) {
  const project = findProject({ projectDir: space.project }, (name) => space.env[name]);
  const guard = new ProtectedPaths(project, { watched: () => [], interpreters: [], ...sources });
  return (scope) => guard.check("write", scope, join(space.project, scope));
}

Deno.test("protected paths follow the variables that move them", () => {
  using space = scratch();
  const moved = {
    CODEX_HOME: "config.toml",
    CLAUDE_CONFIG_DIR: "settings.json",
    GEMINI_CLI_HOME: ".gemini/settings.json",
    COPILOT_HOME: "mcp-config.json",
    XDG_CONFIG_HOME: "git/config",
    ZDOTDIR: ".zshrc",
    GIT_CONFIG_GLOBAL: "",
    npm_config_userconfig: "",
    PIP_CONFIG_FILE: "",
    UV_CONFIG_FILE: "",
    OPENCODE_CONFIG: "",
    BASH_ENV: "",
  };
  for (const [variable, file] of Object.entries(moved)) {
    const check = checker(space, { environment: { [variable]: join(space.project, "moved") } });
    assert.throws(() => check(join("moved", file)), /protected/, variable);
    check("beside");
  }
  checker(space, { environment: { ENV: "production" } })("production");
  for (const scope of [".copilot", ".devin/config.json", "opencode.json", "sub/.VSCode"]) {
    assert.throws(() => checker(space)(scope), /protected/, scope);
  }
});

Deno.test("Git's includes, and the hooks that they name, are protected", () => {
  using space = scratch({
    ".git/config": '[includeIf "onbranch:later"]\n\tpath = ../team/git.ini\n',
    "team/git.ini": '[include]\npath = git.ini\n[Core] hooksPath = "my hooks" # shared\n',
  });
  const check = checker(space);
  for (const scope of ["team/git.ini", "my hooks", "my hooks/pre-commit"]) {
    assert.throws(() => check(scope), /protected/, scope);
  }
  check("team/notes.txt");
});

Deno.test("the library of an interpreter in use is protected", () => {
  using space = scratch({ "python/bin/python3": "", "python/lib/os.py": "" });
  const check = checker(space, { interpreters: [join(space.project, "python/bin/python3")] });
  assert.throws(() => check("python/lib"), /an interpreter/);
  check("python/share");
});

Deno.test("a Git config file is read as Git reads it", { ignore: lacks("git") }, () => {
  const text = '; note\n[Core]\r\n\tBare\n x = a b ; c\n[remote "a.\\"b"] url = "x#y" z\\\n w\\t\n';
  using space = scratch({ config: text });
  const args = ["config", "--file", join(space.project, "config"), "--list", "-z"];
  const listed = new TextDecoder().decode(new Deno.Command("git", { args }).outputSync().stdout);
  assert.deepEqual(
    parseGitConfig(text).map(({ section, subsection, name, value }) =>
      `${[section, subsection, name].filter(Boolean).join(".")}\n${value}`
    ),
    listed.split("\0").slice(0, -1).map((item) => item.includes("\n") ? item : `${item}\ntrue`),
  );
});
