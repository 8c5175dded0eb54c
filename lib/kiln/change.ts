import { FailedAfterApproval } from "../authoring/approval/accept.ts";
import type { Approvals, Context } from "../authoring/approval/approvals.ts";
import type { Draft } from "../authoring/draft.ts";
import type { ExampleReport } from "../authoring/examples.ts";
import { type Saved, type SaveServices, saveTool } from "../authoring/save.ts";
import type { Remedy } from "../errors/remedy.ts";
import { notReady } from "../inventory/explain.ts";
import type { ToolStatus } from "../inventory/status.ts";
import type { JsonObject } from "../json/exact.ts";
import { removeIfUnchanged } from "./remove.ts";

/** The reply to an add, an edit or a restore. */
export interface Change {
  name: string;
  status: "added" | "edited" | "restored";
  state: ToolStatus["state"];
  revision: number;
  /** The schema, when it was inferred. */
  input_schema?: JsonObject;
  examples?: ExampleReport[];
  /** What a pending tool waits for. */
  approval?: string;
  remedies?: Remedy[];
}

export interface ChangeServices extends SaveServices {
  approvals(): Promise<Approvals>;
}

export interface Plan {
  name: string;
  action: Change["status"];
  /** A tool that is not stored now goes into the personal catalog. */
  personal?: boolean;
  /** Drafts the change from the tool as it is. It is called again if another change lands first. */
  draft(previous: ToolStatus | undefined): Draft;
}

/** Saves a new revision, and asks the user about it if it needs approval. */
export async function changeTool(
  { name, action, personal, draft }: Plan,
  context: Context,
  services: ChangeServices,
): Promise<Change> {
  const { inventory } = services;
  inventory.requireWritable();
  let saved: Saved | undefined;
  while (!saved) {
    const found = inventory.snapshot().status(name);
    // A project's new tool leaves a personal tool of the same name as it is, and hides it.
    const previous = action === "added" && found?.personal && !personal ? undefined : found;
    const purpose = { kind: "revision", action, previous } as const;
    saved = await saveTool({ ...draft(previous), personal }, { purpose, context }, services);
  }

  let { tool, examples } = saved;
  let declined = false;
  try {
    const asked = tool.state === "pending" && await (await services.approvals()).ask(name, context);
    if (asked && asked.answer === "approved") {
      [tool, examples] = [inventory.status(name), asked.examples];
    }
    declined = asked && asked.answer === "declined";
  } catch (error) {
    // An add that fails its checks stores nothing, also when those checks had to wait for a yes.
    if (action !== "added" || !(error instanceof FailedAfterApproval)) throw error;
    throw await removeIfUnchanged(tool, services).catch(() => false) ? error.failure : error;
  }

  const reply: Change = { name, status: action, state: tool.state, revision: tool.revision };
  const entry = tool.trust === "none" ? undefined : tool.entry;
  if (entry?.inferred_schema) reply.input_schema = entry.input_schema;
  if (examples.length > 0) reply.examples = examples;
  if (tool.state === "ready") return reply;
  const { message, remedies } = notReady(tool, inventory, { declined });
  const waiting = entry?.examples?.length ? "\nIts examples run once it is approved." : "";
  return { ...reply, approval: message + waiting, remedies };
}
