import assert from "node:assert/strict";
import { atTerminal, lacksTerminal } from "../../cli/terminal.ts";
import { orKill, spawn } from "../../support/product.ts";
import { connect, NO, YES } from "../../support/server.ts";

/*
 * A server and the command line, behind the same few methods. Each gives `{ reply }`, `{ error }`,
 * or `{ cut: true }` once the harness has killed the process and it is gone.
 */

class Front {
  child = undefined;
  #killed = new WeakSet();

  constructor(space) {
    this.space = space;
  }

  kill() {
    const { child } = this;
    this.child = undefined;
    this.#killed.add(child);
    child.kill("SIGKILL");
  }

  wasKilled = (child) => this.#killed.has(child);
}

export class Server extends Front {
  prompts = true;
  callsAtOnce = 6;
  #session;
  #yes = false;

  /** Starts a server if the last one was killed. */
  async ready() {
    if (this.child) return;
    await this.close();
    this.#session = await connect(this.space, { answer: () => this.#yes ? YES : NO });
    // The answer to a prompt may find the server dead.
    const { client } = this.#session;
    const { onMessage } = client;
    client.onMessage = (message) => onMessage(message).catch(() => {});
    this.child = client.child;
  }

  add = (entry, yes) => this.#send("add_tool", entry, yes);
  edit = (entry, yes) => this.#send("edit_tool", entry, yes);
  remove = (name) => this.#send("remove_tool", { name });
  restore = (name, revision, yes) => this.#send("restore_tool", { name, revision }, yes);
  approve = (name) => this.#send(name, { token: "approving" }, true);
  call = (name, args) => this.#send("call_tool", { name, arguments: args });

  async close() {
    if (!this.#session) return;
    const { client } = this.#session;
    const { code } = await client.close();
    assert.equal(client.stderr, "");
    if (!this.wasKilled(client.child)) assert.equal(code, 0);
  }

  async #send(name, args, yes = false) {
    const { child } = this.#session.client;
    this.#yes = yes;
    try {
      const { isError, content: [{ text }] } = await this.#session.call(name, args);
      return isError ? { error: text } : { reply: JSON.parse(text) };
    } catch (error) {
      if (!this.wasKilled(child)) throw error;
      await child.status;
      return { cut: true };
    }
  }
}

export class CommandLine extends Front {
  prompts = false;
  callsAtOnce = 1;

  ready() {}
  close() {}

  add = (entry) => this.#run(["add", "-"], entry);
  edit = (entry) => this.#run(["add", "-", "--replace"], entry);
  remove = (name) => this.#run(["remove", name]);
  restore = (name, revision) => this.#run(["restore", name, String(revision)]);
  revoke = (name) => this.#run(["revoke", name]);
  call = (name, args) => this.#run(["call", name, "-"], args);

  approve = lacksTerminal() ? undefined : async (name) => {
    const { code, screen } = await atTerminal(this.space, ["approve", name], {
      type: ["[y/N]", "y\n"],
    });
    return code === 0 ? { reply: {} } : { error: screen };
  };

  async #run(args, input = {}) {
    const child = this.child = spawn(this.space, [...args, "--json"]);
    child.status.then(() => this.child === child && (this.child = undefined));
    const fed = new Blob([JSON.stringify(input)]).stream().pipeTo(child.stdin).catch(() => {});
    const [output] = await orKill(child, Promise.all([child.output(), fed]));
    if (this.wasKilled(child)) return { cut: true };
    const [stdout, stderr] = [output.stdout, output.stderr].map((b) => new TextDecoder().decode(b));
    assert.ok(output.code <= 2, `toolkiln ${args} ended with status ${output.code}. ${stderr}`);
    return output.success ? { reply: JSON.parse(stdout) } : { error: stdout + stderr };
  }
}
