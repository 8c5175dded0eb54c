import { UsageFailure } from "../../errors/failure.ts";
import type { Project } from "../../project/project.ts";
import { registryOf } from "../../upstreams/registry/registry.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import type { FlagName, Flags } from "../arguments/flags.ts";
import { settingsFrom } from "../arguments/settings.ts";
import { notOneOf } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";

interface Action {
  usage: string;
  /** The fewest and the most operands. */
  takes: [number, number];
  flags: FlagName[];
  run(operands: string[], flags: Flags, project: Project): Promise<void>;
}

const ACTIONS: Record<string, Action> = {
  add: {
    usage: "NAME -- COMMAND… | add NAME --url URL",
    takes: [1, Infinity],
    flags: ["url", "header", "env", "cwd", "replace"],
    run: async (...given) => (await import("../servers/add.ts")).addServer(...given),
  },
  import: {
    usage: "CLIENT",
    takes: [1, 1],
    flags: ["scope", "replace"],
    run: async ([client], ...rest) =>
      (await import("../servers/import.ts")).importServers(client, ...rest),
  },
  list: {
    usage: "[NAME]",
    takes: [0, 1],
    flags: [],
    async run([name], ...rest) {
      const { listServers, listServerTools } = await import("../servers/list.ts");
      return name === undefined ? listServers(...rest) : listServerTools(name, ...rest);
    },
  },
  login: {
    usage: "NAME",
    takes: [1, 1],
    flags: [],
    async run([name], flags, project) {
      const { signInTo } = await import("../servers/sign_in.ts");
      const asked = await signInTo(registryOf(project).require(name), project);
      const text = asked ? `Signed in to ${name}.` : `${name} asks for no sign-in.`;
      print(flags, { name, status: asked ? "signed in" : "unchanged" }, () => text);
    },
  },
  remove: {
    usage: "NAME",
    takes: [1, 1],
    flags: [],
    async run([name], flags, project) {
      await registryOf(project).remove(name);
      print(flags, { name, status: "removed" }, () => `Removed ${name} and its credentials.`);
    },
  },
};

const ACTION_FLAGS = [...new Set(Object.values(ACTIONS).flatMap(({ flags }) => flags))];

export const command: Command = {
  operands: [Object.keys(ACTIONS).join("|"), "[NAME]"],
  summary: "Keep other MCP servers for tools to call",
  flags: ["project-dir", "personal", ...ACTION_FLAGS, "json"],
  examples: [
    "add shop --env SHOP_TOKEN -- npx -y shop-mcp",
    "add docs --url https://example.com/mcp",
    "import claude-code",
    "list shop",
  ],
  hidesOperands: true,
  run,
};

function run({ operands: [word, ...operands], flags }: Invocation): Promise<void> {
  if (!Object.hasOwn(ACTIONS, word)) throw notOneOf("action", word, Object.keys(ACTIONS));
  const { usage, takes: [fewest, most], flags: taken, run } = ACTIONS[word];
  if (operands.length < fewest || operands.length > most) {
    throw new UsageFailure(`Usage: toolkiln server ${word} ${usage}`);
  }
  const stray = ACTION_FLAGS.find((name) => flags[name] && !taken.includes(name));
  if (stray) throw new UsageFailure(`server ${word} takes no --${stray}.`);
  return run(operands, flags, settingsFrom(flags, "user").project);
}
