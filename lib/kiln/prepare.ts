import { runnerFor } from "../../runners/mod.ts";
import type { Inspection } from "../../runners/runner.ts";
import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { type Claim, covers } from "../permissions/claims.ts";
import { absolutePath } from "../project/paths.ts";
import type { Installed } from "../packages/mod.ts";
import type { Core } from "./core.ts";
import type { Context } from "./kiln.ts";
import { programOf } from "./program.ts";

/** How an entry arrived, where that decides how its source is read. */
export interface Arrival {
  diy?: boolean;
  defaulted?: boolean;
  /** The source is new, and not from an older server, whose tools are taken as they are. */
  fresh?: boolean;
  /** The entry whose source is being replaced, when no call style was stated. */
  replaces?: Entry;
}

/** The checks that need no source. */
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

/**
 * The entry with its file and that file's imports read afresh. Throws `UnreadableSource` for one
 * that `granted` does not cover. Leave to read the file itself, by name, extends to its imports.
 */
export async function withFile(core: Core, entry: Entry, granted: Claim[] | "all"): Promise<Entry> {
  const { captureSource } = await import("../catalog/source_files.ts");
  const main = absolutePath(`./${entry.source_path}`, core.project);
  const mayRead = (value: string): boolean =>
    granted === "all" ||
    granted.some((claim) => covers(claim, { kind: "source", value: claim.imports ? main : value }));
  const { source, source_path, files } = await captureSource(core.project, {
    path: entry.source_path!,
    language: entry.language,
    interpreter: await core.interpreter(entry.language),
    mayRead,
  });
  return { ...entry, source, source_path, files };
}

/** The entry with its syntax checked, its call style decided and its schema inferred. */
export async function inspected(core: Core, entry: Entry, arrival: Arrival = {}): Promise<Entry> {
  const runner = await runnerFor(entry.language);
  const interpreter = await core.interpreter(entry.language);
  const { diy = false, defaulted = false, replaces } = arrival;
  const declared = (of: Entry) => of.inferred_schema ? undefined : of.input_schema;
  const inspect = (of: Entry, call_style: Entry["call_style"]): Promise<Inspection> =>
    runner.inspect(programOf({ ...of, call_style }), {
      interpreter,
      schema: declared(of),
      diy,
      defaulted,
    });

  /** A style that the old signature implied follows the new one. One that was chosen is kept. */
  async function inspectReplacement(old: Entry): Promise<Inspection> {
    const [afresh] = await Promise.allSettled([inspect(entry, undefined)]);
    const found = afresh.status === "fulfilled" ? afresh.value : undefined;
    if (found && found.callStyle === old.call_style) return found;
    const implied = await inspect(old, undefined).catch(() => undefined);
    const kept = implied?.callStyle === old.call_style
      ? undefined
      : await inspect(entry, old.call_style).catch(() => undefined);
    return kept ?? found ?? Promise.reject((afresh as PromiseRejectedResult).reason);
  }

  const { callStyle, schema, calledAt } = replaces?.call_style && replaces.source !== undefined
    ? await inspectReplacement(replaces)
    : await inspect(entry, entry.call_style);
  if (calledAt && arrival.fresh) {
    throw new Failure(
      `Line ${calledAt} calls ${entry.entry_point ?? "main"}, which toolkiln calls too, so each ` +
        `call would run it twice. Remove that line. To try the tool, give it "examples".`,
    );
  }
  const inferred_schema = declared(entry) ? undefined : true;
  return { ...entry, call_style: callStyle, input_schema: schema, inferred_schema };
}

/** The entry's packages: fetched if need be, at their pinned versions if it has any. */
export async function packagesOf(
  core: Core,
  entry: Entry,
  context: Context = {},
): Promise<Installed | undefined> {
  if (!entry.dependencies?.length) return undefined;
  const { install } = await import("../packages/mod.ts");
  let done = 0;
  return await install({
    registry: (await runnerFor(entry.language)).registry!,
    specs: entry.dependencies,
    pinned: entry.pinned,
    interpreter: await core.interpreter(entry.language),
    state: core.project.state,
    project: core.project.root,
    signal: context.signal ? AbortSignal.any([context.signal, core.closing]) : core.closing,
    onProgress: (message) => context.onProgress?.({ done: ++done, message }),
  });
}

export async function withPins(core: Core, entry: Entry, context: Context): Promise<Entry> {
  const installed = await packagesOf(core, entry, context);
  return { ...entry, pinned: installed && (entry.pinned ?? installed.pinned) };
}
