/** Entries that several suites use. They are JavaScript, which needs nothing but the product. */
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

/** The live processes that descend from `pid`. Empty where there is no /proc. */
export function descendants(pid) {
  const read = (path) => Deno.readTextFileSync(`/proc/${pid}/task/${path}`);
  try {
    return [...Deno.readDirSync(`/proc/${pid}/task`)]
      .flatMap(({ name }) => read(`${name}/children`).split(" ").filter(Boolean))
      .flatMap((child) => [child, ...descendants(child)]).filter((child) => stateOf(child));
  } catch {
    return [];
  }
}

/** `R` while it runs, another letter while it waits, nothing once it has ended. */
export function stateOf(pid) {
  try {
    const states = [...Deno.readDirSync(`/proc/${pid}/task`)]
      .map(({ name }) =>
        /.*\) (\w)/s.exec(Deno.readTextFileSync(`/proc/${pid}/task/${name}/stat`))[1]
      );
    return states.includes("R") ? "R" : states.find((state) => state !== "Z");
  } catch {
    return undefined;
  }
}
