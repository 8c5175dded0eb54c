import { runnerFor } from "../../runners/mod.ts";
import type { Inspection, InspectOptions } from "../../runners/runner.ts";
import type { Runtimes } from "../calls/runtimes.ts";
import type { Entry } from "../catalog/entry.ts";
import { programOf } from "../catalog/program.ts";
import { Failure } from "../errors/failure.ts";
import { realPathOf } from "../files/real_path.ts";
import type { JsonObject } from "../json/exact.ts";
import { covers, declaredScopes, parseClaim } from "../permissions/claims.ts";
import type { Project } from "../project/project.ts";
import type { SourceOrigin } from "./draft.ts";
import { describeFence, refuseFence } from "./input/fence.ts";

/** Checks an entry's packages and schemas, which needs none of its source. */
export async function checkDeclarations(entry: Entry): Promise<void> {
  if (entry.dependencies?.length) {
    const { registry } = await runnerFor(entry.language);
    if (!registry) {
      throw new Failure(
        `A ${entry.language} tool cannot have "dependencies": only npm and PyPI packages are ` +
          `installed. Name the programs that it needs under "run" instead.`,
      );
    }
    (await import("../packages/mod.ts")).checkDependencies(registry, entry.dependencies);
  }
  for (const role of ["input_schema", "output_schema"] as const) {
    const schema = entry[role];
    if (schema) await (await import("../schemas/check.ts")).checkSchema(schema, role);
  }
}

/** Checks an entry's source without running it, and infers its call style and its schema. */
export async function inspectSource(
  entry: Entry,
  { diy = false, defaulted = false, replaces }: SourceOrigin,
  runtimes: Runtimes,
): Promise<Entry> {
  const { source = "", language } = entry;
  refuseFence(source);
  const runner = await runnerFor(language);
  const interpreter = await runtimes.interpreterFor(entry);
  const options = {
    interpreter,
    diy,
    defaulted,
    project: projectAsSeenBy(entry, runtimes.project),
  };
  const inspect: Inspect = (of, call_style) =>
    runner.inspect(programOf({ ...of, call_style }), { ...options, schema: declaredSchema(of) });
  try {
    const { callStyle, schema, commandLine } = replaces?.call_style && replaces.source !== undefined
      ? await inspectReplacement(entry, replaces, inspect)
      : await inspect(entry, entry.call_style);
    const inferred_schema = declaredSchema(entry) ? undefined : true;
    if (callStyle === "command" && entry.keep_alive) {
      throw new Failure('A command-line program ends with each call. Leave out "keep_alive".');
    }
    const inferred = { call_style: callStyle, command_line: commandLine, input_schema: schema };
    return { ...entry, ...inferred, inferred_schema };
  } catch (error) {
    const cause = describeFence(source) || describeLineEnds(entry);
    if (cause && error instanceof Failure && error.code === "invalid") {
      error.message += `\n${cause}`;
    }
    throw error;
  }
}

export function projectAsSeenBy(
  { permissions = {} }: Entry,
  project: Project,
): InspectOptions["project"] {
  const { root } = project;
  const canRead = (path: string): boolean =>
    (["read", "write"] as const).some((kind) =>
      declaredScopes(permissions, kind).some((scope) =>
        covers(parseClaim(kind, scope, project), { kind: "read", value: realPathOf(path) })
      )
    );
  return root === undefined
    ? undefined
    : { root, canRead: (path) => permissions.unsandboxed || canRead(path) };
}

/** Bash and Ruby read a file whose lines end in a lone carriage return as one line. */
function describeLineEnds({ source = "", language }: Entry): string | undefined {
  const isOneLine = source.includes("\r") && !source.includes("\n");
  if (!isOneLine || (language !== "bash" && language !== "ruby")) return undefined;
  return "Its lines end in a lone carriage return. Save it with LF or CRLF line ends.";
}

type Inspect = (entry: Entry, callStyle: Entry["call_style"]) => Promise<Inspection>;

/** A call style that the old signature implied follows the new one. One that was chosen is kept. */
async function inspectReplacement(entry: Entry, old: Entry, inspect: Inspect): Promise<Inspection> {
  const inferred = inspect(entry, undefined);
  const styleOf = (inspection: Promise<Inspection>): Promise<Entry["call_style"]> =>
    inspection.then(({ callStyle }) => callStyle, () => undefined);
  const wasChosen = await styleOf(inferred) !== old.call_style &&
    await styleOf(inspect(old, undefined)) !== old.call_style;
  return wasChosen ? inspect(entry, old.call_style).catch(() => inferred) : inferred;
}

function declaredSchema({ inferred_schema, input_schema }: Entry): JsonObject | undefined {
  return inferred_schema ? undefined : input_schema;
}
