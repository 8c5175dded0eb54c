import MiniSearch from "minisearch";
import type { Listing } from "../upstreams/connection.ts";
import type { ServerTool } from "../upstreams/tools/known_tools.ts";
import type { Tool } from "./list.ts";

export interface Matches {
  /** The best comes first. */
  tools: (Tool | ServerTool)[];
  /** The servers that could not list their tools. */
  unavailable: { server: string; problem: string }[];
}

/** An index holds while the catalog's tools, and the texts of other servers' tools, are the same. */
const indexes = new WeakMap<readonly Tool[], { texts: string; index: MiniSearch }>();
/** Further words of a query would cost time and improve nothing. */
const QUERY_WORDS = 32;

/** Splits `snake_case` and `camelCase` names as well as sentences. */
function words(text: string): string[] {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").split(/[^\p{L}\p{N}]+/u).filter(Boolean);
}

export function searchWithServers(
  own: readonly Tool[],
  query: string,
  listings: Listing[],
): Matches {
  return {
    tools: search(own, query, listings.flatMap(({ tools }) => tools)),
    unavailable: listings.flatMap(({ server, problem }) => problem ? { server, problem } : []),
  };
}

/** The tools that match, best first. A tool with exactly that name leads. */
export function search<Other extends ServerTool = never>(
  own: readonly Tool[],
  query: string,
  others: Other[] = [],
): (Tool | Other)[] {
  const tools = [...own, ...others];
  const texts = JSON.stringify(others.map(({ name, description }) => [name, description]));
  if (indexes.get(own)?.texts !== texts) {
    const index = new MiniSearch({ fields: ["name", "description"], tokenize: words });
    index.addAll(tools.map((tool: Tool | ServerTool, id) => {
      const { description } = "server" in tool ? tool : tool.entry ?? {};
      return { id, name: tool.name, description };
    }));
    indexes.set(own, { texts, index });
  }
  const terms = words(query).slice(0, QUERY_WORDS).map((word) => word.slice(0, 64));
  const found = indexes.get(own)!.index.search(terms.join(" "), {
    boost: { name: 3 },
    prefix: (term) => term.length > 2,
    fuzzy: (term) => term.length > 3 && /^\D+$/.test(term) ? 0.2 : false,
  });
  const exact = tools.filter(({ name }) => name === query.trim());
  return [...new Set([...exact, ...found.map(({ id }) => tools[id])])];
}
