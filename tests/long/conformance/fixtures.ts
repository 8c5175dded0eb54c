import { tool } from "../../support/entries.ts";

const text = (text) => ({ type: "text", text });
const image = { type: "image", data: btoa("\x89PNG\r\n\x1a\n"), mimeType: "image/png" };
const audio = { type: "audio", data: btoa("RIFF\x04\0\0\0WAVE"), mimeType: "audio/wav" };
const resource = {
  type: "resource",
  resource: { uri: "test://embedded-resource", mimeType: "text/plain", text: "Embedded." },
};

const showing = (name, ...$content) => tool(name, `return ${JSON.stringify({ $content })};`);
/** It waits for approval, so a call to it asks the user. */
const asking = (name) => tool(name, "return 1;", { permissions: { read: ["data"] } });

/** The tools that the suite calls by name, as ordinary catalog entries. */
export const FIXTURES = [
  showing("test_simple_text", text("Some text.")),
  showing("test_image_content", image),
  showing("test_audio_content", audio),
  showing("test_embedded_resource", resource),
  showing("test_multiple_content_types", text("Three kinds:"), image, resource),
  tool("test_error_handling", 'throw new Error("It always fails.");'),
  tool(
    "test_tool_with_progress",
    `for (const done of [0, 50, 100]) {
      context.progress(done, 100);
      await new Promise((go) => setTimeout(go, 50));
    }`,
  ),
  tool(
    "publish",
    `const resources = [
      { uri: "test://static-text", mimeType: "text/plain", text: "Some text." },
      { uri: "test://static-binary", mimeType: "image/png", blob: "${image.data}" },
      { uri: "test://template/" + args.id + "/data", text: JSON.stringify(args) },
    ];
    return { $content: resources.map((resource) => ({ type: "resource", resource })) };`,
  ),
  tool("json_schema_2020_12_tool", "return args;", {
    input_schema: {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      type: "object",
      $defs: { address: { $anchor: "addressDef", type: "object" } },
      properties: { address: { $ref: "#/$defs/address" }, phone: { type: "string" } },
      allOf: [{ anyOf: [{ required: ["address"] }, { required: ["phone"] }] }],
      if: { required: ["phone"] },
      then: { minProperties: 1 },
      else: { required: ["address"] },
      additionalProperties: false,
    },
  }),
  tool("test_logging_tool", 'console.log("A line.");'),
  tool("test_custom_headers", "return args;", {
    input_schema: {
      type: "object",
      properties: { region: { type: "string", "x-mcp-header": "Region" } },
      required: ["region"],
    },
  }),
  tool(
    "test_trigger_tool_change",
    `const catalog = JSON.parse(Deno.readTextFileSync("toolkiln.jsonc"));
    catalog.tools[0].description += " Changed.";
    Deno.writeTextFileSync("next.jsonc", JSON.stringify(catalog));
    Deno.renameSync("next.jsonc", "toolkiln.jsonc");`,
    // No scope can hold the catalog.
    { permissions: { unsandboxed: true } },
  ),
  asking("test_streaming_elicitation"),
  asking("test_input_required_result_elicitation"),
  asking("test_input_required_result_request_state"),
  asking("test_input_required_result_tampered_state"),
];
