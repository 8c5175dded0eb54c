import {
  type ListResourcesResult,
  type ReadResourceResult,
  ResourceNotFoundError,
  type TextResourceContents,
} from "@modelcontextprotocol/server";
import { stringifyExact } from "../json/exact.ts";
import type { Project } from "../project/project.ts";
import { hasSkills } from "../skills/store.ts";
import { KeptResults, RESULT_GONE, RESULT_PREFIX } from "./results/kept_results.ts";

const EXAMPLE_PREFIX = "toolkiln://examples/";
const mimeType = "application/json";

/** Serves the imported Skills, the example tools and the kept results as MCP resources. */
export class Resources {
  readonly kept: KeptResults = new KeptResults();
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Kept results are left out: each is for the client that was given its link. */
  async list(): Promise<ListResourcesResult> {
    const { EXAMPLES } = await import("../../examples/mod.ts");
    const resources = EXAMPLES.map(({ name, description }) => (
      { uri: EXAMPLE_PREFIX + name, name, description, mimeType }
    ));
    const skills = await (await this.#skills())?.listSkillResources(this.#project) ?? [];
    return { resources: [...skills, ...resources] };
  }

  async read(uri: string): Promise<ReadResourceResult> {
    const isResult = uri.startsWith(RESULT_PREFIX);
    const found = this.kept.read(uri) ?? await readExample(uri) ??
      (await this.#skills())?.readSkillFile(uri, this.#project);
    if (found) return { contents: [found] };
    throw new ResourceNotFoundError(
      uri,
      isResult ? RESULT_GONE : "No resource has that URI. resources/list names the examples.",
    );
  }

  async #skills(): Promise<typeof import("./skills.ts") | undefined> {
    return hasSkills(this.#project) ? await import("./skills.ts") : undefined;
  }
}

async function readExample(uri: string): Promise<TextResourceContents | undefined> {
  const { EXAMPLES } = await import("../../examples/mod.ts");
  const example = EXAMPLES.find(({ name }) => EXAMPLE_PREFIX + name === uri);
  return example && { uri, text: stringifyExact(example.entry, 2), mimeType };
}
