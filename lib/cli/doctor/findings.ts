import { type Language, LANGUAGES } from "../../../runners/mod.ts";
import { findOlderStores } from "../../authoring/import/find_stores.ts";
import type { Project } from "../../project/project.ts";
import { Failure, messageOf } from "../../errors/failure.ts";
import type { Kiln, Tool } from "../../kiln/kiln.ts";
import { count } from "../../text/plain_text.ts";
import { sandboxStatus } from "../../sandbox/mod.ts";
import { commandFor } from "../../project/commands.ts";
import { withRemedies } from "../remedies.ts";
import type { Settings } from "../../mcp/settings.ts";
import { INTERPRETER_FLAGS } from "../arguments/flags.ts";
import type { Finding } from "./finding.ts";
import { secretsFinding } from "./secrets.ts";

/** Checks everything that tools depend on. A broken catalog is one finding among the rest. */
export async function examine(kiln: Kiln, settings: Settings): Promise<Finding[]> {
  const { project } = settings;
  let tools: readonly Tool[] = [];
  const catalog = await attempt("catalog", "problem", () => {
    tools = kiln.tools();
    return `${project.catalog}, ${count(tools.length, "tool")}`;
  });
  const languages = LANGUAGES.map(async (language) => {
    const needed = tools.some(({ entry }) => entry?.language === language);
    const interpreter = await attempt(language, needed ? "problem" : "note", async () => {
      const { version, path } = await kiln.interpreter(language);
      return `${version}, ${path}`;
    });
    return interpreter.status === "ok"
      ? await trialFinding(language, interpreter.detail, settings)
      : interpreter;
  });
  return [
    projectFinding(project),
    catalog,
    { subject: "state", status: "ok", detail: project.state },
    ...await Promise.all([secretsFinding(kiln, project), sandboxFinding(), ...languages]),
    ...tools.flatMap((tool) => toolFinding(tool, project) ?? []),
    ...(project.root ? findOlderStores(project.root) : []).map((store): Finding => ({
      subject: "import",
      status: "note",
      detail: `${store} holds tools of another server.`,
      remedy: `To bring over any that the catalog lacks, run: ${
        commandFor(project, ["import"], store)
      }`,
    })),
  ];
}

/** Turns a check into a finding, which has the given `status` if the check fails. */
async function attempt(
  subject: string,
  status: Finding["status"],
  check: () => string | Promise<string>,
): Promise<Finding> {
  try {
    return { subject, status: "ok", detail: await check() };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { subject, status, detail: withRemedies(error.message, error.remedies) };
  }
}

async function trialFinding(
  language: Language,
  interpreter: string,
  settings: Settings,
): Promise<Finding> {
  const { runTrialTool } = await import("./trial.ts");
  try {
    await runTrialTool(language, settings);
    return { subject: language, status: "ok", detail: `${interpreter}; a tool ran` };
  } catch (error) {
    const other = INTERPRETER_FLAGS.some((name) => name === language)
      ? `, and try another interpreter with --${language} PATH`
      : "";
    return {
      subject: language,
      status: "problem",
      detail: `${interpreter}\nA tool that reads a folder and connects to 127.0.0.1 failed. ` +
        messageOf(error),
      remedy: `Check the sandbox finding and the project folder's permissions${other}.`,
    };
  }
}

function projectFinding({ root }: Project): Finding {
  if (root) return { subject: "project", status: "ok", detail: root };
  return {
    subject: "project",
    status: "note",
    detail: "None, so the personal catalog is in use.",
    remedy: "For a project's tools, run toolkiln in its folder or pass --project-dir.",
  };
}

async function sandboxFinding(): Promise<Finding> {
  const { enforced, detail } = await sandboxStatus();
  if (enforced) return { subject: "sandbox", status: "ok", detail };
  return {
    subject: "sandbox",
    status: "note",
    detail,
    remedy: "TypeScript and JavaScript run on Deno's permissions. Other languages, `run` and " +
      'wildcard hosts need Linux with Landlock, or macOS, or else the "unsandboxed" permission.',
  };
}

function toolFinding({ name, state, problem }: Tool, project: Project): Finding | undefined {
  if (state === "ready") return undefined;
  const detail = problem ? `${name}: ${problem}` : name;
  if (state === "pending") {
    const remedy = `To review it, run: ${commandFor(project, ["approve"], name)}`;
    return { subject: state, status: "note", detail, remedy };
  }
  const remedy = `Repair it in ${project.catalog}, or run: ${
    commandFor(project, ["remove"], name)
  }`;
  return { subject: state, status: "problem", detail, remedy };
}
