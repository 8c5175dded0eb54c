/** A JavaScript entry that takes any arguments. `body` is that of `async main(args, context)`. */
export function tool(name, body, fields = {}) {
  return {
    name,
    description: `The ${name} tool`,
    language: "javascript",
    input_schema: { type: "object" },
    source: `export async function main(args, context) { ${body} }`,
    ...fields,
  };
}

export function reader(name, permissions, fields = {}) {
  return tool(name, "return Deno.readTextFileSync(args.path);", { permissions, ...fields });
}

/** Writes the catalog as a teammate's commit or a hand edit would. */
export function writeCatalog(space, entries) {
  space.write("toolkiln.jsonc", JSON.stringify({ version: 1, tools: entries }, null, 2));
}

export function editCatalog(space, from, to) {
  const text = Deno.readTextFileSync(space.catalog);
  if (!text.includes(from)) throw new Error(`The catalog has no ${from}`);
  Deno.writeTextFileSync(space.catalog, text.replace(from, to));
}

/** A user who gives this answer, and remembers the prompts. */
export function user(answer) {
  const requests = [];
  const ask = (request) => Promise.resolve(requests.push(request) && answer);
  return { ask, requests, said: () => requests.at(-1).summary.join("\n") };
}
