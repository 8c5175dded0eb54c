import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { cliIn } from "../cli/commands.ts";
import { atTerminal, lacksTerminal } from "../cli/terminal.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";

const SKILL = {
  "SKILL.md": "--- \r\nname: greeter\rdescription: Greets people.\n---\nRun `scripts/greet.py`.\n",
  ".env": "TOKEN=canary",
  "assets/greeting.txt": "Hello",
  "assets/sample.js": "console.log(1)",
  "scripts/words.py": "def join(*words): return ' '.join(words)",
  "scripts/broken.py": "print(",
  "scripts/shout": '#!/usr/bin/env bash\ntr a-z A-Z <"$1"',
  "scripts/greet.py": `"""Greets someone."""
import argparse, pathlib, words
parser = argparse.ArgumentParser()
parser.add_argument("name")
greeting = (pathlib.Path(__file__).parent.parent / "assets/greeting.txt").read_text()
print(words.join(greeting, parser.parse_args().name))`,
};

function writeSkill(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
    Deno.writeTextFileSync(join(folder, path), text);
  }
}

Deno.test("one yes makes tools of a Skill's scripts", { ignore: lacksTerminal() }, async () => {
  using space = scratch({ "note.txt": "quiet" });
  const cli = cliIn(space);
  const skills = join(space.home, "skills");
  writeSkill(`${skills}/greeter`, SKILL);
  const { code, screen } = await atTerminal(space, ["import", skills], {
    type: ["Approve 2 tools?", "y\n"],
  });
  assert.equal(code, 0, screen);
  assert.match(screen, /Skipped greeter\/scripts\/broken.py: .*never closed/);
  assert.throws(() => Deno.statSync(`${space.project}/toolkiln.skills/greeter/.env`));
  assert.equal(await cli.result(["greeter_shout", '{"args":["note.txt"]}']), "QUIET");

  writeSkill(`${skills}/greeter`, {
    "scripts/words.py": "def join(*words): return '-'.join(words)",
  });
  Deno.removeSync(`${skills}/greeter/scripts/shout`);
  assert.deepEqual((await cli.json(["import", skills])).removed, ["greeter_shout"]);

  await using session = await connect(space, { client: "2.x" });
  assert.equal(await session.result("greeter_greet", { name: "Ada" }), "Hello-Ada");
  const uri = "skill://greeter/SKILL.md";
  const listed = await session.client.request({ method: "skills/list", params: {} }, z.any());
  assert.deepEqual(listed.skills.map((skill) => skill.uri), [uri]);
  assert.equal((await session.client.listResources()).resources[0].description, "Greets people.");
  const { contents: [{ text }] } = await session.client.readResource({ uri });
  assert.match(text, /Run `scripts[^]*\| `scripts\/greet.py` \| `greeter_greet` \|/);
});

Deno.test("a guessed package is declared only if the user will be asked about it", async () => {
  const files = { "SKILL.md": "Reads.", "read.py": "import no_such_module\nprint(1)" };
  for (const flags of [[], ["--allow-install"]]) {
    using space = scratch();
    writeSkill(`${space.project}/reader`, files);
    const { imported } = await cliIn(space).json(["import", "reader", ...flags]);
    assert.deepEqual(imported[0].guessed, ["no_such_module"]);
    assert.equal(Deno.readTextFileSync(space.catalog).includes('"dependencies"'), !flags.length);
  }
});

Deno.test("a script from elsewhere brings the modules and data that it uses", {
  ignore: lacksLanguage("python"),
}, async () => {
  using space = scratch();
  const cli = cliIn(space);
  const folder = join(space.home, "downloads");
  writeSkill(folder, {
    "greet.py": `import pathlib, words
print(words.join((pathlib.Path(__file__).parent / "data/greeting.txt").read_text(), "you"))`,
    "words.py": SKILL["scripts/words.py"],
    "alone.py": "print(7)",
    "data/greeting.txt": "Hello",
    "data/.env": "TOKEN=canary",
    "data/id_rsa": "canary",
    "diary.txt": "canary",
  });
  for (const name of ["greet", "alone"]) {
    await cli.json(["add", `${folder}/${name}.py`, "--allow-read"]);
  }
  Deno.removeSync(folder, { recursive: true });
  assert.equal(await cli.result(["greet", "--allow-read"]), "Hello you");
  assert.equal(await cli.result(["alone"]), 7);
  const copied = readdirSync(`${space.project}/toolkiln.skills`, { recursive: true })
    .map((path) => path.replace(/^greet-\w+/, "")).sort();
  assert.deepEqual(copied, ["", "/data", "/data/greeting.txt", "/greet.py", "/words.py"]);
});
