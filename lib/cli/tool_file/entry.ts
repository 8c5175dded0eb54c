import { basename, dirname, extname, join, relative, sep } from "node:path";
import { languageOfShebang } from "../../authoring/source/language.ts";
import { programOf } from "../../catalog/program.ts";
import type { Kiln } from "../../kiln/kiln.ts";
import { DECLARED_KINDS } from "../../permissions/kinds.ts";
import type { Project } from "../../project/project.ts";
import { languageOf, runnerFor } from "../../../runners/mod.ts";
import { UsageFailure } from "../../errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../json/exact.ts";
import { parseJsonc } from "../../json/jsonc/parse.ts";
import { LIMITS } from "../../product/limits.ts";
import { isWithin, realPathOf } from "../../files/real_path.ts";
import type { Flags } from "../arguments/flags.ts";
import { nameOfInput, readInput } from "../terminal/input.ts";
import { wholeNumber } from "../arguments/values.ts";
import { openingComment } from "../../authoring/source/opening_comment.ts";

/** This leaves room for a source at its limit, with every character escaped. */
const MOST_JSON_BYTES = LIMITS.sourceBytes * 7;

export interface Draft {
  /** What the file and the flags say. */
  stated: JsonObject;
  /** Values for a new tool only, which must not replace those of an existing one. */
  defaults?: JsonObject;
}

interface Place {
  project: Project;
  kiln: Kiln;
  /** The tool will be saved, so a file outside the project may be copied into it. */
  isKept?: boolean;
}

/** The entry that a source file or a JSON file stands for. Flags win over what the file says. */
export async function entryFrom(
  file: string,
  flags: Flags,
  place: Place,
): Promise<Draft> {
  const { stated: entry, defaults }: Draft = file === "-" || /\.jsonc?$/i.test(file)
    ? { stated: objectIn(await readInput(file, MOST_JSON_BYTES), nameOfInput(file)) }
    : await sourceEntry(file, flags, place);
  return { stated: await withFlags(entry, flags), defaults };
}

/** Lays the fields that the flags give over those of `entry`. */
export async function withFlags(entry: JsonObject, flags: Flags): Promise<JsonObject> {
  const permissions = given(
    Object.fromEntries(DECLARED_KINDS.map((key) => [key, flags[key]])),
  );
  const whole = (name: "timeout-ms" | "memory-mb"): number | undefined =>
    flags[name] === undefined ? undefined : wholeNumber(`--${name}`, flags[name]);
  return {
    ...entry,
    ...given({
      name: flags.name,
      description: flags.description,
      language: flags.language,
      input_schema: flags.schema && await schemaFrom(flags.schema),
      entry_point: flags["entry-point"],
      call_style: flags["call-style"],
      watch: flags.watch,
      dependencies: flags.dependency,
      timeout_ms: whole("timeout-ms"),
      memory_mb: whole("memory-mb"),
      keep_alive: flags["keep-alive"],
    }),
    ...Object.keys(permissions).length > 0 &&
      { permissions: { ...isJsonObject(entry.permissions) && entry.permissions, ...permissions } },
  };
}

async function sourceEntry(
  file: string,
  flags: Flags,
  { project: { root }, kiln, isKept }: Place,
): Promise<Draft> {
  const source = await readInput(file, LIMITS.sourceBytes);
  const usual = languageOf(file) ?? (extname(file) ? undefined : languageOfShebang(source));
  const language = flags.language ?? usual ?? languageOfShebang(source);
  if (!language) {
    throw new UsageFailure(`The name of ${file} does not tell its language. Pass --language.`);
  }
  const entryPoint = flags["entry-point"] ?? "main";
  const stem = basename(file, extname(file)).replace(/[^\w.-]+/g, "_");
  const entry = { name: entryPoint === "main" ? stem : entryPoint, language };
  const description = openingComment(source) ??
    (language === "python" ? await parserDescription(source, kiln) : undefined) ??
    `Runs ${entryPoint} in ${basename(file)}.`;
  const defaults = { description };
  // Only a file in the project can be watched.
  const path = join(realPathOf(dirname(file)), basename(file));
  if (root && usual && isWithin(root, path)) {
    return {
      stated: { ...entry, source_path: relative(root, path).replaceAll(sep, "/") },
      defaults,
    };
  }
  if (flags.watch) {
    throw new UsageFailure(`--watch needs a source file inside the project; ${path} is not one.`);
  }
  if (!root || !isKept || !usual || language !== usual) {
    return { stated: { ...entry, source }, defaults };
  }
  const { takeScript } = await import("../../authoring/import/outside_script.ts");
  const { dependencies, sourcePath } = await takeScript(file, {
    language: usual,
    root,
    runtimes: kiln,
  });
  return {
    stated: { ...entry, ...sourcePath ? { source_path: sourcePath } : { source } },
    defaults: { ...defaults, ...dependencies && { dependencies } },
  };
}

/** What a Python script's parser says that it does. The add itself reports a source that is wrong. */
async function parserDescription(source: string, kiln: Kiln): Promise<string | undefined> {
  if (!/argparse|click|typer/.test(source)) return undefined;
  const program = programOf({ name: "", description: "", language: "python", source });
  const options = { interpreter: await kiln.interpreter("python"), diy: false, defaulted: false };
  const inspection = await (await runnerFor("python")).inspect(program, options).catch(() => {});
  return inspection?.commandLine && inspection.schema.description as string | undefined;
}

async function schemaFrom(flag: string): Promise<JsonObject> {
  if (flag.trimStart().startsWith("{")) return objectIn(flag, "--schema");
  return objectIn(await readInput(flag, MOST_JSON_BYTES), nameOfInput(flag));
}

function objectIn(text: string, origin: string): JsonObject {
  const value = parseJsonc(text, origin);
  if (isJsonObject(value)) return value;
  throw new UsageFailure(`Expected one JSON object in ${origin}.`);
}

function given(fields: Partial<JsonObject>): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as JsonObject;
}
