import { basename, dirname, join } from "node:path";
import { type Language, LANGUAGES } from "../../../runners/mod.ts";
import { Failure, messageOf, UsageFailure } from "../../errors/failure.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/exact.ts";
import { parseJsonc } from "../../json/jsonc/parse.ts";
import { realPathOf } from "../../files/real_path.ts";
import { DANGERZONE_FILE, DIY_FOLDER, findOlderStores, isDiyTool } from "./find_stores.ts";
import { checkSourcePath, readSource } from "../source/path.ts";
import { readTextFile } from "../../files/text_file.ts";

export interface OlderTools {
  /** `input` is for `readFields`, with the source inlined. */
  found: { input: JsonObject; from: string }[];
  skipped: { from: string; reason: string }[];
}

const MOST_BYTES = 200_000_000;
/** Only these are carried over, so that a store cannot declare permissions. */
const DANGERZONE_FIELDS = ["name", "description", "input_schema", "source"];
const DIY_FIELDS = ["name", "description", "returns", "language", "parameters", "entryPoint"];

/** Reads dangerzone-mcp's file, diy-tools-mcp's folder, or a project's own. Changes nothing. */
export function readOlderStore(path: string): Promise<OlderTools> {
  return Promise.try(() => {
    const tools: OlderTools = { found: [], skipped: [] };
    const store = join(realPathOf(dirname(path)), basename(path));
    if (!isUnlinkedFolder(store)) readDangerzone(store, tools);
    else {
      const within = basename(store) === DIY_FOLDER ? [] : findOlderStores(store);
      for (const found of within.length > 0 ? within : [store]) {
        (isUnlinkedFolder(found) ? readDiy : readDangerzone)(found, tools);
      }
    }
    return tools;
  });
}

function readDangerzone(path: string, tools: OlderTools): void {
  const store = readJson(path);
  if (!isJsonObject(store) || !Array.isArray(store.tools) || store.version !== 1) {
    throw new UsageFailure(
      `${path} is not a dangerzone-mcp catalog, which has "version": 1 and a list of "tools". ` +
        `Name a ${DANGERZONE_FILE} file, or diy-tools-mcp's ${DIY_FOLDER} folder.`,
    );
  }
  store.tools.forEach((tool, at) =>
    collect(tools, `${basename(path)}, tool ${at + 1}`, () => {
      if (!isJsonObject(tool) || typeof tool.name !== "string" || typeof tool.source !== "string") {
        throw new Failure('It is not a tool: it lacks a "name" or a "source".');
      }
      return { ...pick(tool, DANGERZONE_FIELDS), language: "python", call_style: "object" };
    })
  );
}

function readDiy(folder: string, tools: OlderTools): void {
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
  for (const name of names.filter((name) => name.endsWith(".json"))) {
    collect(tools, `${basename(folder)}/${name}`, () => {
      const tool = readJson(join(folder, name));
      if (tool === undefined) throw new Failure("The file is empty.");
      if (!isDiyTool(tool)) throw new Failure("It is not a tool of diy-tools-mcp.");
      return diyInput(tool as JsonObject, dirname(folder));
    });
  }
}

function diyInput(tool: JsonObject, root: string): JsonObject {
  const language = (tool.language === "node" ? "javascript" : tool.language) as Language;
  if (!LANGUAGES.includes(language)) {
    throw new Failure(`Its language is not one of ${LANGUAGES.join(", ")}.`);
  }
  const input = pick(tool, DIY_FIELDS);
  if (tool.code) input.code = tool.code;
  else {
    const path = checkSourcePath({ root }, String(tool.codePath), language);
    const code = readSource(join(root, path));
    if (code === undefined) throw new Failure(`Its codePath, ${path}, does not exist in ${root}.`);
    input.code = code;
  }
  // diy-tools-mcp takes 0 for the default. What is no number is left for `readFields` to refuse.
  const timeout = Number(tool.timeout ?? 0);
  if (Number.isNaN(timeout)) input.timeout = tool.timeout;
  else if (timeout > 0) input.timeout = Math.max(Math.ceil(timeout), 100);
  // diy-tools-mcp installs nothing, and for these two languages there is no registry to name.
  const installable = language !== "bash" && language !== "ruby";
  if (installable && Array.isArray(tool.dependencies) && tool.dependencies.length > 0) {
    input.dependencies = tool.dependencies;
  }
  return input;
}

function collect(tools: OlderTools, from: string, read: () => JsonObject): void {
  try {
    tools.found.push({ input: read(), from });
  } catch (error) {
    tools.skipped.push({ from, reason: messageOf(error) });
  }
}

function readJson(path: string): Json | undefined {
  const text = readTextFile(path, MOST_BYTES);
  if (text !== undefined) return parseJsonc(text, path);
  throw new UsageFailure(
    `There is nothing at ${path}. Name a ${DANGERZONE_FILE} file or a ${DIY_FOLDER} folder.`,
  );
}

function pick(tool: JsonObject, fields: string[]): JsonObject {
  return Object.fromEntries(Object.entries(tool).filter(([field]) => fields.includes(field)));
}

function isUnlinkedFolder(path: string): boolean {
  try {
    return Deno.lstatSync(path).isDirectory;
  } catch {
    return false;
  }
}
