/** Drives the real server through the official MCP client in a scratch project. */
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ownCommand } from "../lib/product/installation.ts";

const SQUARE = "export function main({ n }: { n: number }) { return n ** 2; }";
const WORDS = "def main(text: str) -> int:\n    return len(text.split())\n";
const PEEK = 'export function main(_: object) { return Deno.readTextFileSync("private.txt"); }';

const scratch = Deno.makeTempDirSync({ prefix: "toolkiln-demo-" });
const project = join(scratch, "project");

async function connected(story: (client: Client) => Promise<void>): Promise<void> {
  const [command, ...args] = ownCommand();
  const client = new Client({ name: "toolkiln-demo", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command,
      args: [...args, "--project-dir", project],
      env: { ...Deno.env.toObject(), TOOLKILN_HOME: join(scratch, "state") },
    }),
  );
  await story(client).finally(() => client.close());
}

/** Makes one call and prints both sides of it. The demo fails if the reply is not as `expected`. */
async function show(
  client: Client,
  [name, args]: [string, Record<string, unknown>],
  expected: RegExp,
): Promise<void> {
  const { content: [block], isError } = await client.callTool({ name, arguments: args });
  const text = block.type === "text" ? block.text : block.type;
  console.log(`  > ${name} ${JSON.stringify(args)}`);
  console.log(`  ${isError ? "!" : "<"} ${text.replace(/\n+/g, "\n    ")}`);
  if (!expected.test(text)) throw new Error(`The reply should have matched ${expected}.`);
}

function adding(
  name: string,
  description: string,
  { source, language = "typescript" }: { source: string; language?: string },
): Parameters<typeof show>[1] {
  return ["add_tool", { name, description, language, source }];
}

try {
  Deno.mkdirSync(join(project, ".git"), { recursive: true });
  Deno.writeTextFileSync(join(project, "private.txt"), "Not for tools.");
  await connected(async (client) => {
    console.log("An agent writes a tool. The square of 7 is 49:");
    await show(client, adding("power", "Raises n to a power.", { source: SQUARE }), /"ready"/);
    await show(client, ["power", { n: 7 }], /"result":49\b/);

    console.log("\nIt edits the tool. The cube of 7 is 343:");
    const edits = [{ old: "** 2", new: "** 3" }];
    await show(client, ["edit_tool", { name: "power", edits }], /"edited"/);
    await show(client, ["power", { n: 7 }], /"result":343\b/);

    console.log("\nIt writes one in Python, whose type hints give the schema:");
    const python = { source: WORDS, language: "python" };
    await show(client, adding("count_words", "Counts words.", python), /"ready"/);
    await show(client, ["count_words", { text: "fired in the kiln" }], /"result":4\b/);

    console.log("\nA read that was not granted is refused:");
    await show(client, adding("peek", "Reads a file.", { source: PEEK }), /"ready"/);
    await show(client, ["peek", {}], /edit_tool/);
  });
  await connected(async (client) => {
    console.log("\nAfter a restart, the tool is still there:");
    await show(client, ["power", { n: 7 }], /"result":343\b/);
  });
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
