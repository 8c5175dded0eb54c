import manifest from "../../../deno.json" with { type: "json" };
import { type Command, type Invocation, loadAll } from "../arguments/command.ts";
import { type Flag, FLAG_GROUPS, type FlagName, SERVE_FLAGS } from "../arguments/flags.ts";
import { notOneOf } from "../arguments/values.ts";
import { paint } from "../terminal/style.ts";

export const command: Command = {
  operands: ["[COMMAND]"],
  summary: "Show a command's flags and examples",
  flags: [],
  examples: ["add"],
  run,
};

async function run({ operands: [name], flags, commands }: Invocation): Promise<void> {
  if (flags.version) console.log(`toolkiln ${manifest.version}`);
  else if (name === undefined) console.log(overview(await loadAll(commands)));
  else if (!Object.hasOwn(commands, name)) throw notOneOf("command", name, Object.keys(commands));
  else console.log(helpFor(name, (await commands[name]()).command));
}

function overview(all: [string, Command][]): string {
  const commands = all
    .map(([name, { operands, summary }]) => row([name, ...operands].join(" "), summary));
  return [
    "toolkiln: an MCP server in which an agent writes its own tools, each in its own sandbox.",
    `${paint("bold", "Usage:")} toolkiln [COMMAND] [FLAGS]`,
    section("Commands", commands),
    ...flagSections([...SERVE_FLAGS, "help", "version"]),
    section("Examples", [
      "toolkiln install claude-code",
      "toolkiln add tools/square.py",
      `toolkiln call square '{"n": 7}'`,
      "toolkiln add --help",
    ]),
    "Exit status: 0 success, 1 a tool or test failed, 2 wrong usage or an unreadable catalog.",
  ].join("\n\n");
}

function helpFor(name: string, { operands, summary, flags, examples }: Command): string {
  const usage = ["toolkiln", name, ...operands, ...flags.length > 0 ? ["[FLAGS]"] : []].join(" ");
  return [
    `${summary}.`,
    `${paint("bold", "Usage:")} ${usage}`,
    section("Examples", examples.map((example) => `toolkiln ${name} ${example}`.trim())),
    ...flagSections(flags),
  ].join("\n\n");
}

function flagSections(taken: FlagName[]): string[] {
  return Object.entries(FLAG_GROUPS).flatMap(([heading, group]) => {
    const rows = Object.entries<Flag>(group).filter(([name]) => taken.includes(name as FlagName))
      .map(([name, flag]) => row(spelling(name, flag), flag.help));
    return rows.length > 0 ? [section(heading, rows)] : [];
  });
}

function spelling(name: string, { kind, placeholder, short }: Flag): string {
  const value = kind === "scope" ? `[=${placeholder}]` : placeholder ? ` ${placeholder}` : "";
  return `${short ? `-${short}, ` : ""}--${name}${value}`;
}

function section(heading: string, lines: string[]): string {
  return [paint("bold", `${heading}:`), ...lines].join("\n  ");
}

function row(term: string, meaning: string): string {
  return `${term.padEnd(29)} ${meaning}`;
}
