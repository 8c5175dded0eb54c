import type { CallToolResult, TextContent } from "@modelcontextprotocol/server";
import { structuredForm } from "./structured.ts";

/** Sends a JSON object as text, and as structured content if every client can read that exactly. */
export function jsonResult(json: string): CallToolResult {
  const structuredContent = structuredForm(json);
  return { content: [textBlock(json)], ...(structuredContent && { structuredContent }) };
}

export function textBlock(text: string): TextContent {
  return { type: "text", text: text.toWellFormed() };
}
