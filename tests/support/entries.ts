// Entries that several suites use. They are JavaScript, which needs nothing but the product.

/** It takes any arguments. `body` is that of `async main(args, context)`. */
export function tool(name, body, fields = {}) {
  return {
    name,
    description: `The ${name} tool.`,
    language: "javascript",
    source: `export async function main(args, context) {\n  ${body}\n}\n`,
    input_schema: { type: "object" },
    ...fields,
  };
}

export const ECHO = tool("echo", "return args;");

/** Reports progress once it runs, and then never ends. */
export const SPIN = tool(
  "spin",
  "context.progress(1); await new Promise((go) => setTimeout(go, 50)); for (;;);",
  { timeout_ms: 120_000 },
);

/** Needs approval. The project must hold `data/note.txt`. */
export const READER = tool("reader", 'return await Deno.readTextFile("data/note.txt");', {
  permissions: { read: ["data"] },
});

export function catalogOf(tools) {
  return { "toolkiln.jsonc": JSON.stringify({ version: 1, tools }, null, 2) };
}
