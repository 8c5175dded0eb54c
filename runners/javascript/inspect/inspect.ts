import { parse } from "./parse.ts";
export function inspect(tool: any, schema: any) {
  tool.files.forEach((f: any) => f.path.endsWith(".json") || parse(f));
  return schema ?? { type: "object" };
}
