import assert from "node:assert/strict";
import { approved, isReady, lookOf, presentOf, removed, revoked, saved } from "./model.ts";
import { entryOf, newVersion } from "./versions.ts";

/** The errors that the harness gives cause for. Any other is a fault. */
const EXCUSES = {
  "disk full": /No space left/i,
  "worker killed": /SIGKILL|was killed|status 137/,
  "pending": /pending/,
  "unknown tool": /No tool is named/,
  "revoked": /revoked/,
};

/** One thing that a front does, chosen by `dice`: some calls at once, or a change. */
export async function step(front, { tools, dice, count, unexpected }) {
  const tally = (kind, { error, cut }) => {
    const excuse = error && Object.keys(EXCUSES).find((key) => EXCUSES[key].test(error));
    if (error !== undefined && !excuse) unexpected.add(error);
    else count(`${kind}s ${cut ? "cut off" : excuse ? `refused (${excuse})` : "done"}`);
  };
  if (dice.below(5) < 2) {
    const chosen = Array.from({ length: front.callsAtOnce }, () => dice.pick(tools));
    const calls = chosen.map((tool) => tool.call((args) => front.call(tool.name, args)));
    for (const answer of await Promise.all(calls)) tally("call", answer);
    return;
  }
  const tool = dice.pick(tools.filter(({ possible }) => !possible));
  const before = tool.state;
  const { title, send, after, halfway = [] } = dice.pick(changesOf(tool, front, dice));
  tool.begin([after, ...halfway]);
  const answer = await send();
  const allowed = answer.reply ? [after] : [before, ...halfway, ...answer.cut ? [after] : []];
  tool.check(allowed, `after ${title} gave ${JSON.stringify(answer)}`);
  if (answer.reply?.revision) {
    const { status, revision } = lookOf(after);
    assert.partialDeepStrictEqual(answer.reply, { state: status, revision });
  }
  tally("change", answer);
}

/** `after` is the state once a change is acknowledged, and `halfway` where else it may stop. */
function changesOf({ name, state }, front, dice) {
  const present = presentOf(state);
  const yes = front.prompts && dice.below(2) === 0;
  const saving = (title, version, send) => {
    const stored = saved(state, version);
    if (!yes || isReady(stored)) return { title, send, after: stored };
    const undone = title === "add" ? [removed(stored)] : fallenBack(stored);
    return { title, send, after: approved(stored), halfway: [stored, ...undone] };
  };
  const version = newVersion(name, dice);
  const write = present ? "edit" : "add";
  const writing = saving(write, version, () => front[write](entryOf(name, version), yes));
  const changes = [writing, writing];

  const index = dice.below(state.past.length || 1);
  const old = state.past[index];
  if (old && old !== present) {
    changes.push(saving("restore", old, () => front.restore(name, index + 1, yes)));
  }
  if (!present) return changes;
  const plain = (title, after, halfway) =>
    front[title] && changes.push({ title, send: () => front[title](name), after, halfway });
  plain("remove", removed(state));
  // A server approves by a call, which may fail once the approval is stored.
  if (!isReady(state)) plain("approve", approved(state), [approved(state), ...fallenBack(state)]);
  else if (present.scope) plain("revoke", revoked(state));
  return changes;
}

/** A change whose approval fails gives way to an earlier revision. */
function fallenBack(state) {
  return state.past.filter(Boolean).map((version) => saved(state, version));
}
