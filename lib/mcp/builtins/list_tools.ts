import { stringifyExact } from "../../json/exact.ts";
import type { Kiln, Tool } from "../../kiln/kiln.ts";
import { LIMITS } from "../../product/limits.ts";
import { defineBuiltin, ONLY_READS } from "./builtin.ts";
import { parameters, text, wholeNumber } from "./parameters.ts";

const PAGE = { listed: 100, searched: 10, bytes: LIMITS.inlineResultBytes - 1_000 };

export const listTools = defineBuiltin({
  name: "list_tools",
  description: "List the catalog's tools, which may be more than your tool list shows. With a " +
    "query: the best matches first, with their schemas. state is ready, pending (the user must " +
    "approve) or invalid.",
  annotations: ONLY_READS,
  changesCatalog: false,
  parameters: parameters({
    query: text.trim().optional().describe("Words for what the tool should do"),
    limit: wholeNumber.optional()
      .describe(`Default ${PAGE.listed}, or ${PAGE.searched} with a query`),
    offset: wholeNumber.optional().describe("The next_offset of the last reply"),
  }),
  async run({ query, limit, offset = 0 }, kiln) {
    const found = query ? await kiln.search(query) : kiln.tools();
    const end = offset + (limit || (query ? PAGE.searched : PAGE.listed));
    const tools = [];
    let bytes = 0;
    for (const tool of found.slice(offset, end)) {
      const row = { ...summarize(tool), ...(query && await findSchemas(kiln, tool)) };
      bytes += new TextEncoder().encode(stringifyExact(row)).length + 1;
      if (bytes > PAGE.bytes && tools.length) break;
      tools.push(row);
    }
    const next = offset + tools.length;
    return {
      data: { tools, ...(next < found.length && { total: found.length, next_offset: next }) },
    };
  },
});

function summarize({ name, state, revision, trusted, personal, entry, problem }: Tool): object {
  if (!trusted) return { name, state };
  const { description, language } = entry ?? {};
  return { name, description, language, state, revision, problem, ...personal && { personal } };
}

async function findSchemas(kiln: Kiln, { name, trusted, entry }: Tool): Promise<object> {
  if (!trusted || !entry) return {};
  // A schema that cannot be inferred is explained when the tool is called.
  const input_schema = entry.input_schema ?? await kiln.schemaOf(name).catch(() => undefined);
  return { input_schema, output_schema: entry.output_schema };
}
