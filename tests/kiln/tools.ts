import { catalogOf, tool } from "../support/entries.ts";

export function reader(name, permissions, fields = {}) {
  return tool(name, "return Deno.readTextFileSync(args.path);", { permissions, ...fields });
}

/** Writes the catalog as a teammate's commit or a hand edit would. */
export function writeCatalog(space, entries) {
  space.write("toolkiln.jsonc", catalogOf(entries)["toolkiln.jsonc"]);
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
