import MiniSearch from "minisearch";
import type { Tool } from "./list.ts";

const indexes = new WeakMap<readonly Tool[], MiniSearch>();
/** Further words of a query would cost time and improve nothing. */
const QUERY_WORDS = 32;

/** Splits `snake_case` and `camelCase` names as well as sentences. */
function words(text: string): string[] {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").split(/[^\p{L}\p{N}]+/u).filter(Boolean);
}

/** The tools that match, best first. A tool with exactly that name leads. */
export function search(tools: readonly Tool[], query: string): Tool[] {
  let index = indexes.get(tools);
  if (!index) {
    index = new MiniSearch({ fields: ["name", "description"], tokenize: words });
    index.addAll(
      tools.map(({ name, entry }, id) => ({ id, name, description: entry?.description })),
    );
    indexes.set(tools, index);
  }
  const terms = words(query).slice(0, QUERY_WORDS).map((word) => word.slice(0, 64));
  const found = index.search(terms.join(" "), {
    boost: { name: 3 },
    prefix: (term) => term.length > 2,
    fuzzy: (term) => term.length > 3 && /^\D+$/.test(term) ? 0.2 : false,
  });
  const exact = tools.filter(({ name }) => name === query.trim());
  return [...new Set([...exact, ...found.map(({ id }) => tools[id])])];
}
