import type { JsonObject } from "../../json/exact.ts";
import { subschemas } from "../../schemas/structure/walk.ts";

const KEYWORD = "x-mcp-header";
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: unknown[] = ["string", "integer", "boolean"];

/**
 * Deletes from a schema each `x-mcp-header` that MCP does not allow, because an HTTP client drops
 * the whole tool for one. The hint must name a header, once, on a string, integer or boolean that
 * is reached through `properties` alone.
 */
export function deleteInvalidHeaderHints(root: JsonObject): void {
  const used = new Set<string>();
  const visit = (schema: JsonObject, reachable: boolean): void => {
    const name = schema[KEYWORD];
    const allowed = reachable && HEADER_TYPES.includes(schema.type) && typeof name === "string" &&
      HEADER_NAME.test(name) && !used.has(name.toLowerCase());
    if (allowed) used.add(name.toLowerCase());
    else delete schema[KEYWORD];
    for (const [keyword, child] of subschemas(schema)) {
      visit(child, reachable && keyword === "properties");
    }
  };
  visit(root, true);
}
