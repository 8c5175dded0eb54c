import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { resultOf } from "../../../runners/printed_result.ts";
import { stringifyExact } from "../../json/exact.ts";

/** Turns a successful result into the JSON of the plain data that a calling tool gets. */
export function plainDataOf({ structuredContent, content = [] }: CallToolResult): string {
  if (structuredContent !== undefined) return stringifyExact(structuredContent);
  // A tool that returns this form as its own result shows the images to the client.
  if (!content.every((block) => block.type === "text")) {
    return stringifyExact({ $content: content });
  }
  const values = content.map(({ text }) => valueOfText(text));
  return values.length > 1 ? `[${values.join()}]` : values[0] ?? "null";
}

/** The words of a result that reports an error. */
export function errorTextOf({ structuredContent, content = [] }: CallToolResult): string {
  const textOf = (block: ContentBlock): string[] => block.type === "text" ? [block.text] : [];
  return content.flatMap(textOf).join("\n") || stringifyExact(structuredContent ?? "No reason.");
}

/** Text is JSON by the rule for printed results. Other text is kept whole, with its last newline. */
function valueOfText(text: string): string {
  const reply = resultOf(text);
  return "json" in reply && !reply.json.startsWith('"') ? reply.json : JSON.stringify(text);
}
