import type { CallContext } from "../../calls/context.ts";
import { Failure } from "../../errors/failure.ts";
import { codeDigests } from "../../inventory/binding.ts";
import { notReady } from "../../inventory/explain.ts";
import { digestOf } from "../../json/digest.ts";
import type { ExampleReport } from "../examples.ts";
import type { SaveServices } from "../save.ts";
import { accept, changedSinceShown, FailedAfterApproval } from "./accept.ts";
import { allowForProject } from "./project_wide.ts";
import { type ApprovalRequest, type Proposal, propose } from "./request.ts";

/**
 * `always` also approves the same scopes for every tool of the project. `unanswered` covers a prompt
 * that was cancelled, timed out or could not be shown.
 */
export type Answer = "approved" | "always" | "declined" | "unanswered";

export interface Context extends CallContext {
  /** Puts a request to the user. Without it, a tool that needs approval stays pending. */
  ask?(request: ApprovalRequest): Promise<Answer>;
  /** Tells whether a yes that the user gave to a run already answers this proposal. */
  approvedBefore?(proposal: Proposal): boolean;
}

/** Asks the user about pending tools, and remembers what they declined. */
export class Approvals {
  readonly #services: SaveServices;
  /** A front gets only the request, so it can neither alter what a yes means nor use a yes twice. */
  readonly #open = new WeakMap<ApprovalRequest, Proposal>();
  readonly #declined = new Set<string>();

  constructor(services: SaveServices) {
    this.#services = services;
  }

  /** What a tool waits for. A ready tool waits for nothing. */
  async request(name: string): Promise<ApprovalRequest | undefined> {
    return (await this.#propose(name))?.request;
  }

  async approve(request: ApprovalRequest, context: CallContext): Promise<ExampleReport[]> {
    const proposal = this.#open.get(request);
    this.#open.delete(request);
    if (!proposal) throw changedSinceShown(request.name);
    return await accept(proposal, context, this.#services);
  }

  /** Puts a pending tool to the user, unless they have already declined the same request. */
  async ask(
    name: string,
    context: Context,
  ): Promise<{ answer: Answer; examples: ExampleReport[] }> {
    if (!context.ask && !context.approvedBefore) return { answer: "unanswered", examples: [] };
    const proposal = await this.#propose(name);
    if (!proposal) return { answer: "approved", examples: [] };
    const answer = context.approvedBefore?.(proposal)
      ? "approved"
      : await this.#put(proposal, context);
    if (answer !== "approved" && answer !== "always") return { answer, examples: [] };
    return {
      answer: "approved",
      examples: await this.#accept(proposal, answer === "always", context),
    };
  }

  /** Puts code that is to run once to the user. A yes is recorded only if it is for the project. */
  async askForRun(proposal: Proposal, context: Context): Promise<Exclude<Answer, "always">> {
    const revocations = (): number =>
      this.#services.inventory.snapshot().contents.allowed.revocations;
    const before = revocations();
    const answer = await this.#put(proposal, context);
    if (answer !== "always") return answer;
    // A revocation after the user was asked overrules their yes.
    if (revocations() === before) await allowForProject(proposal.consent.claims, this.#services);
    return "approved";
  }

  async #put(proposal: Proposal, context: Context): Promise<Answer> {
    const { request } = proposal;
    const key = identify(proposal);
    if (!context.ask) return "unanswered";
    if (this.#declined.has(key)) return "declined";
    const answer = await context.ask(request);
    if (answer === "declined") {
      this.#declined.add(key);
      this.#services.log.change("declined", request.name);
    }
    return answer === "always" && !request.offersAlways ? "approved" : answer;
  }

  async #accept(
    proposal: Proposal,
    always: boolean,
    context: CallContext,
  ): Promise<ExampleReport[]> {
    const allow = async (): Promise<void> => {
      if (always) await allowForProject(proposal.consent.claims, this.#services);
    };
    const examples = await this.approve(proposal.request, context).catch(async (error) => {
      // The user's choice for the project stands if this tool fails its examples, but not if their
      // yes has been overtaken by a change or a revocation.
      if (error instanceof FailedAfterApproval) await allow();
      throw error;
    });
    await allow();
    return examples;
  }

  async #propose(name: string): Promise<Proposal | undefined> {
    const { inventory } = this.#services;
    inventory.freshSnapshot(name);
    const tool = inventory.status(name);
    if (tool.state === "ready") return undefined;
    if (tool.state === "invalid") throw notReady(tool, inventory);
    const proposal = await propose(tool, this.#services);
    this.#open.set(proposal.request, proposal);
    return proposal;
  }
}

/** Two requests are the same if they ask for the same access and, where it counts, the same code. */
function identify({ request, entry, consent }: Proposal): string {
  const code = request.showCode && !(entry instanceof Failure) && codeDigests(entry);
  const claims = consent.claims.map(({ kind, value, binding }) =>
    JSON.stringify([kind, value, binding])
  ).sort();
  return digestOf([request.name, [...new Set(claims)], code, consent.callees]);
}
