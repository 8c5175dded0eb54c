import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";

/*
 * A tool's state is `{ past, approved }`: the version of each revision (null for a removal), and
 * the scope that the user has approved.
 */
export const presentOf = ({ past }) => past.at(-1) ?? undefined;

export function isReady(state) {
  const version = presentOf(state);
  return version !== undefined && [undefined, state.approved].includes(version.scope);
}

export const saved = (state, version) => ({ ...state, past: [...state.past, version] });
export const removed = ({ past }) => ({ past: [...past, null] });
export const revoked = ({ past }) => ({ past });
export const approved = (state) =>
  isReady(state) ? state : { ...state, approved: presentOf(state).scope };

/** What a listing and the history should say. */
export function lookOf(state) {
  const present = presentOf(state);
  const status = present && (isReady(state) ? "ready" : "pending");
  const revisions = state.past.length;
  return { id: present?.id, status, revision: present && revisions, revisions };
}

/** What one name should be. It has one change at a time, and any number of calls beside it. */
export class ModelTool {
  state = { past: [] };
  /** While a change is under way, each state that it may pass through. */
  possible = undefined;
  #listeners = new Set();

  constructor(name, observer) {
    this.name = name;
    this.observer = observer;
  }

  begin(possible) {
    this.check([this.state], "while nothing was changing it");
    this.possible = possible;
    for (const states of this.#listeners) states.push(...possible);
  }

  /** Takes the state that the disk has, which must be one of these. */
  check(allowed, when) {
    const { name, observer } = this;
    const tool = observer.tools().find((tool) => tool.name === name);
    const found = {
      id: tool?.entry?.description,
      status: tool?.state,
      revision: tool?.revision,
      revisions: this.#history().length,
    };
    const state = allowed.find((state) => isDeepStrictEqual(lookOf(state), found));
    const [is, expected] = [found, allowed.slice(0, 4).map(lookOf)].map((x) => JSON.stringify(x));
    assert.ok(state, `${name} is ${is} ${when}. It should be one of ${expected}.`);
    assert.notEqual(tool?.trusted, false, `${name} lost its trust ${when}.`);
    this.state = state;
    this.possible = undefined;
  }

  checkHistory() {
    const found = this.#history().map(({ action, revision }) =>
      action === "removed" ? null : this.observer.view(this.name, revision).entry.description
    );
    assert.deepEqual(found, this.state.past.map((version) => version?.id ?? null));
  }

  /** Makes a call. Only a version that was ready meanwhile may answer, and only to this call. */
  async call(send) {
    const token = crypto.randomUUID();
    const states = [this.state, ...this.possible ?? []];
    this.#listeners.add(states);
    const answer = await send({ token }).finally(() => this.#listeners.delete(states));
    if (answer.error !== undefined || answer.cut) return answer;
    const allowed = states.filter(isReady).map(presentOf)
      .map(({ id, scope = "" }) => [id, token, scope]);
    assert.ok(
      allowed.some((result) => isDeepStrictEqual(result, answer.reply.result)),
      `${this.name} answered ${JSON.stringify(answer.reply)}, not ${JSON.stringify(allowed)}.`,
    );
    return answer;
  }

  #history() {
    try {
      return this.observer.history(this.name);
    } catch (error) {
      if (/^No tool is named/.test(error.message)) return [];
      throw error;
    }
  }
}
